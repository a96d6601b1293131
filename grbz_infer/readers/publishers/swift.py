"""The Swift GRB table (swift.gsfc.nasa.gov/archive/grb_table), with default or all columns.

It is typed by hand, so cells are read by pattern, and a cell that fits none is not guessed at.
No XRT column is read: its fluxes add no skill, and its column density leaks the redshift.
"""

import re
from collections.abc import Callable, Sequence
from math import nan

import numpy as np

from grbz_infer.bursts.conversion import bat_power_law_index
from grbz_infer.bursts.fields import (
    AFTERGLOW,
    BAT_BAND,
    FIELDS,
    SAME_REDSHIFT,
    UVOT_FILTERS,
    UVOT_LIMITS,
    UVOT_MAGNITUDES,
)
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import Floats, or_else
from grbz_infer.readers.publishers.publisher import Piece, Publisher
from grbz_infer.readers.tables.cells import parse_cell, plain
from grbz_infer.readers.tables.headers import parse_header
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import RawColumn, RawTable, cell_list

_NINETY_PERCENT = 1.645  # sigma
_TYPICAL_CUTOFF_EPEAK = 80.0  # keV; the table gives a cutoff power law's index, but not its Epeak
_LEAST_SIGNIFICANCE = 3.0

_BAT = {
    "batt90": "t90",
    "batfluence": "fluence",
    "batfluence90error": "fluence_err",
    "batpeakphotonflux": "peak_photon_flux",
    "batpeakphotonflux90error": "peak_photon_flux_err",
}
_UVOT = ("uvotmagnitude", "uvototherfiltermagnitudes")
_PLACES = {"trigger_time": ("time",), "ra": ("xrtra", "batra"), "dec": ("xrtdec", "batdec")}
_KEYS = frozenset(
    {
        *_BAT,
        *_UVOT,
        *(key for keys in _PLACES.values() for key in keys),
        "grb",
        "batphotonindex",
        "uvottimetofirstobservation",
        "uvotra",
        "redshift",
    }
)

_NAME = re.compile(r"(?:GRB ?)?\d{5,6}[A-Z]?")
_INDEX = re.compile(r"~?(-?\d+\.?\d*)[,. (]*(C?PL)?\)?")
_MAGNITUDE = re.compile(
    r"(?<![a-z])(white|[uivw]+[wm][12]|uv1w|[ubv])(?:[_-]fc)? ?([=+~>]) ?"
    r"(\d\d(?:\.\d+)?)(?![\d/]|[.,]+\d)"
    r"(?: ?\((\d+\.?\d*) ?sigma)?"
)
_REDSHIFT = re.compile(r"(?:z ?= ?)?(\d+\.\d+) ?(?:\([^?<>]*\))?")
_LIMIT = re.compile(r"([^()|]+?) ?(?:\([^|?]*\))?")


def _catalogue_of(table: RawTable) -> str | None:
    keys = {parse_header(column.header).key for column in table.columns}
    return "the Swift GRB table" if {"grb", "batt90"} <= keys else None


def _burst_rows(table: RawTable) -> RawTable:
    """Without the lines that are only the rest of a comment with a line break in it."""
    column = {parse_header(each.header).key: each for each in table.columns}
    pairs = zip(column["grb"].texts(), column["batt90"].texts(), strict=True)
    keep = np.array(
        [bool(_NAME.fullmatch(name) or any(map(str.isdigit, t90))) for name, t90 in pairs]
    )

    def kept(each: RawColumn) -> RawColumn:
        cells = [
            cell for cell, wanted in zip(cell_list(each.fetch()), keep, strict=False) if wanted
        ]
        return RawColumn.of(each.header, cells, each.unit, each.description)

    faults = [(rows[keep], fault) for rows, fault in table.faults]
    return RawTable([kept(each) for each in table.columns], int(keep.sum()), faults, table.source)


