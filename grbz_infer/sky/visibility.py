"""One night at one site, and how a source stands in it."""

from math import nan
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Mask
from grbz_infer.sky import directions
from grbz_infer.sky.sites import Site

LOWEST = 30.0
"""The altitude, in degrees, above which a source counts as up: an airmass of 2."""
DARK = -18.0
"""The Sun's altitude at the end of astronomical twilight."""

_SUNSET = -0.833
_MINUTES = 24 * 60


class Visibility(NamedTuple):
    """Of one source. Angles are in degrees, and times are MJDs."""

    altitude: float
    hours_up: float
    """Left tonight above `LOWEST`, in darkness."""
    up_from: float
    """The first of those hours' start; NaN if there are none."""
    up_until: float
    moon_distance: float
    night: "Night"
    altitudes: Floats
    """At each of the night's `times`."""


class Night:
    """The night that is under way or, by day, the next. Near a pole it may be the next 24 hours."""

    def __init__(self, site: Site, now: float) -> None:
        self.site, self.now = site, now
        minutes = np.arange(-_MINUTES, 2 * _MINUTES)
        times = now + minutes / _MINUTES
        zenith, sun = directions.zenith(site, times), directions.sun(times)
        sun_altitudes = 90 - directions.separation(zenith, sun)
        night = _tonight(sun_altitudes < _SUNSET, _MINUTES)
        self.times, self.sun_altitudes = times[night], sun_altitudes[night]
        """Each minute from sunset to sunrise, and the Sun's altitude then."""
        self._zenith, self._zenith_now = zenith[night], zenith[_MINUTES]
        self._is_left = (minutes[night] >= 0) & (self.sun_altitudes < DARK)
        moon = directions.moon(site, times)
        self._moon_now = moon[_MINUTES]
        self.moon_altitudes = 90 - directions.separation(self._zenith, moon[night])
        self.moon_illumination = float(1 - self._moon_now @ sun[_MINUTES]) / 2
        self.darkness = self._span(self.sun_altitudes < DARK)
        """When it starts and ends; NaN if there is none."""

    def of(self, ra: float, dec: float) -> Visibility:
        """How a J2000 position stands."""
        source = directions.towards(ra, dec)
        altitudes = 90 - directions.separation(self._zenith, source)
        is_up = self._is_left & (altitudes > LOWEST)
        return Visibility(
            90 - float(directions.separation(self._zenith_now, source)),
            int(is_up.sum()) / 60,
            *self._span(is_up),
            float(directions.separation(self._moon_now, source)),
            self,
            altitudes,
        )

    def _span(self, holds: Mask) -> tuple[float, float]:
        times = self.times[holds]
        return (float(times[0]), float(times[-1])) if len(times) else (nan, nan)


def _tonight(is_down: Mask, now: int) -> slice:
    """The run of minutes with the Sun down that holds the present or follows it within a day."""
    first = now + int(is_down[now : now + _MINUTES].argmax())
    lit = np.flatnonzero(~is_down)
    before, after = lit[lit < first], lit[lit > first]
    if is_down[first] and len(before) and len(after) and after[0] - before[-1] < _MINUTES:
        return slice(before[-1] + 1, after[0])
    return slice(now, now + _MINUTES)
