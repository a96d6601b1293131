"""How a burst's photometry gave its p(z): the points used, and the solution at each peak."""

from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.photometry import LATEST, LIMIT_SIGMAS, Photometry
from grbz_infer.inference.afterglow.conflicts import LIKELY
from grbz_infer.inference.afterglow.light_curve import DETECTION_SIGMAS, UNUSED, Bands, limit_error
from grbz_infer.inference.afterglow.points import Reddening
from grbz_infer.inference.afterglow.solutions import NONE_WRONG, Cells, Solutions
from grbz_infer.inference.afterglow.templates import Templates
from grbz_infer.inference.gridded import CENTRES, EDGES
from grbz_infer.inference.peaks import find_peaks
from grbz_infer.physics.afterglow import magnitude
from grbz_infer.times import DAY

USED = "used"
AS_FLUX = f"used as a faint flux: it is under {DETECTION_SIGMAS:g} sigma"
LATE = f"left out: after {LATEST / DAY:g} days a supernova or the host may dominate"
EARLY = "left out: its time is not after the trigger"
NO_ERROR = "left out: a flux that is not positive needs its error"
SUPERSEDED = "left out: this filter has a detection or a more telling limit"
STRAY = "given little weight: it lies far off the light curve"
WRONG = "given little weight: it probably is wrong, as it does not fit the other filters"

_DRAWS = 200


class Sed(NamedTuple):
    """The photometry at one epoch, in AB and without Galactic extinction, from blue to red."""

    filter: list[str]
    wavelength: Floats
    mag: Floats
    """A faint flux is shown as a limit: at 3 sigma, or 2 above it if that is brighter."""
    mag_err: Floats
    """With the error of moving it to this epoch, and without the floor."""
    is_limit: Mask
    time: float
    """Seconds since the trigger; NaN if the points have no times."""


class BestFit(NamedTuple):
    """The afterglow that fits best at one peak of p(z)."""

    z: float
    """Where the probability for each unit of ln(1+z) is greatest."""
    z_range: tuple[float, float]
    """The central 68% of this peak."""
    probability: float
    av: float
    """The host's most probable A_V at this redshift, under its most probable law."""
    dust_law: str
    slope: float
    """F_nu is proportional to nu^-slope."""
    wavelength: Floats
    mag: Floats
    """That spectrum in AB, at those observed wavelengths and the epoch of the `Sed`."""
    band_mags: Floats
    """The same through each filter of the `Sed`."""
    wrong: int | None
    """The place in the `Sed` of the filter that this solution needs to be wrong, if it does."""


class Explanation(NamedTuple):
    """What `Weighed.explain` returns."""

    fates: list[str]
    """What became of each point, in the photometry's order."""
    reddening: Reddening | None
    """None if every point that was used has its own E(B-V)."""
    sed: Sed | None
    peaks: list[BestFit]
    """The most probable first. There are none, and no `sed`, if no point could be used."""


def explain(
    templates: Templates,
    photometry: Photometry,
    reddening: Reddening,
    solutions: Solutions | None,
    masses: Floats,
) -> Explanation:
    """`masses` is the p(z) with the photometry in it."""
    is_empty = (photometry.flux <= 0) & ~(photometry.flux_err > 0)
    unused = [photometry.time > LATEST, photometry.time <= 0, is_empty]
    fates = np.select(unused, [LATE, EARLY, NO_ERROR], SUPERSEDED).astype(object)
    if solutions is None:
        return Explanation(fates.tolist(), None, None, [])
    chances = solutions.chances_wrong(solutions.at_nodes(masses))
    choice = int(chances.sum(axis=1).argmax())
    bands = solutions.choices[choice]
    is_used = bands.band != UNUSED
    is_wrong = chances.sum(axis=0)[1 + bands.band] > LIKELY
    is_weak = (bands.band >= bands.detections) & ~photometry.is_limit
    used = np.select([is_wrong, bands.is_stray, is_weak], [WRONG, STRAY, AS_FLUX], USED)
    fates[is_used] = used[is_used]
    for row in np.flatnonzero(is_used & (bands.points.system != photometry.system)):
        system = bands.points.system[row]
        share = chances[[each.points.system[row] == system for each in solutions.choices]].sum()
        fates[row] += f"; its system is not stated, and is {system} with {share:.0%} probability"

    order = np.argsort([each.wavelength for each in bands.templates])
    peaks = [_solve(templates, solutions, choice, order, masses, c) for c in find_peaks(masses)]
    needs_ebv = np.isnan(photometry.ebv[is_used]).any()
    return Explanation(
        fates.tolist(), reddening if needs_ebv else None, sed_of(bands, order), peaks
    )


def sed_of(bands: Bands, order: Indices) -> Sed:
    """The bands in the given order, as they are drawn."""
    is_limit = order >= bands.detections
    in_sigmas = np.maximum(LIMIT_SIGMAS, bands.sigmas + 2)
    in_sigmas[: bands.detections] = 1
    is_stated = bands.points.is_limit & (bands.band != UNUSED)
    in_sigmas[bands.band[is_stated]] = 1 / limit_error(bands.points)[is_stated]
    return Sed(
        [str(bands.passbands[index]) for index in order],
        np.array([bands.templates[index].wavelength for index in order]),
        bands.mag[order] + magnitude(in_sigmas[order]) + bands.fading,
        bands.error[order],
        is_limit,
        10**bands.log_time,
    )


def _solve(
    templates: Templates,
    solutions: Solutions,
    choice: int,
    order: Indices,
    masses: Floats,
    cells: Indices,
) -> BestFit:
    tables, bands = templates.tables, solutions.choices[choice]
    top = CENTRES[cells[masses[cells].argmax()]]
    node = int(abs(tables.nodes - top).argmin())
    shares = solutions.terms[choice].shares[node]
    by_band = shares.sum(axis=1) / shares.sum()
    wrong = NONE_WRONG if by_band[0] > LIKELY else int(by_band[1:].argmax())
    by_dust = shares[1 + wrong]
    law = np.bincount(tables.dust_law, by_dust).argmax()
    dust = int((by_dust * (tables.dust_law == law)).argmax())

    cell = Cells(*(np.full(_DRAWS, each) for each in (choice, node, wrong, dust)))
    drawn = solutions.draw_afterglows(cell, np.random.default_rng(0))
    wavelength, mag = templates.spectrum(node, dust, drawn.slope.mean())
    below = np.append(0, np.cumsum(masses[cells]))
    edges = EDGES[cells[0] : cells[-1] + 2]
    low, high = np.expm1(np.interp(below[-1] * np.array([0.16, 0.84]), below, edges))
    return BestFit(
        z=float(np.expm1(top)),
        z_range=(float(low), float(high)),
        probability=float(below[-1]),
        av=float(tables.dust_av[dust]),
        dust_law=str(tables.laws[law]),
        slope=float(drawn.slope.mean()),
        wavelength=wavelength,
        mag=mag + drawn.brightness.mean() + bands.fading,
        band_mags=drawn.model.mean(axis=0)[order] + bands.fading,
        wrong=None if wrong == NONE_WRONG else order.tolist().index(wrong),
    )
