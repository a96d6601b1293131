"""`grbz-infer plan`."""

import json
from argparse import Namespace
from contextlib import ExitStack
from math import isnan
from pathlib import Path

from grbz_infer.alerts.planner import plan_for
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.cli.burst import typed_fields
from grbz_infer.cli.encoding import printable
from grbz_infer.cli.inputs import chosen_columns, photometry_options, print_notes
from grbz_infer.estimator import Estimator


def run(options: Namespace) -> None:
    """Say what each filter should show of one burst, and which to take."""
    typed, estimator = typed_fields(options), Estimator(options.model, seed=options.seed)
    is_described = typed.values or options.mag or options.photometry
    with ExitStack() as stack:
        evidence = options.files or None
        if options.state or not (evidence or is_described):
            from grbz_infer.cli.tonight import source_given

            if isinstance(source := source_given(options), Path):
                evidence = stack.enter_context(Tracker.reading(source, estimator))
        plan = plan_for(
            evidence,
            typed,
            [*options.photometry, options.mag],
            options.filters,
            options.depth,
            options.at,
            chosen_columns(options),
            photometry_options(options),
            estimator,
        )
    print_notes(plan.notes)
    if options.json:
        print(json.dumps(plan.to_dict()))
        return
    moment = f"{plan.hours_since:.3g} h after the trigger"
    moment = "just after these points" if isnan(plan.hours_since) else moment
    heading = f"{plan.name}, {moment}" if plan.name else moment[0].upper() + moment[1:]
    print(*map(printable, [heading, "", *repr(plan).split("\n")]), sep="\n")
