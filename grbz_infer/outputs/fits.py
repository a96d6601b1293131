"""FITS binary tables, a block of rows at a time, so that memory does not grow with the file."""

import re
from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import IO, Any, NamedTuple

import numpy as np
from astropy.io import fits
from numpy.typing import NDArray

from grbz_infer.bursts.columns import Column, Labels
from grbz_infer.errors import OutputError
from grbz_infer.outputs.integers import INT64, as_digits, exceeds_int64, unused_integer
from grbz_infer.outputs.spelling import escaped, unit_in, unused_name
from grbz_infer.outputs.text import Progress, blocks

_RECORD = 2880
_BLOCK_BYTES = 1 << 22
_MOST_COLUMNS = 999
_CARD_TEXT = 68  # characters of a string that fit on one header card
_NAME_STEM = 60
_FORMATS = {"f4": "E", "f8": "D", "i8": "K"}
_NOT_IN_FITS = re.compile(r"[^ -~]| $")

Card = tuple[str, Any]


class _Storage(NamedTuple):
    """How FITS stores a column."""

    dtype: np.dtype[Any]
    fetch: Callable[[slice], NDArray[Any]]
    """Some of its rows in that form."""
    cards: Sequence[Card] = ()
    """What a reader must know to undo it. The keywords lack the column's number."""


