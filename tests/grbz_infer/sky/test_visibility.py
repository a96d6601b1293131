"""Against astropy, which is kept from downloading anything."""

import warnings

import numpy as np
import pytest
from astropy import units as u
from astropy.coordinates import AltAz, EarthLocation, SkyCoord, get_body
from astropy.time import Time
from astropy.utils import data, iers

from grbz_infer.sky.sites import SITES, Site, find_site
from grbz_infer.sky.visibility import Night
from grbz_infer.times import mjd_of_day

TOLERANCE = 0.02  # degrees; 0.1 is promised
PARANAL = find_site("Paranal")


@pytest.fixture(autouse=True)
def offline():
    with (
        data.conf.set_temp("allow_internet", False),
        iers.conf.set_temp("auto_download", False),
        iers.conf.set_temp("auto_max_age", None),
        iers.conf.set_temp("iers_degraded_accuracy", "ignore"),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")  # astropy doubts the years beyond its tables
        yield


def seen_by_astropy(site, mjd, ra, dec):
    place = EarthLocation(lat=site.latitude, lon=site.longitude, height=2000)
    frame = AltAz(obstime=(time := Time(mjd, format="mjd")), location=place)
    bodies = (get_body(name, time, place) for name in ("sun", "moon"))
    return [each.transform_to(frame) for each in (SkyCoord(ra, dec, unit=u.deg), *bodies)]


@pytest.mark.parametrize("seed", range(24))
def test_the_source_the_sun_and_the_moon_at_any_date_and_place(seed):
    rng = np.random.default_rng(seed)
    site = list(SITES)[seed] if seed % 2 else Site("", rng.uniform(-90, 90), rng.uniform(-180, 180))
    now = rng.uniform(mjd_of_day(1975, 1, 1), mjd_of_day(2125, 1, 1))
    ra, dec = rng.uniform(0, 360), np.degrees(np.arcsin(rng.uniform(-1, 1)))
    night = Night(site, now)
    ours, some = night.of(ra, dec), slice(None, None, 200)
    source, sun, moon = seen_by_astropy(site, np.r_[now, night.times[some]], ra, dec)
    assert ours.altitude == pytest.approx(source.alt.deg[0], abs=TOLERANCE)
    assert ours.moon_distance == pytest.approx(moon.separation(source).deg[0], abs=TOLERANCE)
    assert ours.altitudes[some] == pytest.approx(source.alt.deg[1:], abs=TOLERANCE)
    assert night.sun_altitudes[some] == pytest.approx(sun.alt.deg[1:], abs=TOLERANCE)
    assert night.moon_altitudes[some] == pytest.approx(moon.alt.deg[1:], abs=TOLERANCE)


@pytest.mark.parametrize(
    ("hour", "ra"), [(-6, 200), (-0.5, 120), (3, 200), (3, 90), (3, 260), (9.8, 200)]
)
def test_the_hours_left_are_those_until_the_next_noon(hour, ra):
    midnight = mjd_of_day(2025, 3, 15)
    now = midnight + hour / 24
    times = np.arange(now, midnight + 16 / 24, 1 / 360)
    source, sun, _ = seen_by_astropy(PARANAL, times, ra, -20)
    expected = np.sum((source.alt.deg > 30) & (sun.alt.deg < -18)) / 15
    assert Night(PARANAL, now).of(ra, -20).hours_up == pytest.approx(expected, abs=0.1)


def test_after_sunrise_the_next_night_counts():
    morning = mjd_of_day(2025, 3, 15) + 12 / 24
    night = Night(PARANAL, morning)
    assert 0.4 < night.times[0] - morning < 0.5
    assert night.of(200, -20).hours_up > 6


def test_near_a_pole():
    dome = Site("", -89.5, 0)
    winter, summer = (Night(dome, mjd_of_day(2025, month, 21)) for month in (6, 12))
    assert (winter.of(10, -70).hours_up, winter.of(10, -10).hours_up) == (24, 0)
    assert summer.of(10, -70).hours_up == 0
    assert np.isnan(summer.darkness).all()


def test_the_moon_at_two_eclipses():
    assert Night(PARANAL, mjd_of_day(2025, 3, 14) + 7 / 24).moon_illumination > 0.999
    assert Night(PARANAL, mjd_of_day(2024, 4, 8) + 18.3 / 24).moon_illumination < 0.001
