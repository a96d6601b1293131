"""The Konus-Wind catalogues of bursts with redshifts, in the tables that VizieR serves.

Part I is Tsvetkova et al. 2017 (J/ApJ/850/161), and Part II is Tsvetkova et al. 2021
(J/ApJ/908/83). Each spreads a burst over several tables, joined by name.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Indices
from grbz_infer.bursts import marks
from grbz_infer.bursts.conversion import T90_OVER_TOTAL_DURATION, conversion_spectrum
from grbz_infer.bursts.fields import BRIGHTNESS, SPECTRUM
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.names import named_day
from grbz_infer.errors import InputError
from grbz_infer.physics.spectra import energy_flux, photon_flux
from grbz_infer.readers.publishers.publisher import OWN, Publisher, Read, rows_of
from grbz_infer.readers.publishers.spectral_choice import FitColumns, add_fits
from grbz_infer.readers.tables.cells import find_decimal_mark, to_numbers
from grbz_infer.readers.tables.meaning import describe
from grbz_infer.readers.tables.places import read_places
from grbz_infer.readers.tables.plausibility import check_plausible
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import RawTable
from grbz_infer.readers.tables.units import unit_factor
from grbz_infer.times import DAY


class Part(NamedTuple):
    """What differs between the two catalogues."""

    title: str
    tables: dict[str, tuple[str, ...]]
    """VizieR's name for each table, and the columns that identify it."""
    durations: str
    fluxes: str
    spectra: str
    key: str
    band: tuple[float, float]
    flux_unit: float
    spectrum_columns: tuple[str, str, str, str]
    """The interval, the model, alpha and beta."""
    method: str
    """The column that marks a photometric redshift."""


PART_I = Part(
    "J/ApJ/850/161",
    {"grbs": ("GRB", "T100", "Fp1024", "S"), "table3": ("GRB", "SType", "SMod", "Ep")},
    "grbs", "grbs", "table3", "GRB", (10.0, 10_000.0), 1e-6, ("SType", "SMod", "alpha", "beta"),
    "n_z",
)  # fmt: skip
PART_II = Part(
    "J/ApJ/908/83",
    {
        "table1": ("ID", "NumID", "T100"),
        "table2": ("ID", "Type", "Model", "Alpha", "Ep", "dT"),
        "table4": ("ID", "Fp1024", "S"),
    },
    "table1", "table4", "table2", "ID", (15.0, 1500.0), 1e-7, ("Type", "Model", "Alpha", "Beta"),
    "f_z",
)  # fmt: skip
PARTS = (PART_I, PART_II)

_MILLISECONDS_A_DAY = 1000 * DAY
_BRIGHTNESS = re.compile(r"S|Fp(?:64|1024)")
# Zmax is the farthest that the burst could have been seen, and no limit on its redshift.
_UNREAD = re.compile(r"(?:[eEfnr]_)?(?:Zmax|Eiso|Liso|z|Fp6[34]r?)")
_MEASURED = ("T90", "S", "Fp1024", "alpha", "beta", "Alpha", "Beta", "Ep")
HEADERS = frozenset(
    {"z", "n_z", "f_z", "Com", "f_SMod", "Geo", "Time", "_RA", "_DE"}
    | {prefix + name for name in _MEASURED for prefix in ("", "e_", "E_")}
    | {name for part in PARTS for names in part.tables.values() for name in names}
)


def identify(table: RawTable) -> tuple[Part, str] | None:
    """The catalogue that a table belongs to and VizieR's name for it, if it is Konus-Wind's."""
    for part in PARTS:
        for name, headers in part.tables.items():
            if all(header in table for header in headers):
                return part, name
    return None


def numbers(table: RawTable, header: str) -> Floats:
    """A column as floats; NaN if the table was saved without it."""
    if header not in table:
        return np.full(table.rows, np.nan)
    decimal_mark = find_decimal_mark([c for c in table.columns if c.header in HEADERS])
    return to_numbers(table[header].fetch(), decimal_mark).values.astype(np.float64)


def _factor(table: RawTable, header: str, field: str, published: float = 1.0) -> float:
    """To the field's unit: from the one that the file states, else from the published one."""
    unit = table[header].unit.strip(" -") if header in table else ""
    return unit_factor(table[header].unit, field) if unit else published


def _catalogue_of(table: RawTable) -> str | None:
    return found[0].title if (found := identify(table)) else None


def _trigger_times(table: RawTable, names: NDArray[np.str_]) -> Floats:
    """Part I gives the milliseconds of the day at the Earth's centre, and Part II a clock."""
    if "Time" in table:
        return read_places("trigger_time", table["Time"].fetch(), names)
    days: Floats = np.array([named_day(name) for name in names.tolist()])
    return days + numbers(table, "Geo") / _MILLISECONDS_A_DAY


