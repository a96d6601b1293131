"""The probability of one epoch's photometry, given z: the formula of docs/method/afterglow.md.

The brightness and the spectral slope enter the magnitudes linearly, so they are integrated out
exactly, with the errors, as one multivariate Student distribution. The host's dust is summed over a
grid. So is the choice of which filter, if any, is wrong: leaving one out has a closed form.
"""

from math import exp, log, pi
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices, Singles
from grbz_infer.inference.afterglow.faint import log_faint
from grbz_infer.inference.afterglow.light_curve import (
    DOUBTFUL,
    SIMULTANEOUS,
    UNFILTERED,
    UNSTATED,
    Bands,
)
from grbz_infer.inference.afterglow.parameters import Parameters
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.afterglow.templates import SLOPE

WRONG_RANGE = 8.0
"""The magnitudes over which a wrong detection may lie."""

_FOREST_CEILING = 3.0  # mag; beyond it a filter is simply dark, along every sight line
_FAR = np.float32(60)  # an exponent that stays clear of subnormal numbers, which are slow


class Trials(NamedTuple):
    """Bands set against redshifts: one burst at every node, or many bursts each at its own.

    The first axis is the trial, and has length 1 for what all trials share. The second is the band.
    """

    log_1pz: Floats
    excess: Singles
    """(trials, bands, kinds of dust): the magnitude less the template's."""
    per_slope: Floats
    absorbed: Floats
    covariance: Floats
    traits: Floats
    sigmas: Floats

    def take(self, rows: Indices) -> "Trials":
        """Some of one burst's trials."""
        own = ("log_1pz", "excess", "per_slope", "absorbed")
        return self._replace(**{name: getattr(self, name)[rows] for name in own})


class Terms(NamedTuple):
    """The terms of the likelihood's sum."""

    log_scale: Floats
    """(trials,): the logarithm of the factor that was taken out of `shares`."""
    shares: Singles
    """(trials, 1 + bands, kinds of dust). All bands are right, and then each in turn is wrong."""

    @property
    def log_likelihood(self) -> Floats:
        """For each trial."""
        return np.asarray(self.log_scale + np.log(np.einsum("tbd->t", self.shares)))


