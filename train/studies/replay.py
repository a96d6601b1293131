"""Replaying the archive of circulars, to see how well p(z) is known as each night goes on."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf, isnan
from typing import NamedTuple

import numpy as np

from grbz_infer.alerts.ledger import Ledger, id_of
from grbz_infer.bursts.fields import PLACE
from grbz_infer.bursts.identity import Sightings, seconds_apart
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.names import bare_name, named_day
from grbz_infer.messages.collation import as_rows, collate
from grbz_infer.messages.corrections import REDSHIFTS, without
from grbz_infer.messages.message import Message
from train.data import objections
from train.data.labels import Label
from train.data.sightings import as_arrays

FIRST_ALERT, BEFORE_REPORT = "At the first alert", "Before the redshift report"
HOURS = {"30 minutes": 0.5, "3 hours": 3.0, "12 hours": 12.0, "48 hours": 48.0}

_OF_A_REDSHIFT = re.compile(r"redshift|spectrosc|photo-?z|high-z|\bz ?[=~<>]", re.IGNORECASE)
_FROM_SWIFT = re.compile(r"^(?!.*MASTER).*(?i:swift|\bBAT\b|XRT|UVOT)")  # MASTER's say "Swift GRB"
_OF_A_TRIGGER = re.compile(r"swift.{0,20}(?:trigger|detection)|BAT trigger", re.IGNORECASE)
_ANNOUNCED_WITHIN = 3 / 24  # days


class Checkpoint(NamedTuple):
    """A moment at which one burst is scored."""

    read: int
    """How many circulars had been sent by then."""
    burst: int
    moment: str


class Timetable:
    """The archive in the order in which it was sent."""

    def __init__(self, alerts: Sequence[Message]) -> None:
        self.alerts = sorted(alerts, key=lambda alert: (alert.sent or 0, alert.circular_id or 0))
        self._sent = [alert.sent or 0 for alert in self.alerts]
        self._place = {alert.circular_id: place for place, alert in enumerate(self.alerts)}

    def checkpoints(self, burst: int, label: Label, joined: Sequence[float]) -> list[Checkpoint]:
        """`joined` are the circulars that the tracker gives the burst in the end."""
        numbers = {*joined, *(circular.number for circular in label.circulars)}
        own = sorted(self._place[number] for number in numbers)
        trigger = self._trigger(label, own)
        read = {name: bisect_right(self._sent, trigger + h / 24) for name, h in HOURS.items()}
        read[FIRST_ALERT] = self._first_alert(own, trigger) + 1
        read[BEFORE_REPORT] = self._first_report(label, own)
        return [Checkpoint(count, burst, moment) for moment, count in read.items()]

    def _trigger(self, label: Label, own: list[int]) -> float:
        """The catalogues' earliest time, or else the circulars', or else the start of its day."""
        listed = np.fmin.reduce([seen.time for seen in (label.sighting, *label.other_sightings)])
        reported = [self.alerts[place].values.get("trigger_time", np.nan) for place in own]
        times = (float(listed), *reported, named_day(label.keys[0]))
        return next(time for time in times if not isnan(time))

    def _first_alert(self, own: list[int], trigger: float) -> int:
        """Swift's first circular, found by its subject so that one that was not read is a miss."""
        soon = range(*(bisect_right(self._sent, trigger + t) for t in (0, _ANNOUNCED_WITHIN)))
        triggers = {alias for place in own for alias in self.alerts[place].aliases}
        nameless = [
            place
            for place in soon
            if not (alert := self.alerts[place]).name
            and _OF_A_TRIGGER.search(self._subject(place))
            and not (triggers and alert.aliases and triggers.isdisjoint(alert.aliases))
        ]
        named = [place for place in own if _FROM_SWIFT.search(self._subject(place))]
        return min([*named, *nameless], default=-1)

    def _first_report(self, label: Label, own: list[int]) -> int:
        """The reader's word is not enough: a subject, or the true value in the text, counts too."""
        stating = {each.number for each in objections.stating(label.z, label.circulars)}
        for place in own:
            alert = self.alerts[place]
            is_read = alert.is_redshift_report or not alert.values.keys().isdisjoint(REDSHIFTS)
            is_titled = _OF_A_REDSHIFT.search(self._subject(place))
            if is_read or is_titled or alert.circular_id in stating:
                return place
        return len(self.alerts)

    def _subject(self, place: int) -> str:
        return self.alerts[place].subject

    def replay(
        self, labels: Sequence[Label], checkpoints: Sequence[Checkpoint]
    ) -> Iterator[tuple[Checkpoint, Measurements | None]]:
        """Each burst's merged row as the tracker had it then, with no name, redshift or limit."""
        ledger, read = Ledger.temporary(), 0
        for checkpoint in sorted(checkpoints):
            for alert in self.alerts[read : checkpoint.read]:
                ledger.put(without(alert, REDSHIFTS))
            read, label = checkpoint.read, labels[checkpoint.burst]
            entries = _about(ledger, label)
            if checkpoint.moment == BEFORE_REPORT and read < len(self.alerts):
                # The archive has only a circular's last version, which may know the redshift.
                entries = [e for e in entries if (e.edited or 0) < self._sent[read]]
            yield checkpoint, _merged(entries, label)

    def final_circulars(self, labels: Sequence[Label]) -> list[list[float]]:
        """The circulars of each burst, once all have been read."""
        collated = collate(as_rows(self.alerts), {})
        names, row_of = collated.rows.all_names()
        bursts_named: dict[str, set[int]] = {}
        for name, burst in zip(names.tolist(), collated.burst_of[row_of].tolist(), strict=True):
            bursts_named.setdefault(bare_name(name), set()).add(burst)
        numbers = np.array([alert.circular_id for alert in self.alerts], float)
        bursts = (
            {b for name in label.names for b in bursts_named.get(bare_name(name), ())} - {-1}
            for label in labels
        )
        return [numbers[np.isin(collated.burst_of, list(own))].tolist() for own in bursts]


def _about(ledger: Ledger, label: Label) -> list[Message]:
    place = dict(zip(PLACE, label.sighting[1:], strict=False))
    found = (entry for name in label.names for entry in ledger.about(name, **place))
    return list({id_of(entry): entry for entry in found}.values())


def _merged(entries: list[Message], label: Label) -> Measurements | None:
    """Of the bursts that the entries make, the fullest with the label's name or time and place."""
    if not entries:
        return None
    # No shipped alias is used, as a new burst has none.
    collated = collate(as_rows(entries), {})
    rows, burst_of = collated.rows, collated.burst_of
    names, row_of = rows.all_names()
    is_named = np.isin(list(map(bare_name, names.tolist())), list(map(bare_name, label.names)))
    is_seen = seconds_apart(as_arrays([label.sighting]), Sightings.of(rows)) < inf
    own = sorted({*burst_of[row_of[is_named]].tolist(), *burst_of[is_seen].tolist()} - {-1})
    if not own:
        return None
    counts = np.array([each.measures for each in np.asarray(rows.messages)])
    fullest = max(own, key=lambda burst: int(counts[burst_of == burst].sum()))
    row = collated.merged().take(np.array([fullest]))
    # Without its name, nothing can be looked up in the shipped lists of redshifts and mergers.
    return replace(row, names=np.array([""]))
