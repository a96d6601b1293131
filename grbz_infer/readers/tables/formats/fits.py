"""FITS tables, in any extension."""

import warnings
from typing import IO, Any

import numpy as np
from astropy.io import fits

from grbz_infer.errors import InputError
from grbz_infer.readers.limits import check_shape
from grbz_infer.readers.tables.table import Interest, RawColumn, RawTable, as_remarks, cell_text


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
            return [_read_table(h, interest, o) for h, o in zip(tables, ours, strict=True)]


def _read_table(hdu: Any, interest: Interest, is_ours: bool) -> RawTable:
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
    columns, interest = [], interest.among(names)
    for n, column, name in zip(numbers, hdu.columns, names, strict=True):
        cells = _cells(hdu, column) if interest.wants(name) else ()
        if f"TESC{n}" in header:
            cells = np.array([_unescaped(cell.rstrip()) for cell in cells], dtype=object)
        columns.append(RawColumn.of(name, cells, card(n, "TLUNI", "TUNIT"), card(n, "TCOMM")))
    own = {key: header[key] for key in header.copy(strip=True) if key != "EXTNAME"}
    remarks = as_remarks(own | {"COMMENT": list(header.get("COMMENT", ()))})
    return RawTable(columns, header["NAXIS2"], title=hdu.name, remarks=remarks)


def _unescaped(text: bytes) -> str:
    """Our writer escapes what FITS cannot hold."""
    return text.decode("unicode_escape")


def _cells(hdu: Any, column: Any) -> Any:
    """A copy of one column, which outlives the mapped file."""
    array = np.array(hdu.data[column.name])
    if array.dtype == object:  # of variable length
        if "A" in column.format:
            return [cell_text(row.astype("S1").tobytes()) for row in array]
        is_scalar = all(len(row) == 1 for row in array)
        return [row[0].item() if is_scalar else row.tolist() for row in array]
    if isinstance(hdu, fits.TableHDU) and array.dtype.kind in "fi":
        return _as_fortran_reads(hdu, column, array)
    if column.null not in (None, "") and array.dtype.kind in "fiu":
        null = column.null * (column.bscale or 1) + (column.bzero or 0)
        return np.ma.masked_equal(array, null)
    return _up_to_nul(array) if array.dtype.kind == "S" else array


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
