"""The distinct peaks of a p(z)."""

from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.inference.gridded import CELLS, CENTRES, Gridded

_DIP = 0.5  # of the lower of two peaks, which p(z) must fall below between them
_LEAST_PEAK = 0.05


class Peak(NamedTuple):
    """One peak of a p(z): its share of the probability, its median and its central 68%."""

    probability: float
    z: float
    z_lo68: float
    z_hi68: float


def peaks_of(one: Gridded) -> tuple[Peak, ...]:
    """One burst's peaks, the most probable first."""
    masses = one.masses / one.masses.sum(dtype=np.float64)
    below, edges = np.append(0, np.cumsum(masses)), np.linspace(one.low, one.high, CELLS + 1)
    peaks = []
    for cells in find_peaks(masses, one.centres):
        share = float(masses[cells].sum())
        levels = below[cells[0]] + share * np.array([0.5, 0.16, 0.84])
        peaks.append(Peak(share, *np.expm1(np.interp(levels, below, edges)).tolist()))
    return tuple(peaks)


def several_peaks(bursts: Gridded) -> dict[int, tuple[Peak, ...]]:
    """The peaks of the rows that have more than one."""
    masses, centres = bursts.masses, bursts.centres.astype(np.float32)
    densities = (masses, masses * np.exp(-centres))
    may_split = np.any([_may_be_valley(masses, each).any(axis=1) for each in densities], axis=0)
    rows = np.flatnonzero(may_split)
    found = ((row, peaks_of(bursts.take(row))) for row in rows.tolist())
    return {row: peaks for row, peaks in found if len(peaks) > 1}


def _may_be_valley(masses: Floats, density: Floats) -> Mask:
    """For all but the first and last cell: whether it could part the whole grid into two peaks."""
    inner, below = density[..., 1:-1], np.cumsum(masses[..., :-2], axis=-1)
    is_turn = (inner <= density[..., :-2]) & (inner < density[..., 2:])
    is_turn &= (below >= _LEAST_PEAK) & (below <= 1 - _LEAST_PEAK)
    if is_turn.any():
        left = np.maximum.accumulate(density, axis=-1)
        right = np.maximum.accumulate(density[..., ::-1], axis=-1)[..., ::-1]
        is_turn &= inner <= _DIP * np.minimum(left, right)[..., 1:-1]
    return np.asarray(is_turn)


def find_peaks(masses: Floats, centres: Floats = CENTRES) -> list[Indices]:
    """The cells of each distinct peak, the most probable first. Together they are the grid.

    A broad, dusty solution at low z may stand out only in the probability for each unit of z,
    which is what plots show, and a distant one only in that for each unit of ln(1+z).
    """
    masses = masses.astype(np.float64)
    peaks = _split(masses, masses)
    return peaks if len(peaks) > 1 else _split(masses, masses * np.exp(-centres))


def _split(masses: Floats, density: Floats) -> list[Indices]:
    valleys = (np.flatnonzero(_may_be_valley(masses, density)) + 1).tolist()
    while True:
        heights = np.maximum.reduceat(density, [0, *valleys])
        shares = np.add.reduceat(masses, [0, *valleys])
        shallowness = density[valleys] / np.maximum(np.minimum(heights[:-1], heights[1:]), 1e-300)
        is_slight = np.minimum(shares[:-1], shares[1:]) < _LEAST_PEAK
        if not (is_false := (shallowness > _DIP) | is_slight).any():
            parts = np.split(np.arange(len(masses)), valleys)
            return [parts[index] for index in np.argsort(-shares)]
        valleys.pop(int(np.where(is_false, shallowness, -1).argmax()))
