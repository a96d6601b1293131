"""XRT's excess columns from the circulars, and the fit of what they say of z.

Circulars written once z is known give a rest-frame column instead, so the lack of one would leak
z. It is therefore no evidence: only bursts that have a column are fitted.
"""

from math import nan
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.inference.afterglow.absorption import Absorption, weigh_columns
from grbz_infer.inference.gridded import cell_of
from grbz_infer.readers.circulars.absorption import find_excess_column
from grbz_infer.readers.circulars.circular import Circular
from train.data.labels import Label

_PRIOR_SPREAD = 1.0  # of every number about its starting value


class Columns(NamedTuple):
    """One entry for each circular that gives a column, oldest first within a burst."""

    burst: Indices
    excess: Floats
    error: Floats

    def take(self, rows: Mask) -> "Columns":
        """Some of the entries."""
        return Columns(self.burst[rows], self.excess[rows], self.error[rows])

    @property
    def latest(self) -> "Columns":
        """Each burst's last, which is the one that the tracker ends with."""
        return self.take(np.diff(self.burst, append=-1) != 0)


def read_columns(labels: list[Label]) -> Columns:
    """Those of the bursts in the redshift lists."""
    found = [
        (burst, values["nh_excess"], values.get("nh_excess_err", nan))
        for burst, label in enumerate(labels)
        for circular in label.circulars
        if "column" in circular.body
        and (values := find_excess_column(Circular("", circular.body).lower))
    ]
    burst, excess, error = np.array(found).reshape(-1, 3).T
    return Columns(burst.astype(np.intp), excess, error)


def fit_absorption(columns: Columns, z: Floats, masses: Floats) -> Absorption:
    """Make the redshifts most probable. `z` and `masses` are every burst's; each counts once."""
    burst, start = columns.burst, np.array(Absorption())
    cells = cell_of(z[burst])
    weights = 1 / np.bincount(burst)[burst]

    def cost(numbers: Floats) -> float:
        after = weigh_columns(masses[burst], columns.excess, columns.error, Absorption(*numbers))
        prior = 0.5 * np.sum(((numbers - start) / _PRIOR_SPREAD) ** 2)
        return float(prior - weights @ np.log(after[np.arange(len(burst)), cells]))

    return Absorption(*minimize(cost, start, method="L-BFGS-B").x.tolist())
