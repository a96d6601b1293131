"""Excel workbooks, .xls and .xlsx."""

import io
import re
import zipfile
from dataclasses import replace
from functools import reduce

from python_calamine import CalamineWorkbook

from grbz_infer.errors import InputError
from grbz_infer.readers.limits import check_size
from grbz_infer.readers.tables.formats.grid import read_sheet
from grbz_infer.readers.tables.table import Interest, RawTable

_MOST_CELLS_OF_A_SMALL_SHEET = 10_000_000
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]+)(\d+)[^>]*(?<!/)>""")


def read_spreadsheet(data: bytes, interest: Interest) -> list[RawTable]:
    """The tables of every sheet."""
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), packed=len(data))
            if not any(name.startswith("xl/") or name == "mimetype" for name in archive.namelist()):
                raise InputError("it is a zip archive, not a workbook; unpack it first")
            for member in archive.infolist():
                if member.file_size < _MOST_CELLS_OF_A_SMALL_SHEET:
                    _refuse_sparse(archive.read(member))
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return [
        replace(table, title=sheet.name)
        for sheet in sheets
        if sheet.height
        for table in read_sheet(sheet.iter_rows(), interest)
    ]


def _refuse_sparse(xml: bytes) -> None:
    """The library makes room for every cell up to the farthest."""
    cells = _FILLED_CELL.findall(xml) or [(b"A", b"1")]
    letters = max((column for column, _ in cells), key=lambda column: (len(column), column))
    row = max(int(row) for _, row in cells)
    if row * reduce(lambda n, c: n * 26 + c - 64, letters, 0) > _MOST_CELLS_OF_A_SMALL_SHEET:
        raise InputError(
            f"a nearly empty sheet reaches column {letters.decode()} and row {row:,}, over the "
            f"limit of {_MOST_CELLS_OF_A_SMALL_SHEET:,} cells; delete the stray cells, or save CSV"
        )
