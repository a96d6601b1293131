"""The labelled sample: each instrument's measurements of the bursts that have a redshift."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts import Bursts
from grbz_infer.catalogs import read_catalog
from grbz_infer.catalogs.konus import numbers
from grbz_infer.conversion import convert_brightness
from grbz_infer.elementwise import Floats, Indices, Mask
from grbz_infer.errors import InputError
from grbz_infer.fields import DEFAULT_BAND
from grbz_infer.mergers import MERGERS
from grbz_infer.names import bare_name
from train.labels import AGREEMENT, Label, read_labels
from train.sightings import (
    Sighting,
    bat_durations,
    bat_sightings,
    closest,
    gbm_sightings,
    gcn_key,
    konus_sightings,
    read_table,
)
from train.sources import DataFiles

GBM, KONUS_I, KONUS_II, SWIFT, OWN = "GBM", "Konus-Wind I", "Konus-Wind II", "Swift", "own table"

_PARTIAL_VIEW = 0.1  # of the fluence that another instrument saw


@dataclass
class Sample:
    """Rows of measurements. A burst that two instruments saw has two."""

    bursts: Bursts
    instrument: NDArray[np.str_]
    burst: Indices
    """Each row's index in `labels`."""
    labels: list[Label]
    sources: list[Path] = field(default_factory=list)
    removed: dict[str, list[str]] = field(default_factory=dict)
    """The rows that each rule removed."""

    @property
    def z(self) -> Floats:
        """Each row's redshift."""
        return np.array([self.labels[index].z for index in self.burst], dtype=np.float64)

    def take(self, rows: Mask) -> "Sample":
        """Some of the rows."""
        return replace(
            self,
            bursts=self.bursts.take(rows),
            instrument=self.instrument[rows],
            burst=self.burst[rows],
        )

    def without(self, rows: Mask, rule: str) -> "Sample":
        """The other rows, with a record of the rule that removed these."""
        pairs = zip(self.burst[rows], self.instrument[rows], strict=True)
        gone = [f"{self.labels[index].names[0]} ({instrument})" for index, instrument in pairs]
        removed = self.removed | ({rule: self.removed.get(rule, []) + gone} if gone else {})
        return replace(self.take(~rows), removed=removed)

    def with_rows(self, bursts: Bursts, instrument: str, burst: Sequence[int]) -> "Sample":
        """These rows and more."""
        return replace(
            self,
            bursts=Bursts.concatenate([self.bursts, bursts]),
            instrument=np.concatenate([self.instrument, np.full(len(bursts), instrument)]),
            burst=np.concatenate([self.burst, np.array(burst, dtype=np.intp)]),
        )


def empty_sample(labels: Iterable[Label] = ()) -> Sample:
    """No rows yet."""
    nothing = np.array([], dtype=str)
    return Sample(Bursts(nothing, {}), nothing, np.array([], dtype=np.intp), list(labels))


def _match(labels: list[Label], sightings: list[Sighting]) -> dict[int, int]:
    """The label of each matched row. A burst that triggered twice keeps its nearer trigger."""
    found = ((closest(label.sighting, sightings), index) for index, label in enumerate(labels))
    return {row: index for row, index in found if row is not None}


def _gbm(files: DataFiles) -> tuple[Bursts, list[Sighting]]:
    return read_catalog(files["gbm"]).bursts, gbm_sightings(files["gbm"])


def _konus_triggered(files: DataFiles) -> tuple[Bursts, list[Sighting]]:
    bursts = read_catalog([files["konus1_bursts"], files["konus1_spectra"]]).bursts
    return bursts, konus_sightings(read_table(files["konus1_bursts"], "z", "t100"))


def _konus_waiting(files: DataFiles) -> tuple[Bursts, list[Sighting]]:
    bursts = read_catalog([files[f"konus2_{n}"] for n in ("bursts", "spectra", "fluxes")]).bursts
    table = read_table(files["konus2_bursts"], "z", "t100")
    # Part II lists only a total duration, but its bursts were all seen by BAT, which has a T90.
    durations = bat_durations(files["bat_bursts"])
    t90, error = np.array([durations.get(n, (np.nan, np.nan)) for n in numbers(table, "NumID")]).T
    bursts.values["t90"] = np.where(np.isnan(t90), bursts.values["t90"], t90)
    bursts.values["t90_err"] = error
    return bursts, konus_sightings(table)


def _swift(files: DataFiles) -> tuple[Bursts, list[Sighting]]:
    """The export with all columns, and the default export for the bursts that came after it."""
    full, brief = (read_catalog(files[name]).bursts for name in ("swift_all", "swift_default"))
    bursts = Bursts.concatenate([full, brief.take(~np.isin(brief.names, full.names))])
    # The table's own times are typed by hand; BAT's catalogue has the same bursts' exactly.
    seen = {gcn_key(sighting.name): sighting for sighting in bat_sightings(files["bat_bursts"])}
    bursts = bursts.take(np.isin([gcn_key(name) for name in bursts.names], list(seen)))
    return bursts, [seen[gcn_key(name)] for name in bursts.names]


