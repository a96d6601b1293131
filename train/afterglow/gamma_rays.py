"""The bursts, and their p(z) from gamma rays. Only this module knows the stack and its sample."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Mask
from grbz_infer.bursts.fields import SHORT_T90
from grbz_infer.bursts.names import gcn_key
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.bursts.uvot import uvot_photometry
from grbz_infer.inference.closed_form import ClosedForm
from grbz_infer.inference.distribution import Distribution
from grbz_infer.inference.features import prepare_table
from grbz_infer.inference.gridded import EDGES
from train.data.catalogues import CATALOGUES, SWIFT
from train.data.labels import Label, match
from train.data.sample import read_sample
from train.data.sources import DataFiles
from train.stack.base_distribution import fit_base
from train.stack.dataset import Dataset, make_dataset
from train.stack.declarations import SWIFT_MODEL
from train.stack.fitting import fit_stack
from train.stack.networks import Recipe


@dataclass
class Population:
    """Every burst that a list gives a redshift, then the rest of the Swift table."""

    keys: list[list[str]]
    names: list[list[str]]
    z: Floats
    """The spectroscopic redshift of a long burst, and otherwise NaN."""
    position: Floats
    """(bursts, 2), in degrees."""
    inputs: NDArray[np.float32]
    """The stack's; all NaN for a burst that BAT did not measure."""
    uvot: dict[int, Photometry]
    """For each long burst of the Swift table that the stack can score."""
    dataset: Dataset
    """What the stack is fitted to. Its `burst` counts as these do."""

    def shuffled(self, rng: np.random.Generator) -> "Population":
        """The control: the spectroscopic redshifts dealt out at random, for the stack too."""
        z, known = self.z.copy(), ~np.isnan(self.z)
        z[known] = rng.permutation(z[known])
        of_rows = np.where(known[self.dataset.burst], z[self.dataset.burst], self.dataset.z)
        return replace(self, z=z, dataset=replace(self.dataset, z=of_rows))


def _is_usable(label: Label) -> bool:
    is_fitted = label.is_photometric or any(claim.from_uvot for claim in label.claims)
    return not (label.removed_by or label.is_short or is_fitted)


def read_population(files: DataFiles) -> Population:
    """The bursts of the redshift lists and of the Swift table."""
    sample = read_sample(files.folder, SWIFT_MODEL.instruments)
    files.used.update(sample.sources)
    labels = sample.labels
    z = np.array([label.z if _is_usable(label) else np.nan for label in labels])
    z[sample.burst[sample.measurements.column("t90") <= SHORT_T90]] = np.nan
    dataset = make_dataset(SWIFT_MODEL, sample)

    table, sightings = CATALOGUES[SWIFT](files)
    prepared, burst_of = prepare_table(table, SWIFT_MODEL.intake), match(labels, sightings)
    rows = np.flatnonzero(prepared.ok).tolist()
    others = [row for row in rows if row not in burst_of]
    burst_of |= {row: len(labels) + index for index, row in enumerate(others)}
    seen = [label.sighting for label in labels] + [sightings[row] for row in others]
    inputs = np.full((len(seen), len(SWIFT_MODEL.intake.inputs)), np.nan, np.float32)
    inputs[[burst_of[row] for row in rows]] = prepared.matrix[rows]
    inputs[dataset.burst] = dataset.inputs
    return Population(
        keys=[label.keys for label in labels] + [[gcn_key(table.names[row])] for row in others],
        names=[label.names for label in labels] + [[str(table.names[row])] for row in others],
        z=np.append(z, np.full(len(others), np.nan)),
        position=np.array([(each.ra, each.dec) for each in seen]),
        inputs=inputs,
        uvot={
            burst_of[row]: uvot_photometry({k: float(v[row]) for k, v in table.values.items()})
            for row in rows
        },
        dataset=dataset,
    )


def _masses(distribution: Distribution) -> Floats:
    masses = np.maximum(-np.diff(distribution.sf(np.expm1(EDGES))), 0)
    return np.asarray(masses / masses.sum(axis=-1, keepdims=True))


def fit_prior(population: Population, training: Mask) -> Floats:
    """The masses of the `training` bursts' redshifts on the grid."""
    dataset = population.dataset
    return _masses(ClosedForm([fit_base(dataset.z[training[dataset.burst]])], 0.0, 1.0))


def fit_gamma_rays(
    population: Population, training: Mask, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Every burst's masses on the grid, and the prior's, from the `training` bursts alone.

    The prior stands in for a burst that BAT did not measure.
    """
    dataset = population.dataset
    rows = training[dataset.burst]
    prior = fit_prior(population, training)
    masses = np.tile(prior, (len(population.z), 1))
    has_bat = ~np.isnan(population.inputs).all(axis=1)
    stack = fit_stack(dataset, rows, Recipe(), rng)
    masses[has_bat] = _masses(stack.predict(population.inputs[has_bat]))
    return masses, prior
