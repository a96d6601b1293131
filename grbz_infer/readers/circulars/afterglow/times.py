"""When an observation was made: the time since the trigger, and the date."""

import re
from math import isnan, nan
from typing import NamedTuple

from grbz_infer.times import (
    CLOCK,
    JD_OF_MJD_ZERO,
    MONTHS,
    SECONDS_IN,
    day_fraction,
    mjd_of_day,
    moment_of,
)

_LONGEST_FOLLOW_UP = 300  # days

NUMBER = r"\d{1,7}(?:\.\d{1,12})?"
UNIT = (
    r"(?:s(?:ec(?:ond)?s?)?|ks(?:ec)?|m(?:in(?:ute)?s?|n)?|h(?:(?:ou)?rs?|s)?|d(?:ays?)?)(?![a-z])"
)
"""`hrs`, but not the start of `images`."""
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
DATE = (
    r"(?:(?:19|20)\d\d[-/.](?P<month>[01]?\d)[-/. ](?P<day>[0-3]?\d(?:\.\d{1,6})?)(?![\d:])"
    rf"|(?P<day_first>[0-3]?\d)(?:st|nd|rd|th)?[- ](?:of )?(?P<month_second>{_MONTH})"
    rf"(?! ?\d\d?\b(?!:))"
    rf"|(?P<month_first>{_MONTH}),?[- ]?(?P<day_second>[0-3]?\d(?:\.\d{{1,6}})?)(?![\d:]))"
)
"""`2025-04-20`, `13 October` and `Mar 24.86`, but not `Dec = 12:30`. The burst gives the year."""

_TRIGGER = r"(?:burst|trigg?er|GRB|event|onset|explosion|T_?[0ob]\b|t_?0|detection)"
_SINCE_TRIGGER = (
    rf"(?:(?:after|since|from|post|following|past)[- ](?:the )?"
    rf"(?:[\w/-]{{2,16}} ){{0,2}}?{_TRIGGER}"
    r"|post-?burst)"
)
"""`after the Swift BAT trigger`, but not `after the notice`."""
_AMOUNT_FIRST = (
    rf"(?:(?P<first>{NUMBER}) ?(?P<first_unit>{UNIT})?\.? ?(?P<joint>to|-|--|and|until)? ?~? ?)??"
    rf"(?<![\d.:])(?P<amount>{NUMBER})[- ]?(?P<unit>{UNIT})\.?\)? {_SINCE_TRIGGER}"
)
"""`3.5 to 4.2 hours after the burst` and `2 h 10 min after the GRB`, but not `300 s exposure`."""
_ZERO = r"[Tt][_ ]?(?:[0ob]|GRB|trig)"
_ZERO_FIRST = (
    rf"(?:(?:{_ZERO}|T) ?\+|[Tt]_?(?:mid)? ?- ?{_ZERO} ?[=~]|(?:[dD]elta[ _]?|d)?[tT] ?[=~]"
    rf"|GRB ?\+) ?~? ?"
    rf"(?P<offset>{NUMBER}) ?(?P<offset_unit>{UNIT})"
    rf"(?: to {_ZERO} ?\+ ?(?P<until>{NUMBER}) ?(?P<until_unit>{UNIT}))?"
)
"""`T0+26s` and `t-t0 = 8.6 h`, but not `T0 = 12:00`."""
_ELAPSED = re.compile(rf"(?<![\w.:])(?=[\dTtdDG])(?:{_ZERO_FIRST}|{_AMOUNT_FIRST})")
_AT = re.compile(rf" at ~? ?({NUMBER}) ?({UNIT})(?=,| and )")
_DATE = re.compile(rf"(?<![\w.:])(?=[\dJFMASOND]){DATE}")
_CLOCK = re.compile(rf"(?<![\d:.+]){CLOCK}")
_TIME_OF_DAY = re.compile(
    rf"(?=\d\d?:)(?:(?<=time of )|(?<=UT )|(?<=UT\) )|(?<![\d:.+])(?=[\d:.]{{4,12}} ?\(?UT)){CLOCK}"
)
"""`02:20 UT`, but not a right ascension."""
_MJD = re.compile(r"MJD ?[=:~]? ?([56]\d{4}\.\d{1,8})")
_BURST_DAY = re.compile(r"(?:GRB|EP|XRF|sb)[ _-]?(\d\d)([01]\d)([0-3]\d)")
_OF_THE_TRIGGER = re.compile(
    r"(?:triggered|detected (?:by|at|on)|discovered|occurred|trigger time|T_?[0b] ?[=:(]|burst at)"
    r"(?:(?!observ|start|began|imag)[^;]){0,70}$"
)
_NEAR_DATE = 32  # characters between a date and its time of day


