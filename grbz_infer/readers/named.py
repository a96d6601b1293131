"""A table whose columns are known by name: our fields, their aliases and HEASARC's."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.fields import BRIGHTNESS, PEAK_SPECTRUM, PLACE, SPECTRUM
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import or_else
from grbz_infer.readers.publishers import gbm
from grbz_infer.readers.publishers.publisher import Piece
from grbz_infer.readers.tables.conventions import stated_conventions
from grbz_infer.readers.tables.headers import (
    FALLBACK_NAME_KEYS,
    field_of,
    logarithm_of,
    parse_header,
    squeeze,
)
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import RawColumn, RawTable

_MOST_COLUMNS_LISTED = 12
_LIMIT_MARKS = "l_z"  # CDS's column of < and > for the redshift


def _field_of(header: str) -> str | None:
    return field_of(header) or gbm.PLAIN_FIELDS.get(parse_header(header).key)


def knows(header: str) -> bool:
    """Whether a column of this name would be read, or reported."""
    key = parse_header(header).key
    return (
        header == _LIMIT_MARKS
        or bool(_field_of(header) or logarithm_of(header))
        or key
        in {
            *gbm.KEYS,
            *FALLBACK_NAME_KEYS,
        }
    )


def read_named(table: RawTable, chosen: Mapping[str, str]) -> Piece:
    """The table's measurements."""
    picked = {field: _find_column(table, header) for field, header in chosen.items()}
    picked, passed_over = _choose_fits(picked)
    free = [
        column
        for column in table.columns
        if not any(column is other for other in picked.values())
        and not parse_header(column.header).key.startswith(passed_over)
    ]
    columns = _match_fields(free, picked) | picked
    by_key = _publisher_columns(free)
    name_column = columns.pop("name", None) or next(
        (by_key[key] for key in FALLBACK_NAME_KEYS if key in by_key), None
    )
    _refuse_two_spectra(columns, by_key, picked)

    fit_columns = [column for key, column in by_key.items() if key in gbm.NUMERIC_KEYS]
    places = {field: columns.pop(field) for field in PLACE if field in columns}
    reading = Reading(table, [*columns.values(), *fit_columns])
    values = {f: reading.numbers(column, f, chosen=f in picked) for f, column in columns.items()}
    if _LIMIT_MARKS in table and "redshift" in values:
        _apply_limit_marks(table[_LIMIT_MARKS], values["redshift"], reading)
    for field, implied in reading.implied.items():
        values[field] = or_else(values[field], implied) if field in values else implied
    names = reading.names(name_column)
    values |= reading.places(places, names)
    values = {f: np.full(table.rows, v) for f, v in stated_conventions(columns).items()} | values
    bursts = Measurements(names, values, faults=reading.faults)
    overruled = tuple(
        suffix
        for field, suffix in (("fluence", "ergflnc"), ("peak_flux", "ergflux"))
        if field in picked
    )
    by_key = {k: c for k, c in by_key.items() if not k.removesuffix("error").endswith(overruled)}
    gbm.add_gbm_fits(bursts, by_key, reading)
    if gbm.is_catalogue(by_key, names):
        bursts.values["instrument"] = np.full(table.rows, CODE_OF["gbm"], np.float32)
    return Piece(bursts, reading.used, table)


def _apply_limit_marks(marks: RawColumn, redshifts: NDArray[Any], reading: Reading) -> None:
    limits = {
        row: f"{mark}{redshifts[row]:f}"
        for row, mark in enumerate(marks.texts())
        if mark.strip("=")
    }
    reading.imply_limits(limits)
    redshifts[list(limits)] = np.nan


def _choose_fits(picked: dict[str, RawColumn]) -> tuple[dict[str, RawColumn], tuple[str, ...]]:
    """Choosing a parameter of a GBM fit chooses that whole fit, and passes over the other."""
    others, passed_over = {}, []
    for field, column in picked.items():
        if logarithm_of(column.header):
            raise InputError(f"column {column.header!r} looks logarithmic: give {field} itself")
        key = parse_header(column.header).key
        is_own_interval = field in (SPECTRUM if key.startswith("flnc") else PEAK_SPECTRUM)
        if key in gbm.NUMERIC_KEYS and is_own_interval:
            passed_over.append(key[:4] + ("comp" if "band" in key else "band"))
        else:
            others[field] = column
    return others, tuple(passed_over)


