"""Scoring masses on the grid, as `grbz_infer.analysis.metrics` scores a closed-form p(z)."""

import numpy as np

from grbz_infer.analysis.metrics import HIGH_Z, LEVELS, Outcomes, crps
from grbz_infer.inference.gridded import EDGES
from grbz_infer.physics.elementwise import Floats


def _cumulative(masses: Floats) -> Floats:
    return np.pad(np.cumsum(masses, axis=1), ((0, 0), (1, 0)))


def quantiles(masses: Floats, levels: Floats) -> Floats:
    """(rows, levels) of z."""
    return np.expm1([np.interp(levels, below, EDGES) for below in _cumulative(masses)])


def below(masses: Floats, z: Floats | float) -> Floats:
    """Each row's probability of a redshift below its z."""
    pairs = zip(np.broadcast_to(z, len(masses)), _cumulative(masses), strict=True)
    return np.array([np.interp(np.log1p(each), EDGES, row) for each, row in pairs])


def _log_density(masses: Floats, z: Floats) -> Floats:
    cell = np.searchsorted(EDGES, np.log1p(z)) - 1
    return np.asarray(np.log(masses[np.arange(len(z)), cell] / (EDGES[1] * (1 + z))))


def judge_masses(masses: Floats, z: Floats, prior: Floats) -> Outcomes:
    """Score each row beside its own prior."""
    return Outcomes(
        z=z,
        z_est=quantiles(masses, np.array([0.5]))[:, 0],
        p_z_gt_4=1 - below(masses, HIGH_Z),
        pit=below(masses, z),
        crps=crps(quantiles(masses, LEVELS), z),
        prior_crps=crps(quantiles(prior, LEVELS), z),
        log_score=_log_density(masses, z),
        prior_log_score=_log_density(prior, z),
    )
