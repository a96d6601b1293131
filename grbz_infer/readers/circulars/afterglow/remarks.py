"""What a circular says of all its magnitudes: their camera, filter, system and extinction."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import isnan, log10, nan

from grbz_infer.bursts.filters import CAMERAS, FILTERS, band_of, find_filter
from grbz_infer.bursts.photometry import AB, CIRCULAR, LIMIT_SIGMAS, UNKNOWN_SYSTEM, VEGA, Point
from grbz_infer.readers.circulars.afterglow.tokens import FILTER
from grbz_infer.readers.circulars.afterglow.vocabulary import NUMERALS
from grbz_infer.readers.circulars.afterglow.when import Timing
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.reddening import galactic_reddening
from grbz_infer.readers.circulars.teams import ANYONE, find_observer
from grbz_infer.readers.circulars.vetoes import Candidate
from grbz_infer.times import mjd_of_day

CLEAR = "clear"

_BURST_DAY = re.compile(r"(?:GRB|EP|EPW20|XRF|sb)[ _-]?(\d\d)([01]\d)([0-3]\d)")
_ALSO_SURVEYS = ("ps1", "vista", "decam", "hsc", "lsst", "wfcam")  # named for their catalogues
_CAMERA = re.compile(
    r"\b(?:"
    + "|".join(how for name, (how, _) in CAMERAS.items() if name not in _ALSO_SURVEYS)
    + ")"
)
_USED = re.compile(r"(?:with|using) (?:[^\s(]{1,12} ){0,3}$")
_DECORATION = re.compile(r"(?i)[_ ]?\(?fc\)?$|^(?:sdss|sloan)[-_ ]?(?=(.))")
_LETTERS = {
    "L": ("goto", "L", CLEAR),
    "G": ("gaia", "gaia_g", ""),
    "c": ("atlas", "c", ""),
    "o": ("atlas", "o", ""),
    "W": ("nfiltered", CLEAR, ""),
    "white": ("uvot", "", CLEAR),
    "none": ("", CLEAR, ""),
    "zs": ("", "z", ""),
    "hs": ("", "H", ""),
}
"""What a spelling means if the circular has a certain word, and what it means otherwise."""
_UNFILTERED = re.compile(
    r"filter(?:(?<=unfilter)|(?<=un-filter)|(?<=no[n -]filter)|(?<=non-filter)|(?<=open filter)"
    r"|(?<=without filter)|(?<=without a filter)|(?<=without any filter)|less)"
    r"|clear(?:\)|[- ](?:\([^()]{1,20}\) )?(?:filter|band|image))|white[- ](?:light|band)"
)
_IN_FILTER = re.compile(rf"(?<![\w'])(?:({FILTER})[- ]$|(?<=filter )({FILTER})\b)")
_BAND = re.compile(r"band|filter")
_LISTED = re.compile(rf"(?<![\w'-]){FILTER}-?(?:,| and|, and| &|/) ?$")
_SIGMA = re.compile(r"(?<![\d.])(\d(?:\.\d)?|10|two|three|five)[- ]{0,3}s(?:ig|gi)", re.IGNORECASE)
_SIGNIFICANCE = re.compile(r"\((?![2-9]\.[05])\d\.\d[- ]?sig(?:ma)?\)")
"""`(1.8-sigma)` is that of the flux that was found, but `(2.5 sigma)` is a limit's level."""
_OF_LIMITS = re.compile(r"sig\w{0,2}\W{1,2}(?:upper|lim)")
_SYSTEM = re.compile(r"(?<![A-Za-z])(AB|Vega|VEGA|vega)(?:mag|(?![A-Za-z]))")
_NOT_THE_SYSTEM = re.compile(
    r"(?<=[\dg] )\((?:[=~>] ?)?\d\d\.\d{1,3} (?:mag )?(?:AB|Vega)\)|(?<= \d\.\d) AB|Vega to|to Vega"
)
"""In `16.5 (18.1 AB)` and `a colour of 1.1 AB mag`, the system is not that of a point."""
_ALL_IN_ONE_SYSTEM = re.compile(
    r"(?:AB|Vega)\)? (?:photometric |magnitude )?system|(?:in|are) (?:the )?(?:AB|Vega)\b"
    r"|(?:AB|Vega) mag|(?:limits|magnitudes) \((?:AB|Vega)"
)
_VEGA_CATALOGUES = ("2mass", "ukidss")
_CORRECTED = re.compile(
    r"(?:are|is|were|was|been|and|[,(]) ?(?:also |already |all )?(?:corrected for "
    r"(?:\S{1,12} ){0,4}?(?:extinction|reddening)|(?:galactic )?extinction[- ]corrected"
    r"|de-?reddened)"
)
"""`are corrected for Galactic extinction`, but not `after correcting for it, the slope`."""
_UNCORRECTED = re.compile(
    r"(?:\bno[tr]?|n't|without|\bnone|neither)\b[^.]{0,50}?correct|uncorrected"
)
_DENIED_WITHIN = 60  # characters: no match of that starts further before its `correct`


