"""Small ReLU networks, trained many at a time in one compiled TensorFlow loop.

A Keras `fit` call costs seconds before it starts, and nested validation needs thousands of
networks. Here each weight has a leading axis of networks, and each network its own row weights.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from scipy.linalg import block_diag

from grbz_infer.arrays import Singles

Layers = list[Singles]
"""Kernel, bias, kernel, bias, ...: (networks, in, out) and (networks, 1, out)."""

SPREAD_OF_LOGISTIC = np.pi / np.sqrt(3)
"""Targets are divided by this, to have unit variance."""
_ADAM_BETAS = (0.9, 0.99)


@dataclass(frozen=True)
class Recipe:
    """The sizes and rates of a stack."""

    members: int = 4
    width: int = 16
    """Of each of the two hidden layers."""
    weight_decay: float = 25.0
    """The L2 penalty, before it is divided by the number of training bursts."""
    steps: int = 500
    batch: int = 128
    learning_rate: float = 0.02
    inner_folds: int = 5
    trees: int = 8
    """In each of the two forests: one for the location, and one for the width."""
    leaf_share: float = 0.15
    """The least share of a tree's bursts in one leaf."""
    shrinkage: float = 0.5
    """The share of the residuals' structure that the forest is given: much of it is noise."""


def initial_layers(features: int, recipe: Recipe, rng: np.random.Generator) -> Layers:
    """Random weights for each member, with the middle layer near the identity."""
    layers = []
    for inputs, outputs in pairwise((features, recipe.width, recipe.width, 1)):
        kernel = rng.normal(0, 0.5 / np.sqrt(inputs), (recipe.members, inputs, outputs))
        layers += [kernel.astype(np.float32), np.zeros((recipe.members, 1, outputs), np.float32)]
    layers[2] += np.eye(recipe.width, dtype=np.float32)
    return layers


def kernel_signs(directions: Singles, layers: Layers) -> Layers:
    """The signs (0 for either) that make a location rise or fall with each feature as directed.

    Every path from a feature to the location then has the feature's sign. Half of the units rise
    with the location and half fall, so that a network can bend either way.
    """
    units = np.resize(np.array([1, -1], np.float32), layers[0].shape[-1])
    return [np.outer(directions, units), np.outer(units, units), units[:, None]]


def _penalty(layers: Any) -> Any:
    """L2. Pulling the middle layer to the identity, not to zero, keeps a weak signal alive."""
    first, middle, last = layers[::2]
    pulled = (first, middle - tf.eye(middle.shape[-1]), last)
    return tf.add_n([tf.reduce_sum(kernel**2) for kernel in pulled])


def forward(layers: Any, features: Any) -> Any:
    """(networks, rows, outputs), for (rows, features)."""
    activations = tf.einsum("bi,nio->nbo", features, layers[0]) + layers[1]
    for kernel, bias in zip(layers[2::2], layers[3::2], strict=True):
        activations = tf.matmul(tf.nn.relu(activations), kernel) + bias
    return activations


# Each sample size is compiled anew, which TensorFlow would warn of.
tf.get_logger().setLevel("ERROR")


@tf.function(jit_compile=True)  # type: ignore[untyped-decorator]
def _descend(
    layers: Any,
    signs: Any,
    features: Any,
    targets: Any,
    weights: Any,
    batches: Any,
    decay: Any,
    rate: Any,
) -> Any:
    steps = tf.shape(batches)[0]
    momenta = [tf.zeros_like(layer) for layer in layers]
    squares = [tf.zeros_like(layer) for layer in layers]
    first, second = _ADAM_BETAS
    for step in tf.range(steps):
        rows = batches[step]
        with tf.GradientTape() as tape:
            tape.watch(layers)
            outputs = forward(layers, tf.gather(features, rows))[..., 0]
            misfit = (outputs - tf.gather(targets, rows)) ** 2
            loss = tf.reduce_sum(tf.reduce_mean(tf.gather(weights, rows, axis=1) * misfit, axis=1))
            loss += decay * _penalty(layers)
        gradients = tape.gradient(loss, layers)
        done = tf.cast(step + 1, tf.float32)
        cosine = (1 + tf.cos(np.pi * done / tf.cast(steps, tf.float32))) / 2
        stride = rate * cosine * tf.sqrt(1 - second**done) / (1 - first**done)
        momenta = [first * m + (1 - first) * g for m, g in zip(momenta, gradients)]  # noqa: B905
        squares = [second * s + (1 - second) * g**2 for s, g in zip(squares, gradients)]  # noqa: B905
        layers = [
            layer - stride * m / (tf.sqrt(s) + 1e-6)
            for layer, m, s in zip(layers, momenta, squares)  # noqa: B905
        ]
        for index in range(len(signs)):  # a weight of the wrong sign stops at zero
            kernel, sign = layers[2 * index], signs[index]
            layers[2 * index] = kernel + sign * tf.nn.relu(-sign * kernel)
    return layers


def train_networks(
    start: Layers,
    features: Singles,
    targets: Singles,
    sees: NDArray[np.bool_],
    batches: NDArray[np.intp],
    decay: float,
    rate: float,
    directions: Singles | None = None,
) -> Layers:
    """Train a copy of every member on each set of rows, by Adam.

    `sees` is (sets, rows), and `batches` is (steps, batch) of rows. The result has the first set's
    members, then the second's, and so on. `directions` are those of `kernel_signs`.
    """
    members = len(start[0])
    copies = [np.tile(layer, (len(sees), 1, 1)) for layer in start]
    weights = sees / sees[:, batches.ravel()].mean(axis=1, keepdims=True)
    weights = np.repeat(weights, members, axis=0).astype(np.float32)
    arrays = (
        features,
        targets,
        weights,
        batches.astype(np.int32),
        np.float32(decay),
        np.float32(rate),
    )
    signs = [] if directions is None else kernel_signs(directions, start)
    tensors = ([tf.constant(each) for each in group] for group in (copies, signs))
    trained = _descend(*tensors, *map(tf.constant, arrays))
    return [layer.numpy() for layer in trained]


def side_by_side(layers: Layers, features: Any) -> Any:
    """(rows, networks x outputs): `forward` as one wide network, which is faster in ONNX."""
    activations = tf.matmul(features, np.hstack(list(layers[0]))) + layers[1].ravel()
    for kernel, bias in zip(layers[2::2], layers[3::2], strict=True):
        activations = tf.matmul(tf.nn.relu(activations), block_diag(*kernel)) + bias.ravel()
    return activations
