"""Notices in GCN's JSON schema (nasa-gcn/gcn-schema 7.2), which Einstein Probe's follow."""

import re
from collections.abc import Mapping
from typing import Any

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import PLACE
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.measurements import Fault
from grbz_infer.errors import InputError
from grbz_infer.messages.corrections import without
from grbz_infer.messages.message import Message, invalid, skipped
from grbz_infer.readers.limits import MAX_NAME_LENGTH
from grbz_infer.readers.notices import triggers
from grbz_infer.readers.notices.afterglow import with_photometry, with_redshift
from grbz_infer.readers.notices.gamma_rays import with_gamma_rays
from grbz_infer.readers.tables.table import cell_text
from grbz_infer.times import moment_of

_UNREAL_TENSES = ("test", "injection", "commanded", "planned")
# GBM's classes that say nothing of the source, and the mergers that make short bursts.
_NO_VERDICTS = ("ERROR", "UNRELIABLE_LOCATION", "UNDEFINED", "BNS", "NSBH")
_MISSION_OF = {"gbm": "Fermi", "bat": "Swift", "grm": "SVOM", "eclairs": "SVOM", "wxt": "EP"}
_MONITORS = frozenset({*CODE_OF, "bat-guano", "burstcube"})
_TRIGGER = re.compile(r"(?:bn|sb|Fermi |Swift )\d{6,10}|EP ?\d{6}[a-z]", re.ASCII)
_PLACE_OF_TYPE = {"update": 2, "subsequent": 2, "retraction": 0}  # a retraction's 0 comes last
_MOST_NAMES = 20


def read_notice(notice: Mapping[Any, Any]) -> Message:
    """The burst in a notice. Bad content gives a fault, and never raises."""
    instrument = _text(notice, "instrument")
    mission = _MISSION_OF.get(instrument.lower()) or _text(notice, "mission")
    name, *aliases = _names(notice, mission, instrument) or [""]
    if (tense := _text(notice, "alert_tense").lower()) in _UNREAL_TENSES:
        return skipped(f"the notice is of no real burst: its alert_tense is {tense}", name)
    if str(notice.get("$schema")).endswith("/test.schema.json"):
        return skipped("the notice is of no real burst: it is a test", name)
    if _text(notice, "messenger") not in ("", "EM"):
        return skipped("the notice is of another messenger than light", name)
    message = Message(
        name,
        aliases=tuple(aliases),
        instrument=instrument.lower() * (instrument.lower() in CODE_OF),
        series=f"{mission} {instrument}".lower().strip() or "notices",
        record_number=_record_number(notice),
        sent=triggers.mjd_in(notice.get("alert_datetime")),
    )
    is_grb = _is_classed_a_grb(notice)
    if _text(notice, "alert_type").lower() == "retraction":
        return _denial(message, notice, "the notice is a retraction")
    if is_grb is False:
        return _denial(message, notice, "the notice classes the event as other than a GRB")
    if message.instrument == "eclairs" and notice.get("event_name") and not _names_a_burst(name):
        # SVOM gives a catalogued source's name as the event's.
        trigger = message._replace(name=next(filter(_names_a_burst, aliases), name), aliases=())
        return _denial(trigger, notice, "the notice is of a catalogued source")
    try:
        for add in (_with_place, with_gamma_rays, with_photometry, with_redshift):
            message = add(message, notice)
    except InputError as error:
        return invalid(str(error), name)
    is_monitor = not _MONITORS.isdisjoint((instrument.lower(), mission.lower()))
    is_trigger = bool(is_grb or is_monitor) and "trigger_time" in message.values
    return _judged(_named(message) if is_trigger else message, notice, is_trigger)


