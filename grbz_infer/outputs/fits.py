"""FITS binary tables, a block of rows at a time, so that memory does not grow with the file."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from math import prod
from typing import IO, Any

import numpy as np
from astropy.io import fits
from astropy.units import Unit
from numpy.typing import NDArray

from grbz_infer.columns import Column, Labels
from grbz_infer.outputs.text import Progress, blocks

_RECORD = 2880
_BLOCK_BYTES = 1 << 22
_FORMATS = {"f4": "E", "f8": "D", "u1": "B", "i2": "I", "i4": "J", "i8": "K"}
_INTEGER_NULL = np.iinfo(np.int64).min


def write_fits(
    file: IO[bytes], columns: Sequence[Column], metadata: dict[str, Any], progress: Progress
) -> None:
    """One table, with the metadata in its header."""
    write_primary(file)
    write_table(file, "REDSHIFTS", columns, metadata, progress)


def write_primary(file: IO[bytes]) -> None:
    """The empty header that every FITS file starts with."""
    file.write(fits.PrimaryHDU().header.tostring().encode())


def write_table(
    file: IO[bytes],
    name: str,
    columns: Sequence[Column],
    metadata: dict[str, Any],
    progress: Progress = lambda rows: None,
) -> None:
    """One extension."""
    stored = [_storage(column.data) for column in columns]
    layout = np.dtype([(f"c{index}", dtype) for index, (dtype, _) in enumerate(stored)])
    rows = len(columns[0].data)

    def records() -> Iterable[NDArray[Any]]:
        for part in blocks(rows, _BLOCK_BYTES // layout.itemsize + 1, progress):
            block = np.empty(len(range(rows)[part]), layout)
            for index, (_, fetch) in enumerate(stored):
                block[f"c{index}"] = fetch(part)
            yield block

    write_records(file, table_header(name, columns, layout, rows, metadata), records())


def write_records(file: IO[bytes], header: Any, records: Iterable[NDArray[Any]]) -> None:
    """A header, and its rows as big-endian arrays."""
    file.write(header.tostring().encode())
    written = sum(file.write(block.tobytes()) for block in records)
    file.write(bytes(-written % _RECORD))


def table_header(
    name: str, columns: Sequence[Column], layout: np.dtype[Any], rows: int, metadata: dict[str, Any]
) -> Any:
    """The header of a binary table whose rows have the given layout."""
    cards: list[tuple[str, Any]] = [
        ("XTENSION", "BINTABLE"), ("BITPIX", 8), ("NAXIS", 2), ("NAXIS1", layout.itemsize),
        ("NAXIS2", rows), ("PCOUNT", 0), ("GCOUNT", 1), ("TFIELDS", len(columns)),
    ]  # fmt: skip
    for number, column in enumerate(columns, 1):
        dtype = layout[number - 1]
        cards += [(f"TTYPE{number}", _ascii(column.name)[:68]), (f"TFORM{number}", _format(dtype))]
        if len(dtype.shape) > 1:
            cards.append((f"TDIM{number}", str(dtype.shape[::-1])))
        if np.ma.is_masked(column.data) and dtype.base == ">i8":
            cards.append((f"TNULL{number}", _INTEGER_NULL))
        for keyword, text in (("TUNIT", _fits_unit(column.unit)), ("TCOMM", column.description)):
            if text:
                cards.append((f"{keyword}{number}", _ascii(text)))
    cards.append(("EXTNAME", name))
    cards += [(k.upper(), _ascii(v) if isinstance(v, str) else v) for k, v in metadata.items()]
    return fits.Header(cards)


def _fits_unit(unit: str) -> str:
    """The unit as FITS spells it, or as it stood if FITS has no such unit."""
    with warnings.catch_warnings(), suppress(ValueError, TypeError):
        warnings.simplefilter("ignore")
        return str(Unit(unit).to_string("fits")) if unit else ""
    return unit


def _ascii(text: str) -> str:
    return text.encode("unicode_escape").decode()


def _format(dtype: np.dtype[Any]) -> str:
    if dtype.kind == "S":
        return f"{dtype.itemsize}A"
    letter = "L" if dtype.base == np.int8 else _FORMATS[dtype.base.str[1:]]
    return f"{prod(dtype.shape)}{letter}" if dtype.shape else letter


def _storage(data: NDArray[Any] | Labels) -> tuple[np.dtype[Any], Callable[[slice], NDArray[Any]]]:
    """How FITS stores a column, and a function that gives some of its rows in that form."""
    if isinstance(data, Labels):
        labels, codes = np.array([label.encode() for label in data.labels]), data.codes
        return labels.dtype, lambda rows: labels[codes[rows]]
    array, shape = data, data.shape[1:]
    if array.dtype.kind == "b":
        logical = np.dtype(("i1", shape))
        return logical, lambda rows: np.ma.filled(np.ma.where(array[rows], ord("T"), ord("F")), 0)
    if array.dtype.kind == "f":
        dtype = np.dtype((">f4" if array.itemsize <= 4 else ">f8", shape))
        return dtype, lambda rows: np.ma.filled(array[rows], np.nan)
    if array.dtype.kind in "iu":
        wide = np.dtype((">i8", shape))
        return wide, lambda rows: np.ma.filled(array[rows].astype(np.int64), _INTEGER_NULL)
    if array.dtype.kind == "U" and array.itemsize:
        points = (
            np.ascontiguousarray(array).view(np.uint32).reshape(len(array), array.itemsize // 4)
        )
        if points.max(initial=0) < 128:
            text = np.dtype(f"S{points.shape[1]}")
            return text, lambda rows: points[rows].astype(np.uint8).view(text)[:, 0]
    encoded = [cell.encode(errors="replace") for cell in array.tolist()]
    text = np.dtype(f"S{max(map(len, encoded), default=1) or 1}")
    return text, lambda rows: np.array(encoded[rows], dtype=text)
