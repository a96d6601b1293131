import numpy as np
import pytest
from astropy import constants, units
from astropy.io import fits
from scipy.integrate import quad

from grbz_infer.physics.spectra import (
    ERG_PER_KEV,
    Spectrum,
    band,
    comptonized,
    energy_flux,
    photon_flux,
)


def test_the_energy_unit_is_astropys():
    assert (constants.e.si * units.kV).to_value("erg") == pytest.approx(ERG_PER_KEV, rel=1e-14)


def test_band_is_equation_1_and_peaks_at_epeak():
    knee = 300 * (-1 + 2.5) / (2 - 1)
    above = (900 / 100) ** -2.5 * np.exp(-2.5 + 1) * (knee / 100) ** 1.5
    assert band([50, 900], -1, -2.5, 300) == pytest.approx([2 * np.exp(-50 / 300), above])
    energy = np.linspace(100, 600, 501)
    assert energy[np.argmax(energy**2 * band(energy, -0.6, -2.3, 310))] == 310


def test_integrals_agree_with_adaptive_quadrature():
    rng = np.random.default_rng(0)
    for _ in range(100):
        alpha, epeak = rng.uniform(-1.99, 3), 10 ** rng.uniform(0.7, 4.5)
        beta = rng.choice([np.nan, -2.0, -1.0, alpha - rng.uniform(0.05, 6)])
        beta = np.nan if beta >= alpha else beta
        low, high = 10 ** rng.uniform(-1, 1.3), 10 ** rng.uniform(2, 4.3)

        def integrand(x, order, alpha=alpha, beta=beta, epeak=epeak):
            e = np.exp(x)
            photons = (
                comptonized(e, alpha, epeak) if np.isnan(beta) else band(e, alpha, beta, epeak)
            )
            return e ** (order + 1) * photons

        for order, flux, unit in ((0, photon_flux, 1), (1, energy_flux, ERG_PER_KEV)):
            exact = quad(integrand, np.log(low), np.log(high), (order,), epsabs=0, limit=200)[0]
            ours = flux(Spectrum(alpha, beta, epeak), low, high) / unit
            assert ours == pytest.approx(exact, rel=1e-5, abs=0)


def test_a_power_law_and_what_is_refused():
    assert photon_flux(Spectrum(-1, np.nan, np.nan), 10, 1000) == pytest.approx(100 * np.log(100))
    undefined = Spectrum(
        [-2, -2.4, -1, -1, -1], [np.nan, -3, -0.5, -2.5, -2.5], [99, 99, 99, -5, 99]
    )
    assert np.isnan(energy_flux(undefined, 10, 1000)).tolist() == [True] * 4 + [False]


@pytest.mark.parametrize(("fit", "alpha"), [("BAND", "ALPHA"), ("COMP", "INDEX")])
def test_gbms_fluxes_follow_from_its_amplitudes(gbm_file, fit, alpha):
    rows = fits.getdata(gbm_file)
    beta = rows["FLNC_BAND_BETA"] if fit == "BAND" else np.nan
    spectrum = Spectrum(rows[f"FLNC_{fit}_{alpha}"], beta, rows[f"FLNC_{fit}_EPEAK"])
    ratio = rows[f"FLNC_{fit}_AMPL"] * energy_flux(spectrum, 10, 1000) / rows[f"FLNC_{fit}_ERGFLUX"]
    ratio = ratio[np.isfinite(ratio)]
    assert len(ratio) > 2000
    assert np.mean(abs(ratio - 1) < 0.005) > 0.97
