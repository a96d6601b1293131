"""Every redshift, and every bound on one, that a circular prints."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.vetoes import Candidate


class Redshift(NamedTuple):
    """One number, as it is written."""

    z: float
    relation: Literal["=", "<", ">", "range"]
    decimals: int
    is_approximate: bool = False
    error: float | None = None


SMALLEST = 0.005  # nearer, the lines are the Milky Way's
LARGEST = 12.0  # beyond this, z is a magnitude

_COULD_HOLD_ONE = re.compile(
    r"ed-?sh[if]|EDSHIFT|hoto?-?[zZ]"
    r"|z(?:[_ ]?{?(?:ph|sp|abs|em)|[ $]?(?:[=~<>≈∼≃≤≥≲≳]|&[lg]t;|\\[a-z]{2,8})"
    r"[ ~=$]{0,3}\d\.\d)"
)
_LABEL = (
    r"(?:red-?sh[if]{2}t(?: (?:of|for) (?:the |this )?(?:(?:grb|ep) ?\w{0,7}+|burst|afterglow"
    r"|host(?: galaxy)?)(?:, [^,]{1,40},)?)?|photo?[-_ ]?z)(?::|,(?= z))? ?"
    r"(?:(?:value|estimate|provided|of|is|at|to|as|be|was) ){0,4}"
    r"(?:(?P<below>(?:less|smaller|lower) than|below|at most)"
    r"|(?P<above>(?:equal to or )?(?:greater|larger|higher) than|above|at least))?"
    r"(?: or equal to)? ?(?P<about>about|around|approximately|roughly|near|close to)? ?(?:z ?)?"
    r"|z(?<![\w'-]z)(?:_?\(?(?:abs|em|spec|host|grb|ph(?:ot)?)\)?)? ?(?=[=~<>])"
)
_MENTION = re.compile(
    rf"(?=[rpz])(?:{_LABEL})(?P<sign>[=~<> ]{{0,4}})"
    r"(?P<z>\d{0,2}\.(?P<decimals>\d{1,6})|\d(?![\d.,]\d))"
    r"(?!\d| ?(?:%|sigma|mag|arc|\"|x ?10|e[-+]?\d|kpc|h\b|hours|days|<[=~]? ?z))"
    r"(?:(?P<range> ?(?:-|to|or) ?\d(?:\.\d{1,4})?+)(?!\d|[ ,/]{0,2}\+)"
    r"|(?: ?± ?| ?[(^]?[-+](?P<side>\d?\.\d{1,6})[ ,/_]{0,2}[-+])(?P<error>\d?\.\d{1,6}))?"
)
"""`z = 2.35` and `a redshift of less than 3.5`, but not `i-z = 0.3` or `2.35 sigma`."""
_FLOOR = re.compile(r"(\d\.(\d{1,4})) ?<[=~]? ?$")
_OR_MORE = re.compile(
    r",? \(?(?:or (?:larger|higher|greater|more|above)"
    r"|(?:is|as) (?:only )?a (?:\w{1,9} )?lower limit)"
)
_CALLED_A_LIMIT = re.compile(r"(?:(?P<upper>upper limit|maximum)|lower limit|minimum)[^=,]{0,60}$")


def could_hold_one(circular: Circular) -> bool:
    """A cheap test, before the body is parsed."""
    return bool(_COULD_HOLD_ONE.search(circular.raw) or _COULD_HOLD_ONE.search(circular.subject))


def find_redshifts(circular: Circular) -> Iterator[Candidate[Redshift]]:
    """In their order. `1.03 < z < 2.7` is two."""
    for match in _MENTION.finditer(circular.lower):
        if not SMALLEST < (z := float(match["z"])) < LARGEST:
            continue
        sides = [float(side) for side in match.group("side", "error") if side]
        is_approximate = bool("~" in match["sign"] or match["about"])
        error = sum(sides) / len(sides) if sides else None
        value = Redshift(z, "=", len(match["decimals"] or ""), is_approximate, error)
        found = Candidate(circular, *match.span(), value)
        found.value = value._replace(relation=_relation(match, found))
        if found.value.relation == "<" and (floor := _FLOOR.search(found.before[-12:])):
            lower = Redshift(float(floor[1]), ">", len(floor[2]))
            yield Candidate(circular, found.start - len(floor[0]), found.end, lower)
        yield found


def _relation(match: re.Match[str], found: Candidate[Redshift]) -> Literal["=", "<", ">", "range"]:
    if match["range"]:
        return "range"
    if "<" in match["sign"] or match["below"]:
        return "<"
    if ">" in match["sign"] or match["above"] or _OR_MORE.match(found.after):
        return ">"
    if limit := _CALLED_A_LIMIT.search(found.before[-80:]):
        return "<" if limit["upper"] else ">"
    return "range" if found.before.endswith("redshift limit of ") else "="
