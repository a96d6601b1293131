import numpy as np
import pytest
from scipy.optimize import brentq

from grbz_infer.analysis.emission import RestFrame
from grbz_infer.analysis.flux_limit import flux_limited
from grbz_infer.analysis.population import analyse
from grbz_infer.analysis.reach import Survey
from grbz_infer.outputs.population import population_notes, population_sections
from grbz_infer.physics.cosmology import luminosity_distance
from grbz_infer.physics.spectra import Spectrum, energy_flux, photon_flux
from grbz_infer.readers.catalog import read_catalog
from train.data.simulation import YONETOKU_SLOPE, simulate


def study(table, z, draws=8, **settings):
    bursts, rng = read_catalog(table).measurements, np.random.default_rng(0)
    return analyse(bursts, z, np.ones((draws, len(z))), z, RestFrame(), rng, **settings)


@pytest.mark.parametrize("band", [(1.0, 1e4), None])
def test_a_burst_moved_to_its_reach_has_the_flux_of_the_limit(band):
    k, delta, table, frame = 1.0, 0.7, simulate(300, seed=1), RestFrame(band=band)
    sample = flux_limited(read_catalog(table).measurements, 3.0)
    survey, z = Survey(sample, frame), table["redshift"][sample.rows]
    placed = survey.place(z, 0.35, 0.0)
    reach = survey.track(placed, delta).at(k)[0]

    def per_luminosity(row, at):
        alpha, beta, epeak = (column[row] for column in sample.spectra)
        spectrum = Spectrum(alpha, beta, epeak * ((1 + at) / (1 + z[row])) ** (delta - 1))
        counted = energy_flux(spectrum, *(np.divide(band, 1 + at) if band else (10, 1000)))
        area = 4 * np.pi * luminosity_distance(at) ** 2
        return photon_flux(spectrum, 10, 1000) / counted / area

    def above_the_limit(at, row, luminosity):
        return (
            luminosity * ((1 + at) / (1 + z[row])) ** k * per_luminosity(row, at) - sample.threshold
        )

    for row in np.flatnonzero(reach < frame.log_distance_factor(10.0, True))[:25]:
        luminosity = sample.flux[row] / per_luminosity(row, z[row])
        assert placed.log_luminosity[row] == pytest.approx(np.log10(luminosity), abs=0.02)
        z_max = brentq(above_the_limit, z[row], 15, (row, luminosity))
        assert reach[row] == pytest.approx(frame.log_distance_factor(z_max, True), abs=0.02)


@pytest.mark.parametrize(
    ("delta", "columns"),
    [
        (2.5 * YONETOKU_SLOPE, None),
        (0.0, None),
        (2.5 * YONETOKU_SLOPE, ["t90", "fluence", "peak_photon_flux"]),
    ],
)
def test_k_comes_back_whether_or_not_spectra_evolve(delta, columns):
    """With one spectrum for all, the Yonetoku relation turns k = 2.5 into 2."""
    table = simulate(30_000, 2, 2.5, delta)
    found = study({name: table[name] for name in columns or table}, table["redshift"])
    fit = found.imputed.luminosities
    assert fit.k.value == pytest.approx(2.5, abs=0.25)
    if columns:  # it is assumed, with a doubt
        assert fit.delta.lo68 < delta < fit.delta.hi68
    else:
        assert fit.delta.value == pytest.approx(delta, abs=0.15)


def test_the_bands_hold_the_estimates_at_higher_limits():
    table = simulate(8000, seed=3)
    # At 1.7 the trigger still misses a fifth of the bursts, which mimics evolution.
    found = study(table, table["redshift"], draws=20, flux_limit=1.7)
    fit = found.imputed.luminosities
    assert list(fit.higher_limits) == [2.5, 3.4]
    assert fit.k.value - fit.higher_limits[3.4].k.value > 2 * (fit.k.hi68 - fit.k.value)
    for limit, higher in fit.higher_limits.items():
        assert higher.n == np.sum(table["peak_photon_flux"] >= limit)
        assert fit.k.lo68 <= higher.k.value <= fit.k.hi68
        assert not np.any((higher.rate.value > fit.rate.hi68) | (higher.rate.value < fit.rate.lo68))
    assert population_sections(found)[-1].headers == ["Flux limit", "1.7", "2.5", "3.4"]


def test_a_higher_limit_that_supports_no_fit_is_named():
    table = simulate(300, seed=3)
    limit = np.sort(table["peak_photon_flux"])[-45]
    found = study(table, table["redshift"], flux_limit=limit, evolution=0.0)
    higher = found.to_dict()["flux_limited"]["higher_limits"]
    assert [each["flux_limited"] for each in higher] == [None, None]
    assert "could not be checked" in " ".join(population_notes(found))


def test_a_random_part_of_a_huge_sample_gives_the_same_absolute_rate(monkeypatch):
    table = simulate(6000, seed=4)
    settings = {"z_edges": [1, 2], "evolution": 0.0, "exposure": 1.0}
    whole = study(table, table["redshift"], **settings).imputed.luminosities
    monkeypatch.setitem(analyse.__globals__, "MOST_IN_A_FIT", 1200)
    found = study(table, table["redshift"], **settings)
    part = found.imputed.luminosities
    assert (part.n, part.log_l_reference) == (1200, whole.log_l_reference)
    assert part.rate.value == pytest.approx(whole.rate.value, rel=0.2)
    assert f"A random 1,200 of the {whole.n:,}" in " ".join(population_notes(found))
