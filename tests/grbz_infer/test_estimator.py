import pickle
import socket
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.table import MaskedColumn, QTable, Table

import grbz_infer as grbz
from grbz_infer.results import DESCRIPTIONS, NUMBERS
from train.data.simulation import simulate

BURST = {"t90": 24.7, "alpha": -0.68, "epeak": 310.0, "fluence": 1.1e-5}


def numbers(results):
    return np.array([results[name] for name in NUMBERS])


@pytest.fixture(scope="module")
def population():
    """Simulated bursts with gaps, poor fits, other bands and bad values."""
    table = simulate(20_000, seed=5)
    rng = np.random.default_rng(0)
    rows = len(table["t90"])
    for name in ("alpha", "epeak", "fluence", "peak_flux", "peak_photon_flux", "peak_epeak"):
        table[name][rng.random(rows) < 0.3] = np.nan
    table["t90"][rng.random(rows) < 0.05] = 1.0
    table["fluence"][rng.random(rows) < 0.02] = 0.0
    table["epeak_err"] = table["epeak"] * rng.uniform(0, 1.2, rows)
    table["emax"] = rng.choice([np.nan, 300.0, 10_000.0], rows)
    table["peak_window"] = rng.choice([np.nan, 1.0, 0.064], rows)
    return table


def test_result_columns_are_the_distributions_own(estimator):
    one = estimator.predict(**BURST)
    assert (one.status, one.flags, one.reason, one.model) == ("ok", (), "", "prompt")
    assert one.z_est == pytest.approx(one.ppf(0.5), rel=1e-5)
    assert (one.z_lo68, one.z_hi68) == pytest.approx(one.interval(0.68), rel=1e-5)
    assert (one.z_lo90, one.z_hi90) == pytest.approx(one.interval(0.9), rel=1e-5)
    assert (one.p_z_gt_2, one.p_z_gt_4) == pytest.approx((one.sf(2), one.sf(4)), rel=1e-5)


def test_one_burst_gets_its_row_of_a_table(estimator, population):
    many = estimator.predict_table(population)
    assert set(many.status) == {"ok", "short", "missing_input", "invalid_input"}
    for row in range(400):
        one = estimator.predict(**{name: column[row] for name, column in population.items()})
        expected = many[row]
        assert (one.status, one.flags, one.reason) == (
            expected.status,
            expected.flags,
            expected.reason,
        )
        got, wanted = ([getattr(result, name) for name in NUMBERS] for result in (one, expected))
        np.testing.assert_allclose(got, wanted, rtol=1e-12)


def test_results_do_not_depend_on_order_batch_or_threads(population):
    expected = numbers(grbz.Estimator(threads=1).predict_table(population))
    order = np.random.default_rng(1).permutation(expected.shape[1])
    for rows in (order, order[:13], order[:1025]):
        part = {name: column[rows] for name, column in population.items()}
        np.testing.assert_array_equal(
            numbers(grbz.Estimator(threads=3).predict_table(part)), expected[:, rows]
        )


def test_draws_follow_the_distribution_and_the_seed(estimator, population):
    from scipy.stats import kstest

    many = estimator.predict_table(population)
    assert kstest(many.cdf(many.z_draw[:, None])[many.ok, 0], "uniform").pvalue > 0.01
    other = grbz.Estimator(seed=1).predict_table(population)
    np.testing.assert_array_equal(other.z_est, many.z_est)
    ranks = [r.cdf(r.z_draw[:, None])[many.ok, 0] for r in (many, other)]
    assert abs(np.corrcoef(ranks)[0, 1]) < 0.03


@pytest.mark.parametrize(
    ("change", "status", "named"),
    [
        ({"t90": 2.0}, "short", "t90"),
        ({"t90": None}, "missing_input", "t90"),
        ({"fluence": np.nan}, "missing_input", "fluence"),
        ({"t90": -3.0}, "invalid_input", "t90"),
        ({"t90": np.inf}, "invalid_input", "t90"),
        ({"t90": 10**400}, "invalid_input", "t90"),
        ({"t90": "long"}, "invalid_input", "t90"),
        ({"t90": True}, "invalid_input", "t90"),
        ({"fluence": 48}, "invalid_input", "fluence"),
        ({"redshift": 50}, "invalid_input", "redshift"),
        ({"epeak": -5}, "invalid_input", "epeak"),
        ({"epeak_err": -5}, "invalid_input", "epeak_err"),
        ({"emin": 2000}, "invalid_input", "emin"),
        ({"emin": 0, "emax": 0, "peak_window": 0}, "invalid_input", "emax"),
    ],
)
def test_a_bad_burst_says_why(estimator, change, status, named):
    one = estimator.predict(**BURST | change)
    assert one.status == status
    assert named in one.reason
    assert np.isnan([one.z_est, one.z_draw, one.z_measured, one.pdf(1.0)]).all()


