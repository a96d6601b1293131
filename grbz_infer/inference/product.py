"""The stack's p(z) times a burst's other evidence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.fields import LIMITS
from grbz_infer.bursts.measurements import Measurements, has_any
from grbz_infer.inference.distribution import Distribution
from grbz_infer.inference.evidence import LIMIT
from grbz_infer.inference.flags import CONFLICT
from grbz_infer.inference.gridded import Gridded, tabulate
from grbz_infer.inference.model import QUANTILES, REIONISATION_Z, THRESHOLDS
from grbz_infer.physics.elementwise import Floats

_UNLIKELY = 0.01


class Product(NamedTuple):
    """Some bursts' p(z) from all their evidence, and the flags and evidence that this adds."""

    distribution: Gridded
    flags: NDArray[np.uint8]
    evidence: NDArray[np.uint16]


def multiply(stack: Distribution, bursts: Measurements) -> Product:
    """Cut each p(z) off at its burst's limits. One that leaves under 1% of it is a conflict."""
    gridded, kept = tabulate(stack, *map(bursts.column, LIMITS))
    evidence = np.asarray(LIMIT * has_any(bursts.values, LIMITS), np.uint16)
    return Product(gridded, (CONFLICT * (kept < _UNLIKELY)).astype(np.uint8), evidence)


def summarise_product(distribution: Gridded, quantile: Floats) -> dict[str, Floats]:
    """The result columns that follow from p(z), with `z_draw` at the given quantile."""
    levels = np.column_stack([np.tile(list(QUANTILES.values()), (len(quantile), 1)), quantile])
    thresholds = THRESHOLDS | {"p_z_gt_6": REIONISATION_Z}
    columns = (*distribution.ppf(levels).T, *distribution.sf(list(thresholds.values())).T)
    return dict(zip((*QUANTILES, "z_draw", *thresholds), columns, strict=True))
