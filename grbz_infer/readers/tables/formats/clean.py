"""Rows of text with nothing odd in them, which numpy reads several times faster than we do."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from grbz_infer.readers.limits import check_shape
from grbz_infer.readers.tables.formats.grid import SUMMARIES
from grbz_infer.readers.tables.table import NAME_LIKE, Cells, RawColumn, RawTable
from grbz_infer.readers.tables.written import plain_numbers

_BLOCK = 1 << 18  # characters; few enough to stay in cache
_LONGEST_BYTES = 40
_SPELLING = "S32"  # room for any number
_EMPTY = "empty"  # in place of a pattern, for cells that have not even a space
_BLANK = "-nAn"  # numpy takes no empty cell for a number; its sign tells it from a written NaN


def _kind(column: RawColumn) -> str:
    """numpy's type for a column, from its first cells. Those that nobody wants have none."""
    if not len(cells := column.fetch()):
        return "U1"
    with suppress(ValueError):
        if column.header and not NAME_LIKE.search(column.header):
            return np.array([cell.strip() or "nan" for cell in cells], float).dtype.str
    return "O"


def extended(
    head: RawTable,
    text: str,
    start: int,
    end: int,
    delimiter: str,
    as_bytes: bool,
    as_written: bool,
) -> RawTable | None:
    """The table with some text's rows added; None if any of them needs our own reader.

    Text that is read `as_bytes` needs no object for each cell, which suits photometry's repeats.
    `as_written` is for columns that are copied out: `007` stays text, and `7` an integer.
    """
    kinds = [_kind(column) for column in head.columns]
    kinds[0] = kinds[0].replace("U1", "O")  # it says whether a row is a total
    if as_bytes and (sign := text.find(">", start, end)) > 0:  # the first limit may come late
        before = text[text.rfind("\n", 0, sign) + 1 : sign + 1].split(delimiter.strip(" ") or None)
        kinds[min(len(before), len(kinds)) - 1] = "O"
    for index, column in enumerate(head.columns if as_bytes and text.isascii() else ()):
        if kinds[index] == "O" and (longest := max(map(len, column.fetch()))) < _LONGEST_BYTES:
            kinds[index] = f"S{(longest + 10) // 8 * 8}"
    if head.faults or "<f8" not in kinds:
        return None
    mark, blocks, count, first = re.escape(delimiter), [], head.rows, start
    blanks = ["", _EMPTY, rf"{mark} *+(?![^{mark}\r\n])"]
    del blanks[1 if delimiter == " " else 3 :]
    spelt, spellings = [_SPELLING if kind == "<f8" else "U1" for kind in kinds], []
    while start < end:
        block = text[start : text.find("\n", start + _BLOCK, end) + 1 or end]
        while (rows := _load(block, blanks[0], kinds, delimiter)) is None:
            if not (blanks := blanks[1:]):
                return None
        blocks.append(rows)
        if as_written:
            spellings.append(_load(block, blanks[0], spelt, delimiter))
            if spellings[-1] is None:
                return None
        start, count = start + len(block), count + len(rows)
        check_shape(count, 0)
    columns = []
    for index, (column, kind) in enumerate(zip(head.columns, kinds, strict=True)):
        cells, more = column.fetch(), [rows[f"f{index}"] for rows in blocks]
        if kind == "<f8":
            cells = np.concatenate([[float(cell.strip() or _BLANK) for cell in cells], *more])
            if (is_blank := np.isnan(cells) & np.signbit(cells)).any():
                cells = np.ma.array(cells, mask=is_blank)
            if as_written:
                texts = [rows[f"f{index}"] for rows in spellings]
                if (kept := _as_written(cells, column.texts(), texts)) is None:
                    return None
                cells = kept
        elif kind[0] == "S":
            cells = np.concatenate([np.array(cells, kind), *more])
            if cells.view(np.uint8)[cells.itemsize - 1 :: cells.itemsize].any():  # one was cut
                return extended(head, text, first, end, delimiter, False, as_written)
            if blanks[0]:
                cells[np.strings.startswith(cells, _BLANK.encode())] = b""
        elif len(cells):
            cells = [*cells, *np.concatenate(more).tolist()]
            cells = [cell.replace(_BLANK, "") for cell in cells] if blanks[0] else cells
        columns.append(RawColumn.of(column.header, cells, column.unit))
    return RawTable(columns, count)


def _as_written(numbers: Any, head: list[str], rest: list[Any]) -> Cells | None:
    """As numbers if they say all that the text does, or else as text; None if a cell was cut."""
    texts = np.concatenate([np.array([text.encode() for text in head], _SPELLING), *rest])
    if texts.view(np.uint8)[texts.itemsize - 1 :: texts.itemsize].any():
        return None
    texts = np.strings.strip(texts)
    texts[np.strings.startswith(texts, _BLANK.encode())] = b""
    plain = plain_numbers(texts.tobytes().decode("latin-1"), lambda: np.ma.filled(numbers, np.nan))
    return list(map(bytes.decode, texts.tolist())) if plain is None else plain


def _has_total(cells: Any) -> bool:
    """`np.isin`, for bytes, by the first eight of each."""
    starts = np.array(sorted(SUMMARIES), "S8").view(np.uint64)
    return bool(np.isin(cells.astype("S8").view(np.uint64), starts).any())


def _load(text: str, blank: str, kinds: list[str], delimiter: str) -> Any:
    """Some lines as records, with `blank` matching before an empty cell; None if any is odd."""
    has_commas = "," in text if delimiter != "," else '"' in text and re.search(r'"\S*\d,\d', text)
    has_odd_quotes = '"' in text and (text.count('"') % 2 or (delimiter != " " and ' "' in text))
    if has_commas or has_odd_quotes or "#" in text or text.isspace():
        return None
    if blank == _EMPTY:  # four times as fast as a pattern
        for after in (delimiter, delimiter, "\r", "\n"):
            text = text.replace(delimiter + after, delimiter + _BLANK + after)
    elif blank:
        text = re.sub(blank, delimiter + _BLANK, text)
    lines = text.split("\n")
    while not lines[-1].strip():
        lines.pop()
    try:
        split = delimiter.strip(" ") or None
        rows = np.loadtxt(
            lines, [("", kind) for kind in kinds], None, split, quotechar='"', ndmin=1
        )
    except ValueError:
        return None
    if "<f8" not in kinds:  # the same lines again, for their spelling
        return rows
    first = rows["f0"]
    is_empty = np.all([np.isnan(rows[f"f{i}"]) for i, k in enumerate(kinds) if k == "<f8"], axis=0)
    is_empty = any(not c.replace(_BLANK, "").strip(" na") for c in first[is_empty].astype(str))
    has_total = kinds[0] == "O" and not SUMMARIES.isdisjoint(first.tolist())
    has_total |= kinds[0][0] == "S" and _has_total(first)
    return None if len(rows) != len(lines) or is_empty or has_total else rows
