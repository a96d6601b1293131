"""Unit vectors in the J2000 frame, towards a source, the zenith, the Sun and the Moon.

ERFA, which astropy also uses, needs no tables and starts at once. UTC stands in for the Earth's
rotation, which costs 0.004 degrees; aberration (0.006) and refraction are left out. The times of
one call must lie within a few days.
"""

import erfa
import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.sky.sites import Site
from grbz_infer.times import DAY, JD_OF_MJD_ZERO

_TT_MINUS_UTC = 69.2 / DAY  # a minute's error moves the Moon by 0.01 degrees
_EARTH_RADIUS = 6.371e6 / erfa.DAU
_STEP = 1 / 8  # days, between which the Sun and the Moon move in straight lines


def towards(ra: float, dec: float) -> Floats:
    """A fixed position, from degrees."""
    return np.asarray(erfa.s2c(np.radians(ra), np.radians(dec)))


def zenith(site: Site, mjd: Floats) -> Floats:
    """The site's, at each time."""
    turned = erfa.era00(JD_OF_MJD_ZERO, mjd) + np.radians(site.longitude)
    precession = erfa.c2i00b(JD_OF_MJD_ZERO, mjd.mean())
    return np.asarray(erfa.s2c(turned, np.radians(site.latitude)) @ precession)


def sun(mjd: Floats) -> Floats:
    """The Sun, at each time."""
    nodes = _nodes(mjd)
    # The bare function, as the other warns outside 1900-2100, where it is still good to arcseconds.
    earth, _, _ = erfa.ufunc.epv00(JD_OF_MJD_ZERO, nodes + _TT_MINUS_UTC)
    return _unit(_between(mjd, nodes, -earth["p"]))


def moon(site: Site, mjd: Floats) -> Floats:
    """The Moon as the site sees it, which is up to a degree from where the Earth's centre does."""
    nodes = _nodes(mjd)
    centre = _between(mjd, nodes, erfa.moon98(JD_OF_MJD_ZERO, nodes + _TT_MINUS_UTC)["p"])
    return _unit(centre - _EARTH_RADIUS * zenith(site, mjd))


def separation(one: Floats, other: Floats) -> Floats:
    """In degrees."""
    return np.asarray(np.degrees(erfa.sepp(one, other)))


def _nodes(mjd: Floats) -> Floats:
    return _STEP * np.arange(np.floor(mjd.min() / _STEP), np.floor(mjd.max() / _STEP) + 2)


def _between(mjd: Floats, nodes: Floats, vectors: Floats) -> Floats:
    return np.column_stack([np.interp(mjd, nodes, axis) for axis in vectors.T])


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
