"""The part of a catalogue that is complete above a peak flux, and its luminosities."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from grbz_infer.analysis.emission import Emission, RestFrame
from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.conversion import TYPICAL_SPECTRUM, conversion_spectrum
from grbz_infer.bursts.fields import FIELDS
from grbz_infer.bursts.measurements import Measurements, energy_band, instrument_code, peak_window
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import or_else
from grbz_infer.physics.energetics import BOLOMETRIC
from grbz_infer.physics.spectra import Spectrum, energy_flux, photon_flux

FEWEST_BURSTS = 40
MOST_MISSING = 0.1
"""The share of a flux-limited sample that may be left out of it."""

_MARGIN = 1.5  # above the peak of the counts, where the trigger still misses some
_SMOOTHING = 0.15  # dex
_ROUNDING = 1e-6  # of single precision
_TYPICAL_STRETCH = 3.0  # 1 + z
_EPEAK_DOUBT = 2.0  # the factor by which Epeak scatters, which no one spectrum can stand for
_STRETCH = np.geomspace(1, 31, 100)


class LogLuminosities(NamedTuple):
    """Of each burst, in log10 erg/s."""

    limit: Floats
    """That of the flux limit at its redshift, with the typical spectrum."""
    typical: Floats
    """Its own with the typical spectrum, which that limit cuts exactly."""
    own: Floats
    """With its own spectrum, if it has one."""


@dataclass
class FluxLimited:
    """The bursts at or above a limit."""

    limit: float
    is_default: bool
    field: str
    band: tuple[float, float]
    threshold: float
    """Halfway from the faintest of them to the next burst: catalogues round their fluxes."""
    rows: Indices
    emission: Emission
    """At the peak."""
    has_spectrum: Mask
    typical: Spectrum
    """The sample's median spectrum, in the rest frame."""

    @property
    def unit(self) -> str:
        """Of the limit."""
        return FIELDS[self.field].unit

    def take(self, rows: Indices) -> "FluxLimited":
        """Some of these bursts."""
        emission, has_spectrum = self.emission.take(rows), self.has_spectrum[rows]
        return replace(self, rows=self.rows[rows], emission=emission, has_spectrum=has_spectrum)

    def luminosities(self, frame: RestFrame) -> Callable[[Floats, float], LogLuminosities]:
        """A function of the bursts' redshifts, and of a normal deviate for the typical Epeak."""
        alpha, beta, epeak = self.typical
        epeaks = np.outer(_EPEAK_DOUBT ** np.array([-1.0, 0, 1]), np.divide(epeak, _STRETCH))
        observed = Spectrum(alpha, beta, epeaks)
        integral = photon_flux if self.field == "peak_photon_flux" else energy_flux
        wanted = [edge / _STRETCH for edge in frame.band] if frame.band else self.band
        softer, at_limit, harder = np.log10(
            self.threshold * energy_flux(observed, *wanted) / integral(observed, *self.band)
        )
        above = np.log10(self.emission.brightness[:, 0] / self.threshold)
        own = self.emission.tabulate_isotropic(frame)

        def at(z: Floats, deviate: float) -> LogLuminosities:
            limit = np.interp(1 + z, _STRETCH, at_limit + deviate * (harder - softer) / 2)
            limit += frame.log_distance_factor(z, True)
            typical = limit + above
            return LogLuminosities(limit, typical, np.where(self.has_spectrum, own(z), typical))

        return at


def default_limit(flux: Floats) -> float:
    """1.5 times the flux at which the counts per dex peak, to two digits."""
    log_flux = np.log10(flux)
    edges = np.arange(log_flux.min() - 0.005, log_flux.max() + 0.01, 0.01)
    centres = edges[1:] - 0.005
    kernels = np.exp(-(((centres[:, None] - centres) / _SMOOTHING) ** 2) / 2)
    peak = centres[np.argmax(kernels @ np.histogram(log_flux, edges)[0])]
    return float(f"{_MARGIN * 10**peak:.2g}")


