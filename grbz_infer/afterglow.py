"""What Swift's fields say: which bursts are the `swift` model's, and which are dark."""

from math import nan

from grbz_infer.bursts import Values, energy_band
from grbz_infer.elementwise import Each, given, or_else, where
from grbz_infer.fields import AFTERGLOW, BAT_BAND, UVOT_LIMITS, UVOT_MAGNITUDES

_BAT_FULL_EMAX = 350.0  # keV; early circulars quote fluences up to it
_BAT_MEAN_ENERGY = 55.0  # keV; the middle of BAT's band in logarithm, weighted by its response


def has_swift_fields(values: Values) -> Each:
    """Whether a burst has a UVOT field, or is measured in one of BAT's bands."""
    emin, emax = energy_band(values)
    is_swift = (emin == BAT_BAND[0]) & ((emax == BAT_BAND[1]) | (emax == _BAT_FULL_EMAX))
    for name in values.keys() & AFTERGLOW.keys():
        is_swift = is_swift | given(values[name])
    return is_swift


def uvot_detected(values: Values) -> Each:
    """1 if UVOT saw the afterglow in any filter, 0 if it has only limits, NaN if it has none."""
    has_magnitude = has_limit = False
    for magnitude, limit in zip(UVOT_MAGNITUDES, UVOT_LIMITS, strict=True):
        has_magnitude = has_magnitude | given(values.get(magnitude, nan))
        has_limit = has_limit | given(values.get(limit, nan))
    stated = or_else(values.get("uvot_detected", nan), where(has_limit, 0.0, nan))
    return where(has_magnitude | (stated > 0), 1.0, stated)


def bat_power_law_index(alpha: Each, epeak: Each) -> Each:
    """The plain power law that BAT would fit: a curved spectrum's slope in mid-band."""
    is_curved = (epeak > 0) & (alpha > -2)
    slope = alpha - (2 + alpha) * _BAT_MEAN_ENERGY / where(is_curved, epeak, 1.0)
    return where(is_curved, where(slope < -3, -3.0, slope), alpha)
