"""The bursts of the last few days, as the observer on shift needs them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, isnan, nan
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.alerts.ledger import id_of
from grbz_infer.alerts.lines import point_record
from grbz_infer.alerts.outlook import Outlook, outlook_of
from grbz_infer.alerts.roster import Group
from grbz_infer.alerts.tracked import Tracked
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.bursts.names import bare_name, named_day
from grbz_infer.bursts.passbands import Passband
from grbz_infer.bursts.photometry import Photometry, Point
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.messages import collation
from grbz_infer.messages.message import Message, Unread, by_reason
from grbz_infer.physics.elementwise import or_else
from grbz_infer.results import json_number
from grbz_infer.sky.sites import Site
from grbz_infer.sky.visibility import Night, Visibility

DAYS = 3.0
LOOK_BACK = 2.0
"""Days before the list's first from which messages are read, as they show that a burst is older."""

_DATED = re.compile(r"(?:EP|SB)?(\d{6})(?:[A-Z]{0,2}|\.?\d{2,3})")
_NOTHING_READ = "nothing was read from it"


class Report(NamedTuple):
    """One of a burst's circulars."""

    circular_id: float
    subject: str
    problems: Sequence[str]
    """What was not understood or was left out, in words."""


class Colour(NamedTuple):
    """What is needed to draw a passband's points."""

    wavelength: float
    """In angstrom."""
    vega_offset: float


@dataclass(frozen=True)
class LiveBurst:
    """One burst at one moment."""

    result: Tracked
    hours_since: float
    """The trigger or, if its time is not known, the latest that it can have been."""
    points: Photometry
    colours: Mapping[Passband, Colour]
    circulars: Sequence[Report]
    outlook: Outlook | None
    visibility: Visibility | None
    """None without a site or a position."""

    @property
    def unread(self) -> tuple[Unread, ...]:
        """What looked like evidence, and was left out."""
        return self.result.unread

    @property
    def latest(self) -> Point | None:
        """The last point. Of several taken together, a detection."""
        return max(self.points, key=_recency, default=None)

    @property
    def latest_detection(self) -> Point | None:
        """The last point that is no limit."""
        return _last_seen(self.points)

    def to_record(self, *, has_site: bool = False) -> dict[str, Any]:
        """Ready for `json.dumps`. With a site, a burst without a position has null for its keys."""
        record = self.result.to_record() | {
            "hours_since": json_number(self.hours_since),
            "peaks": [_numbers(peak._asdict()) for peak in self.result.peaks],
            "latest": self.latest and point_record(self.latest),
            "latest_detection": self.latest_detection and point_record(self.latest_detection),
            "outlook": self.outlook and _numbers(self.outlook._asdict()),
            "unread": [each._asdict() for each in self.unread],
            "not_understood": [each._asdict() for each in self.circulars if each.problems],
        }
        if has_site or self.visibility:
            for key in ("altitude", "hours_up", "moon_distance"):
                record[key] = json_number(getattr(self.visibility, key, nan))
        return record


def live_bursts(
    tracker: Tracker, now: float, days: float = DAYS, site: Site | None = None
) -> list[LiveBurst]:
    """A tracker's bursts of the days before an MJD, in the order of `live_among`."""
    messages = tracker.messages_since(now - days - LOOK_BACK)
    return live_among(messages, tracker.estimator, now, days, site)


def live_burst(tracker: Tracker, name: str, now: float, site: Site | None = None) -> LiveBurst:
    """One burst of any age, by any of its names."""
    group = tracker.group_named(name)
    understood = _understood(filter(None, map(tracker.ledger.get, map(id_of, group.messages))))
    return _live(group, understood, tracker.estimator, now, site and Night(site, now))


def live_among(
    messages: Sequence[Message],
    estimator: Estimator,
    now: float,
    days: float = DAYS,
    site: Site | None = None,
) -> list[LiveBurst]:
    """By P(z > 4), then those without a p(z), and last those whose redshift has been measured."""
    if not (recent := [own for own in _bursts(messages) if _is_live(own, now, days)]):
        return []
    night, understood = site and Night(site, now), _understood(messages)
    groups = map(Group, Tracked.of_bursts(estimator, recent), recent)
    kept = (group for group in groups if group.result.status != "retracted")
    return sorted((_live(each, understood, estimator, now, night) for each in kept), key=_priority)


