"""`grbz.plot`: any result or analysis, on the caller's axes."""

from typing import Any

import numpy as np

from grbz_infer.analysis.comparison import Comparison
from grbz_infer.analysis.fitting.result import SedFit
from grbz_infer.analysis.population import Population
from grbz_infer.analysis.relations import Correlation
from grbz_infer.errors import InputError
from grbz_infer.outputs.plots.canvas import BLUE, new_figure
from grbz_infer.outputs.plots.fit import draw_fit
from grbz_infer.outputs.plots.population import PANELS
from grbz_infer.outputs.plots.redshifts import draw_burst, draw_comparison, steps_of
from grbz_infer.outputs.plots.relations import draw_correlation
from grbz_infer.results import Result, Results

_MOST_CURVES = 8
_BLOCK_ROWS = 4096


def _draw_results(axes: Any, results: Results) -> None:
    if not len(rows := np.flatnonzero(results.ok)):
        raise InputError("there is no p(z) to plot: no burst has an estimate")
    if len(rows) == 1:
        draw_burst(axes, results[int(rows[0])], steps_of(results, int(rows[0])))
        return
    z = np.linspace(0, max(8, 1.1 * results.z_hi90[rows].max()), 500)
    if len(rows) <= _MOST_CURVES:
        curves = axes.plot(z, results.distribution.take(rows).pdf(z).T)
        labels = [str(results.name[row]) or f"Row {row}" for row in rows]
    else:
        blocks = np.array_split(rows, 1 + len(rows) // _BLOCK_ROWS)
        total = sum(results.distribution.take(block).pdf(z).sum(axis=0) for block in blocks)
        curves = axes.plot(z, total / len(rows), color=BLUE)
        labels = [f"Mean p(z) of {len(rows):,} bursts"]
    axes.set(xlabel="Redshift $z$", ylabel="Probability per unit $z$", xlim=(0, z[-1]))
    axes.set_ylim(bottom=0)
    for text in axes.legend(curves, labels, frameon=False, fontsize=9).get_texts():
        text.set_parse_math(False)


def plot_results(results: Results) -> Any:
    """A figure of one burst's p(z), of a few, or of the mean of many."""
    figure, (axes,) = new_figure()
    _draw_results(axes, results)
    if len(scored := results[results.ok]) == 1:
        axes.set_title(f"{scored[0].name}: {', '.join(scored[0].evidence)}", parse_math=False)
    return figure


def plot(what: Any, ax: Any = None, *, panel: str | None = None) -> Any:
    """Draw on matplotlib axes, by default the current ones, and return them.

    `what` is a `Result`, `Results`, or what `fit`, `population`, `correlate` or `compare` returns.
    A population has the panels `distribution`, `luminosity` and `rate`: name one, or give three
    axes.
    """
    if not isinstance(what, Result | Results | Population | Correlation | Comparison | SedFit):
        raise InputError(
            f"cannot plot a {type(what).__name__}: give a Result, Results, or what fit, "
            "population, correlate or compare returns"
        )
    most = len(PANELS) if isinstance(what, Population) and panel is None else 1
    if panel is not None and not (isinstance(what, Population) and panel in PANELS):
        raise InputError(f"only a population has panels: {', '.join(PANELS)}")
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    if not 1 <= len(all_axes := np.ravel(ax)) <= most:
        raise InputError(f"this takes at most {most} axes, not {len(all_axes)}")
    if isinstance(what, Population):
        for axes, name in zip(all_axes, [panel] if panel else PANELS, strict=False):
            PANELS[name](axes, what)
    elif isinstance(what, SedFit):
        draw_fit(all_axes[0], what)
    elif isinstance(what, Correlation):
        draw_correlation(all_axes[0], what)
    elif isinstance(what, Comparison):
        draw_comparison(all_axes[0], what)
    elif isinstance(what, Results):
        _draw_results(all_axes[0], what)
    elif what.status == "ok":
        draw_burst(all_axes[0], what, {})
    else:
        raise InputError(f"there is no p(z) to plot: {what.reason}")
    return ax
