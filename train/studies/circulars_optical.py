"""How well circulars' magnitudes are read, against labels and the tables that others compiled.

The reader was developed on one half of the labelled circulars and on grbLC's odd-numbered ones, so
the figures that count are those of the other half and of the even ones.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import isnan, log10, nan
from pathlib import Path
from typing import NamedTuple

from grbz_infer.bursts.filters import SPELLINGS, band_of, find_filter
from grbz_infer.bursts.names import gcn_key
from grbz_infer.bursts.photometry import Point
from grbz_infer.bursts.uvot import UVOT_TIMES
from grbz_infer.readers.catalog import read_catalog
from grbz_infer.readers.circulars.afterglow.finding_chart import OPENING
from grbz_infer.readers.circulars.afterglow.reader import AUTOMATIC, read_afterglow
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.times import DAY, HOUR
from train.afterglow.grblc import curve_texts
from train.data.archive import Archive, Archived, read_circulars
from train.data.sources import DataFiles
from train.studies.pages import markdown_table

EVEN, ODD = 0, 1
LABELS = Path(__file__).with_name("labels")
_ROUNDING = 0.051  # mag
_LEVELS = (2, 3, 5, 10)
"""The tables copy a limit at whichever of these it was stated, and the reader gives 3 sigma."""
_SAME_TIME = 1.5  # a ratio; one may give an exposure's start, and the other its middle
_SAME_DATE = HOUR / DAY
_CALIBRATIONS = ("R", "r", "V")
"""grbLC lists unfiltered light under the band that it was calibrated on."""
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
    time: float = nan
    mjd: float = nan
    sigma: float | None = None
    """A limit's level, where the table gives it."""
    system: str = ""


def _points(circular: Archived) -> tuple[Point, ...]:
    found = read_afterglow(
        Circular(circular.subject, circular.body, circular.number, circular.sent)
    )
    return found.points if found else ()


def _in_band(read: Point, listed: Published) -> bool:
    is_calibrated = read.passband == "clear" and listed.sigma is None
    return listed.filter in (band_of(read.passband), *_CALIBRATIONS * is_calibrated)


def _same(read: Point, listed: Published) -> bool:
    levels = (listed.sigma,) if listed.sigma else _LEVELS
    shifts = [2.5 * log10(level / 3) for level in levels] if read.is_limit else [0.0]
    is_same_kind = (
        isnan(read.flux_err) if listed.is_limit is None else read.is_limit == listed.is_limit
    )
    return (
        _in_band(read, listed)
        and is_same_kind
        and any(abs(read.mag - shift - listed.mag) < _ROUNDING for shift in shifts)
    )


def _same_time(read: Point, listed: Published) -> bool:
    is_near = read.time > 0 and 1 / _SAME_TIME < listed.time / read.time < _SAME_TIME
    return is_near or abs(read.mjd - listed.mjd) < _SAME_DATE


def _prints(circulars: Iterable[Archived], value: float, within: float = 1e-6) -> bool:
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
        read = [point for circular in circulars for point in _points(circular)]
        for (name, is_limit), column in columns.items():
            if not isnan(column[row]):
                listed = Published(name, float(column[row]), is_limit)
                agrees = any(_same(point, listed) for point in read)
                is_printed = agrees or _prints(circulars, listed.mag)
                check = Check(circulars[0].number, str(listed), agrees, is_printed)
                checks["found"].append(check)
                if any(point.passband == name for point in read):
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
    files: DataFiles, circulars: Sequence[Archived], parity: int
) -> dict[str, list[Check]]:
    """Our points in the filters that grbLC took from the same circular, and grbLC's among ours."""
    cited = _cited_points(files)
    checks: dict[str, list[Check]] = {"right": [], "found": [], "time": []}
    for circular in circulars:
        if circular.number % 2 != parity or not (listed := cited.get(circular.number)):
            continue
        read = _points(circular)
        for each in listed:
            agrees = any(_same(point, each) for point in read)
            is_printed = agrees or _prints([circular], each.mag)
            checks["found"].append(Check(circular.number, str(each), agrees, is_printed))
        for point in read:
            if rivals := [each for each in listed if _in_band(point, each)]:
                same = [each for each in rivals if _same(point, each)]
                is_printed = bool(same) or all(_prints([circular], e.mag) for e in rivals)
                checks["right"].append(Check(circular.number, str(point), bool(same), is_printed))
                if same and point.time > 0:
                    agrees = any(_same_time(point, each) for each in same)
                    checks["time"].append(Check(circular.number, f"{point} {same[0]}", agrees))
    return checks


