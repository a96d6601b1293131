"""Dealing with one Kafka message, for `listen` and the TOM handler alike."""

from collections.abc import Callable
from typing import Any

from grbz_infer.alerts.alarms import news_of
from grbz_infer.alerts.ledger import id_of, keys_of
from grbz_infer.alerts.lines import as_records
from grbz_infer.alerts.roster import UNLISTED
from grbz_infer.alerts.state import State
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.estimator import Estimator
from grbz_infer.readers.any_message import read_message
from grbz_infer.times import mjd_now, mjd_of_unix


def deliver(
    message: Any,
    broker: str,
    state: State,
    estimator: Estimator,
    send: Callable[[dict[str, Any]], None],
) -> None:
    """Send the message's lines, unless it is a repeated circular, and then keep what it said.

    The evidence, the news and the offset are one transaction. So a crash at any point may repeat
    one message's lines, word for word, but loses no evidence and counts none twice.
    """
    with state.transaction():
        has_passed, received = False, mjd_now()
        if hasattr(message, "offset"):  # a TOM's other streams hand over bare messages
            place, (_, time) = (broker, message.topic(), message.partition()), message.timestamp()
            if not (has_passed := state.has_passed(place, message.offset(), time)):
                state.set_next_offset(place, message.offset() + 1, time)
            if time > 0:
                received = mjd_of_unix(time / 1000)
        read = read_message(message)
        # A second pass through a topic fills in what an older format did not keep, and no more.
        if has_passed and not (keys_of(read) and state.ledger.lacks_text(id_of(read))):
            return
        update = Tracker(estimator, state.ledger).follow(read, message)
        was_reported = state.forget_old_report(read) or update.is_repeat
        if not (was_reported and (read.circular_id is not None or has_passed)):
            for record in as_records(update):
                send(record)
                if record["name"] and record["status"] not in UNLISTED:
                    state.outbox.note(news_of(record, read, received))
