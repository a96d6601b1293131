"""What the X-ray absorbing column says of the redshift.

The same gas absorbs less of XRT's band from farther away, so a large column beyond the Galaxy's
speaks for a low redshift (Grupe et al. 2007). That tells a dusty burst from a distant one.
"""

from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.inference.gridded import CENTRES

_UNIT = 1e21  # cm^-2
_LOG_COLUMNS = np.linspace(-8, 10, 181)
_SHARE, _FLOOR = 0.2, 0.1  # the least error: the model of the gas, and the Galaxy's own column


class Absorption(NamedTuple):
    """The true excess is log-logistic, and its tails allow for outliers.

    Logarithms are natural, and of 1e21 cm^-2. The defaults start the fit.
    """

    log_median: float = 0.0
    """At z = 2."""
    slope: float = -1.0
    """Of that, against ln(1+z)."""
    log_spread: float = -0.5
    log_usual_error: float = 0.0
    """For a column that has none, as when it is only said to be the Galaxy's."""


def column_likelihood(excess: Floats, error: Floats, fitted: Absorption) -> Floats:
    """(bursts, cells of the grid), each up to a factor. An error may be NaN."""
    measured = np.asarray(excess, np.float64)[:, None] / _UNIT
    stated = np.where(error > 0, error / _UNIT, np.exp(fitted.log_usual_error))[:, None]
    true = np.exp(_LOG_COLUMNS)
    variance = stated**2 + (_SHARE * true) ** 2 + _FLOOR**2
    given_column = np.exp(-0.5 * (true - measured) ** 2 / variance) / np.sqrt(variance)
    median = fitted.log_median + fitted.slope * (CENTRES - np.log(3))
    edges = np.concatenate([[-np.inf], (_LOG_COLUMNS[1:] + _LOG_COLUMNS[:-1]) / 2, [np.inf]])
    below = np.tanh((edges[:, None] - median) / (2 * np.exp(fitted.log_spread)))
    return np.asarray(given_column @ np.diff(below, axis=0))


def weigh_columns(masses: Floats, excess: Floats, error: Floats, fitted: Absorption) -> Floats:
    """Each burst's masses on the grid, times the likelihood of its column."""
    product = masses * column_likelihood(excess, error, fitted)
    return np.asarray(product / product.sum(axis=1, keepdims=True))
