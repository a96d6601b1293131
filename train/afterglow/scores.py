"""Scoring masses on the grid, where each burst has the prior of its own fold."""

import numpy as np

from grbz_infer.analysis.metrics import HIGH_Z, LEVELS, Outcomes, crps
from grbz_infer.inference.gridded import Gridded
from grbz_infer.physics.elementwise import Floats


def judge_masses(masses: Floats, z: Floats, prior_masses: Floats) -> Outcomes:
    """Score each row beside its own prior."""
    predicted, prior, at_truth = Gridded(masses), Gridded(prior_masses), z[:, None]
    return Outcomes(
        z=z,
        z_est=predicted.median(),
        p_z_gt_4=predicted.sf(HIGH_Z),
        pit=predicted.cdf(at_truth)[:, 0],
        crps=crps(predicted.ppf(LEVELS), z),
        prior_crps=crps(prior.ppf(LEVELS), z),
        log_score=np.log(predicted.pdf(at_truth)[:, 0]),
        prior_log_score=np.log(prior.pdf(at_truth)[:, 0]),
    )
