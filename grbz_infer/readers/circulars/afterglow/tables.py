"""Magnitudes in tables. Mail loses alignment, so cells meet their headings by order and kind."""

import re
from collections.abc import Iterator, Sequence
from math import isnan, nan
from statistics import fmean
from typing import NamedTuple

from grbz_infer.readers.circulars.afterglow.headers import Column, Header
from grbz_infer.readers.circulars.afterglow.notation import (
    ERROR,
    FILTER,
    MAG,
    Epoch,
    Point,
    stated_sigma,
    stated_system,
)
from grbz_infer.readers.circulars.afterglow.teams import Team
from grbz_infer.readers.circulars.afterglow.times import (
    CLOCK,
    DATE,
    NUMBER,
    UNIT,
    after_burst,
    clock_days,
    date_mjd,
    seconds,
)

_CELLS = {
    "date": rf"(?:(?:19|20)\d\d (?=[A-Z]))?{DATE}T?",
    "unclear_date": r"\d\d?[-/]\d\d?[-/]\d{2,4}",
    "clock": rf"{CLOCK}(?: ?--? ?[\d:.]{{5,12}})?Z?",
    "level": r"\(?\d{1,2}(?:\.\d)?[- ]?sig(?:ma)?",
    "product": rf"{NUMBER} ?(?:{UNIT})? ?[x*X] ?{NUMBER}(?: ?{UNIT})?(?:\+[\dx*+]{{1,30}})?",
    "marked": (
        rf"(?:(?P<own_band>{FILTER}) ?(?=[=>~])[=~]? ?"
        rf"|(?=>|{MAG} ?(?:mag )?\(? ?(?:±|(?<=\(){ERROR}\))))"
        rf"(?P<above>>[= ]?~? ?)?(?P<mag>{MAG})"
        rf"(?: ?(?:mag )?(?:\(? ?± ?|\((?={ERROR}\)))(?P<error>{ERROR}))?"
    ),
    "number": (
        rf"(?:[Tt]0?\+ ?|± ?)?(?P<amount>{NUMBER})"
        rf"(?:(?: ?--? ?| to )(?:[Tt]0?\+)?(?P<until>{NUMBER}))?"
        rf"(?: ?(?P<unit>{UNIT}))?(?![\w.:])"
    ),
    "blank": r"(?i:n/?[da]|-{1,9}|\.{3})(?![^\s|,])",
    "band": rf"{FILTER}(?![\w'])",
    "word": r"[^\s|,;()~]+",
}
"""Each kind of cell: `19.3 ± 0.1` and `>21` are `marked`, but `19.3` is only a `number`."""
_CELL = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _CELLS.items()))
_HOLDS_MAGNITUDE = re.compile(r"(?<![\d.:])[12]?\d\.\d|> ?[12]\d")
_PLAIN_WORD = re.compile(r"\b[a-z]{2,}\b")
_MAGNITUDE = re.compile(MAG)
_SAYS_LIMIT = re.compile(r"(?i)limit|\bU\.?L\b|non-?det|not det")
_OTHER_OBJECT = re.compile(r"(?i)star|host|galaxy|GCN|et al|<")
_LONGEST_ROW = 250  # characters
_MOST_WORDS = 4
_LARGEST_ERROR = 1.0


class _Cell(NamedTuple):
    kind: str
    match: re.Match[str]


def is_row(line: str) -> bool:
    """Whether a line could be a row of photometry."""
    return (
        len(line) <= _LONGEST_ROW
        and _HOLDS_MAGNITUDE.search(line) is not None
        and len(_PLAIN_WORD.findall(line)) <= _MOST_WORDS
    )


def _fits(column: Column, cell: _Cell) -> bool:
    if cell.kind == "blank" or column.kind == "other":
        return cell.kind != "marked"
    if column.kind in ("mag", "limit", "doubtful"):
        return cell.kind == "marked" or bool(_MAGNITUDE.fullmatch(cell.match[0]))
    if column.kind == "error":
        return cell.kind == "number" and float(cell.match["amount"]) <= _LARGEST_ERROR
    return cell.kind == "number" or (cell.kind == "product" and column.kind == "exposure")


