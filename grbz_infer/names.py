"""Burst names: matching their spellings, and turning many into numbers at once."""

from collections.abc import Mapping
from math import nan

import numpy as np
from numpy.typing import NDArray

from grbz_infer.elementwise import Floats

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


class KnownBursts:
    """Redshifts by name, in any usual spelling."""

    def __init__(self, redshifts: Mapping[str, float]) -> None:
        self._redshifts = {bare_name(name): z for name, z in redshifts.items() if bare_name(name)}
        self._dates = np.sort(_date_keys(np.array(["", *redshifts])))

    def redshift(self, name: str) -> float:
        """NaN for an unknown burst."""
        return self._redshifts.get(bare_name(name), nan)

    def redshifts(self, names: NDArray[np.str_]) -> Floats:
        """`redshift` for many. Only names that start with a known date are looked up one by one."""
        dates, found = _date_keys(names), np.full(len(names), nan)
        is_candidate = self._dates.take(self._dates.searchsorted(dates), mode="clip") == dates
        found[is_candidate] = [self.redshift(name) for name in names[is_candidate].tolist()]
        return found
