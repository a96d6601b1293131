"""Magnitudes in tables. Mail loses alignment, so cells meet their headings by order and kind."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from math import isnan, nan
from statistics import fmean
from typing import NamedTuple

from grbz_infer.readers.circulars.afterglow.headers import Column, Header
from grbz_infer.readers.circulars.afterglow.layout import Table
from grbz_infer.readers.circulars.afterglow.notation import (
    BOTH_KINDS,
    ERROR,
    FILTER,
    MAG,
    SIGNIFICANCE,
    Stated,
    When,
    stated_sigma,
    stated_system,
)
from grbz_infer.readers.circulars.afterglow.teams import Team
from grbz_infer.readers.circulars.afterglow.times import (
    DATE,
    NUMBER,
    UNIT,
    after_burst,
    date_mjd,
    seconds,
)
from grbz_infer.times import CLOCK, day_fraction

_CELLS = {
    "date": rf"(?:(?:19|20)\d\d (?=[A-Z]))?{DATE}T?",
    "unclear_date": r"\d\d?[-/]\d\d?[-/]\d{2,4}",
    "clock": rf"{CLOCK}(?: ?--? ?[\d:.]{{5,12}})?Z?",
    "level": r"\(?\d{1,2}(?:\.\d)?[- ]?sig(?:ma)?_?",
    "product": rf"{NUMBER} ?(?:{UNIT})? ?[x*X] ?{NUMBER}(?: ?{UNIT})?(?:\+[\dx*+]{{1,30}})?",
    "marked": (
        rf"(?:(?P<own_band>{FILTER}) ?(?=[=>~])[=~]? ?"
        rf"|(?=[<>]|{MAG} ?(?:mag )?\(? ?(?:±|(?<=\(){ERROR}\))))"
        rf"(?P<above>[<>][= ]?~? ?)?(?P<mag>{MAG})"
        rf"(?: ?(?:mag )?(?:\(? ?± ?|\((?={ERROR}\)))(?P<error>{ERROR}))?"
    ),
    "number": (
        rf"(?:[Tt]0?\+ ?|± ?)?(?P<amount>{NUMBER})"
        rf"(?:(?: ?--? ?| to )(?:[Tt]0?\+)?(?P<until>{NUMBER})(?![- ]?sig))?"
        rf"(?: ?(?P<unit>{UNIT}))?(?:(?={FILTER}(?!\S))|(?![\w.:]))"
    ),
    "blank": r"(?i:n/?[da]|-{1,9}|\.{3})(?![^\s|,])",
    "band": rf"{FILTER}(?![\w']|\.[A-Z])",
    "word": r"[^\s|,;()~]+",
}
"""Each kind of cell: `19.3 ± 0.1` and `>21` are `marked`, but `19.3` is only a `number`."""
_CELL = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _CELLS.items()))
_MAGNITUDE = re.compile(MAG)
_SAYS_LIMIT = re.compile(r"(?i)limit|(?<![a-z])U\.?L\b|non-?det|not det")
_OTHER_OBJECT = re.compile(r"(?i)star|host|galaxy|GCN|et al")
_HEADS_OTHER_OBJECT = re.compile(rf"(?i)(?!.*(?<![\d.]){MAG}).*\b(?:host|galaxy|stars?)\b")
"""`2.4m Host R(mag)`, under which no row is the afterglow's, but not `R 21.7 (host)`."""
_THOUSANDS = re.compile(r"(?<=[ -]\d\d),(?=\d{3}\b(?!\.))|(?<=[ -]\d),(?=\d{3}\b(?!\.))")
_COMMENT = re.compile(r"(?i)upper|limit|U\.?L|mag|UT|[-±_*]")
_WITH_ERROR = re.compile(r"[12]\d\.\d{1,3} 0\.[0-5]\d{0,2}")
_LONGEST_INTRODUCTION = 250  # characters
_LARGEST_ERROR = 1.0


class _Cell(NamedTuple):
    kind: str
    match: re.Match[str]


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
    # Where each filter has a column, an empty cell would shift the others.
    is_whole = sum(bool(each.filter) for each, _ in pairs) == sum(bool(c.filter) for c in columns)
    return pairs if len(pairs) == len(cells) and is_whole else None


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
    measured = _measured(header.columns, numeric)
    is_timed = header.columns and header.columns[0].kind == "elapsed" and header.columns[0].unit
    if measured and is_timed and numeric[0].kind == "number" and numeric[0] != measured[0][1]:
        return [(header.columns[0], numeric[0]), *measured]
    return measured


def _measured(columns: Sequence[Column], cells: Sequence[_Cell]) -> list[tuple[Column, _Cell]]:
    """In a row that does not fit its headings, the cells that can only be magnitudes."""
    marked = [cell for cell in cells if cell.kind == "marked"]
    if marked and all(cell.match["own_band"] for cell in marked):
        return [(Column("mag"), cell) for cell in marked]
    if len(named := [each for each in columns if each.filter and each.kind == "mag"]) > 1:
        return list(zip(named, marked, strict=True)) if len(named) == len(marked) else []
    mag = named[0] if named else Column("mag")
    if marked:
        return [(mag, marked[0])] if len(marked) == 1 else []
    if ("mag", "error") not in pairwise(each.kind for each in columns):
        return []
    found = [
        [(mag, value), (Column("error"), error)]
        for value, error in pairwise(cells)
        if _WITH_ERROR.fullmatch(f"{value.match[0]} {error.match[0]}")
    ]
    return found[0] if len(found) == 1 else []


