import json
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from astropy.table import Table
from scipy.stats import ks_2samp

import grbz_infer as grbz
from grbz_infer.cli.main import run
from grbz_infer.physics.energetics import isotropic_energy, isotropic_luminosity
from train.data.simulation import simulate

KEYS = {"n", "m", "m_err", "k", "k_err", "sigma_ext", "sigma_ext_err", "e0_kev"}


@pytest.fixture(scope="module")
def population():
    table = simulate(600, seed=4)
    table["redshift"][200:] = np.nan
    return table


@pytest.fixture(scope="module")
def catalog(population, tmp_path_factory):
    path = tmp_path_factory.mktemp("population") / "bursts.csv"
    names = ["<script>alert(1)</script>" + name for name in population["name"]]
    Table(population | {"name": names}).write(path)
    return str(path)


def test_known_relations_are_recovered_each_from_its_own_spectrum(estimator):
    rng, n = np.random.default_rng(0), 400
    z, whole, peak = rng.uniform(0.5, 4, n), rng.normal(2.6, 0.3, n), rng.normal(2.8, 0.3, n)
    table = {
        "t90": 30,
        "z": z,
        "alpha": -1,
        "peak_alpha": -1,
        "beta": [-1.9] * 7 + [-2.5] * (n - 7),
    }
    table |= {"epeak": 10**whole / (1 + z), "peak_epeak": 10**peak / (1 + z)}
    table["fluence"] = 10 ** rng.normal(53 + 1.7 * (whole - 2.6), 0.3) / isotropic_energy(1, z)
    table["peak_flux"] = 10 ** rng.normal(52 + 1.2 * (peak - 2.8), 0.4) / isotropic_luminosity(1, z)
    many = estimator.predict_table(table)
    amati, yonetoku = (grbz.correlate(many, name, band=None) for name in ("amati", "yonetoku"))
    assert (amati.left_out, yonetoku.left_out) == ({"poor fit": 7}, {})
    for fit, pivot, truth in (
        (amati.fit, 2.6, (1.7, 53, 0.3)),
        (yonetoku.fit, 2.8, (1.2, 52, 0.4)),
    ):
        assert np.all(
            abs(np.array([fit.m, fit.line(pivot), fit.sigma_ext]) - truth) < 3 * fit.errors
        )
    inverse = grbz.correlate(many, "amati", band=None, invert=True)
    r = np.corrcoef(amati.points.x, amati.points.y)[0, 1]
    assert inverse.fit.m * amati.fit.m == pytest.approx(r**2)


def test_a_pseudo_fit_has_a_null_and_ignores_row_order(estimator, population):
    forward, backward = (
        grbz.correlate(
            estimator.predict_table({n: v[::step] for n, v in population.items()}),
            "amati",
            "pseudo",
        )
        for step in (1, -1)
    )
    assert forward.to_dict() == backward.to_dict()
    assert forward.left_out == {"measured redshift": 200}
    assert forward.null.m > 0.5  # both axes grow with z, whatever the redshifts


def test_a_model_that_knows_nothing_does_not_differ_from_its_null(population):
    many = grbz.Estimator().predict_table(population)
    many.scores.location[:], many.scores.scale[:] = 0, 1
    many.manifests[0].pop("uncertainty", None)  # its mean knows the labels' trend
    assert "does not differ" in grbz.correlate(many, "yonetoku", "pseudo").verdict


def test_compare_is_scipys_test_on_the_samples(estimator, population):
    many = estimator.predict_table(population)
    record = grbz.compare(many, "measured").to_dict()
    expected = ks_2samp(many.z_draw[200:], population["redshift"][:200])
    assert (record["n"], record["draws"]["p_value"]) == (400, expected.pvalue)
    record = grbz.compare(many).to_dict()
    assert record["medians"]["p_value"] < 1e-6 < 0.01 < record["prior"]["p_value"]


def test_validate_leaves_out_training_bursts_and_mergers(estimator, population):
    names = ["GRB 080916C", "GRB211211549", *population["name"][2:]]
    many = estimator.predict_table(population | {"name": names})
    figures, z = grbz.validate(many), population["redshift"][2:200]
    assert (figures["n"], figures["left_out"]["training burst"]) == (198, 1)
    assert figures["left_out"]["known merger"] == 1
    assert figures["mae"] == pytest.approx(np.mean(abs(many.z_est[2:200] - z)), abs=1e-3)


def test_the_commands_print_json_and_text(capsys, catalog):
    def printed(*arguments):
        assert run(arguments) == 0
        return capsys.readouterr().out

    fit = json.loads(printed("correlate", "amati", catalog, "--redshifts", "pseudo", "--json"))
    assert fit.keys() >= KEYS and fit["null"].keys() >= KEYS
    plain, nearer = (
        json.loads(printed("correlate", "amati", catalog, "--json", "--h0", h0))
        for h0 in ("67.3", "73.04")
    )
    assert plain["k"] - nearer["k"] == pytest.approx(2 * np.log10(73.04 / 67.3))
    assert "shuffled null" in printed("correlate", "yonetoku", catalog, "--redshifts", "pseudo")
    assert (
        json.loads(printed("compare", catalog, "--against", catalog, "--json"))["n_reference"]
        == 200
    )
    assert "draws from the prior" in printed("compare", catalog)
    assert "90% coverage" in printed("validate", catalog)
    assert printed(catalog, "--energetics").partition("\n")[0].endswith("l_iso_lo68,l_iso_hi68")


@pytest.mark.parametrize("arguments", [["correlate", "yonetoku"], ["compare"], ["validate"]])
def test_too_few_bursts_are_reported(capsys, example, arguments):
    assert run([*arguments, str(example)]) == 2
    assert "bursts" in capsys.readouterr().err


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_plots_are_written(catalog, tmp_path, suffix, start):
    burst = ["burst", "--name", "$\\odd$", "--t90", "30", "--fluence", "1e-5"]
    for index, arguments in enumerate(
        (burst, ["compare", catalog], ["correlate", "amati", catalog])
    ):
        path = tmp_path / f"{index}.{suffix}"
        assert run([*arguments, "--plot", str(path)]) == 0
        assert path.read_bytes().startswith(start)


def test_without_matplotlib_the_message_names_the_extra(capsys, monkeypatch, catalog, tmp_path):
    for name in [name for name in sys.modules if name.startswith("grbz_infer.outputs.plots")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert run(["compare", catalog, "--plot", str(tmp_path / "a.png")]) == 2
    assert 'pip install ".[plot]"' in capsys.readouterr().err


def test_the_report_ranks_where_ranking_works_and_names_stay_text(monkeypatch, catalog, tmp_path):
    monkeypatch.setattr("grbz_infer.analysis.track_record.TrackRecord.ranks", True)
    assert run(["report", catalog, "-o", str(tmp_path / "report.html")]) == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert (page.count("&lt;script&gt;alert"), page.count("<script")) == (20, 0)


def test_the_report_is_offline(catalog, example, tmp_path):
    assert run(["report", catalog, "-o", str(tmp_path / "report.html")]) == 0
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "report.html").read_text("utf-8"))
    assert not {"script", "link", "a"} & {tag for tag, _ in tags}
    assert [a["src"][:10] for _, a in tags if "src" in a] == ["data:image"] * 6
    assert any(text.startswith("No ranking is given") for text in texts)

    assert run(["report", str(example), "-o", str(tmp_path / "small.html")]) == 0
    assert "too few bursts" in (tmp_path / "small.html").read_text("utf-8")
