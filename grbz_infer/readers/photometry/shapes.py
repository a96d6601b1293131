"""Telling photometry from other tables. Every table passes through here, so it is light."""

import re
from dataclasses import replace

from grbz_infer.readers.photometry import wide
from grbz_infer.readers.photometry.columns import meanings_of
from grbz_infer.readers.photometry.options import PhotometryOptions
from grbz_infer.readers.photometry.vocabulary import BRIGHTNESS, NAMES, OF_THE_BURST, field_of
from grbz_infer.readers.tables import headers
from grbz_infer.readers.tables.cells import is_missing
from grbz_infer.readers.tables.table import RawColumn, RawTable

_KEY = re.compile(
    r"(?m)^[#!% \t]*(?:@(\w+) +|([A-Za-z][\w()-]*(?: \w+)?) *[:=] *)"
    r"(\S+(?: [\d:.]+[A-Za-z]{0,2})*)(?: UTC?)?[ ,;\t]*\r?$"
)
_LONGEST = 100_000
_HEADER_OF_KEY = {"t0": "trigger_time", "trigger": "trigger_time", "burst time": "trigger_time"}
_NOT_FROM_KEYS = (*BRIGHTNESS, "mjd", "start", "stop", "extinction", "exposure", "width")


def knows(header: str) -> bool:
    """Whether a table of photometry may have this column."""
    return bool(field_of(header)) or headers.squeeze(header) in NAMES or marks_points(header)


def marks_points(header: str) -> bool:
    """Whether a table with this column may be photometry."""
    return field_of(header) in ("filter", "mag", "wavelength") or bool(wide.part_in(header))


def _header_keys(text: str) -> dict[str, str]:
    """Lines such as `#name:GRB080913`, `# system = AB` and sncosmo's `@z 0.5`."""
    found = _KEY.findall(text[:_LONGEST])
    keys = {at or key: value.strip("'\",;") for at, key, value in found if at != "t0"}
    if "z" in keys and keys["z"] == keys.get("zph") and not is_missing(keys["z"]):
        keys["z"] += " (phot)"  # pyGRBz repeats a photometric one as z
    return keys


def with_keys(table: RawTable) -> tuple[RawTable, list[str]]:
    """With a column for each header key that gives a field, and the keys that give none."""
    present = {field_of(c.header) or headers.field_of(c.header) for c in table.columns}
    columns, others = list(table.columns), []
    for key, value in _header_keys(table.remarks).items():
        header = _HEADER_OF_KEY.get(key.lower(), key)
        field = field_of(header) or headers.field_of(header)
        is_known = field in ("name", *OF_THE_BURST) or headers.squeeze(key) in NAMES
        is_known |= bool(field_of(header)) and field not in _NOT_FROM_KEYS
        is_known &= field != "time" or bool(
            re.search("(?i)since|after", key) and value[-1].isdigit()
        )
        if is_known and not is_missing(value) and field not in present - {None}:
            columns.append(RawColumn.of(header, [value] * table.rows))
            present.add(field)
        elif not is_missing(value):
            others.append(key)
    return replace(table, columns=columns), others


def is_long(table: RawTable) -> bool:
    """Whether it is photometry with a row for each point."""
    meanings = meanings_of(table)
    fields = {meaning.field for meaning in meanings}
    if fields.isdisjoint(("filter", "wavelength")):
        return False
    # A catalogue may have a flux beside its energy band.
    is_catalogue = any(headers.field_of(column.header) == "t90" for column in table.columns)
    is_density = (
        any("jy" in f"{m.column.header}{m.units}".lower() for m in meanings) or "zp" in fields
    )
    return not fields.isdisjoint(BRIGHTNESS if is_density or not is_catalogue else BRIGHTNESS[:2])


def is_photometry(table: RawTable, options: PhotometryOptions) -> bool:
    """Whether the table has filters, and magnitudes or fluxes."""
    if not any(marks_points(c.header) or c.chosen or options.filters for c in table.columns):
        return False
    return is_long(with_keys(table)[0]) or bool(wide.filter_columns(table, options))
