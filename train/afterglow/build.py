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
from train.afterglow.folds import Variant, cross_validate, fit, make_splits, split
from train.afterglow.gamma_rays import read_population
from train.afterglow.tables import build_tables
from train.afterglow.validation import Groups, column_figures, report
from train.data.sources import DataFiles

_SHUFFLES = 2  # a stream of the seed that the folds and the fits do not use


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
    """Build everything from the data in `folder`. `advance` is called `2 * folds` times."""
    files = DataFiles(folder)
    templates, population = Templates(build_tables(files)), read_population(files)
    cases, product = read_cases(files, population, templates), Variant()
    splits = make_splits(population, seed, folds)
    held_out = cross_validate(templates, cases, population.z, splits, product, advance)
    validation = report(cases, population, held_out, read_complete_samples(files))
    validation["xrt_column"] = column_figures(cases, population, held_out, splits)

    shuffled = population.shuffled(np.random.default_rng([seed, _SHUFFLES]))
    splits = make_splits(shuffled, seed, folds)
    control = cross_validate(templates, cases, shuffled.z, splits, product, advance)
    groups = Groups(cases, shuffled.z)
    validation["shuffled_redshifts"] = groups.figures(control.final, control.prior, groups.samples)
    validation["method"] = (
        f"{folds}-fold cross-validation by burst, on spectroscopic redshifts; the stack, the "
        "priors and the calibration are refitted in each fold; errors from resampling the bursts"
    )

    everything = split(population, np.ones(len(population.z), bool), seed, folds)
    fitted = fit(templates, cases, population.z, everything, product)
    trained_on = sorted({case.burst for case in cases if case.view in FITTED_VIEWS and case.epoch})
    bursts = [
        {"name": population.names[i][0], "names": population.names[i], "redshift": population.z[i]}
        for i in trained_on
        if population.z[i] > 0
    ]
    return Trained(templates.tables, fitted, validation, bursts, sorted(files.used), seed)
