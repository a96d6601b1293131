"""Tests of `grbz.fit`: on simulated afterglows, against emcee, and on pyGRBz's spectra."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from grbz_infer.analysis.fitting.assumptions import AV_SCALE, MAX_Z
from grbz_infer.analysis.fitting.fit import fit_burst
from grbz_infer.analysis.fitting.result import SedFit
from grbz_infer.arrays import Floats
from grbz_infer.bursts.known import KnownBursts
from grbz_infer.bursts.measurements import Measurement
from grbz_infer.bursts.names import gcn_key
from grbz_infer.bursts.photometry import LIMIT_SIGMAS, Photometry, flux_of
from grbz_infer.inference.afterglow import AfterglowModel
from grbz_infer.inference.afterglow.light_curve import OWN_LIMIT_ERROR, POINT_SCATTER
from grbz_infer.inference.afterglow.likelihood import added_variance
from grbz_infer.inference.afterglow.tables import MAX_AV, Tables
from grbz_infer.outputs.plots.fit import plot_fit
from grbz_infer.physics.afterglow import band_flux, magnitude, power_law, transmitted
from train.afterglow.cases import read_pygrbz
from train.data.sources import DataFiles
from train.studies.pages import markdown_table, write_page

FILTERS = tuple(f"grond::{band}" for band in ("g", "r", "i", "z", "J", "H", "K"))
DEPTH = 24.0  # AB, at 3 sigma

_RANGES = ((0.5, 3), (3, 6), (6, 12))
_SIMULATED = 300  # in each
_DISTANT = 3.3
_CALIBRATION = 0.07  # mag


def spectrum_mags(
    tables: Tables, filters: Sequence[str], z: float, av: float, beta: float, law: int
) -> Floats:
    """Through each filter, integrated afresh: without the fit's grids, or its linear slope."""
    responses = tables.responses[[tables.filters.tolist().index(name) for name in filters]]
    hydrogen = tables.at(np.log1p([z]), tables.dust_range[[0, 0, 1]], tables.dust_law).hydrogen[0]
    passed, at = hydrogen * transmitted(av * tables.extinctions[law]), tables.wavelength
    flux = power_law(at, beta) * np.interp(at / (1 + z), at, passed, left=0)
    return np.asarray(magnitude(band_flux(flux, responses) + 1e-12))


def simulate(tables: Tables, z: float, rng: np.random.Generator) -> tuple[Photometry, Floats]:
    """Seven filters with noise in flux, and limits where that is under 3 sigma; and the truth."""
    av = AV_SCALE * np.expm1(rng.uniform(0, np.log1p(MAX_AV / AV_SCALE)))
    beta = rng.normal(0.75, 0.3)
    mags = spectrum_mags(tables, FILTERS, z, av, beta, int(rng.integers(3)))
    mags += rng.uniform(18, 21.5) - mags[-1] + rng.normal(0, _CALIBRATION, len(mags))
    limit = flux_of(DEPTH)
    error = np.hypot(limit / LIMIT_SIGMAS, 0.03 * flux_of(mags))
    flux = rng.normal(flux_of(mags), error)
    is_limit = flux < limit
    points = Photometry.of(
        FILTERS, np.where(is_limit, limit, flux), flux_err=error, is_limit=is_limit, ebv=0
    )
    return points, np.array([z, av, beta])


def ranks(tables: Tables, redshifts: Floats, rng: np.random.Generator) -> Floats:
    """(afterglows, 3): the posterior's share below the true z, A_V and slope."""
    found = []
    for z in redshifts.tolist():
        points, truth = simulate(tables, z, rng)
        drawn = fit_burst(Measurement("", {}, photometry=points)).sample_columns(400)
        found.append(
            [(each.array() < true).mean() for each, true in zip(drawn, truth, strict=False)]
        )
    return np.array(found)


