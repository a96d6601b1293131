"""Fitting how SVOM's and Einstein Probe's redshifts differ from Swift's."""

import numpy as np
from scipy.optimize import minimize
from scipy.stats import logistic

from grbz_infer.arrays import Floats
from grbz_infer.inference.missions import OWN_PRIORS, Shift, is_found_by
from grbz_infer.results import Results

# How far a mission is expected to lie from Swift, in the location and the ln of the scale. They
# were set beforehand: the first is about the distance from GBM's bright bursts to its faint ones.
_EXPECTED = np.array([0.7, 0.2])


def fit_shift(misses: Floats, scales: Floats) -> Shift:
    """The most probable shift, given how far each burst's log-odds lie above its location."""

    def cost(trial: Floats) -> float:
        fits = logistic.logpdf(misses, trial[0], scales * np.exp(trial[1])).sum()
        return float(np.sum((trial / _EXPECTED) ** 2) / 2 - fits)

    location, log_stretch = minimize(cost, np.zeros(2)).x
    return Shift(round(float(location), 3), round(float(np.exp(log_stretch)), 3))


def fit_shifts(results: Results, z: Floats) -> dict[str, Shift]:
    """From what the gamma rays say of some bursts, by an estimator that has no shifts yet."""
    stack, shifts = results.gamma_ray_distribution, {}
    log_odds = np.choose(stack.base_index, [base.log_odds(z) for base in stack.bases])
    for mission in OWN_PRIORS:
        own = results.ok & is_found_by(results.measurements.values, mission)
        shifts[mission] = fit_shift((log_odds - stack.location)[own], stack.scale[own])
    return shifts
