"""How one burst's p(z) changed, message by message."""

from typing import NamedTuple

import numpy as np

from grbz_infer.alerts.tracker import Tracked
from grbz_infer.bursts.collation import collate, measures_something, rows_of_burst
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.reports import Report
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.physics.elementwise import given


class Step(NamedTuple):
    """One message, and its burst's result once that had been read."""

    report: Report
    values: dict[str, float]
    """The message's own."""
    hours: float
    """From the trigger to the message; NaN if either time is not known."""
    result: Tracked
    reported_redshift: float
    """The messages' so far. The result's `z_measured` may be from a list made years later."""


def follow_burst(estimator: Estimator, rows: Measurements, name: str) -> list[Step]:
    """A step for each message that told something of the burst, oldest first."""
    if rows.reports is None or not all(rows.reports.tolist()):
        raise InputError("a timeline is made from circulars or other alerts, not from a table")
    reports, whole = rows.reports.tolist(), collate(rows)
    is_own = rows_of_burst(whole, name)
    # Another burst's correction of its name may take a circular from this one.
    order = [row for row in whole.order.tolist() if is_own[row] or reports[row].wrong_name]
    trigger = np.fmin.reduce(whole.rows.column("trigger_time")[is_own])
    steps: list[Step] = []
    for count, row in enumerate(order, 1):
        report = reports[row]
        values = {k: float(v[row]) for k, v in rows.values.items() if given(v[row])}
        tells = report.corrects or measures_something(values, report)
        if not is_own[order[:count]].any() or not (tells or report.aliases):
            continue
        so_far = np.array(order[:count])
        results = estimator.predict_measurements(rows.take(so_far), merge=True)
        assert results.origin.burst_of is not None
        burst = int(results.origin.burst_of[is_own[so_far]][-1])
        result = Tracked.of_burst(results, burst)
        is_new = not steps or _outline(result) != _outline(steps[-1].result)
        if is_new or (is_own[row] and report.corrects):
            redshift = float(results.measurements.column("redshift")[burst])
            hours = 24 * ((report.sent or np.nan) - trigger)
            steps.append(Step(report, values, hours, result, redshift))
    return steps


def _outline(result: Tracked) -> tuple[object, ...]:
    return result.circulars, result.to_dict()
