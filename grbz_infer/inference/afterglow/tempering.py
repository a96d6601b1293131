"""How far the likelihood is believed: a power of it, and a share of the p(z) that came before."""

from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.bursts.photometry import SOURCES
from grbz_infer.inference.afterglow.light_curve import Bands

MAX_POWER = 1.5
QUALITIES = (*SOURCES, "nothing detected")

_WHOLE = 0.6931  # the log-odds of a power of 1


class Tempering(NamedTuple):
    """Log-odds, as a coefficient for each of `QUALITIES`. The defaults start the fit."""

    power: tuple[float, ...] = (_WHOLE, _WHOLE, _WHOLE, _WHOLE, 0)
    """Of the likelihood's power, as a share of `MAX_POWER`. For one's own points it stays 1."""
    doubt: tuple[float, ...] = (-3.5, -3.5, -3.5, -3.5, 0)
    """Of the chance that the afterglow is nothing like the model."""


UNTEMPERED = Tempering(doubt=(-30, -30, -30, -30, 0))
"""Plain Bayes."""


def qualities(bands: Bands) -> Floats:
    """The values of `QUALITIES`. Beside a detection, limits enter none: an empty one is nothing."""
    count = bands.detections
    sources = bands.traits[: count or None, : len(SOURCES)].mean(axis=0)
    return np.append(sources, not count)


def power_and_doubt(quality: Floats, tempering: Tempering) -> tuple[Floats, Floats]:
    """For one burst's `qualities`, or a row of them for each of many."""
    power, doubt = (1 / (1 + np.exp(-quality @ np.array(each)))[..., None] for each in tempering)
    return MAX_POWER * power, doubt


def combine(
    masses: Floats, log_likelihood: Floats, quality: Floats, tempering: Tempering
) -> Floats:
    """The final masses, along the last axis.

    The earlier masses are mixed in after the product is normalised. A floor under the likelihood
    would instead be weighed against a prior that is tiny at z = 8, and hide such a burst.
    """
    power, doubt = power_and_doubt(quality, tempering)
    relative = log_likelihood - log_likelihood.max(axis=-1, keepdims=True)
    product = masses * np.exp(np.maximum(power * relative, -300))
    return np.asarray((1 - doubt) * product / product.sum(axis=-1, keepdims=True) + doubt * masses)


def believed_part(
    final: Floats, log_likelihood: Floats, quality: Floats, tempering: Tempering
) -> Floats:
    """Of the masses that `combine` gave, what is not there for doubt of the model.

    The product's normalisation is found again, as that for which the rest is the doubt's share.
    """
    power, doubt = power_and_doubt(quality, tempering)
    log_odds = np.maximum(power * (log_likelihood - log_likelihood.max()), -300)
    low, high = -40.0, 340.0
    for _ in range(24):
        middle = (low + high) / 2
        believed = final / (1 + np.exp(-log_odds - middle))
        low, high = (low, middle) if believed.sum() > (1 - doubt) * final.sum() else (middle, high)
    return np.asarray(believed)
