import json
import subprocess
import sys
from math import nan
from types import SimpleNamespace

import pytest
from astropy.coordinates import SkyCoord

from grbz_infer.alerts import facts
from grbz_infer.alerts.live import live_burst, live_bursts
from grbz_infer.alerts.state import open_state
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.cli.main import run
from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.circulars import envelope
from grbz_infer.results import DESCRIPTIONS
from grbz_infer.times import mjd_of_day
from tests.conftest import ROOT
from tests.grbz_infer.alerts import night, samples

EXAMPLE = ROOT / "examples" / "night.jsonl"
AT = ["--at", "2040-03-15T02:00"]


@pytest.fixture
def tonight(capsys):
    def listed(*arguments):
        assert run(["tonight", *map(str, arguments), "--json"]) == 0
        printed = capsys.readouterr()
        listed.notes = printed.err
        return json.loads(printed.out, parse_constant=pytest.fail)

    return listed


@pytest.fixture(params=["file", "state"])
def source(request, tmp_path, estimator):
    """From messages to the arguments that give them. A state's listener is still running."""
    if request.param == "file":

        def write(records):
            (path := tmp_path / "night.jsonl").write_text("\n".join(map(json.dumps, records)))
            return [path]

        yield write
        return
    with open_state(path := tmp_path / "state", estimator) as state:

        def follow(records):
            with state.transaction():
                for record in records:
                    Tracker(estimator, state.ledger).follow(read_message(record), record)
            return ["--state", path]

        yield follow


def after(hours):
    return ["--at", night.TRIGGER + hours / 24]


def names(bursts):
    return [burst["name"] for burst in bursts]


def test_the_example(tonight, source):
    given = source(map(json.loads, EXAMPLE.read_text().splitlines()))
    far, near, short, measured = bursts = tonight(*given, *AT, "--site", "paranal")
    assert names(bursts) == ["GRB 400314X", "GRB 400313Y", "GRB 400314Z", "GRB 400312W"]
    assert far.keys() >= DESCRIPTIONS.keys()
    assert far["p_z_gt_4"] > 0.8 > 0.1 > near["p_z_gt_4"]
    assert (short["status"], measured["z_measured"]) == ("short", 1.274)
    assert far["hours_since"] == pytest.approx(6 + 18 / 60 + 53 / 3600)
    assert (far["ra"], 3600 * far["position_err"]) == pytest.approx((187.41862, 1.8))
    assert (far["latest"]["filter"], far["latest"]["mag"]) == ("z", 20.62)
    assert (far["altitude"], far["hours_up"]) == pytest.approx((37, 7.5), abs=0.5)
    assert [each["circular_id"] for each in far["not_understood"]] == [900014]
    assert names(tonight(*given, *AT, "--days", 0.5)) == ["GRB 400314X"]


def test_a_replay_is_what_a_tracker_knew_then(tonight, source, estimator):
    given = source(night.WHOLE)
    assert tonight(*given, *after(0.2)) == []
    tracker = Tracker(estimator)
    for record, hours in zip(night.WHOLE, (0.3, 0.6, 3, 5, 10, 21, 23), strict=True):
        tracker.update(record)
        (burst,), (expected,) = tonight(*given, *after(hours)), tracker.bursts()
        if record is not night.NAMING:
            assert burst.items() >= expected.to_record().items()
        assert burst["hours_since"] == pytest.approx(hours)
        assert "altitude" not in burst
    assert tonight(*given, *after(72.1)) == []


def test_the_magnitude_expected_is_of_a_fading_afterglow(tonight, source):
    given = source([night.ALERT, night.NAMING, night.magnitudes(103, 1.1, night.BLUE)])
    soon, later = (tonight(*given, *after(hours))[0]["outlook"] for hours in (1.2, 10))
    assert (soon["filter"], soon["mag"]) == ("z", pytest.approx(19.75, abs=0.2))
    assert 1.5 < later["mag"] - 19.6 < 3.2  # a decay index of 0.6 to 1.3
    assert later["mag_lo68"] < later["mag"] - 0.3 < later["mag"] + 0.3 < later["mag_hi68"]


