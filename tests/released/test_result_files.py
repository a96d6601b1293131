"""Result files that 0.1.0 wrote: `my-prompt` on bursts.csv, with --energetics and --seed 7."""

import json

import numpy as np
import pytest
from astropy.table import Table

import grbz_infer as grbz
from grbz_infer.cli.main import run
from tests.released.records import assert_same_row

SUFFIXES = ["fits", "ecsv", "csv", "vot", "parquet", "jsonl"]
PROVENANCE = ("creator", "model", "modelsha", "seed", "cosmo", "eband")
UNITS = {"ep_rest": "keV", "e_iso": "erg", "l_iso": "erg/s"}

pytestmark = pytest.mark.filterwarnings("ignore:The unit .erg. has been deprecated in the VOUnit")


@pytest.fixture(params=SUFFIXES)
def suffix(request):
    if request.param == "parquet":
        pytest.importorskip("pyarrow")
    return request.param


@pytest.fixture(scope="module")
def recorded(released):
    return rows_of(released / "results.jsonl")


def plain(key, value):
    """A cell as JSON Lines has it."""
    value = value.decode() if isinstance(value, bytes) else value
    if key == "flags":
        return value.split(",") if value else []
    if key == "reason":
        return value or ""
    return None if value != value else value


def rows_of(path):
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_bytes().splitlines()]
    table = Table.read(path)
    columns = {key: [plain(key, cell) for cell in table[key].tolist()] for key in table.colnames}
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def assert_same_rows(found, expected):
    for new, old in zip(found, expected, strict=True):
        assert_same_row(new, old)


def score(released, path, *options):
    arguments = [path, "--model", released / "my-prompt", "--seed", 7, "--energetics", *options]
    assert run(list(map(str, arguments))) == 0


def test_each_format_opens_with_the_recorded_values(released, recorded, suffix):
    assert_same_rows(rows_of(released / f"results.{suffix}"), recorded)
    assert_same_rows(rows_of(released / f"kept.{suffix}"), recorded)


def test_todays_file_holds_all_that_the_released_one_does(released, suffix, tmp_path):
    paths = [tmp_path / f"results.{suffix}", released / f"results.{suffix}"]
    score(released, released / "bursts.csv", "-o", paths[0])
    assert_same_rows(*map(rows_of, paths))
    if suffix not in ("csv", "jsonl"):
        new, old = map(Table.read, paths)
        for name, unit in UNITS.items():
            assert new[name].unit == old[name].unit == unit
        provenance = {key: value for key, value in old.meta.items() if key.lower() in PROVENANCE}
        assert len(provenance) == len(PROVENANCE) or suffix == "vot"  # Table.read drops INFO
        assert {key: new.meta[key] for key in provenance} == provenance


def test_a_file_with_kept_columns_is_an_input(released, recorded, suffix, tmp_path):
    score(released, released / f"kept.{suffix}", "-o", tmp_path / "again.jsonl")
    assert_same_rows(rows_of(tmp_path / "again.jsonl"), recorded)


def test_the_qp_file_opens_with_the_recorded_values(released, recorded):
    ensemble = pytest.importorskip("qp").read(str(released / "pz.fits"))
    scored = [row for row in recorded if row["status"] == "ok"]
    assert [recorded[index] for index in ensemble.ancil["row"]] == scored
    for name, level in (("z_lo90", 0.05), ("z_est", 0.5), ("z_hi90", 0.95)):
        expected = [row[name] for row in scored]
        assert ensemble.ppf(level).ravel() == pytest.approx(expected, rel=0.01)
        assert ensemble.ancil[name] == pytest.approx(expected, rel=1e-6)


def test_the_qp_file_holds_todays_p_z_and_prior(released):
    meta, data, prior = (Table.read(released / "pz.fits", hdu) for hdu in ("META", "DATA", "PRIOR"))
    estimator = grbz.Estimator(released / "my-prompt")
    many, z = estimator.predict_table(released / "bursts.csv"), np.array(meta["xvals"][0])
    np.testing.assert_allclose(data["yvals"], many.pdf(z)[many.status == "ok"], atol=1e-4)
    np.testing.assert_allclose(prior["yvals"][0], estimator.prior.pdf(z), atol=1e-4)
