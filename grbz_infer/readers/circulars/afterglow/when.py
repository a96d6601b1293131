"""When an observation was made: the time since the trigger, and the date."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import isnan, nan
from typing import NamedTuple

from grbz_infer.readers.circulars.afterglow import vocabulary as words
from grbz_infer.readers.circulars.afterglow.clauses import Clause, last_before
from grbz_infer.readers.circulars.afterglow.tokens import Token
from grbz_infer.times import (
    DAY,
    JD_OF_MJD_ZERO,
    MONTHS,
    SECONDS_IN,
    day_fraction,
    mjd_of_day,
    moment_of,
)

_LONGEST_FOLLOW_UP = 300  # days
_ONE_EPOCH = 2.0  # the largest ratio of two times that still describe one observation
_REACH = 10  # tokens between a phrase and the time that it speaks of
_UNTIL = frozenset({"to", "-", "--", "and", "until", "till"})
_ABOUT = words.any_of("~ = : ( ) . + about approximately around roughly of is was time")
_CLOSING = frozenset({"", ",", "respectively", "and", "to", "(", ";", ":"})
_EXPOSURE = frozenset({"exposure", "exposures", "integration"})
_COORDINATES = frozenset({"ra", "dec", "decl", "j2000", "coordinates", "<position>"})


class Timing(NamedTuple):
    """When a point was taken, in whichever ways the circular says."""

    time: float = nan
    """Seconds since the trigger."""
    mjd: float = nan
    clock: float = nan
    """The time of day, as a fraction."""

    @property
    def is_known(self) -> bool:
        """Whether it can be placed beside another circular's."""
        return not (isnan(self.time) and isnan(self.mjd))


class Mention(NamedTuple):
    """A time, and the token at which it stands."""

    at: int
    value: float
    is_middle: bool = False


def seconds(number: re.Match[str], unit: str) -> float:
    """A number token as a time. An interval counts as its middle."""
    amounts = [float(each.replace(",", "")) for each in number.group("amount", "until") if each]
    time = sum(amounts) / len(amounts) * SECONDS_IN.get(number["unit"] or unit, nan)
    return time if time < _LONGEST_FOLLOW_UP * DAY else nan


def mjd_at(token: Token, day: float) -> float:
    """A date, an MJD or a Julian date, if a follow-up of that day's burst could have it."""
    written, mjd = token.match, nan
    if token.kind == "number" and "." in written["amount"]:
        mjd = float(written["amount"])
        mjd -= JD_OF_MJD_ZERO * (mjd > JD_OF_MJD_ZERO)
    elif token.kind == "date" and not isnan(day):
        name = written["month_first"] or written["month_second"]
        month = MONTHS.index(name[:3].lower()) + 1 if name else int(written["month"])
        date = float(written["day"] or written["day_first"] or written["day_second"])
        burst = moment_of(day)
        mjd = mjd_of_day(burst.year + (month < burst.month), month, int(date)) + date % 1
    return mjd if day <= mjd < day + _LONGEST_FOLLOW_UP else nan


def _lead(clause: Clause, index: int) -> int:
    """The token before one, passing over such words as `about`."""
    index -= 1
    while index > 0 and clause.words[index] in _ABOUT:
        index -= 1
    return index


def _is_middle(clause: Clause, index: int) -> bool:
    cues = [cue for cue in clause.moments if cue.role == words.MIDDLE]
    return any(0 < index - cue.first <= _REACH for cue in cues)


def _is_a_list_of_times(clause: Clause, last: int) -> bool:
    """`2 and 3 h, respectively`, but not `exposures of 9 and 4 minutes, respectively`."""
    if "respectively" not in clause.words[last : last + 3]:
        return False
    first = last
    while first and (
        clause.tokens[first - 1].kind == "number" or clause.words[first - 1] in (",", "and")
    ):
        first -= 1
    lead = _lead(clause, first)
    return _EXPOSURE.isdisjoint(clause.words[lead - (clause.words[lead] == "times") : lead + 1])


