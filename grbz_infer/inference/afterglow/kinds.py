"""The kinds of photometry for which held-out skill is reported apart."""

from grbz_infer.inference.afterglow.epoch import Epoch

KINDS = ("limits only", "UVOT only", "1-2 filters", "3-4 filters", "5 or more filters")
"""The last three count the filters with a detection."""


def kind_of(epoch: Epoch) -> str:
    """Which of `KINDS` a burst's photometry is."""
    count = epoch.bands.detections
    if not count:
        return KINDS[0]
    if all(str(epoch.points.passbands[i]).startswith("uvot") for i in epoch.bands.band[:count]):
        return KINDS[1]
    return KINDS[2 + (count > 2) + (count > 4)]
