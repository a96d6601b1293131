"""The paper's Table 3 and Figures 2 and 3: how the plain stack scores, by how it is scored."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import mean_absolute_error, r2_score

from grbz_infer.arrays import Floats
from grbz_infer.manifests import find_model, read_manifest
from grbz_infer.outputs.plots.canvas import ORANGE, new_figure
from train.stack.dataset import Dataset
from train.stack.fitting import assign_folds
from train.studies import published
from train.studies.pages import markdown_table
from train.studies.plain_stack import fit_plain_forest, fit_plain_networks
from train.studies.scatter import draw_against_truth

SPLITS = 6
_RESAMPLES = 1000
_WAYS = {
    "train": "Training rows",
    "own": "Test rows, forest fitted on them",
    "shuffled": "The same, redshifts shuffled",
    "held out": "Test rows, held out",
}


class Scored(NamedTuple):
    """Redshifts and their predictions."""

    z: Floats
    predicted: Floats


def score_plain_stack(dataset: Dataset, rng: np.random.Generator) -> dict[str, Scored]:
    """One 70/30 split by burst, scored in each of the four ways."""
    test = assign_folds(dataset.burst, 10, rng) < 3

    def through_forest(
        outputs: Floats, z: Floats, fitted: np.ndarray, scored: np.ndarray
    ) -> Scored:
        forest = fit_plain_forest(outputs[fitted], z[fitted], rng)
        return Scored(z[scored], forest.predict(outputs[scored]))

    shuffled = dataset.shuffled(rng)
    real, fake = (fit_plain_networks(data, ~test, rng)(data.inputs) for data in (dataset, shuffled))
    everywhere = through_forest(real, dataset.z, ~test, np.ones_like(test))
    return {
        "train": Scored(*(values[~test] for values in everywhere)),
        "own": through_forest(real, dataset.z, test, test),
        "shuffled": through_forest(fake, shuffled.z, test, test),
        "held out": Scored(*(values[test] for values in everywhere)),
    }


def table_3(scores: dict[str, list[dict[str, Scored]]]) -> str:
    """R2 (MAE) of each model: published, the plain stack's over its splits, and ours."""
    rows = []
    for name, splits in scores.items():
        shipped = read_manifest(find_model(name))["validation"]
        plain = {
            way: np.mean([(r2_score(*s[way]), mean_absolute_error(*s[way])) for s in splits], 0)
            for way in _WAYS
        }
        pairs = [(published.TRAIN_R2[name], published.TRAIN_MAE[name]), plain["train"]]
        pairs.append((published.TEST_R2[name], published.TEST_MAE[name]))
        pairs += [plain[way] for way in ("own", "shuffled", "held out")]
        pairs.append((shipped["r2"], shipped["mae"]))
        rows.append([f"`{name}`", *(f"{r2:.2f} ({mae:.2f})" for r2, mae in pairs)])
    headers = ["Train: published", "plain stack", "Test: published"]
    headers += ["forest scored on its own rows", "the same, shuffled", "held out"]
    return markdown_table(["Model", *headers, "Shipped model, held out"], rows)


def regression_band(scored: Scored, at: Floats, rng: np.random.Generator) -> Floats:
    """(3, points): the least-squares line of prediction on redshift, and its bootstrap 95% band."""
    resamples = rng.integers(len(scored.z), size=(_RESAMPLES, len(scored.z)))
    lines = [np.polyval(np.polyfit(scored.z[r], scored.predicted[r], 1), at) for r in resamples]
    line = np.polyval(np.polyfit(*scored, 1), at)
    return np.vstack([line, np.quantile(lines, [0.025, 0.975], axis=0)])


def scatter_figure(scores: dict[str, list[dict[str, Scored]]], names: list[str]) -> Figure:
    """A row of panels for each model, from its first split."""
    figure, panels = new_figure(len(names), len(_WAYS), panel=(3.0, 2.9))
    for axes, (name, way) in zip(panels, ((n, w) for n in names for w in _WAYS), strict=True):
        scored = scores[name][0][way]
        draw_against_truth(axes, *scored, "Predicted $z$")
        z = np.linspace(scored.z.min(), scored.z.max(), 50)
        line, low, high = regression_band(scored, z, np.random.default_rng(0))
        axes.fill_between(z, low, high, color=ORANGE, alpha=0.3, lw=0)
        axes.plot(z, line, color=ORANGE, lw=1.5)
        axes.set_title(_WAYS[way], fontsize=10)
        axes.text(0.4, 9.5, f"{name}\n$R^2$ = {r2_score(*scored):.2f}", va="top", fontsize=9)
    return figure
