"""The filters, depths and moment that a user asks about."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from math import isnan, nan
from typing import Any, NamedTuple

from grbz_infer.analysis.planning.exposures import Exposure
from grbz_infer.bursts.fields import PLACE
from grbz_infer.bursts.filters import FILTERS, find_filter, passband_of, system_of
from grbz_infer.bursts.passbands import Passband
from grbz_infer.bursts.photometry import AB, MAGNITUDES
from grbz_infer.errors import InputError
from grbz_infer.readers.fields import read_value
from grbz_infer.readers.photometry.options import PhotometryOptions
from grbz_infer.readers.photometry.passbands import read_curve
from grbz_infer.times import SECONDS_IN

MOST_FILTERS = 30

_DURATION = re.compile(r"(?:t0? ?)?\+? ?(\d+\.?\d*|\.\d+) ?([a-z]+)")


class When(NamedTuple):
    """The moment of the exposures, in one way or the other; in neither if it is left open."""

    mjd: float = nan
    seconds: float = nan
    """Since the trigger."""

    @property
    def is_given(self) -> bool:
        """Whether the user chose it."""
        return not (isnan(self.mjd) and isnan(self.seconds))


def read_when(at: Any) -> When:
    """From a date or an MJD, or from the time since the trigger: `2h`, a timedelta, a Quantity."""
    if at is None:
        return When()
    if isinstance(at, timedelta):
        return When(seconds=at.total_seconds())
    if getattr(getattr(at, "unit", None), "physical_type", None) == "time":
        return When(seconds=float(at.to_value("s")))
    if (match := _DURATION.fullmatch(str(at)[:50].strip().lower())) and match[2] in SECONDS_IN:
        return When(seconds=float(match[1]) * SECONDS_IN[match[2]])
    first, last = PLACE["trigger_time"].valid
    if not first < (mjd := (read_value("trigger_time", at) or {}).get("trigger_time", nan)) < last:
        raise InputError(
            f"--at {at!r} is not a time; write it in UTC as 2025-03-15T01:30, as an MJD, or as the "
            "time since the trigger, such as 2h"
        )
    return When(mjd)


def read_exposures(filters: Any, depth: Any, options: PhotometryOptions) -> list[Exposure]:
    """`depth` is one magnitude for all the filters, or one for each, in order or by name."""
    names = [str(name) for name in _listed(filters)]
    if not 0 < len(names) <= MOST_FILTERS:
        raise InputError(f"--filters takes 1 to {MOST_FILTERS} filters, such as g,r,i,z,J")
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"--filters names {twice[0]} twice")
    depths = [depth.get(name) for name in names] if isinstance(depth, Mapping) else _listed(depth)
    if len(depths) not in (1, len(names)):
        raise InputError(f"--depth takes one magnitude, or one for each of {len(names)} filters")
    exposures = []
    for name, limit in zip(names, [*depths] * (len(names) // len(depths)), strict=True):
        passband = _passband(name, options.filters or {})
        known = passband if isinstance(passband, str) else ""
        system = options.system or (FILTERS[known].system if known else None) or AB
        exposures.append(Exposure(name, passband, _depth(limit), system_of(known, system)))
    return exposures


def _listed(given: Any) -> Sequence[Any]:
    if isinstance(given, str):
        return [part.strip() for part in given.split("," if "," in given else None) if part.strip()]
    try:
        return list(given)
    except TypeError:
        return [given]


def _passband(name: str, chosen: Mapping[str, Any]) -> Passband:
    if name not in chosen:
        return passband_of(name)
    if not isinstance(choice := chosen[name], str):
        return read_curve(name, choice)
    if choice == "ignore":  # which is about the points
        return passband_of(name)
    return find_filter(choice) or read_curve(name, choice)


def _depth(given: Any) -> float:
    try:
        depth = float(getattr(given, "value", given))
    except (TypeError, ValueError):
        depth = nan
    if not MAGNITUDES[0] <= depth <= MAGNITUDES[1]:
        raise InputError(f"--depth takes a 3-sigma limiting magnitude such as 22, not {given!r}")
    return depth
