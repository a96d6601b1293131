"""One burst's photometry from its messages, on one clock and with each point once."""

from collections import defaultdict
from collections.abc import Sequence
from math import inf, isnan, nan
from typing import Any

from grbz_infer.bursts.photometry import LATEST, Point, seconds_since
from grbz_infer.messages.message import Message, Unread
from grbz_infer.times import DAY

_AT_ONCE = 1800.0  # s; about one telescope's round of its filters
_CLOCK_ERROR = 600.0  # s
_BRIGHTENING = 10.0  # in flux; few afterglows rise by so much

_EARLY = "its time is not after the trigger"
_LATE = f"after {LATEST / DAY:g} days a supernova or the host may dominate"
_AFTER_SENDING = "its time is after the circular was written"
_NOT_AT_ONCE = "the trigger time is not known, and it was not taken with the others"
_NO_TIME = "it has no time since the trigger, so it cannot be compared with the other points"
_MISSED = "the search missed the afterglow, which others saw far above this limit"


def with_usable_points(messages: Sequence[Message], trigger: float) -> list[Message]:
    """The messages with their points timed from the trigger's MJD, and the others under `unread`.

    Points without a time are taken to be simultaneous, which is so only within one message. So
    only the message with the most filters among them keeps those.
    """
    kept: dict[int, list[Point]] = defaultdict(list)
    untimed: dict[int, list[Point]] = defaultdict(list)
    left: dict[int, list[tuple[Point, str]]] = defaultdict(list)
    seen = set()
    for index, message in enumerate(messages):
        written = ((message.edited or message.sent or nan) - trigger) * DAY
        dates = [point.mjd for point in message.points if isnan(point.time) and point.mjd > 0]
        first = min(dates) if dates else 0.0
        for point in message.points:
            if isnan(point.time):
                point = point._replace(time=seconds_since(point.mjd, trigger))
            if reason := _why_unusable(point, written, first):
                left[index].append((point, reason))
            elif isnan(point.time):
                untimed[index].append(point)
            elif (key := (point.passband, point.flux, point.is_limit, point.time)) not in seen:
                seen.add(key)
                kept[index].append(point)

    for index in _searches_that_missed(kept):
        left[index] += [(point, _MISSED) for point in kept.pop(index)]
    if untimed:
        fullest = max(untimed, key=lambda index: _filters(untimed[index]))
        if _filters(untimed[fullest])[1] > 1 or not kept:
            kept[fullest] += untimed.pop(fullest)
    for index, points in untimed.items():
        left[index] += [(point, _NO_TIME) for point in points]

    settled = list(messages)
    for index, message in enumerate(messages):
        if (points := kept[index]) != list(message.points):
            unread = (*message.unread, *(Unread(str(p), reason) for p, reason in left[index]))
            settled[index] = message._replace(points=tuple(points), unread=unread)
    return settled


def _why_unusable(point: Point, written: float, first_date: float) -> str:
    if isnan(point.time):
        is_apart = seconds_since(point.mjd, first_date) > _AT_ONCE
        return _LATE if written > LATEST else _NOT_AT_ONCE * bool(is_apart)
    if point.time > written + _CLOCK_ERROR:  # a slip, or counted from another trigger
        return _AFTER_SENDING
    return _EARLY if point.time <= 0 else _LATE * bool(point.time > LATEST)


def _searches_that_missed(points: dict[int, list[Point]]) -> list[int]:
    """The messages with only limits, one far below what was seen in that band then or later.

    Such a search looked in the wrong place, and beside another band's detection would pass for a
    Lyman break. Vega and AB differ by less than the margin.
    """
    searches = [index for index, own in points.items() if all(p.is_limit for p in own)]
    tests: list[tuple[float, Any, Point]] = [
        (p.time / 2, index, p) for index in searches for p in points[index]
    ]
    if tests:
        tests += [(p.time, inf, p) for own in points.values() for p in own if not p.is_limit]
    missed, brightest = set(), defaultdict[str, float](float)
    for _, index, point in sorted(tests, key=lambda test: test[:2], reverse=True):
        band = str(point.passband).lower()
        if not point.is_limit:
            brightest[band] = max(brightest[band], point.flux)
        elif brightest[band] > _BRIGHTENING * point.flux:
            missed.add(index)
    return sorted(missed)


def _filters(points: Sequence[Point]) -> tuple[int, int]:
    """The number of filters with a detection, and of all filters."""
    return len({p.passband for p in points if not p.is_limit}), len({p.passband for p in points})
