"""One model from start to finish: validate, fit, export."""

from pathlib import Path

import numpy as np

from export.folder import export_model
from grbz_infer.analysis.metrics import Outcomes
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.inference.features import prepare_table
from grbz_infer.manifests import Manifest
from train.progress import counting
from train.stack.dataset import Dataset
from train.stack.fitting import fit_final
from train.stack.networks import Recipe
from train.stack.validation import Plan, validate


def build_model(
    dataset: Dataset,
    folder: Path,
    recipe: Recipe,
    plan: Plan,
    catalogue: Measurements | None = None,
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


def build_afterglow(data: Path, folder: Path, plan: Plan) -> Manifest:
    """Write the afterglow likelihood's folder. Its cross-validation is not repeated."""
    from export.afterglow import export_afterglow
    from train.afterglow.build import train_afterglow

    with counting("afterglow", plan.folds) as advance:
        trained = train_afterglow(data, plan.seed, plan.folds, advance)
    return export_afterglow(folder, trained)
