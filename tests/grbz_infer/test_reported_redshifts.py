"""Redshifts that are photometric or in doubt: where they are read, shown and used."""

import numpy as np
import pytest
from astropy.table import Table

import grbz_infer as grbz
from grbz_infer.analysis.energetics import PHOTOMETRIC_SCATTER
from grbz_infer.bursts import marks
from grbz_infer.bursts.known import KnownBursts
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.bursts.merging import merge
from grbz_infer.cli.main import run
from grbz_infer.readers.catalog import read_catalog
from train.data.simulation import simulate

BURST = {"t90": 30.0, "fluence": 1e-5, "alpha": -0.8, "epeak": 200.0}


def redshifts(result):
    record = result.to_dict()
    return record["z_measured"], record["z_reported"], record["z_reported_kind"]


def one_row(**cells):
    return {name: [cell] for name, cell in (BURST | cells).items()}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"name": "GRB 090429B"}, (None, 9.38, "photometric")),
        ({"name": "GRB080916009"}, (None, 4.35, "photometric")),
        ({"name": "GRB 090618"}, (0.54, None, "")),
        ({"name": "GRB 090429B", "redshift": 9.2}, (9.2, 9.38, "photometric")),
        ({"name": "GRB 090429B", "z_reported": "7 (host)"}, (None, 7, "host")),
        ({"redshift": "1.2?"}, (None, 1.2, "tentative")),
        ({"redshift": "4.1 (phot)"}, (None, 4.1, "photometric")),
        ({"redshift": "0.4 (possible host)"}, (None, 0.4, "host")),
        ({"z_reported": 2.5}, (None, 2.5, "tentative")),
        ({"z_reported": -1.0}, (None, None, "")),
    ],
    ids=str,
)
def test_a_burst_and_a_table_agree_and_p_z_does_not_move(estimator, fields, expected):
    for result in (
        estimator.predict(**BURST, **fields),
        estimator.predict_table(one_row(**fields))[0],
    ):
        assert redshifts(result) == expected
        assert result.z_est == pytest.approx(estimator.predict(**BURST).z_est, rel=1e-5)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("spec", (2.5, None, "")),
        ("photo-z", (None, 2.5, "photometric")),
        ("p", (None, 2.5, "photometric")),
        ("tentative", (None, 2.5, "tentative")),
    ],
)
def test_a_column_of_kinds(estimator, word, expected):
    assert redshifts(estimator.predict_table(one_row(z=2.5, z_type=word))[0]) == expected


def test_a_training_label_is_measured_only_if_it_is_spectroscopic():
    trained = [
        {"names": ["GRB310101A"], "redshift": 4.0, "photometric": True},
        {"names": ["GRB310102A"], "redshift": 2.0, "photometric": False},
        {"names": ["GRB090618"], "redshift": 0.6, "photometric": True},
    ]
    known = KnownBursts(trained).many(np.array([burst["names"][0] for burst in trained]))
    np.testing.assert_equal(known.redshift, [np.nan, 2, 0.54])
    np.testing.assert_equal(known.z_reported, [4, np.nan, 0.6])


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0]])
def test_the_latest_report_counts_with_its_own_kind(order):
    rows = [
        BURST | {marks.RANK: 0, "z_reported": 4.0, marks.Z_REPORTED_KIND: marks.PHOTOMETRIC},
        {marks.RANK: 1, "z_reported": 0.3, marks.Z_REPORTED_KIND: marks.HOST},
        {marks.RANK: 2, "t90": 28.0},
    ]
    merged = merge(Measurements.of([Measurement("a", rows[n]) for n in order]), np.zeros(3, int))
    assert merged.column("z_reported") == [0.3]
    assert merged.column(marks.Z_REPORTED_KIND) == [marks.HOST]


@pytest.mark.filterwarnings("ignore:.*not used")
@pytest.mark.parametrize("suffix", ["fits", "ecsv", "csv", "vot", "parquet", "jsonl"])
def test_each_format_holds_the_kind_and_gives_it_back(estimator, tmp_path, suffix):
    cells = ["1.5", "4.1 phot", "0.4 (host)", "2.2?"]
    Table({n: [v] * 4 for n, v in BURST.items()} | {"z": cells}).write(tmp_path / "in.ecsv")
    path = tmp_path / f"z.{suffix}"
    assert run([str(tmp_path / "in.ecsv"), "-o", str(path), "--keep-columns"]) == 0
    again = estimator.predict_table(path, columns={"ignore": "z"})
    assert again.z_reported_kind.tolist() == ["", "photometric", "host", "tentative"]
    np.testing.assert_allclose(again.z_reported, [np.nan, 4.1, 0.4, 2.2], rtol=1e-6)


