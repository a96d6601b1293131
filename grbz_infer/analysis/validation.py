"""Checking a model on a user's bursts with measured redshifts."""

from typing import Any

import numpy as np

from grbz_infer.analysis.metrics import Outcomes, judge, summarise
from grbz_infer.analysis.samples import one_row_a_burst
from grbz_infer.errors import InputError
from grbz_infer.inference.flags import IN_TRAINING
from grbz_infer.results import Results

FEWEST_BURSTS = 5
MOST_BURSTS = 20_000
"""Far more than have a measured redshift. The bootstrap's memory grows with the number."""


def validate(results: Results) -> dict[str, Any]:
    """The model card's figures on the bursts with a spectroscopic redshift, outside training."""
    results = one_row_a_burst(results)
    z = results.z_measured
    is_measured, in_training = results.ok & ~np.isnan(z), results.has_flag(IN_TRAINING)
    # A photometric redshift is no test of photometry, as it comes from the same magnitudes.
    is_merger, is_reported = results.has_status("merger"), results.z_reported > 0
    left_out = {
        "not scored": int(np.sum(~results.ok & ~is_merger)),
        "no measured redshift": int(np.sum(results.ok & ~is_measured & ~is_reported)),
        "only a reported redshift": int(
            np.sum(results.ok & ~is_measured & is_reported & ~in_training)
        ),
        "training burst": int(np.sum(in_training)),
        "known merger": int(np.sum(is_merger)),
    }
    usable = is_measured & ~in_training
    if not FEWEST_BURSTS <= usable.sum() <= MOST_BURSTS:
        losses = "".join(f"; {reason}: {count}" for reason, count in left_out.items() if count)
        raise InputError(
            f"validation takes {FEWEST_BURSTS} to {MOST_BURSTS:,} bursts with a redshift that the "
            f"model was not trained on, and there are {usable.sum():,}{losses}"
        )
    judged, model = [], results.model
    for manifest, prior in zip(results.manifests, results.priors().values(), strict=True):
        if (rows := usable & (model == manifest["name"])).any():
            prior_z = np.array([burst["redshift"] for burst in manifest["training_bursts"]])
            judged.append(judge(results.distribution.take(rows), z[rows], prior, prior_z))
    outcomes = Outcomes(*(np.concatenate(values) for values in zip(*judged, strict=True)))
    figures = summarise(outcomes, np.arange(len(outcomes.z)))
    return {
        "model": results.metadata()["model"],
        **figures,
        "left_out": left_out,
        "joined": results.joined,
    }
