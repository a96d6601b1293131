"""The burst's T90, or its total duration."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from grbz_infer.messages.message import Unread
from grbz_infer.readers.circulars.quantities import (
    BAND,
    LINK,
    QUANTITY,
    TIME_UNIT,
    Band,
    Quantity,
    find_band,
    read_quantity,
)
from grbz_infer.readers.circulars.scopes import (
    DISPUTED,
    NOT_AFTER_OF,
    OF_A_PART,
    PART,
    Scope,
    Scoped,
)
from grbz_infer.readers.circulars.teams import Team
from grbz_infer.times import SECONDS_IN

_DURATION = re.compile(
    r"(?=[bdegot])(?<![a-z])(?:(?P<t90>(?:total (?:duration \(?)?)?t_?90)|t_?100"
    r"|(?:(?:total|overall) )?(?:(?:burst|grb) )?duration"
    rf"|{NOT_AFTER_OF}(?:burst|grb|event) last(?:s|ed))"
    rf"{LINK}(?P<number>{QUANTITY})[- ]?(?P<unit>{TIME_UNIT})"
    r"(?: (?:and )?(?P<seconds>\d\d?) ?s(?:ec|\b))?"
    rf"(?:,? ?(?:\(|in the ){BAND})?"
)
_OF_THE_BURST = re.compile(
    r"(?:burst|grb) duration|(?:burst|grb|event) last|of (?:the |this )?(?:burst|grb)"
)
_TOTAL = re.compile(r"total|overall|whole|entire|100(?!\d)")
_ANY_PART = rf"(?:{PART}|main (?:emission|episode|part|pulse|peak))"
_PART_IS_SUBJECT = re.compile(
    rf"(?:(?:for|in|during|excluding|without) )?(?:(?:the|an?) )?"
    rf"(?:[a-z]{{1,9}},? ){{0,2}}?{_ANY_PART}"
)
# The last part to be named, unless the sentence has since moved on from it.
_OWNER = re.compile(
    rf"(?<![a-z])(?P<part>{_ANY_PART})"
    r"(?:(?!followed|preced|then\b|;|and (?!has|had|lasts)|burst|grb).){0,80}$"
)
_SEVERAL_PARTS = re.compile(
    rf"{_ANY_PART}|followed|preceded|\b(?:each|first|second,)|(?:start|begin)s with"
)
# "an image trigger with a duration of 64 s", but not "it began at the trigger, with a duration"
_OF_THE_TRIGGER = re.compile(r"(?:trigger|image)s?['’]? (?:\(|of |(?:with|had|has|have) an? )?$")
_IN_A_PAIR = re.compile(r"t_?50\)?(?:,| and|/) ?\(?$")
_NEW_CLAUSE = re.compile(r"; |, (?:and|while|but) (?=the )")
_LIGHT_CURVE = re.compile(r".{0,40}?(?:light ?curve|(?:burst|grb|event) (?:consists|shows))")
_IS_FOLLOWED = re.compile(r"(?:this|the) (?:[a-z-]{1,12} ){0,3}pulse (?:is|was) followed by")
_NEARBY = 200


class Duration(NamedTuple):
    """A duration in seconds."""

    quantity: Quantity
    is_t90: bool
    certainty: int
    """How plainly the wording makes it the whole burst's."""
    band: Band | None


def find_duration(sentences: list[Scoped], team: Team) -> Duration | None:
    """The T90 if there is one, else a plain duration; None if two disagree."""
    found = [duration for sentence in sentences for duration in _durations(sentence, team)]
    if not found:
        return None
    best = max(found, key=lambda duration: (duration.is_t90, duration.certainty))
    rivals = {duration.quantity.value for duration in found if duration[1:] == best[1:]}
    if len(rivals) == 1:
        return best
    sentences[0].left_out.extend(
        ("t90", Unread(f"duration {each:g} s", DISPUTED)) for each in sorted(rivals)
    )
    return None


def _durations(sentence: Scoped, team: Team) -> Iterator[Duration]:
    text = sentence.text
    for match in _DURATION.finditer(text):
        label = text[match.start() : match.start("number")]
        band = find_band(text, *match.span())
        has_band = team.gives_t90_a_band and bool(band) and not _TOTAL.search(label)
        is_t90 = bool(match["t90"]) or has_band
        certainty = 2 * bool(_OF_THE_BURST.search(label)) + bool(_TOTAL.search(label))
        if not is_t90 and _is_of_the_trigger(match):
            continue
        reason = sentence.objection(match.start(), match.end("unit"))
        if not (is_t90 or team.plain_duration):
            reason = "it is not called T90"
        elif _IN_A_PAIR.search(text, max(match.start() - 12, 0), match.start()):
            reason = DISPUTED
        elif certainty < 2 and _is_of_a_part(sentence, match, is_t90, certainty > 0):
            reason = OF_A_PART
        if reason:
            sentence.drop("t90", *match.span(), reason)
            continue
        quantity = read_quantity(match).times(SECONDS_IN[match["unit"]])
        if match["seconds"] and match["unit"].startswith("min"):  # "1 min 20 s"
            quantity = Quantity(quantity.value + float(match["seconds"]), None)
        yield Duration(quantity, is_t90, certainty, band)


def _is_of_the_trigger(match: re.Match[str]) -> bool:
    return bool(_OF_THE_TRIGGER.search(match.string, max(match.start() - 40, 0), match.start()))


def _is_of_a_part(sentence: Scoped, match: re.Match[str], is_t90: bool, is_total: bool) -> bool:
    text = sentence.text
    before = text[max(match.start() - _NEARBY, 0) : match.start()]
    after = text[match.end() : match.end() + _NEARBY]
    is_of_light_curve = bool(_LIGHT_CURVE.search(before))
    clause = _NEW_CLAUSE.split(before)[-1]
    has_part_as_subject = _PART_IS_SUBJECT.match(text if clause == before else clause)
    if has_part_as_subject and not _LIGHT_CURVE.match(clause):
        return True
    is_in_a_parts_account = sentence.scope_at(0) is Scope.PART and clause == before
    if is_in_a_parts_account and not is_of_light_curve and not (is_t90 and is_total):
        return True
    owner = _OWNER.search(before)
    if is_t90:
        if after.lstrip(" ,)").startswith("followed by"):
            return True
        # GBM ends any account of a light curve "with a duration (T90) of", meaning all of it.
        is_formula = is_of_light_curve and "followed" not in after
        return bool(owner) and not (is_formula and owner and "cursor" not in owner["part"])
    if is_total:
        goes_on = "followed" in after or _IS_FOLLOWED.match(sentence.following)
        return bool(goes_on or (owner and "followed" not in before))
    return bool(_SEVERAL_PARTS.search(f"{before} {after}")) or "followed" in sentence.following
