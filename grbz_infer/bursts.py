"""A table of bursts in the package's own fields, and the checks on their values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import nan
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grbz_infer.elementwise import Each, Indices, Mask, any_of, given, missing, or_else, where
from grbz_infer.fields import DEFAULT_BAND, FIELDS, SHORT_T90, SPECTRUM

Fit: TypeAlias = Literal["best", "band", "comp"]
Values: TypeAlias = Mapping[str, Each]
"""Burst fields by name, with NaN or no entry for a missing one.

A reader may add marks, as 1.0 for yes: `distrusted` and `peak_distrusted` where that fit's Epeak
was held fixed, `converted` where a value came from another convention, and `quoted_redshift` where
the redshift is a first report, which may have been superseded.
"""

_BELIEVABLE_EPEAK = (1.0, 1e4)
# An index near zero is no worse measured for that, so these errors are absolute.
_LOOSEST_ALPHA, _LOOSEST_BETA = 0.5, 1.0


class Fault(NamedTuple):
    """Why a row has no estimate."""

    status: str
    reason: str


Faults: TypeAlias = list[tuple[Each, Fault]]
"""Faults, each with the rows that it holds for. A row reports its first."""

SHORT = Fault("short", f"t90 is {SHORT_T90:g} s or less, and the models know only long bursts")


@dataclass
class Bursts:
    """Many bursts, a column for each field that any of them has."""

    names: NDArray[np.str_]
    values: dict[str, NDArray[Any]]
    fits: dict[str, dict[str, NDArray[Any]]] = field(default_factory=dict)
    """Where a catalogue has several fits: what `band` and `comp` put in place of the best one."""
    faults: list[tuple[Mask, Fault]] = field(default_factory=list)
    """What the reader found wrong."""

    def __len__(self) -> int:
        return len(self.names)

    def column(self, name: str) -> NDArray[np.float64]:
        """One field, as NaN if no burst has it."""
        if name not in self.values:
            return np.full(len(self), nan)
        return self.values[name].astype(np.float64)

    def with_fit(self, fit: Fit) -> "Bursts":
        """The same bursts, with the catalogue's Band or Comptonized fit in place of its best."""
        return replace(self, values=self.values | self.fits.get(fit, {}))

    def take(self, rows: slice | Mask | Indices) -> "Bursts":
        """Some of the rows."""
        return Bursts(
            self.names[rows],
            {name: column[rows] for name, column in self.values.items()},
            {
                fit: {name: column[rows] for name, column in columns.items()}
                for fit, columns in self.fits.items()
            },
            [(mask[rows], fault) for mask, fault in self.faults],
        )

    @staticmethod
    def concatenate(parts: Sequence["Bursts"]) -> "Bursts":
        """Several tables, one after another."""
        if len(parts) == 1:
            return parts[0]

        def stacked(views: Sequence[Bursts], names: set[str]) -> dict[str, NDArray[Any]]:
            return {n: np.concatenate([view.column(n) for view in views]) for n in sorted(names)}

        joined = Bursts(
            np.concatenate([part.names for part in parts]),
            stacked(parts, {name for part in parts for name in part.values}),
        )
        for fit in ("band", "comp"):
            if names := {name for part in parts for name in part.fits.get(fit, ())}:
                joined.fits[fit] = stacked([part.with_fit(fit) for part in parts], names)
        rows_with: dict[Fault, Mask] = {}
        start = 0
        for part in parts:
            for mask, fault in part.faults:
                rows = rows_with.setdefault(fault, np.zeros(len(joined), bool))
                rows[start : start + len(part)] |= mask
            start += len(part)
        joined.faults = [(rows, fault) for fault, rows in rows_with.items()]
        return joined


def _out_of_range(name: str) -> Fault:
    low, high = FIELDS[name].valid
    if name.endswith("_err"):
        return Fault("invalid_input", f"{name} must be finite and not negative")
    bounds = f"between {low:g} and {high:g} {FIELDS[name].unit}".strip()
    return Fault("invalid_input", f"{name} must be {bounds}")


_RANGE_CHECKS = {name: (*field.valid, _out_of_range(name)) for name, field in FIELDS.items()}


def unreadable(name: str) -> Fault:
    """The fault of a field that holds something other than a number."""
    return Fault("invalid_input", f"{name} is not a number")


def energy_band(values: Values) -> tuple[Each, Each]:
    """The band of the fluence and fluxes, in keV."""
    return (
        or_else(values.get("emin", nan), DEFAULT_BAND[0]),
        or_else(values.get("emax", nan), DEFAULT_BAND[1]),
    )


def invalid_values(values: Values) -> Iterator[tuple[Each, Fault]]:
    """The faults of values that no burst can have."""
    for name in sorted(values.keys() & _RANGE_CHECKS.keys()):
        low, high, fault = _RANGE_CHECKS[name]
        if any_of(outside := (values[name] <= low) | (values[name] >= high)):
            yield outside, fault
    emin, emax = energy_band(values)
    if any_of(reversed_band := emin >= emax):
        yield reversed_band, Fault("invalid_input", "emin must be below emax")


def value_faults(values: Values) -> Iterator[tuple[Each, Fault]]:
    """The faults that hold whichever model is asked."""
    t90 = values.get("t90", nan)
    if any_of(short := (t90 > 0) & (t90 <= SHORT_T90)):
        yield short, SHORT
    yield from invalid_values(values)


def has_loose_tail(values: Values, prefix: str = "") -> Each:
    """Whether a Band fit leaves beta unmeasured."""
    return values.get(prefix + "beta_err", nan) > _LOOSEST_BETA


def measured_shape(values: Values, prefix: str = "") -> tuple[Each, Each, Each]:
    """alpha, beta and Epeak. Without a measured beta, a Band fit is read as a Comptonized one."""
    return (
        values.get(prefix + "alpha", nan),
        where(has_loose_tail(values, prefix), nan, values.get(prefix + "beta", nan)),
        values.get(prefix + "epeak", nan),
    )


def is_poor_fit(values: Values, prefix: str = "") -> Each:
    """Whether the time-integrated fit (or, with `peak_`, the peak fit) gives no believable Epeak.

    It does not if it is a plain power law, if it has no peak, or if alpha or Epeak is loose.
    """
    alpha, beta, epeak = measured_shape(values, prefix)
    return (
        (given(alpha) & missing(epeak))
        | (values.get(prefix + "distrusted", nan) > 0)
        | (alpha <= -2)
        | (beta >= -2)
        | (epeak < _BELIEVABLE_EPEAK[0])
        | (epeak > _BELIEVABLE_EPEAK[1])
        | (values.get(prefix + "alpha_err", nan) > _LOOSEST_ALPHA)
        | (values.get(prefix + "epeak_err", nan) > epeak)
    )


def fails_papers_cuts(values: Values, prefix: str = "") -> Each:
    """Section 2 of Aldowma & Razzaque 2024: an error above 100%, or beta at or above -2."""
    fails = values.get(prefix + "beta", nan) >= -2
    for name in SPECTRUM:
        error = values.get(f"{prefix}{name}_err", nan)
        fails = fails | (error > abs(values.get(prefix + name, nan)))
    return fails
