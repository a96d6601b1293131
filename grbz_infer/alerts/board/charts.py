"""A card's charts: p(z), the points against time and wavelength, and the altitude."""

from collections.abc import Sequence
from math import ceil, floor, isnan, log10
from typing import NamedTuple

import numpy as np

from grbz_infer.alerts.board.svg import BOTTOM, LEFT, LETTER, RIGHT, TOP, Chart
from grbz_infer.alerts.facts import clock, describe_point
from grbz_infer.alerts.live import LiveBurst
from grbz_infer.alerts.tracked import Tracked
from grbz_infer.bursts.filters import band_of
from grbz_infer.bursts.photometry import UNKNOWN_SYSTEM, VEGA, Point
from grbz_infer.physics.elementwise import or_else
from grbz_infer.sky.visibility import DARK, LOWEST, Visibility
from grbz_infer.times import DAY, HOUR, MINUTE, duration

_TIMES = {1.0: "1 s", 10.0: "10 s", MINUTE: "1 min", 5 * MINUTE: "5 min", 20 * MINUTE: "20 min"}
_TIMES |= {HOUR: "1 h", 4 * HOUR: "4 h", DAY: "1 d", 4 * DAY: "4 d", 30 * DAY: "30 d"}
_MICRONS = (0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5)
_HUES = (
    (2000, 3600, 4700, 5500, 6300, 7600, 9000, 12500, 22000),
    (305, 280, 215, 150, 100, 60, 25, -5, -30),
)
"""Wavelengths in angstrom, and the hue of each."""
_ONE_EPOCH = 1.5  # in time; an afterglow fades by some 0.4 mag


class _Mark(NamedTuple):
    """A point as it is drawn."""

    point: Point
    wavelength: float
    mag: float
    """AB."""
    bright: float
    faint: float
    """The ends of its bar, which spans both readings if its system is not known."""


def charts_of(burst: LiveBurst) -> list[str]:
    """Those for which there is something to draw."""
    marks = _marks(burst)
    timed = [mark for mark in marks if mark.point.time > 0]
    return [
        *([_redshift(burst.result)] if burst.result.status == "ok" else []),
        *([_altitude(burst.visibility)] if burst.visibility else []),
        *([_light_curve(timed, burst)] if timed else []),
        *([_spectrum(marks)] if marks else []),
    ]


def _redshift(result: Tracked) -> str:
    told = or_else(result.z_measured, result.z_reported)
    highest = max(8, ceil(np.fmax(result.ppf(0.99), told) + 0.5))
    edges = np.linspace(0, highest, 161)
    density = np.diff(result.cdf(edges))  # so that no narrow peak falls between two samples
    z = (edges[1:] + edges[:-1]) / 2
    chart = Chart((0, highest), (0, 1.18 * density.max()))
    chart.axes({each: str(each) for each in range(0, highest + 1, 2 * ceil(highest / 16))}, {})
    chart.curve(z, density, "density", fills=True)
    chart.curve(z[z > 4], density[z > 4], "density far", fills=True)
    chart.curve(z, density, "line")
    if not isnan(told):
        kind = result.z_reported_kind if isnan(result.z_measured) else "measured"
        chart.marker(told, f"{kind} {told:g}", "marker")
    return chart.figure("p(z)")


def _altitude(seen: Visibility) -> str:
    night, times = seen.night, seen.night.times
    chart = Chart((times[0], times[0] + max(times[-1] - times[0], 1 / 24)), (0, 90))
    dark = np.flatnonzero(np.diff(night.sun_altitudes < DARK, prepend=False, append=False))
    chart.band(times[0], times[-1], "twilight")
    for start, end in dark.reshape(-1, 2):
        chart.band(times[start], times[end - 1], "dark")
    step = 3 if len(times) < 16 * 60 else 6
    hours = np.arange(ceil(times[0] * 24 / step), times[-1] * 24 / step) * step / 24
    chart.axes({hour: clock(hour) for hour in hours}, {a: f"{a}°" for a in range(0, 91, 30)})
    chart.path(f"M{LEFT},{chart.y(LOWEST):.1f}H{RIGHT}", "axis")
    shown = np.r_[0 : len(times) : 6, -1]
    for altitudes, kind in ((night.moon_altitudes, "moon"), (seen.altitudes, "line thick")):
        for run in np.split(shown, np.flatnonzero(np.diff(altitudes[shown] > -1)) + 1):
            if altitudes[run[0]] > -1:
                chart.curve(times[run], altitudes[run], kind)
    if night.now >= times[0]:
        chart.marker(night.now, "now", "marker")
    if seen.altitudes.max() < 0:
        chart.text((LEFT + RIGHT) / 2, chart.y(45), "below the horizon")
    return chart.figure("Altitude, in UTC (dotted: the Moon)")


def _marks(burst: LiveBurst) -> list[_Mark]:
    marks = []
    for point in burst.points:
        if point.flux > 0 and (colour := burst.colours.get(point.passband)):
            mag = point.mag + colour.vega_offset * (point.system == VEGA)
            other = mag + colour.vega_offset * (point.system == UNKNOWN_SYSTEM)
            error = 0.0 if point.is_limit else or_else(point.mag_err, 0.0)
            ends = min(mag, other) - error, max(mag, other) + error
            marks.append(_Mark(point, colour.wavelength, mag, *ends))
    return sorted(marks, key=lambda mark: not mark.point.is_limit)  # detections on top


