"""What becomes of p(z) past the training range: it goes on the way it was going, and widens."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from grbz_infer.arrays import Singles
from grbz_infer.bursts.fields import BRIGHTNESS

# All in log-odds t, and for each standard deviation of an input.
_LEAST_DIMMING = 0.1  # a brighter burst is nearer, even where the sample is too small to show it
# A faint burst may as well be a feeble one, so the shift outward levels off sooner.
_MOST_OUTWARD, _MOST_INWARD = 1.0, 6.0
# As much as leaves the 5th percentile of a fainter burst, and P(z > 4) of a brighter, where it was.
_WIDENING_OUTWARD, _WIDENING_INWARD = 1 / 3, 1 / 7
_WIDENING_BY_OTHERS, _MOST_WIDENING = 0.15, 0.5


@dataclass
class Extrapolation:
    """Carries the networks' trend on from the edge of the training range."""

    names: tuple[str, ...]
    slopes: Singles
    """Of t in each standardised input, within the range."""

    def __call__(self, beyond: Any) -> tuple[Any, Any, Any]:
        """The location's shift, the scale's growth, and the total distance beyond the range."""
        is_brightness = np.isin(self.names, BRIGHTNESS)
        # A steep beta is ordinary, however steep.
        counts = np.array([not name.endswith("beta") for name in self.names])

        def total(distances: Any, weights: Any) -> Any:
            return tf.matmul(np.array([counts * weights], np.float32), distances)

        slopes = np.where(is_brightness, np.minimum(self.slopes, -_LEAST_DIMMING), self.slopes)
        straight, distances = total(beyond, slopes), tf.abs(beyond)
        shift = straight / (1 + _size(straight, 1 / _MOST_OUTWARD, 1 / _MOST_INWARD))
        doubt = total(distances, _WIDENING_BY_OTHERS * ~is_brightness)
        widening = _size(shift, _WIDENING_OUTWARD, _WIDENING_INWARD)
        return shift, widening + doubt / (1 + doubt / _MOST_WIDENING), total(distances, 1)


def _size(shift: Any, if_outward: float, if_inward: float) -> Any:
    """The absolute value, weighted by its direction."""
    return tf.nn.leaky_relu(shift * if_outward, -if_inward / if_outward)
