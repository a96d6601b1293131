"""Text formats whose header describes the columns: VOTable, ECSV, HEASARC's TDAT and the like."""

import io
import re
import warnings
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any

from grbz_infer.errors import InputError
from grbz_infer.readers.limits import MAX_TITLE_LINES, check_size
from grbz_infer.readers.tables.formats.delimited import lines_of, read_rows, split_rows
from grbz_infer.readers.tables.formats.grid import Rows, read_grid
from grbz_infer.readers.tables.table import Interest, RawTable, as_remarks, from_astropy

_BYTES = re.compile(r" *\d+(?:- *\d+)? +[AIFE]\d")


def read_with_astropy(lines: list[str], format_name: str, **options: Any) -> RawTable:
    """Text in one of the formats of `astropy.io.ascii`."""
    from astropy.io import ascii

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return from_astropy(ascii.read(lines, format=format_name, guess=False, **options))


def read_votable(data: bytes) -> list[RawTable]:
    """Every table of a VOTable."""
    from astropy.io.votable import parse

    if re.search(rb"<(?:\w+:)?STREAM\s[^<>]*href", data):
        raise InputError("its rows are at a link, which is never followed; save them in the file")
    # astropy makes room for what the file declares, before it has seen a row.
    rows = max([data.count(b"<TR"), *map(int, re.findall(rb'nrows="(\d+)', data))])
    check_size(rows * sum(map(int, re.findall(rb'arraysize="(\d+)"', data)), 8))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = list(parse(io.BytesIO(data), verify="ignore").iter_tables())
        if not found:
            raise InputError("it is a VOTable with no table")
        return [
            replace(from_astropy(each.to_table(use_names_over_ids=True)), title=each.name or "")
            for each in found
        ]


def read_ecsv(text: str, interest: Interest) -> RawTable:
    """ECSV. astropy reads the header; the rows are plain CSV, and are read faster as that."""
    from astropy.table.meta import get_header_from_yaml

    top = list(takewhile(lambda line: line.startswith("#") or line.isspace(), lines_of(text)))
    header = get_header_from_yaml([line.strip()[2:] for line in top if line[1:2] != "#"][1:])
    delimiter, start = header.get("delimiter", " "), sum(map(len, top))
    if len(next(split_rows(lines_of(text, start), delimiter), ())) != len(header["datatype"]):
        raise InputError("it is truncated or damaged: the ECSV header does not match the columns")
    described = [(c["name"], c.get("unit"), c.get("description")) for c in header["datatype"]]
    table = _read_described(text, start, delimiter, described, interest, skipped=1)
    return replace(table, remarks=as_remarks(header.get("meta", {})))


def read_mrt(text: str) -> RawTable:
    """The machine-readable tables of the AAS journals and the CDS."""
    lines = text.rstrip().splitlines()
    rules = [row for row, line in enumerate(lines[:MAX_TITLE_LINES]) if line.startswith("------")]
    # What a column's own line says is in its description.
    remarks = (line for line in lines[: max(rules, default=0)] if not _BYTES.match(line))
    return replace(read_with_astropy(lines, "cds"), remarks="\n".join(remarks))


def read_tdat(text: str, interest: Interest) -> RawTable:
    """HEASARC's TDAT. astropy reads the header; the rows are cells that each end in a pipe."""
    start = re.search(r"^<DATA>\s*", text, re.MULTILINE | re.IGNORECASE)
    end = re.search(r"\n<(?i:END)>", text)
    if start is None or (end is None and not text.rstrip(" ").endswith(("|\n", "|\r\n"))):
        raise InputError("it is truncated: the TDAT file stops before its rows do")
    columns = read_with_astropy([*text[: start.end()].splitlines(), "<END>"], "tdat").columns
    described = [*((c.header, c.unit, c.description) for c in columns), ("", "", "")]
    # TDAT has no quoting: a mark that opens a cell is the cell's own.
    body = re.sub(r"\n//.*", "", text[start.end() - 1 : end.start() + 1 if end else None])
    if '"' in body:
        body = re.sub(
            r'[^|\n"]*"[^|\n]*', lambda cell: '"' + cell[0].replace('"', '""') + '"', body
        )
    return _read_described(body, 1, "|", described, interest)


def _read_described(
    text: str, start: int, delimiter: str, columns: list[Any], interest: Interest, skipped: int = 0
) -> RawTable:
    def read(rows: Rows) -> list[RawTable]:
        body = (r for r in islice(rows, skipped, None) if any(r) or len(r) > 1)
        body = (row for row in body if len(row) == len(columns) or not row[0].startswith("#"))
        return [read_grid([name for name, _, _ in columns], body, interest)]

    (table,) = read_rows(text, start, delimiter, read, interest)
    for column, (_, unit, description) in zip(table.columns, columns, strict=True):
        column.unit, column.description = unit or "", description or ""
    return table
