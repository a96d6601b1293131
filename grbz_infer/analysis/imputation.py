"""Many complete sets of redshifts for a catalogue, each drawn under a model of its own."""

import numpy as np
from numpy.typing import NDArray

from grbz_infer.analysis.uncertainty import Uncertainty
from grbz_infer.arrays import Floats, Indices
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


def _uncertainty(
    manifest: Manifest, inputs: NDArray[np.float32], distribution: Distribution, prior: Distribution
) -> Uncertainty:
    """The model's own. A folder of 0.1.0 has none, so these bursts stand in for its labels."""
    names = [entry["name"] for entry in manifest["inputs"]]
    if "uncertainty" in manifest:
        try:
            return Uncertainty.from_dict(names, manifest["uncertainty"])
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ModelError(
                f"the uncertainty in the manifest of {manifest['name']} is damaged. Reinstall or "
                "export it again"
            ) from error
    rows = np.arange(0, len(inputs), 1 + len(inputs) // _MOST_STAND_INS)
    weight = _WORTH_OF_A_LABEL * len(manifest["training_bursts"]) / len(rows)
    return Uncertainty.fit(
        names, inputs[rows], distribution.take(rows), prior, np.full(len(rows), weight)
    )


def draw_redshifts(results: Results, rows: Indices, count: int, rng: np.random.Generator) -> Floats:
    """(count, rows) draws from the p(z) of scored rows, with the models' own uncertainty."""
    redshifts, seed = rng.random((count, len(rows))), int(rng.integers(1 << 63))
    models, priors = results.model[rows], results.priors()
    for manifest in results.manifests:
        name = manifest["name"]
        if not len(places := np.flatnonzero(models == name)):
            continue
        own, prior = rows[places], priors[name]
        inputs = prepare_table(results.measurements.take(own), results.intakes[name]).matrix
        distribution = results.distribution.take(own)
        uncertainty = _uncertainty(manifest, inputs, distribution, prior)
        for block in np.array_split(np.arange(len(own)), 1 + len(own) // _BLOCK_ROWS):
            redshifts[:, places[block]] = uncertainty.draw(
                inputs[block], distribution.take(block), prior, redshifts[:, places[block]], seed
            )
    return redshifts
