"""Giving points to their bursts, and dates their trigger times."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise
from math import nan

import numpy as np

from grbz_infer.arrays import Floats, Indices
from grbz_infer.bursts.fields import SAME_REDSHIFT
from grbz_infer.bursts.known import aliases
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.names import name_kind, named_day, stated_names
from grbz_infer.bursts.photometry import LATEST, Photometry
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given, or_else
from grbz_infer.readers.photometry.options import PhotometryOptions
from grbz_infer.readers.photometry.table import PointTable
from grbz_infer.readers.photometry.timing import read_trigger
from grbz_infer.times import DAY, MINUTE

_FEW = 50  # bursts; among more, some name is always a digit away
_MOST_NOTES = 5
_STEM = re.compile(r"\d{6}|\d.*")
_FAR = 365 * DAY


def known_trigger(name: str, stated: Floats) -> float:
    """The MJD of a burst's trigger, from those that its rows state; NaN if it is not known."""
    del name  # no list of trigger times is shipped
    return float(np.fmin.reduce(stated, initial=nan))


class _Roll:
    """The rows of each burst, under each of its names."""

    def __init__(self, rows: Measurements) -> None:
        self.names: list[str] = rows.names.tolist()
        self.rows_of: dict[str, list[int]] = {}
        self.notes: list[str] = []
        self._usual = aliases()
        names, numbers = rows.all_names()
        for name, row in zip(names.tolist(), numbers.tolist(), strict=True):
            for key in self._keys(name):
                self.rows_of.setdefault(key, []).append(row)
        self._alike: dict[str, list[str]] = {}

    def _keys(self, name: str) -> list[str]:
        return [self._usual.get(bare, bare) for bare in stated_names(name)]

    def begin_table(self) -> None:
        """Names in one table are different bursts, so only earlier ones are compared."""
        self._alike = {}
        for key in self.rows_of:
            self._alike.setdefault(match[0] if (match := _STEM.search(key)) else key, []).append(
                key
            )

    def find(self, name: str, mentioned: str, is_only: bool) -> list[int]:
        """The rows of a name's points, which may be a new one. `is_only` in its table."""
        keys = self._keys(name)
        if not keys and (own := self._only_burst(mentioned)):
            return own
        if not keys:
            keys = self._keys(name := mentioned)
        own = [row for key in keys for row in self.rows_of.get(key, ())]
        if own:
            return sorted(set(own))
        if is_only and self.names and not self.rows_of and len(self.names) == 1:
            own, self.names[0] = [0], name
        elif not (self._alike and keys and (own := self._nearly(name, keys[0]))):
            own = [len(self.names)]
            self.names.append(name)
        for key in keys:
            self.rows_of[key] = own
        return own

    def _only_burst(self, mentioned: str) -> list[int]:
        """For points without a name, unless their title mentions another burst."""
        count = len(self.names)
        is_one = count == 1 or any(len(set(own)) == count for own in self.rows_of.values())
        if count and not is_one and not mentioned:
            raise InputError(
                "the photometry has no name, and there are several bursts; add a column name, or "
                "a first line such as '# name: GRB 310301A'"
            )
        is_another = mentioned and is_one and given(named_day(self.names[0]))
        return list(range(count)) if is_one and not is_another else []

    def _nearly(self, name: str, key: str) -> list[int]:
        """`GRB 310301` is `GRB 310301A` if that day has no other. Any other likeness is noted."""
        alike = self._alike.get(match[0] if (match := _STEM.search(key)) else key, [])
        if len(alike) == 1 and {key, alike[0]} == {key[:6], key[:6] + "A"} and name_kind(key):
            own = self.rows_of[alike[0]]
            self.notes.append(f"the photometry of {name!r} was given to {self.names[own[0]]!r}")
            return own
        if not alike and len(self._alike) <= _FEW and len(self.notes) < _MOST_NOTES:
            earlier = [each for keys in self._alike.values() for each in keys]
            alike = get_close_matches(key, earlier, 1, 0.8)
        if alike:
            self.notes.append(
                f"the photometry of {name!r} has a row of its own; if it is of "
                f"{self.names[self.rows_of[alike[0]][0]]!r}, give it that name"
            )
        return []


