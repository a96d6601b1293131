"""Which burst a circular is about, and whether it is a GRB at all."""

import re

GRB_NAME = r"grb[ _-]?(?P<date>\d{6})(?P<suffix>[a-z]{1,2}\b|\.?\d{3}\b|\.\d\d\b)?(?!\d)"
_NAME = re.compile(GRB_NAME)
_LIST_OF_NAMES = re.compile(r"grbs? ?\d{6}[a-z]?(?:,| and| &) (?:grb ?)?\d{6}")
_OTHER_SOURCE = r"(?:sgrs?\b|sgr ?j?\d|magnetar|soft gamma[- ]?(?:ray )?repeater|axp\b|1e ?\d{4})"
_NOT_A_GRB_SUBJECT = re.compile(
    rf"\b(?:{_OTHER_SOURCE}|giant flare|solar flare|tgf\b|not (?:an? |due to a )?(?:real )?grb"
    r"|false (?:trigger|alarm)|retract)"
)
_HEDGES = r"(?:(?:most|very|likely|probably|in fact|actually|therefore|thus) ){0,3}"
_NOT_A_GRB_BODY = re.compile(
    rf" (?:is|was) {_HEDGES}"
    r"(?:not (?:due to )?an? (?:real )?(?:grb|gamma-ray burst)"
    rf"|(?:due to |from |associated with )?(?:an? |the )?(?:known |new |short )?{_OTHER_SOURCE})"
    rf"| (?:bursts?|activity) (?:from|of) (?:the )?(?:known )?{_OTHER_SOURCE}"
    rf"|(?:trigger|event|burst) {_HEDGES}(?:is|was|originate[sd]|comes|came) {_HEDGES}"
    r"(?:due to |caused by |from )?(?:an? |the )?"
    rf"(?:{_OTHER_SOURCE}|(?:solar|giant) flare|tgf\b|(?:local |charged )?particle)"
)
_CATALOGUED_SOURCE = re.compile(r"\b(?:swift|igr|maxi|xte|psr) j\d{4}")


def find_name(subject: str, body: str) -> str:
    """The burst's name as `GRB 221029A`; empty if there is none."""
    match = _NAME.search(subject)
    if not match and not _CATALOGUED_SOURCE.search(subject):
        match = _NAME.search(body)
    return f"GRB {match['date']}{match['suffix'] or ''}".upper() if match else ""


def is_same_burst(name: str, mention: re.Match[str]) -> bool:
    """Whether a match of `GRB_NAME` could be the named burst. Letters are often left off."""
    suffixes = (name[10:].lower(), mention["suffix"] or "")
    are_other_letters = all(map(str.isalpha, suffixes)) and suffixes[0] != suffixes[1]
    return name[4:10] == mention["date"] and not are_other_letters


def why_not_one_grb(name: str, subject: str, body: str) -> str | None:
    """The reason that the circular's values are not one GRB's, if there is one."""
    heading = subject if name else f"{subject} {body}"
    if _NOT_A_GRB_SUBJECT.search(heading) or _NOT_A_GRB_BODY.search(body):
        return "the circular is about a magnetar, or another event that is not a GRB"
    if not name and (_CATALOGUED_SOURCE.search(body) or (subject and "grb" not in subject)):
        return "the circular names no GRB"
    if "upper limit" in subject or "non-detection" in subject:
        return "the circular reports only limits"
    if _LIST_OF_NAMES.search(subject):
        return "the circular is about more than one burst"
    return None
