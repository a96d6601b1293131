"""Bringing points from any times to one magnitude, or one faint flux, for each filter.

All filters share one light curve in log time: the typical decay, plus a Gaussian process. It is
written as a few basis functions, so the work is linear in the points. Each filter has an offset,
and so has each telescope. What all that leaves uncertain is kept, as a covariance between filters.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.filters import band_of
from grbz_infer.bursts.passbands import Passband
from grbz_infer.bursts.photometry import LATEST, OWN, SOURCES, Photometry, magnitude_of
from grbz_infer.inference.afterglow.points import (
    MAX_FILTERS,
    Reddening,
    distinct_passbands,
    is_usable,
    possible_systems,
    to_ab,
)
from grbz_infer.inference.afterglow.templates import Template, Templates

EPOCH = 3600.0
"""The time in seconds that the typical decay is measured from."""
DETECTION_SIGMAS = 2.5
"""From here on, a flux's error is near enough to Gaussian in its magnitude."""
OWN_LIMIT_ERROR, LIMIT_ERROR = 0.5, 0.85
"""A limit is a flux of 0, with this share of it as the error. Under the second, an afterglow that
is as bright as the limit is missed half the time."""
POINT_SCATTER = 0.04
"""In magnitudes, of each point beyond its stated error."""
UNUSED = -1

SIMULTANEOUS, UNSTATED, UNFILTERED, DOUBTFUL = range(len(SOURCES), len(SOURCES) + 4)
"""The columns of `Bands.traits`, after the share of the filter's points from each source."""

_KNOTS = np.linspace(1, 6, 35)
_EARLY, _DECAYS = np.log10(500), (1.2, 2.3)  # mag a decade, before and after: t^-0.5 and t^-0.9
_DECAY_SPREAD = 0.7  # mag a decade
_WANDER = ((0.7, 0.8), (0.12, 0.15))  # mag and decades: plateaus and breaks, then flares
_UNTIMED_SPREAD = 2.0  # mag
_ZERO_POINT, _MOST_TELESCOPES = 0.1, 60  # mag, between telescopes; those with the most points
_USUAL_ERROR = 0.15
# A detection without a magnitude is loosely like the others, or like those that UVOT usually sees.
_BARE_MAG, _BARE_COLOUR, _BARE_ERROR = 20.0, 0.7, 1.5
_TAILS = 4  # the degrees of freedom of a point's scatter
_REFITS = 4
_MARGINAL = 0.25  # mag
_STRAY = 5.0  # sigma
_AT_ONCE = 0.01  # decades
_CONTRADICTS = 0.9  # mag, from a limit's error to a detection
_UNFILTERED = ("clear", "w")


class Bands(NamedTuple):
    """Photometry at one epoch: the detected filters, then the limits and other faint fluxes."""

    passbands: list[Passband]
    templates: list[Template]
    detections: int
    mag: Floats
    """AB and dereddened, at `EPOCH` had it decayed as usual. A faint flux's is of its one sigma."""
    sigmas: Floats
    """A faint flux over its error. It is 0 for a limit, and for a detection."""
    covariance: Floats
    error: Floats
    """Of the magnitude, or of the afterglow's at the time of the limit, against the others."""
    traits: Floats
    """(bands, traits), from 0 to 1."""
    log_time: float
    """The mean of the points'; NaN if they have no times."""
    fading: float
    """What to add to `mag` for the magnitude at that time."""
    fading_covariance: Floats
    """Of the error of that with each band's, and last with itself."""
    log_weight: float
    """The prior of this choice of unknown systems, times how well one light curve then fits."""
    points: Photometry
    """All that were given, with that choice."""
    band: Indices
    """For each point, its band or `UNUSED`."""
    off_curve: Floats
    """For each detection, its magnitude less the light curve's in its filter."""
    is_stray: Mask
    """For each point, whether it lies far off the light curve."""


def limit_error(points: Photometry) -> Floats:
    """For each point, the share of its flux that is its error if it is a limit."""
    return np.where(points.source == OWN, OWN_LIMIT_ERROR, LIMIT_ERROR)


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
    if is_untimed.all():
        return np.repeat(
            _UNTIMED_SPREAD * np.eye(1, len(_KNOTS) + 1, len(_KNOTS)), len(log_time), 0
        )
    position = np.interp(np.where(is_untimed, 0, log_time), _KNOTS, np.arange(len(_KNOTS)))
    below = np.minimum(position.astype(np.intp), len(_KNOTS) - 2)
    share = (position - below)[:, None]
    timed = (1 - share) * _shapes()[below] + share * _shapes()[below + 1]
    return np.column_stack([timed * ~is_untimed[:, None], _UNTIMED_SPREAD * is_untimed])


