"""What the reader takes from each burst's circulars, put together as the tracker does."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf, isnan
from typing import NamedTuple

import numpy as np

from grbz_infer.bursts.filters import band_of
from grbz_infer.bursts.photometry import LATEST, Photometry
from grbz_infer.messages.collation import alone, as_rows, collate
from grbz_infer.messages.message import Message
from grbz_infer.readers.archive import read_archive
from grbz_infer.readers.circulars.envelope import read_circular_record
from grbz_infer.times import DAY
from train.data.labels import Label
from train.data.sources import DataFiles


class Reported(NamedTuple):
    """One burst's afterglow."""

    points: Photometry
    values: Mapping[str, float] = {}
    """Its other fields, such as `ebv` and `nh_excess`."""


class Sent(NamedTuple):
    """A circular, and the seconds since the trigger at which it was sent."""

    delay: float
    message: Message


def read_messages(files: DataFiles, labels: Mapping[int, Label]) -> dict[int, list[Sent]]:
    """The circulars of each burst's first three days. A burst without a trigger time has none."""
    records = {float(each["circularId"]): each for each in read_archive(files["circulars"])}

    def early(label: Label) -> Iterator[Sent]:
        times = [each.time for each in (label.sighting, *label.other_sightings)]
        trigger = min((time for time in times if not isnan(time)), default=-inf)
        for circular in label.circulars:
            if (delay := ((circular.sent or inf) - trigger) * DAY) < LATEST:
                yield Sent(delay, read_circular_record(records[circular.number]))

    return {burst: list(early(label)) for burst, label in labels.items()}


def merged(messages: Sequence[Message]) -> Reported | None:
    """Of the bursts that the messages make, the one with the most points."""
    if not messages:
        return None
    rows = collate(as_rows(messages), {}).merged()
    points = [each or Photometry() for each in rows.points()]
    row = int(np.argmax([len(each) for each in points]))
    return Reported(points[row], rows.given(row))


def fullest_circular(messages: Sequence[Message]) -> Reported | None:
    """The ground-based circular with the most filters, if it has two."""

    def filters(message: Message) -> int:
        bands = {band_of(point.passband) for point in message.points}
        return sum(not band.startswith("uvot") for band in bands)

    best = max((alone(each) for each in messages if each.points), key=filters, default=None)
    return Reported(Photometry(best.points), best.values) if best and filters(best) > 1 else None
