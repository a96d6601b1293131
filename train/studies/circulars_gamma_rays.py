"""The gamma-ray teams' circulars beside the Swift table and the GBM catalogue."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import cos, hypot, nan, radians
from typing import NamedTuple

import numpy as np

from grbz_infer.bursts import marks
from grbz_infer.bursts.conversion import convert_brightness
from grbz_infer.bursts.fields import BRIGHTNESS, DEFAULT_BAND, SHORT_T90
from grbz_infer.bursts.instruments import INSTRUMENTS
from grbz_infer.bursts.measurements import Measurements, energy_band
from grbz_infer.bursts.names import bare_name, gcn_key
from grbz_infer.estimator import Estimator
from grbz_infer.messages.collation import alone, as_measurement
from grbz_infer.messages.message import Message
from grbz_infer.readers.catalog import read_catalog
from grbz_infer.readers.circulars.teams import (
    ECLAIRS,
    GECAM,
    GLOWBUG,
    GRM,
    HXMT,
    KONUS,
    SWIFT_ALERT,
    Team,
)
from grbz_infer.times import DAY
from train.data.archive import Archived
from train.data.labels import Label
from train.data.sightings import read_table
from train.data.sources import DataFiles
from train.studies.pages import markdown_table

Row = Mapping[str, float]
Read = tuple[Archived, Message]

_GRB = re.compile(r"GRB ?(\d{6}[A-Z]?)\b")
_FERMI_NAME = re.compile(r"trigger\s+\d{9}(?:\.\d+)?\s*/\s*(\d{9})\b")
_BAT_REFINED = re.compile(r"(?i)BAT refined analysis")
_SWIFT_FIRST = re.compile(r"(?i)Swift(?:[-/ ]BAT)? detection of")
_GBM_REPORT = re.compile(r"(?i)GBM (?:detection|observation)")
_SAME_PULSE = 30.0  # s


class Check(NamedTuple):
    """One value of one kind of circular."""

    label: str
    field: str
    word: str
    """A circular with this in its text should give the value."""
    agree: Callable[[Row, Row, str], bool]


class Outcome(NamedTuple):
    """One check on one circular."""

    number: float
    read: float
    listed: float
    agrees: bool


def _within(factor: float) -> Callable[[Row, Row, str], bool]:
    return lambda ours, theirs, field: 1 / factor <= ours[field] / theirs[field] <= factor


def _apart(most: float) -> Callable[[Row, Row, str], bool]:
    return lambda ours, theirs, field: abs(ours[field] - theirs[field]) <= most


def _on_the_sky(degrees: float) -> Callable[[Row, Row, str], bool]:
    def agree(ours: Row, theirs: Row, _: str) -> bool:
        across = ((ours["ra"] - theirs["ra"] + 180) % 360 - 180) * cos(radians(theirs["dec"]))
        return hypot(across, ours["dec"] - theirs["dec"]) <= degrees

    return agree


_TIME = Check("trigger time, 5 s", "trigger_time", r"\d\d:\d\d:\d\d", _apart(5 / DAY))
_PLACE = Check("position, 0.2°", "ra", r"RA, ?Dec", _on_the_sky(0.2))
_BAT_CHECKS = (
    Check("T90, 5%", "t90", r"T_?90", _within(1.05)),
    Check("fluence, 5%", "fluence", r"fluence", _within(1.05)),
    Check("peak flux, 5%", "peak_photon_flux", r"peak\s+(photon\s+)?flux", _within(1.05)),
    Check("power-law index, 0.05", "alpha", r"index", _apart(0.05)),
    _PLACE,
)
# GBM's catalogue is a new analysis, so only a gross difference can tell of a misreading.
_GBM_CHECKS = (
    _TIME,
    Check("T90, factor 2", "t90", r"T_?90", _within(2)),
    Check("fluence, factor 2", "fluence", r"fluence", _within(2)),
    Check("peak flux, factor 2", "peak_photon_flux", r"peak\s+photon\s+flux", _within(2)),
    Check("Epeak, factor 2", "epeak", r"Epeak", _within(2)),
)


def _rows(table: Measurements, key: Callable[[str], str]) -> dict[str, Row]:
    return {
        key(name): {field: float(column[row]) for field, column in table.values.items()}
        for row, name in enumerate(table.names.tolist())
    }


class Truth:
    """The two tables, by GCN name and by Fermi name."""

    def __init__(self, files: DataFiles) -> None:
        self.swift = _rows(read_catalog(files["swift_all"]).measurements, gcn_key)
        table = read_table(files["swift_all"], "grb", "trigger number")
        texts = {column.header.lower(): column.texts() for column in table.columns}
        triggers = (f"Swift {number}" for number in texts["trigger number"])
        self.swift_key = dict(zip(triggers, map(gcn_key, texts["grb"]), strict=True))
        self.gbm = _rows(read_catalog(files["gbm"]).measurements, bare_name)
        self._gbm_rows = list(self.gbm.values())
        self._gbm_times = np.array([row["trigger_time"] for row in self._gbm_rows])

    def of_swift(self, circular: Archived) -> Row | None:
        """The row of the burst in the subject."""
        return self.swift.get(gcn_key(name[1])) if (name := _GRB.search(circular.subject)) else None

    def of_gbm(self, circular: Archived) -> Row | None:
        """The row of the trigger in the text."""
        return self.gbm.get(name[1]) if (name := _FERMI_NAME.search(circular.body)) else None

    def gbm_at(self, time: float) -> Row | None:
        """The row of GBM's trigger at that MJD."""
        gaps = np.nan_to_num(abs(self._gbm_times - time) * DAY, nan=np.inf)
        return self._gbm_rows[gaps.argmin()] if gaps.min() < _SAME_PULSE else None


