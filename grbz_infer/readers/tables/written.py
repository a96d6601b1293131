"""Which columns of text can be kept as numbers, with nothing of what was written lost."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats

# Leading zeros, or more digits than a float holds, mark an identifier.
_QUANTITIES = re.compile(
    r"\0*+(?:(?:[-+]?+(?:(?:0|[1-9]\d{0,14}+)(?:\.\d*+)?+|\.\d++)(?:[eE][-+]?+\d\d?+)?+|nan|NaN)"
    r"\0++)++"
)


def plain_numbers(joined: str, parse: Callable[[], Floats]) -> NDArray[Any] | None:
    """Floats or masked integers, if each cell is plainly one, NaN or empty. NULs end each cell."""
    if not _QUANTITIES.fullmatch(joined):
        return None
    numbers = parse()
    if any(mark in joined for mark in ".eEnN"):
        return numbers
    return np.ma.array(np.nan_to_num(numbers).astype(np.int64), mask=np.isnan(numbers))
