"""The random number behind `z_draw`: fixed by the burst and the seed, and by nothing else."""

from array import array
from math import nan

import numpy as np

from grbz_infer.bursts.measurements import Values
from grbz_infer.bursts.names import name_key, name_keys
from grbz_infer.physics.elementwise import Each, or_else

_KEY_FIELDS = ("t90", "fluence", "peak_photon_flux", "peak_flux")
"""With the name, these tell one burst from another."""

_WORD = (1 << 64) - 1
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


def _mix(state: Each) -> Each:
    """The SplitMix64 finaliser (Steele, Lea & Flood 2014), on an int or on a uint64 array."""
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9 & _WORD
    state = (state ^ (state >> 27)) * 0x94D049BB133111EB & _WORD
    return state ^ (state >> 31)


def uniform_draw(names: Each, values: Values, seed: int) -> Each:
    """A number between 0 and 1 for each burst."""
    keys = [or_else(values.get(field, nan), 0.0) for field in _KEY_FIELDS]
    state: Each
    if isinstance(names, str):
        state = name_key(names)
        keys = array("I", array("f", keys).tobytes()).tolist()
    else:
        state = name_keys(names)
        keys = [np.asarray(key, np.float32).view(np.uint32) for key in keys]
    state = _mix(state ^ _mix((seed + _GOLDEN_RATIO) & _WORD))
    for bits in keys:
        state = (state * _GOLDEN_RATIO + bits) & _WORD
    return ((_mix(state) >> 12) + 0.5) / (1 << 52)
