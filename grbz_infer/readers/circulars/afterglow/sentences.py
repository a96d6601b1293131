"""Magnitudes in sentences, and in the lists that follow a colon."""

import re
from collections.abc import Iterator, Sequence
from math import isnan, nan
from typing import NamedTuple

from grbz_infer.readers.circulars.afterglow.attribution import is_disowned
from grbz_infer.readers.circulars.afterglow.notation import (
    ERROR,
    FILTER,
    MAG,
    STARTS_WORD,
    Epoch,
    Point,
    stated_sigma,
    stated_system,
)
from grbz_infer.readers.circulars.afterglow.teams import Team
from grbz_infer.readers.circulars.afterglow.times import (
    UNIT,
    Mention,
    absolute_times,
    elapsed_times,
)

_LONGEST_SENTENCE = 3000  # characters
_BREAK = re.compile(
    r"(?<=[.!?])(?<![ (.][A-Z]\.)(?<!al\.)(?<!Circ\.)(?<!Dec\.)(?<! et\.) (?=[A-Z][a-z ]|[A-Z]{3})"
)
_NOT_A_MAGNITUDE = (
    rf"(?! ?(?:{UNIT}|%|\"|'|x ?\d|arc|deg|UT|[mu]?Jy|sig|[kMG]eV|[-/] ?\d|AA?\b|nm))"
)
_VALUE = (
    rf"(?P<mag>{MAG}){_NOT_A_MAGNITUDE}"
    rf"(?:(?: ?mag)? ?(?:\(? ?± ?|\((?={ERROR}\)))(?P<error>{ERROR})\)?)?"
)
"""`19.3 ± 0.1` and `19.3 (0.1)`, but not `19.3 hours`."""
_SIGN = r"(?P<sign>= ?~?|= ?>|>[= ]?~?|~ ?>?|: ?[>~]?)"
_QUALIFIER = (
    r"(?:[-_ ]?(?:band|filter))?(?:[-_ ]?\(?(?P<lim>lim)(?:it)?\)?|[-_ ]?mag(?:nitude)?"
    r"|[_ ]?\(?(?:AB|Vega)\)?)?"
)
_EQUATION = (
    rf"{STARTS_WORD}(?:m_?\(?)?(?P<filter>{FILTER})\)?{_QUALIFIER} ?"
    rf"(?:{_SIGN} ?| (?={MAG} ?±)){_VALUE}"
)
"""`r' = 19.3`, `Rlim = 16.8` and `J 20.75 ± 0.07`, but not `g-r = 0.5` or `A_R = 5.1`."""
_ABOUT = r"(?:(?:about|approximately|around|roughly) |~ ?|= ?)?"
_NAMED_FIRST = (
    rf"{STARTS_WORD}(?P<filter>{FILTER})(?:[- ](?:band|filter))? (?:\(?AB\)? )?(?:\d[- ]sigma )?"
    r"(?P<lim>(?:upper )?limit(?:ing)? ?)?(?:magnitude|mag|brightness|(?<=limit )|(?<=limit))"
    r"(?: of the (?:\w{1,9} )?(?:afterglow|OT|source|counterpart|candidate))?"
    rf" ?(?:of|is|was|to be) {_ABOUT}(?P<sign>> ?)?{_VALUE}"
)
"""`an R-band magnitude of 19.3`, but not `an R-band exposure of 20 min`."""
_NAMED_LAST = (
    rf"(?<![\w.:±-])(?<!± )(?P<sign>> ?)?(?P<lim>)(?=\d\d\.\d){_VALUE}(?: ?\(?AB\)?)?"
    rf"(?: ?mag(?:nitudes?)?)?(?: \(?AB\)?)?"
    rf" (?:in (?:the )?|\((?={FILTER}(?:[- ]band)?\)))(?P<filter>{FILTER})"
    rf"(?![\w'=]| ?[=>~]|-(?!band|filter)|\. ?[A-Z]\w{{1,20}} et)"
)
"""`19.3 mag in the R band`, but not `19.3 in Rome`."""
_FORMS = [re.compile(form) for form in (_EQUATION, _NAMED_FIRST, _NAMED_LAST)]
_COULD_HOLD_ONE = re.compile(r"[=>~:] ?[12]?\d|\d\d\.\d")
_LIMIT_BEFORE = re.compile(
    r"(?P<limit>limit|down to|depth|deeper than|(?:fainter|brighter) than|\bu\.?l\b|reach"
    r"|\b(?:not?|n't|nothing|neither|fail to|without)\b"
    r"(?![^,;]{0,25}(?:correct|present|listed|extinc|catalog|filter))"
    r"|non-?detect|undetected)"
    r"|(?<!not )(?<!no )(?<!non-)\b(?:detected|detect|measure|visible) (?:\S{1,12} ){0,6}"
    r"(?:at|with)\b"
)
"""The last of these before a bare number says whether it is a limit."""
_SAYS_LIMIT = re.compile(
    r"limit|down to|depth|deeper than|er than|\bu\.?l\b|reach|\bto (?:an? )?\S{0,9}$"
)
_LIMIT_AFTER = re.compile(r"(?i)(?: ?mag)?,? ?\(?(?:\d[- ]?sigma,? ?)?(?:(?:upper )?limit|U\.?L\b)")
_OBSERVING = re.compile(
    r"(?i)observ|imag|expos|start|beg[ai]n|epoch|mid|mean|frames|taken|obtained|data"
)
_LARGEST_REDSHIFT = 12.0


