"""Fitting everything to some bursts, and predicting the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import isnan
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Mask
from grbz_infer.inference.afterglow.folder import Fitted
from grbz_infer.inference.afterglow.likelihood import log_dust_prior
from grbz_infer.inference.afterglow.model import weigh_column
from grbz_infer.inference.afterglow.parameters import Parameters
from grbz_infer.inference.afterglow.solutions import Solutions
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.afterglow.tempering import UNTEMPERED, combine, qualities
from grbz_infer.inference.afterglow.templates import Templates
from grbz_infer.inference.gridded import CENTRES, cell_of
from train.afterglow.batches import Batches, detections_of
from train.afterglow.cases import FITTED_VIEWS, NO_COLUMN, TWO_DAYS, Case
from train.afterglow.fitting import (
    OF_BRIGHTNESS,
    OF_DETECTIONS,
    fit_absorption,
    fit_parameters,
    fit_tempering,
)
from train.afterglow.gamma_rays import Population, fit_gamma_rays

_FOLDS, _FITS = range(2)  # independent streams of one seed
_VIEW_WEIGHT = 0.4  # a burst's views share points, so each counts for less than a burst
_RIVALS, _FARTHEST = 30, np.log(12)


@dataclass(frozen=True)
class Variant:
    """A way to fit. The default is the product; the others measure what one idea gives."""

    held: dict[str, float] = field(default_factory=dict)
    """Parameters that the first fit leaves alone, and their values."""
    tempers: bool = True


class Split(NamedTuple):
    """One fold, with the stack that was fitted without it."""

    training: Mask
    masses: Floats
    """Each burst's, from gamma rays."""
    prior: Floats


class HeldOut(NamedTuple):
    """Each case's masses on the grid, from a fit that never saw its burst."""

    final: Floats
    alone: Floats
    """With the prior in place of the gamma rays."""
    without_column: Floats
    without_photometry: Floats
    gamma_rays: Floats
    prior: Floats


def split(population: Population, training: Mask, seed: int, fold: int) -> Split:
    """Fit the stack to the `training` bursts."""
    rng = np.random.default_rng([seed, _FITS, fold])
    return Split(training, *fit_gamma_rays(population, training, rng))


def make_splits(population: Population, seed: int, folds: int) -> list[Split]:
    """Folds by burst, which the stack and the likelihood share."""
    fold = np.random.default_rng([seed, _FOLDS]).permutation(len(population.z)) % folds
    return [split(population, fold != index, seed, index) for index in range(folds)]


class Fitter:
    """The cases, laid out once for every fold. A burst has no weight in its own fold."""

    def __init__(self, templates: Templates, cases: Sequence[Case], z: Floats) -> None:
        self._tables, self._z = templates.tables, z
        known = [case for case in cases if case.view in FITTED_VIEWS and z[case.burst] > 0]
        self._absorbed = [c for c in known if c.view == TWO_DAYS and not isnan(c.column[0])]
        self._lit = [case for case in known if case.choices]
        self._burst = np.array([case.burst for case in self._lit])
        self._quality = np.array([qualities(case.choices[0]) for case in self._lit])
        rivals = np.arange(_RIVALS) / _RIVALS * _FARTHEST
        log_1pz = (np.log1p(z[self._burst])[:, None] + rivals) % _FARTHEST
        self._cells, choices = cell_of(np.expm1(log_1pz)), [case.choices for case in self._lit]
        self._is_seen = np.array([each[0].detections > 0 for each in choices])
        seen = [list(map(detections_of, each)) for each in choices if each[0].detections]
        self._detections = Batches(self._tables, seen, log_1pz[self._is_seen, :1])
        self._at_truth = Batches(self._tables, choices, log_1pz[:, :1])
        self._at_rivals = Batches(self._tables, choices, log_1pz)

    def fit(self, fold: Split, variant: Variant | None = None) -> Fitted:
        """To the fold's training bursts."""
        variant, weights = variant or Variant(), _VIEW_WEIGHT * fold.training[self._burst]
        free = [name for name in OF_DETECTIONS if name not in variant.held]
        parameters, tempering = Parameters(**variant.held), UNTEMPERED
        parameters = fit_parameters(self._detections, weights[self._is_seen], parameters, free)
        # Detections alone are far quicker, but miss the faint afterglows.
        parameters = fit_parameters(self._at_truth, weights, parameters, OF_BRIGHTNESS)
        if variant.tempers:
            before = fold.masses[self._burst[:, None], self._cells] + 1e-300
            parts = self._at_rivals.by_wrong_limit(parameters)
            parameters, tempering = fit_tempering(parts, before, self._quality, weights, parameters)

        # Each column is set against the dust that its burst's photometry shows.
        dust = dict(zip(map(id, self._lit), self._at_truth.by_dust(parameters)[:, 0], strict=True))
        unseen, av = log_dust_prior(self._tables, parameters), self._tables.dust_av
        absorbed = [case for case in self._absorbed if fold.training[case.burst]]
        absorption = fit_absorption(
            np.reshape([case.column for case in absorbed], (-1, 2)),
            np.log1p(self._z[[case.burst for case in absorbed]]),
            av,
            np.reshape([dust.get(id(case), unseen) for case in absorbed], (-1, len(av))),
        )
        return Fitted(parameters, tempering, absorption, fold.prior)


def predict(tables: Tables, fitted: Fitted, case: Case, gamma_rays: Floats) -> HeldOut:
    """One case, as `AfterglowModel.weigh` has it."""

    def weighed(masses: Floats, column: tuple[float, float]) -> tuple[Floats, Floats]:
        likelihood, log_dust = weigh_column(tables, fitted, *column)
        before = masses * likelihood / (masses @ likelihood)[:, None]
        if not case.choices:
            return before, before
        solutions = Solutions(case.choices, tables, fitted.parameters, log_dust)
        quality = qualities(case.choices[0])
        return before, combine(before, solutions.on_grid(), quality, fitted.tempering)

    both = np.array([gamma_rays, fitted.population])
    before, (final, alone) = weighed(both, case.column)
    plain = final if isnan(case.column[0]) else weighed(both, NO_COLUMN)[1][0]
    return HeldOut(final, alone, plain, before[0], *both)


def held_out(
    tables: Tables, cases: Sequence[Case], splits: Sequence[Split], fits: Sequence[Fitted]
) -> HeldOut:
    """Predict every case, with or without a redshift, from the fold that left its burst out."""
    masses = np.full((len(HeldOut._fields), len(cases), len(CENTRES)), np.nan)
    for fold, fitted in zip(splits, fits, strict=True):
        for row, case in enumerate(cases):
            if not fold.training[case.burst]:
                masses[:, row] = predict(tables, fitted, case, fold.masses[case.burst])
    return HeldOut(*masses)


def cross_validate(
    templates: Templates,
    cases: Sequence[Case],
    z: Floats,
    splits: Sequence[Split],
    variant: Variant,
    advance: Callable[[], object] = lambda: None,
) -> HeldOut:
    """Fit each fold, and predict the cases that it left out."""
    fitter, fits = Fitter(templates, cases, z), []
    for fold in splits:
        fits.append(fitter.fit(fold, variant))
        advance()
    return held_out(templates.tables, cases, splits, fits)
