"""The X-ray column's likelihood, alone and among a burst's other evidence."""

import numpy as np
import pytest

import grbz_infer as grbz
from grbz_infer.inference.afterglow.absorption import Absorption
from grbz_infer.inference.gridded import CENTRES
from train.afterglow.fitting import fit_absorption

BURST = {"t90": 40, "fluence": 2e-6, "emin": 15, "emax": 150}


def test_more_absorption_never_means_farther(estimator):
    excess = np.append(0, np.geomspace(1e19, 9e24, 60))
    many = estimator.predict_table(BURST | {"nh_excess": excess, "nh_excess_err": 3e20})
    # Near 3e21 it pauses, where the dusty bursts take over from the near ones.
    assert (many.z_est < np.minimum.accumulate(many.z_est) + 0.05).all()
    assert many.z_est[-1] < estimator.predict(**BURST).z_est < many.z_est[0]
    assert many[0].evidence == ("bat", "xrt")


def test_a_column_that_is_not_constrained_changes_nothing(estimator):
    loose = estimator.predict(**BURST, nh_excess=0, nh_excess_err=1e24)
    assert loose.z_est == pytest.approx(estimator.predict(**BURST).z_est, rel=0.005)


def test_a_column_does_not_overrule_a_break(estimator):
    points = "examples/photometry.csv"
    absorbed = estimator.predict(**BURST, photometry=points, nh_excess=2e22, nh_excess_err=1e21)
    clear = estimator.predict(**BURST, photometry=points)
    assert absorbed.z_est == pytest.approx(clear.z_est, rel=0.02)


def test_rows_with_and_without_a_column_do_not_affect_each_other(estimator):
    rows = [{"nh_excess": 5e21}, {"uvot_v": 18}, {}, {"nh_excess": 0, "uvot_v": 18, "z_min": 1}]
    names = {name for row in rows for name in row}
    many = estimator.predict_table(BURST | {n: [row.get(n) for row in rows] for n in names})
    alone = [estimator.predict(**BURST, **row).z_est for row in rows]
    np.testing.assert_allclose(many.z_est, alone, rtol=1e-5)


def test_a_column_without_its_power_of_ten_is_refused(estimator):
    assert "such as 2e21" in estimator.predict(**BURST, nh_excess=5.7).reason
    with pytest.raises(grbz.InputError, match="scaled"):
        estimator.predict_table(BURST | {"nh_excess": [5.7, 2.0, 0.0, 1.1]})
    stated = estimator.predict_table(BURST | {"nh_excess (1e21 cm-2)": [5.7]})
    assert stated.z_est[0] == pytest.approx(estimator.predict(**BURST, nh_excess=5.7e21).z_est)


def test_the_latest_circulars_column_counts(estimator):
    def circular(number, column):
        body = f"The fit is absorbed, with an excess column of {column} x 10^21 cm^-2."
        return {"circularId": number, "subject": "GRB 310104A: Swift-XRT analysis", "body": body}

    for order in (1, -1):
        tracker = grbz.Tracker(estimator)
        for message in [circular(1, 0.5), circular(2, 9)][::order]:
            tracker.update(message)
        assert tracker["GRB 310104A"].z_est == estimator.predict(nh_excess=9e21).z_est


def test_a_column_tells_dust_from_distance(typed, weigh):
    red = typed("z>22 J=20.3 H=19.6")
    clear, unknown, absorbed = (
        weigh(red, nh_excess=excess, nh_excess_err=3e20).masses[np.log(7) < CENTRES].sum()
        for excess in (0, np.nan, 1e22)
    )
    assert clear / (1 - clear) > 2 * unknown / (1 - unknown) > 4 * absorbed / (1 - absorbed)


def test_the_fit_recovers_a_simulated_trend():
    rng, count, true = np.random.default_rng(0), 600, Absorption(0.5, -2.0, -0.8, 5.0)
    log_1pz, av = rng.uniform(0.3, 2, count), np.array([0.0, 0.3, 2])
    is_own = rng.integers(3, size=(count, 1)) == np.arange(3)
    log_excess = rng.logistic(true.log_medians(log_1pz, av)[is_own], np.exp(true.log_spread))
    columns = np.column_stack([rng.normal(1e21 * np.exp(log_excess), 2e20), np.full(count, 2e20)])
    fitted = fit_absorption(columns, log_1pz, av, np.where(is_own, 0, -30))
    assert fitted[:3] == pytest.approx(true[:3], abs=0.25)
    assert fitted.per_av == pytest.approx(5, rel=0.25)
