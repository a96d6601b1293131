"""The information on z that images should bring, from joint draws of z and of what they show.

It is the mutual information between two tables of classes: of the redshift, and of the outcome. The
classes lie between quantiles, and are finer in the tails, where a distant burst shows itself.
Counting loses what varies within a class, so the result is a little low.
"""

from math import log

import numpy as np

from grbz_infer.arrays import Floats, Indices

_FINE = np.array([0.01, 0.03, 0.07, 0.14, 0.24, 0.36, 0.5, 0.64, 0.76, 0.86, 0.93, 0.97, 0.99])
_COARSE = np.array([0.15, 0.5, 0.85])


def _classes(values: Floats, shares: Floats = _FINE) -> Indices:
    if not len(values):
        return np.zeros(0, np.intp)
    return np.searchsorted(np.sort(values)[(shares * len(values)).astype(np.intp)], values)


def redshift_classes(z: Floats) -> Indices:
    """The class of each draw."""
    return _classes(z)


def outcomes(mag: Floats) -> Indices:
    """The class of each draw of one image, whose magnitude is infinite where nothing is seen."""
    classes, is_seen = np.zeros(len(mag), np.intp), np.isfinite(mag)
    classes[is_seen] = 1 + _classes(mag[is_seen])
    return classes


def outcomes_of_pair(first: Floats, second: Floats) -> Indices:
    """The same for two images. Where both show the afterglow, its colour says most."""
    classes, count = np.zeros(len(first), np.intp), len(_FINE) + 1
    is_first, is_second = np.isfinite(first), np.isfinite(second)
    for place, (alone, mag) in enumerate(
        ((is_first > is_second, first), (is_second > is_first, second))
    ):
        classes[alone] = 1 + place * count + _classes(mag[alone])
    one, other = first[both := is_first & is_second], second[both]
    classes[both] = 1 + (2 + _classes(one + other, _COARSE)) * count + _classes(one - other)
    return classes


def _entropy(classes: Indices) -> float:
    """In nats, by the jackknife, since a plain count finds information in noise."""
    counts = np.bincount(classes)
    counts = np.append(counts[counts > 0], len(classes))
    step = counts * np.log(counts) - (counts - 1) * np.log(np.maximum(counts - 1, 1))
    return float(step[-1] - counts[:-1] @ step[:-1] / len(classes))


def bits_between(first: Indices, second: Indices) -> float:
    """The mutual information of two classes of the same draws."""
    joint = first * (second.max() + 1) + second
    return max(_entropy(first) + _entropy(second) - _entropy(joint), 0.0) / log(2)