def sample_with_emcee(fit: SedFit, tables: Tables, steps: int, seed: int = 0) -> Floats:
    """(draws, 3): z, A_V and the slope, for one epoch's own points under one law of dust.

    The priors and the added errors are the fit's. The integrals are not.
    """
    import emcee

    best, (law,), (mean, spread) = fit.solutions[0].best, fit.assumed.laws, fit.assumed.beta
    points = best.bands.points
    names, seen = points.passband.tolist(), ~points.is_limit
    solutions, mags = fit.posterior.solutions, points.mag[seen]
    added = added_variance(solutions.trials[0], solutions.fitted)[:, best.bands.band[seen]]
    variances = added + points.mag_err[seen] ** 2 + POINT_SCATTER**2

    def log_probability(values: Floats) -> float:
        z, av, beta, brightness = values
        if not (0 < z < MAX_Z and 0 < av < MAX_AV):
            return -np.inf
        model = spectrum_mags(tables, names, z, av, beta, law) + brightness
        errors = np.sqrt(
            variances[min(np.searchsorted(solutions.tables.nodes, np.log1p(z)), len(added) - 1)]
        )
        faint = flux_of(model[~seen]) / (OWN_LIMIT_ERROR * points.flux[~seen])
        pulls = np.concatenate([(model[seen] - mags) / errors, faint, [(beta - mean) / spread]])
        return float(-0.5 * pulls @ pulls - np.log(av + AV_SCALE) - np.log(errors).sum())

    first = np.array([best.z, best.av + 0.02, best.beta, 0])
    first[3] = np.mean(mags - spectrum_mags(tables, names, *first[:3], law)[seen])  # type: ignore[call-arg]
    sampler = emcee.EnsembleSampler(16, 4, log_probability)
    sampler.random_state = np.random.RandomState(seed).get_state()
    sampler.run_mcmc(np.random.default_rng(seed).normal(first, 0.003, (16, 4)), steps)
    return np.asarray(sampler.get_chain(discard=steps // 4, flat=True)[:, :3])


def _coverage(seed: int) -> Iterator[list[object]]:
    tables, rng = AfterglowModel().tables, np.random.default_rng(seed)
    for low, high in _RANGES:
        off = abs(ranks(tables, rng.uniform(low, high, _SIMULATED), rng) - 0.5)
        held = zip((off < 0.34).mean(axis=0), (off < 0.45).mean(axis=0), strict=True)
        yield [f"{low:g}-{high:g}", _SIMULATED, *(f"{a:.0%}, {b:.0%}" for a, b in held)]


def _against_pygrbz(files: DataFiles) -> Iterator[list[object]]:
    known, rows = KnownBursts([]), []
    fits = (files.folder / "peers/pygrbz_fits.csv").read_text().splitlines()
    theirs = {gcn_key(row["name"]): row for row in csv.DictReader(fits)}
    for name, points in read_pygrbz(files["pygrbz_seds"]).items():
        if (z := np.fmax(known.one(name).redshift, known.one(name[:-1]).redshift)) > _DISTANT:
            ours = fit_burst(Measurement(name, {}, photometry=points))
            first = ours.solutions[0]
            answers = (
                ours.ppf([0.5, 0.16, 0.84]),
                (first.z, first.z_lo68, first.z_hi68),
                [theirs[name][f"z_{key}"] for key in ("est", "lo68", "hi68")],
            )
            rows.append([[z, *answer] for answer in answers])
    labels = ("`fit`, the whole p(z)", "`fit`, its first solution", "pyGRBz")
    for label, columns in zip(labels, np.array(rows, float).transpose(1, 2, 0), strict=True):
        z, median, low, high = columns
        errors, held = median - z, int(((low <= z) & (z <= high)).sum())
        yield [label, len(z), f"{abs(errors).mean():.2f}", f"{np.median(errors):+.2f}", held]


def write_fit(data: Path, folder: Path, seed: int) -> None:
    """Rebuild the tables of `fit`'s tests."""
    tables = {
        "fit coverage": markdown_table(
            ["True z", "Afterglows", "z", "A_V", "Slope"], _coverage(seed)
        ),
        "fit pygrbz": markdown_table(
            ["", "Bursts", "Mean error in z", "Median error", "In the 68% interval"],
            _against_pygrbz(DataFiles(data)),
        ),
    }
    points = read_pygrbz(DataFiles(data)["pygrbz_seds"])["080913A"]
    example = fit_burst(Measurement("GRB 080913", {}, photometry=points))
    write_page(folder, tables, {"fit": plot_fit(example)})
