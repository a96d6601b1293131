"""One message, as understood."""

from collections.abc import Mapping
from typing import NamedTuple

from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.measurements import Fault, Measurement

MAX_MESSAGE_BYTES = 8 << 20
"""Notices that embed a sky map reach about 1 MiB."""
MAX_CIRCULAR_LENGTH = 250_000
"""In characters. Those that report a burst's parameters have about 2,000."""
SURELY_FALLING = 0.5
"""Real spectra all but never rise faster than this, so a greater index has had its sign dropped."""


class Alert(NamedTuple):
    """A burst's name and fields, and any reason not to score them."""

    name: str
    values: Mapping[str, float]
    fault: Fault | None = None
    circular_id: float | None = None
    """An int, but for a few old circulars that were numbered in between."""
    wording: str = ""
    """A circular's subject and body, which tell an edit from a repeat."""
    instrument: str = ""
    """Whose measurement it is, if the message says."""

    @property
    def measurement(self) -> Measurement:
        """What there is to score."""
        source = {"instrument": CODE_OF[self.instrument]} if self.instrument in CODE_OF else {}
        return Measurement(self.name, {**self.values, **source}, self.fault)


def skipped(reason: str, name: str = "") -> Alert:
    """A sound message with nothing to score."""
    return Alert(name, {}, Fault("skipped", reason))


def invalid(reason: str, name: str = "") -> Alert:
    """A message that cannot be read."""
    return Alert(name, {}, Fault("invalid_input", reason))
