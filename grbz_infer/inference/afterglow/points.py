"""Putting each point on one scale: AB, without the Milky Way's dust."""

from math import isnan
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.passbands import Passband
from grbz_infer.bursts.photometry import (
    LATEST,
    LIMIT_SIGMAS,
    MAX_EBV,
    VEGA,
    Photometry,
    magnitude_of,
)
from grbz_infer.errors import InputError
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.afterglow.templates import EBV_NODES, Template, Templates

MAX_POINTS = 50_000
MAX_FILTERS = 40

_WORST_ERROR = 0.55 * np.log(10) / 2.5  # of the flux: 0.55 mag, or 2 sigma
_GIVEN_EBV_ERROR = 0.1  # relative
_MAP_EBV_ERROR = (0.01, 0.25)  # absolute and relative: the map's cells are a degree wide


class Reddening(NamedTuple):
    """The Galactic E(B-V) of the points that have none of their own."""

    ebv: float
    error: float
    source: str
    """`given`, `map` or `typical`."""


class Standardised(NamedTuple):
    """The points that can be used."""

    rows: Indices
    """Where each is in the photometry."""
    passbands: list[Passband]
    templates: list[Template]
    band: Indices
    """Each point's index in those two."""
    mag: Floats
    """NaN for a detection that has none."""
    error: Floats
    """NaN if not given."""
    is_limit: Mask
    log_time: Floats
    dust_error: Floats
    """What one sigma of the Galactic E(B-V) does to the magnitude."""


def find_reddening(tables: Tables, ebv: float, ra: float, dec: float) -> Reddening:
    """The value that was given, else the map's, else a typical one."""
    if ebv < 0 or ebv > MAX_EBV:
        raise InputError(f"ebv must be 0 to {MAX_EBV:g} (found {ebv:g})")
    if not isnan(ebv):
        return Reddening(ebv, _GIVEN_EBV_ERROR * ebv, "given")
    if isnan(ra) or isnan(dec):
        return Reddening(float(tables.typical_ebv[0]), float(tables.typical_ebv[1]), "typical")
    if abs(dec) > 90 or abs(ra) > 360:
        raise InputError(f"ra = {ra:g} and dec = {dec:g} are not a position in degrees")
    ebv = min(tables.ebv_at(ra, dec), MAX_EBV)
    return Reddening(ebv, _MAP_EBV_ERROR[0] + _MAP_EBV_ERROR[1] * ebv, "map")


def standardise(photometry: Photometry, reddening: Reddening, templates: Templates) -> Standardised:
    """The points of the first three days. A detection under 2 sigma becomes a limit."""
    if len(photometry) > MAX_POINTS:
        raise InputError(f"a burst may have {MAX_POINTS:,} photometric points; bin its light curve")
    rows = np.flatnonzero(~((photometry.time <= 0) | (photometry.time > LATEST)))
    used = photometry.take(rows)
    passbands, band = _passbands(used)
    seen = [templates.of(passband) for passband in passbands]

    has_ebv = ~np.isnan(used.ebv)
    ebv = np.where(has_ebv, used.ebv, reddening.ebv)
    ebv_error = np.where(has_ebv, _GIVEN_EBV_ERROR * ebv, reddening.error)
    curves = np.array([each.galactic for each in seen]).reshape(len(seen), len(EBV_NODES))
    below = np.searchsorted(EBV_NODES[1:-1], ebv)
    per_ebv = (np.diff(curves) / np.diff(EBV_NODES))[band, below]
    extinction = curves[band, below] + per_ebv * (ebv - EBV_NODES[below])

    is_weak = (used.flux_err > _WORST_ERROR * used.flux) & ~used.is_limit
    mag = magnitude_of(np.where(is_weak, as_limit(used.flux, used.flux_err), used.flux))
    mag += (used.system == VEGA) * np.array([each.vega_offset for each in seen])[band]
    mag, error = mag - extinction, used.mag_err
    is_limit, log_time = used.is_limit | is_weak, np.log10(used.time)
    return Standardised(
        rows, passbands, seen, band, mag, error, is_limit, log_time, per_ebv * ebv_error
    )


def as_limit(flux: Floats, error: Floats) -> Floats:
    """The limit that an insignificant measurement amounts to: 3 sigma, or 2 above its flux."""
    return np.asarray(np.maximum(LIMIT_SIGMAS * error, flux + 2 * error))


def _passbands(points: Photometry) -> tuple[list[Passband], Indices]:
    """The distinct filters, in an order that does not depend on that of the points."""
    each = points.passband.tolist()
    passbands = sorted(
        set(each), key=lambda passband: (str(passband), isinstance(passband, str), passband)
    )
    if len(passbands) > MAX_FILTERS:
        raise InputError(f"a burst may have {MAX_FILTERS} filters, not {len(passbands)}")
    index = {passband: position for position, passband in enumerate(passbands)}
    return passbands, np.array([index[passband] for passband in each], np.intp)
