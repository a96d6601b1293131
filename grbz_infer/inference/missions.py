"""SVOM's and Einstein Probe's priors: they find softer bursts than Swift, at other redshifts."""

from collections.abc import Mapping
from math import nan
from typing import NamedTuple

from grbz_infer.arrays import Each
from grbz_infer.bursts import marks
from grbz_infer.bursts.instruments import CODE_OF, LOCATED_BY, SWIFT
from grbz_infer.bursts.measurements import Values
from grbz_infer.physics.elementwise import or_else

OWN_PRIORS = tuple(mission for mission in LOCATED_BY if mission != SWIFT)


class Shift(NamedTuple):
    """From Swift's p(z) to a mission's, in the log-odds of the base distribution."""

    location: float
    stretch: float


def is_found_by(values: Values, mission: str) -> Each:
    """Whether the mission located the burst. A lone measurement speaks for its own."""
    own = values.get(marks.INSTRUMENT, nan)
    code = or_else(values[marks.LOCATOR], own) if marks.LOCATOR in values else own
    return code == CODE_OF[LOCATED_BY[mission]]


def has_own_prior(values: Values) -> Each:
    """Whether one of `OWN_PRIORS` located it."""
    found = False
    if marks.INSTRUMENT in values:
        for mission in OWN_PRIORS:
            found = found | is_found_by(values, mission)
    return found


def shifted(
    location: Each, scale: Each, values: Values, shifts: Mapping[str, Shift]
) -> tuple[Each, Each]:
    """The location and scale of p(z), given who found each burst."""
    for mission, shift in shifts.items():
        is_own = is_found_by(values, mission)
        location = location + shift.location * is_own
        scale = scale * (1 + (shift.stretch - 1) * is_own)
    return location, scale
