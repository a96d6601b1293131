"""Reading the afterglow's model folder: `manifest.json` and `tables.npz`."""

import hashlib
import io
import json
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.inference.afterglow.absorption import Absorption
from grbz_infer.inference.afterglow.parameters import Parameters
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.afterglow.trust import QUALITIES, Trust
from grbz_infer.inference.gridded import CENTRES
from grbz_infer.manifests import Manifest, damaged, load_manifest

FORMAT_VERSION = 1


class Fitted(NamedTuple):
    """All that is learnt from bursts."""

    parameters: Parameters
    trust: Trust
    absorption: Absorption
    population: Floats
    """The share of the training redshifts in each cell of the grid, smoothed."""


def fitted_sha256(manifest: Manifest) -> str:
    """The hash of a manifest's fitted numbers, which an edit by hand would break."""
    numbers = [manifest[name] for name in ("parameters", "trust", "absorption")]
    return hashlib.sha256(json.dumps(numbers, sort_keys=True).encode()).hexdigest()


def read_folder(folder: Path) -> tuple[Manifest, Tables, Fitted]:
    """The folder's contents, checked against its hashes."""
    try:
        manifest = load_manifest(folder, FORMAT_VERSION)
        content = (folder / "tables.npz").read_bytes()
        if hashlib.sha256(content).hexdigest() != manifest["tables_sha256"]:
            raise ValueError("tables.npz does not match the hash in its manifest")
        if fitted_sha256(manifest) != manifest["fitted_sha256"]:
            raise ValueError("the fitted numbers do not match the hash in its manifest")
        with np.load(io.BytesIO(content), allow_pickle=False) as stored:
            arrays = {name: stored[name] for name in (*Tables._fields, "population")}
        arrays = {k: v.astype(np.float64) if v.dtype.kind == "f" else v for k, v in arrays.items()}
        population = arrays.pop("population").reshape(CENTRES.shape)
        if lacking := {"validation", "training_bursts"} - manifest.keys():
            raise KeyError(min(lacking))
        parameters = Parameters(*(manifest["parameters"][name] for name in Parameters._fields))
        trust = Trust(*(tuple(manifest["trust"][k][q] for q in QUALITIES) for k in Trust._fields))
        absorption = Absorption(**manifest["absorption"])
    except KeyError as error:
        raise damaged(folder, f"it has no {error}") from error
    except (OSError, ValueError, TypeError, BadZipFile) as error:
        raise damaged(folder, error) from error
    return manifest, Tables(**arrays), Fitted(parameters, trust, absorption, population)
