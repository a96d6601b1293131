"""Whole commands, timed from outside: `python -m benchmarks.commands TABLE`."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.processes import GRBZ, PYTHON, Command, Rows, measure, print_table, simulate
from benchmarks.tonight import BUSY_NIGHT
from train.data.sources import DataFiles, data_folder

_BASELINE = [*PYTHON, "-m", "benchmarks.baseline"]
_READERS = (
    "fits",
    "fits.gz",
    "parquet",
    "csv",
    "txt",
    "ecsv",
    "tdat",
    "jsonl",
    "xlsx",
    "mrt",
    "vot",
    "tbl",
    "tex",
    "batse",
    "swiftgrb",
    "grbweb",
)
_PUBLISHERS = {"batse": "BATSE's catalogue", "swiftgrb": "`swiftgrb`", "grbweb": "GRBweb's table"}
_WRITERS = ("csv", "ecsv", "jsonl", "parquet", "vot")
_ROWS = 50_000
_BARE = """
import sys, numpy, onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(sys.argv[1], options)
(taken,) = session.get_inputs()
session.run(None, {taken.name: numpy.ones((4000, taken.shape[1]), "f")})
"""
_PARSE = "import gzip, json, sys; [json.loads(line) for line in gzip.open(sys.argv[1])]"
_MAGS = ["--mag=g>23.5", "--mag=r=22.1+-0.1", "--mag=i=20.4+-0.05", "--mag=z=19.9+-0.05"]


def baseline(folder: Path) -> Rows:
    """Against the same stack in TensorFlow and scikit-learn."""
    gbm, out = DataFiles(data_folder())["gbm"], folder / "z.fits"
    subprocess.run([*_BASELINE, "fit", folder], check=True, capture_output=True)
    cold, heavy, bare = measure(
        [*GRBZ, gbm, "-o", out, "--overwrite", "--model", folder],
        [*_BASELINE, "score", folder, gbm, out],
        [*PYTHON, "-c", _BARE, folder / "model.onnx"],
        rounds=3,
    )
    warm = json.loads(subprocess.check_output([*_BASELINE, "warm", folder, "1000000"]))

    yield "Case", "grbz-infer", "Baseline", "Times faster", "Bare onnxruntime", "The model alone"
    ratios = f"{heavy.seconds / cold.seconds:.1f}", f"{bare.seconds / cold.seconds:.0%}", ""
    yield "Cold start, GBM catalogue", str(cold), str(heavy), *ratios
    for case, (ours, theirs, our_model, their_model), factor, unit in (
        ("One warm `predict`", warm["one"], 1e6, "µs"),
        ("1,000,000 in memory", warm["bulk"], 1e3, "ms"),
    ):
        times = (f"{factor * each:,.0f} {unit}" for each in (ours, theirs))
        ratios = f"{theirs / ours:.1f}", f"{our_model / ours:.0%}", f"{their_model / our_model:.1f}"
        yield case, *times, *ratios


def _beside_the_first(commands: dict[str, Command], rounds: int) -> Rows:
    costs = measure(*commands.values(), rounds=rounds)
    yield "Command", "Cost", "Times the first"
    for name, cost in zip(commands, costs, strict=True):
        yield name, str(cost), f"{cost.seconds / costs[0].seconds:.1f}"


def startup(folder: Path) -> Rows:
    """Short commands, beside the least that they could cost."""
    gbm = DataFiles(data_folder())["gbm"]
    score: Command = [gbm, "-o", folder / "z.fits", "--overwrite"]
    commands: dict[str, Command] = {
        "`--help`": ["--help"],
        "`burst`": ["burst", "--t90=24.7", "--alpha=-0.68", "--epeak=310", "--fluence=1e-5"],
        "`lookup`": ["lookup", "090423"],
        "`burst --mag`": ["burst", *_MAGS],
        "`fit --mag`": ["fit", "--ebv=0.02", *_MAGS],
        "The GBM catalogue": score,
        "The same, with `--energetics`": [*score, "--energetics"],
        "`correlate` on it, with its null": ["correlate", "amati", gbm, "--redshifts", "pseudo"],
    }
    least: dict[str, Command] = {"`import onnxruntime`": [*PYTHON, "-c", "import onnxruntime"]}
    return _beside_the_first(least | {n: [*GRBZ, *c] for n, c in commands.items()}, rounds=5)


def archive(folder: Path) -> Rows:
    """One burst or one night from the whole archive of circulars, beside parsing its JSON."""
    path = DataFiles(data_folder())["circulars"]
    timeline: Command = [*GRBZ, "timeline", path, "--name"]
    commands: dict[str, Command] = {
        "Unpack it and parse its JSON": [*PYTHON, "-c", _PARSE, path],
        "`timeline --name 130606A`": [*timeline, "130606A"],
        "`timeline --name 221009A`, the longest": [*timeline, "221009A"],
        "`--merge --name 240315C`": [*GRBZ, path, "--merge", "--name", "240315C"],
        "`tonight`, on a busy night": [*GRBZ, "tonight", path, *BUSY_NIGHT],
    }
    return _beside_the_first(commands, rounds=3)


def scale(folder: Path) -> Rows:
    """Time should be linear in rows."""
    to_fits: Command = ["-o", folder / "z.fits", "--overwrite"]
    fits, csv = folder / "large.fits", folder / "large.csv"
    plain: dict[str, Command] = {"FITS to FITS": [fits, *to_fits]}
    slowest: dict[str, Command] = {
        "`--keep-columns`, from .csv": [csv, *to_fits, "--keep-columns"],
        "`report`": ["report", fits, "-o", folder / "report.html", "--overwrite"],
    }
    yield "Command", "Rows", "Cost", "Per row"
    for rows, commands, paths in (
        (400_000, plain | slowest, [fits, csv]),
        (10_000_000, plain, [fits]),
    ):
        simulate(rows, *paths)
        for name, command in commands.items():
            (cost,) = measure([*GRBZ, *command])
            yield name, f"{rows:,}", str(cost), f"{cost.seconds / rows * 1e6:.1f} µs"


def _commands(folder: Path, rows: int) -> dict[str, Command]:
    inputs = {suffix: folder / f"{rows}.{suffix}" for suffix in _READERS}
    bat = [folder / f"{rows}.{suffix}" for suffix in ("bat", "batfluence")]
    simulate(rows, *inputs.values(), *bat)
    fits, to_fits = inputs["fits"], ["-o", str(folder / "z.fits"), "--overwrite"]
    commands: dict[str, Command] = {
        f"Read {_PUBLISHERS.get(s, f'.{s}')}": [path, *to_fits] for s, path in inputs.items()
    }
    commands["Read two of BAT's tables"] = [*bat, *to_fits]
    commands |= {f"Write .{s}": [fits, "-o", folder / f"z.{s}", "--overwrite"] for s in _WRITERS}
    return commands | {
        "`--pdf`": [fits, *to_fits, "--pdf", folder / "pz.fits"],
        "`--energetics`": [fits, *to_fits, "--energetics"],
        "`correlate`, pseudo": ["correlate", "amati", fits, "--redshifts", "pseudo"],
        "`compare`": ["compare", fits],
        "`validate`": ["validate", fits],
    }


def formats(folder: Path) -> Rows:
    """Every other reader, writer and command, from the shell."""
    commands = _commands(folder, _ROWS)
    return _beside_the_first({n: [*GRBZ, *c] for n, c in commands.items()}, rounds=1)


if __name__ == "__main__":
    tables = (baseline, startup, archive, scale, formats)
    print_table({table.__name__: table for table in tables}[sys.argv[1]])
