"""One table's points."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices
from grbz_infer.bursts.names import named_day
from grbz_infer.bursts.photometry import AB, Photometry
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given
from grbz_infer.readers.photometry import bursts, wide
from grbz_infer.readers.photometry.brightness import Brightness, read_brightness
from grbz_infer.readers.photometry.columns import Columns, listed, meanings_of
from grbz_infer.readers.photometry.options import PhotometryOptions
from grbz_infer.readers.photometry.passbands import read_setups, read_systems, require_known
from grbz_infer.readers.photometry.remarks import OTHERS, Remarks, header_keys, read_remarks
from grbz_infer.readers.photometry.timing import read_times, read_trigger
from grbz_infer.readers.photometry.vocabulary import BRIGHTNESS, NAMES, field_of
from grbz_infer.readers.tables import headers
from grbz_infer.readers.tables.cells import is_missing
from grbz_infer.readers.tables.table import TIME_LIKE, RawColumn, RawTable

_SKYPORTALS = {"instrument_id", "instrument_name", "altdata", "ra_unc", "obj_id", "origin"}
_KEYS = {"t0": "trigger_time", "trigger": "trigger_time", "burst time": "trigger_time"}
_NOT_FROM_KEYS = (*BRIGHTNESS, "mjd", "start", "stop", "extinction", "exposure", "width")
_AT_ODDS = re.compile(r"(?i)abs(?:olute)?|rest(?:[ _-]?frame)?")
_MAY_MATTER = (
    ("mark limits", r"(?i)lim|upper|(?<![a-z])(?:ul|flag)(?![a-z])|detect(?!or)", (),
     ("mag_limit={}", "detected={}")),
    ("hold the errors", r"(?i)^(?!ra|dec|z_|redshift|t_|time).*(?:err|unc|sig|std|rms|^e_|±|\+/?-)",
     ("mag_err", "flux_err"), ("mag_err={}",)),
    ("hold the times", TIME_LIKE.pattern, ("time", "mjd", "start"), ("time={} (d)", "mjd={}")),
    ("give the system", r"(?i)sys(?!tematic)|vega|(?<![a-z])ab(?:corr|off|$)",
     ("system",), ("system={}",)),
    ("concern extinction", r"(?i)extin|redden|dered|corr(?!el)|dust|e_?b_?v|^a_?[ugrizbvjhk]$",
     ("ebv", "extinction", "corrected", "mag_corrected"), ("extinction={}", "ebv={}")),
)  # fmt: skip
"""What a column may do, the headers that suggest it, the fields that settle it, and remedies."""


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


def knows(header: str) -> bool:
    """Whether a table of photometry may have this column."""
    return bool(field_of(header)) or headers.squeeze(header) in NAMES or marks_points(header)


def marks_points(header: str) -> bool:
    """Whether a table with this column may be photometry."""
    return field_of(header) in ("filter", "mag", "wavelength") or bool(wide.part_in(header))


def _with_keys(table: RawTable) -> tuple[RawTable, list[str]]:
    """With a column for each header key that gives a field, and the keys that give none."""
    present = {field_of(c.header) or headers.field_of(c.header) for c in table.columns}
    columns, others = list(table.columns), []
    for key, value in header_keys(table.remarks).items():
        header = _KEYS.get(key.lower(), key)
        field = field_of(header) or headers.field_of(header)
        is_known = field in ("name", *bursts.OF_THE_BURST) or headers.squeeze(key) in NAMES
        is_known |= bool(field_of(header)) and field not in _NOT_FROM_KEYS
        is_known &= field != "time" or bool(
            re.search("(?i)since|after", key) and value[-1].isdigit()
        )
        if is_known and not is_missing(value) and field not in present - {None}:
            columns.append(RawColumn.of(header, [value] * table.rows))
            present.add(field)
        elif not is_missing(value):
            others.append(key)
    return replace(table, columns=columns), others


def _is_long(table: RawTable) -> bool:
    meanings = meanings_of(table)
    fields = {meaning.field for meaning in meanings}
    if fields.isdisjoint(("filter", "wavelength")):
        return False
    # A catalogue may have a flux beside its energy band.
    is_catalogue = any(headers.field_of(column.header) == "t90" for column in table.columns)
    is_density = (
        any("jy" in f"{m.column.header}{m.units}".lower() for m in meanings) or "zp" in fields
    )
    return not fields.isdisjoint(BRIGHTNESS if is_density or not is_catalogue else BRIGHTNESS[:2])


def is_photometry(table: RawTable, options: PhotometryOptions) -> bool:
    """Whether the table has filters, and magnitudes or fluxes."""
    if not any(marks_points(c.header) or c.chosen or options.filters for c in table.columns):
        return False
    return _is_long(_with_keys(table)[0]) or bool(wide.filter_columns(table, options))


def _remarks(table: RawTable) -> Remarks:
    own = [m.column.description for m in meanings_of(table) if m.field in BRIGHTNESS]
    remarks = read_remarks(".\n".join([table.remarks, *own]))
    if len(_SKYPORTALS.intersection(column.header for column in table.columns)) > 1:
        return remarks._replace(systems={OTHERS: AB}, limit_sigmas=5.0)
    return remarks


def _refuse_doubtful(columns: Columns) -> None:
    """Stop at a column that is not understood, if it could change the answer."""
    for column in columns.unknown():
        header, ignore = column.header, f"--column 'ignore={column.header}'"
        for what, pattern, settled, remedies in _MAY_MATTER:
            if re.search(pattern, header) and columns.used.keys().isdisjoint(settled):
                stated = {text.lower() for text in columns.peek(column).stated()}
                if stated - {"0", "0.0", "false", "no"} and (len(stated) > 1 or "time" not in what):
                    options = ", ".join(f"--column '{each.format(header)}'" for each in remedies)
                    raise InputError(f"column {header!r} may {what}; add {options} or {ignore}")
        if not columns.holds_numbers(column):
            for word in filter(_AT_ODDS.fullmatch, columns.peek(column).texts):
                raise InputError(
                    f"column {header!r} says {word!r}, but the points must be as they were "
                    f"observed; convert them, or if they are, add {ignore}"
                )


def read_points(table: RawTable, options: PhotometryOptions, others: Collection[str]) -> PointTable:
    """The table's points, by burst. `others` has the bare names in the other inputs."""
    for rows, fault in (pair for pair in table.faults if pair[0].any()):
        raise InputError(f"row {rows.argmax() + 1}: {fault.reason}")
    table, unused_keys = _with_keys(table)
    filters = {} if _is_long(table) else wide.filter_columns(table, options)
    columns = Columns(wide.lengthened(table, filters) if filters else table)
    remarks = _remarks(columns.table)
    names = bursts.read_names(columns, others)
    catalogue = bursts.catalogue_in(table, columns, names, filters)
    fields = {} if catalogue else bursts.read_fields(columns, names)

    setups, setup = read_setups(columns, options)
    brightness = read_brightness(columns, remarks)
    has_value = given(brightness.flux)
    columns.leave_out(~has_value, "" if filters else "no magnitude, flux or limit")
    if not has_value.all():
        brightness, setup = Brightness._make(c[has_value] for c in brightness), setup[has_value]
    require_known(setups, setup)
    day = named_day(names.texts[0] or remarks.name)
    day = day if options.trigger_time is None else read_trigger(options.trigger_time)
    time, mjd, otherwise = read_times(columns, remarks.time_unit, day)
    if 0 < (untimed := np.isnan(time) & np.isnan(mjd)).sum() < len(columns):
        columns.notes.append(f"some points have no time, from row {columns.rows[untimed][0] + 1}")
    systems = read_systems(columns, setups, setup, brightness.is_absolute, remarks, options)
    _refuse_doubtful(columns)
    if unused := [column.header for column in columns.unread()] + unused_keys:
        columns.notes.append(f"not used: {listed(unused)}. --column FIELD=COLUMN reads a column")

    burst = names.code[columns.rows]
    order = slice(None) if (np.diff(burst) >= 0).all() else np.argsort(burst, kind="stable")
    own = setup[order]
    photometry = Photometry.of(
        np.fromiter((each.passband for each in setups), object)[own],
        brightness.flux[order],
        flux_err=brightness.flux_err[order],
        is_limit=brightness.is_limit[order],
        system=systems[order],
        time=time[order],
        mjd=mjd[order],
        ebv=brightness.ebv[order],
        telescope=np.array([each.telescope for each in setups], object)[own],
    )
    edges = np.append(0, np.cumsum(np.bincount(burst, minlength=len(names.texts))))
    return PointTable(
        table.source, names.texts, edges, photometry, fields, columns.used, columns.notes,
        remarks.name, otherwise, catalogue,
    )  # fmt: skip
