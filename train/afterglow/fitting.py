"""Fitting the likelihood's parameters, and how far to trust it.

The parameters first maximise the probability of the photometry at the measured redshifts, which
keeps them physical. They are then adjusted, as the trust is fitted, to maximise the probability of
the redshifts given the photometry.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from grbz_infer.arrays import Floats, Indices
from grbz_infer.inference.afterglow.epoch import Epoch
from grbz_infer.inference.afterglow.parameters import Parameters
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.afterglow.trust import (
    MAX_POWER,
    QUALITIES,
    Trust,
    combine,
    power_and_doubt,
)
from grbz_infer.inference.gridded import CENTRES, cell_of
from train.afterglow.batches import Batches

_PRIOR_SPREAD = 1.0  # of every number about its starting value
_ADJUSTMENT = 0.3  # the same, in the second fit
_OF_LIMITS = ("log_limit_scatter", "limit_offset", "wrong_limit_odds")
"""The first fit cannot learn these: it would make every limit certain."""
_RIVALS = 12
_NUDGE = 0.01
_STEPS = 8
_SETTLED = 1.0  # the gain in log-probability below which a fit ends


class Training(NamedTuple):
    """Epochs of bursts with a measured redshift."""

    epochs: Sequence[Epoch]
    z: Floats
    masses: Floats
    """From gamma rays."""
    weights: Floats

    @property
    def cell(self) -> Indices:
        """The cell of the grid that holds each redshift."""
        return cell_of(self.z)


def _maximise(
    score: Callable[[Parameters], Floats],
    weights: Floats,
    start: Parameters,
    spreads: dict[str, float],
) -> Parameters:
    """Maximum a posteriori, by the method of Berndt, Hall, Hall & Hausman (1974).

    It takes the curvature from the scatter of the epochs' gradients, and so needs few steps. The
    parameters in `spreads` have Gaussian priors about `start`, and the others stay there.
    """
    free = np.eye(len(start))[[Parameters._fields.index(name) for name in spreads]]
    prior = np.diag(1 / np.array(list(spreads.values())) ** 2)

    def at(shift: Floats) -> tuple[float, Floats, Floats]:
        each = score(Parameters(*(start + shift @ free).tolist()))
        return float(weights @ each - shift @ prior @ shift / 2), each, shift

    best, here, shift = at(np.zeros(len(free)))
    for _ in range(_STEPS):
        slopes = np.array([at(shift + _NUDGE * axis)[1] - here for axis in np.eye(len(free))])
        slopes /= _NUDGE
        curvature = (slopes * weights) @ slopes.T + prior
        step = np.linalg.solve(curvature, slopes @ weights - prior @ shift)
        tried = [(best, here, shift), *(at(shift + k * step) for k in (0.3, 1, 2))]
        before, (best, here, shift) = best, max(tried, key=lambda each: each[0])
        if best - before < _SETTLED:
            break
    return Parameters(*np.round(start + shift @ free, 4).tolist())


def fit_parameters(tables: Tables, data: Training, held: dict[str, float]) -> Parameters:
    """The first fit. The `held` parameters keep the given values."""
    batches = Batches(tables, data.epochs, np.log1p(data.z)[:, None])
    spreads = {
        name: _PRIOR_SPREAD for name in Parameters._fields if name not in (*held, *_OF_LIMITS)
    }
    return _maximise(
        lambda each: batches.log_likelihoods(each)[:, 0], data.weights, Parameters(**held), spreads
    )


def adjust_parameters(
    tables: Tables,
    data: Training,
    start: Parameters,
    evidence: tuple[Floats, Floats],
    trust: Trust,
    held: Collection[str],
) -> Parameters:
    """The second fit. `evidence` is the log-likelihoods and qualities that `start` gives.

    The sum over redshift that normalises p(z) is taken by importance sampling, over the measured
    one and a few rivals that are spread as the present p(z) and the gamma rays' are.
    """
    proposal = 0.7 * combine(data.masses, *evidence, trust) + 0.3 * data.masses
    levels = (np.arange(_RIVALS) + 0.5) / _RIVALS
    rivals = [np.searchsorted(below, levels) for below in np.cumsum(proposal, axis=1)]
    cells = np.column_stack([data.cell, rivals])
    importance = np.take_along_axis(data.masses / proposal, cells, axis=1)
    importance /= importance.sum(axis=1, keepdims=True)
    batches = Batches(tables, data.epochs, CENTRES[cells])
    power, doubt = power_and_doubt(evidence[1], trust)

    def score(parameters: Parameters) -> Floats:
        tempered = power * batches.log_likelihoods(parameters)
        relative = np.exp(tempered - tempered.max(axis=1, keepdims=True))
        gain = relative[:, 0] / (importance * relative).sum(axis=1)
        return np.asarray(np.log((1 - doubt[:, 0]) * gain + doubt[:, 0]))

    spreads = {
        name: _PRIOR_SPREAD if name in _OF_LIMITS else _ADJUSTMENT
        for name in Parameters._fields
        if name not in held
    }
    return _maximise(score, data.weights, start, spreads)


def fit_trust(data: Training, log_likelihood: Floats, quality: Floats) -> Trust:
    """The trust under which the cells that hold the measured redshifts are most probable."""
    masses, cell, weights = data.masses, data.cell, data.weights
    start, rows = np.ravel(Trust()), np.arange(len(cell))
    strict = log_likelihood[:, 0]
    relative = np.maximum(strict - strict.max(axis=1, keepdims=True), -200)

    def as_trust(values: Floats) -> Trust:
        return Trust(*map(tuple, values.reshape(-1, len(QUALITIES)).tolist()))

    def loss(values: Floats) -> tuple[float, Floats]:
        power, doubt = power_and_doubt(quality, as_trust(values))
        product = masses * np.exp(power * relative)
        product /= product.sum(axis=1, keepdims=True)
        power, doubt = power[:, 0], doubt[:, 0]
        believed, doubted = (1 - doubt) * product[rows, cell], doubt * masses[rows, cell]
        share = believed / (believed + doubted)
        surprise = relative[rows, cell] - (product * relative).sum(axis=1)
        slopes = np.array([share * surprise * power * (1 - power / MAX_POWER), 1 - share - doubt])
        shift = (values - start) / _PRIOR_SPREAD
        value = shift @ shift / 2 - weights @ np.log(believed + doubted)
        return float(value), shift / _PRIOR_SPREAD - ((slopes * weights) @ quality).ravel()

    return as_trust(np.round(minimize(loss, start, jac=True, method="L-BFGS-B").x, 4))
