"""The held-out figures of the afterglow's manifest."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from grbz_infer.analysis.metrics import HIGH_Z, Outcomes, resampled_figures, summarise
from grbz_infer.arrays import Floats, Mask
from grbz_infer.inference.afterglow.absorption import weigh_columns
from grbz_infer.inference.afterglow.kinds import KINDS, kind_of
from grbz_infer.inference.gridded import Gridded
from train.afterglow.cases import (
    FIRST_DAY,
    FIRST_HOUR,
    FITTED_VIEWS,
    ONE_EPOCH,
    ONE_TELESCOPE,
    PYGRBZ,
    SWIFT_TABLE,
    WINDOWS,
    Case,
)
from train.afterglow.folds import HeldOut, Split
from train.afterglow.gamma_rays import Population
from train.afterglow.scores import judge_masses

DAY_SAMPLE = "grbLC's first day, any detection"
HOUR_SAMPLE = "grbLC's first hour, any detection"
SWIFT_SAMPLE = "the Swift table, all long bursts"
_PAIRED = ("r", "crps_skill")


class Groups:
    """The groups of cases that are reported, and their figures."""

    def __init__(self, cases: Sequence[Case], z: Floats) -> None:
        self.burst = np.array([case.burst for case in cases])
        self.view = np.array([case.view for case in cases])
        self.kind = np.array([kind_of(case.epoch) if case.epoch else "" for case in cases])
        self.detected = np.array([c.epoch.bands.detections if c.epoch else 0 for c in cases])
        self.z = z[self.burst]

    def seen(self, view: str) -> Mask:
        """The view's cases that have a detection."""
        return np.asarray((self.view == view) & (self.detected > 0))

    @property
    def samples(self) -> dict[str, Mask]:
        """The headline samples."""
        day = self.seen(FIRST_DAY)
        return {
            DAY_SAMPLE: day,
            HOUR_SAMPLE: self.seen(FIRST_HOUR),
            "first day, z > 3, 5 or more filters": day & (self.z > 3) & (self.detected >= 5),
            "first day, one ground telescope": self.seen(ONE_TELESCOPE),
            "one epoch of it, without its time": self.seen(ONE_EPOCH),
            PYGRBZ: self.view == PYGRBZ,
            SWIFT_SAMPLE: self.view == SWIFT_TABLE,
        }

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


def _alarms(outcomes: Outcomes) -> dict[str, Any]:
    """How the bursts that are given P(z > 4) over a half turn out."""
    is_called, is_high = outcomes.p_z_gt_4 > 0.5, outcomes.z > HIGH_Z
    return {
        "called": int(is_called.sum()),
        "right": int((is_called & is_high).sum()),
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
    for name, part in (("all", rows), ("dark", rows & (groups.detected == 0))):
        outcomes = judge_masses(held_out.final[part], z[part], held_out.prior[part])
        figures[name] = summarise(outcomes, groups.burst[part]) | _alarms(outcomes)
    return figures


def column_figures(
    cases: Sequence[Case], population: Population, held_out: HeldOut, splits: Sequence[Split]
) -> dict[str, Any]:
    """What XRT's latest column adds, on the Swift table's bursts that have one."""
    groups, columns = Groups(cases, population.z), population.columns.latest
    excess, error = np.full((2, len(population.z)), np.nan)
    excess[columns.burst], error[columns.burst] = columns.excess, columns.error
    rows = (groups.view == SWIFT_TABLE) & ~np.isnan(excess[groups.burst])
    figures = {}
    for name, before in (("BAT", held_out.gamma_rays), ("BAT and UVOT", held_out.final)):
        after = before.copy()
        for fold in splits:
            bursts = groups.burst[own := rows & ~fold.training[groups.burst]]
            after[own] = weigh_columns(before[own], excess[bursts], error[bursts], fold.absorption)
        without, added = (groups.outcomes(m, held_out.prior, rows) for m in (before, after))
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
    """The first day's figures, and then each breakdown."""
    groups = Groups(cases, population.z)
    final, prior, samples = held_out.final, held_out.prior, groups.samples
    day, is_fitted = samples[DAY_SAMPLE], np.isin(groups.view, FITTED_VIEWS)
    headline = {name: samples[name] for name in (DAY_SAMPLE, HOUR_SAMPLE, SWIFT_SAMPLE)}
    is_dark = (groups.view == SWIFT_TABLE) & (groups.kind == KINDS[0])
    breakdowns = {
        "samples": samples,
        "kinds": {kind: is_fitted & (groups.kind == kind) for kind in KINDS},
        "delays": {view: groups.seen(view) for view in WINDOWS if view != FIRST_DAY},
        "above_z_4": {name: rows & (groups.z > HIGH_Z) for name, rows in headline.items()},
    }
    return {
        **summarise(*groups.outcomes(final, prior, day)),
        **{name: groups.figures(final, prior, parts) for name, parts in breakdowns.items()},
        "photometry_alone": groups.figures(held_out.alone, prior, samples),
        "gamma_rays_alone": groups.figures(held_out.gamma_rays, prior, samples),
        "alarms": {k: _alarms(groups.outcomes(final, prior, v)[0]) for k, v in headline.items()},
        "complete_samples": {
            name: _complete(groups, held_out, population, z) for name, z in complete.items()
        },
        "dark_bursts": {
            "n": int(is_dark.sum()),
            "mean_p_z_gt_4": round(float(Gridded(final[is_dark]).sf(HIGH_Z).mean()), 4),
        },
    }
