"""Each named filter's response, binned onto the tables' wavelengths."""

import numpy as np
from sedpy import observate

from grbz_infer.arrays import Floats
from grbz_infer.bursts.filters import CAMERAS, HUBBLE, HUBBLE_INFRARED, MEDIUM_BANDS, NIRCAM
from grbz_infer.bursts.passbands import Curve
from train.data.sources import DataFiles

WAVELENGTH = np.exp(np.arange(np.log(900), np.log(80_000), 0.004))

_SEDPY_CAMERAS = {
    "wfcam": "ukirt_wfcam",
    "vista": "vista_vircam",
    "decam": "decam",
    "hsc": "hsc",
    "ps1": "panstarrs",
    "lsst": "lsst_baseline",
}
SEDPY_CURVES = {
    **{band: f"sdss_{band}0" for band in "ugriz"},
    "y": "panstarrs_y",
    **{band: f"bessell_{band}" for band in "UBVRI"},
    "Y": "vista_vircam_Y",
    "J": "twomass_J",
    "H": "twomass_H",
    "K": "twomass_Ks",
    **{f"uvot_uv{band}": f"uvot_{band}" for band in ("w1", "m2", "w2")},
    **{name: name for name in ("gaia_g", "gaia_bp", "gaia_rp")},
    **{name: ("wfc3_uvis_" if name < "f4" else "acs_wfc_") + name for name in HUBBLE},
    **{name: f"wfc3_ir_{name}" for name in HUBBLE_INFRARED},
    **{name: f"jwst_{name}" for name in NIRCAM},
    **{
        f"{camera}::{band}": f"{prefix}_{band}"
        for camera, prefix in _SEDPY_CAMERAS.items()
        for band in CAMERAS[camera][1].split()
    },
    "vista::z": "vista_vircam_Z",
    "vista::K": "vista_vircam_Ks",
    "decam::y": "decam_Y",
}
EDGES = {
    "vt_b": (4000, 6500),
    "vt_r": (6500, 10_000),
    "q": (4400, 7200),
    "w": (4000, 8300),
    "tess": (6000, 10_000),
    "mephisto::u": (3200, 3650),
    "mephisto_v": (3650, 4050),
    "mephisto::g": (4800, 5800),
    "mephisto::r": (5800, 6800),
    "mephisto::i": (7750, 9000),
    "mephisto::z": (9000, 10_500),
    **{name: (centre - 125, centre + 125) for name, centre in MEDIUM_BANDS.items()},
}
"""In angstrom, of the filters for which no curve is at hand."""

_BARE_CCD = (
    (3400, 4000, 4500, 5000, 6000, 7000, 8000, 9000, 10_000, 10_500),
    (0, 0.45, 0.75, 0.9, 1, 0.85, 0.55, 0.28, 0.06, 0),
)
"""An outline of a silicon detector under the atmosphere."""
_NOISE = 0.01  # of the peak. A camera's laboratory scan has a floor that would pass for a red leak
_SUBSAMPLES = 8
_DECIMALS = 4


def subsampled() -> Floats:
    """(wavelengths, subsamples): points that fill each bin of `WAVELENGTH`."""
    steps = (np.arange(_SUBSAMPLES) + 0.5) / _SUBSAMPLES - 0.5
    return np.asarray(WAVELENGTH[:, None] * (WAVELENGTH[1] / WAVELENGTH[0]) ** steps)


def binned(wavelength: Floats, values: Floats) -> Floats:
    """A curve's mean about each of `WAVELENGTH`."""
    return np.asarray(np.interp(subsampled(), wavelength, values, left=0, right=0).mean(axis=1))


def _curve(name: str, files: DataFiles) -> Floats:
    if name in SEDPY_CURVES:
        curve = observate.Filter(SEDPY_CURVES[name])
        return binned(curve.wavelength, curve.transmission)
    if name in EDGES:
        blue, red = EDGES[name]
        return Curve.top_hat((blue + red) / 2, red - blue).response(WAVELENGTH)
    if name == "clear":
        return binned(*np.array(_BARE_CCD))
    wavelength, values = np.loadtxt(files[name], usecols=(0, 1), encoding="latin-1").T
    if name.startswith(("uvot", "goto")):  # the others are in nm
        return binned(wavelength, values)
    return binned(10 * wavelength, values * (values > _NOISE * values.max()))


def response(name: str, files: DataFiles) -> Floats:
    """To photons, with a peak of 1."""
    curve = _curve(name, files)
    return np.asarray(np.round(curve / curve.max(), _DECIMALS))
