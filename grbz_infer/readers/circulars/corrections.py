"""What a circular takes back: earlier circulars' values, a candidate, or a burst's name.

It is for `messages.corrections` to say whether its authors can speak for those circulars.
"""

import re
from typing import NamedTuple

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BRIGHTNESS, HOST, LIMITS, PEAK_SPECTRUM, POSITION, SPECTRUM
from grbz_infer.bursts.names import named_day
from grbz_infer.messages.message import Message
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.names import GRB_NAME, NAME, spell

CORRECTION = re.compile(r"correct(?:ion|ed)|errat(?:um|a)|corrigendum|\btypo")
_RETRACTION = re.compile(
    r"retract|withdraw|\bnot (?:the|an?) (?:\w{1,9} )?(?:afterglow|counterpart|ot\b|astrophysical)"
)
_CANDIDATE = r"(?:candidate|afterglow|counterpart|transient|\bo[at]\b|source|object)"
_RETRACTS_CANDIDATE = re.compile(
    rf"we (?:\w{{1,9}} ){{0,2}}(?:retract|withdraw) (?:\S{{1,12}} ){{0,4}}{_CANDIDATE}"
)
_OPTICAL = re.compile(rf"{_CANDIDATE}|optical|uvot|\bn?ir\b|infrared|imaging")
_ANOTHER_CANDIDATE = re.compile(r"discovery|\bnew (?:candidate|counterpart|afterglow)")

_GCN = (
    r"(?:g(?:cn|nc)[cs]?|circ(?:ular)?s?\.?)(?:,? ?(?:circ?(?:ular)?s?\.?|number|no\.?|#)){0,3} ?"
)
_CITATION = re.compile(rf"{_GCN}(\d{{3,6}})(?:(?:,| and| &) #?(\d{{3,6}})(?![\d.]))?")
_REPORTED_SOURCE = re.compile(
    rf"(?:source|object|candidate) (?:reported|mentioned) (?:by|in) .{{0,60}}?{_GCN}\d{{3,6}}"
)
_NOT_THE_AFTERGLOW = re.compile(
    r"conclude that (?:this|the) (?:source|object|candidate) is (?:\w{1,9} ){0,2}"
    r"not the (?:\S{1,12} )?(?:afterglow|counterpart)"
)
# In "the afterglow of GRB 310214A (Lee et al., GCN 123)", the discovery is not what was wrong.
_DISCOVERY = re.compile(
    r"(?:\d{6}[a-z]{0,2}|trigger \S{1,12}|(?:xrt|x-ray|bat) [a-z -]{0,30})\)?,? \([^()]{0,300}\)"
)
_FAULT = re.compile(
    r"wrong|incorrect|not correct|erroneous|mistak|typo|mistyp|misprint|in error|an error|retract"
    r"|should (?:be|read|have)|correct(?:ion)? (?:to|of|the|a)\b"
)
_CLAUSE_BREAK = re.compile(r";|\b(?:but|while|whereas)\b|, and\b")
_STILL_RIGHT = re.compile(
    r"(?:are|is|were|was|remains?) (?:correct|un(?:changed|affected)|valid)\b"
)
_ONLY_MENTIONED = re.compile(r"\b(?:over|during|within|using|based on|from) (?:the )?\S+(?: \S+)?")

_REDSHIFTS = ("redshift", "z_reported", *LIMITS)
_SAID_TO_BE_WRONG = {
    re.compile(r"t_?90|duration"): ("t90",),
    re.compile(r"fluence"): ("fluence",),
    re.compile(r"flux"): BRIGHTNESS[1:],
    re.compile(r"e_?peak|\bep\b(?!.{1,5}(?:xt|trig))|peak energy"): ("epeak", "peak_epeak"),
    re.compile(r"index|alpha"): ("alpha", "peak_alpha"),
    re.compile(r"beta"): ("beta", "peak_beta"),
    re.compile(r"spectr(?:um|al)"): (*SPECTRUM, *PEAK_SPECTRUM),
    re.compile(r"trigger time"): ("trigger_time",),
    re.compile(r"position|coordinates|locali[sz]ation|declination"): POSITION,
    re.compile(r"redshift"): _REDSHIFTS,
    re.compile(r"\bmag|limit|photometr|filter|(?<!trigger )\btimes?\b|after the"): (marks.POINTS,),
}
_RETRACTED = {
    re.compile(r"redshift"): _REDSHIFTS,
    re.compile(r"host"): (*HOST, "z_reported"),
    re.compile(r"x-ray|xrt|\blat\b|position"): (*POSITION, "nh_excess"),
    re.compile(r"radio|supernova|vla\b|gmrt"): (),
}
"""What a retraction withdraws, by its subject. Without one of these, that is all."""

_OF_THE_NAME = re.compile(r"\bnam(?:e|ed|es|ing)\b|subje|title|designation|label")
_RIGHT_NAME = re.compile(
    r"(?:should (?:[a-z]{1,8}:? ){1,4}|=> ?|correct (?:[a-z]{1,11} ){1,8}?is:? )"
    rf"(?:[a-z/-]{{1,12}} ){{0,3}}?{GRB_NAME}"
)
_WRONG_NAME = re.compile(rf"(?:\bnot|instead of) {GRB_NAME}")
_MOST_LATER = 300  # circulars; a wrong name is put right within days, so an older number is a typo


class _Names(NamedTuple):
    """What a correction says of its burst's name."""

    right: str
    wrong: tuple[str, ...] = ()
    is_corrected: bool = False
    is_clear: bool = True


