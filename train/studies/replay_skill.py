"""What the replay measures, on bursts that no fit saw, and what it leaves in `models`."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from grbz_infer.analysis.metrics import HIGH_Z, Outcomes, resampled_figures, summarise
from grbz_infer.analysis.track_record import ALARM, BEYOND_DOUBT, REPORTED, UNREPORTED
from grbz_infer.arrays import Mask
from grbz_infer.bursts.fields import HOST
from grbz_infer.bursts.instruments import LOCATED_BY
from grbz_infer.estimator import Estimator
from grbz_infer.inference.afterglow.kinds import KINDS
from grbz_infer.inference.gridded import Gridded
from grbz_infer.inference.missions import OWN_PRIORS
from grbz_infer.inference.terms.host import GALAXY
from grbz_infer.messages.message import Message
from grbz_infer.outputs.atomic import atomic_write
from train.afterglow.scores import judge_masses
from train.data.histories import History
from train.host import Hosts, fit_host
from train.studies.replay import SETTLED_HOURS, Answers, Replay, give_shifts, without_fields

FIRST_ALERT, BEFORE_REPORT, SETTLED = "At the first alert", "Before the redshift report", "48 hours"
_HOURS = {"30 minutes": 0.5, "3 hours": 3.0, "12 hours": 12.0, SETTLED: SETTLED_HOURS}
MOMENTS: dict[str, Callable[[History], Sequence[Message]]] = {
    FIRST_ALERT: History.at_first_alert,
    **{name: partial(History.until, hours=hours) for name, hours in _HOURS.items()},
    BEFORE_REPORT: History.before_report,
}
_FEWEST_TO_QUOTE = 10
_QUOTED = ("n", "n_high_z", "r", "r_err", "mae", "coverage90", "high_z_in_top_fifth")


class Skill:
    """Every burst's held-out answers at each moment, and the figures of any group of them."""

    def __init__(self, replay: Replay) -> None:
        self.replay, self.is_known = replay, replay.z > 0
        self.is_found = replay.of_missions(*LOCATED_BY)
        """By a mission that finds afterglows. The others get a redshift only by rare luck."""
        self.sample = self.is_known & self.is_found
        self.was_reported = np.array(
            [each.reported <= each.trigger + SETTLED_HOURS / 24 for each in replay.histories]
        )
        self.answers: dict[str, Answers] = {}
        self.without_host: dict[str, Answers] = {}
        self.without_shifts: dict[str, Answers] = {}
        self.has_host_mag = np.zeros(len(replay.z), bool)
        """Before the report."""
        for name, moment in MOMENTS.items():
            wider = {SETTLED: self.is_found, BEFORE_REPORT: self.is_known}
            rows, bursts = replay.rows(self.sample | wider.get(name, False), moment)
            self.answers[name] = answers = replay.score(rows, bursts)
            if name in wider:
                own = (replay.of_missions(*OWN_PRIORS) & self.is_known)[bursts]
                with _swifts_prior(replay):
                    self.without_shifts[name] = replay.score(rows.take(own), bursts[own])
            if name == BEFORE_REPORT:
                own = answers.rests_on(GALAXY.name)[bursts]
                hidden = without_fields(rows.take(own), HOST)
                self.without_host[name] = replay.score(hidden, bursts[own])
                self.has_host_mag[bursts] = rows.column("host_mag") > 0

    def outcomes(self, answers: Answers, bursts: Mask) -> Outcomes:
        """Beside Swift's prior, whatever the mission."""
        replay = self.replay
        prior = replay.priors[replay.fold[bursts]]
        return judge_masses(answers.masses[bursts], replay.z[bursts], prior)

    def figures(self, answers: Answers, bursts: Mask) -> dict[str, Any]:
        """`summarise`, with the share that had an answer and the mean PIT."""
        outcomes = self.outcomes(answers, bursts)
        return summarise(outcomes, np.flatnonzero(bursts)) | {
            "answered": answers.is_answered[bursts].mean(),
            "mean_pit": outcomes.pit.mean(),
            "mean_pit_err": outcomes.pit.std() / np.sqrt(bursts.sum()),
        }

    def gain(self, better: Answers, plain: Answers, bursts: Mask) -> dict[str, float]:
        """The paired differences of the figures, with their errors."""
        first, second = (
            resampled_figures(self.outcomes(each, bursts), np.flatnonzero(bursts))
            for each in (better, plain)
        )
        gains = {name: first[name] - second[name] for name in ("crps_skill", "log_score")}
        errors = {f"{name}_err": float(each[1:].std()) for name, each in gains.items()}
        return {name: float(each[0]) for name, each in gains.items()} | errors

    def alarms(self, moment: str) -> Mask:
        """Which bursts were called distant."""
        return np.asarray(Gridded(self.answers[moment].masses).sf(HIGH_Z) > ALARM)

    def record(self) -> dict[str, Any]:
        """What the line on trust quotes, for a burst with or without a redshift report."""
        record = {}
        stages = {
            UNREPORTED: (BEFORE_REPORT, self.sample),
            REPORTED: (SETTLED, self.sample & self.was_reported),
        }
        for stage, (moment, sample) in stages.items():
            answers = self.answers[moment]
            groups = {
                **{kind: answers.photometry_kind == code for code, kind in enumerate(KINDS, 1)},
                **{mission: self.replay.of_missions(mission) for mission in OWN_PRIORS},
                GALAXY.name: answers.rests_on(GALAXY.name),
            }
            situations = {
                name: self.figures(answers, bursts)
                for name, own in groups.items()
                if (bursts := own & sample & answers.is_answered).sum() >= _FEWEST_TO_QUOTE
            }
            called = self.replay.z[self.alarms(moment) & sample]
            record[stage] = {
                "situations": {k: {n: f[n] for n in _QUOTED} for k, f in situations.items()},
                "alarms": len(called),
                "right_alarms": int((called > BEYOND_DOUBT).sum()),
            }
        return record


@contextmanager
def _swifts_prior(replay: Replay) -> Iterator[None]:
    """For every mission, as a control."""
    models = [model for each in replay.estimators for model in (each.model, each._swift)]
    fitted = [model.shifts for model in models]
    for model in models:
        model.shifts = {}
    yield
    for model, shifts in zip(models, fitted, strict=True):
        model.shifts = shifts


def fit_to_all(replay: Replay, hosts: Hosts) -> dict[str, dict[str, Any]]:
    """The shipped `host.json` and `missions.json`, the second for the shipped stacks."""
    rows, bursts = replay.settled_rows()
    shifts = give_shifts(Estimator(), rows, replay.z[bursts])
    host = fit_host(hosts, replay.z, replay.priors.mean(axis=0))
    fitted = np.unique(hosts.burst[replay.z[hosts.burst] > 0])
    return {
        "host": {"parameters": host._asdict(), "bursts": len(fitted)},
        "missions": {"shifts": {name: shift._asdict() for name, shift in shifts.items()}},
    }


def write_models(folder: Path, contents: Mapping[str, Any]) -> None:
    """A JSON file for each."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with atomic_write(folder / f"{name}.json", overwrite=True) as file:
            file.write((json.dumps(content, indent=1, allow_nan=False) + "\n").encode())
