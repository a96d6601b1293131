"""Trigger times and sky positions, as catalogues write them."""

import re
from datetime import datetime
from math import nan, pi
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Each, Floats
from grbz_infer.bursts.fields import PLACE
from grbz_infer.bursts.names import named_day
from grbz_infer.readers.tables.cells import parse_lone_cell, plain
from grbz_infer.readers.tables.table import Cells, cell_list, cell_text
from grbz_infer.times import CLOCK, JD_OF_MJD_ZERO, day_fraction, mjd_of, mjd_of_day

_MJD_OF_SHEETS_ZERO = mjd_of_day(1899, 12, 30)
_CLOCK = re.compile(rf"(?<![\d:]){CLOCK}")
_SEXAGESIMAL = re.compile(
    r"([-+]?) ?(\d{1,3})([ :hd°]) ?(\d\d?(?:\.\d+)?)(?:[ :m'] ?(\d\d?(?:\.\d*)?))?[s\"']{0,2}"
)
_DEGREES_IN = {"h": 15.0, "hour": 15.0, "hours": 15.0, "hourangle": 15.0, "rad": 180 / pi}


def _from_number(field: str, number: Each, unit: str = "") -> Each:
    """NaN for what cannot be a time or an angle, such as -999 or a mission's elapsed seconds."""
    if field == "trigger_time":
        number = np.where(number > JD_OF_MJD_ZERO, number - JD_OF_MJD_ZERO, number)
        number = np.where(
            np.floor(number) == number, nan, number
        )  # a date alone identifies nothing
    else:
        number = number * _DEGREES_IN.get(unit.lower(), 1.0)
    low, high = PLACE[field].valid
    return np.where((number > low) & (number < high), number, nan)


def _time_in(text: str, name: str) -> float | None:
    try:
        return mjd_of(datetime.fromisoformat(text.replace("/", "-").removesuffix("UTC").strip()))
    except ValueError:
        # However the date is spelt, or if it is left out, the burst's name has it.
        clock, day = _CLOCK.search(text.replace(",", ".")), named_day(name)
        return day + day_fraction(clock) if clock and clock["second"] and day == day else None


def _angle_in(text: str, field: str) -> float | None:
    if not (match := _SEXAGESIMAL.fullmatch(text)):
        return None
    sign, whole, mark, minutes, seconds = match.groups("0")
    angle = int(whole) + float(minutes) / 60 + float(seconds) / 3600
    return angle * (-1 if sign == "-" else 1) * (15 if field == "ra" and mark not in "d°" else 1)


def _read_cell(field: str, cell: Any, name: str, unit: str = "") -> float | None:
    if isinstance(cell, datetime):
        return mjd_of(cell) if cell == cell else nan
    if hasattr(cell, "utc"):  # astropy's Time
        return float(cell.utc.mjd)
    if hasattr(cell, "to_value"):
        return float(cell.to_value(PLACE[field].unit))
    factor = 1.0 if field == "trigger_time" else _DEGREES_IN.get(unit.lower(), 1.0)
    try:
        if not isinstance(cell, np.datetime64):
            return float(cell) * factor
    except (TypeError, ValueError, OverflowError):
        pass
    text = plain(cell_text(cell))
    found = _time_in(text, name) if field == "trigger_time" else _angle_in(text, field)
    if found is None and (pair := parse_lone_cell(text)):
        return pair[0] * factor
    return found


def read_place(field: str, cell: Any, name: str = "") -> float | None:
    """`trigger_time` as an MJD, or `ra` or `dec` in degrees; None if it is unreadable."""
    try:
        number = _read_cell(field, cell, name)
    except (TypeError, ValueError):  # a Quantity of another kind
        return None
    return None if number is None else float(_from_number(field, number))


def read_places(field: str, cells: Cells, names: NDArray[np.str_], unit: str = "") -> Floats:
    """`read_place` for a column, with NaN for what is unreadable."""
    if isinstance(cells, np.ndarray) and cells.ndim == 1 and cells.dtype.kind in "fiu":
        if field == "trigger_time" and cells.dtype.kind == "f" and cells.itemsize < 8:
            return np.full(len(cells), nan)  # single precision holds an MJD only to six minutes
        numbers = np.ma.filled(cells.astype(np.float64), nan)
    else:
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "M":
            cells = cells.astype("datetime64[us]")
        pairs = zip(cell_list(cells), names.tolist(), strict=True)
        numbers = np.array([_read_cell(field, c, name, unit) for c, name in pairs], dtype=float)
        unit = ""
    if field == "trigger_time":  # a spreadsheet's count of days looks like an MJD, but for the name
        lags = [named_day(name) for name in names[:50].tolist()] - numbers[:50]
        numbers = numbers + _MJD_OF_SHEETS_ZERO * np.any(abs(lags - _MJD_OF_SHEETS_ZERO) < 2)
    return np.asarray(_from_number(field, numbers, unit))
