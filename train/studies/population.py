"""The tables and figures that test population studies."""

from pathlib import Path

from matplotlib.figure import Figure

from grbz_infer.analysis.population import population
from grbz_infer.estimator import Estimator
from grbz_infer.outputs.plots.population import plot_population
from grbz_infer.outputs.population import population_sections
from train.data.sources import DataFiles
from train.progress import counting
from train.studies import population_samples, population_simulations
from train.studies.pages import markdown_table, write_page

_TRIALS = 50  # for each evolution


def _gbm(files: DataFiles, seed: int) -> tuple[dict[str, str], dict[str, Figure]]:
    """The catalogue at each flux limit, and beside its own result columns."""
    results = Estimator(seed=seed).predict_table(files["gbm"])
    whole, stored = population(results), population(results.to_table(), seed=seed)
    distribution, *_, by_limit = population_sections(whole)
    pairs = zip(distribution.rows, population_sections(stored)[0].rows, strict=True)
    rows = [[*own[:2], other[1]] for own, other in pairs]
    tables = {
        "limits": markdown_table(by_limit.headers, by_limit.rows),
        "stored": markdown_table(["z; per cent", "From the catalogue", "From its results"], rows),
    }
    return tables, {"population-gbm": plot_population(whole)}


def write_population(data: Path, docs: Path, seed: int) -> None:
    """Update the manual's tables and figures."""
    files, trials = DataFiles(data), []
    with counting("simulations", _TRIALS * len(population_simulations.EVOLUTIONS)) as advance:
        for index, evolution in enumerate(population_simulations.EVOLUTIONS):
            for trial in range(_TRIALS):
                trials.append(population_simulations.run_trial([seed, index, trial], evolution))
                advance()
    samples = population_samples.hide_samples(files, seed)
    tables = population_simulations.tables(trials) | {"samples": population_samples.table(samples)}
    of_gbm, figures = _gbm(files, seed)
    figures["population-samples"] = population_samples.figure(samples)
    write_page(docs, tables | of_gbm, figures)
