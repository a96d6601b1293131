"""A burst's result so far, from its messages."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from math import nan
from typing import Any

import numpy as np

from grbz_infer.bursts.fields import PLACE
from grbz_infer.estimator import Estimator
from grbz_infer.messages.collation import collated_of
from grbz_infer.messages.message import Message, Unread
from grbz_infer.results import Result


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
    def extending(
        result: Result, place: Sequence[float], messages: Collection[Message]
    ) -> "Tracked":
        """From the values of `PLACE`, and the burst's messages as they were settled."""
        numbers = (m.circular_id for m in messages if m.measures and m.circular_id is not None)
        own = {each.name: getattr(result, each.name) for each in fields(Result)}
        own.update(zip(PLACE, place, strict=True))
        return Tracked(
            **own,
            circulars=tuple(sorted(numbers)),
            unread=tuple(each for message in messages for each in message.unread),
        )

    @staticmethod
    def of_bursts(estimator: Estimator, bursts: Sequence[Collection[Message]]) -> list["Tracked"]:
        """Score some bursts, each given as its settled messages."""
        results = estimator.predict_collated(collated_of(bursts))
        places = np.column_stack([results.measurements.column(name) for name in PLACE]).tolist()
        return list(map(Tracked.extending, results, places, bursts))

    def to_record(self) -> dict[str, Any]:
        """The result columns, when and where the burst was, and the circulars that it rests on."""
        place = {name: getattr(self, name) for name in PLACE}
        known = {name: value if value == value else None for name, value in place.items()}
        return self.to_dict() | known | {"circulars": list(self.circulars)}
