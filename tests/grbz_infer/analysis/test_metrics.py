import numpy as np
import pytest
from scipy import stats

from grbz_infer.analysis.metrics import LEVELS, crps, judge, summarise
from grbz_infer.inference.closed_form import Base, ClosedForm

BASE = Base(np.linspace(-16, 16, 1025) / 6)


def test_crps_of_a_normal_distribution_is_the_closed_form():
    x = np.array([0.0, 1.3])
    exact = x * (2 * stats.norm.cdf(x) - 1) + 2 * stats.norm.pdf(x) - 1 / np.sqrt(np.pi)
    np.testing.assert_allclose(crps(stats.norm.ppf(LEVELS), x), exact, rtol=1e-3)


@pytest.fixture(scope="module")
def outcomes():
    rng = np.random.default_rng(0)
    truthful = ClosedForm([BASE], rng.normal(0, 1, 2000), np.full(2000, 0.8))
    z = truthful.rvs(random_state=rng)
    return judge(truthful, z, ClosedForm([BASE], 0.0, 1.0), z)


def test_figures_agree_with_their_definitions(outcomes):
    figures = summarise(outcomes, np.arange(2000))
    e = (outcomes.z_est - outcomes.z) / (1 + outcomes.z)
    r = stats.pearsonr(np.log1p(outcomes.z), np.log1p(outcomes.z_est)).statistic
    assert figures["r"] == pytest.approx(r, abs=1e-4)
    assert figures["bias"] == pytest.approx(np.median(e), abs=1e-4)
    assert figures["nmad"] == pytest.approx(stats.median_abs_deviation(e, scale="normal"), abs=1e-4)
    assert figures["coverage90"] == pytest.approx(0.9, abs=0.02)
    assert figures["coverage90_err"] == pytest.approx(np.sqrt(0.09 / 2000), rel=0.2)
    assert figures["pit"] == pytest.approx([0.1] * 10, abs=0.025)
    assert figures["crps_skill"] > 0.1


def test_a_burst_with_two_rows_counts_once(outcomes):
    rows = np.concatenate([np.arange(2000), np.arange(500)])
    once, twice = summarise(outcomes, np.arange(2000)), summarise(outcomes.take(rows), rows)
    for name in ("n", "r", "mae", "mae_err", "coverage68"):
        assert twice[name] == pytest.approx(once[name], abs=1e-4)
