"""One burst's p(z), and the redshift distribution of many."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from grbz_infer.inference.distribution import Distribution
from grbz_infer.inference.terms import CLUES
from grbz_infer.outputs.plots.canvas import BLUE, ORANGE, new_figure
from grbz_infer.outputs.plots.spectrum import draw_spectrum
from grbz_infer.results import Result, Results

if TYPE_CHECKING:  # it would bring in scipy.stats
    from grbz_infer.analysis.comparison import Comparison
    from grbz_infer.inference.afterglow.explanation import Explanation

_STEP_STYLES = ((ORANGE, "--"), ("0.35", "-."))
_SAMPLE_STYLES: dict[str, dict[str, Any]] = {
    "draws": {"label": "Draws from $p(z)$", "color": BLUE, "linewidth": 1.8},
    "medians": {"label": "Medians of $p(z)$", "color": "black", "linestyle": ":", "linewidth": 1.3},
    "prior": {
        "label": "Draws from the prior",
        "color": ORANGE,
        "linestyle": "--",
        "linewidth": 1.5,
    },
}


def steps_of(results: Results, row: int) -> dict[str, Distribution]:
    """What one row's p(z) was before its evidence, and before the last of it."""
    result = results[row]
    steps = {"Prior": results.priors()[result.model]}
    others = {clue.name for clue in CLUES}
    if others.intersection(result.evidence) and not others.issuperset(result.evidence):
        steps["Gamma rays alone"] = results.gamma_ray_distribution.take(row)
    return steps


def draw_burst(axes: Any, result: Result, steps: Mapping[str, Distribution]) -> None:
    """A burst's p(z) with its 90% interval and each peak's 68%, beside the steps that led to it."""
    marked, kind = result.z_measured, "Measured"
    if np.isnan(marked):
        marked, kind = result.z_reported, f"Reported ({result.z_reported_kind})"
    z = np.linspace(0, np.nanmax([8, 1.1 * result.ppf(0.995), 1.1 * marked]), 1200)
    shades = [("90%", result.z_lo90, result.z_hi90, 0.15)]
    if is_single := len(result.peaks) == 1:
        shades.append(("68%", result.z_lo68, result.z_hi68, 0.35))
    else:
        shades += [
            (f"Peak at {each.z:.2f} ({each.probability:.0%})", each.z_lo68, each.z_hi68, 0.35)
            for each in result.peaks
        ]
    for name, low, high, opacity in shades:
        inside, label = np.linspace(low, high, 600), f"{name}: {low:.2f} to {high:.2f}"
        axes.fill_between(inside, result.pdf(inside), color=BLUE, alpha=opacity, lw=0, label=label)
    label = "$p(z)$" + f", median {result.z_est:.2f}" * is_single
    axes.plot(z, result.pdf(z), color=BLUE, lw=2, label=label)
    for (label, step), (color, style) in zip(steps.items(), _STEP_STYLES, strict=False):
        axes.plot(z, step.pdf(z), color=color, lw=1.5, ls=style, label=label)
    if not np.isnan(marked):
        axes.axvline(marked, color="black", ls=":", label=f"{kind}: {marked:g}")
    axes.set(xlabel="Redshift $z$", ylabel="Probability per unit $z$", xlim=(0, z[-1]))
    axes.set_ylim(bottom=0)
    axes.legend(edgecolor="none", framealpha=0.9, fontsize=9)


def plot_burst(
    result: Result, steps: Mapping[str, Distribution], afterglow: "Explanation | None" = None
) -> Figure:
    """`draw_burst` as a figure, beside any photometry with its best-fitting spectra."""
    has_spectrum = bool(afterglow and afterglow.sed and len(afterglow.sed.mag))
    figure, panels = new_figure(1, 1 + has_spectrum)
    draw_burst(panels[-1], result, steps)
    if afterglow and has_spectrum:
        draw_spectrum(panels[0], afterglow)
    figure.suptitle(f"{result.name or 'Burst'}: {', '.join(result.evidence)}", parse_math=False)
    return figure


def draw_comparison(axes: Any, comparison: "Comparison") -> None:
    """Histograms of the pseudo-redshifts over the measured ones, with the KS p-values."""
    tests = comparison.to_dict()
    samples = (comparison.reference, comparison.samples["draws"])
    edges = np.arange(0, max(8, *(np.quantile(sample, 0.999) for sample in samples)) + 0.5, 0.4)

    def density(sample: Any) -> Any:
        return np.histogram(sample, edges)[0] / len(sample) / np.diff(edges)

    label = f"{comparison.against.title()} redshifts ({tests['n_reference']:,})"
    axes.stairs(density(comparison.reference), edges, fill=True, color="0.83", label=label)
    for name, style in _SAMPLE_STYLES.items():
        label = f"{style['label']}: $p_{{\\rm KS}}$ = {tests[name]['p_value']:.2g}"
        axes.stairs(density(comparison.samples[name]), edges, **style | {"label": label})
    axes.set(xlabel="Redshift $z$", ylabel="Share of bursts per unit $z$", xlim=(0, edges[-1]))
    axes.legend(frameon=False, fontsize=9)


def plot_comparison(comparison: "Comparison") -> Figure:
    """`draw_comparison` as a figure."""
    figure, (axes,) = new_figure()
    draw_comparison(axes, comparison)
    axes.set_title(f"Pseudo-redshifts of {len(comparison.samples['draws']):,} bursts")
    return figure
