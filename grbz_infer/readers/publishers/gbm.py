"""The columns of HEASARC's Fermi-GBM burst catalogue, `fermigbrst`."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.checks import is_poor_fit
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.names import bare_name, name_kind
from grbz_infer.physics.elementwise import Each, Mask
from grbz_infer.readers.publishers.spectral_choice import FitColumns, add_fits
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import RawColumn

PLAIN_FIELDS = {"flux1024": "peak_photon_flux", "flux1024error": "peak_photon_flux_err"}
"""Columns that are a field as they stand. `t90` and `fluence` have our own names."""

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


def is_catalogue(keys: Collection[str], names: NDArray[np.str_]) -> bool:
    """Whether a table is an export of the catalogue: it has GBM's fits, or Fermi's names."""
    is_fermis = [name_kind(bare_name(name)) == "fermi" for name in names[:_NAMES_SEEN].tolist()]
    return not KEYS.isdisjoint(keys) or (bool(is_fermis) and all(is_fermis))


def add_gbm_fits(bursts: Measurements, columns: Mapping[str, RawColumn], reading: Reading) -> None:
    """Add the catalogue's spectral fits, and the fluence and peak flux that go with each.

    `columns` is by header key. A spectrum that the bursts already have is left alone.
    """
    for interval, (prefix, brightness_key, brightness) in _INTERVALS.items():
        has_fit = any(key.startswith(interval) for key in columns.keys() & NUMERIC_KEYS)
        if not has_fit or prefix + "epeak" in bursts.values:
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
            values[prefix + "distrusted"] = np.broadcast_to(held_fixed, len(bursts)).astype(
                np.float32
            )
            for key, field in ((brightness_key, brightness), (brightness_key + "error", None)):
                if key in own:
                    name = field or f"{brightness}_err"
                    values[name] = reading.numbers(own[key], name, is_fit=field is None)
            _fall_back(values, plain, brightness, False)
            fits[fit] = values
        add_fits(bursts, prefix, fits["band"], fits["comp"], has_tail)
        _fall_back(bursts.values, plain, brightness, is_poor_fit(bursts.values, prefix))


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
        values[field] = reading.numbers(own[key], field, is_fit=True)
        sides = [own[key + side] for side in ("poserr", "negerr") if key + side in own]
        if errors := [abs(reading.numbers(side, f"{field}_err", is_fit=True)) for side in sides]:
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
