"""Magnitudes in sentences, and in the lists that follow a colon."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from math import isnan, nan
from typing import NamedTuple

from grbz_infer.readers.circulars.afterglow import vocabulary as words
from grbz_infer.readers.circulars.afterglow.clauses import Clause, last_before
from grbz_infer.readers.circulars.afterglow.remarks import Magnitude, Setting
from grbz_infer.readers.circulars.afterglow.tokens import is_magnitude
from grbz_infer.readers.circulars.afterglow.when import Mention, Timing, exposure, mentions, middle
from grbz_infer.times import DAY, HOUR

COULD_HOLD_MAGNITUDE = re.compile(
    r"[12](?<![\d:.+-][12])\d(?:\.\d{1,4}(?![\d\"]| ?(?:[hd]|min|s\b|sec|UT|arc|deg|ke?V?s?\b))"
    r"|(?<=[=>~]..)\b|(?<=[=>~] ..)\b| ?mag)|[=~] ?[5-9]\.\d+ ?(?:±|mag)"
)
"""`19.3` and `> 21`, but not `GCN 21004` or `12.5 hours`. A cheap test before the dear ones."""
_COULD_HOLD_TIME = re.compile(
    r"\d(?::\d|\.\d{2}|[- ]?[hmsd](?!ig|ag)|-\d\d-|,? [JFMASOND][a-u]{2})"
    r"|[JFMASOND][a-u]{2}\w*\.? \d|s after"
)
_COULD_BE_OBSERVING = re.compile(
    r"bserv|mag[ei]|xpos|tart|eg[ai]n|poch|mid|mean|median|rames|ained"
)
_LONGEST_SENTENCE = 4000  # characters
_NEAR = 10  # tokens
_MEMORY = 12  # sentences
_SOON = 2 * HOUR
"""Until then, the middle of an exposure is far enough from its start to be worked out."""
_ONE_NIGHT = 0.5  # days
_LARGEST_REDSHIFT = 12.0
_REFERS_BACK = re.compile(
    r"\b(?:[Ii]ts?|[Tt]h(?:is|at|e) (?:source|object)|^The magnitudes?(?= (?:is|are|we)\b))\b"
)
_IS_NEW = words.any_of("new uncatalogued uncataloged subtraction")
_SIGNS = frozenset("=~:")


class _Value(NamedTuple):
    """A magnitude's token, the first token of its wording, and its filter as it is written."""

    at: int
    first: int
    band: str
    is_named: bool = True


def _filters_up_to(clause: Clause, last: int) -> list[int]:
    """The filters of a list that ends at a token."""
    found = []
    while last >= 0 and (
        clause.tokens[last].kind == "filter" or clause.words[last] in words.IN_A_LIST
    ):
        found += [last] * (clause.tokens[last].kind == "filter")
        last -= 1
    return found[::-1]


def _filters_from(clause: Clause, first: int) -> list[int]:
    """The filters of a list that starts at a token, unless they have values of their own."""
    found, tokens = [], clause.tokens
    for index in range(first, len(tokens)):
        if tokens[index].kind == "filter":
            following = tokens[min(index + 1, len(tokens) - 1)]
            if following.word in ("=", "~") or is_magnitude(following):
                break
            found.append(index)
        elif not found or tokens[index].word not in words.IN_A_LIST | words.BAND:
            break
    return found


def _runs(clause: Clause) -> Iterator[list[int]]:
    """The numbers that could be magnitudes, with those of one list together."""
    run: list[int] = []
    for index, token in enumerate(clause.tokens):
        if token.kind == "number" and is_magnitude(token):
            run.append(index)
        elif run and token.word not in (",", "and", "/", "~", "mag"):
            yield run
            run = []
    if run:
        yield run


