"""Whether a circular says that its event is no GRB, or that it is one after all."""

import re

from grbz_infer.messages.message import Message, skipped
from grbz_infer.readers.circulars import names
from grbz_infer.readers.circulars.authors import find_authors
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.corrections import cited_in

_A_BURST = r"(?:an? |due to an? )?(?:real |true |cosmological )?(?:grbs?|burst|gamma-ray burst)\b"
_DENIAL = re.compile(
    rf"\bnot {_A_BURST}(?! ?\d| afterglow| host| counterpart)|(?:is|was) not grb ?\d"
    r"|\bnot (?:\S{1,11} ){0,2}(?:real|astrophys?ical|interesting)\b"
    r"|\btrigger \S+ is (?:likely|probably) (?!an? |due|grb|real|not)\S*\d"
    r"|false trigger|false alarm|spurious (?:trigger|event)|\bnoise\b"
    r"|flar(?:e|ing) star|stellar flare|retraction of (?:\S{1,9} ){0,2}trigger"
)
_MAY_DENY = re.compile(r"no[ti]| is |false|spurious|flar|retraction")  # a cheap test for that
_IS_FOUND_TO_BE = re.compile(r"\b(?:is|was|are|likely|retraction)\b")
_DOUBT_OR_COUNTERPART = re.compile(
    r"afterglow|optical|counterpart|candidate|x-ray source|radio|\?|possibl|\bor\b"
    r"|\bnot (?:due to )?(?:an? )?(?:sgr|magnetar|solar|noise)"
)
_AFTER_ALL = re.compile(
    r"is (?:in fact|indeed) (?:due to )?a (?:real )?(?:grb|gamma-ray burst)[.,]"
)
_ONLY_IF = re.compile(r"\b(?:if|whether)\b")


def read_denial(circular: Circular) -> Message | None:
    """The message, if the subject says so of the event itself, and not of some counterpart."""
    heading = circular.heading
    triggers = names.triggers_in_subject(heading)
    is_other = names.OTHER_EVENT.search(heading) and _IS_FOUND_TO_BE.search(heading)
    denies = _MAY_DENY.search(heading) and _DENIAL.search(heading)
    is_denial = (denies or is_other) and not _DOUBT_OR_COUNTERPART.search(heading)
    if not (is_denial or (triggers and names.names_another_source(heading))):
        return None
    # Any name in the body may be that of a real burst, which this event was taken for.
    name, *aliases = names.in_subject(heading) or [""]
    cited = cited_in(heading, circular.number)
    if not (name or triggers or cited):
        return None
    return skipped("the circular says that the event is not a GRB", name)._replace(
        aliases=(*aliases, *triggers),
        is_not_grb=True,
        withdraws=cited,
        instrument=circular.team.instrument,
        authors=find_authors(circular),
    )


def is_grb_after_all(circular: Circular) -> bool:
    """Whether it takes back a verdict, its own team's or the flight software's."""
    if "in fact" not in circular.raw and "indeed" not in circular.raw:
        return False
    found = _AFTER_ALL.search(circular.lower)
    return bool(found and not _ONLY_IF.search(circular.sentence_at(found.start()).lower))
