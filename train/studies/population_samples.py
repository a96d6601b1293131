"""Two nearly complete samples, with their redshifts hidden: does imputation give them back?

No burst of a sample is in any step of the fit that scores it.
"""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from grbz_infer.analysis.population import bin_counts
from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.inference.afterglow.model import AfterglowModel
from grbz_infer.inference.closed_form import ClosedForm
from grbz_infer.inference.gridded import Gridded, tabulate
from grbz_infer.outputs.plots.canvas import BLUE, ORANGE, new_figure
from train.afterglow.cases import SWIFT_TABLE, Case, read_cases
from train.afterglow.complete import read_complete_samples
from train.afterglow.folds import Split, Variant, cross_validate
from train.afterglow.gamma_rays import Population, read_population
from train.data.sources import DataFiles
from train.stack.fitting import burst_redshifts, fit_stack
from train.stack.networks import Recipe
from train.stack.uncertainty import fit_uncertainty
from train.studies.pages import markdown_table, with_error

Z_EDGES = np.array([0, 1, 2, 3, 4, 30.0])
_DRAWS = 1000
_GRID = np.linspace(0, 8, 401)


class Hidden(NamedTuple):
    """One sample's bursts that have a redshift and BAT's figures."""

    size: int
    """Of the whole sample."""
    truth: Floats
    labels: Floats
    """The redshifts that the stack was fitted to."""
    imputed: dict[str, Floats]
    """(draws, bursts), by the evidence that was used."""


def _impute(
    bursts: Population, cases: list[Case], training: Mask, rows: Indices, rng: np.random.Generator
) -> tuple[Floats, dict[str, Floats]]:
    dataset, own = bursts.dataset, training[bursts.dataset.burst]
    stack = fit_stack(dataset, own, Recipe(), rng)
    prior, has_bat = ClosedForm([stack.base], 0.0, 1.0), ~np.isnan(bursts.inputs).all(axis=1)
    before, scored = (
        tabulate(each, np.nan, np.nan)[0].masses.astype(np.float64)
        for each in (prior.take(None), stack.predict(bursts.inputs[has_bat]))
    )
    masses = np.repeat(before, len(bursts.z), axis=0)
    masses[has_bat] = scored
    fold = Split(training, masses, before[0])
    final = cross_validate(AfterglowModel().templates, cases, bursts.z, [fold], Variant()).final
    with_uvot = masses.copy()
    for case, product in zip(cases, final, strict=True):
        if case.view == SWIFT_TABLE:
            with_uvot[case.burst] = product
    uncertainty, uniform = fit_uncertainty(stack, dataset, own), rng.random((_DRAWS, len(rows)))
    return burst_redshifts(dataset, own), {
        name: uncertainty.draw(bursts.inputs[rows], Gridded(each[rows]), prior, uniform, 0)
        for name, each in (("BAT", masses), ("BAT and UVOT", with_uvot))
    }


def hide_samples(files: DataFiles, seed: int) -> dict[str, Hidden]:
    """Refit `swift` and the afterglow likelihood without each sample, and impute its redshifts."""
    bursts, rng = read_population(files), np.random.default_rng(seed)
    cases = read_cases(files, bursts, AfterglowModel().templates)
    found = {}
    for name, redshifts in read_complete_samples(files).items():
        keys = [next((key for key in keys if key in redshifts), "") for keys in bursts.keys]
        z = np.array([redshifts.get(key, np.nan) for key in keys])
        rows = np.flatnonzero((z > 0) & ~np.isnan(bursts.inputs).all(axis=1))
        imputed = _impute(bursts, cases, np.array(keys) == "", rows, rng)
        found[name] = Hidden(len(redshifts), z[rows], *imputed)
    return found


def _cumulative(redshifts: Floats) -> Floats:
    return np.array([np.searchsorted(np.sort(z), _GRID) / len(z) for z in np.atleast_2d(redshifts)])


def p_value(truth: Floats, imputed: Floats) -> float:
    """The share of imputations that lie as far from their mean as the truth does (KS distance)."""
    curves = _cumulative(imputed)
    of_truth, of_draws = (
        abs(each - curves.mean(axis=0)).max(axis=1) for each in (_cumulative(truth), curves)
    )
    return float(np.mean(of_draws >= of_truth))


def _cells(redshifts: Floats) -> list[str]:
    shares = 100 * bin_counts(redshifts, Z_EDGES) / redshifts.shape[1]
    columns = [(np.median(redshifts, axis=1), 2), *((share, 0) for share in shares.T)]
    return [
        with_error(v.mean(), v.std(), digits) if len(v) > 1 else f"{v[0]:.{digits}f}"
        for v, digits in columns
    ]


def table(samples: dict[str, Hidden]) -> str:
    """Each sample's true distribution, and what stood in for it."""
    rows = []
    for name, (size, truth, labels, imputed) in samples.items():
        rows.append([f"**{name}**, {len(truth)} of {size}: true", *_cells(truth[None]), ""])
        for evidence, drawn in imputed.items():
            rows.append([f"From {evidence}", *_cells(drawn), f"{p_value(truth, drawn):.2f}"])
        rows.append([f"The {len(labels)} training bursts", *_cells(labels[None]), ""])
    return markdown_table(["", "Median z", "z < 1, %", "1-2", "2-3", "3-4", "z > 4", "p"], rows)


def figure(samples: dict[str, Hidden]) -> Figure:
    """The cumulative distributions."""
    drawing, panels = new_figure(1, len(samples))
    for axes, (name, (_, truth, labels, imputed)) in zip(panels, samples.items(), strict=True):
        low, high = np.quantile(_cumulative(imputed["BAT and UVOT"]), [0.16, 0.84], axis=0)
        label = "Imputed from BAT and UVOT, 68%"
        axes.fill_between(_GRID, low, high, color=BLUE, alpha=0.3, lw=0, label=label)
        axes.plot(_GRID, _cumulative(truth)[0], color="black", label="True")
        axes.plot(_GRID, _cumulative(labels)[0], color=ORANGE, ls="--", label="Training bursts")
        axes.set(xlabel="Redshift $z$", ylabel="Share of bursts below $z$", xlim=(0, 8), title=name)
        axes.legend(frameon=False, fontsize=9, loc="lower right")
    return drawing
