"""VOEvents, alone, in files, and as a burst's run of notices."""

import json
import random
from itertools import permutations

import numpy as np
import pytest
from astropy.time import Time

from grbz_infer.alerts.tracker import Tracker
from grbz_infer.messages.collation import as_rows, collate
from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.limits import MAX_VOEVENT_LENGTH
from tests.grbz_infer.readers.notices.samples import GBM, GUANO, WXT, gbm, svom, swift

TRIGGER = Time("2031-02-14T10:00:00.5", scale="tai").mjd  # in TAI, no leap second is in doubt
LATER = "2031-02-14T10:03:00"
XRT = swift(67, time=LATER, place=(120.51, -30.26, 0.0013))
MXT = svom(209, time=LATER, place=(120.52, -30.27, 0.01), Within_ECLAIRs_R90="True")
SLEW = svom(204, time=LATER, place=(120.53, -30.24, 0.04))
GRM = svom(201, place=None)


def merged(*notices):
    """The one burst that they make, which must not depend on their order."""
    found = []
    for order in permutations(map(read_message, notices)):
        bursts = collate(as_rows(order)).merged()
        assert len(bursts) == 1
        status = next((fault.status for rows, fault in bursts.faults if rows[0]), "ok")
        found.append(dict(bursts.given(0)) | {"status": status})
    assert all(each == found[0] for each in found)
    return found[0]


@pytest.mark.parametrize(
    ("notice", "aliases", "instrument"),
    [
        (gbm(110), ("bn310214417", "Fermi 950522405"), "gbm"),
        (swift(), ("Swift 1900001",), "bat"),
        (svom(), ("sb31021401",), "eclairs"),
        (GRM, ("sb31021401",), "grm"),
    ],
    ids=range(4),
)
def test_a_first_notice_has_a_time_a_name_and_the_prior(estimator, notice, aliases, instrument):
    message = read_message(notice)
    assert (message.aliases, message.instrument) == (aliases, instrument)
    assert message.values["trigger_time"] == pytest.approx(TRIGGER, abs=1e-8)
    for form in (notice, notice.encode("utf-8-sig"), json.dumps(notice), notice.replace("\n", "")):
        result = estimator.predict_alert(form)
        assert (result.name, result.status, result.evidence) == (aliases[0], "ok", ("prior",))


@pytest.mark.parametrize(
    ("notice", "is_unread"),
    [
        (gbm(110), False),
        (GRM, False),
        (svom(209, Within_ECLAIRs_R90="False"), True),
        (swift(67, Cosmic_Ray="true"), True),
        (swift(StarTrack_Lost_Lock="true"), True),
        (gbm(111, Most_Likely_Index=1), True),
        (swift(place=(400, 0, 1)), True),
    ],
    ids=range(7),
)
def test_a_position_that_is_none_or_unsound(notice, is_unread):
    message = read_message(notice)
    assert (message.fault, "ra" in message.values, bool(message.unread)) == (None, False, is_unread)


@pytest.mark.parametrize(("packet", "radius"), [(111, 8.0), (112, 1.0), (115, 6.0)])
def test_gbms_radius_holds_nine_bursts_in_ten(packet, radius):
    rng = np.random.default_rng(1)
    systematic = rng.choice([3.7, 14.0], 200_000, p=[0.9, 0.1]) * (packet != 111)
    offsets = rng.rayleigh(np.hypot(radius, systematic) / 1.5096)  # 68% lie within 1.5096 sigma
    stated = read_message(gbm(packet, radius)).values["position_err"]
    assert np.mean(offsets < stated) == pytest.approx(0.9, abs=0.003)


def test_grms_unknown_error_is_no_error():
    values = read_message(svom(201, place=(10, 20, -1))).values
    assert (values["ra"], "position_err" in values) == (10, False)


@pytest.mark.parametrize(
    ("notices", "ra"),
    [
        ((swift(), XRT), 120.51),
        ((svom(), SLEW), 120.53),
        ((svom(), SLEW, MXT), 120.52),
        ((gbm(110), gbm(111, 1, Sequence_Num=60), gbm(112, Sequence_Num=57), gbm(115, 9)), 121.115),
        ((gbm(115), swift()), 120.5),
    ],
    ids=range(5),
)
def test_later_notices_move_the_position_and_not_the_trigger(notices, ra):
    burst = merged(*notices)
    assert (burst["ra"], burst["trigger_time"]) == pytest.approx((ra, TRIGGER), abs=1e-8)


def retraction(*cited):
    return svom(219, Instrument="ECLAIRs", retracts=[f"sb31021401_{each}" for each in cited])


FLARE = gbm(111, Most_Likely_Index=8, Sequence_Num=45)


