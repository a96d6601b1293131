"""A photometric point, in the one form that it has from any reader to the likelihood."""

from collections.abc import Iterable, Iterator, Sequence
from math import log, nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grbz_infer.arrays import Each, Floats, Indices, Mask
from grbz_infer.bursts.filters import FILTERS
from grbz_infer.bursts.passbands import Passband
from grbz_infer.errors import InputError
from grbz_infer.times import DAY

MAGNITUDES = (3.0, 35.0)
"""The brightest afterglow reached 5.3. A number outside these is a flux, or a mark for missing."""
MAX_ERROR = 5.0
MAX_EBV = 10.0
LATEST = 3 * DAY
"""Seconds after which a supernova or the host may outshine the afterglow, so no point is used."""
LIMIT_SIGMAS = 3.0
MICROJANSKY = 10 ** (0.4 * 23.9)
"""The flux of AB magnitude 0."""

AB, VEGA, UNKNOWN_SYSTEM = "AB", "Vega", ""
OWN, CIRCULAR, COMPILATION, UVOT_TABLE = SOURCES = ("own", "circular", "compilation", "uvot table")
"""Where a point came from: the user, a team's message, many papers, or the `uvot_*` fields."""

_PER_MAGNITUDE = log(10) / 2.5
_DECIMALS = 10  # so that a magnitude comes back from its flux as it was written


def flux_of(mag: Each) -> Each:
    """The flux of a magnitude, in units of that of magnitude 0."""
    return 10.0 ** (-0.4 * mag)


def magnitude_of(flux: Each) -> Each:
    """The inverse of `flux_of`; NaN for a flux that is not positive."""
    return np.round(-2.5 * np.log10(np.where(flux > 0, flux, nan)), _DECIMALS)


def seconds_since(mjd: Each, trigger: Each) -> Each:
    """A date as the time since the trigger."""
    return (mjd - trigger) * DAY


def _magnitude_error(flux: Each, flux_err: Each) -> Each:
    return np.round(flux_err / np.where(flux > 0, flux, nan) / _PER_MAGNITUDE, _DECIMALS)


class Point(NamedTuple):
    """One detection or limit."""

    passband: Passband
    flux: float
    """In units of its system's magnitude 0, which for AB is 3631 Jy. It may be negative.

    A limit's is three sigma. A detection whose brightness is not known has NaN.
    """
    flux_err: float = nan
    is_limit: bool = False
    system: str = AB
    time: float = nan
    """Seconds since the trigger. The points that reach the likelihood with NaN are simultaneous."""
    mjd: float = nan
    """The date, from which `time` follows once the trigger is known."""
    ebv: float = nan
    """The Galactic E(B-V) that is still to be removed; NaN if not known."""
    telescope: str = ""
    source: str = OWN

    @staticmethod
    def of_mag(passband: Passband, mag: float, mag_err: float = nan, **rest: Any) -> "Point":
        """From a magnitude, or a 3-sigma limit."""
        flux = flux_of(mag)
        return Point(passband, flux, flux * mag_err * _PER_MAGNITUDE, **rest)

    @property
    def mag(self) -> float:
        """NaN unless the flux is positive."""
        return float(magnitude_of(self.flux))

    @property
    def mag_err(self) -> float:
        """To first order."""
        return float(_magnitude_error(self.flux, self.flux_err))

    def __str__(self) -> str:
        if self.flux > 0:
            amount = f"{'>' if self.is_limit else '='} {self.mag:g}"
            amount += f" +/- {self.mag_err:g}" * bool(self.flux_err >= 0 and not self.is_limit)
        else:
            amount = f"= {self.flux * MICROJANSKY:.3g} uJy" if self.flux <= 0 else "seen"
        when = f"at {self.time:,.0f} s" * bool(self.time == self.time)
        system = self.system * bool(self.flux > 0)
        return " ".join(filter(None, (str(self.passband), amount, system, when)))


_ROW = np.dtype(
    [(n, t if t in (float, bool) else object) for n, t in Point.__annotations__.items()]
)
_BLOCK_ROWS = 4096  # few enough to stay in cache


def _as_rows(columns: dict[str, Any]) -> NDArray[np.void]:
    # numpy takes twenty times as long to make such rows empty, or to copy them whole.
    rows = np.zeros(np.broadcast_shapes((1,), *map(np.shape, columns.values())), _ROW)
    whole = [name for name in columns if len(rows) > _BLOCK_ROWS and np.size(columns[name]) > 1]
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = rows[part := slice(start, start + _BLOCK_ROWS)]
        for name, column in columns.items():
            block[name] = column[part] if name in whole else column
    return rows


