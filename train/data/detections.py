"""What the GBM, Konus-Wind and BAT teams' circulars say of a burst's gamma rays."""

import re
from collections.abc import Iterator, Mapping, Sequence
from math import nan
from typing import NamedTuple

from grbz_infer.bursts.fields import SHORT_T90
from grbz_infer.bursts.identity import SAME_BURST_SECONDS, SECONDS_A_DAY
from grbz_infer.bursts.names import gcn_key
from grbz_infer.readers.circulars.teams import BAT, GBM, KONUS, Team, find_team
from grbz_infer.readers.circulars.text import tidy
from grbz_infer.readers.messages import read_alert
from grbz_infer.readers.tables.places import read_place
from train.data.archive import Circular
from train.data.sightings import Sighting

_MAY_BE_A_TEAMS = re.compile(r"GBM|Konus|BAT\b|Swift detection|refined analysis", re.IGNORECASE)
# "At 21:01:28.19 UT", or Konus-Wind's "T0=56895.249 s UT (15:48:15.249)".
_TRIGGER_TIME = re.compile(r"(?:\bat |\bs ut \()(\d\d):(\d\d):(\d\d(?:\.\d+)?)")
# "RA, Dec = 332.883, 32.721 deg", or "RA = 110.3, Dec = 42.0".
_POSITION = re.compile(r"\bra(?:, dec)? (?:= )?(\d+\.\d+), (?:dec = )?([-+]?\d+\.\d+)")
_CALLED_SHORT = re.compile(r"\bshort\b", re.IGNORECASE)


class Detection(NamedTuple):
    """One team's circular."""

    team: Team
    sighting: Sighting
    """NaN for what the circular does not give."""
    values: Mapping[str, float]
    """What scoring reads from it; empty if it cannot be scored."""


def _sighting(key: str, body: str) -> Sighting:
    time = ra = dec = nan
    if clock := _TRIGGER_TIME.search(body):
        time = read_place("trigger_time", ":".join(clock.groups()), key) or nan
    if position := _POSITION.search(body):
        ra, dec = float(position[1]), float(position[2])
    return Sighting(f"GRB{key}", time, ra, dec)


def detections(keys: Sequence[str], circulars: Sequence[Circular]) -> Iterator[Detection]:
    """The three teams' circulars among a burst's."""
    for circular in circulars:
        if not _MAY_BE_A_TEAMS.search(circular.subject):
            continue
        body = tidy(circular.body).lower()
        team, _ = find_team(tidy(circular.subject).lower(), body)
        if team is None:
            continue
        alert = read_alert(
            {"circularId": circular.number, "subject": circular.subject, "body": circular.body}
        )
        if (key := gcn_key(alert.name)) in keys:
            yield Detection(team, _sighting(key, body), {} if alert.fault else alert.values)


def locate(key: str, found: Sequence[Detection]) -> Sighting:
    """GBM's trigger time if it has one, as its catalogue is to be matched; BAT's position."""

    def by_team(*order: Team) -> list[Sighting]:
        return [each.sighting for team in order for each in found if each.team is team]

    time = next((seen.time for seen in by_team(GBM, BAT, KONUS) if seen.time == seen.time), nan)
    place = next((seen[2:] for seen in by_team(BAT, GBM) if seen.ra == seen.ra), (nan, nan))
    return Sighting(f"GRB{key}", time, *place)


def is_short(circulars: Sequence[Circular], found: Sequence[Detection]) -> bool:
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
        if not abs(seen.time - burst.time) * SECONDS_A_DAY > SAME_BURST_SECONDS
    ]
    return max(reversed(usable), key=len, default={})