@pytest.mark.parametrize(
    "brightness", [{"fluence": 1e-5}, {"peak_flux": 1e-6}, {"peak_photon_flux": 5}]
)
def test_a_duration_and_any_brightness_is_enough(estimator, brightness):
    assert estimator.predict(t90=30, **brightness).flags == ("no_spectrum",)


@pytest.mark.parametrize(
    "poor", [{"epeak": 2.5e7}, {"alpha": -2.0}, {"beta": -1.9}, {"epeak_err": 400}, {"epeak": None}]
)
def test_a_poor_fit_is_flagged_and_not_read(estimator, poor):
    one = estimator.predict(**BURST | poor)
    assert one.flags == ("poor_fit",)
    assert one.z_est == estimator.predict(t90=24.7, fluence=1.1e-5).z_est


@pytest.mark.parametrize(
    ("field", "far", "farther"),
    [("fluence", 0.1, 0.9), ("fluence", 1e-9, 1e-11), ("t90", 1e4, 9e5), ("alpha", 4, 9)],
)
def test_outside_training_is_flagged_and_ever_wider(estimator, field, far, farther):
    one, other = (estimator.predict(**BURST | {field: value}) for value in (far, farther))
    assert "extrapolated" in one.flags
    assert other.distribution.scale > one.distribution.scale


def test_an_index_is_judged_by_its_absolute_error(estimator):
    assert estimator.predict(**BURST | {"alpha": -0.1, "alpha_err": 0.2}).flags == ()
    assert estimator.predict(**BURST | {"alpha": -1.1, "alpha_err": 0.9}).flags == ("poor_fit",)


@pytest.mark.parametrize("beta", [-1.9, -2.3, -9.0])
def test_a_band_fit_with_a_loose_beta_is_read_as_comptonized(estimator, beta):
    one = estimator.predict(**BURST, beta=beta, beta_err=5.0)
    assert (one.flags, one.z_est) == (("converted",), estimator.predict(**BURST).z_est)


@pytest.mark.parametrize("name", ["GRB 211211A", "bn211211549", "GRB170817529", "060614"])
def test_a_known_merger_has_its_redshift_and_no_estimate(estimator, name):
    redshift = {"GRB170817529": 0.0098, "060614": 0.125}.get(name, np.nan)  # 211211A's is disputed
    for one in (
        estimator.predict(name, **BURST),
        estimator.predict_table(BURST | {"name": name})[0],
    ):
        assert (one.status, one.flags) == ("merger", ())
        assert one.z_measured == pytest.approx(redshift, abs=1e-3, nan_ok=True)
        assert np.isnan([one.z_est, one.pdf(1.0)]).all()


def test_a_listed_short_burst_has_its_redshift(estimator):
    short = estimator.predict("GRB 090510", t90=0.96, fluence=3.4e-6)
    assert (short.status, short.z_measured) == ("short", pytest.approx(0.903, abs=1e-3))
    assert "ambiguous_class" in estimator.predict("GRB 090510", **BURST).flags


def test_no_combination_of_inputs_is_confident(estimator):
    rng = np.random.default_rng(2)
    ranges = {
        "t90": (0.4, 3.3),
        "epeak": (1, 4),
        "fluence": (-8, -2),
        "peak_photon_flux": (-1, 3.5),
    }
    many = estimator.predict_table({n: 10 ** rng.uniform(*r, 5000) for n, r in ranges.items()})
    assert many.ok.all()
    assert (many.z_hi90 / many.z_lo90).min() > 4


def test_another_band_is_converted_with_the_bursts_own_spectrum(estimator):
    from scipy.integrate import quad

    def fluence(low, high):
        return quad(lambda e: e**0.32 * np.exp(-1.32 * e / 310), low, high)[0]

    wide = BURST | {
        "fluence": 1.1e-5 * fluence(20, 1e4) / fluence(10, 1e3),
        "emin": 20,
        "emax": 1e4,
    }
    one = estimator.predict(**wide)
    assert one.flags == ("converted",)
    assert one.z_est == pytest.approx(estimator.predict(**BURST).z_est, rel=1e-3)