def _is_comparable(field: str, ours: Row, theirs: Row) -> bool:
    """The tables hold one band, one timescale and one model of those that a circular may give."""
    if field == "alpha":
        return "epeak" not in ours
    if field == "peak_photon_flux" and abs(ours.get("peak_window", 1) - 1) > 0.05:
        return False
    return field not in BRIGHTNESS or energy_band(ours, field)[1] == energy_band(theirs, field)[1]


def outcomes(read: Iterable[Read], truth: Truth) -> dict[str, list[Outcome]]:
    """Each check's outcomes. Subjects and plain words choose the circulars, not the reader."""
    kinds = (
        ("BAT", _BAT_REFINED, truth.of_swift, _BAT_CHECKS),
        ("Swift's first alert", _SWIFT_FIRST, truth.of_swift, (_TIME, _PLACE)),
        ("GBM", _GBM_REPORT, truth.of_gbm, _GBM_CHECKS),
    )
    found: dict[str, list[Outcome]] = {f"{k[0]}: {c.label}": [] for k in kinds for c in k[3]}
    for circular, alert in read:
        for kind, subject, look_up, checks in kinds:
            if not subject.search(circular.subject) or not (row := look_up(circular)):
                continue
            for label, field, word, agree in checks:
                ours, theirs = alert.values.get(field, nan), row.get(field, nan)
                if theirs != theirs or not re.search(word, circular.body):
                    continue
                if ours != ours or _is_comparable(field, alert.values, row):
                    agrees = ours == ours and agree(alert.values, row, field)
                    found[f"{kind}: {label}"].append(Outcome(circular.number, ours, theirs, agrees))
    return found


def accuracy_table(found: Mapping[str, Sequence[Outcome]]) -> str:
    """How many values are found, and how many of those agree."""
    totals: dict[str, list[Outcome]] = {}
    for label, each in found.items():
        totals.setdefault(f"**{label.partition(':')[0]}: all**", []).extend(each)
    rows = []
    for label, each in {**found, **totals}.items():
        read = sum(outcome.read == outcome.read for outcome in each)
        agreeing = sum(outcome.agrees for outcome in each)
        shares = (f"{read / len(each):.1%}", f"{agreeing / read:.1%}")
        rows.append((label, f"{len(each):,}", *shares, read - agreeing))
    return markdown_table(("Value, and tolerance", "Expected", "Found", "Agree", "Differ"), rows)


def _spread(ratios: Sequence[float]) -> str:
    """The median, and the 16th to the 84th percentile."""
    if not ratios:
        return ""
    low, median, high = np.percentile(ratios, [16, 50, 84])
    return f"{median:.3g} ({low:.3g}-{high:.3g}), n = {len(ratios)}"


