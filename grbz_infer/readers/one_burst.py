"""The messages that can bear on one burst, from an archive that is too long to parse whole.

Circulars join a burst by its names, its triggers, its time or a correction. So those of its days
are parsed, and then any that has one of its numbers, until they bring up no new number.
"""

import re
from collections import defaultdict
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

_FEW = 500  # messages, which are parsed in about the time that a command takes to start
_DAYS_BEFORE, _DAYS_AFTER = 1, 4
"""Around a name's date. Later, no circular tells a burst by its time alone."""
_DIGITS = re.compile(r"\d{6,}")
_CITED = re.compile(r"\d{3,6}")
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
    index = _Index(contents)
    places = {p for p in index.texts if first <= (sent_at(contents[p]) or nan) <= last}
    places |= set(range(len(contents))) - index.texts.keys()
    sought = set(_numbers(names))
    places |= index.having(sought)
    read: dict[int, Message] = {}
    while new := {place: read_parsed(contents[place]) for place in places - read.keys()}:
        read = dict(sorted((read | new).items()))
        own = [m for burst in bursts_in([*read.values()]) for m in _if_named(burst, keys)]
        numbers = set(_numbers({n for m in own for n in (m.name, m.wrong_name, *m.aliases)}))
        places = index.having(numbers - sought)
        places |= {place for m in own for place in index.citing[str(m.circular_id)]}
        ids = (each for m in new.values() for each in (m.circular_id, *m.cited))
        places |= {place for each in ids for place in index.versions[each]}
        sought |= numbers
    return list(read.values())


class _Index:
    """The places of the circulars in JSON form, by what is known of them without parsing."""

    def __init__(self, contents: Sequence[Any]) -> None:
        self.texts: dict[int, tuple[str, str]] = {}
        """The subject, and the body if that may make it another burst's."""
        self.versions: dict[float | None, list[int]] = defaultdict(list)
        self.citing: dict[str, list[int]] = defaultdict(list)
        """The corrections in which a number stands."""
        for place, content in enumerate(contents):
            match content:
                case {"circularId": int(id_) | float(id_), "subject": str(top), "body": str(body)}:
                    if may_correct := _MAY_CORRECT.search(top.lower()):
                        for number in _CITED.findall(f"{top} {body}"):
                            self.citing[number].append(place)
                    self.texts[place] = top, body if may_correct or not _NAMED.search(top) else ""
                    self.versions[id_].append(place)

    def having(self, numbers: set[str]) -> set[int]:
        """Those that may be known by one of the numbers."""
        texts = self.texts.items()
        return {p for n in numbers for p, (subject, body) in texts if n in subject or n in body}


def _numbers(names: set[str]) -> Iterator[str]:
    """A trigger's number, or a name's date, which no spelling of the name changes."""
    for name in names:
        for bare in name_keys_of(name) | {name}:
            yield from [dated[1]] if (dated := _DATED.fullmatch(bare)) else _DIGITS.findall(bare)


def _if_named(burst: dict[int, Message], keys: set[str]) -> list[Message]:
    """A settled message has all its burst's names."""
    one = next(iter(burst.values()))
    is_named = any(keys & name_keys_of(name) for name in (one.name, *one.aliases))
    return list(burst.values()) * is_named
