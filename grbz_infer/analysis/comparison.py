"""Pseudo-redshifts against measured ones, by the two-sided Kolmogorov-Smirnov test."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import ks_2samp

from grbz_infer.analysis.samples import (
    adopted_redshifts,
    one_row_a_burst,
    pseudo_sample,
    training_redshifts,
)
from grbz_infer.arrays import Floats
from grbz_infer.errors import InputError
from grbz_infer.results import Results

FEWEST_REDSHIFTS = 5
CAVEAT = (
    "Draws mostly give back the training distribution, so they can pass this test with no skill, "
    "as the prior's do. Medians bunch together, and fail it by construction. Neither measures the "
    "burst rate."
)


@dataclass
class Comparison:
    """Three samples of pseudo-redshifts, and the measured ones that they are tested against."""

    samples: dict[str, Floats]
    """`draws` from p(z), `medians` of p(z), and draws from the `prior` alone."""
    reference: Floats
    against: str
    joined: int = 0
    """The number of input rows that were merged into another of the same burst."""

    def to_dict(self) -> dict[str, Any]:
        """The tests, ready for `json.dumps`."""
        record: dict[str, Any] = {
            "n": len(self.samples["draws"]),
            "joined": self.joined,
            "against": self.against,
            "n_reference": len(self.reference),
            "median_reference": float(np.median(self.reference)),
        }
        for name, sample in self.samples.items():
            test = ks_2samp(sample, self.reference)
            record[name] = {
                "statistic": float(test.statistic),
                "p_value": float(test.pvalue),
                "median": float(np.median(sample)),
            }
        return record | {"caveat": CAVEAT}


def compare(results: Results, against: str | ArrayLike = "training") -> Comparison:
    """Test against the model's `training` redshifts, the bursts' `measured` ones, or given ones."""
    results = one_row_a_burst(results)
    reference: Floats
    if not isinstance(against, str):
        reference, against = np.ma.filled(np.ma.asarray(against, dtype=float), np.nan), "given"
    elif against == "training":
        reference = training_redshifts(results.manifests)
    elif against == "measured":
        reference = adopted_redshifts(results)[results.ok]
    else:
        raise InputError(f"against must be training, measured or redshifts, not {against!r}")
    reference = np.sort(reference[np.isfinite(reference) & (reference > 0)])
    rows = pseudo_sample(results)[0]
    for count, kind in (
        (rows.sum(), "scored bursts outside training"),
        (len(reference), f"{against} redshifts"),
    ):
        if count < FEWEST_REDSHIFTS:
            raise InputError(
                f"too few {kind} to compare: {count}, of the {FEWEST_REDSHIFTS} needed"
            )
    rng = np.random.default_rng(results.seed)
    models = results.model[rows]
    prior = [each.rvs(int(np.sum(models == name)), rng) for name, each in results.priors().items()]
    samples = {"draws": results.z_draw[rows], "medians": results.z_est[rows]}
    return Comparison(
        samples | {"prior": np.concatenate(prior)}, reference, against, results.joined
    )
