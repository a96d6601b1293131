"""CSV and its kin: tabs, semicolons, HEASARC Browse's pipes, or spaces."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from grbz_infer.errors import InputError
from grbz_infer.readers.limits import MAX_COLUMNS
from grbz_infer.readers.tables.formats.grid import HEADER_SEARCH_ROWS, header_score, read_grid
from grbz_infer.readers.tables.table import Interest, RawTable

_DELIMITERS = "\t|;, "
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_LONGEST_HEADER_LINE = 100_000


def lines_of(text: str, start: int = 0) -> Iterator[str]:
    """The lines with their ends, without a second copy of the text."""
    return map(re.Match.group, _LINE.finditer(text, start))


def split_rows(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    """The cells of each line."""
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        lines_read = 0
        for row in reader:
            # Quotes used as ditto marks enclose whole rows, which would vanish into one cell.
            if (
                reader.line_num > lines_read + 1
                and any("\n" in cell and cell.count(delimiter) >= len(row) - 1 > 0 for cell in row)
                and delimiter != " "
            ):
                raise csv.Error("a quoted cell encloses other rows")
            lines_read = reader.line_num
            yield row
    except csv.Error as error:
        raise InputError(
            f"it is truncated, or has a stray quote by row {reader.line_num} of the table ({error})"
        ) from error


def read_delimited(text: str, interest: Interest) -> RawTable:
    """The table under the line that looks most like a header."""
    start, delimiter, header = _find_header(text, interest)
    if delimiter == " ":
        header = _attach_units(header)
    rows = split_rows(lines_of(text, start), delimiter)
    table = read_grid(header, rows, interest, pads=delimiter != " ")
    refuse_cut_last_row(text, start, delimiter, len(header))
    return table


def _header_cells(line: str, delimiter: str) -> list[str]:
    line = line.lstrip("# ").rstrip("\r\n")
    if delimiter == " ":
        line = line.replace("\t", " ").strip()
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _find_header(text: str, interest: Interest) -> tuple[int, str, list[str]]:
    """Where the rows start, their delimiter and their header."""
    best: tuple[tuple[bool, int, bool, bool], int, str, list[str]] | None = None
    for match in islice(_LINE.finditer(text), HEADER_SEARCH_ROWS):
        line = match.group()
        if len(line) > _LONGEST_HEADER_LINE or line.isspace():
            continue
        is_comment = line.lstrip().startswith("#")
        scores = [0]
        for delimiter in (d for d in _DELIMITERS if d in line or d == " "):
            cells = _header_cells(line, delimiter)
            # Prose splits at its spaces too, so it takes a line with no other delimiter.
            if delimiter == " " and max(scores) > 0:
                continue
            scores.append(header_score(cells[: MAX_COLUMNS + 1], interest))
            is_prose = delimiter == " " and scores[-1] * 3 < len(cells) and len(cells) < 20
            score = 0 if is_prose else scores[-1]
            rank = (score > 1 and not is_comment, score, not is_comment, delimiter != " ")
            if best is None or rank > best[0]:
                best = (rank, match.end(), delimiter, cells)
        if best and best[0][1] > 1 and not is_comment and _is_numeric_row(line):
            break
    if best is None or (best[0][1] == 0 and best[2] == " "):
        raise InputError(
            "it is not a table that grbz-infer recognises: no line names columns such as t90 and "
            "fluence"
        )
    return best[1:]


def _is_numeric_row(line: str) -> bool:
    return sum(map(str.isdigit, line[:200])) > sum(map(str.isalpha, line[:200]))


def _attach_units(header: list[str]) -> list[str]:
    """Rejoin `T90 (s)` in a header that was split at its spaces."""
    joined: list[str] = []
    for cell in header:
        is_open = joined and len(re.findall(r"[(\[]", joined[-1])) > len(
            re.findall(r"[)\]]", joined[-1])
        )
        if joined and (cell[:1] in "([" or is_open):
            joined[-1] += " " + cell
        else:
            joined.append(cell)
    return joined


def refuse_cut_last_row(text: str, start: int, delimiter: str, width: int) -> None:
    """Refuse a file that stops in the middle of a row, where the rows before it are whole."""
    tail = text[max(start, len(text) - 2 * _LONGEST_HEADER_LINE) :]
    if not tail or tail[-1] in "\r\n":
        return
    *earlier, last = (_header_cells(line, delimiter) for line in list(lines_of(tail))[-20:])
    is_note = (
        tail.rpartition("\n")[2].lstrip().startswith("#") or " " in "".join(last[:1]).strip()[4:]
    )
    whole = [len(cells) >= width for cells in earlier[1:] if cells]
    if 0 < len(last) < width and not is_note and all(whole):
        raise InputError(
            f"it is truncated: the last row stops after {len(last)} of its {width} cells"
        )
