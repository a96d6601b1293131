"""Each row's filter, and its magnitude system."""

import os
import re
from math import nan
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Indices, Mask
from grbz_infer.bursts.filters import FILTERS, band_of, find_filter, passband_of, system_of
from grbz_infer.bursts.passbands import WAVELENGTHS, Curve, Passband
from grbz_infer.bursts.photometry import AB, VEGA
from grbz_infer.errors import InputError
from grbz_infer.readers.limits import check_size
from grbz_infer.readers.photometry.columns import Columns, Distinct, listed
from grbz_infer.readers.photometry.options import PhotometryOptions
from grbz_infer.readers.photometry.remarks import OTHERS, Remarks
from grbz_infer.readers.tables.cells import is_missing
from grbz_infer.readers.tables.meaning import Meaning

_ANGSTROM_IN = {"a": 1.0, "aa": 1.0, "å": 1.0, "angstrom": 1.0, "nm": 10.0}
_ANGSTROM_IN |= {"um": 1e4, "μm": 1e4, "micron": 1e4}
_NOT_OPTICAL = re.compile(
    r"(?i)x[-_ ]?ray|xrt|[kmg]ev|radio|[kmg]hz|chandra|nustar|nicer|(?<![a-z])(?:(?:swift)?bat|fxt"
    r"|wxt|mxt|epic|j?vla|alma|atca|ami|meerkat|u?gmrt|noema|wsrt|e-?merlin)(?![a-z])"
)
_SNCOSMOS = re.compile(r"bessell[a-z]+|uvot::\w+")  # AB in its users' files, and Vega by custom
_SAYS_SYSTEM = re.compile(r"(?i)(ab|vega)[ _-]?(?:mag\w*|system)?")
_MOST_CURVE_BYTES = 1 << 24
_MOST_SETUPS = 20_000


class Setup(NamedTuple):
    """How some of the rows were observed."""

    spelling: str
    telescope: str
    passband: Passband


