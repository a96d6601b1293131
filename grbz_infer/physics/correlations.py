"""The straight-line fit with errors on both axes and extrinsic scatter (D'Agostini 2005)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.elementwise import Floats
from grbz_infer.errors import InputError

FEWEST_POINTS = 10
_LEAST_VARIANCE = 1e-10
_MOST_STEPS = 200


@dataclass(frozen=True)
class LineFit:
    """y = m (x - pivot) + k with scatter sigma_ext: equations 7 and 8, where x and y are log10.

    The pivot is where k and m are uncorrelated: the log of the decorrelation energy.
    """

    m: float
    k: float
    sigma_ext: float
    pivot: float
    covariance: Floats
    """Of (m, k, sigma_ext)."""

    @property
    def errors(self) -> Floats:
        """The 1-sigma errors of (m, k, sigma_ext)."""
        return np.sqrt(np.diag(self.covariance))

    def line(self, x: ArrayLike) -> Floats:
        """y on the fitted line."""
        return np.asarray(self.m * np.subtract(x, self.pivot) + self.k)

    def band(self, x: ArrayLike, sigma_x: ArrayLike = 0.0) -> Floats:
        """Equation 9: the 1-sigma uncertainty of y at x."""
        sigma_m, sigma_k, _ = self.errors
        offset = np.subtract(x, self.pivot)
        parts = sigma_k**2 + (self.m * np.asarray(sigma_x)) ** 2 + (sigma_m * offset) ** 2
        return np.asarray(np.sqrt(parts + self.sigma_ext**2))


def negative_log_likelihood(
    m: float, k: float, sigma_ext: float, x: Floats, y: Floats, sigma_x: Floats, sigma_y: Floats
) -> float:
    """Equation 10, which the fit minimises."""
    variance = sigma_ext**2 + sigma_y**2 + m**2 * sigma_x**2
    return float(np.sum(np.log(variance) + (y - m * x - k) ** 2 / variance) / 2)


def fit_line(
    x: ArrayLike, y: ArrayLike, sigma_x: ArrayLike = 0.0, sigma_y: ArrayLike = 0.0
) -> LineFit:
    """Minimise equation 10 by Fisher scoring. The covariance is the inverse Fisher information."""
    x, y, sigma_x, sigma_y = np.broadcast_arrays(
        *(np.asarray(v, float) for v in (x, y, sigma_x, sigma_y))
    )
    if len(x) < FEWEST_POINTS:
        raise InputError(f"a fit needs at least {FEWEST_POINTS} bursts, and there are {len(x)}")
    if not np.isfinite([x, y, sigma_x, sigma_y]).all() or np.ptp(x) < 1e-6:
        raise InputError("a fit needs finite values that are not all the same")
    centre = float(x.mean())
    x = x - centre
    slope = x @ y / (x @ x)
    # The third parameter is the variance, whose information stays finite at zero scatter.
    point = np.array([slope, y.mean(), max(np.var(y - slope * x), _LEAST_VARIANCE)])

    def cost(at: Floats) -> float:
        return negative_log_likelihood(at[0], at[1], np.sqrt(at[2]), x, y, sigma_x, sigma_y)

    lowest = cost(point)
    for _ in range(_MOST_STEPS):
        gradient, information = _score(point, x, y, sigma_x, sigma_y)
        free = 2 if point[2] <= _LEAST_VARIANCE and gradient[2] > 0 else 3
        step = np.zeros(3)
        step[:free] = -np.linalg.solve(information[:free, :free], gradient[:free])
        if -step @ gradient < 1e-8:
            break
        for shortening in 0.5 ** np.arange(30):
            trial = point + shortening * step
            trial[2] = max(trial[2], _LEAST_VARIANCE)
            if (trial_cost := cost(trial)) < lowest:
                point, lowest = trial, trial_cost
                break
        else:
            break  # nothing lower within rounding
    else:
        raise InputError("the fit does not converge on these bursts")

    covariance = np.linalg.inv(information)
    sigma_ext = np.sqrt(point[2])
    # d sigma / d variance, kept finite where the scatter is within its error of zero.
    stretch = np.diag([1, 1, 1 / max(2 * sigma_ext, covariance[2, 2] ** 0.25)])
    fit = LineFit(point[0], point[1], sigma_ext, centre, stretch @ covariance @ stretch)
    return _decorrelated(fit)


def _score(
    at: Floats, x: Floats, y: Floats, sigma_x: Floats, sigma_y: Floats
) -> tuple[Floats, Floats]:
    """The gradient of equation 10 and the Fisher information, in (m, k, sigma_ext^2)."""
    m, k, extrinsic = at
    weight = 1 / (extrinsic + sigma_y**2 + m**2 * sigma_x**2)
    pull = (y - m * x - k) * weight
    ones, zeros = np.ones_like(x), np.zeros_like(x)
    of_mean, of_variance = np.array([x, ones, zeros]), np.array([2 * m * sigma_x**2, zeros, ones])
    gradient = of_variance @ (weight - pull**2) / 2 - of_mean @ pull
    information = (of_mean * weight) @ of_mean.T + (of_variance * weight**2) @ of_variance.T / 2
    return gradient, information


def _moved_to(fit: LineFit, pivot: float) -> LineFit:
    shift = np.array([[1, 0, 0], [pivot - fit.pivot, 1, 0], [0, 0, 1]])
    k = float(fit.line(pivot))
    return LineFit(float(fit.m), k, float(fit.sigma_ext), pivot, shift @ fit.covariance @ shift.T)


def _decorrelated(fit: LineFit) -> LineFit:
    return _moved_to(fit, float(fit.pivot - fit.covariance[0, 1] / fit.covariance[0, 0]))


def combine(fits: Sequence[LineFit]) -> LineFit:
    """One fit from fits to many draws of the redshifts, by Rubin's rules.

    The covariance is the mean of the fits' own, plus that between them.
    """
    moved = [_moved_to(fit, fits[0].pivot) for fit in fits]
    values = np.array([[fit.m, fit.k, fit.sigma_ext] for fit in moved])
    within = np.mean([fit.covariance for fit in moved], axis=0)
    covariance = within + (1 + 1 / len(fits)) * np.cov(values.T)
    m, k, sigma_ext = values.mean(axis=0)
    return _decorrelated(LineFit(m, k, sigma_ext, fits[0].pivot, covariance))
