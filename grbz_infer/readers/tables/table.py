"""A table as a file holds it, before its columns mean anything."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Indices, Mask
from grbz_infer.bursts.measurements import Fault
from grbz_infer.errors import InputError
from grbz_infer.readers.limits import check_shape

NAME_LIKE = re.compile(r"name|grb|burst|source|object|event|id\b|^$", re.IGNORECASE)
"""A header over what may be bursts' names, which must stay text."""
TIME_LIKE = re.compile(
    r"(?i)(?<![a-z])(?:time|epoch|date|utc?|[hbm]?jd|phase|delay|delta_?t|t_?(?:obs|start)?)(?![a-z\d])"
)
_QUALIFIES_OTHERS = re.compile(r"(?i)flag|type|kind|class|note|remark|instr|mission|satel|detector")
_MASK = ".mask"

Cells: TypeAlias = NDArray[Any] | Sequence[Any]
"""A typed array, perhaps masked, or a list of text, numbers and None."""


@dataclass
class RawColumn:
    """One column. Its cells are fetched on demand: a catalogue has hundreds that nobody needs."""

    header: str
    fetch: Callable[[], Cells]
    unit: str = ""
    description: str = ""
    published: str = ""
    """What its publisher says of it, in the words of a header."""
    chosen: dict[str, str] = field(default_factory=dict)
    """What `--column` says of it, by field."""

    @staticmethod
    def of(header: str, cells: Cells, unit: str = "", description: str = "") -> "RawColumn":
        """A column whose cells are already in memory."""
        return RawColumn(header, lambda: cells, unit, description)

    def texts(self) -> list[str]:
        """The cells as text without padding, empty where missing."""
        cells = cell_list(self.fetch())
        try:
            return list(map(str.strip, cells))
        except TypeError:
            return [cell_text(cell) for cell in cells]


@dataclass
class RawTable:
    """Columns of one length."""

    columns: list[RawColumn]
    rows: int
    faults: list[tuple[Mask, Fault]] = field(default_factory=list)
    source: str = "the table"
    title: str = ""
    """Its name within a file that holds several."""
    notes: str = ""
    """The text above its header."""
    index: Any = None
    """That of the DataFrame that it came from."""
    remarks: str = ""
    """All the text around it: its title, header keys, comments, caption and closing notes."""

    def __post_init__(self) -> None:
        check_shape(self.rows, len(self.columns))

    def __contains__(self, header: str) -> bool:
        return any(c.header == header and "ignore" not in c.chosen for c in self.columns)

    def __getitem__(self, header: str) -> RawColumn:
        for column in self.columns:
            if column.header == header:
                return column
        raise InputError(f"{self.source} has no column {header!r}")

    def take(self, rows: Indices) -> "RawTable":
        """Some of the rows, in any order and number. Cells are still fetched on demand."""

        def taken(column: RawColumn) -> Cells:
            cells = column.fetch()
            if isinstance(cells, np.ndarray) or not cells:
                return cells[rows] if len(cells) else cells  # type: ignore[call-overload]
            return list(map(cells.__getitem__, rows.tolist()))

        return replace(
            self,
            columns=[replace(each, fetch=cache(partial(taken, each))) for each in self.columns],
            rows=len(rows),
            faults=[(mask[rows], fault) for mask, fault in self.faults],
            index=None if self.index is None else self.index[rows],
        )

    def listed(self, most: int = 12) -> str:
        """Its headers, for a message."""
        headers = ", ".join(repr(column.header[:40]) for column in self.columns[:most])
        return f"its columns are {headers}" + f" and {len(self.columns) - most} more" * (
            len(self.columns) > most
        )


@dataclass(frozen=True)
class Interest:
    """Tells a format's reader which headers mean something, so that it can find the header row."""

    knows: Callable[[str], bool]
    keep_all: bool = False
    is_cds: bool = False
    """Whether the file is VizieR's."""
    marks_points: Callable[[str], bool] = lambda _: False
    """Whether a header may be photometry's, in which any column can matter."""
    wants_message: Callable[[Any], bool] = lambda _: True
    """Whether a message, given as its text or its JSON value, is worth parsing."""
    burst: str = ""
    """If only one burst is wanted, its name. Others' circulars may then be passed over."""

    def among(self, headers: Sequence[str]) -> "Interest":
        """For the table with these headers."""
        return replace(self, keep_all=self.keep_all or any(map(self.marks_points, headers)))

    def wants(self, header: str) -> bool:
        """Whether the column's cells will be asked for."""
        name = header.removesuffix(_MASK)
        patterns = (NAME_LIKE, TIME_LIKE, _QUALIFIES_OTHERS)
        return self.keep_all or self.knows(name) or any(p.search(name) for p in patterns)


def cell_list(cells: Cells) -> Sequence[Any]:
    """The cells as Python objects, with None where masked."""
    return cells.tolist() if isinstance(cells, np.ndarray) else cells


