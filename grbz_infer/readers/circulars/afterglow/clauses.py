"""A sentence as tokens, and what its phrases say of each place in it."""

from collections.abc import Sequence
from functools import cached_property

from grbz_infer.readers.circulars.afterglow import vocabulary as words
from grbz_infer.readers.circulars.afterglow.tokens import Cue, Phrases, Token, tokenise

_OWNERS, _OWNERS_AFTER = Phrases(words.OWNERS), Phrases(words.OWNERS_AFTER)
_SENSES, _MOMENTS = Phrases(words.SENSES), Phrases(words.MOMENTS)
_NEGATIONS = frozenset({"no", "not", "neither", "nor", "absent", "nothing", "non", "un", "any"})
_IN_PASSING = frozenset({"near", "from", "than"})
"""In `it lies near a galaxy`, the galaxy does not become the subject."""
_NEGATION_REACH = 4  # tokens
_PLACES = ("position", "location")
_OF_A_SEARCH = words.any_of(
    "new uncatalogued uncataloged except apart besides additional we our that which than"
)
_CLOSING = frozenset({")", "mag", "ab", "vega"})


class Clause:
    """One sentence. Each part is worked out when it is first asked for."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.source, self.start, self.end = text, start, end

    @cached_property
    def text(self) -> str:
        """As it is written."""
        return self.source[self.start : self.end]

    @cached_property
    def tokens(self) -> list[Token]:
        """All of them."""
        return tokenise(self.source, self.start, self.end)

    @cached_property
    def words(self) -> list[str]:
        """Those of the tokens, and then an empty one, so that each has a neighbour."""
        return [*(token.word for token in self.tokens), ""]

    @cached_property
    def owners(self) -> list[Cue]:
        """The phrases that tell whose a magnitude is."""
        return [cue for cue in _OWNERS.find(self.tokens) if cue.role != words.IDLE]

    @cached_property
    def senses(self) -> list[Cue]:
        """The phrases that tell a limit from a detection."""
        return [cue for cue in _SENSES.find(self.tokens) if cue.role != words.IDLE]

    @cached_property
    def moments(self) -> list[Cue]:
        """The phrases that tell what a time is the time of."""
        return _MOMENTS.find(self.tokens)

    def says(self, *roles: str) -> bool:
        """Whether any phrase has one of these senses."""
        return any(cue.role in roles for cue in self.senses)

    def owner(self, index: int | None = None) -> str:
        """Whose a magnitude at a token, or in the next sentence, would be; empty if nothing says.

        The last phrase decides, except that a host or a second source keeps the whole sentence.
        """
        owner, end = "", 0
        for cue in self.owners:
            if index is not None and cue.first >= index:
                break
            lead = self.words[max(cue.first - _NEGATION_REACH, 0) : cue.first]
            passing = _IN_PASSING if index is not None else _IN_PASSING | {"with", "to"}
            if cue.role == words.OTHER and not passing.isdisjoint(lead[-3:]):
                continue
            is_governed = owner in (words.QUOTED, words.SUPPOSED) and cue.role == words.AFTERGLOW
            if is_governed and "," not in self.words[end : cue.first]:
                continue  # `they found the afterglow at`, but not `unlike them, it is at`
            if cue.role in (words.OWN, words.AFTERGLOW) or _NEGATIONS.isdisjoint(lead):
                if cue.role == words.OTHER:
                    return cue.role
                owner, end = cue.role, cue.end
        return owner

    def owner_after(self, index: int) -> str:
        """Whose the magnitude at a token is said to be just after it, as in `R = 12 star`."""
        index += 1
        while self.words[index] in _CLOSING:
            index += 1
        cue = _OWNERS_AFTER.at(self.tokens, index)
        return cue.role if cue and cue.role != words.IDLE else ""

    def is_a_surveys_depth(self, index: int) -> bool:
        """`it is not in Pan-STARRS, down to`, but not `we see nothing that is not in it, to`."""
        if any(cue.role == words.EARLIER and cue.first < index for cue in self.owners):
            return True
        is_in_archive = any(c.role == words.ARCHIVE and c.first < index for c in self.owners)
        pairs = zip(self.words[:index], self.words[1:], strict=False)
        before = (word for word, then in pairs if then not in _PLACES)  # not `at that position`
        return is_in_archive and _OF_A_SEARCH.isdisjoint(before)


def last_before(cues: Sequence[Cue], index: int) -> Cue | None:
    """The last phrase that starts before a token."""
    return next((cue for cue in reversed(cues) if cue.first < index), None)
