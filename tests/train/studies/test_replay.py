"""The replay sees nothing before its time, and no redshift or limit at all."""

from types import SimpleNamespace

import numpy as np
import pytest

from grbz_infer.inference.gridded import CELLS
from grbz_infer.messages.collation import circulars_used
from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts import night, samples
from train.data.labels import Label
from train.data.sightings import Sighting
from train.studies.replay import BEFORE_REPORT, FIRST_ALERT, Timetable

LABEL = Label(Sighting(night.NAME, night.TRIGGER, 150.25, -20.5), ["310214A"], z=5.12)
LABEL.names.append("GRB310214A")
PHOTOMETRY = night.magnitudes(120, 2.5, "J = 19.00 +/- 0.10")
LIMIT = PHOTOMETRY | {
    "body": f"{PHOTOMETRY['body']} The spectrum shows that the redshift is z < 5.5."
}


def replayed(*messages):
    timetable = Timetable([read_message(message) for message in messages])
    (joined,) = timetable.final_circulars([LABEL])
    checkpoints = timetable.checkpoints(0, LABEL, joined)
    return {point.moment: row for point, row in timetable.replay([LABEL], checkpoints)}


def filters(row):
    return set() if row.photometry is None else set(row.points()[0].filter.tolist())


def test_each_moment_has_only_what_had_been_sent():
    rows = replayed(*reversed(night.WHOLE))
    seen = {
        moment: (len(filters(row)), row.column("fluence")[0] > 0) for moment, row in rows.items()
    }
    assert seen == {
        FIRST_ALERT: (0, False),
        "30 minutes": (0, False),
        "3 hours": (4, False),
        BEFORE_REPORT: (4, True),
        "12 hours": (4, True),
        "48 hours": (4, True),
    }


def test_no_row_has_a_name_a_redshift_or_a_limit():
    assert read_message(LIMIT).values["z_max"] == 5.5
    for row in replayed(*night.WHOLE, LIMIT).values():
        assert row.names.tolist() == [""]
        assert np.isnan([row.column(name) for name in ("redshift", "z_min", "z_max")]).all()


@pytest.mark.parametrize(
    "report",
    [LIMIT, PHOTOMETRY | {"subject": f"{night.NAME}: optical imaging and spectroscopy"}],
    ids=["a limit", "only a subject"],
)
def test_a_report_and_what_follows_it_do_not_come_before_it(report):
    rows = replayed(*night.WHOLE, report)
    assert "J" in filters(rows["3 hours"])
    assert filters(rows[BEFORE_REPORT]) == set("griz")
    assert np.isnan(rows[BEFORE_REPORT].column("fluence")[0])


def test_a_circular_edited_after_the_report_does_not_come_before_it():
    edited = night.magnitudes(103, 2, night.DROPOUT, edited=10)
    row = replayed(night.ALERT, night.NAMING, edited, night.REDSHIFT)[BEFORE_REPORT]
    assert (filters(row), circulars_used(row, [True])) == (set(), (101,))


def test_an_unread_first_alert_is_a_miss():
    unread = night.ALERT | {"body": "Details will follow."}
    texts = (text.replace("310216A", "310214A") for text in (samples.BAT_SUBJECT, samples.BAT))
    rows = replayed(unread, night.circular(102, 2, *texts))
    assert rows[FIRST_ALERT] is None
    assert rows["3 hours"].column("t90")[0] == 42


def test_a_burst_is_scored_by_the_fold_without_it_and_a_missed_one_by_the_prior(estimator):
    pytest.importorskip("tensorflow")
    from train.studies.replay_skill import _score

    rows = {0: replayed(night.GBM)["48 hours"], 2: replayed(night.CHATTER)["48 hours"]}
    without, trained_on = (
        SimpleNamespace(held_out=np.array([True, False, True]), estimator=lambda: estimator),
        SimpleNamespace(held_out=np.array([False, True, False]), estimator=pytest.fail),
    )
    priors = np.full((3, CELLS), 1 / CELLS)
    masses, is_answered = _score(rows, [trained_on, without], priors)
    assert is_answered.tolist() == [True, False, False]
    assert (masses == priors).all(axis=1).tolist() == [False, True, True]