def _zero_points(telescope: np.ndarray) -> Floats:
    """(points, telescopes), like `_basis`. A lone telescope's is part of the brightness."""
    if len(set(telescope)) < 2:
        return np.zeros((len(telescope), 0))
    _, own, counts = np.unique(telescope, return_inverse=True, return_counts=True)
    busiest = np.argsort(-counts, kind="stable")[:_MOST_TELESCOPES]
    return np.asarray(_ZERO_POINT * (own[:, None] == busiest))


def _fit(
    design: Floats, mag: Floats, variance: Floats, count: int, refits: int
) -> tuple[Floats, Floats, Floats]:
    """Robust least squares: the coefficients, their covariance and each point's miss in sigma.

    The first `count` coefficients are the offsets, which have no prior.
    """
    prior = np.diag((np.arange(design.shape[1]) >= count).astype(float))
    if len(mag) == count:  # each offset fits its one point, and the light curve stays as it was
        solution = np.eye(len(prior))
        solution[:count, :count] = design[:, :count].T * np.sqrt(variance)
        solution[:count, count:] = -design[:, :count].T @ design[:, count:]
        return np.diag(1 - prior) * (mag @ design), solution @ solution.T, np.zeros(count)
    weight = 1 / variance
    for _ in range(refits):
        weighted = design.T * weight
        covariance = np.linalg.inv(weighted @ design + prior).astype(np.float64)
        best = covariance @ (weighted @ mag)
        miss = (mag - design @ best) / np.sqrt(variance)
        weight = np.minimum((_TAILS + 1) / (_TAILS + miss**2), 1) / variance
    return best, covariance, miss


def _simultaneous(band: Indices, log_time: Floats, count: int) -> Mask:
    if count < 3 or np.isnan(log_time).all():
        return np.full(count, count >= 3)
    slots = np.round(np.where(np.isnan(log_time), -9, log_time) / _AT_ONCE)
    _, slot = np.unique(slots, return_inverse=True)
    seen = np.zeros((slot.max() + 1, count), bool)
    seen[slot, band] = True
    return np.asarray(seen[seen.sum(axis=1) >= 3].any(axis=0))


def reduce(
    photometry: Photometry,
    reddening: Reddening,
    templates: Templates,
    *,
    keeps_all: bool = False,
    probes: int = 0,
) -> list[Bands]:
    """The photometry at one epoch, under each choice of its unknown systems. Empty if unusable.

    With `keeps_all`, no point is given less weight for lying off the light curve, or left out as
    late, and no limit gives way to another point.
    The last `probes` points are limits that become the last bands,
    whatever their time: they ask what would be seen there.
    """
    is_probe = np.arange(len(photometry)) >= len(photometry) - probes
    rows = np.flatnonzero(is_usable(photometry, np.inf if keeps_all else LATEST) | is_probe)
    if not len(rows):
        return []
    return [
        _to_one_epoch(points, rows, log_prior, reddening, templates, keeps_all, probes)
        for log_prior, points in possible_systems(photometry, rows)
    ]


def _most_telling(generic: Indices, depth: Floats, log_time: Floats) -> Indices:
    """Of some faint points, the deepest in each generic band."""
    order = np.lexsort((log_time, -depth, generic))
    return order[np.diff(generic[order], prepend=-1) > 0]


