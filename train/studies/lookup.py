"""The shipped table of every burst's distance, `models/bursts.npz`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import nan
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.analysis.lookup import MARKS, MODELS, SCORES
from grbz_infer.analysis.track_record import ALARM, track_records, trust_in
from grbz_infer.arrays import Indices
from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import HOST, LIMITS, PLACE, SHORT_T90
from grbz_infer.bursts.measurements import Fault, Measurements, instrument_code
from grbz_infer.bursts.names import bare_name, name_kind
from grbz_infer.bursts.register import BETWEEN_NAMES, FILE
from grbz_infer.estimator import Estimator
from grbz_infer.inference.flags import IN_TRAINING
from grbz_infer.inference.gridded import CELLS, Gridded
from grbz_infer.inference.missions import has_own_prior
from grbz_infer.inference.packing import pack
from grbz_infer.inference.scoring import NUMBERS
from grbz_infer.outputs.atomic import atomic_write
from grbz_infer.results import OK, Results, Scores
from train.data.archive import read_circulars
from train.data.catalogues import SWIFT
from train.data.census import Burst, Census, read_catalogues, take_census
from train.data.labels import Label, decide
from train.data.sources import DataFiles
from train.studies.lookup_tables import lookup_tables
from train.studies.pages import write_page
from train.studies.replay import Replay

_LISTS = {
    "BAT": "Swift-BAT's list",
    "Konus-Wind": "Konus-Wind's catalogue",
    "Greiner": "Greiner's table",
}
_REDSHIFTS = ("redshift", "z_reported", marks.Z_REPORTED_KIND, marks.QUOTED_REDSHIFT)
_CALLED_SHORT = re.compile(r"\bshort\b(?! follow)", re.IGNORECASE)
_NOTHING = Fault("missing_input", "no duration and brightness, and no afterglow, was read for it")
_ROUNDING = 0.002  # relative; a list may keep more digits of a redshift than a circular


class Redshift(NamedTuple):
    """What has been published of one burst's."""

    measured: float = nan
    reported: float = nan
    kind: int = 0
    """As `Scored.reported_kind`."""
    source: str = ""


def labels_of(bursts: Sequence[Burst], labels: Sequence[Label]) -> list[int]:
    """Each burst's place among the labels, or -1."""
    burst_of = {bare_name(name): row for row, each in enumerate(bursts) for name in each.names}
    found = [-1] * len(bursts)
    for index, label in sorted(enumerate(labels), key=lambda each: each[1].z > 0):
        for name in map(bare_name, label.names[: len(label.keys)]):
            if name in burst_of:
                found[burst_of[name]] = index
    return found


def _source(z: float, burst: Burst, label: Label | None) -> str:
    """Each list that gives the value, and the first circular that does."""

    def is_it(*values: float) -> bool:
        return any(abs(value - z) <= _ROUNDING * (1 + z) for value in values)

    claims = label.claims if label else []
    sources = [_LISTS[c.source] for c in claims if is_it(c.z, c.reported[0] if c.reported else nan)]
    sent = sorted(burst.messages, key=lambda each: each.circular_id or 0)
    telling = (m for m in sent if is_it(*(m.values.get(field, nan) for field in _REDSHIFTS[:2])))
    sources += [f"GCN {each.circular_id}" for each in telling][:1]
    tables = ("the Swift GRB table",) if SWIFT in burst.catalogues else (_LISTS["Konus-Wind"],)
    return ", ".join(dict.fromkeys(sources or tables))


def published_redshift(burst: Burst, label: Label | None, values: dict[str, float]) -> Redshift:
    """The lists' verdict, which came later than any first report; or else the merged row's."""
    measured, reported = values.get("redshift", nan), values.get("z_reported", nan)
    kind = marks.REPORTED_KINDS[int(values.get(marks.Z_REPORTED_KIND, marks.TENTATIVE))]
    if label and label.z > 0 and not label.is_photometric:
        measured = label.z
    elif label and label.reported:
        measured, (reported, kind) = nan, label.reported
    elif label and label.claims:  # the lists know only a limit, or disagree, or are overturned
        if measured > 0:
            measured, reported, kind = nan, measured, "tentative"
        elif not reported > 0 and not isinstance(claim := decide(label.claims), str):
            reported, kind = claim.reported or (nan, kind)
    if measured > 0:
        return Redshift(measured, source=_source(measured, burst, label))
    if reported > 0:
        number = 1 + marks.REPORTED_KINDS.index(kind)
        return Redshift(nan, reported, number, _source(reported, burst, label))
    return Redshift()


