"""Which burst a circular is about, and whether it is a GRB at all."""

import re
from math import isnan

from grbz_infer.bursts.names import named_day
from grbz_infer.times import DAY

GRB_NAME = (
    r"(?:grb|xrf)(?: candidate|\(?\?\)?)?[ _:-]{0,2}(?:20(?=\d{6}(?!\d)))?"
    r"(?P<date>\d{6})(?P<suffix>[a-z]{1,2}\b|\.?\d{3}\b|\.\d\d\b)?(?!\d)"
)
NAME = re.compile(GRB_NAME)
_EP_NAME = re.compile(r"\bep[ _-]?(\d{6}[a-z])\b")
_LIST_OF_NAMES = re.compile(
    r"grbs? ?\d{6}[a-z]?(?:,| and| &) (?:grb ?)?\d{6}|\d{6}a(?:/| ?& ?| and )b\b"
)

_NUMBERED = r"[ (]{0,2}(?:(?:no\.?|number|num|id:?|is|[#=:-]) ?){0,3}"
_TRIGGERS = {
    "Swift {}": re.compile(rf"trig(?:ger)?{_NUMBERED}([1-9]\d{{5,6}})(?![\d/]|\.\d)"),
    "Fermi {}": re.compile(rf"trigger{_NUMBERED}([2-9]\d{{8}}|1\d{{9}})(?!\d)"),
    "bn{}": re.compile(r"(?:\bbn|\d{9}(?:\.\d{1,6})? ?/ ?(?:grb ?)?)(\d{9})(?!\d)"),
    "sb{}": re.compile(r"\bsb[ -]?(\d{8})(?!\d)"),
    "EP {}": re.compile(rf"(?:trigger|\bep|wxt|\bid){_NUMBERED}(0\d{{10}})(?!\d)"),
}
_LONG_NUMBER = re.compile(r"\d{8}")
_OWN_TRIGGERS = {
    "bat": ("Swift {}",),
    "gbm": ("Fermi {}", "bn{}"),
    "grm": ("sb{}",),
    "eclairs": ("sb{}",),
    "wxt": ("EP {}",),
}
_FERMI_EPOCH = 51910.0  # MJD; its trigger numbers count the seconds since then
_FERMI_ROUNDING = 100.0  # s; its names end in thousandths of a day

_OTHER_SOURCE = r"(?:sgrs?\b|sgr ?j?\d|magnetar|soft gamma[- ]?(?:ray )?repeater|axp\b|1e ?\d{4})"
OTHER_EVENT = re.compile(rf"\b(?:{_OTHER_SOURCE}|giant flare|solar flare|tgf\b)")
_HEDGES = r"(?:(?:most|very|likely|probably|in fact|actually|therefore|thus) ){0,3}"
_OTHER_EVENT_BODY = re.compile(
    rf" (?:is|was) {_HEDGES}"
    r"(?:not (?:due to )?an? (?:real )?(?:grb|gamma-ray burst)"
    rf"|(?:due to |from |associated with )?(?:an? |the )?(?:known |new |short )?{_OTHER_SOURCE})"
    rf"| (?:bursts?|activity) (?:from|of) (?:the )?(?:known )?{_OTHER_SOURCE}"
    rf"|(?:trigger|event|burst) {_HEDGES}(?:is|was|originate[sd]|comes|came) {_HEDGES}"
    r"(?:due to |caused by |from )?(?:an? |the )?"
    rf"(?:{_OTHER_SOURCE}|(?:solar|giant) flare|tgf\b|(?:local |charged )?particle)"
)
_VERDICT_CLUES = (
    " not a",
    " not due",
    "sgr",
    "magnetar",
    "repeater",
    "axp",
    " 1e",
    "flare",
    "tgf",
    "particle",
)
_CATALOGUED_SOURCE = re.compile(r"\b(?:swift|igr|maxi|xte|psr) ?j\d{4}")
_CALLED_A_BURST = re.compile(
    r"grb|(?:possible|probable) (?:short )?burst|of a (?:\w{1,9} )?burst$"
    r"|x-ray transient(?: candidate)?$"
)
_ONLY_A_POSSIBILITY = re.compile(r"\bif\b|either|whether|possib|rule out")


