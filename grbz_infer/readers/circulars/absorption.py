"""The X-ray absorbing column, in the sentences of Swift-XRT's and Einstein Probe's teams."""

import re

from grbz_infer.bursts.conversion import NINETY_PERCENT
from grbz_infer.bursts.fields import FIELDS, LEAST_COLUMN
from grbz_infer.messages.message import Message
from grbz_infer.readers.circulars.circular import Circular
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

_FXTS = re.compile(
    r"(?P<excess>intrinsic |excess |additional )?(?:(?:equivalent|hydrogen|absorption) ){0,2}"
    rf"(?:column density|\bn_?h\b)(?: value)? ?(?:of|=|is) ?(?:about )?\(?{QUANTITY} ?cm"
)
_IS_GALACTIC = re.compile(r"(?:galactic|milky way|fix(?:ed|ing)|assum\w{2,3})(?: \S{1,10}){0,4} $")
_AT_A_REDSHIFT = re.compile(r"redshift(?! (?:is )?fixed at 0(?!\.\d*[1-9]))|\bz ?=")


def read_column(circular: Circular) -> Message:
    """`nh_excess` and its error, from XRT's team or FXT's."""
    if "olumn" not in circular.raw and "FXT" not in circular.raw:
        return Message()
    if circular.instruments <= {"fxt", "wxt"} and circular.instruments:
        return _read_fxts(circular)
    values = find_excess_column(circular.lower)
    if not values and "absorption column is" in circular.lower:
        reason = "it is fitted at a redshift, or is not that of one source"
        return Message().leaving_out("XRT's absorbing column", reason)
    return Message(values=values)


def _read_fxts(circular: Circular) -> Message:
    """Its team mostly fixes the column at the Galaxy's, which says nothing of an excess."""
    text = next((e.lower for e in circular.sentences if _is_fxts_fit(e.lower)), "")
    fitted, galactic = list[re.Match[str]](), list[re.Match[str]]()
    for match in _FXTS.finditer(text):
        is_galactic = _IS_GALACTIC.search(text, max(match.start() - 60, 0), match.start())
        (galactic if is_galactic and not match["excess"] else fitted).append(match)
    if len(fitted) != 1:
        return Message()
    column, words = read_quantity(fitted[0]), fitted[0][0]
    if _AT_A_REDSHIFT.search(circular.lower):
        return Message().leaving_out(words, "FXT's column may be fitted at the burst's redshift")
    if not (fitted[0]["excess"] or galactic):
        return Message().leaving_out(words, "FXT's column is a total, without the Galaxy's share")
    foreground = 0.0 if fitted[0]["excess"] else read_quantity(galactic[0]).value
    return Message(values=_as_fields(Quantity(column.value - foreground, column.error)))


def _is_fxts_fit(sentence: str) -> bool:
    return (
        "cm" in sentence
        and "0.5-4" not in sentence
        and "wxt" not in sentence
        and "power" in sentence
    )


def find_excess_column(text: str) -> dict[str, float]:
    """`nh_excess` and its error, from the text of XRT's team in lower case."""
    if "column" not in text or _IN_REST_FRAME.search(text) or not (found := _excess(text)):
        return {}
    return _as_fields(found)


def _as_fields(found: Quantity) -> dict[str, float]:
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
