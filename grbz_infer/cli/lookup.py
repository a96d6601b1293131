"""`grbz-infer lookup`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from textwrap import fill

from grbz_infer.analysis.lookup import Entry, lookup
from grbz_infer.bursts import register
from grbz_infer.errors import InputError
from grbz_infer.outputs.wording import DARK_NOTE, MANY_PEAKS_NOTE, describe_figures, describe_place
from grbz_infer.times import moment_of

_LABEL, _WIDTH = 14, 100
_PREFIXES = frozenset({"GRB", "XRF", "EP", "SWIFT", "FERMI"})
_BLIND = (
    "Use z_measured. p(z) is what the gamma rays and the afterglow say alone, without that "
    "redshift, any limit on it, or the host."
)
_HELD_OUT = "The models were trained on this burst, so its p(z) is from a refit that left it out."


def run(options: Namespace) -> None:
    """Show or write the named bursts, or all."""
    names = _joined(options.names)
    if bool(names) == options.all:
        raise InputError("give a burst's name, as in grbz-infer lookup 090423, or else --all")
    entries = [lookup(name) for name in names]
    writes = options.output or options.pdf
    if writes or options.plot or options.all:
        _write(names, options)
    if options.json:
        for entry in entries or lookup():
            print(json.dumps(entry.to_dict()))
    elif entries and not writes:
        print("\n\n".join(map(describe, entries)))


def _joined(words: Sequence[str]) -> list[str]:
    """`GRB 090423` without quotes is one name, and `090423,090429B` is two."""
    names: list[str] = []
    for word in words:
        if names and names[-1].upper() in _PREFIXES:
            names[-1] += f" {word}"
        else:
            names += filter(str.strip, word.split(",")) if "," in word else [word]
    return names


def _write(names: Sequence[str], options: Namespace) -> None:
    from grbz_infer.cli.score import check_outputs, write_files
    from grbz_infer.outputs.text import write_csv

    check_outputs(options)
    found = lookup(names or None)
    if options.plot:
        from grbz_infer.outputs.plots.anything import plot_results
        from grbz_infer.outputs.plots.canvas import save

        save(plot_results(found), options.plot, options.overwrite)
    columns, metadata = found.columns(), found.metadata()
    write_files(found, columns, metadata, options)
    written = [str(path) for path in (options.output, options.pdf, options.plot) if path]
    if options.json or (names and not (options.output or options.pdf)):
        return
    if not (written or sys.stdout.isatty()):
        write_csv(sys.stdout.buffer, columns, metadata, lambda rows: None)
    elif sys.stdout.isatty():
        print(
            f"{len(found):,} bursts to {register.last_day()}: {int(found.ok.sum()):,} with a p(z), "
            f"and {int((found.z_measured > 0).sum()):,} with a spectroscopic redshift."
        )
        print(f"Wrote {', '.join(written)}" if written else "Add -o bursts.fits, or pipe for CSV.")


def _rows(entry: Entry) -> Iterator[tuple[str, str]]:
    figures = describe_figures(entry)
    yield "name", figures.pop("name")
    yield "also", ", ".join(name.replace(" ", "\xa0") for name in entry.names[1:])
    if entry.trigger_time > 0:
        yield "trigger", f"{moment_of(entry.trigger_time):%Y-%m-%d %H:%M:%S} UTC"
    yield "position", describe_place(entry.ra, entry.dec, entry.position_err)
    yield "class", entry.burst_class
    source = f", from {entry.z_source}"
    if measured := figures.pop("z_measured", ""):
        yield "z_measured", measured + source
    if figures.pop("z_reported", ""):
        reported = f"{entry.z_reported:g} ({entry.z_reported_kind})"
        yield "z_reported", f"{reported}{source * (not measured)}; not used in p(z)"
    if entry.status != "ok":
        del figures["model"]
    yield from figures.items()
    yield "circulars", ", ".join(map(str, entry.circulars))


def describe(entry: Entry) -> str:
    """One burst as text, with what its p(z) rests on and how far to trust it."""
    lines = [
        fill(text, _WIDTH, initial_indent=label.ljust(_LABEL), subsequent_indent=" " * _LABEL)
        for label, text in _rows(entry)
        if text
    ]
    is_ok = entry.status == "ok"
    notes = (
        _BLIND * (is_ok and entry.z_measured > 0),
        _HELD_OUT * (is_ok and entry.held_out),
        MANY_PEAKS_NOTE * (len(entry.peaks) > 1),
        entry.trust,
        DARK_NOTE * ("dark" in entry.flags),
        f"The table's data end on {register.last_day()}.",
    )
    return "\n".join([*lines, *filter(None, notes)]).replace("\xa0", " ")
