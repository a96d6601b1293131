"""The replay sees nothing before its time, and no redshift or limit at all."""

import numpy as np
import pytest

from grbz_infer.inference.gridded import CELLS
from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts import night, samples
from train.data.histories import histories, merged
from train.data.labels import Label
from train.data.sightings import Sighting
from train.studies.replay import Replay
from train.studies.replay_skill import BEFORE_REPORT, FIRST_ALERT, MOMENTS

LABEL = Label(Sighting(night.NAME, night.TRIGGER, 150.25, -20.5), ["310214A"], z=5.12)
LABEL.names.append("GRB310214A")
PHOTOMETRY = night.magnitudes(120, 2.5, "J = 19.00 +/- 0.10")
LIMIT = PHOTOMETRY | {
    "body": f"{PHOTOMETRY['body']} The spectrum shows that the redshift is z < 5.5."
}


def history_of(*messages):
    return histories([read_message(message) for message in messages], [LABEL])[0]


def replayed(*messages):
    history = history_of(*messages)
    return {name: merged([moment(history)])[0] for name, moment in MOMENTS.items()}


def filters(row):
    return set() if row.photometry is None else set(row.points()[0].passband.tolist())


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
        assert np.isnan(
            [row.column(name) for name in ("redshift", "z_reported", "z_min", "z_max")]
        ).all()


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
    rows = replayed(night.ALERT, night.NAMING, edited, night.REDSHIFT)
    assert (filters(rows[BEFORE_REPORT]), filters(rows["48 hours"])) == (set(), set("griz"))


def test_a_host_counts_only_if_it_came_before_the_report():
    text = "At the afterglow position there is a galaxy with r = 22.5, the likely host."
    for number, hours, counts in ((104, 2.5, True), (130, 30, False)):
        host = night.circular(number, hours, f"{night.NAME}: a host galaxy", text)
        assert history_of(night.ALERT, night.NAMING, night.REDSHIFT, host).host == {
            "host_mag": 22.5
        }
        row = replayed(night.ALERT, night.NAMING, night.REDSHIFT, host)["48 hours"]
        assert (row.column("host_mag")[0] == 22.5) == counts


def test_an_unread_first_alert_is_a_miss():
    unread = night.ALERT | {"body": "Details will follow."}
    texts = (text.replace("310216A", "310214A") for text in (samples.BAT_SUBJECT, samples.BAT))
    rows = replayed(unread, night.circular(102, 2, *texts))
    assert len(rows[FIRST_ALERT]) == 0
    assert rows["3 hours"].column("t90")[0] == 42


def test_a_burst_is_scored_by_the_fold_without_it_and_a_missed_one_by_the_prior(estimator):
    bursts = [history_of(night.GBM), history_of(night.GBM), history_of(night.CHATTER)]
    priors = np.full((2, CELLS), 1 / CELLS)
    replay = Replay(bursts, np.full(3, 5.12), np.array([1, 0, 1]), [None, estimator], priors)
    answers = replay.score(*replay.rows(np.array([True, False, True]), MOMENTS["48 hours"]))
    assert answers.is_answered.tolist() == [True, False, False]
    assert (answers.masses == priors[0]).all(axis=1).tolist() == [False, True, True]
