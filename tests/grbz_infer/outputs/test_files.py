import csv
import errno
import json

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table

from grbz_infer import OutputError, __version__
from grbz_infer.cli.main import run
from grbz_infer.outputs.atomic import atomic_write
from grbz_infer.results import DESCRIPTIONS, NUMBERS

NAMES = ["=1+1", "080916", 'a "b", c', "#5", "Ωmega"]


@pytest.fixture
def catalog(tmp_path):
    columns = {
        "name": NAMES,
        "t90": [24.7, 1.0, 50, 8, 9],
        "fluence": np.full(5, 1.1e-5, np.float32),
        "STATUS": ["@new", "old", "old", "old", "old"],
        "count": MaskedColumn([1, 2, 3, 4, 5], mask=[0, 1, 0, 0, 0]),
        "seen": [True, False, True, True, True],
    }
    Table(columns, units={"t90": "s"}).write(tmp_path / "in.vot", format="votable")
    return tmp_path / "in.vot"


@pytest.mark.parametrize(
    ("suffix", "name"),
    [("fits", "fits"), ("ecsv", "ascii.ecsv"), ("vot", "votable"), ("parquet", "parquet")],
)
def test_astropy_reads_back_what_was_written(estimator, catalog, suffix, name):
    path = catalog.with_name(f"out.{suffix}")
    assert run([str(catalog), "-o", str(path), "--keep-columns"]) == 0
    table, expected = Table.read(path, format=name), estimator.predict_table(catalog)
    assert table.colnames == [
        *DESCRIPTIONS,
        "input_name",
        "t90",
        "fluence",
        "input_STATUS",
        "count",
        "seen",
    ]
    omega = "\\u03a9mega" if suffix == "fits" else "Ωmega"
    assert [str(cell) for cell in table["name"]] == [*NAMES[:-1], omega]
    for column in NUMBERS:
        np.testing.assert_allclose(np.ma.filled(table[column], np.nan), expected[column], rtol=1e-6)
    assert table["t90"].unit == "s"
    np.testing.assert_array_equal(np.ma.filled(table["count"] * 1.0, np.nan), [1, np.nan, 3, 4, 5])
    assert table["seen"].tolist() == [True, False, True, True, True]
    for provenance in (__version__, estimator.manifest["graph_sha256"]):
        assert provenance.encode() in path.read_bytes()


def test_fits_is_valid_and_keeps_vector_columns(tmp_path):
    cube = np.arange(12.0).reshape(2, 2, 3)
    Table({"t90": [9, 8], "fluence": [1e-6, 1e-6], "cube": cube}).write(tmp_path / "in.fits")
    assert run([str(tmp_path / "in.fits"), "-o", str(tmp_path / "out.fits"), "--keep-columns"]) == 0
    with fits.open(tmp_path / "out.fits") as hdus:
        hdus.verify("exception")
        np.testing.assert_array_equal(hdus[1].data["cube"], cube)


def test_csv_guards_formulas_and_json_does_not(catalog):
    for suffix in ("csv", "jsonl"):
        assert (
            run([str(catalog), "-o", str(catalog.with_suffix(f".{suffix}")), "--keep-columns"]) == 0
        )
    rows = list(csv.DictReader(catalog.with_suffix(".csv").read_text("utf-8").splitlines()))
    assert [row["name"] for row in rows] == ["'=1+1", *NAMES[1:]]
    assert (rows[0]["input_STATUS"], rows[0]["fluence"], rows[1]["z_est"]) == (
        "'@new",
        "1.1e-05",
        "",
    )
    records = [json.loads(line) for line in catalog.with_suffix(".jsonl").read_text().splitlines()]
    assert [record["name"] for record in records] == NAMES
    assert (records[0]["flags"], records[1]["z_est"]) == (["no_spectrum"], None)


def test_qp_gives_our_quantiles_back(estimator, example, tmp_path):
    import qp

    path = tmp_path / "pz.fits"
    assert (
        run(
            [
                str(example),
                "--pdf",
                str(path),
                "-o",
                str(tmp_path / "z.csv"),
            ]
        )
        == 0
    )
    ensemble, many = qp.read(str(path)), estimator.predict_table(example)
    assert ensemble.ancil["row"].tolist() == np.flatnonzero(many.ok).tolist()
    ours = np.column_stack([many.z_lo90, many.z_est, many.z_hi90])[many.ok]
    np.testing.assert_allclose(ensemble.ppf([0.05, 0.5, 0.95]), ours, atol=0.02)
    prior = fits.getdata(path, "PRIOR")[0]
    np.testing.assert_allclose(prior["yvals"], estimator.prior.pdf(prior["xvals"]))


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), OutputError)],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised):
    (path := tmp_path / "z.csv").write_text("old")
    with pytest.raises(raised), atomic_write(path, overwrite=True) as file:
        file.write(b"new")
        raise failure
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("z.csv", "old")]


@pytest.mark.parametrize("suffix", ["ecsv", "vot", "fits", "parquet"])
def test_awkward_kept_columns_stay_readable(tmp_path, suffix):
    columns = {"t90": [9, 8], "fluence": [1e-6, 1e-6], "id": np.array([1, 2], np.uint32)}
    Table(columns | {"note": ["a\x0cb <&>", "c"], "pair": [[1.0, 2], [3, 4]]}).write(
        tmp_path / "in.fits"
    )
    assert (
        run([str(tmp_path / "in.fits"), "-o", str(tmp_path / f"z.{suffix}"), "--keep-columns"]) == 0
    )
    table = Table.read(tmp_path / f"z.{suffix}")
    assert (table["id"].tolist(), str(table["note"][0])[-5:]) == ([1, 2], "b <&>")
