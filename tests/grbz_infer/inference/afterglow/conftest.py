import numpy as np
import pytest

from grbz_infer.bursts.filters import system_of
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.inference.afterglow import AfterglowModel
from grbz_infer.inference.gridded import EDGES
from grbz_infer.physics.afterglow import band_flux, magnitude, power_law, transmitted


@pytest.fixture(scope="session")
def afterglow():
    return AfterglowModel()


@pytest.fixture(scope="session")
def weigh(afterglow):
    """Photometry alone, with no Galactic dust unless a test says otherwise."""

    def run(photometry, masses=afterglow.fitted.population, **options):
        return afterglow.weigh(photometry, masses, **({"ebv": 0} | options))

    return run


@pytest.fixture(scope="session")
def quantile():
    def find(masses, level=0.5):
        return np.expm1(np.interp(level, np.append(0, np.cumsum(masses)), EDGES))

    return find


@pytest.fixture(scope="session")
def typed():
    """Points from text such as `r=20.1 g>23`. The infrared is in AB."""

    def parse(text, error=0.05, **columns):
        names, mags = zip(
            *(each.replace(">", "=").split("=") for each in text.split()), strict=True
        )
        is_limit = np.array([">" in each for each in text.split()])
        systems = [system_of(name, "AB" if name in "YJHK" else "") for name in names]
        errors = np.where(is_limit, np.nan, error)
        return Photometry.of_mags(names, mags, errors, is_limit=is_limit, system=systems, **columns)

    return parse


@pytest.fixture(scope="session")
def true_mags(afterglow):
    """AB magnitudes by integrating a whole spectrum, with none of the likelihood's shortcuts."""
    tables = afterglow.tables

    def integrate(filters, node, av=0.1, law=0, slope=0.7, brightness=19.0):
        observed = tables.wavelength * np.exp(tables.nodes[node])
        passed = tables.hydrogen[node] * transmitted(av * tables.extinctions[law])
        flux = np.interp(tables.wavelength, observed, power_law(observed, slope) * passed, left=0)
        responses = tables.responses[[tables.filters.tolist().index(name) for name in filters]]
        return brightness + magnitude(band_flux(flux, responses) + 1e-12)

    return integrate


@pytest.fixture(scope="session")
def simulate(afterglow, true_mags):
    """A redshift from the prior, and photometry of an afterglow from the fitted population."""
    tables, fitted = afterglow.tables, afterglow.fitted.parameters
    prior = np.interp(tables.nodes, EDGES[1:], afterglow.fitted.population)
    prior *= np.gradient(tables.nodes)

    def draw(rng, filters="grizJHK", depth=23.5, times=(3600.0,)):
        node = rng.choice(len(prior), p=prior / prior.sum())
        z = np.expm1(tables.nodes[node])
        is_thick = rng.logistic() < fitted.thick_odds
        laws = np.exp([0, fitted.lmc_odds, fitted.milky_way_odds])
        mean = fitted.brightness + fitted.dimming * np.log((z + 0.1) / 2.1)
        mags = true_mags(
            filters,
            node,
            av=rng.exponential(np.exp(fitted.log_thick_av if is_thick else fitted.log_thin_av)),
            law=rng.choice(3, p=laws / laws.sum()),
            slope=rng.normal(fitted.slope, fitted.slope_spread),
            brightness=rng.normal(mean, np.exp(fitted.log_brightness_spread)),
        )
        mags = np.tile(mags + rng.normal(0, 0.08, len(mags)), len(times))
        time = np.repeat(times, len(filters)) * rng.uniform(0.8, 1.25, len(mags))
        mags += 2.5 * rng.normal(0.95, 0.3) * np.log10(time / 3600) + rng.normal(0, 0.05, len(mags))
        is_limit = mags > depth
        points = Photometry.of_mags(
            list(filters) * len(times),
            np.minimum(mags, depth),
            np.where(is_limit, np.nan, 0.05),
            is_limit=is_limit,
            time=time,
        )
        return z, points

    return draw
