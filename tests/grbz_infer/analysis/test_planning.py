import re
from datetime import UTC, datetime, timedelta

import astropy.units as u
import numpy as np
import pytest
from scipy.stats import norm

import grbz_infer as grbz
from grbz_infer.analysis.planning.advice import what_it_settles
from grbz_infer.analysis.planning.information import (
    bits_between,
    outcomes,
    outcomes_of_pair,
    redshift_classes,
)
from grbz_infer.inference.gridded import EDGES

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

GAMMA = {"t90": 30.0, "fluence": 1e-5}
RED = ["J=19.5+-0.1 AB", "r>23"]


@pytest.fixture(scope="module")
def plan(estimator):
    def planned(*evidence, filters="g,r,i,z,J", depth=22, **more):
        return grbz.plan(*evidence, filters=filters, depth=depth, estimator=estimator, **more)

    return planned


def by_name(plan):
    return {each.filter: each for each in plan.filters}


@pytest.mark.parametrize("rho", [0, 0.3, 0.6, 0.8])
def test_the_bits_are_those_of_two_gaussians(rho):
    z, noise = np.random.default_rng(0).standard_normal((2, 10_000))
    mag = rho * z + np.sqrt(1 - rho**2) * noise
    exact = -np.log2(1 - rho**2) / 2
    found = bits_between(redshift_classes(z), outcomes(mag))
    assert 0.88 * exact - 0.01 < found < exact + 0.015


def test_a_colour_tells_what_neither_magnitude_does():
    z, brightness, noise = np.random.default_rng(0).standard_normal((3, 10_000))
    red, classes = 30 * brightness, redshift_classes(z)
    blue = red + z + noise
    assert bits_between(classes, outcomes(blue)) < 0.01
    assert bits_between(classes, outcomes_of_pair(blue, red)) == pytest.approx(0.5, abs=0.05)
    assert bits_between(classes, outcomes_of_pair(red + noise, red)) < 0.02


def test_a_dropout_by_hand():
    """z is even from 0 to 5. Nothing is seen beyond 4, and half of the rest is."""
    rng = np.random.default_rng(0)
    z, masses = rng.uniform(0, 5, 100_000), np.diff(np.minimum(np.expm1(EDGES), 5))
    mag = np.where((z < 4) & (rng.random(len(z)) < 0.5), 20, np.inf)
    assert what_it_settles("g", mag, z, masses) == (
        "A detection in g (40% likely) would rule out z > 4, which now has a chance of 20%; a "
        "non-detection would make it 33%."
    )
    assert "rule out z < 1," in what_it_settles("g", mag, 5 - z, masses)
    assert what_it_settles("g", rng.permutation(mag), z, masses) == ""


def test_before_any_point_the_bluest_filter_tells_most(plan, estimator):
    found = plan(**GAMMA, at="1h")
    assert [each.filter for each in found.filters][:2] == ["g", "r"]
    assert found.pair.bits > 1.5 * found.filters[0].bits
    assert all(each.mag_hi68 - each.mag_lo68 > 2 for each in found.filters)
    assert "no afterglow has been seen" in found.notes[0]
    # Scoring agrees with the sentence.
    bound = float(re.match(r"A detection in g .* rule out z > ([\d.]+),", found.advice)[1])
    assert 4 <= bound <= 5
    assert estimator.predict(**GAMMA, photometry=["g=20+-0.1 @1h"]).sf(bound) < 0.01


def test_a_red_afterglow_is_sought_between_its_filters(plan):
    found = plan(RED)
    assert found.filters[0].filter == "z"
    assert np.isnan(found.hours_since)
    own = by_name(found)
    assert own["J"].mag == pytest.approx(19.5, abs=0.05)
    assert own["g"].p_detect < 0.05 < 0.95 < own["J"].p_detect
    assert max(own["g"].bits, own["J"].bits) < 0.05 < 0.3 < own["z"].bits
    assert "the z band" in found.advice
    assert found.filters == plan(photometry=RED).filters


def test_the_afterglow_fades_and_the_interval_grows(plan):
    soon, late = (plan(["r=19+-0.02 @1h"], filters="r", at=at).filters[0] for at in ("61min", "1d"))
    assert soon.mag == pytest.approx(19, abs=0.05)
    assert 0.7 < (late.mag - 19) / (2.5 * np.log10(24)) < 1.2  # the usual indices of decay
    assert late.mag_hi68 - late.mag_lo68 > 3 * (soon.mag_hi68 - soon.mag_lo68)


