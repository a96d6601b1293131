"""VOTable 1.4, a block of rows at a time, as astropy's writer takes 38 times as long."""

import re
from collections.abc import Sequence
from typing import IO, Any
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from grbz_infer.bursts.columns import Column, Labels
from grbz_infer.outputs.spelling import as_digits, escaped, exceeds_int64, unit_in, unused_name
from grbz_infer.outputs.text import BLOCK_ROWS, Progress, blocks, format_cells

_START = (
    '<?xml version="1.0" encoding="utf-8"?>\n'
    '<VOTABLE version="1.4" xmlns="http://www.ivoa.net/xml/VOTable/v1.3">\n'
    '<RESOURCE type="results">\n'
)
_END = "</TABLEDATA></DATA>\n</TABLE>\n</RESOURCE>\n</VOTABLE>\n"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_ID = re.compile(r"^(?![A-Za-z_])|[^A-Za-z0-9_.-]")
_DATATYPES = {"b1": "boolean", "i1": "short", "i2": "short", "i4": "int", "f4": "float"}
_WIDEST = {"i": "long", "u": "long", "f": "double"}
_INFINITIES = {"inf": "+Inf", "-inf": "-Inf"}


def write_votable(
    file: IO[bytes], columns: Sequence[Column], metadata: dict[str, Any], progress: Progress
) -> None:
    """One table. INFO elements hold the metadata, and say which text had to be escaped."""
    infos = [_info(key, _legal(str(value))) for key, value in metadata.items()]
    stored, fields = [], []
    for column, identifier in zip(columns, _identifiers(columns), strict=True):
        legal, escaped_parts = _storable(column)
        stored.append(legal)
        fields.append(_field(legal, identifier))
        infos += [_info(f"escaped_{part}", legal.name) for part in escaped_parts]
    file.write("".join([_START, *infos, "<TABLE>\n", *fields, "<DATA><TABLEDATA>\n"]).encode())
    template = "<TR>" + "<TD>%s</TD>" * len(stored) + "</TR>\n"
    for rows in blocks(len(stored[0].data), BLOCK_ROWS, progress):
        cells = zip(*(_cells(column, rows) for column in stored), strict=True)
        file.write("".join(map(template.__mod__, cells)).encode())
    file.write(_END.encode())


def _identifiers(columns: Sequence[Column]) -> list[str]:
    """An XML ID for each column: its name, wherever that is a valid one."""
    taken = {column.name.lower() for column in columns}
    stems = [_NOT_IN_ID.sub("_", column.name) for column in columns]
    return [
        stem if stem == column.name else unused_name(stem, taken)
        for column, stem in zip(columns, stems, strict=True)
    ]


def _storable(column: Column) -> tuple[Column, list[str]]:
    """The column as VOTable can hold it, and which of its parts were escaped for that."""
    texts = {part: getattr(column, part) for part in ("name", "unit", "description")}
    changes: dict[str, Any] = {p: escaped(t) for p, t in texts.items() if _NOT_IN_XML.search(t)}
    data = column.data
    if isinstance(data, Labels):
        if _NOT_IN_XML.search("".join(data.labels)):
            changes["data"] = Labels(list(map(escaped, data.labels)), data.codes)
    elif data.dtype.kind in "UO":
        parts = blocks(len(data), BLOCK_ROWS, lambda rows: None)
        if any(_NOT_IN_XML.search("".join(data[rows].tolist())) for rows in parts):
            changes["data"] = np.array(list(map(escaped, data.tolist())), dtype=object)
    elif exceeds_int64(data):
        column = as_digits(column)
    elif data.dtype == np.float16:
        column = column._replace(data=data.astype(np.float32))
    return column._replace(**changes), list(changes)


def _legal(text: str) -> str:
    return escaped(text) if _NOT_IN_XML.search(text) else text


def _info(name: str, value: str) -> str:
    # No ID: `model` is a column's already.
    return f"<INFO name={quoteattr(name)} value={quoteattr(value)}/>\n"


def _field(column: Column, identifier: str) -> str:
    attributes = {"ID": identifier, "name": column.name}
    dtype = column.without_rows().array().dtype
    if datatype := _DATATYPES.get(dtype.str[1:], _WIDEST.get(dtype.kind)):
        attributes["datatype"] = datatype
    else:
        attributes |= {"datatype": "unicodeChar", "arraysize": "*"}
    if column.unit:
        attributes["unit"] = unit_in("vounit", column.unit)
    opening = " ".join(f"{key}={quoteattr(value)}" for key, value in attributes.items())
    description = column.description and f"<DESCRIPTION>{_text(column.description)}</DESCRIPTION>"
    return f"<FIELD {opening}>{description}</FIELD>\n"


def _text(text: str) -> str:
    """A parser would turn a bare carriage return into a line feed."""
    return text if text.isalnum() else escape(text, {"\r": "&#13;"})


def _cells(column: Column, rows: slice) -> list[str]:
    cells, data = format_cells(column, rows, _text, ""), column.data
    if isinstance(data, Labels) or data.dtype.kind != "f" or not np.isinf(data[rows]).any():
        return cells
    return [_INFINITIES.get(cell, cell) for cell in cells]
