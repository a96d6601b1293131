"""The gap between a fit on pseudo-redshifts and its shuffled null."""

import json

import numpy as np
import pytest
from astropy.table import Table
from scipy import stats
from scipy.optimize import minimize

import grbz_infer as grbz
from grbz_infer.cli.main import run
from grbz_infer.physics.correlations import (
    THRESHOLD,
    Gap,
    fit_line,
    fit_with_null,
    influences,
    negative_log_likelihood,
)
from train.data.simulation import simulate


def toy_gap(rng, bursts, spread, draws=10, link=0.0):
    """p(z) is normal in log10(1+z), with centres that `link` ties to the bursts' brightness."""
    epeak = rng.normal(2.3, 0.3, bursts)
    brightness = rng.normal(0, 0.5, bursts)
    centres = 0.45 + spread * rng.normal(size=bursts) - link * brightness
    errors = rng.uniform(0.02, 0.1, (2, bursts))

    def points_at(stretch):
        return epeak + stretch, 0.5 * epeak + brightness + 3 * stretch, *errors

    return fit_with_null(points_at, rng.normal(centres, 0.15, (draws, bursts)), rng)[2]


@pytest.mark.parametrize(("bursts", "spread"), [(12, 0.15), (200, 0.15), (200, 0)])
def test_an_unrelated_p_z_differs_from_its_null_one_time_in_twenty(bursts, spread):
    rng = np.random.default_rng(0)
    alarms = [toy_gap(rng, bursts, spread).significance >= THRESHOLD for _ in range(400)]
    assert 0.015 < np.mean(alarms) < 0.085  # three binomial errors


def test_the_paired_error_is_the_spread_of_a_real_gap_over_catalogues():
    rng = np.random.default_rng(1)
    gaps = [toy_gap(rng, 300, 0.1, link=0.2) for _ in range(200)]
    spread = np.std([gap.values for gap in gaps], axis=0)
    assert np.mean([gap.errors for gap in gaps], axis=0) == pytest.approx(spread, rel=0.15)
    assert min(gap.significance for gap in gaps) > THRESHOLD


def test_a_points_influence_is_what_leaving_it_out_undoes():
    rng = np.random.default_rng(2)
    x = rng.normal(2.5, 0.5, 300)
    points = np.array([x, rng.normal(50 + 1.5 * x, 0.4), *rng.uniform(0.02, 0.1, (2, 300))])
    fit = fit_line(*points)
    without = [fit_line(*np.delete(points, index, axis=1)) for index in range(300)]
    changes = [(fit.m - each.m, fit.sigma_ext - each.sigma_ext) for each in without]
    for found, expected in zip(influences(fit, *points), np.transpose(changes), strict=True):
        assert np.linalg.norm(found - expected) < 0.08 * np.linalg.norm(expected)


@pytest.mark.parametrize("freedom", [7, 30, 1000])
@pytest.mark.parametrize("t", [0.5, 2.5, 6])
def test_the_significance_is_that_of_students_t(t, freedom):
    gap = Gap(np.array([0.1, -2 * t]), np.array([1.0, 2.0]), np.full(2, freedom))
    assert gap.significance == pytest.approx(stats.norm.isf(stats.t.sf(t, freedom)), rel=0.005)


def test_redshifts_that_are_all_the_same_leave_no_gap():
    rng = np.random.default_rng(3)
    x, y, errors = *rng.normal(size=(2, 20)), np.zeros(20)
    gap = fit_with_null(lambda z: (x + z, y + z, errors, errors), np.ones((10, 20)), rng)[2]
    assert gap.significance == 0


@pytest.fixture(scope="module")
def population():
    table = Table(simulate(400, seed=5))
    del table["redshift"]
    return table


def test_row_order_is_ignored_even_where_rounded_values_tie(estimator, population):
    table = population.copy()
    for name in ("fluence", "epeak"):
        table[name] = [float(f"{value:.0e}") for value in table[name]]
    table["alpha"], table["beta"] = -1.0, -2.5  # so that only p(z) tells some bursts apart
    forward, backward = (
        grbz.correlate(estimator.predict_table(table[::step]), "amati", "pseudo").to_dict()
        for step in (1, -1)
    )
    assert forward == backward


def test_the_command_gives_the_gaps_and_their_errors(capsys, population, tmp_path):
    population.write(path := tmp_path / "bursts.csv")
    arguments = ["correlate", "amati", str(path), "--redshifts", "pseudo"]
    assert run([*arguments, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert run(arguments) == 0
    rows = {line.split()[0]: line.split() for line in capsys.readouterr().out.splitlines() if line}
    gap = record["gap"]
    for name in ("m", "sigma_ext"):
        assert gap[name] == pytest.approx(record[name] - record["null"][name])
        assert gap[f"{name}_err"] < record[f"{name}_err"]
        printed = [float(cell) for cell in rows[name][-3::2]]
        assert printed == pytest.approx([gap[name], gap[f"{name}_err"]], abs=5e-4)
    assert record["differs_from_null"] is (gap["significance"] >= THRESHOLD)


@pytest.mark.parametrize("relation", ["amati", "yonetoku"])
def test_the_gbm_catalogue_differs_from_its_null(estimator, gbm_file, relation):
    record = grbz.correlate(estimator.predict_table(gbm_file), relation, "pseudo").to_dict()
    assert record["gap"]["sigma_ext"] < -5 * record["gap"]["sigma_ext_err"]
    assert record["verdict"].startswith("The fit differs")


@pytest.mark.parametrize("seed", [17403, 10950, 18844])
def test_ten_points_in_a_flat_valley_still_give_a_fit(seed):
    """One slow fit among a small catalogue's 200 would otherwise stop the command."""
    rng = np.random.default_rng(seed)
    x = rng.normal(2.5, 0.3, 10)
    y, errors = rng.normal(50 + 1.5 * x, 0.3), rng.uniform(0.01, 0.2, (2, 10))
    fit = fit_line(x, y, *errors)
    found, points = [fit.m, fit.k, fit.sigma_ext], (x - fit.pivot, y, *errors)
    best = minimize(lambda at: negative_log_likelihood(*at, *points), found, method="Nelder-Mead")
    assert negative_log_likelihood(*found, *points) == pytest.approx(best.fun, abs=1e-4)
