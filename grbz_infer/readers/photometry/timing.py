"""Each row's time since the trigger, or its date."""

import re
from datetime import datetime
from math import nan
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.bursts.fields import PLACE
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given, or_else
from grbz_infer.readers.photometry.columns import Columns
from grbz_infer.readers.tables.cells import is_missing, plain
from grbz_infer.readers.tables.headers import squeeze
from grbz_infer.readers.tables.meaning import Meaning
from grbz_infer.times import (
    CLOCK,
    DAY,
    JD_OF_MJD_ZERO,
    MONTHS,
    SECONDS_IN,
    day_fraction,
    mjd_of,
    mjd_of_day,
)

_MJDS = (50_000.0, 70_000.0)  # 1995 to 2050
_MONTH = 30
_NOT_SECONDS = 15.0  # no telescope has taken half of a burst's points by then
_SURELY_DAYS = 0.1  # as hours, the first point would be within six minutes
_CLOCK = re.compile(rf"{CLOCK} ?(?:UTC?|Z)?")
_DATE = re.compile(
    rf"(?i)(?P<year>\d{{4}})[-/. ]+(?:(?P<month>\d\d?)|(?P<name>{'|'.join(MONTHS)})[a-z]*)[-/. ]+"
    rf"(?P<day>\d\d?)(?P<fraction>\.\d+)?(?:[T_, ]+{CLOCK})? ?(?:UTC?|Z)?"
)
_DAY_FIRST = re.compile(r"(?i)^(\d\d?)[-. ]((?<=\.)\d\d?|[a-z]{3,9})[-. ](\d{4})")
_WITH_UNIT = re.compile(r"([-+]?\d*\.?\d+) ?([a-z]+)")
_SAYS_DATE = re.compile(r"[hb]?m?jd|utc?|date|isot?")
_SAYS_NOTHING = re.compile(r"(?i)since|after|from|post|the|burst|trigger|grb|t0|mid|middle|t")


class Times(NamedTuple):
    """Of each row; NaN where it has none."""

    time: Floats
    mjd: Floats
    otherwise: str = ""
    """If the dates were told by their values alone: the option that reads them as seconds."""


def date_in(text: str) -> float:
    """The MJD of `2031-03-01T12:00:05` or `2031 Mar 1.5`; NaN for anything else, or a bare day."""
    text = _DAY_FIRST.sub(r"\3 \2 \1", plain(text))
    if (match := _DATE.fullmatch(text)) and (match["hour"] or match["fraction"]):
        month = MONTHS.index(match["name"].lower()) + 1 if match["name"] else int(match["month"])
        day = mjd_of_day(int(match["year"]), month, int(match["day"]))
        return day + (day_fraction(match) if match["hour"] else float(match["fraction"]))
    try:
        return mjd_of(datetime.fromisoformat(text)) if ":" in text else nan
    except ValueError:
        return nan


def read_trigger(value: object) -> float:
    """The MJD of a trigger time that the user gives."""
    if hasattr(value, "utc"):  # astropy's Time
        value = value.utc.mjd
    try:
        mjd = float(str(value))
    except ValueError:
        mjd = date_in(str(value))
    mjd -= JD_OF_MJD_ZERO * (mjd > JD_OF_MJD_ZERO)
    earliest, latest = PLACE["trigger_time"].valid
    if not earliest < mjd < latest:
        raise InputError(f"--trigger-time takes an MJD or 2031-03-01T12:00:05, not {value!r}")
    return mjd


def _seconds_in(unit: str) -> float:
    if unit.lower() not in SECONDS_IN and not is_missing(unit):
        raise InputError(f"time cannot be in {unit[:40]!r}; use s, min, h or d")
    return SECONDS_IN.get(unit.lower(), nan)


