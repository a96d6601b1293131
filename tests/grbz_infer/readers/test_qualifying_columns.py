"""Columns that say something of other columns are applied, named, or stop the run."""

import numpy as np
import pytest

import grbz_infer as grbz
from grbz_infer.readers.catalog import read_catalog

POINTS = "name,filter,mag,{}\nA,g,23.5,{}\nA,r,21,{}\n"


@pytest.fixture
def score(estimator, tmp_path):
    def run(text, **columns):
        (path := tmp_path / "a.csv").write_text(text)
        return estimator.predict_table(path, columns=columns)[0]

    return run


@pytest.mark.parametrize("header", ["epoch", "delta_t", "UT", "Obs date", "JD"])
def test_a_column_that_may_hold_times_stops_the_run_and_its_remedies_work(score, header):
    text = POINTS.format(header, 2, 0.2)
    with pytest.raises(grbz.InputError, match=f"--column 'time={header} .d.'.*'ignore="):
        score(text)
    timed = score(POINTS.format("time", 172800, 17280))
    assert score(text, time=f"{header} (d)").z_est == timed.z_est
    assert score(text, ignore=header).z_est == score(POINTS.format("x", 1, 1)).z_est != timed.z_est


def test_a_unit_will_do_as_the_heading_of_times(score):
    in_seconds = score(POINTS.format("time", 7200, 3600))
    assert score(POINTS.format("hours", 2, 1)).z_est == in_seconds.z_est


def test_mjds_are_not_taken_for_seconds(score):
    with pytest.raises(grbz.InputError, match="has dates, so it needs the burst's trigger time"):
        score(text := POINTS.format("time", 60001.9, 60001.2))
    assert score(text, time="time (s)").status == "ok"


@pytest.mark.parametrize(
    "cells", [("flag", "UL", ""), ("type", "upper limit", "det"), ("detected", "no", "yes")]
)
def test_a_limit_that_another_column_marks(score, cells):
    limit = score("name,filter,mag\nA,g,>23.5\nA,r,21\n")
    assert score(POINTS.format(*cells)).z_est == limit.z_est


def test_each_rows_instrument_gives_its_band():
    table = {"t90": 30, "fluence": 2e-6, "instrument": ["Swift/BAT", "Fermi", "BATSE", "HETE"]}
    catalog = read_catalog(table)
    np.testing.assert_array_equal(catalog.measurements.values["emax"], [150, 1000, 300, np.nan])
    assert "'HETE', whose band is not known" in catalog.notes[0]


def test_a_redshifts_type():
    kinds = ["spec", "", "upper limit", "lower limit", "photometric"]
    values = read_catalog(
        {"t90": 30, "fluence": 2e-6, "z": 2.0, "z_type": kinds}
    ).measurements.values
    found = [np.flatnonzero(values[name] == 2).tolist() for name in ("redshift", "z_max", "z_min")]
    assert found == [[0, 1], [2], [3]]


def test_a_published_samples_errors_and_classes():
    table = {"z": [2.0], "Epi": 300, "dEpi": 30, "Eiso_52": 2, "dEiso": 0.5, "Type": "short"}
    catalog = read_catalog(table)
    errors = [catalog.measurements.values[name][0] for name in ("epeak_err", "e_iso_err")]
    assert errors == pytest.approx([10, 0.5e52])
    assert (catalog.used["class"], catalog.notes) == (["Type"], [])


def test_the_frame_of_an_epeak_beside_an_energy_is_questioned():
    table = {"z": [2.0], "t90": 30, "fluence": 2e-6, "Ep": 300, "Liso": 1e52, "L (erg/s)": 1e52}
    assert "'Ep' was taken as observed" in read_catalog(table).notes[0]
    with pytest.raises(grbz.InputError, match="give its frame"):
        read_catalog(table, {"l_iso": "L (erg/s)"})
