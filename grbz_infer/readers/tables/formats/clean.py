"""Rows of text with nothing odd in them, which numpy reads several times faster than we do."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from grbz_infer.readers.limits import check_shape
from grbz_infer.readers.tables.formats.grid import SUMMARIES
from grbz_infer.readers.tables.table import NAME_LIKE, RawColumn, RawTable

_BLOCK = 1 << 18  # characters; few enough to stay in cache
_BLANK = "-nAn"  # numpy takes no empty cell for a number; its sign tells it from a written NaN


def _kind(column: RawColumn) -> str:
    """numpy's type for a column, from its first cells. Those that nobody wants have none."""
    if not len(cells := column.fetch()):
        return "U1"
    with suppress(ValueError):
        if column.header and not NAME_LIKE.search(column.header):
            return np.array([cell.strip() or "nan" for cell in cells], float).dtype.str
    return "O"


def extended(head: RawTable, text: str, start: int, end: int, delimiter: str) -> RawTable | None:
    """The table with some text's rows added; None if any of them needs our own reader."""
    kinds = [_kind(column) for column in head.columns]
    kinds[0] = kinds[0].replace("U1", "O")  # it says whether a row is a total
    if head.faults or "<f8" not in kinds:
        return None
    mark, blocks, count = re.escape(delimiter), [], head.rows
    blanks = ["", rf"{mark}(?=[{mark}\r\n])", rf"{mark} *+(?![^{mark}\r\n])"]
    del blanks[1 if delimiter == " " else 3 :]
    while start < end:
        block = text[start : text.find("\n", start + _BLOCK, end) + 1 or end]
        while (rows := _load(block, blanks[0], kinds, delimiter)) is None:
            if not (blanks := blanks[1:]):
                return None
        blocks.append(rows)
        start, count = start + len(block), count + len(rows)
        check_shape(count, 0)
    columns = []
    for index, (column, kind) in enumerate(zip(head.columns, kinds, strict=True)):
        cells, more = column.fetch(), [rows[f"f{index}"] for rows in blocks]
        if kind == "<f8":
            cells = np.concatenate([[float(cell.strip() or _BLANK) for cell in cells], *more])
            if (is_blank := np.isnan(cells) & np.signbit(cells)).any():
                cells = np.ma.array(cells, mask=is_blank)
        elif len(cells):
            cells = [*cells, *np.concatenate(more).tolist()]
            cells = [cell.replace(_BLANK, "") for cell in cells] if blanks[0] else cells
        columns.append(RawColumn.of(column.header, cells, column.unit))
    return RawTable(columns, count)


def _load(text: str, blank: str, kinds: list[str], delimiter: str) -> Any:
    """Some lines as records, with `blank` matching before an empty cell; None if any is odd."""
    has_commas = "," in text if delimiter != "," else '"' in text and re.search(r'"\S*\d,\d', text)
    has_odd_quotes = '"' in text and (text.count('"') % 2 or (delimiter != " " and ' "' in text))
    if has_commas or has_odd_quotes or "#" in text or text.isspace():
        return None
    lines = (re.sub(blank, delimiter + _BLANK, text) if blank else text).split("\n")
    while not lines[-1].strip():
        lines.pop()
    try:
        split = delimiter.strip(" ") or None
        rows = np.loadtxt(
            lines, [("", kind) for kind in kinds], None, split, quotechar='"', ndmin=1
        )
    except ValueError:
        return None
    first = rows["f0"]
    is_empty = np.all([np.isnan(rows[f"f{i}"]) for i, k in enumerate(kinds) if k == "<f8"], axis=0)
    is_empty = any(not str(cell).replace(_BLANK, "").strip(" na") for cell in first[is_empty])
    has_total = kinds[0] == "O" and not SUMMARIES.isdisjoint(first.tolist())
    return None if len(rows) != len(lines) or is_empty or has_total else rows