def _stated_unit(meaning: Meaning) -> tuple[float, bool]:
    """The seconds in the unit that is said of a column, and whether it is said to hold dates."""
    words = [word for unit in meaning.units for word in re.findall(r"\w+", unit.lower())]
    is_date = meaning.field == "mjd" or any(map(_SAYS_DATE.fullmatch, words))
    is_date |= meaning.field != "time" and "jd" in squeeze(meaning.column.header)
    words = [w for w in words if not (_SAYS_DATE.fullmatch(w) or _SAYS_NOTHING.fullmatch(w))]
    in_header = re.findall(r"[a-z]{3,}", meaning.column.header.lower())
    units = set(map(_seconds_in, words or [word for word in in_header if word in SECONDS_IN]))
    if len(units) > 1:
        raise InputError(f"column {meaning.column.header!r} has two units; correct one")
    return units.pop() if units else nan, is_date


def _from_text(columns: Columns, meaning: Meaning, clock: Meaning | None) -> Times | None:
    """Dates, perhaps with their times of day in another column, or cells such as `2.5 h`."""
    if columns.holds_numbers(meaning.column):
        return None
    stated, nothing = columns.peek(meaning.column).stated(), np.full(len(columns), nan)
    header = meaning.column.header
    with_units = (_WITH_UNIT.fullmatch(text) for text in stated)
    if stated and all(match and match[2] in SECONDS_IN for match in with_units):
        pairs = {t: _WITH_UNIT.findall(t)[0] for t in stated}
        seconds = {text: float(number) * SECONDS_IN[unit] for text, (number, unit) in pairs.items()}
        return Times(columns.labels(meaning).map(lambda text: seconds.get(text, nan)), nothing)
    if not any(re.search(r"\d[:/]\d|\d-\d+-\d|\d\.\d+\.\d|(?i:[a-z]{3})", text) for text in stated):
        return None
    dates = {text: date_in(text + " 00:00" * bool(clock)) for text in stated}
    for text in (text for text, mjd in dates.items() if mjd != mjd):
        raise InputError(
            f"{text[:40]!r} in column {header!r} is no date with a time of day; write it as "
            f"2031-03-01T12:00:05 or as an MJD, or add {meaning.option(field='ignore')}"
        )
    mjd = columns.labels(meaning).map(lambda text: dates.get(text, nan))
    fraction = columns.labels(clock).map(
        lambda text: day_fraction(match) if (match := _CLOCK.fullmatch(text)) else nan
    )
    return Times(nothing, mjd + fraction if clock else mjd)


def _is_vague(meaning: Meaning) -> bool:
    """Whether it may only number the nights, or be in days as well as in seconds."""
    is_said = meaning.column.chosen or meaning.units
    return not is_said and squeeze(meaning.column.header) in (
        "epoch",
        "phase",
        "delay",
        "deltat",
        "δt",
    )


def _read(
    columns: Columns, meaning: Meaning, usual: str, day: float, like: Meaning | None = None
) -> Times:
    """One column, in the unit of any that it is `like`. `day` is the burst's, if that is known."""
    if found := _from_text(columns, meaning, None):
        return found
    values, header = columns.numbers(meaning), meaning.column.header
    known, nothing = values[given(values)], np.broadcast_to(nan, len(values))
    if not len(known):
        return Times(nothing, nothing)
    unit, is_date = _stated_unit(like if like and not meaning.units else meaning)
    if unit != unit and not is_date:
        said = re.search(r"(?i)\b(days|hours|minutes|seconds)\b", meaning.column.description)
        own = columns.labels(columns.one("time_unit"))
        is_date = any(_SAYS_DATE.fullmatch(text.lower()) for text in own.texts)
        units = own.map(
            lambda text: nan if _SAYS_DATE.fullmatch(text.lower()) else _seconds_in(text)
        )
        unit = or_else(units, _seconds_in(said[1] if said else usual))
    is_bare = not is_date and bool(np.isnan(unit).all())
    may_be_date = is_date or is_bare or bool(np.all(unit == DAY))
    low, high = known.min(), known.max()
    if may_be_date and _MJDS[0] < low - JD_OF_MJD_ZERO and high - JD_OF_MJD_ZERO < _MJDS[1]:
        return Times(nothing, values - JD_OF_MJD_ZERO)
    if may_be_date and _MJDS[0] < low and high < _MJDS[1]:
        # So many seconds are 14 to 19 hours, which nobody writes to a hundredth of a second.
        step = 1 if 0 < high - low < _MONTH else 0.1
        is_fine = (abs(known - np.round(known / step) * step) > 1e-5).any()
        if not is_bare or is_fine or abs(low - day) < _MONTH:
            return Times(nothing, values, meaning.option("s") * is_bare)
    elif is_date:
        raise InputError(
            f"column {header!r} has {low if low < _MJDS[0] else high:g}, which is no MJD or Julian "
            f"date; if it is days since the trigger, add {meaning.option('d', 'time')}, or else "
            f"{meaning.option(field='ignore')}"
        )
    if is_bare and _is_vague(meaning):
        raise InputError(
            f"column {header!r} may hold the points' times; give the unit, as with "
            f"{meaning.option('d')}, or add {meaning.option(field='ignore')}"
        )
    if is_bare and 2 * ((later := known[known > 0]) < _NOT_SECONDS).sum() > len(later):
        if later.min() >= _SURELY_DAYS:
            raise InputError(
                f"column {header!r} has no unit, and is too early for seconds; add "
                f"{meaning.option('d')}, {meaning.option('h')} or {meaning.option('s')}"
            )
        columns.notes.append(f"{header!r} was taken as days; for hours add {meaning.option('h')}")
        unit = DAY
    return Times(values * or_else(unit, 1.0), nothing)


