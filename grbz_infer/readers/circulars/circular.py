"""A circular, parsed once for all that read it."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar, cast

from grbz_infer.readers.circulars import names
from grbz_infer.readers.circulars.subjects import Kind, kind_of
from grbz_infer.readers.circulars.teams import Team, find_team
from grbz_infer.readers.circulars.text import SENTENCE_BREAK, normalise

Answer = TypeVar("Answer")


class Sentence(NamedTuple):
    """One sentence, and where it starts in the circular's text."""

    start: int
    text: str
    lower: str

    @property
    def end(self) -> int:
        """The place after its last character."""
        return self.start + len(self.text)


class Circular:
    """Each part is worked out when it is first asked for, as most circulars need few of them."""

    def __init__(
        self, subject: str, body: str, number: float | None = None, sent: float | None = None
    ) -> None:
        self.subject = normalise(subject).replace("\n", " ")
        self.heading = self.subject.lower()
        self.raw = body
        """The body as it was sent, for cheap tests of whether it is worth parsing."""
        self.number = number
        self.sent = sent
        """An MJD."""
        self._answers: dict[object, Any] = {}

    def once(self, question: "Callable[[Circular], Answer]") -> Answer:
        """A question of the whole circular, which is not asked again for each candidate."""
        if question not in self._answers:
            self._answers[question] = question(self)
        return cast("Answer", self._answers[question])

    @cached_property
    def kind(self) -> Kind:
        """What its subject says that it is about."""
        return kind_of(self.subject)

    @cached_property
    def lines(self) -> list[str]:
        """The normalised body, without the operator's note, which may quote what was replaced."""
        return normalise(self.raw.partition("[GCN OPS NOTE")[0].strip() or self.raw).split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        """The place of each line in `text`, and then the place that a further line would have."""
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def text(self) -> str:
        """The lines, joined by spaces. Every place is an index into this."""
        return " ".join(self.lines)

    @cached_property
    def lower(self) -> str:
        """`text` in lower case, with the same places."""
        return self.text.lower()

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Those of the whole text."""
        return self.sentences_between(0, len(self.text))

    def sentences_between(self, start: int, end: int) -> list[Sentence]:
        """Those of one stretch, such as the prose between two tables."""
        sentences = []
        for text in SENTENCE_BREAK.split(self.text[start:end]):
            sentences.append(Sentence(start, text, text.lower()))
            start += len(text) + 1
        return sentences

    def sentence_at(self, place: int, offset: int = 0) -> Sentence:
        """The sentence that holds a place, or one so many later. It is empty if there is none."""
        index = bisect_right(self.sentences, place, key=lambda each: each.start) - 1 + offset
        return self.sentences[index] if 0 <= index < len(self.sentences) else Sentence(0, "", "")

    @cached_property
    def names(self) -> list[str]:
        """The burst's name, and then its other one if the subject pairs two."""
        if found := names.in_subject(self.heading):
            return found
        return names.in_body(self.heading, self.lower) if self.kind is not Kind.NO_BURST else []

    @property
    def name(self) -> str:
        """The burst's name; empty if it has none yet."""
        return "".join(self.names[:1])

    @property
    def team(self) -> Team:
        """Whose conventions it follows."""
        return self._signed[0]

    @property
    def instruments(self) -> set[str]:
        """Those whose results it reports."""
        return self._signed[1]

    @cached_property
    def _signed(self) -> tuple[Team, set[str]]:
        return find_team(self.subject, self.lower)
