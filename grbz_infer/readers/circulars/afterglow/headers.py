"""What the columns of a table of photometry hold."""

import re
from functools import lru_cache
from typing import NamedTuple

from grbz_infer.readers.circulars.afterglow.notation import FILTER
from grbz_infer.readers.circulars.afterglow.times import UNIT


class Column(NamedTuple):
    """One column of numbers. Dates, times of day and filters are known by their cells instead."""

    kind: str
    """`elapsed`, `exposure`, `mjd`, `mag`, `error`, `limit`, `doubtful` (either) or `other`."""
    unit: str = ""
    filter: str = ""
    """As it is written, if the heading names it."""


class Header(NamedTuple):
    """A table's headings."""

    columns: list[Column]
    is_of_other_objects: bool
    """Whether its rows are stars, candidates or pointings."""
    has_filters: bool
    has_times: bool


_STAGE = r"(?:start|stop|end|mid(?:dle|point)?|mean|begin)"
_ZERO = r"t[_ ]?(?:[0ob]|grb|trig\w{0,3}|burst)"
_SINCE = r"(?:since|after|from|post)[-_ ]?(?:the )?(?:burst|grb|trig\w{0,3}|t0)?"
_SIGMA = r"(?:\(?\d[- ]?(?:sig(?:ma)?)?\)?[-_ ]?)"
_LIMIT = r"(?:(?:(?:upper|upp?|u\.?)[-_. ]{0,2})?lim(?:it(?:s|ing)?)?\.?|u\.?l\.?|lm)"
_MAG = r"mag(?:nitude)?s?\.?"
_BAND = rf"(?-i:{FILTER})"
_HEADINGS = {
    "objects": (
        r"r\.?a\.?|decl?\.?|stars?|id|name|source|obj(?:ect)?|field|candidate|coord\w{0,6}|offset"
        r"|host|galaxy"
    ),
    "mjd": rf"(?:{_STAGE}[-_ ])?[mh]?jd(?:[-_ ]?{_STAGE}(?! ?time))?",
    "clock": (
        rf"date(?:[-_]?obs)?|(?:(?:t_?)?{_STAGE}[-_ ]?)?(?:time[-_ ]?)?\(utc?\)"
        rf"|(?:{_STAGE}[-_ ]?)?utc?(?:[-_ ]?{_STAGE}(?! ?time| utc?\b))?"
    ),
    "exposure": (
        r"(?:tot(?:al|\.)?[-_ ]?)?(?:t[-_]?)?"
        r"(?:exp(?:os(?:ures?)?|[tos])?\.?(?:[-_ ]?(?:time|t\b))?|integration|duration)"
    ),
    "elapsed": (
        rf"\(t ?- ?{_ZERO}\)_{_STAGE}"
        rf"|(?:t(?:ime)?[-_ ]?)?\(?{_STAGE}?\)? ?- ?{_ZERO}|{_ZERO} ?\+|t\+|d(?:elta)?[_ ]?t"
        rf"|delay(?: time)?|age|epoch"
        rf"|(?:{_STAGE}[-_ ]?)?time(?: {_ZERO} ?\+|[-_]{_STAGE}| {_SINCE})?"
        rf"|t?[-_ ]?\(?(?:{_STAGE}|range|obs)\)?"
        rf"(?: ?{_ZERO} ?\+| {_SINCE})?|t[12d]?|pday"
        r"|(?<=^\()(?P<lone_unit>hours|days)[^()]{0,12}\)"
    ),
    "filters": r"fil(?:t|ters?)?\.?|band(?:pass)?s?",
    "error": (
        rf"(?:1[- ]?sig(?:ma)? ?)?(?:(?:{_MAG}|m|ot|{_BAND})[-_]?|mag\. )?err(?:or)?s?\.?"
        rf"|(?:d|e|delta )_?mag\.?|d{_BAND}"
        r"|unc\w{0,8}\.?|±|1[- ]?sig(?:ma)?"
    ),
    "doubtful": rf"{_MAG} ?(?:/|or) ?{_SIGMA}?{_LIMIT}(?:{_MAG})?",
    "limit": (
        rf"{_SIGMA}?(?:(?:{_MAG}|m|(?!up?lim)(?P<limit_band>{_BAND}))"
        rf"(?:[-_]| (?=limit|\d))?{_SIGMA}?)?{_LIMIT}(?:[-_ ]?{_MAG})?"
    ),
    "mag": (
        rf"(?:ot[-_ ])?{_MAG}|m|o[at]|brightness|(?P<band>{_BAND})(?:[-_ ]?band)?(?:[-_ ]?{_MAG})?"
    ),
    "other": r"s/n|snr|seeing|fwhm|airmass|significance|sigma|n|num\w{0,3}|frames|flux",
    "words": r"comments?|notes?|tel(?:escope)?\.?|site|observatory|instrument|coadd\??",
}
"""Each kind of column, by its headings: `T_mid-T0` is `elapsed`, but `Mid-time (UT)` is not."""
_HEADING = re.compile(
    r"(?:(?<![^\s|,#(])|(?<=---))(?:"
    + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _HEADINGS.items())
    + rf")(?![\w'])(?P<note>,? ?[(\[][^()\[\]]{{1,30}}[)\]]|(?:, ?|/|_){UNIT}| {UNIT}(?= ?\|))?"
    + r"(?: ?\+T0)?",
    re.IGNORECASE,
)
_UNIT = re.compile(rf"(?<![a-z]){UNIT}")
_NAMES_A_COLUMN = re.compile(r"mag|filt|band|exp|lim|err|t-t|t0|time|start|date|jd|\(hours")
_PROSE = re.compile(
    r"[=>]|~ ?\d\d\.\d|(?:bands|filters)\.$"
    r"|(?:^| )(?:the(?! (?:burst|trig|GRB))|with|and|is|are|was|were|we|al\.,?) "
)
_PLUS_MINUS = re.compile(r"(?i)± ?(?=(?:mag)?_?err)")
_WORD = re.compile(r"[A-Za-z]{2,}")
_LONGEST_HEADER = 250  # characters


