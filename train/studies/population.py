"""The tables and figures of `population.md`."""

from pathlib import Path

from grbz_infer.analysis.population import population
from grbz_infer.estimator import Estimator
from grbz_infer.outputs.plots.population import plot_population
from train.data.sources import DataFiles
from train.progress import counting
from train.studies import population_samples, population_simulations
from train.studies.pages import write_page

_TRIALS = 50  # for each evolution


def write_population(data: Path, docs: Path, seed: int) -> None:
    """Update `population.md`."""
    files, trials = DataFiles(data), []
    with counting("simulations", _TRIALS * len(population_simulations.EVOLUTIONS)) as advance:
        for index, evolution in enumerate(population_simulations.EVOLUTIONS):
            for trial in range(_TRIALS):
                trials.append(population_simulations.run_trial([seed, index, trial], evolution))
                advance()
    samples = population_samples.hide_samples(files, seed)
    tables = population_simulations.tables(trials) | {"samples": population_samples.table(samples)}
    gbm = population(Estimator(seed=seed).predict_table(files["gbm"]))
    figures = {
        "population-gbm": plot_population(gbm),
        "population-samples": population_samples.figure(samples),
    }
    write_page(docs / "population.md", tables, figures)
