"""Which of a burst's positions the others contradict."""

import numpy as np

from grbz_infer.arrays import Indices, Mask
from grbz_infer.bursts.measurements import Measurements

_WIDEST = 0.3  # degrees; a coarser position has tails too long to judge another by
_SLACK = 1 / 3600  # stated errors often leave out that of the reference stars
_MOST_COMPARED = 20  # with each position, the nearest in precision; it keeps the work linear


def is_outvoted(rows: Measurements, burst: Indices) -> Mask:
    """Whether a position disagrees with one that more of the burst's positions agree with.

    In a tie the finer one loses: a candidate outside XRT's circle is seldom the afterglow.
    """
    outvoted = np.zeros(len(rows), bool)
    if "position_err" not in rows.values:
        return outvoted
    ra, dec, error = map(rows.column, ("ra", "dec", "position_err"))
    order = np.flatnonzero((error < _WIDEST) & np.isfinite(ra + dec))
    order = order[np.lexsort((ra[order], error[order], burst[order]))]
    steps = range(1, _MOST_COMPARED + 1)
    finer = np.concatenate([order[:-step] for step in steps])
    coarser = np.concatenate([order[step:] for step in steps])
    finer, coarser = (each[burst[finer] == burst[coarser]] for each in (finer, coarser))

    across = ((ra[finer] - ra[coarser] + 180) % 360 - 180) * np.cos(np.radians(dec[finer]))
    allowed = 1.5 * np.hypot(error[finer], error[coarser]) + _SLACK
    agree = np.hypot(across, dec[finer] - dec[coarser]) <= allowed
    votes = np.bincount(np.concatenate([finer[agree], coarser[agree]]), minlength=len(rows))
    losers = np.where(votes[finer] <= votes[coarser], finer, coarser)
    outvoted[losers[~agree]] = True
    return outvoted
