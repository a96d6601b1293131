"""Reading any number of files or tables as one catalogue."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BRIGHTNESS, FIELDS, ISOTROPIC
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.bursts.names import bare_name
from grbz_infer.errors import InputError
from grbz_infer.readers import named, result_files
from grbz_infer.readers.files import read_file
from grbz_infer.readers.limits import check_shape
from grbz_infer.readers.photometry import shapes, vocabulary
from grbz_infer.readers.photometry.options import NO_OPTIONS, PhotometryOptions
from grbz_infer.readers.publishers.publisher import Piece
from grbz_infer.readers.tables.headers import INDIRECT, field_of, parse_header, squeeze
from grbz_infer.readers.tables.meaning import match_fields
from grbz_infer.readers.tables.table import Interest, RawTable, from_memory, tidy_columns

if TYPE_CHECKING:
    from grbz_infer.readers.photometry.table import PointTable

Columns: TypeAlias = Mapping[str, str | Sequence[str]]
"""The column of each field. `ignore` takes any number of columns that are not to be read."""
_Choices: TypeAlias = Sequence[tuple[str, str]]

_CHOOSABLE = {*FIELDS, *ISOTROPIC, *INDIRECT, *vocabulary.FIELDS, "name", "ignore"}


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
    notes: list[str]
    """Tables and columns that were left out, and anything that was assumed."""
    index: Any = None
    """If any rows came from a DataFrame: its index for those, and their names for the rest."""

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
        raise InputError(f"{source}: {error}") from error


@dataclass
class Opened:
    """Each source's tables, for a caller that must look at them before `read_catalog`."""

    files: list[list[RawTable | Piece]]


def open_catalog(
    source: Any, columns: Columns | None = None, keep_columns: bool = False, burst: str = ""
) -> Opened:
    """The first step of `read_catalog`."""
    is_many = isinstance(source, list | tuple) and not hasattr(source, "keys")
    if not (sources := source if is_many else [source]):
        raise InputError("there is nothing to read")
    return Opened(_open_all(_gathered(sources), columns, keep_columns, burst))


def read_catalog(
    source: Any,
    columns: Columns | None = None,
    *,
    keep_columns: bool = False,
    merge: bool = False,
    must_score: bool = True,
    options: PhotometryOptions = NO_OPTIONS,
    burst: str = "",
) -> Catalog:
    """Read a path (`-` for standard input), a table in memory, or a list of either.

    If the rows are to be merged, one table may supply what another lacks. Without `must_score`, a
    table needs no duration or brightness. With a `burst`'s name, others' circulars may be left out.
    """
    is_open = isinstance(source, Opened)
    files = (source if is_open else open_catalog(source, columns, keep_columns, burst)).files
    notes: list[str] = []
    opened = [table for file in files for table in _of_bursts(file, notes, options)]
    pieces, points = _read_all(opened, options)
    _refuse_any(pieces, merge, bool(points), must_score)
    notes += [f"{piece.table.source}: {note}" for piece in pieces for note in piece.notes]
    check_shape(sum(len(piece.measurements) for piece in pieces), 0)
    used: dict[str, list[str]] = {}
    for each in [piece.used for piece in pieces] + [table.used for table in points]:
        for field, headers in each.items():
            used[field] = list(dict.fromkeys(used.get(field, []) + headers))
    for number, piece in enumerate(pieces if len(pieces) > 1 else ()):
        piece.measurements.values[marks.CATALOGUE] = np.full(
            len(piece.measurements), number, np.float32
        )
    rows = Measurements.concatenate(
        [piece.measurements for piece in pieces] or [Measurements.of([])]
    )
    tables = [piece.table for piece in pieces]
    if points:
        from grbz_infer.readers.photometry.attach import attach

        rows, said = attach(rows, points, options)
        notes += said
        if not len(rows):
            raise InputError("there are no points to use: " + "; ".join(said))
        tables.append(RawTable([], len(rows) - sum(table.rows for table in tables)))
    elif options.filters or options.system is not None or options.trigger_time is not None:
        notes.append("--filter, --system and --trigger-time are for photometry, and there is none")
    return Catalog(
        rows,
        used,
        tables if keep_columns else [],
        [piece.table.source for piece in pieces if _is_untimed(piece)],
        list(dict.fromkeys(notes)),
        _pandas_index(pieces, rows),
    )


def _pandas_index(pieces: list[Piece], rows: Measurements) -> Any:
    if all(piece.table.index is None for piece in pieces):
        return None
    import pandas

    sizes = [len(piece.measurements) for piece in pieces]
    indexes = [*(piece.table.index for piece in pieces), None]  # photometry may add rows
    first, *others = (
        index if index is not None and len(index) == len(names) else pandas.Index(names)
        for index, names in zip(indexes, np.split(rows.names, np.cumsum(sizes)), strict=True)
    )
    return (
        first.append([other for other in others if len(other)]) if len(first) < len(rows) else first
    )


