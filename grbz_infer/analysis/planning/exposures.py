"""What each of some exposures of one burst should show, and how much it should say of z."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.analysis.planning.advice import percent, spoken, what_it_settles
from grbz_infer.analysis.planning.information import (
    bits_between,
    outcomes,
    outcomes_of_pair,
    redshift_classes,
)
from grbz_infer.arrays import Floats
from grbz_infer.bursts.passbands import Passband
from grbz_infer.bursts.photometry import AB, LIMIT_SIGMAS, VEGA, Photometry, flux_of
from grbz_infer.bursts.uvot import uvot_photometry
from grbz_infer.inference.afterglow.model import FIELDS, AfterglowModel, Forecast
from grbz_infer.inference.distribution import Distribution
from grbz_infer.inference.gridded import CELLS, EDGES, cell_of
from grbz_infer.preview import html_table, text_lines
from grbz_infer.results import json_number
from grbz_infer.times import HOUR

DRAWS = 10_000
OUT_OF_REACH = 28.0
"""A magnitude that is fainter, as in a filter blueward of the Lyman break, is given as this."""

_WORTHWHILE = 0.03  # bits; the estimate's noise is about 0.01
_LIKELY = 0.5


class Exposure(NamedTuple):
    """An image that could be taken."""

    filter: str
    """As the user calls it."""
    passband: Passband
    depth: float
    """Its 3-sigma limit."""
    system: str = AB

    @property
    def faintest(self) -> float:
        """The magnitude that stands for all fainter ones."""
        return max(OUT_OF_REACH, self.depth + 1)


class Prospect(NamedTuple):
    """What one exposure should bring. Magnitudes are as observed, through the Galaxy's dust."""

    filter: str
    mag: float
    mag_lo68: float
    mag_hi68: float
    p_detect: float
    bits: float
    """The information on z that it is expected to give."""
    depth: float
    system: str

    def magnitudes(self) -> str:
        """The median and its 68% interval, in words."""
        faintest = Exposure(self.filter, "", self.depth).faintest
        mag, bright, faint = (f"{'>' * (each >= faintest)}{each:.1f}" for each in self[1:4])
        return mag if self.mag_lo68 >= faintest else f"{mag} ({bright} to {faint})"


class Pair(NamedTuple):
    """Two exposures, taken together."""

    filters: tuple[str, str]
    bits: float


@dataclass(frozen=True, repr=False)
class ObservingPlan:
    """The advice for one burst at one moment."""

    filters: tuple[Prospect, ...]
    """The most useful first."""
    pair: Pair | None
    """The best two. None for one filter, or a measured redshift."""
    advice: str
    hours_since: float
    """The trigger; NaN if the exposures follow points that have no times."""
    name: str = ""
    notes: tuple[str, ...] = ()
    """What was assumed."""

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        return {
            "name": self.name,
            "hours_since": json_number(self.hours_since),
            "filters": [each._asdict() for each in self.filters],
            "pair": self.pair and {"filters": list(self.pair.filters), "bits": self.pair.bits},
            "advice": self.advice,
            "notes": list(self.notes),
        }

    def _table(self) -> list[list[str]]:
        rows = [["filter", "expected (68%)", "depth", "detection", "bits on z"]]
        for each in self.filters:
            depth, chance = f"{each.depth:g} {each.system}", percent(each.p_detect)
            rows.append([each.filter, each.magnitudes(), depth, chance, f"{each.bits:.2f}"])
        if self.pair:
            rows.append([" + ".join(self.pair.filters), "the best pair", "", ""])
            rows[-1].append(f"{self.pair.bits:.2f}")
        return rows

    def __repr__(self) -> str:
        return "\n".join([*text_lines(self._table()), "", self.advice])

    def _repr_html_(self) -> str:
        return html_table(self._table(), self.advice)


