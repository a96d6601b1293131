"""`grbz-infer population`."""

import json
from argparse import Namespace
from textwrap import fill

from grbz_infer.analysis.population import Z_EDGES, Population, checked_edges, population
from grbz_infer.cli.frames import rest_frame
from grbz_infer.cli.inputs import check_plot, score_bursts, survey
from grbz_infer.errors import InputError
from grbz_infer.outputs.atomic import atomic_write, check_target
from grbz_infer.outputs.population import Section, population_notes, population_sections
from grbz_infer.outputs.tables import writer_for

_WIDTH = 88


def run(options: Namespace) -> None:
    """Study the catalogue, and print the findings."""
    check_plot(options)
    if options.output:
        writer_for(options.output)
        check_target(options.output, options.overwrite, options.files)
    frame, z_edges = rest_frame(options), checked_edges(_z_edges(options.z_edges))
    results = score_bursts(options)[1]
    found = population(
        results, z_edges=z_edges, cosmology=frame.cosmology, band=frame.band, **survey(options)
    )
    if options.output:
        metadata = results.metadata() | found.metadata()
        with atomic_write(options.output, options.overwrite) as file:
            writer_for(options.output)(file, found.columns(), metadata, lambda rows: None)
    if options.plot:
        from grbz_infer.outputs.plots.canvas import save
        from grbz_infer.outputs.plots.population import plot_population

        save(plot_population(found), options.plot, options.overwrite)
    if options.json:
        print(json.dumps(found.to_dict() | results.metadata(), indent=2))
    else:
        print(_describe(found))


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
