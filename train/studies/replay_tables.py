"""The tables of the manual."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from grbz_infer.analysis.metrics import HIGH_Z
from grbz_infer.analysis.track_record import BEYOND_DOUBT
from grbz_infer.bursts.instruments import LOCATED_BY, SWIFT
from grbz_infer.bursts.names import gcn_key
from grbz_infer.inference.gridded import Gridded
from grbz_infer.inference.missions import OWN_PRIORS
from grbz_infer.inference.model import REIONISATION_Z, SUPERNOVA_Z
from grbz_infer.inference.terms.host import GALAXY
from grbz_infer.times import moment_of
from train.data.sources import DataFiles
from train.studies.pages import markdown_table, with_error, write_page
from train.studies.replay import Replay
from train.studies.replay_models import held_out_replay
from train.studies.replay_skill import BEFORE_REPORT, SETTLED, Skill, fit_to_all, write_models

_MAIN = {SETTLED: "48 hours", BEFORE_REPORT: "before the report"}
_DUSTY = ("070306A", "080607A", "130925A")
_RECENT = 2024


def _cells(figures: Mapping[str, Any], *names: str) -> list[str]:
    def cell(name: str) -> str:
        if name == "n":
            return str(figures[name])
        if name in ("r", "crps_skill", "mean_pit", "log_score"):
            return with_error(figures[name], figures[f"{name}_err"])
        if name == "high_z_in_top_fifth":
            return f"{100 * figures[name]:.0f} ± {figures[f'{name}_err']:.0%}"
        return f"{figures[name]:.0%}"

    return list(map(cell, names))


def _share(part: Any, whole: Any) -> str:
    part, whole = int(np.sum(part)), int(np.sum(whole))
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")


def _night(skill: Skill) -> str:
    bursts = skill.sample & skill.replay.of_missions(SWIFT)
    columns = ("answered", "r", "crps_skill", "high_z_in_top_fifth", "coverage90")
    rows = [
        [moment, *_cells(skill.figures(answers, bursts), *columns)]
        for moment, answers in skill.answers.items()
    ]
    for label, own in (("a", skill.was_reported), ("no", ~skill.was_reported)):
        figures = skill.figures(skill.answers[SETTLED], bursts & own)
        label = f"48 hours: the {figures['n']} that had {label} redshift report by then"
        rows.append([label, *_cells(figures, *columns)])
    title = f"Swift: {bursts.sum()} bursts, {np.sum(skill.replay.z[bursts] > HIGH_Z)} at z > 4"
    headers = ["Answered", "r", "CRPS skill", "z > 4 in the top 20%", "90% holds"]
    return markdown_table([title, *headers], rows)


def _distant(skill: Skill) -> str:
    z, rows = skill.replay.z, []
    is_recent = np.array([moment_of(h.trigger).year >= _RECENT for h in skill.replay.histories])
    for years, bursts in (("All", skill.sample), (f"Since {_RECENT}", skill.sample & is_recent)):
        for moment, words in _MAIN.items():
            alarms, is_far = skill.alarms(moment) & bursts, bursts & (z > HIGH_Z)
            expected = Gridded(skill.answers[moment].masses[bursts]).sf(HIGH_Z).sum()
            shares = (_share(alarms & is_far, is_far), _share(alarms & (z > BEYOND_DOUBT), alarms))
            rows.append([f"{years}, {words}", bursts.sum(), *shares, f"{expected:.1f}"])
    headers = ["Bursts", "z > 4 that are called", "Alarms beyond 3.5", "Expected at z > 4"]
    return markdown_table(["", *headers], rows)


def _named(skill: Skill) -> str:
    replay, rows = skill.replay, []
    is_dusty = np.isin([gcn_key(each.name) for each in replay.histories], _DUSTY)
    for burst in sorted(
        np.flatnonzero(skill.sample & ((replay.z > REIONISATION_Z) | is_dusty)).tolist(),
        key=lambda burst: -replay.z[burst],
    ):
        both = (Gridded(skill.answers[moment].masses[burst]) for moment in _MAIN)
        chances = (f"{p:.2f}" for each in both for p in each.sf([HIGH_Z, REIONISATION_Z]))
        name = replay.histories[burst].name + ", dusty" * int(is_dusty[burst])
        rows.append([name, f"{replay.z[burst]:.2f}", *chances])
    headers = (f"P(z > {z}), {words}" for words in _MAIN.values() for z in (4, 6))
    return markdown_table(["Burst", "z", *headers], rows)


def _unmeasured(skill: Skill) -> str:
    answers, alarms = skill.answers[SETTLED], skill.alarms(SETTLED)
    chances = Gridded(answers.masses).sf(HIGH_Z)
    everyone = skill.is_found & answers.is_answered
    has_redshift = np.array([each.has_redshift for each in skill.replay.histories])
    groups = {"With a redshift": has_redshift, "Never got one": ~has_redshift, "All": everyone}
    rows = [
        [
            name,
            (bursts := own & everyone).sum(),
            np.sum(alarms & bursts),
            f"{np.sum(alarms & bursts) / everyone.sum():.1%}",
            f"{chances[bursts].mean():.1%}",
        ]
        for name, own in groups.items()
    ]
    headers = ["Bursts", "Alarms", "As a share of all bursts", "Mean P(z > 4)"]
    return markdown_table(["48 hours", *headers], rows)


def _missions(skill: Skill) -> str:
    groups = {name: (name,) for name in LOCATED_BY} | {" and ".join(OWN_PRIORS): OWN_PRIORS}
    columns, rows = ("n", "answered", "crps_skill", "coverage90", "mean_pit"), []
    for name, missions in groups.items():
        bursts = skill.sample & skill.replay.of_missions(*missions)
        for moment, words in _MAIN.items():
            cells = _cells(skill.figures(skill.answers[moment], bursts), *columns)
            control = ["", ""]
            if name != SWIFT:
                plain = skill.without_shifts[moment]
                control = _cells(skill.figures(plain, bursts), "mean_pit")
                control += _cells(skill.gain(skill.answers[moment], plain, bursts), "crps_skill")
            rows.append([f"{name}, {words}", *cells, *control])
    headers = ["Bursts", "Answered", "CRPS skill", "90% holds", "Mean PIT"]
    return markdown_table(["", *headers, "With Swift's prior", "Gain in CRPS skill"], rows)


def _hosts(skill: Skill) -> str:
    answers, plain = skill.answers[BEFORE_REPORT], skill.without_host[BEFORE_REPORT]
    has_host = skill.is_known & answers.rests_on(GALAXY.name)
    groups = {
        "Any figure of a host": has_host,
        "Its magnitude": has_host & skill.has_host_mag,
        "Only its redshift, or a limit": has_host & ~skill.has_host_mag,
        "At z < 0.5": has_host & (skill.replay.z < SUPERNOVA_Z),
    }
    rows = [
        [
            name,
            bursts.sum(),
            *_cells(skill.gain(answers, plain, bursts), "crps_skill", "log_score"),
            *(_cells(skill.figures(each, bursts), "coverage90")[0] for each in (answers, plain)),
        ]
        for name, bursts in groups.items()
        if bursts.any()
    ]
    headers = ["Bursts", "Gain in CRPS skill", "In log score", "90% holds", "Without the host"]
    return markdown_table(["Before the report", *headers], rows)


def replay_tables(skill: Skill) -> dict[str, str]:
    """Each table, by the name of its marks."""
    tables = (_night, _distant, _named, _unmeasured, _missions, _hosts)
    return {f"replay {table.__name__.strip('_')}": table(skill) for table in tables}


def write_replay(data: Path, docs: Path, models: Path, seed: int = 0) -> Replay:
    """Refit the models in folds, replay the archive, and rewrite the page and the small models."""
    replay, hosts = held_out_replay(DataFiles(data), seed)
    skill = Skill(replay)
    write_models(models, fit_to_all(replay, hosts) | {"replay": skill.record()})
    write_page(docs, replay_tables(skill), {})
    return replay
