"""Finding a wrong point, or photometry that the gamma rays contradict."""

from math import log

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.inference.afterglow.breaks import find_breaks
from grbz_infer.inference.afterglow.epoch import Epoch
from grbz_infer.inference.afterglow.likelihood import Terms
from grbz_infer.inference.gridded import CENTRES

LIKELY = 0.5

_STRAY_SHARE = 0.25  # of a filter's detections; a long light curve always has a few
_AGAINST = 20.0  # the Bayes factor that makes a conflict


def chances_wrong(terms: Terms, nodes: Floats, masses: Floats) -> Floats:
    """The probability that each detected filter is wrong, given the masses before photometry."""
    prior = np.interp(nodes, CENTRES, masses) * np.gradient(nodes) + 1e-200
    chances = (prior * np.exp(terms.log_scale - terms.log_scale.max())) @ terms.shares.sum(axis=2)
    return np.asarray(chances[1:] / chances.sum())


def find_conflict(
    epoch: Epoch, terms: Terms, nodes: Floats, masses: Floats, population: Floats
) -> str:
    """What disagrees, or nothing."""
    points, bands = epoch
    log_likelihood, chances = terms.log_likelihood, chances_wrong(terms, nodes, masses)
    resistance = terms.lax_log_likelihood.max() - log_likelihood.max()
    if bands.detections and (resistance > log(_AGAINST) or find_breaks(*epoch).is_impossible):
        return "a limit is deeper than the detections allow at any redshift"
    if chances.sum() > LIKELY:
        suspect = str(points.passbands[bands.band[chances.argmax()]])
        return f"one detection does not fit the other points, most likely {suspect}"
    if bands.is_stray.any():
        seen = np.bincount(points.band, ~points.is_limit)
        strays = np.bincount(points.band, bands.is_stray) / np.maximum(seen, 1)
        if strays.max() >= _STRAY_SHARE:
            return f"the points in {points.passbands[strays.argmax()]!s} disagree"
    likelihood = np.interp(CENTRES, nodes, np.exp(log_likelihood - log_likelihood.max()))
    if population @ likelihood > _AGAINST * (masses @ likelihood):
        return "the photometry points to redshifts that the other evidence disfavours"
    return ""
