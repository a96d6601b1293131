"""`Tracker`, and `merge=True` on the same messages."""

import json
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import grbz_infer as grbz
from grbz_infer.alerts import ledger
from grbz_infer.messages import collation
from tests.grbz_infer.alerts import night, samples
from tests.grbz_infer.alerts.night import NAME, circular, magnitudes

OTHER = "GRB 310214B"
EDIT = magnitudes(103, 2, night.BLUE, edited=3)
MISNAMED = magnitudes(109, 5, "J = 18.50 +/- 0.05 and H = 18.30 +/- 0.05", OTHER)
RENAMING = circular(
    110,
    6,
    f"{NAME}: correction to GCN 109",
    f"The name in GCN 109 was wrong. It should read {NAME}, not {OTHER}.",
)
DATED = magnitudes(111, 3, night.DROPOUT, when="2031-02-14 07:00:00 UT")
DENIAL = circular(112, 1, "Swift trigger 2400123 is not a GRB", "It was noise in the detector.")
TRANSIENT = magnitudes(113, 7, "r = 23.00 +/- 0.10", "EP310214c", "6.0 hours after the trigger")
PAIRING = circular(114, 8, f"{NAME} / EP310214c: radio observations", "We saw nothing.")


@pytest.fixture
def follow(estimator):
    def run(*messages):
        tracker = grbz.Tracker(estimator)
        return [tracker.update(message) for message in messages]

    return run


@pytest.fixture
def merged(estimator, tmp_path):
    def run(messages, *tables):
        (path := tmp_path / "circulars.jsonl").write_text("\n".join(map(json.dumps, messages)))
        return estimator.predict_table([path, *tables], merge=True)

    return run


def test_a_night(follow):
    alert, naming, colours, gbm, redshift, revised, chatter = follow(*night.WHOLE)
    assert (alert.name, alert.status, alert.circulars) == ("Swift 2400123", "ok", (101,))
    assert (alert.trigger_time, alert.ra, alert.dec) == (night.TRIGGER, 150.25, -20.5)
    assert (naming.name, naming.z_est) == (NAME, alert.z_est)
    assert alert.p_z_gt_4 < 0.3 < 0.6 < colours.p_z_gt_4
    assert {"gbm", "photometry"} <= set(gbm.evidence)
    assert (redshift.z_measured, revised.z_measured) == (4.81, 5.12)
    assert gbm.z_est == redshift.z_est == revised.z_est
    assert revised.circulars == (101, 103, 104, 106)
    assert (revised.trigger_time, revised.ra) == (night.TRIGGER, 150.25)
    assert (chatter.status, chatter.circulars) == ("skipped", ())


def test_predict_alert_remembers_nothing(estimator):
    estimator.predict_alert(night.COLOURS)
    assert estimator.predict_alert(night.GBM).evidence == ("gbm",)


def test_a_redshift_alone_gets_a_line(follow):
    (result,) = follow(night.REDSHIFT)
    assert (result.status, result.z_measured, result.circulars) == ("missing_input", 4.81, (105,))


def test_what_adds_nothing_is_skipped(follow):
    late = magnitudes(120, 130, "r = 24.00 +/- 0.10", when="5.0 days after the trigger")
    again = circular(121, 1, night.NAMING["subject"], "And the day after.")
    results = follow(*night.WHOLE, night.COLOURS, late, again)
    assert [result.status for result in results[-3:]] == ["skipped"] * 3
    assert "after 3 days" in results[-2].unread[0].reason


def test_one_instruments_t90_completes_anothers_spectrum(follow):
    body = samples.KONUS.replace(" and a total duration of ~50 s", "").replace("0215B", "0216A")
    konus = samples.circular(1, "Konus-Wind detection of GRB 310216A", body)
    alone, both = follow(konus, samples.circular(2, samples.BAT_SUBJECT, samples.BAT))
    assert (alone.status, alone.reason) == ("missing_input", "t90 is missing")
    assert (both.status, both.model, both.evidence) == ("ok", "prompt", ("konus", "bat"))


def test_an_edit_replaces_its_earlier_version(follow):
    expected = follow(night.GBM, EDIT)[-1].to_dict()
    assert follow(night.GBM, night.COLOURS, EDIT)[-1].to_dict() == expected
    assert follow(EDIT, night.COLOURS, night.GBM)[-1].to_dict() == expected
    assert expected["p_z_gt_4"] < 0.1


