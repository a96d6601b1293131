"""The limits that may mark a break, and how deep a break can be."""

from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Mask
from grbz_infer.inference.afterglow.light_curve import Bands
from grbz_infer.inference.afterglow.points import Standardised

_DARK = 4.5  # the magnitudes beyond which one filter is simply dark beside another
_STILL_SEEN = 2.0  # the magnitudes that hydrogen may take from the detected filter
_FAR_BEYOND = 2.0  # mag


class Breaks(NamedTuple):
    """A burst's limits that are bluer than every detection."""

    is_blue: Mask
    """For each band."""
    mag: Floats
    """Each band's, with no such limit deeper than a break between the two filters can be.

    Otherwise deepening it would in the end discredit the detection, and lower the redshift again.
    """
    is_impossible: bool
    """Whether one was far deeper than that."""


def find_breaks(points: Standardised, bands: Bands) -> Breaks:
    """Compare each limit with the bluest detection."""
    colour = np.full(len(bands.band), np.nan)
    if not bands.detections:
        return Breaks(~np.isnan(colour), bands.mag, False)
    templates = [points.templates[index] for index in bands.band]
    # White is so wide that it places no break, if another filter can.
    bluest = min(
        range(bands.detections),
        key=lambda i: (points.passbands[bands.band[i]] == "uvot_white", templates[i].wavelength),
    )
    seen = templates[bluest]
    is_visible = seen.absorbed < seen.absorbed[0] + _STILL_SEEN
    for index in range(bands.detections, len(colour)):
        if templates[index].wavelength < seen.wavelength:
            colour[index] = (templates[index].mags[:, 0] - seen.mags[:, 0])[is_visible].max()
    return Breaks(
        ~np.isnan(colour),
        np.fmin(bands.mag, bands.mag[bluest] + np.minimum(colour, _DARK)),
        bool((bands.mag > bands.mag[bluest] + colour + _FAR_BEYOND).any()),
    )
