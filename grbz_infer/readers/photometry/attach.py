"""Giving points to their bursts, and dates their trigger times."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice
from math import isfinite, nan
from typing import TypeAlias

import numpy as np

from grbz_infer.arrays import Floats, Mask
from grbz_infer.bursts.fields import POSITION, SAME_REDSHIFT
from grbz_infer.bursts.known import aliases
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.names import name_kind, named_day, sole_names, stated_names
from grbz_infer.bursts.photometry import LATEST, Photometry
from grbz_infer.bursts.register import places_of
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given, or_else
from grbz_infer.readers.photometry.options import PhotometryOptions
from grbz_infer.readers.photometry.table import PointTable
from grbz_infer.readers.photometry.timing import read_trigger
from grbz_infer.readers.tables.cells import is_missing
from grbz_infer.times import DAY, MINUTE, moment_of

_FEW = 50  # bursts; among more, some name is always a digit away
_MOST_NOTES = 5
_STEM = re.compile(r"\d{6}|\d.*")
_FAR = 365 * DAY
_WIDEST = 0.5  # degrees; a coarser position says little of the dust in front of the burst


Rows: TypeAlias = tuple[int, ...]
"""Those of one burst."""


def _stem(key: str) -> str:
    """A name's date, or what follows its prefix."""
    return match[0] if (match := _STEM.search(key)) else key


class _Roll:
    """The rows of each burst, under each of its names."""

    def __init__(self, rows: Measurements) -> None:
        self.names: list[str] = rows.names.tolist()
        self.notes: list[str] = []
        self._usual = aliases()
        self._earlier = 0
        self._alike: dict[str, list[str]] = {}
        found: dict[str, list[int]] = {}
        names, numbers = rows.all_names()
        for name, row in zip(names.tolist(), numbers.tolist(), strict=True):
            for bare in stated_names(name):
                found.setdefault(self._usual.get(bare, bare), []).append(row)
        self.rows_of = {key: tuple(dict.fromkeys(own)) for key, own in found.items()}

    def find_all(self, table: PointTable) -> list[Rows]:
        """The rows of each of a table's names. A name that has no points has none."""
        if len(table.names) == len(self.names) == 1 and table.edges[-1] and not self.rows_of:
            self.names[0] = table.names[0] or self.names[0] or table.mentioned
            keys = (self._usual.get(bare, bare) for bare in stated_names(self.names[0]))
            self.rows_of = dict.fromkeys(keys, (0,))
            return [(0,)]
        self._earlier, self._alike = len(self.rows_of), {}
        if not self.names and np.diff(table.edges).all() and (bare := sole_names(table.names)):
            # With no other input, each name is a burst, unless two of them are the same.
            owners: list[Rows] = list(zip(range(len(bare))))
            rows_of = dict(zip(map(self._usual.get, bare, bare), owners, strict=True))
            if len(rows_of) == len(bare):
                self.names, self.rows_of = list(table.names), rows_of
                return owners
        named = list(zip(table.names, np.diff(table.edges).tolist(), strict=True))
        owners = [
            self._find(name, "") if size and not is_missing(name) else () for name, size in named
        ]
        # Only now is it known whether there is one burst, to which points without a name may go.
        return [
            own or (self._find(name, table.mentioned) if size else ())
            for own, (name, size) in zip(owners, named, strict=True)
        ]

    def _find(self, name: str, mentioned: str) -> Rows:
        """A name that is new gets a new row."""
        keys = stated_names(name)
        own: Rows = ()
        if not keys:
            if only := self._only_burst(mentioned):
                return only
            keys = stated_names(name := mentioned)
        for place, bare in enumerate(keys):
            keys[place] = key = self._usual.get(bare, bare)
            own += self.rows_of.get(key, ())
        if own:
            return own if len(keys) == 1 else tuple(dict.fromkeys(own))
        if not (self._earlier and keys and (own := self._nearly(name, keys[0]))):
            own = (len(self.names),)
            self.names.append(name)
        for key in keys:
            self.rows_of[key] = own
        return own

    def _only_burst(self, mentioned: str) -> Rows:
        """For points without a name, unless their title mentions another burst."""
        count = len(self.names)
        is_one = count == 1 or any(len(set(own)) == count for own in self.rows_of.values())
        if count and not is_one and not mentioned:
            raise InputError(
                "some points have no name, and there are several bursts; fill in a column name, or "
                "add a first line such as '# name: GRB 310301A'"
            )
        is_another = mentioned and is_one and given(named_day(self.names[0]))
        return tuple(range(count)) if is_one and not is_another else ()

    def _nearly(self, name: str, key: str) -> Rows:
        """`GRB 310301` is `GRB 310301A` if that day has no other. Any other likeness is noted."""
        if not self._alike:  # names in one table are different bursts, however alike
            for each in islice(self.rows_of, self._earlier):
                self._alike.setdefault(_stem(each), []).append(each)
        alike = self._alike.get(_stem(key), [])
        if len(alike) == 1 and {key, alike[0]} == {key[:6], key[:6] + "A"} and name_kind(key):
            own = self.rows_of[alike[0]]
            self.notes.append(f"the photometry of {name!r} was given to {self.names[own[0]]!r}")
            return own
        if not alike and self._earlier <= _FEW and len(self.notes) < _MOST_NOTES:
            alike = get_close_matches(key, islice(self.rows_of, self._earlier), 1, 0.8)
        if alike:
            self.notes.append(
                f"the photometry of {name!r} has a row of its own; if it is of "
                f"{self.names[self.rows_of[alike[0]][0]]!r}, give it that name"
            )
        return ()


