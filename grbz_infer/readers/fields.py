"""One burst given field by field: Python keywords, a JSON record or command-line options.

Each value means what it would in a table's cell.
"""

from collections.abc import Mapping
from datetime import timedelta
from math import inf, nan
from typing import Any

import numpy as np

from grbz_infer.bursts.checks import unreadable
from grbz_infer.bursts.fields import FIELDS, PLACE
from grbz_infer.bursts.measurements import Fault, Measurement
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given

_PLAIN = frozenset(FIELDS.keys() - PLACE.keys() - {"redshift", "z_reported"})
_ABOVE_ANY_MARK = -9.0  # tables mark a missing value with numbers such as -99


def read_fields(name: Any, fields: Mapping[str, Any]) -> Measurement:
    """The fields in their own units. An unknown field or a wrong unit raises `InputError`."""
    if type(name) is not str:
        from grbz_infer.readers.tables.table import cell_text

        name = cell_text(name)
    values: dict[str, float] = {}
    implied: dict[str, float] = {}
    fault: Fault | None = None
    for field, value in fields.items():
        if type(value) is float and field in _PLAIN and value > _ABOVE_ANY_MARK:
            values[field] = value
        elif (found := read_value(field, value, name)) is None:
            fault = fault or unreadable(field)
        else:
            for key, number in found.items():
                if given(number):
                    (values if key == field else implied)[key] = number
    return Measurement(name, implied | values if implied else values, fault)


def read_value(field: str, value: Any, name: str = "") -> dict[str, float] | None:
    """The field, and any error or limit that is written with it; None if it is unreadable."""
    from grbz_infer.readers.tables import cells, places

    if field not in FIELDS:
        from difflib import get_close_matches

        close = get_close_matches(field.lower(), FIELDS, n=1)
        raise InputError(f"{field!r} is not a burst field" + (f"; try {close[0]}" if close else ""))
    if _is_missing(value):
        return {field: nan}
    if field in PLACE:
        place = places.read_place(field, value, name)
        return None if place is None else {field: place}
    value, factor = _without_unit(value, field)
    if isinstance(value, str | bytes):
        text = value if isinstance(value, str) else value.decode(errors="replace")
        if not (pair := cells.parse_lone_cell(text)):
            return cells.limit_in(field, text)
    else:
        try:
            if isinstance(value, bool | np.bool_):
                raise TypeError
            pair = float(value), nan
        except OverflowError:
            pair = inf, nan
        except (TypeError, ValueError):
            return None
    number = nan if cells.means_unknown(field, pair[0]) else pair[0] * factor
    error = {f"{field}_err": pair[1] * factor} if f"{field}_err" in FIELDS else {}
    return {field: number} | error


def _is_missing(value: Any) -> bool:
    is_masked = getattr(value, "mask", False)
    return (
        value is None
        or type(value).__name__ in ("NAType", "NaTType")  # pandas' own
        or (not callable(is_masked) and np.size(is_masked) == 1 and bool(is_masked))
    )


def _without_unit(value: Any, field: str) -> tuple[Any, float]:
    """The bare value, and what it must be multiplied by to be in the field's unit."""
    if isinstance(value, timedelta | np.timedelta64):  # pandas' Timedelta has a `unit` too
        value, unit = value / np.timedelta64(1, "s"), "s"
    elif hasattr(value, "sec"):  # astropy's TimeDelta
        value, unit = value.sec, "s"
    elif hasattr(value, "unit"):
        value, unit = value.value, str(value.unit) or "1"
    else:
        return value, 1.0
    from grbz_infer.readers.tables.units import unit_factor

    return value, unit_factor(unit, field)
