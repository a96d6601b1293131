"""The three fits: the likelihood's parameters, the X-ray column's, and the tempering.

The first two make the measurements probable at the measured redshifts, which keeps them physical.
The last makes the redshifts probable, given the photometry.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import logsumexp

from grbz_infer.arrays import Floats
from grbz_infer.bursts.photometry import SOURCES
from grbz_infer.inference.afterglow.absorption import LOG_COLUMNS, Absorption, by_median
from grbz_infer.inference.afterglow.parameters import Parameters, for_each_source
from grbz_infer.inference.afterglow.tempering import Tempering, power_and_doubt
from train.afterglow.batches import Batches

OF_BRIGHTNESS = ("brightness", "dimming", "log_brightness_spread")
OF_DETECTIONS = (
    *OF_BRIGHTNESS,
    *(field for name in ("log_floor", "log_tails", "wrong") for field in for_each_source(name)),
    *("log_simultaneous", "log_unstated_error", "log_unfiltered_error", "log_forest_error"),
    "doubtful_odds",
)
"""The slope and the dust are not among them: bursts with a redshift are the less dusty ones."""

_OF_LIMITS = for_each_source("wrong_limit")
"""The first fit cannot learn these: a limit that is always wrong explains anything."""
_NUDGE = 0.03
_STEPS = 8
_SETTLED = 2.0  # the gain in log-probability below which a fit ends


def _maximise(
    score: Callable[[Floats], Floats], weights: Floats, start: Floats, settled: float = 0.01
) -> Floats:
    """Maximum a posteriori, by the method of Berndt, Hall, Hall & Hausman (1974).

    It takes the curvature from the scatter of the cases' gradients, and so needs few steps. Each
    number has a Gaussian prior of unit spread about `start`.
    """

    def at(shift: Floats) -> tuple[float, Floats, Floats]:
        each = score(start + shift)
        return float(weights @ each - shift @ shift / 2), each, shift

    axes = np.eye(len(start))
    best, here, shift = at(np.zeros(len(start)))
    for _ in range(_STEPS):
        slopes = np.array([at(shift + _NUDGE * axis)[1] - here for axis in axes]) / _NUDGE
        step = np.linalg.solve((slopes * weights) @ slopes.T + axes, slopes @ weights - shift)
        tried = [(best, here, shift), *(at(shift + k * step) for k in (0.5, 1, 1.8))]
        before, (best, here, shift) = best, max(tried, key=lambda each: each[0])
        if best - before < settled:
            break
    return np.round(start + shift, 4)


def fit_parameters(
    batches: Batches, weights: Floats, start: Parameters, free: Sequence[str]
) -> Parameters:
    """Those that are `free`. `batches` has each case at its measured redshift."""

    def of(numbers: Floats) -> Parameters:
        return start._replace(**dict(zip(free, numbers.tolist(), strict=True)))

    def score(numbers: Floats) -> Floats:
        return batches.log_likelihoods(of(numbers))[:, 0]

    return of(_maximise(score, weights, np.array([getattr(start, n) for n in free]), _SETTLED))


def fit_absorption(columns: Floats, log_1pz: Floats, av: Floats, log_dust: Floats) -> Absorption:
    """`columns` is (bursts, 2), and `log_dust` each burst's chances of each A_V, up to a factor."""
    log_dust = log_dust - logsumexp(log_dust, axis=1, keepdims=True)

    def of(numbers: Floats) -> Absorption:
        return Absorption(*np.append(numbers[:-1], np.exp(numbers[-1]).round(4)).tolist())

    def score(numbers: Floats) -> Floats:
        fitted = of(numbers)
        tables = by_median(columns[:, 0], columns[:, 1], fitted)
        each = zip(fitted.log_medians(log_1pz, av), tables, strict=True)
        logs = np.reshape([np.interp(at, LOG_COLUMNS, table) for at, table in each], log_dust.shape)
        return np.asarray(logsumexp(logs + log_dust, axis=1))

    start = Absorption()
    return of(_maximise(score, np.ones(len(columns)), np.append(start[:-1], np.log(start.per_av))))


def fit_tempering(
    parts: Floats, before: Floats, quality: Floats, weights: Floats, fitted: Parameters
) -> tuple[Parameters, Tempering]:
    """The tempering, and the odds of a wrong limit.

    `parts` is `Batches.by_wrong_limit` on an even grid in ln(1+z), which starts at the measured
    redshift and wraps round. `before` is the p(z) there.
    """
    parts = np.exp(np.maximum(parts - parts.max(axis=(1, 2), keepdims=True), -200))
    before, odds = before / before.sum(axis=1, keepdims=True), fitted.by_source("wrong_limit")
    start = Tempering()

    def of(numbers: Floats) -> Tempering:
        every = np.append(start.power[0], numbers[len(SOURCES) :])
        return Tempering(*map(tuple, every.reshape(2, -1).tolist()))

    def score(numbers: Floats) -> Floats:
        power, doubt = power_and_doubt(quality, of(numbers))
        tempered = (parts @ np.exp(np.append(0, numbers[: len(SOURCES)] - odds))) ** power
        gain = tempered[:, :1] / (before * tempered).sum(axis=1, keepdims=True)
        return np.asarray(np.log((1 - doubt) * gain + doubt)[:, 0])

    best = _maximise(score, weights, np.concatenate([odds, start.power[1:], start.doubt]))
    return fitted._replace(**dict(zip(_OF_LIMITS, best.tolist(), strict=False))), of(best)
