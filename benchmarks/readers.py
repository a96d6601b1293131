"""Our text readers beside astropy's or pyarrow's, on the same files."""

import subprocess
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time

from benchmarks.processes import PYTHON

_ROWS, _ROUNDS = 400_000, 3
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


def readers(folder: Path, rows: int = _ROWS) -> Iterator[tuple[str, ...]]:
    """Process CPU time, the two sides taking turns. Ours goes on to checked burst fields."""
    import pyarrow.json
    from astropy.table import Table

    from grbz_infer.readers.catalog import read_catalog

    warnings.simplefilter("ignore")
    paths = [folder / f"bursts.{suffix}" for suffix, _ in _FORMATS.values()]
    subprocess.run([*PYTHON, "-m", "benchmarks.inputs", str(rows), *paths], check=True)
    yield "Format", "grbz-infer", "Library", "Ratio"
    for (title, (_, name)), path in zip(_FORMATS.items(), paths, strict=True):
        library = partial(Table.read, format=name) if name else pyarrow.json.read_json
        sides = (partial(read_catalog, path), partial(library, path))
        rounds = [[_cpu_seconds(side) for side in sides] for _ in range(_ROUNDS)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        against = f"{'astropy' if name else 'pyarrow'}: {theirs:.2f} s"
        yield title, f"{ours:.2f} s", against, f"{ours / theirs:.2f}"
