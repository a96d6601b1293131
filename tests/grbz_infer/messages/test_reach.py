"""No single message may mislead the tracker: each reaches only as far as its author can speak."""

import json
from itertools import permutations

import pytest

import grbz_infer as grbz
from grbz_infer.alerts.lines import as_records
from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts import night, samples
from tests.grbz_infer.alerts.night import NAME, circular, magnitudes

OTHER = "GRB 310214B"
FIRST, SECOND = "A. One (X), B. Two (Y) and C. Three report:", "D. Four and C. Three (Z) report:"
NOTICE = {
    "alert_type": "initial",
    "event_name": NAME,
    "mission": "Fermi",
    "instrument": "GBM",
    "trigger_time": "2031-02-14T06:00:00Z",
}


def signed(byline, message):
    return message | {"body": f"{byline}\n\n{message['body']}"}


def consumed(tracker, messages):
    """What a consumer of the stream is left with, by the recipe in the manual."""
    bursts = {}
    for message in messages:
        for line in as_records(tracker.follow(read_message(message))):
            if line["status"] not in ("skipped", "invalid_input"):
                for name in line["replaces"]:
                    bursts.pop(name, None)
                bursts[line["name"]] = line
                if line["status"] == "retracted":
                    del bursts[line["name"]]
    return bursts


def listed(results):
    unlisted = ("skipped", "invalid_input", "retracted")
    return {each.name: each.to_dict() for each in results if each.status not in unlisted}


@pytest.fixture
def outcome(estimator, tmp_path):
    """The bursts that are left, which must be the same in any order, and in a merged file."""

    def run(*messages):
        (path := tmp_path / "messages.jsonl").write_text("\n".join(map(json.dumps, messages)))
        merged = listed(estimator.predict_table(path, merge=True))
        for order in list(permutations(messages))[:: 1 if len(messages) < 4 else 7]:
            bursts = consumed(tracker := grbz.Tracker(estimator), order)
            assert {n: {k: line[k] for k in merged[n]} for n, line in bursts.items()} == merged
            assert listed(tracker.bursts()) == merged
        return bursts

    return run


def test_a_retraction_that_cites_nothing_takes_its_own_teams_detections(outcome):
    ours, theirs = signed(FIRST, night.COLOURS), signed(SECOND, magnitudes(104, 3, night.BLUE))
    retraction = circular(110, 5, f"{NAME}: retraction of our optical candidate", "It is a star.")
    burst = outcome(ours, theirs, signed("Alice One (X) reports:", retraction))[NAME]
    assert (burst["circulars"], "conflict" in burst["flags"]) == ([104], False)
    burst = outcome(ours, night.GBM, retraction)[NAME]
    assert (burst["circulars"], "conflict" in burst["flags"]) == ([103, 104], True)


def test_a_retraction_of_another_teams_circular_is_a_conflict(outcome, estimator):
    messages = signed(FIRST, night.COLOURS), signed(SECOND, night.RETRACTION)
    burst = outcome(*messages)[NAME]
    assert (burst["circulars"], "conflict" in burst["flags"]) == ([103], True)
    (unread,) = consumed(grbz.Tracker(estimator), messages)[NAME]["unread"]
    assert unread == {"text": "the withdrawal of GCN 103", "reason": "it is another team's"}


def test_another_events_retraction_touches_no_burst(outcome):
    stray = circular(110, 5, "IceCube-310214A: retraction of GCN 103", "We retract the candidate.")
    assert outcome(night.COLOURS, stray)[NAME]["circulars"] == [103]
    bare = signed(SECOND, circular(110, 5, "Retraction of GCN 103", "It was sent by mistake."))
    burst = outcome(signed(FIRST, night.COLOURS), bare)[NAME]
    assert (burst["circulars"], "conflict" in burst["flags"]) == ([103], False)


@pytest.mark.parametrize(("byline", "names"), [(FIRST, {OTHER}), (SECOND, {NAME, OTHER})])
def test_a_number_alone_renames_only_its_authors_own_circular(outcome, byline, names):
    renaming = circular(112, 4, f"{OTHER}: correction to GCN 103", "The name in it was wrong.")
    others = magnitudes(110, 3, night.BLUE, OTHER), signed(byline, renaming)
    assert outcome(signed(FIRST, night.COLOURS), *others).keys() == names


def test_a_burst_that_loses_a_circular_gets_its_own_line(estimator, outcome):
    body = f"The name in GCN 103 should read {OTHER}, not {NAME}."
    messages = night.GBM, night.COLOURS, circular(112, 4, f"{OTHER}: correction to GCN 103", body)
    tracker = grbz.Tracker(estimator)
    lines = [as_records(tracker.follow(read_message(message))) for message in messages][-1]
    assert [(each["name"], each["circulars"]) for each in lines] == [(OTHER, [103]), (NAME, [104])]
    assert outcome(*messages).keys() == {NAME, OTHER}


def test_a_burst_that_was_renamed_and_then_retracted_leaves_no_ghost(outcome, estimator):
    denial = circular(113, 5, f"{NAME}: confirmation of a stellar flare", "It is an M dwarf.")
    assert outcome(night.ALERT, night.NAMING, night.COLOURS, denial) == {}
    tracker = grbz.Tracker(estimator)
    assert [tracker.update(m).replaces for m in night.WHOLE[:3]] == [(), *[("Swift 2400123",)] * 2]


