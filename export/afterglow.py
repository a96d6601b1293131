"""Writing the afterglow's model folder: `tables.npz` and `manifest.json`."""

import io
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from export.folder import sha256, write_folder
from grbz_infer.inference.afterglow.folder import FORMAT_VERSION, fitted_sha256
from grbz_infer.inference.afterglow.tempering import QUALITIES
from grbz_infer.manifests import Manifest
from train.afterglow.build import Trained

_LIBRARIES = ("numpy", "scipy", "astro-sedpy", "dust-extinction", "eazy", "gdpyc")


def _pack(trained: Trained) -> bytes:
    arrays: dict[str, Any] = trained.tables._asdict() | {"population": trained.fitted.population}
    singles = {k: v.astype(np.float32) if v.dtype.kind == "f" else v for k, v in arrays.items()}
    packed = io.BytesIO()
    np.savez_compressed(packed, **singles)
    return packed.getvalue()


def export_afterglow(folder: Path, trained: Trained) -> Manifest:
    """Write the folder that `AfterglowModel` reads."""
    tables, tempering = _pack(trained), trained.fitted.tempering._asdict()
    fitted = {
        "parameters": trained.fitted.parameters._asdict(),
        "tempering": {k: dict(zip(QUALITIES, v, strict=True)) for k, v in tempering.items()},
        "absorption": trained.fitted.absorption._asdict(),
    }
    manifest = {
        "format_version": FORMAT_VERSION,
        "name": "afterglow",
        "description": "The likelihood of an afterglow's photometry, and of its X-ray column",
        **fitted,
        "fitted_sha256": fitted_sha256(fitted),
        "tables_sha256": sha256(tables),
        "source_sha256": {path.name: sha256(path.read_bytes()) for path in trained.sources},
        "libraries": {name: version(name) for name in _LIBRARIES},
        "seed": trained.seed,
        "validation": trained.validation,
        "training_bursts": trained.training_bursts,
    }
    write_folder(folder, manifest, "tables.npz", tables)
    return manifest
