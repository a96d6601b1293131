"""Simulated catalogues in every format: `python -m benchmarks.inputs ROWS PATH...`."""

import gzip
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table

from train.simulation import simulate

_MOST_SIMULATED = 1_000_000
_MOST_LABELLED = 2000


def _write(table: Any, path: Path) -> None:
    match path.suffix:
        case ".gz":
            _write(table, plain := path.with_suffix(""))
            path.write_bytes(gzip.compress(plain.read_bytes(), 1))
        case ".xlsx":
            table.to_pandas().to_excel(path, index=False)
        case ".jsonl":
            table.to_pandas().to_json(path, orient="records", lines=True, double_precision=15)
        case ".txt":
            table.write(path, format="ascii.fixed_width", overwrite=True)
        case ".vot":
            table.write(path, format="votable", overwrite=True)
        case ".mrt":  # astropy writes only doubles here
            doubles = Table(
                {c.name: c if c.name == "name" else c.astype(float) for c in table.itercols()}
            )
            formats = dict.fromkeys(table.colnames[1:], "13.6E")
            doubles.write(path, format="ascii.mrt", formats=formats, overwrite=True)
        case ".tdat":
            table.write(path, format="ascii.tdat", overwrite=True)
        case _:
            table.write(path, overwrite=True)


def main(rows: str, *paths: str) -> None:
    """Write one population to each path. Past a million bursts, it repeats."""
    columns = simulate(min(int(rows), _MOST_SIMULATED), seed=12)
    columns["redshift"][_MOST_LABELLED:] = np.nan
    stored = {n: c.astype("S" if n == "name" else np.float32) for n, c in columns.items()}
    table = Table({name: np.resize(column, int(rows)) for name, column in stored.items()})
    warnings.simplefilter("ignore")  # about what TDAT and MRT would like in their headers
    for path in map(Path, paths):
        if path.suffix != ".fits":
            table.convert_bytestring_to_unicode()
        _write(table, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
