"""Operations that work alike on one burst's floats and on many bursts' arrays.

A numpy call costs about a microsecond, which would dominate the scoring of one burst. With these,
each rule is written once and runs on plain floats for one burst.
"""

import numpy as np

from grbz_infer.arrays import Each


def where(condition: Each, if_true: Each, if_false: Each) -> Each:
    """`np.where`, without arrays when the condition is a plain bool."""
    if condition is True:
        return if_true
    if condition is False:
        return if_false
    return np.where(condition, if_true, if_false)


def any_of(condition: Each) -> bool:
    """Whether the condition holds for any burst."""
    return condition is True or (condition is not False and bool(condition.any()))


def given(value: Each) -> Each:
    """Whether the value is there. NaN, which means missing, never equals itself."""
    return value == value


def missing(value: Each) -> Each:
    """The opposite of `given`."""
    return value != value


def or_else(value: Each, default: Each) -> Each:
    """The value where it is given, and the default elsewhere."""
    return where(value == value, value, default)
