"""What a publisher's module declares."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from grbz_infer.bursts.measurements import Measurements
from grbz_infer.readers.tables.table import RawTable


class Piece(NamedTuple):
    """The measurements in a table, or in several that belong together."""

    measurements: Measurements
    used: dict[str, list[str]]
    """The columns that each field was read from."""
    table: RawTable
    """The one with a row for each measurement."""
    is_messages: bool = False
    """Whether the rows are alerts, each of which says for itself what it lacks."""


class Publisher(NamedTuple):
    """A catalogue whose tables have conventions of their own."""

    knows: Callable[[str], bool]
    """Whether a column with this header may be read."""
    catalogue_of: Callable[[RawTable], str | None]
    """The name of the catalogue that a table is part of; None if it is not this publisher's."""
    read: Callable[[Sequence[RawTable]], Piece]
    """Given the tables of one catalogue."""
    is_split: bool = False
    """Whether a catalogue spreads each burst over several tables, which are read together."""
