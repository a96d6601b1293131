"""When and where a team saw the burst."""

import re
from math import floor, isnan, nan

from grbz_infer.bursts.names import named_day
from grbz_infer.times import CLOCK, MONTHS, day_fraction, mjd_of_day

_MONTH = rf"({'|'.join(MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_CLOCK = re.compile(rf"(?<![\d:+])(?=(?:[01]\d|2[0-3]):\d\d:){CLOCK}")
# "At 21:01:28 UT", "at 2031-02-14T21:01:28", or Konus-Wind's "T0=75688.2 s UT (21:01:28.2)".
_LEADS_TO_CLOCK = re.compile(
    r"(?:(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?:t| | at )"
    r"|\bat (?:approximately )?|\d ?s? ?ut,? ?\(|t0 ?= ?)$"
)
_DAY_FIRST = re.compile(rf" ?\(?(?:utc?)?\)?,? on (?:the )?{_DAY} (?:of )?{_MONTH},? (\d{{4}})")
_SEES_IT = re.compile(
    r"trigger|detect|onset|located|discover|found a|t0=|transient (?:\S{1,6} )?started"
)
_IS_ANOTHER_TIME = re.compile(r"observing|observations? (?:\S+ )?(?:began|start)|follow-up|slew")
_NEARBY = 80
_CLOCK_ERROR = 0.01  # days

_ANGLE = r"\d{1,3}\.\d{1,9}+(?![hms:'])"
_EPOCH = r"(?: ?\(j2000(?:\.0)?\))?"
_DEC = rf"decl?\.?{_EPOCH}"
_DEGREES = r"(?: ?d(?:eg(?:rees)?)?\b\.?)?"
# "RA, Dec 332.883, -32.721", or "R.A. = 110.3 deg, Dec = 42.0".
_POSITION = re.compile(
    rf"\br\.?a\.?{_EPOCH}(?P<both>, ?{_DEC})?\)?[ =:(]{{1,4}}\+?(?P<ra>{_ANGLE}){_DEGREES}"
    rf"(?(both),? ?|[,;]? ?(?:and )?{_DEC}[ =:]{{1,3}})(?P<dec>(?:[-+] ?)?{_ANGLE})"
)


def find_trigger_time(sentences: list[str], name: str, sent: float | None) -> float | None:
    """The MJD of the first time of day at which something is said to have been seen."""
    for text in sentences:
        if ":" not in text or not (clock := _CLOCK.search(text)):
            continue
        start = max(clock.start() - _NEARBY, 0)
        lead = _LEADS_TO_CLOCK.search(text, start, clock.start())
        if (
            not lead
            or not _SEES_IT.search(text)
            or _IS_ANOTHER_TIME.search(text, start, lead.end())
        ):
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
    return None


def _stated_day(lead: re.Match[str], clock: re.Match[str]) -> float:
    if lead["year"]:
        year, month, day = map(int, lead.groups())
    elif written := _DAY_FIRST.match(clock.string, clock.end()):
        year, month, day = int(written[3]), MONTHS.index(written[2]) + 1, int(written[1])
    else:
        return nan
    return mjd_of_day(year, month, day)


def find_position(body: str) -> dict[str, float]:
    """The first position that is given in degrees."""
    if match := _POSITION.search(body):
        ra, dec = float(match["ra"]), float(match["dec"].replace(" ", ""))
        if ra <= 360 and abs(dec) <= 90:
            return {"ra": ra, "dec": dec}
    return {}
