"""Keeping the table of bursts in step with the messages, and noticing what has changed."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isnan, nan
from typing import NamedTuple

from grbz_infer.alerts.ledger import Ledger, Listed, id_of
from grbz_infer.alerts.tracked import Tracked
from grbz_infer.bursts.fields import PLACE
from grbz_infer.bursts.names import stated_names
from grbz_infer.estimator import Estimator
from grbz_infer.messages.collation import alone, bursts_in
from grbz_infer.messages.message import Message

UNLISTED = ("skipped", "invalid_input")
"""The statuses that say nothing of a burst."""


class Group(NamedTuple):
    """One burst, as its messages now make it."""

    result: Tracked
    messages: Sequence[Message]


class Changes(NamedTuple):
    """What a consumer of the results must hear."""

    bursts: dict[int, Tracked]
    """By their place among the groups."""
    vanished: list[str]
    """The names of bursts of which nothing is left, and which no other replaces."""


def may_tell(message: Message) -> bool:
    """Whether it could change a burst, if only by joining two names."""
    links = bool(message.aliases) or len(stated_names(message.name)) > 1
    return links or message.corrects or message.measures


def groups_of(estimator: Estimator, messages: Sequence[Message]) -> list[Group]:
    """The bursts that some messages make."""
    if len(messages) == 1:
        settled = alone(messages[0])
        place = [settled.values.get(name, nan) for name in PLACE]
        return [
            Group(
                Tracked.extending(estimator.predict_settled(settled), place, [settled]), [settled]
            )
        ]
    bursts = [list(burst.values()) for burst in bursts_in(messages)]
    return list(map(Group, Tracked.of_bursts(estimator, bursts), bursts))


def relist(ledger: Ledger, estimator: Estimator) -> None:
    """Make the table of bursts anew, after the messages have been read again."""
    for messages in ledger.around(ledger.ids()):
        ids = list(map(id_of, messages))
        if any(map(may_tell, messages)) or ledger.bursts_of(ids):
            reconcile(ledger, ids, groups_of(estimator, messages), is_heard=False)


def reconcile(
    ledger: Ledger, ids: Sequence[str], groups: Sequence[Group], *, is_heard: bool = True
) -> Changes:
    """List the bursts that some related messages make, in place of those that they made before.

    Unless the changes are heard, each burst's last line stands, and its next one tells of them.
    """
    before = ledger.bursts_of(ids)
    old = {number: ledger.listed(number) for number in sorted(set(before.values()))}
    new = {place: each for place, each in enumerate(groups) if each.result.status not in UNLISTED}
    place_of = {id_of(message): place for place, each in new.items() for message in each.messages}
    forebears: dict[int | None, list[int]] = defaultdict(list)
    for number, heir in _heirs(old, before, new, place_of).items():
        forebears[heir].append(number)

    names, numbers, changed = {each.result.name for each in new.values()}, {}, {}
    for place, (result, messages) in new.items():
        own = [old[number] for number in forebears[place]]
        had = (name for e in own for name in (*e.former_names, e.name))
        former = (name for name in dict.fromkeys(had) if name and name not in names)
        result = replace(result, replaces=tuple(n for n in former if not ledger.is_listed(n, old)))
        last = next((each.line for each in own if each.name == result.name), None)
        line = json.dumps(result.to_record() | {"replaces": result.replaces}) if is_heard else last
        if line != last:
            changed[place] = result
        sent = min((message.sent for message in messages if message.sent), default=None)
        time = sent if isnan(result.trigger_time) else result.trigger_time
        entry = Listed(result.name, time, id_of(messages[0]), result.replaces, line)
        numbers[place] = ledger.enlist(next(iter(forebears[place]), None), entry)
    for number in old.keys() - numbers.values():
        ledger.unlist(number)
    after = {id: numbers[place] for id, place in place_of.items()}
    ledger.assign((after.get(id), id) for id in ids if after.get(id) != before.get(id))
    gone = (old[number] for number in forebears[None])
    return Changes(changed, [each.name for each in gone if each.name])


def _heirs(
    old: Mapping[int, Listed],
    before: Mapping[str, int],
    new: Mapping[int, Group],
    place_of: Mapping[str, int],
) -> dict[int, int | None]:
    """The group that carries on each listed burst: that of its name, or of most of its messages."""
    named = {group.result.name: place for place, group in new.items() if group.result.name}
    shared = Counter((number, place_of[id]) for id, number in before.items() if id in place_of)
    fullest = dict(pair for pair, _ in reversed(shared.most_common()))
    return {number: named.get(each.name, fullest.get(number)) for number, each in old.items()}
