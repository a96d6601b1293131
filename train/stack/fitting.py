"""The stack: networks, then a random forest fitted on their out-of-fold outputs, then p(z).

The target is a burst's log-odds t in the base distribution. A straight line through the networks'
mean carries the trend; one forest learns what is left of the location, and another the width.
Every step is monotonic, so the location moves one way with each input, and down with brightness.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge

from grbz_infer.arrays import Floats, Indices, Mask, Singles
from grbz_infer.bursts.fields import BRIGHTNESS
from grbz_infer.inference.closed_form import MAX_LOG_ODDS, Base, ClosedForm
from grbz_infer.inference.distribution import Distribution
from grbz_infer.inference.model import PARAMETERS, QUANTILES, THRESHOLDS
from train.stack.base_distribution import KNOTS, fit_base
from train.stack.dataset import Dataset
from train.stack.extrapolation import Extrapolation
from train.stack.networks import (
    SPREAD_OF_LOGISTIC,
    Layers,
    Recipe,
    forward,
    initial_layers,
    side_by_side,
    train_networks,
)
from train.stack.transforms import Scaling, in_double

MEAN_MISS_OF_LOGISTIC = 2 * np.log(2)
"""E|x| of the standard logistic distribution."""
CONTEXT = ("trend", "widening", "excess")
_AMPLE_BURSTS = 350  # with fewer, more of what a forest finds is noise, and shows as steps in p(z)


@dataclass
class Stack:
    """A fitted stack. `front`, the forests and `head` are what is exported, in that order."""

    scaling: Scaling
    layers: Layers
    trend: tuple[float, float]
    """The slope and intercept of t against the networks' mean."""
    trend_range: tuple[float, float]
    extrapolation: Extrapolation
    forests: list[RandomForestRegressor]
    base: Base

    def front(self, inputs: Any) -> tuple[Any, ...]:
        """The forests' features, and then the `CONTEXT` that `head` needs, each as one row.

        For one burst, onnxruntime's time goes by the number of operations, so they are kept few.
        """
        features, number_given, beyond = self.scaling(inputs)
        outputs = side_by_side(self.layers, features)
        members, (slope, intercept) = len(self.layers[0]), self.trend
        shares = np.full((members, 1), slope / members, np.float32)
        trend = tf.reshape(tf.matmul(outputs, shares), [1, -1]) + intercept
        shift, widening, excess = self.extrapolation(beyond)
        trend = tf.clip_by_value(trend, *self.trend_range) + shift
        return tf.concat([outputs, number_given], 1), trend, widening, excess

    def head(
        self, correction: Any, mean_miss: Any, trend: Any, widening: Any, excess: Any
    ) -> tuple[Any, Any]:
        """The graph's `estimates` and `parameters`, from the two forests' answers."""
        correction, mean_miss = tf.reshape(correction, [1, -1]), tf.reshape(mean_miss, [1, -1])
        location = trend + correction
        scale = mean_miss * np.float32(1 / MEAN_MISS_OF_LOGISTIC) + widening
        base = excess - excess  # the format allows several
        parameters = tf.concat([location, scale, base, excess], 0)

        # Each quantile's place among the knots is linear in the location and the scale.
        levels, per_knot = np.array(list(QUANTILES.values())), 2 * MAX_LOG_ODDS / (KNOTS - 1)
        mixing = np.zeros((len(levels), len(PARAMETERS)), np.float32)
        mixing[:, 0], mixing[:, 1] = 1 / per_knot, np.log(levels / (1 - levels)) / per_knot
        position = tf.matmul(mixing, parameters) + KNOTS // 2
        position = tf.clip_by_value(position, 0.0, KNOTS - 1.001)
        knot = tf.floor(position)
        index = tf.cast(knot, tf.int32)
        table = self.base.table.astype(np.float32)
        steps = np.append(np.diff(table), np.float32(0))
        log_z = tf.gather(table, index) + (position - knot) * tf.gather(steps, index)

        cuts = self.base.log_odds(list(THRESHOLDS.values())).astype(np.float32)[:, None]
        above = in_double(tf.sigmoid, (location - cuts) / scale)
        estimates = tf.concat([in_double(tf.exp, log_z), above], 0)
        return tf.transpose(estimates), tf.transpose(parameters)

    def run(self, inputs: Singles) -> tuple[Singles, Singles]:
        """The whole stack, in TensorFlow and scikit-learn."""
        features, *context = self.front(tf.constant(inputs))
        estimates, parameters = self.head(*run_forests(self.forests, features.numpy()), *context)
        return estimates.numpy(), parameters.numpy()

    def predict(self, inputs: Singles) -> Distribution:
        """p(z) for each row."""
        location, scale, *_ = self.run(inputs)[1].T
        return ClosedForm([self.base], location, scale)


def run_forests(forests: list[RandomForestRegressor], features: Singles) -> list[Singles]:
    """Each forest's answers, as a column."""
    return [forest.predict(features).astype(np.float32)[:, None] for forest in forests]


def assign_folds(burst: Indices, folds: int, rng: np.random.Generator) -> Indices:
    """A fold for each row, the same for all the rows of a burst."""
    bursts, index = np.unique(burst, return_inverse=True)
    return (rng.permutation(len(bursts)) % folds)[index]


def burst_redshifts(dataset: Dataset, rows: Mask) -> Floats:
    """One redshift for each burst among the rows."""
    return dataset.z[rows][np.unique(dataset.burst[rows], return_index=True)[1]]


