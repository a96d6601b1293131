"""Whose circular it is, and so which conventions it follows."""

import re
from collections.abc import Mapping
from statistics import NormalDist
from typing import NamedTuple

from grbz_infer.bursts.conversion import (
    BAT_FLUX_PER_COUNT_RATE,
    GBM_OVER_GLOWBUG_FLUENCE,
    T90_OVER_DURATION_BY_EYE,
    T90_OVER_TOTAL_DURATION,
)
from grbz_infer.bursts.fields import BAT_BAND, DEFAULT_BAND
from grbz_infer.readers.circulars.quantities import Band


class PlainDuration(NamedTuple):
    """How a duration that is not called T90 becomes one."""

    factor: float
    is_rough: bool


class Team(NamedTuple):
    """What a team means when its circular does not say. None where that varies."""

    instrument: str = ""
    """The one in `INSTRUMENTS` with which it finds bursts, if it does."""
    confidence: float | None = None
    band: Band | None = None
    peak_window: float | None = None
    index_sign: int | None = None
    """1 if its indices are those of E^alpha, and -1 if they are those of E^-alpha."""
    plain_duration: PlainDuration | None = None
    gives_t90_a_band: bool = False
    """Whether a duration with an energy band is its T90."""
    flux_per_count_rate: float | None = None
    """The 1-s peak photon flux in `band`, for each count/s of the peak rate."""
    gives_gamma_rays: bool = True
    """Whether its durations, spectra and brightnesses are read."""
    locates: bool = False
    """Whether the first position in its circulars is its own, of the trigger."""
    has_wide_systematics: bool = False
    """Whether that position is off by degrees more than its stated error, as GBM's is."""
    least_fitted_share: float = 0.0
    """A fit to a smaller share of the duration than this is not the whole burst's."""
    fluence_factor: float = 1.0
    """What brings its fluences to GBM's scale."""
    rough: tuple[str, ...] = ()
    """The fields in which any other team's value is better."""
    is_announcement: bool = False
    """Whether it is Swift's first circular, with rough figures, E(B-V) and UVOT's first look."""

    subject: str = ""
    """A pattern for the subjects of its circulars, if it is one of the `OBSERVERS`."""
    telescope: str = ""
    """The name that its points carry, which also chooses its camera's curves."""
    is_unfiltered: bool = False
    """Whether a magnitude that names no filter was taken without one."""
    filters: Mapping[str, str] = {}
    """Its own spellings. An empty name marks a filter unlike the standard one of that name."""
    has_other_filters: bool = True
    """Whether the usual spellings hold besides its own."""
    infrared_system: str = ""
    """That of Y, J, H and K where the circular names none."""
    time_unit: str = ""
    """That of its tables' times where they name none."""


ANYONE = Team()

_UVOT_FILTERS = {band: band for band in ("white", "v", "b", "u", "uvw1", "uvm2", "uvw2")}
_UVOT_FILTERS |= {"wh": "white", "w1": "uvw1", "m2": "uvm2", "w2": "uvw2"}
_UVOT_FILTERS |= {"uw1": "uvw1", "um2": "uvm2", "uw2": "uvw2", "uu": "u", "bb": "b", "vv": "v"}
UVOT = Team(
    subject="UVOT",
    telescope="UVOT",
    filters={
        spell(written): f"uvot_{band}"
        for written, band in _UVOT_FILTERS.items()
        for spell in (str.lower, str.upper, str.capitalize)
    },
    has_other_filters=False,
    time_unit="s",
)
OBSERVERS = (
    UVOT,
    Team(subject=r"\bVT\b", telescope="SVOM/VT"),
    Team(subject="RATIR", telescope="RATIR", infrared_system="AB"),
    Team(subject="GROND", telescope="GROND", infrared_system="AB"),
    Team(subject="WINTER|PRIME", infrared_system="AB"),
    Team(subject="PAIRITEL|SMARTS|ANDICAM|IRSF|Kanata|KANATA", infrared_system="Vega"),
    Team(subject="(?<!ASTRO-)MASTER|ROTSE|TAROT", is_unfiltered=True),
    Team(subject="XMM", has_other_filters=False),  # the Optical Monitor has its own U, B and V
)
"""The teams whose photometry is not written in the usual way."""
_BY_SUBJECT = [(re.compile(team.subject), team) for team in OBSERVERS]

