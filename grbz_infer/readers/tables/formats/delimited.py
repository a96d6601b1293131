"""CSV and its kin: tabs, semicolons, HEASARC Browse's pipes, or spaces."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from grbz_infer.errors import InputError
from grbz_infer.readers.limits import MAX_COLUMNS, MAX_TITLE_LINES
from grbz_infer.readers.tables.formats.clean import extended
from grbz_infer.readers.tables.formats.grid import Rows, attach_units, header_score, read_blocks
from grbz_infer.readers.tables.table import Interest, RawTable
from grbz_infer.readers.tables.vizier import column_descriptions

_DELIMITERS = "\t|;, "
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_UNIX_LINE = re.compile(r".*\n|.+")  # several times faster
_LONGEST_HEADER_LINE = 100_000
_HEAD_LINES = 200
_LONGEST_NOTES = 10_000
_CLOSING_NOTE = re.compile(
    r"\n(?=\"?(?:(?i:notes?|references?)\b|(?:\^[a-z]\^?|[a-z*†]) ?[A-Z][a-z]* ))"
)
# NMMA writes a date, a filter, an AB magnitude and its error, under no header.
_NMMA = re.compile(
    r"(?:[ \t]*(?:#(?!.*(?i:mag|flux).*(?i:err)).*|\r)?\n)*+[ \t]*"
    r"(?:\d{4}-\d\d-\d\dT[\d:.]+Z?|[56]\d{4}\.\d+)[ \t]+\S*[A-Za-z]\S*"
    r"[ \t]+[\d.]+[ \t]+(?:[\d.]+|inf|nan)\s"
)
_NMMAS_HEADER = "# system: AB\nmjd filter mag mag_err\n"
_BROWSE_FOOTER = re.compile(r"\nNumber of rows:.*\n+Number of columns:.*\s*\Z")


def lines_of(text: str, start: int = 0) -> Iterator[str]:
    """The lines with their ends, without a second copy of the text."""
    return map(re.Match.group, (_LINE if "\r" in text else _UNIX_LINE).finditer(text, start))


def split_rows(lines: Iterator[str], delimiter: str) -> Rows:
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
        cause = f"it is truncated, or has a stray quote ({error})"
        if "field limit" in str(error):
            cause = f"a cell is over the limit of {csv.field_size_limit():,} characters"
        raise InputError(f"{cause}, by row {reader.line_num} of the table") from error


def read_rows(
    text: str,
    start: int,
    delimiter: str,
    read: Callable[[Rows], list[RawTable]],
    interest: Interest,
) -> list[RawTable]:
    """`read` on the rows from `start`. After the first, numpy takes them if they are clean."""
    head = list(islice(lines_of(text, start), _HEAD_LINES))
    footer = _BROWSE_FOOTER.search(text, max(len(text) - 200, 0))
    rest = start + sum(map(len, head)), footer.start() if footer else len(text)
    if len(head) == _HEAD_LINES and rest[0] < rest[1]:
        with suppress(InputError):  # the head may end inside a quoted cell
            first, *others = read(split_rows(iter(head), delimiter))
            is_points = any(interest.marks_points(column.header) for column in first.columns)
            modes = (is_points and not interest.keep_all, interest.keep_all)
            whole = first.rows and not others and extended(first, text, *rest, delimiter, *modes)
            if whole:
                return [whole]
    tables = read(split_rows(lines_of(text, start), delimiter))
    _refuse_cut_last_row(text, start, delimiter, len(tables[-1].columns))
    return tables


def read_delimited(text: str, interest: Interest) -> list[RawTable]:
    """The table under the line that looks most like a header, and under any later one."""
    if _NMMA.match(text):
        text = re.sub(r"(?m)^(?=[ \t]*\d)", _NMMAS_HEADER, text, count=1)
    top, start, delimiter, header = _find_header(text, interest)
    text, closing = _without_closing_notes(text, start, delimiter, len(header))
    comments = re.findall(r"\n(#.*)", text[start - 1 :]) if text.find("#", start) > 0 else []
    described = column_descriptions(text[:top])
    interest = replace(interest, is_cds=bool(described))
    below = next(lines_of(text, start), "")
    units = _units_by_position(text[top:start], below, header) if delimiter == " " else []

    def read(rows: Rows) -> list[RawTable]:
        return read_blocks(header, chain([units], rows), interest, pads=delimiter != " ")

    tables = read_rows(text, start + len(below) * bool(units), delimiter, read, interest)
    for table in tables:
        table.notes = text[:top]
        table.remarks = "\n".join([table.notes, *comments[:MAX_TITLE_LINES], closing])
        for column in table.columns:
            column.description = described.get(
                column.header, described.get(column.header.lower(), "")
            )
    return tables


def _without_closing_notes(text: str, start: int, delimiter: str, width: int) -> tuple[str, str]:
    """The text up to the notes under a journal's table, and those."""
    for match in _CLOSING_NOTE.finditer(text, max(start - 1, len(text) - _LONGEST_NOTES, 0)):
        rows = (
            line.split(delimiter.strip(" ") or None) for line in text[match.end() :].splitlines()
        )
        if not any(len(row) == width and 3 * sum(map(_has_digit, row)) > width for row in rows):
            return text[: match.end()], text[match.end() :]
    return text, ""


