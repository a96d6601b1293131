"""The tables of docs/afterglow.md that come from the shipped model's manifest."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from grbz_infer.inference.afterglow import AfterglowModel
from train.studies.pages import markdown_table, with_error, write_page

_COVERAGE = ("68% holds", "90% holds")
_CONTROLS = {
    "gamma_rays_alone": "Gamma rays alone",
    "photometry_alone": "Photometry alone",
    "shuffled_redshifts": "Shuffled",
}


def _label(name: str) -> str:
    return name if name.startswith(("grbLC", "pyGRBz")) else name[0].upper() + name[1:]


def _skill(figures: Mapping[str, Any]) -> list[str]:
    return [with_error(figures[name], figures[f"{name}_err"]) for name in ("r", "crps_skill")]


def _coverage(figures: Mapping[str, Any]) -> list[str]:
    return [f"{figures[name]:.0%}" for name in ("coverage68", "coverage90")]


def _found(figures: Mapping[str, Any]) -> str:
    """Nothing for a sample whose bursts at z > 4 could not all fit in its top fifth."""
    return f"{figures['high_z_in_top_fifth']:.0%}" if figures["n"] >= 100 else ""


def _gain(without: Mapping[str, Any], added: Mapping[str, Any], name: str) -> str:
    gain = f"{added[name] - without[name]:+.3f} ± {added[f'{name}_gain_err']:.3f}"
    return f"{without[name]:.2f} → {added[name]:.2f} ({gain})"


def afterglow_tables(validation: Mapping[str, Any]) -> dict[str, str]:
    """Each table, by the name of its marks."""
    skill = [
        [
            _label(name),
            f["n"],
            *_skill(f),
            f"{f['mae']:.2f}",
            f"{f['nmad']:.3f}",
            *_coverage(f),
            _found(f),
        ]
        for name, f in validation["samples"].items()
    ]
    controls = [
        [
            _label(name),
            *("{r:.2f}; {crps_skill:.2f}".format(**validation[c][name]) for c in _CONTROLS),
        ]
        for name in validation["alarms"]
    ]
    groups = validation["kinds"] | validation["delays"]
    coverage = [[_label(name), f["n"], *_skill(f), *_coverage(f)] for name, f in groups.items()]
    alarms = [
        [
            _label(name),
            f["high_z"],
            *_coverage(validation["above_z_4"][name]),
            *(f[key] for key in ("called", "right", "expected_right")),
        ]
        for name, f in validation["alarms"].items()
    ]
    complete = [
        [
            label,
            sample[part]["n"],
            *_coverage(sample[part]),
            sample[part]["high_z"],
            sample[part]["expected_high_z"],
        ]
        for name, sample in validation["complete_samples"].items()
        for part, label in (
            ("all", f"{_label(name)}, of {sample['listed']}"),
            ("dark", "Those that UVOT did not see"),
        )
    ]
    column = [
        [
            name,
            f["with"]["n"],
            *(_gain(f["without"], f["with"], figure) for figure in ("r", "crps_skill")),
            " → ".join(_found(each) for each in f.values()),
            *_coverage(f["with"]),
        ]
        for name, f in validation["xrt_column"].items()
    ]
    headers = {
        "skill": [
            "Sample",
            "Bursts",
            "r",
            "CRPS skill",
            "MAE",
            "NMAD",
            *_COVERAGE,
            "z > 4 in the top 20%",
        ],
        "controls": ["Sample", *_CONTROLS.values()],
        "coverage": ["Photometry", "Bursts", "r", "CRPS skill", *_COVERAGE],
        "alarms": [
            "Sample",
            "At z > 4",
            *_COVERAGE,
            "Given P(z > 4) > 0.5",
            "Really are",
            "Expected",
        ],
        "complete": ["Sample", "Scored", *_COVERAGE, "At z > 4", "Expected"],
        "xrt column": ["Beside", "Bursts", "r", "CRPS skill", "z > 4 in the top 20%", *_COVERAGE],
    }
    bodies = (skill, controls, coverage, alarms, complete, column)
    return {
        name: markdown_table(header, rows)
        for (name, header), rows in zip(headers.items(), bodies, strict=True)
    }


def write_afterglow_page(output: Path) -> None:
    """Bring the page in the `output` folder up to date with the shipped model."""
    tables = afterglow_tables(AfterglowModel().manifest["validation"])
    write_page(output / "afterglow.md", tables, {})