def _gathered(sources: Sequence[Any]) -> list[Any]:
    """With the dicts that are each one point as one table."""

    def is_point(source: Any) -> bool:
        return (
            isinstance(source, Mapping)
            and any(vocabulary.field_of(str(key)) in ("filter", "wavelength") for key in source)
            and any(vocabulary.field_of(str(key)) in vocabulary.BRIGHTNESS for key in source)
            and not any(np.ndim(value) for value in source.values())
        )

    points = list(filter(is_point, sources))
    keys = dict.fromkeys(key for point in points for key in point)
    table = {key: [point.get(key) for point in points] for key in keys}
    return [each for each in sources if not is_point(each)] + [table] * bool(points)


def _open_all(
    sources: Sequence[Any], columns: Columns | None, keep_all: bool = False, burst: str = ""
) -> list[list[RawTable | Piece]]:
    chosen = [(f, t) for f, given in (columns or {}).items() for t in np.atleast_1d(given).tolist()]
    if unknown := {field for field, _ in chosen} - _CHOOSABLE:
        raise InputError(f"{min(unknown)!r} is not a burst field; see grbz-infer burst --help")
    files = [_open(each, chosen, keep_all, burst) for each in sources]
    _choose([table for file in files for table in file if isinstance(table, RawTable)], chosen)
    return files


def _read_all(
    opened: list[RawTable | Piece], options: PhotometryOptions, names: Sequence[str] = ()
) -> tuple[list[Piece], "list[PointTable]"]:
    """The catalogues, and then the photometry, in which their names tell what a burst's name is."""
    tables: dict[int, RawTable] = {}
    for place, each in enumerate(opened):
        if isinstance(each, RawTable) and not named.catalogue_of(each)[0]:
            with _blaming(each.source):
                tables |= {place: each} if shapes.is_photometry(each, options) else {}
    pieces = list(_interpret([each for place, each in enumerate(opened) if place not in tables]))
    if not tables:
        return pieces, []
    from grbz_infer.readers.photometry.table import read_points

    names = [*names, *(name for piece in pieces for name in piece.measurements.names.tolist())]
    points, others = [], set(map(bare_name, names))
    for place, table in tables.items():
        with _blaming(table.source):
            points.append(read := read_points(table, options, others))
        if read.catalogue:
            pieces[place:place] = _interpret([read.catalogue])
    return pieces, points


def add_photometry(
    burst: Measurement,
    *sources: Any,
    columns: Columns | None = None,
    options: PhotometryOptions = NO_OPTIONS,
) -> tuple[Measurement, list[str]]:
    """One burst with its points from files, tables, or lists of points; and the notes on them."""
    from grbz_infer.readers.photometry.attach import attach
    from grbz_infer.readers.photometry.typed import typed_point

    if "trigger_time" in burst.values or options.trigger_time != options.trigger_time:
        options = options._replace(trigger_time=burst.values.get("trigger_time"))
    flat = [
        typed_point(each, bool(options.system)) if isinstance(each, str) else each
        for source in sources
        for each in (source if isinstance(source, list | tuple) else [_as_path(source)])
    ]
    opened = [each for file in _open_all(_gathered(flat), columns) for each in file]
    if not (opened := [t for t in opened if isinstance(t, Piece) or t.rows]):
        return burst, []
    pieces, tables = _read_all(opened, options, [burst.name])
    if not tables:
        cause = named.light_curve(pieces[0].table) or "photometry needs the columns filter and mag"
        raise InputError(f"{pieces[0].table.source}: {cause}")
    rows, notes = attach(Measurements.of([burst]), tables, options)
    if not (own := rows.points()[0]) and len(rows) > 1:
        wanted = repr(burst.name) if burst.name else "one burst: give its name"
        raise InputError(f"the photometry is of {', '.join(rows.names[1:4])}, not of {wanted}")
    if len(rows) > 1:
        notes.append(f"the photometry of {len(rows) - 1:,} other bursts was not used")
    notes += [
        f"{piece.table.source}: only its photometry was read; give it as a catalogue for the rest"
        for piece in pieces
    ]
    values = {field: value for field, value in rows.given(0).items() if field != marks.POINTS}
    return Measurement(str(rows.names[0]), values | dict(burst.values), burst.fault, own), notes


def _as_path(source: Any) -> Any:
    """So that a file's name is not taken for a typed point."""
    return Path(source) if isinstance(source, str) else source


def _is_untimed(piece: Piece) -> bool:
    headers = piece.used.get("trigger_time")
    if not headers or not np.isnan(piece.measurements.column("trigger_time")).all():
        return False
    return any(":" in text for text in piece.table[headers[0]].texts())


def read_redshifts(path: str) -> NDArray[Any]:
    """The redshift column of a file that need hold nothing else."""
    tables = [each for each in _open(path) if isinstance(each, RawTable)]
    for table in tables:
        table.columns = [c for c in table.columns if field_of(c.header) == "redshift"]
    with _blaming(path):
        if not (pieces := [named.read_named([table]) for table in tables if table.columns]):
            raise InputError("it must have one column called redshift or z")
        for problem in (problem for piece in pieces for problem in piece.problems):
            raise InputError(problem)
    return np.concatenate([piece.measurements.values["redshift"] for piece in pieces])