def _named(clause: "_Sentence", run: list[int]) -> Iterator[_Value]:
    """The values of a run, with the filters that stand before or after it."""
    tokens, said = clause.tokens, clause.words
    match = tokens[run[0]].match
    is_marked = bool(match["sign"] or match["error"] or match["mag"])
    lead = run[0] - 1
    while lead >= 0 and tokens[lead].kind != "filter":
        is_comma = said[lead] == "," and (match["error"] or "down" in said[lead : run[0]])
        if said[lead] not in words.BEFORE_A_VALUE and not is_comma:
            break
        lead -= 1
    between = said[lead + 1 : run[0]]
    is_called_so = not words.MAGNITUDE.isdisjoint(between)
    is_signed = not _SIGNS.isdisjoint(between[-2:])
    if "." not in match["amount"] and not (is_marked or is_signed):
        return
    tail = run[-1] + 1
    while said[tail] in words.AFTER_A_VALUE:
        tail += 1
    is_after = (
        not {"in", "for", "(", "with"}.isdisjoint(said[run[-1] : tail]) or tail == run[-1] + 1
    )
    before = _filters_up_to(clause, lead) if lead >= 0 and tokens[lead].kind == "filter" else []
    after = _filters_from(clause, tail) if is_after else []
    is_item = not between and (
        said[lead - 1] in ("", ":", ",") or tokens[lead].match.start() in clause.line_starts
    )
    if before and not (is_marked or is_signed or is_called_so or is_item or len(run) > 1):
        before = []
    if before and after and len(between) > 3:
        before = []
    if len(before) > 1 == len(run) and len(between) < 3:
        if "~" in between and said[before[-1] - 1] not in words.IN_A_LIST:
            return  # in `g' Rc Ic ~12` the filters are headings, and the number begins a row
        before = before[-1:]
    filters = before or after
    if len(filters) == len(run) or len(filters) == 1 or (after and not before and len(run) == 1):
        if len(filters) == 1 < len(run) and before and not _is_series(clause, run):
            if run[1] == run[0] + 1 and not is_signed:  # a row that has lost its headings
                run = [index for index in run if tokens[index].match["error"]]
            run = run[:1]
        for order in range(max(len(run), len(filters)) if run else 0):
            index, band = run[min(order, len(run) - 1)], filters[min(order, len(filters) - 1)]
            yield _Value(index, min(filters[0], run[0]), tokens[band].match[0])
    elif (
        filters or match["mag"] or is_called_so or (match["error"] and float(match["amount"]) > 12)
    ):
        for index in run:
            yield _Value(index, max(lead + 1, index - 3), "", is_named=bool(filters))


def _is_series(clause: Clause, run: list[int]) -> bool:
    """Whether the numbers after `R = 19.1` are magnitudes too."""
    return all(clause.tokens[index].match["error"] for index in run)


def _is_limit(clause: Clause, value: _Value) -> bool | None:
    """None if the words leave it in doubt."""
    match, said = clause.tokens[value.at].match, clause.words
    after = [word for word in said[value.at + 1 : value.at + 6] if word not in "(),"][:2]
    cue = last_before(clause.senses, value.at)
    role = cue.role if cue else ""
    if match["sign"] == ">" or (
        role == words.LIMIT
        and cue
        and words.BEFORE_A_VALUE.issuperset(said[cue.end : value.first])
        and (cue.end >= value.first - 5)
    ):
        return True
    if match["error"]:
        return False
    if after[:1] in (["limit"], ["upper"], ["ul"]) or after in (
        ["<level>", "upper"],
        ["<level>", "limit"],
    ):
        return True
    if role == words.LIMIT:
        return None if clause.says(words.BOTH) else True
    if role == words.BRIGHTER:
        return clause.says(words.DENIAL) or None
    if role == words.DENIAL:
        is_reached = "to" in said[max(value.first - 3, 0) : value.at] or after[:1] == ["<level>"]
        return True if is_reached or match["sign"] else None
    return None if role == words.BOTH or match["sign"] else False


def _time_of(
    value: _Value, values: Sequence[_Value], times: Sequence[Mention], zero: float
) -> float:
    """A sentence puts its times either all before their magnitudes, or all after."""
    starts = [each.at for each in values]
    if len(starts) == 1 or not any(starts[0] < each.at < starts[-1] for each in times):
        later = [each for each in times if each.at > starts[-1]]
        if len(later) == len(values) > 1 and len(later) == len(times):
            return later[values.index(value)].value  # `respectively`
        if not isnan(time := middle(later or times, zero)):
            return time
    earlier = [each.value for each in times if each.at < value.at]
    later_ones = [each.value for each in times if each.at > value.at]
    if later_ones and (times[0].at > starts[0] or times[-1].at > starts[-1]):
        return later_ones[0]
    return earlier[-1] if earlier else nan


