"""A toy population of long bursts, for tests, benchmarks and setting the recipe.

It has the right shape, roughly, and nothing in it was fitted to a measured redshift. No shipped
model is trained on it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats
from grbz_infer.bursts.fields import DEFAULT_BAND
from grbz_infer.physics.cosmology import luminosity_distance
from grbz_infer.physics.spectra import Spectrum, energy_flux, photon_flux

_Z = np.linspace(0.02, 10, 1000)
LOG_LUMINOSITY_RANGE = (50.5, 54.7)
_LOG_LUMINOSITY = np.linspace(*LOG_LUMINOSITY_RANGE, 500)
YONETOKU_SLOPE = 0.35
_THRESHOLD = 1.2  # ph/cm2/s, at which half the bursts trigger


def _draw(grid: Floats, density: Floats, count: int, rng: np.random.Generator) -> Floats:
    cumulative = np.cumsum(density)
    return np.interp(rng.random(count), cumulative / cumulative[-1], grid)


def comoving_rate(z: Floats) -> Floats:
    """In arbitrary units. Like star formation, but rising to z = 3."""
    return (1 + z) ** 2.7 / (1 + ((1 + z) / 4) ** 4.5)


def luminosity_function(log_luminosity: Floats) -> Floats:
    """Bursts per dex of luminosity at z = 2, in arbitrary units."""
    above_knee = log_luminosity - 52.5
    return 10 ** (-np.where(above_knee < 0, 0.3, 1.1) * above_knee)


def _triggered(
    count: int, rng: np.random.Generator, evolution: float, hardening: float
) -> dict[str, Floats]:
    distances = luminosity_distance(_Z)
    comoving = distances / (1 + _Z)
    rate = comoving_rate(_Z) / (1 + _Z)  # seen through time dilation
    z = _draw(_Z, rate * comoving**2 * np.gradient(comoving), count, rng)
    log_luminosity = _draw(_LOG_LUMINOSITY, luminosity_function(_LOG_LUMINOSITY), count, rng)
    peak_epeak = 10 ** rng.normal(2.6 + YONETOKU_SLOPE * (log_luminosity - 52.5), 0.27) / (1 + z)
    peak_epeak *= ((1 + z) / 3) ** hardening
    alpha = np.clip(rng.normal(-0.95, 0.3, count), -1.8, 0.5)
    beta = -2.05 - rng.gamma(2, 0.25, count)
    peak = Spectrum(alpha + 0.2, beta, peak_epeak)
    bolometric = 10**log_luminosity / (4 * np.pi * np.interp(z, _Z, distances) ** 2)
    # Evolution leaves bursts at z = 2 as they were.
    bolometric *= ((1 + z) / 3) ** evolution
    amplitude = bolometric / energy_flux(peak, 1 / (1 + z), 1e4 / (1 + z))
    photons = amplitude * photon_flux(peak, *DEFAULT_BAND)
    peak_flux = amplitude * energy_flux(peak, *DEFAULT_BAND)
    t90 = 10 ** rng.normal(1.1, 0.45, count) * (1 + z) ** 0.7  # faint tails are lost in the noise
    has_tail = rng.random(count) < 0.3
    columns = {
        "t90": t90,
        "alpha": alpha,
        "beta": np.where(has_tail, beta, np.nan),
        "epeak": peak_epeak * 10 ** rng.normal(-0.1, 0.12, count),
        "fluence": peak_flux * t90**0.7 * 10 ** rng.normal(-0.15, 0.22, count),
        "peak_alpha": alpha + rng.normal(0.2, 0.15, count),
        "peak_beta": np.where(has_tail, beta, np.nan),
        "peak_epeak": peak_epeak,
        "peak_flux": peak_flux,
        "peak_photon_flux": photons,
        "redshift": z,
    }
    seen = (photons > _THRESHOLD * 10 ** rng.normal(0, 0.2, count)) & (t90 > 2.01) & (photons < 3e3)
    return {name: values[seen] for name, values in columns.items()}


def simulate(
    count: int, seed: int = 0, evolution: float = 0.0, hardening: float = 0.0
) -> dict[str, NDArray[Any]]:
    """A table of triggered bursts in the package's fields, with their true redshifts.

    Luminosities grow as (1+z) to the power `evolution`, and rest-frame Epeaks to the power
    `hardening`. One Yonetoku relation holds at every z if that is `YONETOKU_SLOPE * evolution`.
    """
    rng = np.random.default_rng(seed)
    batches: list[dict[str, Floats]] = []
    while sum(len(batch["t90"]) for batch in batches) < count:
        batches.append(_triggered(min(20 * count, 50_000), rng, evolution, hardening))
    table = {name: np.concatenate([b[name] for b in batches])[:count] for name in batches[0]}
    return {"name": np.strings.add("SIM", np.arange(count).astype(f"U{len(str(count))}"))} | table
