"""Repeated, nested cross-validation, grouped by burst."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import RidgeCV

from grbz_infer.analysis.metrics import Outcomes, burst_weights, correlation, judge, summarise
from grbz_infer.arrays import Indices, Mask, Singles
from grbz_infer.inference.closed_form import ClosedForm
from grbz_infer.inference.distribution import Distribution
from grbz_infer.inference.parallel import map_blocks
from train.stack.base_distribution import fit_base
from train.stack.dataset import Dataset
from train.stack.fitting import (
    MEAN_MISS_OF_LOGISTIC,
    assign_folds,
    burst_redshifts,
    fit_stack,
)
from train.stack.networks import Recipe
from train.stack.situations import brightness_field, rows_in, situations
from train.stack.transforms import Scaling

GROUPS = {
    "cases": "Inputs",
    "instruments": "Instrument",
    "brightness": "Brightness",
    "controls": "Control",
}
"""The breakdowns in a manifest's `validation`, and their labels."""

_FEWEST_TO_REPORT = 10
_OF_A_SITUATION = ("n", "n_high_z", "r", "r_err", "mae", "coverage90", "high_z_in_top_fifth")
_FOLDS, _FITS, _SHUFFLES = range(3)  # independent streams of one seed


class Method(Protocol):
    """Fits to the training rows, and returns a function from inputs to p(z)."""

    def __call__(
        self, dataset: Dataset, training: Mask, rng: np.random.Generator
    ) -> Callable[[Singles], Distribution]: ...


@dataclass(frozen=True)
class Plan:
    """How much validation to do. Methods run under one plan meet the same folds."""

    seed: int = 0
    folds: int = 10
    repeats: int = 3

    def splits(self, dataset: Dataset, repeat: int) -> Iterator[Mask]:
        """The held-out rows of each fold."""
        rng = np.random.default_rng([self.seed, _FOLDS, repeat])
        fold = assign_folds(dataset.burst, self.folds, rng)
        return (fold == index for index in range(self.folds))

    @property
    def fits(self) -> int:
        """The number of fits in one cross-validation."""
        return self.folds * self.repeats


def stack_method(recipe: Recipe) -> Method:
    """The product."""
    return lambda dataset, training, rng: fit_stack(dataset, training, recipe, rng).predict


def without_forest(recipe: Recipe) -> Recipe:
    """The networks alone: the forests then give every burst the same correction and width."""
    return replace(recipe, trees=1, shrinkage=0.0)


def prior_method(
    dataset: Dataset, training: Mask, rng: np.random.Generator
) -> Callable[[Singles], Distribution]:
    """The same answer for every burst."""
    base = fit_base(burst_redshifts(dataset, training))
    return lambda inputs: ClosedForm([base], np.zeros(len(inputs)), np.ones(len(inputs)))


def ridge_method(
    dataset: Dataset, training: Mask, rng: np.random.Generator
) -> Callable[[Singles], Distribution]:
    """Ridge regression on the networks' features, with its own residuals for a width."""
    base = fit_base(burst_redshifts(dataset, training))
    scaling = Scaling.fit(dataset.declaration.intake.inputs, dataset.inputs[training])
    features = scaling(dataset.inputs[training]).features.numpy()
    targets = base.log_odds(dataset.z[training])
    ridge = RidgeCV(np.geomspace(0.1, 1000, 13)).fit(features, targets, dataset.weights[training])
    scale = np.mean(np.abs(targets - ridge.predict(features))) / MEAN_MISS_OF_LOGISTIC
    return lambda inputs: ClosedForm(
        [base], ridge.predict(scaling(inputs).features.numpy()), np.full(len(inputs), scale)
    )


