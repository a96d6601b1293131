"""Following each burst through its messages."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import inf, nan
from os import PathLike
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.alerts.ledger import Ledger, id_of, keys_of
from grbz_infer.alerts.roster import UNLISTED, Group, groups_of, may_tell, reconcile
from grbz_infer.alerts.state import read_state
from grbz_infer.alerts.tracked import Tracked
from grbz_infer.bursts.checks import invalid_values
from grbz_infer.bursts.fields import PLACE
from grbz_infer.bursts.identity import rows_named
from grbz_infer.bursts.measurements import Fault, Measurement
from grbz_infer.errors import InputError, OutputError, UnknownBurstError
from grbz_infer.estimator import Estimator
from grbz_infer.messages import collation
from grbz_infer.messages.message import Message

_REPEAT = Fault("skipped", "the message has been read before, and adds nothing")
_OUTDATED = Fault("skipped", "a later version of the circular has been read")
_VANISHED = Fault("retracted", "nothing that was reported under this name is left")


class Update(NamedTuple):
    """What came of one message."""

    message: Message
    result: Tracked
    """Its burst's, or why it changed nothing."""
    others: Sequence[Tracked] = ()
    """Any other bursts that it changed, as by taking a circular from one."""
    is_repeat: bool = False
    """Whether this version of it, or a later one, had been read."""


class Tracker:
    """Remembers messages, and gives each burst one p(z) from all of them. Threads may share one.

    The order in which the messages come does not change the final answer.
    """

    def __init__(self, estimator: Estimator | None = None, ledger: Ledger | None = None) -> None:
        self.estimator = estimator or Estimator()
        self.ledger = ledger or Ledger.temporary()
        self._lock = Lock()

    @staticmethod
    @contextmanager
    def reading(
        path: str | PathLike[str], estimator: Estimator | None = None
    ) -> Iterator["Tracker"]:
        """The bursts in a listener's state, as they now are. The listener may be running."""
        estimator = estimator or Estimator()
        with read_state(path, estimator) as ledger:
            yield Tracker(estimator, ledger)

    def update(self, message: Any) -> Tracked:
        """Take in what `Estimator.predict_alert` takes, and give its burst's result so far.

        A message that adds nothing gives the status `skipped`, and a `reason`.
        """
        # Imported late, as its patterns take long to compile, and reading a state needs none.
        from grbz_infer.readers.any_message import read_message

        return self.follow(read_message(message)).result

    def __getitem__(self, name: str) -> Tracked:
        """A burst's result so far, by any of its names."""
        return self.group_named(name).result

    def group_named(self, name: str) -> Group:
        """The same, with its messages."""
        with self._using_ledger():
            messages = self.ledger.about(name) or self.ledger.about(name.rpartition(" (")[0])
        if not messages:
            raise UnknownBurstError(f"no burst is named {name!r}")
        groups = groups_of(self.estimator, messages)
        named = [
            (n, group) for group in groups for n in (group.result.name, *group.messages[0].aliases)
        ]
        is_named = rows_named(np.array([each for each, _ in named]), name)
        found = [group for (_, group), holds in zip(named, is_named, strict=True) if holds]
        return max(found, key=lambda group: group.result.status == "ok")

    def messages_since(self, since: float, until: float = inf) -> list[Message]:
        """Those sent between two MJDs, and the undated ones of the bursts of that time."""
        with self._using_ledger():
            return self.ledger.sent_between(since, until)

    def bursts(self, since: float | None = None) -> list[Tracked]:
        """Each burst's result so far, or those of the bursts since an MJD, the oldest first.

        Retracted events are left out.
        """
        with self._using_ledger():
            anchors = self.ledger.anchors(since)
            related = list(self.ledger.around(anchors))
        groups = (group for messages in related for group in groups_of(self.estimator, messages))
        result_of = {id_of(message): result for result, own in groups for message in own}
        found = (result_of[anchor] for anchor in anchors if anchor in result_of)
        return [each for each in found if each.status not in (*UNLISTED, "retracted")]

    def follow(self, message: Message, received: Any = None) -> Update:
        """`update`, on a message that has been read. A state also keeps it as it was `received`."""
        try:
            with self._using_ledger():
                return self._follow(message, received)
        except InputError as error:
            return Update(message, self._refusal(message, Fault("invalid_input", str(error))))

    @contextmanager
    def _using_ledger(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise OutputError(f"cannot keep the bursts on disk: {error}") from error

    def _follow(self, message: Message, received: Any) -> Update:
        from grbz_infer.readers.any_message import text_of

        if not keys_of(message) and "trigger_time" not in message.values:  # nothing could join it
            return Update(message, groups_of(self.estimator, [message])[0].result)
        ledger, fault = self.ledger, _own_fault(message)
        held = ledger.get(id := id_of(message))
        if held and not message.supersedes(held):
            return Update(message, self._refusal(message, _OUTDATED), is_repeat=True)
        is_repeat = held is not None and held.digest == message.digest
        versions = [message, held] if held else [message]
        is_news = any(map(may_tell, versions)) and (not is_repeat or ledger.lacks_text(id))
        others = ledger.related(*versions, most=collation.MAX_MESSAGES - 1) if is_news else []
        if is_news or not (held and is_repeat and held.edited == message.edited):
            ledger.put(message, None if received is None else text_of(received))

        own, also, unread = None, [], message.unread
        if is_news:
            groups = groups_of(self.estimator, [message, *others])
            changed, vanished = reconcile(ledger, [id, *map(id_of, others)], groups)
            for place, group in enumerate(groups):
                for settled in (each for each in group.messages if id_of(each) == id):
                    own, unread = None if fault else changed.pop(place, None), settled.unread
            also = [self._refusal(Message(name), _VANISHED) for name in vanished]
            also += [replace(result, unread=()) for result in changed.values()]
        is_repeat = is_repeat and not (own or also)
        why = fault or (_REPEAT if is_repeat else message.fault) or collation.ADDS_NOTHING
        result = own or self._refusal(message, why)
        return Update(message, replace(result, unread=unread), also, is_repeat)

    def _refusal(self, message: Message, fault: Fault) -> Tracked:
        """A result without an estimate, which is quick."""
        name = collation.alone(message).name if message.aliases else message.name
        result = self.estimator.predict_measurement(Measurement(name, message.values, fault))
        return Tracked.extending(result, [message.values.get(name, nan) for name in PLACE], ())


def _own_fault(message: Message) -> Fault | None:
    """What is wrong with the message itself, which its sender must hear of."""
    if message.fault:
        return message.fault if message.fault.status == "invalid_input" else None
    return next((fault for _, fault in invalid_values(message.values)), None)
