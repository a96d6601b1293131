"""What 0.2.0 wrote: `my-prompt` on bursts.csv and photometry.csv, and a listener's state."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from astropy.table import Table

import grbz_infer as grbz
from grbz_infer.alerts.delivery import deliver
from grbz_infer.alerts.state import open_state
from grbz_infer.cli.main import run
from tests.grbz_infer.alerts import night
from tests.released.records import PRECISION, assert_same_row
from tests.released.test_result_files import SUFFIXES, rows_of

pytestmark = pytest.mark.filterwarnings("ignore:The unit .erg. has been deprecated in the VOUnit")

ESCAPED = 4  # the row whose name and note are not ASCII
PLACE = ("GCN", "gcn.circulars", 0)


def rests_on_the_stack(row):
    """The afterglow's likelihood is the package's, and is retrained with it."""
    return not {"photometry", "xrt"} & set(row["evidence"])


def test_the_model_folder_gives_its_numbers(second):
    recorded = json.loads((second / "my-prompt.json").read_bytes())
    estimator = grbz.Estimator(second / "my-prompt", seed=recorded["seed"])
    results = estimator.predict_table([second / "bursts.csv", second / "photometry.csv"])
    assert estimator.prior.pdf(recorded["z"]) == pytest.approx(recorded["prior"], rel=PRECISION)
    for result, row in zip(results, recorded["rows"], strict=True):
        pdf = row.pop("pdf")
        assert (result.status, list(result.evidence)) == (row["status"], row["evidence"])
        if rests_on_the_stack(row):
            assert_same_row(result.to_dict(), row)
            assert not pdf or result.pdf(recorded["z"]) == pytest.approx(pdf, rel=PRECISION)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_result_file_opens_and_is_an_input(second, suffix, tmp_path):
    if suffix == "parquet":
        pytest.importorskip("pyarrow")
    recorded = rows_of(second / "results.jsonl")
    opened = rows_of(second / f"results.{suffix}")
    for key in ("z_est", "p_z_gt_6", "e_iso", "status"):
        assert [row[key] for row in opened] == pytest.approx([row[key] for row in recorded])

    options = ["--model", second / "my-prompt", "--seed", 7, "--energetics", "--keep-columns"]
    again = tmp_path / "again.jsonl"
    assert run(list(map(str, [second / f"kept.{suffix}", *options, "-o", again]))) == 0
    for new, old in zip(rows_of(again), recorded, strict=True):
        assert new["name"] == old["name"]
        if rests_on_the_stack(old):
            assert_same_row(new, old)
    assert rows_of(again)[ESCAPED]["note"] == r"café, 5 µm and a \x41 as typed"


def test_the_qp_file_opens(second):
    ensemble = pytest.importorskip("qp").read(str(second / "pz.fits"))
    medians = np.array(Table.read(second / "results.fits")["z_est"])
    assert ensemble.ppf(0.5).ravel() == pytest.approx(medians[np.isfinite(medians)], rel=0.01)


def kafka(offset, text):
    facts = {"value": text, "offset": offset, "topic": PLACE[1], "partition": PLACE[2]}
    facts["timestamp"] = (1, 1_930_000_000_000 + offset)
    return SimpleNamespace(**{name: lambda fact=fact: fact for name, fact in facts.items()})


def test_the_state_keeps_its_bursts_its_group_and_its_place(second, estimator):
    recorded = json.loads((second / "listen.json").read_bytes())
    texts = (second / "messages.jsonl").read_bytes().splitlines()
    fresh = grbz.Tracker(estimator)
    for text in texts:
        fresh.update(text)
    with open_state(second / "listen.sqlite", estimator) as state:
        assert (state.group, state.next_offset(PLACE)) == (recorded["group"], len(texts))
        tracker = grbz.Tracker(estimator, state.ledger)
        assert len(tracker.bursts()) == len(recorded["bursts"]) - 1
        for name, old in recorded["bursts"].items():
            new = tracker[name].to_record()
            assert new["status"] == old["status"].replace("skipped", "retracted")
            for key in ("name", "z_measured", "trigger_time", "ra", "dec", "circulars", "evidence"):
                assert new[key] == old[key], (name, key)
            assert tracker[name].z_est == pytest.approx(fresh[name].z_est, rel=0.02, nan_ok=True)

        lines = []
        deliver(
            kafka(len(texts), json.dumps(night.RETRACTION).encode()),
            "GCN",
            state,
            estimator,
            lines.append,
        )
    assert [line["circulars"] for line in lines] == [[101, 104, 106]]


def test_a_second_pass_through_the_topic_gives_the_state_its_texts(second, estimator):
    texts = (second / "messages.jsonl").read_bytes().splitlines()
    with open_state(second / "listen.sqlite", estimator) as state:
        assert state.ledger.text_of("#103.0") is None
        for offset, text in enumerate(texts):
            deliver(kafka(offset, text), "GCN", state, estimator, lambda _: None)
        assert state.ledger.text_of("#103.0") == texts[2]
        assert len(grbz.Tracker(estimator, state.ledger).bursts()) == 5


def test_the_state_is_read_without_being_changed(second, estimator):
    before = (second / "listen.sqlite").read_bytes()
    with grbz.Tracker.reading(second / "listen.sqlite", estimator) as tracker:
        assert night.NAME in [each.name for each in tracker.bursts()]
    assert (second / "listen.sqlite").read_bytes() == before
