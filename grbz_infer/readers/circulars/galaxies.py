"""Whether a value is a galaxy's, and whether that galaxy is at the afterglow's position."""

import re
from typing import Any

from grbz_infer.readers.circulars.subjects import Kind
from grbz_infer.readers.circulars.vetoes import Candidate, Veto

SURVEY = r"(?:legacy|sdss|sloan|pan-?starrs|ps1\b|des\b|desi\b|decals|hsc\b|glade|ned\b|ls\b)"
_AFTERGLOW = r"(?:afterglow|counterpart|transient|o[at]\b|(?<!host )(?<!galaxy )candidate(?! host))"
_SOURCE = r"(?:source|object)"
_UNSEEN = rf"(?:nothing|not) [^;:]{{0,50}}? in (?:the )?{SURVEY}"
_CUE = re.compile(
    # These say where something is, or what it was measured against, and change no subject.
    rf"\b(?:(?:position|location) of (?:the |this )?(?:\w{{1,9}} ){{0,2}}{_AFTERGLOW}"
    rf"|{_AFTERGLOW}(?:'s)? (?:position|location)"
    rf"|(?:with|from|to|(?<=underlying)) ?the (?:optical )?{_AFTERGLOW}(?: candidate)?"
    rf"|(?:calibrat|subtract|compar|template|not corrected)[^,;:]{{0,70}}"
    rf"|{SURVEY}[^,;:]{{0,25}}(?:stars|templates?|reference)"
    rf"|(?P<afterglow>{_AFTERGLOW}|(?:new|uncatalog\w{{2,3}}|fading) (?:\w{{1,9}} )?{_SOURCE}"
    rf"|{_UNSEEN}(?!.*(?:down to|limit))|following|against|stars?\b|our (?:images?|stack))"
    rf"|(?P<galaxy>host\b|galaxy|underlying|(?:extended|catalogu?ed|archival|known) {_SOURCE}"
    rf"|{_SOURCE}(?:(?!\bnot )[^;:]){{0,90}}? (?:in|from) (?:the )?(?:deep\w{{0,2}} )?{SURVEY}"
    rf"|{SURVEY}[^;:]{{0,60}}? {_SOURCE}|{_UNSEEN}))"
)
_NAMED_AFTER = re.compile(
    r"(?: ?± ?[\d.]{1,5})?(?: ?mag| \(?ab\)?|, [a-z] = [\d.]{1,5}){0,3}\)?,? "
    r"(?:(?:(?:and )?(?!the |its )\w{1,9} ){0,2}(?:galaxy|host)\b"
    r"|(?:for|of|presumably) the (?:\w{1,9} )?(?:host|galaxy)"
    rf"|{SURVEY} {_SOURCE}|(?:\w{{1,10}} )?{_SOURCE} .{{0,80}}?{SURVEY})"
)
_REFERS_BACK = re.compile(rf"its? |(?:the|this) (?:{_SOURCE}|catalog|{SURVEY}|photo)")
_COINCIDES = re.compile(
    r"\bhost|underl[yi]|coincid|on (?:the )?top of|consistent with (?:\S{1,12} ){0,4}position"
    r"|(?:at|near|within) (?:the|this|that|its) (?:\S{1,12} ){0,3}(?:position|location)"
    r"|(?:position|source) is consistent with|associated with|very close to"
)
_OFFSET = re.compile(
    r"(?<![\d:.'])(?<!' )(?<!\d[dm] )(?<!\d[dm])(?<!radius of )(?<!uncertainty of )"
    r"(\d{1,3}(?:\.\d{1,3})?) ?(?:(\"|arcsec)|arcmin)"
    r"(?![^,;]{0,12}(?:radius|uncert|error|seeing))"
)
_FARTHEST = 2.0  # arcsec; nine in ten hosts of long bursts are centred within this
_UNRELATED = 15.0  # arcsec
_ELSEWHERE = re.compile(
    r"(?:nearby|neighbou?ring|another|second|other|foreground|closest|nearest|brighter(?! than))"
    rf",? (?:\S{{1,9}} ){{0,5}}(?:galaxy|{_SOURCE})"
    r"|outside|\bedge\b|border|outskirts|interven"
    r"|unrelated|cluster|\bagn\b|few arcsec|to the (?:north|south|east|west)"
)
_ONE_OF_MANY = re.compile(
    r"galaxies|candidates|(?:two|three|four|several) (?:\w{1,12} ){0,2}(?:sources|objects)"
    rf"|{_SOURCE} (?:#|s?\d\b)|iptf\d|xrt ?#|\(2\)"
    r"|(?:bat|[fwm]xt|ipn|gbm|lat|eclairs)\S{{0,9}} (?:error|loc|pos)(?!.*arcsec)"
)


def is_of_a_galaxy(candidate: Candidate[Any]) -> bool:
    """Whether the last thing to be named before a value is a galaxy, or a source in a survey."""
    if _NAMED_AFTER.match(candidate.after):
        return True
    named = _last_named(candidate.before)
    if not named and _REFERS_BACK.match(candidate.before):
        named = _last_named(candidate.previous)
    return named == "galaxy"


def _last_named(words: str) -> str | None:
    return next((cue.lastgroup for cue in [*_CUE.finditer(words)][::-1] if cue.lastgroup), None)


def _account(candidate: Candidate[Any]) -> str:
    """What is said of the galaxy: this sentence, and the one that introduced it."""
    is_introduced = _last_named(candidate.previous) == "galaxy" or _REFERS_BACK.match(
        candidate.before
    )
    return f"{candidate.previous * bool(is_introduced)} {candidate.before} {candidate.after}"


def _offsets(words: str) -> list[float]:
    return [float(size) * (1 if in_arcsec else 60) for size, in_arcsec in _OFFSET.findall(words)]


def is_far_away(candidate: Candidate[Any]) -> bool:
    """Whether it is a galaxy's that is too far off even for a merger's host."""
    return "galax" in candidate.before and max(_offsets(candidate.before), default=0) > _UNRELATED


def _is_elsewhere(candidate: Candidate[Any]) -> bool:
    account = _account(candidate)
    if offsets := _offsets(account):
        return max(offsets) > _FARTHEST or bool(_ELSEWHERE.search(candidate.before))
    return bool(_ELSEWHERE.search(account))


def _is_placed(candidate: Candidate[Any]) -> bool:
    account = f"{_account(candidate)} {candidate.following}"
    return bool(
        _COINCIDES.search(account) or _offsets(account) or candidate.circular.kind is Kind.HOST
    )


AT_THE_AFTERGLOW = (
    Veto(
        "the galaxy is one of several in the error region",
        lambda candidate: _ONE_OF_MANY.search(
            f"{candidate.circular.heading} {_account(candidate)}"
        ),
    ),
    Veto("the galaxy is not at the afterglow's position", _is_elsewhere),
    Veto("the galaxy is not said to be at the afterglow's position", lambda c: not _is_placed(c)),
)
"""The vetoes for any value of a galaxy's."""
