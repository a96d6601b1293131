"""Luminosity evolution, the luminosity function and the comoving rate of a flux-limited sample.

Luminosities are L = L0 (1+z)^k. Efron and Petrosian's test finds the k for which L0 is independent
of z, and Lynden-Bell's method then separates their two distributions.

Both see each burst as if it had the sample's typical rest-frame spectrum, so that the limit is one
curve in z. Limits from the bursts' own spectra would turn any trend of spectrum with z into false
evolution. Own spectra give the luminosities that are then binned.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.analysis.emission import RestFrame
from grbz_infer.analysis.flux_limit import FluxLimited, LogLuminosities
from grbz_infer.analysis.intervals import Estimate, json_numbers
from grbz_infer.arrays import Floats, Mask
from grbz_infer.errors import InputError
from grbz_infer.physics.rates import bursts_per_year, star_formation_rate
from grbz_infer.physics.truncation import lynden_bell, rank_excess
from grbz_infer.results import json_number

REFERENCE_Z = np.array([1.0, 2.0])
"""A relative rate is 1 on average over this range."""
K_RANGE = (-6.0, 10.0)

_K_STEP = 0.5
_MOST_UNSOLVED = 0.15  # so that no edge of a 68% band rests on them
_FEWEST_IN_A_BIN = 5
_BELOW_THE_REFERENCE = 0.2  # at most, of the sample
_LOG_L_EDGES = np.arange(40, 60, 0.5)


@dataclass
class Luminosities:
    """What a flux-limited sample says. A bin with under five bursts is NaN."""

    n: int
    k: Estimate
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

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        return {
            "n": self.n,
            **self.k.to_dict("k"),
            "tau": json_number(self.tau),
            "log_l_edges": json_numbers(self.log_l_edges),
            "log_l_reference": self.log_l_reference,
            **self.function.to_dict("luminosity_function"),
            **self.rate.to_dict("rate"),
        }


def _solve(excess: Callable[[float], float], start: float) -> float:
    """The k nearest to `start` at which the rank excess falls through zero, or a bound."""
    k, step = start, _K_STEP if excess(start) > 0 else -_K_STEP
    while K_RANGE[0] <= k + step <= K_RANGE[1]:
        if (excess(k + step) > 0) != (excess(k) > 0):
            return k + step * excess(k) / (excess(k) - excess(k + step))
        k += step
    return k


class _Replicate(NamedTuple):
    """One imputed and reweighted catalogue."""

    k: float
    unevolved_excess: float
    by_luminosity: Floats
    """The share of the luminosity function in each bin."""
    seen_by_luminosity: Floats
    by_redshift: Floats
    """The number of bursts in each bin, seen or not."""
    seen_by_redshift: Floats
    in_reference: float


def _replicate(
    z: Floats,
    luminosities: LogLuminosities,
    weights: Floats,
    z_edges: Floats,
    find_k: Callable[[Callable[[float], float]], float],
) -> _Replicate:
    limit, typical, own = luminosities
    stretch, z_rank = np.log10(1 + z), np.argsort(np.argsort(z))

    @cache
    def excess(k: float) -> float:
        return rank_excess(typical - k * stretch, limit - k * stretch, z_rank, weights)

    k = find_k(excess)
    shares, visible = lynden_bell(typical - k * stretch, limit - k * stretch, weights)
    stands_for = weights / visible

    def binned(values: Floats, edges: Floats, each: Floats | None = None) -> Floats:
        bins = np.searchsorted(edges, values, side="right")
        return np.bincount(bins, each, len(edges) + 1)[1:-1].astype(np.float64)

    return _Replicate(
        k,
        excess(0.0),
        binned(own - k * stretch, _LOG_L_EDGES, shares),
        binned(own - k * stretch, _LOG_L_EDGES),
        binned(z, z_edges, stands_for),
        binned(z, z_edges),
        binned(z, REFERENCE_Z, stands_for)[0],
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
    luminosities, count = sample.luminosities(frame), len(sample.rows)
    found: list[_Replicate] = []
    unsolved = 0

    def find_k(excess: Callable[[float], float]) -> float:
        if evolution is not None:
            return evolution
        so_far = float(np.median([each.k for each in found] or 0))
        return _solve(excess, _K_STEP * round(so_far / _K_STEP))

    for z in redshifts:
        weights = rng.exponential(size=count)
        found.append(_replicate(z, luminosities(z, rng.normal()), weights, z_edges, find_k))
        unsolved += evolution is None and found[-1].k in K_RANGE
        if unsolved > _MOST_UNSOLVED * len(redshifts):
            raise InputError(
                f"the {count:,} bursts above the limit do not fix the evolution: too often no k "
                f"from {K_RANGE[0]:g} to {K_RANGE[1]:g} makes luminosity independent of redshift; "
                "give --evolution to assume one"
            )
    k, excess, shares, seen, by_redshift, seen_by_redshift, reference = map(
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
    total = np.maximum(shares[:, pivot:].sum(axis=1, keepdims=True), 1e-30)
    function = shares[:, first:last] / total / np.diff(_LOG_L_EDGES)[first:last]

    rate = by_redshift / bursts_per_year(z_edges, frame.cosmology)
    reference = np.maximum(reference, 1e-30)[:, None] / bursts_per_year(
        REFERENCE_Z, frame.cosmology
    )
    scale = 1 / reference if exposure is None else total / exposure
    has_rate = is_labelled & (np.median(seen_by_redshift, axis=0) >= _FEWEST_IN_A_BIN)
    return Luminosities(
        count,
        Estimate.of(k),
        float(excess.mean() / excess.std(ddof=1)),
        _LOG_L_EDGES[first : last + 1],
        float(_LOG_L_EDGES[pivot]),
        Estimate.of(function, is_filled[first:last]),
        Estimate.of(rate * scale, has_rate),
        float(np.median(reference * scale)),
    )
