"""When a team saw the burst."""

import re
from itertools import islice
from math import floor, isnan, nan

from grbz_infer.bursts.names import named_day
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.times import CLOCK, MONTHS, day_fraction, mjd_of_day

_MONTH = rf"({'|'.join(MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_CLOCK = re.compile(rf"(?<![\d:+])(?=(?:[01]\d|2[0-3]):\d\d:){CLOCK}")
# "At 21:01:28 UT", "at 2031-02-14T21:01:28", or Konus-Wind's "T0=75688.2 s UT (21:01:28.2)".
_LEADS_TO_CLOCK = re.compile(
    r"(?:(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?:t| | at |, )"
    r"|\bat (?:approximately )?|around |\d ?s? ?ut,? ?\(|t0 ?= ?)$"
)
_DAY_FIRST = re.compile(rf" ?\(?(?:utc?)?\)?,? on (?:the )?{_DAY} (?:of )?{_MONTH},? (\d{{4}})")
_SEES_IT = re.compile(r"trigger|detect|onset|located|discover|found a|t0 ?[=:]|\bstart(?:s|ed)? at")
_IS_ANOTHER_TIME = re.compile(
    r"observing|observations? (?:\S+ )?(?:began|start)|follow-up|fxt|slew"
)
_NEARBY = 80
_CLOCK_ERROR = 0.01  # days


def find_trigger_time(circular: Circular, name: str) -> float | None:
    """The MJD of the first time of day at which something is said to have been seen.

    The gamma-ray teams give it before any other time, so their later ones are follow-ups'.
    """
    clocks = filter(None, (_CLOCK.search(e.lower) for e in circular.sentences if ":" in e.text))
    tried = islice(clocks, 1 if circular.team.gives_gamma_rays else None)
    return next(filter(None, (_time(clock, name, circular.sent) for clock in tried)), None)


def _time(clock: re.Match[str], name: str, sent: float | None) -> float | None:
    text, start = clock.string, max(clock.start() - _NEARBY, 0)
    lead = _LEADS_TO_CLOCK.search(text, start, clock.start())
    if not lead or not _SEES_IT.search(text) or _IS_ANOTHER_TIME.search(text, start, lead.end()):
        return None
    if text.startswith(" to ", clock.end()):  # a span that was searched
        return None
    fraction = day_fraction(clock)
    days = {_stated_day(lead, clock), named_day(name.removeprefix("EP")[:10])}
    days = {day for day in days if not isnan(day)}
    if not days and sent:  # a trigger without a name is announced within the day
        days = {floor(sent + _CLOCK_ERROR - fraction)}
    if len(days) != 1:
        return None
    time = days.pop() + fraction
    return None if sent and time > sent + _CLOCK_ERROR else time


def _stated_day(lead: re.Match[str], clock: re.Match[str]) -> float:
    if lead["year"]:
        year, month, day = map(int, lead.groups())
    elif written := _DAY_FIRST.match(clock.string, clock.end()):
        year, month, day = int(written[3]), MONTHS.index(written[2]) + 1, int(written[1])
    else:
        return nan
    return mjd_of_day(year, month, day)
