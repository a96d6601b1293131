"""The VOEvents of Fermi-GBM, Swift and SVOM."""

import re
from typing import NamedTuple

from grbz_infer.bursts import marks
from grbz_infer.errors import InputError
from grbz_infer.messages.message import Message, invalid, skipped
from grbz_infer.readers.notices import triggers
from grbz_infer.readers.notices.flat_xml import VOEvent, parse_voevent


class _Packet(NamedTuple):
    """One type of notice."""

    series: str
    instrument: str
    """The one that triggered."""
    stage: int
    """A series' later stages replace its earlier ones, whichever was sent first."""
    follows_up: bool = False
    """Its time is that of its own exposure, and not the trigger's."""


_GBM, _BAT, _XRT = "fermi gbm", "swift bat", "swift xrt"
_GRM, _ECLAIRS, _MXT = "svom grm", "svom eclairs", "svom mxt"
_SLEW = "svom slew"  # timed by the best image so far, which must not replace the trigger's time
_GBM_FLIGHT, _BAT_TRANSIENT, _SVOM_CATALOGUE, _SVOM_RETRACTION = "111", "84", "203", "219"
_PACKETS = {
    "110": _Packet(_GBM, "gbm", 1),  # alert
    _GBM_FLIGHT: _Packet(_GBM, "gbm", 2),
    "112": _Packet(_GBM, "gbm", 3),  # ground position
    "115": _Packet(_GBM, "gbm", 4),  # final position
    "97": _Packet(_BAT, "bat", 1),  # quick look
    "61": _Packet(_BAT, "bat", 2),  # position
    _BAT_TRANSIENT: _Packet(_BAT, "bat", 2),
    "67": _Packet(_XRT, "bat", 1, follows_up=True),
    "201": _Packet(_GRM, "grm", 1),
    "202": _Packet(_ECLAIRS, "eclairs", 1),  # wake-up
    _SVOM_CATALOGUE: _Packet(_ECLAIRS, "eclairs", 1),
    "204": _Packet(_SLEW, "eclairs", 2),  # slewing
    "205": _Packet(_SLEW, "eclairs", 2),  # not slewing
    "209": _Packet(_MXT, "eclairs", 3, follows_up=True),  # first position
    "210": _Packet(_MXT, "eclairs", 4, follows_up=True),  # update
}
_OF_SVOMS_INSTRUMENT = {"GRM": "201", "ECLAIRs": "202", "MXT": "209"}
_CITED_SERIES = {"_grm": _GRM, "_eclairs": _ECLAIRS, "slewing": _SLEW, "_mxt": _MXT}
_FALL_WITH = {_BAT: (_XRT,), _ECLAIRS: (_SLEW, _MXT)}
"""What only follows a trigger up cannot outlive it."""

# GBM's classes 0, 1 and 12 are an error, an unreliable location and none: they give no verdict.
_GBM_OTHER_CLASSES = {
    **dict.fromkeys(("2", "7"), "particles"),
    **dict.fromkeys(("5", "10"), "a magnetar"),
    **dict.fromkeys(("6", "9", "11"), "a Galactic transient"),
    "3": "below the horizon",
    "8": "a solar flare",
    "19": "a terrestrial flash",
}
_IN_A_CATALOGUE = ("Target_in_Flt_Catalog", "Target_in_Gnd_Catalog", "Target_in_Blk_Catalog")
_SPOILS_POSITION = {
    ("Within_ECLAIRs_R90", "false"): "MXT's source is outside ECLAIRs' error circle",
    ("Cosmic_Ray", "true"): "XRT may have centred on a cosmic ray",
    ("StarTrack_Lost_Lock", "true"): "Swift's star tracker had lost its lock",
    ("Most_Likely_Index", "1"): "GBM classes it as unreliable",
}
_PER_STAGE = 1000
_GBM_NAME = re.compile(r"/(bn\d{9})/", re.ASCII)
_SVOM_NAME = re.compile(r"sb\d{8}", re.ASCII)
_TRIGGER_NUMBER = re.compile(r"[1-9]\d{0,11}", re.ASCII)


