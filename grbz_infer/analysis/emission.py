"""A burst's whole emission, or its peak, and what that becomes in the rest frame."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any

import numpy as np

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.checks import is_poor_fit, measured_shape
from grbz_infer.bursts.measurements import Measurements, energy_band
from grbz_infer.errors import InputError
from grbz_infer.physics.cosmology import FlatCosmology
from grbz_infer.physics.elementwise import given, or_else
from grbz_infer.physics.energetics import (
    BOLOMETRIC,
    isotropic_energy,
    isotropic_luminosity,
    k_correction,
)
from grbz_infer.physics.spectra import Spectrum, energy_flux, photon_flux

_LOG_Z = np.linspace(np.log(1e-6), np.log(100), 2000)
_STRETCH = np.linspace(0, np.log(31), 16)
"""ln(1+z) at which k-corrections are tabulated for draws."""
_BLOCK_ROWS = 2048


class RestFrame:
    """A cosmology, and the rest-frame band in keV; None for the paper's uncorrected form."""

    def __init__(
        self, cosmology: Any = None, band: tuple[float, float] | None = BOLOMETRIC
    ) -> None:
        if band is not None and not (0 < band[0] < band[1] and isfinite(band[1])):
            raise InputError("the rest-frame band must be two energies in keV, the lower first")
        self.cosmology = FlatCosmology() if cosmology is None else cosmology
        self.band = band
        # Tabulated once, to 1e-5: draws ask for millions of distances.
        z = np.exp(_LOG_Z)
        self._log_factors = [
            np.log10(isotropic(1.0, z, self.cosmology))
            for isotropic in (isotropic_energy, isotropic_luminosity)
        ]

    def log_distance_factor(self, z: Floats, at_peak: bool) -> Floats:
        """log10 of Liso over the flux at the peak, and otherwise of Eiso over the fluence."""
        return np.interp(np.log(z), _LOG_Z, self._log_factors[at_peak])

    def metadata(self) -> dict[str, str]:
        """What output files record."""
        band = "{:g}-{:g} keV, rest frame".format(*self.band) if self.band else "as measured"
        return {"cosmo": str(self.cosmology), "eband": band}


@dataclass
class Emission:
    """An entry for each burst, as a column vector, so that it broadcasts against redshifts."""

    at_peak: bool
    alpha: Floats
    beta: Floats
    epeak: Floats
    alpha_err: Floats
    beta_err: Floats
    epeak_err: Floats
    emin: Floats
    emax: Floats
    brightness: Floats
    """The fluence or the peak flux: in energy, or in photons where `in_photons`."""
    brightness_err: Floats
    in_photons: Mask
    is_poor: Mask

    def take(self, rows: Mask | Indices) -> "Emission":
        """Some of the bursts."""
        return replace(self, **{n: v[rows] for n, v in vars(self).items() if n != "at_peak"})

    @property
    def has_spectrum(self) -> Mask:
        """Which bursts have a whole fit that can be believed."""
        is_usable: Mask = given(self.alpha) & given(self.epeak) & ~self.is_poor
        return is_usable[:, 0]

    def log_k_corrected(self, z: Floats, band: tuple[float, float] | None) -> Floats:
        """log10 of the energy fluence or flux in the rest-frame band."""
        spectrum, measured = Spectrum(self.alpha, self.beta, self.epeak), (self.emin, self.emax)
        brightness = self.brightness
        if self.in_photons.any():
            per_photon = energy_flux(spectrum, *measured) / photon_flux(spectrum, *measured)
            brightness = brightness * np.where(self.in_photons, per_photon, 1.0)
        correction = k_correction(spectrum, z, measured, band) if band else np.ones_like(z)
        with np.errstate(divide="ignore"):  # a band far above the cutoff holds nothing
            return np.log10(brightness * correction)

    def log_isotropic(self, z: Floats, frame: RestFrame) -> Floats:
        """log10 of Liso at the peak, and otherwise of Eiso."""
        return self.log_k_corrected(z, frame.band) + frame.log_distance_factor(z, self.at_peak)

    def tabulate_isotropic(self, frame: RestFrame) -> Callable[[Floats], Floats]:
        """`log_isotropic` as a quick function of one redshift for each burst."""
        rows = np.arange(len(self.brightness))
        corrected = np.vstack(
            [
                self.take(block).log_k_corrected(np.expm1(_STRETCH), frame.band)
                for block in np.array_split(rows, 1 + len(rows) // _BLOCK_ROWS)
            ]
        )

        def at(z: Floats) -> Floats:
            position = np.minimum(np.log1p(z) / _STRETCH[1], len(_STRETCH) - 1.001)
            below = position.astype(int)
            low, high = corrected[rows, below], corrected[rows, below + 1]
            in_band = low + (position - below) * (high - low)
            return np.asarray(in_band + frame.log_distance_factor(z, self.at_peak))

        return at


def read_emission(bursts: Measurements, at_peak: bool) -> Emission:
    """The time-integrated emission, or the peak's. A missing error counts as zero.

    A peak without a fit of its own takes the time-integrated one.
    """
    column = bursts.column
    use_peak = at_peak & (given(column("peak_alpha")) | given(column("peak_epeak")))
    arrays: dict[str, Any] = {}
    shapes = (measured_shape(bursts.values, prefix) for prefix in ("peak_", ""))
    for name, at_its_peak, integrated in zip(Spectrum._fields, *shapes, strict=True):
        arrays[name] = np.where(use_peak, at_its_peak, integrated).astype(np.float64)
        error = np.where(use_peak, column(f"peak_{name}_err"), column(f"{name}_err"))
        arrays[f"{name}_err"] = or_else(error, 0.0)
    arrays["is_poor"] = np.where(use_peak, *(is_poor_fit(bursts.values, p) for p in ("peak_", "")))
    field = "peak_flux" if at_peak else "fluence"
    arrays["in_photons"] = in_photons = at_peak & np.isnan(column(field))
    arrays["brightness"] = np.where(in_photons, column("peak_photon_flux"), column(field))
    error = np.where(in_photons, column("peak_photon_flux_err"), column(f"{field}_err"))
    arrays["brightness_err"] = or_else(error, 0.0)
    bands = (energy_band(bursts.values, name) for name in ("peak_photon_flux", field))
    for edge, of_photons, of_energy in zip(("emin", "emax"), *bands, strict=True):
        arrays[edge] = np.where(in_photons, of_photons, of_energy)
    return Emission(
        at_peak, **{n: np.broadcast_to(a, len(bursts))[:, None] for n, a in arrays.items()}
    )
