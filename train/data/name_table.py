"""The shipped table of Fermi's names and GCN's, `models/names.json`."""

import json
from pathlib import Path

from grbz_infer.bursts.identity import identify
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.bursts.names import bare_name, name_kind
from grbz_infer.outputs.atomic import atomic_write
from train.data.catalogues import CATALOGUES, GBM, SWIFT
from train.data.sightings import read_grbweb
from train.data.sources import DataFiles

_DESCRIPTION = (
    "The GCN name of each burst of the Fermi-GBM catalogue that agrees in time and position with "
    "one in GRBweb (P. Coppin) or the Swift GRB table"
)


def write_name_table(data: Path, path: Path) -> int:
    """Write the table, and return the number of pairs."""
    files = DataFiles(data)
    listed = [
        Measurement(name, {"trigger_time": time, "ra": ra, "dec": dec})
        for name, time, ra, dec in read_grbweb(files["grbweb"])[0]
    ]
    rows = Measurements.concatenate(
        [Measurements.of(listed), *(CATALOGUES[name](files)[0] for name in (SWIFT, GBM))]
    )
    names: dict[int, dict[str | None, str]] = {}
    for burst, name in zip(
        identify(rows, {}).tolist(), map(bare_name, rows.names.tolist()), strict=True
    ):
        names.setdefault(burst, {})[name_kind(name)] = name
    pairs = {
        each["fermi"]: each["gcn"] for each in names.values() if {"fermi", "gcn"} <= each.keys()
    }
    table = {
        "format_version": 1,
        "description": _DESCRIPTION,
        "gcn_name_of": dict(sorted(pairs.items())),
    }
    with atomic_write(path, overwrite=True) as file:
        file.write(json.dumps(table, indent=0).encode() + b"\n")
    return len(pairs)
