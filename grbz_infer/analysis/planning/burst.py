"""The plan for one burst: which p(z) it starts from, and for which moment it is."""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan, nan

import numpy as np

from grbz_infer.analysis.planning.exposures import Exposure, ObservingPlan, Target, weigh_exposures
from grbz_infer.analysis.planning.request import When
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.photometry import LATEST, OWN, Photometry, seconds_since
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.inference.afterglow.points import is_usable
from grbz_infer.times import DAY, HOUR, mjd_now

_FARTHEST = 30 * DAY
_PLANNED = ("ok", "missing_input", "skipped")


def plan_burst(
    estimator: Estimator, burst: Measurements, exposures: Sequence[Exposure], when: When
) -> ObservingPlan:
    """For the one row of `burst`."""
    points, values, notes = burst.points()[0] or Photometry(), burst.given(0), list[str]()
    seconds = _moment(points, values.get("trigger_time", nan), when, notes)
    if not isnan(seconds):
        points = _as_at(points, seconds, when, notes)
    results = estimator.predict_measurements(burst.with_photometry([points or None]))
    result = results[0]
    if result.status not in _PLANNED:
        raise InputError(f"there is no plan for this burst: {result.reason}")
    p_z = result.distribution if result.status == "ok" else estimator.prior
    target = Target.of(p_z, result.z_measured, points, values)
    if result.status != "ok" and isnan(result.z_measured):
        notes.append("nothing known of this burst bears on z, so p(z) is that of all long bursts")
    if not (is_usable(target.points) & ~target.points.is_limit).any():
        notes.append(
            "no afterglow has been seen; the magnitudes are those of the afterglows of bursts with "
            "redshifts, and the others tend to be fainter"
        )
    if "conflict" in result.flags:
        notes.append("the evidence conflicts, so doubt the forecast; burst --explain says how")
    if seconds > LATEST:
        notes.append(
            f"after {LATEST / DAY:g} days a jet break, a supernova or the host may show, and a "
            "point is not used in p(z)"
        )
    plan = weigh_exposures(estimator.afterglow, target, exposures, seconds, estimator.seed)
    return replace(plan, name=result.name, notes=tuple(notes))


def _moment(points: Photometry, trigger: float, when: When, notes: list[str]) -> float:
    """Seconds since the trigger; NaN for just after points that have no times."""
    is_untimed = bool(points) and np.isnan(points.time).all()
    if when.is_given:
        seconds = seconds_since(when.mjd, trigger) if isnan(when.seconds) else when.seconds
        if isnan(seconds) and not is_untimed:
            raise InputError(
                "--at gives a date, but the trigger's time is not known; add --trigger-time, or "
                "give the time since the trigger, as in --at 2h"
            )
        if seconds <= 0 or seconds > _FARTHEST:
            side = "after" if seconds > 0 else "before"
            raise InputError(
                f"--at is {abs(seconds) / DAY:,.2f} days {side} the trigger; a plan is for the "
                f"{_FARTHEST / DAY:g} days after it"
            )
        if not isnan(seconds):
            return float(seconds)
    elif 0 < (age := seconds_since(mjd_now(), trigger)) <= _FARTHEST:
        return float(age)
    if is_untimed:
        notes.append("the points have no times, so the plan is for just after them")
        return nan
    why = "the trigger's time is not known"
    if not isnan(trigger):
        why = f"the burst is not of the last {_FARTHEST / DAY:g} days"
    times = points.time[is_usable(points) & ~np.isnan(points.time)]
    what = "the time of the last point" if len(times) else "an hour after the trigger"
    notes.append(f"{why}, so the plan is for {what}; choose another with --at")
    return float(times.max()) if len(times) else HOUR


def _as_at(points: Photometry, seconds: float, when: When, notes: list[str]) -> Photometry:
    """The observer's own points without times are fresh, and later ones are still to come."""
    if (is_fresh := np.isnan(points.time) & (points.source == OWN)).any():
        notes.append("your points without times are taken to be from the moment of the plan")
        points = points.replace(time=np.where(is_fresh, min(seconds, LATEST), points.time))
    if when.is_given and (is_later := points.time > seconds + 1).any():
        notes.append(f"points from after --at are hidden: {is_later.sum():,}")
        points = points.take(~is_later)
    return points
