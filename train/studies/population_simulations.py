"""Whether `population` finds the truth, on toy catalogues with a bright measured subset."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.analysis.emission import RestFrame
from grbz_infer.analysis.imputation import draw_under
from grbz_infer.analysis.intervals import Estimate
from grbz_infer.analysis.luminosity import REFERENCE_Z, Luminosities
from grbz_infer.analysis.population import Findings, Population, analyse, bin_counts
from grbz_infer.arrays import Floats
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.inference.closed_form import ClosedForm
from grbz_infer.inference.features import prepare_table
from grbz_infer.physics.rates import bursts_per_year
from grbz_infer.readers.catalog import read_catalog
from train.data import simulation
from train.data.sample import add_own_table, empty_sample
from train.stack.dataset import make_dataset
from train.stack.declarations import PROMPT
from train.stack.fitting import fit_final
from train.stack.networks import Recipe
from train.stack.uncertainty import fit_uncertainty
from train.studies.pages import markdown_table, with_error

BURSTS, LABELS = 3000, 400
EVOLUTIONS = (0.0, 2.5)
Z_EDGES = np.array([0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 10])
_FAVOUR = 0.8  # the chance of a redshift goes as the peak flux to this power
_DRAWS = 60
QUANTITIES = {
    "share": "Share in each bin of z",
    "median": "Median z",
    "k": "Evolution k",
    "function": "Luminosity function (dex)",
    "rate": "Relative rate (dex)",
}


class Trial(NamedTuple):
    """One catalogue, studied in several ways."""

    evolution: float
    imputed: Findings
    measured: Findings
    fixed_model: Findings
    """With draws from p(z) as it is, without the model's uncertainty."""
    stored: Findings
    """From p(z) without the bursts' inputs, as from a result file."""
    complete: Findings
    """With every true redshift."""


def _simulate(count: int, seed: int, evolution: float) -> dict[str, NDArray[Any]]:
    """With one Yonetoku relation at every redshift."""
    return simulation.simulate(count, seed, evolution, simulation.YONETOKU_SLOPE * evolution)


def run_trial(seed: Sequence[int], evolution: float, draws: int = _DRAWS) -> Trial:
    """Simulate a catalogue, train a stack on a bright subset of it, and study it."""
    rng = np.random.default_rng(seed)
    table = _simulate(BURSTS, int(rng.integers(1 << 62)), evolution)
    z, favour = table["redshift"], table["peak_photon_flux"] ** _FAVOUR
    is_labelled = np.zeros(BURSTS, bool)
    is_labelled[rng.choice(BURSTS, LABELS, replace=False, p=favour / favour.sum())] = True
    labelled: dict[str, NDArray[Any]] = {name: v[is_labelled] for name, v in table.items()}
    dataset = make_dataset(PROMPT, add_own_table(empty_sample(), labelled))
    stack = fit_final(dataset, Recipe(), int(rng.integers(1 << 62)))

    bursts = read_catalog({n: v for n, v in table.items() if n != "redshift"}).measurements
    inputs = prepare_table(bursts, PROMPT.intake).matrix
    predicted, prior = stack.predict(inputs), ClosedForm([stack.base], 0.0, 1.0)
    drawn = fit_uncertainty(stack, dataset).draw(
        inputs, predicted, prior, rng.random((draws, BURSTS)), int(rng.integers(1 << 62))
    )

    z_measured, frame = np.where(is_labelled, z, np.nan), RestFrame()

    def study(rows: Measurements, z_measured: Floats, redshifts: Floats) -> Population:
        return analyse(rows, z_measured, redshifts, dataset.z, frame, rng, Z_EDGES)

    found, without_fluxes = study(bursts, z_measured, drawn), Measurements(bursts.names, {})
    manifest, uniform = {"training_bursts": dataset.z}, rng.random((draws, BURSTS))
    stored = draw_under(manifest, prior, predicted, None, uniform, int(rng.integers(1 << 62)))
    return Trial(
        evolution,
        found.imputed,
        found.measured,
        study(without_fluxes, z_measured, predicted.rvs(draws, rng).T).imputed,
        study(without_fluxes, z_measured, stored).imputed,
        study(bursts, z, drawn).imputed,
    )


@cache
def _true_redshifts(evolution: float) -> Floats:
    return np.asarray(_simulate(100_000, 0, evolution)["redshift"])


