"""What several commands show on a terminal."""

from collections.abc import Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

_FIGURES = {
    "n": ("n", "d"),
    "r": ("r", ".2f"),
    "mae": ("MAE", ".2f"),
    "nmad": ("NMAD", ".2f"),
    "crps_skill": ("CRPS skill", ".3f"),
    "coverage68": ("68%", ".0%"),
    "coverage90": ("90%", ".0%"),
}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Leave the exit code to the caller. rich's own is 1."""
        raise BrokenPipeError


def console() -> Console:
    """A console that takes users' text as text."""
    return _Console(markup=False, highlight=False, emoji=False)


def figures_table(rows: Mapping[str, Mapping[str, Any]]) -> Table:
    """The main skill figures of several sets of bursts."""
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for header, _ in _FIGURES.values():
        table.add_column(header, justify="right", no_wrap=True)
    for label, figures in rows.items():
        cells = [
            "" if figures.get(key) is None else format(figures[key], style)
            for key, (_, style) in _FIGURES.items()
        ]
        table.add_row(label, *cells)
    return table
