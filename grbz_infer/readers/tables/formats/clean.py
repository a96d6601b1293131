"""Rows of text with nothing odd in them, which numpy reads several times faster than we do."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from grbz_infer.readers.limits import check_shape
from grbz_infer.readers.tables.formats.grid import SUMMARIES
from grbz_infer.readers.tables.table import NAME_LIKE, RawColumn, RawTable

_BLANK = "+nAn"  # numpy takes no empty cell for a number, and nobody spells NaN so


def _kind(column: RawColumn) -> str:
    """numpy's type for a column, from its first cells. Those that nobody wants have none."""
    if not len(cells := column.fetch()):
        return "U1"
    with suppress(ValueError):
        if column.header and not NAME_LIKE.search(column.header):
            return np.array([cell.strip() or "nan" for cell in cells], float).dtype.str
    return "O"


def extended(head: RawTable, text: str, delimiter: str) -> RawTable | None:
    """The table with the text's rows added; None if any of them needs our own reader."""
    kinds = [_kind(column) for column in head.columns]
    kinds[0] = kinds[0].replace("U1", "O")  # it says whether a row is a total
    has_commas = "," in text if delimiter != "," else '"' in text and re.search(r'"\S*\d,\d', text)
    has_padded_quotes = '"' in text and delimiter != " " and ' "' in text
    if head.faults or has_commas or has_padded_quotes or "#" in text or "<f8" not in kinds:
        return None
    mark = re.escape(delimiter)
    for blank in ("", rf"{mark}(?=[{mark}\r\n])", rf"{mark} *+(?![^{mark}\r\n])"):
        lines = (re.sub(blank, delimiter + _BLANK, text) if blank else text).split("\n")
        check_shape(len(lines) - 1, 0)
        while lines and not lines[-1].strip():
            lines.pop()
        with suppress(ValueError):
            split = delimiter.strip(" ") or None
            rows = np.loadtxt(lines, ",".join(kinds) + ",", None, split, quotechar='"', ndmin=1)
            return _joined(head, rows, bool(blank)) if len(rows) == len(lines) else None
        if delimiter == " ":
            break
    return None


def _joined(head: RawTable, rows: Any, has_blanks: bool) -> RawTable | None:
    columns, has_number = [], np.zeros(len(rows), bool)
    for column, name in zip(head.columns, rows.dtype.names, strict=True):
        cells, more = column.fetch(), rows[name]
        if more.dtype.kind == "f":
            cells = np.concatenate([[float(cell.strip() or "nan") for cell in cells], more])
            has_number |= ~np.isnan(cells[head.rows :])
        elif len(cells):
            texts = more.tolist()
            cells = [*cells, *([t.replace(_BLANK, "") for t in texts] if has_blanks else texts)]
        columns.append(RawColumn.of(column.header, cells, column.unit))
    first = rows["f0"]
    if first.dtype.kind == "O" and not SUMMARIES.isdisjoint(first.tolist()):
        return None
    if any(not str(cell).replace(_BLANK, "").strip(" na") for cell in first[~has_number]):
        return None  # perhaps an empty row, which is no burst
    return RawTable(columns, head.rows + len(rows))
