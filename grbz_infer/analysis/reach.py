"""How far each burst of a flux-limited sample could be seen, with its own spectrum.

Moved from z to z', a burst has its luminosity multiplied by ((1+z')/(1+z))^k, and its rest-frame
Epeak by the same ratio to the power delta. Its reach is where its flux first falls to the limit.
Distances are log10 of the luminosity over the flux, in which log flux is nearly a straight line.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.analysis.emission import RestFrame
from grbz_infer.analysis.flux_limit import FluxLimited
from grbz_infer.arrays import Floats
from grbz_infer.physics.spectra import PIVOT, Spectrum, energy_flux, photon_flux

_Z = np.array([9e-4, 0.05, 0.2, 0.45, 0.8, 1.3, 2, 2.8, 3.8, 5, 7, 10, 16, 30])
_STRETCH = np.log10(1 + _Z)
_COMMON = int(np.searchsorted(_Z, 2))
_LOG_EPEAK = np.linspace(0.5, 4.5, 17)  # keV
_BLOCK_ROWS = 256


class _ByEpeak:
    """log10 of each burst's spectrum integrated over a band, as its Epeak is moved."""

    def __init__(self, sample: FluxLimited, band: tuple[float, float], in_photons: bool) -> None:
        integral, epeak = photon_flux if in_photons else energy_flux, 10**_LOG_EPEAK
        alpha, beta, _ = (np.asarray(column)[:, None] for column in sample.spectra)
        blocks = np.array_split(np.arange(len(alpha)), 1 + len(alpha) // _BLOCK_ROWS)
        table = np.vstack([integral(Spectrum(alpha[b], beta[b], epeak), *band) for b in blocks])
        # As a function of E / Epeak alone, a spectrum keeps its amplitude in every frame.
        table = np.log10(np.maximum(table, 1e-99)) - alpha * np.log10(epeak / PIVOT)
        self._values = table.astype(np.float32).ravel()
        self._steps = np.diff(self._values, append=np.float32(0))
        self._starts = len(epeak) * np.arange(len(alpha))[:, None]

    def __call__(self, log_epeak: NDArray[Any]) -> NDArray[Any]:
        """At (bursts, any number of) Epeaks; straight on beyond the table."""
        position = (log_epeak - _LOG_EPEAK.item(0)) / np.ptp(_LOG_EPEAK[:2]).item()
        below = np.floor(position).clip(0, len(_LOG_EPEAK) - 2)
        cell = self._starts + below.astype(np.intp)
        return np.asarray(self._values.take(cell) + (position - below) * self._steps.take(cell))


class Placed(NamedTuple):
    """The bursts, each at one redshift."""

    distance: Floats
    stretch: Floats
    """log10(1+z)."""
    log_epeak: Floats
    """In the rest frame."""
    log_luminosity: Floats


class Track(NamedTuple):
    """The bursts' fluxes from z = 0 to 30, for one delta."""

    distances: Floats
    margins: NDArray[np.float32]
    """(bursts, distances): log10 of the flux over the limit, for k = 0."""
    stretches: NDArray[np.float32]
    """log10 of (1+z') / (1+z)."""

    def at(self, k: float) -> tuple[Floats, Floats]:
        """Each burst's reach, and the log of the flux that it would have at z = 2."""
        margins = self.margins + np.float32(k) * self.stretches
        rows, lost = np.arange(len(margins)), (margins[:, 1:] < 0).argmax(axis=1)
        before, after = np.maximum(margins[rows, lost], 1e-9), margins[rows, lost + 1]
        share = np.where(after < 0, before / (before + abs(after)), np.inf)
        return self.distances[lost] + share * np.diff(self.distances)[lost], margins[:, _COMMON]


class Survey:
    """From luminosities to the fluxes that a sample was chosen by, and back."""

    def __init__(self, sample: FluxLimited, frame: RestFrame) -> None:
        self._sample, self._frame = sample, frame
        self._distances = frame.log_distance_factor(_Z, True)
        self._seen = _ByEpeak(sample, sample.band, sample.field == "peak_photon_flux")
        self._emitted = _ByEpeak(sample, frame.band or sample.band, False)
        self._log_flux = np.log10(sample.flux)[:, None]

    def _log_yield(self, log_epeak: NDArray[Any], stretch: NDArray[Any]) -> NDArray[Any]:
        """log10 of the survey's flux over the energy flux that the luminosity counts."""
        observed = log_epeak - stretch
        if self._frame.band is None:
            return np.asarray(self._seen(observed) - self._emitted(observed))
        return np.asarray(self._seen(observed) - self._emitted(log_epeak) + 2 * stretch)

    def place(self, z: Floats, slope: float, offset: float) -> Placed:
        """Bursts without an Epeak get one that grows as the luminosity to the power `slope`.

        At their median luminosity it is the sample's typical one, times 10^`offset`.
        """
        distance = self._frame.log_distance_factor(z, True)
        # Interpolated as a track is, so that each passes through its burst's own flux.
        stretch = np.interp(distance, self._distances, _STRETCH)

        def luminosities(log_epeak: Floats) -> Floats:
            per_yield = self._log_flux - self._log_yield(log_epeak[:, None], stretch[:, None])
            return np.asarray(per_yield[:, 0] + distance)

        observed, has_spectrum = np.log10(self._sample.spectra.epeak), self._sample.has_spectrum
        log_epeak = observed + stretch
        if not has_spectrum.all():
            first = luminosities(log_epeak)
            implied = observed + offset + np.median(stretch) + slope * (first - np.median(first))
            log_epeak = np.where(has_spectrum, log_epeak, implied.clip(1.0, 4.0))
        return Placed(distance, stretch, log_epeak, luminosities(log_epeak))

    def track(self, placed: Placed, delta: float) -> Track:
        """The bursts' fluxes at other redshifts."""
        per_limit = placed.log_luminosity - np.log10(self._sample.threshold)
        own, log_epeak, per_limit, grid, distances = (
            each.astype(np.float32)
            for each in (placed.stretch, placed.log_epeak, per_limit, _STRETCH, self._distances)
        )
        stretches = grid - own[:, None]
        yields = self._log_yield(log_epeak[:, None] + np.float32(delta) * stretches, grid)
        return Track(self._distances, yields + (per_limit[:, None] - distances), stretches)
