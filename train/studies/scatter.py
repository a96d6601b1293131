"""The panel of predicted against measured redshift."""

from typing import Any

from grbz_infer.arrays import Floats
from grbz_infer.outputs.plots.canvas import BLUE, GREY


def draw_against_truth(axes: Any, z: Floats, predicted: Floats, label: str) -> None:
    """The points and the line of equality, on axes that hold every known burst."""
    axes.plot([0, 10], [0, 10], color=GREY, ls="--", lw=1)
    axes.plot(z, predicted, "o", ms=3, mew=0, alpha=0.7, color=BLUE)
    axes.set(xlabel="Measured redshift $z$", ylabel=label, xlim=(0, 10), ylim=(0, 10))
