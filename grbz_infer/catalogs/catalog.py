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
from grbz_infer.fields import BRIGHTNESS, FIELDS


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
        hint = "; the file is not UTF-8, so save it as that" if "\ufffd" in str(error) else ""
        raise InputError(f"{source}: {error}{hint}") from error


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
    tables = [t for item in sources for t in _open(item, Interest(knows, keep_columns))]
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
    table = _open(path, Interest(named.knows))[0]
    columns = [column for column in table.columns if field_of(column.header) == "redshift"]
    with _blaming(table.source):
        if len(columns) != 1:
            raise InputError("it must have one column called redshift or z")
        return Reading(table, columns).numbers(columns[0], "redshift")


def _open(source: Any, interest: Interest) -> list[RawTable]:
    if not isinstance(source, str | os.PathLike):
        return [from_memory(source)]
    name = "standard input" if source == "-" else os.fspath(source)
    with _blaming(name):
        found = read_file(source, interest)
        tables = [t for t in found if konus.identify(t)] or [_likeliest(found, interest)]
        if not all(table.rows for table in tables):
            raise InputError("it has a header but no rows")
    for table in tables:
        apply_mask_columns(table)
        table.source = name
    return tables


def _likeliest(tables: list[RawTable], interest: Interest) -> RawTable:
    """Of a file's sheets or extensions, the one with the most known columns."""
    scores = [sum(interest.knows(column.header) for column in table.columns) for table in tables]
    best = [table for table, score in zip(tables, scores, strict=True) if score == max(scores)]
    if len(best) > 1 and max(scores) > 1:
        titles = " and ".join(repr(table.title) for table in best[:2])
        raise InputError(f"its tables {titles} both hold bursts; save the one to score by itself")
    return best[0]


def _interpret(tables: list[RawTable], chosen: Mapping[str, str]) -> Iterator[_Piece]:
    # A user who names the brightness column has taken the table out of its publisher's hands.
    by_hand = not chosen.keys().isdisjoint(BRIGHTNESS)
    identities = [None if by_hand else konus.identify(table) for table in tables]
    joined: set[str] = set()
    for table, identity in zip(tables, identities, strict=True):
        with _blaming(table.source):
            is_swift = not by_hand and swift.is_swift_table(table)
            if chosen and (identity or is_swift):
                raise InputError("its publisher's columns are read as they are; leave out --column")
            if table.bursts is not None:
                yield _Piece(table.bursts, {}, table)
            elif is_swift:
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
