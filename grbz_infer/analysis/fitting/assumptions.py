"""What a fit takes for granted. By default that is as little as the model allows."""

from math import log
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Singles
from grbz_infer.errors import InputError
from grbz_infer.inference.afterglow.folder import Fitted
from grbz_infer.inference.afterglow.likelihood import log_dust_prior
from grbz_infer.inference.afterglow.parameters import Parameters, for_each_source
from grbz_infer.inference.afterglow.tables import MAX_AV, Tables
from grbz_infer.inference.gridded import EDGES

MAX_Z = 15.0
DUST_LAWS = ("smc", "lmc", "mw")
"""In the order of the model's tables."""
AV_SCALE = 0.1
"""The prior on A_V is flat in ln(A_V + this). One flat in A_V would expect 2.5 magnitudes."""
PRIORS = ("flat", "population")

_WIDE_SLOPE = (0.75, 0.5)  # synchrotron theory allows about -0.3 to 1.3
_FREE_BRIGHTNESS = 10.0  # mag
_GAUSSIAN = 1000.0  # degrees of freedom
_STEEPEST = 5.0


class Assumptions(NamedTuple):
    """The options of one fit, checked."""

    z: float | None
    prior: str
    dust: str | None
    beta: tuple[float, float]
    """The mean and the spread of the slope's Gaussian prior."""

    @staticmethod
    def of(
        z: float | None,
        prior: str,
        dust: str | None,
        beta: tuple[float, float] | None,
        fitted: Fitted,
    ) -> "Assumptions":
        """From the user's options."""
        if z is not None and not 0 <= z <= MAX_Z:
            raise InputError(f"z must be from 0 to {MAX_Z:g}, not {z:g}")
        if prior not in PRIORS:
            raise InputError(f"prior must be {' or '.join(PRIORS)}, not {prior!r}")
        if (dust := dust and dust.lower()) not in (None, *DUST_LAWS):
            raise InputError(f"dust must be one of {', '.join(DUST_LAWS)}, not {dust!r}")
        if beta and not (-1 < beta[0] < _STEEPEST and 0 <= beta[1] < _STEEPEST):
            raise InputError(
                f"beta must be from -1 to {_STEEPEST:g}, with F_nu as nu^-beta, and its error not "
                "negative. For a photon index, subtract 1"
            )
        usual = (fitted.parameters.slope, fitted.parameters.slope_spread)
        return Assumptions(z, prior, dust, beta or (_WIDE_SLOPE if prior == "flat" else usual))

    @property
    def laws(self) -> list[int]:
        """The places of the dust laws that are tried."""
        return [place for place, law in enumerate(DUST_LAWS) if self.dust in (None, law)]

    def parameters(self, fitted: Fitted) -> Parameters:
        """Scoring's, with Gaussian errors. Only the population's prior knows of brightness."""
        changed = dict.fromkeys(for_each_source("log_tails"), log(_GAUSSIAN))
        if self.prior == "flat":
            changed |= {"dimming": 0, "log_brightness_spread": log(_FREE_BRIGHTNESS)}
        return fitted.parameters._replace(slope=self.beta[0], slope_spread=self.beta[1], **changed)

    def redshift_prior(self, edges: Floats, fitted: Fitted) -> Floats:
        """The weight of each cell between some values of ln(1+z)."""
        if self.z is not None:
            return np.ones(len(edges) - 1)
        if self.prior == "flat":
            return np.asarray(np.diff(np.minimum(np.expm1(edges), MAX_Z)))
        below = np.append(0, np.cumsum(fitted.population))
        return np.asarray(np.diff(np.interp(np.minimum(edges, np.log1p(MAX_Z)), EDGES, below)))

    def log_dust_prior(self, tables: Tables, fitted: Fitted) -> Singles:
        """For each kind of dust in the tables."""
        weights = np.diff(np.log(np.minimum(tables.dust_range, MAX_AV) + AV_SCALE), axis=0)[0]
        if self.prior != "flat":
            weights = np.exp(log_dust_prior(tables, fitted.parameters))
        return np.asarray(
            np.log(weights * np.isin(tables.dust_law, self.laws) + 1e-300), np.float32
        )
