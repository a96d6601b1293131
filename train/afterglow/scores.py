"""Scoring masses on the grid, where each burst has the prior of its own fold."""

from grbz_infer.analysis.metrics import LEVELS, Outcomes, judge_beside
from grbz_infer.arrays import Floats
from grbz_infer.inference.gridded import Gridded


def judge_masses(masses: Floats, z: Floats, prior_masses: Floats) -> Outcomes:
    """Score each row beside its own prior."""
    prior = Gridded(prior_masses)
    return judge_beside(Gridded(masses), z, prior.ppf(LEVELS), prior.pdf(z[:, None])[:, 0])