_ONE_SIGMA = 2 * NormalDist().cdf(1) - 1
_BY_EYE = PlainDuration(T90_OVER_DURATION_BY_EYE, is_rough=True)

KONUS = Team("konus", plain_duration=PlainDuration(T90_OVER_TOTAL_DURATION, is_rough=False))
GBM = Team(
    "gbm",
    confidence=_ONE_SIGMA,  # the level of its catalogue's errors
    band=DEFAULT_BAND,
    index_sign=1,
    plain_duration=_BY_EYE,
    gives_t90_a_band=True,
    locates=True,
    has_wide_systematics=True,
)
BAT = UVOT._replace(  # Swift's joint circulars have UVOT's magnitudes too
    instrument="bat",
    confidence=0.9,
    band=BAT_BAND,
    peak_window=1.0,
    index_sign=-1,
    locates=True,
)
SWIFT_ALERT = BAT._replace(
    plain_duration=_BY_EYE,
    flux_per_count_rate=BAT_FLUX_PER_COUNT_RATE,
    is_announcement=True,
)
GRM = Team(
    "grm",
    index_sign=1,
    confidence=_ONE_SIGMA,  # where its team, which is GECAM's too, states a level
    plain_duration=_BY_EYE,
    least_fitted_share=0.5,
    locates=True,
    has_wide_systematics=True,
)
ECLAIRS = Team("eclairs", plain_duration=_BY_EYE, locates=True, least_fitted_share=0.5)
# Its real-time spectra cover the first four seconds, however long the burst.
GECAM = GRM._replace(instrument="gecam")
# It sees little below 200 keV, where bursts last longer.
HXMT = Team("hxmt", index_sign=1, least_fitted_share=0.5, rough=("t90",))
# Its response leaves out the space station around it. Its indices, mostly above 1, are not read.
GLOWBUG = Team(
    "glowbug", plain_duration=_BY_EYE, fluence_factor=GBM_OVER_GLOWBUG_FLUENCE, rough=("fluence",)
)
WXT = Team("wxt", gives_gamma_rays=False, locates=True)
_OTHER_MISSIONS = {
    re.compile(r"integral(?!.{0,9}acs)"): WXT._replace(instrument="ibas"),
    re.compile(r"maxi/gsc"): WXT._replace(instrument="maxi"),
    re.compile(r"guano|fermi.lat|leia"): WXT._replace(instrument="gamma"),
    re.compile(r"calet|astrosat|grbalpha|vzlusat|eirsat|\bgrid\b|agile|cubesat"): Team(
        "gamma", gives_gamma_rays=False
    ),
}
"""By their subjects. Of these, only the time and the place are read."""
_DETECTS = re.compile(r"(?<!non-)detect|locali[sz]")
_OF_AN_AFTERGLOW = re.compile(
    r"afterglow|counterpart|optical|radio|limit|follow|xrt|uvot|\bot\b|\bno\b"
)

# A joint analysis follows the conventions of the instrument that comes first.
_BY_PRECEDENCE = (KONUS, GBM, BAT, ECLAIRS, GRM, GECAM, HXMT, GLOWBUG, WXT)
_JOINT = ({"konus", "bat"}, {"eclairs", "grm"}, {"wxt", "fxt"})

