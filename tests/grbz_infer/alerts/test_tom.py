"""The TOM handler's settings. `test_docs.py` runs it in the real `listen()` loop."""

import json
from types import SimpleNamespace

import pytest

from grbz_infer.alerts.tom import handle_alert
from tests.grbz_infer.alerts import samples

MESSAGE = SimpleNamespace(value=lambda: samples.line(7).encode())


@pytest.fixture
def configure(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    conf = pytest.importorskip("django.conf")
    return lambda **settings: monkeypatch.setattr(conf, "settings", SimpleNamespace(**settings))


def test_a_line_that_a_crash_cut_short_does_not_spoil_the_next(configure, tmp_path, caplog):
    output = tmp_path / "pz.jsonl"
    output.write_text('{"name": "GRB')
    configure(GRBZ_INFER={"OUTPUT": output})
    handle_alert(MESSAGE)
    assert json.loads(output.read_text().splitlines()[1])["circular_id"] == 7
    assert not caplog.records


def test_a_failing_file_does_not_starve_the_callback(configure, tmp_path, caplog):
    received = []
    options = {"OUTPUT": tmp_path / "nowhere" / "pz", "CALLBACK": received.append}
    configure(GRBZ_INFER=options, BASE_DIR=tmp_path)
    handle_alert(MESSAGE)
    assert [record["status"] for record in received] == ["ok"]
    assert "cannot write" in caplog.text


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "set OUTPUT or CALLBACK"),
        ({"GRBZ_INFER": {"OUPTUT": "pz.jsonl"}}, "has the key OUPTUT"),
        ({"GRBZ_INFER": {"CALLBACK": "no.such.function"}}, "No module named"),
    ],
)
def test_a_result_with_nowhere_to_go_is_logged(configure, caplog, settings, cause):
    configure(**settings)
    handle_alert(MESSAGE)
    assert cause in caplog.text
    assert '"circular_id": 7' in caplog.text


@pytest.mark.parametrize(
    ("setting", "cause"), [({"MODEL": "none"}, "no model is named"), ("pz", "must be a dict")]
)
def test_a_wrong_setting_is_logged(configure, caplog, setting, cause):
    configure(GRBZ_INFER=setting)
    handle_alert(MESSAGE)
    assert cause in caplog.text


def test_a_state_that_cannot_be_opened_loses_no_alert(configure, tmp_path, caplog):
    received = []
    configure(GRBZ_INFER={"CALLBACK": received.append, "STATE": tmp_path})
    handle_alert(MESSAGE)
    assert [record["status"] for record in received] == ["ok"]
    assert "cannot use the state file" in caplog.text


def test_each_project_has_a_state_of_its_own(configure):
    received = []
    for project in ("one", "other", "one"):
        configure(GRBZ_INFER={"CALLBACK": received.append}, BASE_DIR=project)
        handle_alert(MESSAGE)
    assert len(received) == 2