def _true_function(fit: Luminosities, evolution: float) -> Floats:
    grid = np.linspace(*simulation.LOG_LUMINOSITY_RANGE, 2000)
    above = np.cumsum(simulation.luminosity_function(grid)[::-1])[::-1]
    at_edges, at_reference = (
        np.interp(log_l + evolution * np.log10(3), grid, above)  # the toy's is that at z = 2
        for log_l in (fit.log_l_edges, fit.log_l_reference)
    )
    return np.asarray(-np.diff(at_edges) / at_reference / np.diff(fit.log_l_edges))


def against_truth(found: Findings, evolution: float) -> dict[str, tuple[Estimate, Floats]]:
    """Each quantity that was found, and its true value."""
    assert found.share is not None and found.median is not None
    z = _true_redshifts(evolution)
    pairs = {
        "share": (found.share, bin_counts(z[None], Z_EDGES)[0] / len(z)),
        "median": (found.median, np.median(z)),
    }
    if fit := found.luminosities:
        in_bins, reference = (
            bursts_per_year(edges, None, simulation.comoving_rate) / bursts_per_year(edges)
            for edges in (Z_EDGES, REFERENCE_Z)
        )
        pairs |= {
            "k": (fit.k, evolution),
            "function": (fit.function, _true_function(fit, evolution)),
            "rate": (fit.rate, in_bins / reference),
        }
    return pairs


class Score(NamedTuple):
    """How a way of studying catalogues did on one quantity, over all bins and trials."""

    coverage: float
    coverage_err: float
    bias: float
    """The median of the estimate less the truth."""
    miss: float
    """The 68th percentile of its size."""


def score(trials: Sequence[Trial], way: str, quantity: str) -> Score | None:
    """`way` is a field of `Trial`. The error of the coverage is from its spread over the trials."""
    held, misses = [], []
    for trial in trials:
        if pair := against_truth(getattr(trial, way), trial.evolution).get(quantity):
            columns = np.reshape(np.broadcast_arrays(*pair[0], pair[1]), (4, -1))
            value, low, high, truth = columns[:, ~np.isnan(columns[0])]
            held.append(np.mean((low <= truth) & (truth <= high)))
            if quantity in ("function", "rate"):
                value, truth = np.log10(np.maximum([value, truth], 1e-30))
            misses += list(value - truth)
    if not held:
        return None
    error = np.std(held) / np.sqrt(len(held))
    figures = np.mean(held), error, np.median(misses), np.quantile(np.abs(misses), 0.68)
    return Score(*map(float, figures))


WAYS = {
    "imputed": "With pseudo-redshifts",
    "measured": "Measured subset alone",
    "fixed_model": "Plain draws from p(z)",
    "stored": "From a result file",
    "complete": "Every redshift known",
}


def _evolution_table(trials: Sequence[Trial]) -> str:
    rows = []
    for k, way in product(EVOLUTIONS, ("imputed", "complete")):
        own = [trial for trial in trials if trial.evolution == k]
        fits = [fit for trial in own if (fit := getattr(trial, way).luminosities)]
        values, deltas = np.array([[fit.k.value, fit.delta.value] for fit in fits]).T
        held, rate = (score(own, way, quantity) for quantity in ("k", "rate"))
        assert held and rate
        rows.append(
            [
                f"k = {k:g}, delta = {simulation.YONETOKU_SLOPE * k:.2f}",
                WAYS[way],
                f"{len(fits)} of {len(own)}",
                *(with_error(v.mean(), v.std() / np.sqrt(len(v)), 2) for v in (values, deltas)),
                *(f"{100 * s.coverage:.0f} ± {s.coverage_err:.0%}" for s in (held, rate)),
            ]
        )
    headers = ["Truth", "", "Fitted", "Mean k", "Mean delta", "Band holds k", "Band holds the rate"]
    return markdown_table(headers, rows)


def tables(trials: Sequence[Trial]) -> dict[str, str]:
    """How often the bands hold the truth, and how far off the estimates are."""
    scores = {name: [score(trials, way, name) for way in WAYS] for name in QUANTITIES}
    coverage = [
        [
            label,
            *(f"{100 * s.coverage:.0f} ± {s.coverage_err:.0%}" if s else "" for s in scores[name]),
        ]
        for name, label in QUANTITIES.items()
    ]
    errors = [
        [label, *(f"{s.miss:.{digits}f} ({s.bias:+.{digits}f})" if s else "" for s in scores[name])]
        for name, label in QUANTITIES.items()
        for digits in [3 if name == "share" else 2]
    ]
    return {
        "coverage": markdown_table([f"{len(trials)} catalogues", *WAYS.values()], coverage),
        "evolution": _evolution_table(trials),
        "errors": markdown_table(["Error (bias)", *WAYS.values()], errors),
    }