def _magnitude_chart(
    across: tuple[float, float], ticks: dict[float, str], mags: list[float]
) -> Chart:
    bright, faint = min(mags), max(mags)
    margin = max(0.8, 0.18 * (faint - bright))
    chart = Chart(across, (faint + margin, bright - margin))
    step = ceil((faint - bright + 2 * margin) / 5)
    chart.axes(ticks, {m: str(m) for m in range(floor(bright) - step, ceil(faint) + 5, step)})
    return chart


def _filter(mark: _Mark) -> str:
    return band_of(mark.point.passband)[:10]


def _colour(wavelength: float) -> str:
    return f"--hue:{np.interp(wavelength, *_HUES):.0f}"


def _draw(chart: Chart, across: float, mark: _Mark, kind: str = "") -> None:
    x, y = chart.x(across), chart.y(mark.mag)
    shape = f"M{x - 3.5:.1f},{y:.1f}h7l-3.5,6Z"
    if not mark.point.is_limit:
        shape = f"M{x - 2.7:.1f},{y:.1f}a2.7,2.7 0 1 0 5.4,0a2.7,2.7 0 1 0 -5.4,0Z"
    bar = f"M{x:.1f},{chart.y(mark.bright):.1f}V{chart.y(mark.faint):.1f}"
    kind += " limit" * mark.point.is_limit
    chart.path(shape + bar, f"point {kind}", _colour(mark.wavelength), describe_point(mark.point))


def _light_curve(marks: Sequence[_Mark], burst: LiveBurst) -> str:
    times, outlook = [log10(mark.point.time) for mark in marks], burst.outlook
    now = log10(max(burst.hours_since * HOUR, 1))
    is_timed = not isnan(burst.result.trigger_time)
    last = max(*times, now)
    mags = [mark.mag for mark in marks] + ([outlook.mag] if outlook else [])
    across = min(min(times) - 0.15, last - 1.2), last + 0.2
    chart = _magnitude_chart(across, {log10(t): label for t, label in _TIMES.items()}, mags)
    if is_timed:
        chart.marker(now, "now", "marker")
    for time, mark in zip(times, marks, strict=True):
        _draw(chart, time, mark)
    if outlook and is_timed:
        x, y = chart.x(now), chart.y(outlook.mag)
        bar = f"M{x:.1f},{chart.y(outlook.mag_lo68):.1f}V{chart.y(outlook.mag_hi68):.1f}"
        diamond = f"M{x - 4:.1f},{y:.1f}l4,-4l4,4l-4,4Z"
        chart.path(bar + diamond, "expected", title=f"expected in {outlook.filter}")
    by_colour = sorted(marks, key=lambda mark: mark.wavelength)
    key = {_filter(mark): _colour(mark.wavelength) for mark in by_colour}
    return chart.figure("AB magnitude against time", key)


def _fullest_epoch(marks: Sequence[_Mark]) -> list[_Mark]:
    """The latest stretch of time that has a detection, and as many filters as any."""
    times = np.array([or_else(mark.point.time, 0.0) for mark in marks])
    wavelengths = np.array([mark.wavelength for mark in marks])
    is_seen = np.array([not mark.point.is_limit for mark in marks])

    def within(start: float) -> list[int]:
        return list(np.flatnonzero((times >= start) & (times <= _ONE_EPOCH * start)))

    def merit(start: float) -> tuple[bool, int, float]:
        own = within(start)
        return bool(is_seen[own].any()), len(np.unique(wavelengths[own])), start

    return [marks[index] for index in within(max(np.unique(times), key=merit))]


def _spectrum(marks: Sequence[_Mark]) -> str:
    logs = [log10(mark.wavelength) for mark in marks]
    across = min(min(logs) - 0.07, log10(3500)), max(max(logs) + 0.07, log10(11_000))
    ticks = {log10(1e4 * each): f"{each:g}" for each in _MICRONS}
    chart = _magnitude_chart(across, ticks, [mark.mag for mark in marks])
    epoch = _fullest_epoch(marks)
    chosen = set(map(id, epoch))
    for mark in sorted(marks, key=lambda mark: id(mark) in chosen):
        _draw(chart, log10(mark.wavelength), mark, "faded" * (id(mark) not in chosen))
    taken = -np.inf
    for mark in sorted(epoch, key=lambda mark: mark.wavelength):
        name = _filter(mark)
        x, half = chart.x(log10(mark.wavelength)), LETTER * len(name) / 2
        if x - half > taken:
            chart.text(x, np.clip(chart.y(mark.bright) - 9, TOP, BOTTOM), name, "filter")
            taken = x + half
    times = sorted(mark.point.time / HOUR for mark in epoch if mark.point.time > 0)
    span = " to ".join(dict.fromkeys(map(duration, times[:1] + times[-1:])))
    return chart.figure("Against wavelength, in µm" + f", at {span}" * bool(span))
