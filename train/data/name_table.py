"""The shipped table of Fermi's names and GCN's, `models/names.json`."""

import json
from collections import defaultdict
from collections.abc import Sequence
from math import nan
from pathlib import Path

from grbz_infer.bursts.identity import SAME_BURST_SECONDS, identify
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.bursts.names import bare_name, name_kind
from grbz_infer.outputs.atomic import atomic_write
from grbz_infer.readers.circulars.reader import read_circular
from grbz_infer.times import DAY
from train.data.archive import Archived, grb_names, read_circulars
from train.data.catalogues import CATALOGUES, GBM, SWIFT
from train.data.sightings import read_grbweb
from train.data.sources import DataFiles

_DESCRIPTION = (
    "The GCN name of each burst of the Fermi-GBM catalogue that agrees in time and position with "
    "one in GRBweb (P. Coppin) or the Swift GRB table; and the dates that circulars used for a "
    "day's first burst, beside its name with the letter A"
)


def _dates_that_mean_a(files: DataFiles, listed: Sequence[Measurement]) -> list[str]:
    """Either the day had no other burst, or every trigger time under the bare date is A's."""
    times = {bare_name(each.name): each.values["trigger_time"] for each in listed}
    circulars: dict[str, list[Archived]] = defaultdict(list)
    for circular in read_circulars(files["circulars"]):
        for name in grb_names(circular.subject):
            circulars[name].append(circular)
    shared = {name[:6] for name in (*times, *circulars) if name[6:] not in ("", "A")}

    def is_the_first(date: str) -> bool:
        read = (read_circular(each.subject, each.body).values for each in circulars[date])
        gaps = [v["trigger_time"] - times.get(f"{date}A", nan) for v in read if "trigger_time" in v]
        return bool(gaps) and all(abs(gap) * DAY < SAME_BURST_SECONDS for gap in gaps)

    both = (name for name in circulars if f"{name}A" in circulars and name.isdigit())
    return sorted(date for date in both if date not in shared or is_the_first(date))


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
        "dates_that_mean_a": _dates_that_mean_a(files, listed),
    }
    with atomic_write(path, overwrite=True) as file:
        file.write(json.dumps(table, indent=0).encode() + b"\n")
    return len(pairs)