def _evidence(rows: Measurements, redshifts: Sequence[Redshift]) -> Measurements:
    """Where a redshift was measured, limits and the host were mostly published knowing it."""
    is_measured = np.array([each.measured > 0 for each in redshifts])
    values = {name: column for name, column in rows.values.items() if name not in _REDSHIFTS}
    for name in values.keys() & {*LIMITS, *HOST}:
        values[name] = np.where(is_measured, nan, values[name])
    return replace(rows, values=values, messages=None, aliases=None)


def _publish(scores: Scores, redshifts: Sequence[Redshift]) -> None:
    """Put the published redshifts beside the estimates, which need only single precision."""
    scores.numbers[:] = scores.numbers.astype(np.float32)
    measured, reported, scores.reported_kind[:], _ = zip(*redshifts, strict=True)
    scores.numbers[[NUMBERS.index("z_measured"), NUMBERS.index("z_reported")]] = measured, reported


def _class(burst: Burst, label: Label | None, values: dict[str, float]) -> str:
    if label and label.is_merger:
        return "merger"
    t90 = values.get("t90", nan)
    if t90 <= SHORT_T90 or (label and label.is_short):
        return "short"
    is_called_short = values.get(marks.CALLED_SHORT, 0) > 0
    if t90 > SHORT_T90:  # a first alert may have seen only a spike: the lists settle it, if any do
        return "unknown" if is_called_short and not label else "long"
    is_called_short |= any(_CALLED_SHORT.search(each.subject) for each in burst.messages)
    return "short" if is_called_short else "unknown"


class _Scored:
    """The results of several estimators, each for its own bursts, as one set of arrays."""

    def __init__(self, count: int) -> None:
        self.scores, self.trust = Scores.empty(count), [""] * count
        self.faults, self.bases = {OK: 0}, list[NDArray[Any]]()
        self.grids: list[tuple[Indices, Gridded]] = []

    def add(self, rows: Indices, results: Results) -> None:
        own, scores = results.scores, self.scores
        for name in SCORES:
            getattr(scores, name)[..., rows] = getattr(own, name)
        scores.model_index[rows] = list(map(MODELS.index, results.model.tolist()))
        scores.base_index[rows] += len(self.bases)
        self.bases += [base.table for base in results.gamma_ray_distribution.bases]
        for place, fault in enumerate(map(Fault, results.status.tolist(), results.reason.tolist())):
            fault = _NOTHING if fault.status in ("skipped", "missing_input") else fault
            scores.fault_index[rows[place]] = self.faults.setdefault(fault, len(self.faults))
        # `trust_in` is slow, and has more to say only of these.
        is_special = (results.p_z_gt_4 > ALARM) | has_own_prior(results.measurements.values)
        for record in track_records(results):
            for place in record.rows.tolist():
                lines = trust_in(results, place) if is_special[place] else [record.sentence()]
                self.trust[rows[place]] = "\n".join(lines)
        if own.grids is not None:
            self.grids.append((rows[own.gridded_rows], own.grids))


def _keys(bursts: Sequence[Burst]) -> dict[str, int]:
    """Every name; and for a day's only burst, its date with and without the letter A."""
    keys = {bare_name(name): row for row, each in enumerate(bursts) for name in each.names}
    on_day = Counter(each.day for each in bursts)
    for row, burst in enumerate(bursts):
        first = bare_name(burst.names[0])
        if name_kind(first) == "date":
            keys.setdefault(f"{first}A", row)
        elif name_kind(first) == "gcn" and first[6:] == "A" and on_day[burst.day] == 1:
            keys.setdefault(first[:6], row)
    return dict(sorted(keys.items()))


