"""The Swift-BAT catalogue's summary tables (Lien et al. 2016), joined by name.

Its tables of fluences, energy fluxes and photon fluxes have the same headers, over the whole burst
or its brightest second. Only their notes and their exposure times tell them apart.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from grbz_infer.bursts.conversion import NINETY_PERCENT
from grbz_infer.errors import InputError
from grbz_infer.readers.publishers.publisher import (
    OWN,
    Publisher,
    Read,
    at_rows,
    by_key,
    rows_of,
    say,
)
from grbz_infer.readers.publishers.swift import credit_bat
from grbz_infer.readers.tables.cells import to_numbers
from grbz_infer.readers.tables.headers import squeeze
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import RawColumn, RawTable

_BAND = "15150kev"
_GENERAL = {"raground": "ra", "decground": "dec"}
_SIDES = ("low", "hi")
_KEYS = frozenset(
    {*_GENERAL, "trigid", "exposuretime"}
    | {name + side for name in (_BAND, "alpha", "epeak") for side in ("", *_SIDES)}
)
_FAILED_FIT = 1.0  # the catalogue's fits are of log10(flux), and 0 where they failed
# What the notes or the file's name say, the narrowest first.
_QUANTITIES = {
    "peak_photon_flux": r"photon[ _]flux|ph(?:otons?)?/cm",
    "fluence": r"fluence|erg/cm\^?2(?![/\w]| s)",
    "peak_flux": r"energy[ _]flux|erg/cm\^?2/s|erg/s/cm",
}


def _columns(table: RawTable) -> dict[str, RawColumn]:
    return {squeeze(c.header): c for c in table.columns if "ignore" not in c.chosen}


def _catalogue_of(table: RawTable) -> str | None:
    return "the BAT catalogue" if {"grbname", "trigid"} <= by_key(table).keys() else None


def _offered(table: RawTable) -> dict[str, str]:
    """The fields that a table has, by their columns' keys."""
    column = _columns(table)
    times = to_numbers(column["exposuretime"].fetch() if "exposuretime" in column else ()).values
    is_peak = 2 * np.sum(np.isclose(times, 1, atol=0.03)) > table.rows
    if _BAND not in column:
        return {} if is_peak else {key: key for key in ("alpha", "epeak") if key in column}
    for text in (table.notes, Path(table.source).name):
        for field, words in _QUANTITIES.items():
            if re.search(words, text, re.IGNORECASE):
                return {_BAND: field} if is_peak != (field == "fluence") else {}
    raise InputError(
        f"nothing says whether the bands of {table.source} hold fluences or fluxes; keep the notes "
        "above its header, or put energy_fluence, energy_flux or photon_flux in its name"
    )


def _joined(table: RawTable, key: str, field: str, rows: np.ndarray) -> list[RawColumn]:
    """A value, and its 1-sigma error from its 90% bounds, at the general table's rows."""
    column = _columns(table)
    value, *bounds = (
        to_numbers(at_rows(column[name], rows).fetch()).values
        for name in (key, *(key + side for side in _SIDES if key + side in column))
    )
    has_failed = (key == _BAND) & ((value == _FAILED_FIT) | (value <= 0))
    values = np.where(has_failed, np.nan, value)
    joined = [replace(column[key], fetch=lambda: values, published=f"BAT {field}")]
    if len(bounds) == 2:
        is_bounded = (key != _BAND) | ((bounds[0] != _FAILED_FIT) & (bounds[1] != _FAILED_FIT))
        error = np.where(is_bounded, abs(bounds[1] - bounds[0]) / 2 / NINETY_PERCENT, np.nan)
        joined.append(RawColumn.of(f"{field}_err", error))
    return joined


def _read(tables: Sequence[RawTable], read: Read) -> Reading:
    general = [table for table in tables if "t90" in by_key(table)]
    if len(general) > 1:
        raise InputError("the BAT catalogue's general table is given twice")
    base = (general or tables)[0]
    own = (replace(c, published=OWN) if squeeze(c.header) in _KEYS else c for c in base.columns)
    columns, notes, fields = list(own), [], set[str]()

    def keys(table: RawTable) -> list[tuple[str, ...]]:
        """A few names have two triggers."""
        names, triggers = (by_key(table)[key].texts() for key in ("grbname", "trigid"))
        return list(zip(names, triggers, strict=True))

    wanted = keys(base)
    # A power law's index is what the model was trained on, so its table comes before a cutoff's.
    for table in sorted(tables, key=lambda table: "epeak" in by_key(table)):
        offered = _offered(table)
        if not offered or not fields.isdisjoint(offered.values()):
            notes += [f"{table.source} adds nothing that is needed"] * (table is not base)
            continue
        present = keys(table)
        rows = rows_of(wanted, present)
        if (rows < 0).any():
            by_name = rows_of([name for name, _ in wanted], [name for name, _ in present])
            rows = np.where(rows < 0, by_name, rows)
        columns += [c for key, field in offered.items() for c in _joined(table, key, field, rows)]
        fields |= set(offered.values())
        if lost := len({name for name, _ in present} - {name for name, _ in wanted}):
            notes.append(
                f"{lost:,} bursts of {table.source} are not in the general table, so have no row"
            )
    reading = credit_bat(read(say(replace(base, columns=columns), _GENERAL)))
    reading.table = base
    reading.notes += notes
    reading.remedy = "Give it with the BAT catalogue's " + (
        "table of energy fluences, summary_pow_energy_fluence.txt"
        if general
        else "general table, summary_general.txt"
    )
    return reading


PUBLISHER = Publisher(lambda header: squeeze(header) in _KEYS, _catalogue_of, _read, is_split=True)
