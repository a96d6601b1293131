import numpy as np
import pytest

from train.studies import population_samples
from train.studies.paper_skill import Scored, regression_band
from train.studies.population_simulations import EVOLUTIONS, run_trial, score


@pytest.fixture(scope="module")
def trials():
    return [run_trial([seed], k, draws=40) for seed in range(5) for k in EVOLUTIONS]


@pytest.mark.parametrize("quantity", ["share", "function", "rate"])
def test_the_bands_hold_the_truth_and_the_measured_subsets_do_not(trials, quantity):
    imputed, measured = (score(trials, way, quantity) for way in ("imputed", "measured"))
    assert 0.5 < imputed.coverage < 0.9  # ten catalogues give it to about 0.07
    assert measured.coverage < 0.5
    assert measured.miss > 1.5 * imputed.miss


def test_the_evolution_is_recovered(trials):
    imputed, measured = (score(trials, way, "k") for way in ("imputed", "measured"))
    assert abs(imputed.bias) < 0.45 < measured.bias


def test_the_bands_are_too_narrow_without_the_models_uncertainty(trials):
    assert score(trials, "fixed_model", "share").coverage < 0.45


def test_a_shifted_truth_gets_a_small_p_value():
    rng = np.random.default_rng(0)
    imputed = rng.gamma(3, 0.7, (300, 100))
    alike = [population_samples.p_value(rng.gamma(3, 0.7, 100), imputed) for _ in range(30)]
    assert np.mean(alike) == pytest.approx(0.5, abs=0.15)
    assert population_samples.p_value(rng.gamma(3, 1.0, 100), imputed) < 0.02


def test_the_regression_band_is_two_standard_errors_wide():
    rng = np.random.default_rng(0)
    z = rng.normal(2, 1, 400)
    line, low, high = regression_band(Scored(z, rng.normal(1 + z / 2, 0.4)), np.array([2.0]), rng)
    assert line == pytest.approx(2, abs=0.06)
    assert (high - low) / 2 == pytest.approx(1.96 * 0.4 / 20, rel=0.15)