def test_a_measured_redshift_darkens_what_is_expected(tonight, source):
    far = night.REDSHIFT | {"body": night.REDSHIFT["body"].replace("4.81", "7.81")}
    given = source([night.ALERT, night.NAMING, far])
    assert tonight(*given, *after(8))[0]["outlook"]["mag"] < 24
    assert tonight(*given, *after(10))[0]["outlook"]["mag_lo68"] == 28  # in r


def test_a_later_edit_is_hidden(tonight, source):
    given = source([night.ALERT, night.NAMING, night.magnitudes(103, 2, night.DROPOUT, edited=8)])
    assert tonight(*given, *after(5))[0]["latest"] is None
    assert "edited later are hidden: 103" in tonight.notes
    assert tonight(*given, *after(9))[0]["p_z_gt_4"] > 0.5


def test_a_withdrawn_circular_was_understood(tonight, source):
    (burst,) = tonight(*source([*night.WHOLE, night.RETRACTION]), *after(23))
    assert (burst["latest"], burst["z_measured"]) == (None, 5.12)
    assert [each["circular_id"] for each in burst["not_understood"]] == [102, 108]


def test_a_retracted_burst_is_listed_until_then(tonight, source):
    denial = night.circular(109, 3, "Swift Trigger 2400123 is not a GRB", "It was noise.")
    given = source([night.ALERT, denial])
    assert (len(tonight(*given, *after(2))), tonight(*given, *after(4))) == (1, [])


def test_late_news_of_an_old_burst_is_not_a_new_one(tonight, source):
    late = night.magnitudes(110, 20 * 24, night.BLUE)
    assert tonight(*source([night.ALERT, night.NAMING, late]), *after(20 * 24 + 1)) == []


def test_a_burst_of_which_nothing_was_understood_is_listed(tonight, source):
    (burst,) = tonight(*source([night.CHATTER]), *after(23), "--site", "keck")
    assert (burst["status"], burst["trigger_time"], burst["altitude"]) == ("skipped", None, None)
    assert burst["hours_since"] == pytest.approx(5)  # since the end of the day in its name


def test_what_has_no_time_or_place_is_noted(tonight, tmp_path):
    (path := tmp_path / "a.jsonl").write_text(
        f"{json.dumps(night.ALERT)}\n{json.dumps(samples.RECORD)}"
    )
    assert "mine" not in names(tonight(path))
    assert "for want of a time or a position: mine" in tonight.notes


def test_a_broken_line_is_noted(tonight, tmp_path):
    (path := tmp_path / "a.jsonl").write_text(EXAMPLE.read_text().replace("}", ",}", 1))
    assert len(tonight(path, *AT)) == 4
    assert "messages that cannot be read: 1" in tonight.notes


@pytest.mark.parametrize("name", ["GRB 130606A", "GRB 090429B", "GRB 211211A"])
def test_a_replay_knows_nothing_from_the_lists(tonight, source, estimator, name):
    listed = estimator.predict(name, t90=30, fluence=1e-5)
    assert listed.z_measured > 0 or listed.z_reported > 0 or listed.status == "merger"
    day = mjd_of_day(int(name[4:6]), int(name[6:8]), int(name[8:10]))
    texts = (text.replace(night.NAME, name) for text in (samples.GBM_SUBJECT, samples.GBM))
    record = samples.circular(1, *texts) | {"createdOn": (day + 1 - 40587) * 86_400_000}
    undated = {"name": name, "trigger_time": day + 0.5, "redshift": 3}
    (burst,) = tonight(*source([record, undated]), "--at", day + 1.5)
    assert (burst["status"], burst["z_measured"], burst["z_reported"]) == ("ok", None, None)
    assert "when they were sent are hidden: 1" in tonight.notes


def test_only_the_days_circulars_are_parsed(tonight, monkeypatch, tmp_path):
    parsed, read = [], envelope.read_circular
    monkeypatch.setattr(envelope, "read_circular", lambda *a: parsed.append(a[2]) or read(*a))
    (mail := tmp_path / "mail.txt").write_text(samples.mailed() + samples.mailed(90002))
    tonight(EXAMPLE, mail, "--at", "2040-03-13T00:00")
    assert parsed == [900001, 900002]


