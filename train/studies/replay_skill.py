"""The tables of docs/alerts.md: the skill of the replay, on bursts that no fit saw."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.analysis.metrics import summarise
from grbz_infer.arrays import Floats, Mask
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.inference.gridded import CELLS, tabulate
from grbz_infer.messages.message import Message
from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.archive import read_archive
from train.afterglow.scores import judge_masses
from train.data.labels import Label
from train.data.sources import DataFiles
from train.progress import counting
from train.studies.pages import markdown_table, with_error, write_page
from train.studies.replay import BEFORE_REPORT, FIRST_ALERT, HOURS, Timetable
from train.studies.replay_models import Fold, Truth, fit_folds

SWIFT, SVOM, EINSTEIN_PROBE = "Swift", "SVOM", "Einstein Probe"
_FOLDS = 10
_MOMENTS = (*HOURS, BEFORE_REPORT)
_DISCOVERERS = {
    SWIFT: re.compile(
        r"swift(?:[ /-]BAT)? (?:detection of an? |refined)|BAT refined", re.IGNORECASE
    ),
    SVOM: re.compile(r"SVOM.{0,10} (?:detection|trigger)|SVOM[ /-](?:GRM|ECLAIRs)", re.IGNORECASE),
    EINSTEIN_PROBE: re.compile(r"\bEP ?\d{6}|EP-WXT"),
}


class Answers(NamedTuple):
    """Each burst's p(z) at one moment."""

    masses: Floats
    """The prior's, where there was no answer."""
    is_answered: Mask


def _mission(label: Label, is_bats: bool) -> str:
    """A burst that several saw is the first one's. Subjects decide, and not what was read."""
    subjects = "\n".join(circular.subject for circular in label.circulars)
    seen = (name for name, subject in _DISCOVERERS.items() if subject.search(subjects))
    return SWIFT if is_bats else next(seen, "")


def _score(rows: Mapping[int, Measurements], folds: Sequence[Fold], priors: Floats) -> Answers:
    answers = Answers(priors.copy(), np.zeros(len(priors), bool))
    for fold in folds:
        if not len(own := np.array([burst for burst in rows if fold.held_out[burst]], np.intp)):
            continue
        table = Measurements.concatenate([rows[burst] for burst in own.tolist()])
        results = fold.estimator().predict_measurements(table)
        if (ok := results.ok).any():
            gridded, _ = tabulate(results.distribution.take(np.flatnonzero(ok)), np.nan, np.nan)
            answers.masses[own[ok]] = np.maximum(gridded.masses, np.finfo(np.float32).tiny)
            answers.is_answered[own[ok]] = True
    return answers


def measure(
    alerts: Sequence[Message], truth: Truth, folds: Sequence[Fold]
) -> dict[str, dict[str, dict[str, Any]]]:
    """The figures of each mission's bursts at each moment."""
    labels, timetable = truth.labels, Timetable(alerts)
    missions = np.array([_mission(*each) for each in zip(labels, truth.is_bats, strict=True)])
    missions[~(truth.z > 0)] = ""
    joined = timetable.final_circulars(labels)
    checkpoints = [
        checkpoint
        for burst in np.flatnonzero(missions != "").tolist()
        for checkpoint in timetable.checkpoints(burst, labels[burst], joined[burst])
    ]
    rows: dict[str, dict[int, Measurements]] = {name: {} for name in (FIRST_ALERT, *_MOMENTS)}
    for checkpoint, row in timetable.replay(labels, checkpoints):
        if row:
            rows[checkpoint.moment][checkpoint.burst] = row
    priors = np.zeros((len(labels), CELLS))
    for fold in folds:
        priors[fold.held_out] = fold.prior

    figures: dict[str, dict[str, dict[str, Any]]] = {mission: {} for mission in _DISCOVERERS}
    for moment, merged in rows.items():
        masses, is_answered = _score(merged, folds, priors)
        for mission, own in figures.items():
            if len(bursts := np.flatnonzero(missions == mission)):
                outcomes = judge_masses(masses[bursts], truth.z[bursts], priors[bursts])
                own[moment] = summarise(outcomes, bursts) | {"answered": is_answered[bursts].mean()}
    return figures


def _cell(figures: Mapping[str, Any], name: str) -> str:
    if name in ("r", "crps_skill"):
        return with_error(figures[name], figures[f"{name}_err"])
    if name == "high_z_in_top_fifth":
        return f"{100 * figures[name]:.0f} ± {figures[f'{name}_err']:.0%}"
    return f"{figures[name]:.0%}"


def replay_tables(figures: Mapping[str, Mapping[str, Mapping[str, Any]]]) -> dict[str, str]:
    """Each table, by the name of its marks."""
    swift = figures[SWIFT]
    columns = ("answered", "r", "crps_skill", "high_z_in_top_fifth", "coverage90")
    counts = swift[FIRST_ALERT]
    title = f"Swift: {counts['n']} bursts, {counts['n_high_z']} at z > 4"
    skill = [[moment, *(_cell(f, name) for name in columns)] for moment, f in swift.items()]
    others = [
        [
            f"{mission}: {moment[0].lower()}{moment[1:]}",
            f["n"],
            *(_cell(f, name) for name in ("answered", "crps_skill", "coverage90")),
        ]
        for mission in (SVOM, EINSTEIN_PROBE)
        for moment, f in figures[mission].items()
        if moment != FIRST_ALERT
    ]
    headers = ["Answered", "r", "CRPS skill", "z > 4 in the top 20%", "90% holds"]
    return {
        "replay": markdown_table([title, *headers], skill),
        "replay missions": markdown_table(
            ["", "Bursts", "Answered", "CRPS skill", "90% holds"], others
        ),
    }


def write_replay(data: Path, docs: Path, seed: int = 0) -> None:
    """Refit the models in folds, replay the archive, and rewrite the page's tables."""
    files = DataFiles(data)
    alerts = [read_message(record) for record in read_archive(files["circulars"])]
    with counting("replay", _FOLDS) as advance:
        truth, folds = fit_folds(files, seed, _FOLDS, advance)
    write_page(docs / "alerts.md", replay_tables(measure(alerts, truth, folds)), {})
