"""p(z) rebuilt from a few points of its cumulative distribution, as a result file gives them.

Between the points, p(z)'s log-odds are straight in those of a base distribution. That is exact for
a closed-form p(z) on that base; of any other it keeps the points, and smooths what lies between.
"""

from typing import Any

import numpy as np

from grbz_infer.arrays import Each, Floats
from grbz_infer.inference.closed_form import MAX_LOG_ODDS, Base
from grbz_infer.inference.distribution import Distribution, Method

_FAR = 100.0  # log-odds
_CLOSE = 1e-9


def _logit(probability: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(probability) - np.log1p(-probability))


def _broken_line(x: Floats, knots_x: Floats, knots_y: Floats) -> tuple[Floats, Floats]:
    """Each row's line at its own x, and the slope there."""
    piece = np.zeros(x.shape, np.intp)
    for knot in knots_x.T[1:-1]:
        piece += x > knot[:, None]
    slopes = np.diff(knots_y) / np.maximum(np.diff(knots_x), _CLOSE)
    x0, y0, slope = (np.take_along_axis(each, piece, 1) for each in (knots_x, knots_y, slopes))
    return y0 + slope * (x - x0), slope


class Quantiles(Distribution):
    """For many bursts. `places` is the base's log-odds at each point, and `levels` is p(z)'s."""

    def __init__(self, base: Base, places: Floats, levels: Floats) -> None:
        self.base, self.places, self.levels = base, places, levels

    @staticmethod
    def through(base: Base, z: Floats, below: Floats) -> "Quantiles":
        """From (bursts, points) redshifts, and the probability below each."""
        places, levels = (
            np.sort(each.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS))
            for each in (base.log_odds(z), _logit(below))
        )
        # The tails go on at the mean slope, as a rounded point near an end would upset its own.
        reach = _FAR * np.ptp(places, axis=1) / np.ptp(levels, axis=1)
        places = np.column_stack([places[:, 0] - reach, places, places[:, -1] + reach])
        levels = np.column_stack([levels[:, 0] - _FAR, levels, levels[:, -1] + _FAR])
        return Quantiles(base, places, levels)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.places.shape[:-1]

    def take(self, rows: Any) -> "Quantiles":
        return Quantiles(self.base, self.places[rows], self.levels[rows])

    def evaluate(self, method: Method, argument: Floats) -> Each:
        x = np.broadcast_to(argument, (len(self.places), *(argument.shape[-1:] or (1,))))
        if method == "ppf":
            result = self.base.redshift(_broken_line(_logit(x), self.levels, self.places)[0])
        else:
            levels, slope = _broken_line(self.base.log_odds(x), self.places, self.levels)
            result = 1 / (1 + np.exp(levels if method == "sf" else -levels))
            if method == "pdf":
                result *= (1 - result) * slope * self.base.slope(x)
        return result if argument.ndim else result[:, 0]
