"""Making and saving a figure, without changing matplotlib's global state."""

from pathlib import Path
from typing import IO, Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from grbz_infer.errors import OutputError
from grbz_infer.outputs.atomic import atomic_write

BLUE, ORANGE, GREY = "#14508c", "#e08a2e", "0.6"
"""Dark, light and neutral, so that they stay apart in greyscale. Line styles differ too."""

# Without dates, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}


def new_figure(
    rows: int = 1, columns: int = 1, panel: tuple[float, float] = (5.4, 3.9)
) -> tuple[Figure, list[Any]]:
    """A figure and its panels, row by row."""
    figure = Figure(figsize=(panel[0] * columns, panel[1] * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        tick_inwards(axes)
    return figure, panels


def tick_inwards(axes: Any) -> None:
    """Give axes the ticks that journals use."""
    axes.minorticks_on()
    axes.tick_params(which="both", direction="in", top=True, right=True)


def plot_format(path: Path) -> str:
    """The format that a path's extension names."""
    name = path.suffix.lower().lstrip(".")
    if name not in _METADATA:
        raise OutputError(
            f"cannot tell a format from the name {path}; end it in .png, .pdf or .svg"
        )
    return name


def render(figure: Figure, file: IO[bytes], format_name: str, dpi: int = 200) -> None:
    """Write a figure to an open file."""
    with rc_context({"pdf.fonttype": 42}):  # TrueType: journals refuse the default, Type 3
        figure.savefig(file, format=format_name, dpi=dpi, metadata=_METADATA[format_name])


def save(figure: Figure, path: Path, overwrite: bool = False, dpi: int = 200) -> None:
    """Write a figure atomically."""
    format_name = plot_format(path)
    with atomic_write(path, overwrite) as file:
        render(figure, file, format_name, dpi)
