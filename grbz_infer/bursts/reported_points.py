"""One burst's photometry from its messages, on one clock and with each point once."""

from collections.abc import Sequence
from math import isnan, nan

from grbz_infer.bursts.identity import SECONDS_A_DAY
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.bursts.reports import Point, Report

_AT_ONCE = 1800.0  # s; about one telescope's round of its filters
_CLOCK_ERROR = 600.0  # s
_BRIGHTENING = 2.5  # mag; few afterglows rise by so much
LATEST = 3 * SECONDS_A_DAY
"""The afterglow likelihood uses no later point."""


def usable_points(reports: Sequence[Report], trigger: float) -> list[list[Point]]:
    """Each report's points that can be used, timed from the trigger's MJD, which may be NaN.

    Points without a time are taken to be simultaneous, which is so only within one message. So
    only the message with the most filters among them keeps those.
    """
    kept, untimed, seen = [], [], set()
    for report in reports:
        points = [_timed(point, trigger) for point in report.points]
        written = ((report.edited or report.sent or nan) - trigger) * SECONDS_A_DAY
        own = []
        for point in points:
            # A time after the circular was written is a slip, or is counted from another trigger.
            is_possible = not point.time > written + _CLOCK_ERROR
            key = (point.filter, point.mag, point.is_limit, point.time)
            if 0 < point.time <= LATEST and is_possible and key not in seen:
                seen.add(key)
                own.append(point)
        kept.append(own)
        untimed.append([] if written > LATEST else _one_epoch(points))
    detections = [point for own in kept for point in own if not point.is_limit]
    kept = [[] if _missed_the_afterglow(own, detections) else own for own in kept]
    fullest = max(range(len(reports)), key=lambda index: _filters(untimed[index]))
    if _filters(untimed[fullest])[1] > 1 or not any(kept):
        kept[fullest] += untimed[fullest]
    return kept


def _missed_the_afterglow(points: Sequence[Point], detections: Sequence[Point]) -> bool:
    """Whether they are all limits, one of them far below what was seen in that band then or later.

    Such a search looked in the wrong place, and beside another band's detection would pass for a
    Lyman break. Vega and AB differ by less than the margin.
    """
    return all(point.is_limit for point in points) and any(
        seen.filter.lower() == limit.filter.lower()
        and seen.time >= limit.time / 2
        and limit.mag - seen.mag > _BRIGHTENING
        for limit in points
        for seen in detections
    )


def _timed(point: Point, trigger: float) -> Point:
    if isnan(point.time):
        return point._replace(time=(point.mjd - trigger) * SECONDS_A_DAY)
    return point


def _one_epoch(points: Sequence[Point]) -> list[Point]:
    untimed = [point for point in points if isnan(point.time)]
    first = min((point.mjd for point in untimed if not isnan(point.mjd)), default=0.0)
    return [point for point in untimed if not (point.mjd - first) * SECONDS_A_DAY > _AT_ONCE]


def _filters(points: Sequence[Point]) -> tuple[int, int]:
    """The number of filters with a detection, and of all filters."""
    return len({p.filter for p in points if not p.is_limit}), len({p.filter for p in points})


def as_photometry(points: Sequence[Point]) -> Photometry:
    """One or more points as a table."""
    filters, mag, mag_err, is_limit, is_vega, time, ebv, _ = zip(*points, strict=True)
    return Photometry.of(
        filters, mag, mag_err, is_limit=is_limit, is_vega=is_vega, time=time, ebv=ebv
    )
