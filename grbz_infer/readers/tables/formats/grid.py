"""Rows of cells, from text or a spreadsheet, with titles, notes and gaps around the table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

from grbz_infer.bursts.measurements import Fault
from grbz_infer.errors import InputError
from grbz_infer.readers.limits import MAX_TABLES, MAX_TITLE_LINES, check_shape
from grbz_infer.readers.tables.cells import parse_cell
from grbz_infer.readers.tables.table import Interest, RawColumn, RawTable, cell_text
from grbz_infer.readers.tables.units import is_qualifier

Rows: TypeAlias = Iterator[Sequence[Any]]

SUMMARIES = frozenset(
    case(word)
    for word in ("total", "sum", "mean", "median", "average")
    for case in (str.lower, str.title, str.upper)
)
_BLOCK_ROWS = 500
_MOST_PADDING = 20_000_000
_UNITS_SEARCH_ROWS = 3
_COMMENT = re.compile(r"#(?!\d{1,4}$|N/A$|DIV/0!$|(?:VALUE|REF|NUM)!$)|Number of (?:rows|columns):")
_NUMERIC = re.compile(r" *[-+]?[\d.,]+(?:[eE][-+]?\d+)? *$")
_DATA = re.compile(r"^[-+<>~]?\d|\d{6}")
_MISALIGNED = Fault("invalid_input", "the row's cells do not line up with the header")


def header_score(cells: Sequence[Any], interest: Interest) -> int:
    """How many of a row's cells are known column names."""
    return sum(isinstance(cell, str) and interest.knows(cell.strip()) for cell in cells)


def read_sheet(rows: Rows, interest: Interest) -> list[RawTable]:
    """The tables from the first row that has about as many known column names as any."""
    top = list(islice(rows, MAX_TITLE_LINES + 1))
    scores = [0 if _has_number(row) else header_score(row, interest) for row in top]
    start = next(row for row, score in enumerate(scores) if score >= min(max(scores), 3))
    tables = read_blocks(top[start], chain(top[start + 1 :], rows), interest)
    for table in tables:
        table.remarks = "\n".join(" ".join(map(cell_text, row)).strip() for row in top[:start])
    return tables


def read_blocks(
    header: Sequence[Any], rows: Rows, interest: Interest, pads: bool = True
) -> list[RawTable]:
    """The table under a header, without its notes, and another under each later header."""
    tables: list[RawTable] = []
    following = [[cell_text(cell) for cell in header]]
    while following:
        headers = following.pop() if pads else attach_units(following.pop())
        units, rows = _split_units(rows, headers, interest)
        body = _data_rows(rows, headers, interest, following)
        tables.append(read_grid(headers, body, interest, pads))
        for column, unit in zip(tables[-1].columns, units, strict=False):
            column.unit = unit
        if len(tables) > MAX_TABLES:
            raise InputError(f"it has more than the limit of {MAX_TABLES:,} headers")
    return [table for table in tables if table.rows] or tables[:1]


def read_grid(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], interest: Interest, pads: bool = False
) -> RawTable:
    """Rows as columns. With `pads`, a short row has only left out its empty last cells."""
    width, body, count, padding = len(headers), iter(rows), 0, 0
    check_shape(0, width)
    interest = interest.among(headers)
    cells: dict[int, list[Any]] = {i: [] for i, name in enumerate(headers) if interest.wants(name)}
    misaligned: list[int] = []
    while block := list(islice(body, _BLOCK_ROWS)):
        for offset, row in enumerate(block):
            if len(row) != width:
                if any(map(cell_text, row[width:])) or (len(row) < width and not pads):
                    misaligned.append(count + offset)
                padding += max(len(cells) - len(row), 0)
                block[offset] = [*row, *[""] * (width - len(row))]
        for index, column in cells.items():
            column.extend(map(itemgetter(index), block))
        count += len(block)
        check_shape(count, width)
        if padding > _MOST_PADDING:
            raise InputError(f"its short rows lack over the limit of {_MOST_PADDING:,} cells")
    if misaligned and len(misaligned) == count:
        raise InputError(
            f"no row has the header's {width} cells; if the separator also occurs in names or as "
            "a decimal comma, quote those cells"
        )
    columns = [RawColumn.of(name, cells.get(index, ())) for index, name in enumerate(headers)]
    is_misaligned = np.isin(np.arange(count), misaligned)
    return RawTable(columns, count, [(is_misaligned, _MISALIGNED)] if misaligned else [])


def attach_units(header: Sequence[str]) -> list[str]:
    """Rejoin `T90 (s)` in a header that was split at its spaces."""
    joined: list[str] = []
    for cell in header:
        depth = sum(map(joined[-1].count, "([")) - sum(map(joined[-1].count, ")]")) if joined else 0
        if joined and (cell[:1] in "([" or depth > 0):
            joined[-1] += " " + cell
        else:
            joined.append(cell)
    return joined


def _has_number(row: Sequence[Any]) -> bool:
    return any(map(_NUMERIC.match, map(str, row)))


def _data_rows(rows: Rows, headers: list[str], interest: Interest, following: list[Any]) -> Rows:
    """Without empty rows, comments, rules and totals, up to another header: into `following`."""
    for row in rows:
        first = row[0] if row else ""
        if first in SUMMARIES:
            continue
        if isinstance(first, str) and not (first[:1].isalnum() and _has_number(row[1:])):
            texts = [cell_text(cell) for cell in row]
            is_comment = _COMMENT.match(" ".join(texts[: 1 + 2 * (first == "Number")]))
            names = " \0".join(texts).lstrip("# \0" * bool(is_comment)).split(" \0")
            if names[: len(headers)] == headers or not "".join(texts).strip("-=+:_` "):
                continue
            is_header = (
                not (is_comment or any(map(_DATA.search, texts)))
                and header_score(texts, interest) > 1
            )
            if is_header or sorted(names) == sorted(headers):
                following.append(names)
                return
            if is_comment:
                continue
        yield row


def _split_units(rows: Rows, headers: list[str], interest: Interest) -> tuple[list[str], Rows]:
    """Take off a row of units under the header, as VizieR and many people write one."""
    top = list(islice(rows, _UNITS_SEARCH_ROWS))
    for index, row in enumerate(top):
        texts = [cell_text(cell).lstrip("# ") for cell in row]
        texts = texts[len(texts) > len(headers) and cell_text(row[0]) == "#" :]
        known = [text for text, name in zip(texts, headers, strict=False) if interest.knows(name)]
        values = [parse_cell(text) or parse_cell(text, ",") for text in known]
        if any(value and value[0] == value[0] for value in values):
            break
        if any(is_qualifier(text) for text, value in zip(known, values, strict=True) if not value):
            units = ["" if parse_cell(text) else text for text in texts]
            # Square brackets are CDS's mark of a logarithm, unless every unit stands in them.
            if all(unit[0] in "[(" for unit in units if unit) and not interest.is_cds:
                units = [re.sub(r"^\[(.*)\]$", r"(\1)", unit) for unit in units]
            return units, chain(top[:index], top[index + 1 :], rows)
    return [], chain(top, rows)
