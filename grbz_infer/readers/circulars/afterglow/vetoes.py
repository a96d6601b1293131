"""Why a magnitude that was read may not be a point of the afterglow."""

import re
from collections import defaultdict
from collections.abc import Sequence
from math import isnan

from grbz_infer.readers.circulars.afterglow import vocabulary as words
from grbz_infer.readers.circulars.afterglow.remarks import Magnitude
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.subjects import Kind
from grbz_infer.readers.circulars.vetoes import Veto
from grbz_infer.times import DAY, MINUTE

_SAME_TIME_OF_DAY = 5 * MINUTE / DAY
_SAME_MAGNITUDE = 0.5
_SEVERAL = re.compile(
    r"candidates|(?:two|three|four|several) (?:\w{1,12} ){0,2}(?:sources|objects|transients)"
)
_ALSO_THE_HOST = re.compile(r" and .*(?:host|galax)")
_FADES = re.compile(r"fad(?:e|ing)|decay|declin|first|1st")
_PLANETS = re.compile(r"(?:minor planets?|asteroids?),? (?:\w{1,9} ){0,2}brighter than")
_POSITION = re.compile(r"r(?<!\wr)\.?a\.? ?(?:\(j?2000(?:\.0)?\))? ?[=:]")
_REJECTION = re.compile(
    r"conclude that (?:(?:it|this|the)(?: \w{1,12}){0,2}|[a-z]{2,6} ?\d\w{3,9}) is (?:\w{1,9} )?"
    r"(?:unrelated|not (?:related|associated|the (?:\w{1,9} )?(?:afterglow|counterpart)))"
    r"|suggests? that (?:it|this|the)(?: \w{1,12}){0,2} is (?:\w{1,9} )?not the "
    r"(?:\w{1,9} )?(?:afterglow|counterpart)"
    r"|(?:thus|therefore|hence),? (?:it|this)(?: \w{1,12})? is not (?:an?|the) (?:\w{1,9} )?"
    r"(?:afterglow|counterpart|candidate)"
    r"|(?:source|transient|candidate|object) is (?:\w{1,9} )?an? (?:\w{1,9} )?"
    r"(?:(?:type|sn) ia\b|(?:agn|quasar),? (?:and is |and )?unrelated)"
)
"""`we conclude that it is unrelated`, but not `we conclude that it is the afterglow`."""
_MISSED = re.compile(
    r" (?:not cover|not included in the field|outside (?:of )?(?:our|the) (?:field|fov|image))"
)
_IN_PART = re.compile(
    r" (?:til(?:es|ed|ing)\b|part(?:ial)?ly cover"
    r"|cover\w{0,3} (?:\S{1,12} ){0,5}(?:square deg|sq\.? ?deg|deg\^?2)"
    r"|(?:~?[1-8]\d(?:\.\d+)? ?(?:%|percent)|part|half|portion) of (?:the )?(?:\S{1,12} ){0,3}"
    r"(?:error|locali[sz]|probab|region|area))"
)
"""`we covered 60% of the error box`, but not `95% of the error circle`."""
_AT_THE_SOURCE = re.compile(
    r" not? [^.]{0,150}?(?:[xf][rx]t"
    r"|the (?:\w{1,9} )?(?:afterglow|counterpart) (?:\(|reported|at|in))"
)
"""`we do not detect the afterglow reported by`, which one tile is enough for."""
_COARSE = re.compile(r"gbm|ipn|batse|grm|gecam|maxi|balrog")
_FINE = re.compile(
    r"uvot|xrt|[fwm]xt|\bbat\b|swift|eclairs|integral|ibas|hete|sax|\bep ?\d|\blat\b|\bvt\b|arcmin"
    r"|(?:position|location) of|the (?:\w{1,9} )?(?:afterglow|counterpart|candidate|ot\b)"
    r"|(?:transient|source|afterglow|counterpart) (?:\(|reported|discovered|location)"
)
"""What places a burst well enough for one pointing to cover it."""


def rejects_its_source(lower: str) -> bool:
    """Whether the authors conclude that what they measured is not the afterglow."""
    clues = (" is not ", " not the ", "conclude", " ia", "unrelated")
    return any(clue in lower for clue in clues) and bool(_REJECTION.search(lower))


def _of(owner: str, reason: str, is_quiet: bool = False) -> Veto:
    return Veto(reason, lambda each: getattr(each, "owner", "") == owner, is_quiet)


