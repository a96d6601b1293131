"""A small run of `swift`, whose shuffled control must be sharp enough to show a leak."""

import numpy as np
import pytest

from grbz_infer.analysis.metrics import summarise
from grbz_infer.inference.closed_form import ClosedForm
from train.data.sample import add_own_table, empty_sample
from train.data.simulation import simulate
from train.stack.dataset import make_dataset
from train.stack.declarations import SWIFT_MODEL
from train.stack.networks import Recipe
from train.stack.validation import Plan, cross_validate, stack_method

PLAN = Plan(folds=4, repeats=2)
HONEST = stack_method(Recipe())


@pytest.fixture(scope="module")
def dataset():
    return make_dataset(SWIFT_MODEL, add_own_table(empty_sample(), simulate(400, seed=7)))


def skill(dataset, method, shuffle):
    outcomes = cross_validate(dataset, method, PLAN, shuffle=shuffle)["all inputs"]
    return summarise(outcomes, dataset.burst)["crps_skill"]


def leaky(dataset, training, rng):
    """The stack, nudged 2% of the way to each held-out burst's label."""
    predict = HONEST(dataset, training, rng)

    def nudged(inputs):
        honest = predict(inputs)
        truth = honest.bases[0].log_odds(np.resize(dataset.z[~training], len(inputs)))
        return ClosedForm(honest.bases, 0.98 * honest.location + 0.02 * truth, honest.scale)

    return nudged


def test_the_control_is_flat_and_shows_a_leak_of_two_hundredths(dataset):
    control, leaked = (skill(dataset, method, shuffle=True) for method in (HONEST, leaky))
    assert leaked - control == pytest.approx(0.02, abs=0.005)
    assert abs(control) < 0.01 < leaked
    assert skill(dataset, HONEST, shuffle=False) > 0.05
