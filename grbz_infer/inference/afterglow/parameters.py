"""The numbers of the likelihood that training fits."""

from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.bursts.photometry import SOURCES


def for_each_source(name: str) -> list[str]:
    """The fields of a parameter that depends on where a point came from, as `SOURCES` has them."""
    return [f"{name}_{source}" for source in ("own", "circular", "compilation", "uvot_table")]


class Parameters(NamedTuple):
    """The afterglows' population and the photometry's errors. The defaults start the fit.

    `log_` is a natural logarithm, and `wrong_` and `_odds` are log-odds. Errors are in magnitudes.
    """

    brightness: float = 19.0
    """The AB magnitude at 6500 angstrom, one hour and z = 2, before dust and hydrogen."""
    dimming: float = 0.5
    """Its change with ln(z + 0.1)."""
    log_brightness_spread: float = 0.3
    slope: float = 0.7
    """F_nu is proportional to nu^-slope. This and the next six follow published samples."""
    slope_spread: float = 0.3
    """In a fit, bad colours would widen it to slopes that no afterglow has."""

    log_thin_av: float = -1.8
    """The host's A_V is a mixture of two exponential distributions, with these two means."""
    log_thick_av: float = 0.6
    thick_odds: float = -1.1
    lmc_odds: float = -1.25
    """Against the SMC's law."""
    milky_way_odds: float = -1.95

    log_floor_own: float = -2.3
    """The error that is added to a filter's stated ones."""
    log_floor_circular: float = -2.0
    log_floor_compilation: float = -2.0
    log_floor_uvot_table: float = -1.5
    log_simultaneous: float = -0.4
    """The factor on that for filters that were seen at once, whose colours are better."""
    log_unstated_error: float = -1.2
    """Added for a filter whose points have no errors."""
    log_unfiltered_error: float = -1.4
    """Added for an unfiltered one, whose curve and zero point differ between telescopes."""
    log_forest_error: float = -1.5
    """Added for each magnitude that hydrogen takes, since sight lines differ."""

    log_tails_own: float = 2.0
    """The degrees of freedom of the Student distribution of the detections' misses."""
    log_tails_circular: float = 1.5
    log_tails_compilation: float = 1.5
    log_tails_uvot_table: float = 1.5
    wrong_own: float = -4.5
    """That a filter's detections are wrong altogether."""
    wrong_circular: float = -4.0
    wrong_compilation: float = -4.0
    wrong_uvot_table: float = -4.0
    doubtful_odds: float = 1.0
    """Added to that if they are all marginal, or a limit contradicts them."""
    wrong_limit_own: float = -5.5
    wrong_limit_circular: float = -4.0
    wrong_limit_compilation: float = -4.0
    wrong_limit_uvot_table: float = -4.0
    wrong_limit_reach: float = 1.5
    """The mean of the magnitudes by which a wrong limit is too deep, as by a mistaken system or
    time. Too few are wrong to fit it."""

    def by_source(self, name: str) -> Floats:
        """The values of a parameter such as `log_floor`, for each of `SOURCES`."""
        return np.fromiter((getattr(self, n) for n in for_each_source(name)), float, len(SOURCES))
