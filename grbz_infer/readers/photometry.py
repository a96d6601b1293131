"""Tables of photometry, one row a point, and points typed as `r=22.1+-0.1`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Mask
from grbz_infer.bursts.fields import PLACE
from grbz_infer.bursts.filters import SPELLINGS, filter_name, system_of
from grbz_infer.bursts.known import aliases
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.bursts.names import stated_names
from grbz_infer.bursts.passbands import Curve
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given, or_else
from grbz_infer.readers.tables.cells import find_decimal_mark, parse_lone_cell, plain, to_numbers
from grbz_infer.readers.tables.headers import parse_header, squeeze
from grbz_infer.readers.tables.meaning import Meaning, describe, match_fields
from grbz_infer.readers.tables.places import read_places
from grbz_infer.readers.tables.reading import read_names
from grbz_infer.readers.tables.table import TIME_LIKE, RawColumn, RawTable
from grbz_infer.times import SECONDS_IN

_SPELLINGS = {
    "filter": ("band", "filt", "passband", "bandpass"),
    "wavelength": ("lambda", "lambdaeff"),
    "width": ("fwhm",),
    "mag": ("magnitude",),
    "mag_err": ("dmag", "err", "error", "sigma"),
    "mag_limit": ("limit", "limmag", "limitingmag", "upperlimit", "ul", "islimit"),
    "time": ("t", "dt", "tt0", "tmid", "midtime", "timesincetrigger", "timesinceburst"),
    "mjd": ("mjdobs",),
    "detected": ("detection", "isdetection", "isdetected", "det"),
    "system": ("magsys", "magsystem", "zpsys"),
    "ebv": (),
}
_COLUMN_OF = {key: name for name, keys in _SPELLINGS.items() for key in (squeeze(name), *keys)}
_ANGSTROM_IN = {
    "a": 1,
    "aa": 1,
    "å": 1,
    "angstrom": 1,
    "nm": 10,
    "um": 1e4,
    "μm": 1e4,
    "micron": 1e4,
}
_UNITS: dict[str, Mapping[str, float]] = {
    "time": SECONDS_IN,
    "wavelength": _ANGSTROM_IN,
    "width": _ANGSTROM_IN,
}
_YES_OR_NO = {"1": True, "true": True, "yes": True, "y": True, ">": True}
_YES_OR_NO |= dict.fromkeys(("0", "false", "no", "n", "", "="), False)
_SAYS_LIMIT = re.compile(r"(?i)u\.?l\.?|(?:upper[ _-]?)?lim(?:it)?|upper|non[ _-]?det\w*|[<>]")
_UNITS_AS_NAMES = ("days", "hours", "minutes", "seconds")
_MJDS = (50_000, 70_000)
_NOT_MEASURED = 99.0
_TYPED = re.compile(
    r"(?P<filter>[^=>]+?) ?(?:=|(?=>))(?P<mag>.+?)(?:[ ,:]*\(?(?P<system>AB|Vega)\)?)?"
    r"(?:[ ,]*@ ?(?P<time>[\d.]+(?:e[-+]?\d+)?) ?(?P<unit>[a-z]*?))?(?:[ ,:]+(?P<after>AB|Vega))?",
    re.IGNORECASE,
)


class PointTable(NamedTuple):
    """A table of photometry, as read."""

    names: NDArray[np.str_]
    photometry: Photometry
    places: dict[str, Floats]
    used: dict[str, list[str]]


def _meaning(column: RawColumn) -> Meaning:
    """The column in photometry's own terms, in which `l_mag` is a kind of `mag_limit`."""
    meaning = describe(column, next(iter(column.chosen), ""), _COLUMN_OF)
    if not meaning.field and column.header.lower() in _UNITS_AS_NAMES:
        meaning.field, meaning.units = "time", [column.header]
    if meaning.role == "marks":
        meaning.field += "_limit"
    if meaning.field not in _SPELLINGS:
        meaning.field = ""
    return meaning


FIELDS = frozenset(_SPELLINGS)
"""Those that `--column` may name."""


def knows(header: str) -> bool:
    """Whether a table of photometry may have this column."""
    return parse_header(header).stem in _COLUMN_OF or header.lower() in _UNITS_AS_NAMES


def is_photometry(table: RawTable) -> bool:
    """Whether the table has a filter and a magnitude. One with fluxes instead is refused."""
    names = {_meaning(column).field for column in table.columns}
    if names.isdisjoint(("filter", "wavelength")):
        return False
    has_magnitudes = not names.isdisjoint(("mag", "mag_limit"))
    keys = [squeeze(column.header) for column in table.columns]
    if not has_magnitudes and "filter" in keys and any(key.startswith("flux") for key in keys):
        raise InputError("it has filters, but no column mag; convert fluxes to AB magnitudes")
    return has_magnitudes


