"""Multiplying a p(z) by what an afterglow's photometry and X-ray column say."""

import copy
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import isnan, nan
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.arrays import Floats, Singles
from grbz_infer.bursts.known import KnownBursts
from grbz_infer.bursts.passbands import Passband
from grbz_infer.bursts.photometry import Photometry, Point, flux_of
from grbz_infer.inference.afterglow.absorption import log_column
from grbz_infer.inference.afterglow.conflicts import find_conflict
from grbz_infer.inference.afterglow.explanation import Explanation, explain
from grbz_infer.inference.afterglow.folder import Fitted, read_folder
from grbz_infer.inference.afterglow.kinds import kind_of
from grbz_infer.inference.afterglow.light_curve import OWN_LIMIT_ERROR, reduce
from grbz_infer.inference.afterglow.likelihood import log_dust_prior
from grbz_infer.inference.afterglow.points import find_reddening
from grbz_infer.inference.afterglow.solutions import Solutions
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.afterglow.tempering import believed_part, combine, qualities
from grbz_infer.inference.afterglow.templates import Templates
from grbz_infer.inference.gridded import CENTRES
from grbz_infer.manifests import SHIPPED

FIELDS = ("ebv", "ra", "dec", "nh_excess", "nh_excess_err")
"""The fields of a burst that `weigh` and `forecast` take."""

_NOTICEABLE = 0.01  # the probability that must move for limits alone to count as evidence
_PROBE_DEPTH = -10.0  # mag: a limit that says nothing


@dataclass(frozen=True)
class Weighed:
    """A p(z) with the afterglow in it."""

    masses: Floats
    """The probability in each cell of the grid."""
    conflict: str
    """What disagrees, in words; empty if nothing does."""
    has_weight: bool
    """Whether the photometry has a detection, or limits that moved p(z) noticeably."""
    kind: str
    """Its entry under `kinds` in the manifest's `validation`; empty if none is used."""
    explain: Callable[[], Explanation] = field(repr=False)
    """Works out how the result came about."""


class Forecast(NamedTuple):
    """Draws of the redshift, each with the magnitudes that would be seen."""

    z: Floats
    mags: Floats
    """(draws, exposures): AB, through the Galaxy's dust, and without the exposure's own noise."""


def weigh_column(
    tables: Tables, fitted: Fitted, excess: float, error: float
) -> tuple[Floats, Singles]:
    """A column's likelihood on the grid, and at each node the dust's log-prior given it."""
    log_dust = log_dust_prior(tables, fitted.parameters)
    if isnan(excess):
        return np.ones(len(CENTRES)), log_dust
    joint = log_dust + log_column(excess, error, fitted.absorption, tables.nodes, tables.dust_av)
    likelihood = np.exp(joint).sum(axis=1)
    given = joint - np.log(likelihood)[:, None]
    return np.interp(CENTRES, tables.nodes, likelihood), given.astype(np.float32)


class AfterglowModel:
    """The afterglow likelihood with its fitted priors and tempering. Threads may share one."""

    def __init__(self, folder: str | os.PathLike[str] = SHIPPED / "afterglow") -> None:
        self.folder = Path(folder)
        self.manifest, self.tables, self.fitted = read_folder(self.folder)
        self.known = KnownBursts(self.manifest["training_bursts"])
        self.templates = Templates(self.tables)

    def refitted(self, fitted: Fitted) -> "AfterglowModel":
        """The same tables with other fitted numbers, such as a fold's."""
        model = copy.copy(self)
        model.fitted = fitted
        return model

    def weigh(
        self,
        photometry: Photometry,
        masses: Floats,
        *,
        ebv: float = nan,
        ra: float = nan,
        dec: float = nan,
        nh_excess: float = nan,
        nh_excess_err: float = nan,
    ) -> Weighed:
        """Multiply `masses`, the probability so far in each cell of the grid, by the likelihood.

        A point's own E(B-V) comes before `ebv`, and that before the map's at `ra` and `dec`.
        """
        if masses.shape != CENTRES.shape or not (masses.min() >= 0 and 0 < masses.sum() < np.inf):
            raise ValueError(f"masses must be {len(CENTRES)} probabilities, and not all zero")
        column, log_dust = weigh_column(self.tables, self.fitted, nh_excess, nh_excess_err)
        before = masses * column / (masses @ column)
        reddening = find_reddening(self.tables, ebv, ra, dec)
        if not (choices := reduce(photometry, reddening, self.templates)):
            how = partial(explain, self.templates, photometry, reddening, None, before)
            return Weighed(before, "", False, "", how)
        solutions = Solutions(choices, self.tables, self.fitted.parameters, log_dust)
        after = combine(before, solutions.on_grid(), qualities(choices[0]), self.fitted.tempering)
        return Weighed(
            after,
            find_conflict(solutions, before, self.fitted.population),
            bool(choices[0].detections or abs(after - before).sum() / 2 > _NOTICEABLE),
            kind_of(choices[0]),
            partial(explain, self.templates, photometry, reddening, solutions, after),
        )

    def forecast(
        self,
        photometry: Photometry,
        masses: Floats,
        passbands: Sequence[Passband],
        times: ArrayLike,
        rng: np.random.Generator,
        count: int = 1000,
        *,
        ebv: float = nan,
        ra: float = nan,
        dec: float = nan,
        nh_excess: float = nan,
        nh_excess_err: float = nan,
    ) -> Forecast:
        """What exposures would show, at so many seconds since the trigger.

        `masses` is the burst's final p(z), with this photometry and all other evidence in it. A
        time of NaN is that of the points that have none.
        """
        depth = flux_of(_PROBE_DEPTH) / OWN_LIMIT_ERROR
        probes = Photometry(
            Point(passband, depth, is_limit=True, time=time)
            for passband, time in zip(
                passbands, np.broadcast_to(times, len(passbands)), strict=True
            )
        )
        points, asked = Photometry.concatenate([photometry, probes]), slice(-len(probes), None)
        reddening = find_reddening(self.tables, ebv, ra, dec)
        choices = reduce(points, reddening, self.templates, probes=len(probes))
        _, log_dust = weigh_column(self.tables, self.fitted, nh_excess, nh_excess_err)
        solutions = Solutions(choices, self.tables, self.fitted.parameters, log_dust)
        quality = qualities(choices[0])
        believed = believed_part(masses, solutions.on_grid(), quality, self.fitted.tempering)
        cells = solutions.draw_cells(solutions.at_nodes(believed), count, rng)
        depths = np.array([bands.mag[asked] for bands in choices])[cells.choice]
        drawn = solutions.draw_afterglows(cells, rng, len(probes))
        mags = drawn.measured[:, asked] - depths + _PROBE_DEPTH
        # An afterglow that is nothing like the model says nothing of z. Drawn at a redshift that
        # its points reject, it would have wild colours, which scoring would never believe.
        doubted, node = solutions.at_nodes(masses - believed), cells.node.copy()
        if odd := rng.binomial(count, doubted.sum() / masses.sum()):
            node[:odd] = rng.choice(len(doubted), odd, p=doubted / doubted.sum())
        return Forecast(np.expm1(self.tables.nodes[node]), mags)
