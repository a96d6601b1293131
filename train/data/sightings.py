"""When and where the lists and catalogues saw each burst."""

from collections.abc import Sequence
from math import nan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grbz_infer.bursts.identity import Sightings, seconds_apart
from grbz_infer.bursts.instruments import INSTRUMENTS
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.names import gcn_key
from grbz_infer.errors import InputError
from grbz_infer.readers.catalog import read_catalog
from grbz_infer.readers.files import read_file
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


def read_table(path: Path, *headers: str) -> RawTable:
    """A file's table, which must have the given lower-case headers in some letter case."""
    tables = read_file(path, Interest(lambda header: header.lower() in headers, keep_all=True))
    if not isinstance(tables, list):
        raise InputError(f"{path} is not a table")
    return tables[0]


def bat_sightings(path: Path) -> list[Sighting]:
    """The bursts of the BAT catalogue's general table."""
    return sightings_of(read_catalog(path, must_score=False).measurements)


def read_grbweb(path: Path) -> tuple[list[Sighting], set[str]]:
    """The bursts that have a GCN name, and the keys of those that GRBweb gives a redshift."""
    rows = read_catalog(path).measurements
    rows = rows.take(~np.strings.endswith(rows.names, "*"))  # a name that GRBweb made up
    return sightings_of(rows), set(map(gcn_key, rows.names[rows.column("redshift") > 0].tolist()))
