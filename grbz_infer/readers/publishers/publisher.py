"""What a publisher's module declares, and what such modules share."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from grbz_infer.arrays import Indices
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.readers.tables.headers import parse_header
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import RawColumn, RawTable, cell_list

Read: TypeAlias = Callable[[RawTable], Reading]
"""The general reader."""

OWN = "own"
"""What a publisher says of a column that it reads itself, or that is no field."""


class Piece(NamedTuple):
    """The measurements in a table, or in several that belong together."""

    measurements: Measurements
    used: dict[str, list[str]]
    """The columns that each field was read from."""
    table: RawTable
    """The one with a row for each measurement."""
    is_messages: bool = False
    """Whether the rows are alerts, each of which says for itself what it lacks."""
    problems: Sequence[str] = ()
    """Why it must be refused."""
    notes: Sequence[str] = ()
    """What was left out or assumed."""
    remedy: str = ""


class Publisher(NamedTuple):
    """A catalogue whose tables have conventions of their own."""

    knows: Callable[[str], bool]
    """Whether a column with this header may be read."""
    catalogue_of: Callable[[RawTable], str | None]
    """The name of the catalogue that a table is part of; None if it is not this publisher's."""
    read: Callable[[Sequence[RawTable], Read], Reading]
    """Says what its columns mean, has them read, and adds what only it can work out."""
    is_split: bool = False
    """Whether a catalogue spreads each burst over several tables, which are read together."""


def by_key(table: RawTable) -> dict[str, RawColumn]:
    """The columns by their headers' keys, less those that the user said to ignore."""
    return {
        parse_header(c.header).key: c for c in reversed(table.columns) if "ignore" not in c.chosen
    }


def say(table: RawTable, meanings: Mapping[str, str]) -> RawTable:
    """Say, by key, what the columns mean, each in the words of a header."""
    for column in table.columns:
        column.published = meanings.get(parse_header(column.header).key, column.published)
    return table


def rows_of(wanted: Sequence[Hashable], present: Sequence[Hashable]) -> Indices:
    """Where each wanted key is; -1 if it is absent."""
    row_of = {key: row for row, key in enumerate(present)}
    return np.array([row_of.get(key, -1) for key in wanted], dtype=np.intp)


def at_rows(column: RawColumn, rows: Indices) -> RawColumn:
    """Some of a column's rows, with an empty cell for -1."""

    def fetch() -> Any:
        cells = column.fetch()
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
            return np.append(np.ma.filled(cells, np.nan), np.nan)[rows]
        padded = [*cell_list(cells), ""]
        return [padded[row] for row in rows.tolist()] if len(cells) else ()

    return replace(column, fetch=cache(fetch))