BY_WORDING = (
    _of(words.STAR, "it is a star's", is_quiet=True),
    _of(words.ARCHIVE, "it is from a survey or an older image", is_quiet=True),
    _of(words.EARLIER, "it is from before the burst", is_quiet=True),
    _of(words.OTHER, "it is of a galaxy, or another source or field"),
    _of(words.OUTSIDE, "it lies outside the error region"),
    _of(words.QUOTED, "it is quoted from another report"),
    _of(words.SUPPOSED, "it is assumed or predicted, and not measured"),
    Veto(
        "it is the depth of a list of minor planets",
        lambda each: each.value.is_limit and bool(_PLANETS.search(each.before)),
        is_quiet=True,
    ),
    Veto("its filter is not stated, or not known", lambda each: not each.value.passband),
    Veto("it could be a detection or a limit", lambda each: getattr(each, "is_unclear", False)),
)
"""Those that the words around one magnitude decide."""


def by_circular(circular: Circular, found: Sequence[Magnitude]) -> list[Veto]:
    """Those that the circular as a whole decides."""
    lower, kind = circular.lower, circular.kind
    limits = sum(each.value.is_limit for each in found)
    is_rejected = limits < len(found) and rejects_its_source(lower)
    has_rivals = len(_POSITION.findall(lower)) > 1 and _SEVERAL.search(lower)
    is_partial = limits == len(found) and (
        _MISSED.search(lower) or (_IN_PART.search(lower) and not _AT_THE_SOURCE.search(lower))
    )
    is_unplaced = limits == len(found) and _COARSE.search(lower) and not _FINE.search(lower)
    return [
        Veto(
            kind.value,
            lambda each: (
                kind in (Kind.ARCHIVAL, Kind.SUPERNOVA)
                or (kind is Kind.HOST and not _ALSO_THE_HOST.search(circular.heading))
            ),
        ),
        Veto("its authors reject the source", lambda c: is_rejected and not c.value.is_limit),
        Veto("it is of one of several candidates", lambda _: has_rivals and limits < len(found)),
        Veto(
            "the images may not have covered the afterglow",
            lambda each: each.value.is_limit and (is_unplaced or is_partial),
        ),
    ]


def by_company(found: Sequence[Magnitude]) -> list[Veto]:
    """Those that the circular's other magnitudes decide."""
    undated = [m for m in found if isnan(m.value.time) and isnan(m.value.mjd) and m.clock >= 0]
    later = {id(m) for m in undated if abs(m.clock - undated[0].clock) > _SAME_TIME_OF_DAY}
    tabulated = {m.value[:2] for m in found if m.is_tabulated}
    detected = {m.value.passband for m in found if not (m.value.is_limit or m.is_aside)}
    groups, repeats, depths, clashes = defaultdict(list), set(), set(), set()
    for each in found:
        point = each.value
        if not each.is_tabulated and point[:2] in tabulated:  # a table has the better time
            repeats.add(id(each))
        elif each.is_aside and point.passband in detected:
            depths.add(id(each))
        elif id(each) not in later:
            groups[point.passband, repr((point.time, point.mjd))].append(each)
    for group in groups.values():
        firsts = {each.value.flux: each for each in reversed(group)}
        repeats |= {id(each) for each in group if firsts[each.value.flux] is not each}
        if mags := [m.value.mag for m in group if len(group) > 1 and not m.value.is_limit]:
            depths |= {id(each) for each in group if each.value.is_limit}
            if max(mags) - min(mags) > _SAME_MAGNITUDE:
                # The time of `it faded from 18.6 to 19.2` is that of the first.
                is_fading = group[0].sentence == group[-1].sentence and _FADES.search(
                    group[0].sentence.lower
                )
                measured = [each for each in group if each.value.flux_err > 0]
                sound = group[:1] if is_fading else measured * (len(measured) == 1)
                clashes |= set(map(id, group)) - set(map(id, sound))
    return [
        Veto("it is given twice", lambda each: id(each) in repeats, is_quiet=True),
        Veto("it is the depth of a detection's image", lambda c: id(c) in depths, is_quiet=True),
        Veto("its time of day has no date", lambda each: id(each) in later),
        Veto("another value has the same filter and time", lambda each: id(each) in clashes),
    ]
