"""Magnitudes in sentences, and in the lists that follow a colon."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import isnan, nan
from typing import NamedTuple

from grbz_infer.readers.circulars.afterglow.attribution import is_a_surveys_depth, is_disowned
from grbz_infer.readers.circulars.afterglow.notation import (
    BOTH_KINDS,
    COULD_HOLD_MAGNITUDE,
    ERROR,
    FILTER,
    MAG,
    STARTS_WORD,
    Stated,
    When,
    stated_sigma,
    stated_system,
)
from grbz_infer.readers.circulars.afterglow.teams import Team
from grbz_infer.readers.circulars.afterglow.times import (
    UNIT,
    Mention,
    absolute_times,
    clock_times,
    elapsed_times,
    seconds,
)

_LONGEST_SENTENCE = 3000  # characters
_BREAK = re.compile(
    r"\. (?<![ (.][A-Z]\. )(?<!al\. )(?<!Circ\. )(?<!Dec\. )(?<! et\. )(?=[A-Z][a-z ]|[A-Z]{3})"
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
    rf"{STARTS_WORD}(?:m(?:ag)?_?\(?)?(?P<filter>{FILTER})\)?{_QUALIFIER} ?"
    rf"(?:{_SIGN} ?\(?| (?={MAG} ?±)){_VALUE}"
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
    rf"(?: ?mag(?:nitudes?)?)?(?: \(?AB\)?| in AB(?: mag(?:nitude)?)?,?)?"
    rf" (?:(?:in|for) (?:the )?|\((?={FILTER}(?:[- ]band)?\)))(?P<filter>{FILTER})"
    rf"(?![\w'=]| ?[=>~]|-(?!band|filter)|\. ?[A-Z]\w{{1,20}} et)"
)
"""`19.3 mag in the R band`, but not `19.3 in Rome`."""
_UNSEEN_IN = (
    rf"\bdetected in (?:the )?(?P<filter>{FILTER})(?:[- ](?:band|channel|stacked|images?)){{0,3}}"
    r",? (?:down to|with) (?:an? |the )?(?:\d[- ]sigma )?(?:upper )?"
    rf"(?P<lim>limit)(?:ing magnitude)? of {_ABOUT}(?P<sign>> ?)?{_VALUE}"
)
"""`not detected in VT_B down to a limit of 23.6`, but not `detected in R with a flux of 23.6`."""
_FORMS = (
    (re.compile(_EQUATION), re.compile(r"[=>~:±][ ~=>]{0,3}(?:[12]\d|[5-9]\.)|±"), 50),
    (re.compile(_UNSEEN_IN), re.compile(r"(?:not|not be) detected in "), 0),
    (re.compile(_NAMED_FIRST), re.compile(r" (?:of|is|was|be) [a-z ~=>]{0,15}[12]\d"), 100),
    (
        re.compile(_NAMED_LAST),
        re.compile(rf"[ (](?:(?<=\()|(?:in|for) (?:the )?){FILTER}(?![\w.])"),
        60,
    ),
)
"""Each form, a far cheaper clue that it is there, and how long before the clue it can start."""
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
    r"limit|down to|depth|deeper than|er than|\bu\.?l\b|\bto (?:an? )?\S{0,9}$"
)
_LIMIT_JUST_BEFORE = re.compile(r"(?:limit(?:ing magnitude)?|down to|depth)(?: of| is| was)? $")
_ONE_OF_SEVERAL = re.compile(
    rf" (?:>|{MAG} ?±)|(?:[- ]band)?(?:,| and) {FILTER}(?: filters| bands|,? respectively|, | and )"
)
"""A table of epochs that has lost its headings, or `21.0 and 21.2 in R and I, respectively`."""
_AFTER_A_FILTER = re.compile(rf" {FILTER} $")
"""In `g' Rc Ic ~12` the filters are headings, and the number begins a row."""
_IN_ONE_LIST = re.compile(r"(?: ?mag)?,? (?:and )?")
_BARE_ITEM = re.compile(rf"^({FILTER}) (?=[12]\d\.\d\d?$)")
_LIMIT_AFTER = re.compile(r"(?i)(?: ?mag)?,? ?\(?(?:\d[- ]?sigma,? ?)?(?:(?:upper )?limit|U\.?L\b)")
_OBSERVING = re.compile(
    r"observ|imag|expos|start|beg[ai]n|epoch|mid|mean|frames|taken|obtained|data"
)
_MEMORY = 8  # sentences
_REFERS_BACK = re.compile(r"\b(?:[Ii]ts?|[Tt]h(?:is|at|e) (?:source|object))\b")
_ONE_EPOCH = 2.0  # the largest ratio of two times that still describe one observation
_ONE_NIGHT = 0.5  # days
_LONGEST_ITEM = 50  # characters
_ITEM = re.compile(rf"{FILTER} ?[=>~ ] ?[12]\d")
_NEW_SENTENCE = re.compile(r"[A-Z][a-z]{1,20} [a-z\d]")
_COULD_HOLD_TIME = re.compile(r"\d[.:]\d|after|post|since|\+")
_LARGEST_REDSHIFT = 12.0


class _Value(NamedTuple):
    start: int
    end: int
    point: Stated


def split_sentences(prose: str) -> list[str]:
    """The sentences, with their capitals. A list stays with the words that introduce it."""
    return [each for each in _BREAK.split(prose) if 0 < len(each) <= _LONGEST_SENTENCE]


def _is_limit(match: re.Match[str], before: str, after: str, follows_limit: bool) -> bool | None:
    """None if the words leave it in doubt. Far down a list, it is as the item before it."""
    if ">" in (match["sign"] or "") or match["lim"] or _LIMIT_AFTER.match(after):
        return True
    if match["error"]:
        return None if _LIMIT_JUST_BEFORE.search(before[-40:].lower()) else False
    before = before[-250:].replace("NOT", "").lower()  # the Nordic Optical Telescope
    cues = list(_LIMIT_BEFORE.finditer(before))
    if not cues:
        return follows_limit
    if not cues[-1]["limit"]:
        return False
    if BOTH_KINDS.search(before):
        return None
    return True if _SAYS_LIMIT.search(before[cues[-1].start() :]) else None


def _matches(sentence: str) -> Iterator[re.Match[str]]:
    for form, clue, reach in _FORMS:
        if first := clue.search(sentence):
            yield from form.finditer(sentence, max(first.start() - reach, 0))


def _sequels(sentence: str, matches: Sequence[re.Match[str]]) -> list[tuple[str, str]]:
    """The words after each magnitude, and those after the list that it is part of."""
    sequels, stop, closing = [], len(sentence), ""
    for match in reversed(matches):
        after = sentence[match.end() : stop][:100]
        closing = closing if _IN_ONE_LIST.fullmatch(after) else after
        sequels.append((after, closing))
        stop = match.start()
    return sequels[::-1]


def _values(sentence: str, team: Team) -> list[_Value]:
    matches = sorted(_matches(sentence), key=re.Match.start)
    values, end, follows_limit = [], 0, False
    for match, (after, closing) in zip(matches, _sequels(sentence, matches), strict=True):
        if match.start() < end:
            continue
        end = match.end()
        name, mag = team.filter_name(match["filter"]), float(match["mag"])
        before = sentence[: match.start()]
        if not name or (name == "z" and mag < _LARGEST_REDSHIFT) or is_disowned(before, closing):
            continue
        if _ONE_OF_SEVERAL.match(after) or (
            "~" in match[0] and _AFTER_A_FILTER.search(before[-9:])
        ):
            continue
        is_limit = _is_limit(match, before, after, follows_limit)
        if is_limit is not None and not (is_limit and is_a_surveys_depth(before)):
            follows_limit = is_limit and not match["lim"] and ">" not in match[0]
            beside = match[0] + after[:25].partition(",")[0]
            sigma = stated_sigma(beside)
            point = Stated(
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


def _times(sentence: str, day: float) -> tuple[list[Mention], ...]:
    """A sentence's times, in the order of an `When`'s fields."""
    absolute = absolute_times(sentence, day)
    clocks = clock_times(sentence) if ":" in sentence else []
    return elapsed_times(sentence), absolute, clocks


def _joined(lines: Sequence[str]) -> Iterator[str]:
    """The lines with what a list leaves out: its signs, and the full stop after it."""
    for line, following in pairwise([*lines, ""]):
        if len(line) < _LONGEST_ITEM and _ITEM.match(line):
            line = _BARE_ITEM.sub(r"\1 = ", line) + " ." * bool(_NEW_SENTENCE.match(following))
        yield line


class Prose:
    """Reads a circular's sentences in order, and remembers the epochs that they name."""

    def __init__(self, team: Team, day: float) -> None:
        self.team, self.day = team, day
        self.sentences: list[str] = []
        self._epochs: dict[str, When | None] = {}

    def _epoch_in(self, sentence: str) -> When | None:
        if sentence not in self._epochs:
            self._epochs[sentence] = None
            if _COULD_HOLD_TIME.search(sentence) and _OBSERVING.search(sentence.lower()):
                elapsed, absolute, clocks = _times(sentence, self.day)
                mentions = elapsed + absolute + clocks
                if mentions and not is_disowned(sentence[: min(mentions).at]):
                    clock = clocks[0].value if len(clocks) == 1 else nan
                    self._epochs[sentence] = When(
                        _middle(elapsed), _middle(absolute, self.day), clock
                    )
        return self._epochs[sentence]

    def epoch(self) -> When | None:
        """That of the latest sentence so far that dates an observation."""
        return next(filter(None, map(self._epoch_in, reversed(self.sentences[-_MEMORY:]))), None)

    def completed(self, epoch: When) -> When:
        """A bare time of day is dated by a sentence that gave both one and a fuller time."""
        if isnan(epoch.clock) or not (isnan(epoch.time) and isnan(epoch.mjd)):
            return epoch
        for known in filter(None, map(self._epoch_in, reversed(self.sentences[-_MEMORY:]))):
            if not isnan(known.clock) and not (isnan(known.time) and isnan(known.mjd)):
                later = (epoch.clock - known.clock) % 1
                if later < _ONE_NIGHT:
                    return When(known.time + later * seconds("1", "day"), known.mjd + later)
        return epoch

    def introduction(self) -> str:
        """The latest sentence."""
        return self.sentences[-1] if self.sentences else ""

    def read(self, lines: Sequence[str]) -> Iterator[Stated]:
        """The points in a run of lines."""
        for sentence, following in pairwise([*split_sentences(" ".join(_joined(lines))), ""]):
            values = _values(sentence, self.team) if COULD_HOLD_MAGNITUDE.search(sentence) else []
            if values and not self._continues_another_object(sentence[: values[0].start]):
                times = _times(sentence, self.day)
                around = None if any(times) else self.epoch() or self._epoch_in(following)
                for value in values:
                    epoch = around or When(*(_time_of(value, values, each) for each in times))
                    yield value.point._replace(epoch=self.completed(epoch))
            self.sentences.append(sentence)

    def _continues_another_object(self, opening: str) -> bool:
        refers_back = not opening or _REFERS_BACK.search(opening)
        return bool(refers_back) and is_disowned(self.introduction())


def _middle(mentions: Sequence[Mention], zero: float = 0.0) -> float:
    """One time for an observation; NaN if the sentence names several that are far apart."""
    times = [each.value for each in mentions]
    if not times or max(times) - zero > _ONE_EPOCH * (min(times) - zero):
        return nan
    return (min(times) + max(times)) / 2
