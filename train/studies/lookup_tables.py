"""The tables of docs/lookup.md."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from grbz_infer.bursts.marks import REPORTED_KINDS
from grbz_infer.inference.gridded import Gridded
from grbz_infer.inference.packing import unpack
from grbz_infer.inference.peaks import peaks_of
from grbz_infer.inference.scoring import NUMBERS
from grbz_infer.times import moment_of
from train.data.census import Census
from train.studies.pages import markdown_table

_DISTANT, _LISTED = 5.0, 20


def _counts(table: Mapping[str, Any]) -> str:
    numbers = dict(zip(NUMBERS, table["numbers"], strict=True))
    classes = table["burst_class_labels"].astype(str)[table["burst_class"]]
    groups = {name.capitalize(): classes == name for name in ("long", "unknown", "short", "merger")}
    groups[f"All, to {moment_of(float(table['end'])):%Y-%m-%d}"] = classes != ""
    has = {
        "Bursts": True,
        "With a p(z)": table["fault_index"] == 0,
        "From a refit": table["held_out"],
        "Spectroscopic z": numbers["z_measured"] > 0,
        "Only a reported z": numbers["z_reported"] > 0,
    }
    rows = (
        [name, *(f"{(own & each).sum():,}" for each in has.values())]
        for name, own in groups.items()
    )
    return markdown_table(["Class", *has], rows)


def _distant(table: Mapping[str, Any], census: Census) -> str:
    """Gamma rays alone never come near these odds, so only the gridded p(z) are searched."""
    numbers = dict(zip(NUMBERS, table["numbers"], strict=True))
    rows = np.flatnonzero((table["grid"] >= 0) & ~(numbers["z_measured"] > 0))
    grids = Gridded(unpack(table["masses"]), *table["spans"]).take(table["grid"][rows])
    chances, lines = grids.sf(_DISTANT), []
    for place in np.argsort(-chances, stable=True)[:_LISTED]:
        row = rows[place]
        burst, kind = census.bursts[row], table["reported_kind"][row]
        peaks = " or ".join(
            f"{peak.z:.1f} ({peak.z_lo68:.1f}-{peak.z_hi68:.1f})"
            for peak in peaks_of(grids.take(place))
        )
        reported = f"{numbers['z_reported'][row]:g} {REPORTED_KINDS[kind - 1]}" if kind else ""
        telling = (m for m in burst.messages if m.points or "z_min" in m.values)
        cited = ", ".join(str(number) for number in sorted(m.circular_id or 0 for m in telling))
        lines.append([burst.names[0], f"{chances[place]:.0%}", peaks, reported, cited])
    headers = ["Burst", f"P(z > {_DISTANT:g})", "Peaks (68%)", "Reported z", "Circulars"]
    return markdown_table(headers, lines)


def lookup_tables(table: Mapping[str, Any], census: Census) -> dict[str, str]:
    """By their marks on the page."""
    rules = sorted(census.left_out.items(), key=lambda each: -len(each[1]))
    left_out = ([rule[0].upper() + rule[1:], f"{len(names):,}"] for rule, names in rules)
    return {
        "lookup contents": _counts(table),
        "lookup distant": _distant(table, census),
        "lookup left out": markdown_table(["Left out", "Events"], left_out),
    }