def _read(given: Sequence[RawTable], read: Read) -> Reading:
    """One catalogue's bursts, in the order of its table of durations."""
    identities = [found for table in given if (found := identify(table))]
    part = identities[0][0]
    tables = {name: table for (_, name), table in zip(identities, given, strict=True)}
    if len(tables) < len(given):
        raise InputError(f"a table of {part.title} is given twice")
    if lacking := [name for name in (part.durations, part.fluxes) if name not in tables]:
        raise InputError(
            f"Konus-Wind's {part.title} spreads each burst over its tables "
            f"{', '.join(part.tables)}; give them together ({lacking[0]} is missing)"
        )
    durations, fluxes = tables[part.durations], tables[part.fluxes]
    for column in durations.columns:
        unit = f"{part.flux_unit:g} erg/cm2" + "/s" * column.header.startswith("Fp")
        if _BRIGHTNESS.fullmatch(column.header):  # for a user who chooses another
            column.published = "{} ({}) ({:g}-{:g} keV)".format(OWN, unit, *part.band)
        elif column.header in HEADERS or _UNREAD.fullmatch(column.header):
            column.published = "name" if column.header == part.key else OWN
    reading, names = read(durations), durations[part.key].texts()
    t90 = numbers(durations, "T90")
    z, kind = numbers(durations, "z"), _redshift_kinds(durations, part)
    values = {
        "t90": np.where(np.isnan(t90), T90_OVER_TOTAL_DURATION * numbers(durations, "T100"), t90),
        "t90_err": numbers(durations, "e_T90"),
        marks.CONVERTED: np.isnan(t90).astype(np.float64),
        "redshift": np.where(np.isnan(kind), z, np.nan),
        "z_reported": np.where(np.isnan(kind), np.nan, z),
        marks.Z_REPORTED_KIND: kind,
        marks.INSTRUMENT: np.full(len(names), CODE_OF["konus"]),
        "trigger_time": _trigger_times(durations, np.array(names, dtype=str)),
        "ra": numbers(durations, "_RA"),
        "dec": numbers(durations, "_DE"),
    }
    rows = rows_of(names, fluxes[part.key].texts())
    for field, header in (("fluence", "S"), ("peak_flux", "Fp1024")):
        factor = _factor(fluxes, header, field, part.flux_unit)
        values[field] = _pick(numbers(fluxes, header), rows) * factor
        try:
            check_plausible(field, describe(fluxes[header], field), values[field])
        except InputError as error:
            reading.problems.append(f"column {header!r} {error}")
        values[f"{field}_err"] = _pick(_mean_error(fluxes, header), rows) * factor
    duration = "T90" if "T90" in durations else "T100"
    used = {"t90": [duration], "fluence": ["S"], "peak_flux": ["Fp1024"], "redshift": ["z"]}
    for field, each in values.items():
        reading.offer(field, each, *used.get(field, ()))
    # Without the marks, which an export may leave out, the lists must say which are photometric.
    if part.method not in durations and "redshift" not in reading.meanings:
        reading.offer(marks.QUOTED_REDSHIFT, 1.0)
    reading.bands = {field: part.band for field in BRIGHTNESS if field not in reading.meanings}
    if part.spectra in tables and reading.meanings.keys().isdisjoint(SPECTRUM):
        _add_spectra(reading.bursts, part, tables[part.spectra])
        if "peak_photon_flux" not in reading.meanings:
            _add_photon_flux(reading.bursts, part)
        alpha, beta = part.spectrum_columns[2:]
        reading.used |= {"alpha": [alpha], "beta": [beta], "epeak": ["Ep"]}
    return reading


def _redshift_kinds(table: RawTable, part: Part) -> Floats:
    """Each redshift's place in `REPORTED_KINDS`; NaN for a firm spectroscopic one."""
    methods = table[part.method].texts() if part.method in table else [""] * table.rows
    kinds = np.where(np.array(methods) == "p", marks.PHOTOMETRIC, np.nan)
    return np.where(numbers(table, "Com") > 0, marks.TENTATIVE, kinds)


def _pick(column: Floats, rows: Indices) -> Floats:
    """The column at the given rows, with NaN for row -1."""
    return np.append(column, np.nan)[rows]


def _mean_error(table: RawTable, header: str) -> Floats:
    return (abs(numbers(table, f"e_{header}")) + abs(numbers(table, f"E_{header}"))) / 2


def _add_spectra(bursts: Measurements, part: Part, table: RawTable) -> None:
    interval_column, model_column, alpha, beta = part.spectrum_columns
    models = [model.upper() for model in table[model_column].texts()]
    present = list(
        zip(table[part.key].texts(), table[interval_column].texts(), models, strict=True)
    )
    # Part II marks no best model, and lists a Band fit only where it is the better one.
    is_best = np.ones(table.rows)
    if part is PART_I:
        is_best = np.array([mark == "yes" for mark in table["f_SMod"].texts()], dtype=np.float64)
    in_kev = _factor(table, "Ep", "epeak")
    epeak = numbers(table, "Ep") * in_kev
    parameters = {
        "alpha": numbers(table, alpha),
        "alpha_err": _mean_error(table, alpha),
        "beta": numbers(table, beta),
        # The lower error of beta often just runs to the fit's bound at -10.
        "beta_err": numbers(table, f"E_{beta}"),
        "epeak": np.where(epeak > 0, epeak, np.nan),
        "epeak_err": _mean_error(table, "Ep") * in_kev,
    }
    for interval, prefix in (("i", ""), ("p", "peak_")):
        band, comp, power_law = (
            rows_of([(name, interval, model) for name in bursts.names.tolist()], present)
            for model in ("BAND", "CPL", "PL")
        )
        comp = np.where(comp < 0, power_law, comp)
        band_fit: FitColumns = {prefix + n: _pick(v, band) for n, v in parameters.items()}
        comp_fit: FitColumns = {prefix + n: _pick(v, comp) for n, v in parameters.items()}
        add_fits(bursts, prefix, band_fit, comp_fit, _pick(is_best, band) == 1)


def _add_photon_flux(bursts: Measurements, part: Part) -> None:
    """The catalogues give the peak as an energy flux; the spectrum says how many photons it is."""
    band = {"emin": np.array(part.band[0]), "emax": np.array(part.band[1])}
    spectrum = conversion_spectrum(bursts.values | band, "peak_", part.band[1])
    photons_per_erg = photon_flux(spectrum, *part.band) / energy_flux(spectrum, *part.band)
    bursts.values["peak_photon_flux"] = bursts.values["peak_flux"] * photons_per_erg


PUBLISHER = Publisher(HEADERS.__contains__, _catalogue_of, _read, is_split=True)
