"""What each stretch of a circular speaks of: the whole burst, its peak, a part, or something else.

A subject, once named, holds until another is: "The precursor is best fit by a power law. The index
is -1.4. The fluence is..." is all about the precursor.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from grbz_infer.messages.message import Unread
from grbz_infer.readers.circulars.names import GRB_NAME, is_same_burst
from grbz_infer.readers.circulars.teams import INSTRUMENT, instrument_named


class Scope(IntEnum):
    """From `MAIN` upward, each is a surer sign that a value is the whole burst's."""

    FOREIGN = 0
    """Not measured here: in the rest frame, assumed, or another burst's or instrument's."""
    PART = 1
    PEAK = 2
    MAIN = 3
    UNSTATED = 4
    AVERAGED = 5
    ENTIRE = 6


_PIECE = r"(?:pulse|peak|episode|spike|interval|part|portion|phase|trigger|flare|component|period)"
_WHICH = (
    "first|second|third|fourth|1st|2nd|3rd|last|final|initial|latter|former|early|earlier|late"
    "|later|weaker|softer|harder|brighter|brightest|prominent|remaining|each|individual"
    "|hardest|softest|strongest|leading|trailing|rising|decay(?:ing)?|subsequent|preceding"
)
_FRAME = r"(?:rest|source|burst|grb|host|cosmological)[- ]{1,2}frame"
NOT_AFTER_OF = r"(?<!of )(?<!of the )(?<!of this )"
"""In "the first pulse of the burst lasts 3 s", the burst is not the subject."""
PART = (
    rf"(?:pre-?cursor|extended emission|tail\b|time[- ]resolved"
    r"|most intense (?:pulse|peak|part(?! of the burst was detected))"
    # A "1-second peak flux" is no second peak.
    rf"|(?<![\d-])(?<!\d )(?<!one )(?:{_WHICH}),? (?:[a-z-]{{1,12}},? ){{0,2}}?"
    rf"(?:{_PIECE}s?|emission)\b(?! (?:photon |energy )?flux| energy)"
    # Whatever a piece is called, its spectrum or fluence is not the burst's.
    r"|(?<= of the )(?:(?<=spectrum of the )|(?<=fluence of the ))"
    r"(?!main|whole|entire|total|full|single|burst|grb|same|time)"
    rf"(?:[a-z-]{{1,12}},? ){{1,2}}{_PIECE}\b"
    r"|(?<=the )(?<!to the )(?:first|last|initial|final) ~?[\d.]{1,6}[- ]?m?s(?:ec|econds?)?\b"
    r"|(?:short|hard|soft|weak|faint|narrow|bright|small) (?:[a-z]{1,6} )?(?:spike|pulse|episode)"
    r"(?= (?:from|at|is|has)\b)"
    rf"|(?:this|that) (?:pulse|episode|spike|flare|component)|(?:episode|pulse|interval) [1-9i]\b"
    r"|(?<=the )(?:first|second) event\b(?![- ](?:by|data)))"
)
_ASSUMING = r"(?:assum|adopt)[a-z]{1,4} (?!(?:the )?(?:best|this|above|same)|the [a-z]{2,4} model,)"
_MARKER = re.compile(
    rf"(?<![a-z])(?=[a-z]|[123][snr])(?:(?P<PART>{PART})"
    r"|(?P<PEAK>(?:near|at|around|of|during|for) (?:the |its )?(?:burst |kw |[\d.]{1,6}[- ]m?s )?"
    r"(?:peak|maximum|highest (?:count|flux|intensity))\b"
    r"(?! (?:photon |energy )?flux (?:is|of)| energ)|peak spectr(?:um|a)\b"
    r"|peak[- ]flux spectrum|brightest (?:second|(?:time )?bin))"
    r"|(?P<MAIN>main (?:emission|episode|part|burst|event|pulse|peak))"
    r"|(?P<ENTIRE>includes both .{1,60}"
    r"|(?:whole|entire|full|total|overall) (?:burst|event|grb|emission|duration)"
    rf"|{NOT_AFTER_OF}(?:burst|grb|event) ha[ds] an? (?:total )?fluence)"
    r"|(?P<restated>index of the time[- ]{1,2}(?:averaged|integrated))"
    r"|(?P<AVERAGED>time[- ]{1,2}(?:averaged?|integrated)"
    r"|(?:total|event|burst|overall) (?:energy )?fluence)"
    rf"|(?P<premise>{_ASSUMING}(?=.{{0,30}}(?:spectr|band|power|comptoni|alpha))|template"
    r"|(?:normal|soft|hard) spectrum \((?:band|compt)"
    r"|(?:typical|canonical) (?:grb )?(?:spectr|band|value|param)|upper limits\b(?! on beta)"
    rf"|{_FRAME}(?=\D{{0,80}}follow))"
    rf"|(?P<FOREIGN>{_FRAME}|co-?moving|intrinsic|redshift|z ?[=~] ?\d|isotropic"
    rf"|{_ASSUMING}|afterglow|previously|we (?:had )?(?:reported|quoted)"
    r"|observed by ulysses|predict|estimator|(?:amati|yonetoku|ghirlanda)\b|bolometric"
    r"|incorrect|erroneous|mistaken|for comparison|compared (?:to|with)|typical(?:ly)?\b)"
    rf"|(?P<burst>{GRB_NAME})|(?P<instrument>{INSTRUMENT}))"
)
_PART = re.compile(rf"(?<![a-z]){PART}")
_MEASURES = re.compile(
    r"spectr|fit|fluence|flux|epeak|index|alpha|\bep\b|assum|function|model|frame|limits"
    r"|following|follows"
)
# "The second peak has a softer spectrum" names a part without turning to it.
_TURNS = re.compile(
    r"fit|fluence|cm|epeak|index|alpha|\bep\b|assum"
    r"|function|model|frame|limits|the following|as follows"
    r"|(?<!er )(?<!soft )(?<!hard )spectr(?:um|a|al anal)"
)
_TIMES = re.compile(r"t_?90|t_?100|duration|last")
_REFERS_BACK = re.compile(
    r"(?:this|that|same|these) (?:time |[\d.]{1,9} s(?:ec)? )?"
    r"(?:interval|period|model|fit|spectrum)"
)
_PRONOUN = re.compile(r"its? ")
_OFFSET = r"(?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9})"
_INTERVAL = re.compile(
    rf"(?:from|between) (?:about )?~?(?:t[0b]?)? ?((?:[-+]? ?{_OFFSET})?) ?(?:s|sec)? "
    rf"(?:to|and) ~?t[0b]?(?![a-z]) ?((?:[-+] ?{_OFFSET})?)"
)
_LIMIT_BEFORE = re.compile(r"(?:limit|bound)s?\b[^,;]{0,45}$")
_DISOWNED_AFTER = re.compile(
    r",? ?(?:\([^()]{0,30}\),? )?(?:\(|(?:for|of|in|during) )(?:(?:the|a) )?(?:[a-z]{1,9} )?"
    rf"{PART}"
    r"|.{0,25}?(?:\(|\b(?:is|as) (?:only |thus |therefore )?an? )(?:\d.{0,8})?(?:lower|upper) limit"
    r"| (?:bin|resolution|time ?scale|light ?curve|data\b)| or (?:longer|more|less|higher|lower)"
    r"|(?:(?!correspond|which|impl|giv|redshift|z ?=|;| and the |, or ).){0,70}?"
    rf"(?:{_FRAME}|\(assumed|template)"
    r"|[^,;]{0,40}? (?:should (?:read|have been|be ~?[\d(])|(?:is|was) (?:wrong|incorrect|a typo))"
)
_IS_A_LIMIT = (
    r" (?:is|are|as|be|considered) (?:[a-z]{1,9} ){0,3}?"
    r"(?:(?:lower|upper) limit|underestimate|only for)"
)
_LIMIT_NEXT = re.compile(rf".{{0,80}}?\b(?:this|these|it)(?: values?| should| must)*{_IS_A_LIMIT}")
_LIMIT_NAMED = re.compile(rf"((?:t90|duration|fluence|flux)[^.;=\d]{{0,40}}?){_IS_A_LIMIT}")
_FIELDS_NAMED = {
    "t90": ("t90",),
    "duration": ("t90",),
    "fluence": ("fluence",),
    "flux": ("peak_flux", "peak_photon_flux"),
}
_LOOKAHEAD = 200
ONLY_A_LIMIT = "it is only a limit"
OF_A_PART = "it is of a part of the burst"
DISPUTED = "the circular gives several values, and no sign of which is the whole burst's"