class _Sentence(Clause):
    """A clause that knows its circular."""

    def __init__(self, setting: Setting, start: int, end: int, line_starts: set[int]) -> None:
        super().__init__(setting.circular.text, start, end)
        self.day, self.line_starts = setting.day, line_starts

    @cached_property
    def times(self) -> tuple[list[Mention], ...]:
        return mentions(self, self.day) if _COULD_HOLD_TIME.search(self.text) else ([], [], [], [])

    @cached_property
    def epoch(self) -> Timing | None:
        """That of the authors' observation, if the sentence dates one."""
        if not _COULD_BE_OBSERVING.search(self.text):
            return None
        elapsed, dated, clocks, _ = self.times
        if not (found := elapsed + dated + clocks):
            return None
        is_observing = any(cue.role in (words.OBSERVING, words.MIDDLE) for cue in self.moments)
        if not is_observing or self.owner(min(found).at) in (words.QUOTED, words.SUPPOSED):
            return None
        if elapsed and isnan(middle(elapsed)):
            return Timing()
        return Timing(middle(elapsed), middle(dated, self.day - 0.5), middle(clocks, -1))

    @cached_property
    def lists(self) -> dict[int, list[str]]:
        """The filters that it calls a band or a filter, by the token of that word."""
        ends = (i for i, word in enumerate(self.words) if word in words.BAND)
        lists = {i: [self.tokens[f].match[0] for f in _filters_up_to(self, i - 1)] for i in ends}
        return {index: bands for index, bands in lists.items() if bands}

    @property
    def filters(self) -> set[str]:
        return {band for bands in self.lists.values() for band in bands}

    def filter_near(self, index: int) -> str:
        """That of a magnitude which names none: the only one, or else the one just before it."""
        near = [bands for at, bands in self.lists.items() if 0 < index - at < _NEAR]
        named = self.filters if len(self.filters) == 1 or not near else set(near[-1])
        return min(named) if len(named) == 1 else ""


