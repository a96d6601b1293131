"""Cells to numbers, as people and spreadsheets write them."""

import re
from collections.abc import Sequence
from math import nan
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Each, Floats, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import FIELDS, LIMITS, SHORT_T90, UVOT_LIMITS, UVOT_MAGNITUDES
from grbz_infer.errors import InputError
from grbz_infer.readers.tables.table import Cells, RawColumn, cell_list, cell_text

_MISSING_TEXT = frozenset(
    {"", "-", "--", "---", "...", "?", "n/a", "#n/a", "na", "n.a.", "nan", "null", "none"}
    | {"cdots", "sdotsdotsdot", "ellipsis", "nodata", "⋯"}
)
_MISSING_NUMBERS = (-99.0, -999.0, -9999.0)
_UNKNOWN_REDSHIFTS = (0.0, -1.0, 99.0)
_SEEN = 1000
_LONGEST_NUMBER = 80

PLAIN_SIGNS = str.maketrans("−–—‐‑×⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹\xa0\u202f\u2009", "-----x-+0123456789   ")
_SIZE = r"(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?"
_NUMBER = rf"[-+]?{_SIZE}"
_VALUE = re.compile(rf"[~≈]? ?({_NUMBER})(?: ?(?:±|\+/?-) ?({_NUMBER}))?")
# 310 +20 -15, 310^{+20}_{-15} and -0.9(-0.1, +0.2), once their brackets are spaces.
_UNEQUAL = re.compile(
    rf"({_NUMBER}) *(?:\+ *({_SIZE})[ ,/]*- *({_SIZE})|- *({_SIZE})[ ,/]*\+ *({_SIZE}))"
)
_SHARED_POWER = re.compile(r"(.*[-+±].*[ )}])(e[-+]?\d+)")
_LIMIT = re.compile(r"([<>≤≥≲≳])[=~]? ?(.+)")
_TIMES_TEN = re.compile(r" ?[x*] ?10(?:\^|\*\*|(?=[-+]))[({]?([-+]?\d+)[)}]?")
_Z = r"(\d+(?:[.,]\d+)?)"
_ONE_LIMIT = re.compile(rf"z? ?([<>≤≥≲≳])[=~]? ?{_Z}")
_ONE_REDSHIFT = re.compile(rf"([^\d<>-]*(?:-z)?){_Z}([^\d<>]*)")
_DOUBT = re.compile(r"\?|tentative|possib|probab|likely|uncertain|doubt|candidate|putative")
_KIND_OF_MARK = {"p": marks.PHOTOMETRIC, "ph": marks.PHOTOMETRIC, "host": marks.HOST}
_TWO_LIMITS = re.compile(rf"{_Z} ?(?:<=? ?z ?<=?|-|to) ?{_Z}")

# A mark before exactly three digits may be a decimal mark or may group thousands.
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in "., "}
_DECIMAL = {
    mark: re.compile(rf"[-+]?(?:\d*|\d{{1,3}}(?:[\{other} ]\d{{3}})+)\{mark}\d+(?:e[-+]?\d+)?")
    for mark, other in (".,", ",.")
}


class Numbers(NamedTuple):
    """A column's values, with NaN for missing and for unreadable cells."""

    values: NDArray[Any]
    unreadable: Mask | None = None
    errors: Floats | None = None
    """From cells such as `24.7 +/- 1.2`."""


def plain(text: str) -> str:
    """Text with ASCII in place of superscripts, wide forms, odd spaces and minus signs."""
    return normalize("NFKC", text).translate(PLAIN_SIGNS).strip()


def _tidy(cell: str) -> str:
    return plain(cell).lower().replace("+or-", "±")  # as the AAS journals' text tables have it


def is_missing(cell: str) -> bool:
    """Whether the text is empty, or a mark for a missing value."""
    text = cell.lower() if cell.isascii() else _tidy(cell)
    return text in _MISSING_TEXT or text.removesuffix(".0") in ("-99", "-999", "-9999")


