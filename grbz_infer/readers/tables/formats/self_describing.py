"""Text formats whose header describes the columns: VOTable, ECSV, HEASARC's TDAT and CDS/MRT."""

import io
import re
import warnings
from dataclasses import replace
from itertools import dropwhile, takewhile
from typing import Any

from grbz_infer.errors import InputError
from grbz_infer.readers.tables.formats.delimited import lines_of, refuse_cut_last_row, split_rows
from grbz_infer.readers.tables.formats.grid import read_grid
from grbz_infer.readers.tables.table import Interest, RawTable, from_astropy


def _read_with_astropy(lines: list[str], format_name: str) -> Any:
    from astropy.io import ascii

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ascii.read(lines, format=format_name, guess=False)


def read_votable(data: bytes) -> list[RawTable]:
    """Every table of a VOTable."""
    from astropy.io.votable import parse

    if re.search(rb"<(?:\w+:)?STREAM\s[^<>]*href", data):
        raise InputError("its rows are at a link, which is never followed; save them in the file")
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

    def is_header(line: str) -> bool:
        return line.startswith("#") or line.isspace()

    comments = [
        line.strip()[2:] for line in takewhile(is_header, lines_of(text)) if line[1:2] != "#"
    ]
    header = get_header_from_yaml(comments[1:])
    delimiter = header.get("delimiter", " ")
    body = (line for line in dropwhile(is_header, lines_of(text)) if not is_header(line))
    rows = split_rows(body, delimiter)
    names = next(rows, None)
    if names is None or len(names) != len(header["datatype"]):
        raise InputError("it is truncated or damaged: the ECSV header does not match the columns")
    refuse_cut_last_row(text, 0, delimiter, len(names))
    table = read_grid(names, rows, interest, pads=False, has_notes=False)
    for column, described in zip(table.columns, header["datatype"], strict=True):
        column.unit = described.get("unit", "")
        column.description = described.get("description", "")
    return table


def read_tdat(text: str, interest: Interest) -> RawTable:
    """HEASARC's TDAT. astropy reads the header; the rows are cells that each end in a pipe."""
    marks = [
        re.search(rf"^<{mark}>", text, re.MULTILINE | re.IGNORECASE) for mark in ("DATA", "END")
    ]
    start, end = marks
    if start is None or (end is None and not text.rstrip(" ").endswith(("|\n", "|\r\n"))):
        raise InputError("it is truncated: the TDAT file stops before its rows do")
    header = text[: start.end()].splitlines()
    lines = lines_of(text[start.end() : end.start() if end else None])
    rows = (line.split("|") for line in lines if "|" in line and not line.startswith(("#", "//")))
    described = _read_with_astropy([*header, "<END>"], "tdat")
    table = read_grid(described.colnames, rows, interest, pads=False, has_notes=False)
    for column in table.columns:
        column.unit = str(described[column.header].unit or "")
        column.description = described[column.header].description or ""
    return table


def read_mrt(text: str) -> RawTable:
    """A CDS or AAS machine-readable table, with its byte-by-byte description on top."""
    return from_astropy(_read_with_astropy(text.splitlines(), "cds"))
