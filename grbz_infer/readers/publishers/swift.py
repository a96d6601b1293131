"""The Swift GRB table (swift.gsfc.nasa.gov/archive/grb_table), with default or all columns.

It is typed by hand, so cells are read by pattern, and a cell that fits none is not guessed at.
No XRT column is read: its fluxes add no skill, and its column density leaks the redshift.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import nan

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.bursts import marks
from grbz_infer.bursts.conversion import bat_power_law_index
from grbz_infer.bursts.fields import (
    AFTERGLOW,
    BRIGHTNESS,
    FIELDS,
    SAME_REDSHIFT,
    UVOT_FILTERS,
    UVOT_LIMITS,
    UVOT_MAGNITUDES,
)
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.physics.elementwise import or_else
from grbz_infer.readers.publishers.publisher import OWN, Publisher, Read, at_rows, by_key, say
from grbz_infer.readers.tables.cells import parse_cell, plain, redshift_limits, reported_kind
from grbz_infer.readers.tables.headers import parse_header
from grbz_infer.readers.tables.places import read_places
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import RawColumn, RawTable

_TYPICAL_CUTOFF_EPEAK = 80.0  # keV; the table gives a cutoff power law's index, but not its Epeak
_LEAST_SIGNIFICANCE = 3.0

_BAT = {
    "batt90": "t90",
    "batfluence": "BAT fluence",
    "batpeakphotonflux": "BAT peak_photon_flux",
    "bat1secpeakphotonflux": "BAT peak_photon_flux",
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

_NAME = re.compile(r"(?:[A-Za-z]{1,5} ?){0,2}\d{4}[\w.+-]{0,14}")
_INDEX = re.compile(r"~?(-?\d+\.?\d*)[,. (]*(C?PL)?\)?")
_MAGNITUDE = re.compile(
    r"(?<![a-z])(white|[uivw]+[wm][12]|uv1w|[ubv])(?:[_-]fc)? ?([=+~>]) ?"
    r"(\d\d(?:\.\d+)?)(?![\d/]|[.,]+\d)"
    r"(?: ?\((\d+\.?\d*) ?sigma)?"
)
_REDSHIFT = re.compile(r"(?:z ?= ?)?(\d+\.\d+) ?(?:\([^?<>]*\))?")
_ONE_VALUE = re.compile(r"[^\d<>(]*([12]?\d\.\d+)[^\d<>(]*(?:\([^<>]*\))?")
_LIMIT = re.compile(r"([^()|]+?) ?(?:\([^|?]*\))?")


def _catalogue_of(table: RawTable) -> str | None:
    return "the Swift GRB table" if {"grb", "batt90"} <= by_key(table).keys() else None


def credit_bat(reading: Reading) -> Reading:
    """Mark the rows as BAT's, unless a column of the user's gave a brightness."""
    meanings = [reading.meanings[field] for field in BRIGHTNESS if field in reading.meanings]
    if all(meaning.instrument == "bat" for meaning in meanings):
        reading.offer(marks.INSTRUMENT, CODE_OF["bat"])
    return reading


def _burst_rows(table: RawTable) -> RawTable:
    """Without the lines that are only the rest of a comment with a line break in it."""
    column = by_key(table)
    cells = zip(*(column[key].texts() for key in ("grb", *_BAT) if key in column), strict=True)
    keep = np.flatnonzero(
        [bool(_NAME.fullmatch(name) or re.search(r"\d", "".join(rest))) for name, *rest in cells]
    )
    columns = [at_rows(each, keep) for each in table.columns]
    faults = [(rows[keep], fault) for rows, fault in table.faults]
    return replace(table, columns=columns, rows=len(keep), faults=faults)


def _read(tables: Sequence[RawTable], read: Read) -> Reading:
    table = _burst_rows(tables[0])
    others = (key for key in by_key(table) if key.startswith(("xrt", "batphotonindex")))
    column = by_key(say(table, dict.fromkeys((*_KEYS - {"grb"}, *others), OWN) | _BAT))
    reading = credit_bat(read(table))
    values = reading.values
    reading.remedy = "Export the Swift GRB table with BAT's fluence or peak flux"
    if lines := tables[0].rows - table.rows:
        reading.notes.append(f"{lines} lines only continue a comment, and are not rows")
    for field in values.keys() & {"fluence_err", "peak_photon_flux_err"}:
        values[field] = abs(values[field])

    def add(key: str, field: str, parse: Callable[[str], float]) -> None:
        if key in column and not column[key].chosen:
            parsed = [parse(plain(text)) for text in column[key].texts()]
            reading.offer(field, np.array(parsed, dtype=float), column[key].header)

    add("batphotonindex", "alpha", _alpha)
    add("redshift", "redshift", _redshift)
    if "redshift" in column and not column["redshift"].chosen:
        reported = np.array([_reported(plain(text)) for text in column["redshift"].texts()])
        for field, each in zip(
            ("z_reported", marks.Z_REPORTED_KIND), reported.reshape(-1, 2).T, strict=True
        ):
            reading.offer(field, each)
    reading.offer(marks.QUOTED_REDSHIFT, float("redshift" not in reading.meanings))
    add("uvotra", "uvot_detected", lambda position: 1.0 if position[:1].isdigit() else nan)
    add(
        "uvottimetofirstobservation", marks.UVOT_DELAY, lambda text: (parse_cell(text) or (nan,))[0]
    )
    if photometry := [column[key] for key in _UVOT if key in column]:
        for field, magnitudes in _photometry(photometry).items():
            values[field] = or_else(values[field], magnitudes) if field in values else magnitudes
        reading.used["uvot_*"] = [each.header for each in photometry]
    # Zeros and misprints in the optional cells must not cost a burst its estimate.
    for field in values.keys() & {"peak_photon_flux", *AFTERGLOW}:
        low, high = FIELDS[field].typical
        values[field][(values[field] <= low) | (values[field] >= high)] = nan
    for field, keys in _PLACES.items():
        for key in (key for key in keys if key in column):  # the more exact position first
            firsts = [text.partition("|")[0] for text in column[key].texts()]
            places = read_places(field, firsts, reading.bursts.names)
            values[field] = or_else(values.get(field, nan), places)
            reading.note(field, column[key])
    for row, text in _limits(column["redshift"].texts() if "redshift" in column else []).items():
        for field, limit in redshift_limits(text).items():
            reading.offer(field, nan)
            values[field][row] = or_else(values[field][row], limit)
    return reading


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
    """The first spectroscopic value, if all such entries are plain and firm, and agree."""
    entries = [entry for entry in text.split("|") if reported_kind(entry) != marks.PHOTOMETRIC]
    matches = [_REDSHIFT.fullmatch(entry.strip()) for entry in entries]
    found, words = [float(match[1]) for match in matches if match], "".join(entries)
    is_firm = len(found) == len(matches) > 0 and reported_kind(words) is None
    is_firm = is_firm and "limit" not in words.lower()
    return found[0] if is_firm and 0 < max(found) <= (1 + SAME_REDSHIFT) * min(found) else nan


def _reported(text: str) -> tuple[float, float]:
    """The last entry that is one photometric or doubted value, and its kind."""
    for entry in reversed(text.replace(":|", " ").split("|")):
        match, kind = _ONE_VALUE.fullmatch(entry.strip()), reported_kind(entry)
        if match and kind is not None and "limit" not in entry.lower() and float(match[1]) > 0:
            return float(match[1]), kind
    return nan, nan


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
