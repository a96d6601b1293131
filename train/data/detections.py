"""What the GBM, Konus-Wind and BAT teams' circulars say of a burst's gamma rays."""

import re
from collections.abc import Iterator, Mapping, Sequence
from math import nan
from typing import NamedTuple

from grbz_infer.bursts.fields import BRIGHTNESS, SHORT_T90
from grbz_infer.bursts.identity import SAME_BURST_SECONDS
from grbz_infer.bursts.names import gcn_key
from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.circulars.teams import BAT, GBM, KONUS, Team
from grbz_infer.times import DAY
from train.data.archive import Archived
from train.data.sightings import Sighting

_MAY_BE_A_TEAMS = re.compile(r"GBM|Konus|BAT\b|Swift detection|refined analysis", re.IGNORECASE)
_TEAMS = {team.instrument: team for team in (GBM, KONUS, BAT)}
_CALLED_SHORT = re.compile(r"\bshort\b", re.IGNORECASE)


class Detection(NamedTuple):
    """One team's circular."""

    team: Team
    sighting: Sighting
    """NaN for what the circular does not give."""
    values: Mapping[str, float]
    """What scoring reads from it; empty if it cannot be scored, or only from rough values."""


def detections(keys: Sequence[str], circulars: Sequence[Archived]) -> Iterator[Detection]:
    """The three teams' circulars among a burst's."""
    for circular in circulars:
        if not _MAY_BE_A_TEAMS.search(circular.subject):
            continue
        alert = read_message(
            {"circularId": circular.number, "subject": circular.subject, "body": circular.body}
        )
        if alert.instrument in _TEAMS and (key := gcn_key(alert.name)) in keys:
            place = (alert.values.get(field, nan) for field in ("trigger_time", "ra", "dec"))
            seen = Sighting(f"GRB{key}", *place)
            values = alert.values
            is_rough = any(mark.endswith("_rough") for mark in values)
            is_measured = not (alert.fault or is_rough or values.keys().isdisjoint(BRIGHTNESS))
            yield Detection(_TEAMS[alert.instrument], seen, values if is_measured else {})


def locate(key: str, found: Sequence[Detection]) -> Sighting:
    """GBM's trigger time if it has one, as its catalogue is to be matched; BAT's position."""

    def by_team(*order: Team) -> list[Sighting]:
        return [each.sighting for team in order for each in found if each.team is team]

    time = next((seen.time for seen in by_team(GBM, BAT, KONUS) if seen.time == seen.time), nan)
    place = next((seen[2:] for seen in by_team(BAT, GBM) if seen.ra == seen.ra), (nan, nan))
    return Sighting(f"GRB{key}", time, *place)


def is_short(circulars: Sequence[Archived], found: Sequence[Detection]) -> bool:
    """Whether a subject calls the burst short, or every team that timed it found it so."""
    durations = [each.values["t90"] for each in found if "t90" in each.values]
    is_called_short = any(_CALLED_SHORT.search(circular.subject) for circular in circulars)
    return is_called_short or max(durations, default=nan) <= SHORT_T90


def fullest(team: Team, burst: Sighting, found: Sequence[Detection]) -> Mapping[str, float]:
    """The team's circular with most values, and the latest of equals, which may be a correction.

    One that gives another trigger time is about another of the day's bursts.
    """
    usable = [
        values
        for author, seen, values in found
        if author is team and "t90" in values
        if not abs(seen.time - burst.time) * DAY > SAME_BURST_SECONDS
    ]
    return max(reversed(usable), key=len, default={})
