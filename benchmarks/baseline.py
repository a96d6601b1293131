"""What a user has without ONNX: the same fitted stack, in TensorFlow and scikit-learn.

Only the model differs. Reading, checking and writing are this package's own on both sides, which
flatters the baseline.

    python -m benchmarks.baseline fit FOLDER
    python -m benchmarks.baseline score FOLDER INPUT OUTPUT
    python -m benchmarks.baseline warm FOLDER ROWS
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import joblib
import numpy as np
import tensorflow as tf

from grbz_infer.estimator import BLOCK_ROWS, Estimator
from grbz_infer.inference.features import prepare, prepare_table
from grbz_infer.inference.model import Model
from grbz_infer.inference.parallel import map_blocks
from grbz_infer.outputs.fits import write_fits
from grbz_infer.readers.catalog import read_catalog
from train.stack.fitting import CONTEXT, run_forests

_Task = tuple[Callable[[], object], int]
"""A function, and how many times it is called in a round."""
_BURST: dict[str, Any] = {
    "t90": 24.7,
    "alpha": -0.68,
    "epeak": 310.0,
    "fluence": 1.1e-5,
    "peak_photon_flux": 8.0,
}


def fit(folder: Path) -> None:
    """Fit `prompt`, and save it both ways."""
    from export.folder import export_model
    from grbz_infer.manifests import find_model, read_manifest
    from train.data.sources import data_folder
    from train.stack.dataset import read_dataset
    from train.stack.declarations import PROMPT
    from train.stack.fitting import fit_final
    from train.stack.networks import Recipe

    dataset, shipped = read_dataset(PROMPT, data_folder()), read_manifest(find_model("prompt"))
    stack = fit_final(dataset, Recipe(), shipped["seed"])
    export_model(
        folder, stack, dataset, dataset.inputs, Recipe(), shipped["seed"], shipped["validation"]
    )

    def compiled(function: Callable[..., Any], *shapes: list[int | None]) -> Any:
        return tf.function(function, input_signature=list(map(tf.TensorSpec, shapes)))

    module = tf.Module()
    module.front = compiled(stack.front, [None, len(PROMPT.intake.inputs)])
    module.head = compiled(stack.head, [None, 1], [None, 1], *([1, None] for _ in CONTEXT))
    tf.saved_model.save(module, str(folder / "tensorflow"))
    joblib.dump(stack.forests, folder / "forest.joblib")


def heavy_estimator(folder: Path) -> Estimator:
    """An estimator whose model runs in TensorFlow and scikit-learn. The folder is `fit`'s own."""
    module = tf.saved_model.load(str(folder / "tensorflow"))
    forests = joblib.load(folder / "forest.joblib")

    def run(matrix: Any) -> list[Any]:
        features, *context = module.front(matrix)
        outputs = module.head(*run_forests(forests, features.numpy()), *context)
        return [output.numpy() for output in outputs]

    def run_one(inputs: list[float]) -> list[float]:
        estimates, parameters = run(np.array([inputs, inputs], np.float32))
        return [*estimates.tolist()[0], *parameters.tolist()[0]]

    estimator = Estimator(folder)
    estimator.model.run_one = run_one  # type: ignore[method-assign]
    estimator.model.run = run  # type: ignore[method-assign]
    return estimator


def _seconds(function: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        function()
    return (time.perf_counter() - start) / calls


def warm(folder: Path, rows: int) -> dict[str, list[float]]:
    """Seconds for one burst and for a table in memory: ours, the baseline's, and each model's."""
    from train.data.simulation import simulate

    table, light, heavy = simulate(rows, seed=11), Estimator(folder), heavy_estimator(folder)
    sample = {name: column[:10_000] for name, column in table.items()}
    medians = [estimator.predict_table(sample).z_est for estimator in (light, heavy)]
    np.testing.assert_allclose(medians[0], medians[1], rtol=1e-2)

    ours, theirs = light.model, heavy.model
    inputs = prepare(_BURST, ours.intake).inputs
    ours.run_one(inputs)  # which fills the bound arrays
    matrix, _, _, is_scored = prepare_table(read_catalog(table).measurements, ours.intake)
    matrix = matrix[is_scored]

    def run_blocks(model: Model) -> object:
        return list(map_blocks(lambda rows: model.run(matrix[rows]), len(matrix), BLOCK_ROWS, None))

    one: list[_Task] = [
        (lambda: light.predict("GRB", **_BURST), 500),
        (lambda: heavy.predict("GRB", **_BURST), 15),
        (partial(ours._session.run_with_iobinding, ours._lone.binding), 500),
        (lambda: theirs.run_one(inputs), 15),
    ]
    bulk: list[_Task] = [
        (lambda: light.predict_table(table).columns(), 1),
        (lambda: heavy.predict_table(table).columns(), 1),
        (partial(run_blocks, ours), 1),
        (partial(run_blocks, theirs), 1),
    ]
    return {"one": _race(one, rounds=11), "bulk": _race(bulk, rounds=3)}


def _race(tasks: list[_Task], rounds: int) -> list[float]:
    times = [[_seconds(*task) for task in tasks] for _ in range(rounds)]
    return [median(side) for side in zip(*times, strict=True)]


def main(command: str, folder: str, *arguments: str) -> None:
    """Run one of the three commands."""
    if command == "fit":
        fit(Path(folder))
    elif command == "warm":
        print(json.dumps(warm(Path(folder), int(arguments[0]))))
    else:
        results = heavy_estimator(Path(folder)).predict_table(arguments[0])
        with Path(arguments[1]).open("wb") as file:
            write_fits(file, results.columns(), results.metadata(), lambda rows: None)


if __name__ == "__main__":
    main(*sys.argv[1:])
