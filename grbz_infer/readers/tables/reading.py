"""Turning a table's columns into fields, as their meanings say."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import e, log, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Each, Floats
from grbz_infer.bursts import marks
from grbz_infer.bursts.checks import unreadable
from grbz_infer.bursts.fields import (
    BAT_BAND,
    BRIGHTNESS,
    DEFAULT_BAND,
    DEFAULT_WINDOW,
    ISOTROPIC,
    LIMITS,
    PLACE,
    UVOT_FILTERS,
)
from grbz_infer.bursts.measurements import Fault, Measurements
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given, or_else
from grbz_infer.readers.limits import MAX_NAME_LENGTH
from grbz_infer.readers.tables.cells import find_decimal_mark, limit_in, means_unknown, to_numbers
from grbz_infer.readers.tables.classes import classed_short
from grbz_infer.readers.tables.headers import (
    BAND_KEYS,
    INDIRECT,
    INSTRUMENT_KEYS,
    parse_header,
    squeeze,
)
from grbz_infer.readers.tables.meaning import Meaning, match_fields
from grbz_infer.readers.tables.places import read_places
from grbz_infer.readers.tables.plausibility import check_plausible
from grbz_infer.readers.tables.table import RawColumn, RawTable
from grbz_infer.readers.tables.units import unit_factor
from grbz_infer.readers.tables.vizier import stray_band

FIT = "fit"
"""What a publisher says of a column of numbers that it reads itself."""

_USUAL_BANDS = {"bat": BAT_BAND, "gbm": DEFAULT_BAND, "batse": (50.0, 300.0)}
_CRAFTS = {"swift": "bat", "fermi": "gbm", "cgro": "batse"}
# AB minus Vega, from Breeveld et al. 2011.
_UVOT_AB = dict(zip(UVOT_FILTERS, (0.8, -0.01, -0.13, 1.02, 1.51, 1.69, 1.73), strict=True))
_POWER_OF_1_PLUS_Z = {"t90": 1, "epeak": -1, "peak_epeak": -1, "e_iso": 0, "l_iso": 0}
_HINTS = {
    "t90": r"t.?90|duration|^(?:grb.?)?(?:type|class)$",
    "fluence": r"fluence|^s$",
    "peak_photon_flux": r"flux",
    "alpha": r"alpha|index",
    "beta": r"beta",
    "epeak": r"^e.?p|peak.?e",
    "redshift": r"redshift|^z|z$",
    "z_max": r"^(?:z|redshift).?(?:flag|qual)",
    "l_iso": r"^l(?:um\w*)?\b.*erg",
    "emin": r"^e.?(?:min|1|lo)|range|^band$",
    "uvot_detected": r"uvot.*mag",
}


class Reading:
    """One table's bursts. A publisher may add to them until `finish`."""

    def __init__(self, table: RawTable) -> None:
        self.table, self.used = table, dict[str, list[str]]()
        self.meanings, self._left, self.problems = match_fields(table)
        self.notes: list[str] = []
        self.remedy = "Name a column with --column FIELD=COLUMN"
        """For a table that lacks a duration or a brightness."""
        self.bands: dict[str, tuple[float, float]] = {}
        """Of the brightnesses that a publisher added."""
        numeric = [m for field, m in self.meanings.items() if field not in ("name", *PLACE)]
        self._decimal_mark = find_decimal_mark(
            [each.column for meaning in numeric for each in (meaning, *meaning.companions)]
            + [column for column in table.columns if column.published == FIT]
        )
        names = np.full(table.rows, "")
        if "name" in self.meanings:
            names = read_names(self.meanings["name"].column)
            self.note("name", self.meanings["name"].column)
        self.bursts = Measurements(names, {}, faults=list(table.faults))
        self.values = self.bursts.values
        self._implied: dict[str, Floats] = {}
        for field, meaning in self.meanings.items():
            if field in PLACE:
                self.values[field] = read_places(
                    field, meaning.column.fetch(), names, "".join(meaning.units[-1:])
                )
                self.note(field, meaning.column)
            elif field != "name":
                with self._collecting(field):
                    self.values[field] = self.numbers(meaning)
        for each in [each for each in self._left if not each.field and "emin" not in self.values]:
            if parse_header(each.column.header).key in BAND_KEYS:
                self._read_bands(each)
        if not any(meaning.band or meaning.instrument for meaning in self.meanings.values()):
            for each in self._left:
                if "emin" not in self.values and squeeze(each.column.header) in INSTRUMENT_KEYS:
                    self._read_instruments(each)
        for each in [each for each in self._left if not each.field]:
            if (is_short := classed_short(each.column)) is not None:
                self.values[marks.CALLED_SHORT] = np.where(is_short, 1.0, nan)
                self.note("class", each.column)
                self._left = [other for other in self._left if other is not each]
        for field, implied in self._implied.items():
            self.values[field] = (
                or_else(self.values[field], implied) if field in self.values else implied
            )

    def _read_bands(self, meaning: Meaning) -> None:
        """A column of bands, in keV unless its cells or its header say otherwise."""
        texts, unit = meaning.column.texts(), "".join(meaning.units[:1]) or "keV"
        stated = {t: dict(parse_header(f"({t.strip('[]()')} {unit})").facts) for t in set(texts)}
        bands = np.array([stated[text].get("band", (nan, nan)) for text in texts])
        if given(bands).any():
            self.values["emin"], self.values["emax"] = bands.T
            self.used["emin"] = self.used["emax"] = [meaning.column.header]
            is_odd = np.isnan(bands[:, 0]) & [any(map(str.isdigit, text)) for text in texts]
            self.bursts.faults.append((is_odd, unreadable("emin")))
            self._left = [each for each in self._left if each is not meaning]

    def _read_instruments(self, meaning: Meaning) -> None:
        """A column of instruments, for those whose usual band is known."""
        texts, header = meaning.column.texts(), meaning.column.header
        named = {t: dict(parse_header(_CRAFTS.get(t.lower(), t)).facts) for t in set(texts)}
        usual = {t: _USUAL_BANDS.get(facts.get("instrument", "")) for t, facts in named.items()}
        if any(usual.values()):
            self.values["emin"], self.values["emax"] = np.array(
                [usual[text] or (nan, nan) for text in texts]
            ).T
            self.used["emin"] = self.used["emax"] = [header]
        if unknown := sorted(text for text in usual if text and not usual[text]):
            self.notes.append(
                f"{header!r} has {unknown[0][:40]!r}, whose band is not known and was taken as "
                "10-1000 keV; add the columns emin and emax"
            )

    @contextmanager
    def _collecting(self, field: str) -> Iterator[None]:
        """Go on after a refusal, so that all its causes are given at once."""
        try:
            yield
        except InputError as error:
            # Nothing that is scored rests on an Eiso or a Liso.
            is_spare = field in ISOTROPIC and not self.meanings.keys().isdisjoint(BRIGHTNESS)
            if is_spare:
                self._left.append(self.meanings[field])
            else:
                self.problems.append(f"column {self.meanings[field].column.header!r} {error}")
                self.values[field] = np.full(self.table.rows, nan)

    def note(self, field: str, column: RawColumn) -> None:
        """Record that a column was used for a field."""
        self.used.setdefault(field, []).append(column.header)

    def offer(self, field: str, values: Each, *headers: str) -> None:
        """Add a publisher's values, unless a column of the table has given the field."""
        if field not in self.values and field.removesuffix("_err") not in self.meanings:
            self.values[field] = np.full(self.table.rows, values)
            self.used |= {field: list(headers)} if headers else {}

    def numbers(self, meaning: Meaning, is_fit: bool = False) -> NDArray[Any]:
        """A column in its field's unit. A publisher's fit may have failed, and hold anything."""
        field = INDIRECT.get(meaning.field, meaning.field)
        values, errors, limits = self._cells(meaning, field)
        factor = _factor(meaning, field)
        sides = [each for each in meaning.companions if each.role == "error"]
        sides = [each for each in sides if each.column.chosen] or sides
        if sides:
            parts = [
                self._error(replace(side, field=f"{field}_err"), meaning, factor) for side in sides
            ]
            is_signed = len(parts) > 1 or re.search("neg|minus|lo", sides[0].column.header)
            mean: Any = sum(map(abs, parts)) / len(parts) if is_signed else parts[0]
            errors = mean if errors is None else or_else(mean, errors)
        if meaning.logarithm:
            base = e if meaning.logarithm == "ln" else 10.0
            with np.errstate(over="ignore"):
                values = base ** values.astype(np.float64)
            errors = None if errors is None else errors * values * log(base)
            limits = {n: each if n in marks.MARKS else base**each for n, each in limits.items()}
        if meaning.field == "photon_index" and np.sum(values > 0) > np.sum(values < 0):
            values = -values  # it is mostly written as in N(E) ~ E^-index
        elif factor * meaning.sign != 1:
            values = values.astype(np.float64) * factor * meaning.sign
        if meaning.system == "ab" and field.startswith("uvot_"):
            offset = _UVOT_AB.get(field.split("_")[1], 0.0)
            values, limits = values - offset, {name: each - offset for name, each in limits.items()}
        if field in ("redshift", "z_reported", *LIMITS):
            values[means_unknown(field, values)] = nan
        if not is_fit:
            is_told = "photon_index" in (each.field for each in self._left)
            check_plausible(field, meaning, values, maybe_afterglow=is_told)
        self._implied |= limits | ({} if errors is None else {f"{field}_err": errors * factor})
        self.note(field, meaning.column)
        return values

    def _error(self, side: Meaning, owner: Meaning, factor: float) -> NDArray[Any]:
        """At 1 sigma, and in its owner's unit, which it shares unless it states its own."""
        self.note(side.field, side.column)
        errors = self._cells(side, side.field)[0] / (
            side.sigmas if side.sigmas != 1 else owner.sigmas
        )
        return np.asarray(errors * (_factor(side, side.field) / factor) if side.units else errors)

    def _cells(
        self, meaning: Meaning, field: str
    ) -> tuple[NDArray[Any], Floats | None, dict[str, Floats]]:
        """The numbers as written, any errors in the same cells, and the limits, by their field."""
        values, bad, errors = to_numbers(meaning.column.fetch(), self._decimal_mark)
        texts = [] if bad is None else meaning.column.texts()
        odd = {} if bad is None else {row: texts[row] for row in np.flatnonzero(bad).tolist()}
        for words in (each.column.texts() for each in meaning.companions if each.role == "marks"):
            signs = {word: word if field == "z_reported" else _sign(word) for word in set(words)}
            odd |= {row: f"{signs[w]}{values[row]:f}" for row, w in enumerate(words) if signs[w]}
        factor = _factor(meaning, field) if field == "t90" and not meaning.logarithm else nan
        limits: dict[str, Floats] = {}
        faulty = []
        for row, text in odd.items():
            found, values[row] = limit_in(field, text, factor), nan
            faulty += [row] * (found is None)
            for name, limit in (found or {}).items():
                if name not in limits:
                    limits[name] = np.full(len(values), nan)
                limits[name][row] = limit
        if faulty and np.isnan(values).all() and not field.endswith("_err"):
            raise InputError(f"holds no numbers, but {odd[faulty[0]][:40]!r}")
        if faulty and field not in ISOTROPIC:
            self.bursts.faults.append((np.isin(np.arange(len(values)), faulty), unreadable(field)))
        return values, None if errors is None else errors / meaning.sigmas, limits

    def finish(self) -> None:
        """Apply what needs other fields: an e-folding energy, the rest frame, bands and windows."""
        for field, meaning in self.meanings.items():
            with self._collecting(field):
                if meaning.field == "e_folding":
                    self._scale(field, 2 + self._needed("alpha", field), "alpha")
                if meaning.frame == "rest" and _POWER_OF_1_PLUS_Z.get(field):
                    z = self._needed("redshift", field)
                    self._scale(field, (1 + z) ** _POWER_OF_1_PLUS_Z[field], "redshift")
                elif field == "epeak" and not meaning.frame:
                    self._question_frame(meaning)
        stated = {field: self.meanings[field] for field in BRIGHTNESS if field in self.meanings}
        if "emin" not in self.values and (stray := stray_band(self.table)):
            band = "{:g}-{:g} keV".format(*stray)
            self.problems += [
                f"a #Column line gives {band}, but fits no column; if it is that of "
                f"{meaning.column.header!r}, add {meaning.option(band)}, and else state its band"
                for meaning in stated.values()
                if not (meaning.band or meaning.instrument)
            ]
        usual = {
            f: _USUAL_BANDS[m.instrument]
            for f, m in stated.items()
            if m.instrument and "emin" not in self.values
        }
        self._share(
            ("emin", "emax"),
            usual | self.bands | {f: m.band for f, m in stated.items() if m.band},
            DEFAULT_BAND,
        )
        windows = {field: (m.window,) for field, m in stated.items() if m.window}
        if "peak_window" in self.values and "flux1024" in str(self.used).lower().replace("_", ""):
            windows.pop("peak_photon_flux", None)
        self._share(("peak_window",), windows, (DEFAULT_WINDOW,))
        wanted = (
            "|".join(hint for field, hint in _HINTS.items() if field not in self.values) or "^$."
        )
        unused = [
            each.column.header
            for each in self._left
            if each.field not in ("name", "ignore", *PLACE) and not each.column.published
            and (each.field or re.search(wanted, each.column.header, re.IGNORECASE))
        ]  # fmt: skip
        if unused:
            self.notes.append(
                f"not used: {', '.join(map(repr, unused))}. --column FIELD=COLUMN reads a column"
            )

    def _question_frame(self, epeak: Meaning) -> None:
        """Beside Eiso or Liso, a published Epeak is as often in the rest frame as not."""
        if not (energies := [self.meanings[f] for f in ISOTROPIC if f in self.meanings]):
            return
        remedy = f"give its frame: {epeak.option('rest frame')}, or (observer frame)"
        if self.values.keys().isdisjoint(BRIGHTNESS) or any(m.column.chosen for m in energies):
            raise InputError(f"stands beside Eiso or Liso, so {remedy}")
        self.notes.append(f"{epeak.column.header!r} was taken as observed. To be sure, {remedy}")

    def _needed(self, other: str, field: str) -> Floats:
        if other not in self.values:
            raise InputError(
                f"gives {field} only with {other}, and no column has that; name one with --column "
                f"{other}=COLUMN, or add {self.meanings[field].option(field='ignore')}"
            )
        return self.bursts.column(other)

    def _scale(self, field: str, factor: Floats, other: str) -> None:
        if (lost := given(self.values[field]) & np.isnan(factor)).any():
            reason = f"its {field} cannot be converted without {other}"
            self.bursts.faults.append((lost, Fault("missing_input", reason)))
        for name in self.values.keys() & {field, f"{field}_err"}:
            self.values[name] = self.values[name] * np.where(factor > 0, factor, nan)

    def _share(
        self, names: tuple[str, ...], stated: dict[str, Any], usual: tuple[float, ...]
    ) -> None:
        """The first brightness's band or timescale is the row's. Another keeps its own."""
        present = [field for field in BRIGHTNESS[len(names) == 1 :] if field in self.values]
        is_fluences = present[:1] == ["fluence"]
        shared = (
            stated.get("fluence")
            if is_fluences
            else next((stated[f] for f in present if f in stated), None)
        )
        stated = {field: stated[field] for field in present if field in stated}
        for index, name in enumerate(names):
            if shared and name in self.values:
                if (abs(self.values[name] / shared[index] - 1) > 0.03).any():
                    headers = dict.fromkeys(self.used[n][0] for n in names if n in self.used)
                    ignored = " ".join(f"--column 'ignore={header}'" for header in headers)
                    self.problems.append(
                        f"column {self.used[name][0]!r} disagrees with the {shared[index]:g} of "
                        f"{self.used[present[0]][0]!r}; correct one, or add {ignored}"
                    )
                    return
                self.values[name] = or_else(self.values[name], shared[index])
            elif shared and shared != usual:
                self.values[name] = np.full(self.table.rows, shared[index])
            for field, own in stated.items():
                if own != (shared or usual) or (name in self.meanings and not shared):
                    self.values[f"{field}_{name.removeprefix('peak_')}"] = np.full(
                        self.table.rows, own[index]
                    )


