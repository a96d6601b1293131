"""What a model's few hundred labels leave unknown, and redshift draws that take it in.

A model that the labels allow just as well is the fitted one with every p(z) multiplied by

    exp(shape(z) + sum over inputs of input x (a x slope(z) + b x curvature(z)))

The first term changes the prior's shape, and the others the trend and the width. The labels give
these coefficients a normal posterior (Laplace's approximation). As a factor, it applies alike
before or after photometry and limits, and so to every form of p(z).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats
from grbz_infer.bursts.fields import FIELDS
from grbz_infer.inference.distribution import Distribution

# These arrays give the numbers in a manifest their meaning: changing one needs a new format.
_EDGES = np.concatenate([[-6, -5], np.linspace(-4, 4, 21), [5, 6]])
"""Of the cells in which the factor is constant, in the prior's log-odds."""
_CENTRES = np.concatenate([[-6.5], (_EDGES[1:] + _EDGES[:-1]) / 2, [6.5]])
_KNOTS = np.array([-5.5, -3.8, -2.6, -1.6, -0.8, 0, 0.8, 1.6, 2.6, 3.8, 5.5])
_SHAPES = np.array([np.interp(_CENTRES, _KNOTS, row) for row in np.eye(len(_KNOTS))])
_RANK = np.tanh(_CENTRES / 2)
_TRENDS = np.array([3**0.5 * _RANK, 5**0.5 * (3 * _RANK**2 - 1) / 2])
"""Slope and curvature: Legendre polynomials, with unit variance under the prior."""
_FARTHEST = 3.5  # standard deviations

# What is believed before the labels: a smooth change of shape, and small changes of trend.
_SHAPE_SPREAD, _SHAPE_LENGTH, _TREND_SPREADS = 0.6, 4.0, (0.2, 0.06)
_NEWTON_STEPS = 8
_RIDGE = 0.05


def _encode(names: Sequence[str], inputs: NDArray[Any]) -> Floats:
    is_log = np.array([FIELDS[name].unit not in ("", "mag") for name in names])
    with np.errstate(all="ignore"):
        encoded = np.where(is_log, np.log(inputs, dtype=np.float64), inputs)
    return np.where(np.isfinite(encoded), encoded, np.nan)


def _cell_edges(prior: Distribution) -> Floats:
    return np.asarray(prior.ppf(1 / (1 + np.exp(-_EDGES))))


def _cumulative(distribution: Distribution, prior: Distribution) -> Floats:
    """(bursts, cells + 1): the probability below each cell, and 1."""
    below = np.maximum.accumulate(distribution.cdf(_cell_edges(prior)), axis=1)
    return np.pad(below, ((0, 0), (1, 1)), constant_values=(0, 1))


@dataclass(frozen=True)
class Standardisation:
    """From a model's inputs to the features that the trend can change with."""

    names: tuple[str, ...]
    centre: Floats
    spread: Floats
    share_given: Floats
    correlation: Floats

    @staticmethod
    def fit(names: Sequence[str], inputs: NDArray[Any]) -> "Standardisation":
        """To the training rows."""
        values = np.ma.masked_invalid(_encode(names, inputs))
        centre, spread = values.mean(axis=0).filled(0), values.std(axis=0).filled(0)
        spread = np.where(spread > 1e-3, spread, 1.0)
        standard = ((values - centre) / spread).filled(0).clip(-_FARTHEST, _FARTHEST)
        products = standard.T @ standard + 1e-9 * np.eye(len(names))
        correlation = products / np.sqrt(np.outer(np.diag(products), np.diag(products)))
        share_given = values.count(axis=0) / len(values)
        arrays = (centre, spread, share_given, correlation)
        return Standardisation(tuple(names), *(array.round(4) for array in arrays))

    def __call__(self, inputs: NDArray[Any]) -> Floats:
        """Each input in standard deviations, then whether those that can be missing are given."""
        standard = (_encode(self.names, inputs) - self.centre) / self.spread
        standard, is_given = standard.clip(-_FARTHEST, _FARTHEST), ~np.isnan(standard)
        # Correlated inputs have coefficients that cancel, so a gap is filled by regression.
        pattern = is_given @ (1 << np.arange(len(self.names)))
        for code in np.unique(pattern):
            rows = np.flatnonzero(pattern == code)
            seen = is_given[rows[0]]
            among_seen = self.correlation[seen][:, seen] + _RIDGE * np.eye(seen.sum())
            slopes = np.linalg.solve(among_seen, self.correlation[seen][:, ~seen])
            standard[np.ix_(rows, ~seen)] = standard[rows][:, seen] @ slopes
        varies = (self.share_given > 0.02) & (self.share_given < 0.98)
        presence = (is_given - self.share_given)[:, varies] * is_given.any(axis=1, keepdims=True)
        return np.hstack([standard, presence])


def _log_factors(coefficients: NDArray[Any], features: NDArray[Any]) -> NDArray[Any]:
    """(cells, bursts), in the precision of the features."""
    shape, trends = np.split(coefficients, [len(_KNOTS)])
    of_features = (_TRENDS.T @ trends.reshape(len(_TRENDS), -1)).astype(features.dtype)
    return np.asarray(of_features @ features.T + (shape @ _SHAPES).astype(features.dtype)[:, None])


