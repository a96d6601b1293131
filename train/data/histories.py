"""Each burst's circulars in the order in which they were sent, with its redshift hidden."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf, isnan, nan
from typing import NamedTuple

import numpy as np

from grbz_infer.bursts.fields import HOST
from grbz_infer.bursts.instruments import EINSTEIN_PROBE, LOCATED_BY, SVOM, SWIFT
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.names import bare_name, named_day
from grbz_infer.messages.collation import as_rows, collate
from grbz_infer.messages.corrections import REDSHIFTS, without
from grbz_infer.messages.message import Message
from train.data import objections
from train.data.labels import Label

_HOST_MAGNITUDES = ("host_mag", "host_mag_limit")
_OF_A_REDSHIFT = re.compile(r"redshift|spectrosc|photo-?z|high-z|\bz ?[=~<>]", re.IGNORECASE)
_FROM_SWIFT = re.compile(r"^(?!.*MASTER).*(?i:swift|\bBAT\b|XRT|UVOT)")  # MASTER's say "Swift GRB"
_OF_A_TRIGGER = re.compile(r"swift.{0,20}(?:trigger|detection)|BAT trigger", re.IGNORECASE)
_ANNOUNCED_WITHIN = 3 / 24  # days
_DISCOVERY = {
    SWIFT: re.compile(
        r"swift(?:[ /-]BAT)? (?:detection of an? |refined)|BAT refined", re.IGNORECASE
    ),
    SVOM: re.compile(r"SVOM (?:detection|trigger)|SVOM[ /-]ECLAIRs", re.IGNORECASE),
    EINSTEIN_PROBE: re.compile(r"\bEP ?\d{6}|EP-WXT"),
}


class History(NamedTuple):
    """One burst. Times are MJDs."""

    name: str
    label: int
    """Its place among the labels, or -1 if no list gives it a redshift."""
    mission: str
    """The first of `LOCATED_BY` that found it, or none."""
    trigger: float
    announced: float
    """When Swift's first circular on it was sent, whether or not that could be read; else 0."""
    reported: float
    """When its redshift was first spoken of; infinite if it never was."""
    has_redshift: bool
    """Whether a list or a circular gives it a spectroscopic one."""
    messages: list[Message]
    """Without any redshift or limit, and without a host that came with or after the report."""
    host: dict[str, float]
    """Its host's magnitude or limit, whenever that was sent. It may train, but never score."""
    as_sent: list[Message]
    """The messages with nothing hidden."""

    def until(self, hours: float) -> list[Message]:
        """What had been sent that long after the trigger."""
        return [each for each in self.messages if _sent(each) <= self.trigger + hours / 24]

    def before_report(self) -> list[Message]:
        """The archive has only a circular's last version, so a later edit does not count."""
        return [each for each in self.messages if last_sent(each) < self.reported]

    def at_first_alert(self) -> list[Message]:
        """What had been sent when Swift's first circular was."""
        return [each for each in self.messages if _sent(each) <= self.announced]


def _sent(message: Message) -> float:
    return message.sent or 0


def last_sent(message: Message) -> float:
    """When the version that the archive has was sent."""
    return max(_sent(message), message.edited or 0)


