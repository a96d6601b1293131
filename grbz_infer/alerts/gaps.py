"""Noticing messages that the broker dropped before the listener read them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grbz_infer.alerts.state import Partition, State

_ANSWER_WAIT = 5.0  # seconds


@dataclass
class GapWatch:
    """Follows a listener's place in each partition, and reports each gap once.

    The state keeps the place as well as the broker, which forgets the offsets of an idle group.
    """

    consumer: Any
    state: State
    broker: str
    log: Callable[[str], None]

    def check(self, partitions: list[tuple[str, int]], reached: int | None = None) -> None:
        """Compare our place with the oldest message held, or with the offset `reached` if older."""
        from confluent_kafka import KafkaException

        try:
            for topic, partition in partitions:
                self._check(topic, partition, reached)
        except KafkaException as error:
            self.log(f"cannot tell whether there is a gap: {error.args[0].str()}")

    def before(self, message: Any) -> None:
        """Check again if a message is not the next one: a gap can open while we are connected."""
        if message.offset() > self.state.next_offset(self._place(message)):
            self.check([(message.topic(), message.partition())], message.offset())

    def _place(self, message: Any) -> Partition:
        return self.broker, message.topic(), message.partition()

    def _check(self, topic: str, partition: int, reached: int | None) -> None:
        from confluent_kafka import TopicPartition

        place, asked = (self.broker, topic, partition), TopicPartition(topic, partition)
        # Another member of the group, or a release that kept no place, may have read further.
        (committed,) = self.consumer.committed([asked], _ANSWER_WAIT)
        expected = max(self.state.next_offset(place), committed.offset)
        oldest, _ = self.consumer.get_watermark_offsets(asked, _ANSWER_WAIT)
        if reached is not None:
            oldest = min(oldest, reached)
        if 0 <= expected < oldest:
            self.log(
                f"gap in {topic}: {oldest - expected:,} of its messages expired unread "
                f"(partition {partition}, offsets {expected} to {oldest - 1}); "
                "past circulars are at https://gcn.nasa.gov/circulars"
            )
        self.state.set_next_offset(place, max(expected, oldest))
