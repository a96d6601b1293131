"""Triggers, photometry and redshifts in GCN's JSON schema."""

import json
import random
from math import isfinite

import pytest
from astropy.time import Time

from grbz_infer.alerts.tracker import Tracker
from grbz_infer.bursts import marks
from grbz_infer.bursts.photometry import CIRCULAR
from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts.samples import NOTICE
from tests.grbz_infer.readers.notices.samples import FOLLOW_UP, GBM, GUANO, PLACED, WXT, gbm
from tests.grbz_infer.readers.notices.test_voevents import merged

SEEN = FOLLOW_UP | {"filter": "r", "mag": 19.5, "observation_start": "2031-02-14T11:00:00Z"}


@pytest.mark.parametrize(
    ("notice", "names"),
    [
        (WXT, ("EP 01709310214",)),
        (WXT | {"id": None}, ("EP WXT 2031-02-14T10:00:00",)),
        (WXT | {"trigger_time": "2031-02-14T00:00:00Z"}, ("EP 01709310214",)),
        (GBM, ("bn310214417", "Fermi 950522405")),
        (GBM | {"event_name": "GRB 310214A"}, ("GRB 310214A", "bn310214417", "Fermi 950522405")),
        (GUANO, ("BAT-GUANO 950522431", "Fermi 950522405")),
        (PLACED | {"instrument": "BAT", "id": "1900001"}, ("Swift 1900001",)),
        (PLACED | {"instrument": "ECLAIRs", "id": ["sb31021401"]}, ("sb31021401",)),
    ],
)
def test_a_trigger_gets_the_prior(estimator, notice, names):
    message, result = read_message(notice), estimator.predict_alert(notice)
    assert (message.name, *message.aliases) == names
    assert (result.status, result.evidence) == ("ok", ("prior",))


@pytest.mark.parametrize(
    ("notice", "status"),
    [
        (PLACED | {"id": "12", "mission": "Dish", "ra_dec_error": 0.1}, "skipped"),
        (GBM | {"messenger": "Neutrino"}, "skipped"),
        (GBM | {"$schema": "https://gcn.nasa.gov/schema/x/test.schema.json"}, "skipped"),
        (GBM | {"classification": {"SOLAR_FLARE": 0.8, "GRB": 0.2}}, "retracted"),
        (PLACED | {"instrument": "ECLAIRs", "id": "sb31021401", "event_name": "M1"}, "retracted"),
        (GBM | {"t90": 0.3}, "short"),
    ],
)
def test_what_is_no_long_burst(estimator, notice, status):
    assert estimator.predict_alert(notice).status == status


@pytest.mark.parametrize(
    ("stated", "radius"),
    [
        ({"ra_dec_error": 2}, 2),
        ({"ra_dec_error": [3, 1, 45]}, 3),
        ({"ra_dec_error": 1, "containment_probability": 0.3935}, 2.146),  # of one sigma
        ({"ra_dec_error": 1, "containment_probability": 68}, 0),
        ({"ra_dec_error": -1}, 0),
    ],
)
def test_errors_are_at_90_percent(stated, radius):
    values = read_message(GBM | stated).values
    assert values.get("position_err", 0) == pytest.approx(radius, rel=1e-3)


def test_both_of_gbms_formats_give_one_error():
    stated = {"ra_dec_error": 2, "containment_probability": 0.68, "systematic_included": False}
    errors = {read_message(each).values["position_err"] for each in (GBM | stated, gbm(115, 2))}
    assert len(errors) == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"record_number": 1}, {"record_number": 2}),
        ({"alert_type": "initial"}, {"alert_type": "update"}),
        ({"alert_datetime": "2031-02-14T10:01:00Z"}, {"alert_datetime": "2031-02-14T10:02:00Z"}),
    ],
)
def test_an_update_replaces_even_a_smaller_error(first, second):
    burst = merged(
        GBM | first | {"ra": 125, "ra_dec_error": 1, "t90": 90, "fluence": 9e-5},
        GBM | second | {"ra_dec_error": 3, "t90": 30, "fluence": 1e-6},
    )
    assert [burst[key] for key in ("ra", "position_err", "t90", "fluence")] == [120.5, 3, 30, 1e-6]


def test_a_detection_is_dated_by_the_middle_of_its_exposure():
    more = {"mag_error": 0.1, "limiting_mag": 22, "observation_stop": "2031-02-14T11:10:00Z"}
    (point,) = read_message(SEEN | more).points
    assert (point.passband, point.system, point.source) == ("r", "AB", CIRCULAR)
    assert (point.mag, point.mag_err, point.is_limit) == (19.5, 0.1, False)
    assert point.mjd == pytest.approx(Time("2031-02-14T11:05", scale="tai").mjd, abs=1e-8)


@pytest.mark.parametrize(("sigmas", "limit"), [(None, 21.555), (3, 21)])
def test_a_limit_is_at_three_sigma(sigmas, limit):
    entry = {"filter": "J", "limiting_mag": 21, "limiting_mag_sigma": sigmas, "mag_system": "vega"}
    (point,) = read_message(FOLLOW_UP | {"photometry": [entry]}).points
    assert (point.is_limit, point.system, round(point.mag, 3)) == (True, "Vega", limit)


@pytest.mark.parametrize(
    "change", [{"filter": "mauve"}, {"mag": 99}, {"mag": "bright"}, {"mag_system": "ST"}]
)
def test_a_magnitude_that_is_left_out_says_why(change):
    message = read_message(SEEN | change)
    assert (message.points, len(message.unread)) == ((), 1)


def test_photometry_joins_its_trigger(estimator):
    tracker = Tracker(estimator)
    before = tracker.update(GBM)
    after = tracker.update(SEEN | {"ref_ID": "bn310214417", "filter": "g"})
    assert (after.name, after.evidence) == ("GRB 310214A", ("prior", "photometry"))
    assert after.p_z_gt_6 < before.p_z_gt_6 / 3


@pytest.mark.parametrize(
    ("measure", "lines", "kind"),
    [
        ("spectroscopic", "absorption", None),
        ("spectroscopic", "host", "host"),
        ("photometric", None, "photometric"),
        (None, None, "tentative"),
    ],
)
def test_only_a_spectrum_measures_a_redshift(measure, lines, kind):
    stated = {"redshift": 2.5, "redshift_measure": measure, "redshift_type": lines}
    values = read_message(FOLLOW_UP | stated).values
    if kind:
        assert values == {"z_reported": 2.5, "z_reported_kind": marks.REPORTED_KINDS.index(kind)}
    else:
        assert (values["redshift"], "z_reported" in values) == (2.5, False)


def test_odd_values_never_raise(estimator):
    rng = random.Random(1)
    whole = NOTICE | GUANO | SEEN | {"redshift": 2, "redshift_measure": "spectroscopic"}
    keys = [*whole, "classification", "photometry", "containment_probability", "record_number"]
    keys += ["alert_datetime", "redshift_error", "limiting_mag", "limiting_mag_sigma", "mag_error"]
    odd = [None, True, -1, 0, 1e308, 10**400, "", "\ud800", "1:", "nan", [], [[]], {}, {"a": {}}]
    odd += [[1, None], {"GRB": "1"}, {"a": 10**400}, "0001-01-01T00:00+01:00", "x" * 500]
    tracker = Tracker(estimator)
    for _ in range(400):
        text = json.dumps(whole | {rng.choice(keys): rng.choice(odd) for _ in range(3)})
        values = read_message(text).values
        assert all(isfinite(values.get(key, 0)) for key in ("ra", "position_err", "trigger_time"))
        assert tracker.update(text).status
