"""The kinds of burst that a user can have, for each of which a manifest gives held-out skill."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grbz_infer.analysis.track_record import is_in_situation
from grbz_infer.arrays import Mask
from train.stack.dataset import Dataset

Situation = dict[str, Any]
"""The inputs that a burst `needs`, and the `ranges` that some must lie in; None is no bound."""

_OPTIONAL = {"beta", "peak_beta"}
_FEWEST_IN_A_THIRD = 30


def brightness_field(inputs: tuple[str, ...]) -> str:
    """The input that says best how bright a burst is."""
    return next(name for name in ("peak_photon_flux", "peak_flux", "fluence") if name in inputs)


def rows_in(dataset: Dataset, situation: Situation) -> Mask:
    """The rows that are in a situation."""
    inputs = dict(zip(dataset.declaration.intake.inputs, dataset.inputs.T, strict=True))
    return np.asarray(is_in_situation(situation, inputs))


def situations(dataset: Dataset) -> Iterator[tuple[str, str, Situation]]:
    """Each situation with its case and its label, the best-informed first."""
    declaration = dataset.declaration
    needs = {
        case: [name for name in inputs if name not in _OPTIONAL]
        for case, inputs in declaration.cases.items()
    }
    for case in sorted(needs, key=lambda case: -len(needs[case])):
        whole: Situation = {"needs": needs[case], "ranges": {}}
        rows, field = rows_in(dataset, whole), brightness_field(declaration.cases[case])
        if len(np.unique(dataset.burst[rows])) < 3 * _FEWEST_IN_A_THIRD:
            yield case, case, whole
            continue
        values = dataset.inputs[rows, declaration.intake.inputs.index(field)]
        edges = [
            None,
            *(float(f"{edge:.3g}") for edge in np.quantile(values, [1 / 3, 2 / 3])),
            None,
        ]
        for index, third in enumerate(("faint", "middling", "bright")):
            ranges = {field: edges[index : index + 2]}
            yield case, f"{case}, {third}", whole | {"ranges": ranges}
