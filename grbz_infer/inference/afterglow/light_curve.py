"""Bringing points from any times to one magnitude, or one limit, for each filter.

All filters share one light curve in log time: the typical decay, plus a Gaussian process. It is
written as a few basis functions, so the work is linear in the points. Each filter has an offset.
What the light curve leaves uncertain is kept, as a covariance between the filters.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.photometry import LATEST
from grbz_infer.inference.afterglow.points import Standardised

EPOCH = 3600.0
"""The time in seconds that the typical decay is measured from."""

_KNOTS = np.linspace(1, np.log10(LATEST), 31)
_EARLY, _DECAYS = np.log10(500), (1.2, 2.3)  # mag a decade, before and after: t^-0.5 and t^-0.9
_DECAY_SPREAD = 0.7  # mag a decade
_WANDER = ((0.7, 0.8), (0.12, 0.15))  # mag and decades: plateaus and breaks, then flares
_UNTIMED_SPREAD = 2.0  # mag
_POINT_SCATTER = 0.05  # mag, beyond the stated error
_USUAL_ERROR = 0.15
# A detection without a magnitude is loosely like the others, or like those that UVOT usually sees.
_BARE_MAG, _BARE_COLOUR, _BARE_ERROR = 20.0, 0.7, 1.5
_TAILS = 4  # the degrees of freedom of a point's scatter
_REFITS = 4
_MARGINAL = 0.25  # mag
_STRAY = 5.0  # sigma
_AT_ONCE = 0.01  # decades
_CONTRADICTS = 0.7  # mag


class Bands(NamedTuple):
    """A detection or a limit for each filter, with the detections first."""

    band: Indices
    """The index in `Standardised.passbands`."""
    detections: int
    mag: Floats
    """At `EPOCH`, had the afterglow decayed as usual."""
    covariance: Floats
    error: Floats
    """Of the magnitude, or of the afterglow's at the time of the limit, against the others."""
    departure: float
    """How much fainter than usual the light curve is at `log_time`."""
    log_time: float
    """The mean of the points'; NaN if they have no times."""
    is_unstated: Mask
    """Whether none of the filter's detections has an error."""
    is_simultaneous: Mask
    """Whether it was detected together with two others, as by one multi-channel camera."""
    is_doubtful: Mask
    """Whether all its detections are marginal, or a limit contradicts them."""
    is_used: Mask
    """For each point."""
    is_stray: Mask
    """For each point, whether it lies far off the light curve."""


def typical_decay(log_time: Floats | float) -> Floats:
    """The magnitudes that a typical afterglow has faded since `EPOCH`; 0 without a time."""
    since = np.maximum(np.where(np.isnan(log_time), np.log10(EPOCH), log_time), _KNOTS[0])
    early, late = _DECAYS
    slower = (late - early) * np.maximum(_EARLY - since, 0)
    return np.asarray(late * (since - np.log10(EPOCH)) + slower)


@cache
def _shapes() -> Floats:
    """(knots, shapes): curves whose sum, with standard normal weights, is the Gaussian process."""
    since = _KNOTS - np.log10(EPOCH)
    covariance = _DECAY_SPREAD**2 * np.outer(since, since)
    for amplitude, length in _WANDER:
        apart = np.sqrt(3) * abs(since[:, None] - since) / length
        covariance += amplitude**2 * (1 + apart) * np.exp(-apart)  # Matern 3/2
    return np.linalg.cholesky(covariance).astype(np.float64)


def _basis(log_time: Floats) -> Floats:
    """(points, shapes + 1). The last is the unknown epoch that the untimed points share."""
    is_untimed = np.isnan(log_time)
    position = np.interp(np.where(is_untimed, 0, log_time), _KNOTS, np.arange(len(_KNOTS)))
    below = np.minimum(position.astype(np.intp), len(_KNOTS) - 2)
    share = (position - below)[:, None]
    timed = (1 - share) * _shapes()[below] + share * _shapes()[below + 1]
    return np.column_stack([timed * ~is_untimed[:, None], _UNTIMED_SPREAD * is_untimed])


