"""What a p(z) rests on, as bits."""

from functools import cache
from math import nan

from grbz_infer.arrays import Each
from grbz_infer.bursts import marks
from grbz_infer.bursts.instruments import INSTRUMENTS
from grbz_infer.bursts.measurements import Values, instrument_code
from grbz_infer.physics.elementwise import or_else

AFTER_THE_STACK = ("photometry", "xrt", "limit")
_NAMES = (*(instrument.name for instrument in INSTRUMENTS), "prior", *AFTER_THE_STACK)
PRIOR, PHOTOMETRY, XRT, LIMIT = (1 << _NAMES.index(name) for name in _NAMES[-4:])
_BORROWED = frozenset(marks.LENT_BY.values())


def _bit(code: Each) -> Each:
    return int(2**code) if isinstance(code, float) else (2**code).astype("u2")


def gamma_ray_evidence(values: Values) -> Each:
    """A bit for each instrument that gave one of the row's values."""
    own = instrument_code(values)
    bits = _bit(own)
    for mark in _BORROWED.intersection(values):
        bits = bits | _bit(or_else(values.get(mark, nan), own))
    return bits


@cache
def evidence_names(bits: int) -> tuple[str, ...]:
    """The names of the bits that are set."""
    return tuple(name for bit, name in enumerate(_NAMES) if bits >> bit & 1)
