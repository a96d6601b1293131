"""Measurements: what one instrument or one message reports of one burst."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import nan
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Each, Floats, Indices, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BAT_BAND, BRIGHTNESS, DEFAULT_BAND, DEFAULT_WINDOW
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.physics.elementwise import given, missing, or_else, where

if TYPE_CHECKING:
    from grbz_infer.bursts.photometry import Photometry

Fit: TypeAlias = Literal["best", "band", "comp"]
Values: TypeAlias = Mapping[str, Each]
"""Burst fields and `marks` by name, with NaN or no entry for a missing one."""

_BAT_FULL_EMAX = 350.0  # keV; early circulars quote fluences up to it


class Fault(NamedTuple):
    """Why a row has no estimate."""

    status: str
    reason: str


Faults: TypeAlias = list[tuple[Each, Fault]]
"""Faults, each with the rows that it holds for. A row reports its first."""


class Measurement(NamedTuple):
    """One measurement, and anything that its reader found wrong with it."""

    name: str
    values: Mapping[str, float]
    fault: Fault | None = None
    photometry: "Photometry | None" = None


@dataclass
class Measurements:
    """Many measurements, with a column for each field that any of them has."""

    names: NDArray[np.str_]
    values: dict[str, NDArray[Any]]
    alternatives: dict[str, dict[str, NDArray[Any]]] = field(default_factory=dict)
    """Where a catalogue has several fits: what `band` and `comp` put in place of the best one."""
    faults: list[tuple[Mask, Fault]] = field(default_factory=list)
    """What the reader found wrong."""
    photometry: NDArray[np.object_] | None = None
    """A `Photometry` or None for each row, as `with_photometry` sets it."""
    aliases: NDArray[np.object_] | None = None
    """For each row, its other names or None."""
    messages: NDArray[np.object_] | None = None
    """For each row, the message that it was read from or None. Only the layers above look in."""

    def __post_init__(self) -> None:
        if not marks.DECLARED.issuperset(self.values):
            raise KeyError(f"{min(self.values.keys() - marks.DECLARED)} is no field or mark")

    def __len__(self) -> int:
        return len(self.names)

    @staticmethod
    def of(rows: Sequence[Measurement]) -> "Measurements":
        """Single measurements as a table."""
        columns = defaultdict[str, Floats](lambda: np.full(len(rows), nan))
        for index, row in enumerate(rows):  # most messages have few of the fields
            for name, value in row.values.items():
                columns[name][index] = value
        codes: dict[Fault | None, int] = {}
        code_of_row = np.array([codes.setdefault(row.fault, len(codes)) for row in rows])
        table = Measurements(
            np.array([row.name for row in rows], dtype=str),
            dict(sorted(columns.items())),
            faults=[(code_of_row == code, fault) for fault, code in codes.items() if fault],
        )
        return table.with_photometry([row.photometry for row in rows])

    def with_photometry(self, points: "Sequence[Photometry | None]") -> "Measurements":
        """The same rows, each with its entry in place of any photometry that it had."""
        counts = np.array([nan if each is None else len(each) or nan for each in points])
        values = {name: column for name, column in self.values.items() if name != marks.POINTS}
        if np.isnan(counts).all():
            return replace(self, values=values, photometry=None)
        return replace(self, values=values | {marks.POINTS: counts}, photometry=objects(points))

    def points(self) -> "list[Photometry | None]":
        """Each row's photometry."""
        return [None] * len(self) if self.photometry is None else self.photometry.tolist()

    def all_names(self) -> tuple[NDArray[np.str_], Indices]:
        """The names and the aliases, and the row of each."""
        if self.aliases is None:
            return self.names, np.arange(len(self))
        stated = [(own, row) for row, own in enumerate(self.aliases.tolist()) if own]
        names = np.array([name for aliases, _ in stated for name in aliases], dtype=str)
        rows = np.array([row for aliases, row in stated for _ in aliases], dtype=np.intp)
        return np.append(self.names, names), np.append(np.arange(len(self)), rows)

    def column(self, name: str) -> NDArray[np.float64]:
        """One field, as NaN if no row has it."""
        if name not in self.values:
            return np.full(len(self), nan)
        return self.values[name].astype(np.float64)

    def given(self, row: int) -> dict[str, float]:
        """The values that one row has."""
        return {name: float(each[row]) for name, each in self.values.items() if given(each[row])}

    def _objects(self) -> tuple[NDArray[np.object_] | None, ...]:
        return self.photometry, self.aliases, self.messages

    def with_fit(self, fit: Fit) -> "Measurements":
        """The same rows, with the catalogue's Band or Comptonized fit in place of its best."""
        return replace(self, values=self.values | self.alternatives.get(fit, {}))

    def take(self, rows: slice | Mask | Indices) -> "Measurements":
        """Some of the rows."""
        return Measurements(
            self.names[rows],
            {name: column[rows] for name, column in self.values.items()},
            {
                fit: {name: column[rows] for name, column in columns.items()}
                for fit, columns in self.alternatives.items()
            },
            [(mask[rows], fault) for mask, fault in self.faults],
            *(None if column is None else column[rows] for column in self._objects()),
        )

    @staticmethod
    def concatenate(parts: Sequence["Measurements"]) -> "Measurements":
        """Several tables, one after another."""
        if len(parts) == 1:
            return parts[0]

        def stacked(views: Sequence[Measurements], names: set[str]) -> dict[str, NDArray[Any]]:
            return {n: np.concatenate([view.column(n) for view in views]) for n in sorted(names)}

        joined = Measurements(
            np.concatenate([part.names for part in parts]),
            stacked(parts, {name for part in parts for name in part.values}),
        )
        for fit in ("band", "comp"):
            if names := {name for part in parts for name in part.alternatives.get(fit, ())}:
                joined.alternatives[fit] = stacked([part.with_fit(fit) for part in parts], names)
        rows_with: dict[Fault, Mask] = {}
        start = 0
        for part in parts:
            for mask, fault in part.faults:
                rows = rows_with.setdefault(fault, np.zeros(len(joined), bool))
                rows[start : start + len(part)] |= mask
            start += len(part)
        joined.faults = [(rows, fault) for fault, rows in rows_with.items()]
        joined.photometry, joined.aliases, joined.messages = (
            np.concatenate(
                [np.full(len(p), None) if c is None else c for p, c in zip(parts, own, strict=True)]
            )
            if any(column is not None for column in own)
            else None
            for own in zip(*(part._objects() for part in parts), strict=True)
        )
        return joined


