"""One self-contained HTML page on a scored catalogue."""

import base64
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any, TypeVar

import numpy as np

from grbz_infer.analysis.comparison import CAVEAT, Comparison, compare
from grbz_infer.analysis.emission import RestFrame
from grbz_infer.analysis.population import Population, check_survey, population
from grbz_infer.analysis.relations import RELATIONS, Correlation, correlate
from grbz_infer.analysis.samples import one_row_a_burst
from grbz_infer.analysis.track_record import ADVICE, HEADERS, TrackRecord, track_records
from grbz_infer.errors import InputError
from grbz_infer.outputs.methods import describe_methods
from grbz_infer.outputs.plots.canvas import render
from grbz_infer.outputs.plots.population import plot_population
from grbz_infer.outputs.plots.redshifts import plot_comparison
from grbz_infer.outputs.plots.relations import plot_correlation
from grbz_infer.outputs.population import population_notes, population_sections
from grbz_infer.outputs.wording import (
    counted,
    describe_dark,
    describe_joined,
    describe_peaks,
    describe_photometric,
)
from grbz_infer.preview import html_table
from grbz_infer.results import Results

T = TypeVar("T")

_CANDIDATES = 20
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>grbz-infer report</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white;
       max-width: 66rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ccc; }
table { border-collapse: collapse; display: block; overflow-x: auto; }
th, td { padding: .2rem 1.2rem .2rem 0; text-align: left; vertical-align: top; }
td { font-variant-numeric: tabular-nums; overflow-wrap: break-word; }
thead th { border-bottom: 1px solid #888; }
.pair { display: flex; flex-wrap: wrap; gap: 1.5rem; }
figure { margin: 0; flex: 1 1 22rem; max-width: 36rem; }
figure.wide { max-width: none; }
img { width: 100%; }
figcaption { font-size: .9rem; }
.advice { border-left: 4px solid #14508c; background: #eef3f9; padding: .6rem 1rem; }
</style>
<h1>Redshift estimates</h1>"""


def _paragraph(text: str, style: str = "") -> str:
    return f'<p class="{style}">{escape(text)}</p>'


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return html_table([headers, *rows])


def _facts(facts: Mapping[str, str]) -> str:
    rows = (
        f"<tr><th>{escape(key)}</th><td>{escape(text)}</td></tr>"
        for key, text in facts.items()
        if text
    )
    return "<table>\n" + "\n".join(rows) + "\n</table>"


def _figure(figure: Any, description: str, caption: str, style: str = "") -> str:
    png = io.BytesIO()
    render(figure, png, "png", dpi=150)
    source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return (
        f'<figure class="{style}"><img alt="{escape(description)}" src="{source}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


def _attempt(analysis: Callable[..., T], *arguments: Any, **settings: Any) -> T | InputError:
    """An analysis, or why these bursts do not support it."""
    try:
        return analysis(*arguments, **settings)
    except InputError as error:
        return error


def _comparison(comparison: Comparison | InputError) -> str:
    if isinstance(comparison, InputError):
        return _paragraph(f"Not shown: {comparison}.")
    return _figure(plot_comparison(comparison), "Histograms of redshift", CAVEAT)


def _population(found: Population | InputError) -> str:
    if isinstance(found, InputError):
        return _paragraph(f"Not shown: {found}.")
    notes = " ".join(population_notes(found))
    parts = [
        _paragraph(found.verdict, "advice"),
        _figure(
            plot_population(found),
            "Redshift distribution, luminosities and rate",
            notes,
            "wide" * bool(found.imputed.luminosities),
        ),
    ]
    for caption, headers, rows in population_sections(found):
        parts += [_paragraph(caption), _table(headers, rows)]
    return "\n".join(parts)


def _relation(fit: Correlation | InputError, redshifts: str) -> str:
    if isinstance(fit, InputError):
        return f"<figure>{_paragraph(f'No fit on {redshifts} redshifts: {fit}.')}</figure>"
    caption = (
        "On {redshifts} redshifts: m = {m:.2f} ± {m_err:.2f}, k = {k:.2f} ± {k_err:.2f} at "
        "{e0_kev:.0f} keV, scatter {sigma_ext:.2f} ± {sigma_ext_err:.2f} dex. "
    ).format(**fit.to_dict())
    caption += fit.verdict + describe_photometric(fit.photometric)
    caption += f" Left out: {counted(fit.left_out)}." if fit.left_out else ""
    return _figure(plot_correlation(fit), f"The {fit.relation.title()} relation", caption)


def _candidates(results: Results, groups: Sequence[TrackRecord]) -> str:
    unmeasured = np.flatnonzero(results.ok & np.isnan(results.z_measured))
    if not len(unmeasured):
        return _paragraph("No scored burst lacks a measured redshift.")
    rows = np.intersect1d(unmeasured, [row for each in groups if each.ranks for row in each.rows])
    if not len(rows):
        return _paragraph(
            "No ranking is given. Among held-out bursts with these inputs and this brightness, "
            "P(z > 4) found the distant ones no better than chance."
        )
    chances = results.p_z_gt_4[rows]
    best = [results[int(row)] for row in rows[np.argsort(-chances, kind="stable")[:_CANDIDATES]]]
    cells = [
        (one.name, f"{one.p_z_gt_4:.1%}", describe_peaks(one) or f"{one.z_est:.2f}",
         f"{one.z_lo90:.2f} to {one.z_hi90:.2f}", one.model, ", ".join(one.flags))
        for one in best
    ]  # fmt: skip
    note = (
        f"Of the {len(unmeasured):,} scored bursts without a measured redshift, {len(rows):,} are "
        "like held-out bursts among which P(z > 4) found the distant ones better than chance. Only "
        f"they are ranked. Their P(z > 4) averages {chances.mean():.1%}."
    )
    return _paragraph(note) + _table(
        ("Burst", "P(z > 4)", "z_est", "90% interval", "Model", "Flags"), cells
    )


def report_page(
    results: Results, frame: RestFrame, provenance: Mapping[str, str], **survey: float | None
) -> str:
    """The page. `provenance` says where the bursts came from, and `survey` is for `population`."""
    check_survey(**survey)
    results = one_row_a_burst(results)
    summary = {
        "Bursts": f"{len(results):,}: {counted(results.status_counts())}",
        "Merged": describe_joined(results.joined),
        "Flags": counted(results.flag_counts()),
        "Dark bursts": describe_dark(results),
    }
    metadata = results.metadata() | frame.metadata()
    recorded = {
        "Software": f"grbz-infer {metadata['version']}",
        **{f"Model {m['name']}": f"SHA-256 {m['graph_sha256']}" for m in results.manifests},
        "Seed": str(metadata["seed"]),
        "Cosmology": metadata["cosmo"],
        "Band of Eiso and Liso": metadata["eband"],
    }
    parts = [_HEAD, "<h2>Summary</h2>", _facts(summary)]
    if groups := track_records(results):
        parts.append(_paragraph(f"{ADVICE} Held-out bursts like these scored:", "advice"))
        parts.append(_table(HEADERS, (group.cells() for group in groups)))
    physics: dict[str, Any] = {"cosmology": frame.cosmology, "band": frame.band}
    found, comparison = (
        _attempt(population, results, **physics, **survey),
        _attempt(compare, results),
    )
    done: list[object] = [found, comparison]
    parts += ["<h2>Population</h2>", _population(found)]
    parts += ["<h2>Redshift distribution against the training sample</h2>", _comparison(comparison)]
    for relation in RELATIONS:
        fits = {
            k: _attempt(correlate, results, relation, k, **physics) for k in ("measured", "pseudo")
        }
        pair = "".join(_relation(fit, kind) for kind, fit in fits.items())
        parts += [f"<h2>{relation.title()} relation</h2>", f'<div class="pair">{pair}</div>']
        done += fits.values()
    parts += ["<h2>Likeliest high-redshift bursts</h2>", _candidates(results, groups)]
    parts += ["<h2>Provenance</h2>", _facts({**provenance, **recorded})]
    paragraph, references = describe_methods(results, frame, done)
    parts += ["<h2>Methods</h2>", _paragraph(paragraph), "<h2>References</h2>", "<ul>"]
    parts += [f"<li>{escape(reference)}</li>" for reference in references]
    return "\n".join([*parts, "</ul>", "</html>\n"])
