"""`grbz.fit` and `grbz-infer fit`."""

import json

import numpy as np
import pytest
from astropy.table import Table

import grbz_infer as grbz
from grbz_infer.analysis.fitting import posterior
from grbz_infer.cli.main import run
from grbz_infer.inference.afterglow import AfterglowModel
from train.studies import fit as study

DROPOUT = ["g>24.5", "r=22.6+-0.1", "i=20.6+-0.05", "z=20.3+-0.05", "J=20.0+-0.08 AB"]
DROPOUT += ["H=19.8+-0.08 AB", "K=19.55+-0.1 AB"]
FIGURES = [name + end for name in ("z", "av", "beta") for end in ("_lo68", "", "_hi68")]


@pytest.fixture(scope="module")
def tables():
    return AfterglowModel().tables


@pytest.fixture(scope="module")
def dropout():
    return grbz.fit(DROPOUT, ebv=0)


def figures(solution):
    return np.array([getattr(solution, name) for name in FIGURES]).reshape(3, 3)


def typed(tables, z, av, beta, law=0, filters="grizJHK"):
    mags = study.spectrum_mags(tables, list(filters), z, av, beta, law) + 19
    return [f"{f}={m:.3f}+-0.03 AB" for f, m in zip(filters, mags, strict=True) if m < 25]


def test_the_intervals_are_emcees(tables):
    pytest.importorskip("emcee")
    result = grbz.fit(DROPOUT, ebv=0, dust="smc")
    theirs = np.quantile(study.sample_with_emcee(result, tables, 700), [0.16, 0.5, 0.84], axis=0).T
    sigma = (theirs[:, 2:] - theirs[:, :1]) / 2
    assert abs((figures(result.solutions[0]) - theirs) / sigma).max() < 0.35


def test_the_intervals_hold_the_truth_from_near_to_far(tables):
    rng = np.random.default_rng(1)
    ranks = study.ranks(tables, rng.uniform(0.5, 12, 100), rng)
    assert ((abs(ranks - 0.5) < 0.34).mean(axis=0) > 0.58).all()
    assert ((abs(ranks - 0.5) < 0.45).mean(axis=0) > 0.83).all()
    assert (abs(ranks[:, 0] - 0.5) < 0.34).mean() < 0.85


@pytest.mark.parametrize("options", [{}, {"z": 4.7, "beta": 0.7}])
def test_the_grids_set_no_error_bar(monkeypatch, options):
    coarse = figures(grbz.fit(DROPOUT, ebv=0, **options).solutions[0])[:2]
    monkeypatch.setattr(posterior, "REDSHIFT_CELLS", 3 * posterior.REDSHIFT_CELLS)
    monkeypatch.setattr(posterior, "DUST_CELLS", 3 * posterior.DUST_CELLS)
    fine = figures(grbz.fit(DROPOUT, ebv=0, **options).solutions[0])[:2]
    assert (abs(coarse - fine) <= 0.03 * (fine[:, 2:] - fine[:, :1]) + 1e-9).all()


@pytest.mark.parametrize(("law", "name"), [(0, "smc"), (2, "mw")])
def test_a_fixed_redshift_measures_the_dust(tables, law, name):
    (solution,) = grbz.fit(
        typed(tables, 2.0, 0.9, 0.6, law), z=2, beta="0.6+-0.05", ebv=0
    ).solutions
    assert (solution.z, solution.z_lo68, solution.dust) == (
        pytest.approx(2),
        pytest.approx(2),
        name,
    )
    assert solution.av_lo68 < 0.9 < solution.av_hi68 < solution.av_lo68 + 0.3
    assert (solution.dof, solution.chi2 < 0.5) == (4, True)
    assert sum(solution.dust_odds.values()) == pytest.approx(1)


def test_grb_250314a_from_its_observers_points():
    points = ["z>24.4", "Y=23.2+-0.15 AB", "J=22.4+-0.1 AB", "H=22.5+-0.1 AB"]
    result = grbz.fit(points, ebv=0.03)
    assert result.interval(0.95)[0] < 7.27 < result.interval(0.95)[1]  # GCN 39732
    assert result.sf(5.5) > 0.95


def test_a_red_afterglow_has_a_dusty_solution_and_a_distant_one():
    result = grbz.fit(["J=21.0+-0.1 AB", "H=19.8+-0.1 AB", "K=19.2+-0.1 AB"], ebv=0)
    near, *_, far = sorted(result.solutions, key=lambda each: each.z)
    assert near.z_hi68 < far.z_lo68 and near.av > far.av
    assert result.solutions[0].probability > result.solutions[1].probability
    assert sum(each.probability for each in result.solutions) == pytest.approx(1)


