"""`grbz-infer timeline`."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from itertools import chain
from math import isnan

from grbz_infer.alerts.timeline import Step, follow_burst
from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BRIGHTNESS, HOST
from grbz_infer.cli.encoding import printable
from grbz_infer.cli.inputs import check_plot
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.messages.message import by_reason
from grbz_infer.outputs.wording import describe_peaks
from grbz_infer.readers.catalog import read_catalog
from grbz_infer.results import json_number
from grbz_infer.times import duration, moment_of

_WARNINGS = ("ambiguous_class", "dark", "conflict")
_HEADER = f"{'Circular':>8} {'After':>8} {'z':>5} {'90%':^11} {'P(z>4)':>6}  What it gave"


def run(options: Namespace) -> None:
    """Print a line for each circular that told something of the burst."""
    check_plot(options)
    estimator = Estimator(options.model, seed=options.seed)
    rows = read_catalog(options.files, merge=True, burst=options.name).measurements
    if not (steps := follow_burst(estimator, rows, options.name)):
        raise InputError(f"nothing could be read from the circulars on {options.name}")
    if options.plot:
        _plot(steps, options)
    if options.json:
        print(json.dumps([_record(step) for step in steps], indent=2))
    else:
        lines = [
            _title(steps[-1]),
            "",
            _HEADER,
            *chain(*map(_lines, steps)),
            "",
            *_notes(steps[-1]),
        ]
        sys.stdout.writelines(f"{printable(line)}\n" for line in lines)


def _record(step: Step) -> dict[str, object]:
    own = {"circular_id": step.message.circular_id, "hours": json_number(step.hours)}
    return (
        step.result.to_record() | own | {"unread": [each._asdict() for each in step.result.unread]}
    )


def _plot(steps: Sequence[Step], options: Namespace) -> None:
    from grbz_infer.outputs.plots.canvas import save
    from grbz_infer.outputs.plots.timeline import Moment, plot_timeline

    moments = [
        Moment(step.message.circular_id, step.hours, step.result, step.reported_redshift)
        for step in steps
    ]
    if not any(step.result.status == "ok" for step in steps):
        raise InputError(f"{options.name} has no p(z) to plot: {steps[-1].result.reason}")
    save(plot_timeline(moments), options.plot, options.overwrite)


def _title(step: Step) -> str:
    result, parts = step.result, [step.result.name]
    if not isnan(result.trigger_time):
        parts.append(f"{moment_of(result.trigger_time):%Y-%m-%d %H:%M:%S} UTC")
    if not isnan(result.ra):
        parts.append(f"RA {result.ra:.3f}, Dec {result.dec:+.3f}")
    return ", ".join(parts)


def _lines(step: Step) -> list[str]:
    result, number = step.result, step.message.circular_id
    estimate = f"{result.status:^24}"
    if result.status == "ok":
        interval = f"{result.z_lo90:5.2f}-{result.z_hi90:<5.2f}"
        estimate = f"{result.z_peak:5.2f} {interval} {result.p_z_gt_4:6.0%}"
    flags = [flag for flag in result.flags if flag in _WARNINGS]
    flags += filter(None, [describe_peaks(result)])
    gave = "; ".join(_gifts(step)) + f" [{', '.join(flags)}]" * bool(flags)
    delay = "" if isnan(step.hours) else duration(step.hours)
    start = f"{'' if number is None else number:>8} {delay:>8} {estimate}  "
    return [
        start + gave,
        *(f"{'':{len(start)}}left out {line}" for line in by_reason(step.result.unread)),
    ]


def _gifts(step: Step) -> list[str]:
    """What a message gave, in a few words each."""
    message, values = step.message, step.message.values
    gamma_rays = {
        "first alert": marks.ANNOUNCED in values,
        f"T90 {values.get('t90', 0):.3g} s": "t90" in values,
        "spectrum": "alpha" in values or "epeak" in values,
        "brightness": not values.keys().isdisjoint(BRIGHTNESS),
    }
    place = {"time": "trigger_time" in values, "position": "ra" in values}
    measured = [text for text, holds in gamma_rays.items() if holds]
    measured = measured or [text for text, holds in place.items() if holds]
    gifts = [f"{message.instrument}: {', '.join(measured)}".removeprefix(": ")] * bool(measured)
    for words, is_limit in (("seen in", False), ("limit in", True)):
        points = (point for point in message.points if point.is_limit == is_limit)
        if filters := dict.fromkeys(str(point.passband).replace("uvot_", "") for point in points):
            gifts.append(f"{words} {' '.join(filters)}")
    if "nh_excess" in values:
        gifts.append("X-ray absorption" if values["nh_excess"] else "no X-ray absorption")
    for field, relation in (("redshift", "="), ("z_min", ">"), ("z_max", "<")):
        if field in values:
            gifts.append(f"z {relation} {values[field]:g}")
    if "z_reported" in values:
        kind = marks.REPORTED_KINDS[int(values.get(marks.Z_REPORTED_KIND, marks.TENTATIVE))]
        gifts.append(f"z = {values['z_reported']:g} ({kind})")
    if not values.keys().isdisjoint(HOST):
        is_seen = "host_mag" in values or "host_z" in values
        gifts.append("a galaxy" if is_seen else "no galaxy in a survey")
    if message.is_not_grb:
        gifts.append("says that it is no GRB")
    elif message.is_grb_after_all:
        gifts.append("says that it is a GRB after all")
    elif message.corrects:
        gifts.append(f"corrects {', '.join(map(str, message.cited)) or 'earlier reports'}")
    return gifts or ["nothing" if step.result.unread else "another name"]


def _notes(last: Step) -> list[str]:
    result = last.result
    notes = [f"The last p(z) rests on: {', '.join(result.evidence)}."]
    if result.status != "ok":
        notes = [f"There is no p(z): {result.reason}."]
    if not isnan(result.z_measured):
        notes.append(f"The measured redshift is {result.z_measured:g}. It never enters p(z).")
    if "in_training" in result.flags:
        notes.append("The models were trained on this burst, so it is no test of them.")
    return notes