class _Value(NamedTuple):
    start: int
    end: int
    point: Point


def split_sentences(prose: str) -> list[str]:
    """The sentences, with their capitals. A list stays with the words that introduce it."""
    return [each for each in _BREAK.split(prose) if 0 < len(each) <= _LONGEST_SENTENCE]


def _is_limit(match: re.Match[str], before: str, after: str) -> bool | None:
    """None if the words leave it in doubt."""
    if ">" in (match["sign"] or "") or match["lim"] or _LIMIT_AFTER.match(after):
        return True
    before = before[-200:].lower()
    cues = list(_LIMIT_BEFORE.finditer(before))
    if not cues or not cues[-1]["limit"]:
        return False
    if match["error"]:
        return (
            None if _SAYS_LIMIT.search(before[-40:]) and "detection" not in before[-60:] else False
        )
    return True if _SAYS_LIMIT.search(before[cues[-1].start() :]) else None


def _values(sentence: str, team: Team) -> list[_Value]:
    matches = sorted((m for form in _FORMS for m in form.finditer(sentence)), key=re.Match.start)
    values, end = [], 0
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        if match.start() < end:
            continue
        end = match.end()
        name, mag = team.filter_name(match["filter"]), float(match["mag"])
        before = sentence[: match.start()]
        after = sentence[end : following.start() if following else None][:100]
        if not name or (name == "z" and mag < _LARGEST_REDSHIFT) or is_disowned(before, after):
            continue
        if (is_limit := _is_limit(match, before, after)) is not None:
            beside = match[0] + after[:25].partition(",")[0]
            sigma = stated_sigma(beside)
            point = Point(
                name,
                mag,
                float(match["error"] or nan),
                is_limit,
                sigma=stated_sigma(sentence) if isnan(sigma) else sigma,
                system=stated_system(beside) or stated_system(sentence),
            )
            values.append(_Value(match.start(), end, point))
    return values


def _time_of(value: _Value, values: Sequence[_Value], times: Sequence[Mention]) -> float:
    """A sentence puts its times either all before their magnitudes, or all after."""
    earlier = [each.value for each in times if each.at < value.start]
    later = [each.value for each in times if each.at >= value.start]
    if later and (not earlier or times[-1].at > values[-1].start):
        return later[0]
    return earlier[-1] if earlier else nan


class Prose:
    """Reads a circular's sentences in order, and remembers the epoch that they last named."""

    def __init__(self, team: Team, day: float) -> None:
        self.team, self.day = team, day
        self.sentences: list[str] = []

    def _times(self, sentence: str) -> tuple[list[Mention], list[Mention]]:
        return elapsed_times(sentence), absolute_times(sentence, self.day)

    def _epoch_in(self, sentence: str) -> Epoch | None:
        if not _OBSERVING.search(sentence):
            return None
        elapsed, absolute = self._times(sentence)
        if not (mentions := elapsed + absolute) or is_disowned(sentence[: min(mentions).at]):
            return None
        return Epoch(_middle(elapsed), _middle(absolute, self.day))

    def epoch(self) -> Epoch:
        """That of the latest sentence so far that dates an observation."""
        recent = map(self._epoch_in, reversed(self.sentences[-_MEMORY:]))
        return next((each for each in recent if each), Epoch())

    def introduction(self) -> str:
        """The latest sentence."""
        return self.sentences[-1] if self.sentences else ""

    def read(self, prose: str) -> Iterator[Point]:
        """The points in a run of text."""
        sentences = split_sentences(prose)
        for index, sentence in enumerate(sentences):
            values = _values(sentence, self.team) if _COULD_HOLD_ONE.search(sentence) else []
            if values and not self._continues_another_object(sentence[: values[0].start]):
                elapsed, absolute = self._times(sentence)
                around = Epoch() if elapsed or absolute else self.epoch()
                if not (elapsed or absolute) and isnan(around.time) and isnan(around.mjd):
                    around = self._epoch_in(" ".join(sentences[index + 1 : index + 2])) or around
                for value in values:
                    own = Epoch(_time_of(value, values, elapsed), _time_of(value, values, absolute))
                    yield value.point._replace(epoch=own if elapsed or absolute else around)
            self.sentences.append(sentence)

    def _continues_another_object(self, opening: str) -> bool:
        refers_back = not opening or _REFERS_BACK.search(opening)
        return bool(refers_back) and is_disowned(self.introduction())


_MEMORY = 8  # sentences
_REFERS_BACK = re.compile(r"\b(?:[Ii]ts?|[Tt]h(?:is|at|e) (?:source|object))\b")
_ONE_EPOCH = 2.0  # the largest ratio of two times that still describe one observation


def _middle(mentions: Sequence[Mention], zero: float = 0.0) -> float:
    """One time for an observation; NaN if the sentence names several that are far apart."""
    times = [each.value for each in mentions]
    if not times or max(times) - zero > _ONE_EPOCH * (min(times) - zero):
        return nan
    return (min(times) + max(times)) / 2
