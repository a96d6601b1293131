"""`python -m benchmarks [targets] [scale] [formats] [readers]`: the tables of docs/speed.md."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import GRBZ, PYTHON, Command, measure
from benchmarks.readers import readers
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
_WRITERS = ("csv", "ecsv", "jsonl", "parquet", "vot")
_SIZES = (4000, 400_000)

Rows = Iterator[tuple[str, ...]]


def _simulate(rows: int, *paths: Path) -> None:
    subprocess.run([*PYTHON, "-m", "benchmarks.inputs", str(rows), *paths], check=True)


def targets(folder: Path) -> Rows:
    """The promises, each beside what it is measured against."""
    gbm, out = DataFiles(data_folder())["gbm"], folder / "z.fits"
    subprocess.run([*_BASELINE, "fit", folder], check=True, capture_output=True)
    score: Command = [*GRBZ, gbm, "-o", out, "--overwrite"]
    imports, plain, energetics, correlate, bare, burst, usage = measure(
        [*PYTHON, "-c", "import onnxruntime, astropy.io.fits"],
        score,
        [*score, "--energetics"],
        [*GRBZ, "correlate", "amati", gbm, "--redshifts", "pseudo"],
        [*PYTHON, "-c", "import onnxruntime"],
        [
            *GRBZ,
            "burst",
            "--t90",
            "24.7",
            "--alpha",
            "-0.68",
            "--epeak",
            "310",
            "--fluence",
            "1e-5",
        ],
        [*GRBZ, "--help"],
        rounds=11,
    )
    cold, heavy = measure(
        [*score, "--model", folder], [*_BASELINE, "score", folder, gbm, out], rounds=5
    )
    warm = json.loads(
        subprocess.run(
            [*_BASELINE, "warm", folder, "1000000"], check=True, capture_output=True
        ).stdout
    )
    (one, heavy_one), (bulk, heavy_bulk) = warm["one"], warm["bulk"]

    yield "Case", "grbz-infer", "Against", "Ratio", "Target"
    speed, memory = heavy.seconds / cold.seconds, cold.megabytes / heavy.megabytes
    ratio = f"{speed:.1f}x faster, {memory:.2f} of the memory"
    yield "Cold, GBM catalogue", str(cold), f"baseline: {heavy}", ratio, "10x, 0.25"
    against = f"baseline: {heavy_one * 1e6:.0f} µs"
    yield (
        "One warm `predict`",
        f"{one * 1e6:.0f} µs",
        against,
        f"{heavy_one / one:.0f}x faster",
        "30x",
    )
    against = f"baseline: {heavy_bulk:.2f} s"
    yield "1,000,000 in memory", f"{bulk:.2f} s", against, f"{heavy_bulk / bulk:.1f}x faster", "2x"
    for case, cost, label, reference, target in (
        (
            "Cold, GBM catalogue",
            plain,
            "`import onnxruntime, astropy.io.fits`",
            imports,
            "1.75, 250 MB",
        ),
        ("Cold `burst`", burst, "`import onnxruntime`", bare, "2"),
        ("`--help`", usage, "`import onnxruntime`", bare, "2"),
        ("`--energetics`, GBM", energetics, "plain scoring", plain, "2"),
        ("`correlate` with its null, GBM", correlate, "plain scoring", plain, "5"),
    ):
        ratio = f"{cost.seconds / reference.seconds:.2f} of the time"
        yield case, str(cost), f"{label}: {reference.seconds:.2f} s", ratio, target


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
    commands: dict[str, Command] = {f"Read .{s}": [path, *to_fits] for s, path in inputs.items()}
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
    tables = {table.__name__: table for table in (targets, scale, formats, readers)}
    for name in names or tables:
        with TemporaryDirectory() as folder:
            for number, row in enumerate(tables[name](Path(folder))):
                print("| " + " | ".join(row) + " |", flush=True)
                if not number:
                    print("|" + " --- |" * len(row))
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
