"""Simulated catalogues in every format: `python -m benchmarks.inputs ROWS PATH...`."""

import gzip
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table

from train.data.simulation import simulate

_MOST_SIMULATED = 1_000_000
_MOST_LABELLED = 2000
# The publishers' headers, and the simulated column under each.
_BAT = {"GRBname": "name", "Trig_ID": "row"}
_PUBLISHED = {
    ".bat": _BAT | {"T90": "t90"},
    ".batfluence": _BAT | {"15_150kev": "fluence", "Exposure_time": "exposure"},
    ".batse": {"trigger_num": "row", "name": "name", "t90": "t90", "flux_1024": "peak_photon_flux"},
    ".swiftgrb": {"name": "name", "bat_t90": "t90", "bat_fluence": "fluence", "bat_plsl": "alpha"},
    ".grbweb": {"GRB_name": "name", "GRB_name_Fermi": "name", "T90": "t90", "fluence": "fluence"},
}


def _write_mrt(table: Any, path: Path) -> None:
    """astropy's own writer cannot take NaN."""
    rule, numbers = "-" * 80, table.colnames[1:]
    lines = [
        "Byte-by-byte Description of file: table.dat",
        rule,
        " Bytes Format Units Label Explanations",
        rule,
    ]
    lines.append("  1- 14 A14   --- name Name")
    lines += [
        f"{15 + 14 * i:3}-{28 + 14 * i:3} E14.7 --- {name} ? Value"
        for i, name in enumerate(numbers)
    ]
    template = "%-14s" + "%14.7E" * len(numbers)
    rows = ((template % row).replace("NAN", "   ") for row in table.as_array().tolist())
    path.write_text("\n".join([*lines, rule, *rows, ""]))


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
        case ".mrt":
            _write_mrt(table, path)
        case ".tdat":
            table.write(path, format="ascii.tdat", overwrite=True)
        case suffix if suffix in _PUBLISHED:
            frame = table.to_pandas().rename_axis("row").reset_index().assign(exposure=20.0)
            frame = frame[list(_PUBLISHED[suffix].values())].set_axis(
                list(_PUBLISHED[suffix]), axis=1
            )
            path.write_text("## Fluences\n" + frame.to_csv(sep="|", index=False))
        case ".tbl":
            table.write(path, format="ascii.ipac", overwrite=True)
        case ".tsv":  # with empty cells, as catalogues have, where the other formats have NaN
            table.to_pandas().to_csv(path, sep="\t", index=False)
        case ".dat":
            table.write(path, format="ascii.basic", overwrite=True)
        case _:
            table.write(path, overwrite=True)


def main(rows: str, *paths: str) -> None:
    """Write one population to each path. Past a million bursts, it repeats."""
    columns = simulate(min(int(rows), _MOST_SIMULATED), seed=12)
    columns["redshift"][_MOST_LABELLED:] = np.nan
    stored = {n: c.astype("S" if n == "name" else np.float32) for n, c in columns.items()}
    table = Table({name: np.resize(column, int(rows)) for name, column in stored.items()})
    warnings.simplefilter("ignore")  # about what TDAT would like in its header
    for path in map(Path, paths):
        if path.suffix != ".fits":
            table.convert_bytestring_to_unicode()
        _write(table, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
