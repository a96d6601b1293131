"""Who signs a circular, which decides whose word it can take back."""

import re
from unicodedata import normalize

from grbz_infer.readers.circulars.circular import Circular

_BYLINE_LENGTH = 2500
_MOST = 40
_BYLINE_END = re.compile(r"\breports?\b|\bon behalf\b|\bcommunicates?\b|\bWe [a-z]")
_AFFILIATION = re.compile(r"\([^()]*\)")
_BETWEEN_NAMES = re.compile(r"[,;&]|\band\b")
_PERSON = re.compile(r"([A-Z])(?:[\w'-]*[. -]+){1,4}([A-Z][A-Za-z'-]{1,25})")
_TEAM = re.compile(r"\b(uvot|xrt|master|grond|ratir|goto|vt)\b")
_SWIFTS_TEAMS = ("uvot", "xrt")


def find_authors(circular: Circular) -> tuple[str, ...]:
    """Any team in the subject, and then each author as `p kuin`, however the name is written."""
    start = circular.raw[:_BYLINE_LENGTH]
    end = _BYLINE_END.search(start)
    byline = _AFFILIATION.sub(",", start[: end.start()] if end else start.partition("\n\n")[0])
    plain = normalize("NFKD", " ".join(byline.split())).encode("ascii", "ignore").decode()
    people = (_PERSON.fullmatch(name.strip(" :*")[:60]) for name in _BETWEEN_NAMES.split(plain))
    names = [f"{each[1]} {each[2]}".lower() for each in people if each and "Team" not in each[0]]
    teams = _SWIFTS_TEAMS * (circular.team.instrument == "bat")  # they write its alerts together
    return (*_TEAM.findall(circular.heading)[:1], *names[:_MOST], *teams)
