"""Our models beside other estimators, on the same held-out bursts."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from grbz_infer.analysis.metrics import HIGH_Z, Outcomes, burst_weights, correlation, high_z_found
from grbz_infer.arrays import Floats, Mask
from grbz_infer.bursts.names import gcn_key
from grbz_infer.inference.afterglow.templates import Templates
from grbz_infer.outputs.plots.canvas import BLUE, GREY, ORANGE, new_figure
from grbz_infer.readers.publishers.konus import numbers
from train.afterglow import folds
from train.afterglow.cases import SWIFT_TABLE, read_cases
from train.afterglow.gamma_rays import read_population
from train.afterglow.tables import build_tables
from train.afterglow.validation import Groups
from train.data.sightings import read_table
from train.data.sources import DataFiles
from train.progress import counting
from train.stack.dataset import Dataset, read_dataset
from train.stack.declarations import PROMPT, SWIFT_MODEL
from train.stack.fitting import burst_redshifts
from train.stack.networks import Recipe
from train.stack.validation import Plan, cross_validate, ridge_method, stack_method, without_forest
from train.studies.card import held_out
from train.studies.indicators import atteia_indicator, invert_relation
from train.studies.pages import markdown_table, with_error, write_page
from train.studies.plain_stack import fit_plain_stack

_BAT_ALONE = "`swift` alone"
_OURS, _PEER, _PRIOR = "`swift` with UVOT", "Narendra et al. 2025", "The prior's median"
_LINES = {
    "The paper's plain stack": (GREY, "--"),
    "Atteia-style indicator": (ORANGE, "-"),
    "Yonetoku inversion": ("black", "-."),
    "Amati inversion": ("black", ":"),
    _PEER: (ORANGE, "--"),
    _BAT_ALONE: (BLUE, ":"),
}


class Guess(NamedTuple):
    """One method's held-out answers for one burst, in each repeat."""

    z_est: Floats
    rank: Floats
    """Higher means likelier to be distant."""


Guesses = dict[str, Guess]


def _by_burst(dataset: Dataset, z_est: Floats, rank: Floats, rows: Mask) -> Guesses:
    """A burst that two instruments saw keeps its first row."""
    return {
        dataset.sample.labels[dataset.burst[row]].keys[0]: Guess(z_est[:, row], rank[:, row])
        for row in np.flatnonzero(rows)[::-1]
    }


def _point_estimates(dataset: Dataset, plan: Plan, estimate: Callable[[Mask], Floats]) -> Floats:
    z_est = np.empty((plan.repeats, len(dataset.z)))
    for repeat in range(plan.repeats):
        for test in plan.splits(dataset, repeat):
            z_est[repeat, test] = estimate(~test)
    return z_est


def _controls(dataset: Dataset, plan: Plan) -> dict[str, Outcomes]:
    name = f"`{dataset.declaration.name}`"
    methods = {
        f"{name} without its forest": stack_method(without_forest(Recipe())),
        f"Ridge regression on {name}'s features": ridge_method,
    }
    return {k: cross_validate(dataset, m, plan)["all inputs"] for k, m in methods.items()}


def _prompt_methods(dataset: Dataset, plan: Plan) -> dict[str, Guesses]:
    rng = np.random.default_rng(plan.seed)
    estimators: dict[str, Callable[[Mask], Floats]] = {
        "The paper's plain stack": lambda rows: fit_plain_stack(dataset, rows, rng)(
            dataset.inputs[~rows]
        ),
        "Atteia-style indicator": lambda rows: atteia_indicator(dataset, rows),
        "Yonetoku inversion": lambda rows: invert_relation(dataset, rows, "yonetoku"),
        "Amati inversion": lambda rows: invert_relation(dataset, rows, "amati"),
    }
    points = {name: _point_estimates(dataset, plan, each) for name, each in estimators.items()}
    answered = np.all([np.isfinite(z_est).all(axis=0) for z_est in points.values()], axis=0)
    ours = {"`prompt`": held_out(dataset, plan)["all inputs"]} | _controls(dataset, plan)
    return (
        {name: _by_burst(dataset, o.z_est, o.p_z_gt_4, answered) for name, o in ours.items()}
        | {name: _by_burst(dataset, z_est, z_est, answered) for name, z_est in points.items()}
        | {_PRIOR: _prior(dataset, plan)}
    )


def _prior(dataset: Dataset, plan: Plan) -> Guesses:
    z_est = _point_estimates(
        dataset, plan, lambda rows: np.median(burst_redshifts(dataset, rows), keepdims=True)
    )
    return _by_burst(dataset, z_est, z_est, np.ones(len(dataset.z), bool))


def _with_uvot(data: Path, plan: Plan) -> Guesses:
    """`swift` times the likelihood of the Swift table's UVOT fields, both refitted in each fold."""
    files = DataFiles(data)
    templates, population = Templates(build_tables(files)), read_population(files)
    cases = read_cases(files, population, templates)
    splits = folds.make_splits(population, plan.seed, plan.folds)
    with counting("afterglow", plan.folds) as advance:
        masses = folds.cross_validate(
            templates, cases, population.z, splits, folds.Variant(), advance
        )
    groups = Groups(cases, population.z)
    outcomes, bursts = groups.outcomes(masses.final, masses.prior, groups.view == SWIFT_TABLE)
    return {
        population.keys[burst][0]: Guess(outcomes.z_est[[row]], outcomes.p_z_gt_4[[row]])
        for row, burst in enumerate(bursts)
    }


