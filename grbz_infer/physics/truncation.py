"""Statistics of a flux-limited sample, in O(n log n).

Each burst has a luminosity, and a limit below which it would not be in the sample. Its associated
set is the more luminous bursts at whose distance it would still have been seen. Any rising function
may stand for luminosity and limit. So may minus the distance and minus the distance out to which a
burst would be seen, which lets each have a limit of its own. Weights let a bootstrap avoid ties.
"""

import numpy as np

from grbz_infer.arrays import Floats, Indices


def rank_excess(luminosity: Floats, limit: Floats, z_rank: Indices, weights: Floats) -> float:
    """Efron and Petrosian's sum of E - R, which is positive if distant bursts are more luminous.

    R is a burst's rank by redshift in its associated set, and E the middle rank. Their tau is this
    over its standard deviation. `z_rank` numbers the bursts from 0, nearest first.
    """
    # Going down in luminosity, each burst joins the associated sets, and leaves them at its limit.
    order = np.argsort(-np.concatenate([luminosity, limit]))
    change, rank = np.concatenate([weights, -weights])[order], np.tile(z_rank, 2)[order]
    pairs = np.maximum(change, 0) @ (np.cumsum(change) - change)
    # A pair is counted at the highest bit in which its ranks differ. Sorting by that bit keeps like
    # ranks together, and each such group sums to zero, so one running sum serves them all.
    nearer = 0.0
    for bit in reversed(range(len(weights).bit_length())):
        is_high = (rank & (1 << bit)) > 0
        (low,), (high,) = (~is_high).nonzero(), is_high.nonzero()
        moved = np.concatenate([low, high])
        change, rank = change[moved], rank[moved]
        low_before = np.concatenate([[0], change[: len(low)].cumsum()])[high - np.arange(len(high))]
        nearer += np.maximum(change[len(low) :], 0) @ low_before
    return float(pairs / 2 - nearer)


def pair_differences(distance: Floats, reach: Floats, values: Floats, weights: Floats) -> Floats:
    """The farther burst's value less the nearer's, summed over the pairs in each other's reach.

    `reach` is the distance out to which a burst would be seen. `values` is (quantities, bursts).
    """
    order = np.argsort(np.concatenate([distance, reach]))
    change, values = np.concatenate([weights, -weights])[order], np.tile(values, 2)[:, order]
    differences = values * np.cumsum(change) - np.cumsum(change * values, axis=1)
    return np.asarray(differences @ np.maximum(change, 0))


def lynden_bell(luminosity: Floats, limit: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Lynden-Bell's C-minus method.

    Returns each burst's share of the luminosity function, and the share that is above its limit.
    """
    order, by_limit = np.argsort(luminosity), np.argsort(limit)
    rising, own = luminosity[order], weights[order]
    in_reach = np.cumsum(weights[by_limit])[np.searchsorted(limit[by_limit], rising) - 1]
    associated = in_reach - np.cumsum(own)
    # An empty set would put nothing at all above its burst. Half a burst stands in for it.
    associated[:-1] = np.where(associated > 1e-9, associated, weights.mean() / 2)[:-1]
    associated[-1] = 0
    above = np.concatenate([[1], np.cumprod(associated / (associated + own))])
    shares = np.empty(len(order))
    shares[order] = -np.diff(above)
    return shares, above[np.searchsorted(rising, limit)]