def cell_text(cell: Any) -> str:
    """One cell as text."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bytes):
        return cell.decode(errors="replace").strip()
    if cell is None or cell != cell:
        return ""
    # Spreadsheets hold a name such as 130427 as a float.
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def tidy_columns(table: RawTable) -> None:
    """Drop the gaps beside outer pipes, and apply `x.mask`, in which astropy may save x's mask."""
    table.columns = [column for column in table.columns if column.header or any(column.texts())]
    for mask in [column for column in table.columns if column.header.endswith(_MASK)]:
        if (name := mask.header.removesuffix(_MASK)) in table and len(mask.fetch()):
            is_masked = [text.lower() in ("true", "1") for text in mask.texts()]
            cells = np.ma.array(table[name].fetch(), mask=is_masked)
            table[name].fetch = RawColumn.of(name, cells).fetch
            table.columns.remove(mask)


def from_astropy(table: Any) -> RawTable:
    """An astropy Table or QTable."""

    def column(name: str) -> RawColumn:
        data = table[name]
        unit = _unit_of(data)
        return RawColumn(name, lambda: _cells_of(data), unit, data.info.description or "")

    columns = [column(name) for name in table.colnames]
    return RawTable(columns, len(table), remarks=as_remarks(table.meta))


def as_remarks(meta: Mapping[Any, Any]) -> str:
    """A table's metadata as header keys, and its comments as they are."""
    lines: list[str] = []
    for key, value in meta.items():
        if str(key).lower() in ("comment", "comments"):
            lines += map(str, np.atleast_1d(value))
        elif isinstance(value, str | int | float):
            lines.append(f"{key}: {value}")
    return "\n".join(lines)


def from_memory(table: Any) -> RawTable:
    """An astropy Table, a DataFrame, a structured array or a dict of columns."""
    if hasattr(table, "colnames"):
        return from_astropy(table)
    if isinstance(table, np.ndarray) and table.dtype.names:
        table = {name: table[name] for name in table.dtype.names}
    index = table.index if hasattr(table, "reset_index") else None
    if index is not None and any(index.names):
        table = table.reset_index(allow_duplicates=True)
    if not isinstance(table, Mapping) and not hasattr(table, "reset_index"):
        raise InputError(
            f"cannot read a {type(table).__name__}: give a path, a Table, a DataFrame or a dict"
        )
    table = (
        {name: _as_quantity(data) for name, data in table.items()}
        if isinstance(table, Mapping)
        else table
    )
    cells = [(str(name), _cells_of(data), _unit_of(data)) for name, data in table.items()]
    rows = max((len(data) for _, data, _ in cells), default=0)
    columns = []
    for (name, data, unit), (_, original) in zip(cells, table.items(), strict=True):
        if not isinstance(original, list | tuple) and np.ndim(original) == 0:
            data = np.repeat(data, rows)  # one value for every burst, such as emin
        if len(data) != rows:
            raise InputError(f"column {name!r} has {len(data)} rows, and another has {rows}")
        columns.append(RawColumn.of(name, data, unit))
    return RawTable(columns, rows, index=index)


def _as_quantity(data: Any) -> Any:
    """A list of Quantities, or of durations, as one."""
    if isinstance(data, list | tuple) and any(isinstance(cell, timedelta) for cell in data[:100]):
        return np.array(data, "timedelta64[us]")
    if not isinstance(data, list | tuple) or not any(hasattr(cell, "unit") for cell in data):
        return data
    from astropy.units import Quantity

    try:
        return Quantity(data)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"a list mixes units of different kinds, or units and none ({error})"
        ) from error


def _is_duration(data: Any) -> bool:
    return getattr(getattr(data, "dtype", None), "kind", "") == "m"


def _unit_of(data: Any) -> str:
    if _is_duration(data) or hasattr(data, "sec"):
        return "s"
    if hasattr(data, "utc"):
        return "MJD"
    return "" if hasattr(data, "isna") else str(getattr(data, "unit", None) or "")


def _cells_of(data: Any) -> Cells:
    if _is_duration(data):
        return np.atleast_1d(np.asarray(data / np.timedelta64(1, "s")))
    if hasattr(data, "sec") or hasattr(data, "utc"):  # astropy's TimeDelta and Time
        return np.atleast_1d(data.sec if hasattr(data, "sec") else data.utc.mjd)
    if isinstance(data, list | tuple):
        return data
    if hasattr(data, "isna"):  # pandas has missing values of its own
        if isinstance(data.dtype, np.dtype) and data.dtype.kind in "fiub":
            return np.asarray(data)
        return np.asarray(data.to_numpy(dtype=object, na_value=None))
    values = np.atleast_1d(np.asarray(getattr(data, "value", data)))
    mask = getattr(data, "mask", False)
    return np.ma.array(values, mask=mask) if np.any(mask) else values
