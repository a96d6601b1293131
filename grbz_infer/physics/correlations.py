"""The straight-line fit with errors on both axes and extrinsic scatter (D'Agostini 2005)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.arrays import Floats
from grbz_infer.errors import InputError

FEWEST_POINTS = 10
FALSE_ALARM_RATE = 0.05
THRESHOLD = NormalDist().inv_cdf((1 + (1 - FALSE_ALARM_RATE) ** 0.5) / 2)
"""2.24 sigma: the larger of two normal deviates passes it at that rate (Sidak's correction)."""

_PARAMETERS = 3
_LEAST_VARIANCE = 1e-10
_MOST_STEPS = 5000  # most fits take 5, but ten points can leave a long flat valley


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
            # Armijo's rule: a step that gains almost nothing has overshot, and would zigzag.
            expected_gain = max(gradient @ (point - trial), 0)
            if (trial_cost := cost(trial)) < lowest - expected_gain / 4:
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


def _terms(
    at: Floats, x: Floats, y: Floats, sigma_x: Floats, sigma_y: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each point's weight and weighted residual, and the derivatives of its mean and variance."""
    m, k, extrinsic = at
    weight = 1 / (extrinsic + sigma_y**2 + m**2 * sigma_x**2)
    pull = (y - m * x - k) * weight
    ones, zeros = np.ones_like(x), np.zeros_like(x)
    of_mean, of_variance = np.array([x, ones, zeros]), np.array([2 * m * sigma_x**2, zeros, ones])
    return weight, pull, of_mean, of_variance


def _score(
    at: Floats, x: Floats, y: Floats, sigma_x: Floats, sigma_y: Floats
) -> tuple[Floats, Floats]:
    """The gradient of equation 10 and the Fisher information, in (m, k, sigma_ext^2)."""
    weight, pull, of_mean, of_variance = _terms(at, x, y, sigma_x, sigma_y)
    gradient = of_variance @ (weight - pull**2) / 2 - of_mean @ pull
    information = (of_mean * weight) @ of_mean.T + (of_variance * weight**2) @ of_variance.T / 2
    return gradient, information


def influences(fit: LineFit, x: Floats, y: Floats, sigma_x: Floats, sigma_y: Floats) -> Floats:
    """How far each of its n points moves a fit's m and sigma_ext, to first order: shape (2, n)."""
    at = np.array([fit.m, fit.k, fit.sigma_ext**2])
    weight, pull, of_mean, of_variance = _terms(at, x - fit.pivot, y, sigma_x, sigma_y)
    # The last factor undoes `fit_line`'s change from the variance to sigma_ext.
    response = fit.covariance[[0, 2]] * [1, 1, max(2 * fit.sigma_ext, fit.errors[2])]
    moves = response @ of_mean * pull - response @ of_variance * ((weight - pull**2) / 2)
    return np.asarray(moves - moves.mean(axis=1, keepdims=True))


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


@dataclass(frozen=True)
class Gap:
    """A fit minus its shuffled null, in (m, sigma_ext)."""

    values: Floats
    errors: Floats
    degrees_of_freedom: Floats
    """Of the errors, which are themselves estimates."""

    @property
    def significance(self) -> float:
        """The larger of the two Student's t, as a normal deviate (Wallace's approximation)."""
        t = np.divide(self.values, self.errors, out=np.zeros(2), where=self.errors > 0)
        nu = self.degrees_of_freedom
        return float(np.max((8 * nu + 1) / (8 * nu + 3) * np.sqrt(nu * np.log1p(t**2 / nu))))


def fit_with_null(
    points_at: Callable[[Floats], Sequence[Floats]], redshifts: Floats, rng: np.random.Generator
) -> tuple[LineFit, LineFit, Gap]:
    """The fit over draws of the redshifts, the fit with each draw shuffled, and their gap.

    `redshifts` has shape (draws, bursts), and `points_at` turns one draw into `fit_line`'s
    arguments. Both fits rest on the same bursts, so most of their error cancels in the gap.
    """
    draws, bursts = redshifts.shape
    fits, nulls = [], []
    total, squares = np.zeros((2, bursts)), np.zeros(2)
    for z in redshifts:
        donors = rng.permutation(bursts)
        own, shuffled = points_at(z), points_at(z[donors])
        fits.append(fit_line(*own))
        nulls.append(fit_line(*shuffled))
        # A burst is in the null twice: with another's redshift, and as the donor of its own.
        on_null = influences(nulls[-1], *shuffled)
        on_gap = influences(fits[-1], *own) - on_null
        on_gap -= [np.bincount(donors, moves) for moves in on_null]
        total += on_gap
        squares += np.sum(on_gap**2, axis=1)

    pairs = zip(fits, nulls, strict=True)
    gaps = np.array([[fit.m - null.m, fit.sigma_ext - null.sigma_ext] for fit, null in pairs])
    monte_carlo = gaps.var(axis=0, ddof=1) / draws
    # Products of a burst's influences in different draws hold its lasting part, without the noise.
    lasting = (np.sum(total**2, axis=1) - squares) / (draws * (draws - 1))
    sampling = np.maximum(lasting, 0) * bursts / (bursts - _PARAMETERS)
    variance = sampling + monte_carlo
    share = np.divide(sampling, variance, out=np.zeros(2), where=variance > 0)
    freedom = 1 / (share / (bursts - _PARAMETERS) + (1 - share) / (draws - 1))
    return combine(fits), combine(nulls), Gap(gaps.mean(axis=0), np.sqrt(variance), freedom)
