"""Reading any number of files or tables as one catalogue."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from grbz_infer.bursts import Bursts
from grbz_infer.catalogs import konus, named, swift
from grbz_infer.catalogs.formats import read_file
from grbz_infer.catalogs.headers import field_of, parse_header, squeeze
from grbz_infer.catalogs.limits import check_shape
from grbz_infer.catalogs.reading import Reading
from grbz_infer.catalogs.table import Interest, RawTable, apply_mask_columns, from_memory
from grbz_infer.errors import InputError
from grbz_infer.fields import FIELDS


class _Piece(NamedTuple):
    bursts: Bursts
    used: dict[str, list[str]]
    table: RawTable


@dataclass
class Catalog:
    """Bursts, and where they came from."""

    bursts: Bursts
    used: dict[str, list[str]]
    """The columns that each field was read from."""
    tables: list[RawTable]
    """With `keep_columns`, the tables whose rows are the bursts, in order."""


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def read_catalog(
    source: Any, columns: Mapping[str, str] | None = None, *, keep_columns: bool = False
) -> Catalog:
    """Read a path (`-` for standard input), a table in memory, or a list of either.

    `columns` maps fields to the columns that hold them, for those not recognised by name.
    """
    chosen = dict(columns or {})
    if unknown := chosen.keys() - FIELDS.keys() - {"name"}:
        raise InputError(f"{min(unknown)!r} is not a burst field; see grbz-infer burst --help")
    chosen_keys = {squeeze(header) for header in chosen.values()}

    def knows(header: str) -> bool:
        key = parse_header(header).key
        is_chosen = not chosen_keys.isdisjoint((squeeze(header), key))
        return is_chosen or named.knows(header) or header in konus.HEADERS or key in swift.KEYS

    sources = source if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("there is nothing to read")
    tables = [_open(item, Interest(knows, keep_columns)) for item in sources]
    pieces = list(_interpret(tables, chosen))
    check_shape(sum(len(piece.bursts) for piece in pieces), 0)
    used: dict[str, list[str]] = {}
    for piece in pieces:
        for field, headers in piece.used.items():
            used[field] = list(dict.fromkeys(used.get(field, []) + headers))
    kept = [piece.table for piece in pieces] if keep_columns else []
    return Catalog(Bursts.concatenate([piece.bursts for piece in pieces]), used, kept)


def read_redshifts(path: str) -> NDArray[Any]:
    """The redshift column of a file that need hold nothing else."""
    table = _open(path, Interest(named.knows))
    columns = [column for column in table.columns if field_of(column.header) == "redshift"]
    with _blaming(table.source):
        if len(columns) != 1:
            raise InputError("it must have one column called redshift or z")
        return Reading(table, columns).numbers(columns[0], "redshift")


def _open(source: Any, interest: Interest) -> RawTable:
    if not isinstance(source, str | os.PathLike):
        return from_memory(source)
    name = "standard input" if source == "-" else os.fspath(source)
    with _blaming(name):
        table = read_file(source, interest)
        if not table.rows:
            raise InputError("it has a header but no rows")
    apply_mask_columns(table)
    table.source = name
    return table


def _interpret(tables: list[RawTable], chosen: Mapping[str, str]) -> Iterator[_Piece]:
    identities = [None if chosen else konus.identify(table) for table in tables]
    joined: set[str] = set()
    for table, identity in zip(tables, identities, strict=True):
        with _blaming(table.source):
            if table.bursts is not None:
                yield _Piece(table.bursts, {}, table)
            elif swift.is_swift_table(table) and not chosen:
                rows = swift.burst_rows(table)
                yield _Piece(*swift.read_swift(rows), rows)
            elif identity is None:
                yield _Piece(*named.read_named(table, chosen), table)
            elif (part := identity[0]).title not in joined:
                joined.add(part.title)
                own = [
                    (i[1], t) for t, i in zip(tables, identities, strict=True) if i and i[0] is part
                ]
                by_name = dict(own)
                if len(by_name) < len(own):
                    raise InputError(f"a table of {part.title} is given twice")
                yield _Piece(*konus.read_konus(part, by_name), by_name[part.durations])
