"""Which measurements are of one burst: by their names, or by their times and places."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Each, Floats, Indices, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.instruments import INSTRUMENTS
from grbz_infer.bursts.known import aliases
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.names import name_kind, named_day, stated_names
from grbz_infer.errors import UnknownBurstError
from grbz_infer.physics.elementwise import or_else
from grbz_infer.times import DAY

SAME_BURST_SECONDS = 300.0
"""Instruments trigger on different pulses of one burst."""

_SAME_PULSE_SECONDS = 10.0
_SIGMAS = 3.0
_SIGMAS_AT_90 = 2.146  # in two dimensions
_NEIGHBOURS = 8  # in time; more than the catalogues that one burst is in
_MANY_PAIRS = 100_000  # until there are so many, further neighbours are compared too
_ONE_DATES_BURST = 3600.0  # s; rows named by a date alone may be different bursts of that day
_MOST_SUGGESTED_FROM = 20_000
_OFFICIAL = frozenset({"gcn", "fermi"})


class Sightings(NamedTuple):
    """When and where something was seen: one, or an array of them."""

    time: Each
    """MJD."""
    ra: Each
    dec: Each
    error: Each
    """Of the position. All three are in degrees."""

    @staticmethod
    def of(rows: Measurements) -> "Sightings":
        """Those of some measurements."""
        # A stated error leaves out the systematic one, so it only ever widens the usual.
        errors = np.fmax(_usual_errors(rows), rows.column("position_err") / _SIGMAS_AT_90)
        return Sightings(rows.column("trigger_time"), rows.column("ra"), rows.column("dec"), errors)

    def take(self, rows: Indices) -> "Sightings":
        """Some of them."""
        return Sightings(*(values[rows] for values in self))


def _usual_errors(rows: Measurements) -> Floats:
    codes = or_else(rows.column(marks.INSTRUMENT), 0).astype(np.intp)
    return np.asarray(np.take([instrument.position_error for instrument in INSTRUMENTS], codes))


def position_errors(rows: Measurements) -> Floats:
    """In degrees at 90%: as stated, or else as is usual for the instrument."""
    return np.asarray(or_else(rows.column("position_err"), _SIGMAS_AT_90 * _usual_errors(rows)))


def seconds_apart(first: Sightings, second: Sightings) -> Each:
    """The gap in time between sightings of one burst, and infinity between any others.

    Two on one pulse are so seldom chance that the positions may be twice as far off, or absent.
    """
    gap = abs(first.time - second.time) * DAY
    ra, dec, other_ra, other_dec = map(np.radians, (*first[1:3], *second[1:3]))
    cosine = np.sin(dec) * np.sin(other_dec) + np.cos(dec) * np.cos(other_dec) * np.cos(
        ra - other_ra
    )
    sigmas = np.degrees(np.arccos(np.clip(cosine, -1, 1))) / np.hypot(first.error, second.error)
    on_one_pulse = (gap <= _SAME_PULSE_SECONDS) & ~(sigmas > 2 * _SIGMAS)
    return np.where(on_one_pulse | ((gap <= SAME_BURST_SECONDS) & (sigmas <= _SIGMAS)), gap, np.inf)


class _Groups:
    """Disjoint sets of rows, each known by its first."""

    def __init__(self, rows: int) -> None:
        self.parent = list(range(rows))

    def first(self, row: int) -> int:
        parent = self.parent
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    def join(self, one: int, other: int) -> None:
        first, second = sorted((self.first(one), self.first(other)))
        self.parent[second] = first

    def firsts(self) -> Indices:
        first = np.array(self.parent, dtype=np.intp)
        while not np.array_equal(first, above := first[first]):
            first = above
        return first


def _coincident(seen: Sightings) -> Iterator[tuple[int, int]]:
    """The pairs of rows whose times and places agree, the closest in time first."""
    order = np.argsort(seen.time, kind="stable")[: np.isfinite(seen.time).sum()]
    times = seen.time[order] * DAY
    found: list[list[Each]] = []
    compared = 0
    for step in count(1):
        near = np.flatnonzero(times[step:] - times[:-step] <= SAME_BURST_SECONDS)
        compared += len(near)
        if found and (not len(near) or (step > _NEIGHBOURS and compared > _MANY_PAIRS)):
            break
        one, other = order[near], order[near + step]
        gaps = seconds_apart(seen.take(one), seen.take(other))
        found.append([each[np.isfinite(gaps)] for each in (gaps, one, other)])
    gaps, one, other = (np.concatenate(parts) for parts in zip(*found, strict=True))
    closest = np.argsort(gaps, kind="stable")
    return zip(one[closest].tolist(), other[closest].tolist(), strict=True)


def identify(rows: Measurements, known_aliases: Mapping[str, str] | None = None) -> Indices:
    """A number for each row's burst, counting from 0 in order of appearance.

    `known_aliases` maps bare names to one name for their burst; by default, the shipped ones.
    """
    usual = aliases() if known_aliases is None else known_aliases
    seen, groups = Sightings.of(rows), _Groups(len(rows))
    seconds = (seen.time * DAY).tolist()
    stated = list(map(cache(stated_names), rows.names.tolist()))
    first_named: dict[str, int] = {}

    def namesake(row: int, bare: str) -> int:
        other = first_named.setdefault(usual.get(bare, bare), row)
        if other == row or seconds[row] != seconds[row]:
            return other
        longest = _ONE_DATES_BURST if name_kind(bare) == "date" else DAY
        return row if abs(seconds[row] - seconds[other]) > longest else other

    for row, names in enumerate(stated):
        if names and (other := namesake(row, names[0])) != row:
            groups.join(row, other)

    # An alias is weaker than a name: teams mistype them, and copy them from the last burst.
    claims = [(row, bare) for row, names in enumerate(stated) for bare in names[1:]]
    others, row_of = (each[len(rows) :].tolist() for each in rows.all_names())
    claims += [
        (r, bare) for r, name in zip(row_of, others, strict=True) for bare in stated_names(name)
    ]
    votes = Counter((groups.first(row), bare) for row, bare in claims)

    def weakness(claim: tuple[int, str]) -> tuple[bool, int, int]:
        row, bare = claim
        days = {named_day(name.removeprefix("EP")[:6]) for name in (*stated[row][:1], bare)}
        is_of_another_day = len({day for day in days if day == day}) > 1
        return is_of_another_day, -votes[groups.first(row), bare], row

    pairs = [(row, namesake(row, bare)) for row, bare in sorted(claims, key=weakness)]
    if pairs := [*_coincident(seen), *pairs]:
        _join_unless_named_apart(
            groups,
            pairs,
            stated,
            or_else(rows.column(marks.CATALOGUE), 0),
            len(pairs) - len(claims),
        )
    firsts = groups.firsts()
    numbers: Indices = (np.cumsum(firsts == np.arange(len(rows))) - 1)[firsts]
    return numbers


def _join_unless_named_apart(
    groups: _Groups,
    pairs: Sequence[tuple[int, int]],
    stated: Sequence[Sequence[str]],
    catalogues: Floats,
    coincidences: int,
) -> None:
    """GCN and Fermi each give a burst one name, so two of either kind are two bursts.

    So are two of one catalogue's own, if they only coincide, as the first pairs do.
    """
    held: dict[int, dict[object, str]] = {}
    firsts = groups.firsts()
    for row in np.flatnonzero(np.isin(firsts, firsts[np.ravel(pairs)])).tolist():
        for bare in reversed(stated[row]):
            kind = name_kind(bare)
            namer = kind if kind in _OFFICIAL else (kind, catalogues[row])
            held.setdefault(int(firsts[row]), {})[namer] = bare
    for place, (one, other) in enumerate(pairs):
        if (one := groups.first(one)) != (other := groups.first(other)):
            ours, theirs = held.get(one, {}), held.get(other, {})
            namers = ours.keys() & theirs.keys()
            namers = namers if place < coincidences else namers & _OFFICIAL
            if all(ours[namer] == theirs[namer] for namer in namers):
                groups.join(one, other)
                held[groups.first(one)] = ours | theirs


def name_keys_of(name: str) -> set[str]:
    """What a name is matched by: the same for each of a burst's known names."""
    usual = aliases()
    return {usual.get(bare, bare) for bare in stated_names(name)}


def rows_named(names: NDArray[np.str_], wanted: str) -> Mask:
    """Which rows have the name or one of its known aliases. A miss suggests the nearest."""
    usual, sought, texts = aliases(), name_keys_of(wanted), names.tolist()
    found = np.array([not sought.isdisjoint(name_keys_of(name)) for name in texts], dtype=bool)
    if found.any():
        return found
    shown = {
        bare: name for name in islice(texts, _MOST_SUGGESTED_FROM) for bare in stated_names(name)
    }
    shown |= {
        usual[bare]: f"GRB {usual[bare]}"
        for bare in shown.keys() & usual.keys()
        if usual[bare] not in shown
    }
    bare = "".join(stated_names(wanted)[:1])
    same_day = sorted(name for name in shown if name_kind(name) and name[:6] == bare[:6])
    nearest = sorted(same_day, key=len)[:3] or get_close_matches(bare, shown, n=3)
    hint = f"; the nearest: {', '.join(dict.fromkeys(shown[name] for name in nearest))}"
    raise UnknownBurstError(f"no burst is named {wanted!r}{hint * bool(nearest)}")
