"""Choosing between a catalogue's Band and Comptonized fits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts import Bursts
from grbz_infer.elementwise import Each

FitColumns = dict[str, NDArray[Any]]


def add_fits(
    bursts: Bursts, prefix: str, band: FitColumns, comp: FitColumns, prefers_band: Each
) -> None:
    """Give the bursts both fits, and as their own the preferred one, else whichever exists."""
    nothing = np.broadcast_to(np.float32(np.nan), len(bursts))
    has_band, has_comp = (~np.isnan(fit.get(prefix + "alpha", nothing)) for fit in (band, comp))
    use_band = has_band & (prefers_band | ~has_comp)
    for name in band.keys() | comp.keys():
        of_band, of_comp = band.get(name, nothing), comp.get(name, nothing)
        bursts.fits.setdefault("band", {})[name] = of_band
        bursts.fits.setdefault("comp", {})[name] = of_comp
        bursts.values[name] = np.where(use_band, of_band, of_comp)
