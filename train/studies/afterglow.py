"""The tables of the manual that come from the shipped model's manifest."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from grbz_infer.bursts.photometry import SOURCES
from grbz_infer.inference.afterglow import AfterglowModel
from grbz_infer.inference.afterglow.folder import Fitted
from grbz_infer.inference.afterglow.tempering import QUALITIES, power_and_doubt
from train.studies.pages import markdown_table, with_error, write_page

_COVERAGE = ("68% holds", "90% holds")
_ALONE = {"gamma_rays_alone": "Gamma rays alone", "photometry_alone": "Afterglow alone"}


def _label(name: str) -> str:
    return name if name.startswith(("grbLC", "pyGRBz")) else name[0].upper() + name[1:]


def _skill(figures: Mapping[str, Any]) -> list[str]:
    return [with_error(figures[name], figures[f"{name}_err"]) for name in ("r", "crps_skill")]


def _coverage(figures: Mapping[str, Any]) -> list[str]:
    return [f"{figures[name]:.0%}" for name in ("coverage68", "coverage90")]


def _gain(without: Mapping[str, Any], added: Mapping[str, Any], name: str) -> str:
    gain = f"{added[name] - without[name]:+.3f} ± {added[f'{name}_gain_err']:.3f}"
    return f"{without[name]:.2f} → {added[name]:.2f} ({gain})"


def _by_source(fitted: Fitted) -> str:
    power, doubt = power_and_doubt(np.eye(len(SOURCES), len(QUALITIES)), fitted.tempering)
    names = ("log_floor", "log_tails", "wrong", "wrong_limit")
    floor, tails, wrong, wrong_limit = np.exp([fitted.parameters.by_source(n) for n in names])
    rows = [
        ["Floor, in magnitudes", *(f"{each:.2f}" for each in floor)],
        ["Degrees of freedom, ν", *(f"{each:.1f}" for each in tails)],
        ["Odds of a wrong detection", *(f"{each:.1%}" for each in wrong)],
        ["Odds of a wrong limit", *(f"{each:.1%}" for each in wrong_limit)],
        ["Power, τ", *(f"{each:.2f}" for each in power[:, 0])],
        ["Doubt, d", *(f"{each:.1%}" for each in doubt[:, 0])],
    ]
    return markdown_table(["", "Your own", "A circular", "A compilation", "UVOT's table"], rows)


def afterglow_tables(model: AfterglowModel) -> dict[str, str]:
    """Each table, by the name of its marks."""
    validation = model.manifest["validation"]
    skill = [
        [_label(name), f["n"], *_skill(f), f"{f['mae']:.2f}", *_coverage(f)]
        + [f"{validation[alone][name]['crps_skill']:.2f}" for alone in _ALONE]
        for name, f in validation["samples"].items()
    ]
    kinds = [[_label(k), f["n"], *_skill(f), *_coverage(f)] for k, f in validation["kinds"].items()]
    counts = ("high_z", "expected_high_z", "called", "right", "nearly_right")
    alarms = [[_label(k), *(f[key] for key in counts)] for k, f in validation["alarms"].items()]
    complete = [
        [label, f["n"], *_coverage(f), f["high_z"], f["expected_high_z"]]
        for name, sample in validation["complete_samples"].items()
        for label, f in (
            (f"{_label(name)}, of {sample['listed']}", sample["all"]),
            ("Those that UVOT did not see", sample["dark"]),
        )
    ]
    column = [
        [name, f["with"]["n"], *(_gain(f["without"], f["with"], n) for n in ("r", "crps_skill"))]
        for name, f in validation["xrt_column"].items()
    ]
    start, called = ["Bursts", "r", "CRPS skill"], "Given P(z > 4) > 0.5"
    return {
        "sources": _by_source(model.fitted),
        "skill": markdown_table(["Sample", *start, "MAE", *_COVERAGE, *_ALONE.values()], skill),
        "coverage": markdown_table(["Photometry", *start, *_COVERAGE], kinds),
        "alarms": markdown_table(
            ["Sample", "At z > 4", "Expected", called, "Of those, at z > 4", "At z > 3.5"], alarms
        ),
        "complete": markdown_table(
            ["Sample", "Scored", *_COVERAGE, "At z > 4", "Expected"], complete
        ),
        "xrt column": markdown_table(["Beside", *start], column),
    }


def write_afterglow_page(output: Path) -> None:
    """Bring the page in the `output` folder up to date with the shipped model."""
    write_page(output, afterglow_tables(AfterglowModel()), {})
