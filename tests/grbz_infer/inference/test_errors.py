"""A spectrum counts for as much as its errors allow."""

from pathlib import Path

import numpy as np
import pytest

import grbz_infer as grbz
from grbz_infer.inference.features import Usual

# GRB 250314A, at z = 7.3, as GRM measured it (GCN 39746).
BURST = {"t90": 7.0, "fluence": 3.1e-7, "alpha": -1.75, "epeak": 43.0}
ERRORS = {"alpha_err": 0.325, "epeak_err": 22.5}


def test_the_expected_value_is_that_of_a_simulation():
    rng = np.random.default_rng(0)
    true = rng.normal(-0.9, 0.4, 400_000)
    seen = abs(true + rng.normal(0, 0.3, len(true)) + 1.75) < 0.02
    expected = Usual("alpha", -0.9, 0.4).expected(-1.75, 0.3)
    assert expected == pytest.approx(true[seen].mean(), abs=0.015)


def test_a_loose_spectrum_says_less_than_a_firm_one(estimator):
    firm, loose = estimator.predict(**BURST), estimator.predict(**BURST, **ERRORS)
    assert 2 * firm.p_z_gt_6 < loose.p_z_gt_6 < estimator.predict(t90=7, fluence=3.1e-7).p_z_gt_6
    columns = {name: [value] * 3 for name, value in BURST.items()}
    columns |= {name: [error, 0, np.nan] for name, error in ERRORS.items()}
    many = estimator.predict_table(columns)
    assert many.z_est == pytest.approx([loose.z_est, firm.z_est, firm.z_est], rel=1e-6)


def test_a_released_folder_still_takes_values_as_they_are():
    folders = list(Path(__file__).parents[2].glob("released/*/my-prompt"))
    assert folders
    for released in map(grbz.Estimator, folders):
        assert released.predict(**BURST, **ERRORS).z_est == released.predict(**BURST).z_est