@dataclass
class Magnitude(Candidate[Point]):
    """A point as it was read, with what the vetoes need to know of how it was written."""

    owner: str = ""
    """A role of `vocabulary.OWNERS`, if the words around it say whose it is."""
    is_unclear: bool = False
    """Whether it could be a detection or a limit."""
    is_tabulated: bool = False
    is_aside: bool = False
    """Whether, beside a detection in its filter, it only describes the image or repeats it."""
    clock: float = nan


@lru_cache(maxsize=64)  # each row of a table has the same words around it
def stated_sigma(*texts: str) -> float:
    """The level of the limits, from the first of the texts that names just one."""
    for text in texts:
        if "sig" in text or "Sig" in text or "sgi" in text:
            written = _SIGMA.findall(_SIGNIFICANCE.sub("", text))
            levels = {float(NUMERALS.get(each.lower(), each)) for each in written}
            if len(levels := {level for level in levels if level > 1}) == 1:  # errors are at 1
                return levels.pop()
    return nan


@lru_cache(maxsize=64)
def _systems(text: str) -> set[str]:
    if "AB" not in text and "ega" not in text and "VEGA" not in text:
        return set()
    return {AB if each == AB else VEGA for each in _SYSTEM.findall(_NOT_THE_SYSTEM.sub("", text))}


