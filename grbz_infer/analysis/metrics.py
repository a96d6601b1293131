"""How well redshift distributions describe measured redshifts.

Training uses this on cross-validation folds, and `grbz-infer validate` on a user's bursts.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.inference.distribution import Distribution

HIGH_Z = 4.0
PIT_BINS = 10
BOOTSTRAP_SAMPLES = 400
_LEAST_DENSITY = 1e-12  # beyond a wrong limit it is zero
LEVELS = (np.arange(200) + 0.5) / 200
"""The probabilities at whose quantiles the CRPS is integrated."""


class Outcomes(NamedTuple):
    """What each prediction scored. Arrays are (rows,), or (repeats, rows) in cross-validation."""

    z: Floats
    z_est: Floats
    p_z_gt_4: Floats
    pit: Floats
    crps: Floats
    prior_crps: Floats
    log_score: Floats
    prior_log_score: Floats

    def take(self, rows: Mask | Indices) -> "Outcomes":
        """Some of the rows."""
        return Outcomes(*(values[..., rows] for values in self))

    @staticmethod
    def stack(repeats: Sequence["Outcomes"]) -> "Outcomes":
        """Several repeats on the same rows."""
        return Outcomes(*(np.stack(values) for values in zip(*repeats, strict=True)))


def crps(quantiles: Floats, z: Floats) -> Floats:
    """The continuous ranked probability score, as twice the mean pinball loss over `LEVELS`."""
    miss = z[:, None] - quantiles
    score: Floats = 2 * np.mean(miss * (LEVELS - (miss < 0)), axis=1)
    return score


def judge(predicted: Distribution, z: Floats, prior: Distribution, prior_z: Floats) -> Outcomes:
    """Score predictions beside their prior: `prior_z` are the redshifts that it was fitted to."""
    return judge_beside(predicted, z, np.quantile(prior_z, LEVELS), prior.pdf(z))


def judge_beside(
    predicted: Distribution, z: Floats, prior_quantiles: Floats, prior_density: Floats
) -> Outcomes:
    """The same, given the prior's quantiles at `LEVELS` and its density at each z."""
    at_truth = z[:, None]
    return Outcomes(
        z=z,
        z_est=predicted.median(),
        p_z_gt_4=predicted.sf(HIGH_Z),
        pit=predicted.cdf(at_truth)[:, 0],
        crps=crps(predicted.ppf(LEVELS), z),
        prior_crps=crps(prior_quantiles, z),
        log_score=np.log(np.maximum(predicted.pdf(at_truth)[:, 0], _LEAST_DENSITY)),
        prior_log_score=np.log(prior_density),
    )


def burst_weights(bursts: Indices, samples: int = BOOTSTRAP_SAMPLES) -> Floats:
    """Row weights that count each burst once: the sample itself, then bootstrap resamples of it."""
    _, burst, rows_of = np.unique(bursts, return_inverse=True, return_counts=True)
    count = len(rows_of)
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), samples)
    weights: Floats = np.vstack([np.ones(count), drawn])[:, burst] / rows_of[burst] / count
    return weights


def correlation(x: Floats, y: Floats, weights: Floats) -> Floats:
    """Pearson's r under each row of weights; 0 where either variable is constant."""
    x, y = x - x.mean(), y - y.mean()
    mean_x, mean_y = weights @ x, weights @ y
    spread = (weights @ x**2 - mean_x**2) * (weights @ y**2 - mean_y**2)
    covariance = weights @ (x * y) - mean_x * mean_y
    return np.where(spread > 1e-20, covariance / np.sqrt(np.maximum(spread, 1e-20)), 0.0)


def _medians(values: Floats, weights: Floats) -> Floats:
    values = np.broadcast_to(values, weights.shape)
    order = np.argsort(values, axis=1)
    below = np.cumsum(np.take_along_axis(weights, order, axis=1), axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    middles = np.stack([np.argmax(below >= 0.5 + nudge, axis=1) for nudge in (-1e-9, 1e-9)], axis=1)
    medians: Floats = np.take_along_axis(ordered, middles, axis=1).mean(axis=1)
    return medians


def high_z_found(rank: Floats, z: Floats, weights: Floats, effort: float = 0.2) -> Floats:
    """The share of z > 4 bursts among the given share of all that rank highest."""
    order = np.argsort(-rank, kind="stable")
    ranked, is_high = weights[:, order], z[order] > HIGH_Z
    followed = np.clip(effort - (np.cumsum(ranked, axis=1) - ranked), 0, ranked)
    high = ranked @ is_high
    return np.asarray(followed @ is_high / np.where(high > 0, high, np.nan))


def _figures(one: Outcomes, weights: Floats) -> dict[str, Floats]:
    miss = one.z_est - one.z
    relative = miss / (1 + one.z)
    bias = _medians(relative, weights)
    variance = weights @ one.z**2 - (weights @ one.z) ** 2
    pit_bin = np.minimum((one.pit * PIT_BINS).astype(int), PIT_BINS - 1)
    return {
        "r": correlation(np.log1p(one.z_est), np.log1p(one.z), weights),
        "r2": 1 - weights @ miss**2 / np.where(variance > 1e-12, variance, np.nan),
        "mae": weights @ np.abs(miss),
        "rmse": np.sqrt(weights @ miss**2),
        "bias": bias,
        "nmad": 1.4826 * _medians(np.abs(relative - bias[:, None]), weights),
        "crps": weights @ one.crps,
        "crps_skill": 1 - (weights @ one.crps) / (weights @ one.prior_crps),
        "log_score": weights @ one.log_score,
        "log_score_gain": weights @ (one.log_score - one.prior_log_score),
        "coverage68": weights @ (np.abs(one.pit - 0.5) <= 0.34),
        "coverage90": weights @ (np.abs(one.pit - 0.5) <= 0.45),
        "high_z_in_top_fifth": high_z_found(one.p_z_gt_4, one.z, weights),
        "pit": weights @ (pit_bin[:, None] == np.arange(PIT_BINS)),
    }


def resampled_figures(outcomes: Outcomes, bursts: Indices) -> dict[str, Floats]:
    """Each figure, averaged over the repeats, under each row of `burst_weights`.

    The resamples depend only on `bursts`, so two methods' figures subtract to paired differences.
    """
    weights = burst_weights(bursts)
    repeats = zip(*(np.atleast_2d(values) for values in outcomes), strict=True)
    figures = [_figures(Outcomes(*repeat), weights) for repeat in repeats]
    return {name: np.mean([each[name] for each in figures], axis=0) for name in figures[0]}


def summarise(outcomes: Outcomes, bursts: Indices) -> dict[str, Any]:
    """The number of bursts, and each figure with its bootstrap error as `<figure>_err`."""

    def plain(value: Floats) -> Any:
        return None if np.isnan(value).any() else np.round(value, 4).tolist()

    summary: dict[str, Any] = {"n": len(np.unique(bursts))}
    summary["n_high_z"] = len(np.unique(bursts[np.atleast_2d(outcomes.z)[0] > HIGH_Z]))
    for name, values in resampled_figures(outcomes, bursts).items():
        error = np.ma.filled(np.ma.masked_invalid(values[1:]).std(axis=0), np.nan)
        summary[name], summary[f"{name}_err"] = plain(values[0]), plain(error)
    return summary