def spell(name: re.Match[str]) -> str:
    """A match of `GRB_NAME` as `GRB 221029A`."""
    return f"GRB {name['date']}{name['suffix'] or ''}".upper()


def in_subject(subject: str) -> list[str]:
    """The burst's name, and then its other one if the subject pairs it with Einstein Probe's."""
    grb, transients = NAME.search(subject), set(_EP_NAME.findall(subject))
    names = [spell(grb)] if grb else []
    # Two transients, or one of another day, are not the burst's other name.
    if len(transients) == 1 and not abs(named_day(min(transients)[:6]) - _day(names)) > 1:
        names.append(f"EP{min(transients)}")
    return names


def in_body(subject: str, body: str) -> list[str]:
    """The name of a burst that the subject does not name."""
    if _CATALOGUED_SOURCE.search(subject) or _EP_NAME.search(subject):
        return []
    mentions = list(NAME.finditer(body))
    if subject and len({each["date"] for each in mentions}) > 1:
        return []  # the others are there for comparison, and so may the first be
    return [spell(each) for each in mentions[:1]]


def _day(names: list[str]) -> float:
    return named_day("".join(names)[:10])


def triggers_in_subject(subject: str) -> list[str]:
    """The missions' numbers for the event. A subject that lists several of one kind gives none."""
    if "trig" not in subject and not _LONG_NUMBER.search(subject):
        return []
    is_swifts = "swift" in subject or subject.startswith(("trigger", "bat "))
    forms = [form for form in _TRIGGERS if is_swifts or not form.startswith("Swift")]
    found = ((form, set(_TRIGGERS[form].findall(subject))) for form in forms)
    return [form.format(*numbers) for form, numbers in found if len(numbers) == 1]


def own_triggers(body: str, instrument: str, time: float) -> dict[str, bool]:
    """The numbers that a team gives its trigger, and whether each fits its MJD.

    They are often copied from the last burst's circular.
    """
    matches = ((form, _TRIGGERS[form].search(body)) for form in _OWN_TRIGGERS.get(instrument, ()))
    return {form.format(match[1]): _fits(form, match[1], time) for form, match in matches if match}


def _fits(form: str, number: str, time: float) -> bool:
    if form == "Fermi {}":
        told = _FERMI_EPOCH + int(number) / DAY
    elif form == "bn{}":
        told = named_day(number) + int(number[6:]) / 1000
    else:
        return form != "sb{}" or isnan(time) or named_day(number[:6]) == time // 1
    return abs(told - time) * DAY < _FERMI_ROUNDING


def is_same_burst(name: str, mention: re.Match[str]) -> bool:
    """Whether a match of `GRB_NAME` could be the named burst. Letters are often left off."""
    suffixes = (name[10:].lower(), mention["suffix"] or "")
    are_other_letters = all(map(str.isalpha, suffixes)) and suffixes[0] != suffixes[1]
    return name[4:10] == mention["date"] and not are_other_letters


def names_another_source(subject: str) -> bool:
    """Whether the subject names a magnetar or a known X-ray source, and does not say GRB."""
    is_other = OTHER_EVENT.search(subject) or _CATALOGUED_SOURCE.search(subject)
    return bool(is_other) and "grb" not in subject


def lists_bursts(subject: str) -> bool:
    """Whether the subject names more than one burst."""
    has_transients = len(set(_EP_NAME.findall(subject))) > 1 and not NAME.search(subject)
    return has_transients or bool(_LIST_OF_NAMES.search(subject))


def why_not_a_detection(name: str, subject: str, body: str) -> str | None:
    """The reason that a gamma-ray team's figures are not a GRB's, if there is one."""
    has_verdict = any(clue in body for clue in _VERDICT_CLUES) and any(
        not _ONLY_A_POSSIBILITY.search(body, max(verdict.start() - 40, 0), verdict.start())
        for verdict in _OTHER_EVENT_BODY.finditer(body)
    )
    if has_verdict or (not name and OTHER_EVENT.search(body)):
        return "the circular speaks of a magnetar, or of another event that is not a GRB"
    is_called_other = subject and not _CALLED_A_BURST.search(subject)
    if not name and (_CATALOGUED_SOURCE.search(body) or is_called_other):
        return "the circular names no GRB"
    if "upper limit" in subject or "non-detection" in subject:
        return "the circular reports only limits"
    return None