def test_a_duration_that_may_be_short_is_flagged(estimator):
    assert "ambiguous_class" in estimator.predict(**BURST | {"t90": 3, "t90_err": 1.5}).flags
    assert "ambiguous_class" not in estimator.predict(**BURST | {"t90": 3, "t90_err": 0.1}).flags


@pytest.mark.parametrize(
    "name", ["GRB 080916C", "grb080916c", "080916C", "GRB080916009", "bn080916009"]
)
def test_a_training_burst_is_known_by_any_name(estimator, name):
    one = estimator.predict(name=name, **BURST)
    assert (one.z_reported, one.flags) == (4.35, ("in_training",))
    many = estimator.predict_table(BURST | {"name": [name, "080916", ""]})
    np.testing.assert_array_equal(many.z_reported, [4.35, np.nan, np.nan])


def test_a_date_alone_does_not_match_and_a_given_redshift_is_no_input(estimator):
    assert np.isnan(estimator.predict(name="080916", **BURST).z_measured)
    one = estimator.predict(name="080916C", redshift=0.5, **BURST)
    assert (one.z_measured, one.z_est) == (0.5, estimator.predict(**BURST).z_est)


def test_quantities_are_converted_and_mistakes_raise(estimator):
    one = estimator.predict(
        t90=24700 * u.ms, alpha=-0.68, epeak=0.31 * u.MeV, fluence=1.1e-8 * u.J / u.m**2
    )
    assert one.z_est == estimator.predict(**BURST).z_est
    with pytest.raises(grbz.InputError, match="t90 cannot be in 'keV'"):
        estimator.predict(t90=3 * u.keV)
    with pytest.raises(grbz.InputError, match="try epeak"):
        estimator.predict(Epeak=3.0)


def test_every_kind_of_table_gives_one_answer(estimator):
    columns = {"t90": [24.7, 50.0], "epeak": [310.0, np.nan], "fluence": [1.1e-5, 2e-6]}
    expected = numbers(estimator.predict_table(columns))
    masked = Table(columns | {"epeak": MaskedColumn([310, 7], mask=[False, True])})
    tables = [
        masked,
        pd.DataFrame(columns),
        pd.DataFrame(columns).convert_dtypes(),
        QTable(columns | {"epeak": [0.31, np.nan] * u.MeV}),
        {name: np.array(values, ">f4") for name, values in columns.items()},
        Table(columns).as_array(),
        columns | {"emin": 10},
        columns | {"t90": [24700 * u.ms, 50 * u.s]},
    ]
    for table in tables:
        np.testing.assert_array_equal(numbers(estimator.predict_table(table)), expected)
    assert masked["epeak"].data.data[1] == 7
    assert estimator.predict_table(masked).to_table().colnames == list(DESCRIPTIONS)
    assert len(estimator.predict_table(masked[:0]).to_table()) == 0


def test_threads_and_processes_share_an_estimator(estimator):
    tables = [simulate(50, seed) for seed in range(4)]
    expected = [numbers(estimator.predict_table(table)) for table in tables]
    for pool in (ThreadPoolExecutor(4), ProcessPoolExecutor(2, get_context("spawn"))):
        with pool:
            got = [numbers(results) for results in pool.map(estimator.predict_table, tables)]
        np.testing.assert_array_equal(got, expected)
    one = estimator.predict(**BURST)
    assert pickle.loads(pickle.dumps(one)).pdf(1.0) == one.pdf(1.0)


def test_scoring_opens_no_socket(monkeypatch, example):
    monkeypatch.setattr(socket, "socket", None)
    assert grbz.Estimator().predict_table(example).ok.sum() == 11


def test_every_long_gbm_burst_is_scored(estimator, gbm_file):
    many = estimator.predict_table(gbm_file)
    assert many.status_counts() == {"ok": 3364, "merger": 3, "short": 673, "missing_input": 1}
    assert many.name[many.status == "missing_input"] == ["GRB090626707"]
    assert many.flag_counts()["poor_fit"] < 0.15 * 3364
    brightest = many[many.name.tolist().index("GRB221009553")]
    assert brightest.z_est < 0.5
    assert brightest.z_lo90 < brightest.z_measured == 0.151
