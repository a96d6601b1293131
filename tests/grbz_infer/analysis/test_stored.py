import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from astropy.table import Table, vstack

import grbz_infer as grbz
from grbz_infer.cli.main import run
from grbz_infer.inference.quantiles import Quantiles
from grbz_infer.readers.catalog import open_catalog
from grbz_infer.readers.result_files import read_results
from train.data.simulation import simulate

RELEASED = Path(__file__).parents[2] / "released"
FORMATS = ["csv", "ecsv", "fits", "jsonl", "parquet", "vot"]
LEVELS = [0.05, 0.16, 0.5, 0.84, 0.95]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, bursts = tmp_path_factory.mktemp("stored"), Table(simulate(400, seed=6))
    bursts["redshift"][40:] = np.nan
    bursts["t90"][-3:] = 0.3
    bursts["z_min"] = np.where(np.arange(400) // 10 == 5, 4.5, np.nan)
    bursts["z_reported"] = np.where(np.arange(400) // 2 == 40, 7.5, np.nan)
    bursts["z_reported_kind"] = ["photometric", "tentative"] * 200
    bursts.write(path := folder / "bursts.fits")
    assert run([str(path), "-o", str(folder / "z.csv"), "--pdf", str(folder / "qp.fits")]) == 0
    return folder


@pytest.fixture(scope="module")
def results(estimator, folder):
    return estimator.predict_table(folder / "bursts.fits")


@pytest.fixture(scope="module")
def from_csv(folder):
    return grbz.population(folder / "z.csv")


def stored_in(path):
    return read_results(open_catalog(path).files)


def command(capsys, *arguments):
    assert run(["population", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_columns_give_back_a_closed_form_and_the_qp_file_any(estimator, folder, results):
    z, plain = np.array([0.1, 0.7, 1.7, 3, 4.4, 4.7, 8]), np.arange(100, 397)
    stored = stored_in(folder / "z.csv")
    points = stored.points_z[plain], stored.points_below[plain]
    rebuilt, true = Quantiles.through(estimator.model.bases[0], *points), results[plain]
    assert rebuilt.cdf(z) == pytest.approx(true.cdf(z), abs=1e-4)
    assert rebuilt.sf(z) == pytest.approx(true.sf(z), abs=1e-4)
    assert rebuilt.pdf(z) == pytest.approx(true.pdf(z), abs=1e-3)
    assert rebuilt.ppf([0.001, 0.3, 0.999]) == pytest.approx(
        true.ppf([0.001, 0.3, 0.999]), rel=0.01
    )
    grids = stored_in(folder / "qp.fits").grids
    assert grids.cdf(z) == pytest.approx(results[results.ok].cdf(z), abs=0.003)


@pytest.mark.parametrize(("file", "source"), [("z.csv", "percentiles"), ("qp.fits", "p(z)")])
def test_a_file_gives_the_catalogues_distribution(folder, results, file, source):
    found, whole = grbz.population(folder / file), grbz.population(results, flux_limit=1e4)
    assert (found.imputed.n, found.measured.n, found.photometric) == (397, 41, 1)
    assert found.drawn_from == source
    assert "peak fluxes" in found.imputed.refused
    widths = [each.imputed.median.hi68 - each.imputed.median.lo68 for each in (found, whole)]
    assert found.imputed.median.value == pytest.approx(
        whole.imputed.median.value, abs=widths[1] / 2
    )
    assert 0.7 < widths[0] / widths[1] < 1.6
    drawn = dict(zip(found.names, found.redshifts.T, strict=True))
    assert np.mean([drawn[f"SIM{row}"] > 4.45 for row in range(50, 60)]) > 0.96
    plain = results[results.ok].rvs(200, 0)
    assert np.log1p(found.redshifts).mean(axis=1).std() > 1.5 * np.log1p(plain).mean(axis=0).std()


@pytest.mark.parametrize("extension", FORMATS[1:])
def test_every_format_gives_the_same(folder, from_csv, extension, capsys):
    path = folder / f"z.{extension}"
    assert run([str(folder / "bursts.fits"), "-o", str(path)]) == 0
    record = command(capsys, path)
    assert record["share"] == pytest.approx(from_csv.imputed.share.value, abs=1e-3)
    assert (record["left_out"], record["flux_limited"]) == ({"short": 3}, None)


def test_a_pipe_a_table_and_repeated_rows_give_the_same(folder, from_csv, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((folder / "z.csv").read_bytes())))
    assert command(capsys, "-").items() >= from_csv.to_dict().items()
    table = Table.read(folder / "z.csv")
    assert grbz.population(vstack([table[::-1], table[:30]])).to_dict() == from_csv.to_dict() | {
        "joined": 30
    }


def test_headers_may_be_in_capitals(folder, from_csv):
    table = Table.read(folder / "z.csv")
    table.rename_columns(table.colnames, [name.upper() for name in table.colnames])
    assert grbz.population(table).to_dict() == from_csv.to_dict()


def test_a_retracted_burst_is_left_out(folder):
    table = Table.read(folder / "z.csv")
    table["status"], later = table["status"].astype("U9"), table[:1].copy()
    later["status"] = ["retracted"]
    assert grbz.population([table, later]).left_out == {"short": 3, "retracted": 1}


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
@pytest.mark.parametrize("file", ["pz.fits", *(f"results.{each}" for each in FORMATS)])
def test_every_released_file_is_read(estimator, release, file):
    table, stored = (
        Table.read(RELEASED / release / "results.csv"),
        stored_in(RELEASED / release / file),
    )
    table, ok = table[table["status"] == "ok"], stored.status == "ok"
    distribution = stored.grids
    if file != "pz.fits":
        points = stored.points_z[ok], stored.points_below[ok]
        distribution = Quantiles.through(estimator.model.bases[0], *points)
    columns = [table[name] for name in ("z_lo90", "z_lo68", "z_est", "z_hi68", "z_hi90")]
    assert distribution.ppf(LEVELS) == pytest.approx(np.transpose(columns), rel=0.005)
    assert stored.z_measured[ok] == pytest.approx(table["z_measured"].filled(np.nan), nan_ok=True)


def test_a_model_that_is_not_here_is_named():
    table = vstack([Table.read(RELEASED / "0.1.0" / "results.csv")] * 10)
    table["name"] = [f"burst {row}" for row in range(len(table))]
    assert grbz.population(table).absent_models == ("my-prompt",)
    assert grbz.population(table, model=RELEASED / "0.1.0" / "my-prompt").absent_models == ()


def test_kept_columns_are_scored_again_unless_evidence_would_be_lost(folder, example, capsys):
    bursts, kept = Table.read(folder / "bursts.fits")[:30], folder / "kept.ecsv"
    bursts["name"][-1] = "Demo"
    bursts.write(small := folder / "small.fits")
    for more, source in (([], "catalogue"), ([example.with_name("photometry.csv")], "percentiles")):
        assert run([*map(str, [small, *more, "-o", kept]), "--keep-columns", "--overwrite"]) == 0
        assert command(capsys, kept)["drawn_from"] == source


def test_results_without_their_inputs_keep_the_models_uncertainty(results):
    bare = results[100:390]
    bare.measurements.values.clear()
    found = grbz.population(bare)
    assert (found.drawn_from, found.imputed.luminosities) == ("p(z)", None)
    plain = np.log1p(bare.rvs(200, 0)).mean(axis=0)
    assert np.log1p(found.redshifts).mean(axis=1).std() > 1.5 * plain.std()


def test_what_is_no_whole_result_file_is_refused(folder):
    table = Table.read(folder / "z.csv")
    with pytest.raises(grbz.InputError, match="not all results"):
        grbz.population([table, folder / "bursts.fits"])
    with pytest.raises(grbz.InputError, match="row 1 of z_measured is no number"):
        grbz.population(dict(table.columns) | {"z_measured": ["high"] * len(table)})
    table["z_est"][4] = 25
    with pytest.raises(grbz.InputError, match="row 5 has the status ok"):
        grbz.population(table)
    del table["z_lo90"]
    with pytest.raises(grbz.InputError, match="have lost z_lo90"):
        grbz.population(table)
