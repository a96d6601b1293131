"""One burst's p(z) against the time since its trigger."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter

from grbz_infer.outputs.plots.canvas import BLUE, ORANGE, new_figure
from grbz_infer.outputs.plots.redshifts import draw_burst
from grbz_infer.results import Result


class Moment(NamedTuple):
    """A burst's result after one circular."""

    circular: float | None
    hours: float
    result: Result
    reported_redshift: float


def _draw_history(axes: Any, moments: Sequence[Moment]) -> None:
    at = np.maximum.accumulate([moment.hours for moment in moments])
    if (at > 0).all():
        edges = np.append(at, 1.5 * at[-1])
        axes.set(xscale="log", xlabel="Hours since the trigger")
        axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    else:
        edges = np.arange(1.0, len(moments) + 2)
        axes.set_xlabel("Messages read")
        axes.locator_params(axis="x", integer=True)

    def column(name: str) -> list[float]:
        return [getattr(moment.result, name) for moment in (*moments, moments[-1])]

    shade = {"color": BLUE, "lw": 0}
    band = (column("z_lo90"), column("z_hi90"))
    axes.fill_between(edges, *band, step="post", alpha=0.15, label="90%", **shade)
    label = "68% of a peak"
    for moment, span in zip(moments, pairwise(edges), strict=True):
        for peak in moment.result.peaks:
            opacity = 0.1 + 0.25 * peak.probability
            axes.fill_between(span, peak.z_lo68, peak.z_hi68, alpha=opacity, label=label, **shade)
            label = ""
    axes.step(edges, column("z_peak"), where="post", color=BLUE, lw=2, label="Main peak")
    axes.plot(edges[:-1], column("z_peak")[:-1], "o", color=BLUE, ms=3.5, label="A circular")
    reported = [moment.reported_redshift for moment in (*moments, moments[-1])]
    if np.isfinite(reported).any():
        axes.step(edges, reported, where="post", color=ORANGE, lw=2, label="Reported redshift")
    highest = np.nanmax([*column("z_hi90"), *reported])
    axes.set(ylabel="Redshift $z$", ylim=(0, 1.3 * highest), xlim=(0.8 * edges[0], edges[-1]))
    axes.legend(frameon=False, fontsize=9, ncols=3, loc="upper left")


def plot_timeline(moments: Sequence[Moment]) -> Figure:
    """The peaks and intervals after each circular, beside the first and the last p(z)."""
    figure, (history, densities) = new_figure(1, 2)
    _draw_history(history, moments)
    first, *later = [moment for moment in moments if moment.result.status == "ok"]
    label = "First answer" if first.circular is None else f"After GCN {first.circular}"
    earlier = {label: first.result.distribution} if later else {}
    draw_burst(densities, (later or [first])[-1].result, earlier)
    figure.suptitle(moments[-1].result.name or "Burst", parse_math=False)
    return figure