def _counts_fall_short(flux: Floats, limit: float) -> bool:
    """Whether bursts just above the limit are clearly rarer than brighter ones."""
    counts = np.bincount((np.log(flux / limit) / np.log(_MARGIN)).astype(int))
    return bool(counts.max() - counts[0] > 3 * np.sqrt(counts.max() + counts[0]))


def _one_survey(bursts: Measurements) -> tuple[str, tuple[float, float], Floats]:
    """The kind of peak flux that most bursts have, its band, and its values: NaN for the rest."""
    values, most = bursts.values, (1 - MOST_MISSING) * len(bursts)
    counts = {name: np.sum(bursts.column(name) > 0) for name in ("peak_photon_flux", "peak_flux")}
    field = next((name for name, count in counts.items() if count >= most), None)
    if field is None:
        raise InputError(
            f"only {max(counts.values()):,} of the {len(bursts):,} bursts have the same kind of "
            "peak flux, so no sample is complete above a limit"
        )
    instrument = or_else(bursts.column(marks.LENT_BY[field]), instrument_code(values))
    flux, window = bursts.column(field), np.round(np.log(peak_window(values, field)), 1)
    kinds = np.array(
        np.broadcast_arrays(*energy_band(values, field), window, instrument, flux)[:-1]
    )
    usual = np.median(kinds[:, flux > 0], axis=1)  # a majority's value is the median
    is_usual = (usual == kinds.T).all(axis=1) & (flux > 0)
    if is_usual.sum() < most:
        raise InputError(
            "the peak fluxes come from several instruments, bands or timescales, which share no "
            "limit; give one survey's catalogue"
        )
    return field, (float(usual[0]), float(usual[1])), np.where(is_usual, flux, np.nan)


def flux_limited(bursts: Measurements, limit: float | None = None) -> FluxLimited:
    """The bursts above the limit. `InputError` gives the reason if they are no complete sample."""
    field, band, flux = _one_survey(bursts)
    is_default, default = limit is None, default_limit(flux[flux > 0])
    limit = default if limit is None else limit
    rows, named = np.flatnonzero(flux >= limit * (1 - _ROUNDING)), f"{limit:g} {FIELDS[field].unit}"
    if len(rows) < FEWEST_BURSTS:
        raise InputError(f"{len(rows)} bursts are above {named}, and {FEWEST_BURSTS} are needed")
    if _counts_fall_short(flux[rows], limit):
        raise InputError(
            f"the catalogue is not complete down to {named}: bursts just above that are rarer "
            "than brighter ones" + ("" if is_default else f"; the default limit is {default:g}")
        )

    faintest = flux[rows].min()
    next_burst = np.max(flux[flux < faintest], initial=0) or min(limit, faintest)
    threshold = (faintest + max(next_burst, faintest / _MARGIN)) / 2 * (1 - _ROUNDING)

    shape = conversion_spectrum(bursts.take(rows).values, "peak_", BOLOMETRIC[1])
    alpha, beta, epeak, low, high, flux, zeros = (
        np.broadcast_to(column, len(rows)).astype(np.float64)[:, None]
        for column in (*shape, *band, flux[rows], 0)
    )
    # A power law, which is all that BAT measures, gives no bolometric luminosity.
    is_typical = (alpha == TYPICAL_SPECTRUM.alpha) & (epeak == TYPICAL_SPECTRUM.epeak)
    has_spectrum = ~(is_typical | np.isnan(epeak))[:, 0]
    typical = TYPICAL_SPECTRUM
    if has_spectrum.sum() >= len(rows) / 2:
        medians = np.median([alpha[has_spectrum, 0], epeak[has_spectrum, 0]], axis=1)
        typical = typical._replace(alpha=medians[0], epeak=medians[1])
    typical = typical._replace(epeak=np.multiply(typical.epeak, _TYPICAL_STRETCH))
    emission = Emission(
        True, alpha, beta, epeak, zeros, zeros, zeros, low, high, flux, zeros,
        np.full(flux.shape, field == "peak_photon_flux"), zeros > 0,
    )  # fmt: skip
    return FluxLimited(
        limit, is_default, field, band, threshold, rows, emission, has_spectrum, typical
    )
