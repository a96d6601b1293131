"""What the shipped models say of a few bursts. Retraining changes these, and nothing else may."""

import json
import os
from pathlib import Path

import pytest

GOLDEN = Path(__file__).with_name("golden.json")
SPECTRUM = {"alpha": -0.68, "epeak": 310.0}
BAT = {"t90": 40.0, "fluence": 2e-6, "alpha": -1.5, "emin": 15, "emax": 150}
BURSTS = {
    "fewest inputs": {"t90": 30.0, "fluence": 1e-5},
    "GBM alert": {"t90": 24.7, **SPECTRUM, "fluence": 1.1e-5, "peak_photon_flux": 8.0},
    "converted": {"t90": 12.0, **SPECTRUM, "peak_flux": 4e-6, "peak_window": 0.064, "emax": 1e4},
    "extrapolated": {"t90": 300.0, "peak_photon_flux": 1e5},
    "BAT": BAT,
    "limit": BAT | {"z_max": 2.0},
    "UVOT": BAT | {"uvot_v": 17.5, "uvot_b": 18.6, "uvot_u_limit": 20.5},
    "photometry": {"photometry": ["g>23.5", "r=22.1+-0.1", "z=19.9+-0.05"]},
}


def test_the_shipped_models_give_the_recorded_results(estimator):
    results = {name: estimator.predict(name, **burst).to_dict() for name, burst in BURSTS.items()}
    if os.environ.get("GRBZ_RECORD_GOLDEN"):
        GOLDEN.write_text(json.dumps(results, indent=1) + "\n")
        pytest.skip("recorded; run it again without GRBZ_RECORD_GOLDEN")
    for name, expected in json.loads(GOLDEN.read_text()).items():
        near = {
            k: pytest.approx(v, rel=2e-3, abs=1e-6)
            for k, v in expected.items()
            if isinstance(v, float)
        }
        assert results.pop(name) == expected | near
    assert not results
