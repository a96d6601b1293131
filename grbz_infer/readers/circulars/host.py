"""The magnitude of a galaxy at the afterglow's position, or a limit on one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from grbz_infer.messages.message import Message, Unread
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.galaxies import AT_THE_AFTERGLOW, is_of_a_galaxy
from grbz_infer.readers.circulars.vetoes import Candidate, Veto, before, sift


class _Magnitude(NamedTuple):
    r: float
    """AB."""
    is_limit: bool


_R_TO_SLOAN = 0.25  # Cousins R in Vega to r in AB, at a blue galaxy's colour
_ONE_GALAXY = 0.8  # mag; surveys differ by less than this on one faint galaxy
_CLUES = ("host", "Host", "alaxy", "Legacy", "nderlying", "xtended", "rchival", "oincid")
_MAGNITUDE = re.compile(
    r"(?P<band>[rR])(?:(?<![\w'-].)|(?<=[mg]_.)|(?<=\bm.))['c]?\)?(?:[_ ]?\(?AB\)?|_?mag)?"
    r"(?:[- ]band (?:AB )?mag\w{0,6} (?:of|is) ~?| ?(?P<sign>[=~>]{1,2}) ?)"
    r"(?P<mag>[12]\d(?:\.\d{1,3})?)(?![\d:])"
)
_LIMIT = re.compile(
    r"(?:down to|limit|depth|fainter than|not brighter than|\bno [^;]* to) [^;]{0,55}$"
)
_SAYS_IT_IS_EMPTY = before(
    r"\bno (?:\w{1,12} ){0,3}(?:host|galaxy)"
    r"|host[^,;]{0,30} (?:not (?:detect|seen|visib)|fainter than)|limit [^,;]{0,40}host"
    r"|(?:\bno |nothing|\bnot )[^;]*(?:position|location)"
)
_AFTERGLOW_UNSEEN = before(r"\bwe (?:do|did) not|\bour\b|\bnew\b|uncatalog")
_VETOES = (
    Veto("it is no galaxy's", lambda candidate: not is_of_a_galaxy(candidate), is_quiet=True),
    Veto(
        "it is the depth of a search for the afterglow",
        lambda candidate: (
            candidate.value.is_limit
            and (not _SAYS_IT_IS_EMPTY(candidate) or _AFTERGLOW_UNSEEN(candidate))
        ),
        is_quiet=True,
    ),
    Veto(
        "it is not the light of the galaxy alone",
        before(
            r"(?:(?:\+|/|plus|counterpart and its|combined) ?(?:the )?(?:host|galaxy)"
            r"|(?:host|galaxy) ?(?:\+|plus)|subtract(?:ed|ion)).{0,40}$"
            r"|(?:including|contribution from) the (?:\w{1,9} )?host"
        ),
        is_quiet=True,
    ),
    Veto(
        "the galaxy's magnitude is only supposed",
        before(r"\bif\b|would|assum|expect|predict|\bfit"),
    ),
    *AT_THE_AFTERGLOW,
)


def read_host(circular: Circular) -> Message:
    """`host_mag` or `host_mag_limit`, as it is observed through the Galaxy's dust."""
    if not any(clue in circular.raw for clue in _CLUES):
        return Message()
    kept, unread = sift(_magnitudes(circular), _VETOES)
    if seen := [each for each in kept if not each.value.is_limit]:
        mags = [each.value.r for each in seen]
        if max(mags) - min(mags) <= _ONE_GALAXY:
            return Message(values={"host_mag": mags[0]}, unread=tuple(unread))
        unread += [Unread(each.words, "the galaxy's magnitudes disagree") for each in seen]
    elif kept:
        deepest = max(each.value.r for each in kept)
        return Message(values={"host_mag_limit": deepest}, unread=tuple(unread))
    return Message(unread=tuple(unread))


def _magnitudes(circular: Circular) -> Iterator[Candidate[_Magnitude]]:
    for match in _MAGNITUDE.finditer(circular.text):
        found = Candidate(circular, *match.span(), _Magnitude(0, False))
        is_vega = match["band"] == "R" and "AB" not in circular.text[found.start : found.end + 20]
        is_limit = ">" in (match["sign"] or "") or bool(_LIMIT.search(found.before))
        found.value = _Magnitude(round(float(match["mag"]) + is_vega * _R_TO_SLOAN, 3), is_limit)
        yield found
