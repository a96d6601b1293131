"""The shipped table of measured redshifts, `models/redshifts.json`."""

import hashlib
import json
from pathlib import Path

from grbz_infer.bursts.names import named_day
from grbz_infer.outputs.atomic import atomic_write
from train.data.catalogues import CATALOGUES
from train.data.labels import Label
from train.data.sample import read_sample

_DESCRIPTION = (
    "The redshifts in the Swift-BAT catalogue's list (Lien et al. 2016), Konus-Wind's "
    "catalogues (Tsvetkova et al. 2017, 2021) and J. Greiner's table, and the known mergers"
)


def _entry(label: Label) -> dict[str, object]:
    """`redshift` is spectroscopic. Any other value is under `z_reported`, with its kind."""
    return {
        "names": label.names,
        "redshift": label.z if label.z > 0 and not label.is_photometric else None,
        **dict(zip(("z_reported", "z_reported_kind"), label.reported or (), strict=False)),
        "class": "merger" if label.is_merger else "short" if label.is_short else "long",
    }


def write_redshift_table(data: Path, path: Path) -> int:
    """Write the table, oldest burst first and one a line, and return the number of bursts."""
    sample = read_sample(data, CATALOGUES)  # each catalogue adds its own spellings of the names
    labels = [label for label in sample.labels if label.z > 0 or label.reported or label.is_merger]
    labels.sort(key=lambda label: named_day(label.keys[0]))
    hashes = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in sample.sources}
    head = {"format_version": 2, "description": _DESCRIPTION, "source_sha256": hashes}
    bursts = ",\n".join(f"  {json.dumps(_entry(label))}" for label in labels)
    text = json.dumps(head, indent=1).removesuffix("\n}") + f',\n "bursts": [\n{bursts}\n ]\n}}\n'
    with atomic_write(path, overwrite=True) as file:
        file.write(text.encode())
    return len(labels)