def _align(columns: Sequence[Column], cells: Sequence[_Cell]) -> list[tuple[Column, _Cell]] | None:
    """Each cell under its column, if all fit. An error may be left out, or stand with its value."""
    pairs: list[tuple[Column, _Cell]] = []
    for column in columns:
        cell = cells[len(pairs)] if len(pairs) < len(cells) else None
        if cell and _fits(column, cell):
            pairs.append((column, cell))
        elif cell and column.kind != "error":
            return None
    return pairs if len(pairs) == len(cells) else None


def _pairs(header: Header, cells: Sequence[_Cell]) -> list[tuple[Column, _Cell]]:
    """The cells whose meaning is certain."""
    numeric = [cell for cell in cells if cell.kind in ("product", "marked", "number", "blank")]
    # "Start" and "Time" may head times of day, and a dash may only set off a comment.
    has_clock = any(cell.kind in ("clock", "date") for cell in cells)
    timed = [each for each in header.columns if each.kind != "elapsed" or each.unit]
    filled = [cell for cell in numeric if cell.kind != "blank"]
    for columns in (timed, header.columns) if has_clock else (header.columns,):
        for some in (numeric, filled):
            if pairs := _align(columns, some):
                return pairs
    marked = [cell for cell in numeric if cell.kind == "marked"]
    named = [each for each in header.columns if each.filter]
    if named:
        return list(zip(named, marked, strict=True)) if len(named) == len(marked) else []
    is_plain = len(marked) == 1 or all(cell.match["own_band"] for cell in marked)
    return [(Column("mag"), cell) for cell in marked] if is_plain else []


def _epoch(pairs: Sequence[tuple[Column, _Cell]], cells: Sequence[_Cell], day: float) -> Epoch:
    times, mjd = [], nan
    for column, (kind, cell) in pairs:
        if kind == "number" and column.kind == "elapsed" and (unit := cell["unit"] or column.unit):
            times += [seconds(each, unit) for each in (cell["amount"], cell["until"]) if each]
        elif kind == "number" and column.kind == "mjd":
            mjd = after_burst(float(cell["amount"]), day)
    dates = [cell for kind, cell in cells if kind == "date"]
    clocks = [cell for kind, cell in cells if kind == "clock"]
    if isnan(mjd) and dates:
        mjd = date_mjd(dates[0], day)
        if mjd % 1 == 0:
            mjd += clock_days(clocks[0]) if clocks else nan
    return Epoch(fmean(times) if times else nan, mjd)


def read_rows(
    header: Header, rows: Sequence[str], team: Team, day: float, only_filter: str
) -> Iterator[Point]:
    """The points of a table. `only_filter` is the one that the text names, if it names one."""
    band = "" if header.has_filters else only_filter
    for row in rows:
        if _OTHER_OBJECT.search(row):
            continue
        cells = [_Cell(cell.lastgroup or "", cell) for cell in _CELL.finditer(row)]
        bands = [cell[0] for kind, cell in cells if kind == "band"]
        if bands:
            band = bands[0] if len(bands) == 1 else ""
        elif header.has_filters and any(cell.kind == "word" for cell in cells):
            band = ""  # an unknown filter; only an empty cell repeats the one above
        pairs = _pairs(header, cells)
        epoch = _epoch(pairs, cells, day)
        found: dict[str, Point] = {}
        for index, (column, (kind, cell)) in enumerate(pairs):
            if column.kind not in ("mag", "limit", "doubtful") or kind == "blank":
                continue
            name = team.filter_name(cell["own_band"] or column.filter or band)
            error = float(cell["error"] or nan)
            for beside, (next_kind, next_cell) in pairs[index + 1 : index + 2]:
                if beside.kind == "error" and next_kind == "number":
                    error = float(next_cell["amount"])
            says_limit = column.kind == "limit" or _SAYS_LIMIT.search(row)
            is_limit = bool(cell["above"] or (says_limit and isnan(error)))
            if not name or (column.kind == "doubtful" and not is_limit and isnan(error)):
                continue
            mag = float(cell["mag"] or cell["amount"])
            # Beside a detection, a limit is only the depth of the image.
            if name not in found or (found[name].is_limit and not is_limit):
                found[name] = Point(
                    name, mag, error, is_limit, epoch, stated_sigma(row), stated_system(row)
                )
        yield from found.values()
