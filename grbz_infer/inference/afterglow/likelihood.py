"""The probability of one epoch's magnitudes and limits, given the redshift.

The brightness and the spectral slope enter linearly, so they are integrated out exactly, with the
calibration errors, as one multivariate Student distribution. The host's dust is summed over a
grid. So is the choice of which filter, if any, is wrong: leaving one out has a closed form.

A limit that is bluer than every detection is the mark of a break, and has no such escape: a floor
under it would outweigh the prior at z = 8. `trust` allows for its being wrong instead.
"""

from collections.abc import Sequence
from math import exp, lgamma, log, pi
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Singles
from grbz_infer.inference.afterglow.breaks import find_breaks
from grbz_infer.inference.afterglow.light_curve import Bands
from grbz_infer.inference.afterglow.parameters import Parameters
from grbz_infer.inference.afterglow.points import Standardised
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.afterglow.templates import SLOPE

_WRONG_RANGE = 8.0  # mag, over which a wrong magnitude may lie
_FOREST_CEILING = 3.0  # mag; beyond it a filter is simply dark, along every sight line
_LOGISTIC = 1.7  # makes the logistic function match the normal distribution's
_NEVER = 1e-9  # odds
_INFRARED = 10_000.0  # angstrom
_FAR = np.float32(35)  # an exponent whose double stays clear of subnormal numbers, which are slow

_SIMULTANEOUS, _UVOT, _IS_INFRARED, _UNSTATED, _WHITE, _DOUBTFUL, _BLUE_LIMIT = range(7)


class Trials(NamedTuple):
    """Bands set against redshifts: one burst at every node, or many bursts each at its own.

    The first axis is the trial, and has length 1 for what all trials share.
    """

    log_1pz: Floats
    excess: Singles
    """(trials, bands, kinds of dust): the magnitude less the template's."""
    per_slope: Floats
    absorbed: Floats
    covariance: Floats
    traits: Floats
    """(trials, bands, traits), as 1 or 0. The first four change a filter's scatter."""


class Terms(NamedTuple):
    """The likelihood's terms, as (trials, 1 + detections, kinds of dust).

    Along the second axis, all detections are right and then each in turn is wrong.
    """

    log_scale: Floats
    """(trials,): the logarithm of the factor that was taken out of `shares`."""
    shares: Singles
    lax_shares: Singles
    """The same without the tightest limit."""

    @property
    def log_likelihood(self) -> Floats:
        """For each trial."""
        return np.asarray(self.log_scale + np.log(self.shares.sum(axis=(1, 2))))

    @property
    def lax_log_likelihood(self) -> Floats:
        """The same without the tightest limit."""
        return np.asarray(self.log_scale + np.log(self.lax_shares.sum(axis=(1, 2))))


def set_trials(points: Standardised, bands: Bands, nodes: Floats) -> Trials:
    """One burst at every node."""
    templates = [points.templates[index] for index in bands.band]
    names = [str(points.passbands[index]) for index in bands.band]
    wavelength = np.array([each.wavelength for each in templates])
    is_white = np.array([name == "uvot_white" for name in names])
    is_blue, mag, _ = find_breaks(points, bands)
    traits = np.zeros((1, len(names), _BLUE_LIMIT + 1))
    traits[..., _SIMULTANEOUS], traits[..., _UNSTATED] = bands.is_simultaneous, bands.is_unstated
    traits[..., _UVOT] = [name.startswith("uvot") for name in names]
    traits[..., _IS_INFRARED], traits[..., _WHITE] = wavelength > _INFRARED, is_white
    traits[..., _DOUBTFUL], traits[..., _BLUE_LIMIT] = bands.is_doubtful, is_blue
    mags = np.array([each.mags for each in templates]).swapaxes(0, 1)
    return Trials(
        nodes,
        np.subtract(mag.astype(np.float32)[:, None], mags, order="C"),
        np.array([each.per_slope for each in templates]).T,
        np.array([each.absorbed for each in templates]).T,
        bands.covariance[None],
        traits,
    )


def log_dust_prior(tables: Tables, fitted: Parameters) -> Singles:
    """For each kind of dust. It is the same at every redshift, so redder never means nearer."""
    thick = 1 / (1 + exp(-fitted.thick_odds))
    means = np.exp([[fitted.log_thin_av], [fitted.log_thick_av]])
    low, high = tables.dust_range
    amounts = np.array([1 - thick, thick]) @ (np.exp(-low / means) - np.exp(-high / means))
    laws = np.exp([0, fitted.lmc_odds, fitted.milky_way_odds])
    return np.asarray(np.log(amounts * (laws / laws.sum())[tables.dust_law]), np.float32)


def expected_brightness(log_1pz: Floats, fitted: Parameters) -> Floats:
    """The mean of the luminosity prior, as a magnitude."""
    return np.asarray(fitted.brightness + fitted.dimming * np.log((np.exp(log_1pz) - 0.9) / 2.1))


