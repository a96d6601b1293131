"""What a notebook needs: tables, subsets, DataFrames and figures on given axes."""

import json
import pickle
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import grbz_infer as grbz
from train.data.simulation import simulate

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def no_windows():
    matplotlib.use("agg")
    pyplot.close("all")  # the docs' examples leave theirs open
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def frame():
    bursts = pd.DataFrame(simulate(200, seed=2), index=np.arange(200)[::-1] * 3)
    bursts.loc[bursts.index[60:], "redshift"] = np.nan
    bursts["z_min"] = np.where(np.arange(200) % 7 == 0, 0.1, np.nan)  # some gridded p(z)
    bursts.loc[bursts.index[5], "t90"] = 0.5
    return bursts


@pytest.fixture(scope="module")
def results(estimator, frame):
    return estimator.predict_table(frame)


@pytest.mark.parametrize(
    "rows", [slice(3, 40, 2), slice(None, None, -1), np.arange(200) % 3 == 0, [7, -1, 7, 5], [14]]
)
def test_a_subset_is_what_scoring_those_rows_gives(estimator, frame, results, rows):
    taken, alone = results[rows], estimator.predict_table(frame.iloc[rows])
    pd.testing.assert_frame_equal(taken.to_pandas(), alone.to_pandas())
    np.testing.assert_allclose(taken.cdf([1, 3]), alone.cdf([1, 3]), rtol=1e-6)
    assert pickle.loads(pickle.dumps(taken))[0].to_dict() == alone[0].to_dict()


def test_subsets_may_be_empty_and_masks_must_fit(results):
    assert len(results[results.z_est > 99].to_pandas()) == len(results[[]]) == 0
    assert "0 bursts" in repr(results[:0])
    assert len(results[results.to_pandas().z_est > 2]) == np.sum(results.z_est > 2)
    with pytest.raises(IndexError):
        results[np.ones(3, bool)]


def test_a_subset_of_merged_bursts_keeps_their_names_and_counts_each_once(estimator, frame):
    merged = estimator.predict_table([frame, frame[:30]], merge=True)
    taken = merged[20:60]
    assert (taken.joined, taken["SIM25"].z_est) == (10, merged[25].z_est)
    assert taken.to_pandas().index.equals(frame.index[20:60])
    with pytest.raises(KeyError):
        taken["SIM3"]
    assert grbz.population(merged[[*range(20, 60), 20]]).imputed.n == 40


@pytest.mark.parametrize("keys", [[], ["name"], ["name", "t90"]])
def test_a_dataframes_index_is_kept(estimator, frame, keys):
    indexed = frame.set_index(keys) if keys else frame
    scored = estimator.predict_table(indexed).to_pandas()
    pd.testing.assert_index_equal(scored.index, indexed.index)
    assert list(scored["name"]) == list(frame["name"])


def test_a_burst_that_only_photometry_names_is_indexed_by_its_name(estimator, frame):
    points = pd.read_csv(EXAMPLES / "photometry.csv")
    assert list(estimator.predict_table([frame[:2], points]).to_pandas().index) == [
        597,
        594,
        "Demo",
    ]


def test_results_show_as_a_table_of_text(estimator, results):
    lines = repr(results).splitlines()
    assert len(lines) == 19
    assert lines[2].split()[:2] == ["SIM0", f"{results.z_est[0]:.2f}"]
    assert lines[-1].startswith("SIM199")
    odd = estimator.predict_table({"name": ["<b>x</b>\x1b[2J"], "t90": [30], "fluence": [1e-5]})
    for shown in (odd, odd[0]):
        assert "<td>&lt;b&gt;x&lt;/b&gt;\\x1b[2J</td>" in shown._repr_html_()
    assert "\x1b" not in repr(odd)


@pytest.mark.parametrize(
    "make",
    [
        lambda results: results[0],
        lambda results: results[:1],
        lambda results: results[:4],
        lambda results: results,
        grbz.population,
        grbz.compare,
        lambda results: grbz.correlate(results, "amati"),
    ],
)
def test_anything_is_drawn_on_the_given_axes(results, make):
    given, other = Figure().subplots(2)
    assert grbz.plot(make(results), given) is given
    assert given.has_data() and given.get_xlabel() and given.get_legend()
    assert not other.has_data() and not pyplot.get_fignums()


def test_a_bursts_curve_is_its_density(results):
    axes = grbz.plot(results[1])
    assert axes is pyplot.gca()
    z, density = axes.lines[0].get_data()
    np.testing.assert_allclose(density, results[1].pdf(z))


def test_a_population_has_three_panels(results):
    found, axes = grbz.population(results, evolution=0), Figure().subplots(4)
    grbz.plot(found, axes[:3])
    grbz.plot(found, axes[3], panel="rate")
    assert [each.get_ylabel().split()[0] for each in axes] == ["Share", "Bursts", *["Comoving"] * 2]


def test_what_cannot_be_drawn_is_an_error(results):
    for what, options in ((results[5], {}), ("text", {}), (results, {"panel": "rate"})):
        with pytest.raises(grbz.InputError):
            grbz.plot(what, **options)


def test_the_example_notebook_runs_and_ends_in_a_figure(monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    names = {}
    for cell in json.loads(Path("notebook.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert all(axes.has_data() for axes in names["figure"].axes)
    assert names["sharpened"]["Demo"].z_est == pytest.approx(5.8, abs=0.3)
