"""A fitted Amati or Yonetoku relation."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from grbz_infer.analysis.relations import Correlation
from grbz_infer.outputs.plots.canvas import BLUE, GREY, ORANGE, new_figure
from grbz_infer.physics.correlations import LineFit

_LABELS = {
    "ep_rest": r"Rest-frame $E_{\rm p}$ (keV)",
    "e_iso": r"$E_{\rm iso}$ (erg)",
    "l_iso": r"$L_{\rm iso}$ (erg s$^{-1}$)",
}
_MOST_POINTS, _MOST_ERROR_BARS = 5000, 500


def _describe(fit: LineFit) -> str:
    return (
        rf"$m$ = {fit.m:.2f} $\pm$ {fit.errors[0]:.2f}, $\sigma_{{\rm ext}}$ = {fit.sigma_ext:.2f}"
    )


def draw_correlation(axes: Any, correlation: Correlation) -> None:
    """The bursts and the fit: with its equation 9 band, and for pseudo-redshifts with its null."""
    count = len(correlation.points.x)
    x, y, sigma_x, sigma_y = (values[:: 1 + count // _MOST_POINTS] for values in correlation.points)
    fit, grid = correlation.fit, np.linspace(x.min() - 0.1, x.max() + 0.1, 100)
    is_pseudo = correlation.null is not None
    if is_pseudo or count > _MOST_ERROR_BARS:
        kind = "at one draw from $p(z)$" if is_pseudo else "with a measured $z$"
        axes.plot(
            10**x, 10**y, ".", ms=3, mew=0, color=GREY, zorder=1, label=f"{count:,} bursts {kind}"
        )
    else:
        bars = [
            abs(10 ** (v + np.outer([-1, 1], s)) - 10**v) for v, s in ((y, sigma_y), (x, sigma_x))
        ]
        style = {"ms": 3, "color": "black", "ecolor": GREY, "elinewidth": 0.6}
        axes.errorbar(
            10**x, 10**y, *bars, "o", **style, label=f"{count:,} bursts with a measured $z$"
        )
    line, band = fit.line(grid), fit.band(grid)
    color, style_name, label = (
        (BLUE, "-", "Pseudo-$z$ fit") if is_pseudo else ("black", "-.", "Measured-$z$ fit")
    )
    axes.fill_between(
        10**grid, 10 ** (line - band), 10 ** (line + band), color=color, alpha=0.12, lw=0
    )
    label += f" and $1\\sigma$ band: {_describe(fit)}"
    axes.plot(10**grid, 10**line, color=color, ls=style_name, lw=1.8, zorder=4, label=label)
    if null := correlation.null:
        label = f"Shuffled null: {_describe(null)}"
        axes.plot(
            10**grid, 10 ** null.line(grid), color=ORANGE, ls="--", lw=1.8, zorder=5, label=label
        )
    (x_name, _), (y_name, _) = correlation.axes
    axes.set(xscale="log", yscale="log", xlabel=_LABELS[x_name], ylabel=_LABELS[y_name])
    axes.legend(fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.17), frameon=False)


def plot_correlation(correlation: Correlation, *others: Correlation) -> Figure:
    """`draw_correlation` as a figure, with any other fits of the relation on the same axes."""
    figure, (axes,) = new_figure(panel=(5.4, 4.9 + 0.5 * len(others)))
    for each in sorted((correlation, *others), key=lambda each: each.null is None):
        draw_correlation(axes, each)
    axes.set_title(
        f"{correlation.relation.title()} relation ({correlation.frame.metadata()['eband']})"
    )
    return figure
