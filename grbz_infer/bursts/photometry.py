"""An afterglow's magnitudes and limits, as a long table in one standard form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from math import isnan, nan

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grbz_infer.bursts.filters import FILTERS
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import Floats, Indices, Mask

MAGNITUDES = (3.0, 35.0)
"""The brightest afterglow reached 5.3. A number outside these is a flux, or a mark for missing."""
WAVELENGTHS = (1000.0, 50_000.0)
MAX_ERROR = 5.0
MAX_EBV = 10.0

UVOT_TIMES = {
    "uvot_white": 200.0,
    "uvot_v": 600.0,
    "uvot_b": 600.0,
    "uvot_u": 400.0,
    "uvot_uvw1": 600.0,
    "uvot_uvm2": 600.0,
    "uvot_uvw2": 600.0,
}
"""Roughly when UVOT's automatic sequence first exposes each filter, in seconds."""
_USUAL_DELAY = 100.0


@dataclass(frozen=True)
class Photometry:
    """One row a point. `Photometry.of` builds one and checks it."""

    filter: NDArray[np.str_]
    """A name in `FILTERS`, or empty for a user's own."""
    wavelength: Floats
    """The centre of a user's own filter in angstrom, and otherwise NaN."""
    width: Floats
    """Its FWHM."""
    mag: Floats
    """NaN for a detection whose magnitude is not known."""
    mag_err: Floats
    """NaN if not given."""
    is_limit: Mask
    """Whether `mag` is a 3-sigma limit."""
    is_vega: Mask
    time: Floats
    """Seconds since the trigger. The points that have NaN are simultaneous."""
    ebv: Floats
    """The Galactic E(B-V) that is still to be removed; NaN if not known."""

    @staticmethod
    def of(
        filter: ArrayLike,
        mag: ArrayLike,
        mag_err: ArrayLike = nan,
        *,
        is_vega: ArrayLike,
        is_limit: ArrayLike = False,
        time: ArrayLike = nan,
        ebv: ArrayLike = nan,
        wavelength: ArrayLike = nan,
        width: ArrayLike = nan,
    ) -> "Photometry":
        """Points from columns, where a single value stands for a whole column."""
        columns = (filter, wavelength, width, mag, mag_err, is_limit, is_vega, time, ebv)
        kinds: tuple[type, ...] = (str, float, float, float, float, bool, bool, float, float)
        pairs = zip(columns, kinds, strict=True)
        points = Photometry(*np.broadcast_arrays(*(np.array(*pair, ndmin=1) for pair in pairs)))
        points.check()
        return points

    def __len__(self) -> int:
        return len(self.mag)

    def take(self, rows: slice | Mask | Indices) -> "Photometry":
        """Some of the points."""
        return Photometry(*(getattr(self, each.name)[rows] for each in fields(self)))

    def distinct(self) -> "Photometry":
        """Without exact repeats, such as tables that overlap give."""
        numbers = np.column_stack([getattr(self, each.name) for each in fields(self)[1:]])
        cells = np.where(np.isnan(numbers), np.inf, numbers).view(f"V{8 * numbers.shape[1]}")
        keys = zip(self.filter.tolist(), cells[:, 0].tolist(), strict=True)
        rows = sorted({key: row for row, key in enumerate(keys)}.values())
        return self if len(rows) == len(self) else self.take(np.array(rows))

    @staticmethod
    def concatenate(parts: Sequence["Photometry"]) -> "Photometry":
        """Several tables, one after another."""
        parts = parts or [Photometry.of([], [], is_vega=[])]
        names = (each.name for each in fields(Photometry))
        return Photometry(*(np.concatenate([getattr(p, name) for p in parts]) for name in names))

    def check(self) -> None:
        """Raise an InputError that names the first impossible value."""
        is_own = self.filter == ""
        if unknown := set(self.filter.tolist()) - FILTERS.keys() - {""}:
            raise InputError(f"{min(unknown)!r} is not the standard name of a filter")
        (brightest, faintest), (bluest, reddest) = MAGNITUDES, WAVELENGTHS
        rules = (
            (
                self.mag,
                (self.mag < brightest) | (self.mag > faintest) | self.is_limit & np.isnan(self.mag),
                f"mag must be between {brightest:g} and {faintest:g}; convert a flux to AB first",
            ),
            (
                self.mag_err,
                (self.mag_err < 0) | (self.mag_err > MAX_ERROR),
                f"mag_err must be 0 to {MAX_ERROR:g}",
            ),
            (self.time, np.isinf(self.time), "time must be finite"),
            (self.ebv, (self.ebv < 0) | (self.ebv > MAX_EBV), f"ebv must be 0 to {MAX_EBV:g}"),
            (
                self.wavelength,
                is_own & ~((self.wavelength >= bluest) & (self.wavelength <= reddest)),
                f"a filter's wavelength must be between {bluest:g} and {reddest:g} angstrom",
            ),
            (
                self.width,
                is_own & ~((self.width > 0) & (self.width <= self.wavelength)),
                "a filter's width must be positive, in angstrom, and at most its wavelength",
            ),
        )
        for values, is_wrong, rule in rules:
            if is_wrong.any():
                raise InputError(f"{rule} (found {values[is_wrong][0]:g})")


def uvot_photometry(values: Mapping[str, float]) -> Photometry:
    """One burst's `uvot_*` fields, which are Vega magnitudes from the first exposures."""
    points = []
    for name in UVOT_TIMES:
        # A detection outranks a limit from another exposure.
        if not isnan(mag := values.get(name, nan)):
            points.append((name, mag, values.get(f"{name}_err", nan), False))
        elif not isnan(limit := values.get(f"{name}_limit", nan)):
            points.append((name, limit, nan, True))
    if values.get("uvot_detected", nan) > 0 and all(is_limit for *_, is_limit in points):
        # White spans all UVOT's filters, so it sets the weakest cap that any detection would.
        points.append(("uvot_white", nan, nan, False))
    names, mags, errors, limits = zip(*points, strict=True) if points else ((), (), (), ())
    delay = values.get("uvot_delay", nan) - _USUAL_DELAY  # hours, for another mission's burst
    times = [UVOT_TIMES[name] + (delay if delay > 0 else 0) for name in names]
    # The fields allow more than a table does, and a value that far out says the same at the edge.
    return Photometry.of(
        names,
        np.clip(mags, *MAGNITUDES),
        np.minimum(errors, MAX_ERROR),
        is_limit=limits,
        is_vega=True,
        time=times,
    )
