"""The README's figures, from the manifests and the record of the replay."""

from collections.abc import Mapping
from typing import Any

from grbz_infer.analysis.track_record import UNREPORTED
from grbz_infer.inference.afterglow import AfterglowModel
from grbz_infer.manifests import find_model, read_manifest, read_shipped
from train.studies.pages import markdown_table, with_error


def _row(label: str, figures: Mapping[str, Any]) -> list[object]:
    r = with_error(figures["r"], figures["r_err"])
    return [label, figures["n"], r, f"{figures['mae']:.2f}", f"{figures['coverage90']:.0%}"]


def headline_tables() -> dict[str, str]:
    """The table, by the name of its marks."""
    samples = AfterglowModel().manifest["validation"]["samples"]
    early = read_shipped("replay")[UNREPORTED]["situations"]
    rows = {
        "Fermi-GBM or Konus-Wind": read_manifest(find_model("prompt"))["validation"],
        "Swift-BAT": read_manifest(find_model("swift"))["validation"],
        "Swift-BAT and UVOT": samples["the Swift table"],
        **{
            f"Circulars before any redshift report, {kind}": early[kind]
            for kind in ("1-2 filters", "3-4 filters", "5 or more filters")
        },
        "The first day's published photometry": samples["grbLC's first day"],
    }
    headers = ["Evidence", "Bursts", "r", "Mean error in z", "In the 90% interval"]
    return {"headline": markdown_table(headers, (_row(*row) for row in rows.items()))}