def fit_stack(dataset: Dataset, training: Mask, recipe: Recipe, rng: np.random.Generator) -> Stack:
    """Fit every step to the training rows alone.

    The arrays keep a place for the other rows, so that all folds share one compiled graph, but
    those rows have no weight and their redshifts are never read.
    """
    redshifts = burst_redshifts(dataset, training)
    names = dataset.declaration.intake.inputs
    base = fit_base(redshifts)
    scaling = Scaling.fit(names, dataset.inputs[training])
    views = dataset.views(rng)
    features, number_given, _ = (t.numpy() for t in scaling(views.reshape(-1, views.shape[-1])))
    log_odds = np.zeros(len(training), np.float32)
    log_odds[training] = base.log_odds(dataset.z[training])
    targets = np.tile(log_odds, len(views))
    weights = (dataset.scorable(views) * training * dataset.weights).ravel()

    fold = np.full(len(training), -1)
    fold[training] = assign_folds(dataset.burst[training], recipe.inner_folds, rng)
    fold = np.tile(fold, len(views))
    # A set of members for each inner fold, and a last that sees every training row.
    sees = fold != np.arange(recipe.inner_folds + 1)[:, None]
    layers = train_networks(
        initial_layers(features.shape[1], recipe, rng),
        features,
        (targets / SPREAD_OF_LOGISTIC).astype(np.float32),
        sees,
        rng.choice(len(weights), (recipe.steps, recipe.batch), p=weights / weights.sum()),
        recipe.weight_decay / len(redshifts),
        recipe.learning_rate,
        _directions(names, features, targets, weights),
    )

    rows = np.flatnonzero(weights[: len(dataset.declaration.cases) * len(training)])
    outputs = (
        forward(layers, features[rows]).numpy().reshape(len(sees), recipe.members, len(rows), -1)
    )
    out_of_fold = outputs[fold[rows], :, np.arange(len(rows))]
    locations = out_of_fold[..., 0].mean(axis=1)
    trend = _fit_trend(locations, targets[rows], weights[rows])
    trends = trend[0] * locations + trend[1]
    of_forests = np.hstack([out_of_fold.reshape(len(rows), -1), number_given[rows]])

    shrinkage = recipe.shrinkage * min(len(redshifts) / _AMPLE_BURSTS, 1)

    def fit_forest(features: Singles, left: Floats) -> RandomForestRegressor:
        overall = np.average(left, weights=weights[rows])
        return RandomForestRegressor(
            recipe.trees,
            # A burst has a row for each case. Drawing as many as bursts keeps the trees diverse.
            max_samples=len(redshifts),
            min_samples_leaf=max(round(recipe.leaf_share * len(redshifts)), 15),
            max_features=0.5,
            monotonic_cst=[1] * recipe.members + [0],
            random_state=int(rng.integers(1 << 31)),
        ).fit(features, overall + shrinkage * (left - overall), weights[rows])

    left = targets[rows] - trends
    forests = [fit_forest(of_forests, left), fit_forest(of_forests, abs(left))]
    # Decayed weights end as subnormal numbers, which processors multiply slowly.
    final = [(layer * (abs(layer) > 1e-8))[-recipe.members :] for layer in layers]
    slopes = trend[0] * _mean_slopes(final, features[rows], len(names))
    trend_range = (float(trends.min()), float(trends.max()))
    return Stack(scaling, final, trend, trend_range, Extrapolation(names, slopes), forests, base)


def fit_final(dataset: Dataset, recipe: Recipe, seed: int) -> Stack:
    """The stack that is shipped, fitted to every row."""
    return fit_stack(dataset, np.ones(len(dataset.z), bool), recipe, np.random.default_rng(seed))


def _directions(
    names: tuple[str, ...], features: Singles, targets: Singles, weights: Floats
) -> Singles:
    """Which way t goes with each feature: down with brightness, and else as a straight fit has it.

    The features after the inputs' own, which say what is given, may go either way.
    """
    slopes = Ridge(0.1 * weights.sum()).fit(features, targets, weights).coef_
    directions = np.zeros(features.shape[1], np.float32)
    directions[: len(names)] = np.where(
        np.isin(names, BRIGHTNESS) | (slopes[: len(names)] < 0), -1, 1
    )
    return directions


def _mean_slopes(layers: Layers, features: Singles, inputs: int) -> Singles:
    """The slope of the networks' mean location in each input, over the rows that have it."""
    at = tf.constant(features)
    with tf.GradientTape() as tape:
        tape.watch(at)
        locations = tf.reduce_mean(forward(layers, at)[..., 0], axis=0)
    slopes, is_given = tape.gradient(locations, at).numpy(), features[:, inputs : 2 * inputs]
    return np.asarray((slopes[:, :inputs] * is_given).sum(0) / np.maximum(is_given.sum(0), 1))


def _fit_trend(outputs: Singles, targets: Singles, weights: Floats) -> tuple[float, float]:
    (variance, covariance), _ = np.cov(outputs, targets, aweights=weights)
    # Networks that learnt nothing give each fold the others' mean, which slopes the wrong way.
    slope = float(np.clip(covariance / max(variance, 1e-12), 0, 1.5 * SPREAD_OF_LOGISTIC))
    return slope, float(np.average(targets - slope * outputs, weights=weights))
