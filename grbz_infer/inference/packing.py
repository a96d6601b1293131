"""Gridded p(z) as small integers, which compress to about 150 bytes a burst."""

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Singles

_STEPS = 128  # for each factor of e, so a density is kept to 0.4%
_DEPTH = 30.0  # in ln, below the peak; anything lower is raised to it


def pack(masses: Singles) -> NDArray[np.uint8]:
    """(2, bursts, cells): the low and high bytes of each row's second differences in ln p."""
    with np.errstate(divide="ignore"):
        logs = np.log(masses / masses.max(axis=1, keepdims=True), dtype=np.float64)
    levels = np.rint(np.maximum(logs, -_DEPTH) * _STEPS).astype(np.int32)
    bends = np.diff(np.diff(levels, prepend=0), prepend=0)
    folded = 2 * abs(bends) - (bends < 0)  # so that the high byte of a small one is 0
    return np.array([folded & 255, folded >> 8], np.uint8)


def unpack(packed: NDArray[np.uint8]) -> Singles:
    """The masses, of one burst or of many."""
    folded = packed[0] + (packed[1].astype(np.int32) << 8)
    bends = (folded >> 1) ^ -(folded & 1)
    masses = np.exp(bends.cumsum(axis=-1).cumsum(axis=-1) / _STEPS)
    return np.asarray(masses / masses.sum(axis=-1, keepdims=True), np.float32)
