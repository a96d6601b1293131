"""The Galactic reddening that a circular quotes."""

import re
from math import nan

from grbz_infer.bursts.photometry import MAX_EBV
from grbz_infer.readers.circulars.circular import Circular

SCHLAFLY_OVER_SCHLEGEL = 0.86
"""Schlafly & Finkbeiner (2011) found the map of Schlegel et al. (1998) too high by this factor."""

_REDDENING = re.compile(
    r"e_? ?\(?b ?- ?v\)?(?:_\w{1,4})? ?(?:[=~:]|of|is)? ?~? ?(\d\d?\.\d{1,4})(?![\d-]|\.\d)"
)
_INTRINSIC = re.compile(r"host|intrinsic|rest[- ]frame|smc|lmc")
_RECALIBRATED = re.compile(r"schlaf|s ?& ?f\b|sf ?(?:20)?11")


def galactic_reddening(circular: Circular) -> float:
    """E(B-V) on Schlafly & Finkbeiner's scale; NaN unless the circular gives just one value.

    A value that is not credited to them is taken to be on Schlegel's scale, as nearly all are.
    """
    lower = circular.lower
    values = {
        float(match[1])
        for match in _REDDENING.finditer(lower)
        if not _INTRINSIC.search(lower, max(match.start() - 80, 0), match.end() + 25)
    }
    if len(values) != 1:
        return nan
    ebv = values.pop() * (1.0 if _RECALIBRATED.search(lower) else SCHLAFLY_OVER_SCHLEGEL)
    return round(ebv, 4) if ebv < MAX_EBV else nan
