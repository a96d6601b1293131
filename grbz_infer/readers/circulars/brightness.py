"""The fluence and the peak fluxes, each with its band and timescale."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import log

from grbz_infer.bursts.fields import DEFAULT_WINDOW
from grbz_infer.messages.message import Unread
from grbz_infer.readers.circulars.quantities import (
    BAND,
    NUMBER,
    QUANTITY,
    TIME_UNIT,
    Band,
    Quantity,
    find_band,
    read_quantity,
)
from grbz_infer.readers.circulars.scopes import DISPUTED, OF_A_PART, ONLY_A_LIMIT, Scope, Scoped
from grbz_infer.readers.circulars.teams import Team
from grbz_infer.times import SECONDS_IN

_AREA = r"(?: ?/ ?| per )cm ?\^?\(?2\)?|[ .*]?cm ?\^?\(?-2\)?"
_TIME = r"(?: ?/ ?| per )s(?:ec(?:ond)?)?\b|[ .*]?s(?:ec)? ?\^?\(?-1\)?"
_LABEL_OR_UNIT = re.compile(
    r"(?<![a-z])(?:(?P<fluence>fluence)|(?P<flux>(?P<peak>peak )?(?:photon |energy )?flux)"
    rf"|(?:(?P<erg>ergs?)|ph(?:ot(?:on)?s?)?\.?)(?P<early>{_TIME})?(?:{_AREA})"
    rf"(?P<late>{_TIME}| s\b)?(?P<density> ?/ ?kev| kev\^?-1)?)"
)
# The value must follow a word or a mark that introduces it, or it is the tail of some other number.
_VALUE = re.compile(
    r"(?:(?:\b(?:is|was|are|of|and|be|at|about|approximately|around|fluence|flux|scale|band|range"
    r"|(?:amounts|equal|estimated) to)"
    r"|\ds|\d s(?:ec)?|ev),? |[=:~] ?|\),? )"
    rf"\({{0,2}}(?P<number>{QUANTITY}) ?\(?$"
)
_LIST_OF_LABELS = re.compile(r"fluence and .{0,20}peak .{0,80}? are ")
_LONGEST_VALUE = 90
_LIMIT = re.compile(
    r"[<>]|limit|(?:less|more|greater|lower|higher) than|at (?:least|most)|exceed|(?:is|of) between"
)
_IN_THE = r"(?:(?:both|all|values|are|in|over|for|the|energy|range|band|of|from|between),? ){0,8}"
_BAND_AFTER = re.compile(rf"[,.]? ?[(\[]?{_IN_THE}\(?{BAND}")
_BAND_BEFORE = re.compile(
    rf"{BAND}\)?,? "
    rf"(?:(?:band|range|energy|total|burst|the|event),? |[\d.]{{1,6}}[- ]?{TIME_UNIT} ){{0,5}}$"
)
_LIST_OF_BANDS = re.compile(rf"ev\)?(?:,|,? and) (?:the )?\(?{BAND}")
_BAND_OF_ALL = re.compile(rf"(?:^(?:in|over|for)|both) {_IN_THE}{BAND}")
_SPAN = rf"(?<![-+\d.])(?<![-+] )(?P<length>{NUMBER}|one)[- ]{{0,2}}(?P<unit>{TIME_UNIT})"
_ANY_SPAN = re.compile(_SPAN)
_WINDOW_BEFORE = re.compile(rf"{_SPAN}\)?,? (?:time ?scale |binned |\(?{BAND}\)? )?$")
_WINDOW_NAMED = re.compile(
    rf"(?:\b(?:on|over|in|within|with)(?: an?| the)?(?: time ?scale of)? |\(|ev, ){_SPAN}"
    r"(?! (?:after|before|from the))"
)
_WINDOW_AFTER = re.compile(
    rf",? (?:\(?(?:on|over) (?:an? |the )?(?:time ?scale of )?"
    rf"|\({BAND}, (?=[^()]{{1,12}}\))){_SPAN}"
)
_MOMENT = re.compile(r"\b(?:at|from) t0? ?([-+] ?\d{1,6}(?:\.\d{1,9})?) ?s")
_LONGEST_WINDOW = 3.0  # s
_LONGEST_CLAUSE = 250


@dataclass
class Brightness:
    """One fluence or peak flux."""

    field: str
    quantity: Quantity
    scope: Scope
    band: Band | None
    window: float | None
    words: str
    is_band_unstated: bool = False
    """Its sentence names no energy, so the circular's or the team's usual band is meant."""


def find_brightness(sentences: list[Scoped], team: Team) -> list[Brightness]:
    """The whole burst's fluence and peak fluxes that share one timescale, and nearly one band."""
    found = [mention for sentence in sentences for mention in _mentions(sentence, team)]
    stated = (mention.band for mention in found if mention.field == "fluence" and mention.band)
    usual = next(stated, team.band)
    for mention in found:
        if mention.is_band_unstated:
            mention.band = usual
    fluences = [mention for mention in found if mention.band and mention.field == "fluence"]
    peaks = [mention for mention in found if mention.band and mention.window]

    chosen = _undisputed(
        fluences, max(fluences, key=lambda m: (m.scope, m.band == team.band), default=None)
    )
    peaks = [peak for peak in peaks if all(_is_near(peak.band, other.band) for other in chosen)]
    if peaks:
        nearest = min(peaks, key=lambda peak: abs(log((peak.window or 1) / DEFAULT_WINDOW)))
        peaks = [
            peak for peak in peaks if (peak.band, peak.window) == (nearest.band, nearest.window)
        ]
    for field in ("peak_flux", "peak_photon_flux"):
        own = [peak for peak in peaks if peak.field == field]
        chosen += _undisputed(own, max(own, key=lambda peak: peak.scope, default=None))
    for each in found:
        if each not in chosen:
            sentences[0].left_out.append((each.field, Unread(each.words, _why_not(each))))
    return chosen


