"""The posterior on grids of redshift and dust, which are drawn in on it until it is resolved."""

from typing import NamedTuple

import numpy as np

from grbz_infer.analysis.fitting.assumptions import MAX_Z, Assumptions
from grbz_infer.arrays import Floats, Indices
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.errors import InputError
from grbz_infer.inference.afterglow.light_curve import reduce
from grbz_infer.inference.afterglow.model import AfterglowModel
from grbz_infer.inference.afterglow.points import Reddening
from grbz_infer.inference.afterglow.solutions import Cells, Solutions
from grbz_infer.inference.afterglow.tables import MAX_AV
from grbz_infer.inference.afterglow.templates import Templates

REDSHIFT_CELLS, DUST_CELLS = 96, 32

_FULLEST_CELL = 0.12  # of the probability; a Gaussian then has over six cells within one sigma
_MOST_PASSES = 5
_EVEN_SHARE = 0.15  # of the cells, which keep watch over the improbable ranges
_EVEN_AV = 0.2  # those are even below this, and geometric above


class Posterior(NamedTuple):
    """The probability of each cell, and the likelihood that gave it."""

    edges: Floats
    """Of the cells in ln(1+z). A fixed redshift has one cell, of no width."""
    chances: Floats
    """(choices of unknown systems, redshifts, kinds of dust)."""
    solutions: Solutions
    templates: Templates

    def by_av(self, chances: Floats) -> tuple[Floats, Floats]:
        """Edges in A_V and the probability between them, from that of each kind of dust."""
        low, high = np.minimum(self.solutions.tables.dust_range, MAX_AV)
        edges = np.unique([low, high])
        below = np.clip((edges[:, None] - low) / (high - low), 0, 1) @ chances
        return edges, np.diff(below)

    def draw(self, count: int, rng: np.random.Generator, redshifts: Indices | None = None) -> Cells:
        """Cells, by their probability, among those of some redshifts."""
        of_nodes = self.chances.sum(axis=(0, 2))
        if redshifts is not None:
            of_nodes = of_nodes * np.isin(np.arange(len(of_nodes)), redshifts)
        return self.solutions.draw_cells(of_nodes, count, rng)


def find_posterior(
    model: AfterglowModel, points: Photometry, reddening: Reddening, assumed: Assumptions
) -> Posterior:
    """Start on scoring's own grids, whose filters are already integrated."""

    def on(templates: Templates, edges: Floats) -> Posterior:
        choices = reduce(points, reddening, templates, keeps_all=True)
        if not (choices and choices[0].detections):
            raise InputError("a fit needs a detection; to weigh limits alone, use grbz-infer burst")
        tables, fitted = templates.tables, model.fitted
        log_dust = assumed.log_dust_prior(tables, fitted)
        solutions = Solutions(
            choices, tables, assumed.parameters(fitted), log_dust, allows_wrong=False
        )
        prior = assumed.redshift_prior(edges, fitted)
        log_posterior = np.where(prior > 0, solutions.log_likelihood, -np.inf)
        of_nodes = prior * np.exp(log_posterior - log_posterior.max())
        return Posterior(edges, solutions.probabilities(of_nodes)[:, :, 0], solutions, templates)

    def refined(edges: Floats, av: Floats) -> Posterior:
        dust = np.tile([(av[1:] + av[:-1]) / 2, av[:-1], av[1:]], len(assumed.laws))
        laws = np.repeat(assumed.laws, len(av) - 1)
        return on(Templates(model.tables.at((edges[1:] + edges[:-1]) / 2, dust, laws)), edges)

    if assumed.z is None:
        nodes = model.tables.nodes
        found = on(model.templates, np.concatenate([[0], (nodes[1:] + nodes[:-1]) / 2, nodes[-1:]]))
    else:
        found = refined(np.full(2, np.log1p(assumed.z)), np.unique(model.tables.dust_range)[:-1])
    for passes in range(_MOST_PASSES):
        by_z = found.chances.sum(axis=(0, 2)) * (assumed.z is None)
        av, by_av = found.by_av(found.chances.sum(axis=(0, 1)))
        if passes and max(by_z.max(), by_av.max()) < _FULLEST_CELL:
            break
        edges = found.edges
        if assumed.z is None:
            edges = np.minimum(edges, np.log1p(MAX_Z))
            edges = _drawn_in(edges, by_z, REDSHIFT_CELLS)
        stretched = _drawn_in(np.arcsinh(av / _EVEN_AV), by_av, DUST_CELLS)
        found = refined(edges, _EVEN_AV * np.sinh(stretched))
    return found


def _drawn_in(edges: Floats, chances: Floats, count: int) -> Floats:
    """New edges, as dense as the root of the probability density, so that lesser peaks get some."""
    widths = np.diff(edges)
    spilt = np.convolve(chances, [0.15, 0.7, 0.15], "same")  # a peak may lie across an edge
    cells = np.sqrt(spilt * widths)
    cells = (1 - _EVEN_SHARE) * cells / cells.sum() + _EVEN_SHARE * widths / widths.sum()
    below = np.append(0, np.cumsum(cells))
    return np.asarray(np.interp(np.linspace(0, below[-1], count + 1), below, edges))
