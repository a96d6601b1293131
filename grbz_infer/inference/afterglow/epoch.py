"""One burst's photometry at one epoch, and its likelihood at every redshift."""

from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.inference.afterglow.light_curve import Bands, to_one_epoch
from grbz_infer.inference.afterglow.likelihood import (
    Terms,
    Trials,
    evaluate,
    log_dust_prior,
    set_trials,
)
from grbz_infer.inference.afterglow.parameters import Parameters
from grbz_infer.inference.afterglow.points import Reddening, Standardised, standardise
from grbz_infer.inference.afterglow.templates import Templates
from grbz_infer.inference.gridded import CENTRES


class Epoch(NamedTuple):
    """All that is done to photometry before any fitted number enters."""

    points: Standardised
    bands: Bands


def reduce(photometry: Photometry, reddening: Reddening, templates: Templates) -> Epoch | None:
    """None if no point can be used."""
    points = standardise(photometry, reddening, templates)
    return Epoch(points, to_one_epoch(points)) if len(points.rows) else None


class Likelihood:
    """The tables with one set of parameters."""

    def __init__(self, templates: Templates, fitted: Parameters) -> None:
        self.templates, self.fitted = templates, fitted
        self.nodes = templates.tables.nodes
        self._log_dust = log_dust_prior(templates.tables, fitted)

    def trials(self, epoch: Epoch) -> Trials:
        """The bands against every node."""
        return set_trials(*epoch, self.nodes)

    def terms(self, epoch: Epoch) -> Terms:
        """The likelihood at every node, term by term."""
        return evaluate(self.trials(epoch), epoch.bands.detections, self._log_dust, self.fitted)

    def on_grid(self, terms: Terms) -> Floats:
        """(2, cells of the grid): the log-likelihood, with and without the tightest limit."""
        both = terms.log_likelihood, terms.lax_log_likelihood
        return np.array([np.interp(CENTRES, self.nodes, each) for each in both])
