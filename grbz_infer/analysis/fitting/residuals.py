"""The best spectrum of one solution, and how far the photometry lies from it."""

from math import hypot, isnan, nan
from typing import NamedTuple

import numpy as np

from grbz_infer.analysis.fitting.assumptions import AV_SCALE
from grbz_infer.analysis.fitting.posterior import Posterior
from grbz_infer.arrays import Floats, Indices
from grbz_infer.bursts.photometry import Point, flux_of, magnitude_of
from grbz_infer.inference.afterglow.faint import PER_MAG
from grbz_infer.inference.afterglow.light_curve import POINT_SCATTER, UNUSED, Bands, limit_error
from grbz_infer.inference.afterglow.likelihood import added_variance
from grbz_infer.inference.afterglow.templates import SLOPE

_STEPS = 30
_LONGEST_STEP = 1.0  # mag
_BRIGHTEST = 10.0  # mag above a limit; beyond it the model is simply ruled out


class BestSpectrum(NamedTuple):
    """The most probable afterglow of one solution. Magnitudes are AB, dereddened, at one epoch."""

    z: float
    av: float
    beta: float
    wavelength: Floats
    mag: Floats
    bands: Bands
    """The photometry, at one epoch."""
    band_mags: Floats
    """The spectrum through each of those."""
    floors: Floats
    """The error that was added to each."""
    sigmas: Floats
    """How much fainter than the spectrum each is, in units of its error with that."""
    chi2: float


class Residual(NamedTuple):
    """One point beside the best spectrum."""

    point: Point
    model_mag: float
    """As it would have been observed: at that time, in that system, through the Galaxy's dust."""
    residual: float
    """The magnitude less the model's; NaN for a limit or a faint flux."""
    sigmas: float
    """That in units of its error. For a limit or a faint flux, the model's excess flux."""


def best_spectrum(posterior: Posterior, redshifts: Indices, law: int) -> BestSpectrum:
    """The mode among some of the redshifts, under one dust law. With flat priors, the best fit."""
    solutions, tables = posterior.solutions, posterior.solutions.tables
    widths = np.maximum(np.diff(np.expm1(posterior.edges)), 1e-12)[redshifts, None]
    density = (
        posterior.chances[:, redshifts]
        / widths
        / np.diff(np.log(tables.dust_range + AV_SCALE), axis=0)
    )
    density = np.where(tables.dust_law == law, density, -1)
    choice, place, dust = np.unravel_index(density.argmax(), density.shape)
    bands, node, fitted = solutions.choices[int(choice)], redshifts[place], solutions.fitted
    trial = solutions.trials[int(choice)].take(np.array([node]))
    seen, floors = bands.detections, np.sqrt(added_variance(trial, fitted)[0])

    # Gauss-Newton in the brightness, and in the slope's departure from its prior, in sigmas.
    design = np.column_stack([np.ones(len(floors)), fitted.slope_spread * trial.per_slope[0]])
    excess = trial.excess[0, :, dust] - (fitted.slope - SLOPE) * trial.per_slope[0]
    covariance = bands.covariance[:seen, :seen] + np.diag(floors[:seen] ** 2)
    whiten = np.linalg.inv(np.linalg.cholesky(covariance))
    # A faint flux shares with the detections whatever they miss together, as by the light curve.
    gain = bands.covariance[seen:, :seen] @ whiten.T @ whiten
    shared = gain @ np.column_stack([excess, design])[:seen]
    excess, design[seen:] = (
        excess - np.append(np.zeros(seen), shared[:, 0]),
        design[seen:] - shared[:, 1:],
    )
    best = np.array([excess[:seen].mean(), 0])
    for _ in range(_STEPS):
        miss = excess - design @ best
        flux = flux_of(-np.minimum(miss[seen:], _BRIGHTEST))
        pulls = np.concatenate([whiten @ miss[:seen], flux - bands.sigmas[seen:], -best[1:]])
        slopes = np.vstack(
            [whiten @ design[:seen], PER_MAG * flux[:, None] * design[seen:], [0, 1]]
        )
        step = np.linalg.solve(slopes.T @ slopes, slopes.T @ pulls)
        if abs(step).max() < 1e-3:
            break
        best += step / max(abs(step).max() / _LONGEST_STEP, 1)

    beta = fitted.slope + fitted.slope_spread * best[1]
    wavelength, mag = posterior.templates.spectrum(int(node), int(dust), beta)
    sigmas = np.append(miss[:seen] / np.hypot(bands.error[:seen], floors[:seen]), pulls[seen:-1])
    return BestSpectrum(
        z=float(np.expm1(tables.nodes[node])),
        av=float(tables.dust_av[dust]),
        beta=float(beta),
        wavelength=wavelength,
        mag=mag + best[0] + bands.fading,
        bands=bands,
        band_mags=bands.mag - miss + bands.fading,
        floors=floors,
        sigmas=sigmas,
        chi2=float(pulls[:-1] @ pulls[:-1]),
    )


def residuals_of(best: BestSpectrum) -> list[Residual]:
    """For each point that was given. One that could not be used has NaN."""
    bands, found = best.bands, []
    misses = (bands.mag + bands.fading - best.band_mags).tolist()
    columns = (bands.band.tolist(), bands.off_curve.tolist(), limit_error(bands.points).tolist())
    for point, band, off_curve, share in zip(bands.points, *columns, strict=True):
        if band == UNUSED:
            found.append(Residual(point, nan, nan, nan))
        elif band < bands.detections:
            miss, stated = misses[band] + off_curve, point.mag_err
            error = bands.error[band] if isnan(stated) else hypot(stated, POINT_SCATTER)
            sigmas = float(miss / np.hypot(error, best.floors[band]))
            found.append(Residual(point, point.mag - miss, miss, sigmas))
        else:
            sigma = float(magnitude_of(share * point.flux if point.is_limit else point.flux_err))
            found.append(Residual(point, sigma - misses[band], nan, float(best.sigmas[band])))
    return found
