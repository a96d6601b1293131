"""How well circulars' magnitudes are read, against tables that others compiled.

The readers were developed on the even-numbered circulars, so the figures are of the odd ones. Those
are no longer blind: the wrong values that their first scoring showed have since been fixed.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import isnan, log10
from pathlib import Path
from typing import NamedTuple

from grbz_infer.bursts.filters import SPELLINGS
from grbz_infer.bursts.names import gcn_key
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.bursts.uvot import UVOT_TIMES
from grbz_infer.readers.catalog import read_catalog
from grbz_infer.readers.circulars.afterglow.reader import read_afterglow
from train.afterglow.grblc import curve_texts
from train.data.archive import Archive, Circular, read_circulars
from train.data.sources import DataFiles
from train.studies.pages import markdown_table

EVEN, ODD = 0, 1
_ROUNDING = 0.051  # mag
_LEVELS = (2, 3, 5, 10)
"""The tables copy a limit at whichever of these it was stated, and the reader gives 3 sigma."""
_SAME_TIME = 1.5  # a ratio; one may give an exposure's start, and the other its middle
_NUMBER = re.compile(r"\d{1,2}\.\d+")


class Check(NamedTuple):
    """One comparison."""

    circular: float
    what: str
    agrees: bool
    is_printed: bool = True
    """Whether the table's value is in the circular at all. If not, the table has revised it."""


class Published(NamedTuple):
    """A magnitude in one of the tables."""

    filter: str
    mag: float
    is_limit: bool | None
    """None where grbLC has no error, as for a limit or for a detection stated without one."""
    time: float = float("nan")
    error: float = float("nan")


def _points(circular: Circular) -> Photometry:
    found = read_afterglow(circular.subject, circular.body)
    return Photometry(found.points if found else ())


def _rows(points: Photometry) -> list[Published]:
    columns = (points.passband, points.mag, points.is_limit, points.time, points.mag_err)
    return [Published(*row) for row in zip(*(each.tolist() for each in columns), strict=True)]


def _same(read: Published, listed: Published) -> bool:
    shifts = [2.5 * log10(level / 3) for level in _LEVELS] if read.is_limit else [0.0]
    is_same_kind = (
        isnan(read.error) if listed.is_limit is None else read.is_limit == listed.is_limit
    )
    is_same_mag = any(abs(read.mag - shift - listed.mag) < _ROUNDING for shift in shifts)
    return read.filter == listed.filter and is_same_kind and is_same_mag


def _prints(circulars: Iterable[Circular], value: float, within: float = 1e-6) -> bool:
    numbers = (each for c in circulars for each in _NUMBER.findall(f"{c.subject} {c.body}"))
    return any(abs(float(each) - value) <= within for each in numbers)


def uvot_checks(files: DataFiles, archive: Archive, parity: int) -> dict[str, list[Check]]:
    """Each value of the Swift table, for the bursts whose UVOT circulars all have the parity."""
    table = read_catalog(files["swift_all"]).measurements
    checks: dict[str, list[Check]] = {"right": [], "found": []}
    columns = {
        (name, is_limit): table.column(name + "_limit" * is_limit)
        for name in UVOT_TIMES
        for is_limit in (False, True)
    }
    for row, burst in enumerate(table.names.tolist()):
        circulars = [c for c in archive.about([gcn_key(burst)]) if "UVOT" in c.subject]
        if {circular.number % 2 for circular in circulars} != {parity}:
            continue
        read = [point for circular in circulars for point in _rows(_points(circular))]
        for (name, is_limit), column in columns.items():
            if not isnan(column[row]):
                listed = Published(name, float(column[row]), is_limit)
                agrees = any(_same(point, listed) for point in read)
                is_printed = agrees or _prints(circulars, listed.mag)
                check = Check(circulars[0].number, str(listed), agrees, is_printed)
                checks["found"].append(check)
                if any(point.filter == name for point in read):
                    checks["right"].append(check)
    return checks


def _cited_points(files: DataFiles) -> dict[float, list[Published]]:
    """grbLC's ground points in known filters, by the circular that each cites."""
    cited = defaultdict(list)
    for text in curve_texts(files["grblc"]).values():
        for line in text.splitlines()[1:]:
            time, mag, error, band, _, telescope, _, source, _ = map(str.strip, line.split("\t"))
            name = SPELLINGS.get("z" if band == "Z" else band, "uvot")
            if source.isdecimal() and not name.startswith("uvot") and "UVOT" not in telescope:
                point = Published(name, float(mag), False if float(error) else None, float(time))
                cited[float(source)].append(point)
    return cited


def ground_checks(
    files: DataFiles, circulars: Sequence[Circular], parity: int
) -> dict[str, list[Check]]:
    """Our points in the filters that grbLC took from the same circular, and grbLC's among ours."""
    cited = _cited_points(files)
    checks: dict[str, list[Check]] = {"right": [], "found": [], "time": []}
    for circular in circulars:
        if circular.number % 2 != parity or not (listed := cited.get(circular.number)):
            continue
        read = _rows(_points(circular))
        for each in listed:
            agrees = any(_same(point, each) for point in read)
            is_printed = agrees or _prints([circular], each.mag)
            checks["found"].append(Check(circular.number, str(each), agrees, is_printed))
        for point in read:
            if rivals := [each for each in listed if each.filter == point.filter]:
                same = [each for each in rivals if _same(point, each)]
                is_printed = bool(same) or all(_prints([circular], e.mag) for e in rivals)
                checks["right"].append(Check(circular.number, str(point), bool(same), is_printed))
                if same and point.time > 0:
                    agrees = any(1 / _SAME_TIME < e.time / point.time < _SAME_TIME for e in same)
                    checks["time"].append(Check(circular.number, f"{point} {same[0]}", agrees))
    return checks


def _share(checks: Sequence[Check]) -> str:
    agreeing = sum(check.agrees for check in checks)
    return f"{agreeing / len(checks):.1%} ({agreeing:,} of {len(checks):,})"


def _table(rows: Mapping[str, list[Check]]) -> str:
    return markdown_table(
        ["Odd circulars", "All", "Where the circular prints the table's value"],
        (
            [label, _share(checks), _share(printed) if printed != checks else ""]
            for label, checks in rows.items()
            for printed in [[check for check in checks if check.is_printed]]
        ),
    )


def tables(data: Path, parity: int = ODD) -> dict[str, str]:
    """The Markdown tables of docs/circulars.md, by their marks."""
    files = DataFiles(data)
    circulars = read_circulars(files["circulars"])
    archive = Archive(circulars)
    uvot, ground = uvot_checks(files, archive, parity), ground_checks(files, circulars, parity)
    photometry_rows = {
        "UVOT: right": uvot["right"],
        "UVOT: found": uvot["found"],
        "Ground: right": ground["right"],
        "Ground: found": ground["found"],
        "Ground: time right": ground["time"],
    }
    return {
        "photometry accuracy": _table(photometry_rows),
    }
