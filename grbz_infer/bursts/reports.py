"""What a message says beside its measurement: its place among others, and what it takes back."""

from math import inf
from typing import NamedTuple


class Point(NamedTuple):
    """A magnitude as a message gives it: a row of `Photometry`, or one that has only a date."""

    filter: str
    mag: float
    mag_err: float
    is_limit: bool
    is_vega: bool
    time: float
    ebv: float
    mjd: float


class Report(NamedTuple):
    """One message. The fields that `Alert` also has are described there."""

    circular_id: float | None = None
    sent: float | None = None
    edited: float | None = None
    instrument: str = ""
    aliases: tuple[str, ...] = ()
    points: tuple[Point, ...] = ()
    points_in_row: int = 0
    """How many of its row's points are the message's own. Any after them are a table's."""
    corrects_redshift: bool = False
    withdraws: tuple[float, ...] = ()
    wrong_fields: tuple[str, ...] = ()
    retracts_afterglow: bool = False
    is_not_grb: bool = False
    wrong_name: str = ""
    misnamed: tuple[float, ...] = ()

    @property
    def cited(self) -> tuple[float, ...]:
        """The circulars that it corrects by number."""
        return (*self.withdraws, *self.misnamed)

    @property
    def corrects(self) -> bool:
        """Whether it takes anything back."""
        takes_back = (self.corrects_redshift, self.retracts_afterglow, self.is_not_grb)
        return bool(self.cited or self.wrong_name or any(takes_back))

    @property
    def rank(self) -> float:
        """Its place in time. Of those without a number, corrections are last and others first."""
        if self.circular_id is not None:
            return self.circular_id
        return inf if self.corrects else -inf

    def replaces(self, held: "Report") -> bool:
        """Whether this version of a circular, arriving later, is no older than the one held."""
        return (self.edited or 0) >= (held.edited or 0)
