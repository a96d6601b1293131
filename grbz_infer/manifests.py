"""Finding model folders and reading their manifests, without loading a graph."""

import json
import os
from pathlib import Path
from typing import Any, TypeAlias

from grbz_infer.errors import ModelError

Manifest: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1
# A wheel holds the models inside the package, and a checkout beside it.
_PACKAGE = Path(__file__).parent
SHIPPED = (_PACKAGE if (_PACKAGE / "models").is_dir() else _PACKAGE.parent) / "models"
DEFAULT_MODEL = "prompt"
SWIFT_MODEL = "swift"

_KEYS = {"name", "description", "inputs", "requires", "band_kev", "fit", "graph_sha256"}
_HEADLINE = ("n", "r", "r_err", "mae", "crps_skill", "crps_skill_err", "coverage68", "coverage90")


def shipped_names() -> list[str]:
    """The stacks that come with the package, the default first."""
    names = [path.parent.name for path in SHIPPED.glob("*/model.onnx")]
    return sorted(names, key=lambda name: (name != DEFAULT_MODEL, "-" in name, name))


def find_model(model: str | os.PathLike[str]) -> Path:
    """The folder of a shipped model's name, or of a path."""
    if isinstance(model, str) and model.lower() in shipped_names():
        return SHIPPED / model.lower()
    if Path(model).is_dir():
        return Path(model).resolve()
    raise ModelError(
        f"no model is named {os.fspath(model)!r}, and there is no such folder; "
        f"choose from {', '.join(shipped_names())}"
    )


def read_shipped(name: str) -> Manifest:
    """What the replay of the circulars fitted or measured: `missions`, `host` or `replay`."""
    try:
        content: Manifest = json.loads((SHIPPED / f"{name}.json").read_bytes())
    except (OSError, ValueError) as error:
        raise damaged(SHIPPED, f"{name}.json cannot be read ({error})") from error
    return content


def damaged(folder: Path, cause: object) -> ModelError:
    """The error for a model folder that cannot be used."""
    return ModelError(f"the model in {folder} is damaged: {cause}. Reinstall or export it again")


def load_manifest(folder: Path, version: int, oldest: int | None = None) -> Manifest:
    """A folder's manifest, which must be of the given format version, or back to `oldest`."""
    manifest: Manifest = json.loads((folder / "manifest.json").read_bytes())
    if manifest["format_version"] not in range(oldest or version, version + 1):
        raise ModelError(
            f"the model in {folder} has format version {manifest['format_version']}, and this "
            f"grbz-infer reads version {version}: upgrade grbz-infer"
        )
    return manifest


def read_manifest(folder: Path) -> Manifest:
    """A model's manifest, checked for what every reader of it relies on."""
    try:
        manifest = load_manifest(folder, FORMAT_VERSION)
        if lacking := _KEYS - manifest.keys():
            raise KeyError(min(lacking))
        for figure in _HEADLINE:
            float(manifest["validation"][figure])
    except KeyError as error:
        raise damaged(folder, f"manifest.json has no {error}") from error
    except (OSError, ValueError, TypeError) as error:
        raise damaged(folder, f"manifest.json cannot be read ({error})") from error
    return manifest


def has_skill(manifest: Manifest) -> bool:
    """Whether both r and the CRPS skill on held-out bursts are two bootstrap errors above zero.

    CRPS alone will not do: on a small sample, merely smoothing the prior gains a little.
    """
    held_out = manifest["validation"]
    return all(held_out[name] > 2 * held_out[f"{name}_err"] for name in ("r", "crps_skill"))