def _elapsed(clause: Clause) -> Iterator[Mention]:
    """`3 to 4 h after the burst`, `T0+26s` and `a mid time of 2 h`, but not `a 300 s image`."""
    tokens = clause.tokens
    roles = {cue.first: cue.role for cue in clause.moments}
    timed = [
        i for i, t in enumerate(tokens) if t.kind == "number" and t.match["unit"] in SECONDS_IN
    ]
    for index in (at - 2 for at, role in roles.items() if role == words.SINCE and at > 1):
        if clause.words[index] in words.NUMERALS:  # `three hours after the burst`
            amount, name = clause.words[index : index + 2]
            yield Mention(index, words.NUMERALS[amount] * SECONDS_IN.get(name, nan))
    used = len(tokens)
    for index in reversed(timed):
        after, lead = index + 1, _lead(clause, index)
        while clause.words[after] in (".", ")"):
            after += 1
        is_bare = (
            clause.words[after] in _CLOSING or after > index + 1 or tokens[after].kind == "filter"
        )
        if index >= used or not (
            roles.get(after) == words.SINCE
            or tokens[lead].kind == "after"
            or (
                is_bare
                and (
                    clause.words[lead] in ("at", "@")
                    or _is_a_list_of_times(clause, index)
                    or roles.get(lead) == words.MIDDLE
                )
            )
        ):
            continue
        unit, used = tokens[index].match["unit"], index
        time = seconds(tokens[index].match, unit)
        lead = _lead(clause, lead) if tokens[lead].kind == "after" else lead
        if clause.words[lead] == "±" and tokens[lead - 1].kind == "number":
            time = seconds(tokens[lead - 1].match, unit)
        elif lead in timed and lead == index - 1 and seconds(tokens[lead].match, "") > time:
            time, used = time + seconds(tokens[lead].match, ""), lead  # 2 h 10 min
        elif clause.words[lead] in (",", "and") and "between" not in clause.words[:lead][-5:]:
            while clause.words[lead] in (",", "and") and lead - 1 in timed:
                yield Mention(used, time)
                used, time = lead - 1, seconds(tokens[lead - 1].match, unit)
                lead = _lead(clause, used)
        elif clause.words[lead] in _UNTIL and tokens[first := _lead(clause, lead)].kind == "number":
            start = seconds(tokens[first].match, unit)
            if start < time and not tokens[first].match["error"] and not _is_value(clause, first):
                time, used = (start + time) / 2, first
        yield Mention(used, time, used < index or _is_middle(clause, index))


def _is_value(clause: Clause, index: int) -> bool:
    """In `r = 19.0 and 3 hours after`, no interval starts at 19."""
    match = clause.tokens[index].match
    return bool(
        match["mag"] or match["sign"] or clause.tokens[_lead(clause, index)].kind == "filter"
    )


def _is_the_triggers(clause: Clause, index: int) -> bool:
    cue = last_before(clause.moments, index)
    if cue is None or cue.role != words.TRIGGER or index - cue.end > _REACH:
        return False
    between = pairwise(clause.tokens[cue.end : index])
    return not any(first.kind == "clock" and second.word == ")" for first, second in between)


def mentions(clause: Clause, day: float) -> tuple[list[Mention], ...]:
    """A sentence's times, in the order of `Timing`'s fields, and then its bare dates."""
    dated: list[Mention] = []
    days: list[Mention] = []
    clocks = []
    for index, token in enumerate(clause.tokens):
        if token.kind == "clock":
            near = clause.words[max(index - 7, 0) : index + 3]
            if _COORDINATES.isdisjoint(near) and not _is_the_triggers(clause, index):
                clocks.append(Mention(index, day_fraction(token.match), _is_middle(clause, index)))
        elif (mjd := mjd_at(token, day)) > 0 and not _is_the_triggers(clause, index):
            (dated if mjd % 1 else days).append(Mention(index, mjd, _is_middle(clause, index)))
    last = nan
    for clock in clocks if days else ():
        # A date just before its time of day is nearer than one just after it.
        date = min(days, key=lambda each: abs(clock.at - each.at - 0.5))
        mjd = date.value + clock.value
        last = mjd + (mjd < last and date.at < clock.at - 2)  # past midnight
        dated.append(clock._replace(value=last))
    found = (_elapsed(clause), dated, clocks, days)
    return tuple(sorted(m for m in each if not isnan(m.value)) for each in found)


def exposure(clause: Clause) -> float:
    """The longest that a sentence names, in seconds, or 0."""
    found = [0.0]
    for index, (kind, _, match) in enumerate(clause.tokens):
        if kind == "product":
            unit = match["first_unit"] or match["second_unit"]
            count, each = (float(n.replace(",", "")) for n in match.group("count", "each"))
            found.append(count * each * SECONDS_IN.get(unit, 0))
        elif kind == "number" and not _EXPOSURE.isdisjoint(
            clause.words[max(index - 3, 0) : index + 4]
        ):
            is_elapsed = any(
                cue.first == index + 1 and cue.role == words.SINCE for cue in clause.moments
            )
            found += [seconds(match, "")] * (match["unit"] in SECONDS_IN and not is_elapsed)
    return max(found)


def middle(times: Sequence[Mention], zero: float = 0.0) -> float:
    """One time for an observation; NaN if the sentence names several that are far apart."""
    values = [each.value for each in times if each.is_middle] or [each.value for each in times]
    if not values or max(values) - zero > _ONE_EPOCH * (min(values) - zero):
        return nan
    return (min(values) + max(values)) / 2
