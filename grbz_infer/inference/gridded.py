"""p(z) as the probability in each of 600 cells, even in ln(1+z), which can take in any evidence.

The cells span z = 0 to 30, where each is 0.006 wide. For a burst with limits they span just the
allowed range, so that the cuts are exact.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Each, Floats, Indices
from grbz_infer.inference.distribution import Distribution, Method
from grbz_infer.physics.elementwise import or_else

CELLS = 600
EDGES = np.linspace(0, np.log(31), CELLS + 1)
"""In ln(1+z), without limits."""
CENTRES = (EDGES[:-1] + EDGES[1:]) / 2

_STEPS = EDGES / EDGES[-1]
_BLOCK_ROWS = 1024


class Gridded(Distribution):
    """`masses` is (bursts, CELLS), or (CELLS,) for one, from `low` to `high` in ln(1+z)."""

    def __init__(self, masses: NDArray[Any], low: Each = 0.0, high: Each = EDGES[-1]) -> None:
        self.masses = masses
        self.low, self.high = (np.broadcast_to(edge, masses.shape[:-1]) for edge in (low, high))

    @staticmethod
    def concatenate(parts: Sequence["Gridded"]) -> "Gridded":
        """Several sets of bursts, one after another."""
        arrays = zip(*((part.masses, part.low, part.high) for part in parts), strict=True)
        return Gridded(*map(np.concatenate, arrays))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.masses.shape[:-1]

    @property
    def centres(self) -> Floats:
        """Of the cells, in ln(1+z)."""
        shares = CENTRES / EDGES[-1]
        return np.asarray(self.low[..., None] + (self.high - self.low)[..., None] * shares)

    def take(self, rows: Any) -> "Gridded":
        return Gridded(self.masses[rows], self.low[rows], self.high[rows])

    def evaluate(self, method: Method, argument: Floats) -> Each:
        if not self.shape:
            return self.take(None)._rows(method, argument.reshape(1, -1)).reshape(argument.shape)
        x = np.broadcast_to(argument, (len(self.masses), *(argument.shape[-1:] or (1,))))
        result = np.empty(x.shape)
        for start in range(0, len(x), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            result[block] = self.take(block)._rows(method, x[block])
        return result if argument.ndim else result[:, 0]

    def _rows(self, method: Method, x: Floats) -> Each:
        masses = self.masses / self.masses.sum(axis=1, dtype=np.float64, keepdims=True)
        low, width = self.low[:, None], (self.high - self.low)[:, None] / CELLS
        if method == "ppf":
            return np.expm1(low + width * _quantile_positions(masses, x))
        position = (np.log1p(np.maximum(x, -0.5)) - low) / width
        if method == "pdf":
            density = _interpolate(masses, position - 0.5) / width / (1 + x)
            return np.where((position < 0) | (position > CELLS), 0.0, density)
        if method == "sf":  # summed from its own end, where small terms are not lost in rounding
            masses, position = masses[:, ::-1], CELLS - position
        return _interpolate(_cumulative(masses), position)


def _cumulative(masses: Floats) -> Floats:
    below = np.zeros((len(masses), CELLS + 1))
    np.cumsum(masses, axis=1, out=below[:, 1:])
    return np.asarray(below / below[:, -1:])


def _interpolate(table: Floats, position: Floats) -> Floats:
    """Each row of the table at fractional columns, and level beyond its ends."""
    position = np.clip(position, 0, table.shape[1] - 1)
    before = np.minimum(np.nan_to_num(position).astype(np.intp), table.shape[1] - 2)
    left, right = (np.take_along_axis(table, before + step, axis=1) for step in (0, 1))
    return np.asarray(left + (position - before) * (right - left))


def _quantile_positions(masses: Floats, probability: Floats) -> Floats:
    below, cell = _cumulative(masses), np.zeros(probability.shape, np.intp)
    for step in 1 << np.arange(CELLS.bit_length())[::-1]:  # a binary search in every row at once
        further = np.minimum(cell + step, CELLS - 1)
        cell = np.where(np.take_along_axis(below, further, axis=1) < probability, further, cell)
    left, right = (np.take_along_axis(below, cell + step, axis=1) for step in (0, 1))
    within = (probability - left) / np.maximum(right - left, 1e-300)
    return np.where((probability >= 0) & (probability <= 1), cell + within, np.nan)


def cell_of(z: Floats) -> Indices:
    """The cell that holds each redshift, on the grid without limits."""
    return np.searchsorted(EDGES, np.log1p(z)) - 1


def tabulate(distribution: Distribution, z_min: Each, z_max: Each) -> tuple[Gridded, Floats]:
    """Some bursts' distributions between their limits, NaN for none, and the probability there."""
    low, high = (
        np.broadcast_to(
            np.minimum(or_else(np.log1p(limit), default), EDGES[-1]), distribution.shape
        )
        for limit, default in ((z_min, 0.0), (z_max, EDGES[-1]))
    )
    z = np.expm1(low[:, None] + (high - low)[:, None] * _STEPS)
    masses = np.diff(distribution.cdf(z))
    if (is_tail := distribution.cdf(z[:, :1])[:, 0] > 0.5).any():  # where the cdf rounds to 1
        masses[is_tail] = -np.diff(distribution.take(is_tail).sf(z[is_tail]))
    masses = np.maximum(masses, 1e-300)
    kept = masses.sum(axis=1)
    return Gridded((masses / kept[:, None]).astype(np.float32), low, high), kept
