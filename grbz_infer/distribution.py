"""p(z) for one burst or for many.

A base distribution, the smoothed redshifts of the training bursts, maps each z to its log-odds
t(z) = logit P(Z < z). A burst's p(z) is a logistic distribution in t. So location 0 and scale 1 is
the base itself, and every p(z) is smooth and positive for all z > 0.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.elementwise import Each, Floats

MAX_LOG_ODDS = 16.0
_FAR = 1e4  # log-odds at which the probability underflows; the table is extended straight to it


class Base:
    """A base distribution: ln z at evenly spaced log-odds from -16 to 16."""

    def __init__(self, log_z: ArrayLike) -> None:
        self.table: Floats = np.asarray(log_z, dtype=np.float64)
        knots = np.linspace(-MAX_LOG_ODDS, MAX_LOG_ODDS, len(self.table))
        steps_beyond = (_FAR - MAX_LOG_ODDS) / (knots[1] - knots[0])
        first = self.table[0] - steps_beyond * (self.table[1] - self.table[0])
        last = self.table[-1] + steps_beyond * (self.table[-1] - self.table[-2])
        self._knots = np.concatenate([[-_FAR], knots, [_FAR]])
        self._log_z = np.concatenate([[first], self.table, [last]])

    @cached_property
    def _slopes(self) -> Floats:
        slopes: Floats = 1 / np.gradient(self.table, self._knots[1:-1])
        return slopes

    def log_odds(self, z: Each) -> Each:
        """t(z)."""
        return np.interp(np.log(np.maximum(z, 0)), self._log_z, self._knots)

    def slope(self, z: Each) -> Each:
        """dt/dz."""
        return np.where(z <= 0, 0.0, np.interp(np.log(z), self._log_z[1:-1], self._slopes) / z)

    def redshift(self, log_odds: Each) -> Each:
        """The inverse of t(z)."""
        return np.exp(np.interp(log_odds, self._knots, self._log_z))


def _sigmoid(x: Each) -> Each:
    return 1 / (1 + np.exp(-x))


class Distribution:
    """Redshift distributions, with the method names of scipy.stats.

    For one burst, a result has the shape of the argument. For n bursts, a number gives shape (n,);
    m numbers give (n, m); and an (n, m) array gives each burst its own row of arguments. Bursts
    without an estimate give NaN.
    """

    def __init__(
        self, bases: Sequence[Base], location: Each, scale: Each, base_index: Each = 0
    ) -> None:
        self.bases = tuple(bases)
        self.location = np.asarray(location)
        self.scale = np.asarray(scale)
        self.base_index = np.broadcast_to(base_index, self.location.shape)

    def take(self, rows: Any) -> "Distribution":
        """The distributions of some of the bursts."""
        return Distribution(
            self.bases, self.location[rows], self.scale[rows], self.base_index[rows]
        )

    def pdf(self, z: ArrayLike) -> Any:
        """The probability density at z."""

        def density(base: Base, location: Floats, scale: Floats, z: Floats) -> Each:
            tail = np.exp(-np.abs((base.log_odds(z) - location) / scale))
            return tail / (1 + tail) ** 2 * base.slope(z) / scale

        return self._evaluate(density, z)

    def cdf(self, z: ArrayLike) -> Any:
        """The probability that the redshift is below z."""
        return self._evaluate(lambda base, at, by, z: _sigmoid((base.log_odds(z) - at) / by), z)

    def sf(self, z: ArrayLike) -> Any:
        """The probability that the redshift is above z."""
        return self._evaluate(lambda base, at, by, z: _sigmoid((at - base.log_odds(z)) / by), z)

    def ppf(self, probability: ArrayLike) -> Any:
        """The redshift below which the given probability lies."""
        return self._evaluate(
            lambda base, at, by, p: base.redshift(at + by * np.log(p / (1 - p))), probability
        )

    def median(self) -> Any:
        """The median redshift."""
        return self.ppf(0.5)

    def interval(self, confidence: float) -> tuple[Any, Any]:
        """The central interval that holds the given probability."""
        if not 0 <= confidence <= 1:
            raise ValueError(f"confidence must be between 0 and 1, not {confidence}")
        return self.ppf((1 - confidence) / 2), self.ppf((1 + confidence) / 2)

    def rvs(
        self, size: int | None = None, random_state: int | np.random.Generator | None = None
    ) -> Any:
        """Random redshifts: one for each burst, or `size` for each."""
        shape = (*self.location.shape, size or 1)
        draws = self.ppf(np.random.default_rng(random_state).random(shape))
        return draws[..., 0][()] if size is None else draws[..., :size]

    def _evaluate(
        self, function: Callable[[Base, Floats, Floats, Floats], Each], argument: ArrayLike
    ) -> Any:
        x = np.asarray(argument, dtype=np.float64)
        location, scale = self.location.astype(np.float64), self.scale.astype(np.float64)
        if location.ndim and x.ndim:
            location, scale = location[:, None], scale[:, None]
        in_use = np.unique(self.base_index)
        with np.errstate(all="ignore"):
            if len(in_use) == 1:
                return np.asarray(function(self.bases[in_use[0]], location, scale, x))[()]
            result = np.empty(np.broadcast_shapes(location.shape, x.shape))
            for index in in_use:
                rows = self.base_index == index
                own = np.broadcast_to(x, result.shape)[rows] if x.ndim == 2 else x
                result[rows] = function(self.bases[index], location[rows], scale[rows], own)
        return result


class HasDistribution:
    """Gives a result the methods of its `distribution`."""

    __slots__ = ()

    @property
    def distribution(self) -> Distribution:
        """p(z)."""
        raise NotImplementedError

    def pdf(self, z: ArrayLike) -> Any:
        """The probability density at z."""
        return self.distribution.pdf(z)

    def cdf(self, z: ArrayLike) -> Any:
        """The probability that the redshift is below z."""
        return self.distribution.cdf(z)

    def sf(self, z: ArrayLike) -> Any:
        """The probability that the redshift is above z."""
        return self.distribution.sf(z)

    def ppf(self, probability: ArrayLike) -> Any:
        """The redshift below which the given probability lies."""
        return self.distribution.ppf(probability)

    def interval(self, confidence: float) -> tuple[Any, Any]:
        """The central interval that holds the given probability."""
        return self.distribution.interval(confidence)

    def rvs(
        self, size: int | None = None, random_state: int | np.random.Generator | None = None
    ) -> Any:
        """Random redshifts: one for each burst, or `size` for each."""
        return self.distribution.rvs(size, random_state)
