"""The part of a catalogue that is complete above a peak flux."""

from dataclasses import dataclass, replace

import numpy as np

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.conversion import TYPICAL_SPECTRUM, conversion_spectrum
from grbz_infer.bursts.fields import FIELDS
from grbz_infer.bursts.measurements import Measurements, energy_band, instrument_code, peak_window
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import or_else
from grbz_infer.physics.energetics import BOLOMETRIC
from grbz_infer.physics.spectra import Spectrum

FEWEST_BURSTS = 40
MOST_MISSING = 0.1
"""The share of a flux-limited sample that may be left out of it."""

_MARGIN = 1.5  # above the peak of the counts, where the trigger still misses some
_SMOOTHING = 0.15  # dex
_ROUNDING = 1e-6  # of single precision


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
    flux: Floats
    spectra: Spectrum
    """At the peak, as observed. A burst without one of its own has the sample's typical one."""
    has_spectrum: Mask

    @property
    def unit(self) -> str:
        """Of the limit."""
        return FIELDS[self.field].unit

    @property
    def has_spectra(self) -> bool:
        """Whether enough bursts have an Epeak to speak for the rest."""
        return bool(self.has_spectrum.mean() >= 0.5)

    def take(self, rows: Indices) -> "FluxLimited":
        """Some of these bursts."""
        return replace(
            self,
            rows=self.rows[rows],
            flux=self.flux[rows],
            spectra=Spectrum(*np.array(self.spectra)[:, rows]),
            has_spectrum=self.has_spectrum[rows],
        )

    def above(self, factor: float) -> "FluxLimited":
        """Those above a limit that is so many times as high, to two digits."""
        limit = float(f"{factor * self.limit:.2g}")
        rows, threshold = _cut(self.flux, limit)
        return replace(self.take(rows), limit=limit, threshold=threshold, is_default=False)


def _cut(flux: Floats, limit: float) -> tuple[Indices, float]:
    """The bursts at or above a limit, and their `threshold`."""
    rows = np.flatnonzero(flux >= limit * (1 - _ROUNDING))
    faintest = flux[rows].min() if len(rows) else limit
    next_burst = np.max(flux[flux < faintest], initial=0) or min(limit, faintest)
    return rows, float((faintest + max(next_burst, faintest / _MARGIN)) / 2 * (1 - _ROUNDING))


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
    if not any(counts.values()):
        raise InputError(
            "they need the bursts' peak fluxes; give a survey's catalogue that has them"
        )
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
    (rows, threshold), named = _cut(flux, limit), f"{limit:g} {FIELDS[field].unit}"
    if len(rows) < FEWEST_BURSTS:
        raise InputError(f"{len(rows)} bursts are above {named}, and {FEWEST_BURSTS} are needed")
    if _counts_fall_short(flux[rows], limit):
        raise InputError(
            f"the catalogue is not complete down to {named}: bursts just above that are rarer "
            "than brighter ones" + ("" if is_default else f"; the default limit is {default:g}")
        )

    shape = conversion_spectrum(bursts.take(rows).values, "peak_", BOLOMETRIC[1])
    alpha, _, epeak = spectra = np.array([np.broadcast_to(v, len(rows)) for v in shape], np.float64)
    # A power law, which is all that BAT measures, gives no bolometric luminosity.
    is_typical = (alpha == TYPICAL_SPECTRUM.alpha) & (epeak == TYPICAL_SPECTRUM.epeak)
    has_spectrum = ~(is_typical | np.isnan(epeak))
    spectra[:, ~has_spectrum] = np.array(TYPICAL_SPECTRUM)[:, None]
    sample = FluxLimited(
        limit, is_default, field, band, threshold, rows, flux[rows].astype(np.float64),
        Spectrum(*spectra), has_spectrum,
    )  # fmt: skip
    if sample.has_spectra:
        for column in (alpha, epeak):
            column[~has_spectrum] = np.median(column[has_spectrum])
    return sample
