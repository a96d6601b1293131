"""Model folders that 0.1.0 trained give the numbers that 0.1.0 gave."""

import csv
import json

import numpy as np
import pytest

import grbz_infer as grbz
from grbz_infer.cli.main import run
from tests.released.records import PRECISION, assert_same_row


@pytest.fixture(scope="module", params=["my-prompt", "my-swift", "my-kw-gbm-comp-fluence-flux"])
def folder(request, released):
    return released / request.param


@pytest.fixture(scope="module")
def recorded(folder):
    return json.loads(folder.with_suffix(".json").read_bytes())


@pytest.fixture(scope="module")
def bursts(released, recorded):
    """The given fields of each invented burst, as text."""
    with (released / recorded["input"]).open() as file:
        return [{k: v for k, v in row.items() if v and k != "note"} for row in csv.DictReader(file)]


@pytest.fixture
def printed(capsys):
    def output_of(*arguments):
        assert run(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    return output_of


def assert_same_columns(found, row):
    assert_same_row(found, {key: value for key, value in row.items() if key != "pdf"})


def assert_same_results(results, recorded):
    for result, row in zip(results, recorded["rows"], strict=True):
        assert_same_columns(result.to_dict(), row)
        if row["pdf"]:
            assert result.pdf(recorded["z"]) == pytest.approx(row["pdf"], rel=PRECISION)


def test_a_table(released, folder, recorded):
    estimator = grbz.Estimator(folder, seed=recorded["seed"])
    assert_same_results(estimator.predict_table(released / recorded["input"]), recorded)


def test_single_bursts(folder, recorded, bursts):
    estimator = grbz.Estimator(folder, seed=recorded["seed"])
    keywords = [{k: v if k == "name" else float(v) for k, v in each.items()} for each in bursts]
    assert_same_results([estimator.predict(**each) for each in keywords], recorded)


def test_the_prior_and_the_manifest(folder, recorded):
    estimator = grbz.Estimator(folder)
    assert estimator.prior.pdf(recorded["z"]) == pytest.approx(recorded["prior"], rel=PRECISION)
    written = json.loads((folder / "manifest.json").read_bytes())
    assert {key: estimator.manifest[key] for key in written} == written


def test_the_burst_command(printed, folder, recorded, bursts):
    for burst, row in zip(bursts, recorded["rows"], strict=True):
        if row["status"] == "ok":
            fields = [f"--{name.replace('_', '-')}={value}" for name, value in burst.items()]
            arguments = ["burst", "--model", folder, "--seed", recorded["seed"], *fields]
            assert_same_columns(json.loads(printed(*arguments, "--json")), row)
            assert f"{row['z_est']:.2f}" in printed(*arguments)


def test_the_models_command(printed, folder):
    written = json.loads((folder / "manifest.json").read_bytes())
    assert json.loads(printed("models", folder, "--json"))["validation"] == written["validation"]
    text = printed("models", folder)
    assert all(entry["name"] in text for entry in written["inputs"])
    assert f"{written['validation']['r']:.2f}" in text


def test_the_report_command(printed, released, folder, recorded, tmp_path):
    page = tmp_path / "report.html"
    printed("report", released / recorded["input"], "--model", folder, "-o", page)
    text = page.read_text("utf-8")
    assert folder.name in text
    assert json.loads((folder / "manifest.json").read_bytes())["graph_sha256"] in text


def test_the_validate_command(printed, folder, recorded, bursts, tmp_path):
    pairs = zip(bursts, recorded["rows"], strict=True)
    scored = [(burst, row["z_est"]) for burst, row in pairs if row["status"] == "ok"] * 3
    z, path = np.linspace(0.5, 4, len(scored)), tmp_path / "labelled.jsonl"
    with path.open("w") as file:
        for index, (burst, _) in enumerate(scored):
            print(json.dumps(burst | {"name": f"Unseen {index}", "redshift": z[index]}), file=file)
    figures = json.loads(printed("validate", path, "--model", folder, "--json"))
    mae = np.mean(abs(z - [z_est for _, z_est in scored]))
    assert (figures["n"], figures["mae"]) == pytest.approx((len(z), mae), abs=1e-3)
    assert f"{figures['mae']:.3f}" in printed("validate", path, "--model", folder)
