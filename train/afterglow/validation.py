"""The held-out figures of the afterglow's manifest."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from grbz_infer.analysis.metrics import HIGH_Z, Outcomes, resampled_figures, summarise
from grbz_infer.arrays import Floats, Mask
from grbz_infer.inference.afterglow.kinds import KINDS, kind_of
from grbz_infer.inference.gridded import Gridded
from train.afterglow.cases import (
    FIRST_DAY,
    FITTED_VIEWS,
    PYGRBZ,
    SWIFT_TABLE,
    TWO_DAYS,
    VIEWS,
    Case,
)
from train.afterglow.folds import HeldOut
from train.afterglow.gamma_rays import Population
from train.afterglow.scores import judge_masses

DUSTY = ("070306A", "080607A", "130925A")
"""Red enough to pass for distant. They are at z = 1.50, 3.04 and 0.35."""

_PAIRED = ("r", "crps_skill")
_NEARLY_HIGH, _VERY_HIGH = 3.5, 5.0


class Groups:
    """The groups of cases that are reported, and their figures."""

    def __init__(self, cases: Sequence[Case], z: Floats) -> None:
        self.burst = np.array([case.burst for case in cases])
        self.view = np.array([case.view for case in cases])
        self.kind = np.array([kind_of(case.choices[0]) if case.choices else "" for case in cases])
        self.is_detected = ~np.isin(self.kind, ("", KINDS[0]))
        self.z = z[self.burst]

    @property
    def samples(self) -> dict[str, Mask]:
        """Each view's cases that have a point."""
        return {view: (self.view == view) & (self.kind != "") for view in VIEWS}

    def outcomes(self, masses: Floats, prior: Floats, rows: Mask) -> tuple[Outcomes, Any]:
        """What those of the rows that have a redshift scored, and their bursts."""
        rows = rows & (self.z > 0)
        return judge_masses(masses[rows], self.z[rows], prior[rows]), self.burst[rows]

    def figures(self, masses: Floats, prior: Floats, groups: Mapping[str, Mask]) -> dict[str, Any]:
        """The usual figures of each group that has bursts."""
        return {
            name: summarise(*self.outcomes(masses, prior, rows))
            for name, rows in groups.items()
            if (rows & (self.z > 0)).any()
        }


def alarms(outcomes: Outcomes) -> dict[str, Any]:
    """How the bursts that are given P(z > 4) over a half turn out."""
    is_called, is_high = outcomes.p_z_gt_4 > 0.5, outcomes.z > HIGH_Z
    return {
        "called": int(is_called.sum()),
        "right": int((is_called & is_high).sum()),
        "nearly_right": int((is_called & (outcomes.z > _NEARLY_HIGH)).sum()),
        "expected_right": round(float(outcomes.p_z_gt_4[is_called].sum()), 1),
        "high_z": int(is_high.sum()),
        "expected_high_z": round(float(outcomes.p_z_gt_4.sum()), 1),
    }


def _complete(
    groups: Groups, held_out: HeldOut, population: Population, redshifts: Mapping[str, float]
) -> dict[str, Any]:
    """On the Swift table's UVOT fields, which do not depend on a redshift having been found."""
    keys = (population.keys[burst] for burst in groups.burst)
    z = np.array([next((redshifts[k] for k in own if k in redshifts), np.nan) for own in keys])
    z = np.where(np.isnan(groups.z) | np.isnan(z), z, groups.z)
    rows = (groups.view == SWIFT_TABLE) & (z > 0)
    figures: dict[str, Any] = {"listed": len(redshifts)}
    for name, part in (("all", rows), ("dark", rows & ~groups.is_detected)):
        outcomes = judge_masses(held_out.final[part], z[part], held_out.prior[part])
        figures[name] = summarise(outcomes, groups.burst[part]) | alarms(outcomes)
    return figures


def _column_figures(cases: Sequence[Case], groups: Groups, held_out: HeldOut) -> dict[str, Any]:
    """What the X-ray column of the first 48 hours' circulars adds, for the bursts that have one."""
    rows = (groups.view == TWO_DAYS) & ~np.isnan([case.column[0] for case in cases])
    pairs = {
        "BAT": (held_out.gamma_rays, held_out.without_photometry),
        "BAT and photometry": (held_out.without_column, held_out.final),
    }
    figures = {}
    for name, pair in pairs.items():
        without, added = (groups.outcomes(masses, held_out.prior, rows) for masses in pair)
        old, new = resampled_figures(*without), resampled_figures(*added)
        gains = {f"{n}_gain_err": round(float(np.std(new[n] - old[n])), 4) for n in _PAIRED}
        figures[name] = {"without": summarise(*without), "with": summarise(*added) | gains}
    return figures


def report(
    cases: Sequence[Case],
    population: Population,
    held_out: HeldOut,
    complete: Mapping[str, Mapping[str, float]],
) -> dict[str, Any]:
    """The figures of grbLC's first day, for bursts with a detection, and then each breakdown."""
    groups = Groups(cases, population.z)
    final, prior, samples = held_out.final, held_out.prior, groups.samples
    samples = {view: rows for view, rows in samples.items() if rows.any()}
    is_fitted, p_high = np.isin(groups.view, FITTED_VIEWS), Gridded(final).sf(HIGH_Z)
    is_swift = groups.view == SWIFT_TABLE
    is_dark, is_unknown = is_swift & (groups.kind == KINDS[0]), is_swift & ~(groups.z > 0)
    kinds = {kind: is_fitted & (groups.kind == kind) for kind in KINDS}
    first_key = np.array([population.keys[burst][0] for burst in groups.burst])
    farthest = (groups.view == PYGRBZ) & (groups.z > _VERY_HIGH)
    errors = Gridded(final[farthest]).median() - groups.z[farthest] if farthest.any() else []
    return {
        **summarise(*groups.outcomes(final, prior, samples[FIRST_DAY] & groups.is_detected)),
        "samples": groups.figures(final, prior, samples),
        "kinds": groups.figures(final, prior, kinds),
        "photometry_alone": groups.figures(held_out.alone, prior, samples),
        "gamma_rays_alone": groups.figures(held_out.gamma_rays, prior, samples),
        "alarms": {k: alarms(groups.outcomes(final, prior, v)[0]) for k, v in samples.items()},
        "pygrbz_errors_above_z_5": np.round(errors, 2).tolist(),
        "highest_p_z_gt_4_of_dusty": {
            key: round(float(p_high[first_key == key].max(initial=0)), 2) for key in DUSTY
        },
        "complete_samples": {
            name: _complete(groups, held_out, population, z) for name, z in complete.items()
        },
        "dark_bursts": {
            "n": int(is_dark.sum()),
            "mean_p_z_gt_4": round(float(p_high[is_dark].mean()), 4),
        },
        "swift_without_redshift": {
            "n": int(is_unknown.sum()),
            "called": int((p_high[is_unknown] > 0.5).sum()),
            "mean_p_z_gt_4": round(float(p_high[is_unknown].mean()), 4),
        },
        "xrt_column": _column_figures(cases, groups, held_out),
    }
