"""The afterglow model from start to finish: tables, validation and the final fit."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.inference.afterglow.folder import Fitted
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.afterglow.templates import Templates
from train.afterglow.cases import FITTED_VIEWS, read_cases
from train.afterglow.complete import read_complete_samples
from train.afterglow.folds import Fitter, held_out, make_splits, split
from train.afterglow.gamma_rays import read_population
from train.afterglow.tables import build_tables
from train.afterglow.validation import report
from train.data.sources import DataFiles


class Trained(NamedTuple):
    """All that goes into the model's folder."""

    tables: Tables
    fitted: Fitted
    validation: dict[str, Any]
    training_bursts: list[dict[str, Any]]
    sources: list[Path]
    seed: int


def train_afterglow(
    folder: Path, seed: int = 0, folds: int = 10, advance: Callable[[], object] = lambda: None
) -> Trained:
    """Build everything from the data in `folder`. `advance` is called for each fold."""
    files = DataFiles(folder)
    templates, population = Templates(build_tables(files)), read_population(files)
    cases = read_cases(files, population, templates)
    fitter, splits = Fitter(templates, cases, population.z), make_splits(population, seed, folds)
    fits = []
    for fold in splits:
        fits.append(fitter.fit(fold))
        advance()
    predicted = held_out(templates.tables, cases, splits, fits)
    validation = report(cases, population, predicted, read_complete_samples(files))
    validation["method"] = (
        f"{folds}-fold cross-validation by burst, on spectroscopic redshifts; the stack, the "
        "priors and the tempering are refitted in each fold; errors from resampling the bursts"
    )

    fitted = fitter.fit(split(population, np.ones(len(population.z), bool), seed, folds))
    trained_on = sorted({c.burst for c in cases if c.view in FITTED_VIEWS and c.choices})
    bursts = [
        {"name": population.names[i][0], "names": population.names[i], "redshift": population.z[i]}
        for i in trained_on
        if population.z[i] > 0
    ]
    return Trained(templates.tables, fitted, validation, bursts, sorted(files.used), seed)
