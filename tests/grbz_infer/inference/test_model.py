import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import grbz_infer as grbz
from grbz_infer import Estimator
from grbz_infer.manifests import find_model, read_manifest, shipped_names


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(find_model("prompt"), tmp_path / "copy")


def edit_manifest(folder, change):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "model.onnx").write_bytes((f / "model.onnx").read_bytes()[:999]), "hash"),
        (lambda f: (f / "model.onnx").unlink(), "model.onnx"),
        (lambda f: (f / "manifest.json").write_text("{"), "manifest.json"),
        (lambda f: (f / "manifest.json").write_text("[]"), "manifest.json"),
        (lambda f: edit_manifest(f, {"validation": {}}), "has no 'n'"),
        (lambda f: edit_manifest(f, {"inputs": [{"name": "t90"}]}), "not the graph's"),
        (lambda f: edit_manifest(f, {"format_version": 2}), "upgrade"),
    ],
)
def test_a_damaged_model_is_refused(folder, damage, message):
    assert grbz.Estimator(folder).predict(t90=9, fluence=1e-6).status == "ok"
    damage(folder)
    with pytest.raises(grbz.ModelError, match=message):
        grbz.Estimator(folder)


def test_threads_that_score_single_bursts_share_no_arrays():
    estimator, durations = Estimator(), [3.0 + step for step in range(400)]
    table = estimator.predict_table({"t90": durations, "fluence": [1e-5] * len(durations)})
    with ThreadPoolExecutor(4) as pool:
        each = list(pool.map(lambda t90: estimator.predict(t90=t90, fluence=1e-5).z_est, durations))
    assert each == table.z_est.tolist()


def test_an_unknown_model_lists_the_known():
    with pytest.raises(grbz.ModelError, match="choose from prompt"):
        grbz.Estimator("best")


def test_prompt_meets_its_bounds_on_held_out_bursts():
    held_out = read_manifest(find_model("prompt"))["validation"]
    assert 0.38 <= held_out["r"] < 0.7
    assert held_out["crps_skill"] >= 0.07
    for case in held_out["cases"].values():
        assert case["coverage68"] == pytest.approx(0.68, abs=0.05)
        assert case["coverage90"] == pytest.approx(0.90, abs=0.035)
    assert held_out["controls"]["shuffled redshifts"]["crps_skill"] < 0.01


@pytest.mark.parametrize("name", shipped_names())
def test_a_models_prior_is_its_training_redshifts(name):
    from scipy.stats import kstest

    model = grbz.Estimator(name).model
    redshifts = [burst["redshift"] for burst in model.manifest["training_bursts"]]
    assert len(redshifts) == model.manifest["validation"]["n"]
    assert kstest(redshifts, model.prior.cdf).pvalue > 0.05
    assert np.all(model.prior.pdf([0.01, 12]) > 0)


def test_the_papers_models_need_their_own_inputs():
    names = [name for name in shipped_names() if "-" in name]
    assert len(names) == 18
    whole = {"alpha": -0.9, "beta": -2.4, "epeak": 200, "fluence": 1e-5}
    peak = {"peak_alpha": -0.7, "peak_beta": -2.4, "peak_epeak": 250, "peak_flux": 1e-6}
    for name in names:
        estimator = grbz.Estimator(name)
        assert estimator.predict(t90=30, **whole, **peak).status == "ok"
        poor = estimator.predict(t90=30, **whole, **peak, epeak_err=999, peak_epeak_err=999)
        assert (poor.status, "poor fit" in poor.reason) == ("missing_input", True)
        expected = "missing_input" if "flux" in name else "ok"
        assert estimator.predict(t90=30, **whole).status == expected
        assert estimator.manifest["validation"]["r2"] < 0.5  # more would mean a leak


@pytest.mark.parametrize(
    ("inputs", "count"),
    [("comp-fluence", 1760), ("comp-flux", 1536), ("band-fluence", 724), ("band-flux", 436)],
)
def test_the_papers_models_score_every_burst_that_passes_its_cuts(gbm_file, inputs, count):
    """The counts are from applying section 2 to the catalogue's columns directly."""
    many = grbz.Estimator(f"gbm-{inputs}").predict_table(gbm_file)
    early = many.name < "GRB180712"
    mergers = np.sum(early & (many.status == "merger"))
    assert count - mergers <= np.sum(early & many.ok) <= count
