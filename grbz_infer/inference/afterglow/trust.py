"""How far the likelihood is believed: a power of it, and a share of the p(z) that came before."""

from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.inference.afterglow.light_curve import Bands

MAX_POWER = 1.5
LAX_SHARE = 0.1
"""Of p(z), which leaves out the tightest limit, so that no one limit makes a redshift certain."""
QUALITIES = ("constant", "nothing detected", "filters detected", "simultaneous", "without errors")


class Trust(NamedTuple):
    """Log-odds, as a coefficient for each of `QUALITIES`."""

    power: tuple[float, ...] = (0.3, 0, 0, 0, 0)
    """Of the likelihood's power, as a share of `MAX_POWER`."""
    doubt: tuple[float, ...] = (-2.5, 0, 0, 0, 0)
    """Of the chance that the afterglow is nothing like the model."""

    @staticmethod
    def raw() -> "Trust":
        """Plain Bayes: a power of 1, and no doubt."""
        rest = (0.0,) * (len(QUALITIES) - 1)
        return Trust((-float(np.log(MAX_POWER - 1)), *rest), (-30.0, *rest))


def qualities(bands: Bands) -> Floats:
    """The values of `QUALITIES`. Limits enter none, so that an empty one changes nothing."""
    count = max(bands.detections, 1)
    simultaneous, unstated = bands.is_simultaneous.sum() / count, bands.is_unstated.sum() / count
    return np.array([1, not bands.detections, np.log(min(count, 12) / 3), simultaneous, unstated])


def power_and_doubt(quality: Floats, trust: Trust) -> tuple[Floats, Floats]:
    """For one burst's `qualities`, or a row of them for each of many."""
    power, doubt = (1 / (1 + np.exp(-quality @ np.array(each)))[..., None] for each in trust)
    return MAX_POWER * power, doubt


def combine(masses: Floats, log_likelihood: Floats, quality: Floats, trust: Trust) -> Floats:
    """The final masses, along the last axis. `log_likelihood` is `Likelihood.on_grid`'s.

    The earlier masses are mixed in after the product is normalised. A floor under the likelihood
    would instead be weighed against a prior that is tiny at z = 8, and hide such a burst.
    """
    power, doubt = power_and_doubt(quality, trust)
    relative = log_likelihood - log_likelihood.max(axis=-1, keepdims=True)
    products = masses[..., None, :] * np.exp(np.maximum(power[..., None] * relative, -300))
    products /= products.sum(axis=-1, keepdims=True)
    believed = np.array([1 - LAX_SHARE, LAX_SHARE]) @ products
    return np.asarray((1 - doubt) * believed + doubt * masses)
