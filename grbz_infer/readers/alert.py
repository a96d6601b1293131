"""One message, as understood."""

from collections.abc import Mapping
from dataclasses import replace
from math import nan
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.measurements import Fault, Measurement
from grbz_infer.bursts.reports import Point, Report
from grbz_infer.physics.elementwise import Floats

if TYPE_CHECKING:
    from grbz_infer.bursts.photometry import Photometry

MAX_MESSAGE_BYTES = 8 << 20
"""Notices that embed a sky map reach about 1 MiB."""
MAX_CIRCULAR_LENGTH = 250_000
"""In characters. Those that report a burst's parameters have about 2,000."""
SURELY_FALLING = 0.5
"""Real spectra all but never rise faster than this, so a greater index has had its sign dropped."""
_SIMULTANEOUS = 0.01  # days


class Observed(Protocol):
    """The part of the afterglow reader's `Observations` that is not in an alert's other fields."""

    @property
    def photometry(self) -> "Photometry":
        """Its `time` is NaN unless the circular gives the time since the trigger."""

    @property
    def mjd(self) -> Floats:
        """Each point's date, or NaN."""

    @property
    def retracts_afterglow(self) -> bool:
        """Whether it retracts a candidate without saying which circular reported it."""


class Alert(NamedTuple):
    """What one message says of one burst, and any reason not to score that alone."""

    name: str
    """`GRB 221029A` if the message has such a name, else another, such as `EP240315a`, or none."""
    values: Mapping[str, float]
    """Burst fields and marks: the gamma rays', the time and place, `ebv`, a redshift or limits."""
    fault: Fault | None = None
    """After `skipped` or `missing_input` the values are still sound, and may complete others'."""
    circular_id: float | None = None
    """An int, but for a few old circulars that were numbered in between."""
    wording: str = ""
    """A circular's subject and body, which tell an edit from a repeat."""
    instrument: str = ""
    """Whose measurement it is, if the message says. That sets the error of its position."""
    aliases: tuple[str, ...] = ()
    """The burst's other stated names, and its triggers: `EP251202a`, `Swift 1186032`,
    `Fermi 772981768`, `bn250630548`, `sb25020501`. A first alert may have only a trigger."""
    sent: float | None = None
    """When the circular was first sent, as an MJD."""
    observations: Observed | None = None
    """The afterglow's photometry, as `read_afterglow` gives it."""
    is_redshift_report: bool = False
    """It speaks of this burst's redshift, even if `values` has no firm one."""
    corrects_redshift: bool = False
    """Its redshift or limits replace those reported before."""
    withdraws: tuple[float, ...] = ()
    """The circulars that it retracts or corrects, whose values no longer count."""
    wrong_fields: tuple[str, ...] = ()
    """If it corrects only some of their gamma-ray fields, those."""
    is_not_grb: bool = False
    """It says that the event of this name, or of these aliases, is not a GRB."""
    wrong_name: str = ""
    """A name that this burst was given by mistake, and which may be another's. `name` is right."""
    misnamed: tuple[float, ...] = ()
    """The circulars that gave this burst a wrong name. What they report belongs to `name`."""
    edited: float | None = None
    """When this version of the circular was made, as an MJD; None for the first."""

    @property
    def report(self) -> Report:
        """All that bears on the burst's other messages."""
        report = Report(**{name: getattr(self, name) for name in _SHARED})
        if not (seen := self.observations):
            return report
        columns = [getattr(seen.photometry, name).tolist() for name in Point._fields[:-1]]
        return report._replace(
            points=tuple(map(Point, *columns, seen.mjd.tolist())),
            retracts_afterglow=seen.retracts_afterglow,
        )

    @property
    def measurement(self) -> Measurement:
        """What there is to score."""
        source = {"instrument": CODE_OF[self.instrument]} if self.instrument in CODE_OF else {}
        name = self.name or "".join(self.aliases[:1])
        return Measurement(name, {**self.values, **source}, self.fault, self._points())

    def _points(self) -> "Photometry | None":
        """Points without a time count as simultaneous, so those with only a date must be."""
        if not self.observations or not (points := self.observations.photometry):
            return None
        mjd = self.observations.mjd
        elapsed = 86_400 * (mjd - self.values.get("trigger_time", nan))
        time = np.where(np.isnan(points.time), elapsed, points.time)
        if (is_dated := np.isnan(time) & ~np.isnan(mjd)).any():
            is_apart = (mjd > mjd[is_dated].min() + _SIMULTANEOUS) | np.isfinite(time).any()
            is_dated &= is_apart
        return replace(points, time=time).take(~is_dated)


_SHARED = [name for name in Report._fields if name in Alert._fields]


def skipped(reason: str, name: str = "") -> Alert:
    """A sound message with nothing to score."""
    return Alert(name, {}, Fault("skipped", reason))


def invalid(reason: str, name: str = "") -> Alert:
    """A message that cannot be read."""
    return Alert(name, {}, Fault("invalid_input", reason))
