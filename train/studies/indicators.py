"""Older redshift indicators, each calibrated on the training rows alone."""

import numpy as np

from grbz_infer.analysis.emission import RestFrame, read_emission
from grbz_infer.analysis.relations import fit_measured
from grbz_infer.arrays import Floats, Mask
from grbz_infer.physics.energetics import rest_frame_epeak
from grbz_infer.physics.spectra import Spectrum, energy_flux, photon_flux
from train.stack.dataset import Dataset

_Z = np.geomspace(0.02, 20, 150)


def invert_relation(dataset: Dataset, training: Mask, relation: str) -> Floats:
    """The lowest z, up to 20, that puts each test burst on the relation; else the closest to it."""
    bursts, frame = dataset.sample.measurements, RestFrame()
    fit = fit_measured(bursts.take(training), dataset.z[training], relation, frame, invert=True).fit
    emission = read_emission(bursts.take(~training), at_peak=relation == "yonetoku")
    with np.errstate(all="ignore"):
        miss = np.log10(rest_frame_epeak(emission.epeak, _Z)) - fit.line(
            emission.log_isotropic(_Z, frame)
        )
    crossings = np.diff(np.sign(miss)) != 0
    z = _Z[np.where(crossings.any(axis=1), crossings.argmax(axis=1), abs(miss).argmin(axis=1))]
    return np.where(emission.has_spectrum & np.isfinite(miss).all(axis=1), z, np.nan)


def atteia_indicator(dataset: Dataset, training: Mask) -> Floats:
    """After Atteia 2003: X = N / (Epeak sqrt(T90)), with N the photons from Epeak/100 to Epeak/2.

    X is turned into z by a straight line through ln(1+z) against log X.
    """
    bursts = dataset.sample.measurements
    e = read_emission(bursts, at_peak=False)
    spectrum = Spectrum(e.alpha, e.beta, e.epeak)
    photons = e.brightness * photon_flux(spectrum, e.epeak / 100, e.epeak / 2)
    photons /= energy_flux(spectrum, e.emin, e.emax)
    x = np.log10((photons / e.epeak)[:, 0] / np.sqrt(bursts.column("t90")))
    x = np.where(e.has_spectrum, x, np.nan)
    known = training & np.isfinite(x)
    line = np.polyfit(x[known], np.log1p(dataset.z[known]), 1)
    return np.asarray(np.maximum(np.expm1(np.polyval(line, x[~training])), 0.01))
