"""One circular, notice or record, as understood."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import inf
from typing import NamedTuple

from grbz_infer.bursts import marks
from grbz_infer.bursts.measurements import Fault
from grbz_infer.bursts.photometry import Point

_NOT_MEASURED = frozenset({marks.INSTRUMENT, marks.POINTS, marks.RANK, marks.DISAGREES})
_MOST_SHOWN = 3


class Unread(NamedTuple):
    """Something that looked like evidence, and was left out."""

    text: str
    """A few words: those of the message, or what they were read as."""
    reason: str


def by_reason(unread: Iterable[Unread]) -> list[str]:
    """A line for each reason, with the first few things that were left out for it."""
    texts = defaultdict(list)
    for text, reason in unread:
        texts[reason].append(text)
    lines = []
    for reason, own in texts.items():
        more = f" and {len(own) - _MOST_SHOWN} more" * (len(own) > _MOST_SHOWN)
        lines.append(f"{', '.join(own[:_MOST_SHOWN])}{more}: {reason}")
    return lines


class Message(NamedTuple):
    """What one message says of one burst. A listener's state stores the fields by name."""

    name: str = ""
    """`GRB 221029A` if the message has such a name, else another, such as `EP240315a`, or none."""
    values: Mapping[str, float] = {}
    """Burst fields and marks: the gamma rays', the time and place, `ebv`, a redshift or limits."""
    fault: Fault | None = None
    """Why it cannot be scored alone. After `skipped`, its values may still complete others'."""
    points: tuple[Point, ...] = ()
    """With the source `CIRCULAR`, and with a time, a date or both, as the message has them."""
    unread: tuple[Unread, ...] = ()
    aliases: tuple[str, ...] = ()
    """The burst's other stated names, and its triggers: `EP251202a`, `Swift 1186032`,
    `Fermi 772981768`, `bn250630548`, `sb25020501`. A first alert may have only a trigger."""

    instrument: str = ""
    """The one in `INSTRUMENTS` whose team speaks, if it is one of those."""
    authors: tuple[str, ...] = ()
    """Its team, if the subject names one, and those who sign it, in order."""
    subject: str = ""
    circular_id: float | None = None
    """An int, but for a few old circulars that were numbered in between."""
    digest: str = ""
    """Of a circular's subject and body, or of what another message says. It shows up a repeat."""
    series: str = ""
    """A notice's mission and instrument. Within a burst, a series' later notices come first."""
    record_number: int = 0
    """Its place in that series. Where these are equal, `sent` decides."""
    sent: float | None = None
    """When it was first sent, as an MJD."""
    edited: float | None = None
    """When this version of the circular was made; None for the first."""
    is_redshift_report: bool = False
    """It speaks of this burst's redshift, even if `values` has no firm one."""

    withdraws: tuple[float, ...] = ()
    """The circulars that it retracts or corrects."""
    wrong_fields: tuple[str, ...] = ()
    """If it corrects only some of their fields, those. `marks.POINTS` stands for the photometry."""
    retracts_afterglow: bool = False
    """It says that a candidate is not the afterglow."""
    corrects_redshift: bool = False
    """Its redshift or limits replace those reported before."""
    is_not_grb: bool = False
    """It retracts the event, or says that it is no GRB. A notice speaks only for its series."""
    withdraws_series: tuple[str, ...] = ()
    """The other series that such a notice speaks for: those it cites, and its follow-ups."""
    is_grb_after_all: bool = False
    """It takes such a verdict back."""
    wrong_name: str = ""
    """A name that this burst was given by mistake, and which may be another's. `name` is right."""
    misnamed: tuple[float, ...] = ()
    """The circulars that gave this burst a wrong name. What they report belongs to `name`."""

    @property
    def label(self) -> str:
        """Its name or, failing that, its trigger."""
        return self.name or "".join(self.aliases[:1])

    @property
    def measures(self) -> bool:
        """Whether it gives any value or point."""
        return bool(self.points) or not _NOT_MEASURED.issuperset(self.values)

    @property
    def cited(self) -> tuple[float, ...]:
        """The circulars that it corrects by number."""
        return (*self.withdraws, *self.misnamed)

    @property
    def corrects(self) -> bool:
        """Whether it takes anything back."""
        return bool(
            self.withdraws
            or self.misnamed
            or self.wrong_name
            or self.corrects_redshift
            or self.retracts_afterglow
            or self.is_not_grb
            or self.is_grb_after_all
        )

    @property
    def rank(self) -> float:
        """Its place in time. Of those without a number, corrections are last and others first."""
        if self.circular_id is not None:
            return self.circular_id
        return inf if self.corrects and not self.series else -inf

    def supersedes(self, held: "Message") -> bool:
        """Whether this version of a circular, arriving later, is no older than the one held."""
        return (self.edited or 0) >= (held.edited or 0)

    def leaving_out(self, text: str, reason: str) -> "Message":
        """The same, with one more thing unread."""
        return self._replace(unread=(*self.unread, Unread(text, reason)))


def digest_of(text: str) -> str:
    """What a message's `digest` is made with."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def skipped(reason: str, name: str = "") -> Message:
    """A sound message with nothing to score."""
    return Message(name, fault=Fault("skipped", reason))


def invalid(reason: str, name: str = "") -> Message:
    """A message that cannot be read."""
    return Message(name, fault=Fault("invalid_input", reason))
