"""The `uvot_*` fields, as photometry."""

from collections.abc import Mapping
from math import isnan, nan

import numpy as np

from grbz_infer.bursts import marks
from grbz_infer.bursts.photometry import MAGNITUDES, MAX_ERROR, UVOT_TABLE, VEGA, Photometry

UVOT_TIMES = {
    "uvot_white": 200.0,
    "uvot_v": 600.0,
    "uvot_b": 600.0,
    "uvot_u": 400.0,
    "uvot_uvw1": 600.0,
    "uvot_uvm2": 600.0,
    "uvot_uvw2": 600.0,
}
"""Roughly when UVOT's automatic sequence first exposes each filter, in seconds."""
_USUAL_DELAY = 100.0


def uvot_photometry(values: Mapping[str, float]) -> Photometry:
    """One burst's `uvot_*` fields, which are Vega magnitudes from the first exposures."""
    points = []
    for name in UVOT_TIMES:
        # A detection outranks a limit from another exposure.
        if not isnan(mag := values.get(name, nan)):
            points.append((name, mag, values.get(f"{name}_err", nan), False))
        elif not isnan(limit := values.get(f"{name}_limit", nan)):
            points.append((name, limit, nan, True))
    if values.get("uvot_detected", nan) > 0 and all(is_limit for *_, is_limit in points):
        # White spans all UVOT's filters, so it sets the weakest cap that any detection would.
        points.append(("uvot_white", nan, nan, False))
    names, mags, errors, limits = zip(*points, strict=True) if points else ((), (), (), ())
    delay = values.get(marks.UVOT_DELAY, nan) - _USUAL_DELAY  # hours, for another mission's burst
    times = [UVOT_TIMES[name] + (delay if delay > 0 else 0) for name in names]
    # The fields allow more than a table does, and a value that far out says the same at the edge.
    return Photometry.of_mags(
        names,
        np.clip(mags, *MAGNITUDES),
        np.minimum(errors, MAX_ERROR),
        is_limit=limits,
        system=VEGA,
        source=UVOT_TABLE,
        time=times,
    )