def test_the_terminal_marks_a_reported_redshift(estimator, capsys):
    assert run(["burst", "--name=GRB090429B", "--t90=5.5", "--fluence=3e-7"]) == 0
    assert "z_reported    9.38 (photometric)" in (out := capsys.readouterr().out)
    assert "z_measured" not in out
    assert "(9.38 phot)" in repr(estimator.predict_table(one_row(name="GRB090429B")))


def test_energetics_take_a_photometric_redshift_and_no_other(estimator):
    cells = ["4", "4 phot", "4?", "4 (host)", ""]
    table = grbz.energetics(estimator.predict_table({"z": cells} | BURST))
    assert table["ep_rest"][:2].tolist() == pytest.approx([1000, 1000])
    assert table["ep_rest_hi68"][:2].tolist() == pytest.approx([1000, 1072], abs=1)
    assert table["e_iso"][2] == table["e_iso"][3] == table["e_iso"][4] != table["e_iso"][0]


@pytest.fixture(scope="module")
def survey():
    """30 spectroscopic redshifts, 10 photometric and 20 tentative."""
    return simulate(60, seed=5) | {"z_type": ["spec"] * 30 + ["phot"] * 10 + ["?"] * 20}


def test_studies_count_photometric_redshifts_but_validation_does_not(estimator, survey):
    results = estimator.predict_table(survey)
    assert results.ok.all()
    study = grbz.population(results)
    assert (study.measured.n, study.photometric) == (40, 10)
    fit = grbz.correlate(results, "amati")
    assert fit.left_out["no measured redshift"] == 20
    assert 0 < fit.to_dict()["photometric"] <= 10
    figures = grbz.validate(results)
    assert (figures["n"], figures["left_out"]["only a reported redshift"]) == (30, 30)


@pytest.mark.parametrize(
    ("header", "short", "long"),
    [
        ("Type", "short", "long"),
        ("Class", "S", "L"),
        ("GRB type", "I", "II"),
        ("type", "Short+EE", ""),
    ],
)
def test_a_burst_classed_as_short_stays_out_of_the_studies(estimator, header, short, long):
    table = simulate(60, seed=5)
    results = estimator.predict_table(table | {header: [short] * 7 + [long] * 53})
    assert "ambiguous_class" in results[0].flags
    expected = grbz.correlate(estimator.predict_table(Table(table)[7:]), "amati")
    fit = grbz.correlate(results, "amati")
    assert (
        fit.left_out["classed as short"]
        == grbz.population(results).left_out["classed as short"]
        == 7
    )
    assert fit.fit.m == pytest.approx(expected.fit.m)


def test_a_lone_letter_is_no_class():
    rows = read_catalog({"Type": ["s", "p"]} | BURST).measurements
    assert marks.CALLED_SHORT not in rows.values


def test_konus_winds_marks(estimator, data):
    results = estimator.predict_table(sorted((data / "konus").glob("*908*")))
    assert redshifts(results["GRB060116"]) == (None, 6.6, "photometric")
    assert redshifts(results["GRB130427B"]) == (None, 2.78, "tentative")
    assert redshifts(results["GRB050126"]) == (1.29, None, "")


@pytest.mark.filterwarnings("ignore:.*only continue a comment")
def test_the_swift_tables_words_and_the_scatter_of_its_photometric_redshifts(estimator, data):
    results = estimator.predict_table(data / "swift/grb_table_2024_all_columns.txt")
    assert redshifts(results["151112A"]) == (None, 4.1, "photometric")
    assert redshifts(results["120805A"]) == (None, 3.1, "photometric")  # only the lists say so
    assert redshifts(results["100902A"]) == (None, 4.5, "tentative")
    assert redshifts(results["131117A"]) == (4.042, 4.18, "photometric")
    both = (results.z_reported_kind == "photometric") & (results.z_measured > 0)
    offsets = np.log1p(results.z_reported[both]) - np.log1p(results.z_measured[both])
    assert both.sum() == 12
    assert np.sqrt(np.mean(offsets**2)) == pytest.approx(PHOTOMETRIC_SCATTER, abs=0.01)
