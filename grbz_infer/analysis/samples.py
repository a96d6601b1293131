"""Which bursts an analysis counts."""

from collections.abc import Iterable

import numpy as np

from grbz_infer.arrays import Floats, Mask
from grbz_infer.bursts.identity import identify
from grbz_infer.bursts.marks import CALLED_SHORT, PHOTOMETRIC
from grbz_infer.estimator import Estimator
from grbz_infer.inference.flags import IN_TRAINING
from grbz_infer.manifests import Manifest
from grbz_infer.physics.correlations import FEWEST_POINTS
from grbz_infer.results import Results

MOST_IN_A_FIT = 20_000
"""Of more bursts a part is fitted: by then the model's few hundred labels limit the result."""


def one_row_a_burst(results: Results) -> Results:
    """The results, scored again with each burst's rows merged if any burst has several."""
    rows, burst_of, settings = results.origin
    if burst_of is not None or identify(rows).max(initial=-1) + 1 == len(rows):
        return results
    return Estimator(**settings).predict_measurements(rows, merge=True)


def is_photometric(results: Results) -> Mask:
    """Which bursts have a photometric redshift, and no spectroscopic one."""
    is_reported_so: Mask = results.scores.reported_kind == PHOTOMETRIC + 1
    return is_reported_so & ~(results.z_measured > 0)


def adopted_redshifts(results: Results) -> Floats:
    """The redshifts that an analysis takes in place of p(z): spectroscopic, or else photometric.

    A photometric one is several times as precise as p(z), and leaving them out would lose many
    of the farthest bursts. A tentative one, or an unconfirmed host's, may be simply wrong.
    """
    return np.where(is_photometric(results), results.z_reported, results.z_measured)


def is_called_short(results: Results) -> Mask:
    """Which bursts their table, or a gamma-ray team, classes as short, whatever their T90."""
    return results.measurements.column(CALLED_SHORT) > 0


def pseudo_sample(results: Results) -> tuple[Mask, str]:
    """The scored bursts without a measured redshift, and the reason for leaving out the others.

    A catalogue in which nearly all have one is there to test the estimates, so then only the
    training bursts are left out.
    """
    unmeasured = results.ok & np.isnan(adopted_redshifts(results))
    if unmeasured.sum() >= FEWEST_POINTS:
        return unmeasured, "measured redshift"
    return results.ok & ~results.has_flag(IN_TRAINING), "training burst"


def training_redshifts(manifests: Iterable[Manifest]) -> Floats:
    """Those of the bursts that the models were trained on, each once."""
    bursts = [burst for each in manifests for burst in each["training_bursts"]]
    return np.sort([z for _, z in {(burst["name"], burst["redshift"]) for burst in bursts}])