def _epoch(
    pairs: Sequence[tuple[Column, _Cell]], cells: Sequence[_Cell], day: float, usual_unit: str
) -> When:
    times, mjd = [], nan
    for column, (kind, cell) in pairs:
        if (
            kind == "number"
            and column.kind == "elapsed"
            and (unit := cell["unit"] or column.unit or usual_unit)
        ):
            times += [seconds(each, unit) for each in (cell["amount"], cell["until"]) if each]
        elif kind == "number" and column.kind == "mjd":
            mjd = after_burst(float(cell["amount"]), day)
    dates = [cell for kind, cell in cells if kind == "date"]
    clocks = [cell for kind, cell in cells if kind == "clock"]
    is_dated = any(kind in ("date", "unclear_date") for kind, _ in cells)
    clock = day_fraction(clocks[0]) if clocks and not is_dated else nan
    if isnan(mjd) and dates:
        mjd = date_mjd(dates[0], day)
        if mjd % 1 == 0:
            mjd += day_fraction(clocks[0]) if clocks else nan
    return When(fmean(times) if times else nan, mjd, clock)


def _names_unknown_filter(cells: Sequence[_Cell]) -> bool:
    return any(kind == "word" and not _COMMENT.match(cell[0]) for kind, cell in cells)


def _meaning_of_bare_magnitudes(table: Table, introduction: str) -> str:
    """The kind of a number under `Mag` with no error, no sign and no limit beside it.

    `Mag, upper limit` may be one heading or two, so there the introduction must decide.
    """
    kinds = {column.kind for column in table.header.columns}
    words = introduction[-_LONGEST_INTRODUCTION:] + f" {table.headings}" * ("limit" not in kinds)
    if not _SAYS_LIMIT.search(words):
        return "doubtful" if "limit" in kinds else "mag"
    is_mixed = "error" in kinds or any("±" in row or ">" in row for row in table.rows)
    return "doubtful" if is_mixed or BOTH_KINDS.search(words.lower()) else "limit"


def read_rows(
    table: Table, introduction: str, team: Team, day: float, only_filter: Callable[[], str]
) -> Iterator[Stated]:
    """The points of a table. `only_filter` gives the one that the text names, if it names one."""
    header, band = table.header, None
    bare = _meaning_of_bare_magnitudes(table, introduction)
    has_errors = any(column.kind == "error" for column in header.columns)
    has_levels = not any(map(SIGNIFICANCE.search, table.rows))
    headed = {team.filter_name(column.filter) for column in header.columns if column.filter}
    for row in table.rows:
        if "saturat" in row.lower():  # its `<11.5` is no limit of the usual kind
            continue
        if _OTHER_OBJECT.search(row):
            if _HEADS_OTHER_OBJECT.match(row):
                return
            continue
        cells = [
            _Cell(cell.lastgroup or "", cell) for cell in _CELL.finditer(_THOUSANDS.sub("", row))
        ]
        bands = list({cell[0] for kind, cell in cells if kind == "band"})
        if bands:
            band = bands[0] if len(bands) == 1 else ""
        elif header.has_filters and _names_unknown_filter(cells):
            band = ""  # an unknown filter; only an empty cell repeats the one above
        if len(headed) == len(bands) == 1 and team.filter_name(bands[0]) not in headed:
            continue  # the row and its heading name different filters
        pairs = _pairs(header, cells)
        has_depth = not has_errors and any(column.kind == "limit" for column, _ in pairs)
        epoch = _epoch(pairs, cells, day, team.time_unit)
        found: dict[str, Stated] = {}
        for index, (column, (kind, cell)) in enumerate(pairs):
            if column.kind not in ("mag", "limit", "doubtful") or kind == "blank":
                continue
            if band is None and not (cell["own_band"] or column.filter):
                band = only_filter()
            name = team.filter_name(cell["own_band"] or column.filter or band or "")
            error = float(cell["error"] or nan)
            for beside, (next_kind, next_cell) in pairs[index + 1 : index + 2]:
                if beside.kind == "error" and next_kind == "number":
                    error = float(next_cell["amount"])
            meaning = bare if column.kind == "mag" and not has_depth else column.kind
            is_limit = bool(cell["above"] or _SAYS_LIMIT.search(row)) or (
                meaning == "limit" and isnan(error)
            )
            if not name or (meaning == "doubtful" and not is_limit and isnan(error)):
                continue
            mag = float(cell["mag"] or cell["amount"])
            # Beside a detection, a limit is only the depth of the image.
            if name not in found or (found[name].is_limit and not is_limit):
                found[name] = Stated(
                    name,
                    mag,
                    error,
                    is_limit,
                    epoch,
                    stated_sigma(row) if has_levels else nan,
                    stated_system(row),
                    bool(bands),
                )
        yield from found.values()
