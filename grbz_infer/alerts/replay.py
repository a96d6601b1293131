"""The messages as they stood at some moment, from files or from a listener's state."""

from collections.abc import Sequence
from math import inf
from pathlib import Path
from typing import NamedTuple

from grbz_infer.alerts.tracker import Tracker
from grbz_infer.estimator import Estimator
from grbz_infer.messages.message import Message
from grbz_infer.times import mjd_now

_MOST_LISTED = 8


class Recalled(NamedTuple):
    """What was known."""

    messages: list[Message]
    estimator: Estimator
    """For a past moment, it knows nothing from the published lists."""
    notes: list[str]


def few_of(names: Sequence[object]) -> str:
    """The last few, for a note."""
    more = f" and {len(names) - _MOST_LISTED:,} more" * (len(names) > _MOST_LISTED)
    return ", ".join(map(str, names[-_MOST_LISTED:])) + more


def recall(
    source: Sequence[str] | Path, estimator: Estimator, since: float, at: float | None = None
) -> Recalled:
    """The messages since an MJD, in some files or a state. `at` hides whatever came after it."""
    until = inf if at is None else at
    if isinstance(source, Path):
        with Tracker.reading(source, estimator) as tracker:
            messages = tracker.messages_since(since, until)
    else:
        from grbz_infer.readers.recent import read_messages

        messages = read_messages(source, since, until)
    faults = (message.fault for message in messages if message.fault and not message.label)
    broken = [fault.reason for fault in faults if fault.status == "invalid_input"]
    notes = [f"messages that cannot be read: {len(broken):,}; {reason}" for reason in broken[:1]]
    if at is None:
        return Recalled(messages, estimator, notes)
    known = known_at(messages, estimator, at)
    return known._replace(notes=notes + known.notes)


def known_at(messages: Sequence[Message], estimator: Estimator, at: float) -> Recalled:
    """Those of some messages that had been sent by an MJD, as they now read."""
    is_past, notes = at < mjd_now(), []
    if is_past and (undated := sum(m.sent is None and m.measures for m in messages)):
        notes.append(f"messages that do not say when they were sent are hidden: {undated:,}")
    sent = [m for m in messages if (m.sent <= at if m.sent else not is_past)]
    known = [message for message in sent if (message.edited or 0) <= at]
    if edited := sorted({m.circular_id or 0 for m in sent} - {m.circular_id or 0 for m in known}):
        notes.append(f"circulars that are held only as edited later are hidden: {few_of(edited)}")
    return Recalled(known, estimator.without_lists() if is_past else estimator, notes)
