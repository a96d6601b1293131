"""Reading any number of files or tables as one catalogue."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.fields import BRIGHTNESS, FIELDS, PLACE
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.errors import InputError
from grbz_infer.readers import named, photometry
from grbz_infer.readers.files import read_file
from grbz_infer.readers.limits import check_shape
from grbz_infer.readers.publishers import konus, swift
from grbz_infer.readers.publishers.publisher import Piece, Publisher
from grbz_infer.readers.tables.headers import field_of, parse_header, squeeze
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import Interest, RawTable, from_memory, tidy_columns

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
        readers = (named, photometry, *PUBLISHERS)
        return is_chosen or any(reader.knows(header) for reader in readers)

    sources = source if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("there is nothing to read")
    opened = [each for item in sources for each in _open(item, Interest(knows, keep_columns))]
    opened, points = _split_photometry(opened)
    pieces = list(_interpret(opened, chosen))
    _require_scorable(pieces, merge, bool(points))
    check_shape(sum(len(piece.measurements) for piece in pieces), 0)
    used: dict[str, list[str]] = {}
    for each in [piece.used for piece in pieces] + [table.used for table in points]:
        for field, headers in each.items():
            used[field] = list(dict.fromkeys(used.get(field, []) + headers))
    rows = Measurements.concatenate(
        [piece.measurements for piece in pieces] or [Measurements.of([])]
    )
    tables = [piece.table for piece in pieces]
    if points:
        rows = photometry.attach(rows, points)
        tables.append(RawTable([], len(rows) - sum(table.rows for table in tables)))
    return Catalog(
        rows,
        used,
        tables if keep_columns else [],
        [piece.table.source for piece in pieces if _is_untimed(piece)],
    )


def _split_photometry(
    opened: list[RawTable | Piece],
) -> tuple[list[RawTable | Piece], list[photometry.Points]]:
    others, points = [], []
    for each in opened:
        with _blaming(each.source if isinstance(each, RawTable) else ""):
            if isinstance(each, RawTable) and photometry.is_photometry(each):
                points.append(photometry.read_points(each))
                # A catalogue may give each burst one magnitude beside its gamma rays.
                if "t90" not in (field_of(column.header) for column in each.columns):
                    continue
            others.append(each)
    return others, points


def add_photometry(burst: Measurement, *sources: Any) -> Measurement:
    """One burst with its points from files, tables, or lists of typed points."""
    tables = []
    for source in sources:
        if isinstance(source, list | tuple):
            source = photometry.typed_table(source)
        interest = Interest(lambda header: named.knows(header) or photometry.knows(header))
        if not (points := _split_photometry(_open(source, interest))[1]):
            raise InputError("photometry needs the columns filter and mag")
        tables += points
    if len({name for table in tables for name in table.names.tolist()} - {""}) == 1:
        name = next(name for table in tables for name in table.names.tolist() if name)
        burst = burst._replace(name=burst.name or name)
    rows = photometry.attach(Measurements.of([burst]), tables)
    if not (own := rows.points()[0]):
        wanted = repr(burst.name) if burst.name else "one burst: give its name"
        raise InputError(f"the photometry is of {', '.join(rows.names[1:4])}, not of {wanted}")
    places = {k: float(v[0]) for k, v in rows.values.items() if k in PLACE and v[0] == v[0]}
    return burst._replace(values=places | dict(burst.values), photometry=own)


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
        tidy_columns(table)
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


def _require_scorable(pieces: list[Piece], merge: bool, has_photometry: bool) -> None:
    fields = {field for piece in pieces for field in piece.measurements.values}
    for piece in pieces:
        if piece.is_messages:
            continue
        with _blaming(piece.table.source):
            own = piece.measurements.values.keys()
            may_merge = len(pieces) > 1 and bool(own) and not named.lacking(fields)
            # Beside photometry, a table may give no more than positions, reddening or redshifts.
            only_adds = has_photometry and own and own.isdisjoint(("t90", *BRIGHTNESS))
            if not (merge and may_merge) and not only_adds:
                named.require_scorable(piece, may_merge)
