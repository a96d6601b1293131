"""Magnitudes in tables. Mail loses alignment, so cells meet their headings by order and kind."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from math import isnan, nan
from statistics import fmean
from typing import NamedTuple

from grbz_infer.readers.circulars.afterglow import vocabulary as words
from grbz_infer.readers.circulars.afterglow.headers import MAGNITUDES, Heading, read_header
from grbz_infer.readers.circulars.afterglow.remarks import Magnitude
from grbz_infer.readers.circulars.afterglow.sentences import Prose
from grbz_infer.readers.circulars.afterglow.tokens import FILTER, Token, is_magnitude, tokenise
from grbz_infer.readers.circulars.afterglow.when import Timing, mjd_at, seconds
from grbz_infer.times import SECONDS_IN, day_fraction

_HOLDS_MAGNITUDE = re.compile(
    r"[.<>±](?:(?:(?<=[12]\d\.)(?<![\d:.]\d\d\.)|(?<=[5-9]\.)(?<![\d:.]\d\.))\d"
    r"|(?<=[<>]) ?[12]\d|(?:(?<=\d±)|(?<=\d ±)) ?\d)"
)
"""`19.3`, `>21` and `±`, but not `12:19.3`. It starts with the rarest characters, for speed."""
_PLAIN_WORD = re.compile(r"\b(?!sigma|upper|limit|uv[wm]|sec|min|hour|day|mag)[a-z]{2,}\b")
_WRAPPED = re.compile(
    rf"(?:(?:> ?[\d.]+|[\d.]+ ?± ?[\d.]+|0\.\d+)(?: |$))+|(?P<filters>(?:{FILTER}(?: |$)){{1,7}})"
)
"""A line of magnitudes or filters alone, which mail has pushed off the line before."""
_ROW_WITHOUT_A_VALUE = re.compile(
    rf"{FILTER} [\d .:/-]{{3,40}} (?:[a-z]{{1,10}} )?detect(?:ed|ion)"
)
_SAYS_LIMIT = re.compile(r"(?i)limit|(?<![a-z])U\.?L\b|non-?det|not det")
_NOT_THE_AFTERGLOW = {
    words.OTHER: ("host", "galaxy"),
    words.STAR: ("star", "stars"),
    words.QUOTED: ("gcn", "et", "<citation>"),
    words.SUPPOSED: ("saturated",),
}
_OF_OTHERS = re.compile(
    r"(?:for|of) (?:the|this|these|our) (?:\w{1,10} ){0,2}(?:host|galaxy|stars|sources|objects"
    r"|candidates)(?: galaxy)?(?: (?:are|is|as|follows|below|given|listed)){0,3}[:.]?$"
    r"|(?:reference|comparison) stars:$"
)
"""`the magnitudes of the host are:`, but not `the host may contribute:`."""
_DECLINATION = re.compile(r"(?<![\d-])[-+]\d\d?(?:[:d°] ?\d\d|\.\d\d(?=\d\d))")
_NUMERIC = (*MAGNITUDES, "error", "elapsed", "exposure", "mjd", "other")
_LONGEST_ROW = 250  # characters
_LONGEST_WRAP = 45
_MOST_WORDS = 4
_HEADER_LINES = 4
_BRIGHTEST_UNNAMED = 10
_LARGEST_ERROR = 1.0


class Table(NamedTuple):
    """Its headings, and where they and each row stand in the text."""

    columns: tuple[Heading, ...]
    start: int
    rows: list[tuple[int, int]]


def _is_row(line: str) -> bool:
    return (
        len(line) <= _LONGEST_ROW
        and _HOLDS_MAGNITUDE.search(line) is not None
        and len(_PLAIN_WORD.findall(line)) <= _MOST_WORDS
    )


def _unwrapped(lines: Sequence[str], starts: Sequence[int]) -> tuple[list[str], list[int]]:
    joined, places = [""], [0]
    for line, start in zip(lines, starts, strict=False):
        last = joined[-1]
        wrapped = (
            len(line) < _LONGEST_WRAP and len(last) < _LONGEST_ROW and _WRAPPED.fullmatch(line)
        )
        is_open = last.count(" ") > 1 and last[-1] not in ":."
        if wrapped and is_open and not (wrapped["filters"] and _is_row(last)):
            joined[-1] += f" {line}"
        else:
            joined.append(line)
            places.append(start)
    return joined, places


def find_tables(lines: Sequence[str], starts: Sequence[int]) -> Iterator[Table]:
    """Each run of rows that has headings above it. A short line, as `Coadded`, does not end it."""
    lines, starts = _unwrapped(lines, starts)
    is_row = [*map(_is_row, lines), False, False]
    end = 0
    for first in range(1, len(lines)):
        if first <= end or not is_row[first] or is_row[first - 1]:
            continue
        above = max(end, first - _HEADER_LINES)
        index, columns = read_header(lines[above:first])
        if columns:
            end = first
            while is_row[end] or (is_row[end + 1] and _is_subheading(lines[end])):
                end += 1
            rows = [(starts[i], starts[i] + len(lines[i])) for i in range(first, end)]
            yield Table(columns, starts[above + index], rows)


def _is_subheading(line: str) -> bool:
    is_short = line.count(" ") < _MOST_WORDS and not line.endswith((".", ":"))
    is_short |= line[0].isdigit() and not _PLAIN_WORD.search(line)
    is_short |= bool(_ROW_WITHOUT_A_VALUE.fullmatch(line))
    return is_short and not read_header([line])[1]


class _Cell(NamedTuple):
    token: Token
    filter: str = ""
    """Its own, as in `g'>18.8`."""

    @property
    def is_marked(self) -> bool:
        """`19.3 ± 0.1` and `>21` can only be magnitudes, but `19.3` may be a time."""
        match = self.token.match
        return bool(self.filter or match["sign"] or match["error"]) and is_magnitude(self.token)

    @property
    def is_error(self) -> bool:
        match = self.token.match
        is_plain = self.token.kind == "number" and match[0] == match["amount"]
        return is_plain and float(match[0].replace(",", "")) <= _LARGEST_ERROR


_Pairs = list[tuple[Heading, _Cell]]


def _cells(tokens: Sequence[Token]) -> list[_Cell]:
    cells = []
    for index, token in enumerate(tokens):
        if token.kind in ("number", "product", "blank"):
            is_signed = tokens[index - 1].word in ("=", "~")
            lead = tokens[index - 1 - is_signed] if index > is_signed else token
            is_own = lead.kind == "filter" and (
                tokens[index - 1].word == "=" or token.match["sign"]
            )
            is_glued = lead.match.end() == token.match.start() and not is_signed
            if is_own or not (is_glued and lead.word in ("-", "/", "#") and index > 1):  # AZT-22
                cells.append(_Cell(token, lead.match[0] if is_own else ""))
    return cells


def _fits(column: Heading, cell: _Cell) -> bool:
    if cell.token.kind == "blank" or column.kind == "other":
        return not cell.is_marked
    if column.kind in MAGNITUDES:
        return is_magnitude(cell.token)
    if column.kind == "error":
        return cell.is_error
    return not cell.is_marked and (cell.token.kind == "number" or column.kind == "exposure")


def _in_order(columns: Sequence[Heading], cells: Sequence[_Cell]) -> _Pairs:
    """Each cell under its column, if all fit. An error may be left out, or stand with its value."""
    pairs: _Pairs = []
    for column in columns:
        cell = cells[len(pairs)] if len(pairs) < len(cells) else None
        if cell and _fits(column, cell):
            pairs.append((column, cell))
        elif cell and column.kind != "error":
            return []
    # Where each filter has a column, an empty cell would shift the others.
    is_whole = sum(bool(each.filter) for each, _ in pairs) == sum(bool(c.filter) for c in columns)
    has_magnitude = any(each.kind in MAGNITUDES for each, _ in pairs)
    return pairs if len(pairs) == len(cells) and is_whole and has_magnitude else []


def _between_bars(columns: Sequence[Heading], tokens: Sequence[Token]) -> _Pairs:
    if not any(token.word == "|" for token in tokens):
        return []
    bars = [-1, *(i for i, token in enumerate(tokens) if token.word == "|"), len(tokens)]
    parts = [tokens[left + 1 : right] for left, right in pairwise(bars)]
    parts = parts[not parts[0] : len(parts) - (not parts[-1])]
    if len(parts) != len(columns):
        parts = list(filter(None, parts))
    if len(parts) != len(columns):
        return []
    pairs: _Pairs = []
    for column, part in zip(columns, parts, strict=True):
        for order, cell in enumerate(_cells(part)):
            if cell.filter and column.kind not in MAGNITUDES:
                pairs.append((Heading("mag"), cell))
            elif (cell.filter or not order) and column.kind in _NUMERIC and _fits(column, cell):
                pairs.append((column, cell))
    return pairs if any(column.kind in MAGNITUDES for column, _ in pairs) else []


def _by_looks(columns: Sequence[Heading], cells: Sequence[_Cell]) -> _Pairs:
    """In a row that does not fit its headings, the cells that can only be magnitudes."""
    measured = [each for each in columns if each.kind in MAGNITUDES]
    named = [each for each in measured if each.filter]
    marked = [cell for cell in cells if cell.is_marked]
    possible = [c for c in cells if is_magnitude(c.token) and "." in c.token.match["amount"]]
    if len(named) > 1 and not any(cell.filter for cell in marked):
        found = marked if len(marked) >= len(named) else cells[1:][-len(named) :]
        is_whole = len(found) == len(named) and all(map(_fits, named, found))
        return list(zip(named, found, strict=True)) if is_whole else []
    mag = next((each for each in measured if each.kind != "limit"), (*measured, Heading("mag"))[0])
    if marked:
        return [(mag, cell) for cell in marked if cell.filter or len(marked) == 1]
    with_errors = [
        [(mag, value), (Heading("error"), error)]
        for value, error in pairwise(cells)
        if value in possible and error.is_error and "." in error.token.word[1:2]
    ]
    if len(with_errors) == 1 and mag in measured:
        return with_errors[0]
    if len(possible) == 1 and measured:
        is_blank = any(cell.token.kind == "blank" for cell in cells)
        return [(measured[-1] if is_blank else measured[0], possible[0])]
    return []


def _pairs(columns: Sequence[Heading], tokens: Sequence[Token]) -> _Pairs:
    """The cells whose meaning is certain."""
    if pairs := _between_bars(columns, tokens):
        return pairs
    cells, numeric = _cells(tokens), [each for each in columns if each.kind in _NUMERIC]
    # "Start" and "Time" may head times of day, and a dash may only set off a comment.
    has_clock = any(token.kind in ("clock", "date") for token in tokens)
    timed = [each for each in numeric if each.kind != "elapsed" or each.unit]
    filled = [cell for cell in cells if cell.token.word.strip("-")]
    for headings in (timed, numeric) if has_clock else (numeric,):
        if pairs := _in_order(headings, cells) or _in_order(headings, filled):
            return pairs
    pairs = _by_looks(numeric, cells)
    if pairs and cells[0] != pairs[0][1] and cells[0].token.kind == "number":
        first = (timed if has_clock else numeric)[:1]
        if first and first[0].kind == "elapsed" and (first[0].unit or cells[0].token.match["unit"]):
            pairs.insert(0, (first[0], cells[0]))
        elif cells[0].token == tokens[0] and tokens[0].match["unit"] in SECONDS_IN:
            pairs[:0] = [(Heading("elapsed"), cells[0])] * (columns[0].kind != "exposure")
    return pairs


def _unit_by_looks(cell: str) -> str:
    """Where the heading has none, `0.24748` can only be days, and `162` seconds."""
    whole, _, decimals = cell.partition(".")
    return "d" if whole == "0" and len(decimals) > 3 else "s" * (len(whole) > 2 or not decimals)


def _when(pairs: _Pairs, tokens: Sequence[Token], day: float, usual_unit: str) -> Timing:
    has_date = any(token.kind == "date" for token in tokens)
    times = [
        seconds(
            cell.token.match,
            column.unit or usual_unit or _unit_by_looks(cell.token.word) * (not has_date),
        )
        for column, cell in pairs
        if column.kind == "elapsed" and cell.token.kind == "number"
    ]
    times = [time for time in times if not isnan(time)]
    dates = (mjd_at(token, day) for token in tokens if token.kind in ("date", "number"))
    mjd = max((each for each in dates if each > 0), key=lambda each: each % 1 > 0, default=nan)
    clocks = [i for i, each in enumerate(tokens) if each.kind == "clock"]
    clocks = [i for i in clocks if tokens[i - 1].kind == "date"] or clocks
    first, *others = [day_fraction(tokens[index].match) for index in clocks] or [nan]
    clock = (
        first + (others[0] - first) % 1 / 2 if others and (others[0] - first) % 1 < 0.3 else first
    )
    is_misdated = isnan(mjd) and has_date
    return Timing(
        fmean(times) if times else nan,
        mjd if mjd % 1 else mjd + clock,
        nan if is_misdated else clock,
    )


def _kind_of_bare_magnitudes(table: Table, prose: Prose, headings: str, rows: str) -> str:
    """That of a number under `Mag` with no error, no sign and no limit beside it.

    `Mag, upper limit` may be one heading or two, so there the introduction must decide.
    """
    kinds, introduction = {column.kind for column in table.columns}, prose.latest
    if not (
        introduction.says(words.LIMIT, words.BOTH)
        or "limit" in kinds
        or _SAYS_LIMIT.search(headings)
    ):
        return "mag"
    is_mixed = "error" in kinds or "±" in rows or ">" in rows or introduction.says(words.BOTH)
    is_said = introduction.says(words.LIMIT) or "limit" not in kinds
    return "limit" if is_said and not is_mixed else "doubtful"


def _owner(table: Table, prose: Prose) -> str:
    """Nobody lists the times at which they saw a field star, so a light curve needs plain words."""
    kinds = {column.kind for column in table.columns}
    is_light_curve = not kinds.isdisjoint({"elapsed", "clock", "mjd"})
    if _OF_OTHERS.search(prose.latest.text[-200:].lower()):
        return words.OTHER
    rows = prose.setting.circular.text[table.rows[0][0] : table.rows[-1][1]]
    if "objects" in kinds and (not is_light_curve or len(set(_DECLINATION.findall(rows))) > 1):
        return words.OTHER if is_light_curve else words.STAR
    return "" if is_light_curve else prose.latest.owner()


def read_table(table: Table, prose: Prose) -> list[Magnitude]:
    """A table's magnitudes, with what its headings and the sentence before it say of them all."""
    setting, columns = prose.setting, table.columns
    text, kinds = setting.circular.text, {column.kind for column in columns}
    headings, rows = (
        text[table.start : table.rows[0][0]],
        text[table.rows[0][0] : table.rows[-1][1]],
    )
    bare = cache(partial(_kind_of_bare_magnitudes, table, prose, headings, rows))
    has_levels = not re.search(r"\(\d\.[1-46-9][- ]?sig", rows)  # or they are significances
    owner_of_all, band, found = _owner(table, prose), None, []
    for start, end in table.rows:
        row, tokens = text[start:end], tokenise(text, start, end)
        said = {token.word for token in tokens}
        owner = next((k for k, cues in _NOT_THE_AFTERGLOW.items() if said.intersection(cues)), "")
        pairs = _pairs(columns, tokens)
        if owner and not pairs:  # a subheading, as `Host`
            owner_of_all = owner
        bands = {token.match[0] for token in tokens if token.kind == "filter"}
        if "oadd" in headings or "ubtract" in headings:  # a column of yes and no
            bands -= {"Y", "y"}
        if bands:
            band = min(bands) if len(set(map(setting.passband, bands)) - {""}) <= 1 else ""
            band = next((each for each in sorted(bands) if band and setting.passband(each)), band)
        elif "filters" in kinds and any(t.kind == "word" for t in tokens) and pairs:
            is_comment = _SAYS_LIMIT.search(row) or said & {"mag", "ut"}
            if not is_comment:  # only an empty cell repeats the filter above
                band = None if setting.team.is_unfiltered else ""
        when = prose.completed(_when(pairs, tokens, setting.day, setting.team.time_unit))
        has_depth = "error" not in kinds and any(column.kind == "limit" for column, _ in pairs)
        seen = set()
        for index, (column, cell) in enumerate(pairs):
            match = cell.token.match
            if column.kind not in MAGNITUDES or cell.token.kind == "blank":
                continue
            if float(match["amount"]) < _BRIGHTEST_UNNAMED and "lux" in headings:
                continue
            own = cell.filter or column.filter or band
            written = setting.only_filter if own is None else own
            if column.filter and bands and not cell.filter and len(bands) == 1:
                written = band or ""  # a heading such as `R mag` may only name the calibration
            error = float(match["error"] or nan)
            for beside, next_cell in pairs[index + 1 : index + 2]:
                if beside.kind == "error" and next_cell.is_error:
                    error = float(next_cell.token.word)
            is_bare = column.kind == "mag" and not (has_depth or match["sign"] or error >= 0)
            kind = bare() if is_bare else column.kind
            is_limit = (
                bool(match["sign"])
                or (column.kind == "limit" and not (cell.filter and error > 0))
                or (
                    isnan(error)
                    and (kind == "limit" or _is_called_a_limit(row, tokens, cell, pairs))
                )
            )
            # A limit has no error, and a bare number under `Mag/limit` may be either.
            is_unclear = (
                error > 0 and not match["sign"] if is_limit else kind == "doubtful" and isnan(error)
            )
            if is_limit and written in seen:
                continue  # beside a detection, a limit is only the depth of the image
            seen.add(written)
            if not when.is_known and isnan(when.clock) and kinds.isdisjoint({"elapsed", "clock"}):
                when = prose.epoch(written) or when
            around = (row if has_levels else "", headings, prose.latest.text)
            point = setting.point(written, float(match["amount"]), error, is_limit, when, *around)
            found.append(
                Magnitude(
                    setting.circular,
                    start,
                    end,
                    point,
                    owner=owner or owner_of_all,
                    is_unclear=is_unclear,
                    is_tabulated=bool(bands) and (len(bands) > 1 or not cell.filter),
                    is_aside=is_limit and not when.is_known and isnan(when.clock),
                    clock=when.clock,
                )
            )
            if not is_limit:  # the depth may come first
                found[-2:] = [m for m in found[-2:] if not _is_depth_of(m, found[-1])]
    return found


def _is_depth_of(limit: Magnitude, detection: Magnitude) -> bool:
    is_beside = limit.start == detection.start and limit.value.passband == detection.value.passband
    return is_beside and limit.value.is_limit


def _is_called_a_limit(row: str, tokens: list[Token], cell: _Cell, pairs: _Pairs) -> bool:
    """`20.7 (U.L.)` and `19.7 (5 sigma)`, where the row has no other magnitude to be one."""
    after = tokens[tokens.index(cell.token) + 1 :][:2]
    is_alone = sum(column.kind in MAGNITUDES and is_magnitude(c.token) for column, c in pairs) == 1
    return is_alone and bool(_SAYS_LIMIT.search(row) or any(t.kind == "level" for t in after))
