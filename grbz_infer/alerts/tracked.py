"""A burst's result so far, from its messages."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from math import nan
from typing import Any

from grbz_infer.bursts.fields import PLACE
from grbz_infer.messages.message import Message, Unread
from grbz_infer.results import Result, Results


@dataclass(slots=True)
class Tracked(Result):
    """A burst's result so far, with when and where it was, and the circulars that it rests on."""

    trigger_time: float = nan
    """MJD."""
    ra: float = nan
    dec: float = nan
    position_err: float = nan
    circulars: tuple[float, ...] = ()
    replaces: tuple[str, ...] = ()
    """The names that this burst had in earlier results."""
    unread: tuple[Unread, ...] = ()
    """What looked like evidence and was left out. In an update, only that message's."""

    @staticmethod
    def extending(result: Result, place: Sequence[float], messages: Sequence[Message]) -> "Tracked":
        """From the values of `PLACE`, and the burst's messages as they were settled."""
        numbers = (m.circular_id for m in messages if m.measures and m.circular_id is not None)
        own = {each.name: getattr(result, each.name) for each in fields(Result)}
        return Tracked(
            **(own | dict(zip(PLACE, place, strict=True))),
            circulars=tuple(sorted(numbers)),
            unread=tuple(each for message in messages for each in message.unread),
        )

    @staticmethod
    def of_burst(results: Results, burst: int) -> "Tracked":
        """One of the bursts of some merged messages."""
        place = [float(results.measurements.column(name)[burst]) for name in PLACE]
        return Tracked.extending(results[burst], place, messages_of(results, burst))

    def to_record(self) -> dict[str, Any]:
        """The result columns, when and where the burst was, and the circulars that it rests on."""
        place = {name: getattr(self, name) for name in PLACE}
        known = {name: value if value == value else None for name, value in place.items()}
        return self.to_dict() | known | {"circulars": list(self.circulars)}


def messages_of(results: Results, burst: int) -> list[Message]:
    """The messages of one merged burst, as they were settled."""
    rows, burst_of, _ = results.origin
    own = [] if rows.messages is None else rows.messages[burst_of == burst].tolist()
    return list(filter(None, own))