def _read(tables: Sequence[RawTable]) -> Piece:
    table = _burst_rows(tables[0])
    column = {parse_header(each.header).key: each for each in table.columns}
    if not column.keys() & {"batfluence", "batpeakphotonflux"}:
        raise InputError("it is a Swift GRB table without BAT's fluence or peak flux; export one")
    # A long burst's lower limit stands in for its T90, on which p(z) depends only weakly.
    durations = column["batt90"].texts()
    is_limit = [bool(re.fullmatch(r"> ?\d{2,}\.?\d*", text)) for text in durations]
    durations = [text[limit:] for text, limit in zip(durations, is_limit, strict=True)]
    column["batt90"] = RawColumn.of(column["batt90"].header, durations)
    reading = Reading(table, [column[key] for key in _BAT if key in column])
    values = {f: reading.numbers(column[key], f) for key, f in _BAT.items() if key in column}
    for field in values.keys() & {"fluence_err", "peak_photon_flux_err"}:
        values[field] = abs(values[field]) / _NINETY_PERCENT
    values["converted"] = np.array(is_limit, dtype=float)
    values["emin"], values["emax"] = (np.full(table.rows, edge) for edge in BAT_BAND)

    def add(key: str, field: str, parse: Callable[[str], float]) -> None:
        if key in column:
            values[field] = np.array(
                [parse(plain(text)) for text in column[key].texts()], dtype=float
            )
            reading.note(field, column[key])

    add("batphotonindex", "alpha", _alpha)
    add("redshift", "redshift", _redshift)
    values["quoted_redshift"] = np.ones(table.rows)
    add("uvotra", "uvot_detected", lambda position: 1.0 if position[:1].isdigit() else nan)
    add("uvottimetofirstobservation", "uvot_delay", lambda text: (parse_cell(text) or (nan,))[0])
    if photometry := [column[key] for key in _UVOT if key in column]:
        values |= _photometry(photometry)
        reading.used["uvot_*"] = [each.header for each in photometry]
    # Zeros and misprints in the optional cells must not cost a burst its estimate.
    for field in values.keys() & {"peak_photon_flux", *AFTERGLOW}:
        low, high = FIELDS[field].typical
        values[field][(values[field] <= low) | (values[field] >= high)] = nan
    names = reading.names(column["grb"])
    for field, keys in _PLACES.items():
        for key in (key for key in keys if key in column):  # the more exact position first
            firsts = RawColumn.of(
                column[key].header, [t.partition("|")[0] for t in column[key].texts()]
            )
            values[field] = or_else(
                values.get(field, nan), reading.places({field: firsts}, names)[field]
            )
    if "redshift" in column:
        reading.imply_limits(_limits(column["redshift"].texts()))
    values |= reading.implied | {"instrument": np.full(table.rows, CODE_OF["bat"])}
    return Piece(Measurements(names, values, faults=reading.faults), reading.used, table)


def _limits(cells: list[str]) -> dict[int, str]:
    """Lone limits without their credits. UVOT's are left out: its magnitudes are read instead."""
    matches = (
        (row, _LIMIT.fullmatch(text)) for row, text in enumerate(cells) if "UVOT" not in text
    )
    return {row: match[1] for row, match in matches if match}


def _alpha(text: str) -> float:
    """The table's photon index is positive for a falling spectrum."""
    if not (match := _INDEX.fullmatch(text)):
        return nan
    epeak = _TYPICAL_CUTOFF_EPEAK if match[2] == "CPL" else nan
    return float(bat_power_law_index(-float(match[1]), epeak))


def _redshift(text: str) -> float:
    """The first value, if every entry is a plain value and they agree."""
    matches = [_REDSHIFT.fullmatch(entry.strip()) for entry in text.split("|")]
    found = [float(match[1]) for match in matches if match]
    is_firm = len(found) == len(matches) and not re.search(
        r"limit|tentative|possib|probab", text, re.I
    )
    return found[0] if is_firm and 0 < max(found) <= (1 + SAME_REDSHIFT) * min(found) else nan


def _filter_field(spelling: str) -> str:
    """Misspelt ultraviolet filters (UWM2, IVW1, UV1W) keep their last two characters."""
    if spelling in UVOT_FILTERS:
        return f"uvot_{spelling}"
    return "uvot_uvw1" if spelling == "uv1w" else f"uvot_uv{spelling[-2:]}"


def _photometry(columns: list[RawColumn]) -> dict[str, Floats]:
    texts = [
        plain("|".join(cells)).lower() for cells in zip(*(c.texts() for c in columns), strict=True)
    ]
    values = {field: np.full(len(texts), nan) for field in (*UVOT_MAGNITUDES, *UVOT_LIMITS)}
    for row, text in enumerate(texts):
        for spelling, sign, magnitude, sigma in _MAGNITUDE.findall(text):
            # A marginal detection says only that the afterglow was no brighter.
            is_limit = sign == ">" or float(sigma or "inf") < _LEAST_SIGNIFICANCE
            field = _filter_field(spelling) + "_limit" * is_limit
            if field in values and np.isnan(values[field][row]):
                values[field][row] = float(magnitude)
    return values


PUBLISHER = Publisher(lambda header: parse_header(header).key in _KEYS, _catalogue_of, _read)
