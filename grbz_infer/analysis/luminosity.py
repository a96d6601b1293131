"""Luminosity evolution, the luminosity function and the comoving rate of a flux-limited sample.

Once the evolution is taken out, what a burst is does not depend on where it is. Lynden-Bell's
method then gives the distribution in z, from how far each burst could be seen.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.analysis.emission import RestFrame
from grbz_infer.analysis.evolution import K_RANGE, Evolution, excess, fit_evolution
from grbz_infer.analysis.flux_limit import FluxLimited
from grbz_infer.analysis.intervals import Estimate, json_numbers
from grbz_infer.analysis.reach import Survey
from grbz_infer.arrays import Floats, Mask
from grbz_infer.errors import InputError
from grbz_infer.physics.rates import bursts_per_year, star_formation_rate
from grbz_infer.physics.truncation import lynden_bell
from grbz_infer.results import json_number

REFERENCE_Z = np.array([1.0, 2.0])
"""A relative rate is 1 on average over this range."""
YONETOKU_SLOPE = (0.35, 0.15)
"""Of log Epeak on log L, and its doubt, for bursts without an Epeak. Konus-Wind's bursts give 0.35,
and Yonetoku et al. 2004 give 0.5."""

_FIRST_GUESS = Evolution(2.5, 0.5)  # high, since far below the true k the test says little
_EPEAK_DOUBT = 0.3  # dex, in the typical Epeak
_MOST_UNSOLVED = 0.15  # so that no edge of a 68% band rests on them
_FEWEST_IN_A_BIN = 5
_BELOW_THE_REFERENCE = 0.2  # at most, of the sample
_LOG_L_EDGES = np.arange(40, 60, 0.5)


@dataclass
class Luminosities:
    """What a flux-limited sample says. A bin with under five bursts is NaN."""

    n: int
    k: Estimate
    delta: Estimate
    """The rest-frame Epeak grows as (1+z) to this power."""
    tau: float
    """Efron and Petrosian's statistic for no evolution, in sigma."""
    log_l_edges: Floats
    """log10 of L0 in erg/s."""
    log_l_reference: float
    """The rate is that of bursts above this L0. Fainter ones are seen in too small a volume."""
    function: Estimate
    """Bursts per dex, for each one above the reference."""
    rate: Estimate
    """In each bin of redshift."""
    reference_rate: float
    """Its mean over `REFERENCE_Z`."""
    higher_limits: dict[float, "Luminosities | None"] = field(default_factory=dict)
    """The same above each higher flux limit; None where those bursts support no fit."""

    def holding(self, higher_limits: dict[float, "Luminosities | None"]) -> "Luminosities":
        """With each band stretched to hold the estimates at higher limits."""
        fits = [fit for fit in higher_limits.values() if fit]
        bands = {
            name: getattr(self, name).holding([getattr(fit, name).value for fit in fits])
            for name in ("k", "delta", "function", "rate")
        }
        return replace(self, higher_limits=higher_limits, **bands)

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        return {
            "n": self.n,
            **self.k.to_dict("k"),
            **self.delta.to_dict("delta"),
            "tau": json_number(self.tau),
            "log_l_edges": json_numbers(self.log_l_edges),
            "log_l_reference": self.log_l_reference,
            **self.function.to_dict("luminosity_function"),
            **self.rate.to_dict("rate"),
            "higher_limits": [
                {"flux_limit": limit, "flux_limited": fit and fit.to_dict()}
                for limit, fit in self.higher_limits.items()
            ],
        }


class _Replicate(NamedTuple):
    """One imputed and reweighted catalogue."""

    evolution: Evolution
    unevolved_excess: float
    by_luminosity: Floats
    """The number of bursts in each bin, seen or not."""
    seen_by_luminosity: Floats
    by_redshift: Floats
    """The share of them in each bin."""
    seen_by_redshift: Floats
    in_reference: float


def _binned(values: Floats, edges: Floats, each: Floats | None = None) -> Floats:
    bins = np.searchsorted(edges, values, side="right")
    return np.bincount(bins, each, len(edges) + 1)[1:-1].astype(np.float64)


