"""How a burst's photometry gave its p(z): the points used, and the solution at each peak."""

from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.photometry import LATEST, Photometry
from grbz_infer.inference.afterglow.epoch import Epoch, Likelihood
from grbz_infer.inference.afterglow.faults import LIKELY, chances_wrong
from grbz_infer.inference.afterglow.light_curve import typical_decay
from grbz_infer.inference.afterglow.likelihood import Terms, expected_brightness, predict
from grbz_infer.inference.afterglow.points import Reddening
from grbz_infer.inference.gridded import CENTRES, EDGES
from grbz_infer.inference.peaks import find_peaks
from grbz_infer.times import DAY

USED = "used"
AS_LIMIT = "used as a limit: it is under 2 sigma"
LATE = f"left out: after {LATEST / DAY:g} days a supernova or the host may dominate"
EARLY = "left out: its time is not after the trigger"
SUPERSEDED = "left out: this filter has a detection or a more telling limit"
STRAY = "given little weight: it lies far off the light curve"
WRONG = "given little weight: this filter does not fit the others"


class Sed(NamedTuple):
    """The photometry at one epoch, in AB and without Galactic extinction, from blue to red."""

    filter: list[str]
    wavelength: Floats
    mag: Floats
    mag_err: Floats
    """With the error of moving it to this epoch, and without that of its calibration."""
    is_limit: Mask
    time: float
    """Seconds since the trigger; NaN if the points have no times."""


class Peak(NamedTuple):
    """One solution."""

    z: float
    """Where the probability for each unit of ln(1+z) is greatest."""
    z_range: tuple[float, float]
    """The central 68% of this peak."""
    probability: float
    av: float
    """The host's mean A_V, given the photometry and this redshift."""
    dust_law: str
    slope: float
    """F_nu is proportional to nu^-slope."""
    wavelength: Floats
    mag: Floats
    """The best-fitting spectrum in AB, at those observed wavelengths and the epoch of the `Sed`."""


class Explanation(NamedTuple):
    """What `Weighed.explain` returns."""

    fates: list[str]
    """What became of each point, in the photometry's order."""
    reddening: Reddening | None
    """None if every point that was used has its own E(B-V)."""
    sed: Sed | None
    peaks: list[Peak]
    """The most probable first. There are none, and no `sed`, if no point could be used."""


def explain(
    likelihood: Likelihood,
    photometry: Photometry,
    reddening: Reddening,
    epoch: Epoch | None,
    before: Floats,
    after: Floats,
) -> Explanation:
    """`before` and `after` are the masses without and with the photometry."""
    fates = np.where(photometry.time > LATEST, LATE, EARLY).astype(object)
    if epoch is None:
        return Explanation(fates.tolist(), None, None, [])
    points, bands = epoch
    terms = likelihood.terms(epoch)
    chances = chances_wrong(terms, likelihood.nodes, before)
    is_wrong = np.isin(points.band, bands.band[: bands.detections][chances > LIKELY])
    is_weak = points.is_limit & ~photometry.is_limit[points.rows]
    fates[points.rows] = np.select(
        [~bands.is_used, is_wrong, bands.is_stray, is_weak],
        [SUPERSEDED, WRONG, STRAY, AS_LIMIT],
        USED,
    )

    fading = float(typical_decay(bands.log_time)) + bands.departure
    wavelength = np.array([points.templates[index].wavelength for index in bands.band])
    order = np.argsort(wavelength)
    sed = Sed(
        [str(points.passbands[index]) for index in bands.band[order]],
        wavelength[order],
        bands.mag[order] + fading,
        bands.error[order],
        order >= bands.detections,
        10**bands.log_time,
    )
    peaks = [_solve(likelihood, epoch, terms, after, cells, fading) for cells in find_peaks(after)]
    needs_ebv = np.isnan(photometry.ebv[points.rows]).any()
    return Explanation(fates.tolist(), reddening if needs_ebv else None, sed, peaks)


def _solve(
    likelihood: Likelihood,
    epoch: Epoch,
    terms: Terms,
    masses: Floats,
    cells: Indices,
    fading: float,
) -> Peak:
    tables, fitted, count = likelihood.templates.tables, likelihood.fitted, epoch.bands.detections
    top = CENTRES[cells[masses[cells].argmax()]]
    node = int(abs(tables.nodes - top).argmin())
    shares = terms.shares[node].astype(np.float64)
    wrong, dust = map(int, np.unravel_index(shares.argmax(), shares.shape))
    by_dust = shares.sum(axis=0) / shares.sum()

    # The brightness and slope are their Gaussian means, given the detections that are right.
    trials = likelihood.trials(epoch)
    miss, covariance = predict(trials, count, fitted)
    right = np.flatnonzero(np.arange(count) != wrong - 1)
    pull = np.linalg.solve(covariance[node][np.ix_(right, right)], miss[node, right, dust])
    slope = (
        fitted.slope + np.exp(2 * fitted.log_slope_spread) * trials.per_slope[node, right] @ pull
    )
    shared = np.exp(2 * fitted.log_brightness_spread)
    shared += epoch.bands.covariance[np.ix_(right, right)].min(initial=np.inf) if len(right) else 0
    brightness = expected_brightness(tables.nodes, fitted)[node] + shared * pull.sum()
    if not len(right):  # as bright as the limits allow, if that is fainter than usual
        brightness += miss[node, count:, dust].max(initial=0)
    wavelength, mag = likelihood.templates.spectrum(node, dust, slope)

    below = np.append(0, np.cumsum(masses[cells]))
    edges = EDGES[cells[0] : cells[-1] + 2]
    low, high = np.expm1(np.interp(below[-1] * np.array([0.16, 0.84]), below, edges))
    return Peak(
        z=float(np.expm1(top)),
        z_range=(float(low), float(high)),
        probability=float(below[-1]),
        av=float(by_dust @ tables.dust_av),
        dust_law=str(tables.laws[np.bincount(tables.dust_law, by_dust).argmax()]),
        slope=float(slope),
        wavelength=wavelength,
        mag=mag + brightness + fading,
    )
