import json

import pytest

import grbz_infer as grbz
from grbz_infer.alerts.live import live_burst
from grbz_infer.alerts.state import open_state
from grbz_infer.cli.main import run
from grbz_infer.readers.any_message import read_message
from tests.conftest import ROOT
from tests.grbz_infer.alerts import night

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ASKED = ["--filters", "g,r,i,z,J", "--depth", "22"]
NAMED = ["--name", night.NAME]


@pytest.fixture
def plan(capsys):
    def planned(*arguments):
        assert run(["plan", *map(str, arguments), *ASKED, "--json"]) == 0
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return planned


@pytest.fixture
def circulars(tmp_path):
    (path := tmp_path / "night.jsonl").write_text("\n".join(map(json.dumps, night.WHOLE)))
    return path


def magnitude(found, name):
    return next(each["mag"] for each in found["filters"] if each["filter"] == name)


def test_a_night_is_replayed(plan, circulars):
    first, coloured, measured = (plan(circulars, *NAMED, "--at", at) for at in ("1h", "3h", "10h"))
    assert first["filters"][0].keys() >= {"filter", "mag", "mag_lo68", "mag_hi68", "p_detect"}
    assert first["advice"].startswith("A detection in g")
    assert 0.5 < magnitude(coloured, "z") - 19.6 < 1.6
    assert magnitude(coloured, "g") > 25
    assert "z = 4.81" in measured["advice"]
    bits = [each["bits"] for each in coloured["filters"]]
    assert bits == sorted(bits, reverse=True)
    by_date = plan(circulars, "--at", "2031-02-14T09:00")
    assert (by_date["name"], by_date["filters"]) == (night.NAME, coloured["filters"])


def test_every_source_gives_the_same(plan, circulars, tmp_path, estimator):
    expected, tracker = plan(circulars, *NAMED, "--at", "3h"), grbz.Tracker(estimator)
    with open_state(path := tmp_path / "state", estimator) as state, state.transaction():
        for record in night.WHOLE:
            grbz.Tracker(estimator, state.ledger).follow(read_message(record), record)
            tracker.update(record)
    assert plan("--state", path, *NAMED, "--at", "3h") == expected
    for evidence in (tracker, circulars, str(circulars), estimator.predict_table(circulars)):
        found = grbz.plan(evidence, name=night.NAME, filters="g,r,i,z,J", depth=22, at="3h")
        assert found.to_dict() == expected


def test_ones_own_points_join_the_circulars(plan, circulars, tmp_path):
    (table := tmp_path / "mine.csv").write_text("filter,mag,mag_err,time (s)\nr,21,0.05,3500\n")
    (named := tmp_path / "named.csv").write_text(f"# name: {night.NAME}\n{table.read_text()}")
    for own in (["--mag", "r=21+-0.05"], ["--photometry", table], [named]):
        found = plan(circulars, *own, *NAMED, "--at", "1h")
        assert magnitude(found, "r") == pytest.approx(21, abs=0.1)
    assert magnitude(plan(table, "--name", "mine"), "r") == pytest.approx(21, abs=0.1)


def test_a_replay_knows_nothing_from_the_lists(plan):
    given = ["--name", "GRB 090423", "--mag", "J=19+-0.1 AB @1h"]
    assert "The redshift is measured (z = 8.2" in plan(*given)["advice"]
    then = plan(*given, "--trigger-time", "2009-04-23T07:55:19", "--at", "2h")
    assert then["filters"][0]["bits"] > 0.1


def test_the_table(capsys):
    assert run(["plan", "--mag", "J=19.5+-0.1 AB", "--mag", "r>23", *ASKED]) == 0
    heading, _, _, best, *_, pair, _, advice = capsys.readouterr().out.splitlines()
    assert (heading, best[0]) == ("Just after these points", "z")
    assert "the best pair" in pair
    assert advice.startswith("A detection in the z band")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "there are 4 bursts; choose one with --name"),
        (["--name", "400314Q"], "the nearest: GRB 400314"),
        (["--name", "400314Q", "--at", "2040-03-15T02:00"], "the nearest: GRB 400314"),
        (["--name", "400314X", "--at", "2040-03-14T01:00"], "had named 400314X by then"),
        (["--name", "400314Z"], "only long bursts"),
        (["--state", "other"], "not both"),
    ],
)
def test_refusals(capsys, arguments, message):
    assert run(["plan", str(ROOT / "examples" / "night.jsonl"), *arguments, *ASKED]) == 2
    assert message in capsys.readouterr().err


def test_tonight_advises_a_filter(estimator):
    tracker = grbz.Tracker(estimator)
    for record in (night.ALERT, night.NAMING):
        tracker.update(record)
    outlook = live_burst(tracker, night.NAME, night.TRIGGER + 1 / 24).outlook
    assert outlook.advised_filter == "g"
    assert "in g" in outlook.advice
