"""The paper's Tables 2 and 4, and Figure 4: its samples, and their redshift distributions."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import ks_2samp

from grbz_infer.analysis.comparison import Comparison, compare
from grbz_infer.arrays import Floats
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.estimator import Estimator
from grbz_infer.inference.features import FAILS_PAPERS_CUTS, prepare_table
from grbz_infer.outputs.plots.canvas import GREY, new_figure
from grbz_infer.outputs.plots.redshifts import draw_comparison
from train.data.sample import Sample
from train.data.sightings import read_table
from train.stack.dataset import Dataset
from train.stack.declarations import DECLARATIONS
from train.studies import published
from train.studies.pages import markdown_table
from train.studies.plain_stack import fit_plain_stack

_END_OF_PAPERS_CATALOGUE = "GRB180712"
_HISTOGRAM_BINS = 20


def passing_cuts(bursts: Measurements, model: str) -> Measurements:
    """The long bursts that have the model's inputs, from a good fit."""
    return bursts.take(prepare_table(bursts, DECLARATIONS[model].intake).ok)


def _before_and_after_cuts(bursts: Measurements, model: str) -> str:
    prepared = prepare_table(bursts, DECLARATIONS[model].intake)
    lacking = [rows for rows, fault in prepared.faults if fault not in FAILS_PAPERS_CUTS.values()]
    return f"{len(bursts) - np.sum(np.any(lacking, axis=0))} → {prepared.ok.sum()}"


def table_2(sample: Sample, unlabelled: Measurements, konus_spectra: Path) -> str:
    """Sample sizes: published, and ours before and after the cuts on the fit."""
    spectra = read_table(konus_spectra, "type", "model")
    listed = list(zip(spectra["Model"].texts(), spectra["Type"].texts(), strict=True))
    early = unlabelled.take(unlabelled.names < _END_OF_PAPERS_CATALOGUE)
    rows = []
    for inputs in published.INPUT_SETS:
        row: list[object] = [inputs]
        for name in (f"gbm-{inputs}", f"kw-{inputs}"):
            own = sample.measurements.take(
                np.isin(sample.instrument, DECLARATIONS[name].instruments)
            )
            row += [published.SAMPLE_SIZES[name], _before_and_after_cuts(own, name)]
        fit, *intervals = inputs.split("-")
        kinds = [
            ({"band": "BAND", "comp": "CPL"}[fit], {"fluence": "i", "flux": "p"}[i])
            for i in intervals
        ]
        row += [sum(map(listed.count, kinds)), published.SAMPLE_SIZES[f"unlabelled-{inputs}"]]
        rows.append([*row, _before_and_after_cuts(early, f"gbm-{inputs}")])
    headers = ["GBM with z: paper", "ours", "Konus-Wind: paper", "ours", "Part II's rows"]
    return markdown_table(["Inputs", *headers, "GBM without z: paper", "ours"], rows)


def pseudo_redshifts(
    dataset: Dataset, unlabelled: Measurements, seed: int
) -> tuple[Floats, Comparison]:
    """The plain stack's redshifts for GBM's unlabelled bursts, and the shipped model's."""
    declaration = dataset.declaration
    bursts = passing_cuts(unlabelled, declaration.name)
    predict = fit_plain_stack(dataset, np.ones(len(dataset.z), bool), np.random.default_rng(seed))
    shipped = compare(Estimator(declaration.name, seed=seed).predict_measurements(bursts))
    return predict(prepare_table(bursts, declaration.intake).matrix), shipped


def table_4(samples: dict[str, tuple[Floats, Comparison]]) -> str:
    """KS p-values of the pseudo-redshifts against the training redshifts."""
    rows = []
    for name, (plain, shipped) in samples.items():
        heights = [
            np.histogram(z, _HISTOGRAM_BINS, density=True)[0] for z in (plain, shipped.reference)
        ]
        tests = shipped.to_dict()
        p_values = [ks_2samp(*heights).pvalue, ks_2samp(plain, shipped.reference).pvalue]
        p_values += [tests[kind]["p_value"] for kind in ("medians", "draws", "prior")]
        rows.append(
            [f"`{name}`", len(plain), published.KS_P_VALUES[name], *(f"{p:.2g}" for p in p_values)]
        )
    headers = ["Published", "Plain stack, 20 bin heights", "Plain stack, samples"]
    return markdown_table(
        ["Model", "n", *headers, "Shipped: medians", "draws", "prior alone"], rows
    )


def figure_4(samples: dict[str, tuple[Floats, Comparison]]) -> Figure:
    """The histograms of the two models that the paper chose."""
    figure, panels = new_figure(1, 2)
    for axes, name in zip(panels, ("kw-gbm-comp-flux", "kw-gbm-band-fluence-flux"), strict=True):
        plain, shipped = samples[name]
        heights = np.histogram(plain, np.arange(0, 10, 0.4), density=True)
        axes.stairs(*heights, color=GREY, ls="-.", lw=1.5, zorder=3, label="Plain stack")
        draw_comparison(axes, shipped)
        axes.set_title(name)
    return figure