def test_a_listeners_list_is_the_commands(tonight, source, estimator):
    tracker, now = Tracker(estimator), night.TRIGGER + 1
    for record in night.WHOLE:
        tracker.update(record)
    records = [burst.to_record() for burst in live_bursts(tracker, now)]
    assert json.loads(json.dumps(records)) == tonight(*source(night.WHOLE), "--at", now)
    assert [live_burst(tracker, "310214a", now).to_record()] == records


@pytest.mark.parametrize(
    "at",
    ["2040-03-15 02:00:00 UTC", "2040-03-14T23:00-03:00", "2040-03-15T02:00Z", "66228.0833333"],
)
def test_the_ways_to_write_a_time(tonight, at):
    assert tonight(EXAMPLE, "--at", at)[0]["hours_since"] == pytest.approx(6.3147, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([EXAMPLE, "--at", "tomorrow"], "is not a time"),
        ([EXAMPLE, "--at", "20400315"], "is not a time"),
        ([EXAMPLE, "--days", "nan"], "--days must be"),
        ([EXAMPLE, "--days", "-1"], "--days must be"),
        ([EXAMPLE, "--state", EXAMPLE], "not both"),
        (["--state", EXAMPLE], "cannot read the state file"),
        (["--state", "absent"], "there is no state file"),
        ([ROOT / "examples" / "catalog.fits"], "catalog.fits: it holds a table"),
        ([EXAMPLE, "-o", "list.csv"], "must end in .html"),
    ],
)
def test_bad_input(capsys, arguments, cause):
    assert run(["tonight", *map(str, arguments)]) == 2
    assert cause in capsys.readouterr().err


def test_only_an_earlier_page_is_replaced_unasked(tmp_path):
    (page := tmp_path / "index.html").write_text("<!doctype html>my own")
    command = ["tonight", str(EXAMPLE), *AT, "-o", str(page)]
    assert (run(command), page.read_text()) == (2, "<!doctype html>my own")
    assert run([*command, "--overwrite"]) == run([*command, "--days", "0.5"]) == 0
    assert page.read_text("utf-8").count("<article") == 1


def test_the_terminal_obeys_no_circular(source, capsys):
    loud = night.circular(108, 1, f"{night.NAME}: radio \x1b[2J plans", "Soon.")
    assert run(list(map(str, ["tonight", *source([loud]), *after(2)]))) == 0
    assert r"GCN 108: radio \x1b[2J plans" in capsys.readouterr().out


def test_it_needs_no_network_and_nothing_heavy(tmp_path):
    script = """
import sys
from grbz_infer.cli.main import run
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit(event))
assert run(sys.argv[1:]) == 0
assert not {"astropy", "matplotlib", "scipy"} & sys.modules.keys()
"""
    arguments = ["tonight", EXAMPLE, *AT, "--site", "vlt", "-o", tmp_path / "board.html"]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True, cwd=ROOT)


@pytest.mark.parametrize(
    ("ra", "dec"), [(187.41862, -12.88135), (359.9999999, -0.004), (14.9999999, 29.9999999)]
)
def test_a_position_as_a_telescope_takes_it(ra, dec):
    text = facts.position(SimpleNamespace(ra=ra, dec=dec, position_err=nan)).partition(",")[0]
    assert ":60" not in text and not text.startswith("24")
    read = SkyCoord(text, unit=("hourangle", "deg"))
    assert read.separation(SkyCoord(ra, dec, unit="deg")).arcsec < 0.1


def test_a_real_night(tonight, data_file):
    archive = data_file("circulars/archive.jsonl.gz")
    first, *_ = tonight(archive, "--at", "2024-02-18T07:00", "--site", "vlt")
    assert (first["name"], first["z_measured"]) == ("GRB 240218A", None)  # 6.782, a day later
    assert first["circulars"] == [35742, 35743, 35744]