def set_trials(bands: Bands, nodes: Floats) -> Trials:
    """One burst at every node."""
    mags = np.array([each.mags for each in bands.templates]).swapaxes(0, 1)
    return Trials(
        nodes,
        np.subtract(bands.mag.astype(np.float32)[:, None], mags, order="C"),
        np.array([each.per_slope for each in bands.templates]).T,
        np.array([each.absorbed for each in bands.templates]).T,
        bands.covariance[None],
        bands.traits[None],
        bands.sigmas[None],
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


def added_variance(trials: Trials, fitted: Parameters) -> Floats:
    """(trials, bands): that of the floor, and of the other errors that points do not state."""
    traits, forest = trials.traits, _FOREST_CEILING * np.tanh(trials.absorbed / _FOREST_CEILING)
    floor = traits[..., :SIMULTANEOUS] @ np.exp(fitted.by_source("log_floor"))
    shared = (floor * np.exp(fitted.log_simultaneous * traits[..., SIMULTANEOUS])) ** 2
    shared += exp(2 * fitted.log_unstated_error) * traits[..., UNSTATED]
    shared += exp(2 * fitted.log_unfiltered_error) * traits[..., UNFILTERED]
    return np.asarray(shared + exp(2 * fitted.log_forest_error) * forest**2)


def predict(trials: Trials, fitted: Parameters) -> tuple[Singles, Floats]:
    """The bands' misses from the prior's mean, for each kind of dust, and their covariance."""
    mean = expected_brightness(trials.log_1pz, fitted)[:, None]
    mean = mean + (fitted.slope - SLOPE) * trials.per_slope
    tilt, bands = fitted.slope_spread * trials.per_slope, range(mean.shape[1])
    covariance = tilt[:, :, None] * tilt[:, None, :]
    covariance += trials.covariance + exp(2 * fitted.log_brightness_spread)
    covariance[:, bands, bands] += added_variance(trials, fitted)
    return trials.excess - _singles(mean), covariance


def odds_wrong(traits: Floats, detections: int, fitted: Parameters) -> Floats:
    """(trials, bands): the prior odds that each band is wrong."""
    sources = traits[..., :SIMULTANEOUS]
    seen = sources[:, :detections] @ np.exp(fitted.by_source("wrong"))
    seen *= np.exp(fitted.doubtful_odds * traits[:, :detections, DOUBTFUL])
    faint = sources[:, detections:] @ np.exp(fitted.by_source("wrong_limit"))
    return np.hstack([seen, faint]) + 1e-30


def degrees_of_freedom(traits: Floats, detections: int, fitted: Parameters) -> Floats:
    """(trials,): of the detections' Student distribution. The fewer, the heavier its tails."""
    sources = traits[:, :detections, :SIMULTANEOUS].sum(axis=1) / max(detections, 1)
    return np.asarray(np.exp(sources @ fitted.by_source("log_tails")))


def _log_gamma(x: Floats) -> Floats:
    """Stirling's series, from further up so that it is good to 1e-6 for any positive x."""
    y = x + 3
    series = (y - 0.5) * np.log(y) - y + log(2 * pi) / 2 + (1 - 1 / (30 * y**2)) / (12 * y)
    return np.asarray(series - np.log(x * (x + 1) * (x + 2)))


def _singles(values: Floats) -> Singles:
    """With an axis for the dust, in the precision that the large arrays have."""
    return values.astype(np.float32)[..., None]


def evaluate(
    trials: Trials,
    detections: int,
    log_dust: Singles,
    fitted: Parameters,
    *,
    allows_wrong: bool = True,
) -> Terms:
    """The likelihood of each trial, term by term. `log_dust` may have a row for each."""
    miss, covariance = predict(trials, fitted)
    count, seen, faint = miss.shape[1], slice(detections), slice(detections, None)
    suspects = detections * allows_wrong
    tails = degrees_of_freedom(trials.traits, detections, fitted)[:, None]
    precision = np.linalg.inv(covariance[:, seen, seen])
    pull = precision.astype(np.float32) @ miss[:, seen]

    # Along the second axis, all detections are right and then each is left out. That takes from
    # chi-square its miss from what the others predict, which has the variance `alone`.
    alone = 1 / precision.diagonal(axis1=1, axis2=2)[:, :suspects]
    stretch = np.empty((len(miss), 1 + suspects, miss.shape[2]), np.float32)  # 1 + chi^2 / tails
    stretch[:, 0] = 1 + np.einsum("tbd,tbd->td", pull, miss[:, seen]) / tails.astype(np.float32)
    np.square(pull[:, :suspects], out=stretch[:, 1:])
    stretch[:, 1:] *= _singles(-alone / tails)
    stretch[:, 1:] += stretch[:, :1].copy()
    np.maximum(stretch, 1, out=stretch)

    kept = detections - (np.arange(1 + suspects) > 0)
    gammas = _log_gamma((tails + np.append(kept, 0)) / 2)
    constant = gammas[:, :-1] - gammas[:, -1:] - kept * np.log(pi * tails) / 2
    constant = constant - np.linalg.slogdet(covariance[:, seen, seen])[1][:, None] / 2
    constant[:, 1:] += np.log(alone / WRONG_RANGE**2) / 2
    if allows_wrong:
        log_odds = np.log(odds := odds_wrong(trials.traits, detections, fitted))
        constant -= np.log1p(odds.sum(axis=1, keepdims=True))
        constant[:, 1:] += log_odds[:, seen]
    terms = np.log(stretch)
    terms *= _singles(-(tails + kept) / 2)
    terms += _singles(constant)
    terms += log_dust[..., None, :]

    if count > detections:
        # The model's flux in each faint filter, given the detections.
        gain = covariance[:, faint, seen] @ precision
        left = covariance.diagonal(axis1=1, axis2=2)[:, faint]
        left = (left - (gain * covariance[:, faint, seen]).sum(axis=2))[:, None].astype(np.float32)
        depth = miss[:, faint] - gain.astype(np.float32) @ miss[:, seen]
        sigmas = trials.sigmas[:, None, faint].astype(np.float32)
        stretch *= _singles(tails / (tails + kept))
        counts = 1 - np.eye(1 + (count - detections) * allows_wrong, count - detections, -1, "f")
        given_all = terms[:, :1] + log_faint(depth, left, stretch[:, :1], sigmas, counts)
        terms[:, 0] = given_all[:, 0]
        if allows_wrong:
            given_all[:, 1:] += _singles(log_odds[:, faint])
            given_all[:, 1:] -= np.maximum(depth, 0) * np.float32(1 / fitted.wrong_limit_reach)
        if suspects:
            gain = gain.swapaxes(1, 2).astype(np.float32)
            depth = depth[:, None] + gain[..., None] * (pull * _singles(alone))[:, :, None]
            left = (left + gain**2 * _singles(alone))[:, :, None]
            terms[:, 1:] += log_faint(depth, left, stretch[:, 1:, None], sigmas[:, None])[:, :, 0]
        if allows_wrong:
            terms = np.hstack([terms, given_all[:, 1:]])

    log_scale = terms.reshape(len(terms), -1).max(axis=1)
    terms -= log_scale[:, None, None]
    np.exp(np.maximum(terms, -_FAR, out=terms), out=terms)
    return Terms(log_scale.astype(np.float64), terms)
