"""From a model's inputs to what its networks see, in TensorFlow, so that it is exported too.

Arithmetic is done with a column for each burst: onnxruntime broadcasts along a short row slowly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from grbz_infer.arrays import Singles
from grbz_infer.bursts.fields import FIELDS

_STEEPEST_TAIL = -5.0  # any steeper beta is as good as no tail
_ROUNDING = 1e-4  # in standard deviations; keeps the training extremes inside the range


def in_double(function: Any, tensor: Any) -> Any:
    """Apply a function in double precision.

    Vectorised logarithms and exponentials round an array's last elements differently from the rest.
    In single precision, a burst's result would then depend on its row.
    """
    return tf.cast(function(tf.cast(tensor, tf.float64)), tf.float32)


def _encode(names: Sequence[str], inputs: Any) -> Any:
    """(inputs, bursts): the logarithm of each with a physical unit, and missing ones finite."""
    is_log = np.array([[FIELDS[name].unit != ""] for name in names], np.float32)
    # tf2onnx turns any other `where` into a product, through which a NaN would pass.
    finite = tf.where(tf.math.is_nan(inputs), 1.0, inputs)
    linear = finite * (1 - is_log)
    return in_double(tf.math.log, finite * is_log + (1 - is_log)) + linear


class Scaled(NamedTuple):
    """Tensors with a row for each burst, but for `beyond`, which has a column."""

    features: Any
    """For the networks: standardised values (0 if missing), then 1 for each one given."""
    number_given: Any
    """For the forests."""
    beyond: Any
    """How far each input lies above or below the training range, in standard deviations."""


@dataclass
class Scaling:
    """Logarithms, standardisation and the training range, fitted to training rows only."""

    names: tuple[str, ...]
    mean: Singles
    inverse_spread: Singles
    """Zero for an input that no training row has, which is then ignored."""
    low: Singles
    high: Singles

    @staticmethod
    def fit(names: Sequence[str], inputs: Singles) -> "Scaling":
        """From the training rows' inputs."""
        values = np.ma.array(_encode(names, inputs.T).numpy().T, mask=np.isnan(inputs))
        is_beta = np.array([name.endswith("beta") for name in names])
        values = np.ma.where(is_beta, np.ma.maximum(values, _STEEPEST_TAIL), values)
        mean, spread = values.mean(axis=0), values.std(axis=0)
        inverse = np.ma.masked_less(spread, 1e-6) ** -1
        low, high = ((edge - mean) * inverse for edge in (values.min(axis=0), values.max(axis=0)))
        arrays = (mean, inverse, low - _ROUNDING, high + _ROUNDING)
        return Scaling(tuple(names), *(np.ma.filled(a, 0.0).astype(np.float32) for a in arrays))

    def __call__(self, inputs: Any) -> Scaled:
        """Apply it."""
        # Flattening it keeps the graph optimisers from undoing the transposition.
        columns = tf.reshape(tf.reshape(tf.transpose(inputs), [-1]), [len(self.names), -1])
        mean, inverse_spread, low, high = np.array(
            [self.mean, self.inverse_spread, self.low, self.high]
        )[..., None]
        is_given = (1 - tf.cast(tf.math.is_nan(columns), tf.float32)) * np.float32(
            inverse_spread > 0
        )
        encoded = _encode(self.names, columns)
        standard = (encoded - mean) * inverse_spread * is_given
        inside = tf.minimum(tf.maximum(standard, low), high)
        features = tf.transpose(tf.concat([inside, is_given], axis=0))
        # A count is exact. Equal shares could differ by rounding, and a tree would split on that.
        number_given = tf.transpose(tf.reduce_sum(is_given, axis=0, keepdims=True))
        return Scaled(features, number_given, standard - inside)
