"""Scoring Kafka messages so that none is lost."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Thread
from typing import Any

from grbz_infer.alerts.connection import log_or_raise
from grbz_infer.alerts.delivery import deliver
from grbz_infer.alerts.gaps import GapWatch
from grbz_infer.alerts.lines import json_line
from grbz_infer.alerts.state import State
from grbz_infer.alerts.watch import REFRESH, Watch
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator

_POLL_WAIT = 0.25  # seconds, and so the longest that a stop request waits
_CLOSE_WAIT = _ANSWER_WAIT = 5.0
_BACKLOG_WAIT = 30.0  # of silence, after which a partition that has not ended holds up no alarm


@dataclass
class Listener:
    """Gives `write` a line for each message but a repeated circular, and `log` any trouble."""

    consumer: Any
    estimator: Estimator
    state: State
    gaps: GapWatch
    write: Callable[[bytes], None]
    log: Callable[[str], None]
    watch: Watch
    _behind: set[tuple[str, int]] = field(default_factory=set)
    """The partitions that have not been read to their end."""

    def run(self, topics: list[str], should_stop: Callable[[], bool]) -> None:
        """Listen until told to stop. The client reconnects by itself after an outage."""
        refreshed = time.monotonic()
        try:
            self._subscribe(topics)
            while not should_stop():
                if self.watch.has_board and time.monotonic() - refreshed > REFRESH:
                    self._refresh_if_connected(topics[0])
                    refreshed = time.monotonic()
                message = self.consumer.poll(_POLL_WAIT)
                if message is None:
                    continue
                if message.error():
                    self._on_event(message)
                else:
                    self._handle(message)
        finally:
            self._close()

    def _subscribe(self, topics: list[str]) -> None:
        from confluent_kafka import KafkaException

        try:
            self.consumer.subscribe(topics, on_assign=self._on_assign)
        except KafkaException as error:
            raise InputError(f"cannot subscribe to {topics}: {error.args[0].str()}") from error

    def _on_assign(self, _: object, partitions: list[Any]) -> None:
        self.gaps.check([(partition.topic, partition.partition) for partition in partitions])
        self._behind = {(partition.topic, partition.partition) for partition in partitions}
        self.watch.hold(_BACKLOG_WAIT)
        topics = ", ".join(sorted({partition.topic for partition in partitions}))
        self.log(f"listening to {topics or 'nothing: another member of the group has it all'}")

    def _refresh_if_connected(self, topic: str) -> None:
        """The page of a listener that cannot hear must grow old, so that it warns."""
        from confluent_kafka import KafkaException

        with suppress(KafkaException):  # the client logs the outage itself
            self.consumer.list_topics(topic, _ANSWER_WAIT)
            self.watch.refresh()

    def _on_event(self, event: Any) -> None:
        from confluent_kafka import KafkaError

        if event.error().code() != KafkaError._PARTITION_EOF:
            return log_or_raise(self.log, event.error())
        self._behind.discard((event.topic(), event.partition()))
        if not self._behind:
            self.watch.hold(0)

    def _handle(self, message: Any) -> None:
        self._behind.add((message.topic(), message.partition()))
        self.watch.hold(_BACKLOG_WAIT)
        self.gaps.before(message)
        deliver(message, self.gaps.broker, self.state, self.estimator, self._send)
        self.watch.hold(_BACKLOG_WAIT)  # anew, as the output may have been blocked for longer
        # Waiting for the answer would block for as long as an outage lasts.
        self.consumer.commit(message, asynchronous=True)

    def _send(self, record: dict[str, Any]) -> None:
        self.write(json_line(record))

    def _close(self) -> None:
        # Closing waits for the broker, which may be down. An offset that is left uncommitted only
        # brings a message again, and the state knows it for a repeat.
        closer = Thread(target=self.consumer.close, daemon=True)
        closer.start()
        closer.join(_CLOSE_WAIT)
