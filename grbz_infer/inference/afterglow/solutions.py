"""One burst's likelihood at every redshift, and the afterglows that lie behind it."""

from collections.abc import Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices, Singles
from grbz_infer.inference.afterglow.faint import PER_MAG
from grbz_infer.inference.afterglow.light_curve import Bands
from grbz_infer.inference.afterglow.likelihood import (
    degrees_of_freedom,
    evaluate,
    expected_brightness,
    log_dust_prior,
    predict,
    set_trials,
)
from grbz_infer.inference.afterglow.parameters import Parameters, for_each_source
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.gridded import CENTRES

NONE_WRONG = -1

_CANDIDATES = 24  # for each draw, of which the faint fluxes choose one
_IGNORED = 1e6  # mag^2, the variance of a wrong detection
_NEVER = -30.0  # log-odds
_BLOCK = 500


class Cells(NamedTuple):
    """Terms of the likelihood's sum, with one entry in each field for each."""

    choice: Indices
    """Of the unknown systems: the place in `Solutions.choices`."""
    node: Indices
    wrong: Indices
    """The band that is wrong, or `NONE_WRONG`."""
    dust: Indices


class Afterglows(NamedTuple):
    """Draws of what is integrated out within a cell. Magnitudes are as `Bands.mag` has them."""

    brightness: Floats
    """With `Bands.fading` added, the unabsorbed magnitude at the pivot, at `Bands.log_time`."""
    slope: Floats
    model: Floats
    """(draws, bands): the magnitudes of the spectrum that has that brightness."""
    measured: Floats
    """The same with the light curve's departures and the floor. A detection's is its own."""


