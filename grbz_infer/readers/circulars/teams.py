"""Whose circular it is, and so which conventions it follows."""

import re
from statistics import NormalDist
from typing import NamedTuple

from grbz_infer.bursts.fields import DEFAULT_BAND
from grbz_infer.readers.circulars.quantities import Band


class Team(NamedTuple):
    """What a team means when its circular does not say. None where that varies."""

    instrument: str
    confidence: float | None
    band: Band | None
    peak_window: float | None


_ONE_SIGMA = 2 * NormalDist().cdf(1) - 1

KONUS = Team("konus", None, None, None)
GBM = Team("gbm", _ONE_SIGMA, DEFAULT_BAND, None)  # the level of its catalogue's errors
BAT = Team("bat", 0.9, (15.0, 150.0), 1.0)
_BY_PRECEDENCE = (KONUS, GBM, BAT)  # a joint analysis follows the wider instrument's conventions

INSTRUMENT = (
    r"(?:bat[-/ ]guano|calet(?:[-/ ]c?gbm)?|konus|kw|gbm|bat|fermi gamma-ray burst monitor"
    r"|burst alert telescope|lat|xrt|uvot|agile|astrosat|czti|gecam|svom|hxmt|spi-acs|suzaku|maxi"
    r"|integral(?=[-/ ](?:spi|ibis|det|obs))|grbalpha|glowbug|rhessi|hete|nustar|einstein probe"
    r"|ep-[wf]xt|master)\b"
)
_INSTRUMENT = re.compile(rf"\b{INSTRUMENT}")
_SHORT_NAMES = {
    "kw": "konus",
    "fermi gamma-ray burst monitor": "gbm",
    "burst alert telescope": "bat",
}
_BYLINE = re.compile(
    r"(?:behalf of|i\.e\.(?=.{1,30}team))(?: the)?(.{0,100}?)(?:teams?\b|collaboration|report|:)"
)
_MISSION = re.compile(r"swift|fermi|ioffe|ipn")
# For a text that has lost its subject and its byline.
_OWN_VOICE = re.compile(
    r"(?P<konus>(?:triggered|observed by|detected by) konus-wind(?: \(kw\))?(?: at| in the|,? the)"
    r"|konus-wind light)"
    r"|(?P<gbm>\bgbm\)? (?:triggered|light ?curve|team report)|t90\) of .{1,25}\(50-300 kev)"
    r"|(?P<bat>\bbat (?:ground|light ?curve|grb|team report)|mask-weighted|t90 \(15-350 kev)"
)
_ERROR_LEVEL = re.compile(
    r"(?:errors|uncertainties)\b[^.]{0,70}?(?<![\d.])(?P<level>\d\d(?:\.\d)?|[123]|one)"
    r"[- ]?(?P<unit>%|percent|sigma)(?! containment)"
)
_LEVEL_FIRST = re.compile(
    r"(?<![\d.])(?P<level>\d\d|1)[- ]?(?P<unit>%|sigma) "
    r"(?:c\.? ?l\b|confidence(?: level)?\)|(?:confidence )?(?:errors|uncertainties))"
)


def instrument_named(name: str) -> str:
    """One name for a match of `INSTRUMENT`."""
    return _SHORT_NAMES.get(name, name)


def _instruments(text: str) -> set[str]:
    return {instrument_named(name) for name in _INSTRUMENT.findall(text)}


def find_team(subject: str, body: str) -> tuple[Team | None, set[str]]:
    """The team, if it is one of the three, and all the instruments whose results are reported."""
    byline = "".join(_BYLINE.findall(body)).strip()
    in_subject, in_byline = _instruments(subject), _instruments(byline)
    if "guano" in subject or (byline and not in_byline and not _MISSION.search(byline)):
        return None, set()
    # "Swift-XRT observations of the GBM burst" names both, and only the byline tells whose it is.
    authors = (in_subject & in_byline) or in_byline or in_subject
    if not in_byline and len(authors) > 1 and authors != {"konus", "bat"}:
        return None, set()
    if not authors and (voice := _OWN_VOICE.search(body)):
        authors = {str(voice.lastgroup)}
    return next((team for team in _BY_PRECEDENCE if team.instrument in authors), None), authors


def sigmas_per_error(body: str, team: Team) -> float | None:
    """How many sigma the quoted errors are; None if that is not said, or is said in two ways."""
    stated = list(_ERROR_LEVEL.finditer(body)) or list(_LEVEL_FIRST.finditer(body))
    levels = {_sigmas(match["level"], match["unit"]) for match in stated}
    if not levels:
        return team.confidence and _two_sided(team.confidence)
    return levels.pop() if len(levels) == 1 else None


def _sigmas(level: str, unit: str) -> float:
    number = 1.0 if level == "one" else float(level)
    if unit == "sigma":
        return number
    return 1.0 if 67 <= number <= 69 else _two_sided(number / 100)


def _two_sided(probability: float) -> float:
    return NormalDist().inv_cdf((1 + probability) / 2)