class Setting:
    """What holds for every point of one circular. Each part is worked out when it is needed."""

    def __init__(self, circular: Circular) -> None:
        self.circular, self.team = circular, find_observer(circular.subject)
        self.passband = lru_cache(maxsize=None)(self._passband)
        if self.team is ANYONE and "UVOT" in circular.raw and "Swift" in circular.subject:
            self.team = circular.team  # the mission's joint circulars have UVOT's magnitudes

    @cached_property
    def day(self) -> float:
        """The MJD at which the first named burst's day began."""
        name = _BURST_DAY.search(self.circular.subject) or _BURST_DAY.search(self.circular.text)
        return mjd_of_day(*map(int, name.groups())) if name else nan

    @cached_property
    def telescope(self) -> str:
        """The team, or the cameras that it used; empty if neither is known."""
        lower = self.circular.lower
        cameras = _CAMERA.findall(self.circular.heading) or [
            each[0]
            for each in ([] if self.team.telescope else _CAMERA.finditer(lower))
            if _USED.search(lower, max(each.start() - 50, 0), each.start())
        ]
        return self.team.telescope or " ".join(dict.fromkeys(cameras)).upper()

    @cached_property
    def named_filters(self) -> set[str]:
        """The spellings that the text calls a band or a filter, and `several` for a list."""
        text, named = self.circular.text, set()
        for word in _BAND.finditer(text):
            at = word.start()
            found = _IN_FILTER.search(text, max(at - 12, 0), at)
            if found := found or _IN_FILTER.match(text, word.end() + 1):
                named.add(found[1] or found[2])
                if _LISTED.search(text, max(found.start() - 16, 0), found.start()):
                    named.add("several")
        return named

    @cached_property
    def is_unfiltered(self) -> bool:
        """Whether some images had no filter. Their magnitudes are often called R all the same."""
        return self.team.is_unfiltered or bool(_UNFILTERED.search(self.circular.lower))

    @cached_property
    def only_filter(self) -> str:
        """The filter of a magnitude that names none, if the circular leaves no doubt."""
        if self.is_unfiltered:
            return CLEAR if len(self.named_filters - {CLEAR, "Clear", "unfiltered"}) < 2 else ""
        names = {self.passband(each) for each in self.named_filters}
        return min(self.named_filters) if len(names) == 1 else ""

    def _passband(self, written: str) -> str:
        """The name of the filter that is written so; empty if it is not known."""
        if prefix := _DECORATION.search(written):
            written = prefix[1].lower() if prefix[1] else written[: prefix.start()]
        if written in self.team.filters or not self.team.has_other_filters:
            return self.team.filters.get(written, "")
        if meanings := _LETTERS.get(written if len(written) == 1 else written.lower()):
            written = meanings[1] if meanings[0] in self.circular.lower else meanings[2]
        name = find_filter(written, self.telescope) or ""
        return "" if name.startswith("uvot") and "UVOT" not in self.circular.text else name

    @cached_property
    def _sigma(self) -> float:
        lower = self.circular.lower
        levels = (lower[max(m.start() - 8, 0) : m.end()] for m in _OF_LIMITS.finditer(lower))
        return stated_sigma(" ".join(levels))

    @cached_property
    def _named_systems(self) -> tuple[set[str], bool]:
        """Those that the circular names, and whether it says that all are in one."""
        named = _systems(self.circular.text)
        return named, len(named) == 1 and bool(_ALL_IN_ONE_SYSTEM.search(self.circular.text))

    def _system(self, passband: str, around: tuple[str, ...]) -> str:
        usual = FILTERS[passband].system if passband else AB
        for nearness, text in enumerate(around):
            # Sloan magnitudes are AB, unless the point's own words say otherwise.
            if len(stated := _systems(text)) == 1 and not (nearness and usual == AB):
                return min(stated)
        if usual == AB:
            return AB
        named, is_of_all = self._named_systems
        if is_of_all or named == {VEGA}:
            return min(named)
        is_on_vega = not named and any(each in self.circular.lower for each in _VEGA_CATALOGUES)
        return usual or self.team.infrared_system or (VEGA if is_on_vega else UNKNOWN_SYSTEM)

    @cached_property
    def reddening(self) -> float:
        """The Galactic E(B-V) that the circular quotes."""
        return galactic_reddening(self.circular)

    @cached_property
    def _reddening_left(self) -> float:
        lower = self.circular.lower
        may_be = "corrected" in lower or "reddened" in lower
        if may_be and (first := lower.find("correct")) >= 0:
            may_be = not _UNCORRECTED.search(lower, first - _DENIED_WITHIN)
        return 0.0 if may_be and _CORRECTED.search(lower) else self.reddening

    def point(
        self, written: str, mag: float, error: float, is_limit: bool, when: Timing, *around: str
    ) -> Point:
        """A magnitude in standard form. `around` has the words about it, the nearest first."""
        passband, number = self.passband(written) if written else "", self.circular.number
        if is_limit:
            sigma = stated_sigma(*around)
            sigma = self._sigma if isnan(sigma) else sigma
            mag += 0.0 if isnan(sigma) else 2.5 * log10(sigma / LIMIT_SIGMAS)
        return Point.of_mag(
            passband,
            mag,
            nan if is_limit else error or nan,
            is_limit=is_limit,
            system=self._system(passband, around),
            time=when.time,
            mjd=when.mjd,
            ebv=self._reddening_left,
            # One circular's points share a calibration, even where their telescope is not known.
            telescope=self.telescope or (f"GCN {number:g}" if number else ""),
            source=CIRCULAR,
        )

    def without_filter(self, magnitudes: list[Magnitude]) -> None:
        """Unfiltered light is named for its calibration, as R is. It keeps that band's system."""
        bands = {band_of(each.value.passband) for each in magnitudes} - {CLEAR}
        if len(bands) == 1 and bands < {"R", "r", "V", "g", "gaia_g"} and self.is_unfiltered:
            is_used = bands & {band_of(p) for p in map(self.passband, self.named_filters) if p}
            has_both = is_used and any(each.value.passband == CLEAR for each in magnitudes)
            for each in magnitudes:
                if not each.is_tabulated and not has_both:
                    each.value = each.value._replace(passband=CLEAR)