READERS: dict[str, Callable[[DataFiles], tuple[Bursts, list[Sighting]]]] = {
    GBM: _gbm,
    KONUS_I: _konus_triggered,
    KONUS_II: _konus_waiting,
    SWIFT: _swift,
}


def read_sample(folder: Path, instruments: Iterable[str] = (GBM, KONUS_I, KONUS_II)) -> Sample:
    """The instruments' bursts that have a trustworthy redshift."""
    files = DataFiles(folder)
    sample = empty_sample(read_labels(files))
    for instrument in instruments:
        bursts, sightings = READERS[instrument](files)
        label_of = _match(sample.labels, sightings)
        rows = np.array(sorted(label_of), dtype=np.intp)
        for row in rows:  # the catalogue's own spelling, which may be a date without a letter
            label, name = sample.labels[label_of[row]], str(bursts.names[row])
            if bare_name(name) not in map(bare_name, label.names):
                label.names.append(name)
        sample = sample.with_rows(bursts.take(rows), instrument, [label_of[row] for row in rows])
    # A user may know a burst by Fermi's name whichever instrument's row is trained on.
    fermi = gbm_sightings(files["gbm"])
    for row, index in _match(sample.labels, fermi).items():
        if fermi[row].name not in sample.labels[index].names:
            sample.labels[index].names.append(fermi[row].name)
    sample.sources = sorted(files.used)

    rules = np.array([sample.labels[index].removed_by for index in sample.burst])
    for rule in sorted(set(rules.tolist()) - {""}):
        is_removed = [sample.labels[index].removed_by == rule for index in sample.burst]
        sample = sample.without(np.array(is_removed), rule)
    from_uvot = [any(claim.from_uvot for claim in sample.labels[i].claims) for i in sample.burst]
    is_circular = np.array(from_uvot, bool) & (sample.instrument == SWIFT)
    sample = sample.without(is_circular, "the redshift was fitted to UVOT's own photometry")
    return sample.without(_saw_only_part(sample), "the instrument saw under a tenth of the burst")


def _saw_only_part(sample: Sample) -> Mask:
    with np.errstate(all="ignore"):
        fluence = convert_brightness(sample.bursts.values, DEFAULT_BAND)[0]["fluence"]
    brightest = np.zeros(len(sample.labels))
    np.fmax.at(brightest, sample.burst, fluence)
    return np.less(fluence, _PARTIAL_VIEW * brightest[sample.burst])


def add_own_table(sample: Sample, table: Any) -> Sample:
    """Add a user's bursts. One whose name is already known joins that burst, and its folds."""
    bursts = read_catalog(table).bursts
    source = str(table) if isinstance(table, str | Path) else "the table"
    if not np.any(labelled := bursts.column("redshift") > 0):
        raise InputError(f"{source} has no redshifts to train on")
    labels = [replace(label, names=list(label.names)) for label in sample.labels]
    index_of = {bare_name(name): i for i, label in enumerate(labels) for name in label.names}
    indices = []
    for name, z in zip(bursts.names.tolist(), bursts.column("redshift").tolist(), strict=True):
        index = index_of.get(bare_name(name), len(labels)) if name else len(labels)
        if index == len(labels):
            unseen = Sighting(name, np.nan, np.nan, np.nan)
            labels.append(Label(unseen, [gcn_key(name)], names=[name]))
            index_of[bare_name(name)] = index
        label = labels[index]
        if abs(label.z - z) > AGREEMENT * min(label.z, z):
            raise InputError(f"{source} gives {name} z = {z:g}, but it already has z = {label.z:g}")
        if np.isnan(label.z):
            label.z = z
        indices.append(index)
    sources = [*sample.sources, Path(table)] if isinstance(table, str | Path) else sample.sources
    earlier = np.zeros(len(sample.bursts), bool)
    sample = replace(sample, labels=labels, sources=sources).with_rows(bursts, OWN, indices)
    sample = sample.without(np.concatenate([earlier, ~labelled]), "no redshift")
    is_merger = [not MERGERS.keys().isdisjoint(labels[index].keys) for index in sample.burst]
    return sample.without(np.array(is_merger), "known merger")


def describe(sample: Sample) -> str:
    """What each rule removed, and what is left."""
    lines = [
        f"removed, {rule}: {len(r)} rows: {', '.join(r)}" for rule, r in sample.removed.items()
    ]
    names, counts = np.unique(sample.instrument, return_counts=True)
    bursts = np.unique(sample.burst)
    photometric = sum(sample.labels[index].is_photometric for index in bursts)
    rows = ", ".join(f"{count} {name}" for name, count in zip(names, counts, strict=True))
    lines.append(f"kept: {len(bursts)} bursts ({photometric} photometric), in rows: {rows}")
    return "\n".join(lines)
