"""The distinct peaks of a p(z)."""

import numpy as np

from grbz_infer.arrays import Floats, Indices
from grbz_infer.inference.gridded import CENTRES

_DIP = 0.5  # of the lower of two peaks, which p(z) must fall below between them
_LEAST_PEAK = 0.05


def find_peaks(masses: Floats, centres: Floats = CENTRES) -> list[Indices]:
    """The cells of each distinct peak, the most probable first. Together they are the grid.

    A broad, dusty solution at low z may stand out only in the probability for each unit of z,
    which is what plots show, and a distant one only in that for each unit of ln(1+z).
    """
    peaks = _split(masses, masses)
    return peaks if len(peaks) > 1 else _split(masses, masses * np.exp(-centres))


def _split(masses: Floats, density: Floats) -> list[Indices]:
    rises = np.diff(density) > 0
    valleys = (np.flatnonzero(~rises[:-1] & rises[1:]) + 1).tolist()
    while True:
        parts = np.split(np.arange(len(masses)), valleys)
        heights = np.array([density[part].max() for part in parts])
        shares = np.array([masses[part].sum() for part in parts])
        shallowness = density[valleys] / np.maximum(np.minimum(heights[:-1], heights[1:]), 1e-300)
        is_slight = np.minimum(shares[:-1], shares[1:]) < _LEAST_PEAK
        if not (is_false := (shallowness > _DIP) | is_slight).any():
            return [parts[index] for index in np.argsort(-shares)]
        valleys.pop(int(np.where(is_false, shallowness, -1).argmax()))
