"""Rows of cells, from text or a spreadsheet, with titles, notes and gaps around the table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np

from grbz_infer.bursts.measurements import Fault
from grbz_infer.errors import InputError
from grbz_infer.readers.limits import check_shape
from grbz_infer.readers.tables.cells import parse_cell
from grbz_infer.readers.tables.table import Interest, RawColumn, RawTable, cell_text
from grbz_infer.readers.tables.units import is_unit

HEADER_SEARCH_ROWS = 1000
_BLOCK_ROWS = 500
_UNITS_SEARCH_ROWS = 3
_NO_COMMENT = re.compile(r"#\d{1,4}|#N/A")
_SUMMARIES = frozenset(
    case(word)
    for word in ("total", "sum", "mean", "median", "average")
    for case in (str.lower, str.title, str.upper)
)
_MISALIGNED = Fault("invalid_input", "the row's cells do not line up with the header")


def header_score(cells: Sequence[Any], interest: Interest) -> int:
    """How many of a row's cells are known column names."""
    return sum(
        isinstance(cell, str) and not cell[:1].isdigit() and interest.knows(cell.strip())
        for cell in cells
    )


def read_grid(
    header: Sequence[Any],
    rows: Iterable[Sequence[Any]],
    interest: Interest,
    *,
    pads: bool = True,
    has_notes: bool = True,
) -> RawTable:
    """The table under a header row.

    With `pads`, a short row has only left out its empty last cells. With `has_notes`, a row may be
    a comment, a rule, the units or the header again.
    """
    headers = [cell_text(cell) for cell in header]
    width = len(headers)
    check_shape(0, width)
    units = [""] * width
    body: Iterator[Sequence[Any]] = iter(rows)
    if has_notes:
        units, body = _split_units(body, headers, interest)
        body = _data_rows(body, headers)
    wanted = [index for index, name in enumerate(headers) if interest.wants(name)]
    cells: dict[int, list[Any]] = {index: [] for index in wanted}
    misaligned: list[int] = []
    count = 0
    while block := list(islice(body, _BLOCK_ROWS)):
        for offset, row in enumerate(block):
            if len(row) != width:
                if any(map(cell_text, row[width:])) or (len(row) < width and not pads):
                    misaligned.append(count + offset)
                block[offset] = [*row, *[""] * (width - len(row))]
        for index, column in cells.items():
            column.extend(map(itemgetter(index), block))
        count += len(block)
        check_shape(count, width)
    if misaligned and len(misaligned) == count:
        raise InputError(
            f"no row has the header's {width} cells; if the separator also occurs in names or as "
            "a decimal comma, quote those cells"
        )
    columns = [
        RawColumn.of(name, cells.get(index, ()), units[index])
        for index, name in enumerate(headers)
        if name or any(map(cell_text, cells.get(index, ())))
    ]
    is_misaligned = np.isin(np.arange(count), misaligned)
    return RawTable(columns, count, [(is_misaligned, _MISALIGNED)] if misaligned else [])


def _data_rows(rows: Iterator[Sequence[Any]], headers: list[str]) -> Iterator[Sequence[Any]]:
    """Without empty rows, comments, rules, totals and repeats of the header."""
    first_header = headers[0]
    for row in rows:
        first = row[0] if row else ""
        if first in _SUMMARIES:
            continue
        if isinstance(first, str) and (not first[:1].isalnum() or first.strip() == first_header):
            texts = [cell_text(cell) for cell in row]
            is_comment = first.lstrip().startswith("#") and not _NO_COMMENT.fullmatch(first.strip())
            is_rule = not "".join(texts).strip("-=+:_` ")
            if is_comment or is_rule or texts[: len(headers)] == headers:
                continue
        yield row


def _split_units(
    rows: Iterator[Sequence[Any]], headers: list[str], interest: Interest
) -> tuple[list[str], Iterator[Sequence[Any]]]:
    """Take off a row of units under the header, as VizieR and many people write one."""
    top = list(islice(rows, _UNITS_SEARCH_ROWS))
    for index, row in enumerate(top):
        texts = [cell_text(cell).lstrip("# ").strip("()[]") for cell in row]
        texts = texts[len(texts) > len(headers) and cell_text(row[0]) == "#" :] + [""] * len(
            headers
        )
        known = [text for text, name in zip(texts, headers, strict=False) if interest.knows(name)]
        values = [parse_cell(text) or parse_cell(text, ",") for text in known]
        if any(value and value[0] == value[0] for value in values):
            break
        if any(is_unit(text) for text, value in zip(known, values, strict=True) if value is None):
            units = ["" if parse_cell(text) else text for text in texts]
            return units, chain(top[:index], top[index + 1 :], rows)
    return [""] * len(headers), chain(top, rows)
