"""Catching a whole column that is scaled, logarithmic or of the opposite sign."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.fields import ISOTROPIC, MEASURED
from grbz_infer.errors import InputError
from grbz_infer.readers.tables.meaning import Meaning

_KNOWN = MEASURED | ISOTROPIC
_ENOUGH_FOR_A_MEDIAN = 5
_SAMPLE = 10_000
_LOG_OF_A_FLUX = (-15.0, -2.0)


def check_plausible(
    field: str, meaning: Meaning, values: NDArray[Any], maybe_afterglow: bool = False
) -> None:
    """Refuse a column whose values, taken together, are not what the field holds.

    A single bad value among good ones is left to the checks on its row. Unusual but possible values
    are believed if the file states their unit.
    """
    if field not in _KNOWN:
        return
    unit, _, valid, typical, _ = _KNOWN[field]
    is_given = np.isfinite(values)
    values = values if is_given.all() else values[is_given]
    values = values[:: 1 + len(values) // _SAMPLE].astype(np.float64)
    negative_share = float(np.mean(values < 0)) if len(values) else 0.0
    if valid[0] >= 0:
        is_flux = unit.startswith("erg")
        as_log = is_flux & (values > _LOG_OF_A_FLUX[0]) & (values < _LOG_OF_A_FLUX[1])
        values = values[(values > 0) | as_log]
    if not len(values):
        return
    median = float(np.median(values))
    bounds = valid if meaning.units else typical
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
    if small_logs and not meaning.logarithm and negative_share > 0.03:
        median, suspect = -abs(median), True
    if suspect:
        raise InputError(_diagnose(field, meaning, median, maybe_afterglow))


def _diagnose(field: str, meaning: Meaning, median: float, maybe_afterglow: bool) -> str:
    unit, around, option = _KNOWN[field].unit, f"has values around {median:.3g}", meaning.option
    if not unit or unit == "mag":
        # A prompt spectrum's beta is steeper than any afterglow's.
        may_flip = field.endswith(("alpha", "beta")) and median > 1.5 * field.endswith("beta")
        flip = f"if N(E) ~ E^-index, change their sign with {option().replace('=', '=-', 1)}; "
        return (
            f"{around}, which is not usual for {field}; {flip * (may_flip and not maybe_afterglow)}"
            f"if it is something else, such as the afterglow's, add {option(field='ignore')}"
        )
    if median < 0:
        return f"looks logarithmic; if it is, add {option('log10')}"
    if unit == "ph/cm2/s":
        return f"{around}, not a photon flux; for an energy flux use {option(field='peak_flux')}"
    scale = "1e52" if field in ISOTROPIC else "1e-7"
    example = option({"s": "ms", "keV": "MeV"}.get(unit, f"{scale} {unit}"))
    remedy = "correct its unit" if meaning.units else f"state its unit, as in {example}"
    remedy += ", or add (log10)" * (not meaning.logarithm)
    if field == "peak_flux":
        remedy += f", or if it counts photons, use {option(field='peak_photon_flux')}"
    return f"looks scaled or logarithmic: it {around}, and {field} is in {unit}; {remedy}"
