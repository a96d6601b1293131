"""Reading any number of files or tables as one catalogue."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.fields import BRIGHTNESS, FIELDS
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.errors import InputError
from grbz_infer.readers import named
from grbz_infer.readers.files import read_file
from grbz_infer.readers.limits import check_shape
from grbz_infer.readers.publishers import konus, swift
from grbz_infer.readers.publishers.publisher import Piece, Publisher
from grbz_infer.readers.tables.headers import field_of, parse_header, squeeze
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import Interest, RawTable, apply_mask_columns, from_memory

PUBLISHERS = (konus.PUBLISHER, swift.PUBLISHER)


@dataclass
class Catalog:
    """Measurements, and where they came from."""

    measurements: Measurements
    used: dict[str, list[str]]
    """The columns that each field was read from."""
    tables: list[RawTable]
    """With `keep_columns`, the tables whose rows are the measurements, in order."""
    untimed: list[str]
    """Each source with a column of trigger times of which none could be read."""

    def require_times(self) -> None:
        """Refuse to merge on names alone where the times were meant to count."""
        if self.untimed:
            raise InputError(
                f"{self.untimed[0]}: no trigger time can be read; write them as MJDs or as "
                "2008-09-16T00:12:45, or remove the column to merge by name alone"
            )


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        hint = "; the file is not UTF-8, so save it as that" if "\ufffd" in str(error) else ""
        raise InputError(f"{source}: {error}{hint}") from error


def read_catalog(
    source: Any,
    columns: Mapping[str, str] | None = None,
    *,
    keep_columns: bool = False,
    merge: bool = False,
) -> Catalog:
    """Read a path (`-` for standard input), a table in memory, or a list of either.

    `columns` maps fields to the columns that hold them, for those not recognised by name. If the
    rows are to be merged, one table may supply what another lacks.
    """
    chosen = dict(columns or {})
    if unknown := chosen.keys() - FIELDS.keys() - {"name"}:
        raise InputError(f"{min(unknown)!r} is not a burst field; see grbz-infer burst --help")
    chosen_keys = {squeeze(header) for header in chosen.values()}

    def knows(header: str) -> bool:
        is_chosen = not chosen_keys.isdisjoint((squeeze(header), parse_header(header).key))
        return is_chosen or named.knows(header) or any(each.knows(header) for each in PUBLISHERS)

    sources = source if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("there is nothing to read")
    opened = [each for item in sources for each in _open(item, Interest(knows, keep_columns))]
    pieces = list(_interpret(opened, chosen))
    _require_scorable(pieces, merge)
    check_shape(sum(len(piece.measurements) for piece in pieces), 0)
    used: dict[str, list[str]] = {}
    for piece in pieces:
        for field, headers in piece.used.items():
            used[field] = list(dict.fromkeys(used.get(field, []) + headers))
    return Catalog(
        Measurements.concatenate([piece.measurements for piece in pieces]),
        used,
        [piece.table for piece in pieces] if keep_columns else [],
        [piece.table.source for piece in pieces if _is_untimed(piece)],
    )


def _is_untimed(piece: Piece) -> bool:
    headers = piece.used.get("trigger_time")
    if not headers or not np.isnan(piece.measurements.column("trigger_time")).all():
        return False
    return any(":" in text for text in piece.table[headers[0]].texts())


def read_redshifts(path: str) -> NDArray[Any]:
    """The redshift column of a file that need hold nothing else."""
    table = _open(path, Interest(named.knows))[0]
    table = table.table if isinstance(table, Piece) else table
    columns = [column for column in table.columns if field_of(column.header) == "redshift"]
    with _blaming(table.source):
        if len(columns) != 1:
            raise InputError("it must have one column called redshift or z")
        return Reading(table, columns).numbers(columns[0], "redshift")


def _open(source: Any, interest: Interest) -> list[RawTable | Piece]:
    """A source's tables, or its messages, which need no interpreting."""
    if not isinstance(source, str | os.PathLike):
        return [from_memory(source)]
    name = "standard input" if source == "-" else os.fspath(source)
    with _blaming(name):
        found = read_file(source, interest)
        if isinstance(found, Piece):
            return [found]
        tables = [t for t in found if _catalogue_of(t)[1]] or [_likeliest(found, interest)]
        if not all(table.rows for table in tables):
            raise InputError("it has a header but no rows")
    for table in tables:
        apply_mask_columns(table)
        table.source = name
    return [*tables]


def _likeliest(tables: list[RawTable], interest: Interest) -> RawTable:
    """Of a file's sheets or extensions, the one with the most known columns."""
    scores = [sum(interest.knows(column.header) for column in table.columns) for table in tables]
    best = [table for table, score in zip(tables, scores, strict=True) if score == max(scores)]
    if len(best) > 1 and max(scores) > 1:
        titles = " and ".join(repr(table.title) for table in best[:2])
        raise InputError(f"its tables {titles} both hold bursts; save the one to score by itself")
    return best[0]


def _catalogue_of(table: RawTable) -> tuple[Publisher, str] | tuple[None, None]:
    claims = ((publisher, publisher.catalogue_of(table)) for publisher in PUBLISHERS)
    return next(((publisher, name) for publisher, name in claims if name), (None, None))


def _interpret(opened: list[RawTable | Piece], chosen: Mapping[str, str]) -> Iterator[Piece]:
    # A user who names the brightness column has taken the table out of its publisher's hands.
    by_hand = not chosen.keys().isdisjoint(BRIGHTNESS)
    tables = [each for each in opened if isinstance(each, RawTable)]
    for each in opened:
        if isinstance(each, Piece):
            yield each
            continue
        with _blaming(each.source):
            publisher, catalogue = _catalogue_of(each)
            if publisher is None or by_hand:
                yield named.read_named(each, chosen)
            elif chosen:
                raise InputError("its publisher's columns are read as they are; leave out --column")
            elif not publisher.is_split:
                yield publisher.read([each])
            elif (own := [t for t in tables if _catalogue_of(t)[1] == catalogue])[0] is each:
                yield publisher.read(own)


def _require_scorable(pieces: list[Piece], merge: bool) -> None:
    fields = {field for piece in pieces for field in piece.measurements.values}
    for piece in pieces:
        if piece.is_messages:
            continue
        with _blaming(piece.table.source):
            own = piece.measurements.values.keys()
            may_merge = len(pieces) > 1 and bool(own) and not named.lacking(fields)
            if not (merge and may_merge):
                named.require_scorable(piece, may_merge)
