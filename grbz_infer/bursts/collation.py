"""Sorting rows into bursts, with what messages correct in each other put right.

A file that is merged and the tracker both come through here, so they give the same answer.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from math import inf, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts import corrections
from grbz_infer.bursts.corrections import Claim
from grbz_infer.bursts.identity import identify, rows_named
from grbz_infer.bursts.instruments import INSTRUMENTS
from grbz_infer.bursts.measurements import Fault, Measurements
from grbz_infer.bursts.merging import merge
from grbz_infer.bursts.names import bare_name, name_kind
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.bursts.reported_points import as_photometry, usable_points
from grbz_infer.bursts.reports import Point, Report
from grbz_infer.physics.elementwise import Indices, Mask, or_else

_NOT_MEASURED = frozenset({"instrument", "points", "circular"})
_NAME_KINDS = ("gcn", "date", "transient", "fermi", None)
"""The best first."""


class Collated(NamedTuple):
    """Rows, and their bursts."""

    rows: Measurements
    """In their first order. A message's has its burst's names, and only what still counts."""
    burst_of: Indices
    """In order of appearance; -1 for a replaced version, and for a circular about no burst."""
    order: Indices
    """The bursts' rows, in an order that does not depend on that of the messages."""

    def merged(self) -> Measurements:
        """A row for each burst."""
        if self.rows.reports is not None:
            return merge(self.rows.take(self.order), self.burst_of[self.order])
        is_each_alone = self.burst_of.max(initial=-1) + 1 == len(self.rows)
        return self.rows if is_each_alone else merge(self.rows, self.burst_of)


def measures_something(values: Mapping[str, float], report: Report) -> bool:
    """Whether a message gives any value or point."""
    return bool(report.points) or not _NOT_MEASURED.issuperset(values)


def circulars_used(rows: Measurements, own: Mask) -> tuple[float, ...]:
    """The numbers of the circulars that count among some collated rows."""
    numbers = sorted(number for number in rows.column("circular")[own].tolist() if number == number)
    return tuple(int(number) if number.is_integer() else number for number in numbers)


def collate(rows: Measurements, known_aliases: Mapping[str, str] | None = None) -> Collated:
    """Number each row's burst. `known_aliases` is as for `identify`."""
    if rows.reports is None:
        return Collated(rows, identify(rows, known_aliases), np.arange(len(rows)))
    every = _claims(rows, rows.reports)
    claims = sorted(corrections.latest_versions(every), key=_oldest_first)
    doubtful = corrections.correct_names(claims)
    claims = _about_bursts(claims, rows)
    others = np.flatnonzero([report is None for report in rows.reports])
    order = np.concatenate([others, [claim.row for claim in claims]]).astype(np.intp)
    renamed = _rewritten(rows, [claim for claim in claims if claim.name != rows.names[claim.row]])
    burst_of = np.full(len(rows), -1)
    burst_of[order] = identify(renamed.take(order), known_aliases)

    for claim in doubtful:
        claim.withdraw()
    claims_of = defaultdict(list)
    for claim in claims:
        claims_of[int(burst_of[claim.row])].append(claim)
    catalogued = np.full(len(rows), nan)
    np.fmin.at(catalogued, burst_of[others], rows.column("trigger_time")[others])
    for burst, own in claims_of.items():
        _settle(own, float(catalogued[burst]))
    settled = _with_faults(_rewritten(_with_points(rows, claims), claims), claims)
    return Collated(settled, _by_appearance(burst_of), order)


def rows_of_burst(collated: Collated, name: str) -> Mask:
    """Which rows are of the burst that has this among its names."""
    burst_of, (names, row_of) = collated.burst_of, collated.rows.all_names()
    is_used = burst_of[row_of] >= 0
    return np.isin(burst_of, burst_of[row_of[is_used][rows_named(names[is_used], name)]])


def _claims(rows: Measurements, reports: NDArray[np.object_]) -> list[Claim]:
    pairs = enumerate(zip(rows.names.tolist(), reports.tolist(), strict=True))
    claims = {row: Claim(row, name, {}, report) for row, (name, report) in pairs if report}
    names = [name for name in rows.values if name != "points"]
    table = np.array([rows.values[name] for name in names], float).reshape(len(names), len(rows))
    columns, places = np.nonzero(table == table)
    for column, row, value in zip(
        columns.tolist(), places.tolist(), table[columns, places].tolist(), strict=True
    ):
        if row in claims:
            claims[row].values[names[column]] = value
    return list(claims.values())


def _oldest_first(claim: Claim) -> tuple[float, str]:
    report = claim.report
    content = (claim.name, sorted(claim.values.items()), report)
    return report.rank, repr(content) if report.circular_id is None else ""


def _about_bursts(claims: list[Claim], rows: Measurements) -> list[Claim]:
    """Without the circulars that neither name nor measure one, unless there is nothing else."""
    is_skipped = np.zeros(len(rows), bool)
    for holds, fault in rows.faults:
        is_skipped |= holds & (fault.status == "skipped")
    kept = [
        claim
        for claim in claims
        if claim.name
        or claim.report.aliases
        or measures_something(claim.values, claim.report)
        or not is_skipped[claim.row]
    ]
    return kept or claims


