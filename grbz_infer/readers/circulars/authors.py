"""Who signs a circular, which decides whose word it can take back."""

import re
from functools import lru_cache
from itertools import islice
from unicodedata import normalize

from grbz_infer.readers.circulars.circular import Circular

_BYLINE_LENGTH = 2500
_MOST = 40
_BYLINE_END = re.compile(
    r"r(?<!\w.)eports?\b|o(?<!\w.)n behalf\b|c(?<!\w.)ommunicates?\b|W(?<!\w.)e [a-z]"
)
"""Each word's first letter stands before the test for its start, so the search skips ahead."""
_AFFILIATION = re.compile(r"\([^()]*\)")
_BETWEEN_NAMES = re.compile(r",|;|&|a(?<!\w.)nd\b")
_PERSON = re.compile(r"([A-Z])(?:[\w'-]*[. -]+){1,4}([A-Z][A-Za-z'-]{1,25})")
_TEAM = re.compile(r"\b(uvot|xrt|master|grond|ratir|goto|vt)\b")
_SWIFTS_TEAMS = ("uvot", "xrt")


def find_authors(circular: Circular) -> tuple[str, ...]:
    """Any team in the subject, and then each author as `p kuin`, however the name is written."""
    start = circular.raw[:_BYLINE_LENGTH]
    end = _BYLINE_END.search(start)
    people = _people(start[: end.start()] if end else start.partition("\n\n")[0])
    teams = _SWIFTS_TEAMS * (circular.team.instrument == "bat")  # they write its alerts together
    return (*_TEAM.findall(circular.heading)[:1], *people, *teams)


@lru_cache(maxsize=256)  # teams repeat their bylines
def _people(byline: str) -> tuple[str, ...]:
    words = _AFFILIATION.sub(",", byline).split()
    plain = normalize("NFKD", " ".join(words)).encode("ascii", "ignore").decode()
    return tuple(islice(filter(None, map(_person, _BETWEEN_NAMES.split(plain))), _MOST))


@lru_cache(maxsize=4096)
def _person(written: str) -> str:
    name = _PERSON.fullmatch(written.strip(" :*")[:60])
    return f"{name[1]} {name[2]}".lower() if name and "Team" not in name[0] else ""
