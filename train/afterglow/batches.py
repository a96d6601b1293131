"""The likelihood of many epochs, each at a few redshifts of its own, for fitting."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Indices
from grbz_infer.inference.afterglow.epoch import Epoch
from grbz_infer.inference.afterglow.likelihood import Trials, evaluate, log_dust_prior, set_trials
from grbz_infer.inference.afterglow.parameters import Parameters
from grbz_infer.inference.afterglow.tables import Tables

_NO_LIMIT = -1e3  # pads the limits: a magnitude that every afterglow is fainter than
_BATCH_TRIALS = 400  # few enough to stay in the processor's cache


def _trials(epoch: Epoch, nodes: Floats, position: Floats, limits: int) -> Trials:
    """At positions between the nodes, and padded to a number of limits."""
    below, every = position.astype(np.intp), set_trials(*epoch, nodes)

    def between(each: NDArray[Any]) -> NDArray[Any]:
        step = (position - below) * (each[below + 1] - each[below]).T
        return np.asarray(each[below] + step.T, each.dtype)

    log_1pz, excess, per_slope, absorbed = (between(each) for each in every[:4])
    none, more = (0, 0), (0, epoch.bands.detections + limits - excess.shape[1])
    return Trials(
        log_1pz,
        np.pad(excess, (none, more, none), constant_values=_NO_LIMIT),
        np.pad(per_slope, (none, more)),
        np.pad(absorbed, (none, more)),
        np.pad(every.covariance, (none, more, more)).repeat(len(below), axis=0),
        np.pad(every.traits, (none, more, none)).repeat(len(below), axis=0),
    )


class Batches:
    """Epochs with the same number of detections, evaluated together."""

    def __init__(self, tables: Tables, epochs: Sequence[Epoch], log_1pz: Floats) -> None:
        """`log_1pz` has a row of redshifts for each epoch."""
        self._tables, nodes = tables, tables.nodes
        position = np.interp(log_1pz, nodes, np.arange(len(nodes)))
        self._shape = log_1pz.shape
        counts = np.array([epoch.bands.detections for epoch in epochs])
        limits = np.array([len(epoch.bands.band) for epoch in epochs]) - counts
        self._batches: list[tuple[int, Indices, Trials]] = []
        for count in np.unique(counts).tolist():
            alike = np.flatnonzero(counts == count)
            alike = alike[np.argsort(limits[alike], kind="stable")]
            for rows in np.array_split(alike, 1 + position[alike].size // _BATCH_TRIALS):
                each = [_trials(epochs[r], nodes, position[r], limits[rows].max()) for r in rows]
                joined = (
                    np.ascontiguousarray(np.concatenate(part)) for part in zip(*each, strict=True)
                )
                self._batches.append((count, rows, Trials(*joined)))

    def log_likelihoods(self, fitted: Parameters) -> Floats:
        """In the shape of `log_1pz`."""
        log_dust = log_dust_prior(self._tables, fitted)
        result = np.empty(self._shape)
        for count, rows, trials in self._batches:
            terms = evaluate(trials, count, log_dust, fitted)
            result[rows] = terms.log_likelihood.reshape(len(rows), -1)
        return result
