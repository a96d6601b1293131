"""What makes a measurement unusable, and what makes its spectral fit poor."""

from collections.abc import Iterator
from functools import reduce
from math import nan
from operator import ge, or_

import numpy as np

from grbz_infer.arrays import Each, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import FIELDS, LEAST_COLUMN, PLACE, SHORT_T90, SPECTRUM
from grbz_infer.bursts.measurements import Fault, Faults, Measurements, Values, energy_band
from grbz_infer.physics.elementwise import any_of, given, missing, where

SHORT = Fault("short", f"t90 is {SHORT_T90:g} s or less, and the models know only long bursts")

_BELIEVABLE_EPEAK = (1.0, 1e4)
# An index near zero is no worse measured for that, so these errors are absolute.
_LOOSEST_ALPHA, _LOOSEST_BETA = 0.5, 1.0


def _out_of_range(name: str) -> Fault:
    low, high = FIELDS[name].valid
    if name.endswith("_err"):
        return Fault("invalid_input", f"{name} must be finite and not negative")
    low = low if low > 0 else round(low, 6) + 0.0  # a range that includes 0 starts a hair below it
    bounds = f"between {low:g} and {high:g} {FIELDS[name].unit}".strip()
    return Fault("invalid_input", f"{name} must be {bounds}")


_RANGE_CHECKS = {
    name: (*field.valid, _out_of_range(name)) for name, field in FIELDS.items() if name not in PLACE
}


def unreadable(name: str) -> Fault:
    """The fault of a field that holds something other than a number."""
    return Fault("invalid_input", f"{name} is not a number")


def invalid_values(values: Values) -> Iterator[tuple[Each, Fault]]:
    """The faults of values that no burst can have."""
    for name in sorted(values.keys() & _RANGE_CHECKS.keys()):
        low, high, fault = _RANGE_CHECKS[name]
        if any_of(outside := (values[name] <= low) | (values[name] >= high)):
            yield outside, fault
    if ("emin" in values or "emax" in values) and any_of(reversed_band := ge(*energy_band(values))):
        yield reversed_band, Fault("invalid_input", "emin must be below emax")
    if "nh_excess" in values:
        column = values["nh_excess"]
        if any_of(scaled := (column > 0) & (column < LEAST_COLUMN)):
            yield scaled, Fault("invalid_input", "nh_excess must be in cm-2, such as 2e21, or 0")
    if "z_min" in values and any_of(exclusive := values["z_min"] >= values.get("z_max", nan)):
        yield exclusive, Fault("invalid_input", "z_min must be below z_max")


def is_faultless(faults: Faults) -> Each:
    """Whether none of the faults holds."""
    is_faulty = False
    for holds, _ in faults:
        is_faulty = is_faulty | holds
    return is_faulty ^ True


def sound_rows(rows: Measurements) -> Mask:
    """Which rows were read without a fault, and have no impossible value."""
    return np.broadcast_to(is_faultless([*rows.faults, *invalid_values(rows.values)]), len(rows))


def value_faults(values: Values) -> Iterator[tuple[Each, Fault]]:
    """The faults that hold whichever model is asked."""
    t90 = values.get("t90", nan)
    if any_of(short := (t90 > 0) & (t90 <= SHORT_T90)):
        yield short, SHORT
    yield from invalid_values(values)


def has_loose_tail(values: Values, prefix: str = "") -> Each:
    """Whether a Band fit leaves beta unmeasured."""
    return values.get(prefix + "beta_err", nan) > _LOOSEST_BETA


def measured_shape(values: Values, prefix: str = "") -> tuple[Each, Each, Each]:
    """alpha, beta and Epeak. Without a measured beta, a Band fit is read as a Comptonized one."""
    return (
        values.get(prefix + "alpha", nan),
        where(has_loose_tail(values, prefix), nan, values.get(prefix + "beta", nan)),
        values.get(prefix + "epeak", nan),
    )


def poor_fit_reasons(values: Values, prefix: str = "") -> dict[str, Each]:
    """Each way in which a fit can give no believable Epeak, and whether it does."""
    alpha, beta, epeak = measured_shape(values, prefix)
    return {
        "it is a plain power law": given(alpha) & missing(epeak),
        "its Epeak was held fixed": values.get(marks.HELD_FIXED[prefix], nan) > 0,
        "it has no peak": (alpha <= -2) | (beta >= -2),
        "its Epeak is outside 1-10,000 keV": (epeak < _BELIEVABLE_EPEAK[0])
        | (epeak > _BELIEVABLE_EPEAK[1]),
        "alpha's error is above 0.5": values.get(prefix + "alpha_err", nan) > _LOOSEST_ALPHA,
        "Epeak's error is above 100%": values.get(prefix + "epeak_err", nan) > epeak,
    }


def is_poor_fit(values: Values, prefix: str = "") -> Each:
    """Whether the time-integrated fit (or, with `peak_`, the peak fit) is poor."""
    return reduce(or_, poor_fit_reasons(values, prefix).values())


def fails_papers_cuts(values: Values, prefix: str = "") -> Each:
    """Section 2 of Aldowma & Razzaque 2024: an error above 100%, or beta at or above -2."""
    fails = values.get(prefix + "beta", nan) >= -2
    for name in SPECTRUM:
        error = values.get(f"{prefix}{name}_err", nan)
        fails = fails | (error > abs(values.get(prefix + name, nan)))
    return fails
