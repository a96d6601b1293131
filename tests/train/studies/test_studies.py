import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import r2_score

from grbz_infer.manifests import find_model, read_manifest
from grbz_infer.physics.energetics import isotropic_luminosity, k_correction
from grbz_infer.physics.spectra import Spectrum
from train.data.sample import add_own_table, empty_sample
from train.data.simulation import simulate
from train.stack.dataset import make_dataset
from train.stack.declarations import PROMPT
from train.studies import card, paper_skill
from train.studies.headline import headline_tables
from train.studies.indicators import invert_relation
from train.studies.pages import markdown_table, write_page
from train.studies.peers import Contest, Guess

DOCS = Path(__file__).parents[3] / "docs"


def dataset_of(table):
    return make_dataset(PROMPT, add_own_table(empty_sample(), table))


def test_a_page_keeps_its_prose_and_gets_its_tables(tmp_path):
    (page := tmp_path / "page.md").write_text("Before\n<!-- a -->\nold\n<!-- end -->\nAfter\n")
    write_page(tmp_path, {"a": markdown_table(["x", "y"], [["\\1", 2]])}, {})
    assert (
        page.read_text()
        == "Before\n<!-- a -->\n| x | y |\n| --- | --: |\n| \\1 | 2 |\n<!-- end -->\nAfter\n"
    )


def test_a_table_finds_its_page(tmp_path):
    def marks(*names, table="old"):
        return "".join(f"<!-- {name} -->\n{table}\n<!-- end -->\n" for name in names)

    (part := tmp_path / "docs" / "part").mkdir(parents=True)
    (part / "another.md").write_text(marks("a", "x"))
    (part / "ours.md").write_text(marks("a", "b"))
    (tmp_path / "README.md").write_text(marks("c"))
    write_page(part.parent, dict.fromkeys("abcd", "new"), {})
    assert (part / "another.md").read_text() == marks("a", "x")
    assert (part / "ours.md").read_text() == marks("a", "b", table="new")
    assert (tmp_path / "README.md").read_text() == marks("c", table="new")
    assert marks("d", table="new") in (part.parent / "unplaced.md").read_text()


@pytest.mark.parametrize("name", ["prompt", "swift"])
def test_the_model_card_shows_the_shipped_figures(name):
    table = re.search(
        rf"<!-- {name} -->\n(.*?)\n<!-- end",
        (DOCS / "validation/model-card.md").read_text("utf-8"),
        re.S,
    )
    assert table[1] == card._breakdown(read_manifest(find_model(name)))


def test_the_readme_shows_the_shipped_figures():
    assert headline_tables()["headline"] in (DOCS.parent / "README.md").read_text("utf-8")


def test_a_forest_scored_on_its_own_rows_recalls_even_shuffled_redshifts():
    scored = paper_skill.score_plain_stack(dataset_of(simulate(300, 1)), np.random.default_rng(0))
    r2 = {way: r2_score(*pair) for way, pair in scored.items()}
    assert min(r2["own"], r2["shuffled"]) > 0.75 > 0.4 > r2["held out"]


def test_inverting_a_relation_without_scatter_gives_the_redshift():
    rng, n = np.random.default_rng(0), 60
    z, log_epeak = rng.uniform(0.3, 2, n), rng.normal(2.6, 0.3, n)
    epeak = 10**log_epeak / (1 + z)
    k = k_correction(Spectrum(-1, np.nan, epeak), z, (10, 1000))
    flux = 10 ** (52 + 1.5 * (log_epeak - 2.6)) / isotropic_luminosity(k, z)
    table = {"t90": 30, "z": z, "peak_flux": flux, "alpha": -1, "epeak": epeak}
    dataset = dataset_of(table | {"peak_alpha": -1, "peak_epeak": epeak})
    np.testing.assert_allclose(
        invert_relation(dataset, np.arange(n) < 40, "yonetoku"), z[40:], rtol=0.06
    )


def test_a_contest_is_on_the_bursts_that_every_method_answers():
    z = dict(zip(map(str, range(50)), np.linspace(0.5, 4.5, 50), strict=True))
    exact = {key: Guess(np.array([value]), np.array([value])) for key, value in z.items()}
    high = {key: Guess(guess.z_est + 1, -guess.rank) for key, guess in list(exact.items())[10:]}
    lines = Contest({"exact": exact, "high": high}, z).table().splitlines()
    assert lines[0].startswith("| 40 bursts, 7 at z > 4")
    assert "| 1.00 ± 0.00 | 0.00 ± 0.00 | 1.00" in lines[2]
    assert "| 1.00 ± 0.00 | 0.00 ± 0.00 |" in lines[3]