def _factor(name: str, unit: str) -> float:
    known = _UNITS[name]
    for spelling in (unit.lower(), unit.lower().removesuffix("s")):
        if not unit or spelling in known:
            return known.get(spelling, 1)
    raise InputError(f"{name} cannot be in {unit!r}; use one of {', '.join(known)}")


def _refuse_unapplied(meaning: Meaning) -> None:
    """Whatever is said of a column is applied, or stops the run."""
    name, header = meaning.field, meaning.column.header
    if name in _UNITS:
        is_understood = len({_factor(name, unit) for unit in meaning.units}) < 2
    else:
        is_understood = all(
            re.fullmatch(r"(?i)mags?|magnitudes?|d|days?|utc", u) for u in meaning.units
        )
    if name == "mag" and not is_understood:
        raise InputError(f"mag cannot be in {meaning.units[0]!r}; convert fluxes to AB magnitudes")
    unapplied = {
        "has a unit or note that is not understood": not is_understood,
        "is in the rest frame": meaning.frame == "rest",
        "is not at 3 sigma": name == "mag_limit" and meaning.sigmas not in (1, 3),
    }
    for cause in [*meaning.conflicts, *(cause for cause, holds in unapplied.items() if holds)]:
        raise InputError(f"column {header!r} {cause}; correct it")


class _Columns:
    """A table's photometric columns, by their standard names."""

    def __init__(self, table: RawTable) -> None:
        self.rows = table.rows
        self.found: dict[str, RawColumn] = {}
        self.meanings: dict[str, Meaning] = {}
        for meaning in (each for each in map(_meaning, table.columns) if each.field):
            name, column = meaning.field, meaning.column
            if name in self.found:
                both = f"{self.found[name].header!r} and {column.header!r}"
                ignore = meaning.option(field="ignore")
                raise InputError(
                    f"columns {both} could both be {name}; remove one, as with {ignore}"
                )
            self.found[name], self.meanings[name] = column, meaning
            if name not in ("filter", "system"):
                _refuse_unapplied(meaning)
        self._mark = find_decimal_mark(
            [c for n, c in self.found.items() if n not in ("filter", "system")]
        )
        read = set(map(id, self.found.values()))
        self.others = [c for c in table.columns if id(c) not in read and not c.chosen]

    def texts(self, name: str) -> list[str]:
        return self.found[name].texts() if name in self.found else [""] * self.rows

    def numbers(self, name: str, cells: Any = None) -> tuple[Floats, Floats]:
        """The values in their standard unit, and any errors written in their cells."""
        if name not in self.found:
            return np.full(self.rows, nan), np.full(self.rows, nan)
        column = self.found[name]
        values, bad, errors = to_numbers(column.fetch() if cells is None else cells, self._mark)
        if bad is not None:
            row = int(bad.argmax())
            raise InputError(
                f"{column.texts()[row][:40]!r} in row {row + 1} of {column.header!r} is no number"
            )
        meaning = self.meanings[name]
        if meaning.logarithm:
            values = (np.e if meaning.logarithm == "ln" else 10.0) ** values.astype(np.float64)
        factor = _factor(name, "".join(meaning.units[:1])) if name in _UNITS else 1
        factor /= meaning.sigmas if name == "mag_err" else 1
        return values.astype(np.float64) * factor, np.full(
            self.rows, nan
        ) if errors is None else errors


def _marked_as_limits(columns: _Columns) -> Mask:
    """By `detected` = no, or by a word such as `UL` in any other column."""
    marks = [text.lower() for text in columns.texts("detected")]
    if unknown := set(marks) - _YES_OR_NO.keys():
        raise InputError(f"detected must be yes or no, or 1 or 0, not {min(unknown)[:40]!r}")
    is_limit = np.array([bool(mark) and not _YES_OR_NO[mark] for mark in marks], bool)
    for texts in filter(None, (column.texts() for column in columns.others)):
        is_limit |= np.isin(texts, list(filter(_SAYS_LIMIT.fullmatch, set(texts))))
    return is_limit


