"""Tables with a column for each filter, which are turned into a row for each point."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.bursts.filters import find_filter
from grbz_infer.errors import InputError
from grbz_infer.readers.photometry.columns import Distinct, meanings_of
from grbz_infer.readers.photometry.options import PhotometryOptions
from grbz_infer.readers.photometry.vocabulary import field_of
from grbz_infer.readers.tables import headers
from grbz_infer.readers.tables.cells import to_numbers
from grbz_infer.readers.tables.meaning import describe
from grbz_infer.readers.tables.table import RawColumn, RawTable, cell_list

_ERROR, _LIMIT = r"err(?:or)?|unc|sig(?:ma)?", r"lim(?:it)?|ul"
_KIND, _GAP = r"mag(?:nitude)?|flux", r"[-_ ]?"
_HEADER = re.compile(
    rf"(?:(?P<error>[eE]_|(?i:{_ERROR}){_GAP}|[de](?=\w{{1,2}}(?:mag)?$))|(?P<limit>l_|lim_))?"
    rf"(?:(?P<kind>(?i:{_KIND})){_GAP}(?P<inner>(?i:{_ERROR}){_GAP})?|m_)?(?P<filter>.+?)"
    rf"(?i:{_GAP}band)?(?i:{_GAP}(?:ab|vega))?(?:{_GAP}(?P<after>(?i:{_KIND})))?"
    rf"(?i:{_GAP}(?:ab|vega))?(?i:{_GAP}(?:(?P<errors>{_ERROR}|(?<=_)e)|(?P<limits>{_LIMIT})))?"
)
_AROUND_NUMBER = re.compile(r"^[<>≥~ ]+|(?<=\d)[^\d.,eE].*")
_MAGNITUDES = (10.0, 32.0)  # of a column's median; no list's redshifts reach it
_RARE_LETTERS = frozenset("cCoqwL")  # in a catalogue, far likelier to mean something else
_SEEN = 500


class WideColumn(NamedTuple):
    """What one column gives."""

    spelling: str
    field: str
    is_bare: bool
    """Whether the header has only the filter's name, and so may mean something else."""


@lru_cache(maxsize=4096)
def part_in(header: str, own: tuple[str, ...] = ()) -> WideColumn | None:
    """From a header such as `r`, `e_Jmag`, `mag_g_err` or `flux_i (uJy)`."""
    text = re.sub(r"\([^()]*\)|\[[^][]*\]|\^[a-z]\^?$", "", header[:60]).strip()
    match = _HEADER.fullmatch(text)
    if not match or not (match["filter"] in own or find_filter(match["filter"])):
        return None
    said = (match["kind"] or match["after"] or "").lower()
    field = "flux" if said == "flux" or "jy" in header.lower() else "mag"
    if match["error"] or match["inner"] or match["errors"]:
        field += "_err"
    elif match["limit"] or match["limits"]:
        field += "_limit"
    return WideColumn(match["filter"], field, not said)


def _holds_magnitudes(column: RawColumn) -> bool:
    texts = [_AROUND_NUMBER.sub("", text) for text in Distinct.of(column).stated()[:_SEEN]]
    values = to_numbers(texts).values
    numbers = values[abs(values) < 90].tolist()
    return bool(numbers) and _MAGNITUDES[0] <= float(np.median(numbers)) <= _MAGNITUDES[1]


def filter_columns(table: RawTable, options: PhotometryOptions) -> dict[str, dict[str, RawColumn]]:
    """Each filter's columns by field; none if the table is not of this shape."""
    found: dict[str, dict[str, RawColumn]] = {}
    last, is_sure = None, False
    is_catalogue = any(headers.field_of(column.header) == "t90" for column in table.columns)
    for column in (column for column in table.columns if not column.chosen):
        part = part_in(column.header, tuple(options.filters or ()))
        if last and field_of(column.header) == "mag_err":  # a bare `err` after each filter
            part = last._replace(field=f"{last.field}_err")
        elif (
            field_of(column.header)
            or (headers.field_of(column.header) or "").startswith("uvot")
            or (is_catalogue and "host" in column.description.lower())
        ):
            part = None
        last = part if part and part.field in ("mag", "flux") else None
        if not part or (part.field == "mag" and part.is_bare and not _holds_magnitudes(column)):
            continue
        if is_catalogue and part.is_bare and part.spelling in _RARE_LETTERS:
            continue
        is_sure |= bool(last and not last.is_bare)
        if found.setdefault(part.spelling, {}).setdefault(part.field, column) is not column:
            both = f"{found[part.spelling][part.field].header!r} and {column.header!r}"
            raise InputError(f"columns {both} are both of {part.spelling}; rename or remove one")
    found = {name: own for name, own in found.items() if not own.keys().isdisjoint(("mag", "flux"))}
    is_timed = any(each.field in ("time", "mjd", "start") for each in meanings_of(table))
    is_alone = not is_catalogue and (is_sure or (is_timed and "z" not in found))
    return found if len(found) > 1 or is_alone else {}


def lengthened(table: RawTable, filters: dict[str, dict[str, RawColumn]]) -> RawTable:
    """With a row for each filter of each row, in the long shape's columns."""

    def interleaved(header: str, parts: list[Any]) -> RawColumn:
        if all(isinstance(part, np.ndarray) and part.dtype.kind == "f" for part in parts):
            return RawColumn.of(header, np.ma.column_stack(parts).ravel())
        rows = zip(*map(cell_list, parts), strict=True)
        return RawColumn.of(header, [cell for row in rows for cell in row])

    def said(own: dict[str, RawColumn], field: str) -> tuple[str, str]:
        meaning = describe(own.get(field) or RawColumn.of("", ()), field)
        return meaning.system, "".join(meaning.units[:1])

    blank = np.ma.masked_all(table.rows)
    columns = [RawColumn.of("filter", list(filters) * table.rows)]
    for field in dict.fromkeys(field for own in filters.values() for field in own):
        parts = [own[field].fetch() if field in own else blank for own in filters.values()]
        columns.append(interleaved(field, parts))
    for header, cells in (
        ("system", [said(own, "mag")[0] for own in filters.values()]),
        ("flux_unit", [said(own, "flux")[1] for own in filters.values()]),
    ):
        columns += [RawColumn.of(header, cells * table.rows)] * any(cells)
    taken = {id(column) for own in filters.values() for column in own.values()}
    rest = replace(table, columns=[column for column in table.columns if id(column) not in taken])
    rest = rest.take(np.repeat(np.arange(table.rows), len(filters)))
    return replace(rest, columns=columns + rest.columns)
