"""VOTable. astropy writes the description; the rows are written here, ten times faster."""

import io
import re
import warnings
from collections.abc import Sequence
from html import escape
from typing import IO, Any

import numpy as np
from astropy.io.votable import from_table
from astropy.io.votable.tree import Info

from grbz_infer.columns import Column, Labels, to_astropy
from grbz_infer.outputs.text import BLOCK_ROWS, Progress, blocks, format_cells

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _text(text: str) -> str:
    return text if text.isalnum() else escape(_NOT_IN_XML.sub(" ", text), quote=False)


def _stored(column: Column) -> Column:
    """VOTable has no unsigned integers."""
    data = column.data
    if isinstance(data, Labels) or data.ndim > 1 or data.dtype.kind != "u":
        return column
    return column._replace(data=data.astype(np.int64))


def write_votable(
    file: IO[bytes], columns: Sequence[Column], metadata: dict[str, Any], progress: Progress
) -> None:
    """One table, with the metadata as INFO elements."""
    columns = [_stored(column) for column in columns]
    header = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about names that are not XML identifiers, and erg
        votable = from_table(to_astropy([column.without_rows() for column in columns], {}))
        for field in votable.get_first_table().fields:
            if field.datatype in ("char", "unicodeChar"):
                field.arraysize = "*"
            elif field.datatype == "bit":
                field.datatype = "boolean"
        infos = (Info(name=key, value=str(value)) for key, value in metadata.items())
        votable.resources[0].infos.extend(infos)
        votable.to_xml(header)
    head, end, tail = header.getvalue().rpartition(b"</TABLE>")
    file.write(head + b"<DATA><TABLEDATA>\n")
    template = "<TR>" + "<TD>%s</TD>" * len(columns) + "</TR>\n"
    for rows in blocks(len(columns[0].data), BLOCK_ROWS, progress):
        cells = zip(*(format_cells(column, rows, _text, "") for column in columns), strict=True)
        file.write("".join(map(template.__mod__, cells)).encode(errors="replace"))
    file.write(b"</TABLEDATA></DATA>" + end + tail)