def _column(heading: re.Match[str], kind: str) -> Column:
    note = (heading["note"] or heading["lone_unit"] or "").lower()
    unit = _UNIT.search(note)
    if kind == "mag" and re.search(r"lim|\bu\.?l\b", note):
        kind = "doubtful" if re.search(r"/|\bor\b", note) else "limit"
    return Column(kind, unit[0] if unit else "", heading["band"] or heading["limit_band"] or "")


def _with_units(columns: list[Column], below: str) -> list[Column]:
    """Units on a line of their own belong, in order, to the times that have none."""
    units = _UNIT.findall(below.lower())
    bare = [i for i, c in enumerate(columns) if c.kind in ("elapsed", "exposure") and not c.unit]
    if len(units) != len(bare):
        bare = [index for index in bare if columns[index].kind == "elapsed"]
        longer = {unit for unit in units if unit[0] != "s"}
        units = [*longer] * len(bare) if len(longer) == 1 else []
    unit_of = dict(zip(bare, units, strict=True)) if len(units) == len(bare) else {}
    return [each._replace(unit=unit_of.get(i, each.unit)) for i, each in enumerate(columns)]


@lru_cache(maxsize=256)  # teams repeat their headings
def read_header(lines: tuple[str, ...]) -> tuple[int, Header] | None:
    """The headings among the lines above a table's first row, and the index of their line."""
    best, most = None, 1
    for index, line in enumerate(lines):
        if len(line) > _LONGEST_HEADER or _PROSE.search(line):
            continue
        if not _NAMES_A_COLUMN.search(line.lower()):
            continue
        headings = [
            (heading, next(kind for kind in _HEADINGS if heading[kind] is not None))
            for heading in _HEADING.finditer(_PLUS_MINUS.sub(" ", line))
        ]
        kinds = {kind for _, kind in headings}
        is_prose = len(_WORD.findall(_HEADING.sub("", line))) >= len(headings)
        if len(headings) > most and not is_prose and kinds - {"objects", "other"}:
            columns = [
                _column(heading, kind)
                for heading, kind in headings
                if kind not in ("clock", "filters", "objects", "words")
                and "ut" not in re.findall("[a-z]+", (heading["note"] or "").lower())
            ]
            columns = _with_units(columns, " ".join(lines[index + 1 :]))
            best, most = (
                (
                    index,
                    Header(
                        columns,
                        "objects" in kinds,
                        "filters" in kinds,
                        bool(kinds & {"elapsed", "clock", "mjd"}),
                    ),
                ),
                len(headings),
            )
    return best
