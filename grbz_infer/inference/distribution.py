"""p(z) for one burst or for many: the interface that every representation has."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.arrays import Each, Floats, Indices

Method: TypeAlias = Literal["pdf", "cdf", "sf", "ppf"]


class Distribution:
    """Redshift distributions, with the method names of scipy.stats.

    For one burst, a result has the shape of the argument. For n bursts, a number gives shape (n,);
    m numbers give (n, m); and an (n, m) array gives each burst its own row of arguments. Bursts
    without an estimate give NaN.
    """

    __slots__ = ()

    @property
    def shape(self) -> tuple[int, ...]:
        """() for one burst, and (n,) for n."""
        raise NotImplementedError

    def evaluate(self, method: Method, argument: Floats) -> Each:
        """One of the four functions."""
        raise NotImplementedError

    def take(self, rows: Any) -> "Distribution":
        """The distributions of some of the bursts."""
        raise NotImplementedError

    def _call(self, method: Method, argument: ArrayLike) -> Any:
        with np.errstate(all="ignore"):
            return np.asarray(self.evaluate(method, np.asarray(argument, dtype=np.float64)))[()]

    def pdf(self, z: ArrayLike) -> Any:
        """The probability density at z."""
        return self._call("pdf", z)

    def cdf(self, z: ArrayLike) -> Any:
        """The probability that the redshift is below z."""
        return self._call("cdf", z)

    def sf(self, z: ArrayLike) -> Any:
        """The probability that the redshift is above z."""
        return self._call("sf", z)

    def ppf(self, probability: ArrayLike) -> Any:
        """The redshift below which the given probability lies."""
        return self._call("ppf", probability)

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
        draws = self.ppf(np.random.default_rng(random_state).random((*self.shape, size or 1)))
        return draws[..., 0][()] if size is None else draws[..., :size]


class Mixed(Distribution):
    """Bursts whose distributions lie in several others: each is one row of one part."""

    def __init__(self, parts: Sequence[Distribution], part: Indices, row: Indices) -> None:
        self.parts, self.part, self.row = parts, part, row

    @property
    def shape(self) -> tuple[int, ...]:
        return self.part.shape

    def take(self, rows: Any) -> Distribution:
        part, row = self.part[rows], self.row[rows]
        return Mixed(self.parts, part, row) if part.ndim else self.parts[part].take(row)

    def evaluate(self, method: Method, argument: Floats) -> Each:
        result = np.empty((len(self.part), *argument.shape[-1:]))
        for index in np.unique(self.part):
            own = self.part == index
            x = np.broadcast_to(argument, result.shape)[own] if argument.ndim == 2 else argument
            result[own] = self.parts[index].take(self.row[own]).evaluate(method, x)
        return result


class HasDistribution(Distribution):
    """Gives a result the methods of its `distribution`."""

    __slots__ = ()

    @property
    def distribution(self) -> Distribution:
        """p(z)."""
        raise NotImplementedError

    @property
    def shape(self) -> tuple[int, ...]:
        return self.distribution.shape

    def evaluate(self, method: Method, argument: Floats) -> Each:
        return self.distribution.evaluate(method, argument)
