"""What each part of the afterglow likelihood gives."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from grbz_infer.analysis.metrics import resampled_figures
from grbz_infer.arrays import Floats
from grbz_infer.bursts.photometry import SOURCES
from grbz_infer.inference.afterglow import AfterglowModel
from grbz_infer.inference.afterglow.parameters import for_each_source
from train.afterglow.cases import FIRST_DAY, FITTED_VIEWS, ONE_CIRCULAR, TWO_DAYS, Case, read_cases
from train.afterglow.folds import Split, Variant, cross_validate, make_splits
from train.afterglow.gamma_rays import read_population
from train.afterglow.validation import Groups
from train.data.sources import DataFiles
from train.studies.afterglow_simulation import simulation_table
from train.studies.pages import markdown_table, write_page

_SAMPLES = {TWO_DAYS: "Circulars", FIRST_DAY: "grbLC", ONE_CIRCULAR: "One's own"}
_FIGURES = {"crps_skill": "CRPS skill", "log_score_gain": "log score"}
_SHUFFLES, _SIMULATIONS = 2, 4  # streams of the seed that the folds and the fits do not use
_NEVER, _GAUSSIAN = -20.0, 6.0

VARIANTS = {
    "Gaussian errors": Variant(dict.fromkeys(for_each_source("log_tails"), _GAUSSIAN)),
    "No wrong filter": Variant(
        dict.fromkeys([*for_each_source("wrong"), *for_each_source("wrong_limit")], _NEVER)
    ),
    "No tempering": Variant(tempers=False),
}


def _of_one_source(case: Case) -> Case:
    """As if every point came from a circular. Its limits keep their errors."""
    choices = []
    for bands in case.choices:
        traits = bands.traits.copy()
        traits[:, : len(SOURCES)] = np.eye(len(SOURCES))[1]
        choices.append(bands._replace(traits=traits))
    return case._replace(choices=choices)


def write_ideas(data: Path, output: Path, seed: int = 0, folds: int = 5) -> None:
    """Refit each variant in every fold, and table its paired differences from the product."""
    files = DataFiles(data)
    model, population = AfterglowModel(), read_population(files)
    templates = model.templates
    cases = read_cases(files, population, templates)
    splits, rng = make_splits(population, seed, folds), np.random.default_rng([seed, _SIMULATIONS])
    simulation = simulation_table(model, cases, population.z, splits, rng)
    write_page(output, {"simulation": simulation}, {})
    cases = [case for case in cases if case.view in FITTED_VIEWS and population.z[case.burst] > 0]

    def figures(given: Sequence[Case], z: Floats, own: Sequence[Split], variant: Variant) -> Floats:
        held_out, groups = cross_validate(templates, given, z, own, variant), Groups(given, z)
        each = (
            resampled_figures(
                *groups.outcomes(held_out.final, held_out.prior, groups.samples[view])
            )
            for view in _SAMPLES
        )
        return np.array([sample[name] for sample in each for name in _FIGURES])

    def trials() -> Iterator[tuple[str, Floats]]:
        for name, variant in VARIANTS.items():
            yield name, figures(cases, population.z, splits, variant)
        alike = list(map(_of_one_source, cases))
        yield "One model for all sources", figures(alike, population.z, splits, Variant())
        shuffled = population.shuffled(np.random.default_rng([seed, _SHUFFLES]))
        own = make_splits(shuffled, seed, folds)
        yield "Redshifts shuffled before any fit", figures(cases, shuffled.z, own, Variant())

    product = figures(cases, population.z, splits, Variant())
    rows = [["The model itself", *(f"{each[0]:.3f}" for each in product)]]
    for name, found in trials():
        rows.append([name, *(f"{each[0]:+.3f} ± {each[1:].std():.3f}" for each in found - product)])
        print(*rows[-1], sep=" | ", flush=True)
    headers = [f"{sample}: {name}" for sample in _SAMPLES.values() for name in _FIGURES.values()]
    write_page(output, {"ideas": markdown_table(["Change", *headers], rows)}, {})
