"""What a p(z) rests on: the instruments behind the stack, or the prior, and the terms' clues.

A result keeps a bit for the stack, the prior and each clue. Instruments take none, as the burst's
values name them, so there may be any number.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Each, Indices
from grbz_infer.bursts import marks
from grbz_infer.bursts.instruments import INSTRUMENTS
from grbz_infer.bursts.measurements import Measurements, Values, instrument_code
from grbz_infer.inference.terms import CLUES
from grbz_infer.physics.elementwise import or_else

STACK = 1
BIT_OF = {name: 2 << bit for bit, name in enumerate(("prior", *(each.name for each in CLUES)))}
PRIOR = BIT_OF["prior"]
_BORROWED = frozenset(marks.LENT_BY.values())


def _instruments(values: Values) -> list[Each]:
    """The code of each instrument that gave one of the values."""
    own = instrument_code(values)
    if _BORROWED.isdisjoint(values):
        return [own]
    return [own, *(or_else(values[mark], own) for mark in _BORROWED.intersection(values))]


@cache
def _names(bits: int, *codes: float) -> tuple[str, ...]:
    instruments = (INSTRUMENTS[int(code)].name for code in sorted(set(codes)) if bits & STACK)
    return (*instruments, *(name for name, bit in BIT_OF.items() if bits & bit))


def evidence_names(bits: int, values: Mapping[str, float]) -> tuple[str, ...]:
    """One burst's `evidence`."""
    return _names(bits, *_instruments(values))


def evidence_table(
    bits: NDArray[np.uint16], bursts: Measurements
) -> tuple[list[tuple[str, ...]], Indices]:
    """The distinct `evidence` of many bursts, and each one's place among those."""
    group = np.zeros(len(bursts), np.intp)
    columns = [np.broadcast_to(each, len(bursts)) for each in (bits, *_instruments(bursts.values))]
    for column in columns:  # by counting, which is several times faster than np.unique's sort
        group = group * (int(column.max(initial=0)) + 1) + column.astype(np.intp)
        group = (np.cumsum(np.bincount(group) > 0) - 1)[group]
    examples = np.zeros(group.max(initial=-1) + 1, np.intp)
    examples[group] = np.arange(len(group))
    return [_names(*(column[row].item() for column in columns)) for row in examples], group
