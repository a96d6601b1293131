"""How the files in 0.1.0/ were written. It runs against commit d3f2936, and no later code.

    cd CHECKOUT_OF_d3f2936 && PYTHONPATH=. python PATH_TO/write_0_1_0.py

Its inputs are the invented bursts.csv, swift.csv and circulars.jsonl. The outputs stand for what
users hold, so a failing test is never a reason to write them again.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from grbz_infer.alerts.messages import read_alert
from train.build import build_model
from train.dataset import make_dataset
from train.declarations import DECLARATIONS
from train.networks import Recipe
from train.sample import add_own_table, empty_sample
from train.simulation import simulate
from train.validation import Plan

import grbz_infer as grbz
from grbz_infer.alerts.state import open_state
from grbz_infer.cli.main import run

FOLDER = Path(__file__).resolve().with_name("0.1.0")
MODELS = {"prompt": "bursts.csv", "swift": "swift.csv", "kw-gbm-comp-fluence-flux": "bursts.csv"}
LAST_VISIBLE_Z = {"white": 5, "v": 5, "b": 4, "u": 3.1, "uvw1": 2.2, "uvm2": 1.6, "uvw2": 1.3}
Z, SEED = [0.3, 1.0, 2.0, 4.0, 8.0], 7


def as_swift_sees(table):
    rng, z = np.random.default_rng(0), table["redshift"]
    seen = {name: table[name] for name in ("name", "t90", "redshift")}
    seen |= {"fluence": 0.4 * table["fluence"], "peak_photon_flux": 0.5 * table["peak_photon_flux"]}
    seen |= {"alpha": rng.normal(-1.5, 0.25, len(z)), "emin": 15, "emax": 150}
    afterglow = rng.normal(18.5, 1.3, len(z))
    for name, last in LAST_VISIBLE_Z.items():
        magnitude, limit = rng.normal(afterglow, 0.5), rng.normal(20, 0.5, len(z))
        is_detected = (z < last) & (magnitude < limit)
        seen[f"uvot_{name}"] = np.where(is_detected, magnitude, np.nan)
        seen[f"uvot_{name}_limit"] = np.where(is_detected, np.nan, limit)
    return seen


def write_model(kind):
    table = simulate(120, seed=1)
    sample = add_own_table(empty_sample(), as_swift_sees(table) if kind == "swift" else table)
    dataset = make_dataset(replace(DECLARATIONS[kind], name=f"my-{kind}"), sample)
    folder = FOLDER / f"my-{kind}"
    build_model(dataset, folder, Recipe(trees=8, width=8), Plan(folds=3, repeats=1))

    estimator = grbz.Estimator(folder, seed=SEED)
    results = estimator.predict_table(FOLDER / MODELS[kind])
    rows = [
        one.to_dict() | {"pdf": one.pdf(Z).tolist() if one.status == "ok" else None}
        for one in results
    ]
    record = {"input": MODELS[kind], "seed": SEED, "z": Z, "prior": estimator.prior.pdf(Z).tolist()}
    (FOLDER / f"my-{kind}.json").write_text(json.dumps(record | {"rows": rows}, indent=1) + "\n")


def write_results():
    score = [str(FOLDER / "bursts.csv"), "--model", str(FOLDER / "my-prompt"), f"--seed={SEED}"]
    score += ["--energetics", "--overwrite", "--pdf", str(FOLDER / "pz.fits")]
    for suffix in ("fits", "ecsv", "csv", "vot", "parquet", "jsonl"):
        assert run([*score, "--keep-columns", "-o", str(FOLDER / f"kept.{suffix}")]) == 0
        assert run([*score, "-o", str(FOLDER / f"results.{suffix}")]) == 0


def write_state():
    with open_state(FOLDER / "listen.sqlite") as state:
        for line in (FOLDER / "circulars.jsonl").read_bytes().splitlines():
            state.remember(read_alert(line))
        print("The consumer group is", state.group)


if __name__ == "__main__":
    assert Path(grbz.__file__).is_relative_to(Path.cwd()), "another grbz_infer was imported"
    for kind in MODELS:
        write_model(kind)
    write_results()
    write_state()
