"""A population study in words and cells, for the terminal and the report."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from grbz_infer.analysis.flux_limit import FluxLimited
from grbz_infer.analysis.intervals import Estimate
from grbz_infer.analysis.luminosity import Luminosities
from grbz_infer.analysis.population import Findings, Population
from grbz_infer.arrays import Floats
from grbz_infer.outputs.wording import counted, describe_joined, describe_photometric, with_interval

_NO_VALUE = "-"


class Section(NamedTuple):
    """A table, and the sentence that goes above it."""

    caption: str
    headers: list[str]
    rows: list[list[str]]


def _cells(band: Estimate | None, count: int, scale: float = 1.0) -> list[str]:
    if band is None:
        return [_NO_VALUE] * count
    triples = scale * np.reshape(band, (3, -1)).T
    return [_NO_VALUE if np.isnan(each[0]) else with_interval(*each) for each in triples]


def _rows(edges: Floats, *columns: list[str]) -> list[list[str]]:
    labels = (f"{low:g}-{high:g}" for low, high in pairwise(edges))
    return [list(row) for row in zip(labels, *columns, strict=True)]


def _headers(first: str, counts: list[int]) -> list[str]:
    return [first, f"All {counts[0]:,} bursts", f"The {counts[1]:,} measured"]


def _distribution(found: Population, both: tuple[Findings, Findings]) -> Section:
    rows = _rows(found.z_edges, *(_cells(f.share, len(found.z_edges) - 1, 100) for f in both))
    rows.append(["median z", *(_cells(f.median, 1)[0] for f in both)])
    caption = "Redshift distribution: per cent of the long bursts, with 68% bands."
    return Section(caption, _headers("z", [f.n for f in both]), rows)


def _flux_limited(found: Population, both: tuple[Findings, Findings]) -> list[Section]:
    fit, sample, fits = found.imputed.luminosities, found.sample, [f.luminosities for f in both]
    if not (fit and sample):
        return []
    counts = [fit.n, fits[1].n if fits[1] else int(found.is_measured[sample.rows].sum())]
    origin = "1.5 times the flux at which the counts peak" if sample.is_default else "as given"
    low, high = sample.band
    limit = f"a peak flux of {sample.limit:g} {sample.unit} in {low:g}-{high:g} keV ({origin})"
    ks = [_cells(f.k if f else None, 1)[0] for f in fits]
    deltas = [_cells(f.delta if f else None, 1)[0] for f in fits]
    taus = [f"{f.tau:.1f} sigma" if f else _NO_VALUE for f in fits]
    evolution = Section(
        f"Evolution, L = L0 (1+z)^k and rest-frame Epeak = Epeak0 (1+z)^delta, above {limit}.",
        _headers("", counts),
        [
            ["k" if found.evolution is None else "k, assumed", *ks],
            ["tau at k = 0", *taus],
            ["delta" if sample.has_spectra else "delta, assumed", *deltas],
        ],
    )
    bins, reference = len(fit.log_l_edges) - 1, f"L0 = 10^{fit.log_l_reference:g} erg/s"
    function = Section(
        f"Luminosity function at z = 0: bursts per dex, for each one above {reference}.",
        _headers("log10 L0", counts),
        _rows(fit.log_l_edges, *(_cells(f.function if f else None, bins) for f in fits)),
    )
    rates = [_cells(f.rate if f else None, len(found.z_edges) - 1) for f in fits]
    rows = _rows(found.z_edges, *rates, [f"{each:.2f}" for each in found.star_formation])
    caption = f"Comoving rate, {found.rate_unit}."
    if found.exposure is not None:
        caption = (
            f"Comoving rate of bursts above {reference} that point our way, {found.rate_unit}. "
            "Star formation is relative to z = 1-2."
        )
    headers = [*_headers("z", counts), "Star formation"]
    rate = Section(caption, headers, [row for row in rows if set(row[1:3]) != {_NO_VALUE}])
    return [evolution, function, rate, _by_limit(found, fit, sample)]


def _by_limit(found: Population, fit: Luminosities, sample: FluxLimited) -> Section:
    fits, bins = {sample.limit: fit, **fit.higher_limits}, len(found.z_edges) - 1
    rates = _rows(found.z_edges, *(_cells(f.rate if f else None, bins) for f in fits.values()))
    rows = [
        ["bursts", *(f"{f.n:,}" if f else _NO_VALUE for f in fits.values())],
        ["k", *(_cells(f.k if f else None, 1)[0] for f in fits.values())],
        *([f"rate, z = {z}", *cells] for z, *cells in rates if set(cells) != {_NO_VALUE}),
    ]
    caption = (
        f"How k and the rate move with the flux limit. The bands at {sample.limit:g} {sample.unit} "
        "are stretched to hold the estimates at the higher limits."
    )
    return Section(caption, ["Flux limit", *(f"{limit:g}" for limit in fits)], rows)


def population_sections(found: Population) -> list[Section]:
    """The tables that the sample supports."""
    both = (found.imputed, found.measured)
    return [_distribution(found, both), *_flux_limited(found, both)]


def population_notes(found: Population) -> list[str]:
    """What was refused, assumed and left out."""
    notes = []
    if reason := found.imputed.refused:
        notes.append(f"No evolution, luminosity function or rate: {reason}.")
    if (reason := found.measured.refused) and reason != found.imputed.refused:
        notes.append(f"Not from the measured redshifts alone: {reason}.")
    if (fit := found.imputed.luminosities) and (sample := found.sample):
        notes.append(
            "A dash marks a bin with under five bursts, or under three known redshifts behind it."
        )
        if untried := [f"{limit:g}" for limit, each in fit.higher_limits.items() if not each]:
            notes.append(
                f"The bursts above {' or '.join(untried)} {sample.unit} support no fit, so the "
                "result could not be checked there."
            )
        if typical := int(np.sum(~sample.has_spectrum)):
            notes.append(
                f"{typical:,} of the {len(sample.rows):,} bursts above the limit have no usable "
                "Epeak, and take one from the Yonetoku relation."
            )
        if fit.n < len(sample.rows):
            notes.append(
                f"A random {fit.n:,} of the {len(sample.rows):,} bursts above the limit were "
                "fitted, and the bands are those of so many."
            )
    if found.drawn_from != "catalogue" and found.measured.n < found.imputed.n:
        rebuilt = "Each p(z) was rebuilt from its percentiles; a qp file (--pdf) has the whole. "
        notes.append(
            rebuilt
            * (found.drawn_from == "percentiles")
            + "Without the bursts' inputs, the model's uncertainty is approximate, and its pull "
            "towards the training redshifts is not corrected."
        )
    notes += [
        f"The model {name or 'of these results'} is not here, so the bands are those of another; "
        "give its folder with --model."
        for name in found.absent_models
    ]
    for name in found.dated_models:
        notes.append(
            f"The folder of the model {name} holds no uncertainty, so the bands are approximate; "
            "retrain it before you publish."
        )
    if found.left_out:
        notes.append(f"Left out: {counted(found.left_out)}.")
    return [
        *notes,
        *filter(None, [describe_photometric(found.photometric), describe_joined(found.joined)]),
    ]
