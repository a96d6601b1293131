"""The random number behind `z_draw`: fixed by the burst and the seed, and by nothing else."""

from array import array
from functools import lru_cache
from math import nan

import numpy as np

from grbz_infer.arrays import Each
from grbz_infer.bursts.fields import SPECTRUM
from grbz_infer.bursts.measurements import Values
from grbz_infer.bursts.names import name_key, name_keys
from grbz_infer.physics.elementwise import any_of, or_else, where

_KEY_FIELDS = ("t90", "fluence", "peak_photon_flux", "peak_flux")
"""With the name, these tell one burst from another."""

_WORD = (1 << 64) - 1
_GOLDEN_RATIO = 0x9E3779B97F4A7C15
_SHAPE_FACTORS = (0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D)


def _mix(state: Each) -> Each:
    """The SplitMix64 finaliser (Steele, Lea & Flood 2014), on an int or on a uint64 array."""
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9 & _WORD
    state = (state ^ (state >> 27)) * 0x94D049BB133111EB & _WORD
    return state ^ (state >> 31)


@lru_cache(maxsize=16)
def _seeded(seed: int) -> int:
    return int(_mix((seed + _GOLDEN_RATIO) & _WORD))


def uniform_draw(names: Each, values: Values, seed: int) -> Each:
    """A number between 0 and 1 for each burst."""
    keys: list[Each] = [
        or_else(values[field], 0.0) if field in values else 0.0 for field in _KEY_FIELDS
    ]
    # A burst without a name has only its spectrum besides. Zeros add nothing to the others.
    if any_of(is_unnamed := names == ""):
        keys += (where(is_unnamed, or_else(values.get(field, nan), 0.0), 0.0) for field in SPECTRUM)
    state: Each
    if isinstance(names, str):
        state = name_key(names)
        keys = array("I", array("f", keys).tobytes()).tolist()
    else:
        state = name_keys(names)
        keys = [np.asarray(key, np.float32).view(np.uint32).astype(np.uint64) for key in keys]
    state = _mix(state ^ _seeded(seed))
    for bits in keys[: len(_KEY_FIELDS)]:
        state = (state * _GOLDEN_RATIO + bits) & _WORD
    for index, bits in enumerate(keys[len(_KEY_FIELDS) :]):
        state = (state + bits * _SHAPE_FACTORS[index]) & _WORD
    return ((_mix(state) >> 12) + 0.5) / (1 << 52)
