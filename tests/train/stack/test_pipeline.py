"""Train, export and score, on a simulated population."""

from dataclasses import replace

import numpy as np
import pytest
from astropy.table import Table

import grbz_infer as grbz
from export.graph import build_graph
from export.parity import check_parity
from train.cli.main import main
from train.data.sample import add_own_table, empty_sample
from train.data.simulation import simulate
from train.stack.dataset import make_dataset
from train.stack.declarations import PROMPT
from train.stack.fitting import fit_stack
from train.stack.networks import Recipe
from train.stack.validation import Plan

RECIPE = Recipe(trees=20)


@pytest.fixture(scope="module")
def dataset():
    table = simulate(300, seed=1)
    twice = {name: np.concatenate([values, values[:100]]) for name, values in table.items()}
    return make_dataset(PROMPT, add_own_table(empty_sample(), twice))


def fit(dataset, training=None):
    training = np.ones(len(dataset.z), bool) if training is None else training
    return fit_stack(dataset, training, RECIPE, np.random.default_rng(0))


def test_a_model_trained_by_the_command_is_calibrated_on_new_bursts(tmp_path):
    Table(simulate(400, seed=2)).write(path := tmp_path / "labelled.csv")
    arguments = ["model", "--only-tables", "--table", str(path), "-o", str(tmp_path / "mine")]
    assert main([*arguments, "--folds", "4", "--repeats", "1"]) == 0
    assert main(arguments) == 2

    estimator, unseen = grbz.Estimator(tmp_path / "mine"), simulate(4000, seed=3)
    many, z = estimator.predict_table(unseen), unseen["redshift"]
    r = np.corrcoef(np.log1p(z), np.log1p(many.z_est))[0, 1]
    assert r > 0.3
    # This population's residuals are flatter than a logistic. Over eight fits, on six samples of
    # 400, the 68% interval held 0.61 to 0.65 and the 90% one 0.86 to 0.90, so 0.05 is too tight.
    assert np.mean((many.z_lo68 < z) & (z < many.z_hi68)) == pytest.approx(0.68, abs=0.07)
    assert np.mean((many.z_lo90 < z) & (z < many.z_hi90)) == pytest.approx(0.9, abs=0.035)
    held_out = estimator.manifest["validation"]
    assert held_out["r"] == pytest.approx(r, abs=3 * held_out["r_err"])
    assert held_out["controls"]["shuffled redshifts"]["crps_skill"] < 0.015
    assert many.model[0] == "mine"


def test_folds_never_split_a_burst(dataset):
    splits = list(Plan().splits(dataset, repeat=0))
    assert np.all(np.sum(splits, axis=0) == 1)
    for held_out in splits:
        assert not set(dataset.burst[held_out]) & set(dataset.burst[~held_out])


def test_held_out_rows_have_no_effect_on_a_fit(dataset):
    held_out = next(Plan().splits(dataset, repeat=0))
    inputs = np.where(held_out[:, None], dataset.inputs * 1.5, dataset.inputs)
    altered = replace(dataset, z=np.where(held_out, 9.0, dataset.z), inputs=inputs)
    first, second = (fit(data, ~held_out).run(dataset.inputs)[0] for data in (dataset, altered))
    np.testing.assert_array_equal(first, second)


def test_export_is_repeatable_and_fails_on_a_graph_that_differs(dataset):
    stack = fit(dataset)
    graph = build_graph(stack, "test")
    assert build_graph(fit(dataset), "test") == graph
    assert check_parity(graph, stack, dataset.inputs)["largest_difference"] < 1e-2
    shifted = replace(stack, trend=(stack.trend[0], stack.trend[1] + 0.002))
    with pytest.raises(grbz.ModelError, match="disagrees"):
        check_parity(graph, shifted, dataset.inputs)