def _combined(*columns: Distinct) -> tuple[list[tuple[str, ...]], Indices]:
    """The combinations of texts that occur, and each row's."""
    combinations: list[tuple[str, ...]] = [()]
    index = np.zeros(len(columns[0].code), np.intp)
    for texts, own in columns:
        if len(texts) == 1 or len(combinations) == 1:
            pairs, index = range(len(combinations) * len(texts)), index if len(texts) == 1 else own
        else:
            pairs, index = np.unique(index * len(texts) + own, return_inverse=True)  # type: ignore[assignment]
        if len(pairs) > _MOST_SETUPS:
            raise InputError(f"it has over the limit of {_MOST_SETUPS:,} filters and telescopes")
        combinations = [(*combinations[p // len(texts)], texts[p % len(texts)]) for p in pairs]
    return combinations, index


def _angstrom_in(meaning: Meaning | None) -> float:
    unit = "".join(meaning.units[:1]).lower() if meaning else ""
    if meaning and unit and unit.removesuffix("s") not in _ANGSTROM_IN:
        raise InputError(f"{meaning.field} cannot be in {unit!r}; use angstrom, nm or micron")
    return _ANGSTROM_IN.get(unit.removesuffix("s"), 1.0)


def _in_angstrom(columns: Columns, field: str) -> Distinct:
    meaning = columns.one(field)
    if meaning is None:
        return columns.labels(None)
    values, index = np.unique(columns.numbers(meaning) * _angstrom_in(meaning), return_inverse=True)
    return Distinct(list(map(str, values.tolist())), index)


def read_curve(name: str, source: Any) -> Curve:
    """From a file of wavelengths and responses, or from a pair of arrays."""
    heading = ""
    try:
        if isinstance(source, str | os.PathLike):
            check_size(Path(source).stat().st_size, _MOST_CURVE_BYTES)
            lines = re.sub("[,;]", " ", Path(source).read_text("utf-8-sig", "replace")).splitlines()
            rows = [line for line in lines if re.match(r"\s*[\d.]", line)]
            heading = " ".join(set(lines) - set(rows)).lower()
            source = np.loadtxt(rows or ["?"], usecols=(0, 1), ndmin=2).T
        elif hasattr(source[0], "to_value"):
            heading, source = "angstrom", (source[0].to_value("angstrom"), source[1])
        wavelength, response = np.array(source, float)
    except OSError as error:
        raise InputError(
            f"--filter {name}: {os.fspath(source)!r} is neither a known filter nor a file"
        ) from error
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(f"the curve of {name} needs two columns: wavelength, response") from error
    order, response = np.argsort(wavelength), np.maximum(response, 0)
    if len(order) < 3 or not np.isfinite([wavelength, response]).all() or not response.any():
        raise InputError(f"the curve of {name} needs three or more finite points, not all zero")
    centre = float(np.average(wavelength, weights=response))
    stated = {_ANGSTROM_IN[m] for m in re.findall(r"(?<![a-z])(angstrom|nm|[uμ]m|micron)", heading)}
    fitting = [f for f in stated or (1, 10, 1e4) if WAVELENGTHS[0] <= centre * f <= WAVELENGTHS[1]]
    if not fitting:
        raise InputError(f"the curve of {name}, at {centre:g}, is not within 0.1 to 5 micron")
    if len(fitting) > 1 and centre < 3000:  # beyond which a curve in nm is all but unknown
        raise InputError(
            f"the curve of {name}, at {centre:g}, may be in angstrom or nm; put '# angstrom' or "
            "'# nm' on its first line"
        )
    return Curve.of(name, wavelength[order] * min(fitting), response[order])


def read_setups(columns: Columns, options: PhotometryOptions) -> tuple[list[Setup], Indices]:
    """The setups, and each row's. Rows of X-rays, radio and ignored filters are left out."""
    chosen = options.filters or {}
    labels = [
        columns.labels(columns.one("filter")),
        *(_in_angstrom(columns, field) for field in ("wavelength", "width")),
        *map(columns.labels, columns.all("telescope")),
    ]
    combinations, index = _combined(*labels)
    setups, reasons = [], []
    curves: dict[str, Curve] = {}
    for spelling, centre, width, *telescopes in combinations:
        telescope = " ".join(dict.fromkeys(each for each in telescopes if not is_missing(each)))
        choice, wavelength = chosen.get(spelling, spelling), float(centre or nan)
        known = isinstance(choice, str) and find_filter(
            re.sub(r"\^[a-z]\^?$", "", choice), telescope
        )
        passband: Passband = known or ""
        reason = ""
        if isinstance(choice, str) and choice == "ignore":
            reason = "as --filter asks"
        elif spelling in chosen:
            if not known:
                passband = curves[spelling] = curves.get(spelling) or read_curve(spelling, choice)
        elif (_NOT_OPTICAL.search(f"{spelling} {telescope}") and "uvot" not in str(known)) or (
            not known and (wavelength < WAVELENGTHS[0] / 10 or wavelength > 1e6)
        ):
            reason = "X-ray and radio points are not used"
        elif not known and wavelength == wavelength:
            if is_missing(width):
                raise InputError(f"the filter at {wavelength:g} angstrom needs a column width")
            passband = Curve.top_hat(wavelength, float(width or nan))
        setups.append(Setup(spelling, telescope, passband))
        reasons.append(reason)
    for reason in dict.fromkeys(filter(None, reasons)):
        is_out = np.array([each == reason for each in reasons])
        names = listed((setups[place].spelling for place in np.flatnonzero(is_out)), 5)
        columns.leave_out(is_out[index], f"{names}: {reason}")
        index = index[~is_out[index]]
    return setups, index


def require_known(setups: list[Setup], index: Indices) -> None:
    """Refuse the filters that are neither known nor given."""
    present = np.flatnonzero(np.bincount(index, minlength=len(setups)))
    if not (unknown := [setups[place] for place in present if not setups[place].passband]):
        return
    if not (spelling := unknown[0].spelling[:40]):
        raise InputError("a point has no filter; fill in its cell")
    try:
        passband_of(spelling)
    except InputError as error:
        spelling = unknown[0].spelling[:100].replace("'", "'\\''")  # for the shell
        others = [each.spelling for each in unknown if each.spelling != unknown[0].spelling]
        raise InputError(
            f"{str(error).partition('; use')[0]}; name a known one, as with --filter "
            f"'{spelling}=r', give its curve with --filter '{spelling}=FILE', or leave it out with "
            f"--filter '{spelling}=ignore'" + f". So too for {listed(others, 10)}" * bool(others)
        ) from error


def _system_columns(columns: Columns) -> list[Distinct]:
    """Those that are called so, and any other that holds nothing but AB and Vega."""
    found = list(map(columns.labels, columns.all("system")))
    for meaning, labels in zip(columns.all("system"), found, strict=True):
        if odd := [text for text in labels.stated() if not _SAYS_SYSTEM.fullmatch(text)]:
            raise InputError(
                f"unknown magnitude system {listed(odd, 3)}; write AB or Vega, or add "
                + meaning.option(field="ignore")
            )
    for column in (each for each in columns.unknown() if not columns.holds_numbers(each)):
        stated = (labels := columns.peek(column)).stated()
        if stated and all(map(_SAYS_SYSTEM.fullmatch, stated)):
            columns.use("system", column)
            found.append(labels)
    return found


def _named(system: str) -> str:
    return system_of("", match[1] if (match := _SAYS_SYSTEM.fullmatch(system)) else system)


def read_systems(
    columns: Columns,
    setups: list[Setup],
    index: Indices,
    is_absolute: Mask,
    remarks: Remarks,
    options: PhotometryOptions,
) -> NDArray[np.object_]:
    """As the row or the header says, else the remarks, else the user, else custom.

    A flux that `is_absolute`, in Jy, is on the AB scale whatever the magnitudes beside it are on.
    """
    in_header = {
        meaning.system
        for field in ("mag", "mag_corrected", "mag_limit", "zp")
        for meaning in columns.all(field)
        if not meaning.conflicts
    }
    places = Distinct(list(map(str, range(len(setups)))), index)
    needs = Distinct(["yes", ""], is_absolute.astype(np.intp))
    everything = slice(None)
    combinations, own = _combined(
        places.take(everything), needs.take(everything), *_system_columns(columns)
    )
    systems, assumed = [], dict[str, list[str]]()
    for place, is_needed, *cells in combinations:
        spelling, _, passband = setups[int(place)]
        stated = {
            _named(each) for each in (*cells, *in_header) if is_needed and not is_missing(each)
        }
        if len(stated) > 1:
            raise InputError(f"its {spelling} is AB in one column and Vega in another; correct one")
        band = band_of(passband)
        keys = (band, "uvot" if band.startswith("uvot") else band, OTHERS)
        system = AB if not is_needed else min(stated, default="")
        system = system or next((remarks.systems[k] for k in keys if k in remarks.systems), "")
        usual = FILTERS[passband].system if isinstance(passband, str) and spelling != "Z" else None
        if not system and options.system:
            # Nobody who says Vega of a table with griz and JHK means it of griz.
            system = AB if usual == AB else _named(options.system)
            assumed.setdefault(system, []).append(spelling or str(passband))
        if not system and (remarks.unclear or not usual or _SNCOSMOS.fullmatch(spelling)):
            cause = f"the remark {remarks.unclear[:150]!r} is not understood"
            raise InputError(
                f"{spelling or passband} magnitudes need a system, as "
                f"{cause if remarks.unclear else 'AB and Vega are both common'}; add --system AB "
                "or --system Vega, or a column system"
            )
        systems.append(system or usual)
    if options.system and _named(options.system) == VEGA and AB in assumed:
        columns.notes.append(
            f"{listed(assumed[AB])} stay AB, as usual; a column system can say Vega"
        )
    return np.array(systems, object)[own]
