"""`plan`: finding one burst's evidence, wherever it is, as it stood at some moment."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf, isnan, nan
from pathlib import Path
from typing import Any

import numpy as np

from grbz_infer.alerts.replay import few_of, known_at
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.analysis.planning.burst import plan_burst
from grbz_infer.analysis.planning.exposures import ObservingPlan
from grbz_infer.analysis.planning.request import When, read_exposures, read_when
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.bursts.names import named_day
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.errors import InputError, UnknownBurstError
from grbz_infer.estimator import Estimator
from grbz_infer.messages.collation import as_rows, collate
from grbz_infer.readers.catalog import Columns, add_photometry, open_catalog, read_catalog
from grbz_infer.readers.fields import read_fields
from grbz_infer.readers.photometry.options import PhotometryOptions
from grbz_infer.results import Result, Results
from grbz_infer.times import DAY, mjd_now

_BEFORE, _AFTER = 2.0, 32.0  # days around a burst, in which its messages are sought


def plan(
    evidence: Any = None,
    *,
    filters: str | Sequence[str],
    depth: float | str | Sequence[float] | Mapping[str, float],
    at: Any = None,
    name: str = "",
    photometry: Any = None,
    columns: Columns | None = None,
    curves: Mapping[str, Any] | None = None,
    system: str | None = None,
    estimator: Estimator | None = None,
    **fields: Any,
) -> ObservingPlan:
    """What an image in each filter should show of one burst, and which says most of its redshift.

    `evidence` is files or tables of any kind, a list of points such as `["r=21.3+-0.1 @2h"]`, a
    `Tracker` or `Results`; `name` picks the burst. `photometry` and `fields` add to it, as in
    `Estimator.predict`, whose `filters` is `curves` here. `depth` is the 3-sigma limit, for all
    the filters or for each. `at` is a date, or the time since the trigger such as `"2h"`, and
    hides all that came later. What was assumed gives a warning, and is in the result's `notes`.
    """
    if isinstance(evidence, Result):
        raise InputError("a Result does not hold its points; give its fields, or Results")
    typed = []
    if isinstance(evidence, list | tuple | str):
        given = [evidence] if isinstance(evidence, str) else evidence
        typed = [each for each in given if _is_point(each)]
        evidence = [each for each in given if not _is_point(each)] or None
    options = PhotometryOptions(curves, system, fields.get("trigger_time"))
    own = [typed] if photometry is None else [typed, photometry]
    burst = read_fields(name, fields)
    found = plan_for(evidence, burst, own, filters, depth, at, columns, options, estimator)
    for note in found.notes:
        warnings.warn(note, stacklevel=2)
    return found


def _is_point(each: Any) -> bool:
    return isinstance(each, str) and ("=" in each or ">" in each) and not Path(each).exists()


def plan_for(
    evidence: Any,
    typed: Measurement,
    photometry: Sequence[Any],
    filters: Any,
    depth: Any,
    at: Any,
    columns: Columns | None,
    options: PhotometryOptions,
    estimator: Estimator | None = None,
) -> ObservingPlan:
    """`plan`, with the name and the fields in `typed`. Each of `photometry` is a source of it."""
    exposures, when = read_exposures(filters, depth, options), read_when(at)
    if typed.fault:
        raise InputError(typed.fault.reason)
    if isinstance(evidence, Results):
        estimator = estimator or Estimator(**evidence.origin.settings)
    estimator = estimator or getattr(evidence, "estimator", None) or Estimator()
    burst, notes = Measurements.of([Measurement(typed.name, {})]), list[str]()
    if evidence is not None:
        rows = _read(evidence, typed.name, when, columns, options, notes)
        moment = when.mjd
        if not isnan(when.seconds) and rows.messages is not None:
            trigger = _one_burst(rows, typed.name).column("trigger_time")[0]
            moment = typed.values.get("trigger_time", trigger) + when.seconds / DAY
            if isnan(moment):
                notes.append("the trigger's time is not known, so --at hides no message")
        if rows.messages is not None and not isnan(moment):
            burst = _as_then(rows, typed.name, estimator, moment, notes)
        else:
            burst = _one_burst(rows, typed.name)
    burst = _with_own(burst, typed, photometry, columns, options, notes)
    if np.fmin(when.mjd, burst.column("trigger_time")[0] + when.seconds / DAY) < mjd_now():
        estimator = estimator.without_lists()
    found = plan_burst(estimator, burst, exposures, when)
    return replace(found, notes=(*notes, *found.notes))


def _read(
    evidence: Any,
    name: str,
    when: When,
    columns: Columns | None,
    options: PhotometryOptions,
    notes: list[str],
) -> Measurements:
    """Of messages, only those that may be the burst's, as there can be years of them."""
    if isinstance(evidence, Results):
        return evidence.origin.rows
    if isinstance(evidence, Tracker):
        first, last = (-inf, inf) if isnan(when.mjd) else (when.mjd - _AFTER, when.mjd)
        if not isnan(day := named_day(name.upper().removeprefix("EP"))):
            first, last = day - _BEFORE, day + _AFTER
        return as_rows(evidence.messages_since(first, last))
    opened = open_catalog(evidence, columns, burst=name)
    catalog = read_catalog(opened, merge=True, must_score=False, options=options)
    notes += [note for note in catalog.notes if not note.startswith("--filter, --system")]
    return catalog.measurements


def _as_then(
    rows: Measurements, name: str, estimator: Estimator, moment: float, notes: list[str]
) -> Measurements:
    """`_one_burst`, without the messages that came after an MJD."""
    each = [] if rows.messages is None else rows.messages.tolist()
    known = known_at(list(filter(None, each)), estimator, moment)
    notes += known.notes
    kept = {id(None), *map(id, known.messages)}
    try:
        return _one_burst(rows.take(np.array([id(m) in kept for m in each], bool)), name)
    except UnknownBurstError:
        _one_burst(rows, name)  # which fails too if the name is mistyped
        raise UnknownBurstError(f"no message had named {name or 'a burst'} by then") from None


def _one_burst(rows: Measurements, name: str) -> Measurements:
    """The merged row of the burst of that name, or of the only one."""
    if not len(rows) or (collated := collate(rows)).burst_of.max() < 0:
        raise UnknownBurstError(f"no message tells of {name or 'any burst'}")
    is_unnamed = rows.messages is None and not any(rows.names.tolist())
    bursts = (
        collated if is_unnamed or not name else collated.take(collated.rows_of(name))
    ).merged()
    if len(bursts) > 1:
        which = few_of(list(filter(None, bursts.names.tolist())))
        raise InputError(f"there are {len(bursts):,} bursts; choose one with --name: {which}")
    return replace(bursts, names=np.array([name])) if is_unnamed else bursts


def _with_own(
    burst: Measurements,
    typed: Measurement,
    photometry: Sequence[Any],
    columns: Columns | None,
    options: PhotometryOptions,
    notes: list[str],
) -> Measurements:
    """With the user's points beside its own, and the user's fields in place of its own."""
    own = Measurement(str(burst.names[0]), burst.given(0) | dict(typed.values))
    if sources := [each for each in photometry if not isinstance(each, list | tuple) or each]:
        own, said = add_photometry(own, *sources, columns=columns, options=options)
        notes += said
    points = Photometry.concatenate([each for each in (burst.points()[0], own.photometry) if each])
    values = {field: np.array([value]) for field, value in own.values.items()}
    trigger = own.values.get("trigger_time", nan)
    joined = replace(burst, names=np.array([own.name]), values=values)
    return joined.with_photometry([points.timed(trigger) if points else None])
