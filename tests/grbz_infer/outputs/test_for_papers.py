"""Energetics on a terminal, the joint figure of a relation, and what there is to cite."""

import json
import re
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from astropy.table import Table

import grbz_infer as grbz
from grbz_infer.analysis.emission import RestFrame
from grbz_infer.cli.main import run
from grbz_infer.outputs.report import report_page
from grbz_infer.outputs.wording import with_interval
from train.data.simulation import simulate

ROOT = Path(__file__).parents[3]
BURST = {"t90": 24.7, "alpha": -0.68, "epeak": 310, "fluence": 1.1e-5}


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((3.217, 0.4312, 10.44), "3 (0.4 to 10)"),
        ((123.4, 21.9, 452.1), "120 (20 to 450)"),
        ((451.23, 449.14, 453.33), "451.2 (449.1 to 453.3)"),
        ((0.61, -0.63, 1.44), "0.6 (-0.6 to 1.4)"),
        ((-0.01, -0.8, 0.7), "0.0 (-0.8 to 0.7)"),
        ((1234.5, 1234.5, 1234.5), "1230"),
    ],
)
def test_a_value_has_the_digits_that_its_interval_supports(numbers, text):
    assert with_interval(*numbers) == text


def test_burst_gives_the_energetics_that_a_table_does(estimator, capsys):
    options = ["burst", *(f"--{name}={value}" for name, value in BURST.items())]
    row = grbz.energetics(estimator.predict_table({n: [v] for n, v in BURST.items()}))[0]
    assert run([*options, "--energetics", "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    ends = [record[f"e_iso{end}"] for end in ("", "_lo68", "_hi68")]
    assert ends == pytest.approx(list(row["e_iso", "e_iso_lo68", "e_iso_hi68"]), rel=1e-5)
    assert record["l_iso"] is None
    assert run([*options, "--energetics"]) == 0
    assert with_interval(*np.divide(ends, 1e52), "-") + " [1e52 erg]" in capsys.readouterr().out
    assert run([*options, "--h0", "70"]) == 2


@pytest.mark.parametrize("redshifts", ["measured", "pseudo"])
@pytest.mark.parametrize("measured", [5, 40, 80])
def test_a_relations_figure_has_each_fit_that_can_be_made(tmp_path, redshifts, measured):
    table = Table(simulate(80, seed=1))
    table["redshift"][measured:] = np.nan
    table.write(path := tmp_path / "bursts.fits")
    plot = tmp_path / "amati.svg"
    code = run(["correlate", "amati", str(path), "--redshifts", redshifts, "--plot", str(plot)])
    if (redshifts, measured) == ("measured", 5):
        assert code == 2
        return
    drawn = plot.read_text()
    assert ("Measured-$z$ fit" in drawn) == (measured > 5)
    assert ("Shuffled null" in drawn) == (measured < 80 or redshifts == "pseudo")


def methods(results, band=(1, 1e4)):
    page = unescape(report_page(results, RestFrame(band=band), {}))
    paragraph, references = page.split("<h2>Methods</h2>")[1].split("<h2>References</h2>")
    return paragraph, re.findall("<li>(.*?): ", references)


def test_the_report_cites_what_the_run_used_and_no_more(estimator):
    table = Table(simulate(150, seed=1))
    paragraph, cited = methods(estimator.predict_table(table))
    assert {"Aldowma & Razzaque 2024", "Amati et al. 2002", "Bloom et al. 2001"} <= set(cited)
    assert "Lynden-Bell" in paragraph
    assert not re.search("afterglow|imputed|Swift GRB table|published lists", paragraph)
    assert set(re.findall(r"[A-Z][\w']+ et al\. \d{4}", paragraph)) <= {
        each.removeprefix("Von ") for each in cited
    }

    paragraph, cited = methods(estimator.predict_table(ROOT / "examples" / "photometry.csv"))
    assert {"Inoue et al. 2014", "Dainotti et al. 2024"} <= set(cited)
    assert not re.search("Aldowma|Amati|Lynden|Bloom|Kolmogorov", paragraph + str(cited))

    table["redshift"] = np.nan
    paragraph, cited = methods(estimator.predict_table(table[:30]["t90", "fluence"]), band=None)
    assert "Missing redshifts (30) were imputed" in paragraph
    assert not re.search("Amati|Lynden|Bloom|Measured redshifts", paragraph + str(cited))


def test_the_citation_file_is_not_behind_the_package():
    cited = re.search(r"^version: (.*)", (ROOT / "CITATION.cff").read_text(), re.M)[1]
    assert [*map(int, cited.split("."))] >= [*map(int, grbz.__version__.split(".")[:3])]
