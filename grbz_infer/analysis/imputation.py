"""Many complete sets of redshifts for a catalogue, each drawn under a model of its own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.analysis.uncertainty import Uncertainty
from grbz_infer.arrays import Floats, Indices
from grbz_infer.bursts.fields import BRIGHTNESS
from grbz_infer.errors import ModelError
from grbz_infer.inference.distribution import Distribution
from grbz_infer.inference.features import prepare_table
from grbz_infer.manifests import Manifest
from grbz_infer.results import Results

_BLOCK_ROWS = 4096
_MOST_STAND_INS = 1000
_WORTH_OF_A_LABEL = 0.25
"""Labelled bursts are brighter than a catalogue's, so each says less about it than one of its own
would. This gives the GBM catalogue about the bands that the training rows themselves give."""


def _own_uncertainty(manifest: Manifest, names: list[str]) -> Uncertainty:
    try:
        return Uncertainty.from_dict(names, manifest["uncertainty"])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ModelError(
            f"the uncertainty in the manifest of {manifest['name']} is damaged. Reinstall or "
            "export it again"
        ) from error


def draw_under(
    manifest: Manifest,
    prior: Distribution,
    distribution: Distribution,
    inputs: NDArray[Any] | None,
    uniform: Floats,
    seed: int,
) -> Floats:
    """One model's bursts' redshifts, written over their (draws, bursts) uniform numbers.

    Without the model's uncertainty, which a folder of 0.1.0 lacks, these bursts stand in for its
    labels. So they do without their inputs, for which their estimates then stand in.
    """
    is_own = inputs is not None and "uncertainty" in manifest
    if inputs is None:
        names, inputs = ["redshift"], distribution.median()[:, None]
    else:
        names = [entry["name"] for entry in manifest["inputs"]]
    if is_own:
        uncertainty = _own_uncertainty(manifest, names)
    else:
        rows = np.arange(0, len(inputs), 1 + len(inputs) // _MOST_STAND_INS)
        weights = np.full(
            len(rows), _WORTH_OF_A_LABEL * len(manifest["training_bursts"]) / len(rows)
        )
        uncertainty = Uncertainty.fit(names, inputs[rows], distribution.take(rows), prior, weights)
    for start in range(0, len(inputs), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        uniform[:, block] = uncertainty.draw(
            inputs[block], distribution.take(block), prior, uniform[:, block], seed
        )
    return uniform


def has_inputs(results: Results) -> bool:
    """Whether the results still have the gamma-ray figures that they were scored from."""
    return any((results.measurements.column(name) > 0).any() for name in BRIGHTNESS)


def draw_redshifts(results: Results, rows: Indices, count: int, rng: np.random.Generator) -> Floats:
    """(count, rows) draws from the p(z) of scored rows, with the models' own uncertainty."""
    redshifts, seed = rng.random((count, len(rows))), int(rng.integers(1 << 63))
    models, priors = results.model[rows], results.priors()
    for manifest in results.manifests:
        name = manifest["name"]
        if not len(places := np.flatnonzero(models == name)):
            continue
        own, inputs = rows[places], None
        if has_inputs(results):
            inputs = prepare_table(results.measurements.take(own), results.intakes[name]).matrix
        redshifts[:, places] = draw_under(
            manifest,
            priors[name],
            results.distribution.take(own),
            inputs,
            redshifts[:, places],
            seed,
        )
    return redshifts
