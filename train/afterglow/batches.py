"""The likelihood of many cases, each at a few redshifts of its own, for fitting."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Indices
from grbz_infer.bursts.photometry import SOURCES
from grbz_infer.inference.afterglow.light_curve import Bands
from grbz_infer.inference.afterglow.likelihood import (
    Terms,
    Trials,
    evaluate,
    log_dust_prior,
    set_trials,
)
from grbz_infer.inference.afterglow.parameters import Parameters
from grbz_infer.inference.afterglow.tables import Tables

_NO_LIMIT = -1e3  # pads the limits: a magnitude that every afterglow is fainter than
_BATCH_TRIALS = 250  # few enough to stay in the processor's cache


def _trials(bands: Bands, nodes: Floats, position: Floats, size: int) -> Trials:
    """At positions between the nodes, and padded to a number of bands."""
    below, every = position.astype(np.intp), set_trials(bands, nodes)
    count, own = len(below), slice(len(bands.mag))

    def between(each: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(each[below] + ((position - below) * (each[below + 1] - each[below]).T).T)

    padded = Trials(
        between(nodes),
        np.full((count, size, every.excess.shape[2]), _NO_LIMIT, np.float32),
        per_slope=np.zeros((count, size)),
        absorbed=np.zeros((count, size)),
        covariance=np.zeros((count, size, size)),
        traits=np.zeros((count, size, every.traits.shape[2])),
        sigmas=np.zeros((count, size)),
    )
    for name in ("excess", "per_slope", "absorbed"):
        getattr(padded, name)[:, own] = between(getattr(every, name))
    padded.covariance[:, own, own] = every.covariance
    padded.traits[:, own], padded.sigmas[:, own] = every.traits, every.sigmas
    return padded


def detections_of(bands: Bands) -> Bands:
    """Without its limits and faint fluxes, for `Batches` alone."""
    seen = slice(bands.detections)
    fields = {name: getattr(bands, name)[seen] for name in ("templates", "mag", "sigmas", "traits")}
    return bands._replace(covariance=bands.covariance[seen, seen], **fields)


class Batches:
    """Photometry with the same number of detections, evaluated together."""

    def __init__(self, tables: Tables, cases: Sequence[Sequence[Bands]], log_1pz: Floats) -> None:
        """Each case has its choices of unknown systems, and a row of redshifts."""
        self._tables, nodes = tables, tables.nodes
        every, sizes = [bands for case in cases for bands in case], [len(case) for case in cases]
        self._starts = np.cumsum(sizes) - sizes
        self._log_weights = np.array([[bands.log_weight] for bands in every])
        position = np.interp(log_1pz, nodes, np.arange(len(nodes))).repeat(sizes, axis=0)
        self._shape = position.shape
        counts, totals = np.array([(bands.detections, len(bands.mag)) for bands in every]).T
        self._batches: list[tuple[int, Indices, Trials]] = []
        for count in np.unique(counts).tolist():
            alike = np.flatnonzero(counts == count)
            alike = alike[np.argsort(totals[alike], kind="stable")]
            for rows in np.array_split(alike, 1 + position[alike].size // _BATCH_TRIALS):
                each = [_trials(every[r], nodes, position[r], totals[rows].max()) for r in rows]
                joined = Trials(*map(np.concatenate, zip(*each, strict=True)))
                self._batches.append((count, rows, joined))

    def _terms(self, fitted: Parameters) -> Iterator[tuple[int, Indices, Trials, Terms]]:
        log_dust = log_dust_prior(self._tables, fitted)
        for count, rows, trials in self._batches:
            yield count, rows, trials, evaluate(trials, count, log_dust, fitted)

    def _by_case(self, logs: Floats) -> Floats:
        weighted = logs + self._log_weights[..., None]
        return np.asarray(np.logaddexp.reduceat(weighted, self._starts))

    def by_dust(self, fitted: Parameters) -> Floats:
        """(cases, redshifts, kinds of dust): the logarithm of each kind's part of the sum."""
        logs = np.empty((*self._shape, len(self._tables.dust_av)))
        for _, rows, _, (log_scale, shares) in self._terms(fitted):
            each = np.log(shares.sum(axis=1)) + log_scale[:, None]
            logs[rows] = each.reshape(len(rows), self._shape[1], -1)
        return self._by_case(logs)

    def by_wrong_limit(self, fitted: Parameters) -> Floats:
        """The same for the part with every limit right, and then with one of each source wrong."""
        logs = np.empty((*self._shape, 1 + len(SOURCES)))
        for count, rows, trials, (log_scale, shares) in self._terms(fitted):
            by_band, sources = shares.sum(axis=2), trials.traits[:, count:, : len(SOURCES)]
            wrong = np.einsum("tb,tbs->ts", by_band[:, 1 + count :], sources)
            parts = np.column_stack([by_band[:, : 1 + count].sum(axis=1), wrong + 1e-100])
            logs[rows] = (np.log(parts) + log_scale[:, None]).reshape(len(rows), self._shape[1], -1)
        return self._by_case(logs)

    def log_likelihoods(self, fitted: Parameters) -> Floats:
        """(cases, redshifts)."""
        logs = np.empty((*self._shape, 1))
        for _, rows, _, terms in self._terms(fitted):
            logs[rows] = terms.log_likelihood.reshape(len(rows), -1, 1)
        return self._by_case(logs)[..., 0]
