"""The summary of a scored catalogue, for a terminal."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rich import box
from rich.table import Table

from grbz_infer.analysis.track_record import ADVICE, HEADERS, TrackRecord, track_records
from grbz_infer.bursts.columns import Column
from grbz_infer.cli.display import console
from grbz_infer.cli.encoding import printable
from grbz_infer.outputs.wording import (
    counted,
    describe_columns,
    describe_dark,
    describe_energetics,
    describe_joined,
    describe_reported,
)
from grbz_infer.preview import peak_cells, redshift_cell
from grbz_infer.results import Results

_ROWS_SHOWN = 12


def show_summary(
    results: Results,
    columns: Sequence[Column],
    used: Mapping[str, list[str]],
    written: Sequence[Path],
) -> None:
    """The first rows, the counts, the columns that were read and how far to trust the estimates."""
    out = console()
    out.print(_first_rows(results))
    if len(results) and describe_energetics(columns, 0):
        out.print(_first_energetics(results, columns))
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="bold", no_wrap=True)
    facts.add_column(overflow="fold")
    facts.add_row("Bursts", f"{len(results):,}: {counted(results.status_counts())}")
    if results.joined:
        facts.add_row("Merged", describe_joined(results.joined))
    if flags := counted(results.flag_counts()):
        facts.add_row("Flags", flags)
    if reported := describe_reported(results):
        facts.add_row("Reported", reported)
    if used:
        facts.add_row("Columns", printable(describe_columns(used)))
    if len(groups := track_records(results)) == 1:
        facts.add_row("Trust", printable(groups[0].sentence()))
    elif groups:
        facts.add_row("Trust", f"{ADVICE} Held-out bursts like these scored:")
        facts.add_row("", _record_table(groups))
    if dark := describe_dark(results):
        facts.add_row("Dark", dark)
    if written:
        facts.add_row("Wrote", printable(", ".join(map(str, written))))
    elif len(results) > _ROWS_SHOWN:
        facts.add_row("All rows", "Add -o z.fits, or pipe the output for CSV.")
    out.print(facts)


def _record_table(groups: Sequence[TrackRecord]) -> Table:
    table = Table(box=None, pad_edge=False)
    for header in HEADERS:
        table.add_column(header, justify="left" if header.startswith("Model") else "right")
    for group in groups:
        table.add_row(*map(printable, group.cells()))
    return table


def _first_rows(results: Results) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("name", overflow="fold", max_width=20)
    for header in ("z_est", "68%", "90%", "P(z>4)", "z_meas"):
        table.add_column(header, justify="right", no_wrap=True)
    table.add_column("notes", overflow="fold")
    for row in range(min(len(results), _ROWS_SHOWN)):
        one = results[row]
        measured = redshift_cell(one, 4)
        if one.status == "ok":
            peaks = ("\n".join(column) for column in peak_cells(one, digits=1))
            estimates = (*peaks, f"{one.z_lo90:.1f}-{one.z_hi90:.1f}", f"{one.p_z_gt_4:.0%}")
            table.add_row(printable(one.name), *estimates, measured, " ".join(one.flags))
        else:
            note = one.status if one.status in ("short", "merger") else printable(one.reason)
            note = " ".join([note, *one.flags])
            table.add_row(printable(one.name), "", "", "", "", measured, note, style="dim")
    return table


def _first_energetics(results: Results, columns: Sequence[Column]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("name", overflow="fold", max_width=20)
    for name, unit in describe_energetics(columns, 0):
        table.add_column(f"{name}, 68%\n({unit})", justify="right", overflow="fold")
    for row, name in enumerate(results.name[:_ROWS_SHOWN].tolist()):
        table.add_row(printable(name), *describe_energetics(columns, row).values())
    return table