@pytest.mark.parametrize("depth", [19.5, 20, 20.5])
def test_the_depth_is_a_three_sigma_limit(plan, depth):
    (own,) = plan(["r=20+-0.01"], filters="r", depth=depth).filters
    assert own.p_detect == pytest.approx(norm.cdf(3 * 10 ** (0.4 * (depth - 20)) - 3), abs=0.07)


def test_a_measured_redshift_leaves_only_the_brightness(plan):
    found = plan(["J=20+-0.1 AB"], redshift=7.0)
    assert {each.bits for each in found.filters} == {0}
    assert (found.filters[0].filter, found.pair) == ("J", None)
    assert by_name(found)["r"].magnitudes() == ">28.0"
    assert found.advice.startswith("The redshift is measured (z = 7)")


def test_magnitudes_are_in_each_filters_usual_system(plan):
    usual, ab = (by_name(plan(["r=20"], filters="r,I,J", system=s)) for s in (None, "AB"))
    assert [usual[name].system for name in "rIJ"] == ["AB", "Vega", "AB"]
    assert ab["I"].mag - usual["I"].mag == pytest.approx(0.45, abs=0.04)  # Blanton & Roweis 2007


def test_the_galaxys_dust_dims_the_forecast(plan):
    clear, dusty = (plan(redshift=1.0, ebv=e, filters="r", at="1h").filters[0] for e in (0, 0.5))
    assert dusty.mag - clear.mag == pytest.approx(0.5 * 2.6, abs=0.2)


def test_depths_and_curves_of_ones_own(plan):
    curve = ([8300, 8400, 9400, 9500], [0, 1, 1, 0])
    found = plan(RED, filters=["z", "mine"], depth={"z": 18, "mine": 23}, curves={"mine": curve})
    mine, z = found.filters
    assert (mine.filter, z.depth) == ("mine", 18)
    assert mine.mag == pytest.approx(z.mag, abs=0.2)
    assert "this shallow" in plan(RED, depth=15).advice


@pytest.mark.parametrize(
    "at",
    [
        *("2h", "T0+120 min", timedelta(hours=2), 2 * u.hour, 62911 + 8 / 24),
        *("2031-02-14T08:00", "2031-02-14 09:00+01:00", datetime(2031, 2, 14, 8, tzinfo=UTC)),
    ],
)
def test_each_way_to_give_the_moment(plan, at):
    found = plan(**GAMMA, filters="r", trigger_time="2031-02-14T06:00", at=at)
    assert found.hours_since == pytest.approx(2)


def test_the_moment_is_now_for_a_live_burst(plan):
    trigger = datetime.now(UTC) - timedelta(hours=5)
    assert plan(**GAMMA, filters="r", trigger_time=trigger).hours_since == pytest.approx(5, abs=0.1)
    old = plan(["r=20 @3h"], filters="r", trigger_time="2020-01-01T00:00")
    assert (old.hours_since, "time of the last point" in old.notes[0]) == (3, True)


def test_later_points_are_hidden(plan):
    early = ["r=20+-0.1 @1h"]
    with pytest.warns(UserWarning, match="after --at are hidden: 1"):
        assert plan([*early, "g>25 @3h"], at="2h").filters == plan(early, at="2h").filters


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"filters": "g,rr"}, "unknown filter 'rr'"),
        ({"filters": ""}, "1 to 30 filters"),
        ({"filters": "g,g"}, "g twice"),
        ({"depth": "22,23"}, "one for each of 5"),
        ({"depth": "nan"}, "limiting magnitude"),
        ({"depth": 220}, "limiting magnitude"),
        ({"depth": {"g": 22}}, "limiting magnitude"),
        ({"at": "2"}, "such as 2h"),
        ({"at": "tonight"}, "is not a time"),
        ({"at": "2031-02-14T08:00"}, "trigger's time is not known"),
        ({"at": "0h"}, "before the trigger"),
        ({"at": "90d"}, "90.00 days after"),
        ({"t90": 0.3}, "only long bursts"),
        ({"t90": "long"}, "t90"),
    ],
)
def test_what_cannot_be_planned_is_refused(plan, given, message):
    with pytest.raises(grbz.InputError, match=message):
        plan(**GAMMA | given)


def test_doubt_of_the_model_is_not_taken_for_something_to_learn(plan, estimator):
    """A sharp break leaves a few per cent at low z, which no further point would remove."""
    points = [
        "g>25",
        "r=22.8+-0.1",
        "i=20.2+-0.05",
        "z=20+-0.05",
        "J=19.8+-0.05 AB",
        "H=19.6+-0.05 AB",
    ]
    assert 0.005 < estimator.predict(photometry=points).cdf(4) < 0.05
    assert plan(points, filters="K", depth=23).filters[0].bits < 0.04
