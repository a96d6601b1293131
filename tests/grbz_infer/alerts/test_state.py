"""The listener's state: its texts, its table of bursts, and reading it beside its writer."""

import json
import sqlite3

import pytest

import grbz_infer as grbz
from grbz_infer.alerts import migration
from grbz_infer.alerts.delivery import deliver
from grbz_infer.alerts.state import open_state
from grbz_infer.messages.message import digest_of
from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts import night, samples
from tests.grbz_infer.alerts.test_crashes import kafka_message
from tests.grbz_infer.alerts.test_listen import released_state


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state.sqlite"


@pytest.fixture
def feed(estimator):
    def run(state, messages, start=0):
        lines = []
        for offset, message in enumerate(messages, start):
            deliver(kafka_message(offset, message), "GCN", state, estimator, lines.append)
        return lines

    return run


def test_a_new_file_has_format_3_and_a_table_of_bursts(path, feed):
    with open_state(path) as state:
        last = feed(state, night.WHOLE)[-2]
        assert json.loads(state.ledger.text_of("#103.0")) == night.COLOURS
        database = sqlite3.connect(path)
        assert database.execute("PRAGMA user_version").fetchone() == (3,)
        ((name, time, line),) = database.execute("SELECT name, time, line FROM bursts")
        database.close()
    assert (name, time, json.loads(line)["z_est"]) == (night.NAME, night.TRIGGER, last["z_est"])


def test_a_reader_sees_one_moment_and_holds_up_no_listener(path, feed, estimator):
    with open_state(path) as state:
        feed(state, [night.GBM])
        with grbz.Tracker.reading(path, estimator) as early:
            feed(state, [night.COLOURS], 1)
            assert [each.circulars for each in early.bursts()] == [(104,)]
            with pytest.raises(grbz.OutputError, match="readonly"):
                early.update(night.REDSHIFT)
        with state.transaction(), grbz.Tracker.reading(path, estimator) as late:
            assert [each.circulars for each in late.bursts()] == [(103, 104)]


def test_a_missing_or_foreign_file_is_named(path):
    with pytest.raises(grbz.InputError, match="cannot read the state"), grbz.Tracker.reading(path):
        pass
    assert not path.exists()


def test_bursts_are_listed_oldest_first_without_retracted_ones(estimator):
    tracker, later = grbz.Tracker(estimator), night.TRIGGER + 3
    denial = night.circular(120, 30, "GRB 310215A is not a GRB", "It was a solar flare.")
    for message in (samples.RECORD | {"trigger_time": later}, *night.WHOLE, denial):
        tracker.update(message)
    assert [each.name for each in tracker.bursts()] == [night.NAME, "mine"]
    assert [each.name for each in tracker.bursts(since=later - 1)] == ["mine"]


def test_stored_messages_are_read_again_when_the_readers_change(path, feed, estimator, monkeypatch):
    with monkeypatch.context() as old:  # a release that could not read the burst's name
        old.setattr(migration, "readers_version", lambda: "older")
        old.setattr(
            "grbz_infer.alerts.delivery.read_message",
            lambda message: read_message(message)._replace(name="GRB 310214B", points=()),
        )
        with open_state(path) as state:
            feed(state, [night.GBM, night.COLOURS, samples.RECORD])
    with open_state(path, estimator) as state:
        bursts = grbz.Tracker(estimator, state.ledger).bursts()
        assert {each.name: each.circulars for each in bursts} == {
            "mine": (),
            night.NAME: (103, 104),
        }
        assert feed(state, [samples.RECORD], 3)[0]["status"] == "skipped"
        (line,) = feed(state, [night.REDSHIFT], 4)
    assert (line["name"], line["replaces"]) == (night.NAME, ["GRB 310214B"])


def test_a_new_group_refills_a_state_after_an_ordinary_run(path, feed):
    """0.1.0 reported the first circular and kept nothing of it."""
    with sqlite3.connect(released_state(path, "'mine'")) as database:
        digest = digest_of(f"{night.COLOURS['subject']}\n{night.COLOURS['body']}")
        database.execute("INSERT INTO reported VALUES ('103', ?)", (bytes.fromhex(digest),))
    database.close()
    with open_state(path) as state:
        assert feed(state, [night.GBM], 1)[0]["circulars"] == [104]
        assert feed(state, [night.COLOURS, night.GBM]) == []
        assert feed(state, [night.REDSHIFT], 2)[0]["circulars"] == [103, 104, 105]
