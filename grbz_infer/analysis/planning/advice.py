"""One sentence on what an image would settle."""

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.inference.gridded import EDGES

_REDSHIFTS = np.array([0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 8, 9, 10, 12])
_CUTS = np.array([0.1, 0.25, 0.5, 0.75, 0.9])  # quantiles of the detections
_RULED_OUT = 0.01
_TELLING = 0.02  # bits
_OPEN = 0.03  # the least probability of a range of z, or of an outcome, that is worth a sentence
# A statement that is easier to act on is preferred, unless another says this much more.
_FOR_RULING_OUT, _FOR_DETECTION = 2.0, 1.5


def percent(chance: float) -> str:
    """Without claiming a certainty that draws cannot give."""
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def spoken(name: str) -> str:
    """A filter's name, in a sentence that may also be about the redshift z."""
    return f"the {name} band" if name in ("z", "Z") else name


def _binary_entropy(chance: Floats) -> Floats:
    return np.asarray(-chance * np.log2(chance) - (1 - chance) * np.log2(1 - chance))


def what_it_settles(name: str, mag: Floats, z: Floats, masses: Floats) -> str:
    """The most telling question that one image answers with yes or no. Empty if there is none.

    `mag` and `z` are joint draws, with infinity where nothing is seen. `masses` is p(z) now.
    """
    seen = np.sort(mag[np.isfinite(mag)])
    beyond = 1 - np.interp(np.log1p(_REDSHIFTS), EDGES[1:], np.cumsum(masses) / masses.sum())
    is_open = (beyond > _OPEN) & (beyond < 1 - _OPEN)
    if not (len(seen) and is_open.any()):
        return ""
    cuts = np.append(np.inf, seen[(_CUTS * len(seen)).astype(np.intp)].round(1))
    redshifts, beyond = _REDSHIFTS[is_open], beyond[is_open]

    # (cuts, redshifts). The draws give each side's chance of a yes, and p(z) gives its weight.
    is_yes, is_beyond = 1.0 * (mag < cuts[:, None]), 1.0 * (z[:, None] > redshifts)
    yes_far, yes_near = (
        (is_yes @ side + 0.5) / (side.sum(axis=0) + 1) for side in (is_beyond, 1 - is_beyond)
    )
    yes = beyond * yes_far + (1 - beyond) * yes_near
    if_yes, if_no = beyond * yes_far / yes, beyond * (1 - yes_far) / (1 - yes)
    worth = _binary_entropy(beyond) - yes * _binary_entropy(if_yes)
    worth -= (1 - yes) * _binary_entropy(if_no)
    worth *= worth > _TELLING
    worth *= np.where(np.minimum(if_yes, 1 - if_yes) < _RULED_OUT, _FOR_RULING_OUT, 1)
    worth *= (yes > _OPEN) & (yes < 1 - _OPEN)
    worth[0] *= _FOR_DETECTION
    best = cut, place = np.unravel_index(worth.argmax(), worth.shape)
    if not worth[best] > 0:
        return ""

    band = spoken(name)
    outcome, otherwise = f"Finding it brighter than {cuts[cut]:.1f} in {band}", "anything fainter"
    if not cut:
        outcome, otherwise = f"A detection in {band}", "a non-detection"
    opening = f"{outcome} ({percent(is_yes[cut].mean())} likely) would"
    side, chances = ">", np.array([beyond[place], if_yes[best], if_no[best]])
    if chances[1] > 1 - _RULED_OUT:
        side, chances = "<", 1 - chances
    span, (now, then, or_else) = f"z {side} {redshifts[place]:g}", map(percent, chances)
    effect = f"take P({span}) from {now} to {then}"
    if chances[1] < _RULED_OUT:
        effect = f"rule out {span}, which now has a chance of {now}"
    return f"{opening} {effect}; {otherwise} would make it {or_else}."
