"""One row for each burst: its best-informed measurement, with gaps filled from the others."""

from collections.abc import Sequence
from math import nan

import numpy as np

from grbz_infer.arrays import Each, Floats, Indices, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.checks import is_poor_fit, sound_rows
from grbz_infer.bursts.conversion import saw_only_part
from grbz_infer.bursts.fields import (
    AFTERGLOW,
    BRIGHTNESS,
    HOST,
    POSITION,
    SAME_REDSHIFT,
    SHORT_T90,
    SPECTRUM,
)
from grbz_infer.bursts.identity import position_errors
from grbz_infer.bursts.instruments import CODE_OF, LOCATED_BY
from grbz_infer.bursts.measurements import (
    Measurements,
    energy_band,
    has_any,
    instrument_code,
    is_narrow_band,
    peak_window,
)
from grbz_infer.bursts.names import name_key
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.bursts.positions import is_outvoted
from grbz_infer.physics.elementwise import given, or_else


def _fingerprints(rows: Measurements) -> Indices:
    """A number for each row that depends on all its values, and on nothing else."""
    state = np.zeros(len(rows), np.uint64)
    for name in sorted(rows.values.keys() - {marks.CATALOGUE}):
        bits = np.asarray(or_else(rows.column(name), 0.0), np.float64).view(np.uint64)
        state = np.where(bits, (state ^ bits ^ (bits >> 32)) * (name_key(name) | 1), state)
    return (state >> 12).astype(np.intp)


class _Merger:
    """The merged rows, while they are being filled."""

    def __init__(self, rows: Measurements, burst: Indices) -> None:
        self.rows, self.burst, self.count = rows, burst, int(burst.max(initial=-1)) + 1
        self.is_sound = sound_rows(rows)
        self.is_whole = self.is_sound & ~saw_only_part(rows, burst, self.is_sound)
        self.is_wide = ~self._each(is_narrow_band(rows.values))
        self.has_fit = {
            prefix: given(rows.column(prefix + "epeak"))
            & ~self._each(is_poor_fit(rows.values, prefix))
            for prefix in ("", "peak_")
        }
        self.is_firm = {
            name: given(rows.column(name)) & ~(rows.column(marks.ROUGH[name]) > 0)
            for name in ("t90", *BRIGHTNESS)
        }
        self.order = self._best_first()
        self.best = self.first_with(True)
        self.merged = rows.take(self.best)

    def _each(self, values: Each) -> Mask:
        return np.broadcast_to(values, len(self.rows))

    def _best_first(self) -> Indices:
        """Ties go by the values, so that the order of the files does not matter."""
        rows = self.rows
        brightness = np.sum([self.is_firm[name] for name in BRIGHTNESS], axis=0)
        inputs = 2 * self.has_fit[""] + self.has_fit["peak_"] + brightness + self.is_firm["t90"]
        # A rough brightness ranks below a measured one, and a first alert's prior above nothing.
        guesses = (self._each(has_any(rows.values, BRIGHTNESS)), rows.column(marks.ANNOUNCED) > 0)
        merits = (self.is_sound, brightness > 0, *guesses, self.is_whole, self.is_wide, inputs)
        # Of one team's, the catalogue's is its last word, and else its latest circular's.
        recency = or_else(rows.column(marks.RANK), np.inf)
        team, *values = (or_else(rows.column(n), 0) for n in (marks.INSTRUMENT, *BRIGHTNESS, "t90"))
        ties = (team, recency, *values, _fingerprints(rows))
        return np.lexsort([-np.asarray(key, float) for key in (*merits, *ties)][::-1])

    def first_with(self, condition: Each, order: Indices | None = None) -> Indices:
        """Each burst's best row among those that meet the condition; -1 if none does."""
        order = self.order if order is None else order
        order = order[self._each(condition)[order]]
        bursts, places = np.unique(self.burst[order], return_index=True)
        first = np.full(self.count, -1)
        first[bursts] = order[places]
        return first

    def latest_with(self, condition: Each) -> Indices:
        """The same, but a table's row comes first, and then the latest circular's."""
        recency = or_else(self.rows.column(marks.RANK), np.inf)[self.order]
        return self.first_with(condition, self.order[np.argsort(-recency, kind="stable")])

    def put(self, name: str, column: Each, donor: Indices) -> None:
        """Take a column's values from each burst's donor row, where it has one."""
        values = np.broadcast_to(column, len(self.rows))[donor]
        self.merged.values[name] = np.where(donor >= 0, values, self.merged.column(name))

    def copy(self, fields: Sequence[str], donor: Indices) -> None:
        """Take fields, with their errors."""
        for name in (*fields, *(f"{name}_err" for name in fields)):
            if name in self.rows.values:
                self.put(name, self.rows.column(name), donor)

    def borrow(self, fields: Sequence[str], has_them: Mask, may_lend: Mask) -> Indices:
        """Fill a gap in the gamma-ray measurement, and note the instrument that filled it."""
        donor = np.where(has_them[self.best], -1, self.first_with(has_them & may_lend))
        if (donor >= 0).any():
            self.copy(fields, donor)
            self.put(marks.LENT_BY[fields[0]], instrument_code(self.rows.values), donor)
        return donor

    def extremes(self, name: str, rows: Mask) -> tuple[Floats, Floats]:
        """The lowest and the highest value among each burst's given rows."""
        values = self.rows.column(name)[rows]
        low, high = np.full((2, self.count), nan)
        np.fmin.at(low, self.burst[rows], values)
        np.fmax.at(high, self.burst[rows], values)
        return low, high


