"""Burst names: matching their spellings, and turning many into numbers at once."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from grbz_infer.elementwise import Indices

_PREFIX_CHARACTERS = "GRBNgrbn _-\xa0"
_DATE_LENGTH = 6
_ODD_MULTIPLIER = 0x9E3779B97F4A7C15
_CASE_BIT = 0x20


def bare_name(name: str) -> str:
    """A burst's name without `GRB` or `bn`, for matching."""
    return name.lstrip(_PREFIX_CHARACTERS).upper().replace(" ", "")


def name_keys(names: NDArray[np.str_]) -> NDArray[np.uint64]:
    """A number for each name: a polynomial in its characters, to which padding adds nothing."""
    width = names.itemsize // 4
    characters = np.ascontiguousarray(names).view(np.uint32).reshape(len(names), width)
    return np.asarray(characters @ np.full(width, _ODD_MULTIPLIER, np.uint64).cumprod())


def _date_keys(names: NDArray[np.str_]) -> NDArray[np.uint64]:
    starts = np.strings.lstrip(names, _PREFIX_CHARACTERS).astype(f"U{_DATE_LENGTH}")
    return name_keys((starts.view(np.uint32) | _CASE_BIT).view(starts.dtype))


class NameIndex:
    """Numbers by name, in any usual spelling, with -1 for an unknown name."""

    def __init__(self, numbers: Mapping[str, int]) -> None:
        self._numbers = {bare_name(name): n for name, n in numbers.items() if bare_name(name)}
        self._dates = np.sort(_date_keys(np.array(["", *numbers])))

    def find(self, name: str) -> int:
        """One name's number."""
        return self._numbers.get(bare_name(name), -1)

    def find_all(self, names: NDArray[np.str_]) -> Indices:
        """`find` for many. Only names that start with a known date are looked up one by one."""
        dates, found = _date_keys(names), np.full(len(names), -1)
        is_candidate = self._dates.take(self._dates.searchsorted(dates), mode="clip") == dates
        found[is_candidate] = [self.find(name) for name in names[is_candidate].tolist()]
        return found