def histories(archive: Sequence[Message], labels: Sequence[Label]) -> list[History]:
    """One for each label, in their order, and then one for every other burst of the archive."""
    archive = sorted(archive, key=lambda each: (_sent(each), each.circular_id or 0))
    collated = collate(as_rows(archive), {})
    places: dict[int, list[int]] = defaultdict(list)
    for place, burst in enumerate(collated.burst_of.tolist()):
        places[burst].append(place)
    named: dict[str, set[int]] = defaultdict(set)
    names, row_of = collated.rows.all_names()
    for name, burst in zip(names.tolist(), collated.burst_of[row_of].tolist(), strict=True):
        named[bare_name(name)].add(burst)
    numbered = {each.circular_id: each for each in archive}

    nameless = [each for each in archive if not each.name and _OF_A_TRIGGER.search(each.subject)]
    found, others = [], set(places) - {-1}
    for index, label in enumerate(labels):
        bursts = {burst for name in label.names for burst in named[bare_name(name)]} - {-1}
        others -= bursts
        own = [archive[place] for place in sorted(p for burst in bursts for p in places[burst])]
        # The reader's word is not enough: a subject, or the true value in the text, counts too.
        titled = [numbered[circular.number] for circular in label.circulars]
        stating = [numbered[each.number] for each in objections.stating(label.z, label.circulars)]
        reports = [*filter(_is_report, (*own, *titled)), *stating]
        seen = (label.sighting, *label.other_sightings)
        times = (np.fmin.reduce([each.time for each in seen]), *_triggers(own))
        history = _history(label.names[0], own, reports, (*times, named_day(label.keys[0])))
        is_listed = label.z > 0 and not label.is_photometric
        found.append(
            history._replace(
                label=index,
                mission=_mission([*own, *titled]),
                announced=_announced([*own, *titled], nameless, history.trigger),
                has_redshift=history.has_redshift or is_listed,
            )
        )
    for burst in sorted(others):
        own = [archive[place] for place in places[burst]]
        name, times = str(collated.rows.names[places[burst][0]]), (*_triggers(own), _sent(own[0]))
        found.append(_history(name, own, list(filter(_is_report, own)), times))
    return found


def _triggers(messages: Sequence[Message]) -> Iterator[float]:
    return (each.values.get("trigger_time", nan) for each in messages)


def _announced(own: Sequence[Message], nameless: Sequence[Message], trigger: float) -> float:
    triggers = {alias for each in own for alias in each.aliases}
    alerts = [each for each in own if _FROM_SWIFT.search(each.subject)] + [
        each
        for each in nameless
        if 0 < _sent(each) - trigger <= _ANNOUNCED_WITHIN
        and not (triggers and each.aliases and triggers.isdisjoint(each.aliases))
    ]
    return min(map(_sent, alerts), default=0)


def _history(
    name: str, own: list[Message], reports: list[Message], times: Sequence[float]
) -> History:
    reported = min(map(_sent, reports), default=inf)
    hidden = [
        without(each, REDSHIFTS if last_sent(each) < reported else (*REDSHIFTS, *HOST))
        for each in own
    ]
    return History(
        name,
        label=-1,
        mission=_mission(own),
        trigger=float(next(time for time in times if not isnan(time))),
        announced=_announced(own, [], nan),
        reported=reported,
        has_redshift=any("redshift" in each.values for each in own),
        messages=hidden,
        host={n: v for each in own for n, v in each.values.items() if n in _HOST_MAGNITUDES},
        as_sent=own,
    )


def _is_report(message: Message) -> bool:
    """A galaxy's catalogued redshift is evidence on the burst's, and no report of it."""
    given = message.values.keys() - ({"z_reported"} if "host_z" in message.values else set())
    is_read = message.is_redshift_report or not given.isdisjoint(REDSHIFTS)
    return is_read or bool(_OF_A_REDSHIFT.search(message.subject))


def _mission(messages: Sequence[Message]) -> str:
    """Subjects count too, so that a burst whose alerts were not read stays in the sample."""
    subjects = "\n".join(each.subject for each in messages)
    instruments = {each.instrument for each in messages}
    for mission, instrument in LOCATED_BY.items():
        if instrument in instruments or _DISCOVERY[mission].search(subjects):
            return mission
    return ""


def merged(bursts: Sequence[Sequence[Message]]) -> tuple[Measurements, list[int]]:
    """What a tracker makes of each burst's messages: nameless rows, and the bursts that have one.

    Where it cannot yet tell that the messages are of one burst, the row is that of the most.
    """
    messages = [each for own in bursts for each in own]
    collated = collate(as_rows(messages), {})  # no shipped alias is used, as a new burst has none
    groups = np.where([each.measures for each in messages], collated.burst_of, -1)
    ends = np.cumsum([len(own) for own in bursts])
    fullest = {
        burst: np.bincount(own[own >= 0]).argmax()
        for burst, own in enumerate(np.split(groups, ends[:-1]))
        if (own >= 0).any()
    }
    rows = collated.merged().take(np.array(list(fullest.values()), np.intp))
    # Without its name, nothing can be looked up in the shipped lists of redshifts and mergers.
    return replace(rows, names=np.full(len(rows), "")), list(fullest)
