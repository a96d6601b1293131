"""The flags on a result, as bits."""

from functools import cache

FLAG_NAMES = (
    "in_training",
    "no_spectrum",
    "poor_fit",
    "extrapolated",
    "converted",
    "ambiguous_class",
    "dark",
    "conflict",
    "two_peaks",
)
(
    IN_TRAINING,
    NO_SPECTRUM,
    POOR_FIT,
    EXTRAPOLATED,
    CONVERTED,
    AMBIGUOUS_CLASS,
    DARK,
    CONFLICT,
    TWO_PEAKS,
) = (1 << bit for bit in range(len(FLAG_NAMES)))


@cache
def flag_names(bits: int) -> tuple[str, ...]:
    """The names of the flags that are set."""
    return tuple(name for bit, name in enumerate(FLAG_NAMES) if bits >> bit & 1)
