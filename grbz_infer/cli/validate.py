"""`grbz-infer validate`."""

import json
from argparse import Namespace
from typing import Any

from grbz_infer.analysis.validation import validate
from grbz_infer.cli.encoding import printable
from grbz_infer.cli.inputs import score_bursts
from grbz_infer.outputs.wording import counted, describe_joined

_FIGURES = {
    "r": "r, on ln(1+z)",
    "mae": "MAE",
    "rmse": "RMSE",
    "bias": "bias",
    "nmad": "NMAD",
    "crps_skill": "CRPS skill",
    "log_score_gain": "log score over prior",
    "coverage68": "68% coverage",
    "coverage90": "90% coverage",
}


def run(options: Namespace) -> None:
    """Print the figures on the user's bursts, beside the model card's."""
    results = score_bursts(options)[1]
    figures = validate(results)
    if options.json:
        print(json.dumps(figures | results.metadata(), indent=2))
        return
    sets = {"your bursts": figures} | {
        f"{m['name']} card"[-18:]: m["validation"] for m in results.manifests
    }
    lines = [" " * 22 + "".join(f"{printable(label):>20}" for label in sets)]
    lines.append(f"{'bursts':<22}" + "".join(f"{each['n']:>20}" for each in sets.values()))
    for key, label in _FIGURES.items():
        lines.append(
            f"{label:<22}" + "".join(f"{_with_error(each, key):>20}" for each in sets.values())
        )
    lines += [
        "",
        "PIT by tenths (0.10 each if calibrated): " + " ".join(f"{p:.2f}" for p in figures["pit"]),
    ]
    if results.joined:
        lines.append(describe_joined(results.joined))
    if left_out := counted(figures["left_out"]):
        lines.append(f"Left out: {left_out}.")
    lines.append("Training bursts are recognised by name only: use GCN or Fermi names.")
    print("\n".join(lines))


def _with_error(figures: dict[str, Any], key: str) -> str:
    return f"{figures[key]:.3f} +/- {figures[f'{key}_err']:.3f}"
