import json

import numpy as np
import onnx
import pytest

import grbz_infer as grbz
from export import folder as export_folder
from export.folder import export_model
from grbz_infer.manifests import find_model, read_manifest
from train.data.sample import add_own_table, empty_sample
from train.data.simulation import simulate
from train.stack.dataset import make_dataset
from train.stack.declarations import PROMPT
from train.stack.fitting import fit_final
from train.stack.networks import Recipe

VALIDATION = read_manifest(find_model("prompt"))["validation"]


@pytest.fixture(scope="module")
def fitted():
    dataset = make_dataset(PROMPT, add_own_table(empty_sample(), simulate(120, seed=1)))
    return fit_final(dataset, Recipe(), 0), dataset


def export(folder, stack, dataset):
    return export_model(folder, stack, dataset, dataset.inputs, Recipe(), 0, VALIDATION)


def test_the_folder_scores_as_the_fitted_stack_does(fitted, tmp_path):
    stack, dataset = fitted
    manifest = export(tmp_path, stack, dataset)
    assert read_manifest(tmp_path) == json.loads(json.dumps(manifest))
    assert [entry["max"] for entry in manifest["inputs"]] == pytest.approx(
        np.nanmax(dataset.inputs, 0), rel=1e-6
    )
    many = grbz.Estimator(tmp_path).predict_table(simulate(120, seed=1))
    np.testing.assert_allclose(many.z_est, stack.predict(dataset.inputs).median(), rtol=1e-2)
    assert all("in_training" in flags for flags in many.flags)
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)


def test_a_graph_that_differs_leaves_the_old_folder_alone(fitted, tmp_path, monkeypatch):
    (tmp_path / "model.onnx").write_text("old")
    shipped = (find_model("prompt") / "model.onnx").read_bytes()
    monkeypatch.setattr(export_folder, "build_graph", lambda stack, name: shipped)
    with pytest.raises(grbz.ModelError, match="disagrees"):
        export(tmp_path, *fitted)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model.onnx", "old")]
