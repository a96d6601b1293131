"""The rule that the spectral integrals and the distances share."""

from functools import cache

import numpy as np

from grbz_infer.arrays import Floats

_NODES = 32


@cache
def gauss_legendre() -> tuple[Floats, Floats]:
    """Nodes and weights on the interval from 0 to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    return (nodes + 1) / 2, weights / 2
