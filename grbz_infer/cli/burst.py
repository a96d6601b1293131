"""`grbz-infer burst`."""

import json
from argparse import Namespace
from collections.abc import Sequence
from shlex import quote

from grbz_infer.analysis.samples import adopted_redshifts, is_photometric
from grbz_infer.analysis.track_record import trust_in
from grbz_infer.bursts.columns import Column
from grbz_infer.bursts.fields import FIELDS
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.cli.encoding import printable
from grbz_infer.cli.frames import frame_if_energetics
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.outputs.wording import (
    DARK_NOTE,
    MANY_PEAKS_NOTE,
    describe_energetics,
    describe_figures,
)
from grbz_infer.readers.fields import read_fields
from grbz_infer.results import Results, json_number

_FIT = "an alpha and Epeak from a fit that is not poor"
_NEEDS = {"ep_rest": _FIT, "e_iso": f"a fluence, and {_FIT}", "l_iso": f"a peak flux, and {_FIT}"}


def run(options: Namespace) -> None:
    """Score the burst that the options describe."""
    if all(getattr(options, name) in (None, []) for name in (*FIELDS, "mag", "photometry")):
        past = f"; for a past burst, run grbz-infer lookup {quote(options.name or 'NAME')}"
        raise InputError(f"give at least --t90 and a brightness such as --fluence, or --mag{past}")
    measurement, frame = typed_fields(options), frame_if_energetics(options)
    measurement, notes = with_photometry(measurement, options)
    estimator = Estimator(options.model, seed=options.seed)
    results = estimator.predict_measurements(Measurements.of([measurement]))
    if options.plot:
        plot(estimator, results, options)
    columns = []
    if frame:
        from grbz_infer.analysis.energetics import energetics_columns

        columns = energetics_columns(results, frame)
    if not options.json:
        print(describe(estimator, results, 0, options.explain, columns, notes))
        return
    record = results[0].to_dict()
    if frame:
        record |= {c.name: json_number(c.array()[0]) for c in columns if c.name not in record}
        record |= {"flags": _flags(columns, 0), **frame.metadata()}
    if options.explain:
        from grbz_infer.analysis.explanation import explain

        record["explanation"] = [*explain(estimator, results, 0), *_on_reading(notes)]
    print(json.dumps(record))


def with_photometry(burst: Measurement, options: Namespace) -> tuple[Measurement, list[str]]:
    """The burst with the points of `--mag` and `--photometry`. Their notes are printed too."""
    if not (options.mag or options.photometry):
        return burst, []
    from grbz_infer.cli.inputs import chosen_columns, photometry_options, print_notes
    from grbz_infer.readers.catalog import add_photometry

    burst, notes = add_photometry(
        burst,
        *options.photometry,
        options.mag,
        columns=chosen_columns(options),
        options=photometry_options(options),
    )
    print_notes(notes)
    return burst, notes


def _on_reading(notes: Sequence[str]) -> list[str]:
    return ["Left out or assumed in reading:"] * bool(notes) + [f"  {note}" for note in notes]


def typed_fields(options: Namespace) -> Measurement:
    """The name and the burst fields among the options."""
    typed = {name: text for name in FIELDS if (text := getattr(options, name)) is not None}
    fields = {name: _number(text) for name, text in typed.items()}
    for name, value in fields.items():
        alone = read_fields(options.name, {name: value})
        if alone.fault or (name == "redshift" and isinstance(value, str) and not alone.values):
            unit = f" in {FIELDS[name].unit}" if FIELDS[name].unit else ""
            wanted = "an MJD or an ISO time" if name == "trigger_time" else f"a number{unit}"
            raise InputError(f"--{name.replace('_', '-')} takes {wanted}, not {value!r}")
    return read_fields(options.name, fields)


def _number(text: str) -> float | str:
    """A plain number needs none of the readers of cells, which are slower to load."""
    try:
        return float(text)
    except ValueError:
        return text


def plot(estimator: Estimator, results: Results, options: Namespace) -> None:
    """Draw the first result to the file that `--plot` names."""
    from grbz_infer.analysis.explanation import explain_photometry
    from grbz_infer.outputs.plots.canvas import save
    from grbz_infer.outputs.plots.redshifts import plot_burst, steps_of

    if (result := results[0]).status != "ok":
        raise InputError(f"there is no p(z) to plot: {result.reason}")
    photometry = explain_photometry(estimator, results, 0)
    figure = plot_burst(
        result, steps_of(results, 0), photometry[1].explain() if photometry else None
    )
    save(figure, options.plot, options.overwrite)


def _flags(columns: Sequence[Column], row: int) -> list[str]:
    """The energetics add to a result's own."""
    text = next(column for column in columns if column.name == "flags").array()[row]
    return [flag for flag in str(text).split(",") if flag]


def describe(
    estimator: Estimator,
    results: Results,
    row: int,
    explains: bool,
    columns: Sequence[Column] = (),
    notes: Sequence[str] = (),
) -> str:
    """One burst's result as text, with any energetics in `columns`, and how far to trust it."""
    result = results[row]
    lines = [f"{label:<14}{text}" for label, text in describe_figures(result).items() if text]
    has_redshift = result.status == "ok" or adopted_redshifts(results)[row] > 0
    at = ", at z_reported" * bool(is_photometric(results)[row])
    for (name, unit), text in describe_energetics(columns, row).items():
        lacking = f"needs {_NEEDS[name] if has_redshift else 'a redshift'}"
        lines.append(f"{name:<14}" + (f"{text} [{unit}], 68%{at}" if text else lacking))
    if len(result.peaks) > 1:
        lines.append(MANY_PEAKS_NOTE)
    lines += trust_in(results, row)
    if "dark" in result.flags:
        lines.append(DARK_NOTE)
    if explains:
        from grbz_infer.analysis.explanation import explain

        lines += ["", *explain(estimator, results, row), *_on_reading(notes)]
    return "\n".join(map(printable, lines))
