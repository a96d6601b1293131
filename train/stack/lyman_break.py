"""The cap that a UVOT detection puts on z.

Hydrogen absorbs everything below 912 angstrom in the burst's frame, so an afterglow cannot be seen
in a filter that lies wholly below 912 (1+z) angstrom.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from scipy.special import expit

from grbz_infer.physics.elementwise import Floats

_LYMAN_LIMIT = 912.0
# Each filter's central wavelength plus its FWHM, in angstrom (Poole et al. 2008), reddest first.
# White, and so any detection, goes with V: by z = 6 the Lyman-alpha forest has blanked it too.
_RED_EDGES = {
    "uvot_detected": 5468 + 769,
    "uvot_white": 5468 + 769,
    "uvot_v": 5468 + 769,
    "uvot_b": 4392 + 975,
    "uvot_u": 3465 + 785,
    "uvot_uvw1": 2600 + 693,
    "uvot_uvm2": 2246 + 498,
    "uvot_uvw2": 1928 + 657,
}
_SOFTNESS = 0.05  # in ln(1+z)
_LEAK = 0.01  # red leaks, host galaxies and misprints


def caps(inputs: Sequence[str]) -> list[float]:
    """The caps that a model's inputs can set, highest first."""
    edges = {edge for field, edge in _RED_EDGES.items() if field in inputs}
    return [edge / _LYMAN_LIMIT - 1 for edge in sorted(edges, reverse=True)]


def survival(z: Floats, cap: float) -> Floats:
    """The relative chance of a detection at each z: 1 well below the cap, and little above it."""
    return np.asarray(_LEAK + expit((np.log1p(cap) - np.log1p(z)) / _SOFTNESS))


def count_caps(inputs: Sequence[str], is_seen: Any) -> Any:
    """(rows, 1): how many of the `caps` hold for each burst, which is the index of its base."""
    own = np.array([_RED_EDGES.get(field, np.inf) / _LYMAN_LIMIT - 1 for field in inputs])
    implies = (own[:, None] <= np.array(caps(inputs) or [-1.0])).astype(np.float32)
    holds = tf.minimum(tf.matmul(is_seen, implies), 1.0)
    return tf.matmul(holds, np.ones((implies.shape[1], 1), np.float32))