def _to_one_epoch(
    given: Photometry,
    rows: Indices,
    log_prior: float,
    reddening: Reddening,
    templates: Templates,
    keeps_all: bool,
    probes: int,
) -> Bands:
    points = given if len(rows) == len(given) else given.take(rows)
    passbands, band = distinct_passbands(points)
    shift, dust_error = to_ab(points, reddening, list(map(templates.of, passbands)), band)
    log_time = np.log10(points.time)
    is_faint = points.is_limit | (points.flux < DETECTION_SIGMAS * points.flux_err)
    sigma = np.where(points.is_limit, limit_error(points) * points.flux, points.flux_err)
    mag = magnitude_of(np.where(is_faint, sigma, points.flux)) + shift - typical_decay(log_time)
    basis = np.hstack([_basis(log_time), _zero_points(points.telescope)])

    # The detections give the light curve, and each of their filters its magnitude.
    seen, faint = np.flatnonzero(~is_faint), np.flatnonzero(is_faint)
    detected, own = np.unique(band[seen], return_inverse=True)
    count, error, is_bare = len(detected), points.mag_err[seen], np.isnan(mag[seen])
    offsets, is_unstated = np.eye(count)[own], np.isnan(error)
    error = np.where(is_unstated, np.where(is_bare, _BARE_ERROR, _USUAL_ERROR), error)
    if is_bare.any():
        others = mag[seen[~is_bare]]
        mag[seen[is_bare]] = np.median(others) + _BARE_COLOUR if len(others) else _BARE_MAG
    design, variance = np.hstack([offsets, basis[seen]]), error**2 + POINT_SCATTER**2
    best, covariance, miss = _fit(design, mag[seen], variance, count, 1 if keeps_all else _REFITS)

    # Each band is a combination of the coefficients. A faint point moves against the light curve.
    of_faint = np.hstack([np.zeros((len(faint), count)), -basis[faint]])
    combinations = np.vstack([np.eye(count, len(best)), of_faint])
    mags = combinations @ best + np.append(np.zeros(count), mag[faint])
    against = combinations - (np.arange(len(best)) < count) / max(count, 1)
    errors = np.sqrt(((against @ covariance) * against).sum(axis=1))

    real = len(faint) - probes
    kept, is_contradicted = np.arange(0), np.zeros(count, bool)
    if real:
        # Circulars repeat and stack the same exposures, so a band keeps only its most telling one.
        generic = np.unique([band_of(each) for each in passbands], return_inverse=True)[1]
        depth, of_band = (mags - errors)[count : count + real], generic[band[faint[:real]]]
        deepest = _most_telling(of_band, depth, log_time[faint[:real]])
        is_rival = of_band[deepest, None] == generic[detected]
        is_contradicted = (is_rival & (depth[deepest, None] > mags[:count] + _CONTRADICTS)).any(0)
        kept = np.argsort(-depth)[:MAX_FILTERS] if keeps_all else deepest[~is_rival.any(axis=1)]
    kept = np.append(kept, np.arange(real, len(faint)))
    chosen, alone = np.append(np.arange(count), count + kept), faint[kept]

    def of_bands(values: Floats) -> Floats:
        return np.concatenate([(offsets / offsets.sum(axis=0)).T @ values[seen], values[alone]])

    names = [passbands[index] for index in np.append(detected, band[alone])]
    traits = np.zeros((len(names), DOUBTFUL + 1))
    traits[:, :SIMULTANEOUS] = of_bands(points.source[:, None] == np.array(SOURCES, object))
    traits[:, UNFILTERED] = [name in _UNFILTERED for name in names]
    traits[:count, SIMULTANEOUS] = _simultaneous(own, log_time[seen], count)
    traits[:count, UNSTATED] = ~is_unstated @ offsets == 0
    traits[:count, DOUBTFUL] = is_contradicted | (((error < _MARGINAL) | is_bare) @ offsets == 0)

    place, is_stray = np.full(len(given), UNUSED), np.zeros(len(given), bool)
    place[rows[seen]], place[rows[alone]] = own, count + np.arange(len(alone))
    is_stray[rows[seen]], off_curve = abs(miss) > _STRAY, np.zeros(len(given))
    off_curve[rows[seen]] = miss * np.sqrt(variance)
    times = log_time[seen if count else alone]
    times = times[~np.isnan(times)]
    when = times.mean(keepdims=True) if len(times) else np.array([np.nan])
    shape, dust = np.zeros(len(best)), of_bands(dust_error)
    shape[count : count + len(_KNOTS) + 1] = _basis(when)[0]
    combinations = np.vstack([combinations[chosen], -shape])
    covariance = combinations @ covariance @ combinations.T
    misfit = (_TAILS + 1) * np.log1p(miss**2 / _TAILS).sum() + best[count:] @ best[count:]
    sigmas = np.where(points.is_limit[alone], 0, points.flux[alone] / sigma[alone])
    return Bands(
        passbands=names,
        templates=[templates.of(name) for name in names],
        detections=count,
        mag=mags[chosen],
        sigmas=np.append(np.zeros(count), sigmas),
        covariance=covariance[:-1, :-1] + np.outer(dust, dust),
        error=errors[chosen] if count else np.zeros(len(kept)),
        traits=traits,
        log_time=float(when[0]),
        fading=float(typical_decay(when)[0] + shape @ best),
        fading_covariance=covariance[-1],
        log_weight=float(log_prior - misfit / 2),
        points=given,
        band=place,
        off_curve=off_curve,
        is_stray=is_stray,
    )
