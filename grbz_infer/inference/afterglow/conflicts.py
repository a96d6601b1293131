"""Finding a wrong point, or photometry that the gamma rays contradict."""

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.inference.afterglow.solutions import Solutions

LIKELY = 0.5

_STRAY_SHARE = 0.25  # of a filter's detections; a long light curve always has a few
_AGAINST = 20.0  # the Bayes factor that makes a conflict


def find_conflict(solutions: Solutions, masses: Floats, population: Floats) -> str:
    """What disagrees, or nothing. `masses` is the p(z) before the photometry."""
    likelihood = np.exp(solutions.log_likelihood - solutions.log_likelihood.max())
    before = solutions.at_nodes(masses)
    by_choice = solutions.chances_wrong(before * likelihood + 1e-300)
    bands, chances = solutions.choices[by_choice.sum(axis=1).argmax()], by_choice.sum(axis=0)[1:]
    if chances.sum() > LIKELY:
        suspect = int(chances.argmax())
        what = "detection" if suspect < bands.detections else "limit"
        return f"a {what} does not fit the other points, most likely {bands.passbands[suspect]!s}"
    if bands.is_stray.any():
        own = bands.band[:, None] == np.arange(bands.detections)
        strays = own[bands.is_stray].sum(axis=0) / own.sum(axis=0)
        if strays.max() >= _STRAY_SHARE:
            return f"the points in {bands.passbands[strays.argmax()]!s} disagree"
    if solutions.at_nodes(population) @ likelihood > _AGAINST * (before @ likelihood):
        return "the photometry points to redshifts that the other evidence disfavours"
    return ""
