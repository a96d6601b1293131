"""A column that classes bursts as long or short, which T90 alone cannot always do."""

import re

import numpy as np

from grbz_infer.arrays import Mask
from grbz_infer.readers.tables.headers import squeeze
from grbz_infer.readers.tables.table import RawColumn

_HEADER = re.compile(r"(?:grb|burst)?(?:type|class|classification)")
_SHORT = re.compile(r"(?:short|sgrb|merger|kilonova).*|typei(?:ee)?|see")
_LONG = re.compile(r"(?:long|lgrb|collapsar).*|typeii")
# A letter may mean anything, such as spectroscopic, unless its opposite is there too.
_OPPOSITES = {"s": "l", "i": "ii"}


def classed_short(column: RawColumn) -> Mask | None:
    """The rows that the column calls short; None if it is no such column."""
    if not _HEADER.fullmatch(squeeze(column.header)):
        return None
    texts = column.texts()
    words = {text: squeeze(text) for text in set(texts)}
    letters = {short for short, long in _OPPOSITES.items() if long in words.values()}
    short = [text for text, word in words.items() if word in letters or _SHORT.fullmatch(word)]
    is_classes = short or letters or any(map(_LONG.fullmatch, words.values()))
    return np.isin(texts, short) if is_classes else None
