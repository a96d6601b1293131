"""SVOM's and Einstein Probe's own priors."""

import numpy as np
import pytest
from scipy.special import expit

import grbz_infer as grbz
from grbz_infer.analysis.track_record import trust_in
from grbz_infer.bursts import marks
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.inference.missions import Shift

FIGURES = {"t90": 30.0, "fluence": 1e-6, "emin": 15.0, "emax": 150.0}
WIDE = {"t90": 30.0, "fluence": 1e-5}


def seen_by(instrument, values=None):
    return Measurement("GRB 310214A", {marks.INSTRUMENT: CODE_OF[instrument], **(values or {})})


@pytest.fixture(scope="module")
def shifted():
    estimator = grbz.Estimator()
    shifts = {"SVOM": Shift(-0.5, 1.0), "Einstein Probe": Shift(1.0, 1.2)}
    estimator.model.shifts = estimator._swift.shifts = shifts
    return estimator


def test_a_bare_first_alert_gets_its_missions_prior(shifted):
    swifts = grbz.Estimator("swift").prior
    for instrument, location in (("eclairs", -0.5), ("wxt", 1.0)):
        alert = shifted.predict_measurement(seen_by(instrument))
        assert (alert.model, alert.evidence) == ("swift", ("prior",))
        assert alert.z_est == pytest.approx(swifts.ppf(expit(location)), rel=2e-3)


def test_the_columns_follow_the_moved_distribution(shifted):
    rows = [seen_by("eclairs", FIGURES), seen_by("bat", FIGURES)]
    many = shifted.predict_measurements(Measurements.of(rows))
    for one in (shifted.predict_measurement(rows[0]), many[0]):
        assert (one.z_est, one.z_hi90) == pytest.approx(one.ppf([0.5, 0.95]), rel=1e-5)
        assert (one.p_z_gt_4, one.p_z_gt_6) == pytest.approx(one.sf([4, 6]), rel=1e-5)
        assert one.z_peak == one.z_est < many.z_est[1]
    assert many.z_est[1] == pytest.approx(shifted.predict(**FIGURES).z_est, rel=1e-6)


@pytest.mark.parametrize(
    ("others", "sign"), [(["wxt"], 1), (["wxt", "eclairs"], -1), (["bat", "wxt"], 0)]
)
def test_a_merged_burst_is_of_the_first_mission_that_saw_it(shifted, others, sign):
    rows = Measurements.of([seen_by("gbm", WIDE), *map(seen_by, others)])
    (one,) = shifted.predict_measurements(rows, merge=True)
    assert np.sign(round(one.z_est - shifted.predict(**WIDE).z_est, 4)) == sign


def test_only_the_default_models_have_them(estimator):
    assert estimator.model.shifts.keys() == {"SVOM", "Einstein Probe"}
    assert not grbz.Estimator("gbm-comp-fluence").model.shifts


def test_the_line_on_trust_says_what_a_first_alert_is(estimator):
    first, second = trust_in(estimator.predict_measurements(Measurements.of([seen_by("wxt")])), 0)
    assert "only the prior" in first
    assert "Einstein Probe's bursts" in second
