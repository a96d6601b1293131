"""The stack's p(z) times a burst's other evidence: its photometry, X-ray column and limits."""

from collections.abc import Callable
from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats
from grbz_infer.bursts.fields import LIMITS
from grbz_infer.bursts.measurements import Measurements, has_any
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.bursts.uvot import uvot_photometry
from grbz_infer.errors import InputError
from grbz_infer.inference.afterglow.absorption import weigh_columns
from grbz_infer.inference.afterglow.explanation import find_peaks
from grbz_infer.inference.afterglow.kinds import KINDS
from grbz_infer.inference.afterglow.model import AfterglowModel, Weighed
from grbz_infer.inference.distribution import Distribution, Mixed
from grbz_infer.inference.evidence import LIMIT, PHOTOMETRY, XRT
from grbz_infer.inference.features import Intake
from grbz_infer.inference.flags import CONFLICT, DARK, IN_TRAINING, TWO_PEAKS
from grbz_infer.inference.gridded import Gridded, tabulate
from grbz_infer.inference.model import QUANTILES, REIONISATION_Z, THRESHOLDS
from grbz_infer.inference.scoring import has_photometry
from grbz_infer.physics.elementwise import given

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
    is_absorbed = given(bursts.column("nh_excess"))
    if (is_seen := is_lit | is_absorbed).any():
        afterglow, (gridded, _) = load(), tabulate(stack.take(is_seen), nan, nan)
        place = np.where(is_seen, np.cumsum(is_seen) - 1, np.arange(count))
        for row in np.flatnonzero(is_lit).tolist():
            masses = gridded.masses[place[row]]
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
        if len(rows := place[is_absorbed]):
            excess, spread = (bursts.column(n)[is_absorbed] for n in ("nh_excess", "nh_excess_err"))
            fitted = afterglow.fitted.absorption
            gridded.masses[rows] = weigh_columns(gridded.masses[rows], excess, spread, fitted)
        stack = Mixed([stack, gridded], is_seen.astype(np.intp), place)
    if is_limited.any() or not is_seen.all():
        gridded, kept = tabulate(stack, *map(bursts.column, LIMITS))
        flags[kept < _UNLIKELY] |= CONFLICT
    for row in np.flatnonzero(kind).tolist():
        own = gridded.take(row)
        flags[row] |= TWO_PEAKS * (len(find_peaks(own.masses, own.centres)) > 1)
    evidence = (PHOTOMETRY * (kind > 0) + XRT * is_absorbed + LIMIT * is_limited).astype(np.uint16)
    return Product(gridded, flags, evidence, kind, refused)


def summarise_product(distribution: Gridded, quantile: Floats) -> dict[str, Floats]:
    """The result columns that follow from p(z), with `z_draw` at the given quantile."""
    levels = np.column_stack([np.tile(list(QUANTILES.values()), (len(quantile), 1)), quantile])
    thresholds = THRESHOLDS | {"p_z_gt_6": REIONISATION_Z}
    columns = (*distribution.ppf(levels).T, *distribution.sf(list(thresholds.values())).T)
    return dict(zip((*QUANTILES, "z_draw", *thresholds), columns, strict=True))