class Scoped(NamedTuple):
    """A sentence that may hold a value."""

    text: str
    starts: list[int]
    scopes: list[Scope]
    """The scope from each of `starts` onward. The first is what earlier sentences left."""
    interval: tuple[float, ...]
    """The last time interval that a spectrum was said to cover."""
    refers_back: bool
    """It has words such as "in this interval"."""
    following: str
    """The start of the next sentence."""
    left_out: list[tuple[str, Unread]]
    """What was dropped from the whole circular so far, with the field that each was for."""

    def scope_at(self, position: int) -> Scope:
        """What the text at a position speaks of."""
        return self.scopes[bisect_right(self.starts, position) - 1]

    def names_scope_before(self, position: int) -> bool:
        """Whether the scope at a position was named in this sentence."""
        return bisect_right(self.starts, position) > 1

    def objection(self, start: int, end: int) -> str | None:
        """Why the words around a label and its value make it no measurement of its scope."""
        if self.scope_at(end - 1) is Scope.FOREIGN:
            return "it is assumed, in the rest frame, or another burst's or instrument's"
        is_called_a_limit = _may_call_a_limit(self.following) and _LIMIT_NEXT.match(self.following)
        if is_called_a_limit or _LIMIT_BEFORE.search(self.text, max(start - 55, 0), start):
            return ONLY_A_LIMIT
        if _DISOWNED_AFTER.match(self.text, end):
            return "the words after it make it a part's, a limit or a mistake"
        return None

    def quote(self, start: int, end: int) -> str:
        """A few words, to show to the user."""
        words = self.text[start:end]
        return words if len(words) <= 60 else f"{words[:15]}...{words[-42:]}"

    def drop(self, field: str, start: int, end: int, reason: str) -> None:
        """Note that a stretch of the sentence is left out."""
        self.left_out.append((field, Unread(self.quote(start, end), reason)))