def _find_column(table: RawTable, header: str) -> RawColumn:
    for form in (str, squeeze, lambda text: parse_header(text).key):
        found = [column for column in table.columns if form(column.header) == form(header)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"more than one column is called {header!r}; rename one")
    raise InputError(f"it has no column {header!r}; {_list_columns(table)}")


def _two_candidates(field: str, first: RawColumn, second: RawColumn) -> InputError:
    return InputError(
        f"columns {first.header!r} and {second.header!r} could both be {field}; "
        f"choose one with --column {field}=COLUMN"
    )


def _match_fields(
    columns: list[RawColumn], picked: Mapping[str, RawColumn]
) -> dict[str, RawColumn]:
    matched: dict[str, RawColumn] = {}
    for column in columns:
        field = _field_of(column.header)
        units = " ".join([*parse_header(column.header).notes, column.unit]).lower()
        if field and field.startswith("peak_flux") and re.search(r"\bph", units):
            field = field.replace("peak_flux", "peak_photon_flux")
        # The error of a column that the user passed over is not the error of the chosen one.
        if field is None or field in picked or _is_error_of_another(field, column, picked):
            continue
        if field in matched and field in PLACE:  # often given both in degrees and in hours
            continue
        if field in matched:
            raise _two_candidates(field, matched[field], column)
        matched[field] = column
    for column in columns:
        field = logarithm_of(column.header)
        if field and field not in matched and field not in picked and field != "redshift":
            raise InputError(f"column {column.header!r} looks logarithmic: give {field} itself")
    return matched


def _is_error_of_another(field: str, column: RawColumn, picked: Mapping[str, RawColumn]) -> bool:
    owner = picked.get(field.removesuffix("_err"))
    return owner is not None and parse_header(owner.header).key not in squeeze(column.header)


def _publisher_columns(columns: list[RawColumn]) -> dict[str, RawColumn]:
    by_key: dict[str, RawColumn] = {}
    for column in columns:
        key = parse_header(column.header).key
        if key in gbm.KEYS and key in by_key:
            raise InputError(f"more than one column is called {column.header!r}; remove one")
        by_key.setdefault(key, column)
    return by_key


def _refuse_two_spectra(
    columns: Mapping[str, RawColumn], by_key: Mapping[str, RawColumn], picked: Mapping[str, object]
) -> None:
    for interval, fields in (("flnc", SPECTRUM), ("pflx", PEAK_SPECTRUM)):
        ours = [field for field in fields if field in columns]
        keys = (f"{interval}compepeak", f"{interval}bandepeak")
        theirs = [by_key[key] for key in keys if key in by_key]
        if ours and theirs and fields[-1] not in picked:
            raise _two_candidates(fields[-1], columns[ours[-1]], theirs[0])


def _list_columns(table: RawTable) -> str:
    headers = [repr(column.header[:40]) for column in table.columns[:_MOST_COLUMNS_LISTED]]
    more = len(table.columns) - len(headers)
    return f"its columns are {', '.join(headers)}" + (f" and {more} more" if more else "")


def lacking(fields: Collection[str]) -> list[str]:
    """What every burst needs, and the fields do not give."""
    needs = {"a duration (t90)": ("t90",), f"a brightness ({', '.join(BRIGHTNESS)})": BRIGHTNESS}
    return [need for need, any_of in needs.items() if set(any_of).isdisjoint(fields)]


def require_scorable(piece: Piece, may_merge: bool = False) -> None:
    """Refuse a table of which no row could be scored."""
    if needs := lacking(piece.measurements.values):
        other_way = ", or add --merge to join it to the other files' bursts" * may_merge
        raise InputError(
            f"it has no column for {' or '.join(needs)}; {_list_columns(piece.table)}. "
            f"Name a column with --column FIELD=COLUMN{other_way}"
        )
