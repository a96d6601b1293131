"""A circular's subject and body in, all that it says of one burst out."""

from math import isnan, nan

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BRIGHTNESS, LIMITS
from grbz_infer.bursts.known import lettered_name
from grbz_infer.bursts.measurements import Fault
from grbz_infer.messages.message import Message, skipped
from grbz_infer.readers.circulars import names, places
from grbz_infer.readers.circulars.absorption import find_excess_column
from grbz_infer.readers.circulars.afterglow.reader import read_afterglow
from grbz_infer.readers.circulars.authors import find_authors
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.corrections import right_name, with_corrections
from grbz_infer.readers.circulars.denials import is_grb_after_all, read_denial
from grbz_infer.readers.circulars.gamma_rays import read_gamma_rays
from grbz_infer.readers.circulars.host import read_host
from grbz_infer.readers.circulars.reddening import galactic_reddening
from grbz_infer.readers.circulars.redshifts import read_redshift
from grbz_infer.readers.circulars.scopes import scoped
from grbz_infer.readers.circulars.subjects import Kind

_NO_BRIGHTNESS = "no fluence or peak flux of the whole burst was found in the circular"
_ONLY_A_REDSHIFT = "the circular gives a measured redshift, which never enters p(z)"
_ENOUGH = (*BRIGHTNESS, *LIMITS, marks.ANNOUNCED, "nh_excess")
_NOTHING = (
    "the circular is not from a gamma-ray team that is read, and no photometry or limit on the "
    "redshift was found in it"
)


def read_circular(
    subject: str, body: str, number: float | None = None, sent: float | None = None
) -> Message:
    """The burst in a circular that was sent at an MJD. A doubtful value is left out."""
    circular = Circular(subject, body, number, sent)
    if denial := read_denial(circular):
        return denial
    heading = circular.heading
    triggers = names.triggers_in_subject(heading)
    if circular.kind in (Kind.OTHER_EVENT, Kind.SEVERAL, Kind.NO_BURST):
        return skipped(circular.kind.value, "".join(names.in_subject(heading)[:1]))

    name, aliases, text = right_name(circular), circular.names[1:], circular.lower
    team, reason = circular.team if circular.team.instrument else None, None
    if team and (reason := names.why_not_a_detection(name, heading, text)):
        if team.is_announcement:  # UVOT's magnitude is then no afterglow's either
            return skipped(reason, name)
        team = None
    values = _read_detection(circular, name) if team else {}
    if team and (team.is_announcement or "trigger_time" in values):
        own = names.own_triggers(text, team.instrument, values.get("trigger_time", nan))
        triggers += [trigger for trigger, fits in own.items() if fits]
        if len(own) > 1 and not any(own.values()):  # two numbers outvote a mistyped time
            values.pop("trigger_time", None)
    if values and "short" in heading.replace("-", " ").split():
        values[marks.CALLED_SHORT] = 1.0
    if name or team:  # XRT's team also reports on sources that are no bursts
        values |= find_excess_column(text)
    message = Message(
        name,
        values,
        instrument=team.instrument if team else "",
        aliases=tuple(dict.fromkeys([*aliases, *lettered_name(name), *triggers])),
        authors=find_authors(circular),
        is_grb_after_all=is_grb_after_all(circular),
    )
    message = _with_afterglow(message, read_afterglow(circular))
    message = with_corrections(_with_redshift(message, circular), circular)
    return message._replace(fault=_lack(message, reason))


def _with_afterglow(message: Message, seen: Message | None) -> Message:
    if not seen:
        return message
    return message._replace(
        values={**seen.values, **message.values},
        points=seen.points,
        unread=(*message.unread, *seen.unread),
    )


def _with_redshift(message: Message, circular: Circular) -> Message:
    report = read_redshift(circular)
    quoted = {marks.QUOTED_REDSHIFT: 1.0} if "redshift" in report.values else {}
    host = Message() if message.instrument else read_host(circular)
    return message._replace(
        values={**message.values, **report.values, **quoted, **host.values},
        unread=(*message.unread, *report.unread, *host.unread),
        is_redshift_report=report.is_redshift_report,
        corrects_redshift=report.corrects_redshift,
    )


def _lack(message: Message, reason: str | None) -> Fault | None:
    """Why the circular cannot be scored alone."""
    if message.points or not message.values.keys().isdisjoint(_ENOUGH):
        return None
    if "redshift" in message.values:
        return Fault("skipped", _ONLY_A_REDSHIFT)
    return Fault("skipped", reason or (_NO_BRIGHTNESS if message.instrument else _NOTHING))


def _read_detection(circular: Circular, name: str) -> dict[str, float]:
    team, text, values = circular.team, circular.lower, {}
    sentences = [sentence.lower for sentence in circular.sentences]
    if "gamma rays" in team.reads:
        values = read_gamma_rays(list(scoped(sentences, name, circular.instruments)), text, team)
    if time := places.find_trigger_time(sentences, name, circular.sent):
        values["trigger_time"] = time
    if "position" in team.reads:
        values |= places.find_position(text)
    if "reddening" in team.reads and not isnan(ebv := galactic_reddening(circular)):
        values["ebv"] = ebv
    if team.is_announcement and team.band:
        values = {marks.ANNOUNCED: 1.0, "emin": team.band[0], "emax": team.band[1]} | values
    return values
