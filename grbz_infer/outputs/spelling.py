"""Spelling text, names, units and integers within what FITS and VOTable allow."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
from astropy.units import Unit
from numpy.typing import NDArray

from grbz_infer.bursts.columns import Column
from grbz_infer.outputs.text import format_cells


def escaped(text: str) -> str:
    """Printable ASCII, from which Python's `unicode_escape` codec gives the text back."""
    text = text.encode("unicode_escape").decode()
    # FITS drops a final space, and takes a final & to say that a header string goes on.
    return f"{text[:-1]}\\x{ord(text[-1]):x}" if text.endswith((" ", "&")) else text


def unused_name(stem: str, taken: set[str]) -> str:
    """The stem, numbered if `taken` has it in lower case. The answer is added to `taken`."""
    name, number = stem, 1
    while name.lower() in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name.lower())
    return name


def unit_in(standard: str, unit: str) -> str:
    """The unit as a standard spells it, or as it stood if the standard has no such unit."""
    with warnings.catch_warnings(), suppress(ValueError, TypeError):
        warnings.simplefilter("ignore")  # VOUnit deprecates the erg
        return str(Unit(unit).to_string(standard)) or unit
    return unit


def exceeds_int64(data: NDArray[Any]) -> bool:
    """Whether a column has integers that the widest kind, of 64 bits with a sign, cannot hold."""
    return data.dtype.kind == "u" and int(np.ma.filled(data, 0).max(initial=0)) >= 1 << 63


def as_digits(column: Column) -> Column:
    """The column as text, which holds an integer of any size."""
    return column._replace(data=np.array(format_cells(column, slice(None), str, ""), dtype=object))
