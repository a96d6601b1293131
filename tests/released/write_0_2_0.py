"""How the files in 0.2.0/ were written. It runs against commit 61cc763, and no later code.

    cd CHECKOUT_OF_61cc763 && PYTHONPATH=. python PATH_TO/write_0_2_0.py

Its inputs are the invented bursts.csv and photometry.csv, and the messages below. The outputs stand
for what users hold, so a failing test is never a reason to write them again.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import grbz_infer as grbz
from grbz_infer.alerts.delivery import deliver
from grbz_infer.alerts.lines import burst_record
from grbz_infer.alerts.state import open_state
from grbz_infer.cli.main import run
from grbz_infer.manifests import SHIPPED
from tests.grbz_infer.alerts import night, samples
from train.cli.build import build_model
from train.data.sample import add_own_table, empty_sample
from train.data.simulation import simulate
from train.stack.dataset import make_dataset
from train.stack.declarations import DECLARATIONS
from train.stack.networks import Recipe
from train.stack.validation import Plan

FOLDER = Path(__file__).resolve().with_name("0.2.0")
INPUTS = [str(FOLDER / "bursts.csv"), str(FOLDER / "photometry.csv")]
Z, SEED = [0.3, 1.0, 2.0, 4.0, 8.0], 7
DATED = "On 2031-02-20 at 03:30:00 UT we measure r = 20.90 +/- 0.10 and i = 20.60 +/- 0.10 (AB)."
MESSAGES = [
    *night.WHOLE,
    night.magnitudes(110, 130, night.BLUE, "GRB 310219A"),
    night.magnitudes(111, 131, "J = 18.10 +/- 0.10 and H = 17.90 +/- 0.10", "GRB 310219A"),
    night.circular(
        112,
        132,
        "GRB 310219A: retraction of the afterglow candidate in GCN 111",
        "We retract the afterglow candidate of GCN 111, which is a field star.",
    ),
    night.circular(113, 144, "GRB 310220A / EP310220a: optical afterglow", DATED),
    night.magnitudes(114, 150, night.BLUE, "GRB 310220B"),
    night.circular(115, 151, "GRB 310220B is not a GRB", "The trigger was due to particles."),
    samples.NOTICE,
    {"name": "GRB 310301A", "t90": 24.7, "fluence": 1.1e-5, "trigger_time": 62926.5},
]
BURSTS = [night.NAME, "GRB 310219A", "EP310220a", "GRB 310220B", "GRB 310217A", "GRB 310301A"]


def write_model():
    sample = add_own_table(empty_sample(), simulate(120, seed=2))
    dataset = make_dataset(replace(DECLARATIONS["prompt"], name="my-prompt"), sample)
    build_model(dataset, FOLDER / "my-prompt", Recipe(trees=8, width=8), Plan(folds=3, repeats=1))
    shutil.copytree(SHIPPED / "afterglow", FOLDER / "afterglow", dirs_exist_ok=True)

    estimator = grbz.Estimator(FOLDER / "my-prompt", seed=SEED)
    rows = [
        one.to_dict() | {"pdf": one.pdf(Z).tolist() if one.status == "ok" else None}
        for one in estimator.predict_table(INPUTS)
    ]
    record = {"seed": SEED, "z": Z, "prior": estimator.prior.pdf(Z).tolist(), "rows": rows}
    (FOLDER / "my-prompt.json").write_text(json.dumps(record, indent=1) + "\n")


def write_results():
    score = [*INPUTS, "--model", str(FOLDER / "my-prompt"), f"--seed={SEED}"]
    score += ["--energetics", "--overwrite", "--pdf", str(FOLDER / "pz.fits")]
    for suffix in ("fits", "ecsv", "csv", "vot", "parquet", "jsonl"):
        assert run([*score, "--keep-columns", "-o", str(FOLDER / f"kept.{suffix}")]) == 0
        assert run([*score, "-o", str(FOLDER / f"results.{suffix}")]) == 0


def write_state():
    estimator, texts = grbz.Estimator(), [json.dumps(each).encode() for each in MESSAGES]
    (FOLDER / "messages.jsonl").write_bytes(b"\n".join([*texts, b""]))
    with open_state(FOLDER / "listen.sqlite") as state:
        for offset, text in enumerate(texts):
            kafka = {"value": text, "offset": offset, "topic": "gcn.circulars", "partition": 0}
            kafka["timestamp"] = (1, 1_930_000_000_000 + offset)
            message = SimpleNamespace(**{name: lambda v=v: v for name, v in kafka.items()})
            deliver(message, "GCN", state, estimator, print)
        tracker = grbz.Tracker(estimator, state.ledger)
        bursts = {name: burst_record(tracker[name]) for name in BURSTS}
        record = {"group": state.group, "bursts": bursts}
    (FOLDER / "listen.json").write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    assert Path(grbz.__file__).is_relative_to(Path.cwd()), "another grbz_infer was imported"
    write_model()
    write_results()
    write_state()