def _replicate(
    sample: FluxLimited,
    survey: Survey,
    z: Floats,
    z_edges: Floats,
    start: Evolution,
    is_k_assumed: bool,
    rng: np.random.Generator,
) -> _Replicate:
    weights, slope = rng.exponential(size=len(z)), rng.normal(*YONETOKU_SLOPE)
    placed = survey.place(z, slope, rng.normal(0, _EPEAK_DOUBT) * (not sample.has_spectra))
    of_spectra = weights * sample.has_spectrum if sample.has_spectra else slope
    evolution, track = fit_evolution(survey, placed, weights, start, is_k_assumed, of_spectra)
    reach = track.at(evolution.k)[0]
    rows = np.flatnonzero(reach > placed.distance)
    shares, in_reach = lynden_bell(-placed.distance[rows], -reach[rows], weights[rows])
    log_l0 = (placed.log_luminosity - evolution.k * placed.stretch)[rows]
    return _Replicate(
        evolution,
        excess(placed, track, weights, 0.0),
        _binned(log_l0, _LOG_L_EDGES, weights[rows] / in_reach),
        _binned(log_l0, _LOG_L_EDGES),
        _binned(z[rows], z_edges, shares),
        _binned(z[rows], z_edges),
        _binned(z[rows], REFERENCE_Z, shares)[0],
    )


def relative_star_formation(z_edges: Floats, cosmology: Any) -> Floats:
    """The star-formation rate, averaged over each bin and scaled as a relative rate is."""
    in_bins, reference = (
        bursts_per_year(edges, cosmology, star_formation_rate) / bursts_per_year(edges, cosmology)
        for edges in (z_edges, REFERENCE_Z)
    )
    return np.asarray(in_bins / reference)


def fit_luminosities(
    sample: FluxLimited,
    redshifts: Floats,
    frame: RestFrame,
    z_edges: Floats,
    is_labelled: Mask,
    rng: np.random.Generator,
    evolution: float | None = None,
    exposure: float | None = None,
    like: Luminosities | None = None,
) -> Luminosities:
    """From (catalogues, bursts) redshifts. Each catalogue has a Bayesian bootstrap of its own.

    `is_labelled` says which bins of z have measured redshifts behind them. `evolution` fixes k.
    `exposure` is in years of the whole sky. `like` lends its bins and reference luminosity.
    `InputError` says why a sample supports no fit.
    """
    survey, count = Survey(sample, frame), len(sample.rows)
    found: list[_Replicate] = []
    start, unsolved = Evolution(like.k.value, like.delta.value) if like else _FIRST_GUESS, 0
    start = start if evolution is None else start._replace(k=evolution)
    for z in redshifts:
        found.append(_replicate(sample, survey, z, z_edges, start, evolution is not None, rng))
        if len(found) in (4, 16):
            start = Evolution(*np.median([each.evolution for each in found], axis=0))
        unsolved += evolution is None and found[-1].evolution.k in K_RANGE
        if unsolved > _MOST_UNSOLVED * len(redshifts):
            raise InputError(
                f"the {count:,} bursts above the limit do not fix the evolution: too often no k "
                f"from {K_RANGE[0]:g} to {K_RANGE[1]:g} makes luminosity independent of redshift; "
                "give --evolution to assume one"
            )
    indices, unevolved, numbers, seen, by_redshift, seen_by_redshift, reference = map(
        np.array, zip(*found, strict=True)
    )
    if np.mean(reference == 0) > _MOST_UNSOLVED:
        raise InputError("too few bursts above the limit lie at z = 1-2, where rates are compared")

    seen = np.median(seen, axis=0)
    if not len(filled := np.flatnonzero(is_filled := seen >= _FEWEST_IN_A_BIN)):
        raise InputError(f"no bin of luminosity holds {_FEWEST_IN_A_BIN} bursts")
    if like:
        edges = (like.log_l_edges[0], like.log_l_edges[-1], like.log_l_reference)
        first, last, pivot = np.searchsorted(_LOG_L_EDGES, edges)
    else:
        first, last = filled[0], filled[-1] + 1
        pivot = np.searchsorted(np.cumsum(seen), _BELOW_THE_REFERENCE * count)
    total = np.maximum(numbers[:, pivot:].sum(axis=1, keepdims=True), 1e-30)
    function = numbers[:, first:last] / total / np.diff(_LOG_L_EDGES)[first:last]

    rate = by_redshift / bursts_per_year(z_edges, frame.cosmology)
    reference = np.maximum(reference, 1e-30)[:, None] / bursts_per_year(
        REFERENCE_Z, frame.cosmology
    )
    scale = 1 / reference if exposure is None else total / exposure
    has_rate = is_labelled & (np.median(seen_by_redshift, axis=0) >= _FEWEST_IN_A_BIN)
    return Luminosities(
        count,
        Estimate.of(indices[:, 0]),
        Estimate.of(indices[:, 1]),
        float(unevolved.mean() / unevolved.std(ddof=1)),
        _LOG_L_EDGES[first : last + 1],
        float(_LOG_L_EDGES[pivot]),
        Estimate.of(function, is_filled[first:last]),
        Estimate.of(rate * scale, has_rate),
        float(np.median(reference * scale)),
    )
