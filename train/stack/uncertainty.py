"""What the training labels leave unknown of a fitted stack."""

from grbz_infer.analysis.uncertainty import Uncertainty
from grbz_infer.inference.closed_form import ClosedForm
from train.stack.dataset import Dataset
from train.stack.fitting import Stack


def fit_uncertainty(stack: Stack, dataset: Dataset) -> Uncertainty:
    """For a stack that was fitted to every row. Each burst counts as one label."""
    return Uncertainty.fit(
        dataset.declaration.intake.inputs,
        dataset.inputs,
        stack.predict(dataset.inputs),
        ClosedForm([stack.base], 0.0, 1.0),
        dataset.weights,
        dataset.z,
    )