def objects(entries: Sequence[Any]) -> NDArray[np.object_]:
    """A column of any objects, which numpy does not take apart."""
    return np.fromiter(entries, object, len(entries))


def energy_band(values: Values, brightness: str = "") -> tuple[Each, Each]:
    """The band of the row, or of its fluence or one of its fluxes, in keV."""
    emin = or_else(values["emin"], DEFAULT_BAND[0]) if "emin" in values else DEFAULT_BAND[0]
    emax = or_else(values["emax"], DEFAULT_BAND[1]) if "emax" in values else DEFAULT_BAND[1]
    if brightness and (own := marks.OWN_BAND[brightness])[0] in values:
        return or_else(values[own[0]], emin), or_else(values[own[1]], emax)
    return emin, emax


def peak_window(values: Values, flux: str) -> Each:
    """The timescale of one of the peak fluxes, in s."""
    of_row = or_else(values.get("peak_window", nan), DEFAULT_WINDOW)
    return or_else(values.get(marks.OWN_WINDOW[flux], nan), of_row)


def _is_bats(emin: Each, emax: Each) -> Each:
    return (emin == BAT_BAND[0]) & ((emax == BAT_BAND[1]) | (emax == _BAT_FULL_EMAX))


def _all_bands(values: Values, holds: Callable[[Each, Each], Each]) -> Each:
    if "emin" not in values:
        return False
    always = holds(*energy_band(values))
    for name in BRIGHTNESS:
        if marks.OWN_BAND[name][0] in values:
            always = always & (missing(values[name]) | holds(*energy_band(values, name)))
    return always


def is_bat_alone(values: Values) -> Each:
    """Whether the row's fluence and fluxes are all in one of BAT's bands."""
    return _all_bands(values, _is_bats)


def is_narrow_band(values: Values) -> Each:
    """Whether they are all in BAT's bands or in ones that end as low, such as ECLAIRs'."""
    return _all_bands(values, lambda emin, emax: _is_bats(emin, emax) | (emax <= BAT_BAND[1]))


def instrument_code(values: Values) -> Each:
    """Whose measurement a row is. An unnamed one in BAT's band is BAT's."""
    unnamed = where(is_bat_alone(values), CODE_OF["bat"], CODE_OF["gamma"])
    return or_else(values[marks.INSTRUMENT], unnamed) if marks.INSTRUMENT in values else unnamed


def has_any(values: Values, fields: Sequence[str]) -> Each:
    """Whether any of the fields is given."""
    found = False
    for name in fields:
        if name in values:
            found = found | given(values[name])
    return found
