"""Burst names: their spellings, and turning many into numbers at once."""

import re
from collections.abc import Mapping, Sequence
from math import nan
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Indices
from grbz_infer.times import mjd_of_day

_PREFIX = re.compile(r"(?:GRB|BN)[_-]?(?=\d)")
_PREFIX_CHARACTERS = "GRBNgrbn _-\xa0"
_GRB = re.compile(r"(\d\d)(\d\d)(\d\d)(?:(?P<gcn>[A-Z]{1,2})|(?P<fermi>\d{3}))?", re.ASCII)
_BETWEEN_ALIASES = re.compile(r"[/=,;()]")
_HAS_DATE = re.compile(r"\d{6}")
_NO_NAMES = frozenset({"", "-", "--", "?", "GRB", "N/A", "NA", "NAN", "NONE", "NULL", "UNKNOWN"})
_DATE_LENGTH = 6
_ODD_MULTIPLIER = 0x9E3779B97F4A7C15
_WORD = (1 << 64) - 1
_CASE_BIT = 0x20


def bare_name(name: str) -> str:
    """A name in capitals, without spaces, `GRB` or `bn`: the one spelling that is matched."""
    text = "".join(normalize("NFKC", name).upper().split()).rstrip(".")
    return text[prefix.end() :] if (prefix := _PREFIX.match(text)) else text


def stated_names(name: str) -> list[str]:
    """The bare names in a cell: two in `GRB 251202A / EP251202a`, and none in `unknown`."""
    text = bare_name(name)
    if not text.isalnum():
        parts = [bare_name(part) for part in _BETWEEN_ALIASES.split(text) if part]
        if len(parts) > 1 and all(map(_HAS_DATE.search, parts)):
            return parts
    return [] if text in _NO_NAMES else [text]


def sole_names(names: Sequence[str]) -> list[str] | None:
    """The bare names of many cells; None unless each cell surely states exactly one."""
    bare = list(map(bare_name, names))
    is_plain = _NO_NAMES.isdisjoint(bare) and not _BETWEEN_ALIASES.search("".join(bare))
    return bare if is_plain else None


def name_kind(bare: str) -> str | None:
    """`gcn` for 080916C, `fermi` for 080916009, `date` for 080916, and None for any other."""
    match = _GRB.fullmatch(bare)
    return (match.lastgroup or "date") if match else None


def gcn_key(name: str) -> str:
    """`GRB 090618` as `090618A`, for lists that leave the letter off a day's first burst."""
    bare = bare_name(name)
    return bare + "A" * (name_kind(bare) == "date")


def named_day(name: str) -> float:
    """The MJD at the start of the day in a GRB's name; NaN if it has none."""
    match = _GRB.fullmatch(bare_name(name))
    return mjd_of_day(*map(int, match.group(1, 2, 3))) if match else nan


def name_key(name: str) -> int:
    """A number for a name: a polynomial in its characters, to which padding adds nothing."""
    key = 0
    for character in reversed(name):
        key = (key + ord(character)) * _ODD_MULTIPLIER & _WORD
    return key


def name_keys(names: NDArray[np.str_]) -> NDArray[np.uint64]:
    """`name_key` for many."""
    width = names.itemsize // 4
    characters = np.ascontiguousarray(names).view(np.uint32).reshape(len(names), width)
    return np.asarray(characters @ np.full(width, _ODD_MULTIPLIER, np.uint64).cumprod())


def _date_keys(names: NDArray[np.str_]) -> NDArray[np.uint64]:
    starts = np.strings.lstrip(names, _PREFIX_CHARACTERS).astype(f"U{_DATE_LENGTH}")
    return name_keys((starts.view(np.uint32) | _CASE_BIT).view(starts.dtype))


class NameIndex:
    """Numbers by bare name, found in any usual spelling, with -1 for an unknown name."""

    def __init__(self, numbers: Mapping[str, int]) -> None:
        self._numbers = numbers
        self._dates = np.sort(_date_keys(np.array(["", *numbers])))

    def find(self, name: str) -> int:
        """One name's number."""
        for bare in stated_names(name):
            if bare in self._numbers:
                return self._numbers[bare]
        return -1

    def find_all(self, names: NDArray[np.str_]) -> Indices:
        """`find` for many. Only names that start with a known date are looked up one by one."""
        dates, found = _date_keys(names), np.full(len(names), -1)
        is_candidate = self._dates.take(self._dates.searchsorted(dates), mode="clip") == dates
        is_candidate &= names != ""
        found[is_candidate] = [self.find(name) for name in names[is_candidate].tolist()]
        return found
