"""FITS binary tables. astropy writes them; this spells out what FITS cannot hold as it is."""

import warnings
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
from astropy.io import fits
from numpy.typing import NDArray

from grbz_infer.bursts.columns import Column, Labels
from grbz_infer.errors import OutputError
from grbz_infer.outputs.spelling import as_digits, escaped, exceeds_int64, unit_in, unused_name
from grbz_infer.outputs.text import Progress

_MOST_COLUMNS = 999
_CARD_TEXT = 68  # characters of a string that fit on one header card
_NAME_STEM = 60


def write_fits(
    file: IO[bytes], columns: Sequence[Column], metadata: dict[str, Any], progress: Progress
) -> None:
    """One table, with the metadata in its header."""
    if len(columns) > _MOST_COLUMNS:
        raise OutputError(
            f"a FITS table holds at most {_MOST_COLUMNS} columns, and this one has "
            f"{len(columns):,}; write .ecsv, .vot or .parquet, or leave out --keep-columns"
        )
    table_hdu("REDSHIFTS", columns, metadata).writeto(file)
    progress(len(columns[0].data))


def table_hdu(name: str, columns: Sequence[Column], metadata: dict[str, Any]) -> Any:
    """One extension. TTYPE and TUNIT must fit one card, so long ones get keywords of our own."""
    taken = {_header_text(column.name).lower() for column in columns}
    arrays, cards = {}, dict[str, Any]()
    for number, column in enumerate(columns, 1):
        title, unit = _header_text(column.name), _header_text(unit_in("fits", column.unit))
        array, own = _stored(column)
        if len(title) > _CARD_TEXT:
            own["TLNAM"], title = title, unused_name(title[:_NAME_STEM], taken)
        own["TLUNI" if len(unit) > _CARD_TEXT else "TUNIT"] = unit
        own["TCOMM"] = _header_text(column.description)
        arrays[title] = array
        cards |= {f"{keyword}{number}": value for keyword, value in own.items() if value}
    cards |= {k: _header_text(v) if isinstance(v, str) else v for k, v in metadata.items()}
    if any(isinstance(value, str) and len(value) > _CARD_TEXT for value in cards.values()):
        cards["LONGSTRN"] = "OGIP 1.0"
    layout = [(title, array.dtype, array.shape[1:]) for title, array in arrays.items()]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # FITS only advises against a name such as `T90 (s)`
        described = fits.ColDefs(np.empty(0, layout))
        for number, each in enumerate(described, 1):
            each.unit, each.null = (cards.pop(f"{k}{number}", None) for k in ("TUNIT", "TNULL"))
            each.array = arrays[each.name]
        hdu = fits.BinTableHDU(name=name)  # given its rows here, it would import astropy.table
        hdu.data = fits.FITS_rec.from_columns(described, character_as_bytes=True)
    hdu.header.extend(cards.items())
    return hdu


def _header_text(text: str) -> str:
    text = escaped(text)
    if fits.Card("TTYPE", text).field_specifier:  # astropy would read `a: 1` as the number 1
        text = text.replace(":", r"\x3a")
    # FITS doubles an apostrophe, and astropy may part the pair between two cards.
    return text.replace("'", r"\x27") if len(text) + text.count("'") > _CARD_TEXT else text


def _stored(column: Column) -> tuple[NDArray[Any], dict[str, Any]]:
    """The cells in a type that FITS has, and the keywords that say how to get them back."""
    data = column.data
    if isinstance(data, Labels):
        labels, keywords = _ascii(list(data.labels))
        return labels[data.codes], keywords
    if data.dtype.kind == "f":
        return np.ma.filled(
            data.astype("f4" if data.itemsize <= 4 else "f8", copy=False), np.nan
        ), {}
    if data.dtype.kind not in "biu":
        return _ascii(data.tolist())
    if not np.ma.is_masked(data):
        is_kept = data.dtype.kind == "b" or exceeds_int64(data)
        return np.asarray(data, None if is_kept else np.int64), {}
    if exceeds_int64(data):
        # Readers disagree on whether TNULL is compared before TZERO is added or after.
        return _stored(as_digits(column))
    held = set(np.ma.compressed(data).tolist())
    null = next(value for value in range(np.iinfo(np.int64).min, 0) if value not in held)
    return np.ma.filled(data.astype(np.int64), null), {"TNULL": null}


def _ascii(cells: list[str]) -> tuple[NDArray[np.bytes_], dict[str, Any]]:
    """FITS text is printable ASCII. If one cell is not, all are escaped, and TESC says so."""
    joined = "|".join(cells)
    if joined.isascii() and joined.isprintable():
        plain = np.array(cells, "S")
        if not np.strings.endswith(plain, b" ").any():
            return plain, {}
    return np.array(list(map(escaped, cells)), "S"), {"TESC": "unicode_escape"}