def _prior_precision(features: int) -> Floats:
    spreads = np.concatenate([np.zeros(len(_KNOTS)), np.repeat(_TREND_SPREADS, features)])
    covariance = np.diag(spreads**2)
    closeness = np.exp(-abs(_KNOTS[:, None] - _KNOTS) / _SHAPE_LENGTH)
    covariance[: len(_KNOTS), : len(_KNOTS)] = _SHAPE_SPREAD**2 * closeness
    return np.asarray(np.linalg.inv(covariance))


@dataclass(frozen=True)
class Uncertainty:
    """The posterior of the coefficients: `mean + root @ standard normal deviates`."""

    scaling: Standardisation
    mean: Floats
    root: Floats

    @staticmethod
    def fit(
        names: Sequence[str],
        inputs: NDArray[Any],
        distribution: Distribution,
        prior: Distribution,
        weights: Floats,
        z: Floats | None = None,
    ) -> "Uncertainty":
        """From rows of inputs, their p(z), and how many labels each counts as.

        With their redshifts, the mean undoes what the stack's smoothing and shrinkage left of the
        labels' shape and trend: harmless for one burst, that adds up over thousands. Without them,
        the mean is the model as it is.
        """
        scaling = Standardisation.fit(names, inputs)
        features, masses = scaling(inputs), np.diff(_cumulative(distribution, prior))
        shapes = np.broadcast_to(_SHAPES.T, (*masses.shape, len(_KNOTS)))
        terms = np.dstack([shapes, *(trend[:, None] * features[:, None] for trend in _TRENDS)])
        before = _prior_precision(features.shape[1])
        mean = np.zeros(len(before))
        for _ in range(1 if z is None else _NEWTON_STEPS):
            tilted = masses * np.exp(_log_factors(mean, features).T)
            tilted /= tilted.sum(axis=1, keepdims=True)
            centred = terms - np.einsum("bc,bct->bt", tilted, terms)[:, None]
            weighted = np.sqrt(weights[:, None] * tilted)[..., None] * centred
            precision = before + np.tensordot(weighted, weighted, ((0, 1), (0, 1)))
            if z is not None:
                at_label = centred[np.arange(len(z)), np.searchsorted(_cell_edges(prior), z)]
                step = np.linalg.solve(precision, weights @ at_label - before @ mean)
                mean = mean + step / max(1.0, abs(step).max())
        return Uncertainty(scaling, mean, np.linalg.cholesky(np.linalg.inv(precision)))

    def to_dict(self) -> dict[str, Any]:
        """A manifest's `uncertainty`."""
        scaling = {name: v.tolist() for name, v in vars(self.scaling).items() if name != "names"}
        lower = self.root[np.tril_indices(len(self.root))]
        return scaling | {"mean": self.mean.round(4).tolist(), "root": lower.round(4).tolist()}

    @staticmethod
    def from_dict(names: Sequence[str], record: dict[str, Any]) -> "Uncertainty":
        """The inverse of `to_dict`."""
        arrays = {name: np.array(values, np.float64) for name, values in record.items()}
        mean, lower = arrays.pop("mean"), arrays.pop("root")
        root = np.zeros((len(mean), len(mean)))
        root[np.tril_indices(len(mean))] = lower
        return Uncertainty(Standardisation(tuple(names), **arrays), mean, root)

    def draw(
        self,
        inputs: NDArray[Any],
        distribution: Distribution,
        prior: Distribution,
        uniform: Floats,
        seed: int,
    ) -> Floats:
        """Redshifts from (draws, bursts) uniform numbers. Each row has a model of its own.

        Under one seed, different models change their shape alike, as they share many labels.
        """
        below = _cumulative(distribution, prior).T.copy()
        masses = np.diff(below, axis=0).astype(np.float32, order="C")
        features, bursts = self.scaling(inputs).astype(np.float32), np.arange(len(inputs))
        # Models come in opposite pairs, which takes most of the noise out of their average.
        deviates = np.random.default_rng(seed).standard_normal((len(self.mean), len(uniform))).T
        deviates[1::2] = -deviates[:-1:2]
        levels = uniform.copy()
        for level, coefficients in zip(levels, self.mean + deviates @ self.root.T, strict=True):
            total = np.exp(_log_factors(coefficients, features))
            total *= masses
            for below_it, row in pairwise(total):  # several times as fast as cumsum down columns
                row += below_it
            target = level.astype(np.float32) * total[-1]
            cell = (total < target).sum(axis=0, dtype=np.uint8).astype(np.intp)
            at = cell * len(inputs) + bursts
            upper, lower = total.take(at), total.take(at - len(inputs)) * (cell > 0)
            short_by = (upper - target) / np.maximum(upper - lower, 1e-30)
            # Within its cell p(z) keeps its own shape, and so its limits.
            level[:] = below.take(at + len(inputs)) - short_by.clip(0, 1) * masses.take(at)
        return np.asarray(distribution.ppf(levels.T.clip(1e-7, 1 - 1e-7)).T)
