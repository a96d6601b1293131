"""Which bursts an analysis counts."""

import numpy as np

from grbz_infer.arrays import Floats, Mask
from grbz_infer.bursts.identity import identify
from grbz_infer.estimator import Estimator
from grbz_infer.inference.flags import IN_TRAINING
from grbz_infer.physics.correlations import FEWEST_POINTS
from grbz_infer.results import Results


def one_row_a_burst(results: Results) -> Results:
    """The results, scored again with each burst's rows merged if any burst has several."""
    rows, burst_of, settings = results.origin
    if burst_of is not None or identify(rows).max(initial=-1) + 1 == len(rows):
        return results
    return Estimator(**settings).predict_measurements(rows, merge=True)


def pseudo_sample(results: Results) -> tuple[Mask, str]:
    """The scored bursts without a measured redshift, and the reason for leaving out the others.

    A catalogue in which nearly all have one is there to test the estimates, so then only the
    training bursts are left out.
    """
    unmeasured = results.ok & np.isnan(results.z_measured)
    if unmeasured.sum() >= FEWEST_POINTS:
        return unmeasured, "measured redshift"
    return results.ok & ~results.has_flag(IN_TRAINING), "training burst"


def training_redshifts(results: Results) -> Floats:
    """Those of the bursts that the models in use were trained on, each once."""
    bursts = [burst for each in results.manifests for burst in each["training_bursts"]]
    return np.sort([z for _, z in {(burst["name"], burst["redshift"]) for burst in bursts}])
