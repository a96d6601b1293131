"""What the next image of a burst should show, and which filter to take it in."""

from typing import NamedTuple


class Outlook(NamedTuple):
    """Of one burst at one moment."""

    filter: str
    mag: float
    """Expected in that filter."""
    mag_lo68: float
    mag_hi68: float
    advised_filter: str
    advice: str
    """A sentence on what that filter would settle."""
