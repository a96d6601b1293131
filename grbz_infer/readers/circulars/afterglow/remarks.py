"""What a circular says of all its magnitudes: their system, extinction, filter and coverage."""

import re
from math import nan

from grbz_infer.bursts.filters import FILTERS
from grbz_infer.bursts.photometry import MAX_EBV
from grbz_infer.readers.circulars.afterglow.notation import FILTER, Point, stated_systems
from grbz_infer.readers.circulars.afterglow.teams import Team

_REDDENING = re.compile(
    r"E_? ?\(?B ?- ?V\)?(?:_\w{1,4})? ?(?:[=~:]|of|is)? ?~? ?(\d\.\d{1,4})(?![\d.]\d)"
)
_INTRINSIC = re.compile(r"host|intrinsic|rest[- ]frame|SMC|LMC")
_DUST = r"(?:\S{1,12} ){0,4}?(?:extinction|reddening)"
_CORRECTED = re.compile(
    rf"(?:are|is|were|was|been|and|[,(]) ?(?:also |already |all )?(?:corrected for {_DUST}"
    r"|(?:galactic )?extinction[- ]corrected|de-?reddened)"
)
"""`are corrected for Galactic extinction`, but not `after correcting for it, the slope`."""
_UNCORRECTED = re.compile(r"(?:\bnot?\b|n't|without|\bnor\b)[^.]{0,50}?correct|uncorrected")
_ALL_IN_ONE_SYSTEM = re.compile(
    r"(?:AB|Vega)\)? (?:photometric |magnitude )?system|(?:in|are) (?:the )?(?:AB|Vega)\b"
    r"|(?:AB|Vega) mag"
)
_VEGA_CATALOGUE = re.compile("2MASS|2mass|UKIDSS")
_UNFILTERED = re.compile(
    r"un-?filtered|no filter|without (?:any |a )?filter|filterless|clear[- ](?:filter|band)"
    r"|white[- ]light"
    r"|\(clear\)|open filter|no-filter|non-?filter"
)
_IN_FILTER = re.compile(rf"(?<![\w'-])({FILTER})\"?[- ](?:band|filter)(s?)")
_FILTER_LIST = re.compile(rf"(?<![\w'-]){FILTER}-?(?:,| and|, and| &|/) ?{FILTER}(?![\w.])")
_SEVERAL = re.compile(
    r"candidates|(?:two|three|four|several) (?:\w{1,12} ){0,2}(?:sources|objects|transients)"
)
_POSITION = re.compile(r"\br\.?a\.? ?(?:\(j?2000(?:\.0)?\))? ?[=:]")
_WIDE_FIELD = re.compile(
    r"\btil(?:es|ed|ing)\b|square deg|sq\.? ?deg|deg\^?2|pointings|\bmosaic of"
    r"|(?<![\d.])[1-8]?\d(?:\.\d{1,2})? ?(?:%|percent) of (?:the )?(?:\S{1,12} ){0,3}"
    r"(?:error|locali[sz]|probab|region|area)"
    r"|(?:not|n't|partial(?:ly)?|partly) cover|(?:part|half|portion) of the (?:\S{1,12} ){0,2}"
    r"(?:error|locali[sz])"
    r"|outside (?:of )?(?:our|the) (?:field|fov|image)"
)
"""`we covered 60% of the error box`, but not `100% of the error circle`."""


def stated_reddening(text: str) -> float:
    """The Galactic E(B-V), if the circular gives one value."""
    values = {
        float(match[1])
        for match in _REDDENING.finditer(text)
        if not _INTRINSIC.search(text[max(match.start() - 80, 0) : match.end() + 25])
    }
    return values.pop() if len(values) == 1 and max(values) <= MAX_EBV else nan


def is_corrected(lower: str) -> bool:
    """Whether Galactic extinction has been removed from the magnitudes."""
    if "corrected" not in lower and "reddened" not in lower:
        return False
    return not _UNCORRECTED.search(lower) and bool(_CORRECTED.search(lower))


def system_of(point: Point, text: str, team: Team) -> str:
    """`AB` or `Vega`; empty if it is in doubt."""
    if point.system:
        return point.system
    usual = FILTERS[point.filter].system
    if usual == "AB":
        return usual
    named = stated_systems(text)
    if len(named) == 1 and _ALL_IN_ONE_SYSTEM.search(text):
        return named.pop()
    if usual or named == {"Vega"}:
        return "Vega"
    if named:
        return ""
    return team.infrared_system or ("Vega" if _VEGA_CATALOGUE.search(text) else "")


def is_unfiltered(lower: str) -> bool:
    """Whether some images had no filter. Their magnitudes are often called R all the same."""
    return bool(_UNFILTERED.search(lower))


def only_filter(text: str) -> str:
    """The filter that the observations were made in, if the text names one and no other."""
    named = set(_IN_FILTER.findall(text))
    if len(named) != 1 or _FILTER_LIST.search(text):
        return ""
    ((written, plural),) = named
    return "" if plural else str(written)


def has_several_candidates(lower: str) -> bool:
    """Whether the circular lists rival candidates, each with its position."""
    return bool(_SEVERAL.search(lower)) and len(_POSITION.findall(lower)) > 1


def may_miss_the_afterglow(lower: str) -> bool:
    """Whether the images tile a wide region, or cover only part of it."""
    return bool(_WIDE_FIELD.search(lower))
