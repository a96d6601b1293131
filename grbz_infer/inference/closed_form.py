"""The closed-form p(z) of a burst with only gamma-ray evidence.

A base distribution, the smoothed redshifts of the training bursts, maps each z to its log-odds
t(z) = logit P(Z < z). A burst's p(z) is a logistic distribution in t. So location 0 and scale 1 is
the base itself, and every p(z) is smooth and positive for all z > 0.
"""

from collections.abc import Sequence
from functools import cached_property
from math import exp
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.arrays import Each, Floats
from grbz_infer.inference.distribution import Distribution, Method

MAX_LOG_ODDS = 16.0
_FAR = 1e4  # log-odds at which the probability underflows; the table is extended straight to it


class Base:
    """A base distribution: ln z at evenly spaced log-odds from -16 to 16."""

    def __init__(self, log_z: ArrayLike) -> None:
        self.table: Floats = np.asarray(log_z, dtype=np.float64)
        self._steps = np.diff(self.table)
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
        # The knots are even, so there is no need of a search, which is five times slower.
        position = (log_odds + MAX_LOG_ODDS) * ((len(self.table) - 1) / (2 * MAX_LOG_ODDS))
        if isinstance(position, float) and 0 <= position < len(self._steps):
            whole = int(position)
            return exp(self.table.item(whole) + (position - whole) * self._steps.item(whole))
        knot = np.fmin(np.fmax(position, 0), len(self.table) - 2).astype(np.intp)
        return np.exp(self.table.take(knot) + (position - knot) * self._steps.take(knot))


def _sigmoid(x: Each) -> Each:
    return 1 / (1 + np.exp(-x))


def _evaluate(method: Method, base: Base, location: Floats, scale: Floats, x: Floats) -> Each:
    if method == "ppf":
        return base.redshift(location + scale * np.log(x / (1 - x)))
    standard = (base.log_odds(x) - location) / scale
    if method == "pdf":
        tail = np.exp(-np.abs(standard))
        return tail / (1 + tail) ** 2 * base.slope(x) / scale
    return _sigmoid(standard if method == "cdf" else -standard)


class ClosedForm(Distribution):
    """A location and a scale for each burst, in the log-odds of one of the bases."""

    def __init__(
        self, bases: Sequence[Base], location: Each, scale: Each, base_index: Each = 0
    ) -> None:
        self.bases = tuple(bases)
        self.location = np.asarray(location)
        self.scale = np.asarray(scale)
        self.base_index = np.broadcast_to(base_index, self.location.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.location.shape

    def take(self, rows: Any) -> "ClosedForm":
        return ClosedForm(self.bases, self.location[rows], self.scale[rows], self.base_index[rows])

    def evaluate(self, method: Method, argument: Floats) -> Each:
        x = argument
        location, scale = self.location.astype(np.float64), self.scale.astype(np.float64)
        if location.ndim and x.ndim:
            location, scale = location[:, None], scale[:, None]
        in_use = np.unique(self.base_index) if len(self.bases) > 1 else [0]
        if len(in_use) == 1:
            return _evaluate(method, self.bases[in_use[0]], location, scale, x)
        result = np.empty(np.broadcast_shapes(location.shape, x.shape))
        for index in in_use:
            rows = self.base_index == index
            own = np.broadcast_to(x, result.shape)[rows] if x.ndim == 2 else x
            result[rows] = _evaluate(method, self.bases[index], location[rows], scale[rows], own)
        return result
