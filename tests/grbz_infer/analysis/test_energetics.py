import numpy as np
import pytest
from astropy.cosmology import FlatLambdaCDM, Planck18
from scipy.integrate import quad

import grbz_infer as grbz
from grbz_infer.physics.energetics import isotropic_energy, k_correction
from grbz_infer.physics.spectra import Spectrum

BURST = {"t90": 24.7, "alpha": -0.68, "epeak": 310.0, "fluence": 1.1e-5, "peak_photon_flux": 8.0}


def row(estimator, fields, **options):
    many = estimator.predict_table({name: [value] for name, value in fields.items()})
    return grbz.energetics(many, **options)[0]


def moment(order, low, high):
    return quad(lambda e: e ** (order - 0.68) * np.exp(-1.32 * e / 310), low, high)[0]


def test_at_a_measured_redshift(estimator):
    area = 4 * np.pi * FlatLambdaCDM(67.3, 0.315).luminosity_distance(2).to_value("cm") ** 2
    bolometric = moment(1, 1 / 3, 1e4 / 3)
    one = row(estimator, BURST | {"z": 2.0})
    assert one["ep_rest"] == pytest.approx(930)
    assert one["e_iso"] == pytest.approx(
        area / 3 * 1.1e-5 * bolometric / moment(1, 10, 1e3), rel=1e-4
    )
    assert one["l_iso"] == pytest.approx(
        area * 8 * 1.602177e-9 * bolometric / moment(0, 10, 1e3), rel=1e-4
    )
    assert one["e_iso_lo68"] == pytest.approx(one["e_iso_hi68"])
    assert row(estimator, BURST | {"z": 2.0}, band=None)["e_iso"] == pytest.approx(
        area / 3 * 1.1e-5, rel=1e-4
    )
    other = row(estimator, BURST | {"z": 2.0}, band=None, cosmology=Planck18)
    expected = 4 * np.pi * Planck18.luminosity_distance(2).to_value("cm") ** 2 / 3 * 1.1e-5
    assert other["e_iso"] == pytest.approx(expected, rel=1e-4)


def test_without_errors_the_interval_is_that_of_the_redshift(estimator):
    one = row(estimator, BURST)
    for ours, theirs in (("", "est"), ("_lo68", "lo68"), ("_hi68", "hi68")):
        assert one[f"ep_rest{ours}"] == pytest.approx(310 * (1 + one[f"z_{theirs}"]), rel=1e-5)


@pytest.mark.parametrize("measured", [{}, {"redshift": 1.0}])
def test_intervals_agree_with_monte_carlo(estimator, measured):
    fields = BURST | {"fluence_err": 4e-6, "epeak_err": 90.0, "alpha_err": 0.1} | measured
    rng, n = np.random.default_rng(0), 40_000
    z = measured.get("redshift") or estimator.predict(**fields).rvs(n, rng)
    epeak = 310 * np.exp(rng.normal(0, 90 / 310, n))
    k = k_correction(Spectrum(rng.normal(-0.68, 0.1, n), np.nan, epeak), z, (10, 1000))
    e_iso = isotropic_energy(1.1e-5 * np.exp(rng.normal(0, 4 / 11, n)) * k, z)
    one = row(estimator, fields)
    for name, draws in (("ep_rest", epeak * (1 + z)), ("e_iso", e_iso)):
        interval = [one[f"{name}_lo68"], one[f"{name}_hi68"]]
        assert interval == pytest.approx(np.quantile(draws, [0.16, 0.84]), rel=0.04)


@pytest.mark.parametrize(
    ("change", "flag"),
    [({"beta": -1.8}, "poor_fit"), ({"alpha": -2.2}, "poor_fit"), ({"alpha": None}, "no_spectrum")],
)
def test_no_usable_spectrum_gives_no_energy_and_a_flag(estimator, change, flag):
    one = row(estimator, BURST | change)
    assert np.isnan([one["e_iso"], one["l_iso_hi68"]]).all()
    assert one["flags"] == flag


@pytest.mark.parametrize("change", [{"t90": 0.3}, {"t90": None}, {"name": "GRB 211211A"}])
def test_any_burst_with_a_measured_redshift_has_its_energy(estimator, change):
    one = row(estimator, BURST | {"z": 2.0} | change)
    assert one["status"] != "ok"
    assert one["e_iso"] == row(estimator, BURST | {"z": 2.0})["e_iso"]


def test_an_impossible_value_gives_no_energy(estimator):
    many = estimator.predict_table(BURST | {"z": 2.0, "t90": 0.3, "epeak": [310.0, -5.0]})
    assert np.isnan(grbz.energetics(many)["e_iso"]).tolist() == [False, True]


def test_famous_bursts(estimator, gbm_file):
    """Against Abdo et al. 2009 and MAGIC Collaboration 2019."""
    many = estimator.predict_table(gbm_file)
    table = grbz.energetics(many)
    e_iso = dict(zip(table["name"], table["e_iso"], strict=True))
    published = {"090902462": 3.6e54, "190114873": 3e53}
    for name, energy in published.items():
        assert 0.6 < e_iso[f"GRB{name}"] / energy < 1.7
    assert np.isnan(e_iso["GRB211211549"]) and 1e52 < e_iso["GRB090510016"] < 1e53
    fit = grbz.correlate(many, "amati")
    assert len(fit.points.x) >= 110 and fit.left_out["merger"] == 3
