"""Distances in a flat universe of matter and a cosmological constant."""

from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.arrays import Floats
from grbz_infer.errors import InputError
from grbz_infer.physics.quadrature import gauss_legendre

# Exact by the SI and IAU 2015 definitions. Importing astropy's would double a command's run time.
SPEED_OF_LIGHT_KM_S = 299_792.458
CM_PER_MPC = 1e6 * 648_000 / np.pi * 1.495978707e13


@dataclass(frozen=True)
class FlatCosmology:
    """The paper's cosmology by default: Planck's H0 in km/s/Mpc, and Omega_Lambda = 0.685."""

    h0: float = 67.3
    omega_m: float = 0.315

    def __post_init__(self) -> None:
        if not (isfinite(self.h0) and self.h0 > 1):
            raise InputError(f"H0 is in km/s/Mpc, such as 67.3, and cannot be {self.h0:g}")
        if not 0 <= self.omega_m <= 1:
            raise InputError(f"Omega_m must be between 0 and 1, not {self.omega_m:g}")

    def __str__(self) -> str:
        return f"flat LCDM, H0={self.h0:g}, Omega_m={self.omega_m:g}"


def luminosity_distance(z: ArrayLike, cosmology: Any = None) -> Floats:
    """Equation 5, in cm. `cosmology` is a `FlatCosmology` or any astropy cosmology."""
    z = np.asarray(z, dtype=np.float64)
    cosmology = FlatCosmology() if cosmology is None else cosmology
    if not isinstance(cosmology, FlatCosmology):
        return np.asarray(cosmology.luminosity_distance(z).to_value("cm"))
    # The integral of dz / E(z), by Gauss-Legendre quadrature in ln(1+z).
    nodes, weights = gauss_legendre()
    span = np.log1p(z)
    stretch = np.exp(span[..., None] * nodes)
    expansion = np.sqrt(cosmology.omega_m * stretch**3 + 1 - cosmology.omega_m)
    integral: Floats = span * np.einsum("...k,k->...", stretch / expansion, weights)
    return np.asarray((1 + z) * integral * SPEED_OF_LIGHT_KM_S / cosmology.h0 * CM_PER_MPC)