def unplaced(messages: Sequence[Message]) -> list[str]:
    """The names of what was measured but cannot be listed, as nothing says when or where it was."""
    lost = (own for own in _bursts(messages) if isnan(_start(own)))
    return [own[0].name or "unnamed" for own in lost if any(each.measures for each in own)]


def _bursts(messages: Sequence[Message]) -> list[list[Message]]:
    return [list(own.values()) for own in collation.bursts_in(messages)] if messages else []


def _day_named(settled: Message) -> float:
    dated = (_DATED.fullmatch(bare_name(name)) for name in (settled.name, *settled.aliases))
    return next((named_day(match[1]) for match in dated if match), nan)


def _start(settled: Sequence[Message]) -> float:
    """The trigger's MJD; else its first message's, or the end of the day in its name if earlier.

    It is NaN for what has no time, day or position, as that may be no burst or an old one.
    """
    if triggers := [m.values["trigger_time"] for m in settled if "trigger_time" in m.values]:
        return triggers[0]
    first = min((message.sent for message in settled if message.sent), default=nan)
    if (day := _day_named(settled[0])) > first + 1:  # a mistyped name
        day = nan
    if isnan(day) and not any("ra" in message.values for message in settled):
        return nan
    return float(np.fmin(first, day + 1))


def _is_live(settled: Sequence[Message], now: float, days: float) -> bool:
    """The day in its name may not be over, and our clock may be slow."""
    # A name such as GRB 251231.57 is one team's own, for a burst that others call otherwise.
    is_burst = "." not in settled[0].name or any(message.measures for message in settled)
    return is_burst and now - days <= _start(settled) <= now + 1


def _understood(messages: Iterable[Message]) -> set[str]:
    """The digests of those that gave something, even if it has since been withdrawn."""
    return {message.digest for message in messages if message.measures or message.corrects}


def _live(
    group: Group, understood: set[str], estimator: Estimator, now: float, night: Night | None
) -> LiveBurst:
    result, messages = group
    points = Photometry(point for message in messages for point in message.points)
    return LiveBurst(
        result,
        24 * max(now - or_else(result.trigger_time, _start(messages)), 0.0),
        points,
        _colours(points, estimator),
        sorted(
            _report(m.circular_id, m, understood) for m in messages if m.circular_id is not None
        ),
        outlook_of(group, _last_seen(points), estimator, now),
        night.of(result.ra, result.dec) if night and not isnan(result.ra + result.dec) else None,
    )


def _colours(points: Photometry, estimator: Estimator) -> dict[Passband, Colour]:
    colours = {}
    for passband in set(points.passband):
        try:
            template = estimator.afterglow.templates.of(passband)
        except InputError:  # the burst's result gives the reason
            continue
        colours[passband] = Colour(template.wavelength, template.vega_offset)
    return colours


def _report(number: float, settled: Message, understood: set[str]) -> Report:
    problems = by_reason(settled.unread)
    if settled.fault and settled.fault.status == "invalid_input":
        problems.append(settled.fault.reason)
    elif not problems and settled.digest not in understood:
        problems.append(_NOTHING_READ)
    return Report(number, settled.subject, problems)


def _priority(burst: LiveBurst) -> tuple[bool, float, float, str]:
    result = burst.result
    chance = or_else(result.p_z_gt_4, -1.0)
    return not isnan(result.z_measured), -chance, burst.hours_since, result.name


def _last_seen(points: Photometry) -> Point | None:
    return max((point for point in points if not point.is_limit), key=_recency, default=None)


def _recency(point: Point) -> tuple[float, bool, float]:
    """Of points taken together, the best measured, or else the deepest limit."""
    doubt = point.flux if point.is_limit else or_else(point.mag_err, inf)
    return or_else(point.time, -inf), not point.is_limit, -doubt


def _numbers(record: Mapping[str, Any]) -> dict[str, Any]:
    return {k: json_number(v) if isinstance(v, float) else v for k, v in record.items()}