def _refuse_unread_times(columns: _Columns, time: Floats, used: Sequence[RawColumn]) -> None:
    """Without its times, an afterglow's fading would pass for its colour."""
    if columns.found.keys().isdisjoint(("time", "mjd")):
        for column in (c for c in columns.others if not any(c is each for each in used)):
            header = column.header
            if TIME_LIKE.search(header) and len(set(column.texts())) > 1:
                raise InputError(
                    f"column {header!r} may hold the points' times. If they are since the trigger, "
                    f"give the unit, as in --column 'time={header} (d)'; for MJDs, add --column "
                    f"'mjd={header}'; or else --column 'ignore={header}'"
                )
    elif "time" in columns.found and not columns.meanings["time"].units:
        known, meaning = time[given(time)], columns.meanings["time"]
        is_in_range = len(known) and _MJDS[0] < known.min() and known.max() < _MJDS[1]
        if is_in_range and 0 < np.ptp(known) < 30 and (known % 1).any():
            raise InputError(
                f"column {meaning.column.header!r} seems to hold MJDs: add "
                f"{meaning.option(field='mjd')}, or for seconds {meaning.option('s')}"
            )


def _magnitudes(columns: _Columns) -> tuple[Floats, Floats, Mask]:
    """Each row's magnitude, error, and whether it is a limit. A detection outranks its depth."""
    texts = [plain(text) for text in columns.texts("mag")]
    is_limit = np.array([text.startswith((">", "≥")) for text in texts], bool)
    mag, inline = columns.numbers("mag", [text.lstrip(">≥= ") for text in texts])
    mag[mag == _NOT_MEASURED] = nan
    marks = [text.lower() for text in columns.texts("mag_limit")]
    if _YES_OR_NO.keys() >= set(marks):
        is_limit |= np.array([_YES_OR_NO[mark] for mark in marks], bool)
    else:
        limit = columns.numbers("mag_limit", [mark.lstrip(">≥= ") for mark in marks])[0]
        is_limit |= np.isnan(mag)
        mag = or_else(mag, limit)
    is_limit |= _marked_as_limits(columns)
    error = np.where(is_limit | np.isnan(mag), nan, or_else(columns.numbers("mag_err")[0], inline))
    if (error == 0).any() and (error > 0).any():
        raise InputError(
            f"mag_err is 0 in row {(error == 0).argmax() + 1}, which some catalogues write for a "
            "limit: write a limit as >22.5, and leave an unknown error empty"
        )
    return mag, np.where(error == 0, nan, error), is_limit


def _filters(columns: _Columns, wavelength: Floats, rows: Mask) -> tuple[list[str], list[str]]:
    """The rows' filters, empty for the user's own, and their systems."""
    systems = {each.system for name, each in columns.meanings.items() if "mag" in name} - {""}
    if len(systems) > 1:
        raise InputError("its magnitudes are AB in one column and Vega in another; convert one")
    stated = "".join(systems)
    found: dict[tuple[str, str, bool], tuple[str, str]] = {}
    keys = zip(
        columns.texts("filter"), columns.texts("system"), given(wavelength).tolist(), strict=True
    )
    wanted = [key for key, is_wanted in zip(keys, rows, strict=True) if is_wanted]
    for spelling, system, is_own in dict.fromkeys(wanted):
        if stated and system.lower() not in ("", stated):
            raise InputError(
                f"the header of mag says {stated.upper()}, and its system says {system}"
            )
        if spelling == "Z" and not (system or stated):
            raise InputError("Z magnitudes need a system, AB or Vega: both are common")
        name = "" if is_own and spelling not in SPELLINGS else filter_name(spelling)
        found[spelling, system, is_own] = name, system_of(name, system or stated)
    return [found[key][0] for key in wanted], [found[key][1] for key in wanted]


def read_points(table: RawTable) -> PointTable:
    """The rows that have a magnitude or a limit."""
    if any(rows.any() for rows, _ in table.faults):
        rows, fault = next(pair for pair in table.faults if pair[0].any())
        raise InputError(f"row {rows.argmax() + 1}: {fault.reason}")
    columns, meanings = _Columns(table), match_fields(table)[0]
    others = {k: meanings[k].column for k in ("name", *PLACE) if k in meanings}
    names = read_names(others["name"]) if "name" in others else np.full(table.rows, "")
    places = {
        k: read_places(k, others[k].fetch(), names, "".join(meanings[k].units[-1:]))
        for k in PLACE
        if k in others
    }
    mag, error, is_limit = _magnitudes(columns)
    if not (rows := given(mag)).any():
        raise InputError("it has no magnitude or limit")
    wavelength, width, time, mjd, ebv = (
        columns.numbers(name)[0][rows] for name in ("wavelength", "width", "time", "mjd", "ebv")
    )
    _refuse_unread_times(columns, time, list(others.values()))
    filters, systems = _filters(columns, columns.numbers("wavelength")[0], rows)
    shapes = zip(filters, wavelength.tolist(), width.tolist(), strict=True)
    passbands = [name or Curve.top_hat(centre, fwhm) for name, centre, fwhm in shapes]
    photometry = Photometry.of_mags(
        passbands, mag[rows], error[rows], system=systems, is_limit=is_limit[rows], time=time,
        mjd=mjd, ebv=ebv,
    )  # fmt: skip
    used = {name: [column.header] for name, column in (others | columns.found).items()}
    return PointTable(names[rows], photometry, {k: v[rows] for k, v in places.items()}, used)