def _fit(
    design: Floats, mag: Floats, variance: Floats, count: int
) -> tuple[Floats, Floats, Floats]:
    """Robust least squares: the coefficients, their covariance and each point's miss in sigma.

    The first `count` coefficients are the offsets, which have no prior.
    """
    prior = np.diag((np.arange(design.shape[1]) >= count).astype(float))
    if not len(mag):
        return np.zeros(len(prior)), prior, mag
    weight = 1 / variance
    for _ in range(_REFITS if len(mag) > count else 1):
        weighted = design.T * weight
        covariance = np.linalg.inv(weighted @ design + prior).astype(np.float64)
        best = covariance @ (weighted @ mag)
        miss = (mag - design @ best) / np.sqrt(variance)
        weight = np.minimum((_TAILS + 1) / (_TAILS + miss**2), 1) / variance
    return best, covariance, miss


def _simultaneous(band: Indices, log_time: Floats, count: int) -> Mask:
    if count < 3:
        return np.zeros(count, bool)
    slots = np.round(np.where(np.isnan(log_time), -9, log_time) / _AT_ONCE)
    _, slot = np.unique(slots, return_inverse=True)
    seen = np.zeros((slot.max() + 1, count), bool)
    seen[slot, band] = True
    return np.asarray(seen[seen.sum(axis=1) >= 3].any(axis=0))


def to_one_epoch(points: Standardised) -> Bands:
    """Fit the light curve to the detections. An undetected filter keeps its most telling limit."""
    mag, basis = points.mag - typical_decay(points.log_time), _basis(points.log_time)
    seen, limits = np.flatnonzero(~points.is_limit), np.flatnonzero(points.is_limit)
    counts = np.bincount(points.band[seen], minlength=len(points.passbands))
    detected, column = np.flatnonzero(counts), np.cumsum(counts > 0) - 1
    count, own = len(detected), column[points.band[seen]]
    offsets = np.eye(count)[own]
    is_bare = np.isnan(mag[seen])
    is_unstated = np.isnan(points.error[seen]) | is_bare
    error = np.where(is_unstated, np.where(is_bare, _BARE_ERROR, _USUAL_ERROR), points.error[seen])
    if is_bare.any():
        others = mag[seen[~is_bare]]
        mag[seen[is_bare]] = np.median(others) + _BARE_COLOUR if len(others) else _BARE_MAG
    variance = error**2 + _POINT_SCATTER**2
    best, covariance, miss = _fit(np.hstack([offsets, basis[seen]]), mag[seen], variance, count)

    # Each band as a combination of the coefficients. A limit moves against the light curve.
    of_limits = np.hstack([np.zeros((len(limits), count)), -basis[limits]])
    combinations = np.vstack([np.eye(count, len(best)), of_limits])
    mags = combinations @ best + np.append(np.zeros(count), mag[limits])
    against = combinations - (np.arange(len(best)) < count) / max(count, 1)
    errors = np.sqrt(((against @ covariance) * against).sum(axis=1))

    depth, band = (mags - errors)[count:], points.band[limits]
    order = np.lexsort((points.log_time[limits], -depth, band))
    deepest = order[np.diff(band[order], prepend=-1) > 0]
    is_alone = counts[band[deepest]] == 0
    kept, rivals = deepest[is_alone], deepest[~is_alone]
    rivalled = column[band[rivals]]
    is_doubtful = ((error < _MARGINAL) | is_bare) @ offsets == 0
    is_doubtful[rivalled] |= depth[rivals] > mags[rivalled] + _CONTRADICTS

    chosen = np.append(np.arange(count), count + kept)
    dust = np.append(
        points.dust_error[seen] @ offsets / counts[detected], points.dust_error[limits[kept]]
    )
    is_used, is_stray = ~points.is_limit, np.zeros(len(mag), bool)
    is_used[limits[kept]], is_stray[seen] = True, abs(miss) > _STRAY
    times = points.log_time[seen if count else limits[kept]]
    times = times[~np.isnan(times)]
    log_time = times.mean(keepdims=True) if len(times) else np.array([np.nan])
    never = np.zeros(len(kept), bool)
    return Bands(
        band=np.append(detected, band[kept]),
        detections=count,
        mag=mags[chosen],
        covariance=combinations[chosen] @ covariance @ combinations[chosen].T
        + np.outer(dust, dust),
        error=errors[chosen] if count else np.zeros(len(kept)),
        departure=float(_basis(log_time)[0] @ best[count:]),
        log_time=float(log_time[0]),
        is_unstated=np.append(~is_unstated @ offsets == 0, never),
        is_simultaneous=np.append(_simultaneous(own, points.log_time[seen], count), never),
        is_doubtful=np.append(is_doubtful, never),
        is_used=is_used,
        is_stray=is_stray,
    )
