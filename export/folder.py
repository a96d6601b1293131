"""Writing a model folder: `model.onnx` and `manifest.json`."""

import hashlib
import json
import re
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from export.graph import build_graph
from export.parity import check_parity
from grbz_infer.arrays import Singles
from grbz_infer.bursts.fields import FIELDS
from grbz_infer.errors import OutputError
from grbz_infer.manifests import FORMAT_VERSION, Manifest
from grbz_infer.outputs.atomic import atomic_write
from train.stack.dataset import Dataset
from train.stack.fitting import Stack
from train.stack.networks import Recipe
from train.stack.uncertainty import fit_uncertainty

_LIBRARIES = (
    "grbz_infer", "numpy", "tensorflow", "sklearn", "tf2onnx", "skl2onnx", "onnx", "onnxruntime",
)  # fmt: skip
_INNERMOST = re.compile(
    r'^( {2,}(?:"[^\n]*": )?)([\[{])\n((?:[^\[\]{}]|\[[^\[\]{}]*\])*?)\n *([\]}])', re.M
)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _inputs(dataset: Dataset) -> list[dict[str, Any]]:
    entries = []
    for name, column in zip(dataset.declaration.intake.inputs, dataset.inputs.T, strict=True):
        seen = [float(f"{value:.7g}") for value in column[~np.isnan(column)]]
        extent = {"min": min(seen, default=None), "max": max(seen, default=None)}
        entries.append({"name": name, "unit": FIELDS[name].unit, **extent, "rows": len(seen)})
    return entries


def _training_bursts(dataset: Dataset) -> list[dict[str, Any]]:
    labels = (dataset.sample.labels[index] for index in np.unique(dataset.burst))
    return [
        {
            "name": each.names[0],
            "names": each.names,
            "redshift": each.z,
            "photometric": each.is_photometric,
        }
        for each in labels
    ]


def _to_json(manifest: Manifest) -> str:
    """Indented, with each burst and each set of figures on one line."""
    text = json.dumps(manifest, indent=1, allow_nan=False)
    return _INNERMOST.sub(lambda m: m[1] + m[2] + re.sub(r"\n *", " ", m[3]).strip() + m[4], text)


def write_folder(folder: Path, manifest: Manifest, name: str, content: bytes) -> None:
    """Write a manifest, and the one file that it describes."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot create {folder}: {error.strerror}") from error
    with (
        atomic_write(folder / "manifest.json", overwrite=True) as manifest_file,
        atomic_write(folder / name, overwrite=True) as file,
    ):
        file.write(content)
        manifest_file.write((_to_json(manifest) + "\n").encode())


def export_model(
    folder: Path,
    stack: Stack,
    dataset: Dataset,
    checked_inputs: Singles,
    recipe: Recipe,
    seed: int,
    validation: dict[str, Any],
) -> Manifest:
    """Export the stack. Nothing is written unless the graph agrees with it on `checked_inputs`."""
    declaration = dataset.declaration
    graph = build_graph(stack, declaration.name)
    manifest = {
        "format_version": FORMAT_VERSION,
        "name": declaration.name,
        "description": declaration.description,
        "inputs": _inputs(dataset),
        "requires": declaration.intake.requires,
        "band_kev": declaration.intake.band,
        "fit": declaration.intake.fit,
        "usual": declaration.intake.usual,
        "graph_sha256": sha256(graph),
        "parity": check_parity(graph, stack, checked_inputs),
        "source_sha256": {path.name: sha256(path.read_bytes()) for path in dataset.sample.sources},
        "libraries": {name: import_module(name).__version__ for name in _LIBRARIES},
        "seed": seed,
        "recipe": asdict(recipe),
        "validation": validation,
        "uncertainty": fit_uncertainty(stack, dataset).to_dict(),
        "training_bursts": _training_bursts(dataset),
    }
    write_folder(folder, manifest, "model.onnx", graph)
    return manifest
