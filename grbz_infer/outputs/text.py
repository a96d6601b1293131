"""CSV, ECSV and JSON Lines, a block of rows at a time."""

import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any

import numpy as np

from grbz_infer.bursts.columns import Column, Labels, to_astropy

BLOCK_ROWS = 8192
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^[#\s]|\s$')
_RUNS_AS_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")

Progress = Callable[[int], object]


def _quoted(text: str) -> str:
    if text.isalnum() or not _NEEDS_QUOTES.search(text):
        return text
    return '"' + text.replace('"', '""') + '"'


def _for_ecsv(text: str) -> str:
    """astropy splits ECSV into lines before it looks at quotes."""
    return text if text.isalnum() else _quoted(" ".join(text.splitlines()))


def _guarded(text: str) -> str:
    """Quoted, and behind an apostrophe if a spreadsheet would run it."""
    if text.isalnum():
        return text
    is_formula = _RUNS_AS_FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text)
    return _quoted("'" + text if is_formula else text)


def format_cells(column: Column, rows: slice, text: Callable[[str], str], empty: str) -> list[str]:
    """Some of a column's cells, with `text` applied to its strings and `empty` where missing."""
    data = column.data[rows]
    if isinstance(data, Labels):
        return list(Labels([text(label) for label in data.labels], data.codes).expand(object))
    if data.ndim > 1:
        return [text(json.dumps(cell, default=str)) for cell in data.tolist()]
    values, is_missing = np.ma.getdata(data), np.ma.getmask(data)
    if values.dtype.kind == "f":
        is_missing = is_missing | (np.isnan(values) if empty == "" else ~np.isfinite(values))
        if column.exact:
            cells = list(map(str, values if values.itemsize < 8 else values.tolist()))
        else:
            cells = ("%.7g," * len(values) % tuple(values.tolist())).split(",")[:-1]
    elif values.dtype.kind in "iub":
        cells = list(map(str if empty == "" else json.dumps, values.tolist()))
    else:
        cells = list(map(text, values.tolist()))
    for row in np.flatnonzero(is_missing).tolist():
        cells[row] = empty
    return cells


def blocks(rows: int, size: int, progress: Progress) -> Iterator[slice]:
    """Slices that cover the rows, each reported once it has been used."""
    for start in range(0, rows, size):
        yield slice(start, start + size)
        progress(min(size, rows - start))


def _write_delimited(
    file: IO[bytes], columns: Sequence[Column], text: Callable[[str], str], progress: Progress
) -> None:
    for rows in blocks(len(columns[0].data), BLOCK_ROWS, progress):
        lines = map(",".join, zip(*(format_cells(c, rows, text, "") for c in columns), strict=True))
        file.write(("\n".join(lines) + "\n").encode(errors="backslashreplace"))


def write_csv(
    file: IO[bytes], columns: Sequence[Column], metadata: dict[str, Any], progress: Progress
) -> None:
    """Plain CSV, which has no place for the metadata."""
    header = ",".join(_guarded(column.name) for column in columns) + "\n"
    file.write(header.encode(errors="backslashreplace"))
    _write_delimited(file, columns, _guarded, progress)


def write_ecsv(
    file: IO[bytes], columns: Sequence[Column], metadata: dict[str, Any], progress: Progress
) -> None:
    """ECSV. astropy writes the header; the rows are plain CSV, and are written faster as that."""
    header = io.StringIO()
    empty = to_astropy([column.without_rows() for column in columns], metadata)
    empty.write(header, format="ascii.ecsv", delimiter=",")
    file.write(header.getvalue().encode())
    _write_delimited(file, columns, _for_ecsv, progress)


def write_jsonl(
    file: IO[bytes], columns: Sequence[Column], metadata: dict[str, Any], progress: Progress
) -> None:
    """An object for each row, with null for a missing number and a list of flags."""

    def encoder(column: Column) -> Callable[[str], str]:
        if column.name in ("flags", "evidence"):
            return lambda flags: json.dumps(flags.split(",") if flags else [])
        return json.encoder.encode_basestring_ascii

    keys = (json.dumps(column.name).replace("%", "%%") for column in columns)
    template = "{" + ", ".join(f"{key}: %s" for key in keys) + "}\n"
    for rows in blocks(len(columns[0].data), BLOCK_ROWS, progress):
        cells = (format_cells(column, rows, encoder(column), "null") for column in columns)
        file.write("".join(map(template.__mod__, zip(*cells, strict=True))).encode())
