"""How one burst's p(z) changed, message by message."""

from typing import NamedTuple

import numpy as np

from grbz_infer.alerts.tracked import Tracked
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.messages.collation import MAX_MESSAGES, TOO_MANY, as_rows, collate
from grbz_infer.messages.message import Message, Unread


class Step(NamedTuple):
    """One message, and its burst's result once that had been read."""

    message: Message
    hours: float
    """From the trigger to the message; NaN if either time is not known."""
    result: Tracked
    reported_redshift: float
    """The messages' so far. The result's `z_measured` may be from a list made years later."""
    unread: tuple[Unread, ...]
    """What was left out of this message."""


def follow_burst(estimator: Estimator, rows: Measurements, name: str) -> list[Step]:
    """A step for each message that told something of the burst, or seemed to, oldest first."""
    if rows.messages is None or not all(rows.messages.tolist()):
        raise InputError("a timeline is made from circulars or other alerts, not from a table")
    messages: list[Message] = rows.messages.tolist()
    whole = collate(rows)
    if (is_own := whole.rows_of(name)).sum() > MAX_MESSAGES:
        raise InputError(TOO_MANY.reason)
    trigger = np.fmin.reduce(whole.rows.column("trigger_time")[is_own])
    steps: list[Step] = []
    so_far: list[Message] = []
    last_own = None
    for row in whole.order.tolist():
        message = messages[row]
        tells = message.corrects or message.measures or message.aliases or message.unread
        # Another burst's correction of its name may take a circular from this one.
        if not (is_own[row] or message.wrong_name):
            continue
        last_own = len(so_far) if is_own[row] else last_own
        so_far.append(message)
        if last_own is None or not tells:
            continue
        results = estimator.predict_measurements(as_rows(so_far), merge=True)
        settled, burst_of, _ = results.origin
        assert burst_of is not None and settled.messages is not None
        result = Tracked.of_burst(results, burst := int(burst_of[last_own]))
        unread = settled.messages[-1].unread if is_own[row] else ()
        is_new = not steps or _outline(result) != _outline(steps[-1].result)
        if is_new or unread or (is_own[row] and message.corrects):
            redshift = float(results.measurements.column("redshift")[burst])
            hours = 24 * ((message.sent or np.nan) - trigger)
            steps.append(Step(message, hours, result, redshift, unread))
    return steps


def _outline(result: Tracked) -> tuple[object, ...]:
    return result.circulars, result.to_dict()
