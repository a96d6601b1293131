"""Published energetics and correlations: Tsvetkova et al. 2017 and 2021, and Tsvetkova's thesis."""

from types import SimpleNamespace

import numpy as np
import pytest

from grbz_infer.analysis.emission import read_emission
from grbz_infer.physics.correlations import fit_line
from grbz_infer.physics.energetics import isotropic_energy, isotropic_luminosity, k_correction
from grbz_infer.physics.spectra import Spectrum
from grbz_infer.readers.catalog import read_catalog
from grbz_infer.readers.publishers import konus
from grbz_infer.readers.publishers import spectral_choice as fits_choice
from train.data.sightings import read_table


def load(data_file, pattern, fluxes, peak_flux, unit):
    with pytest.MonkeyPatch.context() as patch:  # the published figures use even a poor best fit
        patch.setattr(fits_choice, "is_poor_fit", lambda values, prefix: False)
        patch.setattr(fits_choice, "has_loose_tail", lambda values, prefix: False)
        bursts = read_catalog(sorted(data_file("konus").glob(pattern))).measurements
    bursts.values = {name: v for name, v in bursts.values.items() if "beta_err" not in name}
    table = read_table(data_file(f"konus/{fluxes}"), "z", "s")
    return SimpleNamespace(
        measurements=bursts,
        table=table,
        column=lambda header: konus.numbers(table, header),
        peak_flux=konus.numbers(table, peak_flux) * unit,
    )


@pytest.fixture(scope="module")
def part_one(data_file):
    return load(data_file, "*850_161*", "J_ApJ_850_161_grbs.csv", "Fp64r", 1e-6)


@pytest.fixture(scope="module")
def part_two(data_file):
    return load(data_file, "*908_83*", "J_ApJ_908_83_table4.csv", "Fp63r", 1e-7)


def misses(part):
    """Of our Eiso and Liso from the published ones, beyond their rounding to 0.01e51."""
    z = part.column("z")
    found = []
    for at_peak, isotropic, brightness, header in (
        (False, isotropic_energy, part.measurements.column("fluence"), "Eiso"),
        (True, isotropic_luminosity, part.peak_flux, "Liso"),
    ):
        e = read_emission(part.measurements, at_peak)
        stretch = 1 + z[:, None]
        k = k_correction(
            Spectrum(e.alpha, e.beta, e.epeak), z[:, None], (e.emin, e.emax), (1, 1e4 * stretch)
        )
        ours = isotropic(brightness * k[:, 0], z) / 1e51
        found.append(np.maximum(abs(ours - part.column(header)) - 0.005, 0) / ours)
    return found


def test_part_one_energetics(part_one):
    for miss in misses(part_one):
        assert np.nanmax(miss) < 0.025
        assert np.isfinite(miss).sum() == 150


def test_part_two_energetics(part_two):
    for miss in misses(part_two):
        assert np.mean(miss < 0.01) >= 0.95


def points(part, at_peak):
    e = read_emission(part.measurements, at_peak)
    name = "Liso" if at_peak else "Eiso"
    epeak, isotropic = e.epeak[:, 0], part.column(name)
    rows = (np.array(part.table["Type"].texts()) == "II") & np.isfinite(epeak)
    assert rows.sum() == 137
    logs = np.log10([isotropic * 1e51, epeak * (1 + part.column("z"))])
    errors = np.array([part.column(f"e_{name}") / isotropic, e.epeak_err[:, 0] / epeak]) / np.log(
        10
    )
    return logs[:, rows], errors[:, rows]


def test_the_amati_relation_both_ways(part_one):
    logs, errors = points(part_one, at_peak=False)
    fit = fit_line(*logs, *errors)
    assert (fit.m, fit.errors[0], fit.sigma_ext) == pytest.approx((0.338, 0.026, 0.229), abs=0.005)
    fit = fit_line(*logs[::-1], *errors[::-1])
    assert (fit.m, fit.errors[0], fit.sigma_ext) == pytest.approx((1.66, 0.13, 0.52), abs=0.01)


def test_the_yonetoku_relation(part_one):
    logs, errors = points(part_one, at_peak=True)
    fit = fit_line(*logs, *errors)
    assert (fit.m, fit.errors[0], fit.sigma_ext) == pytest.approx((0.340, 0.029, 0.251), abs=0.003)
