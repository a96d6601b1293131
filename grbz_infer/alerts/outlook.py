"""What the next image of a burst should show, and which filter to take it in."""

from math import isnan
from typing import NamedTuple

import numpy as np

from grbz_infer.alerts.roster import Group
from grbz_infer.analysis.planning.exposures import Exposure, Target, weigh_exposures
from grbz_infer.bursts.filters import band_of
from grbz_infer.bursts.photometry import Photometry, Point
from grbz_infer.estimator import Estimator
from grbz_infer.messages.collation import collated_of
from grbz_infer.times import DAY, MINUTE

_DRAWS = 3000
# The usual filters, and roughly what a 2 m telescope reaches in each in ten minutes, in AB.
_DEPTHS = {"g": 23.0, "r": 23.0, "i": 22.5, "z": 22.0, "J": 21.0, "H": 20.5, "K": 20.0}
_ASSUMED = f"(For {''.join(_DEPTHS)} to {_DEPTHS['g']:g}-{_DEPTHS['K']:g} AB.)"
_LIKE = {"B": "g", "V": "r", "R": "r", "I": "i", "vt_r": "i", "y": "z", "Y": "z", "zy": "z"}


class Outlook(NamedTuple):
    """Of one burst at one moment."""

    filter: str
    """The usual filter that is most like the last detection's, or else r."""
    mag: float
    """Expected in it: AB, and as it would be observed."""
    mag_lo68: float
    mag_hi68: float
    advised_filter: str
    """Of the usual ones, that which should say most of z."""
    advice: str
    """A sentence on what that filter would settle."""


def outlook_of(
    burst: Group, last_seen: Point | None, estimator: Estimator, now: float
) -> Outlook | None:
    """None for a burst without a p(z), or whose trigger or points have no time."""
    result, merged = burst.result, collated_of([burst.messages]).merged()
    points, values = merged.points()[0] or Photometry(), merged.given(0)
    if result.status != "ok" or isnan(result.trigger_time) or np.isnan(points.time).any():
        return None
    band = band_of(last_seen.passband) if last_seen else "r"
    band = band if band in _DEPTHS else _LIKE.get(band, "r")
    plan = weigh_exposures(
        estimator.afterglow,
        Target.of(result.distribution, result.z_measured, points, values),
        [Exposure(name, name, depth) for name, depth in _DEPTHS.items()],
        max((now - result.trigger_time) * DAY, MINUTE),
        estimator.seed,
        _DRAWS,
    )
    _, mag, bright, faint, *_ = next(each for each in plan.filters if each.filter == band)
    return Outlook(band, mag, bright, faint, plan.filters[0].filter, f"{plan.advice} {_ASSUMED}")