def test_an_edit_may_take_everything_away_or_to_another_burst(estimator, follow):
    emptied = circular(103, 2, night.COLOURS["subject"], "Please ignore this.", edited=3)
    assert follow(night.GBM, night.COLOURS, emptied)[-1].to_dict() == follow(night.GBM)[0].to_dict()
    tracker = grbz.Tracker(estimator)
    for message in (night.GBM, night.COLOURS, magnitudes(103, 2, night.DROPOUT, OTHER, edited=3)):
        tracker.update(message)
    assert (tracker[NAME].circulars, tracker[OTHER].circulars) == ((104,), (103,))


def test_a_retraction_withdraws_what_it_cites(follow):
    after = follow(night.GBM, night.COLOURS, night.RETRACTION)[-1]
    assert after.to_dict() == follow(night.GBM)[0].to_dict()
    assert after.circulars == (104,)


def test_a_retraction_that_cites_another_bursts_circular_withdraws_nothing(merged):
    stray = night.RETRACTION | {"subject": night.RETRACTION["subject"].replace(NAME, OTHER)}
    assert merged([night.COLOURS, stray])[NAME].evidence == ("photometry",)


def test_a_corrected_name_moves_what_it_gave(estimator):
    tracker = grbz.Tracker(estimator)
    other = circular(
        115, 4, *(text.replace(NAME, OTHER) for text in (samples.GBM_SUBJECT, samples.GBM))
    )
    for message in (night.GBM, other, MISNAMED):
        tracker.update(message)
    assert tracker[OTHER].circulars == (109, 115)
    assert tracker.update(RENAMING).circulars == (104, 109)
    assert tracker[OTHER].circulars == (115,)


def test_a_false_trigger_has_no_estimate_unless_it_proves_real(follow):
    _, denied, _, real = follow(
        night.ALERT, DENIAL, night.NAMING | {"circularId": 113}, night.GBM | {"circularId": 114}
    )
    assert (denied.status, np.isnan(denied.z_est)) == ("retracted", True)
    assert "not to be a GRB" in denied.reason
    assert (real.status, real.circulars) == ("ok", (101, 114))


def test_a_retracted_notice_withdraws_its_burst(follow):
    retraction = {"alert_type": "retraction", "event_name": samples.NOTICE["event_name"]}
    assert [each.status for each in follow(samples.NOTICE, retraction)] == ["ok", "retracted"]


def test_a_stated_alias_joins_two_names(follow, merged):
    messages = [night.GBM, TRANSIENT, PAIRING]
    _, apart, joined = follow(*messages)
    assert (apart.name, apart.circulars) == ("EP310214c", (113,))
    assert (joined.name, joined.circulars) == (NAME, (104, 113))
    assert merged(messages)["EP310214c"].to_dict() == joined.to_dict()


def test_a_copied_trigger_number_does_not_join_two_bursts(merged):
    copied = circular(116, 5, f"{OTHER} (Swift trigger 2400123): radio plans", "We will look.")
    assert merged([night.ALERT, night.NAMING, copied]).name.tolist() == [NAME, OTHER]


def test_dates_are_counted_from_the_bursts_trigger(follow):
    relative = follow(night.ALERT, night.NAMING, night.COLOURS)[-1]
    dated = follow(DATED, night.NAMING, night.ALERT)[-1]
    assert dated.z_est == pytest.approx(relative.z_est, rel=1e-4)


def test_a_point_that_two_circulars_give_counts_once(follow):
    once, twice = follow(night.COLOURS, night.COLOURS | {"circularId": 117})
    assert (once.status, twice.status) == ("ok", "skipped")


def test_two_circulars_points_without_times_make_no_colour(merged):
    early, late = (
        circular(n, hours, f"{NAME}: optical afterglow", f"We detect the afterglow at {text} (AB).")
        for n, hours, text in ((1, 1, "i = 17.00 +/- 0.05"), (2, 30, "r = 23.00 +/- 0.05"))
    )
    rows = merged([night.GBM, early, late]).measurements
    assert rows.points()[0].passband.tolist() == ["i"]


