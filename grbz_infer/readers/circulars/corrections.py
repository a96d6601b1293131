"""What a circular takes back: earlier circulars' values, or the name that they gave a burst."""

import re
from typing import NamedTuple

from grbz_infer.bursts.fields import PEAK_SPECTRUM, SPECTRUM
from grbz_infer.bursts.names import named_day
from grbz_infer.readers.circulars.afterglow.withdrawals import STILL_RIGHT
from grbz_infer.readers.circulars.names import GRB_NAME, NAME, spell

_CORRECTS = re.compile(r"correction|corrected|errat|retract")
_GCN = r"(?:gcn[cs]?|circ(?:ular)?s?\.?)(?: ?(?:circ?(?:ular)?s?\.?|number|no\.?|#)){0,3} ?"
_CITATION = re.compile(rf"{_GCN}(\d{{3,6}})(?:(?:,| and| &) #?(\d{{3,6}})(?![\d.]))?")
# In "the afterglow of GRB 310214A (Lee et al., GCN 123)", the discovery is not what was wrong.
_DISCOVERY = re.compile(r"(?:\d{6}[a-z]{0,2}|trigger \S{1,12})\)?,? \([^()]{0,300}\)")
_FAULT = re.compile(
    r"wrong|incorrect|not correct|erroneous|mistake|typo|misprint|in error|an error|retract"
    r"|should (?:be|read|have)|correct(?:ion)? (?:to|of|the|a)\b"
)
_OF_THE_NAME = re.compile(r"\bnam(?:e|ed|es|ing)\b|subje|title|designation|label")
_RIGHT_NAME = re.compile(
    r"(?:should (?:[a-z]{1,8}:? ){1,4}|=> ?|correct (?:[a-z]{1,11} ){1,8}?is:? )"
    rf"(?:[a-z/-]{{1,12}} ){{0,3}}?{GRB_NAME}"
)
_WRONG_NAME = re.compile(rf"(?:\bnot|instead of) {GRB_NAME}")
_GAMMA_RAY_VALUES = {
    re.compile(r"t_?90|duration"): ("t90",),
    re.compile(r"fluence"): ("fluence",),
    re.compile(r"flux"): ("peak_flux", "peak_photon_flux"),
    re.compile(r"e_?peak|\bep\b|index|alpha|beta|spectr"): (*SPECTRUM, *PEAK_SPECTRUM),
    re.compile(r"trigger time"): ("trigger_time",),
}
_OTHER_VALUES = re.compile(r"\bmag|limit|photometr|filter|redshift|\btimes?\b|after the")
_MOST_LATER = 300  # circulars; a wrong name is put right within days, so an older number is a typo


class Correction(NamedTuple):
    """The fields of `Message` that have the same names."""

    name: str
    withdraws: tuple[float, ...] = ()
    wrong_name: str = ""
    misnamed: tuple[float, ...] = ()
    wrong_fields: tuple[str, ...] = ()


def find_correction(
    name: str, subject: str, sentences: list[str], number: float | None, is_gamma_ray_team: bool
) -> Correction:
    """A correction of a link, an author or a position takes back nothing."""
    if not _CORRECTS.search(subject):
        return Correction(name)
    text = " ".join([f"{subject}.", *sentences])
    faults = " ".join([subject, *filter(_FAULT.search, sentences)])
    cited = _cited(subject, number) or _cited(_DISCOVERY.sub("", faults), number)
    if "retract" in subject:
        return Correction(name, cited)

    right = {spell(match) for match in _RIGHT_NAME.finditer(text)}
    wrong = {spell(match) for match in _WRONG_NAME.finditer(text)}
    name = right.pop() if len(right) == 1 else name
    others = wrong or {spell(match) for match in NAME.finditer(faults)}
    others = {other for other in others - {name} if _could_be_a_slip(name, other)}
    if others or _OF_THE_NAME.search(faults):
        if not name or name in wrong or len(right) > 1 or len(others) > 1:
            return Correction(name, cited)  # no telling which burst they were about
        cited = cited or _cited(faults, number)
        recent = tuple(each for each in cited if number is None or number - each < _MOST_LATER)
        return Correction(name, (), "".join(others), recent)
    if is_gamma_ray_team:
        named = (fields for words, fields in _GAMMA_RAY_VALUES.items() if words.search(text))
        wrong_fields = tuple(field for fields in named for field in fields)
        return Correction(name, cited if wrong_fields else (), wrong_fields=wrong_fields)
    return Correction(name, cited if _OTHER_VALUES.search(STILL_RIGHT.sub("", text)) else ())


def _cited(text: str, before: float | None) -> tuple[float, ...]:
    numbers = {int(each) for pair in _CITATION.findall(text) for each in pair if each}
    return tuple(sorted(each for each in numbers if before is None or each < before))


def _could_be_a_slip(name: str, other: str) -> bool:
    """Whether two names differ in two digits at most, or are of one month's bursts."""
    days_apart = abs(named_day(name[:10]) - named_day(other[:10]))
    return days_apart < 31 or sum(map(str.__ne__, name[:10], other[:10])) <= 2
