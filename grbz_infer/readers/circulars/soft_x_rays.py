"""What Einstein Probe's WXT measures of a burst, at 0.5-4 keV."""

import re

from grbz_infer.bursts import marks
from grbz_infer.messages.message import Message, Unread
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.quantities import QUANTITY, TIME_UNIT, read_quantity
from grbz_infer.times import SECONDS_IN

_ABOUT = r"(?:(?:for|of|is|was|estimated|to be|about|around|approximately|roughly) ){0,5}~? ?"
_FIGURES = {
    marks.WXT_DURATION: (
        re.compile(rf"(?:last(?:s|ed|ing)|duration) {_ABOUT}{QUANTITY} ?(?P<unit>{TIME_UNIT})"),
        "duration {:g} s",
    ),
    marks.WXT_FLUX: (
        re.compile(
            rf"average[^.]{{0,20}}(?:0\.5[^.]{{0,9}})?\S{{0,9}} ?flux {_ABOUT}\(?{QUANTITY} ?erg"
        ),
        "mean flux {:g} erg/cm2/s",
    ),
    marks.WXT_INDEX: (re.compile(rf"photon index {_ABOUT}{QUANTITY}"), "photon index {:g}"),
}
_FOLLOW_UP = re.compile(r"follow-up x-ray telescope|\bfxt\b|0\.5 ?- ?10")
_NOT_TRAINED = "it is WXT's, at 0.5-4 keV, on which no model is trained"


def read_soft_x_rays(circular: Circular) -> Message:
    """The figures are kept as marks, apart from the gamma rays' fields, which the stacks take."""
    values, unread, is_wxts = {}, [], True
    for sentence in circular.sentences:
        text = sentence.lower
        is_wxts = "0.5-4" in text or (is_wxts and not _FOLLOW_UP.search(text))
        for mark, (pattern, wording) in _FIGURES.items():
            if is_wxts and mark not in values and (match := pattern.search(text)):
                unit = SECONDS_IN[match["unit"]] if mark == marks.WXT_DURATION else 1
                values[mark] = read_quantity(match).value * unit
                unread.append(Unread(wording.format(values[mark]), _NOT_TRAINED))
    return Message(values=values, unread=tuple(unread))
