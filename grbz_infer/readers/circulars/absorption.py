"""The X-ray absorbing column, in the standard sentences of Swift-XRT's team."""

import re

from grbz_infer.bursts.conversion import NINETY_PERCENT
from grbz_infer.bursts.fields import FIELDS, LEAST_COLUMN
from grbz_infer.readers.circulars.quantities import QUANTITY, Quantity, read_quantity

# "... in excess of the Galactic value (9e20 cm^-2), with an excess column of 5.7 x 10^21 cm^-2"
_EXCESS = re.compile(rf"with an excess column of {QUANTITY} cm")
# The summary of the photon-counting spectrum is the last word, so it comes first.
_TOTALS = (
    re.compile(rf"total column: {QUANTITY} cm\S{{0,4}} (?=galactic foreground)"),
    re.compile(
        rf"best-fitting absorption column is {QUANTITY} cm\S{{0,4}} "
        r"(?:in excess of|consistent with) the (?=galactic value)"
    ),
)
_GALACTIC = re.compile(rf"galactic (?:value of|foreground:) {QUANTITY} cm")
_NO_EXCESS = re.compile(
    r"(?:gives a column density|best-fitting absorption column is) consistent with the galactic"
)
# Once z is known the column is fitted there, and would bring z into p(z).
_IN_REST_FRAME = re.compile(r"at a redshift|intrinsic column|at z ?=")


def find_excess_column(text: str) -> dict[str, float]:
    """`nh_excess` and its error, from a circular's tidied text in lower case."""
    if "column" not in text or _IN_REST_FRAME.search(text) or not (found := _excess(text)):
        return {}
    if found.value >= FIELDS["nh_excess"].valid[1]:
        return {}
    values = {"nh_excess": found.value * (found.value >= LEAST_COLUMN)}
    return values | ({"nh_excess_err": found.error / NINETY_PERCENT} if found.error else {})


def _excess(text: str) -> Quantity | None:
    if len(stated := list(_EXCESS.finditer(text))) == 1:
        excess = read_quantity(stated[0])
        return excess if excess.value >= LEAST_COLUMN else None  # it has lost its exponent
    for pattern in _TOTALS:
        stated = list(pattern.finditer(text))
        if len(stated) > 1:  # of several sources, or of several times
            return None
        if stated and (foreground := _GALACTIC.match(text, stated[0].end())):
            total, galactic = read_quantity(stated[0]), read_quantity(foreground).value
            is_sound = galactic >= LEAST_COLUMN and not 0 < total.value < LEAST_COLUMN
            return Quantity(max(total.value - galactic, 0.0), total.error) if is_sound else None
    return Quantity(0.0, None) if _NO_EXCESS.search(text) else None
