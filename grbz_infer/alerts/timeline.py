"""How one burst's p(z) changed, message by message."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from math import nan
from typing import NamedTuple

import numpy as np

from grbz_infer.alerts.roster import may_tell
from grbz_infer.alerts.tracked import Tracked
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.messages.collation import MAX_MESSAGES, TOO_MANY, bursts_in, collate
from grbz_infer.messages.message import Message

_AT_ONCE = 50  # steps, which share the fixed costs of merging and scoring


class Step(NamedTuple):
    """One message, and its burst's result once that had been read."""

    message: Message
    hours: float
    """From the trigger to the message; NaN if either time is not known."""
    result: Tracked
    """With what was left out of this message."""
    reported_redshift: float
    """The messages' so far. The result's `z_measured` may be from a list made years later."""


def follow_burst(estimator: Estimator, rows: Measurements, name: str) -> list[Step]:
    """A step for each message that told something of the burst, or seemed to, oldest first."""
    if rows.messages is None or not all(rows.messages.tolist()):
        raise InputError("a timeline is made from circulars or other alerts, not from a table")
    messages: list[Message] = rows.messages.tolist()
    whole = collate(rows)
    if (is_own := whole.rows_of(name)).sum() > MAX_MESSAGES:
        raise InputError(TOO_MANY.reason)
    trigger = np.fmin.reduce(whole.rows.column("trigger_time")[is_own])
    # Another burst's correction of its name may take a circular from this one.
    order = [row for row in whole.order.tolist() if is_own[row] or messages[row].wrong_name]
    moments = _moments([messages[row] for row in order], is_own[order].tolist())
    steps: list[Step] = []
    while batch := list(islice(moments, _AT_ONCE)):
        results = Tracked.of_bursts(estimator, [burst for _, _, burst in batch])
        for (message, settled, burst), result in zip(batch, results, strict=True):
            is_new = not steps or _outline(result) != _outline(steps[-1].result)
            if is_new or (settled and (settled.unread or message.corrects)):
                redshifts = [each.values["redshift"] for each in burst if "redshift" in each.values]
                hours = 24 * ((message.sent or nan) - trigger)
                result = replace(result, unread=settled.unread if settled else ())
                steps.append(Step(message, hours, result, [nan, *redshifts][-1]))
    return steps


def _moments(
    messages: list[Message], is_own: list[bool]
) -> Iterator[tuple[Message, Message | None, list[Message]]]:
    """Each message that may tell, itself as settled if it is the burst's, and the burst by then."""
    last_own = None
    for place, message in enumerate(messages):
        last_own = place if is_own[place] else last_own
        if last_own is not None and (may_tell(message) or message.unread):
            burst = next(each for each in bursts_in(messages[: place + 1]) if last_own in each)
            yield message, burst.get(place), list(burst.values())


def _outline(result: Tracked) -> tuple[object, ...]:
    return result.circulars, result.to_dict()