def _fill_duration(merger: _Merger) -> None:
    """A rough duration fills a gap, and gives way to a measured one."""
    rows, merged = merger.rows, merger.merged
    was_converted = merged.column(marks.CONVERTED) > 0
    for has_it in (given(rows.column("t90")), merger.is_firm["t90"]):
        donor = merger.borrow(["t90", marks.ROUGH["t90"]], has_it, merger.is_whole)
        if marks.CONVERTED in rows.values:
            merger.put(
                marks.CONVERTED,
                was_converted[merger.burst] | (rows.column(marks.CONVERTED) > 0),
                donor,
            )


def _fill_gamma_rays(merger: _Merger) -> Mask:
    """Returns where the instruments disagree on long against short."""
    rows = merger.rows
    _fill_duration(merger)
    # BAT's narrow band does not measure another instrument's spectrum.
    is_of_wide_burst = merger.is_whole & merger.is_wide & merger.is_wide[merger.best][merger.burst]
    for prefix, has_fit in merger.has_fit.items():
        fit = [*(prefix + name for name in SPECTRUM[::-1]), marks.HELD_FIXED[prefix]]
        merger.borrow(fit, has_fit, is_of_wide_burst)
    # A brightness in BAT's band can be moved to a wide one only with the burst's own spectrum.
    is_movable = merger.first_with(merger.has_fit[""] & merger.is_whole) >= 0
    may_lend = merger.is_whole & (
        merger.is_wide | (is_movable | ~merger.is_wide[merger.best])[merger.burst]
    )
    for name in BRIGHTNESS:
        if ((donor := merger.borrow([name], merger.is_firm[name], may_lend)) >= 0).any():
            for edge, values in zip(
                marks.OWN_BAND[name], energy_band(rows.values, name), strict=True
            ):
                merger.put(edge, values, donor)
            if name != "fluence":
                merger.put(marks.OWN_WINDOW[name], peak_window(rows.values, name), donor)
    shortest, longest = merger.extremes("t90", merger.is_sound & merger.is_firm["t90"])
    return (shortest <= SHORT_T90) & (longest > SHORT_T90)


