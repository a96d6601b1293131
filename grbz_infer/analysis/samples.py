"""Which bursts stand for the pseudo-redshift sample."""

import numpy as np

from grbz_infer.elementwise import Mask
from grbz_infer.flags import IN_TRAINING
from grbz_infer.physics.correlations import FEWEST_POINTS
from grbz_infer.results import Results


def pseudo_sample(results: Results) -> tuple[Mask, str]:
    """The scored bursts without a measured redshift, and the reason for leaving out the others.

    A catalogue in which nearly all have one is there to test the estimates, so then only the
    training bursts are left out.
    """
    unmeasured = results.ok & np.isnan(results.z_measured)
    if unmeasured.sum() >= FEWEST_POINTS:
        return unmeasured, "measured redshift"
    return results.ok & ~results.has_flag(IN_TRAINING), "training burst"