def _is_clock(columns: Columns, meaning: Meaning) -> bool:
    is_text = not columns.holds_numbers(meaning.column)
    stated = columns.peek(meaning.column).stated() if is_text else []
    return bool(stated) and all(map(_CLOCK.fullmatch, stated))


def _middles(columns: Columns, usual: str, day: float) -> Times | None:
    """From the exposures' starts, with their ends or their lengths."""
    start, stop = columns.one("start"), columns.one("stop")
    if not start:
        return None
    first = _read(columns, start, usual, day)
    if stop:
        last = _read(columns, stop, usual, day, like=start)
        time, mjd = (or_else((a + b) / 2, a) for a, b in zip(first[:2], last[:2], strict=True))
        return Times(time, mjd, first.otherwise)
    half: Floats | float = 0.0
    if (length := columns.one("exposure")) and not any(
        "x" in text.lower() for text in columns.peek(length.column).texts
    ):
        half = or_else(columns.numbers(length) * or_else(_stated_unit(length)[0], 1.0) / 2, 0.0)
    return Times(first.time + half, first.mjd + half / DAY, first.otherwise)


def read_times(columns: Columns, usual: str, day: float) -> Times:
    """Times since the trigger outrank dates. `usual` is the unit that the remarks give."""
    meanings = [*columns.all("time"), *columns.all("mjd")]
    meanings = [each for each in meanings if each.column.chosen] or meanings
    meanings = [each for each in meanings if not _is_vague(each)] or meanings
    clocks = [each for each in meanings if _is_clock(columns, each)]
    found: list[tuple[Meaning, Times]] = []
    for meaning in (each for each in meanings if not any(each is clock for clock in clocks)):
        is_spare = meaning.field == "mjd" and not meaning.column.chosen
        if is_spare and any((given(t.mjd) | (t.time != 0) & given(t.time)).all() for _, t in found):
            continue
        joined = _from_text(columns, meaning, clocks[0]) if clocks else None
        found.append((meaning, joined or _read(columns, meaning, usual, day)))
    time = mjd = np.full(len(columns), nan)
    if not found:
        if clocks:
            raise InputError(f"column {clocks[0].column.header!r} has no dates; add a column date")
        return _middles(columns, usual, day) or Times(time, mjd)
    for meaning, own in found:
        if (abs(own.time - time) > 0.05 * time + 0.01 * DAY).any():
            columns.one("time", [found[0][0], meaning])
        time, mjd = or_else(time, own.time), or_else(mjd, own.mjd)
    if given(mjd).all() and (time == 0).any() and not (time < 0).any():
        columns.notes.append("its dates were used, as its times count from its first point")
        time = np.full(len(columns), nan)
    return Times(time, mjd, "".join(own.otherwise for _, own in found[:1]))
