"""Excel workbooks, .xls and .xlsx."""

import io
import zipfile
from itertools import islice

from python_calamine import CalamineWorkbook

from grbz_infer.errors import InputError
from grbz_infer.readers.limits import check_size
from grbz_infer.readers.tables.formats.grid import HEADER_SEARCH_ROWS, header_score, read_grid
from grbz_infer.readers.tables.table import Interest, RawTable

_ROWS_OF_DATA_TO_PASS = 20


def read_spreadsheet(data: bytes, interest: Interest) -> list[RawTable]:
    """Each sheet's table, under the row that has the most known column names."""
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            if not any(name.startswith("xl/") or name == "mimetype" for name in archive.namelist()):
                raise InputError("it is a zip archive, not a workbook; unpack it first")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    tables = []
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if not sheet.height:
            continue
        best_score, best_row = -1, 0
        for row, cells in enumerate(islice(sheet.iter_rows(), HEADER_SEARCH_ROWS)):
            if (score := header_score(cells, interest)) > best_score:
                best_score, best_row = score, row
            if best_score > 1 and row > best_row + _ROWS_OF_DATA_TO_PASS:
                break
        rows = islice(sheet.iter_rows(), best_row, None)
        tables.append(read_grid(next(rows), rows, interest))
        tables[-1].title = name
    if not tables:
        raise InputError("it is empty")
    return tables