class Photometry:
    """Points, with each of their fields as a column: `points.flux`. Iterating gives `Point`s."""

    __slots__ = ("_rows",)

    def __init__(self, points: Iterable[Point] | NDArray[np.void] = ()) -> None:
        self._rows = points if isinstance(points, np.ndarray) else np.fromiter(points, _ROW)

    @staticmethod
    def of(passband: Any, flux: ArrayLike, **columns: Any) -> "Photometry":
        """Checked points from `Point`'s fields, where a single value stands for a whole column."""
        columns = Point._field_defaults | columns | {"passband": passband, "flux": flux}
        points = Photometry(_as_rows(columns))
        points.check()
        return points

    @staticmethod
    def of_mags(
        passband: Any, mag: ArrayLike, mag_err: ArrayLike = nan, **columns: Any
    ) -> "Photometry":
        """The same from magnitudes, and 3-sigma limits."""
        mag, mag_err = np.array(mag, float, ndmin=1), np.array(mag_err, float, ndmin=1)
        brightest, faintest = MAGNITUDES
        rule = f"mag must be between {brightest:g} and {faintest:g}; convert a flux to AB first"
        _require(mag, (mag < brightest) | (mag > faintest), rule)
        _require(
            mag_err, (mag_err < 0) | (mag_err > MAX_ERROR), f"mag_err must be 0 to {MAX_ERROR:g}"
        )
        flux = flux_of(mag)
        return Photometry.of(passband, flux, flux_err=flux * mag_err * _PER_MAGNITUDE, **columns)

    @staticmethod
    def concatenate(parts: Sequence["Photometry"]) -> "Photometry":
        """Several tables, one after another."""
        if len(parts) < 2:
            return parts[0] if parts else Photometry()
        return Photometry(np.concatenate([part._rows for part in parts], dtype=_ROW))

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Point]:
        return map(Point._make, self._rows.tolist())

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in Point._fields:
            raise AttributeError(name)
        return self._rows[name]

    @property
    def mag(self) -> Floats:
        """As `Point.mag`."""
        return np.asarray(magnitude_of(self.flux))

    @property
    def mag_err(self) -> Floats:
        """As `Point.mag_err`."""
        return np.asarray(_magnitude_error(self.flux, self.flux_err))

    def take(self, rows: slice | Mask | Indices) -> "Photometry":
        """Some of the points."""
        return Photometry(self._rows[rows])

    def split(self, edges: Sequence[int]) -> "list[Photometry]":
        """The points between each two edges."""
        return list(map(Photometry, map(self._rows.__getitem__, map(slice, edges, edges[1:]))))

    def replace(self, **columns: Any) -> "Photometry":
        """A copy, with some columns changed."""
        return Photometry(_as_rows({name: self._rows[name] for name in Point._fields} | columns))

    def fainter(self, magnitudes: Each) -> "Photometry":
        """A copy, with the fluxes and their errors scaled down by so many magnitudes."""
        factor = flux_of(np.asarray(magnitudes))
        return self.replace(flux=self.flux * factor, flux_err=self.flux_err * factor)

    def timed(self, trigger: Each) -> "Photometry":
        """With each date counted from the trigger's MJD, which may be NaN. A stated time stands."""
        elapsed = seconds_since(self.mjd, trigger)
        return self.replace(time=np.where(np.isnan(self.time), elapsed, self.time))

    def distinct(self) -> "Photometry":
        """Without exact repeats, such as tables that overlap give."""
        numbers = np.column_stack([self.flux, self.flux_err, self.is_limit, self.time, self.ebv])
        cells = np.where(np.isnan(numbers), np.inf, numbers).view(f"V{8 * numbers.shape[1]}")
        keys = zip(self.passband, self.system, cells[:, 0].tolist(), strict=True)
        rows = sorted({key: row for row, key in enumerate(keys)}.values())
        return self if len(rows) == len(self) else self.take(np.array(rows))

    def check(self) -> None:
        """Raise an InputError that names the first impossible value."""
        if unknown := {p for p in set(self.passband) if isinstance(p, str)} - FILTERS.keys():
            raise InputError(f"{min(unknown)!r} is not the standard name of a filter")
        flux, error, ebv = self.flux, self.flux_err, self.ebv
        is_too_bright = abs(flux) > flux_of(MAGNITUDES[0] - 1e-9)
        _require(flux, is_too_bright, "no afterglow is so bright; check the flux's unit")
        _require(
            flux, self.is_limit & ~(flux > 0), "a limit must be a magnitude or a positive flux"
        )
        _require(error, (error < 0) | np.isinf(error), "an error must be finite and not negative")
        _require(self.time, np.isinf(self.time), "time must be finite")
        _require(ebv, (ebv < 0) | (ebv > MAX_EBV), f"ebv must be 0 to {MAX_EBV:g}")


def _require(values: Floats, is_wrong: Mask, rule: str) -> None:
    if is_wrong.any():
        raise InputError(f"{rule} (found {values[is_wrong][0]:g})")
