"""One burst field given as something other than a float: an int, a Quantity, text or None."""

from difflib import get_close_matches
from math import inf, nan
from typing import Any

import numpy as np

from grbz_infer.bursts import Fault, unreadable
from grbz_infer.errors import InputError
from grbz_infer.fields import FIELDS


def read_keyword(field: str, value: Any) -> tuple[float, Fault | None]:
    """The value in the field's unit, or NaN and what is wrong with it."""
    if field not in FIELDS:
        close = get_close_matches(field.lower(), FIELDS, n=1)
        raise InputError(f"{field!r} is not a burst field" + (f"; try {close[0]}" if close else ""))
    if value is None or value is np.ma.masked or type(value).__name__ == "NAType":  # pandas' NA
        return nan, None
    factor = 1.0
    if hasattr(value, "unit"):
        from grbz_infer.catalogs.units import unit_factor

        factor, value = unit_factor(str(value.unit) or "1", field), value.value
    if isinstance(value, str):
        from grbz_infer.catalogs.numbers import parse_cell

        number = parse_cell(value)
        return (nan, unreadable(field)) if number is None else (number[0], None)
    try:
        if isinstance(value, bool | np.bool_):
            raise TypeError
        return float(value) * factor, None
    except OverflowError:
        return inf, None
    except (TypeError, ValueError):
        return nan, unreadable(field)
