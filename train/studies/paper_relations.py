"""The paper's Table 5 and Figures 5 to 7: the Amati and Yonetoku fits, with no k-correction."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from grbz_infer.analysis.emission import RestFrame
from grbz_infer.analysis.relations import Correlation, fit_measured, fit_pseudo
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.estimator import Estimator
from grbz_infer.outputs.plots.canvas import BLUE, ORANGE, new_figure
from grbz_infer.outputs.plots.relations import draw_correlation
from grbz_infer.physics.correlations import LineFit
from grbz_infer.physics.cosmology import FlatCosmology
from train.stack.dataset import Dataset
from train.studies import published
from train.studies.pages import markdown_table, with_error
from train.studies.paper_samples import passing_cuts

PSEUDO_MODEL = "kw-gbm-comp-flux"
Fits = dict[tuple[str, str, str], list[Correlation]]
"""By relation, spectral fit and kind of redshift: a fit for each Hubble constant."""


def fit_relations(datasets: Mapping[str, Dataset], unlabelled: Measurements, seed: int) -> Fits:
    """On the KW-GBM samples' measured redshifts, and on GBM's pseudo-redshifts."""
    estimator = Estimator(PSEUDO_MODEL, seed=seed)
    results = estimator.predict_measurements(passing_cuts(unlabelled, PSEUDO_MODEL))
    frames = [RestFrame(FlatCosmology(h0), band=None) for h0 in published.HUBBLE_CONSTANTS]
    fits: Fits = {}
    for key in published.RELATION_FITS:
        relation, fit, kind = key
        dataset = datasets[f"kw-gbm-{fit}-{'fluence' if relation == 'amati' else 'flux'}"]
        own_fit = dataset.declaration.intake.fit
        if kind == "measured":
            rows = np.unique(dataset.burst, return_index=True)[1]
            bursts = dataset.sample.measurements.with_fit(own_fit).take(rows)
            fits[key] = [fit_measured(bursts, dataset.z[rows], relation, frame) for frame in frames]
        else:
            fits[key] = [fit_pseudo(results, relation, f, fit_name=own_fit) for f in frames]
    return fits


def _cells(fits: list[LineFit], e0: float) -> list[str]:
    fit, x = fits[0], np.log10(e0)
    k_error = np.sqrt(fit.band(x) ** 2 - fit.sigma_ext**2)
    k = [with_error(float(each.line(x)), float(k_error)) for each in fits]
    shape = [with_error(fit.m, fit.errors[0]), with_error(fit.sigma_ext, fit.errors[2])]
    return [f"{10**fit.pivot:.0f}", *k, *shape]


def table_5(fits: Fits) -> str:
    """Each published fit, ours, and any null. Every k is at the published E0."""
    rows: list[list[object]] = []
    for key, own in fits.items():
        e0, k, k_err, m, m_err, scatter, scatter_err = published.RELATION_FITS[key]
        label = f"**{key[0].title()}, {key[1].title()}, {key[2]} z**: published"
        rows.append(
            [
                label,
                "",
                e0,
                with_error(k, k_err),
                "",
                with_error(m, m_err),
                with_error(scatter, scatter_err),
            ]
        )
        count = len(own[0].points.x)
        rows.append(["ours", count, *_cells([each.fit for each in own], e0)])
        if nulls := [each.null for each in own if each.null]:
            rows.append(["shuffled null", count, *_cells(nulls, e0)])
    constants = (f"k, H0 = {h0}" for h0 in published.HUBBLE_CONSTANTS)
    return markdown_table(["Fit", "n", "E0 (keV)", *constants, "m", "sigma_ext"], rows)


def relation_figure(fits: Fits, relation: str) -> Figure:
    """Figure 5 or 6."""
    figure, panels = new_figure(1, 2, panel=(5.4, 5.4))
    for axes, fit in zip(panels, ("comp", "band"), strict=True):
        for kind in ("pseudo", "measured"):
            draw_correlation(axes, fits[relation, fit, kind][0])
        axes.set_title(f"{relation.title()} relation, {fit.title()} fits")
    return figure


def figure_7(fits: Fits) -> Figure:
    """The 1-sigma ellipses of m and k for both Hubble constants, with the nulls'."""
    figure, panels = new_figure(1, 2)
    angle = np.linspace(0, 2 * np.pi, 100)
    for axes, relation in zip(panels, ("amati", "yonetoku"), strict=True):
        own = fits[relation, "comp", "pseudo"]
        pivot = own[0].fit.pivot
        for correlation, h0, style in zip(
            own, published.HUBBLE_CONSTANTS, ("-", "--"), strict=True
        ):
            for fit, color, label in (
                (correlation.fit, BLUE, "Fit"),
                (correlation.null, ORANGE, "Shuffled null"),
            ):
                assert fit is not None
                m, k = fit.m + fit.errors[0] * np.cos(angle), fit.k + fit.errors[1] * np.sin(angle)
                axes.plot(
                    m,
                    k + m * (pivot - fit.pivot),
                    color=color,
                    ls=style,
                    lw=2.4 if color == BLUE else 1.0,
                    label=f"{label}, $H_0$ = {h0}",
                )
        axes.set(xlabel="Slope $m$", ylabel=f"$k$ at {10**pivot:.0f} keV")
        axes.set_title(f"{relation.title()} relation, Comp fits, pseudo-$z$")
        axes.margins(0.1, 0.6)
        axes.legend(frameon=False, fontsize=8, ncols=2, loc="upper center")
    return figure
