"""The model card: tables from the shipped manifests, and figures of the held-out predictions."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from grbz_infer.analysis.metrics import PIT_BINS, Outcomes, burst_weights
from grbz_infer.manifests import Manifest, find_model, has_skill, read_manifest
from grbz_infer.outputs.plots.canvas import BLUE, GREY, new_figure
from train.progress import counting
from train.stack.dataset import Dataset, read_dataset
from train.stack.declarations import PAPER_MODELS, PROMPT, SWIFT_MODEL
from train.stack.networks import Recipe
from train.stack.validation import GROUPS, Plan, cross_validate, stack_method
from train.studies.headline import headline_tables
from train.studies.pages import markdown_table, with_error, write_page
from train.studies.scatter import draw_against_truth

_COLUMNS = {
    "r": ("r", 2),
    "mae": ("MAE", 2),
    "rmse": ("RMSE", 2),
    "bias": ("Bias", 2),
    "nmad": ("NMAD", 2),
    "crps_skill": ("CRPS skill", 3),
    "coverage68": ("68%", 2),
    "coverage90": ("90%", 2),
}
_HEADERS = ["n", *(header for header, _ in _COLUMNS.values())]


def _cells(figures: dict[str, Any]) -> list[object]:
    if not figures["r"] or figures["r"] < 2 * figures["r_err"]:
        figures = figures | {"r": None}
    cells = (with_error(figures[k], figures[f"{k}_err"], n) for k, (_, n) in _COLUMNS.items())
    return [figures["n"], *cells]


def _breakdown(manifest: Manifest) -> str:
    rows = [
        [f"{label}: {name}", *_cells(figures)]
        for group, label in GROUPS.items()
        for name, figures in manifest["validation"][group].items()
        if len(manifest["validation"][group]) > 1
    ]
    within = manifest["validation"]["r_within_catalogues"]
    if len(manifest["validation"]["instruments"]) > 1:
        cells = [manifest["validation"]["n"], with_error(within["r"], within["r_err"])]
        rows.insert(
            -len(manifest["validation"]["controls"]),
            ["Within each catalogue", *cells] + [""] * (len(_COLUMNS) - 1),
        )
    return markdown_table(["", *_HEADERS], rows)


def held_out(dataset: Dataset, plan: Plan) -> dict[str, Outcomes]:
    """The product's cross-validated outcomes in each case, as a manifest's figures have them."""
    with counting(dataset.declaration.name, plan.fits) as advance:
        return cross_validate(dataset, stack_method(Recipe()), plan, advance=advance)


def _plot(dataset: Dataset, outcomes: Outcomes) -> Figure:
    figure, (scatter, histogram, coverage) = new_figure(1, 3, panel=(3.7, 3.7))
    draw_against_truth(scatter, outcomes.z[0], outcomes.z_est[0], "Held-out median of $p(z)$")
    weights = burst_weights(dataset.burst, samples=0)[0] / len(outcomes.pit)
    weights, pit = np.tile(weights, len(outcomes.pit)), outcomes.pit.ravel()
    noise = np.sqrt((PIT_BINS - 1) / len(np.unique(dataset.burst)))
    histogram.axhspan(1 - noise, 1 + noise, color="0.88", label=r"Calibrated, $\pm 1\sigma$")
    heights, edges = np.histogram(pit, PIT_BINS, (0, 1), weights=weights, density=True)
    histogram.stairs(heights, edges, color=BLUE, lw=2, baseline=None, label="Held out")
    histogram.set(xlabel="PIT: $P(Z <$ measured $z)$", ylabel="Density", xlim=(0, 1), ylim=(0, 1.7))
    histogram.legend(frameon=False, loc="lower center")
    levels = np.linspace(0, 1, 51)
    coverage.plot([0, 1], [0, 1], color=GREY, ls="--")
    coverage.plot(levels, weights @ (abs(pit - 0.5)[:, None] <= levels / 2), color=BLUE, lw=2)
    coverage.set(xlabel="Probability in the central interval", ylabel="Share of bursts inside")
    figure.suptitle(f"The {dataset.declaration.name} model, with all inputs")
    return figure


def write_card(data: Path, docs: Path) -> None:
    """Update the manual's tables and figures."""
    tables, figures = {}, {}
    for declaration in (PROMPT, SWIFT_MODEL):
        manifest = read_manifest(find_model(declaration.name))
        dataset = read_dataset(declaration, data)
        outcomes = held_out(dataset, Plan(manifest["seed"]))["all inputs"]
        tables[declaration.name] = _breakdown(manifest)
        figures[f"{declaration.name}-validation"] = _plot(dataset, outcomes)
    manifests = [read_manifest(find_model(declaration.name)) for declaration in PAPER_MODELS]
    tables["paper-models"] = markdown_table(
        ["Model", *_HEADERS, "Skill"],
        (
            [f"`{m['name']}`", *_cells(m["validation"]), "yes" if has_skill(m) else "none"]
            for m in manifests
        ),
    )
    write_page(docs, tables | headline_tables(), figures)
