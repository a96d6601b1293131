"""Telling a file's format from its content, so that its name does not matter."""

import gzip
import io
import os
import re
import sys
import zlib
from itertools import pairwise
from pathlib import Path
from typing import IO

from grbz_infer.errors import GrbzError, InputError
from grbz_infer.readers import kinds, limits
from grbz_infer.readers.publishers.publisher import Piece
from grbz_infer.readers.tables.table import Interest, RawTable

_FITS = b"SIMPLE  ="
_GZIP = b"\x1f\x8b"
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_HEAD = 1 << 16
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_IPAC = re.compile(r"(?:\\.*\n|\s*\n)*+(?:\|.*\|\s*\n){1,4}+ [^|\n]+(?:\n|$)")
_LATEX_ROW = re.compile(r"(?m)&[^&\n]*\\\\ *(?:[\\[%].*)?\s*$|\\(?:begin|end)\{(?:tabular|deluxe)")
_VIZIER_TABLE = re.compile(r"\n#Table\b")
_QDP = re.compile(r"(?m)^ *READ [ST]ERR \d")
_NOTE_LINE = re.compile(r"^(?:#|//|```).*", re.MULTILINE)
_LATER_NOTE = re.compile(r"\n(?:#|//|```)")  # sought twenty times as fast as a line's start


def read_file(path: str | os.PathLike[str], interest: Interest) -> list[RawTable] | Piece:
    """The tables or the messages in a file, or on standard input for `-`."""
    try:
        if path == "-":
            return _read_bytes(_read_all(standard_input()), interest)
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size and file.peek(len(_FITS)).startswith(_FITS):
                from grbz_infer.readers.tables.formats.fits import read_fits

                limits.check_size(size, limits.MAX_MAPPED_BYTES)
                return read_fits(file, size, interest)
            limits.check_size(size)
            return _read_bytes(file.read(size) if size else _read_all(file), interest)
    except GrbzError:
        raise
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"it is truncated or damaged ({error})") from error
    except Exception as error:  # each library has its own errors for a damaged file
        if isinstance(error, OSError) and error.strerror:
            raise InputError(error.strerror.lower()) from error
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"it is truncated or damaged ({cause})") from error


def standard_input() -> IO[bytes]:
    """Standard input, which daemons and some schedulers close."""
    if sys.stdin is None or sys.stdin.closed:
        raise InputError("standard input is closed; redirect a file or a pipe into it")
    return sys.stdin.buffer


def _read_all(stream: IO[bytes] | gzip.GzipFile, packed: int = 0) -> bytes:
    buffer = io.BytesIO()
    while block := stream.read(1 << 24):
        limits.check_size(buffer.tell() + len(block), packed=packed)
        buffer.write(block)
    return buffer.getvalue()


def _read_bytes(data: bytes, interest: Interest) -> list[RawTable] | Piece:
    if data.startswith(_GZIP):
        data = _read_all(gzip.GzipFile(fileobj=io.BytesIO(data)), len(data))
    if data.startswith(_FITS):
        from grbz_infer.readers.tables.formats.fits import read_fits

        return read_fits(io.BytesIO(data), len(data), interest)
    if data.startswith(b"PAR1"):
        from grbz_infer.readers.tables.formats.parquet import read_parquet

        return [read_parquet(data, interest)]
    if data.startswith(_SPREADSHEETS):
        from grbz_infer.readers.tables.formats.spreadsheet import read_spreadsheet

        return read_spreadsheet(data, interest)
    if kinds.is_tar(data):
        from grbz_infer.readers.message_files import alerts_in_tar

        return alerts_in_tar(data, interest)
    is_of_circulars = b'"circularId"' in data[:_HEAD]
    if data.startswith(b"{") and not interest.keep_all and not is_of_circulars:
        from grbz_infer.readers.tables.formats.records import read_clean_lines

        if table := read_clean_lines(data):
            keys = ({column.header: "gcn"} for column in table.columns)  # the worst for each
            if not any(kinds.is_circular(key) or kinds.is_notice(key) for key in keys):
                return [table]
    from charset_normalizer import from_bytes

    # Tables are not prose, so the library is given none to judge by: what decodes first is right.
    text = str(from_bytes(data, steps=1, chunk_size=1, cp_isolation=_ENCODINGS).best() or "")
    if "\0" in text[:_HEAD]:
        raise InputError("it is not in a format that grbz-infer reads; save it as UTF-8 text")
    return _read_text(text, data, interest)


def _has_header_of_points(head: str, interest: Interest) -> bool:
    """Whether photometry stands under nothing but comments, which may read like a circular's."""
    first = re.search(r"(?m)^[^#\s].*", head)
    cells = re.split(r"[\s,;|]+", first[0][:400].strip()) if first and head[0] == "#" else []
    return any(map(interest.marks_points, cells)) and 2 * sum(map(interest.knows, cells)) > len(
        cells
    )


def _read_text(text: str, data: bytes, interest: Interest) -> list[RawTable] | Piece:
    from grbz_infer.readers.message_files import alerts_in_records, alerts_in_text
    from grbz_infer.readers.tables.formats import delimited, latex, records, self_describing

    if not text or text.isspace():
        raise InputError("it is empty")
    text = text if "\n" in text else text.replace("\r", "\n")
    head = text[:_HEAD].lstrip()
    if re.search(r"<(\w+:)?VOTABLE[\s>]", head):
        return self_describing.read_votable(data)
    if head.startswith("# %ECSV"):
        return [self_describing.read_ecsv(text, interest)]
    if re.search(r"^<HEADER>", head, re.MULTILINE | re.IGNORECASE):
        return [self_describing.read_tdat(text, interest)]
    if re.search(r"^ *Byte-by-byte Description", head, re.MULTILINE):
        return [self_describing.read_mrt(text)]
    if _IPAC.match(text[:_HEAD]):
        return [self_describing.read_with_astropy(text.splitlines(), "ipac")]
    is_json = re.match(r"\{|\[\s*[{\]]", _NOTE_LINE.sub("", head).lstrip())
    if is_json and not kinds.has_voevents(text):
        limits.check_shape(text.count("\n") - limits.MAX_TITLE_LINES, 0)
        has_notes = _NOTE_LINE.match(text) or _LATER_NOTE.search(text)
        parsed = records.parse_records(_NOTE_LINE.sub("", text) if has_notes else text)
        return alerts_in_records(parsed, interest) or [records.read_records(parsed)]
    if _QDP.search(head):
        raise InputError(kinds.X_RAY_LIGHT_CURVE)
    if not _has_header_of_points(head, interest) and (alerts := alerts_in_text(text, interest)):
        return alerts
    if len(_LATEX_ROW.findall(head)) > 1:
        return latex.read_latex(text, interest)
    if "Byte-by-byte Description" in head and not re.search(r"(?m)^[^#\d]*[tT]90", head):
        raise InputError(
            "its byte-by-byte description is commented out; put a line of column names, with "
            "their units and bands in brackets, above the rows"
        )
    later = [match.start() for match in _VIZIER_TABLE.finditer(text)][1:] if "#" in head else []
    parts = (text[start:end] for start, end in pairwise([0, *later, len(text)]))
    return [table for part in parts for table in delimited.read_delimited(part, interest)]