def typed_table(texts: Sequence[str]) -> dict[str, list[Any]]:
    """Points such as `g>23.5`, `J=19.2+-0.1 AB @2h` or `6200/1400=20.1 AB`, as a table."""
    rows = []
    for text in texts:
        if not (match := _TYPED.fullmatch(plain(text[:200]))) or not parse_lone_cell(
            match["mag"].lstrip("> ")
        ):
            raise InputError(
                f"{text!r} is not a point such as r=22.1+-0.1, g>23.5 or 'J=19.2 AB @2h'"
            )
        own = re.fullmatch(r"([\d.]+)/([\d.]+)", match["filter"])
        time = float(match["time"]) * _factor("time", match["unit"]) if match["time"] else None
        shape = (None, *own.groups()) if own else (match["filter"], None, None)
        rows.append((*shape, match["mag"], match["system"] or match["after"], time))
    headers = ("filter", "wavelength", "width", "mag", "system", "time")
    return {header: [row[index] for row in rows] for index, header in enumerate(headers)}


def _keys(name: str) -> list[str]:
    return [aliases().get(bare, bare) for bare in stated_names(name)]


def _by_burst(
    tables: Sequence[PointTable],
) -> Iterator[tuple[str, Photometry, dict[str, float]]]:
    """Each table's points for each name, with the first place that is given."""
    for table in tables:
        names, first, code = np.unique(table.names, return_index=True, return_inverse=True)
        groups = np.split(np.argsort(code, kind="stable"), np.cumsum(np.bincount(code))[:-1])
        for index in np.argsort(first):
            rows = groups[index]
            known = {k: v[rows][given(v[rows])] for k, v in table.places.items()}
            place = {name: float(values[0]) for name, values in known.items() if len(values)}
            yield str(names[index]), table.photometry.take(rows), place


def attach(rows: Measurements, tables: Sequence[PointTable]) -> Measurements:
    """Give the points to the rows of the same name. Other names get new rows, at the end.

    Points without a name belong to the only burst that there is.
    """
    rows_of: dict[str, list[int]] = {}
    for row, name in enumerate(rows.names.tolist()):
        for key in _keys(name):
            rows_of.setdefault(key, []).append(row)
    added: list[Measurement] = []
    groups = []
    for name, points, place in _by_burst(tables):
        own = sorted({row for key in _keys(name) for row in rows_of.get(key, ())})
        if not _keys(name) and (count := len(rows) + len(added)):
            if count > 1 and [len(each) for each in rows_of.values()] != [count]:
                raise InputError("some of the photometry has no name, and there are several bursts")
            own = list(range(count))
        if not own:
            own = [len(rows) + len(added)]
            added.append(Measurement(name, {}))
            rows_of |= dict.fromkeys(_keys(name), own)
        groups.append((name, own, points, place))

    joined = Measurements.concatenate([rows, Measurements.of(added)])
    places = {field: joined.column(field) for field in PLACE}
    parts: dict[tuple[int, ...], list[Photometry]] = {}
    for name, own, points, place in groups:
        for field, value in place.items():
            places[field][own] = or_else(places[field][own], value)
        if (given(points.mjd) & np.isnan(points.time)).any():
            if np.isnan(trigger := np.fmin.reduce(places["trigger_time"][own])):
                raise InputError(f"the photometry of {name!r} has MJDs, so it needs a trigger_time")
            points = points.timed(trigger)
        parts.setdefault(tuple(own), []).append(points)
    photometry = joined.points()
    for owners, each in parts.items():
        shared = Photometry.concatenate(each)
        for row in owners:
            earlier = photometry[row]
            photometry[row] = Photometry.concatenate([earlier, shared]) if earlier else shared
    return replace(joined, values=joined.values | places).with_photometry(photometry)