def cross_validate(
    dataset: Dataset,
    method: Method,
    plan: Plan,
    *,
    shuffle: bool = False,
    advance: Callable[[], object] = lambda: None,
) -> dict[str, Outcomes]:
    """For each case, what every row scored when its burst was held out: (repeats, rows)."""
    cases = list(dataset.declaration.cases)
    scored = np.empty((len(cases), len(Outcomes._fields), plan.repeats, len(dataset.z)))

    def run_fold(data: Dataset, repeat: int, fold: int, held_out: Mask) -> None:
        predict = method(data, ~held_out, np.random.default_rng([plan.seed, _FITS, repeat, fold]))
        prior_z = burst_redshifts(data, ~held_out)
        prior = ClosedForm([fit_base(prior_z)], 0.0, 1.0)
        inputs = np.concatenate([data.case(name)[held_out] for name in cases])
        outcomes = judge(predict(inputs), np.tile(data.z[held_out], len(cases)), prior, prior_z)
        by_case = np.reshape(outcomes, (len(outcomes), len(cases), -1)).swapaxes(0, 1)
        scored[:, :, repeat, held_out] = by_case
        advance()

    jobs = []
    for repeat in range(plan.repeats):
        rng = np.random.default_rng([plan.seed, _SHUFFLES, repeat])
        data = dataset.shuffled(rng) if shuffle else dataset
        splits = enumerate(plan.splits(dataset, repeat))
        jobs += [partial(run_fold, data, repeat, fold, held_out) for fold, held_out in splits]
    jobs[0]()  # compiles the graph once, before the threads need it
    rest = jobs[1:]
    list(map_blocks(lambda block: rest[block.start](), len(rest), block_rows=1, threads=None))
    return {name: Outcomes(*values) for name, values in zip(cases, scored, strict=True)}


def _brightness_groups(dataset: Dataset) -> dict[str, Mask]:
    names = dataset.declaration.intake.inputs
    field = brightness_field(names)
    values = dataset.inputs[:, names.index(field)]
    if np.isnan(values).all():
        return {}
    low, high = np.nanquantile(values, [1 / 3, 2 / 3])
    return {
        f"{field} < {low:.2g}": values < low,
        f"{field} {low:.2g}-{high:.2g}": (values >= low) & (values < high),
        f"{field} > {high:.2g}": values >= high,
    }


def _r_within(outcomes: Outcomes, group: NDArray[np.str_], burst: Indices) -> dict[str, float]:
    """r with each group's mean taken off both the estimates and the redshifts."""
    same = np.equal.outer(group, group)
    z_est, z = (x - x @ same / same.sum(axis=0) for x in np.log1p([outcomes.z_est, outcomes.z]))
    r = np.mean(
        [correlation(*pair, burst_weights(burst)) for pair in zip(z_est, z, strict=True)], 0
    )
    return {"r": round(float(r[0]), 4), "r_err": round(float(r[1:].std()), 4)}


def validate(
    dataset: Dataset, recipe: Recipe, plan: Plan, advance: Callable[[], object] = lambda: None
) -> tuple[dict[str, Any], Outcomes]:
    """A manifest's `validation`, and the held-out outcomes with all inputs.

    `advance` is called `2 * plan.fits` times.
    """
    method = stack_method(recipe)
    by_case = cross_validate(dataset, method, plan, advance=advance)
    everything = next(iter(by_case))

    def summaries(groups: dict[str, tuple[Outcomes, Mask]]) -> dict[str, Any]:
        return {
            name: summarise(outcomes.take(rows), dataset.burst[rows])
            for name, (outcomes, rows) in groups.items()
            if len(np.unique(dataset.burst[rows])) >= _FEWEST_TO_REPORT
        }

    def within(groups: dict[str, Mask]) -> dict[str, Any]:
        return summaries({name: (by_case[everything], rows) for name, rows in groups.items()})

    controls = {
        "prior": cross_validate(dataset, prior_method, plan),
        "no forest": cross_validate(dataset, stack_method(without_forest(recipe)), plan),
        "ridge regression": cross_validate(dataset, ridge_method, plan),
        "shuffled redshifts": cross_validate(dataset, method, plan, shuffle=True, advance=advance),
    }
    instrument = dataset.sample.instrument
    figures: dict[str, Any] = summarise(by_case[everything], dataset.burst) | {
        "method": (
            f"{plan.repeats} repeats of {plan.folds}-fold cross-validation grouped by burst, with "
            f"{recipe.inner_folds} inner folds; errors from resampling the bursts"
        ),
        "cases": summaries(
            {name: (each, dataset.scorable(dataset.case(name))) for name, each in by_case.items()}
        ),
        "instruments": within(
            {name: instrument == name for name in sorted(set(instrument.tolist()))}
        ),
        "brightness": within(_brightness_groups(dataset)),
        "situations": {
            label: situation | {name: held_out[name] for name in _OF_A_SITUATION}
            for case, label, situation in situations(dataset)
            for held_out in summaries(
                {label: (by_case[case], rows_in(dataset, situation))}
            ).values()
        },
        "r_within_catalogues": _r_within(by_case[everything], instrument, dataset.burst),
        "controls": {name: summarise(c[everything], dataset.burst) for name, c in controls.items()},
    }
    # The prior's medians differ only by fold, each leaning away from the bursts that it lacks.
    figures["controls"]["prior"] |= {"r": None, "r_err": None}
    return figures, by_case[everything]
