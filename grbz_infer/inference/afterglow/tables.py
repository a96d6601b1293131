"""The small tables that stand in for filter curves, dust laws, the IGM and a reddening map."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Indices

MAX_AV = 5.0

_EVEN_AV = 0.2  # steps are even below this, and geometric above it


def amounts_of_dust(count: int) -> Floats:
    """(3, count): values of A_V, and the lower and upper ends of what each stands for."""
    steps = np.linspace(0, np.arcsinh(MAX_AV / _EVEN_AV), 2 * count + 1)
    av = _EVEN_AV * np.sinh(steps)
    return np.array([av[1::2], av[:-1:2], np.append(av[2:-1:2], 100)])


class Tables(NamedTuple):
    """The arrays of `tables.npz`. Nothing in them is fitted to bursts."""

    wavelength: Floats
    """In angstrom, and even in its logarithm. It serves both frames."""
    filters: NDArray[np.str_]
    responses: Floats
    """(filters, wavelengths), for photons."""
    vega_offsets: Floats
    """AB minus Vega, for each filter."""
    vega: Floats
    """Vega's F_nu over that of AB = 0, for a user's own filter."""
    galactic: Floats
    """The Milky Way's extinction for an E(B-V) of 1."""
    nodes: Floats
    """The values of ln(1+z) at which the likelihood is computed."""
    hydrogen: Floats
    """(nodes, rest wavelengths): the share of light that passes the host's gas and the IGM."""
    laws: NDArray[np.str_]
    extinctions: Floats
    """(laws, rest wavelengths), for an A_V of 1."""
    dust_law: Indices
    """The law of each kind of host dust that is summed over."""
    dust_av: Floats
    dust_range: Floats
    """(2, kinds of dust): the range of A_V that each stands for."""
    ebv_map: Floats
    """(declinations from -90, right ascensions from 0), in equal steps."""
    typical_ebv: Floats
    """The mean and spread of E(B-V), for a burst without a position."""

    def ebv_at(self, ra: float, dec: float) -> float:
        """The map's Galactic E(B-V) at a position in degrees."""
        rows, columns = self.ebv_map.shape
        row = min(int((dec + 90) / 180 * rows), rows - 1)
        return float(self.ebv_map[row, int(ra % 360 / 360 * columns) % columns])

    def at(self, nodes: Floats, dust: Floats, dust_law: Indices) -> "Tables":
        """The same on other grids. `dust` is as `amounts_of_dust` gives, with a law for each."""
        position = np.interp(nodes, self.nodes, np.arange(len(self.nodes)))
        below = np.minimum(position.astype(np.intp), len(self.nodes) - 2)
        share = (position - below)[:, None]
        hydrogen = (1 - share) * self.hydrogen[below] + share * self.hydrogen[below + 1]
        return self._replace(
            nodes=nodes, hydrogen=hydrogen, dust_law=dust_law, dust_av=dust[0], dust_range=dust[1:]
        )
