"""Multiplying a p(z) by what an afterglow's photometry says."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from math import nan
from pathlib import Path

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.bursts.known import KnownBursts
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.inference.afterglow.epoch import Likelihood, reduce
from grbz_infer.inference.afterglow.explanation import Explanation, explain
from grbz_infer.inference.afterglow.faults import find_conflict
from grbz_infer.inference.afterglow.folder import read_folder
from grbz_infer.inference.afterglow.kinds import kind_of
from grbz_infer.inference.afterglow.points import find_reddening
from grbz_infer.inference.afterglow.templates import Templates
from grbz_infer.inference.afterglow.trust import combine, qualities
from grbz_infer.inference.gridded import CENTRES
from grbz_infer.manifests import SHIPPED

_NOTICEABLE = 0.01  # the probability that must move for limits alone to count as evidence


@dataclass(frozen=True)
class Weighed:
    """A p(z) with the photometry in it."""

    masses: Floats
    """The probability in each cell of the grid."""
    conflict: str
    """What disagrees, in words; empty if nothing does."""
    has_weight: bool
    """Whether it has a detection, or limits that moved p(z) noticeably."""
    kind: str
    """Its entry under `kinds` in the manifest's `validation`; empty if none is used."""
    explain: Callable[[], Explanation] = field(repr=False)
    """Works out how the result came about."""


class AfterglowModel:
    """The afterglow likelihood with its fitted priors and calibration. Threads may share one."""

    def __init__(self, folder: str | os.PathLike[str] = SHIPPED / "afterglow") -> None:
        self.folder = Path(folder)
        self.manifest, self.tables, self.fitted = read_folder(self.folder)
        self.known = KnownBursts(self.manifest["training_bursts"])
        self.templates = Templates(self.tables)
        self.likelihood = Likelihood(self.templates, self.fitted.parameters)

    def weigh(
        self,
        photometry: Photometry,
        masses: Floats,
        *,
        ebv: float = nan,
        ra: float = nan,
        dec: float = nan,
    ) -> Weighed:
        """Multiply `masses`, the probability so far in each cell of the grid, by the likelihood.

        A point's own E(B-V) comes before `ebv`, and that before the map's at `ra` and `dec`.
        """
        if masses.shape != CENTRES.shape or not (masses.min() >= 0 and 0 < masses.sum() < np.inf):
            raise ValueError(f"masses must be {len(CENTRES)} probabilities, and not all zero")
        before = masses / masses.sum()
        reddening = find_reddening(self.tables, ebv, ra, dec)
        epoch = reduce(photometry, reddening, self.templates)
        after, conflict, kind = before, "", ""
        if epoch:
            terms = self.likelihood.terms(epoch)
            log_likelihood = self.likelihood.on_grid(terms)
            after = combine(before, log_likelihood, qualities(epoch.bands), self.fitted.trust)
            conflict = find_conflict(
                epoch, terms, self.tables.nodes, before, self.fitted.population
            )
            kind = kind_of(epoch)
        how = partial(explain, self.likelihood, photometry, reddening, epoch, before, after)
        has_detection = epoch is not None and epoch.bands.detections > 0
        has_weight = has_detection or abs(after - before).sum() / 2 > _NOTICEABLE
        return Weighed(after, conflict, bool(has_weight), kind, how)
