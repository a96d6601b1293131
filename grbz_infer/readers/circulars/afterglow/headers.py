"""What the columns of a table of photometry hold."""

import re
from functools import lru_cache
from typing import NamedTuple

from grbz_infer.readers.circulars.afterglow.tokens import FILTER, UNIT, ZERO


class Heading(NamedTuple):
    """What one column holds."""

    kind: str
    """A key of `_HEADINGS`. `doubtful` is a magnitude or a limit."""
    unit: str = ""
    filter: str = ""
    """As it is written, if the heading names it."""


MAGNITUDES = ("mag", "limit", "doubtful")
_STAGE = r"(?:start|stop|end|mid(?:dle|point)?|mean|begin)"
_SINCE = r"(?:since|after|from|post)[-_ ]?(?:the )?(?:burst|grb|trig\w{0,3}|t0|bat)?"
_SIGMA = r"(?:\(?\d[- ]?(?:sig(?:ma)?)?\)?[-_ ]?)"
_LIMIT = r"(?:(?:(?:upper|upp?|u\.?)[-_. ]{0,2})?lim(?:it(?:s|ing)?)?[.*]?|u\.?l\.?|lm|depth)"
_MAG = r"mag(?:n[iu]tude)?s?[.*]?"
_BAND = rf"(?-i:{FILTER})"
_HEADINGS = {
    "objects": r"r\.?a\.?|decl?\.?|stars?|id|name|source|object|field|coord\w{0,6}|host",
    "mjd": rf"(?:{_STAGE}[-_ ])?[mh]?jd(?:[-_ ]?{_STAGE}(?! ?time))?",
    "clock": (
        rf"date(?:[-_]?obs)?|(?:(?:t_?)?{_STAGE}[-_ ]?)?(?:time[-_ ]?)?\(utc?\)"
        rf"|(?:{_STAGE}[-_ ]?)?utc?(?:[-_ ]?{_STAGE}(?! ?time| utc?\b))?"
    ),
    "exposure": (
        r"(?:tot(?:al|\.)?[-_ ]?)?(?:t[-_]?)?"
        r"(?:exp(?:os(?:ures?)?|[tos])?\.?(?:[-_ ]?(?:time|t\b))?"
        r"|int(?:eg\w{0,6})?\.? ?time|integration|duration)"
    ),
    "elapsed": (
        rf"\(t ?- ?{ZERO}\)_{_STAGE}|t ?- ?t_?mid"
        rf"|(?:t(?:ime)?[-_ ]?)?\(?(?:{_STAGE}|[mc])?\)? ?- ?(?:{ZERO}|trig)|{ZERO} ?\+|t\+"
        rf"|d(?:el(?:ta)?)?[_ ]?t|delay(?: time)?|age|epoch"
        rf"|(?:{_STAGE}[-_ ]?)?time(?: {ZERO} ?\+|[-_]{_STAGE}| {_SINCE})?"
        rf"|t?[-_ ]?\(?(?:{_STAGE}|range|obs)\)?(?: ?{ZERO} ?\+| {_SINCE})?|t[12d]?"
        r"|(?P<lone_unit>(?<=^\()(?:hours|days)[^()]{0,12}\)|pday|(?:days|hours) after trigger)"
        r"|(?:post|since|after)[- ](?:burst|trigger|grb)\)?|^trig(?:ger|\.)"
    ),
    "filters": r"fil(?:t|ters?)?\.?|band(?:pass)?s?",
    "error": (
        rf"(?:1[- ]?sig(?:ma)? ?)?(?:(?:{_MAG}|m|ot|{_BAND})[-_]?|mag\. |(?<=mag\. ){_BAND} )?"
        r"err(?:or)?s?\.?"
        rf"|(?:d|e|delta )_?mag\.?|d{_BAND}|unc\w{{0,8}}\.?|±|1[- ]?sig(?:ma)?"
    ),
    "doubtful": rf"{_MAG} ?(?:/|or) ?{_SIGMA}?{_LIMIT}(?:{_MAG})?",
    "limit": (
        rf"{_SIGMA}?(?:(?:{_MAG}|m|(?!up?lim)(?P<limit_band>{_BAND}))"
        rf"(?:[-_]| (?=lim|\d))?{_SIGMA}?)?{_LIMIT}"
        rf"(?: (?P<band_after>{_BAND})(?![\w'.-]))?(?:[-_ ]?{_MAG})?"
    ),
    "mag": (
        rf"{_MAG}_(?P<band_last>{_BAND})|(?:ot[-_ ])?{_MAG}|m|o[at]|obj\.|brightness"
        rf"|(?P<band>{_BAND})(?:[-_ ]?band)?(?:[-_ ]?{_MAG})?"
    ),
    "other": r"s/n|snr|seeing|fwhm|airmass|significance|sigma|n|num\w{0,3}|n?frames|flux",
    "words": r"comments?|notes?|tel(?:escope)?\.?|site|obser\w{0,6}\.?|instrument|coadd\??",
}
"""Each kind of column, by its headings: `T_mid-T0` is `elapsed`, but `Mid-time (UT)` is not."""
_HEADING = re.compile(
    r"(?:(?<![^\s|,#(])|(?<=---)|(?<=\.\.))(?:"
    + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _HEADINGS.items())
    + rf")(?![\w'])(?P<note>,? ?[(\[][^()\[\]]{{1,30}}[)\]]|(?-i:(?:, ?|/|_){UNIT}\b| {UNIT}$))?"
    + r"(?: ?\+T0)?",
    re.IGNORECASE,
)
_WITHIN_A_CELL = ("error", "doubtful", "limit", "mjd", "clock", "exposure", "mag", "elapsed")
"""Between two bars there is one column, which is of the first of these kinds that is named."""
_UNIT = re.compile(rf"(?<![a-z]){UNIT}(?![a-z])")
_PROSE = re.compile(
    r"[=>]|~ ?\d\d\.\d|(?:bands|filters)\.$"
    r"|(?:^| )(?:the(?! (?:burst|trig|GRB))|with|and|is|are|was|were|we|al\.,?) "
)
_WORD = re.compile(r"[A-Za-z]{2,}")
_LONGEST_HEADER = 250  # characters


