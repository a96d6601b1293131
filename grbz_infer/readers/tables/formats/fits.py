"""FITS tables, in any extension."""

import warnings
from typing import IO, Any

import numpy as np
from astropy.io import fits

from grbz_infer.errors import InputError
from grbz_infer.readers.limits import check_shape
from grbz_infer.readers.tables.table import Cells, Interest, RawColumn, RawTable

_BLOCK_BYTES = 1 << 22


def read_fits(file: IO[bytes], size: int, interest: Interest) -> list[RawTable]:
    """Every table, with the cells of the columns that are of interest."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # astropy only warns of truncation; it is checked below
        with fits.open(file, character_as_bytes=True) as hdus:
            end = hdus[-1].fileinfo()["datLoc"] + hdus[-1].size
            tables = [h for h in hdus if isinstance(h, fits.BinTableHDU | fits.TableHDU)]
            if end > size or (
                not tables and size > hdus[-1].fileinfo()["datLoc"] + hdus[-1].fileinfo()["datSpan"]
            ):
                raise InputError("it is truncated: the FITS file ends before its data do")
            if not tables:
                raise InputError("it is a FITS file with no table, or is truncated before it")
            return [_read_table(hdu, file, interest) for hdu in tables]


def _read_table(hdu: Any, file: IO[bytes], interest: Interest) -> RawTable:
    check_shape(hdu.header["NAXIS2"], hdu.header["TFIELDS"])
    cells = _read_columns(hdu, [c for c in hdu.columns if interest.wants(c.name)], file)
    columns = [RawColumn.of(c.name, cells.get(c.name, ()), c.unit or "") for c in hdu.columns]
    return RawTable(columns, hdu.header["NAXIS2"], title=hdu.name)


def _is_stored_plainly(column: Any) -> bool:
    is_scaled = column.bscale not in (None, "", 1) or column.bzero not in (None, "", 0)
    return column.format.format in "AEDBIJK" and not is_scaled


def _read_columns(hdu: Any, wanted: list[Any], file: IO[bytes]) -> dict[str, Cells]:
    """Copy the wanted columns out, so that memory does not grow with the ones not wanted."""
    rows, layout = hdu.header["NAXIS2"], hdu.columns.dtype.newbyteorder(">")
    is_binary = isinstance(hdu, fits.BinTableHDU) and layout.itemsize == hdu.header["NAXIS1"]
    plain = [column.name for column in wanted if is_binary and _is_stored_plainly(column)]
    arrays = {name: np.empty(rows, layout[name].newbyteorder("=")) for name in plain}
    if plain:
        file.seek(hdu.fileinfo()["datLoc"])
        step = _BLOCK_BYTES // layout.itemsize + 1
        for start in range(0, rows, step):
            block = np.frombuffer(file.read(min(step, rows - start) * layout.itemsize), layout)
            for name, array in arrays.items():
                array[start : start + step] = block[name]
    cells: dict[str, Cells] = {}
    for column in wanted:
        array = arrays[column.name] if column.name in arrays else np.array(hdu.data[column.name])
        if isinstance(hdu, fits.TableHDU) and array.dtype.kind in "fi":
            cells[column.name] = np.ma.array(array, mask=_blank_in_text_table(hdu, column))
        elif column.null not in (None, "") and array.dtype.kind in "fiu":
            null = column.null * (column.bscale or 1) + (column.bzero or 0)
            cells[column.name] = np.ma.masked_equal(array, null)
        else:
            cells[column.name] = array
    return cells


def _blank_in_text_table(hdu: Any, column: Any) -> Any:
    """Where an ASCII table has a blank or its TNULL, which astropy may read as zero."""
    text = np.strings.strip(np.asarray(hdu.data.view(np.ndarray))[column.name])
    return (text == b"") | (text == str(column.null).strip().encode())