class Mention(NamedTuple):
    """A time, and where in a sentence it stands."""

    at: int
    value: float


def seconds(amount: str, unit: str) -> float:
    """An amount of time in seconds."""
    return float(amount) * SECONDS_IN[unit.lower()]


def burst_day(text: str) -> float:
    """The MJD at which the first named burst's day began."""
    if not (name := _BURST_DAY.search(text)):
        return nan
    return mjd_of_day(*map(int, name.groups()))


def after_burst(mjd: float, day: float) -> float:
    """An MJD or a Julian date as an MJD, if a follow-up of that day's burst could have it."""
    mjd = mjd - JD_OF_MJD_ZERO if mjd > JD_OF_MJD_ZERO else mjd
    return mjd if day <= mjd < day + _LONGEST_FOLLOW_UP else nan


def date_mjd(written: re.Match[str], day: float) -> float:
    """A match of `DATE`, in the year that puts it after the burst."""
    if isnan(day):
        return nan
    name = written["month_first"] or written["month_second"]
    month = MONTHS.index(name[:3].lower()) + 1 if name else int(written["month"])
    whole, fraction = divmod(
        float(written["day"] or written["day_first"] or written["day_second"]), 1
    )
    burst = moment_of(day)
    return after_burst(
        mjd_of_day(burst.year + (month < burst.month), month, int(whole)) + fraction, day
    )


def elapsed_times(sentence: str) -> list[Mention]:
    """The times since the trigger. An interval counts as its middle."""
    found = []
    for match in _ELAPSED.finditer(sentence):
        if match["offset"]:
            time = seconds(match["offset"], match["offset_unit"])
            if match["until"]:
                time = (time + seconds(match["until"], match["until_unit"])) / 2
        else:
            time = seconds(match["amount"], match["unit"])
            if match["first"]:
                first = seconds(match["first"], match["first_unit"] or match["unit"])
                if match["first_unit"] and first > time:
                    time += first
                elif match["joint"] and first < time:
                    time = (first + time) / 2
        found.append(Mention(match.start(), time))
    if found:  # of several times, only the last may be said to be after the trigger
        earlier = _AT.finditer(sentence, 0, found[-1].at)
        known = {each.at for each in found}
        found += [
            Mention(m.start(1), seconds(m[1], m[2])) for m in earlier if m.start(1) not in known
        ]
    return sorted(found)


def clock_times(sentence: str) -> list[Mention]:
    """The times of day, other than the trigger's."""
    return [
        Mention(match.start(), day_fraction(match))
        for match in _TIME_OF_DAY.finditer(sentence)
        if not _OF_THE_TRIGGER.search(sentence[max(match.start() - 90, 0) : match.start()])
    ]


def absolute_times(sentence: str, day: float) -> list[Mention]:
    """The MJDs that are given to better than a day, other than the trigger's."""
    found = [Mention(m.start(), after_burst(float(m[1]), day)) for m in _MJD.finditer(sentence)]
    for written in _DATE.finditer(sentence):
        at, mjd = written.start(), date_mjd(written, day)
        if mjd % 1 == 0:
            clock = _CLOCK.search(sentence, written.end(), written.end() + _NEAR_DATE)
            earlier = _CLOCK.search(sentence, max(at - _NEAR_DATE, 0), at)
            if earlier and not (clock and clock.start() - written.end() < 6):
                clock = earlier
            mjd += day_fraction(clock) if clock else nan
        if not _OF_THE_TRIGGER.search(sentence[max(at - 90, 0) : at]):
            found.append(Mention(at, mjd))
    return sorted(each for each in found if not isnan(each.value))
