"""What each filter would see of an afterglow, at each redshift and through each kind of dust."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Singles
from grbz_infer.bursts.filters import band_of
from grbz_infer.bursts.passbands import Passband
from grbz_infer.errors import InputError
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.physics.afterglow import band_flux, magnitude, power_law, transmitted

SLOPE = 0.75
"""Of the templates. Magnitudes are linear in a departure from it, to a few hundredths."""
EBV_NODES = np.array([0, 0.05, 0.15, 0.3, 0.6, 1, 2, 4, 10])

_NO_LIGHT = 1e-10  # 25 magnitudes


class Template(NamedTuple):
    """One filter. Magnitudes are AB, less that of the unabsorbed afterglow at the pivot."""

    wavelength: float
    span: tuple[float, float]
    """The wavelengths between which the response is over half its greatest."""
    vega_offset: float
    galactic: Floats
    """The extinction at each of `EBV_NODES`. A wide filter's is not proportional to E(B-V)."""
    mags: Singles
    """(nodes, kinds of dust)."""
    per_slope: Floats
    """(nodes,): the change in magnitude for a spectral slope that is greater by 1."""
    absorbed: Floats
    """(nodes,): the magnitudes that hydrogen takes."""


class Templates:
    """Integrates each filter when it is first asked for."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._dust = transmitted(tables.dust_av[:, None] * tables.extinctions[tables.dust_law])
        self.of = lru_cache(maxsize=256)(self._integrate)

    def _integrate(self, passband: Passband) -> Template:
        tables, wavelength = self.tables, self.tables.wavelength
        if isinstance(passband, str):
            names = tables.filters.tolist()
            if band_of(passband) not in names:
                raise InputError(f"this afterglow model has no curve for {passband}; retrain it")
            index = names.index(passband if passband in names else band_of(passband))
            response, vega_offset = tables.responses[index], tables.vega_offsets[index]
        else:
            response = passband.response(wavelength)
            vega_offset = magnitude(band_flux(tables.vega, response))
        counts = response * power_law(wavelength, SLOPE) / response.sum()
        reddened = transmitted(EBV_NODES[:, None] * tables.galactic)

        # Summed in the rest frame, where the dust is the same at every redshift.
        log_wavelength = np.log(wavelength)
        log_observed = log_wavelength + tables.nodes[:, None]
        passed = np.interp(log_observed, log_wavelength, counts, right=0) * tables.hydrogen
        total = passed.sum(axis=1)
        mean = (passed * log_observed).sum(axis=1) / np.maximum(total, _NO_LIGHT)
        centre = band_flux(log_wavelength, response)
        seen_at = np.exp(np.where(total > _NO_LIGHT, mean, centre))
        strong = wavelength[response >= response.max() / 2]
        return Template(
            wavelength=float(np.exp(centre)),
            span=(float(strong[0]), float(strong[-1])),
            vega_offset=float(vega_offset),
            galactic=magnitude(band_flux(reddened, counts)),
            mags=magnitude(passed @ self._dust.T + _NO_LIGHT).astype(np.float32),
            per_slope=magnitude(power_law(seen_at, 1)),
            absorbed=np.maximum(magnitude(total / counts.sum() + _NO_LIGHT), 0),
        )

    def spectrum(self, node: int, dust: int, slope: float) -> tuple[Floats, Floats]:
        """Observed wavelengths, and the magnitude at each on the scale of `Template.mags`."""
        observed = self.tables.wavelength * np.exp(self.tables.nodes[node])
        flux = power_law(observed, slope) * self.tables.hydrogen[node] * self._dust[dust]
        return observed, magnitude(flux + _NO_LIGHT)
