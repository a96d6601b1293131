"""Counting fits."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


@contextmanager
def counting(label: str, total: int) -> Iterator[Callable[[], None]]:
    """A function to call after each fit: a bar on a terminal, and a line now and then in a log."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    is_terminal = sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), disable=not is_terminal) as progress:
        task = progress.add_task(label, total=total)

        def advance() -> None:
            progress.advance(task)
            done = int(progress.tasks[task].completed)
            if not is_terminal and done % max(total // 4, 1) == 0:
                print(f"{label}: {done} of {total} fits", file=sys.stderr)

        yield advance
