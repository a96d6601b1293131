"""The shipped table of bursts: finding a name in it, and when and where that burst was.

`models/bursts.npz` holds arrays with an entry for each burst, the oldest first. Each is unpacked
only when it is first needed. Text with few distinct values is `NAME_labels` and `NAME` codes.
"""

import re
import zlib
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats
from grbz_infer.bursts.columns import Labels
from grbz_infer.bursts.fields import PLACE
from grbz_infer.bursts.names import NameIndex, bare_name, named_day, stated_names
from grbz_infer.errors import UnknownBurstError
from grbz_infer.manifests import SHIPPED, damaged
from grbz_infer.times import moment_of

FILE = "bursts.npz"
BETWEEN_NAMES = ","

_DATE = re.compile(r"(?<!\d)(?:19|20)??(\d{6})(?:\d{2,3})?(?!\d)")
_FLASH = re.compile(r"^XRF[_-]?")
_LONGEST_NAME = 100
_FEW = 500  # names; for more, an index is worth building
_MOST_NEAR = 3
_MOST_OF_A_DAY = 12


@cache
def column(name: str) -> NDArray[Any]:
    """One of the table's arrays. It is shared, and so read-only."""
    try:
        with np.load(SHIPPED / FILE) as file:
            array: NDArray[Any] = file[name]
    except (OSError, ValueError, KeyError, EOFError, BadZipFile, zlib.error) as error:
        raise damaged(SHIPPED, f"{FILE} cannot be read ({error})") from error
    array.flags.writeable = False
    return array


def labels(name: str) -> Labels:
    """One of the table's columns of text."""
    return Labels([text.decode() for text in column(f"{name}_labels").tolist()], column(name))


def names_of(row: int) -> tuple[str, ...]:
    """All of a burst's names, the best first."""
    return tuple(column("names")[row].decode().split(BETWEEN_NAMES))


def last_day() -> str:
    """The day on which the table's data end, as `2025-12-31`."""
    return f"{moment_of(float(column('end'))):%Y-%m-%d}"


def find(name: str) -> int | None:
    """The row of the burst that has the name, in any usual spelling."""
    for bare in stated_names(name):
        keys, key = column("keys"), _FLASH.sub("", bare).encode(errors="replace")
        place = min(int(keys.searchsorted(key[: keys.itemsize])), len(keys) - 1)
        if keys[place] == key:
            return int(column("key_rows")[place])
    return None


def places_of(names: Sequence[str]) -> dict[str, Floats]:
    """The `PLACE` fields of named bursts, with NaN for a name that the table lacks."""
    if len(names) > _FEW:
        rows = _index().find_all(np.array(names, str))
    else:
        rows = np.array([-1 if (row := find(name)) is None else row for name in names], np.intp)
    if not (rows >= 0).any():
        return {field: np.full(len(rows), np.nan) for field in PLACE}
    return {field: np.where(rows >= 0, column(field)[rows], np.nan) for field in PLACE}


@cache
def _index() -> NameIndex:
    keys, rows = column("keys").astype(str).tolist(), column("key_rows").tolist()
    return NameIndex(dict(zip(keys, rows, strict=True)))


def row_named(name: str) -> int:
    """`find`, but a miss is an error that says what to try."""
    if (row := find(name)) is not None:
        return row
    bare = bare_name(name[:_LONGEST_NAME])
    shown = repr(name[:_LONGEST_NAME])
    date = found[1] if (found := _DATE.search(bare)) else ""
    if named_day(date) > column("end"):
        raise UnknownBurstError(
            f"{shown} is later than the table, whose data end on {last_day()}. Score its circulars "
            "with grbz-infer FILE --merge, or its figures with grbz-infer burst --t90 ... --mag ..."
        )
    hint = f"; the nearest: {', '.join(nearest)}" if (nearest := _nearest(bare, date)) else ""
    raise UnknownBurstError(f"no burst up to {last_day()} is named {shown}{hint}")


def _nearest(bare: str, date: str) -> list[str]:
    """Those of the name's day, or else those nearest in time, or else those spelt most alike."""
    rows: list[int]
    if (day := named_day(date)) == day:
        gaps, has_date = abs(column("day") - day), np.strings.find(column("names"), date.encode())
        rows = np.flatnonzero((has_date >= 0) & (gaps <= 1))[:_MOST_OF_A_DAY].tolist()
        rows = rows or np.argsort(gaps, stable=True)[:_MOST_NEAR].tolist()
    else:
        keys = column("keys").astype(str).tolist()
        alike = get_close_matches(bare, keys, _MOST_NEAR)
        rows = [column("key_rows")[keys.index(key)] for key in alike]
    return list(dict.fromkeys(names_of(row)[0] for row in rows))
