"""The messages that can bear on one burst, from an archive that is too long to parse whole.

Circulars join a burst by its names, its triggers, its time or a correction. So those of its days
are parsed, and then any that has one of its numbers, until they bring up no new number.
"""

import re
from collections.abc import Iterator, Sequence
from math import isnan, nan
from typing import Any

from grbz_infer.bursts.identity import name_keys_of
from grbz_infer.bursts.known import aliases
from grbz_infer.bursts.names import named_day
from grbz_infer.messages.collation import bursts_in
from grbz_infer.messages.message import Message
from grbz_infer.readers.any_message import read_parsed
from grbz_infer.readers.circulars.envelope import sent_at
from grbz_infer.readers.kinds import is_circular

_FEW = 500  # messages, which are parsed in about the time that a command takes to start
_DAYS_BEFORE, _DAYS_AFTER = 1, 4
"""Around a name's date. Later, no circular tells a burst by its time alone."""
_DIGITS = re.compile(r"\d{6,}")
_DATED = re.compile(r"(?:EP|SB)?(\d{6})(?:[A-Z]{0,2}|\.?\d{2,3})")
_NAMED = re.compile(r"GRB ?\d{6}[A-Za-z]?\b")
_MAY_CORRECT = re.compile(r"correct|errat|corrigend|typo|retract|withdraw|not ")


def messages_about(name: str, contents: Sequence[Any]) -> list[Message]:
    """In their order: the burst's, and some others. All are read if its name has no date."""
    keys = name_keys_of(name)
    names = keys | {other for other, usual in aliases().items() if usual in keys}
    days = {named_day(dated[1]) for dated in map(_DATED.fullmatch, names) if dated}
    if len(contents) <= _FEW or not days or any(map(isnan, days)):
        return list(map(read_parsed, contents))

    first, last = min(days) - _DAYS_BEFORE, max(days) + _DAYS_AFTER
    places, texts = [], {}
    for place, content in enumerate(contents):
        if (text := _telling_text(content)) is None or first <= (sent_at(content) or nan) <= last:
            places.append(place)
        else:
            texts[place] = text
    corrections = [p for p in texts if _MAY_CORRECT.search(contents[p]["subject"].lower())]
    texts |= {p: f"{contents[p]['subject']} {contents[p]['body']}" for p in corrections}
    place_of = {contents[place].get("circularId"): place for place in texts}

    read: dict[int, Message] = {}
    sought: set[str] = set()
    numbers, own = set(_numbers(names)), list[Message]()
    while places or numbers:
        places += [p for number in numbers for p, text in texts.items() if number in text]
        ids = [str(message.circular_id) for message in own]
        places += [p for p in corrections if p not in read and any(i in texts[p] for i in ids)]
        if not (new := {place: read_parsed(contents[place]) for place in {*places} - read.keys()}):
            break
        read, sought = dict(sorted((read | new).items())), sought | numbers
        own = [m for burst in bursts_in([*read.values()]) for m in _if_named(burst, keys)]
        numbers = {n for m in own for n in _numbers([m.name, m.wrong_name, *m.aliases])} - sought
        places = [place_of[n] for m in new.values() for n in m.cited if n in place_of] + [*new]
    return list(read.values())


def _telling_text(content: Any) -> str | None:
    """Where a circular's JSON says whose it is: the subject, or else all of it."""
    if not isinstance(content, dict) or not is_circular(content):
        return None
    subject, body = content.get("subject"), content.get("body")
    is_sound = isinstance(subject, str) and isinstance(body, str)
    if not is_sound or not isinstance(content.get("circularId"), int | float):
        return None
    return subject if _NAMED.search(content["subject"]) else f"{subject} {body}"


def _numbers(names: Sequence[str] | set[str]) -> Iterator[str]:
    """A trigger's number, or a name's date, which no spelling of the name changes."""
    for name in names:
        for bare in name_keys_of(name) | {name}:
            yield from [dated[1]] if (dated := _DATED.fullmatch(bare)) else _DIGITS.findall(bare)


def _if_named(burst: dict[int, Message], keys: set[str]) -> list[Message]:
    """A settled message has all its burst's names."""
    one = next(iter(burst.values()))
    is_named = any(keys & name_keys_of(name) for name in (one.name, *one.aliases))
    return list(burst.values()) * is_named
