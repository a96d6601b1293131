"""Choosing between a catalogue's Band and Comptonized fits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Each
from grbz_infer.bursts.checks import has_loose_tail, is_poor_fit
from grbz_infer.bursts.measurements import Measurements

FitColumns = dict[str, NDArray[Any]]


def add_fits(
    bursts: Measurements, prefix: str, band: FitColumns, comp: FitColumns, prefers_band: Each
) -> None:
    """Give the bursts both fits, and as their own the sounder, or of two alike the preferred."""
    nothing = np.broadcast_to(np.float32(np.nan), len(bursts))

    def soundness(fit: FitColumns) -> Each:
        exists = ~np.isnan(fit.get(prefix + "alpha", nothing))
        return exists * np.where(is_poor_fit(fit, prefix), 1, 3 - has_loose_tail(fit, prefix))

    lead = soundness(band) - soundness(comp)
    use_band = (lead > 0) | ((lead == 0) & prefers_band & (soundness(band) > 0))
    for name in band.keys() | comp.keys():
        of_band, of_comp = band.get(name, nothing), comp.get(name, nothing)
        bursts.alternatives.setdefault("band", {})[name] = of_band
        bursts.alternatives.setdefault("comp", {})[name] = of_comp
        bursts.values[name] = np.where(use_band, of_band, of_comp)
