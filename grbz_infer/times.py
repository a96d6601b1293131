"""Dates, times of day and units of time. A moment is an MJD in UTC, and a duration is seconds."""

import re
from datetime import UTC, date, datetime, timedelta
from math import nan

MINUTE, HOUR, DAY = 60.0, 3600.0, 86_400.0
JD_OF_MJD_ZERO = 2_400_000.5
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
SECONDS_IN = {
    spelling: seconds
    for spellings, seconds in (
        ("ms msec msecs millisecond milliseconds", 1e-3),
        ("s sec secs second seconds", 1.0),
        ("ks ksec", 1e3),
        ("m mn min mins minute minutes", MINUTE),
        ("h hs hr hrs hour hours", HOUR),
        ("d day days", DAY),
    )
    for spelling in spellings.split()
}
"""Each unit of time, in lower case."""

CLOCK = (
    r"(?P<hour>[012]?\d):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d{1,9})?))?(?![\d:])"
    r"(?: ?(?P<half>[apAP])[mM]\b)?"
)
"""A pattern for `21:43:22.5`, `21:43` and `9:43 pm`, but not `45:45:14`."""

_MJD_ZERO = datetime(1858, 11, 17, tzinfo=UTC)
_FIRST_YEAR = 67  # Vela's first burst


def mjd_of(moment: datetime) -> float:
    """A moment without a zone is in UTC."""
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _MJD_ZERO) / timedelta(days=1)


def mjd_now() -> float:
    """The present."""
    return mjd_of(datetime.now(UTC))


def mjd_of_day(year: int, month: int, day: int) -> float:
    """The start of a day; NaN if there is no such day. The year may have two digits."""
    if year < 100:
        year += 1900 if year >= _FIRST_YEAR else 2000
    try:
        return date(year, month, day).toordinal() - _MJD_ZERO.toordinal()
    except ValueError:
        return nan


def mjd_of_unix(seconds: float) -> float:
    """From the seconds since 1970."""
    return mjd_of_day(1970, 1, 1) + seconds / DAY


def moment_of(mjd: float) -> datetime:
    """The inverse of `mjd_of`, to the millisecond."""
    return _MJD_ZERO + timedelta(milliseconds=round(mjd * DAY * 1000))


def duration(hours: float) -> str:
    """In minutes, hours or days."""
    if hours < 2:
        return f"{60 * hours:.0f} min"
    return f"{hours:.1f} h" if hours < 72 else f"{hours / 24:.1f} d"


def day_fraction(clock: re.Match[str]) -> float:
    """A match of `CLOCK` as a fraction of the day; NaN if it is past midnight."""
    hours = int(clock["hour"])
    if clock["half"]:
        hours = hours % 12 + 12 * (clock["half"] in "pP")
    seconds = HOUR * hours + MINUTE * int(clock["minute"]) + float(clock["second"] or 0)
    return seconds / DAY if seconds < DAY else nan
