"""A table's bursts: the columns that are known by name, and what its publisher adds to them."""

import re
from collections.abc import Collection, Mapping, Sequence

from grbz_infer.bursts.fields import BRIGHTNESS, ISOTROPIC
from grbz_infer.errors import InputError
from grbz_infer.readers.kinds import X_RAY_LIGHT_CURVE
from grbz_infer.readers.photometry import vocabulary
from grbz_infer.readers.publishers import bat, batse, gbm, grbweb, konus, swift, swiftgrb
from grbz_infer.readers.publishers.publisher import Piece, Publisher
from grbz_infer.readers.tables.headers import (
    BAND_KEYS,
    FALLBACK_NAME_KEYS,
    FIELD_OF_KEY,
    field_of,
    parse_header,
)
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import RawTable

PUBLISHERS = [module.PUBLISHER for module in (konus, bat, swiftgrb, swift, batse, grbweb)]


def knows(header: str) -> bool:
    """Whether a column of this name would be read in any table."""
    key, stem, _, _ = parse_header(header)
    return stem in FIELD_OF_KEY or key in gbm.KEYS or key in (*FALLBACK_NAME_KEYS, *BAND_KEYS)


def catalogue_of(table: RawTable) -> tuple[Publisher, str] | tuple[None, None]:
    """Whose table it is, and the name of the catalogue that it is part of."""
    claims = ((publisher, publisher.catalogue_of(table)) for publisher in PUBLISHERS)
    return next(((publisher, name) for publisher, name in claims if name), (None, None))


def read_named(tables: Sequence[RawTable], publisher: Publisher | None = None) -> Piece:
    """The measurements in a table, or in one catalogue's tables. Any may have GBM's fits."""

    def read(table: RawTable) -> Reading:
        fits = gbm.take_fits(table)
        gbm.add_fits_to(reading := Reading(table), fits)
        return reading

    reading = publisher.read(tables, read) if publisher else read(tables[0])
    reading.finish()
    chosen = ((field, c.header) for table in tables for c in table.columns for field in c.chosen)
    for field, header in chosen:
        is_read = any(header in headers for headers in reading.used.values())
        if field != "ignore" and not is_read and not reading.problems:
            reading.problems.append(
                f"column {header!r} cannot be read as {field} here; leave out that --column"
            )
    return Piece(
        reading.bursts,
        reading.used,
        reading.table,
        False,
        reading.problems,
        reading.notes,
        reading.remedy,
    )


def fitted(table: RawTable) -> list[str]:
    """The brightness that a table has only in GBM's fits."""
    return ["fluence" for column in table.columns if parse_header(column.header).key in gbm.KEYS]


def lacking(fields: Collection[str]) -> list[str]:
    """What every burst needs, and the fields do not give. A relation's sample needs less."""
    if {"redshift", "epeak"} <= set(fields) and not ISOTROPIC.keys().isdisjoint(fields):
        return []
    needs: Mapping[str, Sequence[str]] = {
        "a duration (t90)": ("t90",),
        f"a brightness ({', '.join(BRIGHTNESS)})": BRIGHTNESS,
    }
    return [need for need, any_of in needs.items() if set(any_of).isdisjoint(fields)]


def light_curve(table: RawTable) -> str:
    """What a table is, if it is a light curve that cannot be used."""
    fields = {vocabulary.field_of(column.header) for column in table.columns}
    said = " ".join(f"{column.header} {column.unit}" for column in table.columns)
    if any(field_of(column.header) in ("t90", "fluence") for column in table.columns):
        return ""
    if "mag" in fields or "filter" in fields:
        lacks = "filter" if "mag" in fields else "mag"
        line = ", or put a line such as '# filter: r' above it" * (lacks == "filter")
        return (
            f"it seems to be photometry, but has no column {lacks}; {table.listed()}. Name one "
            f"with --column {lacks}=COLUMN{line}"
        )
    if fields.isdisjoint(("time", "mjd", "start")):
        return ""
    if re.search(r"(?i)freq|[gm]hz", said):
        return "it is a light curve by frequency; for optical points add a column filter"
    if re.search(r"(?i)rate|counts|kev|erg", said):
        return X_RAY_LIGHT_CURVE
    return "it is a light curve with no column filter; add one, if it is optical" * (
        "flux" in fields
    )


def causes(piece: Piece, must_score: bool = True, may_merge: bool = False) -> list[str]:
    """Everything that is wrong with a table; first, that none of its rows could be scored."""
    if piece.is_messages or not (must_score and (needs := lacking(piece.measurements.values))):
        return list(piece.problems)
    if other := light_curve(piece.table):
        return [other]
    other_way = ", or add --merge to join it to the other files' bursts" * may_merge
    fatal = f"it has no column for {' or '.join(needs)}; {piece.table.listed()}. {piece.remedy}"
    return [fatal + other_way, *piece.problems]


def require_scorable(piece: Piece) -> None:
    """Refuse a table that has any such cause."""
    if found := causes(piece):
        raise InputError(". Also, ".join(found))
