"""Every place on the sky that a circular prints, with the radius that it gives for its error."""

import re
from collections.abc import Iterator
from math import cos, hypot, radians
from typing import NamedTuple

from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.vetoes import Candidate
from grbz_infer.readers.notices.triggers import ONE_SIGMA, radius_at_90

ARCSEC = 1 / 3600


class Place(NamedTuple):
    """J2000, all in degrees."""

    ra: float
    dec: float
    rounding: float
    """The size of its last digit."""
    error: float | None = None
    """At 90%."""

    def distance(self, other: "Place") -> float:
        """Good for the small angles at which two places can be one."""
        across = ((self.ra - other.ra + 180) % 360 - 180) * cos(radians(self.dec))
        return hypot(across, self.dec - other.dec)


_EPOCH = r"(?: ?[(\[,_]? ?(?:j ?2000|icrs|2000(?=[.)\]]))(?:\.0)?(?:, deg)?[)\]]?)?"
_DEC = rf"(?:decl?(?:ination)?|delta)\.?{_EPOCH}"
_IS = r"[ =:(),]{0,6}(?:(?:is|of|are) )?"
# Old mail has lost its primes and degree signs, which normalising takes for plus-or-minus signs.
_BETWEEN = r"(?: ?(?:deg|[hdmo:°'±]) ?| )"
_ANGLE = (
    rf"0?\d{{1,2}}{_BETWEEN}[0-5]?\d{_BETWEEN}[0-6]?\d(?:[s\"]?\.[s\"]?\d{{1,6}})?+(?!\d)[s\"]?"
    r"|\d{1,3}\.\d{1,9}+(?![hms:'])(?: ?[(\[]?d(?:eg(?:rees)?)?\b\.?[)\]]?)?"
)
_AGAIN = rf"(?: ?(?:=|\() ?[-+]?(?:{_ANGLE})\)?)?"  # in the other notation
_COORDINATES = re.compile(
    rf"(?:r\.? ?a\.?|alpha){_EPOCH}(?P<both>(?:, ?| and | & |/| ){_DEC})?\)?{_EPOCH}{_IS}"
    rf"\+?(?P<ra>{_ANGLE}){_AGAIN}"
    rf"(?(both)[,;]? ?|(?: ?\(?± ?[\d.]{{1,6}}(?: ?arcsec)?[s\"]? ?\)?)?"
    rf"{_EPOCH}[,;]? ?(?:and )?{_DEC}{_IS})"
    rf"(?P<sign>[-+]?) ?(?P<dec>{_ANGLE}){_AGAIN}"
)
"""`RA, Dec 332.883, -32.721` and `R.A. (J2000) = 07:21:12.0 Dec. (J2000) = +42:00:01`."""
_BARE = re.compile(
    r"(?P<ra>[012]\d[h: ] ?[0-5]\d[m: ] ?[0-5]\d\.\d{1,6})s? ?,? ?"
    r"(?P<sign>[-+])(?P<dec>\d\d[d: ] ?[0-5]\d[m:' ] ?[0-5]\d(?:\.\d{1,6})?)"
)
"""Without labels, as in `at 07:21:12.0 +42:00:01`."""
_DECLINATION = re.compile(r"[-+]\d\d[d: ] ?[0-5]\d[m:' ]")
_LABELS = (
    re.compile(r"r(?=[. a])(?<!\wr)\.? ?a(?![a-z])"),
    re.compile(r"alpha ?[(=] ?(?:j|\d\d:)"),
)
_REACH = 22  # characters in an angle
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_SIZE = (
    r"(?<![\d.:])(?P<size>\d{0,3}\.?\d{1,3})[- ]?"
    r"(?P<unit>\"|'|arc[- ]?(?:sec|min)|deg|mas\b|milli)(?:\.(?P<tenths>\d))?"
)
_ERROR = re.compile(
    r"(?:uncertaint(?:y|ies)|errors?|err\b|radius|accura(?:cy|te)|precision|±)"
    rf"(?:(?!from|offset|away|within the|circle|box|seeing)[^;]){{0,45}}?{_SIZE}"
)
_ERROR_AFTER_SIZE = re.compile(
    rf"{_SIZE}\w{{0,4}} (?:\w{{1,12}} )?(?:uncert|error(?! circle)|accur)"
)
_DEGREES_IN = {'"': ARCSEC, "'": 1 / 60, "d": 1.0, "m": ARCSEC / 1000}
_SAME_BREATH = 60  # characters between two notations of one place
_NEARBY = 170