def _why_not(mention: Brightness) -> str:
    if not mention.band:
        return "its energy band is not given"
    if mention.field == "fluence":
        return DISPUTED
    if not mention.window:
        return "its timescale is not given"
    return "it has a rival, or its band or timescale is not that of the other figures"


def _is_near(band: Band | None, other: Band | None) -> bool:
    """GBM often gives the fluence from 10 keV, and the peak flux from 8."""
    return bool(band and other and band[1] == other[1] and abs(band[0] - other[0]) <= 2)


def _undisputed(mentions: list[Brightness], best: Brightness | None) -> list[Brightness]:
    """The best mention, unless one with an equal claim gives another value."""
    if best is None:
        return []
    rivals = {m.quantity.value for m in mentions if (m.scope, m.band) == (best.scope, best.band)}
    return [best] if len(rivals) == 1 else []


def _mentions(sentence: Scoped, team: Team) -> list[Brightness]:
    text = sentence.text
    if "flu" not in text:
        return []
    found = list(filter(None, (_read(sentence, *pair, team) for pair in _labelled_units(text))))
    of_all = _BAND_OF_ALL.search(text)
    bands = {mention.band for mention in found if mention.band}
    shared = find_band(of_all[0]) if of_all else bands.pop() if len(bands) == 1 else None
    names_energy = "kev" in text or "mev" in text
    for mention in found:
        mention.band = mention.band or shared
        mention.is_band_unstated = not names_energy
    return found


def _labelled_units(text: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """Each unit of brightness with its label: the last, or the first of a list of labels."""
    is_list = "respectively" in text or _LIST_OF_LABELS.search(text)
    labels: list[re.Match[str]] = []
    for match in _LABEL_OR_UNIT.finditer(text):
        if match["fluence"] or match["flux"]:
            labels = [*labels[-2:], match] if is_list else [match]
        elif labels:
            yield labels.pop(0), match


def _read(
    sentence: Scoped, label: re.Match[str], unit: re.Match[str], team: Team
) -> Brightness | None:
    text = sentence.text
    field = _field(label, unit)
    if not field or unit.start() - label.end() > _LONGEST_CLAUSE:
        return None
    value = _VALUE.search(text, max(label.start(), unit.start() - _LONGEST_VALUE), unit.start())
    start = value.start("number") if value else unit.start()
    scope = _scope(sentence, start, field)
    reason = sentence.objection(label.start(), unit.end())
    if _LIMIT.search(text, label.end(), unit.start()):
        reason = ONLY_A_LIMIT
    elif not reason and scope < Scope.MAIN:
        reason = OF_A_PART
    if reason or not value:
        sentence.drop(field, label.start(), unit.end(), reason or "its number could not be read")
        return None
    before = text[max(label.start() - 60, 0) : label.start()]
    after = _BAND_AFTER.match(text, unit.end())
    if _LIST_OF_BANDS.search(text, label.end(), start) or (
        after and "respectively" in text and _LIST_OF_BANDS.match(text, after.end() - 2)
    ):
        sentence.drop(field, label.start(), unit.end(), "it could be in either of two bands")
        return None
    beside = after or _BAND_BEFORE.search(before)
    band = find_band(text, label.end(), start) or (find_band(beside[0]) if beside else None)
    window = None
    if field != "fluence":
        span = (
            _WINDOW_BEFORE.search(before)
            or _WINDOW_NAMED.search(text, label.end(), start)
            or _WINDOW_AFTER.match(text, unit.end())
        )
        if span:
            window = _seconds(span)
        elif not _ANY_SPAN.search(text, max(label.start() - 60, 0), unit.end() + 60):
            window = team.peak_window
    return Brightness(
        field, read_quantity(value), scope, band, window, sentence.quote(label.start(), unit.end())
    )


def _field(label: re.Match[str], unit: re.Match[str]) -> str | None:
    is_rate = unit["early"] or unit["late"]
    if unit["density"]:
        return None
    if label["fluence"]:
        return "fluence" if unit["erg"] and not is_rate else None
    if not label["peak"]:
        return None
    # Konus-Wind often leaves the "/s" off a peak flux.
    return "peak_flux" if unit["erg"] else "peak_photon_flux"


def _scope(sentence: Scoped, position: int, field: str) -> Scope:
    scope = sentence.scope_at(position)
    if scope is Scope.PART and field != "fluence" and not sentence.names_scope_before(position):
        return Scope.UNSTATED if _is_outside_the_part(sentence) else scope
    if scope not in (Scope.PEAK, Scope.MAIN):
        return scope
    if field != "fluence":
        return Scope.UNSTATED
    if sentence.names_scope_before(position):
        return Scope.PART
    if scope is Scope.PEAK:  # a fluence that merely follows the peak spectrum is not the peak's
        return Scope.PART if sentence.refers_back else Scope.MAIN
    return scope


def _is_outside_the_part(sentence: Scoped) -> bool:
    """A peak that follows the account of a precursor is not the precursor's if it comes later."""
    moment = _MOMENT.search(sentence.text)
    if not moment or not sentence.interval:
        return False
    start, end = sentence.interval
    return not start - _LONGEST_WINDOW <= float(moment[1].replace(" ", "")) <= end


def _seconds(span: re.Match[str]) -> float:
    length = 1.0 if span["length"] == "one" else float(span["length"].replace(",", ""))
    return length * SECONDS_IN[span["unit"]]
