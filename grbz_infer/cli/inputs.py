"""What every command on catalogue files starts with."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from grbz_infer.bursts.measurements import Measurements
from grbz_infer.cli.encoding import printable
from grbz_infer.cli.progress import progress_bar
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.outputs.atomic import check_target
from grbz_infer.readers.catalog import Catalog, Opened, read_catalog
from grbz_infer.readers.photometry.options import PhotometryOptions
from grbz_infer.results import Results


def chosen_columns(options: Namespace) -> dict[str, list[str]]:
    """What `--column` says."""
    columns: dict[str, list[str]] = {}
    for field, text in dict.fromkeys(options.column):
        columns.setdefault(field, []).append(text)
    if any(len(texts) > 1 for field, texts in columns.items() if field != "ignore"):
        raise InputError("--column names two columns for one field")
    return columns


def photometry_options(options: Namespace) -> PhotometryOptions:
    """What `--filter`, `--system` and `--trigger-time` say."""
    if len(filters := dict(options.filter)) < len(set(options.filter)):
        raise InputError("--filter gives one name two meanings")
    return PhotometryOptions(filters, options.system, options.trigger_time)


def print_notes(notes: Sequence[str]) -> None:
    """Say on standard error what was left out or assumed."""
    for note in notes:
        print(f"grbz-infer: note: {printable(note)}", file=sys.stderr)


def read_files(
    options: Namespace, merge: bool, keep_columns: bool = False, opened: Opened | None = None
) -> Catalog:
    """The files' measurements, whose notes are printed."""
    must_score = (options.command, getattr(options, "redshifts", "")) != ("correlate", "measured")
    catalog = read_catalog(
        opened or options.files,
        chosen_columns(options),
        keep_columns=keep_columns,
        merge=merge,
        must_score=must_score,
        options=photometry_options(options),
        burst=getattr(options, "name", None) or "",
    )
    print_notes(catalog.notes)
    return catalog


def estimator_for(options: Namespace) -> Estimator:
    """The estimator that the options ask for."""
    return Estimator(options.model, seed=options.seed, threads=options.threads)


def score_rows(estimator: Estimator, rows: Measurements, merge: bool) -> Results:
    """Score, with a progress bar."""
    with progress_bar("Scoring", len(rows)) as advance:
        return estimator.predict_measurements(rows, merge=merge, progress=advance)


def score_bursts(options: Namespace, opened: Opened | None = None) -> tuple[Catalog, Results]:
    """Read the files, and score each burst once, as every analysis counts it."""
    estimator, catalog = estimator_for(options), read_files(options, merge=True, opened=opened)
    return catalog, score_rows(estimator, catalog.measurements, merge=True)


def survey(options: Namespace) -> dict[str, float | None]:
    """The arguments of `population` that describe the survey."""
    return {name: getattr(options, name) for name in ("flux_limit", "evolution", "exposure")}


def check_plot(options: Namespace) -> None:
    """Refuse a `--plot` that cannot be made, before any work is done."""
    if options.plot:
        from grbz_infer.outputs.plots.canvas import plot_format

        plot_format(options.plot)
        check_target(options.plot, options.overwrite, options.files)