def test_an_edit_that_leaves_nothing_leaves_no_ghost(outcome):
    emptied = circular(103, 2, night.COLOURS["subject"], "Please ignore this.", edited=3)
    assert outcome(night.COLOURS, emptied) == {}


@pytest.mark.parametrize(
    "subject",
    ["Retraction of GCN 101: it is a solar flare", "Swift trigger 2400123 is likely 4U 1999-03"],
)
def test_a_trigger_that_proves_to_be_something_else_is_retracted(outcome, subject):
    assert outcome(night.ALERT, circular(102, 1, subject, "We apologise.")) == {}


@pytest.mark.parametrize(
    "later",
    [
        circular(103, 2, f"{NAME}: Swift classification", "The trigger is in fact a GRB."),
        night.COLOURS,
    ],
)
def test_not_a_grb_gives_way_to_its_team_or_to_an_afterglow(outcome, later):
    alert = night.ALERT | {"subject": f"{NAME}: Swift detection of a burst"}
    denial = circular(102, 1, f"{NAME} is not a GRB", "It was due to particles.")
    assert outcome(alert, denial) == {}
    assert outcome(alert, denial, later)[NAME]["status"] == "ok"


def test_a_notice_retracts_only_its_own_series(outcome):
    placed = NOTICE | {"mission": "Swift", "instrument": "BAT-GUANO", "ra": 150.0, "dec": -20.0}
    retraction = placed | {"alert_type": "retraction", "record_number": 2}
    burst = outcome(night.GBM, placed, retraction)[NAME]
    assert (burst["status"], burst["ra"]) == ("ok", None)
    assert outcome(placed, retraction) == {}


def test_a_later_notice_replaces_what_its_series_gave(outcome, estimator):
    first = NOTICE | {"record_number": 1, "t90": 90, "fluence": 9e-5}
    first |= {"ra": 140.0, "dec": -25.0, "ra_dec_error": 7.0}
    update = NOTICE | {"alert_type": "update", "record_number": 2, "fluence": 1e-6}
    update |= {"ra": 150.0, "dec": -20.0, "ra_dec_error": 1.0}
    burst = outcome(first, update)[NAME]
    assert (burst["ra"], burst["dec"]) == (150, -20)
    assert burst["z_est"] == estimator.predict(t90=90, fluence=1e-6).to_dict()["z_est"]


def test_the_better_of_two_records_positions_wins(outcome):
    record = {"name": NAME, "t90": 30, "fluence": 1e-5}
    places = ({"ra": ra, "dec": -20, "position_err": error} for ra, error in ((145, 7), (150, 1)))
    burst = outcome(*(record | place for place in places))[NAME]
    assert (burst["ra"], burst["position_err"]) == (150, 1)


def test_two_right_aliases_outvote_an_earlier_wrong_one(outcome):
    pairs = [
        circular(100 + n, 1, f"{name} / EP310214a: plans", f"We will observe it on day {n}.")
        for n, name in enumerate((OTHER, NAME, NAME))
    ]
    assert outcome(*pairs, magnitudes(105, 2, night.DROPOUT, "EP310214a")).keys() == {NAME}


def test_an_alias_chains_no_two_grb_names(estimator):
    rows = {"name": [f"{name} / EP310214a" for name in (NAME, OTHER)], "t90": [30, 90]}
    assert len(estimator.predict_table(rows | {"fluence": [1e-6, 1e-5]}, merge=True)) == 2


def test_one_catalogue_lists_no_burst_twice_under_two_names(estimator):
    def table(*names):
        values = {"t90": 30, "fluence": 1e-5, "trigger_time": night.TRIGGER}
        return {"name": names} | {key: [value] * len(names) for key, value in values.items()}

    assert len(estimator.predict_table(table(*(f"sim{n}" for n in range(20))), merge=True)) == 20
    assert len(estimator.predict_table([table("mine"), table("yours")], merge=True)) == 1


@pytest.mark.parametrize(
    "correction",
    [
        "The fluence in GCN 104 was wrong; the T90 and the spectrum are unchanged. {}",
        "The fluence over the T90 interval in GCN 104 was wrong. {} Epeak tells of it.",
    ],
)
def test_a_correction_keeps_the_values_that_it_only_mentions(outcome, correction):
    new = "The event fluence (10-1000 keV) is (2.20 +/- 0.04)E-05 erg/cm^2."
    body = f"Reported on behalf of the Fermi GBM Team: {correction.format(new)}"
    burst = outcome(night.GBM, circular(110, 5, f"{NAME}: correction to GCN 104", body))[NAME]
    right = circular(104, 4, samples.GBM_SUBJECT, samples.GBM.replace("1.10 +/-", "2.20 +/-"))
    assert burst["z_est"] == outcome(right)[NAME]["z_est"]


def test_a_burst_of_too_many_messages_is_refused_in_a_file_too(estimator, tmp_path, monkeypatch):
    monkeypatch.setattr("grbz_infer.messages.collation.MAX_MESSAGES", 3)
    (path := tmp_path / "night.jsonl").write_text("\n".join(map(json.dumps, night.WHOLE)))
    (result,) = estimator.predict_table(path, merge=True)
    assert (result.status, "1,000 messages" in result.reason) == ("invalid_input", True)
