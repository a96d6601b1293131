"""The random number behind `z_draw`: fixed by the burst and the seed, and by nothing else."""

from collections.abc import Sequence

import numpy as np

from grbz_infer.elementwise import Each

KEY_FIELDS = ("t90", "fluence", "peak_photon_flux", "peak_flux")
"""With the name, these tell one burst from another."""

_WORD = (1 << 64) - 1
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


def _mix(state: Each) -> Each:
    """The SplitMix64 finaliser (Steele, Lea & Flood 2014), on an int or on a uint64 array."""
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9 & _WORD
    state = (state ^ (state >> 27)) * 0x94D049BB133111EB & _WORD
    return state ^ (state >> 31)


def logistic_deviate(name: Each, value_bits: Sequence[Each], seed: int) -> Each:
    """A standard logistic deviate, from `name_keys` and the float32 bits of the `KEY_FIELDS`."""
    state = _mix(name ^ _mix((seed + _GOLDEN_RATIO) & _WORD))
    for bits in value_bits:
        state = (state * _GOLDEN_RATIO + bits) & _WORD
    uniform = ((_mix(state) >> 12) + 0.5) / (1 << 52)
    return np.log(uniform / (1 - uniform))
