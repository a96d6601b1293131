"""Putting each point on one scale: AB, without the Milky Way's dust."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import isnan, log
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.passbands import Passband
from grbz_infer.bursts.photometry import (
    AB,
    LATEST,
    MAX_EBV,
    UNKNOWN_SYSTEM,
    VEGA,
    Photometry,
)
from grbz_infer.errors import InputError
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.afterglow.templates import EBV_NODES, Template

MAX_POINTS = 50_000
MAX_FILTERS = 80

_VEGA_SHARE = 0.8  # of the infrared magnitudes whose system is not stated, as most follow 2MASS
_MOST_UNKNOWN = 3  # telescopes whose systems are weighed apart; any others follow the last
_GIVEN_EBV_ERROR = 0.1  # relative
_MAP_EBV_ERROR = (0.01, 0.25)  # absolute and relative: the map's cells are a degree wide


class Reddening(NamedTuple):
    """The Galactic E(B-V) of the points that have none of their own."""

    ebv: float
    error: float
    source: str
    """`given`, `map` or `typical`."""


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


def is_usable(points: Photometry, latest: float = LATEST) -> Mask:
    """Those of the first three days, but for a flux under zero that has no error."""
    if len(points) > MAX_POINTS:
        raise InputError(f"a burst may have {MAX_POINTS:,} photometric points; bin its light curve")
    is_empty = (points.flux <= 0) & ~(points.flux_err > 0)
    return np.asarray(~((points.time <= 0) | (points.time > latest) | is_empty))


def distinct_passbands(points: Photometry) -> tuple[list[Passband], Indices]:
    """The filters, in an order that does not depend on that of the points, and each point's."""
    each = points.passband.tolist()
    passbands = sorted(
        set(each), key=lambda passband: (str(passband), isinstance(passband, str), passband)
    )
    if len(passbands) > MAX_FILTERS:
        raise InputError(f"a burst may have {MAX_FILTERS} filters, not {len(passbands)}")
    index = {passband: position for position, passband in enumerate(passbands)}
    return passbands, np.array([index[passband] for passband in each], np.intp)


def possible_systems(points: Photometry, rows: Indices) -> Iterator[tuple[float, Photometry]]:
    """The points under each choice of the systems unknown in `rows`, and its log-probability.

    One telescope's unknown systems are all AB or all Vega.
    """
    unknown = rows[points.system[rows] == UNKNOWN_SYSTEM]
    if not len(unknown):
        yield 0.0, points
        return
    team = np.unique(points.telescope[unknown], return_inverse=True)[1]
    team = np.minimum(team, _MOST_UNKNOWN - 1)
    for systems in product((VEGA, AB), repeat=team.max() + 1):
        system = points.system.copy()
        system[unknown] = np.array(systems, object)[team]
        chances = (_VEGA_SHARE if each == VEGA else 1 - _VEGA_SHARE for each in systems)
        yield sum(map(log, chances)), points.replace(system=system)


def to_ab(
    points: Photometry, reddening: Reddening, seen: Sequence[Template], band: Indices
) -> tuple[Floats, Floats]:
    """What to add to each magnitude to make it AB and remove the Galaxy's dust, and its error.

    `band` is each point's place in `seen`.
    """
    has_ebv = ~np.isnan(points.ebv)
    ebv = np.where(has_ebv, points.ebv, reddening.ebv)
    ebv_error = np.where(has_ebv, _GIVEN_EBV_ERROR * ebv, reddening.error)
    curves = np.array([each.galactic for each in seen])
    below = np.searchsorted(EBV_NODES[1:-1], ebv)
    per_ebv = (np.diff(curves) / np.diff(EBV_NODES))[band, below]
    extinction = curves[band, below] + per_ebv * (ebv - EBV_NODES[below])
    vega = (points.system == VEGA) * np.array([each.vega_offset for each in seen])[band]
    return vega - extinction, per_ebv * ebv_error
