"""A plain burst record: one JSON object of burst fields."""

from collections.abc import Mapping
from typing import Any

from grbz_infer.bursts.fields import FIELDS, PLACE
from grbz_infer.errors import InputError
from grbz_infer.messages.message import Message, invalid, skipped
from grbz_infer.physics.elementwise import given
from grbz_infer.readers import named
from grbz_infer.readers.fields import read_fields
from grbz_infer.readers.limits import MAX_COLUMNS
from grbz_infer.readers.tables.formats.records import read_records
from grbz_infer.readers.tables.headers import FALLBACK_NAME_KEYS
from grbz_infer.readers.tables.table import cell_text

_NAME_KEYS = ("name", *FALLBACK_NAME_KEYS)
_PLAIN_KEYS = frozenset({*FIELDS, *_NAME_KEYS})
_LONGEST_KEY = 200  # keys are cached as they are recognised, so they must be small


def read_record(record: Mapping[Any, Any]) -> Message:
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
    if fields.keys() <= PLACE.keys():
        return skipped("the record has no burst fields, such as t90 and fluence", name)
    try:
        return Message(*read_fields(name, fields)[:3])
    except InputError as error:  # a Quantity of the wrong kind
        return invalid(str(error), name)


def _read_as_table(record: dict[str, Any], name: str) -> Message:
    """The slower way, which knows every alias, unit and HEASARC name that a file may use."""
    if nested := [key for key, value in record.items() if isinstance(value, list | dict)]:
        return invalid(f"{nested[0]} must be a single value", name)
    try:
        piece = named.read_named([read_records([record])])
        named.require_scorable(piece)
    except InputError as error:
        return invalid(f"the record cannot be read as a table's row: {error}", name)
    bursts = piece.measurements
    values = {field: float(column[0]) for field, column in bursts.values.items()}
    fault = next((fault for rows, fault in bursts.faults if rows[0]), None)
    return Message(str(bursts.names[0]), {f: v for f, v in values.items() if given(v)}, fault)