class Solutions:
    """`choices` is what `reduce` gives. `log_dust` is the prior, perhaps for each node."""

    def __init__(
        self,
        choices: Sequence[Bands],
        tables: Tables,
        fitted: Parameters,
        log_dust: Singles | None = None,
        *,
        allows_wrong: bool = True,
    ) -> None:
        if len(choices[0].mag) == 1:  # nothing contradicts it, and a very bright one is near
            fitted = fitted._replace(**dict.fromkeys(for_each_source("wrong"), _NEVER))
        self.choices, self.tables, self.fitted = choices, tables, fitted
        log_dust = log_dust_prior(tables, fitted) if log_dust is None else log_dust
        self.trials = [set_trials(bands, tables.nodes) for bands in choices]
        self.terms = [
            evaluate(trials, bands.detections, log_dust, fitted, allows_wrong=allows_wrong)
            for bands, trials in zip(choices, self.trials, strict=True)
        ]
        self._nearest = np.searchsorted((tables.nodes[1:] + tables.nodes[:-1]) / 2, CENTRES)
        weights = np.array([[bands.log_weight] for bands in choices])
        self._log_scales = weights + [terms.log_scale for terms in self.terms]
        each = weights + [terms.log_likelihood for terms in self.terms]
        self.log_likelihood: Floats = np.logaddexp.reduce(each)
        """At each node."""

    def on_grid(self) -> Floats:
        """The log-likelihood in each cell of the grid."""
        return np.asarray(np.interp(CENTRES, self.tables.nodes, self.log_likelihood))

    def at_nodes(self, masses: Floats) -> Floats:
        """Masses on the grid, each moved to its nearest node."""
        return np.asarray(np.bincount(self._nearest, masses, len(self.tables.nodes)))

    def _scales(self, of_nodes: Floats) -> Floats:
        return np.asarray(
            np.exp(self._log_scales - self.log_likelihood) * of_nodes / of_nodes.sum()
        )

    def probabilities(self, of_nodes: Floats) -> Floats:
        """(choices, nodes, 1 + bands, kinds of dust), given each node's posterior probability."""
        shares = [terms.shares for terms in self.terms]
        return np.asarray(self._scales(of_nodes)[..., None, None] * shares)

    def chances_wrong(self, of_nodes: Floats) -> Floats:
        """(choices, 1 + bands): the same, summed over the nodes and the dust."""
        ones = np.ones(len(self.tables.dust_av), np.float32)
        shares = [terms.shares @ ones for terms in self.terms]
        return np.asarray(np.einsum("cn,cnb->cb", self._scales(of_nodes), shares))

    def draw_cells(self, of_nodes: Floats, count: int, rng: np.random.Generator) -> Cells:
        """From the posterior, given each node's probability in it."""
        chances = self.probabilities(of_nodes)
        below = np.cumsum(chances)
        drawn = np.searchsorted(below, below[-1] * rng.random(count))
        choice, node, wrong, dust = np.unravel_index(drawn, chances.shape)
        return Cells(choice, node, wrong - 1, dust)

    def draw_afterglows(
        self, cells: Cells, rng: np.random.Generator, probes: int = 0
    ) -> Afterglows:
        """One within each cell, given the photometry. `probes` is as in `reduce`."""
        bands = len(self.choices[0].mag)
        drawn = np.empty((len(cells.node), 2 + 2 * bands))
        for choice in np.unique(cells.choice).tolist():
            rows = np.flatnonzero(cells.choice == choice)
            for block in np.array_split(rows, 1 + len(rows) // _BLOCK):
                own = Cells(*(each[block] for each in cells))
                drawn[block] = self._draw(choice, own, rng, probes)
        return Afterglows(drawn[:, 0], drawn[:, 1], drawn[:, 2:-bands], drawn[:, -bands:])

    def _draw(self, choice: int, cells: Cells, rng: np.random.Generator, probes: int) -> Floats:
        """Draws from the prior, moved by their miss of the detections (Matheron's rule)."""
        bands, fitted = self.choices[choice], self.fitted
        every = self.trials[choice]
        nodes, node = np.unique(cells.node, return_inverse=True)
        miss, covariance = predict(every.take(nodes), fitted)
        miss, per_slope = miss[node, :, cells.dust], every.per_slope[nodes]
        count, seen = len(bands.mag), bands.detections

        # The departures from the prior's mean: of each band, the brightness and the slope.
        joint = np.zeros((len(nodes), count + 2, count + 2))
        joint[:, :count, :count] = covariance
        joint[:, -2, :-1] = joint[:, :-1, -2] = exp(2 * fitted.log_brightness_spread)
        joint[:, -2, :-1] += bands.fading_covariance
        joint[:, :count, -2] += bands.fading_covariance[:-1]
        joint[:, -1, :count] = joint[:, :count, -1] = fitted.slope_spread**2 * per_slope
        joint[:, -1, -1] = fitted.slope_spread**2 + 1e-12
        candidates = _CANDIDATES if count - probes > seen else 1
        normal = rng.standard_normal((len(node), count + 2, candidates))
        drawn, joint = np.linalg.cholesky(joint)[node] @ normal, joint[node]
        is_wrong = cells.wrong[:, None] == np.arange(count)
        known = joint[:, :seen, :seen] + _IGNORED * is_wrong[:, :seen, None] * np.eye(seen)
        pull = np.linalg.solve(known, np.dstack([miss[:, :seen, None], drawn[:, :seen]]))
        if seen:  # a Student distribution is a Gaussian of uncertain scale
            tails = degrees_of_freedom(every.traits, seen, fitted)
            squares = (pull[..., 0] * miss[:, :seen]).sum(axis=1)
            freedom = tails + seen - is_wrong[:, :seen].sum(axis=1)
            scale = np.sqrt((tails + squares) / rng.chisquare(freedom))[:, None, None]
            moved = joint[:, :, :seen] @ pull
            drawn = moved[..., :1] + scale * (drawn - moved[..., 1:])

        flux = np.exp(np.minimum(PER_MAG * (miss[:, seen:, None] - drawn[:, seen:count]), 50))
        squares = ((flux - bands.sigmas[seen:, None]) ** 2 * ~is_wrong[:, seen:, None]).sum(axis=1)
        best = (rng.gumbel(size=squares.shape) - squares / 2).argmax(axis=1)
        drawn = drawn[np.arange(len(node)), :, best]
        mean, brighter, steeper = bands.mag - miss, drawn[:, -2:-1], drawn[:, -1:]
        brightness = expected_brightness(every.log_1pz[cells.node], fitted)[:, None] + brighter
        model = mean + brighter + steeper * per_slope[node]
        return np.hstack([brightness, fitted.slope + steeper, model, mean + drawn[:, :count]])
