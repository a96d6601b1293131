"""The best position that a circular gives its burst: the afterglow's, or else the trigger's."""

import re
from functools import lru_cache
from typing import TypeAlias

from grbz_infer.messages.message import Message, Unread
from grbz_infer.readers.circulars.afterglow.vetoes import rejects_its_source
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.coordinates import ARCSEC, Place, find_places
from grbz_infer.readers.circulars.subjects import Kind
from grbz_infer.readers.circulars.vetoes import Candidate, Veto, sift
from grbz_infer.readers.notices.triggers import with_gbm_systematics

Found: TypeAlias = Candidate[Place]

_UNSTATED_ERROR = 0.99 * ARCSEC  # of an optical or radio position, which is better than XRT's
_WIDEST = 179.0  # degrees, as a radius is less than 180
_FINE_ENOUGH = 2 * ARCSEC  # a position without an error must be written to this
_MOSTLY_WITHIN = 70  # characters, which are searched first for speed
_X_RAY_TELESCOPES = {"xrt", "fxt", "mxt", "wxt", "bat"}
_ASIDES = (
    re.compile(r" \([^()]{0,200}\)"),
    re.compile(r" (?:not?|absent)\b[a-z ]{0,25} (?:in|on|from) (?:the )?\S+"),
    re.compile(r" (?:away from|(?:north|south)?(?:east|west|(?<=h)) of) the \w+"),
)
"""These say how a source was measured or where it lies, and change no subject."""
_CUE = re.compile(
    r"(?=[a-z2])(?<![a-z])(?:(?P<other>stars?\b|usno|nomad|2mass|calibrated|galax|host|quasar|agn\b"
    r"|cent(?:er|re)d?\b|corners?\b|pointing|will observe|error-box"
    r"|(?:not|n't) (?:\w{1,9} )?(?:detect|see|f\w{1,2}nd)"
    r"|(?:known|catalogu?ed|nearby|second|(?:an)?other|constant) "
    r"(?:\S{1,9} ){0,3}(?:source|object))"
    r"|(?P<x_rays>(?:x-ray|xrt|fxt|mxt) (?:\S{1,20} ){0,2}(?:position|source|afterglow|coord|loca))"
    r"|(?P<burst>afterglow|counterpart|transient|o[at]\b|candidate|fading"
    r"|(?:new|uncatalog\w{2,3}|optical|variable) (?:\S{1,9} ){0,2}(?:source|object)"
    r"|we (?:\w{1,9} )?(?:detect|find|see) an? (?:\S{1,12} ){0,2}(?:source|object)"
    r"|the source is located|coordinates of the source|(?:bat|lat|uvot|refined|best)"
    r" (?:\S{1,20} )?(?:position|loca)))"
)
_A_SOURCE = re.compile(r"source|object|position|coordinates|located")
_OF_A_DISCOVERY = re.compile(r"afterglow|counterpart|candidate|transient|\bo[at]\b|detect|position")
_IS_DOUBTED = re.compile(
    r"cannot (?:confirm|identify)[^.]{0,30} afterglow|not (?:believed|thought|likely) to be"
    r"|unlikely to be (?:the|related|associated)|likely (?:unrelated|not the)"
    r"|probably (?:unrelated|not the)"
)
_NUMBERED = re.compile(r"source #?(\d{1,3}):")
_IS_THE_AFTERGLOW = re.compile(
    r"source #?(\d{1,3})\b[^.:]{0,200}?(?:is|likely)[^.:]{0,60} afterglow"
)


def _named(found: Found) -> str | None:
    """`burst`, `x_rays` or `other`: the last thing to be named before it."""
    return _last_cue(found.before) or _last_cue(found.previous)


@lru_cache(maxsize=512)  # it is asked twice, and teams repeat their wording
def _last_cue(words: str) -> str | None:
    for aside in _ASIDES:
        words = aside.sub("", words)
    for start in dict.fromkeys((max(len(words) - _MOSTLY_WITHIN, 0), 0)):
        if named := [cue.lastgroup for cue in _CUE.finditer(words, start)]:
            return named[-1]
    return None


def _is_the_bursts(found: Found) -> bool:
    if _NUMBERED.search(found.before[-40:]):
        return True
    if named := _named(found):
        return named != "other"
    return bool(_A_SOURCE.search(found.before) and _OF_A_DISCOVERY.search(found.circular.heading))


def _is_another_of_a_list(found: Found) -> bool:
    """XRT's and FXT's teams list every source in the field, and say which is the afterglow."""
    numbers = _NUMBERED.findall(found.before[-40:])
    return bool(numbers) and numbers[-1] not in found.circular.once(_afterglows_named)


def _afterglows_named(circular: Circular) -> list[str]:
    return _IS_THE_AFTERGLOW.findall(circular.lower)


def _is_rough(found: Found) -> bool:
    if error := found.value.error:  # a finer one than FXT can give is some other quantity's
        return error < _FINE_ENOUGH and "ep-fxt" in found.circular.heading
    is_of_x_rays = _named(found) == "x_rays" or found.circular.instruments & _X_RAY_TELESCOPES
    return bool(is_of_x_rays) or found.value.rounding > _FINE_ENOUGH


def _is_doubted(circular: Circular) -> bool:
    return bool(_IS_DOUBTED.search(circular.lower)) or rejects_its_source(circular.lower)


_OF_A_FOLLOW_UP = (
    Veto("it is not the afterglow's position", lambda found: not _is_the_bursts(found), True),
    Veto("the source is not said to be the afterglow", _is_another_of_a_list, is_quiet=True),
    Veto("the source may not be the afterglow", lambda found: found.circular.once(_is_doubted)),
    Veto("the position is rough, and has no error", _is_rough),
)


def read_position(circular: Circular, is_detection: bool) -> Message:
    """`ra`, `dec` and `position_err`. A detection's first position is the trigger's own."""
    if circular.kind in (Kind.ARCHIVAL, Kind.HOST) and not is_detection:
        return Message()
    found = find_places(circular)
    own = found[:1] if is_detection and not (found and "corners" in found[0].before) else []
    kept, unread = sift(found[len(own) :], _OF_A_FOLLOW_UP)
    places = [_of_trigger(each) for each in own]
    places += [_with_error(each.value) for each in kept]
    if not places:
        return Message(unread=tuple(unread))
    best = min(places, key=lambda place: place.error or 180)
    if not all(_agree(best, place) for place in places):
        unread += [
            Unread(each.words, "the circular gives positions that disagree") for each in kept
        ]
        if not own:
            return Message(unread=tuple(unread))
        best = places[0]
    error = {"position_err": min(float(f"{best.error:.3g}"), _WIDEST)} if best.error else {}
    return Message(values={"ra": best.ra, "dec": best.dec, **error}, unread=tuple(unread))


def _with_error(place: Place) -> Place:
    return place._replace(error=place.error or max(_UNSTATED_ERROR, 1.5 * place.rounding))


def _of_trigger(found: Found) -> Place:
    """The all-sky monitors state only a statistical error."""
    place = found.value
    if place.error and found.circular.team.has_wide_systematics:
        return place._replace(error=with_gbm_systematics(place.error))
    return place


def _agree(best: Place, other: Place) -> bool:
    return not other.error or best.distance(other) <= 2 * (other.error + (best.error or 0))
