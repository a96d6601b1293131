"""Progress bars, on a terminal and for large inputs only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_ROWS_WORTH_A_BAR = 100_000


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], object]]:
    """A function to call with each number of finished rows."""
    if total < _ROWS_WORTH_A_BAR or not sys.stderr.isatty():
        yield lambda rows: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        bar.console.show_cursor()  # a signal ends the process with no chance to restore it
        task = bar.add_task(label, total=total)
        yield lambda rows: bar.advance(task, rows)
