"""Fitting everything to some bursts, and predicting the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Mask
from grbz_infer.inference.afterglow.absorption import Absorption
from grbz_infer.inference.afterglow.epoch import Epoch, Likelihood
from grbz_infer.inference.afterglow.folder import Fitted
from grbz_infer.inference.afterglow.parameters import Parameters
from grbz_infer.inference.afterglow.templates import Templates
from grbz_infer.inference.afterglow.trust import QUALITIES, Trust, combine, qualities
from grbz_infer.inference.gridded import CENTRES
from train.afterglow.cases import FITTED_VIEWS, Case
from train.afterglow.columns import fit_absorption
from train.afterglow.fitting import Training, adjust_parameters, fit_parameters, fit_trust
from train.afterglow.gamma_rays import Population, fit_gamma_rays

_FOLDS, _FITS = range(2)  # independent streams of one seed
_VIEW_WEIGHT = 0.5  # a burst's views share points, so each counts for less than a burst


@dataclass(frozen=True)
class Variant:
    """A way to fit. The default is the product; the others measure what one idea gives."""

    held: dict[str, float] = field(default_factory=dict)
    """Parameters that are not fitted, and their values."""
    qualities: int = len(QUALITIES)
    """How many of `QUALITIES` the trust may depend on. With none, the likelihood is left raw."""
    adjusts: bool = True
    """Whether the parameters get their second fit."""


class Split(NamedTuple):
    """One fold, with the stack that was fitted without it."""

    training: Mask
    masses: Floats
    """Each burst's, from gamma rays."""
    prior: Floats
    absorption: Absorption = Absorption()


class HeldOut(NamedTuple):
    """Each case's masses on the grid, from a fit that never saw its burst."""

    final: Floats
    alone: Floats
    """With the prior in place of the gamma rays."""
    gamma_rays: Floats
    prior: Floats


def split(population: Population, training: Mask, seed: int, fold: int) -> Split:
    """Fit the stack, and what the X-ray column adds to it, to the `training` bursts."""
    rng = np.random.default_rng([seed, _FITS, fold])
    masses, prior = fit_gamma_rays(population, training, rng)
    columns = population.columns.take((training & (population.z > 0))[population.columns.burst])
    return Split(training, masses, prior, fit_absorption(columns, population.z, masses))


def make_splits(population: Population, seed: int, folds: int) -> list[Split]:
    """Folds by burst, which the stack and the likelihood share."""
    fold = np.random.default_rng([seed, _FOLDS]).permutation(len(population.z)) % folds
    return [split(population, fold != index, seed, index) for index in range(folds)]


def _evidence(likelihood: Likelihood, epochs: Sequence[Epoch | None]) -> tuple[Floats, Floats]:
    """The log-likelihood on the grid, and the qualities, of each."""
    log_likelihood = np.zeros((len(epochs), 2, len(CENTRES)))
    quality = np.zeros((len(epochs), len(QUALITIES)))
    for row, epoch in enumerate(epochs):
        if epoch:
            log_likelihood[row] = likelihood.on_grid(likelihood.terms(epoch))
            quality[row] = qualities(epoch.bands)
    return log_likelihood, quality


def fit(
    templates: Templates, cases: Sequence[Case], z: Floats, fold: Split, variant: Variant
) -> Fitted:
    """Fit to the fold's training bursts. No other burst's redshift or photometry is read."""
    is_fitted = fold.training & (z > 0)
    chosen = [case for case in cases if case.view in FITTED_VIEWS and is_fitted[case.burst]]
    epochs = [case.epoch for case in chosen if case.epoch]
    bursts = np.array([case.burst for case in chosen if case.epoch])
    data = Training(epochs, z[bursts], fold.masses[bursts], np.full(len(bursts), _VIEW_WEIGHT))

    def evidence(parameters: Parameters) -> tuple[Floats, Floats]:
        log_likelihood, quality = _evidence(Likelihood(templates, parameters), epochs)
        return log_likelihood, quality * (np.arange(len(QUALITIES)) < variant.qualities)

    parameters = fit_parameters(templates.tables, data, variant.held)
    if not variant.qualities:
        return Fitted(parameters, Trust.raw(), fold.absorption, fold.prior)
    if variant.adjusts:
        first = evidence(parameters)
        trust = fit_trust(data, *first)
        parameters = adjust_parameters(
            templates.tables, data, parameters, first, trust, variant.held
        )
    return Fitted(parameters, fit_trust(data, *evidence(parameters)), fold.absorption, fold.prior)


def cross_validate(
    templates: Templates,
    cases: Sequence[Case],
    z: Floats,
    splits: Sequence[Split],
    variant: Variant,
    advance: Callable[[], object] = lambda: None,
) -> HeldOut:
    """Predict every case, with or without a redshift, from the fold that left its burst out."""
    held_out = np.full((len(HeldOut._fields), len(cases), len(CENTRES)), np.nan)
    burst = np.array([case.burst for case in cases])
    for fold in splits:
        fitted = fit(templates, cases, z, fold, variant)
        rows = np.flatnonzero(~fold.training[burst])
        likelihood = Likelihood(templates, fitted.parameters)
        evidence = _evidence(likelihood, [cases[row].epoch for row in rows.tolist()])
        before = np.array(np.broadcast_arrays(fold.masses[burst[rows]], fold.prior))
        held_out[:, rows] = *combine(before, *evidence, fitted.trust), *before
        advance()
    return HeldOut(*held_out)
