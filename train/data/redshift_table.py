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
    "Every firm redshift in the Swift-BAT catalogue's list (Lien et al. 2016), Konus-Wind's "
    "catalogues (Tsvetkova et al. 2017, 2021) and J. Greiner's table, and the known mergers"
)


def _entry(label: Label) -> dict[str, object]:
    return {
        "names": label.names,
        "redshift": label.z if label.z > 0 else None,
        "photometric": label.is_photometric,
        "class": "merger" if label.is_merger else "short" if label.is_short else "long",
    }


def write_redshift_table(data: Path, path: Path) -> int:
    """Write the table, oldest burst first and one a line, and return the number of bursts."""
    sample = read_sample(data, CATALOGUES)  # each catalogue adds its own spellings of the names
    labels = [label for label in sample.labels if label.z > 0 or label.is_merger]
    labels.sort(key=lambda label: named_day(label.keys[0]))
    hashes = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in sample.sources}
    head = {"format_version": 1, "description": _DESCRIPTION, "source_sha256": hashes}
    bursts = ",\n".join(f"  {json.dumps(_entry(label))}" for label in labels)
    text = json.dumps(head, indent=1).removesuffix("\n}") + f',\n "bursts": [\n{bursts}\n ]\n}}\n'
    with atomic_write(path, overwrite=True) as file:
        file.write(text.encode())
    return len(labels)
