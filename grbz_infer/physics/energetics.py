"""Rest-frame quantities of a burst at a known redshift."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.arrays import Floats
from grbz_infer.physics.cosmology import luminosity_distance
from grbz_infer.physics.spectra import Spectrum, energy_flux

BOLOMETRIC = (1.0, 10_000.0)
"""The usual rest-frame band of Eiso and Liso, in keV."""


def rest_frame_epeak(epeak: ArrayLike, z: ArrayLike) -> Floats:
    """E_i,p = Epeak (1 + z), in the unit of `epeak`."""
    return np.asarray(np.multiply(epeak, np.add(1.0, z)))


def k_correction(
    spectrum: Spectrum,
    z: ArrayLike,
    measured_band: tuple[ArrayLike, ArrayLike],
    rest_band: tuple[ArrayLike, ArrayLike] = BOLOMETRIC,
) -> Floats:
    """The energy in a rest-frame band over that in the measured one (Bloom et al. 2001); keV."""
    low, high = (np.divide(edge, np.add(1.0, z)) for edge in rest_band)
    return energy_flux(spectrum, low, high) / energy_flux(spectrum, *measured_band)


def isotropic_energy(fluence: ArrayLike, z: ArrayLike, cosmology: Any = None) -> Floats:
    """Equation 4: Eiso = 4 pi d_L^2 S / (1 + z), in erg, from a fluence in erg/cm2."""
    return np.asarray(isotropic_luminosity(fluence, z, cosmology) / np.add(1.0, z))


def isotropic_luminosity(flux: ArrayLike, z: ArrayLike, cosmology: Any = None) -> Floats:
    """Equation 6: Liso = 4 pi d_L^2 P, in erg/s, from a flux in erg/cm2/s."""
    return np.asarray(4 * np.pi * luminosity_distance(z, cosmology) ** 2 * np.asarray(flux))