def cited_in(text: str, before: float | None) -> tuple[float, ...]:
    """The earlier circulars that a text in lower case cites."""
    numbers = {int(each) for pair in _CITATION.findall(text) for each in pair if each}
    return tuple(sorted(each for each in numbers if before is None or each < before))


def right_name(circular: Circular) -> str:
    """The burst's name, which a correction's subject may still have wrong."""
    return _names(circular).right if CORRECTION.search(circular.heading) else circular.name


def with_corrections(message: Message, circular: Circular) -> Message:
    """What was read from a circular, with what it takes back. A mended link takes back nothing."""
    if _RETRACTION.search(circular.heading) or _retracts_in_passing(circular):
        return _with_retraction(message, circular)
    if rejected := _rejected_candidate(circular):
        return _without_candidate(message._replace(withdraws=rejected, retracts_afterglow=True))
    if not CORRECTION.search(circular.heading):
        return message
    faults, names = _faults(circular), _names(circular)
    cited = cited_in(circular.heading, circular.number)
    cited = cited or cited_in(_DISCOVERY.sub("", faults), circular.number)[-1:]
    if names.is_corrected:
        if not names.is_clear:  # no telling which burst they were about
            return message._replace(withdraws=cited)
        number = circular.number
        cited = cited or cited_in(faults, number)
        recent = tuple(each for each in cited if number is None or number - each < _MOST_LATER)
        # Under its right name a circular still counts, unless this one gives its points again.
        again = recent if message.points else ()
        return message._replace(wrong_name="".join(names.wrong), misnamed=recent, withdraws=again)

    if message.points:  # "our previous circular (GCN 123)" need not be called wrong
        cited = cited or cited_in(_DISCOVERY.sub("", circular.lower), circular.number)[-1:]
    said = _ONLY_MENTIONED.sub("", faults)
    named = [f for words, fields in _SAID_TO_BE_WRONG.items() if words.search(said) for f in fields]
    restated = [f for fields in _SAID_TO_BE_WRONG.values() for f in fields if f in message.values]
    wrong = tuple(dict.fromkeys([*named, *restated, *[marks.POINTS] * bool(message.points)]))
    return message._replace(withdraws=cited, wrong_fields=wrong) if wrong and cited else message


def _retracts_in_passing(circular: Circular) -> bool:
    may = "etract" in circular.raw or "ithdraw" in circular.raw
    return may and bool(_RETRACTS_CANDIDATE.search(circular.lower))


def _rejected_candidate(circular: Circular) -> tuple[float, ...]:
    """The circular that reported a source which this one concludes is not the afterglow."""
    verdict = "conclude" in circular.raw and _NOT_THE_AFTERGLOW.search(circular.lower)
    reports = _REPORTED_SOURCE.findall(circular.lower, 0, verdict.start()) if verdict else []
    return cited_in(reports[0], circular.number) if len(reports) == 1 else ()


def _with_retraction(message: Message, circular: Circular) -> Message:
    heading, number = circular.heading, circular.number
    cited = cited_in(heading, number)
    for topic, fields in _RETRACTED.items():
        if topic.search(heading):
            cited = cited or cited_in(_DISCOVERY.sub("", circular.lower), number)[:1]
            return message._replace(withdraws=cited, wrong_fields=fields) if fields else message
    if _RETRACTION.search(heading) and not _OPTICAL.search(heading):
        return message._replace(withdraws=cited or cited_in(_faults(circular), number))
    cited = cited or cited_in(_DISCOVERY.sub("", circular.lower), number)[:1]
    message = message._replace(withdraws=cited, retracts_afterglow=True)
    return message if _ANOTHER_CANDIDATE.search(heading) else _without_candidate(message)


def _without_candidate(message: Message) -> Message:
    for point in (point for point in message.points if not point.is_limit):
        message = message.leaving_out(str(point), "the circular retracts its candidate")
    values = {k: v for k, v in message.values.items() if k not in (*POSITION, *HOST)}
    return message._replace(points=tuple(p for p in message.points if p.is_limit), values=values)


def _faults(circular: Circular) -> str:
    """The subject, and the clauses that call something wrong."""
    clauses = (each for s in circular.sentences for each in _CLAUSE_BREAK.split(s.lower))
    wrong = (each for each in clauses if _FAULT.search(each) and not _STILL_RIGHT.search(each))
    return " ".join([circular.heading, *wrong])


def _names(circular: Circular) -> _Names:
    text, faults = f"{circular.heading}. {circular.lower}", _faults(circular)
    right = {spell(match) for match in _RIGHT_NAME.finditer(text)}
    wrong = {spell(match) for match in _WRONG_NAME.finditer(text)}
    name = min(right) if len(right) == 1 else circular.name
    others = wrong or {spell(match) for match in NAME.finditer(faults)}
    others = {other for other in others - {name} if _could_be_a_slip(name, other)}
    is_clear = bool(name) and name not in wrong and len(right) < 2 and len(others) < 2
    return _Names(name, tuple(others), bool(others or _OF_THE_NAME.search(faults)), is_clear)


def _could_be_a_slip(name: str, other: str) -> bool:
    """Whether two names differ in two digits at most, or are of one month's bursts."""
    days_apart = abs(named_day(name[:10]) - named_day(other[:10]))
    return days_apart < 31 or sum(map(str.__ne__, name[:10], other[:10])) <= 2