def _fill_redshifts(merger: _Merger) -> Mask:
    """Returns where the redshifts, or the limits, disagree."""
    rows, values = merger.rows, merger.merged.values
    has_redshift = given(rows.column("redshift")) & merger.is_sound
    is_final = has_redshift & ~(rows.column(marks.QUOTED_REDSHIFT) > 0)
    for trusted in (has_redshift, is_final):
        merger.copy(["redshift", marks.QUOTED_REDSHIFT], merger.latest_with(trusted))
    has_reported = given(rows.column("z_reported")) & merger.is_sound
    merger.copy(["z_reported", marks.Z_REPORTED_KIND], merger.latest_with(has_reported))
    low, high = merger.extremes("redshift", is_final)
    disagree: Mask = high - low > SAME_REDSHIFT * low
    if rows.values.keys() & {"z_min", "z_max"}:
        z_min = merger.extremes("z_min", merger.is_sound)[1]
        z_max = merger.extremes("z_max", merger.is_sound)[0]
        exclusive, is_sound = z_min >= z_max, merger.is_sound[merger.best]
        for name, limit in (("z_min", z_min), ("z_max", z_max)):
            values[name] = np.where(
                is_sound, np.where(exclusive, nan, limit), merger.merged.column(name)
            )
        disagree |= exclusive
    return disagree


def _fill_mission_and_host(merger: _Merger) -> None:
    rows = merger.rows
    if marks.INSTRUMENT in rows.values:
        for code in (CODE_OF[name] for name in reversed(LOCATED_BY.values())):
            is_own = (rows.values[marks.INSTRUMENT] == code) & merger.is_sound
            merger.put(marks.LOCATOR, code, merger.first_with(is_own))
    for name in rows.values.keys() & set(HOST):
        merger.copy([name], merger.latest_with(given(rows.column(name)) & merger.is_sound))


def merge(rows: Measurements, burst: Indices) -> Measurements:
    """A row for each of `identify`'s numbers, under the first name that the burst was given."""
    with np.errstate(all="ignore"):  # invalid rows may hold anything
        merger = _Merger(rows, burst)
        conflict = _fill_gamma_rays(merger) | _fill_redshifts(merger)
    conflict |= merger.first_with(rows.column(marks.DISAGREES) > 0) >= 0
    merger.merged.values[marks.DISAGREES] = conflict.astype(np.float32)
    for name in ("trigger_time", "ebv", marks.ANNOUNCED, marks.CALLED_SHORT):
        merger.copy([name], merger.first_with(given(rows.column(name)) & merger.is_sound))
    merger.copy(
        ["nh_excess"], merger.latest_with(given(rows.column("nh_excess")) & merger.is_sound)
    )
    _fill_mission_and_host(merger)
    has_uvot = has_any(rows.values, list(AFTERGLOW)) & merger.is_sound
    merger.copy([*AFTERGLOW, marks.UVOT_DELAY], merger.first_with(has_uvot))
    by_precision = merger.order[np.argsort(position_errors(rows)[merger.order], kind="stable")]
    is_placed = given(rows.column("ra")) & given(rows.column("dec"))
    merger.copy(POSITION, merger.first_with(is_placed & ~is_outvoted(rows, burst), by_precision))
    named = merger.first_with(rows.names != "", np.arange(len(rows)))
    merger.merged.names = rows.names[np.where(named >= 0, named, merger.best)]
    return (
        merger.merged
        if rows.photometry is None
        else merger.merged.with_photometry(_all_points(rows, burst))
    )


def _all_points(rows: Measurements, burst: Indices) -> list[Photometry | None]:
    """A table of photometry is given to every row of its burst, and must count once."""
    parts: list[dict[int, Photometry]] = [{} for _ in range(burst.max() + 1)]
    for number, points in zip(burst.tolist(), rows.points(), strict=True):
        if points:
            parts[number][id(points)] = points
    return [Photometry.concatenate(list(each.values())) if each else None for each in parts]
