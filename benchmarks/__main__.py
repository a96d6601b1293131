"""`python -m benchmarks [TABLE...]`: prints the tables of docs/validation/speed.md."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import GRBZ, PYTHON, Command, measure
from benchmarks.readers import points, readers
from benchmarks.released import race_release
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
_SIZES = (4000, 400_000)
_IN_MEMORY = """
import sys, timeit
from astropy.table import Table
from grbz_infer import Estimator
table, estimator = Table.read(sys.argv[1], mask_invalid=False), Estimator()
table = {n: c.data.astype(str if n == "name" else float) for n, c in table.columns.items()}
print(min(timeit.repeat(lambda: estimator.predict_table(table).z_est, number=1, repeat=3)))
"""

Rows = Iterator[tuple[str, ...]]


def _simulate(rows: int, *paths: Path) -> None:
    subprocess.run([*PYTHON, "-m", "benchmarks.inputs", str(rows), *paths], check=True)


def baseline(folder: Path) -> Rows:
    """Against the same stack in TensorFlow and scikit-learn, and against the first release."""
    gbm, out = DataFiles(data_folder())["gbm"], folder / "z.fits"
    subprocess.run([*_BASELINE, "fit", folder], check=True, capture_output=True)
    cold, heavy = measure(
        [*GRBZ, gbm, "-o", out, "--overwrite", "--model", folder],
        [*_BASELINE, "score", folder, gbm, out],
        rounds=5,
    )
    warm = json.loads(subprocess.check_output([*_BASELINE, "warm", folder, "1000000"]))
    (one, heavy_one), (bulk, heavy_bulk) = warm["one"], warm["bulk"]
    _simulate(1_000_000, large := folder / "large.fits")
    old, new = race_release(_IN_MEMORY, _IN_MEMORY, large)

    yield "Case", "grbz-infer", "Against", "Times faster"
    for case, ours, theirs, ratio in (
        ("Cold, GBM catalogue", str(cold), f"baseline: {heavy}", heavy.seconds / cold.seconds),
        ("One warm `predict`", _micro(one), f"baseline: {_micro(heavy_one)}", heavy_one / one),
        (
            "1,000,000 in memory",
            f"{bulk:.2f} s",
            f"baseline: {heavy_bulk:.2f} s",
            heavy_bulk / bulk,
        ),
        ("1,000,000 in memory", f"{new:.2f} s", f"version 0.1.0: {old:.2f} s", old / new),
    ):
        yield case, ours, theirs, f"{ratio:.1f}"


def _micro(seconds: float) -> str:
    return f"{seconds * 1e6:.0f} µs"


def startup(folder: Path) -> Rows:
    """Whole commands, each beside the least that it could cost."""
    gbm = DataFiles(data_folder())["gbm"]
    score: Command = [*GRBZ, gbm, "-o", folder / "z.fits", "--overwrite"]
    imports, plain, energetics, correlate, bare, burst, photometry, usage = measure(
        [*PYTHON, "-c", "import onnxruntime, astropy.io.fits"],
        score,
        [*score, "--energetics"],
        [*GRBZ, "correlate", "amati", gbm, "--redshifts", "pseudo"],
        [*PYTHON, "-c", "import onnxruntime"],
        [*GRBZ, "burst", "--t90=24.7", "--alpha=-0.68", "--epeak=310", "--fluence=1e-5"],
        [*GRBZ, "burst", "--mag=g>23.5", "--mag=r=22.1+-0.1", "--mag=z=19.9+-0.05"],
        [*GRBZ, "--help"],
        rounds=11,
    )
    yield "Command", "Cost", "Against", "Times as long"
    for case, cost, label, reference in (
        ("The GBM catalogue", plain, "`import onnxruntime, astropy.io.fits`", imports),
        ("`burst`", burst, "`import onnxruntime`", bare),
        ("`burst --mag`", photometry, "`import onnxruntime`", bare),
        ("`--help`", usage, "`import onnxruntime`", bare),
        ("`--energetics`, GBM", energetics, "plain scoring", plain),
        ("`correlate` with its null, GBM", correlate, "plain scoring", plain),
    ):
        against = f"{label}: {reference.seconds:.2f} s"
        yield case, str(cost), against, f"{cost.seconds / reference.seconds:.2f}"


def scale(folder: Path) -> Rows:
    """FITS to FITS, which should be linear in rows."""
    yield "Rows", "Cost", "Per row"
    for rows in (1_000_000, 10_000_000):
        _simulate(rows, path := folder / "large.fits")
        (cost,) = measure([*GRBZ, path, "-o", folder / "z.fits", "--overwrite"])
        yield f"{rows:,}", str(cost), f"{cost.seconds / rows * 1e6:.2f} µs"


def _commands(folder: Path, rows: int) -> dict[str, Command]:
    inputs = {suffix: folder / f"{rows}.{suffix}" for suffix in _READERS}
    bat = [folder / f"{rows}.{suffix}" for suffix in ("bat", "batfluence")]
    _simulate(rows, *inputs.values(), *bat)
    fits, to_fits = inputs["fits"], ["-o", str(folder / "z.fits"), "--overwrite"]
    commands: dict[str, Command] = {
        f"Read {_PUBLISHERS.get(s, f'.{s}')}": [path, *to_fits] for s, path in inputs.items()
    }
    commands["Read two of BAT's tables"] = [*bat, *to_fits]
    commands |= {f"Write .{s}": [fits, "-o", folder / f"z.{s}", "--overwrite"] for s in _WRITERS}
    return commands | {
        "`--keep-columns`, from .csv": [inputs["csv"], *to_fits, "--keep-columns"],
        "`--pdf`": [fits, *to_fits, "--pdf", folder / "pz.fits"],
        "`--energetics`": [fits, *to_fits, "--energetics"],
        "`correlate`, pseudo": ["correlate", "amati", fits, "--redshifts", "pseudo"],
        "`compare`": ["compare", fits],
        "`validate`": ["validate", fits],
        "`report`": ["report", fits, "-o", folder / "report.html", "--overwrite"],
    }


def formats(folder: Path) -> Rows:
    """Every other reader, writer and command, from the shell."""
    yield "Command", *(f"{rows:,} rows" for rows in _SIZES)
    small, large = (_commands(folder, rows) for rows in _SIZES)
    for name in small:
        costs = measure([*GRBZ, *small[name]], rounds=3) + measure([*GRBZ, *large[name]])
        yield name, *map(str, costs)


def main(names: list[str]) -> None:
    """Print each table that is asked for, in Markdown."""
    tables = {
        table.__name__: table for table in (baseline, startup, scale, formats, readers, points)
    }
    for name in names or tables:
        with TemporaryDirectory() as folder:
            for number, row in enumerate(tables[name](Path(folder))):
                print("| " + " | ".join(row) + " |", flush=True)
                if not number:
                    print("|" + " --- |" * len(row))
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
