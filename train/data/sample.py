"""The labelled sample: each instrument's measurements of the bursts that have a redshift."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.fields import BRIGHTNESS, SAME_REDSHIFT
from grbz_infer.bursts.measurements import Measurement, Measurements, is_bat_alone
from grbz_infer.bursts.names import bare_name, gcn_key
from grbz_infer.errors import InputError
from grbz_infer.readers.catalog import read_catalog
from grbz_infer.readers.circulars import teams
from train.data.catalogues import CATALOGUES, GBM, KONUS_I, KONUS_II, SWIFT
from train.data.detections import detections, fullest
from train.data.labels import Label, match, read_labels
from train.data.sightings import Sighting
from train.data.sources import DataFiles

OWN = "own table"
GBM_CIRCULAR, KONUS_CIRCULAR, BAT_CIRCULAR = "GBM circular", "Konus-Wind circular", "BAT circular"
WIDE_BAND = (GBM, KONUS_I, KONUS_II)

_CIRCULARS = {
    GBM_CIRCULAR: (teams.GBM, WIDE_BAND),
    KONUS_CIRCULAR: (teams.KONUS, WIDE_BAND),
    BAT_CIRCULAR: (teams.BAT, (SWIFT,)),
}
"""Each team, and the catalogues whose gaps its circulars fill."""


@dataclass
class Sample:
    """Rows of measurements. A burst that two instruments saw has two."""

    measurements: Measurements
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
            measurements=self.measurements.take(rows),
            instrument=self.instrument[rows],
            burst=self.burst[rows],
        )

    def without(self, rows: Mask, rule: str) -> "Sample":
        """The other rows, with a record of the rule that removed these."""
        pairs = zip(self.burst[rows], self.instrument[rows], strict=True)
        gone = [f"{self.labels[index].names[0]} ({instrument})" for index, instrument in pairs]
        removed = self.removed | ({rule: self.removed.get(rule, []) + gone} if gone else {})
        return replace(self.take(~rows), removed=removed)

    def with_rows(self, bursts: Measurements, instrument: str, burst: Sequence[int]) -> "Sample":
        """These rows and more."""
        return replace(
            self,
            measurements=Measurements.concatenate([self.measurements, bursts]),
            instrument=np.concatenate([self.instrument, np.full(len(bursts), instrument)]),
            burst=np.concatenate([self.burst, np.array(burst, dtype=np.intp)]),
        )


def empty_sample(labels: Iterable[Label] = ()) -> Sample:
    """No rows yet."""
    nothing = np.array([], dtype=str)
    return Sample(Measurements(nothing, {}), nothing, np.array([], dtype=np.intp), list(labels))


def read_sample(
    folder: Path, instruments: Collection[str] = (*WIDE_BAND, GBM_CIRCULAR, KONUS_CIRCULAR)
) -> Sample:
    """The instruments' bursts that have a trustworthy redshift."""
    files = DataFiles(folder)
    sample = empty_sample(read_labels(files))
    for instrument in (name for name in instruments if name not in _CIRCULARS):
        bursts, sightings = CATALOGUES[instrument](files)
        label_of = match(sample.labels, sightings)
        rows = np.array(sorted(label_of), dtype=np.intp)
        for row in rows:  # the catalogue's own spelling, which may be a date without a letter
            sample.labels[label_of[row]].add_name(str(bursts.names[row]))
        sample = sample.with_rows(bursts.take(rows), instrument, [label_of[row] for row in rows])
    for instrument in (name for name in instruments if name in _CIRCULARS):
        sample = _with_circulars(sample, instrument)
    sample.sources = sorted(files.used)

    rules = np.array([sample.labels[index].removed_by for index in sample.burst])
    for rule in sorted(set(rules.tolist()) - {""}):
        is_removed = [sample.labels[index].removed_by == rule for index in sample.burst]
        sample = sample.without(np.array(is_removed), rule)
    return sample


def _with_circulars(sample: Sample, instrument: str) -> Sample:
    """A row from the team's circulars for each burst that no catalogue has measured."""
    team, catalogues = _CIRCULARS[instrument]
    has_brightness = np.any([sample.measurements.column(name) > 0 for name in BRIGHTNESS], axis=0)
    is_measured = (sample.measurements.column("t90") > 0) & has_brightness
    catalogued = set(sample.burst[is_measured & np.isin(sample.instrument, catalogues)].tolist())
    rows = {}
    for index, label in enumerate(sample.labels):
        if index in catalogued or not label.z > 0:
            continue
        values = fullest(team, label.sighting, list(detections(label.keys, label.circulars)))
        # Its energy band decides which model scores a circular.
        if values and is_bat_alone(values) == (SWIFT in catalogues):
            rows[index] = values
    bursts = Measurements.of(
        [Measurement(sample.labels[i].names[0], row) for i, row in rows.items()]
    )
    return sample.with_rows(bursts, instrument, list(rows))


def add_own_table(sample: Sample, table: Any) -> Sample:
    """Add a user's bursts. One whose name is already known joins that burst, and its folds."""
    bursts = read_catalog(table).measurements
    source = str(table) if isinstance(table, str | Path) else "the table"
    if not np.any(labelled := bursts.column("redshift") > 0):
        raise InputError(f"{source} has no redshifts to train on")
    labels = [replace(label, names=list(label.names)) for label in sample.labels]
    index_of = {bare_name(name): i for i, label in enumerate(labels) for name in label.names}
    indices = []
    for name, z in zip(bursts.names.tolist(), bursts.column("redshift").tolist(), strict=True):
        index = index_of.get(bare_name(name), len(labels)) if name else len(labels)
        if index == len(labels):
            unseen = Sighting(name)
            labels.append(Label(unseen, [gcn_key(name)], names=[name]))
            index_of[bare_name(name)] = index
        label = labels[index]
        if abs(label.z - z) > SAME_REDSHIFT * min(label.z, z):
            raise InputError(f"{source} gives {name} z = {z:g}, but it already has z = {label.z:g}")
        if np.isnan(label.z):
            label.z = z
        indices.append(index)
    sources = [*sample.sources, Path(table)] if isinstance(table, str | Path) else sample.sources
    earlier = np.zeros(len(sample.measurements), bool)
    sample = replace(sample, labels=labels, sources=sources).with_rows(bursts, OWN, indices)
    sample = sample.without(np.concatenate([earlier, ~labelled]), "no redshift")
    is_merger = [labels[index].is_merger for index in sample.burst]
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
