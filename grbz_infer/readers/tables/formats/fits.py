"""FITS tables, in any extension."""

import warnings
from typing import IO, Any

import numpy as np
from astropy.io import fits

from grbz_infer.errors import InputError
from grbz_infer.readers.limits import check_shape
from grbz_infer.readers.tables.table import Cells, Interest, RawColumn, RawTable, cell_text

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
            ours = ["grbz-infer" in str(hdu.header.get("CREATOR")) for hdu in tables]
            return [_read_table(h, file, interest, o) for h, o in zip(tables, ours, strict=True)]


def _read_table(hdu: Any, file: IO[bytes], interest: Interest, is_ours: bool) -> RawTable:
    header = hdu.header
    check_shape(header["NAXIS2"], header["TFIELDS"])

    def card(number: int, *keys: str) -> str:
        text = next((str(header[f"{k}{number}"]) for k in keys if f"{k}{number}" in header), "")
        return _unescaped(text.encode()) if is_ours else text

    numbers = range(1, header["TFIELDS"] + 1)
    names = [card(n, "TLNAM", "TTYPE") for n in numbers]
    for n in numbers:  # astropy needs every column to have a name of its own
        if not names[n - 1] or names[n - 1] in names[: n - 1]:
            header[f"TTYPE{n}"] = f"unnamed {n}"
    wanted = [c for c, name in zip(hdu.columns, names, strict=True) if interest.wants(name)]
    found, columns = _read_columns(hdu, wanted, file), []
    for n, column, name in zip(numbers, hdu.columns, names, strict=True):
        cells = found.get(column.name, ())
        if f"TESC{n}" in header:
            cells = np.array([_unescaped(cell.rstrip()) for cell in cells], dtype=object)
        columns.append(RawColumn.of(name, cells, card(n, "TLUNI", "TUNIT"), card(n, "TCOMM")))
    return RawTable(columns, header["NAXIS2"], title=hdu.name)


def _unescaped(text: bytes) -> str:
    """Our writer escapes what FITS cannot hold."""
    return text.decode("unicode_escape")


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
        if array.dtype == object:  # of variable length
            is_text = "A" in column.format
            if not is_text and all(len(row) == 1 for row in array):
                array = np.concatenate(list(array))
            cells[column.name] = [
                cell_text(row.astype("S1").tobytes()) if is_text else row.tolist() for row in array
            ]
        elif isinstance(hdu, fits.TableHDU) and array.dtype.kind in "fi":
            cells[column.name] = _as_fortran_reads(hdu, column, array)
        elif column.null not in (None, "") and array.dtype.kind in "fiu":
            null = column.null * (column.bscale or 1) + (column.bzero or 0)
            cells[column.name] = np.ma.masked_equal(array, null)
        else:
            cells[column.name] = _up_to_nul(array) if array.dtype.kind == "S" else array
    return cells


def _up_to_nul(texts: Any) -> Any:
    """A NUL ends a string, and what follows it may be anything."""
    codes = texts.view(np.uint8).reshape(*texts.shape, texts.itemsize)
    for place in range(1, texts.itemsize):
        codes[..., place] *= codes[..., place - 1] != 0
    return texts


def _as_fortran_reads(hdu: Any, column: Any, array: Any) -> Any:
    """In an ASCII table, astropy reads a blank or TNULL as zero, and implies no decimal point."""
    text = np.strings.strip(np.asarray(hdu.data.view(np.ndarray))[column.name])
    if decimals := int(column.format.partition(".")[2] or 0):
        zero = column.bzero or 0
        array = np.where(
            np.strings.find(text, b".") < 0, (array - zero) / 10**decimals + zero, array
        )
    return np.ma.array(array, mask=(text == b"") | (text == str(column.null).strip().encode()))
