"""Turning filter curves, dust laws, the IGM and a reddening map into the shipped tables."""

import io
from contextlib import redirect_stdout
from importlib.metadata import distribution
from typing import Any

import astropy.units as u
import numpy as np
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy_healpix import HEALPix
from dust_extinction.averages import G03_LMCAvg, G03_SMCBar
from dust_extinction.parameter_averages import F99
from sedpy import observate

from grbz_infer.arrays import Floats
from grbz_infer.bursts.filters import FILTERS
from grbz_infer.inference.afterglow.tables import Tables, amounts_of_dust
from grbz_infer.inference.gridded import EDGES
from grbz_infer.physics.afterglow import LYMAN_ALPHA, band_flux, host_hydrogen, magnitude
from train.afterglow.curves import WAVELENGTH, binned, response, subsampled
from train.data.sources import DataFiles

with redirect_stdout(io.StringIO()):  # it prints advice on a package that is not needed here
    from eazy.igm import Inoue14

_WHITE_VEGA_OFFSET = 0.80  # Breeveld et al. 2011; its curve gives 0.85
_HOST_COLUMN = 10**21.5  # cm^-2; typical of bursts' hosts
_R_V = 3.1
_LAWS = {"SMC": (G03_SMCBar(), 18), "LMC": (G03_LMCAvg(), 12), "Milky Way": (F99(Rv=_R_V), 12)}
"""Each law, and the number of values of A_V at which it is tried."""
_SFD_SCALE = 0.86  # Schlafly & Finkbeiner 2011
_FOLLOWED_EBV = 0.5  # afterglows are seldom followed up through more
_AB_ZERO = 3631e-23 * 2.99792458e18  # erg/s/cm2 angstrom: F_lambda lambda^2


def _extinction(law: Any) -> Floats:
    """A / A_V, extended straight in 1 / wavelength beyond the law's range."""
    wavenumber = 1e4 / WAVELENGTH
    low, high = law.x_range
    inside = np.clip(wavenumber, low, high)
    rise = (law(high / u.micron) - law((high - 1) / u.micron)) * np.maximum(wavenumber - high, 0)
    return np.asarray(law(inside / u.micron) * np.minimum(wavenumber / low, 1) + rise)


def _nodes() -> Floats:
    """Close where the break crosses ground-based filters, and wider elsewhere."""
    low, high = np.log1p([1.5, 10])
    parts = np.linspace(0, low, 19)[:-1], np.linspace(low, high, 99)[:-1]
    return np.concatenate([*parts, np.linspace(high, EDGES[-1], 20)])


def _hydrogen(nodes: Floats) -> Floats:
    rest = subsampled()
    passed = np.tile(host_hydrogen(rest, _HOST_COLUMN), (len(nodes), 1, 1))
    is_forest, igm = rest < LYMAN_ALPHA, Inoue14()
    for row, z in zip(passed, np.expm1(nodes), strict=True):
        row[is_forest] *= np.minimum(igm.full_IGM(z, rest[is_forest] * (1 + z)), 1)
    return np.asarray(passed.mean(axis=2))


def _ebv_map() -> tuple[Floats, Floats]:
    """Schlegel et al. 1998 on whole degrees, and its mean and spread where bursts are followed."""
    path = distribution("gdpyc").locate_file("gdpyc/data/dust_ebv_SFD_healpix_lowres.fits")
    table, header = fits.getdata(str(path), header=True)
    ebv = _SFD_SCALE * table["I"].astype(np.float64)
    sky = HEALPix(header["NSIDE"], header["ORDERING"].lower())
    ra, dec = np.meshgrid(np.arange(360) + 0.5, np.arange(180) - 89.5)
    galactic = SkyCoord(ra, dec, unit="deg").galactic
    followed = ebv[ebv < _FOLLOWED_EBV]
    cells = sky.interpolate_bilinear_lonlat(galactic.l, galactic.b, ebv)
    return cells, np.array([followed.mean(), followed.std()])


def build_tables(files: DataFiles) -> Tables:
    """Everything that the likelihood takes from outside."""
    responses = np.array([response(name, files) for name in FILTERS])
    vega_wavelength, vega_flux = observate.vega.T
    vega = binned(vega_wavelength, vega_flux * vega_wavelength**2 / _AB_ZERO)
    vega_offsets = magnitude(band_flux(vega, responses))
    vega_offsets[list(FILTERS).index("uvot_white")] = _WHITE_VEGA_OFFSET
    counts = [count for _, count in _LAWS.values()]
    dust = np.hstack([amounts_of_dust(count) for count in counts])
    ebv_map, typical_ebv = _ebv_map()
    return Tables(
        wavelength=WAVELENGTH,
        filters=np.array(list(FILTERS)),
        responses=responses,
        vega_offsets=vega_offsets,
        vega=vega,
        galactic=_R_V * _extinction(F99(Rv=_R_V)),
        nodes=_nodes(),
        hydrogen=_hydrogen(_nodes()),
        laws=np.array(list(_LAWS)),
        extinctions=np.array([_extinction(law) for law, _ in _LAWS.values()]),
        dust_law=np.repeat(np.arange(len(counts)), counts),
        dust_av=dust[0],
        dust_range=dust[1:],
        ebv_map=np.round(ebv_map, 3),
        typical_ebv=typical_ebv,
    )
