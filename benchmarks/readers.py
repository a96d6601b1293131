"""Our text readers beside astropy's or pyarrow's, on the same files.

python -m benchmarks.readers catalogues|points
"""

import sys
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time

import numpy as np

from benchmarks.processes import Rows, print_table, simulate

_ROWS, _BURSTS, _ROUNDS = 40_000, 100_000, 3
# Each format's suffix, and astropy's name for it. astropy does not read JSON Lines.
_FORMATS = {
    "CSV": ("csv", "ascii.csv"),
    "TSV, with empty cells": ("tsv", "ascii.tab"),
    "Pipes": ("txt", "ascii.fixed_width"),
    "Spaces": ("dat", "ascii.basic"),
    "ECSV": ("ecsv", "ascii.ecsv"),
    "TDAT": ("tdat", "ascii.tdat"),
    "MRT": ("mrt", "ascii.cds"),
    "VOTable": ("vot", "votable"),
    "IPAC": ("tbl", "ascii.ipac"),
    "LaTeX": ("tex", "ascii.latex"),
    "JSON Lines": ("jsonl", None),
}


def _cpu_seconds(read: Callable[[], object]) -> float:
    start = process_time()
    read()
    return process_time() - start


def _write_points(path: Path, bursts: int, shape: str) -> None:
    """Ten points for each burst."""
    random, count = np.random.default_rng(0), 10 * bursts
    rows = random.permutation(count) if "any order" in shape else np.arange(count)
    draws = zip(rows.tolist(), random.random((count, 4)).tolist(), strict=True)
    with path.open("w") as file:
        file.write("name,filter,mag,mag_err,time\n")
        for row, (mag, error, time, chance) in draws:
            is_limit = "limits" in shape and chance < 0.2
            cells = (
                f">{17 + 7 * mag:.2f},"
                if is_limit
                else f"{17 + 7 * mag:.2f},{0.02 + error / 4:.2f}"
            )
            file.write(f"sim{row // 10:06d},{'ugriz'[row % 5]},{cells},{100 + 9e4 * time:.1f}\n")


def _peak_megabytes(read: Callable[[], object]) -> float:
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def points(folder: Path, bursts: int = _BURSTS) -> Rows:
    """A CSV file of photometry. Ours goes on to checked points, each with its burst."""
    from astropy.table import Table

    from grbz_infer.readers.catalog import read_catalog

    yield "Points", "grbz-infer", "astropy", "Ratio", "Our memory"
    path = folder / "points.csv"
    for count, shape in (
        (bursts // 10, "by burst"),
        (bursts, "in any order, a fifth of them limits"),
    ):
        _write_points(path, count, shape)
        sides = (partial(read_catalog, path), partial(Table.read, path, format="ascii.csv"))
        rounds = [[_cpu_seconds(side) for side in sides] for _ in range(_ROUNDS)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        figures = f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}"
        yield f"{10 * count:,} {shape}", *figures, f"{_peak_megabytes(sides[0]):.0f} MB"


def catalogues(folder: Path, rows: int = _ROWS) -> Rows:
    """Process CPU time, the two sides taking turns. Ours goes on to checked burst fields."""
    import pyarrow.json
    from astropy.table import Table

    from grbz_infer.readers.catalog import read_catalog

    warnings.simplefilter("ignore")
    paths = [folder / f"bursts.{suffix}" for suffix, _ in _FORMATS.values()]
    simulate(rows, *paths)
    yield "Format", "grbz-infer", "Library", "Ratio"
    for (title, (_, name)), path in zip(_FORMATS.items(), paths, strict=True):
        library = partial(Table.read, format=name) if name else pyarrow.json.read_json
        sides = (partial(read_catalog, path), partial(library, path))
        rounds = [[_cpu_seconds(side) for side in sides] for _ in range(_ROUNDS)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        against = f"{'astropy' if name else 'pyarrow'}: {theirs:.2f} s"
        yield title, f"{ours:.2f} s", against, f"{ours / theirs:.2f}"


if __name__ == "__main__":
    print_table(points if sys.argv[1] == "points" else catalogues)
