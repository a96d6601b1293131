"""What a circular says of all its magnitudes: their system, extinction, filter and coverage."""

import re
from math import nan

from grbz_infer.bursts.filters import FILTERS
from grbz_infer.bursts.photometry import MAX_EBV
from grbz_infer.readers.circulars.afterglow.notation import (
    FILTER,
    Stated,
    stated_sigma,
    stated_systems,
)
from grbz_infer.readers.circulars.afterglow.teams import Team

_REDDENING = re.compile(
    r"E_? ?\(?B ?- ?V\)?(?:_\w{1,4})? ?(?:[=~:]|of|is)? ?~? ?(\d\.\d{1,4})(?![\d.]\d)"
)
_OF_LIMITS = re.compile(r"sig\w{0,2}\W{1,2}(?:upper|lim)")
_INTRINSIC = re.compile(r"host|intrinsic|rest[- ]frame|SMC|LMC")
_DUST = r"(?:\S{1,12} ){0,4}?(?:extinction|reddening)"
_CORRECTED = re.compile(
    rf"(?:are|is|were|was|been|and|[,(]) ?(?:also |already |all )?(?:corrected for {_DUST}"
    r"|(?:galactic )?extinction[- ]corrected|de-?reddened)"
)
"""`are corrected for Galactic extinction`, but not `after correcting for it, the slope`."""
_UNCORRECTED = re.compile(
    r"(?:\bnot?\b|n't|without|\bnor\b|\bnone\b|neither)[^.]{0,50}?correct|uncorrected"
)
_ALL_IN_ONE_SYSTEM = re.compile(
    r"(?:AB|Vega)\)? (?:photometric |magnitude )?system|(?:in|are) (?:the )?(?:AB|Vega)\b"
    r"|(?:AB|Vega) mag"
)
_VEGA_CATALOGUE = re.compile("2MASS|2mass|UKIDSS")
_UNFILTERED = (
    *(
        "unfiltered",
        "un-filtered",
        "nonfilter",
        "non-filter",
        "filterless",
        "no filter",
        "no-filter",
    ),
    *("without filter", "without a filter", "without any filter", "open filter", "(clear)"),
    *("clear filter", "clear-filter", "clear band", "clear-band", "white light", "white-light"),
)
_IN_FILTER = re.compile(rf"(?<![\w'-])({FILTER})\"?[- ](?:band|filter)(s?)")
_FILTER_LIST = re.compile(rf"(?<![\w'-]){FILTER}-?(?:,| and|, and| &|/) ?{FILTER}(?![\w.])")
_SEVERAL = re.compile(
    r"candidates|(?:two|three|four|several) (?:\w{1,12} ){0,2}(?:sources|objects|transients)"
)
_REJECTION = re.compile(
    r"conclude that (?:(?:it|this|the)(?: \w{1,12}){0,2}|[a-z]{2,6} ?\d\w{3,9}) is (?:\w{1,9} )?"
    r"(?:unrelated|not (?:related|associated|the (?:\w{1,9} )?(?:afterglow|counterpart)))"
    r"|(?:thus|therefore|hence),? (?:it|this)(?: \w{1,12})? is not (?:an?|the) (?:\w{1,9} )?"
    r"(?:afterglow|counterpart|candidate)"
    r"|(?:source|transient|candidate|object) is (?:\w{1,9} )?an? (?:\w{1,9} )?"
    r"(?:(?:type|sn) ia\b|(?:agn|quasar),? (?:and is |and )?unrelated)"
)
"""`we conclude that it is unrelated`, but not `we conclude that it is the afterglow`."""
_POSITION = re.compile(r"r(?<!\wr)\.?a\.? ?(?:\(j?2000(?:\.0)?\))? ?[=:]")
_REGION = r"(?:the )?(?:\S{1,12} ){0,3}(?:error|locali[sz]|probab|region|area)"
_WIDE_FIELD = [
    (clue, re.compile(pattern))
    for clue, pattern in (
        (" til", r" til(?:es|ed|ing)\b"),
        ("sq", r"square deg|sq\.? ?deg"),
        ("deg", r"deg\^?2"),
        ("pointings", "pointings"),
        ("%", rf"%(?<!100%)(?<!100 %)(?<!9\d%)(?<!9\d\.\d%) of {_REGION}"),
        ("cover", r"cover(?:(?<=not cover)|(?<=n't cover)|(?<=partially cover)|(?<=partly cover))"),
        ("part of", rf"part of {_REGION}"),
        ("half of", rf"half of {_REGION}"),
        ("portion of", rf"portion of {_REGION}"),
        ("outside", r"outside (?:of )?(?:our|the) (?:field|fov|image)"),
    )
]
"""`we covered 60% of the error box`, but not `100% of the error circle`, by their clues."""


def stated_reddening(text: str) -> float:
    """The Galactic E(B-V), if the circular gives one value."""
    values = {
        float(match[1])
        for match in _REDDENING.finditer(text)
        if not _INTRINSIC.search(text[max(match.start() - 80, 0) : match.end() + 25])
    }
    return values.pop() if len(values) == 1 and max(values) <= MAX_EBV else nan


def usual_sigma(lower: str) -> float:
    """The level of the circular's limits, if it names only one."""
    levels = (lower[max(each.start() - 8, 0) : each.end()] for each in _OF_LIMITS.finditer(lower))
    return stated_sigma(" ".join(levels))


def is_corrected(lower: str) -> bool:
    """Whether Galactic extinction has been removed from the magnitudes."""
    if "corrected" not in lower and "reddened" not in lower:
        return False
    return not _UNCORRECTED.search(lower) and bool(_CORRECTED.search(lower))


def system_of(point: Stated, text: str, team: Team) -> str:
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
    return any(phrase in lower for phrase in _UNFILTERED)


def only_filter(text: str) -> str:
    """The filter that the observations were made in, if the text names one and no other."""
    named = set(_IN_FILTER.findall(text))
    if len(named) != 1 or _FILTER_LIST.search(text):
        return ""
    ((written, plural),) = named
    return "" if plural else str(written)


def rejects_its_source(lower: str) -> bool:
    """Whether the authors conclude that what they measured is not the afterglow."""
    clues = (" is not ", "conclude", " ia", "unrelated")
    return any(clue in lower for clue in clues) and bool(_REJECTION.search(lower))


def has_several_candidates(lower: str) -> bool:
    """Whether the circular lists rival candidates, each with its position."""
    return len(_POSITION.findall(lower)) > 1 and bool(_SEVERAL.search(lower))


def may_miss_the_afterglow(lower: str) -> bool:
    """Whether the images tile a wide region, or cover only part of it."""
    return any(clue in lower and pattern.search(lower) for clue, pattern in _WIDE_FIELD)