@pytest.mark.parametrize(
    ("notices", "status"),
    [
        ((svom(), SLEW, MXT, retraction("eclairs-wakeup")), "retracted"),
        ((GRM, svom(), retraction("eclairs-wakeup", "grm-trigger")), "retracted"),
        ((GRM, svom(), retraction("eclairs-wakeup")), "ok"),
        ((svom(203), SLEW, MXT), "retracted"),
        ((swift(), XRT, swift(Def_NOT_a_GRB="true")), "retracted"),
        ((swift(Target_in_Flt_Catalog="true"), XRT), "retracted"),
        ((swift(84), XRT), "retracted"),
        ((gbm(110), FLARE), "retracted"),
        ((gbm(110), FLARE, gbm(111, Most_Likely_Index=4, Sequence_Num=44)), "retracted"),
        ((gbm(110), FLARE, gbm(111, Most_Likely_Index=4, Sequence_Num=46)), "ok"),
        ((gbm(110), FLARE, gbm(115)), "ok"),
        ((gbm(111, Def_NOT_a_GRB="true"), gbm(115)), "retracted"),
        ((gbm(115), GUANO, GUANO | {"alert_type": "retraction"}), "ok"),
        ((GUANO, GUANO | {"alert_type": "retraction"}), "retracted"),
    ],
    ids=range(14),
)
def test_how_far_a_verdict_reaches(estimator, notices, status):
    assert merged(*notices)["status"] == status
    tracker = Tracker(estimator)
    statuses = [tracker.update(notice).status for notice in notices]
    assert [each for each in statuses if each != "skipped"][-1] == status


def test_a_retracted_position_gives_way():
    assert merged(gbm(115), GUANO)["ra"] == 120.5
    assert merged(gbm(115), GUANO, GUANO | {"alert_type": "retraction"})["ra"] == 121.115


def test_a_burst_that_gbm_calls_short_is_flagged(estimator):
    assert estimator.predict_alert(gbm(115, Long_short="Short")).flags == ("ambiguous_class",)
    assert estimator.predict_alert(gbm(115, Long_short="Long")).flags == ()


def with_doctype(doctype):
    return swift().replace("<voe:", f"<!DOCTYPE x {doctype}><voe:", 1).replace("1900001", "&a;")


@pytest.mark.parametrize(
    ("notice", "status", "reason"),
    [
        (swift(role="test"), "skipped", "test"),
        (swift(Test_Submission="true"), "skipped", "test"),
        (swift(67, TOO_Generated="true"), "skipped", "opportunity"),
        (swift(83), "skipped", "not a trigger"),
        (swift().replace("1900001", "none"), "invalid_input", "trigger number"),
        (swift()[:-30], "invalid_input", "whole XML"),
        (swift() + svom(), "invalid_input", "whole XML"),
        (swift() + " " * MAX_VOEVENT_LENGTH, "invalid_input", "limit of 250,000"),
        (swift().replace("1900001", "&a;"), "invalid_input", "undefined entity"),
        (with_doctype('[<!ENTITY a "1900001">]'), "invalid_input", "DOCTYPE"),
    ],
    ids=range(10),
)
def test_what_is_not_scored_says_why(notice, status, reason):
    message = read_message(notice)
    assert (message.fault.status, message.values) == (status, {})
    assert reason in message.fault.reason


def test_no_other_file_is_read(tmp_path):
    (path := tmp_path / "own.dtd").write_text('<!ENTITY a "1900001">')
    for doctype in (f'SYSTEM "{path.as_uri()}"', f'[<!ENTITY a SYSTEM "{path.as_uri()}">]'):
        assert "DOCTYPE" in read_message(with_doctype(doctype)).fault.reason


@pytest.mark.parametrize(
    "text",
    [
        swift() + svom() + gbm(110),
        (swift() + svom()).replace("\n", "") + gbm(110).partition("\n")[2],
        (swift() + svom() + gbm(110)).replace("\n", "\r\n"),
        "\n".join(map(json.dumps, (swift(), svom(), gbm(110)))),
        json.dumps([swift(), svom(), gbm(110)], indent=1),
        f"{json.dumps(WXT)}\n{swift()}{json.dumps(GBM, indent=1)}",
        "\n".join(map(json.dumps, (WXT, swift(), GBM))),
    ],
    ids=range(7),
)
def test_a_file_of_several(estimator, tmp_path, text):
    (path := tmp_path / "notices").write_bytes(text.encode())
    assert [result.status for result in estimator.predict_table(path)] == ["ok"] * 3


def test_a_cut_notice_spoils_no_other(estimator, tmp_path):
    (path := tmp_path / "notices.xml").write_text(swift()[:200] + svom())
    assert [result.status for result in estimator.predict_table(path)] == ["invalid_input", "ok"]


def test_damaged_notices_never_raise(estimator):
    rng = random.Random(1)
    pieces = ("", "<", '"', "&", "nan", "-1", "1e999", "\0", "\ud800", "9" * 400, "é", "]]>")
    tracker = Tracker(estimator)
    for _ in range(400):
        text = rng.choice((gbm(112), swift(), MXT, retraction("grm")))
        start = rng.choice([i + 1 for i, character in enumerate(text) if character in '">'])
        text = text[:start] + rng.choice(pieces) + text[start + rng.randrange(4) :]
        assert all(map(np.isfinite, read_message(text).values.values()))
        assert tracker.update(text).status
