"""A sample as one model sees it: input matrices, with some inputs hidden in each view."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.conversion import saw_only_part
from grbz_infer.bursts.fields import LIMITS
from grbz_infer.errors import InputError
from grbz_infer.inference.features import prepare_table
from train.data.sample import OWN, Sample, read_sample
from train.stack.declarations import Declaration

FEWEST_BURSTS = 30
_RANDOM_VIEWS = 8
_HIDDEN_AT_RANDOM = 0.25


@dataclass
class Dataset:
    """The rows that a model is fitted to."""

    declaration: Declaration
    sample: Sample
    inputs: NDArray[np.float32]
    """(rows, inputs), as the graph takes them."""
    z: Floats

    @property
    def burst(self) -> Indices:
        """Which burst each row belongs to."""
        return self.sample.burst

    @property
    def weights(self) -> Floats:
        """Row weights under which each burst counts once."""
        weights: Floats = 1 / np.bincount(self.burst)[self.burst]
        return weights

    def case(self, name: str) -> NDArray[np.float32]:
        """The inputs, without those that the case lacks."""
        declaration = self.declaration
        shown = np.isin(declaration.intake.inputs, declaration.cases[name])
        return np.where(shown, self.inputs, np.float32("nan"))

    def scorable(self, inputs: NDArray[np.float32]) -> Mask:
        """Which rows still have what the model requires."""
        names = self.declaration.intake.inputs
        needs = [
            ~np.isnan(inputs[..., np.isin(names, group)]).all(axis=-1)
            for group in self.declaration.intake.requires
        ]
        scorable: Mask = np.all(needs, axis=0)
        return scorable

    def views(self, rng: np.random.Generator) -> NDArray[np.float32]:
        """(views, rows, inputs): the cases, then random gaps, so that no combination is foreign."""
        hidden = rng.random((_RANDOM_VIEWS, *self.inputs.shape)) < _HIDDEN_AT_RANDOM
        gapped = np.where(hidden, np.float32("nan"), self.inputs)
        gapped = np.where(self.scorable(gapped)[..., None], gapped, self.inputs)
        return np.concatenate([[self.case(name) for name in self.declaration.cases], gapped])

    def shuffled(self, rng: np.random.Generator) -> "Dataset":
        """The control: the same bursts, with their redshifts dealt out at random."""
        _, first_row, burst = np.unique(self.burst, return_index=True, return_inverse=True)
        return replace(self, z=rng.permutation(self.z[first_row])[burst])


def _whole_long_bursts(sample: Sample) -> Sample:
    """Two cuts beyond the paper's. A user's own rows are taken as they are given."""
    is_short = np.array([sample.labels[index].is_short for index in sample.burst], bool)
    sample = sample.without(is_short & (sample.instrument != OWN), "classed as short")
    saw_part = saw_only_part(sample.measurements, sample.burst, sample.instrument != OWN)
    return sample.without(saw_part, "the instrument saw under a tenth of the burst")


def make_dataset(declaration: Declaration, sample: Sample) -> Dataset:
    """Apply a model's cuts, with the same code that prepares bursts for scoring."""
    sample = sample.take(np.isin(sample.instrument, [*declaration.instruments, OWN]))
    if not declaration.only_papers_cuts:
        sample = _whole_long_bursts(sample)
    # The label stands apart, so that no value in the bursts' own column can remove a row.
    for name in ("redshift", *LIMITS):
        sample.measurements.values.pop(name, None)
    while faults := [
        f for f in prepare_table(sample.measurements, declaration.intake).faults if f[0].any()
    ]:
        rows, fault = faults[0]
        sample = sample.without(rows, fault.reason)
    if (count := len(np.unique(sample.burst))) < FEWEST_BURSTS:
        raise InputError(f"{declaration.name} has {count} usable bursts; it needs {FEWEST_BURSTS}")
    inputs = prepare_table(sample.measurements, declaration.intake).matrix
    return Dataset(declaration, sample, inputs, sample.z)


def read_dataset(declaration: Declaration, folder: Path) -> Dataset:
    """A model's dataset from the public catalogues."""
    return make_dataset(declaration, read_sample(folder, declaration.instruments))
