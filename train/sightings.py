"""When and where each catalogue saw a burst, which is how bursts are matched between them."""

import re
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grbz_infer.catalogs.formats import read_file
from grbz_infer.catalogs.konus import numbers
from grbz_infer.catalogs.numbers import parse_cell
from grbz_infer.catalogs.table import Interest, RawTable
from grbz_infer.errors import InputError

_SECONDS_A_DAY = 86_400
_MJD_OF_1970 = 40_587
_SAME_TIME = 300.0  # s; instruments trigger on different pulses of one burst
_SURELY_SAME_TIME = 10.0  # s; closer than this needs no position, which may be far off
_SAME_PLACE = 20.0  # degrees; wide enough for a GBM position


class Sighting(NamedTuple):
    """One catalogue's record of a burst."""

    name: str
    time: float
    """Seconds since 1970."""
    ra: float
    dec: float


def gcn_key(name: str) -> str:
    """`GRB 090618` as `090618A`: the lists disagree on whether a day's first burst has a letter."""
    name = re.sub(r"^GRB\s*", "", name.strip())
    return name + "A" if re.fullmatch(r"\d{6}", name) else name


def closest(target: Sighting, others: list[Sighting]) -> int | None:
    """The index of the sighting nearest in time that is the same burst, if any is."""
    near = [(abs(other.time - target.time), index) for index, other in enumerate(others)]
    for gap, index in sorted(pair for pair in near if pair[0] < _SAME_TIME):
        ra, dec, other_ra, other_dec = np.radians([*target[2:], *others[index][2:]])
        cosine = np.sin(dec) * np.sin(other_dec)
        cosine += np.cos(dec) * np.cos(other_dec) * np.cos(ra - other_ra)
        if gap < _SURELY_SAME_TIME or not cosine < np.cos(np.radians(_SAME_PLACE)):
            return index
    return None


def _number(text: str) -> float:
    return (parse_cell(text) or (np.nan,))[0]


def _moment(text: str) -> float:
    """An MJD or an ISO date, as seconds since 1970."""
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()
    return (_number(text) - _MJD_OF_1970) * _SECONDS_A_DAY


def midnight(name: str) -> float:
    """The start of the day in a burst's name, in seconds since 1970."""
    return datetime.strptime(gcn_key(name)[:6], "%y%m%d").replace(tzinfo=UTC).timestamp()


def read_table(path: Path, *headers: str) -> RawTable:
    """A file's table, which must have the given lower-case headers in some letter case."""
    return read_file(path, Interest(lambda header: header.lower() in headers, keep_all=True))[0]


def gbm_sightings(path: Path) -> list[Sighting]:
    """A sighting for each row of the GBM catalogue."""
    headers = ("name", "trigger_time", "ra", "dec")
    table = read_file(path, Interest(lambda header: header.lower() in headers))[0]
    column = {column.header.lower(): column for column in table.columns}
    rows = zip(*(column[header].texts() for header in headers), strict=True)
    return [
        Sighting(name, _moment(time), _number(ra), _number(dec)) for name, time, ra, dec in rows
    ]


def konus_sightings(table: RawTable) -> list[Sighting]:
    """A sighting for each row of Part I's `grbs` or Part II's `table1`."""
    if "Geo" in table:
        names, seconds = table["GRB"].texts(), (numbers(table, "Geo") / 1000).tolist()
    else:
        names = table["ID"].texts()
        clocks = (map(float, clock.split(":")) for clock in table["Time"].texts())
        seconds = [3600 * hours + 60 * minutes + rest for hours, minutes, rest in clocks]
    rows = zip(names, seconds, numbers(table, "_RA"), numbers(table, "_DE"), strict=True)
    return [Sighting(name, midnight(name) + second, ra, dec) for name, second, ra, dec in rows]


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