def predict(trials: Trials, detections: int, fitted: Parameters) -> tuple[Singles, Floats]:
    """The bands' misses from the prior's mean, for each kind of dust, and their covariance."""
    count = trials.excess.shape[1]
    is_limit = np.arange(count) >= detections
    forest = _FOREST_CEILING * np.tanh(trials.absorbed / _FOREST_CEILING)
    mean = expected_brightness(trials.log_1pz, fitted)[:, None] + fitted.forest_excess * forest
    mean += (fitted.slope - SLOPE) * trials.per_slope
    mean += fitted.white_offset * trials.traits[..., _WHITE] + fitted.limit_offset * is_limit

    kinds = (
        fitted.scatter_simultaneous,
        fitted.scatter_uvot,
        fitted.scatter_infrared,
        fitted.scatter_unstated,
    )
    log_scatter = fitted.log_scatter + trials.traits[..., :_WHITE] @ kinds
    variance = np.exp(2 * np.where(is_limit, fitted.log_limit_scatter, log_scatter))
    variance = variance + (exp(fitted.log_forest_scatter) * forest) ** 2
    tilt = exp(fitted.log_slope_spread) * trials.per_slope
    covariance = tilt[:, :, None] * tilt[:, None, :]
    covariance += trials.covariance + exp(2 * fitted.log_brightness_spread)
    covariance[:, range(count), range(count)] += variance
    return trials.excess - mean.astype(np.float32)[..., None], covariance


def _singles(values: Floats) -> Singles:
    """With an axis for the dust, in the precision that the large arrays have."""
    return values.astype(np.float32)[..., None]


def _after_none(each: NDArray[Any]) -> NDArray[Any]:
    """With a 0 in front along the second axis, for the case that no detection is wrong."""
    return np.concatenate([np.zeros((len(each), 1, *each.shape[2:]), each.dtype), each], axis=1)


def evaluate(trials: Trials, detections: int, log_dust: Singles, fitted: Parameters) -> Terms:
    """The likelihood of each trial, term by term."""
    miss, covariance = predict(trials, detections, fitted)
    seen, unseen = slice(detections), slice(detections, None)
    precision = np.linalg.inv(covariance[:, seen, seen])
    alone = _after_none(1 / precision.diagonal(axis1=1, axis2=2))
    pull = precision.astype(np.float32) @ miss[:, seen]
    squares = np.einsum("tbd,tbd->td", pull, miss[:, seen])[:, None]
    pull = _after_none(pull)
    # What leaving a detection out changes: its miss from what the others predict.
    released = pull * _singles(alone)
    tails = exp(fitted.log_tails)
    stretch = 1 + np.maximum(squares - pull * released, 0) * np.float32(1 / tails)

    counts = [detections] + [detections - 1] * detections
    is_doubtful = trials.traits[:, seen, _DOUBTFUL]
    odds = np.exp(fitted.wrong_odds + fitted.wrong_odds_doubtful * is_doubtful)
    if detections == 1:  # to drop a sure, sole detection would be a floor too
        odds = np.where(is_doubtful, odds, _NEVER)
    constant = (
        _student_constants(counts, tails)
        - 0.5 * np.linalg.slogdet(covariance[:, seen, seen])[1][:, None]
        + _after_none(np.log(odds / _WRONG_RANGE) + 0.5 * np.log(alone[:, 1:]))
        - np.log1p(odds.sum(axis=1, keepdims=True))
    )
    freedom = tails + np.array(counts)
    terms = _singles(constant) - _singles(freedom / 2) * np.log(stretch) + log_dust
    log_scale = terms.max(axis=(1, 2))
    shares = np.exp(np.maximum(terms - log_scale[:, None, None], -_FAR))
    if detections == miss.shape[1]:
        return Terms(log_scale.astype(np.float64), shares, shares)

    gain = covariance[:, unseen, seen] @ precision
    left = covariance.diagonal(axis1=1, axis2=2)[:, unseen]
    left = left - (gain * covariance[:, unseen, seen]).sum(axis=2)
    violation = miss[:, unseen] - gain.astype(np.float32) @ miss[:, seen]
    gain = _after_none(gain.swapaxes(1, 2))
    sharpness = _LOGISTIC * np.sqrt(
        freedom[:, None] / tails / (left[:, None] + gain**2 * alone[..., None])
    )
    # The limits rise and fall together with the brightness, so the tightest speaks for them all.
    worst = np.full(shares.shape, -np.inf, np.float32)
    second, worst_blue = worst.copy(), worst.copy()
    unless_blue = _singles(np.where(trials.traits[:, unseen, _BLUE_LIMIT], 0, -np.inf))
    for limit in range(violation.shape[1]):
        each = violation[:, None, limit] + _singles(gain[..., limit]) * released
        each *= _singles(sharpness[..., limit])
        np.maximum(second, np.minimum(worst, each), out=second)
        np.maximum(worst, each, out=worst)
        np.maximum(worst_blue, each + unless_blue[:, None, limit], out=worst_blue)
    loosen = 1 / np.sqrt(stretch)

    def within(tightest: Singles) -> Singles:
        return np.asarray(shares / (1 + np.exp(np.clip(tightest * loosen, -_FAR, _FAR))))

    wrong = 1 / (1 + exp(-fitted.wrong_limit_odds))
    strict = (1 - wrong) * within(worst) + wrong * within(np.maximum(second, worst_blue))
    return Terms(log_scale.astype(np.float64), strict, within(second))


def _student_constants(counts: Sequence[int], tails: float) -> Floats:
    return np.array(
        [lgamma((tails + n) / 2) - lgamma(tails / 2) - n / 2 * log(tails * pi) for n in counts]
    )
