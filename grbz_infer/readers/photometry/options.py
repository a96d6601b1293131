"""What the user says of photometry, where its files do not."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class PhotometryOptions(NamedTuple):
    """`--filter`, `--system` and `--trigger-time`."""

    filters: Mapping[str, Any] | None = None
    """For a spelling: a known filter, `ignore`, a curve's file, or wavelengths and responses."""
    system: str | None = None
    trigger_time: Any = None
    uses_late: bool = False
    """Whether points after the first three days will be used, as `fit` uses them."""


NO_OPTIONS = PhotometryOptions()
