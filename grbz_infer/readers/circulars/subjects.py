"""What a circular's subject says that it is about: the one gate before any reading."""

import re
from enum import Enum

from grbz_infer.readers.circulars.names import NAME, OTHER_EVENT, lists_bursts, triggers_in_subject


class Kind(Enum):
    """Each value is the reason to give for what such a circular is not read for."""

    OTHER_EVENT = "the subject names a magnetar, or another event that is not a GRB"
    SEVERAL = "the circular is about more than one burst"
    NO_BURST = "the circular names no GRB"
    HIGH_ENERGY = "the circular is about gamma rays or X-rays"
    RADIO = "the circular is about radio observations"
    ARCHIVAL = "the circular is about the field, and not the afterglow"
    SUPERNOVA = "the circular is about a supernova"
    HOST = "the circular is about a galaxy"
    FOLLOW_UP = "the circular is about the afterglow"


_MAY_BE_A_BURST = re.compile(
    r"grb|xrf|burst|trigger|alert|gcn|fermi|swift|\bep\b|\bepw?[ _-]?\d{6}"
    r"|wxt|\bsb[ -]?\d{8}|svom|einstein"
)
_OTHER_MESSENGER = re.compile(r"ligo|icecube|hawc|antares|\bfrb")
_TOPICS = {
    Kind.HIGH_ENERGY: re.compile(
        r"konus|gbm (?:obs|det|final)|(?<!the )(?<!and )xrt (?:pos|ref|team|aft)"
        r"|bat ref|ipn tri|czti|calet|suzaku"
        r"|gecam|hxmt|grbalpha|/grm|agile|fermi.lat det|pseudo-z|too obs"
    ),
    Kind.RADIO: re.compile(r"^(?!.*optical).*radio"),
    Kind.ARCHIVAL: re.compile(r"field (?:calib|photom)|pre-(?:burst|imag)|archival"),
    Kind.SUPERNOVA: re.compile(r"supernova|\bsn ?(?:\d|\b)"),
    Kind.HOST: re.compile(r"^(?!.*(?:afterglow|counterpart)).*(?:host|galax)"),
}
"""The first that is found decides."""


def kind_of(subject: str) -> Kind:
    """A text that has lost its subject is read for everything."""
    heading = subject.lower()
    if OTHER_EVENT.search(heading):
        return Kind.OTHER_EVENT
    if lists_bursts(heading):
        return Kind.SEVERAL
    is_of_others = _OTHER_MESSENGER.search(heading) and not (
        NAME.search(heading) or triggers_in_subject(heading)
    )
    if heading and (is_of_others or not _MAY_BE_A_BURST.search(heading)):
        return Kind.NO_BURST
    return next((kind for kind, topic in _TOPICS.items() if topic.search(heading)), Kind.FOLLOW_UP)
