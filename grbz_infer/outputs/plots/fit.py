"""A fit's figures: the spectrum with its residuals and p(z), and a corner plot."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from grbz_infer.analysis.fitting.result import FitSolution, SedFit
from grbz_infer.inference.afterglow.explanation import sed_of
from grbz_infer.outputs.plots.canvas import BLUE, new_figure, tick_inwards
from grbz_infer.outputs.plots.spectrum import MICRON, STYLES, draw_photometry

_LABELS = {"z": "$z$", "av": "$A_V$ (mag)", "beta": r"$\beta$"}
_BINS = 40
_HELD = (0.95, 0.68)
_SHOWN = 0.001  # the probability that may lie beyond each end of an axis


def _with_errors(solution: FitSolution, name: str) -> str:
    median, low, high = (getattr(solution, name + end) for end in ("", "_lo68", "_hi68"))
    errors = f"_{{-{median - low:.2f}}}^{{+{high - median:.2f}}}" * (high - low > 1e-4)
    return f"{_LABELS[name].split()[0]} = ${median:.2f}{errors}$"


def draw_fit(axes: Any, result: SedFit, residuals: Any = None) -> None:
    """The photometry, with each solution's best spectrum and its magnitudes as open squares."""
    bands = result.solutions[0].best.bands
    order = np.argsort([each.wavelength for each in bands.templates])
    sed = sed_of(bands, order)
    x, seen = sed.wavelength / MICRON, ~sed.is_limit
    for solution, (color, style) in zip(result.solutions, STYLES, strict=False):
        best = solution.best
        share = f", {solution.probability:.0%}" * (len(result.solutions) > 1)
        label = f"$z$ = {best.z:.2f}, $A_V$ = {best.av:.2f} ({solution.dust.upper()}){share}"
        axes.plot(best.wavelength / MICRON, best.mag, color=color, ls=style, lw=1.2, label=label)
        axes.plot(x, best.band_mags[order], "s", color=color, mfc="none", ms=7, mew=0.8)
        if residuals is not None:
            for shown, marker in ((seen, "o"), (~seen, "v")):
                residuals.plot(x[shown], best.sigmas[order][shown], marker, color=color, ms=4)
    spans = np.array([bands.templates[index].span for index in order]) / MICRON
    axes.hlines(sed.mag, *spans.T, color="black", lw=0.7)
    draw_photometry(axes, sed)
    axes.set_xlim(0.85 * spans.min(), 1.1 * spans.max())


def plot_fit(result: SedFit) -> Figure:
    """As wide as a journal's page, or as its column if the redshift is fixed."""
    has_z = result.assumed.z is None
    figure = Figure(figsize=(7.2 if has_z else 4.8, 3.9), layout="constrained")
    layout = [["spectrum", "z"][: 1 + has_z], ["residuals", "z"][: 1 + has_z]]
    panels: dict[str, Any] = figure.subplot_mosaic(
        layout,  # type: ignore[arg-type]
        height_ratios=(4, 1),
        width_ratios=(5, 2)[: 1 + has_z],
    )
    spectrum, residuals = panels["spectrum"], panels["residuals"]
    residuals.sharex(spectrum)
    draw_fit(spectrum, result, residuals)
    reach = max(2.5, 1.2 * abs(result.solutions[0].best.sigmas).max())
    residuals.set(xlabel=spectrum.get_xlabel(), ylabel=r"Residual ($\sigma$)", ylim=(reach, -reach))
    residuals.axhline(0, color="black", lw=0.6)
    spectrum.set_xlabel("")
    spectrum.tick_params(labelbottom=False)
    spectrum.set_title(result.name, fontsize=10, parse_math=False)
    if has_z:
        low, high = result.ppf([_SHOWN, 1 - _SHOWN])
        z = np.linspace(max(low - 0.1 * (high - low), 0), high + 0.1 * (high - low), 400)
        panels["z"].plot(z, density := result.pdf(z), color=BLUE, lw=1.2)
        for each in result.solutions:
            within = (z >= each.z_lo68) & (z <= each.z_hi68)
            panels["z"].fill_between(z, density, where=within, color=BLUE, alpha=0.25, lw=0)
        panels["z"].set(xlabel="Redshift $z$", ylabel="Probability per unit $z$", xlim=z[[0, -1]])
        panels["z"].set_ylim(bottom=0)
        panels["z"].set_title(_with_errors(result.solutions[0], "z"), fontsize=10)
    for axes in panels.values():
        tick_inwards(axes)
    return figure


def plot_corner(result: SedFit) -> Figure:
    """The parameters that were free, with the regions that hold 68% and 95%."""
    drawn = {c.name: c.array() for c in result.sample_columns(40_000) if c.name in _LABELS}
    drawn = {name: values for name, values in drawn.items() if np.ptp(values) > 1e-3}
    ends = {name: np.quantile(values, [_SHOWN, 1 - _SHOWN]) for name, values in drawn.items()}
    edges = {name: np.linspace(low, high, _BINS + 1) for name, (low, high) in ends.items()}
    figure, panels = new_figure(len(drawn), len(drawn), (2.1, 2.1))
    for place, axes in enumerate(panels):
        row, column = divmod(place, len(drawn))
        down, across = list(drawn)[row], list(drawn)[column]
        if column > row:
            axes.remove()
            continue
        if row == column:
            axes.hist(drawn[across], edges[across], histtype="step", color=BLUE)
            axes.set_title(_with_errors(result.solutions[0], across), fontsize=10)
            axes.set_yticks([], minor=True)
            axes.set_yticks([])
        else:
            _draw_regions(axes, drawn[across], drawn[down], edges[across], edges[down])
            axes.set_ylabel(_LABELS[down] * (column == 0))
            axes.tick_params(labelleft=column == 0)
        axes.set(xlim=edges[across][[0, -1]], xlabel=_LABELS[across] * (row == len(drawn) - 1))
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.tick_params(labelbottom=row == len(drawn) - 1)
    return figure


def _draw_regions(axes: Any, x: Any, y: Any, x_edges: Any, y_edges: Any) -> None:
    from scipy.ndimage import gaussian_filter

    counts = gaussian_filter(np.histogram2d(y, x, (y_edges, x_edges))[0], 0.7)
    falling = np.sort(counts, axis=None)[::-1]
    levels = falling[np.searchsorted(np.cumsum(falling), np.multiply(_HELD, falling.sum()))]
    # The outer bins reach the axes' ends, so that a region that touches a prior's edge shows it.
    centres = [np.r_[e[0], ((e[1:] + e[:-1]) / 2)[1:-1], e[-1]] for e in (x_edges, y_edges)]
    axes.contourf(*centres, counts, [*levels, falling[0] + 1], colors=["#b9cde2", BLUE])
