"""The peaks of a p(z), and how they are shown."""

import numpy as np
import pytest
from scipy.stats import norm

from grbz_infer.cli.main import run
from grbz_infer.inference.gridded import CENTRES, EDGES, Gridded
from grbz_infer.inference.peaks import find_peaks, peaks_of, several_peaks

DUSTY_OR_DISTANT = ["r>24", "i>23.5", "z>22.5", "J=20.5+-0.2 AB", "K=19.3+-0.2 AB"]
BURST = {"t90": 30.0, "fluence": 1e-5}


def test_two_gaussians_come_back():
    z = np.expm1(EDGES)
    masses = np.diff(0.3 * norm.cdf(z, 2, 0.4) + 0.7 * norm.cdf(z, 7, 0.3))
    expected = [(0.7, 7, *norm.interval(0.68, 7, 0.3)), (0.3, 2, *norm.interval(0.68, 2, 0.4))]
    assert np.array(peaks_of(Gridded(masses))) == pytest.approx(np.array(expected), abs=0.003)


def test_the_quick_pass_misses_no_valley():
    rng = np.random.default_rng(0)
    share, centre, width = (rng.uniform(*r, (300, 3, 1)) for r in ((0, 1), (0.1, 2.4), (0.02, 0.5)))
    masses = (share**3 * norm.pdf(CENTRES, centre, width)).sum(axis=1)
    masses = (masses / masses.sum(axis=1, keepdims=True)).astype(np.float32)
    expected = [row for row, each in enumerate(masses) if len(find_peaks(each)) > 1]
    assert list(several_peaks(Gridded(masses))) == expected
    assert 50 < len(expected) < 250


@pytest.mark.parametrize("more", [{}, {"z_max": 3.0}, {"z_min": 0.6}])
def test_one_peak_is_the_estimate(estimator, more):
    one = estimator.predict(**BURST, **more)
    (in_table,) = estimator.predict_table({k: [v] for k, v in (BURST | more).items()})
    assert one.peaks == ((1, one.z_est, one.z_lo68, one.z_hi68),)
    assert (one.z_peak, in_table.z_peak) == (one.z_est, in_table.z_est)
    assert [one.p_z_lt_0p5, in_table.p_z_lt_0p5] == pytest.approx([one.cdf(0.5)] * 2, abs=1e-7)


def test_no_estimate_has_no_peak(estimator):
    short = estimator.predict(t90=0.5, fluence=1e-6)
    assert short.peaks == ()
    assert np.isnan([short.z_peak, short.p_z_lt_0p5]).all()


def test_two_peaks_are_shown_in_place_of_the_median(estimator, capsys):
    one = estimator.predict(photometry=DUSTY_OR_DISTANT)
    first, second = one.peaks
    assert one.z_peak == pytest.approx(first.z)
    assert first.probability + second.probability == pytest.approx(1)
    run(["burst", *(word for point in DUSTY_OR_DISTANT for word in ("--mag", point))])
    for text in (capsys.readouterr().out, one._repr_html_()):
        assert all(f"{peak.z:.2f}" in text for peak in one.peaks)
        assert f"{one.z_est:.2f}" not in text
