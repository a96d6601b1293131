"""The stack as the paper describes it: three networks, and a default forest on their outputs.

The paper gives no layer sizes or training settings, so these are ordinary ones.
"""

from collections.abc import Callable

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from grbz_infer.arrays import Floats, Mask, Singles
from train.stack.dataset import Dataset
from train.stack.networks import Recipe, forward, initial_layers, train_networks
from train.stack.transforms import Scaling

_RECIPE = Recipe(members=3, width=32, learning_rate=0.003)


def fit_plain_networks(
    dataset: Dataset, training: Mask, rng: np.random.Generator
) -> Callable[[Singles], Floats]:
    """Networks fitted to z itself, with no penalty: a function from inputs to (rows, 3)."""
    scaling = Scaling.fit(dataset.declaration.intake.inputs, dataset.inputs[training])
    features = scaling(dataset.inputs).features.numpy()
    layers = train_networks(
        initial_layers(features.shape[1], _RECIPE, rng),
        features,
        np.where(training, dataset.z, 0).astype(np.float32),
        training[None],
        rng.choice(np.flatnonzero(training), (_RECIPE.steps, _RECIPE.batch)),
        decay=0.0,
        rate=_RECIPE.learning_rate,
    )
    return lambda inputs: (
        np.asarray(forward(layers, scaling(inputs).features), np.float64)[..., 0].T
    )


def fit_plain_forest(outputs: Floats, z: Floats, rng: np.random.Generator) -> RandomForestRegressor:
    """scikit-learn's default forest."""
    return RandomForestRegressor(random_state=int(rng.integers(1 << 31))).fit(outputs, z)


def fit_plain_stack(
    dataset: Dataset, training: Mask, rng: np.random.Generator
) -> Callable[[Singles], Floats]:
    """Both steps on the training rows: a function from inputs to redshifts."""
    networks = fit_plain_networks(dataset, training, rng)
    forest = fit_plain_forest(networks(dataset.inputs[training]), dataset.z[training], rng)
    return lambda inputs: np.asarray(forest.predict(networks(inputs)))