def find_places(circular: Circular) -> list[Candidate[Place]]:
    """In their order. A place that is given in two notations counts once."""
    found: list[Candidate[Place]] = []
    for each in _coordinates(circular):
        last = found[-1] if found else None
        if last and each.start - last.end < _SAME_BREATH and _is_same(last.value, each.value):
            finer = min(last.value, each.value, key=lambda place: place.rounding)
            found[-1] = Candidate(circular, last.start, each.end, finer)
        else:
            found.append(each)
    ends, starts = [0, *(e.end for e in found)], [*(e.start for e in found), len(circular.text)]
    for each, previous, following in zip(found, ends, starts[1:], strict=False):
        after = circular.lower[each.end : min(following, each.end + _NEARBY)]
        before = each.before[-min(each.start - previous, _NEARBY) :] if not previous else ""
        each.value = each.value._replace(error=_error(after) or _error(before))
    return found


def _is_same(one: Place, other: Place) -> bool:
    return one.distance(other) <= 2 * max(one.rounding, other.rounding, ARCSEC)


def _matches(text: str) -> Iterator[re.Match[str]]:
    """Each dear pattern is tried only where a cheap one points."""
    starts = (label.start() for pattern in _LABELS for label in pattern.finditer(text))
    found = [match for start in starts if (match := _COORDINATES.match(text, start))]
    labelled = {match.start("sign") for match in found}
    for sign in (dec.start() for dec in _DECLINATION.finditer(text)):
        if sign not in labelled and (bare := _BARE.search(text, sign - _REACH, sign + _REACH)):
            found.append(bare)
    end = 0
    for match in sorted(found, key=re.Match.start):
        if match.start() >= end:
            end = match.end()
            yield match


def _coordinates(circular: Circular) -> Iterator[Candidate[Place]]:
    for match in _matches(circular.lower):
        (ra, coarse), (dec, fine) = _angle(match["ra"], 15), _angle(match["dec"], 1)
        if ra <= 360 and dec <= 90:
            place = Place(
                round(ra, 7), round(-dec if match["sign"] == "-" else dec, 7), max(coarse, fine)
            )
            yield Candidate(circular, *match.span(), place)


def _angle(written: str, degrees_per_unit: int) -> tuple[float, float]:
    """Its degrees, and those of its last digit."""
    parts = _NUMBER.findall(re.sub(r'[s"]?\.[s"]?', ".", written))
    last_digit = 10.0 ** -len(parts[-1].partition(".")[2])
    if len(parts) == 1:
        return float(parts[0]), last_digit
    angle = sum(float(part) / 60**place for place, part in enumerate(parts))
    return degrees_per_unit * angle, degrees_per_unit * last_digit * ARCSEC


def _error(words: str) -> float | None:
    """An error that is not said to be at 90% is taken to be at 1 sigma."""
    match = _ERROR.search(words)
    if any(clue in words[: match.start() + 6 if match else None] for clue in ('" ', "sec", "' ")):
        match = _ERROR_AFTER_SIZE.search(words, 0, match.end() if match else len(words)) or match
    if not match:
        return None
    unit = match["unit"]
    per_unit = _DEGREES_IN[('"' if "sec" in unit else "'") if "arc" in unit else unit[0]]
    size = (float(match["size"]) + int(match["tenths"] or 0) / 10) * per_unit
    level = words[max(match.start() - 30, 0) : match.end() + 45]
    return size if "90" in level or "3-sigma" in level else radius_at_90(size, ONE_SIGMA)