def read_labels(half: str) -> dict[float, list[Published]]:
    """The model-labelled points of `develop` or `blind`, by circular. Some circulars have none."""
    lines = (LABELS / f"photometry_{half}.csv").read_text().splitlines()
    labels: dict[float, list[Published]] = {}
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        points = labels.setdefault(float(row["circular"]), [])
        if name := row["filter"]:
            if name.startswith("other:"):  # only Mephisto has a v of its own
                name = find_filter(name.removeprefix("other:"), "Mephisto") or name
            time, mjd = (float(row[each] or nan) for each in ("time", "mjd"))
            is_limit, sigma = row["is_limit"] == "1", float(row["sigma"] or 3)
            mag = float(row["mag"])
            points.append(
                Published(
                    band_of(name) if ":" not in name else name,
                    mag,
                    is_limit,
                    time,
                    mjd,
                    sigma,
                    row["system"],
                )
            )
    return labels


def labelled_checks(circulars: Iterable[Archived], half: str) -> dict[str, list[Check]]:
    """Every point that is read in the labelled circulars, and every label, paired one to one."""
    labels = read_labels(half)
    checks: dict[str, list[Check]] = {
        "right": [],
        "found": [],
        "timed": [],
        "time": [],
        "system": [],
    }
    for circular in (each for each in circulars if each.number in labels):
        left = list(labels[circular.number])
        for point in _points(circular):
            if point.is_limit and OPENING in circular.body and not left:
                continue  # the labels leave out the typical limit of a Swift alert
            same = [each for each in left if _same(point, each)]
            label = max(same, key=lambda each: _same_time(point, each), default=None)
            results = {"right": label is not None}
            if label:
                left.remove(label)
                results["found"] = True
                if label.time > 0 or label.mjd > 0:
                    results["timed"] = point.time > 0 or point.mjd > 0
                if results.get("timed"):
                    results["time"] = _same_time(point, label)
                if label.system:
                    results["system"] = point.system == label.system
            for name, agrees in results.items():
                checks[name].append(Check(circular.number, f"{point} {point.mjd} {label}", agrees))
        checks["found"] += [Check(circular.number, str(each), False) for each in left]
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


def tables(data: Path) -> dict[str, str]:
    """The Markdown tables of the manual, by their marks."""
    files = DataFiles(data)
    circulars = read_circulars(files["circulars"])
    archive = Archive(circulars)
    recent = [labelled_checks(circulars, half) for half in ("blind", "develop")]
    uvot = [uvot_checks(files, archive, parity) for parity in (EVEN, ODD)]
    ground = [ground_checks(files, circulars, parity) for parity in (EVEN, ODD)]
    automatic = {each.number for each in circulars if AUTOMATIC in each.subject.lower()}
    for checks in ground:
        checks["printed"] = [check for check in checks["found"] if check.is_printed]
        checks["pointed"] = [each for each in checks["printed"] if each.circular not in automatic]
    rows = {
        "2024-25: found": (recent, "found"),
        "2024-25: right": (recent, "right"),
        "2024-25: given a time": (recent, "timed"),
        "2024-25: time right": (recent, "time"),
        "2024-25: stated system right": (recent, "system"),
        "grbLC: found": (ground, "found"),
        "grbLC: found, of those that the circular prints": (ground, "printed"),
        "grbLC: the same, without MASTER's automatic tables": (ground, "pointed"),
        "grbLC: right": (ground, "right"),
        "grbLC: time right": (ground, "time"),
        "UVOT: found": (uvot, "found"),
        "UVOT: right": (uvot, "right"),
    }
    cells = (
        [label, *(_share(half[key]) for half in halves)] for label, (halves, key) in rows.items()
    )
    return {
        "photometry accuracy": markdown_table(["Points", "Test half", "Development half"], cells)
    }
