"""How luminosities and spectra change with redshift: L = L0 (1+z)^k, Epeak = Epeak0 (1+z)^delta.

Two bursts can be compared if the nearer, with its own spectrum, would also be seen at the distance
of the farther. With the right k and delta, the farther of such a pair is on average neither
brighter (the test of Efron and Petrosian) nor harder. Both must be fitted: at one luminosity a
harder burst gives fewer photons, so spectra that harden with z would hide part of k.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from grbz_infer.analysis.reach import Placed, Survey, Track
from grbz_infer.arrays import Floats
from grbz_infer.physics.truncation import pair_differences, rank_excess

K_RANGE = (-6.0, 10.0)

_DELTA_RANGE = (-2.0, 3.0)
_K_STEP, _LONGER = 0.5, 1.3


class Evolution(NamedTuple):
    """The indices of luminosity and of rest-frame Epeak."""

    k: float
    delta: float


def excess(placed: Placed, track: Track, weights: Floats, k: float) -> float:
    """Efron and Petrosian's sum, which is positive if k leaves the farther bursts brighter."""
    reach, flux = track.at(k)
    # A large k can make a burst brighter far away than nearby. One beyond such a gap is left out.
    rows = np.flatnonzero(reach > placed.distance)
    rank = np.empty(len(rows), np.intp)
    rank[np.argsort(-flux[rows])] = np.arange(len(rows))
    return rank_excess(-placed.distance[rows], -reach[rows], rank, weights[rows])


def _root(function: Callable[[float], float], start: float) -> float:
    """The k nearest to `start` at which the function falls through zero, or a bound."""
    k, here = start, function(start)
    step = _K_STEP if here > 0 else -_K_STEP
    while (further := float(np.clip(k + step, *K_RANGE))) != k:
        if ((there := function(further)) > 0) != (here > 0):
            return k + (further - k) * here / (here - there)
        k, here, step = further, there, step * _LONGER
    return k


def _hardening(placed: Placed, reach: Floats, weights: Floats) -> float:
    """The delta at which the comparable pairs differ by nothing in log Epeak0."""
    rows = np.flatnonzero(reach > placed.distance)
    values = np.array([placed.log_epeak, placed.stretch])[:, rows]
    harder, farther = pair_differences(placed.distance[rows], reach[rows], values, weights[rows])
    return float(harder / farther) if farther > 0 else 0.0


def fit_evolution(
    survey: Survey,
    placed: Placed,
    weights: Floats,
    start: Evolution,
    is_k_assumed: bool,
    of_spectra: Floats | float,
) -> tuple[Evolution, Track]:
    """k and delta, and the track that they give.

    The test for k all but fixes which pairs are comparable, whatever delta it is given. So one
    round finds delta, and a second k. `of_spectra` is the weights of the bursts that have an
    Epeak; or, if too few do, delta over k.
    """

    def solved(k: float, delta: float) -> tuple[Evolution, Track]:
        track = survey.track(placed, delta := float(np.clip(delta, *_DELTA_RANGE)))
        k = k if is_k_assumed else _root(partial(excess, placed, track, weights), k)
        return Evolution(k, delta), track

    (k, _), track = solved(*start)
    if isinstance(of_spectra, float):
        return solved(k, of_spectra * k)
    return solved(k, _hardening(placed, track.at(k)[0], of_spectra))
