"""Candidates with their place in the text, and the named vetoes that drop them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from grbz_infer.messages.message import Unread
from grbz_infer.readers.circulars.circular import Circular, Sentence

Value = TypeVar("Value")
REACH = 300
"""The characters on each side that can qualify a candidate. The bound keeps reading linear."""
_LONGEST_QUOTATION = 60


@dataclass
class Candidate(Generic[Value]):
    """A value, and the stretch of the circular's text that it was read from."""

    circular: Circular
    start: int
    end: int
    value: Value

    @property
    def words(self) -> str:
        """That stretch, to show to the user."""
        return self.circular.text[self.start : self.end][:_LONGEST_QUOTATION].strip()

    @cached_property
    def sentence(self) -> Sentence:
        """The one in which it starts."""
        return self.circular.sentence_at(self.start)

    @cached_property
    def before(self) -> str:
        """Its sentence up to it, in lower case."""
        return self.circular.lower[max(self.sentence.start, self.start - REACH) : self.start]

    @cached_property
    def after(self) -> str:
        """The rest of the sentence in which it ends, in lower case."""
        end = self.circular.sentence_at(self.end - 1).end
        return self.circular.lower[self.end : min(end, self.end + REACH)]

    @property
    def previous(self) -> str:
        """The sentence before, in lower case."""
        return self.circular.sentence_at(self.start, -1).lower[-REACH:]

    @property
    def following(self) -> str:
        """The sentence after, in lower case."""
        return self.circular.sentence_at(self.end - 1, 1).lower[:REACH]


Test: TypeAlias = Callable[[Candidate[Any]], object]


class Veto(NamedTuple):
    """One reason to drop a candidate."""

    reason: str
    applies: Test
    is_quiet: bool = False
    """What it drops is not reported, as no reader would have taken that for evidence."""


def before(pattern: str, reach: int = REACH) -> Test:
    """Whether a pattern is found within so many characters before a candidate, in its sentence."""
    search = re.compile(pattern).search
    return lambda candidate: search(candidate.before[-reach:])


def after(pattern: str) -> Test:
    """Whether a pattern matches just after a candidate."""
    match = re.compile(pattern).match
    return lambda candidate: match(candidate.after)


def anywhere(pattern: str) -> Test:
    """Whether a pattern is found on either side of a candidate, in its sentence."""
    search = re.compile(pattern).search
    return lambda candidate: search(candidate.before) or search(candidate.after)


def in_subject(pattern: str) -> Test:
    """Whether a pattern is found in the subject of a candidate's circular."""
    search = re.compile(pattern).search
    return lambda candidate: search(candidate.circular.heading)


def sift(
    candidates: Iterable[Candidate[Value]], vetoes: Sequence[Veto]
) -> tuple[list[Candidate[Value]], list[Unread]]:
    """The candidates that pass, and the others, each with the first veto's reason."""
    kept, unread = [], dict[Unread, None]()
    for candidate in candidates:
        veto = next((veto for veto in vetoes if veto.applies(candidate)), None)
        if veto is None:
            kept.append(candidate)
        elif not veto.is_quiet:
            unread[Unread(candidate.words, veto.reason)] = None
    return kept, list(unread)
