"""`grbz-infer models`."""

import json
from argparse import Namespace
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from grbz_infer.cli.display import console, figures_table
from grbz_infer.cli.encoding import printable
from grbz_infer.manifests import Manifest, find_model, has_skill, read_manifest, shipped_names


def run(options: Namespace) -> None:
    """List the shipped models, or describe one."""
    if (options.name or "").lower() == "afterglow":
        _afterglow(options.json)
        return
    if options.name:
        from grbz_infer.inference.model import Model

        manifest = Model(options.name).manifest  # loading it checks the graph too
        if options.json:
            print(json.dumps(manifest | {"has_skill": has_skill(manifest)}, indent=2))
        else:
            _describe(console(), manifest)
        return
    manifests = [read_manifest(find_model(name)) for name in shipped_names()]
    if options.json:
        print(json.dumps([_brief(manifest) for manifest in manifests], indent=2))
    else:
        _list(console(), manifests)


def _afterglow(as_json: bool) -> None:
    from grbz_infer.bursts.filters import FILTERS
    from grbz_infer.inference.afterglow.model import AfterglowModel

    manifest = AfterglowModel().manifest
    if as_json:
        print(json.dumps(manifest, indent=2))
        return
    out, held_out = console(), manifest["validation"]
    out.print(f"afterglow: {manifest['description']}", style="bold")
    out.print(f"Filters: {' '.join(FILTERS)}, or your own.")
    out.print(figures_table(held_out["samples"] | held_out["kinds"]))


def _brief(manifest: Manifest) -> dict[str, Any]:
    brief = {key: value for key, value in manifest.items() if key != "training_bursts"}
    return brief | {"has_skill": has_skill(manifest)}


def _list(out: Console, manifests: list[Manifest]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("model", no_wrap=True)
    for header in ("n", "r", "MAE", "CRPS skill", "68%", "90%"):
        table.add_column(header, justify="right", no_wrap=True)
    table.add_column("verdict", no_wrap=True)
    for manifest in manifests:
        held_out, skilled = manifest["validation"], has_skill(manifest)
        table.add_row(
            manifest["name"],
            str(held_out["n"]),
            f"{held_out['r']:.2f}" if skilled else "",
            f"{held_out['mae']:.2f}",
            f"{held_out['crps_skill']:.3f}±{held_out['crps_skill_err']:.3f}",
            f"{held_out['coverage68']:.0%}",
            f"{held_out['coverage90']:.0%}",
            "skill" if skilled else "no skill",
            style=None if skilled else "dim",
        )
    out.print(table)
    out.print(
        "All figures are from held-out bursts. A model has skill if r and its CRPS skill are both "
        "two bootstrap errors above zero. For a model's inputs and sample: grbz-infer models NAME. "
        "For photometry, which multiplies any of them: grbz-infer models afterglow"
    )


def _describe(out: Console, manifest: Manifest) -> None:
    out.print(printable(f"{manifest['name']}: {manifest['description']}"), style="bold")
    inputs = Table("input", "unit", "training range", box=box.SIMPLE_HEAD, pad_edge=False)
    for entry in manifest["inputs"]:
        extent = f"{entry['min']:.3g} to {entry['max']:.3g}" if entry["rows"] else "never given"
        inputs.add_row(entry["name"], entry["unit"], extent)
    out.print(inputs)
    needs = "; ".join(" or ".join(group) for group in manifest["requires"])
    low, high = manifest["band_kev"]
    out.print(f"Needs: {needs}. Fluences and fluxes are converted to {low:g}-{high:g} keV.")
    held_out = manifest["validation"]
    rows = {"held out": held_out}
    for group in ("cases", "instruments", "brightness", "subsets", "controls"):
        rows |= held_out.get(group, {})
    out.print(figures_table(rows))
    if not has_skill(manifest):
        out.print("It has no demonstrated skill over its prior.")
