"""Phrases that the terminal summary and the report share."""

from collections.abc import Mapping, Sequence
from math import floor, isfinite, isnan, log10

import numpy as np

from grbz_infer.bursts.columns import Column
from grbz_infer.bursts.marks import REPORTED_KINDS
from grbz_infer.inference.flags import DARK
from grbz_infer.results import Result, Results

_ENERGETICS = {"ep_rest": ("keV", 1), "e_iso": ("1e52 erg", 1e52), "l_iso": ("1e52 erg/s", 1e52)}
_ENDS = ("", "_lo68", "_hi68")
MANY_PEAKS_NOTE = "p(z) has more than one peak. Quote each, and not z_est, the median of all."
DARK_NOTE = (
    "For a dark burst, read P(z > 4) as a ranking against detected ones: dust hides an afterglow "
    "as distance does, and few dark bursts get a redshift to calibrate on."
)


def with_interval(value: float, low: float, high: float, between: str = " to ") -> str:
    """A value and its interval, rounded to one or two digits of its half-width."""

    def rounded(number: float, place: int) -> str:
        if low > 0 and number > 10.0 ** (place - 2):  # a lower end far below the upper one
            place = min(place, floor(log10(number)))
        return f"{round(number, -place) + 0.0:.{max(-place, 0)}f}"

    if not (high > low and isfinite(high - low)):
        return f"{float(f'{value:.3g}'):g}"
    # The Particle Data Group's rule, with no more than four digits of the value.
    place = floor(max(log10((high - low) / 2 / 3.55), log10(max(abs(low), abs(high))) - 3))
    return f"{rounded(value, place)} ({rounded(low, place)}{between}{rounded(high, place)})"


def describe_energetics(columns: Sequence[Column], row: int) -> dict[tuple[str, str], str]:
    """One row's Epeak, Eiso and Liso with their 68% intervals, by name and unit; "" if missing."""
    own = {column.name: column for column in columns if not column.exact}
    described = {}
    for name, (unit, scale) in _ENERGETICS.items():
        if name in own:
            value, low, high = (own[name + end].array()[row] / scale for end in _ENDS)
            described[name, unit] = with_interval(value, low, high, "-") if value == value else ""
    return described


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
    if len(result.peaks) < 2:
        return ""
    return "z = " + " or ".join(f"{peak.z:.2f} ({peak.probability:.0%})" for peak in result.peaks)


def describe_reported(results: Results) -> str:
    """How many bursts have only a reported redshift, of each kind; empty if none has."""
    kinds = results.z_reported_kind[np.isnan(results.z_measured) & (results.z_reported > 0)]
    counts = counted({kind: int(np.sum(kinds == kind)) for kind in REPORTED_KINDS})
    return counts and f"Redshifts under z_reported, with no measured one: {counts}."


def describe_photometric(count: int) -> str:
    """How many of an analysis's redshifts are photometric; empty if none is."""
    return f"{count:,} of the measured redshifts are photometric." if count else ""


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


def describe_place(ra: float, dec: float, error: float) -> str:
    """As a telescope takes it, with the 90% error."""
    if isnan(ra + dec):
        return "not known"
    time = round(ra % 360 * 24_000) % 8_640_000  # in hundredths of a second
    arc = round(abs(dec) * 36_000)  # in tenths of an arcsecond
    place = (
        f"{time // 360_000:02}:{time // 6000 % 60:02}:{time % 6000 / 100:05.2f} "
        f"{'+-'[dec < 0]}{arc // 36_000:02}:{arc // 600 % 60:02}:{arc % 600 / 10:04.1f}"
    )
    if isnan(error):
        return f"{place}, error not stated"
    scale, unit = (1, "°") if error >= 1 else (60, "'") if error >= 1 / 60 else (3600, '"')
    return f"{place} ± {float(f'{error * scale:.2g}'):g}{unit}"


def _peaks(result: Result) -> dict[str, str]:
    if len(peaks := result.peaks) == 1:
        interval = f"{result.z_lo68:.2f} to {result.z_hi68:.2f}"
        return {"z_est": f"{result.z_est:.2f}", "68% interval": interval}
    return {
        f"peak {number}": f"z = {peak.z:.2f} (68%: {peak.z_lo68:.2f} to {peak.z_hi68:.2f}), "
        f"with probability {peak.probability:.0%}"
        for number, peak in enumerate(peaks, 1)
    }


def describe_figures(result: Result) -> dict[str, str]:
    """One burst's result, by label. What it lacks is empty."""
    rows = {"name": result.name, "model": result.model, "status": result.status}
    if result.status == "ok":
        rows |= _peaks(result) | {
            "90% interval": f"{result.z_lo90:.2f} to {result.z_hi90:.2f}",
            "P(z < 0.5)": f"{result.p_z_lt_0p5:.1%}",
            "P(z > 2)": f"{result.p_z_gt_2:.1%}",
            "P(z > 4)": f"{result.p_z_gt_4:.1%}",
            "P(z > 6)": f"{result.p_z_gt_6:.1%}",
        }
    if result.z_measured == result.z_measured:
        rows["z_measured"] = f"{result.z_measured:g}"
    if result.z_reported_kind:
        rows["z_reported"] = f"{result.z_reported:g} ({result.z_reported_kind}); not used in p(z)"
    rows |= {"evidence": ", ".join(result.evidence), "flags": ", ".join(result.flags)}
    rows["reason"] = result.reason
    return rows