class Target(NamedTuple):
    """What is known of the burst."""

    masses: Floats
    """Its p(z) on the grid, with all its evidence in it."""
    points: Photometry
    values: Mapping[str, float]
    """Its fields, of which the position, the reddening and the X-ray column are used."""
    z_measured: float = np.nan

    @staticmethod
    def of(
        p_z: Distribution, z_measured: float, points: Photometry, values: Mapping[str, float]
    ) -> "Target":
        """A measured redshift takes the place of p(z)."""
        if isnan(z_measured):
            masses = np.maximum(np.diff(p_z.cdf(np.expm1(EDGES))), 0)
        else:
            masses = 1.0 * (
                np.arange(CELLS) == np.clip(cell_of(np.array(z_measured)), 0, CELLS - 1)
            )
        points = Photometry.concatenate([uvot_photometry(values), points.distinct()])
        return Target(masses, points, values, z_measured)

    def forecast(
        self,
        model: AfterglowModel,
        passbands: Sequence[Passband],
        seconds: Floats | float,
        rng: np.random.Generator,
        draws: int = DRAWS,
    ) -> Forecast:
        """As `AfterglowModel.forecast`."""
        fields = {name: self.values[name] for name in FIELDS if name in self.values}
        return model.forecast(self.points, self.masses, passbands, seconds, rng, draws, **fields)


def weigh_exposures(
    model: AfterglowModel,
    target: Target,
    exposures: Sequence[Exposure],
    seconds: Floats | float,
    seed: int = 0,
    draws: int = DRAWS,
) -> ObservingPlan:
    """For so many seconds after the trigger, for all or for each.

    NaN is the moment of the points that have no time.
    """
    rng = np.random.default_rng(seed)
    z, true = target.forecast(model, [each.passband for each in exposures], seconds, rng, draws)
    offsets = [model.templates.of(e.passband).vega_offset * (e.system == VEGA) for e in exposures]
    true = np.ascontiguousarray((true - offsets).T)
    seen = _observe(true, np.array([[each.depth] for each in exposures]), rng)
    classes = redshift_classes(z)
    quantiles = np.quantile(true, (0.5, 0.16, 0.84), axis=1).T.round(2).tolist()
    prospects = [
        Prospect(
            each.filter,
            min(median, each.faintest),
            min(bright, each.faintest),
            min(faint, each.faintest),
            round(float(np.isfinite(mags).mean()), 4),
            round(bits_between(classes, outcomes(mags)), 2),
            each.depth,
            each.system,
        )
        for each, mags, (median, bright, faint) in zip(exposures, seen, quantiles, strict=True)
    ]
    pairs = (
        Pair(
            (one.filter, other.filter),
            max(round(bits_between(classes, outcomes_of_pair(a, b)), 2), one.bits, other.bits),
        )
        for (one, a), (other, b) in combinations(zip(prospects, seen, strict=True), 2)
        if isnan(target.z_measured)
    )
    pair = max(pairs, key=lambda each: each.bits, default=None)
    ranked = sorted(prospects, key=lambda each: (-each.bits, -each.p_detect, each.mag - each.depth))
    best, advice = ranked[0], ""
    if best.bits >= _WORTHWHILE:
        advice = what_it_settles(best.filter, seen[prospects.index(best)], z, target.masses)
    advice = advice or _nothing_to_settle(ranked, pair, target.z_measured)
    return ObservingPlan(tuple(ranked), pair, advice, float(np.min(seconds)) / HOUR)


def _observe(mags: Floats, depths: Floats, rng: np.random.Generator) -> Floats:
    """With the sky's noise; infinite where the afterglow falls short of three sigma."""
    share = flux_of(mags - depths) + rng.standard_normal(mags.shape) / LIMIT_SIGMAS
    return np.where(share > 1, depths - 2.5 * np.log10(np.maximum(share, 1)), np.inf)


def _nothing_to_settle(ranked: Sequence[Prospect], pair: Pair | None, z_measured: float) -> str:
    easiest = min(ranked, key=lambda each: (-each.p_detect, each.mag - each.depth))
    chance = (
        f"the best chance of a detection is in {spoken(easiest.filter)} "
        f"({percent(easiest.p_detect)})"
    )
    if not isnan(z_measured):
        return f"The redshift is measured (z = {z_measured:g}); {chance}."
    if pair and pair.bits >= 3 * _WORTHWHILE:
        both = " and ".join(map(spoken, pair.filters))
        return f"No one image settles much, but {both} together should give {pair.bits:.1f} bits."
    if easiest.p_detect < _LIKELY:
        return f"No image this shallow is likely to change p(z) much; {chance}."
    return "No one image in these filters is likely to change p(z) much; a spectrum would."
