"""When and where the lists and catalogues saw each burst."""

from collections.abc import Sequence
from itertools import takewhile
from math import nan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grbz_infer.bursts.identity import Sightings, seconds_apart
from grbz_infer.bursts.instruments import INSTRUMENTS
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.names import gcn_key
from grbz_infer.errors import InputError
from grbz_infer.readers.files import read_file
from grbz_infer.readers.tables.cells import parse_cell
from grbz_infer.readers.tables.places import read_place
from grbz_infer.readers.tables.table import Interest, RawTable

# The lists do not say whose positions they give.
_POSITION_ERROR = max(instrument.position_error for instrument in INSTRUMENTS)


class Sighting(NamedTuple):
    """One catalogue's record of a burst."""

    name: str
    time: float = nan
    """MJD."""
    ra: float = nan
    dec: float = nan


def as_arrays(seen: Sequence[Sighting]) -> Sightings:
    """Many, for `closest`."""
    time, ra, dec = np.array([each[1:] for each in seen]).reshape(-1, 3).T
    return Sightings(time, ra, dec, _POSITION_ERROR)


def closest(target: Sighting, others: Sightings) -> int | None:
    """The index of the sighting nearest in time that is the same burst, if any is."""
    gaps = seconds_apart(as_arrays([target]), others)
    return int(gaps.argmin()) if np.isfinite(gaps).any() else None


def sightings_of(rows: Measurements) -> list[Sighting]:
    """A sighting for each row of a catalogue."""
    places = (column.tolist() for column in Sightings.of(rows)[:3])
    return [Sighting(*row) for row in zip(rows.names.tolist(), *places, strict=True)]


def _number(text: str) -> float:
    return (parse_cell(text) or (np.nan,))[0]


def _moment(text: str) -> float:
    return read_place("trigger_time", text) or nan


def read_table(path: Path, *headers: str) -> RawTable:
    """A file's table, which must have the given lower-case headers in some letter case."""
    tables = read_file(path, Interest(lambda header: header.lower() in headers, keep_all=True))
    if not isinstance(tables, list):
        raise InputError(f"{path} is not a table")
    return tables[0]


def _bat_rows(path: Path) -> list[dict[str, str]]:
    """The table's header is the last of the `##` lines above its rows; the others are notes."""
    lines = path.read_text("latin-1").splitlines()
    above = takewhile(lambda line: not line.startswith("GRB"), lines)
    notes = [line.removeprefix("##") for line in above if line.startswith("##")]
    if not notes or "Trig_time_UTC" not in notes[-1]:
        raise InputError(f"{path} lacks the `##` header line of the BAT catalogue's general table")
    table = [notes[-1], *(line for line in lines if line.startswith("GRB"))]
    header, *rows = ([cell.strip() for cell in line.split("|")] for line in table)
    return [dict(zip(header, row, strict=False)) for row in rows]


def bat_sightings(path: Path) -> list[Sighting]:
    """The bursts of the BAT catalogue's general table."""
    return [
        Sighting(
            row["GRBname"],
            _moment(row["Trig_time_UTC"]),
            _number(row["RA_ground"]),
            _number(row["DEC_ground"]),
        )
        for row in _bat_rows(path)
    ]


def read_grbweb(path: Path) -> tuple[list[Sighting], set[str]]:
    """The bursts that have a GCN name, and the keys of those that GRBweb gives a redshift."""
    rows = [line.split() for line in path.read_text("latin-1").splitlines()]
    # A star marks a name that GRBweb made up.
    rows = [row for row in rows if row and row[0].startswith("GRB") and "*" not in row[0]]
    sightings = [Sighting(r[0], _moment(r[-1]), _number(r[3]), _number(r[4])) for r in rows]
    return sightings, {gcn_key(row[0]) for row in rows if _number(row[11]) > 0}
