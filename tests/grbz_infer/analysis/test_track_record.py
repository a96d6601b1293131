import numpy as np
import pytest

from grbz_infer.analysis.track_record import (
    REPORTED,
    UNREPORTED,
    TrackRecord,
    track_records,
    trust_in,
)
from grbz_infer.cli.main import run
from grbz_infer.manifests import read_shipped
from grbz_infer.messages.collation import as_rows
from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts import night
from train.data.simulation import simulate

SPECTRUM = ["--alpha", "-0.9", "--epeak", "200"]


def said(capsys, *options):
    assert run(["burst", "--t90", "30", *options]) == 0
    return capsys.readouterr().out.splitlines()[-1]


def test_a_faint_burst_is_not_quoted_the_skill_of_bright_ones(capsys, estimator):
    faint = said(capsys, *SPECTRUM, "--fluence", "2e-6", "--peak-photon-flux", "1.5")
    assert "GBM alert, faint" in faint and "r =" not in faint
    bright = said(capsys, *SPECTRUM, "--fluence", "1e-4", "--peak-photon-flux", "60")
    r = estimator.manifest["validation"]["situations"]["GBM alert, bright"]["r"]
    assert f"had r = {r:.2f}" in bright


def test_bat_alone_and_extrapolation(capsys):
    bat = said(capsys, "--fluence", "5e-7", "--emin", "15", "--emax", "150")
    assert "could not tell near from far" in bat
    assert "no held-out figures" in said(capsys, "--fluence", "0.9")


def test_every_scored_row_is_in_one_situation(estimator):
    table, rng = simulate(2000, seed=1), np.random.default_rng(0)
    for name in table.keys() - {"name", "t90"}:
        table[name][rng.random(2000) < 0.3] = np.nan
    many = estimator.predict_table(table)
    groups = track_records(many)
    assert sorted(row for group in groups for row in group.rows) == np.flatnonzero(many.ok).tolist()
    assert [g.situation for g in groups if not g.figures] == ["outside the training range"]


@pytest.mark.parametrize(
    ("count", "found", "ranks"),
    [(30, 0.5, True), (30, 0.3, False), (2, 0.5, False), (0, None, False)],
)
def test_a_ranking_must_beat_chance(count, found, ranks):
    figures = {"n_high_z": count, "high_z_in_top_fifth": found}
    assert TrackRecord(np.arange(1), "model", "case", figures).ranks is ranks


def test_circulars_photometry_is_quoted_the_record_of_its_stage(estimator):
    def lines(*messages):
        rows = as_rows(
            [read_message(message) for message in (night.ALERT, night.NAMING, *messages)]
        )
        return trust_in(estimator.predict_measurements(rows, merge=True), 0)

    for stage, more in ((UNREPORTED, []), (REPORTED, [night.REDSHIFT])):
        record, (first, alarms) = read_shipped("replay")[stage], lines(night.COLOURS, *more)
        count = record["situations"]["3-4 filters"]["n"]
        assert f"On {count} held-out bursts like this (3-4 filters in circulars, {stage})" in first
        assert alarms.startswith(f"Of {record['alarms']} held-out bursts")
