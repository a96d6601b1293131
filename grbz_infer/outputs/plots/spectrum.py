"""An afterglow's photometry at one epoch, with the spectrum that fits each solution best."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

from grbz_infer.outputs.plots.canvas import BLUE, GREY, ORANGE

if TYPE_CHECKING:
    from grbz_infer.inference.afterglow.explanation import Explanation, Sed

STYLES = ((BLUE, "-"), (ORANGE, "--"), (GREY, ":"))
MICRON = 1e4


def _short(name: str) -> str:
    return name.rpartition("::")[2].removeprefix("uvot_")


def draw_spectrum(axes: Any, afterglow: "Explanation") -> None:
    """Detections as points and limits as triangles, each with its filter's name.

    A point that a solution needs to be wrong is crossed out in that solution's colour. Open
    squares are each spectrum's magnitudes through the filters.
    """
    sed = afterglow.sed
    assert sed is not None
    x = sed.wavelength / MICRON
    for peak, (color, style) in zip(afterglow.peaks, STYLES, strict=False):
        label = f"$z$ = {peak.z:.2f}, $A_V$ = {peak.av:.1f} ({peak.probability:.0%})"
        if (wrong := peak.wrong) is not None:
            label += f", {_short(sed.filter[wrong])} band wrong"
            axes.plot(x[wrong], sed.mag[wrong], "x", color=color, ms=13, mew=1.8, zorder=4)
        axes.plot(peak.wavelength / MICRON, peak.mag, color=color, ls=style, label=label)
        axes.plot(x, peak.band_mags, "s", color=color, mfc="none", ms=7, mew=0.8)
    draw_photometry(axes, sed)


def draw_photometry(axes: Any, sed: "Sed") -> None:
    """The points, the axes' labels and the legend of what has been drawn."""
    x, seen = sed.wavelength / MICRON, ~sed.is_limit
    axes.errorbar(x[seen], sed.mag[seen], sed.mag_err[seen], fmt="o", color="black", ms=5)
    axes.plot(x[~seen], sed.mag[~seen], "v", color="black", mfc="white", ms=7)
    for name, at in zip(sed.filter, zip(x, sed.mag, strict=True), strict=True):
        place = {"xytext": (0, 9), "textcoords": "offset points", "ha": "center"}
        axes.annotate(_short(name), at, fontsize=8, **place)
    epoch = f" at {sed.time:,.0f} s" if np.isfinite(sed.time) else ""
    axes.set(xscale="log", xlim=(0.7 * x.min(), 1.3 * x.max()), xlabel="Observed wavelength (µm)")
    axes.set(
        ylabel=f"AB magnitude{epoch}, dereddened",
        ylim=(np.nanmax(sed.mag) + 2, np.nanmin(sed.mag) - 1.5),
    )
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
    axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    axes.legend(frameon=False, fontsize=9, loc="lower right")
