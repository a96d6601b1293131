"""A circular's subject and body in, all that it says of one burst out."""

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BRIGHTNESS, HOST, LIMITS
from grbz_infer.bursts.known import lettered_name
from grbz_infer.bursts.measurements import Fault
from grbz_infer.messages.message import Message, skipped
from grbz_infer.readers.circulars import names
from grbz_infer.readers.circulars.absorption import read_column
from grbz_infer.readers.circulars.afterglow.reader import read_afterglow
from grbz_infer.readers.circulars.authors import find_authors
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.corrections import right_name, with_corrections
from grbz_infer.readers.circulars.denials import is_grb_after_all, read_denial
from grbz_infer.readers.circulars.detection import read_detection
from grbz_infer.readers.circulars.host import read_host
from grbz_infer.readers.circulars.positions import read_position
from grbz_infer.readers.circulars.redshifts import read_redshift
from grbz_infer.readers.circulars.subjects import Kind

_NO_BRIGHTNESS = "no fluence or peak flux of the whole burst was found in the circular"
_ONLY_A_REDSHIFT = "the circular gives a measured redshift, which never enters p(z)"
_ONLY_A_POSITION = "the circular gives only a position"
_ENOUGH = (*BRIGHTNESS, *LIMITS, *HOST, marks.ANNOUNCED, "nh_excess")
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
    if circular.kind in (Kind.OTHER_EVENT, Kind.SEVERAL, Kind.NO_BURST):
        return skipped(circular.kind.value, "".join(names.in_subject(heading)[:1]))

    name, message, reason = right_name(circular), Message(), None
    if circular.team.instrument:
        reason = names.why_not_a_detection(name, heading, circular.lower)
        if reason and circular.team.is_announcement:  # UVOT's magnitude is no afterglow's either
            return skipped(reason, name)
        message = message if reason else read_detection(circular, name)
    triggers = (*names.triggers_in_subject(heading), *message.aliases)
    redshift = read_redshift(circular)
    parts = [message, redshift, read_afterglow(circular) or Message()]
    if name or triggers or message.instrument:  # XRT's team also reports on other sources
        is_located = bool(message.instrument) and circular.team.locates
        parts += [read_position(circular, is_located), read_column(circular)]
    if not message.values:
        parts.append(read_host(circular))
    message = message._replace(
        name=name,
        values={field: value for part in parts[::-1] for field, value in part.values.items()},
        points=tuple(point for part in parts for point in part.points),
        unread=tuple(dict.fromkeys(each for part in parts for each in part.unread)),
        aliases=tuple(dict.fromkeys([*circular.names[1:], *lettered_name(name), *triggers])),
        authors=find_authors(circular),
        is_grb_after_all=is_grb_after_all(circular),
        is_redshift_report=redshift.is_redshift_report,
        corrects_redshift=redshift.corrects_redshift,
    )
    message = with_corrections(message, circular)
    return message._replace(fault=_lack(message, reason))


def _lack(message: Message, reason: str | None) -> Fault | None:
    """Why the circular cannot be scored alone."""
    if message.points or not message.values.keys().isdisjoint(_ENOUGH):
        return None
    if "redshift" in message.values:
        return Fault("skipped", _ONLY_A_REDSHIFT)
    if "ra" in message.values and not message.instrument:
        return Fault("skipped", _ONLY_A_POSITION)
    return Fault("skipped", reason or (_NO_BRIGHTNESS if message.instrument else _NOTHING))