class Prose:
    """Reads a circular's sentences in order, and remembers the epochs that they name."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self._line_starts = set(setting.circular.line_starts)
        self._sentences = [_Sentence(setting, 0, 0, self._line_starts)]

    @property
    def latest(self) -> Clause:
        """The sentence that was read last."""
        return self._sentences[-1]

    def _remembered(self) -> Iterator[_Sentence]:
        return reversed(self._sentences[-_MEMORY:])

    def epoch(self, band: str = "") -> Timing | None:
        """That of the latest observation so far, unless it was made in other filters."""
        passband, dating = self.setting.passband, (s for s in self._remembered() if s.epoch)
        if not (chosen := next(dating, None)):
            return None
        if band and chosen.filters:
            own = (s for s in chain([chosen], dating) if passband(band) in map(passband, s.filters))
            chosen = next(own, chosen)
        when, elapsed = chosen.epoch or Timing(), chosen.times[0]
        if len(elapsed) == 1 and not elapsed[0].is_middle and when.time < _SOON:
            since = [s for s in self._remembered() if s.start >= chosen.start and "exp" in s.text]
            return when._replace(time=when.time + max(map(exposure, [chosen, *since])) / 2)
        return when

    def completed(self, when: Timing) -> Timing:
        """A bare time of day is dated by an earlier sentence, or by when the circular was sent."""
        if isnan(when.clock) or when.is_known:
            return when
        for sentence in self._remembered():
            if (known := sentence.epoch) and known.is_known:
                later = (when.clock - known.clock + _ONE_NIGHT) % 1 - _ONE_NIGHT
                if not isnan(later) and not known.time + later * DAY < 0:
                    return Timing(known.time + later * DAY, known.mjd + later)
            if len(days := sentence.times[-1]) == 1:
                return Timing(mjd=days[0].value + when.clock)
        mjd, sent = self.setting.day + when.clock, self.setting.circular.sent or nan
        return Timing(mjd=mjd) if mjd < sent < mjd + 1 else when

    def read(self, start: int, end: int) -> Iterator[Magnitude]:
        """The magnitudes in one stretch of the text."""
        sentences = [
            _Sentence(self.setting, each.start, each.end, self._line_starts)
            for each in self.setting.circular.sentences_between(start, end)
            if 0 < len(each.text) <= _LONGEST_SENTENCE
        ]
        for order, sentence in enumerate(sentences):
            self._sentences.append(sentence)
            if COULD_HOLD_MAGNITUDE.search(sentence.text):
                yield from self._magnitudes(sentence, sentences[order + 1 : order + 2])

    def _owner(self, sentence: _Sentence, value: _Value, values: list[_Value]) -> str:
        closing = value
        for each in values[values.index(value) + 1 :]:  # what follows a list holds for all of it
            if not set(sentence.words[closing.at + 1 : each.first]) <= {",", "and", "mag"}:
                break
            closing = each
        owner = sentence.owner_after(closing.at) or sentence.owner(value.first)
        opening = sentence.source[sentence.start : sentence.tokens[values[0].first].match.start()]
        if owner in ("", words.OWN) and (not opening or _REFERS_BACK.search(opening)):
            earlier = self._sentences[-2]
            kinds = (words.OTHER,) if owner else (words.OTHER, words.STAR, words.ARCHIVE)
            if earlier.owner() in kinds and _IS_NEW.isdisjoint(earlier.words):
                return earlier.owner()
        return owner

    def _magnitudes(self, sentence: _Sentence, following: list[_Sentence]) -> Iterator[Magnitude]:
        setting, text = self.setting, sentence.source
        values = [value for run in _runs(sentence) for value in _named(sentence, run)]
        if "both" in sentence.words and len(values) == 1 and not values[0].is_named:
            pairs = (
                {t.match[0] for t in s.tokens if t.kind == "filter"} for s in self._remembered()
            )
            pair = next(filter(None, pairs), set())
            values = (
                [values[0]._replace(band=b, is_named=True) for b in sorted(pair)]
                if len(pair) == 2
                else values
            )
        for value in values:
            match, band = sentence.tokens[value.at].match, value.band
            mag, start = float(match["amount"]), sentence.tokens[value.first].match.start()
            if mag < _LARGEST_REDSHIFT and band in ("z", "Z", ""):
                continue
            lead = [t for t in sentence.tokens[max(value.at - 3, 0) : value.at] if not band]
            is_in_a_row = len(lead) == 3 and all(t.kind == "number" for t in lead)
            if any(t.kind == "position" for t in lead) or (is_in_a_row and not match["error"]):
                continue  # a star's row, with its position
            if not value.is_named:
                band = sentence.filter_near(value.at) or setting.only_filter
            is_limit = _is_limit(sentence, value)
            if not (is_limit or match["error"] or values[0].first or sentence.senses):
                is_limit = self._sentences[-2].says(words.LIMIT)  # a list that goes on
            zeros = (0.0, setting.day - 0.5, -1.0)
            times = zip(sentence.times, zeros, strict=False)
            when = Timing(*(_time_of(value, values, *each) for each in times))
            has_own_time = when.is_known or not isnan(when.clock)
            if not has_own_time:
                when = self.epoch(band) or next((s.epoch for s in following if s.epoch), when)
            when, owner = self.completed(when), self._owner(sentence, value, values)
            if is_limit and sentence.is_a_surveys_depth(value.first):
                owner = words.ARCHIVE
            beside = text[start : match.end()] + text[match.end() : sentence.end][:25].split(",")[0]
            error = float(match["error"] or nan)
            yield Magnitude(
                setting.circular,
                start,
                match.end(),
                setting.point(band, mag, error, bool(is_limit), when, beside, sentence.text),
                owner=owner,
                is_unclear=is_limit is None,
                is_aside=(
                    not match["sign"] and not sentence.says(words.DENIAL)
                    if is_limit
                    else not (value.is_named or has_own_time)
                ),
                clock=when.clock,
            )
