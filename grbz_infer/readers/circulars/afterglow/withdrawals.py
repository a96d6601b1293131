"""Which earlier magnitudes a circular takes back."""

import re
from typing import NamedTuple


class Withdrawal(NamedTuple):
    """What a circular takes back."""

    circulars: tuple[int, ...] = ()
    is_retraction: bool = False
    """Whether a candidate was not the afterglow, rather than wrongly measured."""


CORRECTION = re.compile(r"(?i)correct(?:ion|ed)|errat(?:um|a)|corrigendum|\btypo")
STILL_RIGHT = re.compile(
    r"(?:magnitudes?|photometry|limits?)(?: (?!not\b)[a-z\d#.]{1,9}){0,5}? "
    r"(?:are|is|were|remains?) (?:correct|unchanged|unaffected|valid)\b"
)
"""`the magnitudes in GCN 101 are correct`, but not `the magnitudes are incorrect`."""
_CANDIDATE = r"(?:candidate|afterglow|counterpart|transient|\bo[at]\b|source|object)"
_RETRACTING_SUBJECT = re.compile(
    r"retract|withdraw|not (?:the|an?) (?:\w{1,9} )?(?:afterglow|counterpart|ot\b)"
)
_OPTICAL = re.compile(r"optical|afterglow|candidate|counterpart|\bot\b|uvot|\bn?ir\b|infrared")
_OTHER_MATTER = re.compile(
    r"redshift|x-ray|xrt|radio|\bbat\b|gbm|\blat\b|host|supernova|vla\b|gmrt|integral"
)
_RETRACTING_SENTENCE = re.compile(
    rf"we (?:\w{{1,9}} ){{0,2}}(?:retract|withdraw) (?:\S{{1,12}} ){{0,4}}{_CANDIDATE}"
)
"""`we therefore retract this candidate`, but not `we retract the redshift`."""
_CITATION = r"(?:gcnc?|gnc|circ(?:ular)?s?)[ .#]{0,3}(?:(?:circ(?:ular)?|no)[ .#]{0,3})?(\d{3,6})\b"
_CITED = re.compile(_CITATION)
_CITED_CANDIDATE = re.compile(
    rf"(?<!x-ray )(?<!xrt )(?:{_CANDIDATE}|our previous|we reported)"
    rf"(?:(?!xrt|x-ray|\bbat\b|grb ?\d|error|field)[^;]){{0,70}}?{_CITATION}"
)
"""`the candidate of Li et al. (GCN 101)`, but not `a source in the XRT circle (GCN 100)`."""
_CITED_MISTAKE = re.compile(
    rf"(?:our (?:previous|earlier|last|original)|typo|mistake|erro(?:r in|neous)|wrong|incorrect"
    rf"|correction)"
    rf"[^;]{{0,50}}?{_CITATION}|{_CITATION}[^;]{{0,60}}?(?:typo|mistake|erroneous|wrong|incorrect"
    rf"|should)"
)
_WRONG_MAGNITUDES = re.compile(
    r"magnitude|photometr|upper limit|filter|(?:wrong|incorrect) (?:title|name|grb|burst)"
    r"|title is wrong"
)


def find_withdrawal(subject: str, lower: str, has_points: bool) -> Withdrawal:
    """From the subject and the body, in lower case. A corrected position withdraws nothing."""
    is_optical = not _OTHER_MATTER.search(subject)
    is_about_candidate = is_optical and _OPTICAL.search(subject)
    is_retraction = bool(
        (_RETRACTING_SUBJECT.search(subject) and is_about_candidate)
        or (("retract" in lower or "withdraw" in lower) and _RETRACTING_SENTENCE.search(lower))
    )
    numbers = _CITED.findall(subject)
    if is_retraction:
        numbers = numbers or _CITED_CANDIDATE.findall(lower)[:1]
    elif CORRECTION.search(subject) and (
        has_points or (is_optical and _WRONG_MAGNITUDES.search(STILL_RIGHT.sub("", lower)))
    ):
        numbers = numbers or ["".join(each) for each in _CITED_MISTAKE.findall(lower)[:1]]
    elif not _RETRACTING_SUBJECT.search(subject) or not is_optical:
        numbers = []
    return Withdrawal(tuple(sorted(set(map(int, numbers)))), is_retraction)
