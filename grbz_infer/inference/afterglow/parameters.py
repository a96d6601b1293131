"""The numbers of the likelihood that training fits."""

from typing import NamedTuple


class Parameters(NamedTuple):
    """The afterglows' population and the photometry's faults. The defaults start the fit.

    `log_` is a natural logarithm, and `odds` a log-odds. Scatters are in magnitudes.
    """

    brightness: float = 19.0
    """The AB magnitude at 6500 angstrom, one hour and z = 2, before dust and hydrogen."""
    dimming: float = 0.7
    """Its change with ln(z + 0.1)."""
    log_brightness_spread: float = 0.3
    slope: float = 0.75
    """F_nu is proportional to nu^-slope."""
    log_slope_spread: float = -1.2
    log_thin_av: float = -1.9
    """The host's A_V is a mixture of two exponential distributions, with these two means."""
    log_thick_av: float = 0.0
    thick_odds: float = -1.0
    lmc_odds: float = -1.0
    """Against the SMC's law."""
    milky_way_odds: float = -1.5
    log_scatter: float = -1.9
    """Of a filter's calibration. The next four are added to it for filters of their kind."""
    scatter_simultaneous: float = 0.0
    scatter_uvot: float = 0.0
    scatter_infrared: float = 0.0
    scatter_unstated: float = 0.3
    white_offset: float = 0.0
    """UVOT's white has only an approximate curve."""
    log_forest_scatter: float = -1.4
    """For each magnitude that hydrogen takes, since sight lines differ."""
    forest_excess: float = 0.0
    log_limit_scatter: float = -1.0
    limit_offset: float = 0.0
    """How much shallower than stated a limit is."""
    log_tails: float = 2.0
    """The degrees of freedom of the Student distribution of all the misses."""
    wrong_odds: float = -4.0
    """That one filter's detections are wrong altogether."""
    wrong_odds_doubtful: float = 1.0
    wrong_limit_odds: float = -4.0
    """The same for a limit that is not bluer than every detection."""
