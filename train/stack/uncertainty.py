"""What the training labels leave unknown of a fitted stack."""

from grbz_infer.analysis.uncertainty import Uncertainty
from grbz_infer.arrays import Mask
from grbz_infer.inference.closed_form import ClosedForm
from train.stack.dataset import Dataset
from train.stack.fitting import Stack


def fit_uncertainty(
    stack: Stack, dataset: Dataset, rows: Mask | slice = slice(None)
) -> Uncertainty:
    """For a stack that was fitted to the rows. Each burst counts as one label."""
    return Uncertainty.fit(
        dataset.declaration.intake.inputs,
        dataset.inputs[rows],
        stack.predict(dataset.inputs[rows]),
        ClosedForm([stack.base], 0.0, 1.0),
        dataset.weights[rows],
        dataset.z[rows],
    )
