"""The likelihood of limits and other faint fluxes, when the model's flux is itself uncertain.

In units of each one's error, let the model give x and the measurement y, which is 0 for a limit.
The models of all such filters are taken to rise and fall together, by a lognormal factor a. Then

    chi^2 = sum (a x - y)^2 = (a X - Y)^2 - Y^2 + sum y^2,  where X^2 = sum x^2 and XY = sum x y,

so the mean of exp(-chi^2 / 2) over a is one table in X, Y and the spread of a.
"""

from functools import cache
from math import log

import numpy as np

from grbz_infer.arrays import Floats, Singles

PER_MAG = log(10) / 2.5

_LOG_X = np.linspace(-10, 10, 1024)
_LOG_SPREADS = np.linspace(log(0.02), log(3), 41)  # of ln a
_Y = np.linspace(-3, 6, 46)
_LEAST = 1e-13  # what rounding leaves of the table
_REACH = np.float32(24)  # of ln x^2, beyond which the table is level


@cache
def _table(has_fluxes: bool) -> Singles:
    """The logarithm of the mean of exp(-(aX - Y)^2 / 2), as (Y, spreads, X)."""
    at_once = np.exp(-0.5 * (np.exp(_LOG_X) - (_Y if has_fluxes else np.zeros(1))[:, None]) ** 2)
    mirrored = np.hstack([at_once, at_once[:, ::-1]])  # so that neither end wraps round
    frequency = 2 * np.pi * np.fft.rfftfreq(mirrored.shape[1], _LOG_X[1] - _LOG_X[0])
    blur = np.exp(-0.5 * (np.exp(_LOG_SPREADS)[:, None] * frequency) ** 2)
    means = np.fft.irfft(np.fft.rfft(mirrored)[:, None] * blur)[..., : len(_LOG_X)]
    return np.log(np.maximum(means, _LEAST)).astype(np.float32)


def _nearest(values: Singles, grid: Floats) -> np.ndarray:
    step = float(grid[1] - grid[0])
    position = values * (1 / step) + (0.5 - float(grid[0]) / step)
    return np.clip(position, 0, len(grid) - 1, out=position).astype(np.int32)


def log_faint(
    depth: Singles,
    variance: Singles,
    stretch: Singles,
    sigmas: Singles,
    counts: Singles | None = None,
) -> Singles:
    """(..., choices, kinds of dust): the log-likelihood of some faint fluxes together.

    `depth` is (..., filters, kinds of dust): the magnitude of each one's error, less the model's.
    `variance` is the model's, and `sigmas` is y, both (..., 1, filters). `stretch` multiplies
    the variance for each kind of dust. `counts` is (choices, filters), and 0 for those that a
    choice leaves out; by default there is one choice, with them all.
    """
    counts = np.ones((1, depth.shape[-2]), np.float32) if counts is None else counts
    squares = np.exp(np.clip(depth * (2 * PER_MAG), -_REACH, _REACH))
    total = counts @ squares + 1e-20
    spread = (counts * variance) @ squares / total * stretch + 1e-6
    cell = _nearest(0.5 * np.log(spread) + log(PER_MAG), _LOG_SPREADS) * len(_LOG_X)
    cell += _nearest(0.5 * np.log(total), _LOG_X)
    if not sigmas.any():
        return np.asarray(_table(False).take(cell))
    along = (counts * sigmas) @ np.sqrt(squares) / np.sqrt(total)
    cell += _nearest(along, _Y) * (len(_LOG_SPREADS) * len(_LOG_X))
    across = (counts * sigmas**2).sum(axis=-1, keepdims=True) - along**2
    return np.asarray(_table(True).take(cell) - 0.5 * across)
