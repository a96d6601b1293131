"""Photon spectra of bursts, and their integrals over an energy band.

Energies are in keV. Spectra have unit amplitude at the 100 keV pivot; multiply by a fit's amplitude
in ph/cm2/s/keV for physical units. NaN for `beta` means a Comptonized spectrum, and NaN for `epeak`
a plain power law. A spectrum that is not defined gives NaN: one with alpha <= -2, for which Epeak
is no peak and the cutoff would grow, or with beta >= alpha, for which the break is not positive.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.arrays import Floats
from grbz_infer.physics.quadrature import gauss_legendre

PIVOT = 100.0
ERG_PER_KEV = 1.602176634e-9  # exact, by the SI definition of the electronvolt

_NEGLIGIBLE_E_FOLDS = 30.0


class Spectrum(NamedTuple):
    """The shape parameters of one spectrum or of many."""

    alpha: ArrayLike
    beta: ArrayLike
    epeak: ArrayLike


def comptonized(energy: ArrayLike, alpha: ArrayLike, epeak: ArrayLike) -> Floats:
    """N(E) = (E/100 keV)^alpha exp(-(2 + alpha) E / Epeak): equation 2."""
    energy, alpha, epeak = _floats(energy, alpha, epeak)
    with np.errstate(all="ignore"):
        photons = np.exp(alpha * np.log(energy / PIVOT) - (2 + alpha) * energy / epeak)
    return np.where((alpha > -2) & (epeak > 0), photons, np.nan)


def break_energy(alpha: Floats, beta: Floats, epeak: Floats) -> Floats:
    """Eb = Epeak (alpha - beta) / (2 + alpha), where the Band function turns into a power law."""
    with np.errstate(all="ignore"):
        return np.where((alpha > -2) & (beta < alpha), epeak * (alpha - beta) / (2 + alpha), np.nan)


def band(energy: ArrayLike, alpha: ArrayLike, beta: ArrayLike, epeak: ArrayLike) -> Floats:
    """Equation 1 (Band et al. 1993): Comptonized below Eb, and continued as E^beta above it."""
    energy, alpha, beta, epeak = _floats(energy, alpha, beta, epeak)
    knee = break_energy(alpha, beta, epeak)
    with np.errstate(all="ignore"):
        tail = comptonized(knee, alpha, epeak) * (energy / knee) ** beta
    return np.where(energy < knee, comptonized(energy, alpha, epeak), tail)


def photon_flux(spectrum: Spectrum, emin: ArrayLike, emax: ArrayLike) -> Floats:
    """The integral of N(E) dE from emin to emax: ph/cm2/s for each unit of amplitude."""
    return _moment(0, spectrum, emin, emax)


def energy_flux(spectrum: Spectrum, emin: ArrayLike, emax: ArrayLike) -> Floats:
    """The integral of E N(E) dE from emin to emax: erg/cm2/s for each unit of amplitude."""
    return ERG_PER_KEV * _moment(1, spectrum, emin, emax)


def _floats(*arrays: ArrayLike) -> tuple[Floats, ...]:
    return tuple(np.asarray(array, dtype=np.float64) for array in arrays)


def _moment(order: int, spectrum: Spectrum, emin: ArrayLike, emax: ArrayLike) -> Floats:
    """The integral of E^order N(E) dE."""
    alpha, beta, epeak, low, high = np.broadcast_arrays(*_floats(*spectrum, emin, emax))
    with np.errstate(all="ignore"):
        has_tail = ~np.isnan(beta)
        knee = np.where(has_tail, break_energy(alpha, beta, epeak), np.inf)
        join = np.clip(knee, low, high)
        curved = _cutoff_moment(order, alpha, epeak, low, join)
        tail = band(join, alpha, beta, epeak) * _power_law_moment(order, beta, join, high)
        plain = (low / PIVOT) ** alpha * _power_law_moment(order, alpha, low, high)
        total = np.where(np.isnan(epeak), plain, curved + np.where(has_tail, tail, 0.0))
    return np.where((low > 0) & (high >= low), total, np.nan)


def _power_law_moment(order: int, index: Floats, low: Floats, high: Floats) -> Floats:
    """The integral of E^order (E/low)^index dE, accurate where it turns into a logarithm."""
    span = np.log(high / low)
    exponent = (index + order + 1) * span
    moment: Floats = low ** (order + 1) * span
    return moment * np.where(exponent == 0, 1.0, np.expm1(exponent) / exponent)


def _cutoff_moment(order: int, alpha: Floats, epeak: Floats, low: Floats, high: Floats) -> Floats:
    """The Comptonized integral, by Gauss-Legendre quadrature in ln E."""
    e_folding = np.where((alpha > -2) & (epeak > 0), epeak / (2 + alpha), np.nan)
    slope = alpha + order + 1
    # Spend the nodes only where the integrand is not negligible.
    high = np.minimum(high, np.maximum(low, 2 * epeak) + _NEGLIGIBLE_E_FOLDS * e_folding)
    rise = (_NEGLIGIBLE_E_FOLDS + slope) / np.maximum(slope, 0.1)
    start = np.maximum(np.log(low / PIVOT), np.log(np.minimum(high, epeak) / PIVOT) - rise)
    span = np.log(high / PIVOT) - start
    nodes, weights = gauss_legendre()
    log_energy = start[..., None] + span[..., None] * nodes
    exponent = slope[..., None] * log_energy - np.exp(log_energy) * (PIVOT / e_folding)[..., None]
    # einsum sums each row in one order, where BLAS would depend on the number of rows.
    total: Floats = np.einsum("...k,k->...", np.exp(exponent), weights)
    return np.asarray(PIVOT ** (order + 1) * span * total)
