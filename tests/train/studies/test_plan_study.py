"""The study's checks, on afterglows that the model itself drew, where the answers are known."""

import numpy as np
import pytest

from grbz_infer.bursts.photometry import Photometry
from train.afterglow.circulars import Reported
from train.studies.planning import GRBLC, MOMENTS, Followed, check_forecasts, choose_filter

VALUES = {"ebv": 0.1}


def followed(points):
    known = [Reported(points.take(points.time <= 3600 * hours), VALUES) for hours in MOMENTS]
    return Followed(GRBLC, 0, Reported(points, VALUES), known)


def test_the_models_own_afterglows_are_covered(estimator):
    model, rng = estimator.afterglow, np.random.default_rng(0)
    times = 3600 * np.array([0.5, 2, 7, 26])
    drawn = model.forecast(
        Photometry(), model.fitted.population, ["J"] * 4, times, rng, 60, **VALUES
    ).mags
    checks = [
        check
        for mags in drawn[drawn.max(axis=1) < 34]
        for points in [Photometry.of_mags("J", mags, 0.02, time=times)]
        for check in check_forecasts(model, followed(points), rng)
    ]
    assert {check.ahead for check in checks} == {1, 6, 24}
    holds = np.mean([abs(check.quantile - 0.5) < 0.34 for check in checks])
    assert holds == pytest.approx(0.68, abs=0.1)


def test_a_dropout_is_sought_beside_the_break(estimator):
    points = Photometry.of_mags(
        ["J", "g", "z"], [19, 18, 21.5], 0.05, is_limit=[False, True, False], time=[900, 910, 920]
    )
    depths = {(GRBLC, "g"): 18, (GRBLC, "z"): 23}
    choice = choose_filter(estimator.afterglow, followed(points), 7.0, depths)
    assert choice.plan == choice.reddest > 1 > choice.bluest
    assert choice.random == pytest.approx((choice.bluest + choice.reddest) / 2)
