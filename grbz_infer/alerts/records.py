"""A plain burst record: one JSON object of burst fields."""

from collections.abc import Mapping
from typing import Any

from grbz_infer.alerts.alert import Alert, invalid, skipped
from grbz_infer.catalogs import named
from grbz_infer.catalogs.formats.records import read_records
from grbz_infer.catalogs.headers import FALLBACK_NAME_KEYS
from grbz_infer.catalogs.limits import MAX_COLUMNS
from grbz_infer.catalogs.table import cell_text
from grbz_infer.elementwise import given
from grbz_infer.errors import InputError
from grbz_infer.fields import FIELDS
from grbz_infer.keywords import read_keyword

_NAME_KEYS = ("name", *FALLBACK_NAME_KEYS)
_PLAIN_KEYS = frozenset({*FIELDS, *_NAME_KEYS})
_HIGHEST_MISSING = -99
_LONGEST_KEY = 200  # keys are cached as they are recognised, so they must be small


def read_record(record: Mapping[Any, Any]) -> Alert:
    """The burst in a record. Keys that name no field are ignored, as a table's columns are."""
    if len(record) > MAX_COLUMNS:
        return invalid(f"the record has more than the limit of {MAX_COLUMNS:,} keys")
    name = next((cell_text(record[key]) for key in _NAME_KEYS if key in record), "")
    aliases = [
        key
        for key in record
        if key not in _PLAIN_KEYS
        and isinstance(key, str)
        and len(key) <= _LONGEST_KEY
        and named.knows(key)
    ]
    if aliases:
        known = {key: record[key] for key in record if key in _PLAIN_KEYS or key in aliases}
        return _read_as_table(known, name)
    fields = {key: value for key, value in record.items() if key in FIELDS}
    if not fields:
        return skipped("the record has no burst fields, such as t90 and fluence", name)
    if any(map(_needs_conventions, fields, fields.values())) and all(
        isinstance(value, str | int | float | None) for value in fields.values()
    ):
        row = _read_as_table(fields, name)
        if not row.fault:  # otherwise the plain reading names the field that is wrong
            return row._replace(name=name)
    return read_fields(name, fields)


def _needs_conventions(field: str, value: Any) -> bool:
    """Whether a file may read the value otherwise: `24.7 +/- 1.2`, -999, or a redshift of 0."""
    if isinstance(value, int | float):
        low, high = FIELDS[field].valid
        return value <= _HIGHEST_MISSING or (field == "redshift" and not low < value < high)
    return isinstance(value, str)


def read_fields(name: str, fields: Mapping[str, Any]) -> Alert:
    """A burst from JSON values under the fields' own names."""
    values, fault = {}, None
    for field, value in fields.items():
        try:
            number, found = read_keyword(field, value)
        except InputError as error:  # a Quantity of the wrong kind
            return invalid(str(error), name)
        fault = fault or found
        if given(number):
            values[field] = number
    return Alert(name, values, fault)


def _read_as_table(record: dict[str, Any], name: str) -> Alert:
    """The slower way, which knows every alias, unit and HEASARC name that a file may use."""
    if nested := [key for key, value in record.items() if isinstance(value, list | dict)]:
        return invalid(f"{nested[0]} must be a single value", name)
    try:
        bursts, _ = named.read_named(read_records([record]), {})
    except InputError as error:
        return invalid(f"the record cannot be read as a table's row: {error}", name)
    values = {field: float(column[0]) for field, column in bursts.values.items()}
    fault = next((fault for rows, fault in bursts.faults if rows[0]), None)
    return Alert(str(bursts.names[0]), {f: v for f, v in values.items() if given(v)}, fault)