def read_voevent(text: str) -> Message:
    """The trigger in a VOEvent. Bad content gives a fault, and never raises."""
    try:
        event = parse_voevent(text)
    except InputError as error:
        return invalid(str(error))
    if event.attributes.get("role", "observation") != "observation" or event.says(
        "Test_Submission"
    ):
        return skipped("the notice is of no real burst: it is a test")
    kind = event.params.get("Packet_Type", "")
    if kind == _SVOM_RETRACTION:
        kind = _OF_SVOMS_INSTRUMENT.get(event.params.get("Instrument", ""), "202")
    if not (packet := _PACKETS.get(kind)):
        return skipped("the VOEvent is not a trigger or position of GBM, BAT, XRT or SVOM")
    if packet.follows_up and event.says("TOO_Generated"):
        return skipped("the notice is of a target of opportunity, and not of a trigger")
    if not (aliases := _aliases(event, packet)):
        return invalid("the VOEvent has no trigger number")
    message = Message(
        aliases=aliases,
        instrument=packet.instrument,
        series=packet.series,
        record_number=_record_number(event, packet),
        sent=triggers.mjd_in(event.texts.get("Date")),
    )
    if reason := _why_no_burst(event):
        return _denial(message, event, reason)
    values = triggers.announcement(packet.instrument)
    if event.params.get("Long_short", "").lower() == "short":
        values[marks.CALLED_SHORT] = 1.0
    own_time = None if packet.follows_up else event.texts.get("ISOTime")
    time = event.params.get("Alert_Seq_T0") or own_time
    return _with_position(triggers.with_time(message._replace(values=values), time), event, packet)


def _record_number(event: VOEvent, packet: _Packet) -> int:
    """GBM's own count starts anew for its final position, so it only orders one stage."""
    count = triggers.number_in(event.params.get("Sequence_Num"))
    return packet.stage * _PER_STAGE + (int(count) if 0 < count < _PER_STAGE else 0)


def _aliases(event: VOEvent, packet: _Packet) -> tuple[str, ...]:
    """BAT's `GRB 220930` is left out: it is the same for all of that day's triggers."""
    if packet.series.startswith("svom"):
        name = event.params.get("Burst_Id", "")
        return (name,) if _SVOM_NAME.fullmatch(name) else ()
    if not _TRIGGER_NUMBER.fullmatch(number := event.params.get("TrigID", "")):
        return ()
    if packet.series != _GBM:
        return (f"Swift {number}",)
    return (*_GBM_NAME.findall(event.params.get("LightCurve_URL", ""))[:1], f"Fermi {number}")


def _why_no_burst(event: VOEvent) -> str | None:
    kind = event.params["Packet_Type"]
    if kind == _SVOM_RETRACTION or event.retracted or event.says("Def_NOT_a_GRB"):
        return "the notice is a retraction"
    if kind in (_SVOM_CATALOGUE, _BAT_TRANSIENT) or any(map(event.says, _IN_A_CATALOGUE)):
        return "the notice is of a catalogued source"
    if other := _GBM_OTHER_CLASSES.get(event.params.get("Most_Likely_Index", "")):
        return f"GBM classes the event as {other}"
    return "BAT does not class it as a GRB" if event.says("GRB_Identified") is False else None


def _denial(message: Message, event: VOEvent, reason: str) -> Message:
    reached = {message.series} | {
        series
        for part, series in _CITED_SERIES.items()
        for ivorn in event.retracted
        if f"#{message.label}" in ivorn and part in ivorn
    }
    if message.series == _XRT and event.says("Def_NOT_a_GRB"):
        reached.add(_BAT)
    reached.update(*(_FALL_WITH.get(series, ()) for series in tuple(reached)))
    # GBM's class is a first guess, which its later notices revise. Any other is the last word.
    is_guess = message.series == _GBM and not (event.retracted or event.says("Def_NOT_a_GRB"))
    return message._replace(
        fault=skipped(reason).fault,
        is_not_grb=True,
        record_number=message.record_number * is_guess,
        withdraws_series=tuple(sorted(reached - {message.series})),
    )


def _with_position(message: Message, event: VOEvent, packet: _Packet) -> Message:
    ra, dec = event.texts.get("C1"), event.texts.get("C2")
    for (flag, value), reason in _SPOILS_POSITION.items():
        if event.params.get(flag, "").lower() == value:
            place = f"{triggers.number_in(ra):g}, {triggers.number_in(dec):+g}"
            return message.leaving_out(f"the position {place}", reason)
    radius = triggers.number_in(event.texts.get("Error2Radius"))
    # Swift and SVOM state theirs at 90%, and they and GBM's flight software include systematics.
    if packet.series == _GBM and radius > 0:
        radius = triggers.radius_at_90(min(radius, 180), triggers.ONE_SIGMA)
        if event.params["Packet_Type"] != _GBM_FLIGHT:
            radius = triggers.with_gbm_systematics(radius)
    return triggers.with_position(message, ra, dec, radius)
