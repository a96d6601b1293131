"""Dealing with one Kafka message, for `listen` and the TOM handler alike."""

from collections.abc import Callable
from typing import Any

from grbz_infer.alerts.lines import as_record
from grbz_infer.alerts.state import State
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.estimator import Estimator
from grbz_infer.readers.messages import read_alert


def deliver(
    message: Any,
    broker: str,
    state: State,
    estimator: Estimator,
    send: Callable[[dict[str, Any]], None],
) -> None:
    """Send the message's line, unless it is a repeated circular, and then keep what it said.

    The evidence and the offset are one transaction. So a crash at any point may repeat one line,
    word for word, but loses no evidence and counts none twice.
    """
    with state.transaction():
        if hasattr(message, "offset"):  # a TOM's other streams hand over bare messages
            place, (_, time) = (broker, message.topic(), message.partition()), message.timestamp()
            if state.has_passed(place, message.offset(), time):
                return
            state.set_next_offset(place, message.offset() + 1, time)
        alert = read_alert(message)
        update = Tracker(estimator, state.ledger).follow(alert)
        was_reported = state.forget_old_report(alert) or update.is_repeat
        if alert.circular_id is None or not was_reported:
            send(as_record(alert, update.result))
