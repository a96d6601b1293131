"""The smooth prior that a model's p(z) is a shift of."""

import numpy as np
from scipy.special import ndtr

from grbz_infer.arrays import Floats
from grbz_infer.inference.closed_form import MAX_LOG_ODDS, Base

KNOTS = 1025
_GRID = np.geomspace(1e-9, 300, 2500)
_BROAD_SHARE = 0.03  # for one wide kernel, since the sample does not bound z
_BEND = 4.0


def _warp(z: Floats) -> Floats:
    """ln(1+z) for large z, and logarithmic near 0, so that kernels put nothing below z = 0."""
    warped: Floats = np.log(np.expm1(_BEND * np.log1p(z))) / _BEND
    return warped


def fit_base(z: Floats) -> Base:
    """A kernel estimate of the redshifts' distribution, given one for each burst."""
    points = _warp(z)
    spread = max(float(points.std()), 0.05)
    width = 1.06 * spread * len(points) ** -0.2  # Silverman's rule
    # Kernels add their own variance; drawing the points in gives it back.
    centres = points.mean() + (points - points.mean()) / np.hypot(1, width / spread)
    offsets = _warp(_GRID)[:, None] - centres
    broad = (_warp(_GRID) - points.mean()) / (1.5 * spread)

    def below(sign: int) -> Floats:
        kernels = ndtr(sign * offsets / width).mean(axis=1)
        mixture: Floats = (1 - _BROAD_SHARE) * kernels + _BROAD_SHARE * ndtr(sign * broad)
        return mixture

    return _tabulate(below(1), below(-1))


def _tabulate(cdf: Floats, sf: Floats) -> Base:
    usable = (cdf > 1e-200) & (sf > 1e-200)
    log_odds = np.log(cdf[usable]) - np.log(sf[usable])
    knots = np.linspace(-MAX_LOG_ODDS, MAX_LOG_ODDS, KNOTS)
    # Rounded as the graph holds it, so that Python and the graph share one table.
    return Base(np.interp(knots, log_odds, np.log(_GRID[usable])).astype(np.float32))
