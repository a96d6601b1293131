"""What the next image of a burst should show, and which filter to take it in."""

from math import isnan
from typing import NamedTuple

import numpy as np

from grbz_infer.alerts.roster import Group
from grbz_infer.bursts.filters import band_of
from grbz_infer.bursts.photometry import Photometry, Point
from grbz_infer.estimator import Estimator
from grbz_infer.inference.gridded import EDGES
from grbz_infer.messages.collation import collated_of
from grbz_infer.times import DAY, MINUTE

OUT_OF_REACH = 28.0
"""A magnitude that is fainter, as in a filter blueward of the Lyman break, is given as this."""

_DRAWS = 1000
_USUAL = tuple("grizJHK")
_LIKE = {"B": "g", "V": "r", "R": "r", "I": "i", "vt_r": "i", "y": "z", "Y": "z", "zy": "z"}


class Outlook(NamedTuple):
    """Of one burst at one moment."""

    filter: str
    """The usual filter that is most like the last detection's, or else r."""
    mag: float
    """Expected in it: AB, and as it would be observed."""
    mag_lo68: float
    mag_hi68: float
    advised_filter: str = ""
    advice: str = ""
    """A sentence on what that filter would settle."""


def outlook_of(
    burst: Group, last_seen: Point | None, estimator: Estimator, now: float
) -> Outlook | None:
    """None for a burst without a p(z), or whose trigger or points have no time."""
    from grbz_infer.inference.afterglow.model import FIELDS

    result, merged = burst.result, collated_of([burst.messages]).merged()
    points, values = merged.points()[0] or Photometry(), merged.given(0)
    if result.status != "ok" or isnan(result.trigger_time) or np.isnan(points.time).any():
        return None
    band = band_of(last_seen.passband) if last_seen else "r"
    band = band if band in _USUAL else _LIKE.get(band, "r")
    z = np.expm1(EDGES)
    below = result.cdf(z) if isnan(result.z_measured) else 1.0 * (z >= result.z_measured)
    forecast = estimator.afterglow.forecast(
        points.distinct(),
        np.diff(below),
        [band],
        max((now - result.trigger_time) * DAY, MINUTE),
        np.random.default_rng(estimator.seed),
        _DRAWS,
        **{name: values[name] for name in FIELDS if name in values},
    )
    mags = np.quantile(np.minimum(forecast.mags, OUT_OF_REACH), (0.5, 0.16, 0.84))
    return Outlook(band, *mags.round(2).tolist())
