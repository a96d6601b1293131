"""Reading the afterglow's model folder: `manifest.json` and `tables.npz`."""

import hashlib
import io
import json
from math import exp
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.inference.afterglow.absorption import Absorption
from grbz_infer.inference.afterglow.parameters import Parameters, for_each_source
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.afterglow.tempering import QUALITIES, Tempering
from grbz_infer.inference.gridded import CENTRES
from grbz_infer.manifests import Manifest, damaged, load_manifest

FORMAT_VERSION = 2


class Fitted(NamedTuple):
    """All that is learnt from bursts."""

    parameters: Parameters
    tempering: Tempering
    absorption: Absorption
    population: Floats
    """The share of the training redshifts in each cell of the grid, smoothed."""


def fitted_sha256(manifest: Manifest) -> str:
    """The hash of a manifest's fitted numbers, which an edit by hand would break."""
    tempering = "trust" if manifest.get("format_version") == 1 else "tempering"
    numbers = [manifest[name] for name in ("parameters", tempering, "absorption")]
    return hashlib.sha256(json.dumps(numbers, sort_keys=True).encode()).hexdigest()


def _from_format_1(manifest: Manifest) -> Manifest:
    """The numbers of 0.2.0's likelihood, which had one model of errors for every source."""
    old = manifest["parameters"]
    same = {
        "log_floor": old["log_scatter"],
        "log_tails": old["log_tails"],
        "wrong": old["wrong_odds"],
        "wrong_limit": old["wrong_limit_odds"],
    }
    parameters = Parameters()._asdict() | old
    parameters |= {field: value for name, value in same.items() for field in for_each_source(name)}
    parameters |= {
        "slope_spread": exp(old["log_slope_spread"]),
        "log_simultaneous": old["scatter_simultaneous"],
        "log_unstated_error": old["log_scatter"] + old["scatter_unstated"],
        "log_forest_error": old["log_forest_scatter"],
        "doubtful_odds": old["wrong_odds_doubtful"],
    }
    tempering = {
        name: dict.fromkeys(QUALITIES, each["constant"]) | each
        for name, each in manifest["trust"].items()
    }
    absorption = manifest["absorption"] | {"per_av": 0.0}
    return {"parameters": parameters, "tempering": tempering, "absorption": absorption}


def read_folder(folder: Path) -> tuple[Manifest, Tables, Fitted]:
    """The folder's contents, checked against its hashes."""
    try:
        manifest = load_manifest(folder, FORMAT_VERSION, oldest=1)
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
        numbers = _from_format_1(manifest) if manifest["format_version"] == 1 else manifest
        parameters = Parameters(*(numbers["parameters"][name] for name in Parameters._fields))
        by_quality = (numbers["tempering"][name] for name in Tempering._fields)
        tempering = Tempering(*(tuple(each[q] for q in QUALITIES) for each in by_quality))
        absorption = Absorption(*(numbers["absorption"][name] for name in Absorption._fields))
    except KeyError as error:
        raise damaged(folder, f"it has no {error}") from error
    except (OSError, ValueError, TypeError, BadZipFile) as error:
        raise damaged(folder, error) from error
    return manifest, Tables(**arrays), Fitted(parameters, tempering, absorption, population)
