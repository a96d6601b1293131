"""Phrases that the terminal summary and the report share."""

from collections.abc import Mapping

import numpy as np

from grbz_infer.inference.flags import DARK
from grbz_infer.inference.gridded import Gridded
from grbz_infer.results import Result, Results

DARK_NOTE = (
    "For a dark burst, read P(z > 4) as a ranking against detected ones: dust hides an afterglow "
    "as distance does, and few dark bursts get a redshift to calibrate on."
)


def describe_dark(results: Results) -> str:
    """The caveat on dark bursts, with their mean P(z > 4); empty if there are none."""
    if not (dark := results.has_flag(DARK)).any():
        return ""
    chances = results.p_z_gt_4
    return (
        f"{DARK_NOTE} It averages {np.mean(chances[dark]):.1%} over the {dark.sum():,} here, and "
        f"{np.nanmean(chances):.1%} over all scored bursts."
    )


def describe_peaks(result: Result) -> str:
    """Where the peaks of a p(z) with several lie; empty if it has one."""
    if "two_peaks" not in result.flags or not isinstance(gridded := result.distribution, Gridded):
        return ""
    from grbz_infer.inference.afterglow.explanation import find_peaks

    masses = gridded.masses
    z = np.expm1(np.linspace(gridded.low, gridded.high, 2 * len(masses) + 1)[1::2])
    peaks = [
        f"z = {z[c[masses[c].argmax()]]:.1f} ({masses[c].sum():.0%})" for c in find_peaks(masses)
    ]
    count = "two" if len(peaks) == 2 else len(peaks)
    return f"p(z) has {count} peaks, near {' and '.join(peaks)}, so z_est may lie between them."


def describe_joined(joined: int) -> str:
    """How many rows were merged into others; empty if none were."""
    return f"Joined {joined:,} rows to others of the same burst." if joined else ""


def counted(counts: Mapping[str, int]) -> str:
    """Counts in words."""
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def describe_columns(used: Mapping[str, list[str]]) -> str:
    """Which columns were read, and as what."""
    described = [
        f"{field} = {' / '.join(headers)}" if headers != [field] else field
        for field, headers in used.items()
        if not field.endswith("_err")
    ]
    errors = [field.removesuffix("_err") for field in used if field.endswith("_err")]
    return ", ".join(described) + (f"; errors of {', '.join(errors)}" if errors else "")
