"""The stack's p(z) times a burst's other evidence: its photometry, then its limits."""

from collections.abc import Callable
from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.fields import LIMITS
from grbz_infer.bursts.measurements import Measurements, has_any
from grbz_infer.bursts.photometry import Photometry, uvot_photometry
from grbz_infer.errors import InputError
from grbz_infer.inference.afterglow.explanation import find_peaks
from grbz_infer.inference.afterglow.kinds import KINDS
from grbz_infer.inference.afterglow.model import AfterglowModel, Weighed
from grbz_infer.inference.distribution import Distribution, Mixed
from grbz_infer.inference.evidence import LIMIT, PHOTOMETRY
from grbz_infer.inference.features import Intake
from grbz_infer.inference.flags import CONFLICT, DARK, IN_TRAINING, TWO_PEAKS
from grbz_infer.inference.gridded import Gridded, tabulate
from grbz_infer.inference.model import QUANTILES, REIONISATION_Z, THRESHOLDS
from grbz_infer.inference.scoring import has_photometry
from grbz_infer.physics.elementwise import Floats

_UNLIKELY = 0.01  # a limit that leaves less of p(z) is in conflict with the rest


class Product(NamedTuple):
    """Some bursts' p(z) from all their evidence, and the flags and evidence that this adds."""

    distribution: Gridded
    flags: NDArray[np.uint16]
    evidence: NDArray[np.uint16]
    kind: NDArray[np.uint8]
    """One more than the photometry's place in `KINDS`, and 0 if it carried no weight."""
    refused: dict[str, list[int]]
    """The rows whose photometry is impossible or past a limit, by reason."""


def weigh_photometry(
    afterglow: AfterglowModel, bursts: Measurements, row: int, intake: Intake, masses: Floats
) -> tuple[Photometry, Weighed]:
    """All of one row's points, and what they make of the stack's masses."""
    values = {name: float(column[row]) for name, column in bursts.values.items()}
    parts = [] if intake.takes_uvot else [uvot_photometry(values)]
    if bursts.photometry is not None and bursts.photometry[row]:
        parts.append(bursts.photometry[row].distinct())
    points = parts[0] if len(parts) == 1 else Photometry.concatenate(parts)
    ebv, ra, dec = (values.get(name, nan) for name in ("ebv", "ra", "dec"))
    return points, afterglow.weigh(points, masses.astype(np.float64), ebv=ebv, ra=ra, dec=dec)


def multiply(
    stack: Distribution, bursts: Measurements, intake: Intake, load: Callable[[], AfterglowModel]
) -> Product:
    """`load` gives the afterglow's model, if it is needed."""
    count = len(bursts)
    flags, kind = np.zeros(count, np.uint16), np.zeros(count, np.uint8)
    refused: dict[str, list[int]] = {}
    is_lit = np.broadcast_to(has_photometry(bursts.values, intake), count)
    is_limited = np.broadcast_to(has_any(bursts.values, LIMITS), count)
    if len(lit := np.flatnonzero(is_lit)):
        afterglow, (gridded, _) = load(), tabulate(stack.take(lit), nan, nan)
        for row, masses in zip(lit.tolist(), gridded.masses, strict=True):
            try:
                _, weighed = weigh_photometry(afterglow, bursts, row, intake, masses)
            except InputError as error:  # one burst's must not stop a catalogue or a stream
                refused.setdefault(str(error), []).append(row)
                continue
            masses[:] = weighed.masses
            flags[row] = CONFLICT * bool(weighed.conflict) + DARK * (weighed.kind == KINDS[0])
            if weighed.has_weight:
                kind[row] = 1 + KINDS.index(weighed.kind)
                flags[row] |= IN_TRAINING * afterglow.known.one(bursts.names[row]).in_training
        place = np.where(is_lit, np.cumsum(is_lit) - 1, np.arange(count))
        stack = Mixed([stack, gridded], is_lit.astype(np.intp), place)
    if is_limited.any() or not is_lit.all():
        gridded, kept = tabulate(stack, *map(bursts.column, LIMITS))
        flags[kept < _UNLIKELY] |= CONFLICT
    for row in np.flatnonzero(kind).tolist():
        own = gridded.take(row)
        flags[row] |= TWO_PEAKS * (len(find_peaks(own.masses, own.centres)) > 1)
    evidence = (LIMIT * is_limited + PHOTOMETRY * (kind > 0)).astype(np.uint16)
    return Product(gridded, flags, evidence, kind, refused)


def summarise_product(distribution: Gridded, quantile: Floats) -> dict[str, Floats]:
    """The result columns that follow from p(z), with `z_draw` at the given quantile."""
    levels = np.column_stack([np.tile(list(QUANTILES.values()), (len(quantile), 1)), quantile])
    thresholds = THRESHOLDS | {"p_z_gt_6": REIONISATION_Z}
    columns = (*distribution.ppf(levels).T, *distribution.sf(list(thresholds.values())).T)
    return dict(zip((*QUANTILES, "z_draw", *thresholds), columns, strict=True))