def _swift_methods(dataset: Dataset, plan: Plan) -> dict[str, Guesses]:
    methods = {_BAT_ALONE: held_out(dataset, plan)["all inputs"]} | _controls(dataset, plan)
    every_row = np.ones(len(dataset.z), bool)
    guesses = {k: _by_burst(dataset, o.z_est, o.p_z_gt_4, every_row) for k, o in methods.items()}
    return guesses | {_PRIOR: _prior(dataset, plan)}


def _narendra(path: Path) -> Guesses:
    table = read_table(path, "zphot", "zspec")
    pairs = zip(table.columns[0].texts(), numbers(table, "Zphot")[:, None], strict=True)
    return {gcn_key(name): Guess(z_est, z_est) for name, z_est in pairs}


class Contest:
    """Methods, on the bursts that they all answer. The first is the one to beat."""

    def __init__(self, methods: Mapping[str, Guesses], redshift_of: Mapping[str, float]) -> None:
        keys = sorted(set.intersection(*(set(guesses) for guesses in methods.values())))
        # Ties in rank, such as inversions that run to their bound, must not fall in date order.
        keys = np.random.default_rng(0).permutation(keys).tolist()
        self.z = np.array([redshift_of[key] for key in keys])
        self.weights = burst_weights(np.arange(len(keys)), samples=2000)
        self.answers = {
            name: Guess(*np.stack([guesses[key] for key in keys], axis=-1))
            for name, guesses in methods.items()
        }

    def _r(self, name: str) -> Floats:
        repeats = np.log1p(self.answers[name].z_est)
        return np.asarray(
            np.mean([correlation(x, np.log1p(self.z), self.weights) for x in repeats], axis=0)
        )

    def found(self, name: str, effort: float, samples: slice = slice(None)) -> Floats:
        """The share of high-z bursts that following up a share of all would find."""
        shares = [
            high_z_found(rank, self.z, self.weights[samples], effort)
            for rank in self.answers[name].rank
        ]
        return np.asarray(np.mean(shares, axis=0))

    def table(self) -> str:
        """Each method's figures, and the first's paired lead in r with its 95% interval."""
        first, rows = next(iter(self.answers)), []
        for name, answer in self.answers.items():
            mae = self.weights @ np.mean(abs(answer.z_est - self.z), axis=0)
            lead = self._r(first) - self._r(name)
            figures = (self._r(name), mae, self.found(name, 0.2))
            r, mae_cell, found = (with_error(v[0], float(np.nanstd(v[1:]))) for v in figures)
            paired = "{:+.2f} ({:+.2f} to {:+.2f})".format(
                lead[0], *np.quantile(lead[1:], [0.025, 0.975])
            )
            row = [name, r, mae_cell, found, "" if name == first else paired]
            rows.append([name, "", mae_cell, "", ""] if name == _PRIOR else row)
        title = f"{len(self.z)} bursts, {np.sum(self.z > HIGH_Z)} at z > 4"
        return markdown_table(
            [title, "r", "MAE", "z > 4 in the top 20%", f"Lead of {first} in r"], rows
        )


def _effort_figure(contests: Mapping[str, Contest]) -> Figure:
    figure, panels = new_figure(1, len(contests), panel=(4.0, 4.1))
    efforts = np.linspace(0, 1, 101)
    for axes, (title, contest) in zip(panels, contests.items(), strict=True):
        names = [name for name in contest.answers if name in _LINES or name in (_OURS, "`prompt`")]
        for name in names:
            color, style = _LINES.get(name, (BLUE, "-"))
            found = [contest.found(name, effort, slice(1))[0] for effort in efforts]
            axes.plot(efforts, found, color=color, ls=style, label=name.replace("`", ""))
        axes.plot([0, 1], [0, 1], color="0.8", lw=1, zorder=0, label="Chance")
        axes.set(xlabel="Share of bursts followed up", ylabel="Share of $z > 4$ bursts found")
        axes.set_title(f"{title} ({len(contest.z)})", fontsize=11)
        axes.legend(frameon=False, fontsize=8, loc="lower right")
    return figure


def write_comparison(data: Path, docs: Path, seed: int) -> None:
    """Update the manual's tables and figures."""
    peer = _narendra(DataFiles(data)["narendra"])
    prompt, swift = (read_dataset(each, data) for each in (PROMPT, SWIFT_MODEL))
    redshift_of = {label.keys[0]: label.z for label in prompt.sample.labels}
    of_prompt, of_swift = _prompt_methods(prompt, Plan(seed)), _swift_methods(swift, Plan(seed))
    of_swift = {_OURS: _with_uvot(data, Plan(seed))} | of_swift
    with_peer = {_OURS: of_swift[_OURS], _PEER: peer}
    contests = {
        "prompt": Contest(of_prompt, redshift_of),
        "swift": Contest(of_swift, redshift_of),
        "narendra": Contest(with_peer | of_swift, redshift_of),
        "everyone": Contest(with_peer | of_prompt, redshift_of),
    }
    titles = {
        "prompt": "GBM and Konus-Wind",
        "swift": "Swift",
        "narendra": "Shared with Narendra et al.",
    }
    figure = _effort_figure({title: contests[name] for name, title in titles.items()})
    tables = {name: contest.table() for name, contest in contests.items()}
    write_page(docs, tables, {"follow-up": figure})