def _settle(claims: Sequence[Claim], catalogued_trigger: float) -> None:
    """Correct one burst's claims, time their points, and give them the burst's names."""
    name, aliases = _names(claims)
    had_something = [measures_something(claim.values, claim.report) for claim in claims]
    corrections.correct_values(claims)
    if any(had_something) and not any(measures_something(c.values, c.report) for c in claims):
        for claim in claims:
            claim.fault = claim.fault or corrections.WITHDRAWN
    trigger = or_else(_settle_trigger(claims), catalogued_trigger)
    points: Sequence[Sequence[Point]] = [()] * len(claims)
    if any(claim.report.points for claim in claims):
        points = usable_points([claim.report for claim in claims], trigger)
    for claim, own in zip(claims, points, strict=True):
        before = claim.report
        claim.name = name
        claim.report = Report(
            aliases=aliases, points=tuple(own), points_in_row=before.points_in_row
        )
        if before.circular_id is not None and measures_something(claim.values, claim.report):
            claim.values["circular"] = before.circular_id


def _settle_trigger(claims: Sequence[Claim]) -> float:
    """Observers count from the trigger of the instrument that gave them the position."""
    timed = [claim for claim in claims if "trigger_time" in claim.values]

    def error(claim: Claim) -> float:
        own = INSTRUMENTS[int(claim.values.get("instrument", 0))].position_error
        return own if "ra" in claim.values else inf

    trigger = min(timed, key=error).values["trigger_time"] if timed else nan
    for claim in timed:
        claim.values["trigger_time"] = trigger
    return trigger


def _names(claims: Sequence[Claim]) -> tuple[str, tuple[str, ...]]:
    """The burst's best name, and all its names. One that is only mentioned comes last."""
    rank: dict[str, tuple[bool, int, float]] = {}
    for place, claim in enumerate(claims):
        report = claim.report
        tells = bool(report.aliases) or report.corrects or measures_something(claim.values, report)
        for name in filter(None, (claim.name, *report.aliases)):
            if name not in rank or (tells and rank[name][0]):
                rank[name] = (not tells, _NAME_KINDS.index(_kind(name)), place if tells else inf)
    names = sorted(rank, key=rank.__getitem__)
    return "".join(names[:1]), tuple(names[1:])


def _kind(name: str) -> str | None:
    bare = bare_name(name)
    return "transient" if bare[:2] == "EP" and name_kind(bare[2:]) else name_kind(bare)


def _rewritten(rows: Measurements, claims: Sequence[Claim]) -> Measurements:
    """The rows, with these claims' names, values and reports."""
    if not claims or rows.reports is None:
        return rows
    names, reports = rows.names.tolist(), rows.reports.copy()
    columns = {name: index for index, name in enumerate({*rows.values, "circular"})}
    table = np.array([rows.column(name) for name in columns])
    table[:, [claim.row for claim in claims]] = nan
    for claim in claims:
        names[claim.row], reports[claim.row] = claim.name, claim.report
        for name, value in claim.values.items():
            table[columns[name], claim.row] = value
    values = {name: table[index] for name, index in sorted(columns.items())}
    if "points" in values:
        values["points"] = rows.values["points"]
    return replace(rows, names=np.array(names, dtype=str), values=values, reports=reports)


def _with_points(rows: Measurements, claims: Sequence[Claim]) -> Measurements:
    """The rows, with the claims' points. A table's are in each row of a burst, and count once."""
    photometry = rows.points()
    tables: dict[tuple[str, str], int] = {}
    for claim in claims:
        parts = [as_photometry(claim.report.points)] if claim.report.points else []
        if (held := photometry[claim.row]) and len(held) > claim.report.points_in_row:
            shared = held.take(slice(claim.report.points_in_row, None))
            content = repr([getattr(shared, each.name).tolist() for each in fields(shared)])
            if tables.setdefault((claim.name, content), claim.row) == claim.row:
                parts.append(shared)
        photometry[claim.row] = Photometry.concatenate(parts) if parts else None
        claim.report = claim.report._replace(points_in_row=len(claim.report.points))
    return rows.with_photometry(photometry)


def _with_faults(rows: Measurements, claims: Sequence[Claim]) -> Measurements:
    """A message that was skipped as too little by itself may complete the others."""
    is_evidence = np.zeros(len(rows), bool)
    withdrawn: dict[Fault, Mask] = defaultdict(lambda: np.zeros(len(rows), bool))
    for claim in claims:
        is_evidence[claim.row] = measures_something(claim.values, claim.report)
        if claim.fault:
            withdrawn[claim.fault][claim.row] = True
    faults = [
        (holds & ~is_evidence if fault.status == "skipped" else holds, fault)
        for holds, fault in rows.faults
    ]
    return replace(rows, faults=[*((holds, fault) for fault, holds in withdrawn.items()), *faults])


def _by_appearance(burst_of: Indices) -> Indices:
    _, first = np.unique(burst_of[burst_of >= 0], return_index=True)
    numbers: Indices = np.append(first.argsort().argsort(), -1)[burst_of]
    return numbers
