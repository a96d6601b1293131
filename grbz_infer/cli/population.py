"""`grbz-infer population`."""

import json
from argparse import Namespace
from textwrap import fill

import numpy as np

from grbz_infer.analysis.population import Z_EDGES, Population, checked_edges, population
from grbz_infer.cli.frames import rest_frame
from grbz_infer.cli.inputs import check_plot, chosen_columns, print_notes, score_bursts, survey
from grbz_infer.errors import InputError
from grbz_infer.inference.terms import CLUES
from grbz_infer.outputs.atomic import atomic_write, check_target
from grbz_infer.outputs.population import Section, population_notes, population_sections
from grbz_infer.outputs.tables import writer_for
from grbz_infer.readers.catalog import open_catalog
from grbz_infer.readers.result_files import Stored, holds_results, read_results
from grbz_infer.results import Results
from grbz_infer.version import __version__

_WIDTH = 88


def run(options: Namespace) -> None:
    """Study the catalogue, and print the findings."""
    check_plot(options)
    if options.output:
        writer_for(options.output)
        check_target(options.output, options.overwrite, options.files)
    frame, z_edges = rest_frame(options), checked_edges(_z_edges(options.z_edges))
    results = _results(options)
    found = population(
        results, z_edges=z_edges, cosmology=frame.cosmology, band=frame.band,
        model=options.model, seed=options.seed, **survey(options),
    )  # fmt: skip
    provenance = {"creator": "grbz-infer", "version": __version__, "seed": options.seed}
    provenance = results.metadata() if isinstance(results, Results) else provenance
    if options.output:
        metadata = provenance | found.metadata()
        with atomic_write(options.output, options.overwrite) as file:
            writer_for(options.output)(file, found.columns(), metadata, lambda rows: None)
    if options.plot:
        from grbz_infer.outputs.plots.canvas import save
        from grbz_infer.outputs.plots.population import plot_population

        save(plot_population(found), options.plot, options.overwrite)
    if options.json:
        print(json.dumps(found.to_dict() | provenance, indent=2))
    else:
        print(_describe(found))


def _results(options: Namespace) -> Results | Stored:
    """Result files as they stand, unless they kept all the columns that they were scored from."""
    opened = open_catalog(options.files, chosen_columns(options))
    if not any(holding := list(map(holds_results, opened.files))):
        return score_bursts(options, opened)[1]
    try:
        results = score_bursts(options, opened)[1]
    except InputError:
        return read_results(opened.files)
    if all(holding):
        stored = read_results(opened.files)
        evidence = set(",".join(np.unique(stored.evidence)).split(","))
        clues = (clue.name for clue in CLUES if clue.name in evidence)
        if not all(results.has_evidence(name).any() for name in clues):
            return stored
    print_notes(["the result columns were not used: the bursts were scored again from the others"])
    return results


def _z_edges(text: str | None) -> list[float]:
    try:
        return list(Z_EDGES if text is None else map(float, text.split(",")))
    except ValueError:
        raise InputError(f"--z-edges takes numbers such as 0,1,2,4,10, not {text!r}") from None


def _table(section: Section) -> str:
    rows = [section.headers, *section.rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = (
        label.ljust(first) + "".join(c.rjust(w + 3) for c, w in zip(cells, widths, strict=True))
        for label, *cells in rows
    )
    return "\n".join([fill(section.caption, _WIDTH), *lines])


def _describe(found: Population) -> str:
    frame = "Cosmology: {cosmo}. Band: {eband}.".format(**found.frame.metadata())
    notes = population_notes(found) + ([frame] if found.imputed.luminosities else [])
    parts = [*map(_table, population_sections(found)), fill(" ".join(notes), _WIDTH)]
    return "\n\n".join(filter(None, [*parts, fill(found.verdict, _WIDTH)]))
