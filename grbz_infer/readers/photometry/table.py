"""One table's points."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices
from grbz_infer.bursts.names import named_day
from grbz_infer.bursts.photometry import AB, Photometry
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given
from grbz_infer.readers.photometry import bursts, wide
from grbz_infer.readers.photometry.brightness import Fluxes, read_brightness
from grbz_infer.readers.photometry.columns import Columns, listed, meanings_of
from grbz_infer.readers.photometry.doubts import refuse_doubtful
from grbz_infer.readers.photometry.options import PhotometryOptions
from grbz_infer.readers.photometry.passbands import read_setups, read_systems, require_known
from grbz_infer.readers.photometry.remarks import OTHERS, Remarks, read_remarks
from grbz_infer.readers.photometry.shapes import is_long, with_keys
from grbz_infer.readers.photometry.timing import read_times, read_trigger
from grbz_infer.readers.photometry.vocabulary import BRIGHTNESS
from grbz_infer.readers.tables.table import RawTable

_SKYPORTALS = {"instrument_id", "instrument_name", "altdata", "ra_unc", "obj_id", "origin"}


class PointTable(NamedTuple):
    """A table of photometry, as read."""

    source: str
    names: list[str]
    edges: Indices
    """Each name's points lie between two of these."""
    photometry: Photometry
    fields: dict[str, Floats]
    """What it says of each name's burst."""
    used: dict[str, list[str]]
    notes: list[str]
    mentioned: str
    """The burst in its title, for points that have no name."""
    otherwise: str
    """As in `Times`."""
    catalogue: RawTable | None
    """Its gamma rays, if it has any."""


def _remarks(table: RawTable) -> Remarks:
    own = [m.column.description for m in meanings_of(table) if m.field in BRIGHTNESS]
    remarks = read_remarks(".\n".join([table.remarks, *own]))
    if len(_SKYPORTALS.intersection(column.header for column in table.columns)) > 1:
        return remarks._replace(systems={OTHERS: AB}, limit_sigmas=5.0)
    return remarks


def _stable_order(burst: Indices) -> Indices:
    """Several times as fast as a stable sort."""
    return np.sort(burst * len(burst) + np.arange(len(burst))) % len(burst)


def read_points(table: RawTable, options: PhotometryOptions, others: Collection[str]) -> PointTable:
    """The table's points, by burst. `others` has the bare names in the other inputs."""
    for rows, fault in (pair for pair in table.faults if pair[0].any()):
        raise InputError(f"row {rows.argmax() + 1}: {fault.reason}")
    table, unused_keys = with_keys(table)
    filters = {} if is_long(table) else wide.filter_columns(table, options)
    columns = Columns(wide.lengthened(table, filters) if filters else table, len(filters) or 1)
    remarks = _remarks(columns.table)
    names = bursts.read_names(columns, others)
    catalogue = bursts.catalogue_in(table, columns, names, filters)
    fields = {} if catalogue else bursts.read_fields(columns, names)

    setups, setup = read_setups(columns, options)
    brightness = read_brightness(columns, remarks)
    has_value = given(brightness.flux)
    columns.leave_out(~has_value, "" if filters else "no magnitude, flux or limit")
    if not has_value.all():
        brightness, setup = Fluxes._make(c[has_value] for c in brightness), setup[has_value]
    require_known(setups, setup)
    day = named_day(names.texts[0] or remarks.name or min(others, default=""))
    day = day if options.trigger_time is None else read_trigger(options.trigger_time)
    time, mjd, otherwise = read_times(columns, remarks.time_unit, day)
    if 0 < (untimed := np.isnan(time) & np.isnan(mjd)).sum() < len(columns):
        columns.notes.append(f"some points have no time, from row {columns.first(untimed)}")
    systems = read_systems(columns, setups, setup, brightness.is_absolute, remarks, options)
    refuse_doubtful(columns, brightness)
    if unused := [column.header for column in columns.unread()] + unused_keys:
        columns.notes.append(f"not used: {listed(unused)}. --column FIELD=COLUMN reads a column")

    burst = names.code[columns.rows]
    order = slice(None) if (np.diff(burst) >= 0).all() else _stable_order(burst)
    numbers = {"flux_err": brightness.flux_err, "time": time, "mjd": mjd, "ebv": brightness.ebv}
    own, telescopes = setup[order], np.array([each.telescope for each in setups], object)
    photometry = Photometry.of(
        np.fromiter((each.passband for each in setups), object)[own],
        brightness.flux[order],
        is_limit=brightness.is_limit[order],
        system=systems[order],
        telescope=telescopes[own] if any(telescopes) else "",
        **{name: values[order] for name, values in numbers.items() if given(values).any()},
    )
    edges = np.append(0, np.cumsum(np.bincount(burst, minlength=len(names.texts))))
    return PointTable(
        table.source, names.texts, edges, photometry, fields, columns.used, columns.notes,
        remarks.name, otherwise, catalogue,
    )  # fmt: skip
