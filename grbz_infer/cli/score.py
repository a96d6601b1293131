"""`grbz-infer FILE`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from grbz_infer.arrays import Mask
from grbz_infer.bursts.columns import Column
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.cli.frames import frame_if_energetics
from grbz_infer.cli.inputs import check_plot, estimator_for, read_files, score_rows
from grbz_infer.cli.progress import progress_bar
from grbz_infer.errors import InputError, OutputError
from grbz_infer.estimator import Estimator
from grbz_infer.outputs.atomic import atomic_write, check_target
from grbz_infer.outputs.tables import writer_for
from grbz_infer.outputs.text import write_csv
from grbz_infer.results import Results


def run(options: Namespace) -> None:
    """Score the files, and write or show the results."""
    check_outputs(options)
    frame = frame_if_energetics(options)
    estimator = estimator_for(options)
    catalog = read_files(options, options.merge, options.keep_columns)
    if options.merge:
        catalog.require_times()
    results, rows = _score(estimator, catalog.measurements, options)
    if (options.plot and len(results) > 1) or (
        options.explain and not options.name and len(results) > 1
    ):
        remedy = "--merge" if options.name else "--name"
        raise InputError(
            f"--plot and --explain are for one burst, not {len(results):,} rows; add {remedy}"
        )
    if options.plot:
        from grbz_infer.cli.burst import plot

        plot(estimator, results, options)
    columns, metadata = results.columns(), results.metadata()
    if frame:
        from grbz_infer.analysis.energetics import energetics_columns, has_redshift

        with progress_bar("Energetics", int(has_redshift(results).sum())) as advance:
            columns = energetics_columns(results, frame, options.threads, advance)
        metadata |= frame.metadata()
    if options.keep_columns:
        from grbz_infer.outputs.kept import for_bursts, kept_columns

        kept = kept_columns(catalog.tables, (column.name for column in columns))
        kept = [column._replace(data=column.data[rows]) for column in kept]
        burst_of = results.origin.burst_of
        columns += kept if burst_of is None else [for_bursts(column, burst_of) for column in kept]

    write_files(results, columns, metadata, options)

    if options.explain:
        from grbz_infer.cli.burst import describe

        print(
            "\n\n".join(
                describe(estimator, results, row, True, columns, catalog.notes)
                for row in range(len(results))
            )
        )
    elif sys.stdout.isatty():
        from grbz_infer.cli.summary import show_summary

        written = [path for path in (options.output, options.pdf, options.plot) if path]
        show_summary(results, columns, catalog.used, written)
    elif not options.output:
        with progress_bar("Writing", len(results)) as advance:
            write_csv(sys.stdout.buffer, columns, metadata, advance)


def write_files(
    results: Results, columns: Sequence[Column], metadata: dict[str, Any], options: Namespace
) -> None:
    """Those of `-o` and `--pdf`, which appear together, once both are whole."""
    with ExitStack() as files:
        if options.pdf:
            from grbz_infer.outputs.qp import write_qp

            file = files.enter_context(atomic_write(options.pdf, options.overwrite))
            with progress_bar("Writing p(z)", int(results.ok.sum())) as advance:
                write_qp(file, results, advance)
            file.flush()
        if options.output:
            file = files.enter_context(atomic_write(options.output, options.overwrite))
            with progress_bar("Writing", len(results)) as advance:
                writer_for(options.output)(file, columns, metadata, advance)


def _score(
    estimator: Estimator, rows: Measurements, options: Namespace
) -> tuple[Results, Mask | slice]:
    """The results, and the rows that went into them."""
    if not options.name:
        return score_rows(estimator, rows, options.merge), slice(None)
    from grbz_infer.messages.collation import collate

    collated = collate(rows)
    own = collated.rows_of(options.name)
    if options.merge:
        return estimator.predict_collated(collated.take(own)), own
    return score_rows(estimator, rows.take(own), False), own


def check_outputs(options: Namespace) -> None:
    """Refuse an `-o`, `--pdf` or `--plot` that cannot be written, before any work is done."""
    check_plot(options)
    if options.output:
        check_target(options.output, options.overwrite, options.files)
        writer_for(options.output)
    if options.pdf:
        check_target(options.pdf, options.overwrite, options.files)
        if options.pdf.suffix.lower() not in (".fits", ".fit"):
            raise OutputError(f"--pdf writes a qp file, so {options.pdf} must end in .fits")
        if options.output and options.output.resolve() == options.pdf.resolve():
            raise OutputError("--output and --pdf name the same file")