def _sign(mark: str) -> str:
    """`<` or `>` for a limit, nothing for a firm value, and else the mark, which casts doubt."""
    if re.fullmatch(
        r"(?i)[=~0]*|s|spec\w*|abs\w*|em\w*|host\w*|afterglow|firm|secure|measured", mark
    ):
        return ""
    return re.sub(r"(?i)^(?:lower.*|ll)$", ">", re.sub(r"(?i)^(?:upper.*|ul)$", "<", mark))


def _factor(meaning: Meaning, field: str) -> float:
    """To the field's unit. Refuses whatever is said of the column and cannot be applied."""
    remedy = f"correct the file or the option, or add {meaning.option(field='ignore')}"
    base = field.removesuffix("_err")
    unfit = {
        "is in the rest frame": meaning.frame == "rest" and base not in _POWER_OF_1_PLUS_Z,
        "has a magnitude system": meaning.system and not field.startswith("uvot_"),
        f"is at {meaning.sigmas:g} sigma, not 3": field.endswith("_limit")
        and meaning.sigmas not in (1, 3),
    }
    for cause in [
        *meaning.conflicts,
        *(f"{what}, which {field} cannot take" for what, holds in unfit.items() if holds),
    ]:
        raise InputError(f"{cause}; {remedy}")
    try:
        factors = [unit_factor(unit, field) for unit in meaning.units]
    except InputError as error:
        raise InputError(f"is not understood: {error}; {remedy}") from error
    if factors and max(factors) > min(factors) * (1 + 1e-9):
        raise InputError(f"has two units, {' and '.join(map(repr, meaning.units))}; {remedy}")
    return factors[0] if factors else 1.0


def read_names(column: RawColumn) -> NDArray[np.str_]:
    """The bursts' names, as text."""
    cells: Any = column.fetch()
    is_array = type(cells) is np.ndarray and cells.ndim == 1 and cells.dtype.kind in "US"
    if is_array and (
        cells.dtype.kind == "U" or (np.ascontiguousarray(cells).view(np.uint8) < 128).all()
    ):
        texts: Any = np.strings.strip(cells)
        longest = int(np.strings.str_len(texts).max(initial=1))
    else:
        longest = max(map(len, texts := column.texts()), default=1)
    if longest > MAX_NAME_LENGTH:
        raise InputError(
            f"column {column.header!r} has a name over the limit of {MAX_NAME_LENGTH} characters"
        )
    kind = f"U{longest or 1}"
    return np.fromiter(texts, kind, len(texts)) if isinstance(texts, list) else texts.astype(kind)
