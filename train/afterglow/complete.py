"""Two samples that were chosen without regard to whether a burst would get a redshift."""

import re

from grbz_infer.bursts.names import gcn_key
from train.data.sources import DataFiles

_LAYOUTS = {"SHOALS": ("shoals", "\t", 0, 9), "extended BAT6": ("bat6", "|", 1, 2)}
"""The source, its separator, and the columns of the name and the redshift."""


def read_complete_samples(files: DataFiles) -> dict[str, dict[str, float]]:
    """Each sample's redshifts by burst; NaN for a limit, a range, a doubt or none."""
    samples = {}
    for sample, (source, separator, name, z) in _LAYOUTS.items():
        lines = files[source].read_text("utf-8").splitlines()
        rows = [line.split(separator) for line in lines if line.strip() and line[0] != "#"]
        samples[sample] = {
            gcn_key(row[name]): float(row[z] if re.fullmatch(r"\s*[\d.]+\s*", row[z]) else "nan")
            for row in rows
        }
    return samples