def _text(notice: Mapping[Any, Any], key: str) -> str:
    value = notice.get(key)
    return _printable(value.strip()[: MAX_NAME_LENGTH // 3]) if isinstance(value, str) else ""


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _names(notice: Mapping[Any, Any], mission: str, instrument: str) -> list[str]:
    """The best first, with triggers spelt as the circulars' are."""
    names, ids = (
        [_printable(cell_text(each)) for each in (entry if isinstance(entry, list) else [entry])]
        for entry in (notice.get("event_name"), notice.get("id"))
    )
    # A bare number could be any mission's. GUANO's are times, and not Swift's trigger numbers.
    counter = mission if instrument.lower() in _MISSION_OF else instrument or mission
    names += [f"{counter} {each}".strip() if each.isdigit() else each for each in ids]
    names = sorted(filter(None, names), key=lambda name: not name.startswith(("GRB", "bn")))
    followed = (_text(notice, key) for key in ("follow_up_event", "ref_ID"))
    names += filter(_names_a_burst, followed)
    others = (name for name in names[1:_MOST_NAMES] if len(name) <= MAX_NAME_LENGTH)
    return list(dict.fromkeys([*names[:1], *others]))


def _names_a_burst(name: str) -> bool:
    return name.startswith("GRB") or bool(_TRIGGER.fullmatch(name))


def _named(message: Message) -> Message:
    """Einstein Probe's early notices have no number, and a stream's lines go by name."""
    if message.name or "trigger_time" not in message.values:
        return message
    moment = moment_of(message.values["trigger_time"])
    return message._replace(name=f"{message.series.upper()} {moment:%Y-%m-%dT%H:%M:%S}")


def _record_number(notice: Mapping[Any, Any]) -> int:
    """Without a number, an update still comes after the initial notice."""
    number = triggers.number_in(notice.get("record_number"))
    if 0 < number < 1e15:
        return int(number)
    return _PLACE_OF_TYPE.get(_text(notice, "alert_type").lower(), 1)


def _is_classed_a_grb(notice: Mapping[Any, Any]) -> bool | None:
    classes = notice.get("classification")
    if not isinstance(classes, Mapping):
        return None
    odds = {str(kind).upper(): p for kind, p in classes.items() if triggers.number_in(p) > 0}
    best = max(odds, key=lambda kind: (float(odds[kind]), "GRB" in kind), default=None)
    return None if best is None or best in _NO_VERDICTS else "GRB" in best


def _denial(message: Message, notice: Mapping[Any, Any], reason: str) -> Message:
    if not message.name:  # only its time can say which trigger is meant
        message = _named(triggers.with_time(message, notice.get("trigger_time")))
    return message._replace(fault=Fault("skipped", reason), is_not_grb=True)


def _with_place(message: Message, notice: Mapping[Any, Any]) -> Message:
    error, stated = notice.get("ra_dec_error"), notice.get("containment_probability")
    # An ellipse has its major axis first.
    radius = min(triggers.number_in(error[0] if isinstance(error, list) and error else error), 180)
    if stated is not None and radius > 0:
        if 0.01 < (level := triggers.number_in(stated)) <= 1:
            radius = triggers.radius_at_90(radius, level) if level < 1 else radius
        else:
            radius, reason = 0, "containment_probability must be between 0 and 1"
            message = message.leaving_out("the position's error", reason)
    if radius > 0 and message.instrument == "gbm" and notice.get("systematic_included") is False:
        radius = triggers.with_gbm_systematics(radius)
    if notice.get("ra") is None and (notice.get("healpix_file") or notice.get("healpix_url")):
        message = message.leaving_out("the sky map", "only ra and dec are read")
    message = triggers.with_time(message, notice.get("trigger_time"))
    return triggers.with_position(message, notice.get("ra"), notice.get("dec"), radius)


def _judged(message: Message, notice: Mapping[Any, Any], is_trigger: bool) -> Message:
    """With what it lacks. A trigger lacks nothing, as the prior answers it."""
    if message.fault:
        return message
    reporter = f"{_text(notice, 'mission')}{_text(notice, 'instrument')}".lower()
    may_be_gbm = reporter in ("", "fermi", "gbm", "fermigbm") and not notice.get("spectral_band")
    # The default band is GBM's.
    if "fluence" in message.values and "emin" not in message.values and not may_be_gbm:
        reason = "fluence_spectral_band is missing"
        if not (is_trigger or message.points):
            return message._replace(fault=Fault("missing_input", reason))
        message = without(message, ["fluence"]).leaving_out("the fluence", reason)
    values = dict(message.values)
    if _text(notice, "duration_class").upper() == "SHORT":
        values[marks.CALLED_SHORT] = 1.0
    if is_trigger and not values.keys() >= {"t90", "fluence"}:
        values = triggers.announcement(message.instrument) | values
    if is_trigger or message.points or "fluence" in values:
        return message._replace(values=values)
    is_of_a_burst = any(map(_names_a_burst, (message.name, *message.aliases)))
    if values.keys() <= PLACE.keys() and not (is_of_a_burst or message.instrument):
        values = {}  # a radio burst's place, say, must not start a burst or move one
    lacking = "fluence" if "t90" in values else "T90 or fluence"
    return message._replace(values=values, fault=Fault("skipped", f"the notice gives no {lacking}"))