def write_fits(
    file: IO[bytes], columns: Sequence[Column], metadata: dict[str, Any], progress: Progress
) -> None:
    """One table, with the metadata in its header."""
    if len(columns) > _MOST_COLUMNS:
        raise OutputError(
            f"a FITS table holds at most {_MOST_COLUMNS} columns, and this one has "
            f"{len(columns):,}; write .ecsv, .vot or .parquet, or leave out --keep-columns"
        )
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
    stored = [_storage(column) for column in columns]
    layout = np.dtype([(f"c{index}", storage.dtype) for index, storage in enumerate(stored)])
    rows = len(columns[0].data)

    def records() -> Iterable[NDArray[Any]]:
        for part in blocks(rows, _BLOCK_BYTES // layout.itemsize + 1, progress):
            block = np.empty(len(range(rows)[part]), layout)
            for index, storage in enumerate(stored):
                block[f"c{index}"] = storage.fetch(part)
            yield block

    codings = {f"{k}{n}": v for n, storage in enumerate(stored, 1) for k, v in storage.cards}
    write_records(file, table_header(name, columns, layout, rows, codings | metadata), records())


def write_records(file: IO[bytes], header: Any, records: Iterable[NDArray[Any]]) -> None:
    """A header, and its rows as big-endian arrays."""
    file.write(header.tostring().encode())
    written = sum(file.write(block.tobytes()) for block in records)
    file.write(bytes(-written % _RECORD))


def table_header(
    name: str, columns: Sequence[Column], layout: np.dtype[Any], rows: int, keywords: dict[str, Any]
) -> Any:
    """The header of a binary table whose rows have the given layout."""
    cards: list[Card] = [
        ("XTENSION", "BINTABLE"), ("BITPIX", 8), ("NAXIS", 2), ("NAXIS1", layout.itemsize),
        ("NAXIS2", rows), ("PCOUNT", 0), ("GCOUNT", 1), ("TFIELDS", len(columns)),
    ]  # fmt: skip
    taken = {_header_text(column.name).lower() for column in columns}
    for number, column in enumerate(columns, 1):
        described = _column_cards(column, layout[number - 1], taken)
        cards += [(f"{keyword}{number}", text) for keyword, text in described if text]
    cards.append(("EXTNAME", name))
    cards += [
        (k.upper(), _header_text(v) if isinstance(v, str) else v) for k, v in keywords.items()
    ]
    if any(isinstance(value, str) and len(value) > _CARD_TEXT for _, value in cards):
        cards.append(("LONGSTRN", "OGIP 1.0"))
    return fits.Header(cards)


def _column_cards(column: Column, dtype: np.dtype[Any], taken: set[str]) -> list[Card]:
    """TTYPE and TUNIT may not run over several cards, so long ones get keywords of our own."""
    name, unit = _header_text(column.name), _header_text(unit_in("fits", column.unit))
    cards = [("TTYPE", name)]
    if len(name) > _CARD_TEXT:
        cards = [("TTYPE", unused_name(name[:_NAME_STEM], taken)), ("TLNAM", name)]
    return [
        *cards,
        ("TFORM", _format(dtype)),
        ("TDIM", str(dtype.shape[::-1]) if len(dtype.shape) > 1 else ""),
        ("TLUNI" if len(unit) > _CARD_TEXT else "TUNIT", unit),
        ("TCOMM", _header_text(column.description)),
    ]


def _header_text(text: str) -> str:
    text = escaped(text)
    if fits.Card("TTYPE", text).field_specifier:  # astropy would read `a: 1` as the number 1
        text = text.replace(":", r"\x3a")
    # FITS doubles an apostrophe, and astropy may part the pair between two cards.
    return text.replace("'", r"\x27") if len(text) + text.count("'") > _CARD_TEXT else text


def _format(dtype: np.dtype[Any]) -> str:
    if dtype.kind == "S":
        return f"{dtype.itemsize}A"
    letter = "L" if dtype.base == np.int8 else _FORMATS[dtype.base.str[1:]]
    return f"{prod(dtype.shape)}{letter}" if dtype.shape else letter


def _storage(column: Column) -> _Storage:
    data = column.data
    if isinstance(data, Labels):
        labels, codes = _text_storage(list(data.labels)), data.codes
        encoded = labels.fetch(slice(None))
        return labels._replace(fetch=lambda rows: encoded[codes[rows]])
    array, shape = data, data.shape[1:]
    if array.dtype.kind == "b":
        return _Storage(
            np.dtype(("i1", shape)),
            lambda rows: np.ma.filled(np.ma.where(array[rows], ord("T"), ord("F")), 0),
        )
    if array.dtype.kind == "f":
        dtype = np.dtype((">f4" if array.itemsize <= 4 else ">f8", shape))
        return _Storage(dtype, lambda rows: np.ma.filled(array[rows], np.nan))
    if exceeds_int64(array) and np.ma.is_masked(array):
        # Readers disagree on whether TNULL is compared before TZERO is added or after.
        return _storage(as_digits(column))
    if array.dtype.kind in "iu":
        return _integer_storage(array)
    if array.dtype.kind == "U" and array.itemsize:
        points = (
            np.ascontiguousarray(array).view(np.uint32).reshape(len(array), array.itemsize // 4)
        )
        if (
            points.max(initial=0) <= ord("~")
            and np.count_nonzero(points >= ord(" ")) == np.strings.str_len(array).sum()
            and not np.strings.endswith(array, " ").any()
        ):
            text = np.dtype(f"S{points.shape[1]}")
            return _Storage(text, lambda rows: points[rows].astype(np.uint8).view(text)[:, 0])
    return _text_storage(array.tolist())


def _integer_storage(array: NDArray[Any]) -> _Storage:
    wide = np.dtype((">i8", array.shape[1:]))
    if exceeds_int64(array):
        zero = -INT64.min  # FITS stores an unsigned integer less this, which flips its top bit
        return _Storage(
            wide, lambda rows: (array[rows] ^ np.uint64(zero)).astype(np.int64), [("TZERO", zero)]
        )
    cards = [("TNULL", unused_integer(array))] if np.ma.is_masked(array) else []
    null = dict(cards).get("TNULL", 0)
    return _Storage(wide, lambda rows: np.ma.filled(array[rows].astype(np.int64), null), cards)


def _text_storage(cells: list[str]) -> _Storage:
    """FITS text is printable ASCII. If one cell is not, all are escaped, and TESC says so."""
    cards = []
    if any(map(_NOT_IN_FITS.search, cells)):
        cells, cards = list(map(escaped, cells)), [("TESC", "unicode_escape")]
    text = np.dtype(f"S{max(map(len, cells), default=1) or 1}")
    return _Storage(text, lambda rows: np.array(cells[rows], dtype=text), cards)