def _timed(
    table: PointTable,
    owners: list[Rows],
    triggers: Floats,
    listed: Floats,
    option: float,
    notes: list[str],
) -> Photometry:
    """The table's points with their times. Any trigger time that it takes is added to `triggers`.

    A row's own comes first, then the user's `option` for one burst, and then the `listed` one.
    """
    points, sizes = table.photometry, np.diff(table.edges)
    if not (is_dated := given(points.mjd) & np.isnan(points.time)).any():
        return points
    burst = np.repeat(np.arange(len(sizes)), sizes)
    found = np.full(len(sizes), nan)
    dated = np.flatnonzero(np.bincount(burst[is_dated])).tolist()
    stated = triggers.tolist()
    found[dated] = [
        min(filter(isfinite, map(stated.__getitem__, owners[each])), default=nan) for each in dated
    ]
    lacking = [each for each in dated if found[each] != found[each]]
    if option != option or len({owners[each][0] for each in lacking}) > 1:
        for each in (known := [each for each in lacking if listed[owners[each][0]] > 0]):
            found[each] = triggers[list(owners[each])] = listed[owners[each][0]]
        if known:
            first = f" ({moment_of(found[known[0]]):%Y-%m-%d %H:%M:%S} UTC)" * (len(known) == 1)
            notes.append(f"its dates count from the trigger time in the table of bursts{first}")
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
        found[lacking] = triggers[list(owners[lacking[0]])] = option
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
    values: dict[str, Floats], table: PointTable, owners: list[Rows], count: int
) -> list[str]:
    """Add what a table says of its bursts, where their rows do not say it."""
    if not table.fields:
        return []
    notes, rows = [], np.array([row for own in owners for row in own], np.intp)
    burst = np.repeat(np.arange(len(owners)), [len(own) for own in owners])
    for field, stated in table.fields.items():
        column = values[field] = np.array(values.get(field, np.full(count, nan)), np.float64)
        if field == "redshift" and (abs(stated[burst] / column[rows] - 1) > SAME_REDSHIFT).any():
            notes.append("its redshift was not used where the burst has another")
        np.fmax.at(offered := np.full(count, nan), rows, stated[burst])
        values[field] = or_else(column, offered)
    return notes


def _place(rows: Measurements, listed: dict[str, Floats], wanted: Mask) -> int:
    """Give past bursts the positions that they lack, for the Galaxy's dust. Returns how many."""
    is_lacking = np.isnan(rows.column("ra")) & np.isnan(rows.column("dec"))
    if (is_taken := wanted & is_lacking & (listed["position_err"] < _WIDEST)).any():
        for field in POSITION:
            rows.values[field] = np.where(is_taken, listed[field], rows.column(field))
    return int((is_taken & np.isnan(rows.column("ebv"))).sum())


def attach(
    rows: Measurements, tables: Sequence[PointTable], options: PhotometryOptions
) -> tuple[Measurements, list[str]]:
    """Give the points to the rows of the same name. Other names get new rows, at the end.

    Points without a name belong to the only burst that there is. Also returns the notes.
    """
    roll, notes = _Roll(rows), list[list[str]]()
    tables = sorted(tables, key=lambda table: table.names == [""])  # named ones say who is there
    owners: list[list[Rows]] = []
    for table in tables:
        try:
            owners.append(roll.find_all(table))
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
    listed = places_of(roll.names)
    for table, own, said in zip(tables, owners, notes, strict=True):
        points = _timed(table, own, triggers, listed["trigger_time"], option, said)
        for is_out, when in (
            (points.time <= 0, "at or before the trigger"),
            (
                (points.time > LATEST) & (not options.uses_late),
                f"over {LATEST / DAY:g} days after the trigger",
            ),
        ):
            if number := int(is_out.sum()):
                said.append(
                    f"{number:,} of its {len(points):,} points are {when}, and are not used"
                )
        for burst_rows, part in zip(own, points.split(table.edges.tolist()), strict=True):
            for row in burst_rows:
                earlier = photometry[row]
                photometry[row] = (
                    part if earlier is None else Photometry.concatenate([earlier, part])
                )
    has_new = np.array(
        [now is not was for now, was in zip(photometry, joined.points(), strict=True)], bool
    )
    if placed := _place(joined, listed, has_new):
        whose = "the burst's position is" if placed == 1 else f"{placed:,} bursts' positions are"
        notes[0].append(f"{whose} from the table of bursts")
    if option != option:
        triggers = np.where(has_new, or_else(triggers, listed["trigger_time"]), triggers)
    if given(triggers).any():
        joined.values["trigger_time"] = triggers
    said = [f"{t.source}: {note}" for t, own in zip(tables, notes, strict=True) for note in own]
    return joined.with_photometry(photometry), said