def test_the_population_pulls_an_open_case_towards_the_usual():
    points = ["J=20.2+-0.1 AB", "H=20.0+-0.1 AB"]
    flat, usual = (grbz.fit(points, ebv=0, prior=prior) for prior in ("flat", "population"))
    assert usual.median() < 3 < flat.median()


def test_residuals_are_in_each_points_own_terms(dropout, tables):
    offset = tables.vega_offsets[tables.filters.tolist().index("J")]
    vega = grbz.fit([*DROPOUT[:4], f"J={20 - offset}+-0.08 Vega", *DROPOUT[5:]], ebv=0)
    assert vega.points[4].model_mag == pytest.approx(dropout.points[4].model_mag - offset, abs=1e-3)
    assert dropout.points[0].model_mag > 24.5
    detections = dropout.points[1:]
    assert all(
        each.point.mag - each.model_mag == pytest.approx(each.residual) for each in detections
    )
    chi2 = sum(each.sigmas**2 for each in dropout.points)
    assert chi2 == pytest.approx(dropout.solutions[0].chi2, rel=0.3, abs=0.3)


def test_a_fading_afterglow_gives_the_colours_of_one_epoch(tables):
    mags = study.spectrum_mags(tables, list("grizJH"), 3.8, 0.1, 0.7, 0) + 19
    hours = np.linspace(1, 5, 24)
    faded = np.tile(mags, 4) + 2.5 * np.log10(hours)
    table = {"filter": list("grizJH") * 4, "mag": faded, "time": 3600 * hours}
    result = grbz.fit(table | {"mag_err": [0.03] * 24}, system="AB", ebv=0)
    assert result.solutions[0].z_lo68 < 3.8 < result.solutions[0].z_hi68
    assert max(abs(each.residual) for each in result.points) < 0.1


def test_no_point_is_discarded_and_a_bad_one_is_named():
    with pytest.warns(UserWarning) as caught:
        result = grbz.fit([*DROPOUT[:5], "H=18.6+-0.05 AB", DROPOUT[6]], ebv=0)
    assert result.solutions[0].chi2 > 40
    assert "not discarded" in str(caught[0].message) and "poor" in str(caught[1].message)
    with pytest.warns(UserWarning, match="supernova"):
        late = grbz.fit([f"{point} @5d" for point in DROPOUT], ebv=0)
    assert late.solutions[0].z == pytest.approx(grbz.fit(DROPOUT, ebv=0).solutions[0].z, abs=0.02)


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([], {}, "no photometry"),
        (["r>22"], {}, "needs a detection"),
        (DROPOUT, {"z": -1}, "z must be"),
        (DROPOUT, {"dust": "calzetti"}, "dust must be"),
        (DROPOUT, {"prior": "mine"}, "prior must be"),
        (DROPOUT, {"beta": "steep"}, "beta must be"),
        (DROPOUT, {"beta": (-1.9, 0.1)}, "photon index"),
        (DROPOUT, {"ebv": -3}, "ebv must be"),
    ],
)
def test_what_cannot_be_fitted_is_refused(points, options, message):
    with pytest.raises(grbz.InputError, match=message):
        grbz.fit(points, **options)


def test_the_command_writes_its_figures_and_samples(tmp_path, capsys, dropout):
    files = {"--plot": "sed.pdf", "--corner": "corner.png", "-o": "samples.fits"}
    arguments = ["fit", "--ebv=0", *(f"--mag={point}" for point in DROPOUT)]
    outputs = [each for option, name in files.items() for each in (option, str(tmp_path / name))]
    assert run([*arguments, *outputs, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert record == dropout.to_dict()
    assert {"probability", "dust", "chi2", "dof", *FIGURES} <= record["solutions"][0].keys()
    assert all((tmp_path / name).stat().st_size > 5000 for name in files.values())
    samples = Table.read(tmp_path / "samples.fits")
    assert np.quantile(samples["z"], [0.16, 0.84]) == pytest.approx(
        dropout.ppf([0.16, 0.84]), abs=0.02
    )
    assert run([*arguments, *outputs]) == 2  # they exist
    assert run([*arguments, "--z=4.7", "--beta=0.7", *outputs, "--overwrite"]) == 0
    text = capsys.readouterr().out
    assert "4.70 (fixed)" in text and "Inoue et al. 2014, MNRAS" in " ".join(text.split())
