"""The real archive, through each way in."""

import json
import os

import pytest

import grbz_infer as grbz
from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.archive import read_archive
from tests.grbz_infer.messages.test_reach import consumed, listed


@pytest.fixture(scope="module")
def path(data_file):
    return data_file("circulars/archive.jsonl.gz")


@pytest.fixture(scope="module")
def archive(path):
    return {record["circularId"]: record for record in read_archive(path)}


def test_a_consumer_of_the_stream_ends_with_the_merged_bursts(estimator, archive, tmp_path):
    """On the latest circulars. With GRBZ_WHOLE_ARCHIVE set, on all: that takes five minutes."""
    records = list(archive.values())[0 if os.environ.get("GRBZ_WHOLE_ARCHIVE") else -3000 :]
    (path := tmp_path / "archive.jsonl").write_text("\n".join(map(json.dumps, records)))
    merged = listed(estimator.predict_table(path, merge=True))
    bursts = consumed(grbz.Tracker(estimator), records)
    assert bursts.keys() == merged.keys()
    assert {name: {key: bursts[name][key] for key in row} for name, row in merged.items()} == merged
    assert len(merged) > len(records) / 20


def test_one_message_gives_one_answer_by_any_way_in(estimator, archive):
    for record in [archive[40183], *list(archive.values())[::101]]:
        fresh = grbz.Tracker(estimator).update(record)
        assert fresh.to_dict() == estimator.predict_alert(record).to_dict()


def test_uvots_retraction_leaves_ratirs_detections(estimator, archive):
    tracker = grbz.Tracker(estimator)
    own = [archive[n] for n in range(18060, 18100) if "150724B" in archive[n]["subject"]]
    for record in own[:-1]:
        tracker.update(record)
    before = {n for n in tracker["150724B"].circulars if "RATIR" in archive[n]["subject"]}
    assert read_message(archive[18099]).retracts_afterglow
    tracker.update(archive[18099])
    assert before and before <= set(tracker["150724B"].circulars) - {18075}
