import numpy as np
import pytest
from scipy.optimize import minimize

from grbz_infer import InputError
from grbz_infer.physics.correlations import combine, fit_line, negative_log_likelihood


def relation(rng, count=150, scatter=0.4):
    x = rng.normal(2.5, 0.5, count)
    sigma_x, sigma_y = rng.uniform(0.01, 0.05, count), rng.uniform(0.02, 0.3, count)
    y = 1.5 * (x - 2.5) + 53 + rng.normal(0, np.hypot(scatter, sigma_y))
    return x + rng.normal(0, sigma_x), y, sigma_x, sigma_y


def test_the_fit_is_the_minimum_of_equation_10():
    x, y, sigma_x, sigma_y = relation(np.random.default_rng(0))
    fit = fit_line(x, y, 5 * sigma_x, sigma_y)
    points = (x - fit.pivot, y, 5 * sigma_x, sigma_y)
    best = minimize(
        lambda p: negative_log_likelihood(*p, *points), [1, 52, 1], method="Powell", tol=1e-12
    )
    assert [fit.m, fit.k, fit.sigma_ext] == pytest.approx(abs(best.x), abs=1e-4)
    assert fit.covariance[0, 1] == pytest.approx(0, abs=1e-12)
    sigma_m, sigma_k, _ = fit.errors
    expected = np.sqrt(sigma_k**2 + (0.1 * fit.m) ** 2 + (2 * sigma_m) ** 2 + fit.sigma_ext**2)
    assert fit.band(fit.pivot + 2, sigma_x=0.1) == pytest.approx(expected)


def test_errors_cover_the_truth_as_stated():
    rng = np.random.default_rng(1)
    pulls = []
    for _ in range(600):
        fit = fit_line(*relation(rng))
        truth = [1.5, 1.5 * (fit.pivot - 2.5) + 53, 0.4]
        pulls.append((np.array([fit.m, fit.k, fit.sigma_ext]) - truth) / fit.errors)
    assert np.mean(np.abs(pulls) < 1, axis=0) == pytest.approx([0.683] * 3, abs=0.055)
    assert np.mean(np.abs(pulls) < 2, axis=0) == pytest.approx([0.954] * 3, abs=0.03)


def test_no_scatter_gives_finite_errors():
    rng = np.random.default_rng(2)
    for _ in range(30):
        fit = fit_line(*relation(rng, 30, scatter=0))
        assert fit.sigma_ext < 0.12
        assert np.all(fit.errors < 0.2)
    exact = fit_line(np.arange(12.0), 2 * np.arange(12.0))
    assert (exact.m, exact.sigma_ext) == pytest.approx((2, 0), abs=1e-4)


def test_combining_adds_the_spread_between_draws():
    rng = np.random.default_rng(3)
    fits = [fit_line(*relation(rng)) for _ in range(200)]
    assert combine(fits).errors[0] == pytest.approx(
        np.sqrt(2) * np.mean([f.errors[0] for f in fits]), rel=0.1
    )


def test_too_few_or_identical_points_are_refused():
    with pytest.raises(InputError, match="at least 10"):
        fit_line([1, 2, 3], [1, 2, 3])
    with pytest.raises(InputError, match="not all the same"):
        fit_line(np.ones(20), np.arange(20))
