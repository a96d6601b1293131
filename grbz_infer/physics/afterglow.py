"""An afterglow's spectrum, and its magnitude in a filter. Wavelengths are in angstrom."""

import numpy as np

from grbz_infer.arrays import Each, Floats

LYMAN_LIMIT = 911.75
LYMAN_ALPHA = 1215.67
PIVOT = 6500.0
"""The observed wavelength at which an afterglow's brightness is quoted."""

_WING_CROSS_SECTION = 4.26e-20  # cm2 angstrom2: e2 f Gamma lambda^4 / (4 pi m c^3), for Lyman alpha


def power_law(wavelength: Each, slope: Each) -> Each:
    """F_nu proportional to nu^-slope, and 1 at the observed `PIVOT`."""
    return (wavelength / PIVOT) ** slope


def transmitted(extinction: Each) -> Each:
    """The share of light that is left after an extinction in magnitudes."""
    return 10 ** (-0.4 * extinction)


def host_hydrogen(rest_wavelength: Floats, column: float) -> Floats:
    """The share of light that passes the host's neutral hydrogen, of a column in cm^-2.

    It is none below the Lyman limit, and Lyman alpha has Lorentzian damping wings.
    """
    offset = np.maximum(abs(rest_wavelength - LYMAN_ALPHA), 1e-3)
    wings = np.exp(-column * _WING_CROSS_SECTION / offset**2)
    return np.where(rest_wavelength < LYMAN_LIMIT, 0.0, wings)


def magnitude(flux: Each) -> Each:
    """The magnitude of a flux density, relative to that of 1."""
    return -2.5 * np.log10(flux)


def band_flux(flux: Floats, response: Floats) -> Each:
    """The mean F_nu that a photon counter sees (Fukugita et al. 1996, equation 7).

    The last axis of both is even in ln(wavelength).
    """
    return (flux * response).sum(axis=-1) / response.sum(axis=-1)
