"""A population's redshift distribution, luminosity function and rate."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from grbz_infer.analysis.intervals import Estimate
from grbz_infer.analysis.luminosity import REFERENCE_Z, Luminosities
from grbz_infer.analysis.population import Population
from grbz_infer.arrays import Floats
from grbz_infer.errors import InputError
from grbz_infer.outputs.plots.canvas import BLUE, ORANGE, new_figure
from grbz_infer.physics.rates import bursts_per_year, star_formation_rate

_LAST_Z_SHOWN = 10.0


def _draw_pair(axes: Any, edges: Floats, bands: list[Estimate | None], labels: list[str]) -> None:
    """Steps with a band for all bursts, and points for the measured ones."""
    (imputed, measured), (of_imputed, of_measured) = bands, labels
    if imputed:
        low, high = (np.repeat(side, 2) for side in imputed[1:])
        axes.fill_between(np.repeat(edges, 2)[1:-1], low, high, color=BLUE, alpha=0.2, lw=0)
        axes.stairs(imputed.value, edges, baseline=None, color=BLUE, lw=1.8, label=of_imputed)
    if measured and measured is not imputed:
        errors = abs(np.array(measured[1:]) - measured.value)
        style = {"color": "black", "ms": 4, "mfc": "white", "elinewidth": 0.9}
        centres = (edges[1:] + edges[:-1]) / 2
        axes.errorbar(centres, measured.value, errors, fmt="o", label=of_measured, **style)


def _labels(found: Population, counts: list[int]) -> list[str]:
    kind = "With pseudo-redshifts" if found.measured.n < found.imputed.n else "Measured redshifts"
    return [f"{kind} ({counts[0]:,})", f"Measured alone ({counts[1]:,})"]


def _z_range(found: Population) -> tuple[float, float]:
    low, high = found.z_edges[[0, -1]]
    return low, min(high, _LAST_Z_SHOWN) if low < _LAST_Z_SHOWN else high


def _fits(found: Population) -> tuple[Luminosities, Luminosities | None]:
    if found.imputed.luminosities is None:
        raise InputError(f"there is no luminosity function or rate: {found.imputed.refused}")
    return found.imputed.luminosities, found.measured.luminosities


def draw_distribution(axes: Any, found: Population) -> None:
    """The share of bursts per unit z."""
    both, widths = (found.imputed, found.measured), np.diff(found.z_edges)
    bands = [each.share and Estimate(*(side / widths for side in each.share)) for each in both]
    if found.measured is found.imputed:
        bands[1] = None
    _draw_pair(axes, found.z_edges, bands, _labels(found, [each.n for each in both]))
    axes.set(xlabel="Redshift $z$", ylabel="Share of bursts per unit $z$", xlim=_z_range(found))
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False, fontsize=9)


def draw_luminosity_function(axes: Any, found: Population) -> None:
    """The luminosity function at z = 0, with the evolution that was taken out."""
    fit, _ = fits = _fits(found)
    labels = _labels(found, [each.n if each else 0 for each in fits])
    for index, each in enumerate(fits):
        if each and found.evolution is None:
            k, low, high = each.k
            labels[index] += f", $k = {k:.1f}_{{-{k - low:.1f}}}^{{+{high - k:.1f}}}$"
        elif each:
            labels[index] += f", $k = {found.evolution:g}$ assumed"
    _draw_pair(axes, fit.log_l_edges, [each.function if each else None for each in fits], labels)
    axes.set(
        xlabel=r"$\log_{10}$ of $L_0 = L_{\rm iso}\,/\,(1+z)^k$ (erg s$^{-1}$)",
        ylabel=f"Bursts per dex, for each above $10^{{{fit.log_l_reference:g}}}$",
        yscale="log",
    )
    axes.legend(frameon=False, fontsize=9, loc="lower left")


def draw_rate(axes: Any, found: Population) -> None:
    """The comoving rate, with the star-formation history scaled to it at z = 1-2."""
    fit, _ = fits = _fits(found)
    labels = _labels(found, [each.n if each else 0 for each in fits])
    _draw_pair(axes, found.z_edges, [each.rate if each else None for each in fits], labels)
    centres = (found.z_edges[1:] + found.z_edges[:-1]) / 2
    for (limit, each), dashes in zip(fit.higher_limits.items(), ("-.", ":"), strict=False):
        if each:
            label = f"Above {limit:g} ({each.n:,}), $k = {each.k.value:.1f}$"
            axes.plot(centres, each.rate.value, color=BLUE, ls=dashes, lw=1, label=label)
    formed, volume = (
        bursts_per_year(REFERENCE_Z, found.frame.cosmology, rate)
        for rate in (star_formation_rate, np.ones_like)
    )
    z = np.linspace(*_z_range(found), 200)
    curve = star_formation_rate(z) * fit.reference_rate * volume / formed
    axes.plot(z, curve, color=ORANGE, ls="--", lw=1.8, label="Star formation, scaled")
    label = "Comoving rate, relative to $z$ = 1-2"
    if found.exposure is not None:
        label = f"Rate, $L_0 > 10^{{{fit.log_l_reference:g}}}$ (Gpc$^{{-3}}$ yr$^{{-1}}$)"
    axes.set(xlabel="Redshift $z$", ylabel=label, xlim=_z_range(found), yscale="log")
    axes.set_ylim(bottom=axes.get_ylim()[0] / 4)  # room for the legend
    axes.legend(frameon=False, fontsize=8, loc="lower left")


PANELS: dict[str, Callable[[Any, Population], None]] = {
    "distribution": draw_distribution,
    "luminosity": draw_luminosity_function,
    "rate": draw_rate,
}


def plot_population(found: Population) -> Figure:
    """Each panel that the sample supports."""
    drawn = list(PANELS.values()) if found.imputed.luminosities else [draw_distribution]
    figure, panels = new_figure(1, len(drawn), panel=(4.4, 3.9))
    for axes, draw in zip(panels, drawn, strict=True):
        draw(axes, found)
    panels[0].set_title("Long bursts, with 68% bands", fontsize=10)
    if sample := found.sample:
        for axes in panels[1:]:
            axes.set_title(f"Peak flux above {sample.limit:g} {sample.unit}", fontsize=10)
    return figure
