"""Integers for FITS and VOTable, whose widest kind has 64 bits and a sign."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.columns import Column, Labels
from grbz_infer.outputs.text import format_cells

INT64 = np.iinfo(np.int64)


def exceeds_int64(data: NDArray[Any] | Labels) -> bool:
    """Whether a column has integers that would wrap round."""
    if isinstance(data, Labels) or data.dtype.kind != "u":
        return False
    return int(np.ma.filled(data, 0).max(initial=0)) > INT64.max


def as_digits(column: Column) -> Column:
    """The column as text, which holds an integer of any size."""
    return column._replace(data=np.array(format_cells(column, slice(None), str, ""), dtype=object))


def unused_integer(data: NDArray[Any]) -> int:
    """The lowest 64-bit integer that no cell holds, to stand for the missing ones."""
    values = np.ma.compressed(data).astype(np.int64)
    lowest = set(values[values < INT64.min + len(values)].tolist())
    return next(value for value in range(INT64.min, 0) if value not in lowest)
