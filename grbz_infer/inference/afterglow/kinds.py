"""The kinds of photometry for which held-out skill is reported apart."""

from grbz_infer.bursts.filters import band_of
from grbz_infer.inference.afterglow.light_curve import Bands

KINDS = ("limits only", "UVOT only", "1-2 filters", "3-4 filters", "5 or more filters")
"""The last three count the filters with a detection."""


def kind_of(bands: Bands) -> str:
    """Which of `KINDS` a burst's photometry is."""
    detected = {band_of(each) for each in bands.passbands[: bands.detections]}
    if not detected:
        return KINDS[0]
    if all(name.startswith("uvot") for name in detected):
        return KINDS[1]
    return KINDS[2 + (len(detected) > 2) + (len(detected) > 4)]
