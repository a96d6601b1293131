import numpy as np
import pytest
from scipy import stats

from grbz_infer.inference.closed_form import Base, ClosedForm

# With ln z = t / 3, every p(z) is log-logistic, which scipy calls fisk.
BASE = Base(np.linspace(-16, 16, 1025) / 3)
Z = np.array([1e-4, 0.01, 0.5, 2.0, 10.0, 500.0])


def test_agrees_with_scipy():
    ours, theirs = ClosedForm([BASE], 1.2, 0.8), stats.fisk(3 / 0.8, scale=np.exp(1.2 / 3))
    for method in ("pdf", "cdf", "sf"):
        np.testing.assert_allclose(getattr(ours, method)(Z), getattr(theirs, method)(Z), rtol=1e-5)
    levels = [0, 0.01, 0.5, 0.99]
    np.testing.assert_allclose(ours.ppf(levels), theirs.ppf(levels))
    assert ours.interval(0.9) == pytest.approx(theirs.interval(0.9))
    assert stats.kstest(ours.rvs(5000, random_state=0), theirs.cdf).pvalue > 0.01
    assert (ours.pdf(-1), ours.pdf(0), ours.cdf(-1), ours.ppf(1)) == (0, 0, 0, np.inf)


def test_shapes_for_many_bursts_with_their_own_bases():
    many = ClosedForm([BASE, Base(BASE.table + 1)], [0, 0, np.nan], [1, 1, np.nan], [0, 1, 0])
    np.testing.assert_allclose(many.median(), [1, np.e, np.nan])
    assert many.pdf(Z).shape == (3, 6)
    np.testing.assert_allclose(many.cdf([[1], [np.e], [1]]), [[0.5], [0.5], [np.nan]])
    assert (many.rvs().shape, many.rvs(4).shape) == ((3,), (3, 4))


def test_a_shipped_density_is_smooth_positive_and_the_slope_of_its_cdf(estimator):
    z = np.linspace(0.001, 20, 20_000)
    for one in (estimator.prior, estimator.predict(t90=30.0, fluence=1e-4)):
        density = one.pdf(z)
        assert density.min() > 0
        np.testing.assert_allclose(np.cumsum(density) * (z[1] - z[0]), one.cdf(z), atol=1e-3)
        assert np.abs(np.diff(density[100:])).max() < 0.005 * density.max()
