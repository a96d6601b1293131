"""One model from start to finish: validate, fit, export."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from export.folder import export_model
from grbz_infer.bursts import Bursts
from grbz_infer.features import prepare_table
from grbz_infer.manifests import Manifest
from grbz_infer.metrics import Outcomes
from train.dataset import Dataset
from train.networks import Recipe
from train.stack import Stack, fit_stack
from train.validation import Plan, validate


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


def fit_final(dataset: Dataset, recipe: Recipe, seed: int) -> Stack:
    """The stack that is shipped, fitted to every row."""
    return fit_stack(dataset, np.ones(len(dataset.z), bool), recipe, np.random.default_rng(seed))


def build_model(
    dataset: Dataset, folder: Path, recipe: Recipe, plan: Plan, catalogue: Bursts | None = None
) -> tuple[Manifest, Outcomes]:
    """Write a model folder. The graph is checked on the training rows and on the `catalogue`."""
    with counting(dataset.declaration.name, 2 * plan.fits) as advance:
        validation, outcomes = validate(dataset, recipe, plan, advance)
    stack = fit_final(dataset, recipe, plan.seed)
    checked = [dataset.case(name) for name in dataset.declaration.cases]
    if catalogue is not None:
        prepared = prepare_table(catalogue, dataset.declaration.intake)
        checked.append(prepared.matrix[prepared.ok])
    manifest = export_model(
        folder, stack, dataset, np.concatenate(checked), recipe, plan.seed, validation
    )
    return manifest, outcomes