def _timed(
    table: PointTable, owners: list[list[int]], triggers: Floats, option: float, notes: list[str]
) -> Photometry:
    """The table's points with their times. The user's trigger time is added to `triggers`."""
    points, sizes = table.photometry, np.diff(table.edges)
    if not (is_dated := given(points.mjd) & np.isnan(points.time)).any():
        return points
    burst = np.repeat(np.arange(len(sizes)), sizes)
    found = np.full(len(sizes), nan)
    dated = np.flatnonzero(np.bincount(burst[is_dated])).tolist()
    found[dated] = [known_trigger(table.names[each], triggers[owners[each]]) for each in dated]
    otherwise = f"; or if its times are seconds, add {table.otherwise}" * bool(table.otherwise)
    if lacking := [each for each in dated if found[each] != found[each]]:
        if option != option or len({owners[each][0] for each in lacking}) > 1:
            of = f" of {table.names[lacking[0]]!r}" * bool(table.names[lacking[0]])
            remedy = "add --trigger-time T (an MJD, or UTC as 2031-03-01T12:00:05), or " * (
                len(lacking) == 1
            )
            raise InputError(
                f"{table.source}: the photometry{of} has dates, so it needs the burst's trigger "
                f"time; {remedy}give a table with the columns name and trigger_time{otherwise}"
            )
        found[lacking] = triggers[owners[lacking[0]]] = option
    elif (abs(found - option) * DAY > MINUTE).any():
        notes.append("--trigger-time was not used, as the burst has a trigger time of its own")
    points = points.timed(found[burst])
    if (abs(points.time[is_dated]) > _FAR).all():
        raise InputError(
            f"{table.source}: its dates are all over a year from the trigger time, MJD "
            f"{found[dated[0]]:.5f}; correct one of them{otherwise}"
        )
    return points


def _fill(
    values: dict[str, Floats], table: PointTable, owners: list[list[int]], count: int
) -> list[str]:
    """Add what a table says of its bursts, where their rows do not say it."""
    notes = []
    if table.fields:
        rows: Indices = np.array([row for own in owners for row in own], np.intp)
        burst = np.repeat(np.arange(len(owners)), [len(own) for own in owners])
    for field, stated in table.fields.items():
        column = values[field] = np.array(values.get(field, np.full(count, nan)), np.float64)
        if field == "redshift" and (abs(stated[burst] / column[rows] - 1) > SAME_REDSHIFT).any():
            notes.append("its redshift was not used where the burst has another")
        np.fmax.at(offered := np.full(count, nan), rows, stated[burst])
        values[field] = or_else(column, offered)
    return notes


def attach(
    rows: Measurements, tables: Sequence[PointTable], options: PhotometryOptions
) -> tuple[Measurements, list[str]]:
    """Give the points to the rows of the same name. Other names get new rows, at the end.

    Points without a name belong to the only burst that there is. Also returns the notes.
    """
    roll, notes = _Roll(rows), list[list[str]]()
    tables = sorted(tables, key=lambda table: table.names == [""])  # named ones say who is there
    owners: list[list[list[int]]] = []
    for table in tables:
        roll.begin_table()
        is_only = len(table.names) == 1
        try:
            named = zip(table.names, np.diff(table.edges).tolist(), strict=True)
            owners.append(
                [roll.find(name, table.mentioned, is_only) if n else [] for name, n in named]
            )
        except InputError as error:
            raise InputError(f"{table.source}: {error}") from error
        more = len(roll.notes) - _MOST_NOTES
        notes.append(
            table.notes + roll.notes[:_MOST_NOTES] + [f"so for {more:,} more"] * (more > 0)
        )
        roll.notes = []
    count = len(roll.names)
    added = Measurements(np.full(count - len(rows), ""), {})
    joined = replace(Measurements.concatenate([rows, added]), names=np.array(roll.names, str))
    for table, own, said in zip(tables, owners, notes, strict=True):
        said.extend(_fill(joined.values, table, own, count))
    option = nan if options.trigger_time is None else read_trigger(options.trigger_time)
    triggers, photometry = joined.column("trigger_time"), joined.points()
    for table, own, said in zip(tables, owners, notes, strict=True):
        points = _timed(table, own, triggers, option, said)
        for is_out, when in (
            (points.time <= 0, "at or before the trigger"),
            (points.time > LATEST, f"over {LATEST / DAY:g} days after the trigger"),
        ):
            if number := int(is_out.sum()):
                said.append(
                    f"{number:,} of its {len(points):,} points are {when}, and are not used"
                )
        for burst_rows, (start, end) in zip(own, pairwise(table.edges.tolist()), strict=True):
            part = points.take(slice(start, end))
            for row in burst_rows:
                earlier = photometry[row]
                photometry[row] = (
                    part if earlier is None else Photometry.concatenate([earlier, part])
                )
    if given(triggers).any():
        joined.values["trigger_time"] = triggers
    said = [f"{t.source}: {note}" for t, own in zip(tables, notes, strict=True) for note in own]
    return joined.with_photometry(photometry), said