def _may_call_a_limit(text: str) -> bool:
    return " limit" in text or "underestimate" in text or "is only for" in text


def called_limits(body: str) -> set[str]:
    """The fields of which the circular says, anywhere, that they are only limits."""
    subjects = " ".join(_LIMIT_NAMED.findall(body)) if _may_call_a_limit(body) else ""
    return {field for word, fields in _FIELDS_NAMED.items() if word in subjects for field in fields}


def scoped(
    texts: list[str], name: str, authors: set[str], left_out: list[tuple[str, Unread]]
) -> Iterator[Scoped]:
    """The sentences that may hold values, with their scopes."""
    lasting = Scope.UNSTATED
    interval: tuple[float, ...] = ()
    for previous, text, following in zip(["", *texts], texts, [*texts[1:], ""], strict=False):
        measures = _MEASURES.search(text)
        if not measures and not _TIMES.search(text):
            continue
        scope = lasting
        if measures and (span := _INTERVAL.search(text)):
            interval = tuple(float(edge.replace(" ", "") or 0) for edge in span.groups())
            scope = min(scope, Scope.UNSTATED)
        refers_back = bool(_REFERS_BACK.search(text))
        sentence = Scoped(
            text, [0], [scope], interval, refers_back, following[:_LOOKAHEAD], left_out
        )
        markers = list(_markers(sentence, name, authors))
        if _PRONOUN.match(text) and _PART.search(previous):
            markers.insert(0, (0, Scope.PART))
        own = None
        for position, named in markers:
            # In "for the first pulse, the time-averaged spectrum", the pulse decides.
            if named is Scope.AVERAGED and own is not None:
                continue
            own = own if named is Scope.FOREIGN else named
            if sentence.scopes[-1] is not Scope.FOREIGN:
                sentence.starts.append(position)
                sentence.scopes.append(named)
        if measures and _TURNS.search(text):
            lasting = next(s for s in reversed(sentence.scopes) if s is not Scope.FOREIGN)
        yield sentence


def _markers(sentence: Scoped, name: str, authors: set[str]) -> Iterator[tuple[int, Scope]]:
    text = sentence.text
    lists_detections = "also detected" in text or "also observed" in text
    gives_brightness = "erg" in text.replace("energ", "")
    for match in _MARKER.finditer(text):
        kind, position = str(match.lastgroup), match.start()
        if kind == "burst":
            if not is_same_burst(name, match):
                yield position, Scope.FOREIGN
        elif kind == "instrument":
            if instrument_named(match[0]) not in authors and not lists_detections:
                yield position, Scope.FOREIGN
        elif kind == "premise":
            if not gives_brightness:  # what rests on the premise is still to come
                yield position, Scope.PART
            yield position, Scope.FOREIGN
        elif kind == "restated":  # BAT words the index so whatever part it has fitted
            if sentence.scopes[0] is not Scope.PART:
                yield position, Scope.AVERAGED
        elif not (kind == "AVERAGED" and sentence.refers_back):
            yield position, Scope[kind]
