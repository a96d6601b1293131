import json

import numpy as np
import pytest

from grbz_infer.analysis.uncertainty import Uncertainty
from grbz_infer.inference.closed_form import Base, ClosedForm
from grbz_infer.inference.gridded import tabulate

NAMES = ("t90", "fluence", "alpha")
BASES = [Base(0.6 + 0.35 * np.linspace(-16, 16, 1025))]
PRIOR = ClosedForm(BASES, 0.0, 1.0)


def bursts(count, rng, brightness=0.0):
    normal = rng.normal([0, brightness, 0], 1, (count, 3))
    inputs = np.column_stack([30 * np.exp(normal[:, 0]), 1e-5 * np.exp(normal[:, 1]), normal[:, 2]])
    inputs[rng.random(count) < 0.3, 2] = np.nan
    return inputs, ClosedForm(BASES, -0.4 * normal[:, 1], np.ones(count))


def fitted(count, rng, believed=None):
    inputs, truth = bursts(count, rng)
    model = believed(count) if believed else truth
    return Uncertainty.fit(NAMES, inputs, model, PRIOR, np.ones(count), truth.rvs(None, rng))


def draws(uncertainty, inputs, distribution, rng, count=200):
    return uncertainty.draw(inputs, distribution, PRIOR, rng.random((count, len(inputs))), 0)


@pytest.mark.parametrize("labels", [100, 400])
def test_a_share_is_known_as_well_as_the_labels_binomial_error(labels):
    rng = np.random.default_rng(labels)
    shares = (draws(fitted(labels, rng), *bursts(5000, rng), rng) > PRIOR.median()).mean(axis=1)
    assert shares.std() == pytest.approx(0.5 / np.sqrt(labels), rel=0.25)


def test_bursts_unlike_the_labels_are_less_certain():
    rng = np.random.default_rng(0)
    uncertainty = fitted(400, rng)
    alike, fainter = (
        np.log(draws(uncertainty, *bursts(3000, rng, brightness), rng)).mean(axis=1).std()
        for brightness in (0, -2)
    )
    assert fainter / alike == pytest.approx(np.sqrt(5), rel=0.3)  # as for a regression line


def test_a_trend_that_the_model_shrank_away_comes_back():
    rng = np.random.default_rng(1)

    def flat(count):
        return ClosedForm(BASES, np.zeros(count), np.ones(count))

    inputs, truth = bursts(3000, rng, -1)
    drawn = np.log(draws(fitted(4000, rng, flat), inputs, flat(3000), rng, 20))
    assert drawn.mean() == pytest.approx(np.log(truth.median()).mean(), abs=0.035)  # 0.14 if flat


def test_both_forms_give_the_same_draws_and_limits_hold():
    rng = np.random.default_rng(2)
    uncertainty, (inputs, closed) = fitted(200, rng), bursts(50, rng)
    uniform = rng.uniform(0.01, 0.9, (20, 50))
    free, cut = (tabulate(closed, *limits)[0] for limits in ((np.nan, np.nan), (2.1, 2.3)))
    from_closed, from_free, from_cut = (
        uncertainty.draw(inputs, each, PRIOR, uniform, 0) for each in (closed, free, cut)
    )
    np.testing.assert_allclose(from_free, from_closed, rtol=0.01)
    assert (from_cut.min(), from_cut.max()) == pytest.approx((2.1, 2.3), abs=0.03)
    assert ((from_cut >= 2.1) & (from_cut <= 2.3)).all()


def test_it_survives_a_manifest():
    rng = np.random.default_rng(3)
    uncertainty, (inputs, closed) = fitted(200, rng), bursts(50, rng)
    again = Uncertainty.from_dict(NAMES, json.loads(json.dumps(uncertainty.to_dict())))
    uniform = rng.random((7, 50))
    first, second = (each.draw(inputs, closed, PRIOR, uniform, 0) for each in (uncertainty, again))
    np.testing.assert_allclose(second, first, rtol=0.01)
