"""The missions' own notices, alone and with their bursts' circulars."""

import gzip
import json

import pytest

from grbz_infer.alerts.tracker import Tracker
from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.readers.notices.test_voevents import merged

NOT_OK = {
    "circulars.example.json": None,  # a circular
    "core_Spectral.example.json": "missing_input",
    "schema_example_swift_bat_Guano.Retraction.json": "retracted",
    "svom_eclairs-catalog.xml": "retracted",
    "svom_retraction.xml": "retracted",
}


@pytest.fixture
def folder(data_file):
    return data_file("circulars/notices/gbm_alert.xml").parent


def test_every_real_trigger_has_an_estimate(folder, estimator):
    for path in folder.iterdir():
        if status := NOT_OK.get(path.name, "ok"):
            assert estimator.predict_table(path)[0].status == status, path.name
            assert estimator.predict_alert(path.read_bytes()).status == status, path.name


@pytest.mark.parametrize(
    ("names", "place"),
    [
        (("svom_slewing", "svom_mxt-initial_qf1"), (204.6748, 44.6546, 0.0854)),
        (("svom_eclairs-wakeup", "svom_not-slewing"), (86.9994, -0.4306, 0.0947)),
        (("swift_bat_pos_1125809", "swift_xrt_pos_1125809"), (64.7149, 13.35, 0.0013)),
        (("gbm_alert", "gbm_flt_pos"), (163.8167, -35.4, 18.8593)),
    ],
)
def test_a_triggers_notices_give_its_first_time_and_best_place(folder, names, place):
    notices = [(folder / f"{name}.xml").read_bytes() for name in names]
    burst = merged(*notices)
    assert (burst["ra"], burst["dec"], burst["position_err"]) == pytest.approx(place, abs=1e-4)
    assert burst["trigger_time"] == read_message(notices[0]).values["trigger_time"]


def test_notices_join_their_circulars_and_leave_the_estimate(folder, data_file, estimator):
    bursts = {"220930A": "swift_*1125809*", "181213A": "swift_*876016*", "180116A": "GRB180116A*"}
    with gzip.open(data_file("circulars/archive.jsonl.gz"), "rt", encoding="utf-8") as lines:
        own = [line for line in lines if any(name in line[:100] for name in bursts)]
    for name, pattern in bursts.items():
        circulars = [line for line in own if name in json.loads(line)["subject"]]
        notices = [path.read_bytes() for path in folder.glob(pattern)]
        assert merged(notices[0], *circulars[:3])["status"] == "ok"
        last = []
        for messages in (circulars, notices + circulars):
            results = map(Tracker(estimator).update, messages)
            last.append([result for result in results if result.status == "ok"][-1])
        assert last[1].name == f"GRB {name}"
        assert last[1].z_est == pytest.approx(last[0].z_est, rel=0.01)
