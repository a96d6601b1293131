"""The archive's bursts, each with an estimator that never saw it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.estimator import Estimator
from grbz_infer.inference.gridded import tabulate
from grbz_infer.inference.missions import OWN_PRIORS, Shift
from grbz_infer.inference.terms import TERM_FIELDS
from grbz_infer.messages.message import Message
from train.data.histories import History, merged
from train.data.labels import Label
from train.host import Hosts, fit_host
from train.stack.missions import fit_shifts

SETTLED_HOURS = 48.0
"""By then the gamma-ray teams have reported."""


class Answers(NamedTuple):
    """Each burst's p(z) at one moment."""

    masses: Floats
    """Swift's prior, where there was no answer."""
    status: NDArray[np.object_]
    evidence: NDArray[np.object_]
    photometry_kind: NDArray[np.uint8]
    """As in `Contribution`."""

    @property
    def is_answered(self) -> Mask:
        return np.asarray(self.status == "ok")

    def rests_on(self, name: str) -> Mask:
        """Which bursts have this in their `evidence`."""
        return np.array([name in each.split(",") for each in self.evidence], bool)


@dataclass
class Replay:
    """A burst is its place in `histories`. Every fitted number differs from fold to fold."""

    histories: list[History]
    z: Floats
    """The spectroscopic redshift of a long burst in the lists, and otherwise NaN."""
    fold: Indices
    """The one that left each burst out. A burst without a label is in no fit, and has any."""
    estimators: list[Estimator]
    priors: Floats
    """For each fold, the masses of its training redshifts of Swift's bursts."""
    labels: Sequence[Label] = ()
    """Those of the first bursts."""
    archive: Sequence[Message] = ()

    def estimator_without(self, burst: int) -> Estimator:
        """The product, refitted without this burst."""
        return self.estimators[int(self.fold[burst])]

    def rows(
        self, bursts: Mask, moment: Callable[[History], Sequence[Message]]
    ) -> tuple[Measurements, Indices]:
        """Some bursts' rows from the messages that `moment` picks, and the burst of each row."""
        chosen = np.flatnonzero(bursts)
        rows, found = merged([moment(self.histories[burst]) for burst in chosen.tolist()])
        return rows, chosen[found]

    def score(self, rows: Measurements, bursts: Indices) -> Answers:
        """Score each row by the fold that left its burst out. There is an entry for every burst."""
        status, evidence = np.full((2, len(self.z)), "", object)
        answers = Answers(self.priors[self.fold], status, evidence, np.zeros(len(self.z), np.uint8))
        for fold in np.unique(self.fold[bursts]).tolist():
            own = bursts[is_own := self.fold[bursts] == fold]
            results = self.estimators[fold].predict_measurements(rows.take(is_own))
            status[own], evidence[own] = results.status, results.evidence
            answers.photometry_kind[own] = results.scores.photometry_kind
            if (ok := results.ok).any():
                gridded, _ = tabulate(results.distribution.take(np.flatnonzero(ok)), np.nan, np.nan)
                answers.masses[own[ok]] = np.maximum(gridded.masses, np.finfo(np.float32).tiny)
        return answers

    def of_missions(self, *missions: str) -> Mask:
        """Which bursts those missions found."""
        return np.isin([each.mission for each in self.histories], missions)

    def settled_rows(self) -> tuple[Measurements, Indices]:
        """What the missions' priors are fitted to."""
        bursts = self.of_missions(*OWN_PRIORS) & (self.z > 0)
        return self.rows(bursts, lambda history: history.until(SETTLED_HOURS))


def without_fields(rows: Measurements, fields: Collection[str]) -> Measurements:
    """The same rows, with some evidence hidden."""
    return replace(rows, values={n: v for n, v in rows.values.items() if n not in fields})


def give_shifts(estimator: Estimator, rows: Measurements, z: Floats) -> dict[str, Shift]:
    """Fit the missions' priors to some bursts, and have the estimator use them."""
    models = (estimator.model, estimator._swift)
    for model in models:
        model.shifts = {}
    shifts = fit_shifts(estimator.predict_measurements(without_fields(rows, TERM_FIELDS)), z)
    for model in models:
        model.shifts = shifts
    return shifts


def fit_hosts_and_missions(replay: Replay, hosts: Hosts) -> None:
    """Complete each fold's estimator, from its training bursts alone."""
    rows, bursts = replay.settled_rows()
    for fold, estimator in enumerate(replay.estimators):
        z = np.where(replay.fold == fold, np.nan, replay.z)
        estimator.host = fit_host(hosts, z, replay.priors[fold])
        is_seen = z[bursts] > 0
        give_shifts(estimator, rows.take(is_seen), z[bursts][is_seen])
