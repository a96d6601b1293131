"""What the X-ray absorbing column says of the redshift, and of the host's dust.

The same gas absorbs less of XRT's or FXT's band from farther away, and gas comes with dust. So a
large column beyond the Galaxy's speaks for a near and dusty burst, and none for a red afterglow
that is distant (Grupe et al. 2007).
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Each, Floats

LOG_COLUMNS = np.linspace(-8, 10, 181)

_UNIT = 1e21  # cm^-2
_SHARE, _FLOOR = 0.2, 0.1  # the least error: the model of the gas, and the Galaxy's own column
_USUAL_ERROR = 0.7  # for a column that has none, as when it is only said to be the Galaxy's


class Absorption(NamedTuple):
    """The true excess is log-logistic, and its tails allow for outliers.

    Logarithms are natural, and of 1e21 cm^-2. The defaults start the fit.
    """

    log_median: float = -1.0
    """At z = 2, without dust."""
    slope: float = -1.0
    """Of that, against ln(1+z)."""
    log_spread: float = -0.5
    per_av: float = 2.0
    """The median rises as 1 + `per_av` A_V."""

    def log_medians(self, log_1pz: Floats, av: Floats) -> Floats:
        """(redshifts, amounts of dust)."""
        clear = self.log_median + self.slope * (log_1pz - np.log(3))
        return np.asarray(clear[:, None] + np.log1p(self.per_av * av))


@lru_cache(maxsize=4)
def _scatter(log_spread: float) -> Floats:
    """The chance of each of `LOG_COLUMNS` as the true column, given each as the median."""
    edges = np.concatenate([[-np.inf], (LOG_COLUMNS[1:] + LOG_COLUMNS[:-1]) / 2, [np.inf]])
    below = np.tanh((edges[:, None] - LOG_COLUMNS) / (2 * np.exp(log_spread))) / 2
    return np.asarray(np.diff(below, axis=0))


def by_median(excess: Each, error: Each, fitted: Absorption) -> Floats:
    """The log-likelihood of each measured column, for each of `LOG_COLUMNS` as the median."""
    measured, stated = (np.asarray(each, float)[..., None] / _UNIT for each in (excess, error))
    true = np.exp(LOG_COLUMNS)
    variance = np.where(stated > 0, stated, _USUAL_ERROR) ** 2 + (_SHARE * true) ** 2 + _FLOOR**2
    given_column = np.exp(-0.5 * (true - measured) ** 2 / variance) / np.sqrt(variance)
    return np.asarray(np.log(given_column @ _scatter(fitted.log_spread) + 1e-30))


def log_column(
    excess: float, error: float, fitted: Absorption, log_1pz: Floats, av: Floats
) -> Floats:
    """(redshifts, amounts of dust): the log-likelihood of one column. Its error may be NaN."""
    medians = fitted.log_medians(log_1pz, av)
    return np.asarray(np.interp(medians, LOG_COLUMNS, by_median(excess, error, fitted)))
