"""What `fit` returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.analysis.fitting.assumptions import DUST_LAWS, Assumptions
from grbz_infer.analysis.fitting.posterior import Posterior
from grbz_infer.analysis.fitting.residuals import (
    BestSpectrum,
    Residual,
    best_spectrum,
    residuals_of,
)
from grbz_infer.arrays import Floats, Indices
from grbz_infer.bursts.columns import Column, Labels, to_astropy
from grbz_infer.inference.afterglow.points import Reddening
from grbz_infer.inference.distribution import HasDistribution
from grbz_infer.inference.gridded import CELLS, EDGES, Gridded
from grbz_infer.inference.peaks import find_peaks
from grbz_infer.results import json_number
from grbz_infer.version import __version__

SAMPLES = 10_000

_LEVELS = (0.5, 0.16, 0.84)
_SLOPE_DRAWS = 1000


class FitSolution(NamedTuple):
    """One peak of a fit's posterior: medians and central 68% intervals, over all the dust laws."""

    probability: float
    z: float
    z_lo68: float
    z_hi68: float
    av: float
    av_lo68: float
    av_hi68: float
    beta: float
    beta_lo68: float
    beta_hi68: float
    dust: str
    """The most probable law."""
    dust_odds: dict[str, float]
    """The probability of each law, within this solution."""
    chi2: float
    """Of the filters and limits at one epoch, for the best spectrum under that law."""
    dof: int
    best: BestSpectrum

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        record = {name: getattr(self, name) for name in self._fields[:-1]}
        record |= {k: json_number(v) for k, v in record.items() if isinstance(v, float)}
        return record | {"dust_odds": {k: json_number(v) for k, v in self.dust_odds.items()}}


@dataclass
class SedFit(HasDistribution):
    """An afterglow's fit. It has the methods of a p(z), such as `interval` and `sf`."""

    name: str
    assumed: Assumptions
    reddening: Reddening
    seed: int
    posterior: Posterior = field(repr=False)
    notes: list[str] = field(default_factory=list)
    """What was left out, and what a reader of the result should know."""

    @cached_property
    def distribution(self) -> Gridded:
        """p(z). Its cells span only the range that holds any probability, so they are fine."""
        edges, below = self.posterior.edges, self._below
        if self.assumed.z is not None:
            return Gridded(np.ones(CELLS), edges[0], edges[0] + 1e-9)
        low, high = np.interp([1e-9, 1 - 1e-9], below, edges)
        return Gridded(
            np.diff(np.interp(np.linspace(low, high, CELLS + 1), edges, below)), low, high
        )

    @cached_property
    def solutions(self) -> list[FitSolution]:
        """The most probable first."""
        edges, rng = self.posterior.edges, np.random.default_rng(self.seed)
        if self.assumed.z is not None:
            return [self._solution(np.arange(1), rng)]
        cell_of = np.searchsorted(EDGES, self.posterior.solutions.tables.nodes) - 1
        peaks = find_peaks(np.diff(np.interp(EDGES, edges, self._below)))
        return [self._solution(np.flatnonzero(np.isin(cell_of, cells)), rng) for cells in peaks]

    @cached_property
    def points(self) -> list[Residual]:
        """Each point beside the best spectrum of the most probable solution."""
        return residuals_of(self.solutions[0].best)

    @property
    def _below(self) -> Floats:
        return np.append(0, np.cumsum(self.posterior.chances.sum(axis=(0, 2))))

    def _solution(self, redshifts: Indices, rng: np.random.Generator) -> FitSolution:
        posterior, assumed = self.posterior, self.assumed
        chances = posterior.chances[:, redshifts].sum(axis=0)
        edges = np.expm1(posterior.edges[redshifts[0] : redshifts[-1] + 2])
        by_dust = chances.sum(axis=0) / chances.sum()
        by_law = np.bincount(posterior.solutions.tables.dust_law, by_dust, len(DUST_LAWS))
        cells = posterior.draw(_SLOPE_DRAWS, rng, redshifts)
        slopes = posterior.solutions.draw_afterglows(cells, rng).slope
        best = best_spectrum(posterior, redshifts, law := int(by_law.argmax()))
        free = 2 + (assumed.z is None) + (assumed.beta[1] > 0)
        figures: list[Any] = [
            min(float(chances.sum()), 1.0),
            *_quantiles(edges, chances.sum(axis=1)),
            *_quantiles(*posterior.by_av(by_dust)),
            *np.quantile(slopes, _LEVELS).round(4).tolist(),
            DUST_LAWS[law],
            {DUST_LAWS[each]: float(by_law[each]) for each in assumed.laws},
            *(best.chi2, max(len(best.band_mags) - free, 0), best),
        ]
        return FitSolution(*figures)

    def sample_columns(self, count: int = SAMPLES) -> list[Column]:
        """Independent draws from the posterior."""
        posterior, rng = self.posterior, np.random.default_rng(self.seed)
        solutions, cells = posterior.solutions, posterior.draw(count, rng)
        drawn, tables = solutions.draw_afterglows(cells, rng), solutions.tables
        edges, within = np.expm1(posterior.edges), rng.random((2, count))
        z = edges[cells.node] + within[0] * np.diff(edges)[cells.node]
        low, high = tables.dust_range[:, cells.dust]
        fading = np.array([bands.fading for bands in solutions.choices])[cells.choice]
        return [
            Column("z", z, "", "Redshift"),
            Column("av", low + within[1] * (high - low), "mag", "The host's A_V"),
            Column("beta", drawn.slope, "", "Spectral slope: F_nu is proportional to nu^-beta"),
            Column("mag", drawn.brightness + fading, "mag", "AB at 6500 angstrom, unabsorbed"),
            Column("dust", Labels(DUST_LAWS, tables.dust_law[cells.dust]), "", "Extinction law"),
        ]

    def samples(self, count: int = SAMPLES) -> Any:
        """An astropy Table of independent draws from the posterior."""
        return to_astropy(self.sample_columns(count), self.metadata())

    def metadata(self) -> dict[str, Any]:
        """The provenance that a file of samples records."""
        own = {"prior": self.assumed.prior, "seed": self.seed, "ebv": round(self.reddening.ebv, 4)}
        return {"creator": "grbz-infer", "version": __version__} | own

    @property
    def method(self) -> str:
        """A paragraph for a paper."""
        from grbz_infer.analysis.fitting.method import describe_method

        return describe_method(self.assumed, self.reddening, self.solutions[0].best)

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        return {
            "name": self.name,
            "solutions": [solution.to_dict() for solution in self.solutions],
            "points": list(map(_point_record, self.points)),
            "ebv": json_number(self.reddening.ebv),
            "method": self.method,
            "notes": self.notes,
        }


def _point_record(each: Residual) -> dict[str, Any]:
    point = each.point
    numbers = {"mag": point.mag, "mag_err": point.mag_err, "time": point.time}
    numbers |= {"model_mag": each.model_mag, "residual": each.residual, "sigmas": each.sigmas}
    stated = {"filter": str(point.passband), "system": point.system, "is_limit": point.is_limit}
    return stated | {name: json_number(value) for name, value in numbers.items()}


def _quantiles(edges: Floats, chances: Floats) -> list[float]:
    below = np.append(0, np.cumsum(chances))
    return list(np.interp(below[-1] * np.array(_LEVELS), below, edges).tolist())