def _has_digit(cell: str) -> bool:
    return cell.strip(' "<>-')[:1].isdigit()


def _units_by_position(header_line: str, line: str, header: list[str]) -> list[str]:
    """Between spaces, a row of bracketed units has gaps, so each goes to the name above it."""
    bracketed = list(re.finditer(r"\([^()]*\)|\[[^][]*\]", line))
    if not bracketed or re.sub(r"\([^()]*\)|\[[^][]*\]|[-#\s]", "", line):
        return []
    names, place, middles = attach_units(header), 0, []
    if len(cells := re.findall(r"\([^()]*\)|\[[^][]*\]|-+", line)) == len(names):
        return cells
    for name in names:
        place = header_line.find(name.split()[0], place) + len(name.split()[0])
        middles.append(place - len(name.split()[0]) / 2)
    units = [""] * len(names)
    for unit in bracketed:
        gaps = [abs(middle - sum(unit.span()) / 2) for middle in middles]
        units[gaps.index(min(gaps))] += unit[0]
    return units


def _header_cells(line: str, delimiter: str) -> list[str]:
    line = line.lstrip("#% ").rstrip("\r\n")
    if delimiter == " ":
        line = line.replace("\t", " ").strip()
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _find_header(text: str, interest: Interest) -> tuple[int, int, str, list[str]]:
    """Where the header starts and ends, its delimiter and its cells."""
    best: tuple[tuple[bool, int, bool, bool], int, int, str, list[str]] | None = None
    for match in islice(_LINE.finditer(text), MAX_TITLE_LINES + 1):
        line = match.group()
        if len(line) > _LONGEST_HEADER_LINE or line.isspace():
            continue
        is_comment = line.lstrip().startswith("#")
        scores = [0]
        for delimiter in (d for d in _DELIMITERS if d in line or d == " "):
            # Prose splits at its spaces too, so it takes a line with no other delimiter.
            if delimiter == " " and max(scores) > 0:
                continue
            cells = _header_cells(line, delimiter)
            scores.append(header_score(cells[: MAX_COLUMNS + 1], interest))
            is_prose = delimiter == " " and scores[-1] * 3 < len(cells) and len(cells) < 20
            is_prose |= delimiter == " " and len(re.findall(r"\b(?:the|is|of|in)\b", line)) > 1
            score = 0 if is_prose else scores[-1]
            rank = (score > 1 and not is_comment, score, not is_comment, delimiter != " ")
            if best is None or rank > best[0]:
                best = (rank, *match.span(), delimiter, cells)
        is_numeric = sum(map(str.isdigit, line[:200])) > sum(map(str.isalpha, line[:200]))
        if best and best[0][1] > 1 and best[1] < match.start() and not is_comment and is_numeric:
            break
    if best is None or (best[0][1] == 0 and (best[3] == " " or best[3] not in line)):
        raise InputError(
            "it is not a table that grbz-infer recognises: no line names columns such as t90 and "
            f"fluence, or filter and mag, within the limit of {MAX_TITLE_LINES:,} lines above "
            "the header"
        )
    return best[1:]


def _refuse_cut_last_row(text: str, start: int, delimiter: str, width: int) -> None:
    """Refuse a file that stops in the middle of a row, where the rows before it are whole."""
    tail = text[max(start, len(text) - _LONGEST_HEADER_LINE) :]
    if not tail or tail[-1] in "\r\n":
        return
    *earlier, last = (_header_cells(line, delimiter) for line in list(lines_of(tail))[-20:])
    is_note = tail.rpartition("\n")[2].lstrip().startswith(("#", "Number of"))
    is_note |= " " in "".join(last[:1]).strip()[4:]
    whole = [len(cells) >= width for cells in earlier[1:] if cells]
    if 0 < len(last) < width and not is_note and all(whole):
        raise InputError(
            f"it is truncated: the last row stops after {len(last)} of its {width} cells"
        )