def ratios_to(pairs: Iterable[tuple[Row, Row]], field: str) -> list[float]:
    """The table's values over the circulars', for long bursts."""
    ratios = (
        theirs[field] / ours.get(field, nan) for ours, theirs in pairs if theirs["t90"] > SHORT_T90
    )
    return [ratio for ratio in ratios if ratio > 0]


def _is_swifts_first(alert: Message) -> bool:
    is_announced = alert.instrument == "bat" and marks.ANNOUNCED in alert.values
    return is_announced and "efined" not in alert.subject


def first_alert_factors(read: Iterable[Read], truth: Truth) -> tuple[list[float], list[float]]:
    """For each first alert: T90 over its duration, and the peak photon flux over its count rate."""
    assert SWIFT_ALERT.plain_duration and SWIFT_ALERT.flux_per_count_rate
    pairs = [
        (alert.values, row)
        for circular, alert in read
        if _is_swifts_first(alert) and (row := truth.of_swift(circular))
    ]
    by_eye = [pair for pair in pairs if marks.ROUGH["t90"] in pair[0]]
    return (
        [ratio * SWIFT_ALERT.plain_duration.factor for ratio in ratios_to(by_eye, "t90")],
        [ratio * SWIFT_ALERT.flux_per_count_rate for ratio in ratios_to(pairs, "peak_photon_flux")],
    )


def factors_table(halves: Mapping[str, Sequence[Read]], truth: Truth) -> str:
    """The two conversions of Swift's first alert, in each half of the archive."""
    rows = [
        (half, *map(_spread, first_alert_factors(read, truth))) for half, read in halves.items()
    ]
    return markdown_table(("Circulars", "T90 / duration", "Peak photon flux / count rate"), rows)


def beside_gbm(read: Iterable[Read], truth: Truth, team: Team) -> Iterator[tuple[Row, Row]]:
    """A team's values, in GBM's band, with the catalogue's row of the same trigger time."""
    for _, alert in read:
        time = alert.values.get("trigger_time")
        if alert.instrument == team.instrument and time and (row := truth.gbm_at(time)):
            yield {**alert.values, **convert_brightness(alert.values, DEFAULT_BAND)[0]}, row


def teams_table(even: Sequence[Read], odd: Sequence[Read], truth: Truth) -> str:
    """GBM's values over other teams', once those are in its conventions."""
    titles = {instrument.name: instrument.title for instrument in INSTRUMENTS}
    rows = []
    for team in (KONUS, GRM, ECLAIRS, GECAM, HXMT, GLOWBUG):
        # A factor that was measured on the even circulars is judged on the odd ones alone.
        pairs = list(beside_gbm([*even, *odd] if team.fluence_factor == 1 else odd, truth, team))
        ratios = (ratios_to(pairs, field) for field in ("t90", "fluence", "epeak"))
        rows.append((titles[team.instrument], *map(_spread, ratios)))
    return markdown_table(("GBM's catalogue over", "T90", "Fluence, 10-1000 keV", "Epeak"), rows)


def answered_table(labels: Iterable[Label], truth: Truth, read: Iterable[Read]) -> str:
    """What the first alerts of the Swift table's long bursts with a redshift are answered from."""
    firsts: dict[str, Message] = {}
    for circular, alert in read:
        # Chosen by its subject too, so that one that the reader misses counts against it.
        if _is_swifts_first(alert) or _SWIFT_FIRST.search(circular.subject):
            listed = (truth.swift_key[each] for each in alert.aliases if each in truth.swift_key)
            firsts.setdefault(next(listed, gcn_key(alert.name)), alert)
    estimator, counts = Estimator(), Counter[str]()
    for label in labels:
        key = next((key for key in label.keys if key in truth.swift), "")
        if key and label.z > 0 and truth.swift[key]["t90"] > SHORT_T90:
            if label.is_short or label.is_merger:
                continue
            if key not in firsts:
                counts["Not answered: none was recognised"] += 1
                continue
            result = estimator.predict_measurement(as_measurement(alone(firsts[key])))
            source = "the stack" if "bat" in result.evidence else "the prior"
            is_ok = result.status == "ok"
            counts[f"Answered from {source}" if is_ok else f"Not answered: `{result.status}`"] += 1
    rows = [(what, n, f"{n / counts.total():.1%}") for what, n in sorted(counts.items())]
    return markdown_table(("First alert", "Bursts", "Share"), rows)
