"""From counts of bursts to comoving rates, and the star formation to set beside them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.arrays import Floats
from grbz_infer.physics.cosmology import CM_PER_MPC, FlatCosmology, luminosity_distance

_SHELLS = 200


def star_formation_rate(z: ArrayLike) -> Floats:
    """Madau and Dickinson's fit to the cosmic history, in solar masses per year and Mpc^3."""
    stretch = np.add(1.0, z)
    return np.asarray(0.015 * stretch**2.7 / (1 + (stretch / 2.9) ** 5.6))


def comoving_volume(z: ArrayLike, cosmology: Any = None) -> Floats:
    """Of the whole sky out to z, in Gpc^3."""
    if cosmology is not None and not isinstance(cosmology, FlatCosmology):
        return np.asarray(cosmology.comoving_volume(z).to_value("Gpc3"))
    distance = luminosity_distance(z, cosmology) / np.add(1.0, z) / (1e3 * CM_PER_MPC)
    return np.asarray(4 / 3 * np.pi * distance**3)


def bursts_per_year(
    z_edges: ArrayLike, cosmology: Any = None, rate: Callable[[Floats], Floats] = np.ones_like
) -> Floats:
    """The integral of rate(z) dV / (1 + z) over each bin, for a rate per Gpc^3 and year."""
    edges = np.log1p(z_edges)
    z = np.expm1(np.linspace(edges[:-1], edges[1:], _SHELLS + 1))
    middle = (z[1:] + z[:-1]) / 2
    shells = np.diff(comoving_volume(z, cosmology), axis=0)
    return np.asarray(np.sum(rate(middle) * shells / (1 + middle), axis=0))
