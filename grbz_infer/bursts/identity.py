"""Which measurements are of one burst: by their names, or by their times and places."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.instruments import INSTRUMENTS
from grbz_infer.bursts.known import aliases
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.names import name_kind, stated_names
from grbz_infer.errors import UnknownBurstError
from grbz_infer.physics.elementwise import Each, Indices, Mask, or_else

SECONDS_A_DAY = 86_400.0
SAME_BURST_SECONDS = 300.0
"""Instruments trigger on different pulses of one burst."""

_SAME_PULSE_SECONDS = 10.0
_SIGMAS = 3.0
_NEIGHBOURS = 8  # in time; more than the catalogues that one burst is in
_ONE_DATES_BURST = 3600.0  # s; rows named by a date alone may be different bursts of that day
_MOST_SUGGESTED_FROM = 20_000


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
        codes = or_else(rows.column("instrument"), 0).astype(np.intp)
        errors = np.take([instrument.position_error for instrument in INSTRUMENTS], codes)
        return Sightings(rows.column("trigger_time"), rows.column("ra"), rows.column("dec"), errors)

    def take(self, rows: Indices) -> "Sightings":
        """Some of them."""
        return Sightings(*(values[rows] for values in self))


def seconds_apart(first: Sightings, second: Sightings) -> Each:
    """The gap in time between sightings of one burst, and infinity between any others.

    Two on one pulse are so seldom chance that the positions may be twice as far off, or absent.
    """
    gap = abs(first.time - second.time) * SECONDS_A_DAY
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
    times = seen.time[order] * SECONDS_A_DAY
    found: list[list[Each]] = []
    for step in range(1, _NEIGHBOURS + 1):
        near = np.flatnonzero(times[step:] - times[:-step] <= SAME_BURST_SECONDS)
        if found and not len(near):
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
    seen, names = Sightings.of(rows), rows.names.tolist()
    seconds = (seen.time * SECONDS_A_DAY).tolist()
    groups = _Groups(len(rows))
    first_named: dict[str, int] = {}

    def namesakes(named: Iterable[tuple[int, str]]) -> Iterator[tuple[int, int]]:
        for row, name in named:
            for bare in stated_names(name):
                if (other := first_named.setdefault(usual.get(bare, bare), row)) != row:
                    longest = _ONE_DATES_BURST if name_kind(bare) == "date" else SECONDS_A_DAY
                    if not abs(seconds[row] - seconds[other]) > longest:
                        yield row, other

    for row, other in namesakes(enumerate(names)):
        groups.join(row, other)

    # A message's alias is weaker than its name: teams copy trigger numbers from the last burst.
    stated, row_of = (each[len(rows) :].tolist() for each in rows.all_names())
    if pairs := [*_coincident(seen), *namesakes(zip(row_of, stated, strict=True))]:
        # GCN and Fermi each give a burst one name, so two of either kind are two bursts.
        official: dict[int, dict[str, str]] = {}
        firsts = groups.firsts()
        for row in np.flatnonzero(np.isin(firsts, firsts[np.ravel(pairs)])).tolist():
            for bare in stated_names(names[row]):
                if (kind := name_kind(bare)) in ("gcn", "fermi"):
                    official.setdefault(int(firsts[row]), {})[str(kind)] = bare
        for one, other in pairs:
            ours, theirs = (official.get(groups.first(row), {}) for row in (one, other))
            if all(ours[kind] == theirs[kind] for kind in ours.keys() & theirs.keys()):
                groups.join(one, other)
                official[groups.first(one)] = ours | theirs
    firsts = groups.firsts()
    numbers: Indices = (np.cumsum(firsts == np.arange(len(rows))) - 1)[firsts]
    return numbers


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
