"""The columns of HEASARC's Fermi-GBM burst catalogue, `fermigbrst`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Each, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.checks import is_poor_fit
from grbz_infer.bursts.fields import PEAK_SPECTRUM, SPECTRUM
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.names import bare_name, name_kind
from grbz_infer.errors import InputError
from grbz_infer.readers.publishers.publisher import OWN
from grbz_infer.readers.publishers.spectral_choice import FitColumns, add_fits
from grbz_infer.readers.tables.headers import parse_header
from grbz_infer.readers.tables.meaning import describe
from grbz_infer.readers.tables.reading import FIT, Reading
from grbz_infer.readers.tables.table import RawColumn, RawTable

# HEASARC's prefix for an interval, and ours; its column for the brightness, and our field.
_INTERVALS = {"flnc": ("", "ergflnc", "fluence"), "pflx": ("peak_", "ergflux", "peak_flux")}
_PARAMETERS = {
    "band": {"alpha": "alpha", "beta": "beta", "epeak": "epeak"},
    "comp": {"index": "alpha", "epeak": "epeak"},
}
_NAMES_SEEN = 100
_BEST_MODEL = "bestfittingmodel"

NUMERIC_KEYS = frozenset(
    f"{interval}{fit}{column}"
    for interval, (_, brightness, _) in _INTERVALS.items()
    for fit, parameters in _PARAMETERS.items()
    for column in (
        *(name + suffix for name in parameters for suffix in ("", "poserr", "negerr")),
        brightness,
        brightness + "error",
    )
)
KEYS = NUMERIC_KEYS | {interval + _BEST_MODEL for interval in _INTERVALS}


def take_fits(table: RawTable) -> dict[str, RawColumn]:
    """The columns of the catalogue's fits, by key, which the general reader is to leave alone.

    Choosing one parameter of a fit chooses that whole fit, and passes over the other.
    """
    columns: dict[str, RawColumn] = {}
    passed_over: tuple[str, ...] = ()
    for column in table.columns:
        key = parse_header(column.header).key
        if key.startswith(tuple(_INTERVALS)) and key[4:]:
            column.published = FIT if key in NUMERIC_KEYS else OWN
        own_fields = SPECTRUM if key.startswith("flnc") else PEAK_SPECTRUM
        if key in NUMERIC_KEYS and not column.chosen.keys().isdisjoint(own_fields):
            passed_over += (key[:4] + ("comp" if "band" in key else "band"),)
            column.chosen = {}
        if key in KEYS and not column.chosen and columns.setdefault(key, column) is not column:
            raise InputError(f"more than one column is called {column.header!r}; remove one")
    for column in table.columns if columns else ():
        if "batse" in column.header.lower():  # the same figures in another band
            column.published = OWN
    chosen = {field for column in table.columns for field in column.chosen}
    overruled = tuple(key for _, key, field in _INTERVALS.values() if field in chosen)
    return {
        key: column
        for key, column in columns.items()
        if not key.startswith(passed_over) and not key.removesuffix("error").endswith(overruled)
    }


def add_fits_to(reading: Reading, columns: Mapping[str, RawColumn]) -> None:
    """Add the spectral fits, and the fluence and peak flux that go with each."""
    bursts = reading.bursts
    kinds = {name_kind(bare_name(name)) for name in bursts.names[:_NAMES_SEEN].tolist()}
    if columns or kinds == {"fermi"}:
        bursts.values[marks.INSTRUMENT] = np.full(len(bursts), CODE_OF["gbm"], np.float32)
    for interval, (prefix, brightness_key, brightness) in _INTERVALS.items():
        has_fit = any(key.startswith(interval) for key in columns.keys() & NUMERIC_KEYS)
        ours = [reading.meanings[prefix + n] for n in SPECTRUM if prefix + n in reading.meanings]
        peak = reading.meanings.get(prefix + "epeak")
        theirs = [c for key, c in columns.items() if key[:4] + key[8:] == interval + "epeak"]
        if ours and theirs and not (peak and peak.column.chosen):
            reading.problems.append(
                f"columns {ours[-1].column.header!r} and {theirs[0].header!r} could both be of "
                f"the spectrum; add {ours[-1].option(field='' if peak else 'ignore')}"
                + f" or {ours[-1].option(field='ignore')}"
                * bool(peak)
            )
        if not has_fit or peak:
            continue
        has_tail = _best_has_tail(columns.get(interval + _BEST_MODEL), len(bursts))
        plain = {
            n: bursts.values[n] for n in (brightness, f"{brightness}_err") if n in bursts.values
        }
        fits = {}
        for fit, parameters in _PARAMETERS.items():
            own = {
                key.removeprefix(interval + fit): column
                for key, column in columns.items()
                if key.startswith(interval + fit)
            }
            values = _read_shape(own, parameters, prefix, reading)
            held_fixed = values.get(prefix + "epeak_err", np.nan) == 0
            values[marks.HELD_FIXED[prefix]] = np.broadcast_to(held_fixed, len(bursts)).astype(
                np.float32
            )
            for key, field in ((brightness_key, brightness), (brightness_key + "error", None)):
                if key in own:
                    name = field or f"{brightness}_err"
                    values[name] = _numbers(reading, own[key], name, field is None)
            _fall_back(values, plain, brightness, False)
            fits[fit] = values
        add_fits(bursts, prefix, fits["band"], fits["comp"], has_tail)
        _fall_back(bursts.values, plain, brightness, is_poor_fit(bursts.values, prefix))


def _numbers(reading: Reading, column: RawColumn, field: str, is_fit: bool = True) -> NDArray[Any]:
    try:
        return reading.numbers(describe(column, field), is_fit)
    except InputError as error:
        reading.problems.append(f"column {column.header!r} {error}")
        return np.full(reading.table.rows, np.nan)


def _best_has_tail(column: RawColumn | None, rows: int) -> Mask:
    """Where the best model has a high-energy tail."""
    if column is None:
        return np.zeros(rows, bool)
    cells = column.fetch()
    is_text = type(cells) is np.ndarray and cells.dtype.kind in "US"
    texts: NDArray[Any] = (
        np.asarray(cells) if is_text else np.array([t[:20] for t in column.texts()])
    )
    spellings = [case(m) for m in ("band", "sbpl") for case in (str.lower, str.upper, str.title)]
    needles = np.array(spellings).astype(texts.dtype.kind)
    found: Mask = np.any([np.strings.find(texts, needle) >= 0 for needle in needles], axis=0)
    return found


def _read_shape(
    own: Mapping[str, RawColumn], parameters: Mapping[str, str], prefix: str, reading: Reading
) -> FitColumns:
    values = {}
    for key, parameter in parameters.items():
        if key not in own:
            continue
        field = prefix + parameter
        values[field] = _numbers(reading, own[key], field)
        sides = [own[key + side] for side in ("poserr", "negerr") if key + side in own]
        if errors := [abs(_numbers(reading, side, f"{field}_err")) for side in sides]:
            values[f"{field}_err"] = (errors[0] + errors[-1]) / 2
    return values


def _fall_back(values: FitColumns, plain: FitColumns, field: str, is_poor: Each) -> None:
    """Keep the catalogue's own, coarser fluence where a fit has none, or is poor."""
    if field not in plain:
        return
    nothing, error = np.float32(np.nan), f"{field}_err"
    fitted, fitted_error = values.get(field, nothing), values.get(error, nothing)
    use_plain = np.isnan(fitted) | (is_poor & ~np.isnan(plain[field]))
    values[field] = np.where(use_plain, plain[field], fitted)
    use_plain_error = use_plain | np.isnan(fitted_error)
    values[error] = np.where(use_plain_error, plain.get(error, nothing), fitted_error)
