"""Sweeps of every input of every shipped model, far past the training range."""

import numpy as np
import pytest

import grbz_infer as grbz
from grbz_infer.bursts.fields import BRIGHTNESS
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.manifests import shipped_names

STEPS = 600
SWEEPS = {
    "t90": np.geomspace(2.01, 9e5, STEPS),
    "alpha": np.linspace(-1.99, 9, STEPS),
    "beta": np.linspace(-20, -2.01, STEPS),
    "epeak": np.geomspace(1.01, 9990, STEPS),
    "fluence": np.geomspace(2e-12, 0.9, STEPS),
    "flux": np.geomspace(2e-13, 0.4, STEPS),
    "photon_flux": np.geomspace(2e-3, 9e6, STEPS),
}
STACKS = [name for name in shipped_names() if name != "afterglow"]


def bursts(estimator):
    """Seeded bursts within the model's range, with only some of the inputs where it allows."""
    rng, manifest = np.random.default_rng(0), estimator.manifest
    required = {group[0] for group in manifest["requires"]}
    for _ in range(6):
        scale = 10 ** rng.uniform(-1, 1.5)
        burst = {"t90": 10 ** rng.uniform(0.7, 2.3), "fluence": 1e-5 * scale}
        burst |= {"peak_flux": 8e-7 * scale, "peak_photon_flux": 5 * scale}
        for prefix in ("", "peak_"):
            shape = rng.uniform(-1.4, -0.4), rng.uniform(-3, -2.1), 10 ** rng.uniform(1.7, 2.8)
            burst |= {prefix + n: v for n, v in zip(("alpha", "beta", "epeak"), shape, strict=True)}
        inputs = [entry["name"] for entry in manifest["inputs"] if entry["name"] in burst]
        burst = {name: burst[name] for name in inputs if name in required or rng.random() < 0.7}
        yield burst | dict(zip(("emin", "emax"), manifest["band_kev"], strict=True))


def score(estimator, fields):
    """Past the reader, which would take so wide a column for a scaled one."""
    values = {name: np.broadcast_to(value, STEPS) for name, value in fields.items()}
    return estimator.predict_measurements(Measurements(np.full(STEPS, ""), values))


@pytest.mark.parametrize("name", STACKS)
def test_brighter_is_never_farther(name):
    estimator, factor = grbz.Estimator(name), np.geomspace(3e-3, 2e3, STEPS)
    for burst in bursts(estimator):
        many = score(estimator, burst | {n: burst[n] * factor for n in BRIGHTNESS if n in burst})
        assert many.ok.all()
        assert np.diff(np.log(many.z_est)).max() < 1e-5
        assert many.z_est[-1] < 0.9 * many.z_est[0]


@pytest.mark.parametrize("name", STACKS)
def test_no_input_gives_a_jump_or_a_reversal(name):
    estimator = grbz.Estimator(name)
    for burst in bursts(estimator):
        for field in burst.keys() - {"emin", "emax"}:
            many = score(estimator, burst | {field: SWEEPS[field.removeprefix("peak_")]})
            steps = np.diff(np.log1p(many.z_est[many.ok]))
            assert abs(steps).max() < 0.03, field
            assert min(steps.max(), -steps.min()) < 1e-5, field


def test_past_the_training_range_the_trend_goes_on_and_widens(estimator):
    series = [estimator.predict(t90=30, peak_photon_flux=flux) for flux in (1e3, 1e4, 1e5, 1e6)]
    assert all("extrapolated" in one.flags for one in series[1:])
    for figure in ("z_est", "z_hi90", "p_z_gt_2"):
        assert np.all(np.diff([getattr(one, figure) for one in series]) < 0)
    assert np.all(np.diff([one.z_hi90 / one.z_lo90 for one in series]) > 0)


def test_the_faintest_burst_is_not_thereby_the_farthest(estimator):
    one = estimator.predict(t90=30, fluence=1e-11, peak_photon_flux=2e-3)
    assert one.z_lo90 < 1 < 2 < one.z_est < 4
