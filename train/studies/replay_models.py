"""The product's estimator, refitted without each fold of the bursts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Mask
from grbz_infer.estimator import Estimator
from grbz_infer.inference.afterglow.folder import Fitted
from grbz_infer.inference.afterglow.model import AfterglowModel
from grbz_infer.inference.model import Model
from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.archive import read_archive
from train.afterglow.cases import read_cases
from train.afterglow.folds import Fitter, make_splits
from train.afterglow.gamma_rays import read_population
from train.data.histories import histories
from train.data.labels import Label
from train.data.sources import DataFiles
from train.host import Hosts, read_hosts
from train.progress import counting
from train.stack.dataset import read_dataset
from train.stack.declarations import PROMPT
from train.stack.fitting import Stack, fit_stack
from train.stack.networks import Recipe
from train.studies.replay import Replay, fit_hosts_and_missions

_STACKS = 3  # a stream of the seed that the afterglow's folds and fits do not use


class Truth(NamedTuple):
    """The bursts of the redshift lists."""

    labels: list[Label]
    z: Floats
    """The spectroscopic redshift of a long burst, and otherwise NaN."""


class Fold(NamedTuple):
    """All that is learnt from bursts, fitted without those that are `held_out`."""

    held_out: Mask
    prompt: Stack
    swift: Stack
    afterglow: Fitted

    @property
    def prior(self) -> Floats:
        """The masses of the training redshifts of Swift's bursts."""
        return self.afterglow.population

    def estimator(self) -> Estimator:
        """An estimator like any other, but for the fitted parts."""
        estimator = Estimator(threads=1)
        estimator.afterglow = AfterglowModel().refitted(self.afterglow)
        estimator.model = _Refitted("prompt", self.prompt)
        estimator._swift = _Refitted("swift", self.swift)
        return estimator


class _Refitted(Model):
    """A shipped model's intake, with a fold's stack in place of its graph."""

    def __init__(self, name: str, stack: Stack) -> None:
        super().__init__(name)
        self._stack, self.bases = stack, [stack.base]

    def run(self, matrix: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        return list(self._stack.run(matrix))


def fit_folds(
    files: DataFiles, seed: int, folds: int, advance: Callable[[], object]
) -> tuple[Truth, list[Fold]]:
    """Both stacks, and the afterglow's priors and calibration, in folds that they all share."""
    population, templates = read_population(files), AfterglowModel().templates
    cases, prompt = read_cases(files, population, templates), read_dataset(PROMPT, files.folder)
    labels = population.dataset.sample.labels
    if [label.keys for label in prompt.sample.labels] != [label.keys for label in labels]:
        raise AssertionError("the two stacks number their bursts differently")
    fitted, fitter = [], Fitter(templates, cases, population.z)
    for index, split in enumerate(make_splits(population, seed, folds)):
        rng = np.random.default_rng([seed, _STACKS, index])
        wide, narrow = (
            fit_stack(dataset, split.training[dataset.burst], Recipe(), rng)
            for dataset in (prompt, population.dataset)
        )
        afterglow = fitter.fit(split)
        fitted.append(Fold(~split.training[: len(labels)], wide, narrow, afterglow))
        advance()
    return Truth(labels, population.z[: len(labels)]), fitted


def held_out_replay(files: DataFiles, seed: int = 0, folds: int = 10) -> tuple[Replay, Hosts]:
    """Read the archive, and refit all that is learnt from bursts without each fold of them."""
    with counting("replay", folds) as advance:
        truth, fitted = fit_folds(files, seed, folds, advance)
    archive = [read_message(record) for record in read_archive(files["circulars"])]
    bursts, listed = histories(archive, truth.labels), len(truth.labels)
    z = np.append(truth.z, np.full(len(bursts) - listed, np.nan))
    fold_of = np.arange(len(bursts)) % folds
    fold_of[:listed] = np.argmax([fold.held_out for fold in fitted], axis=0)
    priors = np.array([fold.prior for fold in fitted])
    estimators = [fold.estimator() for fold in fitted]
    replay = Replay(bursts, z, fold_of, estimators, priors, truth.labels, archive)
    hosts = read_hosts(files["hosts"], truth.labels, bursts)
    fit_hosts_and_missions(replay, hosts)
    return replay, hosts
