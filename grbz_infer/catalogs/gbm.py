"""The columns of HEASARC's Fermi-GBM burst catalogue, `fermigbrst`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts import Bursts, is_poor_fit
from grbz_infer.catalogs.fits_choice import FitColumns, add_fits
from grbz_infer.catalogs.reading import Reading
from grbz_infer.catalogs.table import RawColumn
from grbz_infer.elementwise import Mask

PLAIN_FIELDS = {"flux1024": "peak_photon_flux", "flux1024error": "peak_photon_flux_err"}
"""Columns that are a field as they stand. `t90` and `fluence` have our own names."""

# HEASARC's prefix for an interval, and ours; its column for the brightness, and our field.
_INTERVALS = {"flnc": ("", "ergflnc", "fluence"), "pflx": ("peak_", "ergflux", "peak_flux")}
_PARAMETERS = {
    "band": {"alpha": "alpha", "beta": "beta", "epeak": "epeak"},
    "comp": {"index": "alpha", "epeak": "epeak"},
}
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


def add_gbm_fits(bursts: Bursts, columns: Mapping[str, RawColumn], reading: Reading) -> None:
    """Add the catalogue's spectral fits, and the fluence and peak flux that go with each.

    `columns` is by header key. A spectrum that the bursts already have is left alone.
    """
    for interval, (prefix, brightness_key, brightness) in _INTERVALS.items():
        has_fit = any(key.startswith(interval) for key in columns.keys() & NUMERIC_KEYS)
        if not has_fit or prefix + "epeak" in bursts.values:
            continue
        best = columns.get(interval + _BEST_MODEL)
        is_power_law, has_tail = _best_model(best, len(bursts))
        fits = {}
        for fit, parameters in _PARAMETERS.items():
            own = {
                key.removeprefix(interval + fit): column
                for key, column in columns.items()
                if key.startswith(interval + fit)
            }
            values = _read_shape(own, parameters, prefix, reading)
            held_fixed = values.get(prefix + "epeak_err", np.nan) == 0
            values[prefix + "distrusted"] = (is_power_law | held_fixed).astype(np.float32)
            for key, field in ((brightness_key, brightness), (brightness_key + "error", None)):
                if key in own:
                    name = field or f"{brightness}_err"
                    values[name] = reading.numbers(own[key], name, is_fit=field is None)
            _fall_back_on_plain_column(values, bursts, brightness, prefix)
            fits[fit] = values
        add_fits(bursts, prefix, fits["band"], fits["comp"], has_tail)


def _best_model(column: RawColumn | None, rows: int) -> tuple[Mask, Mask]:
    """Where the best model is a plain power law, and where it has a high-energy tail."""
    if column is None:
        return np.zeros(rows, bool), np.zeros(rows, bool)
    cells = column.fetch()
    is_text = type(cells) is np.ndarray and cells.dtype.kind in "US"
    texts: NDArray[Any] = (
        np.asarray(cells) if is_text else np.array([t[:20] for t in column.texts()])
    )

    def is_model(*models: str) -> Mask:
        spellings = [case(model) for model in models for case in (str.lower, str.upper, str.title)]
        needles = np.array(spellings).astype(texts.dtype.kind)
        found: Mask = np.any([np.strings.find(texts, needle) >= 0 for needle in needles], axis=0)
        return found

    return is_model("plaw"), is_model("band", "sbpl")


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


def _fall_back_on_plain_column(values: FitColumns, bursts: Bursts, field: str, prefix: str) -> None:
    """Keep the catalogue's own, coarser fluence where a fit has none, or is poor."""
    if field not in bursts.values:
        return
    plain, fitted = bursts.values[field], values.get(field, np.float32(np.nan))
    use_plain = np.isnan(fitted) | (is_poor_fit(values, prefix) & ~np.isnan(plain))
    values[field] = np.where(use_plain, plain, fitted)
    error = f"{field}_err"
    plain_error = bursts.values.get(error, np.float32(np.nan))
    fitted_error = values.get(error, np.float32(np.nan))
    values[error] = np.where(use_plain | np.isnan(fitted_error), plain_error, fitted_error)