def _open(
    source: Any, chosen: _Choices = (), keep_all: bool = False, burst: str = ""
) -> list[RawTable | Piece]:
    """A source's tables, or its messages, which need no interpreting."""
    stems = {parse_header(text).stem for _, text in chosen} - {""}
    readers = (named, shapes, result_files, *named.PUBLISHERS)

    def knows(header: str) -> bool:
        return parse_header(header).stem in stems or any(each.knows(header) for each in readers)

    def marks_points(header: str) -> bool:
        return shapes.marks_points(header) or any(field == "filter" for field, _ in chosen)

    if not isinstance(source, str | os.PathLike):
        is_table_list = isinstance(source, list) and hasattr(source, "keys")  # astroquery's
        return [from_memory(table) for table in (source if is_table_list else [source])]
    name = "standard input" if (source := os.fspath(source)) == "-" else source
    with _blaming(name):
        found = read_file(source, Interest(knows, keep_all, marks_points=marks_points, burst=burst))
        if isinstance(found, Piece):
            return [found]
        if not any(table.rows for table in found):
            raise InputError("it has a header but no rows")
    for table in found:
        tidy_columns(table)
        table.source = name
    return [table for table in found if table.rows]


def _choose(tables: list[RawTable], chosen: _Choices) -> None:
    """Tell each column what the user says of it. One table at least must have the column."""
    for field, text in chosen:
        shorter = re.sub(r" *\([^()]*\)$", "", text)
        forms = (
            (str, text),
            (squeeze, text),
            (squeeze, shorter),
            (lambda t: parse_header(t).key, text),
        )
        for table in tables:
            matches = ([c for c in table.columns if form(c.header) == form(t)] for form, t in forms)
            if len(found := next(filter(None, matches), [])) > 1:
                raise InputError(
                    f"{table.source}: more than one column is called {text!r}; rename one"
                )
            for column in found:
                column.chosen[field] = text
        if tables and not any(c.chosen.get(field) == text for t in tables for c in t.columns):
            raise InputError(f"{tables[0].source}: it has no column {text!r}; {tables[0].listed()}")


def _of_bursts(
    file: list[RawTable | Piece], notes: list[str], options: PhotometryOptions
) -> list[RawTable | Piece]:
    """Of a file's tables, all that can be scored, or else the likeliest. The rest are noted."""
    tables = [each for each in file if isinstance(each, RawTable)]
    if len(tables) < 2:
        return file
    fields = [match_fields(table)[0].keys() for table in tables]
    is_read = [
        bool(named.catalogue_of(table)[1] or shapes.is_photometry(table, options))
        or not named.lacking([*own, *named.fitted(table)])
        for table, own in zip(tables, fields, strict=True)
    ]
    is_read[fields.index(max(fields, key=len))] |= not any(is_read)
    for number, (table, own, read) in enumerate(zip(tables, fields, is_read, strict=True), 1):
        title = repr(table.title) if table.title else number
        if own and not read:
            needs = " or ".join(named.lacking(own))
            notes.append(
                f"{table.source}: table {title} ({table.rows:,} rows) was not read: it has no "
                f"column for {needs}"
            )
    return [table for table, read in zip(tables, is_read, strict=True) if read]


def _interpret(opened: list[RawTable | Piece]) -> Iterator[Piece]:
    claims = [named.catalogue_of(t) if isinstance(t, RawTable) else (None, None) for t in opened]
    for each, claim in zip(opened, claims, strict=True):
        if isinstance(each, Piece):
            yield each
            continue
        publisher, own = claim[0], [each]
        if publisher and publisher.is_split:
            own = [
                t
                for t, c in zip(opened, claims, strict=True)
                if c == claim and isinstance(t, RawTable)
            ]
        if own[0] is each:
            with _blaming(each.source):
                yield named.read_named(own, publisher)


def _refuse_any(pieces: list[Piece], merge: bool, has_photometry: bool, must_score: bool) -> None:
    """Give every cause, in every table, at once."""
    fields = {field for piece in pieces for field in piece.measurements.values}
    causes = []
    for piece in pieces:
        own = piece.measurements.values.keys()
        may_merge = len(pieces) > 1 and bool(own) and not named.lacking(fields)
        # Beside photometry, a table may give no more than positions, reddening or redshifts.
        only_adds = has_photometry and own and own.isdisjoint(("t90", *BRIGHTNESS))
        is_alone = not (merge and may_merge) and not only_adds and (must_score or not own)
        if found := named.causes(piece, is_alone, may_merge):
            causes.append(f"{piece.table.source}: {'. Also, '.join(found)}")
    if causes:
        raise InputError(". And ".join(causes))