INSTRUMENT = (
    r"(?:bat[-/ ]guano|calet(?:[-/ ]c?gbm)?|konus|kw|gbm|bat|fermi gamma-ray burst monitor"
    r"|burst alert telescope|lat|xrt|uvot|agile|astrosat|czti|gecam|hxmt|spi-acs|suzaku|maxi"
    r"|integral(?=[-/ ](?:spi|ibis|det|obs))|grbalpha|glowbug|rhessi|hete|nustar|einstein probe"
    r"|grm|eclairs|mxt|vt|[wf]xt|master)\b"
)
_INSTRUMENT = re.compile(rf"\b{INSTRUMENT}")
_SHORT_NAMES = {
    "kw": "konus",
    "fermi gamma-ray burst monitor": "gbm",
    "burst alert telescope": "bat",
    "einstein probe": "wxt",
}
_BYLINE = re.compile(
    r"(?:behalf of|i\.e\.(?=.{1,30}team))(?: the)?(.{0,100}?)(?:teams?\b|collaboration|report|:)"
)
_MISSION = re.compile(r"swift|fermi|ioffe|ipn|svom")
_SWIFT_ANNOUNCES = re.compile(
    r"\d ?(?:utc?)?(?: on [^,]{5,25})?,? (?:the )?(?:swift[-/ ])?"
    r"(?:burst alert telescope|bat)(?: \(bat\))? (?:triggered|detected|located)"
)
_SWIFT_SUBJECT = re.compile(r"swift(?:[-/ ]bat)? detection of (?:\S{1,9} ){0,4}(?:burst|grb)")
_SVOM_ANNOUNCES = re.compile(r"svom (?:\S{1,12} )?(?:detect|discover)|(?:detected|located) by svom")
_NEW_TRANSIENT = re.compile(r"(?:probe|wxt) detection of an? (?:fast )?x-ray transient")
_SWIFTS = {"bat", "xrt", "uvot"}
_FOLLOWS_UP = re.compile(r"refined|further|follow|guano")
# For a text that has lost its subject and its byline.
_OWN_VOICE = re.compile(
    r"(?P<konus>(?:triggered|observed by|detected by) konus-wind(?: \(kw\))?(?: at| in the|,? the)"
    r"|konus-wind light)"
    r"|(?P<gbm>\bgbm\)? (?:triggered|light ?curve|team report)|t90\) of .{1,25}\(50-300 kev)"
    r"|(?P<bat>\bbat (?:ground|light ?curve|grb|team report)|mask-weighted|t90 \(15-350 kev)"
)
_VOICE_CLUES = (
    "konus-wind",
    "t90",
    "mask-w",
    "gbm) ",
    "gbm trigg",
    "gbm light",
    "bat ground",
    "bat light",
    "bat grb",
    "team report",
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


def find_team(subject: str, body: str) -> tuple[Team, set[str]]:
    """The team, and all the instruments whose results are reported. The body is in lower case."""
    heading = subject.lower()
    team, instruments = _mission_team(heading, body)
    if not team and _DETECTS.search(heading) and not _OF_AN_AFTERGLOW.search(heading):
        team = next((each for name, each in _OTHER_MISSIONS.items() if name.search(heading)), None)
    return team or find_observer(subject), instruments


def find_observer(subject: str) -> Team:
    """The team whose way of writing photometry a circular follows."""
    return next((each for pattern, each in _BY_SUBJECT if pattern.search(subject)), ANYONE)


def _mission_team(subject: str, body: str) -> tuple[Team | None, set[str]]:
    byline = "".join(_BYLINE.findall(body)).strip()
    in_subject, in_byline = _instruments(subject), _instruments(byline)
    if "guano" in subject or (byline and not in_byline and not _MISSION.search(byline)):
        return None, set()
    may_announce = not _FOLLOWS_UP.search(subject)
    if (may_announce and in_byline <= _SWIFTS and "bat" in body) and (
        _SWIFT_SUBJECT.search(subject) or _SWIFT_ANNOUNCES.search(body)
    ):
        return SWIFT_ALERT, {"bat"}
    if not in_subject and _SVOM_ANNOUNCES.search(subject):
        in_subject = {"eclairs", "grm"} if "eclairs" in body else {"grm"}
    # "Swift-XRT observations of the GBM burst" names both, and only the byline tells whose it is.
    authors = (in_subject & in_byline) or in_byline or in_subject
    if "bat" in authors and authors <= _SWIFTS and "mask-weighted" in body:
        authors = {"bat"}  # a joint analysis, whose other parts are scoped out
    if not in_byline and len(authors) > 1 and authors not in _JOINT:
        return None, set()
    if (
        not authors
        and any(clue in body for clue in _VOICE_CLUES)
        and (voice := _OWN_VOICE.search(body))
    ):
        authors = {str(voice.lastgroup)}
    is_discovery = may_announce and in_subject <= {"wxt"} and (in_byline or "detect" in subject)
    if "wxt" in authors and not (is_discovery or _NEW_TRANSIENT.search(subject)):
        return None, authors  # the team's later looks, and others' at its trigger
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
