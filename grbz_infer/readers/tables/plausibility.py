"""Catching a whole column that is scaled, logarithmic or of the opposite sign."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.fields import MEASURED
from grbz_infer.errors import InputError

_ENOUGH_FOR_A_MEDIAN = 5
_SAMPLE = 10_000
_LOG_OF_A_FLUX = (-15.0, -2.0)


def check_plausible(field: str, header: str, values: NDArray[Any], has_unit: bool) -> None:
    """Refuse a column whose values, taken together, are not what the field holds.

    A single bad value among good ones is left to the checks on its row. Unusual but possible values
    are believed if the file states their unit.
    """
    if field not in MEASURED:
        return
    unit, valid, typical = MEASURED[field].unit, MEASURED[field].valid, MEASURED[field].typical
    values = values[np.isfinite(values)]
    values = values[:: 1 + len(values) // _SAMPLE].astype(np.float64)
    negative_share = float(np.mean(values < 0)) if len(values) else 0.0
    if valid[0] >= 0:
        is_flux = unit.startswith("erg")
        as_log = is_flux & (values > _LOG_OF_A_FLUX[0]) & (values < _LOG_OF_A_FLUX[1])
        values = values[(values > 0) | as_log]
    if not len(values):
        return
    median = float(np.median(values))
    bounds = valid if has_unit else typical
    usual = (values > bounds[0]) & (values < bounds[1])
    if len(values) >= _ENOUGH_FOR_A_MEDIAN:
        suspect = not bounds[0] < median < bounds[1]
    else:
        impossible = (values <= valid[0]) | (values >= valid[1])
        too_soft = field.endswith("epeak") and median < bounds[0]
        wrong_sign = field.endswith("beta") and median > 0
        suspect = not usual.any() and (
            bool(impossible.any()) or too_soft or wrong_sign or len(values) > 2
        )
    # Logarithms of a duration or a photon flux are small, and the faint end is negative.
    small_logs = field in ("t90", "peak_photon_flux") and len(values) >= 20 and values.max() < 4
    if small_logs and negative_share > 0.03:
        median, suspect = -abs(median), True
    if suspect:
        raise InputError(f"column {header!r} {_diagnose(field, median)}")


def _diagnose(field: str, median: float) -> str:
    unit = MEASURED[field].unit
    if not unit:
        hint = (
            "; indices follow N(E) ~ E^index, so change their sign" if field != "redshift" else ""
        )
        return f"has values around {median:.3g}, which is not usual for {field}{hint}"
    if median < 0:
        return f"looks logarithmic: give {field} itself, in {unit}"
    example = {"s": "ms", "keV": "MeV"}.get(unit, f"1e-7 {unit}")
    if unit == "ph/cm2/s":
        return f"has values around {median:.3g}, not a photon flux; an energy flux is peak_flux"
    photons = ", or if it counts photons, name it peak_photon_flux" if field == "peak_flux" else ""
    return (
        f"looks scaled or logarithmic: its values are around {median:.3g}, and {field} is in "
        f"{unit}. State the unit in the header, as in '{field} ({example})'{photons}"
    )