def test_a_search_that_missed_a_bright_afterglow_makes_no_lyman_break(follow):
    missed = magnitudes(1, 1, "r > 21.0, i > 21.0 and z > 20.5", when="0.5 hours after the trigger")
    infrared = magnitudes(2, 2, "J = 13.00 +/- 0.05 and H = 12.90 +/- 0.05")
    _, misled, righted = follow(missed, infrared, magnitudes(3, 3, "r = 13.80 +/- 0.05"))
    assert righted.circulars == (2, 3)
    assert righted.z_est < 4 < misled.z_est


def test_a_table_of_photometry_beside_circulars_counts_once(merged):
    table = {"name": [NAME], "filter": ["J"], "mag": [19.0], "system": ["AB"], "time": [3600]}
    rows = merged([night.GBM, night.COLOURS, night.RETRACTION], table).measurements
    assert rows.points()[0].passband.tolist() == ["J"]


def test_records_join_by_time_and_place_and_never_by_accident(follow, estimator):
    place = {"trigger_time": night.TRIGGER, "ra": 150.0, "dec": -20.0}
    nameless = {"t90": 24.7, "fluence": 1.1e-5}
    for name in ({}, {"name": ""}, {"name": "unknown"}):
        results = follow(nameless | name, nameless | name, {"t90": 5, "z_min": 3} | name)
        assert results[0].to_dict() == results[1].to_dict()
        assert (results[0].status, results[2].evidence) == ("ok", ("limit",))
    far = place | {"trigger_time": night.TRIGGER + 0.001, "ra": 250.0}
    _, apart, joined = follow(night.ALERT, nameless | far, nameless | place)
    assert (apart.circulars, joined.circulars) == ((), (101,))


def test_a_bad_value_is_reported_and_spoils_nothing(follow):
    _, bad, after = follow(night.GBM, {"name": NAME, "t90": -5, "fluence": 1e-5}, night.REDSHIFT)
    assert (bad.status, after.status) == ("invalid_input", "ok")


def test_a_name_that_is_reused_without_end_is_refused(follow, monkeypatch):
    monkeypatch.setattr(collation, "MAX_MESSAGES", 3)
    results = follow(*(samples.RECORD | {"t90": t90} for t90 in range(10, 15)))
    assert [result.status for result in results] == ["ok"] * 3 + ["invalid_input"] * 2


def test_a_full_disk_is_a_clear_error(estimator):
    database = sqlite3.connect(":memory:")
    database.executescript(";".join((*ledger.TABLES, "PRAGMA max_page_count = 14")))
    tracker = grbz.Tracker(estimator, ledger.Ledger(database))
    with pytest.raises(grbz.OutputError, match="disk is full"):
        for number in range(1000):
            tracker.update(samples.RECORD | {"name": f"burst {number}"})


def test_threads_may_share_a_tracker(estimator, follow):
    tracker = grbz.Tracker(estimator)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(tracker.update, night.WHOLE))
    assert tracker[NAME].to_record() == follow(*night.WHOLE)[-2].to_record()
    with pytest.raises(KeyError, match="no burst is named"):
        tracker[OTHER]


@pytest.mark.parametrize("seed", range(25))
def test_order_changes_nothing_and_a_merged_file_agrees(estimator, merged, seed):
    rng = random.Random(seed)
    record = {"name": NAME, "t90": 31.0, "fluence": 2e-5, "z_max": 7.0}
    extras = [EDIT, MISNAMED, RENAMING, DATED, TRANSIENT, PAIRING, night.RETRACTION, DENIAL, record]
    messages = [night.GBM, *(m for m in night.WHOLE + extras if rng.random() < 0.7)]
    answers = []
    for _ in range(4):
        rng.shuffle(messages)
        tracker = grbz.Tracker(estimator)
        lines = [tracker.update(message) for message in messages]
        final = tracker[NAME]
        assert merged(messages)[NAME].to_dict() == final.to_dict()
        if final.status == "ok":
            *_, last = (line for line in lines if line.name == NAME and line.status != "skipped")
            assert (last.to_dict(), last.circulars) == (final.to_dict(), final.circulars)
        answers.append((final.to_dict(), final.circulars, repr((final.trigger_time, final.ra))))
    assert answers == answers[:1] * 4
