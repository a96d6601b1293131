"""JSON Lines, or a JSON list, with an object for each burst."""

import json
from functools import cache, partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from grbz_infer.bursts.measurements import Fault
from grbz_infer.errors import InputError
from grbz_infer.readers.limits import check_shape
from grbz_infer.readers.tables.formats.delimited import lines_of
from grbz_infer.readers.tables.formats.parquet import arrow_cells
from grbz_infer.readers.tables.table import RawColumn, RawTable

_WORTH_AN_IMPORT = 1 << 22  # bytes


def read_clean_lines(data: bytes) -> RawTable | None:
    """A large file of JSON Lines by pyarrow, if that is installed and each key has one type."""
    if len(data) < _WORTH_AN_IMPORT or not find_spec("pyarrow"):
        return None
    import pyarrow.json

    try:
        table = pyarrow.json.read_json(pyarrow.BufferReader(data))
    except pyarrow.ArrowException:
        return None
    if any(map(pyarrow.types.is_nested, table.schema.types)):
        return None
    columns = [RawColumn(n, cache(partial(arrow_cells, table[n]))) for n in table.column_names]
    return RawTable(columns, len(table))


def parse_records(text: str) -> list[Any]:
    """The values in JSON Lines, in one JSON list, or the one JSON object.

    A line that is not JSON gives None, unless the file breaks off in it.
    """
    try:
        whole = json.loads(text)
        return whole if isinstance(whole, list) else [whole]
    except json.JSONDecodeError as error:
        failure = InputError(f"it is truncated or not valid JSON ({error})")
    records = []
    for line in lines_of(text):
        try:
            if not line.isspace():
                records.append(json.loads(line))
        except json.JSONDecodeError as error:
            if not line.endswith(("\n", "\r")) and any(records):
                raise InputError(
                    f"it is truncated: its last line is not JSON ({error.msg})"
                ) from error
            records.append(None)
    if 2 * sum(isinstance(record, dict) for record in records) < len(records):
        raise failure
    return records


def read_records(records: list[Any]) -> RawTable:
    """A column for each key that any record has."""
    is_broken = np.array([not isinstance(record, dict) for record in records], dtype=bool)
    records = [record if isinstance(record, dict) else {} for record in records]
    keys: dict[str, Any] = {}
    for record in records:
        keys.update(record)
    check_shape(len(records), len(keys))

    def column(key: str) -> RawColumn:
        return RawColumn(key, cache(lambda: [record.get(key) for record in records]))

    faults = [(is_broken, Fault("invalid_input", "the line is not a JSON object"))]
    return RawTable([column(key) for key in keys], len(records), faults)