def parse_cell(cell: str, decimal_mark: str = ".") -> tuple[float, float] | None:
    """A cell's value and error, each NaN if missing; None if it is not a number."""
    text = _tidy(cell)
    if text in _MISSING_TEXT:
        return nan, nan
    if len(text) > _LONGEST_NUMBER:
        return None
    group_mark = "," if decimal_mark == "." else "."
    if any(
        f.fullmatch(text) for f in (_GROUPED[group_mark], _GROUPED[" "], _DECIMAL[decimal_mark])
    ):
        text = text.replace(group_mark, "").replace(" ", "")
    text, power = _TIMES_TEN.sub(r"e\1", text.replace(decimal_mark, ".")), ""
    if shared := _SHARED_POWER.fullmatch(text):
        text, power = shared.groups()
    bare = " ".join(re.sub(r"[()^_{}]", " ", text).split())
    if not (match := _UNEQUAL.fullmatch(bare) or _VALUE.fullmatch(bare if power else text)):
        return None
    value, *errors = (group.replace("d", "e") for group in match.groups() if group)
    if "e" in "".join(errors) and "e" not in value:  # 1.1 +/- 0.2e-5 may or may not share it
        return None
    scale = float(f"1{power}")
    error = sum(map(float, errors)) / len(errors) if errors else nan
    return (nan if float(value) in _MISSING_NUMBERS else float(value) * scale), error * scale


def find_decimal_mark(columns: Sequence[RawColumn]) -> str:
    """The decimal mark of a table's numeric columns. Refuses to guess at `1,234`."""
    texts = {}
    for column in columns:
        cells = column.fetch()
        if (
            isinstance(cells, np.ndarray)
            and cells.dtype.kind == "S"
            and b"," not in cells.tobytes()
        ):
            texts[column.header] = np.unique(cells[:_SEEN]).tolist()
        elif not isinstance(cells, np.ndarray) or cells.dtype.kind in "OUS":
            texts[column.header] = cell_list(cells)
    if not any("," in _joined(cells) for cells in texts.values()):
        return "."
    certain: set[str] = set()
    doubtful: dict[str, tuple[str, str]] = {}
    for header, cells in texts.items():
        own, grouped = set[str](), dict[str, tuple[str, str]]()
        for text in (_tidy(cell_text(cell)) for cell in cells if isinstance(cell, str | bytes)):
            for mark in ".,":
                if mark not in text:
                    continue
                if _GROUPED[mark].fullmatch(text):
                    grouped.setdefault(mark, (header, text))
                elif mark not in own and _DECIMAL[mark].fullmatch(text):
                    own.add(mark + "e" * (mark == "." and "e" in text))
        certain |= own
        # A column's other decimal points vouch for its 1.234.
        doubtful = {m: cell for m, cell in grouped.items() if m == "," or m not in own} | doubtful
    # Among decimal commas, 1.1e-5 is often left with its point, so that is weaker evidence.
    certain = certain - {".e"} or {"." for _ in certain}
    if certain == {"."} or not ("," in certain or "," in doubtful):
        return "."
    # A mark is in doubt unless it is the only decimal mark. With no evidence, a point is that.
    decimal = certain or {"."}
    rivals = (mark for mark in ",." if decimal != {mark})
    if unsettled := next((doubtful[mark] for mark in rivals if mark in doubtful), None):
        raise InputError(
            f"{unsettled[1]!r} in column {unsettled[0]!r} may be a decimal or a number of "
            "thousands; write the numbers with a decimal point and no grouping"
        )
    return "," if certain == {","} else "."


def _joined(cells: Sequence[Any]) -> str:
    try:
        return "".join(cells)
    except TypeError:
        return "".join(cell_text(cell) for cell in cells if isinstance(cell, str | bytes))


def to_numbers(cells: Cells, decimal_mark: str = ".") -> Numbers:
    """A column as floats."""
    if isinstance(cells, np.ndarray) and cells.ndim != 1:
        if cells.size != len(cells):
            return Numbers(np.full(len(cells), nan), np.ones(len(cells), bool))
        cells = cells.reshape(-1)
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
        single = cells.dtype.kind == "f" and cells.dtype.itemsize == 4
        values = np.ma.filled(cells.astype(np.float32 if single else np.float64), nan)
        numbers = Numbers(values)
    else:
        numbers = _parse_cells(cell_list(cells), decimal_mark)
    if np.any(numbers.values <= max(_MISSING_NUMBERS)):
        numbers.values[means_unknown("", numbers.values)] = nan
    return numbers


