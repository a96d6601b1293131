"""Bringing durations, fluences and peak fluxes to the conventions that a model was trained in."""

from itertools import chain
from math import log, nan

import numpy as np

from grbz_infer.arrays import Each, Floats, Indices, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.checks import is_poor_fit, measured_shape
from grbz_infer.bursts.fields import (
    BRIGHTNESS,
    DEFAULT_BAND,
    DEFAULT_WINDOW,
    UVOT_LIMITS,
    UVOT_MAGNITUDES,
)
from grbz_infer.bursts.measurements import Measurements, Values, energy_band, has_any, peak_window
from grbz_infer.physics.elementwise import any_of, given, or_else, where
from grbz_infer.physics.spectra import Spectrum, energy_flux, photon_flux

TYPICAL_SPECTRUM = Spectrum(alpha=-1.0, beta=-2.3, epeak=180.0)
"""Stands in for a burst that has no usable fit."""

# Medians over the long bursts of Tsvetkova et al. 2017; a test recomputes both.
T90_OVER_TOTAL_DURATION = 0.79
PEAK_64MS_OVER_1024MS = 1.57
# Medians of the catalogues' values over those of even-numbered circulars, for long bursts; a test
# recomputes all three.
T90_OVER_DURATION_BY_EYE = 0.99
BAT_FLUX_PER_COUNT_RATE = 8.0e-4
GBM_OVER_GLOWBUG_FLUENCE = 2.2

NINETY_PERCENT = 1.645
"""The sigmas in an error at 90%, which is how Swift's teams give theirs."""

_WINDOW_EXPONENT = log(PEAK_64MS_OVER_1024MS) / log(1.024 / 0.064)
_SAME_WINDOW = 0.03  # teams write "1 s" for 1.024 s
_SAME_EDGE = 1e-6
_CONVENTIONS = frozenset(
    ("emin", "emax", "peak_window", *marks.OWN_WINDOW.values(), *chain(*marks.OWN_BAND.values()))
)
_PARTIAL_VIEW = 0.1
_BAT_MEAN_ENERGY = 55.0  # keV; the middle of BAT's band in logarithm, weighted by its response


def _window_factor(values: Values, flux: str) -> Each:
    """What a peak flux must be multiplied by to be on the 1.024 s timescale."""
    ratio = peak_window(values, flux) / DEFAULT_WINDOW
    return abs(ratio) ** (_WINDOW_EXPONENT * (abs(ratio - 1) > _SAME_WINDOW))


def conversion_spectrum(values: Values, prefix: str, reach: float) -> Spectrum:
    """The best spectrum for moving a flux to a band that ends at `reach` keV.

    That is the fit named by the prefix, else the burst's other fit, else a typical one. A poor fit
    still describes the band that it was fitted in, so it serves there, but is never extrapolated.
    """
    covers = energy_band(values)[1] >= reach
    chosen = TYPICAL_SPECTRUM
    for candidate in ("" if prefix else "peak_", prefix):
        alpha, beta, epeak = map(np.asarray, measured_shape(values, candidate))
        alpha = np.where(given(epeak), or_else(alpha, TYPICAL_SPECTRUM.alpha), alpha)
        is_defined = (alpha < 10) & ~(given(epeak) & ((alpha <= -2) | (beta >= alpha)))
        trusted = np.logical_not(is_poor_fit(values, candidate))
        usable = is_defined & ~(epeak < 1) & (trusted | covers)
        own = (alpha, beta, epeak)
        chosen = Spectrum(*(np.where(usable, *pair) for pair in zip(own, chosen, strict=True)))
    return chosen


def convert_brightness(values: Values, band: tuple[float, float]) -> tuple[dict[str, Each], Each]:
    """The fluence and peak fluxes in `band` and on 1.024 s, and which bursts that changed."""
    brightness: dict[str, Each] = {}
    converted: Each = False
    if band == DEFAULT_BAND and _CONVENTIONS.isdisjoint(values):
        return {name: values[name] for name in BRIGHTNESS if name in values}, converted
    for name in BRIGHTNESS:
        if name not in values:
            continue
        value = values[name]
        if name != "fluence" and ("peak_window" in values or marks.OWN_WINDOW[name] in values):
            factor = _window_factor(values, name)
            converted, value = converted | ((factor != 1) & given(value)), value * factor
        emin, emax = energy_band(values, name)
        other_band = (abs(emin / band[0] - 1) > _SAME_EDGE) | (abs(emax / band[1] - 1) > _SAME_EDGE)
        if any_of(other_band) and any_of(rows := other_band & given(value)):
            converted, value = converted | rows, value * _band_factor(values, name, band, rows)
        brightness[name] = value
    return brightness, converted


def saw_only_part(rows: Measurements, burst: Indices, counted: Mask) -> Mask:
    """Which of the counted rows have under a tenth of the fluence of another of their burst's."""
    is_compared = counted & (np.bincount(burst, counted)[burst] > 1)
    fluence = np.full(len(rows), nan)
    with np.errstate(all="ignore"):
        converted = convert_brightness(rows.take(is_compared).values, DEFAULT_BAND)[0]
    fluence[is_compared] = converted.get("fluence", nan)
    brightest = np.zeros(burst.max(initial=0) + 1)
    np.fmax.at(brightest, burst, fluence)
    return np.asarray(fluence < _PARTIAL_VIEW * brightest[burst])


def bat_power_law_index(alpha: Each, epeak: Each) -> Each:
    """The plain power law that BAT would fit: a curved spectrum's slope in mid-band."""
    is_curved = (epeak > 0) & (alpha > -2)
    slope = alpha - (2 + alpha) * _BAT_MEAN_ENERGY / where(is_curved, epeak, 1.0)
    return where(is_curved, where(slope < -3, -3.0, slope), alpha)


def uvot_detected(values: Values) -> Each:
    """1 if UVOT saw the afterglow in any filter, 0 if it has only limits, NaN if it has none."""
    stated = or_else(
        values.get("uvot_detected", nan), where(has_any(values, UVOT_LIMITS), 0.0, nan)
    )
    return where(has_any(values, UVOT_MAGNITUDES) | (stated > 0), 1.0, stated)


def _band_factor(values: Values, name: str, band: tuple[float, float], rows: Each) -> Each:
    spectrum = conversion_spectrum(values, "" if name == "fluence" else "peak_", band[1])
    *columns, rows = np.broadcast_arrays(*spectrum, *energy_band(values, name), rows)
    alpha, beta, epeak, emin, emax = (column[rows] for column in columns)
    flux = photon_flux if name == "peak_photon_flux" else energy_flux
    lows = np.stack([np.full_like(emin, band[0]), emin])
    highs = np.stack([np.full_like(emax, band[1]), emax])
    wanted, measured = flux(Spectrum(alpha, beta, epeak), lows, highs)
    factor: Floats = np.ones(rows.shape)
    with np.errstate(all="ignore"):
        # No real spectrum needs more; a mistyped one must not give zero or infinity.
        factor[rows] = np.clip(np.nan_to_num(wanted / measured, nan=1.0), 1e-6, 1e6)
    return factor if factor.ndim else float(factor)