def _headings(line: str) -> list[Heading]:
    found = []
    for match in _HEADING.finditer(re.sub(r"(?i)± ?(?=(?:mag|m)?_?err)", " ", line)):
        kind = next(kind for kind in _HEADINGS if match[kind] is not None)
        note = (match["note"] or match["lone_unit"] or "").lower().removeprefix("p")
        said = re.findall("[a-z]+|/", note.replace(".", ""))
        if kind == "mag" and ("lim" in note or "ul" in said):
            kind = "doubtful" if "/" in said or "or" in said else "limit"
        elif kind == "elapsed" and ("ut" in said or "utc" in said):
            kind = "clock"
        bands = match.group("band", "limit_band", "band_after", "band_last")
        found.append(Heading(kind, "".join(_UNIT.findall(note)[:1]), next(filter(None, bands), "")))
    kinds = [each.kind for each in found]
    if "error" in kinds and "|" not in line and len(kinds) > 2 and "mag" not in kinds:
        found.insert(kinds.index("error"), Heading("mag"))  # `Mag. Err.` was two headings
    return found


def _of_cell(cell: str) -> Heading:
    found = _headings(cell)
    kind = next((k for k in _WITHIN_A_CELL for each in found if each.kind == k), "")
    if kind == "error" and found[0].kind == "mag" and "±" in cell:
        kind = "mag"
    if kind in ("exposure", "clock") and re.search("[Tt]0|since|after", cell):
        kind = "elapsed"
    unit = _UNIT.findall(cell.lower())[-1:]
    band = next((each.filter for each in found if each.filter), "")
    return Heading(kind or (found[0].kind if found else "words"), "".join(unit), band)


def _with_units(columns: list[Heading], below: str) -> tuple[Heading, ...]:
    """Units on a line of their own belong, in order, to the times that have none."""
    units = _UNIT.findall(below.lower())
    bare = [i for i, c in enumerate(columns) if c.kind in ("elapsed", "exposure") and not c.unit]
    if len(units) != len(bare):
        bare = [index for index in bare if columns[index].kind == "elapsed"]
        longer = {unit for unit in units if unit[0] != "s"}
        units = [*longer] * len(bare) if len(longer) == 1 else []
    unit_of = dict(zip(bare, units, strict=True)) if len(units) == len(bare) else {}
    return tuple(each._replace(unit=unit_of.get(i, each.unit)) for i, each in enumerate(columns))


@lru_cache(maxsize=2048)  # teams repeat their headings
def _of_line(line: str) -> list[Heading]:
    if len(line) > _LONGEST_HEADER or _PROSE.search(line) or len(found := _headings(line)) < 2:
        return []
    if line.count("|") > 1:
        return [_of_cell(cell.strip()) for cell in line.replace("||", "|").strip("|").split("|")]
    is_prose = len(_WORD.findall(_HEADING.sub("", line))) >= len(found)
    return [] if is_prose or {each.kind for each in found} <= {"objects", "other"} else found


def read_header(lines: list[str]) -> tuple[int, tuple[Heading, ...]]:
    """Among the lines above a table's first row, the index of the headings, and those; or none."""
    found = list(map(_of_line, lines))
    index = max(range(len(lines)), key=lambda each: len(found[each]))
    columns = found[index]
    if not any(each.kind in MAGNITUDES for each in columns):  # the rest may be on the next line
        columns = columns + [each for below in found[index + 1 :] for each in below]
    return index, _with_units(columns, " ".join(lines[index + 1 :])) if columns else ()