def _coded(name: str, texts: Sequence[str]) -> dict[str, NDArray[Any]]:
    distinct, codes = np.unique(np.array([text.encode() for text in texts]), return_inverse=True)
    return {f"{name}_labels": distinct, name: codes.astype(np.uint16)}


def make_table(
    census: Census,
    labels: Sequence[Label],
    fold_of: Indices,
    refits: Sequence[Estimator],
    end: float,
) -> dict[str, NDArray[Any]]:
    """The table's arrays. `fold_of` has, for each label, the one of `refits` that never saw it."""
    bursts, rows = census.bursts, census.rows
    places, values = labels_of(bursts, labels), list(map(rows.given, range(len(rows))))
    own = [labels[place] if place >= 0 else None for place in places]
    redshifts = list(map(published_redshift, bursts, own, values))
    folds = np.array([fold_of[p] if p >= 0 and labels[p].z > 0 else -1 for p in places])

    scored, evidence = _Scored(len(rows)), _evidence(rows, redshifts)
    for fold, estimator in enumerate([Estimator(threads=1), *refits], -1):
        if len(chosen := np.flatnonzero(folds == fold)):
            results = estimator.predict_measurements(evidence.take(chosen))
            if fold < 0 and (is_seen := results.has_flag(IN_TRAINING)).any():
                raise AssertionError(f"no fold leaves out {results.name[is_seen]}")
            if fold < 0:
                hashes = results.metadata()
            _publish(results.scores, [redshifts[row] for row in chosen])
            scored.add(chosen, results)
    scores = scored.scores
    scores.flags &= ~np.uint16(IN_TRAINING)
    scores.keep_grids(scored.grids)
    grids, grid = scores.grids or Gridded(np.ones((0, CELLS), np.float32)), np.full(len(rows), -1)
    grid[scores.gridded_rows] = np.arange(len(scores.gridded_rows))

    keys = _keys(bursts)
    circulars = [sorted(m.circular_id or 0 for m in each.messages if m.measures) for each in bursts]
    codes = {name: rows.column(name) for name in MARKS}
    codes[marks.INSTRUMENT] = np.broadcast_to(instrument_code(rows.values), len(rows))
    return {
        "end": np.array(end),
        **{key: np.array(hashes.get(key, "").encode()) for key in ("modelsha", "aglowsha")},
        "keys": np.array(list(keys), bytes),
        "key_rows": np.array(list(keys.values()), np.uint16),
        "names": np.array([BETWEEN_NAMES.join(each.names) for each in bursts], bytes),
        "day": np.array([each.day for each in bursts], np.int32),
        **{name: rows.column(name).round(7) for name in PLACE},
        **_coded("burst_class", list(map(_class, bursts, own, values))),
        **_coded("z_source", [each.source for each in redshifts]),
        **_coded("trust", scored.trust),
        "held_out": (folds >= 0) & (scores.fault_index == 0),
        "circulars": np.array([number for each in circulars for number in each], np.float32),
        "circular_counts": np.array(list(map(len, circulars)), np.uint16),
        **{name: column.astype(np.float16) for name, column in codes.items()},
        **{name: getattr(scores, name) for name in SCORES},
        "faults": np.array([[text.encode() for text in fault] for fault in scored.faults]),
        "bases": np.array(scored.bases, np.float32),
        "grid": grid.astype(np.int16),
        "masses": pack(grids.masses),
        "spans": np.array([grids.low, grids.high]),
    }


def write_table(path: Path, table: dict[str, Any]) -> None:
    """The same arrays always give the same bytes."""
    with atomic_write(path, overwrite=True) as file:
        np.savez_compressed(file, **table)


def write_lookup(files: DataFiles, replay: Replay, docs: Path, models: Path) -> None:
    """Rebuild the table from the replay's archive and refits, and then its page."""
    bodies = {each.number: each.body for each in read_circulars(files["circulars"])}
    listed = [label.names[0] for label in replay.labels if label.claims]
    census = take_census(read_catalogues(files), replay.archive, listed, bodies)
    end = max(each.sent or 0 for each in replay.archive)
    table = make_table(census, replay.labels, replay.fold, replay.estimators, end)
    write_table(models / FILE, table)
    write_page(docs, lookup_tables(table, census), {})