def _parse_cells(cells: Sequence[Any], decimal_mark: str) -> Numbers:
    values = [nan] * len(cells)
    odd: list[int] = []
    for row, cell in enumerate(cells):
        if cell is None or cell == "":
            continue
        try:
            if cell is True or cell is False:
                raise TypeError
            # A point is a decimal point unless `find_decimal_mark` found that it cannot be.
            values[row] = float(cell)
        except (TypeError, ValueError, OverflowError):
            odd.append(row)
    numbers = np.array(values, dtype=np.float64)
    if not odd:
        return Numbers(numbers)
    unreadable, errors = np.zeros(len(cells), bool), np.full(len(cells), nan)
    parsed: dict[str, tuple[float, float] | None] = {}
    for row in odd:
        text = cell_text(cells[row])
        if text not in parsed:
            parsed[text] = parse_lone_cell(text, decimal_mark)
        if pair := parsed[text]:
            numbers[row], errors[row] = pair
        else:
            unreadable[row] = True
    has_errors = not np.isnan(errors).all()
    return Numbers(
        numbers, unreadable if unreadable.any() else None, errors if has_errors else None
    )


def parse_lone_cell(text: str, decimal_mark: str = ".") -> tuple[float, float] | None:
    """`parse_cell`, or else `24,7` among decimal points, which can mean only one thing."""
    if pair := parse_cell(text, decimal_mark):
        return pair
    parts = (part.strip() for part in re.split(r"±|\+/?-", _tidy(text[:_LONGEST_NUMBER])))
    is_plain = all(part.isdigit() or _DECIMAL[","].fullmatch(part) for part in parts)
    return parse_cell(text, ",") if is_plain else None


def means_unknown(field: str, value: Each) -> Each:
    """Whether the number is one that lists write for a missing value."""
    if field in ("redshift", "z_reported", *LIMITS):
        return np.isin(value, _UNKNOWN_REDSHIFTS) | (value < -9)
    return np.isin(value, _MISSING_NUMBERS) if np.ndim(value) else value in _MISSING_NUMBERS


def limit_in(field: str, cell: str, factor: float = 1.0) -> dict[str, float] | None:
    """The fields that a cell such as `>20.1` gives; None if the field cannot take a limit.

    `factor` takes a T90 to seconds.
    """
    if field == "redshift":
        return redshift_limits(cell) or reported_redshift(cell)
    if field == "z_reported":
        return reported_redshift(cell) or reported_redshift(f"{cell}?")
    match = _LIMIT.fullmatch(_tidy(cell[:_LONGEST_NUMBER]))
    if not match or not (pair := parse_lone_cell(match[2])):
        return None
    if field in (*UVOT_MAGNITUDES, *UVOT_LIMITS) and match[1] in ">≥≳":
        return {field.removesuffix("_limit") + "_limit": pair[0]}
    if field == "t90":
        # p(z) depends only weakly on T90, so a limit serves if it settles long against short.
        t90, is_lower = pair[0] * factor, match[1] in ">≥≳"
        is_settled = t90 > SHORT_T90 if is_lower else t90 <= SHORT_T90
        return {field: t90, marks.CONVERTED: 1.0, marks.ROUGH[field]: 1.0} if is_settled else {}
    if field == LIMITS[match[1] in "<≤≲"]:
        return {field: pair[0]}
    return {} if field.endswith(("alpha", "beta", "epeak", "_iso", "_err")) else None


def redshift_limits(cell: str) -> dict[str, float]:
    """`z_min` or `z_max` from `>5` or `<2.3`, and both from `1.8-2.8`. Neither from `1.2?`."""
    text = _tidy(cell[:_LONGEST_NUMBER])
    if match := _ONE_LIMIT.fullmatch(text):
        return {LIMITS[match[1] in "<≤≲"]: float(match[2].replace(",", "."))}
    if match := _TWO_LIMITS.fullmatch(text):
        low, high = (float(number.replace(",", ".")) for number in match.groups())
        return {"z_min": low, "z_max": high} if low < high else {}
    return {}


def reported_kind(words: str) -> int | None:
    """The place in `REPORTED_KINDS` that some words give a redshift; None if they cast no doubt."""
    if "phot" in (words := words.lower()):
        return marks.PHOTOMETRIC
    if not _DOUBT.search(words):
        return None
    return marks.HOST if "host" in words else marks.TENTATIVE


def reported_redshift(cell: str) -> dict[str, float]:
    """`z_reported` and its kind, from a cell such as `1.2?` or `4.3 (phot)`."""
    match = _ONE_REDSHIFT.fullmatch(_tidy(cell[:_LONGEST_NUMBER]))
    if not match or means_unknown("redshift", z := float(match[2].replace(",", "."))):
        return {}
    words = (match[1] + match[3]).strip("() ")
    kind = _KIND_OF_MARK.get(words, reported_kind(words))
    is_possible = z < FIELDS["z_reported"].valid[1]
    return (
        {"z_reported": z, marks.Z_REPORTED_KIND: kind} if kind is not None and is_possible else {}
    )
