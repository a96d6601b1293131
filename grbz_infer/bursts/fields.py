"""The burst fields: their names, units and possible values, all in the observer frame."""

from typing import NamedTuple


class Field(NamedTuple):
    """One numeric property of a burst."""

    unit: str
    meaning: str
    valid: tuple[float, float]
    """Exclusive bounds. A value outside them makes its row `invalid_input`."""
    typical: tuple[float, float]
    """A column whose median lies outside these is probably scaled or logarithmic."""
    aliases: tuple[str, ...] = ()
    """Other usual column names, in lower case and without separators."""


DEFAULT_BAND = (10.0, 1000.0)
DEFAULT_WINDOW = 1.024
SHORT_T90 = 2.0
BAT_BAND = (15.0, 150.0)
SAME_REDSHIFT = 0.05
"""Two redshifts agree if they are within this share of each other."""
SURELY_FALLING = 0.5
"""Real spectra all but never rise faster than this, so a greater index has had its sign dropped."""
LEAST_COLUMN = 1e17
"""In cm^-2. A smaller absorbing column, unless it is 0, has lost its power of ten."""

# Catalogues keep their failed fits, and those are poor fits, not invalid rows.
_ANY_INDEX = (-1e4, 1e4)
_ANY_PEAK = (0.0, 1e30)

_PROMPT: dict[str, Field] = {
    "t90": Field("s", "Duration", (0, 1e6), (0.01, 2000), ("duration", "t90obs")),
    "alpha": Field(
        "",
        "Low-energy photon index of the time-integrated spectrum, N(E) ~ E^alpha",
        _ANY_INDEX,
        (-3, 0.7),
        ("bandalpha", "lowenergyindex"),
    ),
    "beta": Field(
        "",
        "High-energy photon index; none for a Comptonized fit",
        _ANY_INDEX,
        (-30, -1),
        ("bandbeta", "highenergyindex"),
    ),
    "epeak": Field(
        "keV",
        "Peak energy of the time-integrated spectrum",
        _ANY_PEAK,
        (4, 2e4),
        ("ep", "epk", "epobs", "epeakobs", "peakenergy"),
    ),
    "fluence": Field(
        "erg/cm2", "Energy fluence", (1e-12, 1), (1e-9, 3e-3), ("flnc", "energyfluence")
    ),
    "peak_alpha": Field("", "alpha at the peak", _ANY_INDEX, (-3, 0.7)),
    "peak_beta": Field("", "beta at the peak", _ANY_INDEX, (-30, -1)),
    "peak_epeak": Field("keV", "epeak at the peak", _ANY_PEAK, (4, 2e4), ("peakep",)),
    "peak_flux": Field(
        "erg/cm2/s", "Peak energy flux", (1e-13, 0.5), (1e-10, 3e-3), ("peakenergyflux", "fpeak")
    ),
    "peak_photon_flux": Field(
        "ph/cm2/s",
        "Peak photon flux",
        (1e-3, 1e7),
        (0.02, 3000),
        ("photonflux", "peakphflux", "photonpeakflux"),
    ),
    "peak_window": Field("s", "Timescale of the peak fluxes (1.024)", (1e-4, 60), (1e-3, 10)),
    "emin": Field("keV", "Lower edge of the fluence and flux band (10)", (0.1, 1e5), (0.2, 500)),
    "emax": Field("keV", "Upper edge of the fluence and flux band (1000)", (1, 1e9), (20, 1e6)),
    "redshift": Field(
        "", "Measured redshift; never a model input", (0, 30), (0, 15), ("z", "zspec", "specz")
    ),
    "z_reported": Field(
        "", "A photometric, tentative or host's redshift; never a model input", (0, 30), (0, 15)
    ),
    "ebv": Field(
        "mag",
        "Galactic E(B-V) still to be removed from the photometry",
        (-1e-9, 10),
        (-1, 5),
        ("ebmv", "galacticebv", "ebvmw"),
    ),
    "nh_excess": Field(
        "cm-2",
        "X-ray absorbing column beyond the Galaxy's, fitted at z = 0; 0 if there is none",
        (-1e-9, 1e25),
        (LEAST_COLUMN, 1e24),
        ("excessnh", "excesscolumn"),
    ),
    "host_mag": Field(
        "mag", "r-band AB magnitude of a galaxy at the afterglow's position", (5, 35), (12, 31)
    ),
    "host_mag_limit": Field("mag", "The same, if only a limit is known", (5, 35), (12, 31)),
    "host_z": Field("", "That galaxy's catalogued redshift", (0, 15), (0, 10)),
    "z_min": Field("", "Lower limit on the redshift", (-1e-9, 30), (-1, 15)),
    "z_max": Field("", "Upper limit on the redshift", (0, 1e4), (0, 1e4)),
}

UVOT_FILTERS = ("white", "v", "b", "u", "uvw1", "uvm2", "uvw2")
UVOT_MAGNITUDES = tuple(f"uvot_{name}" for name in UVOT_FILTERS)
UVOT_LIMITS = tuple(f"{name}_limit" for name in UVOT_MAGNITUDES)

AFTERGLOW: dict[str, Field] = {
    "uvot_detected": Field(
        "", "1 if UVOT saw the afterglow but no magnitude is given", (-1e-9, 1 + 1e-9), (-1, 2)
    ),
    **{
        f"uvot_{name}{suffix}": Field("mag", f"UVOT {name.upper()} {kind} (Vega)", (0, 30), (8, 26))
        for name in UVOT_FILTERS
        for suffix, kind in (("", "magnitude, if detected"), ("_limit", "3-sigma limit, if not"))
    },
}

MEASURED = _PROMPT | AFTERGLOW

# These only say which burst it is, so a value that they cannot have counts as missing.
_ANY_MJD, _ANY_RA, _ANY_DEC = (39_000, 100_000), (-1e-9, 360 + 1e-9), (-90 - 1e-9, 90 + 1e-9)
PLACE: dict[str, Field] = {
    "trigger_time": Field(
        "d",
        "UTC, as an MJD or ISO text",
        _ANY_MJD,
        _ANY_MJD,
        ("trigtime", "trigtimeutc", "triggertimeutc"),
    ),
    "ra": Field("deg", "Right ascension, J2000", _ANY_RA, _ANY_RA, ("raj2000", "radeg")),
    "dec": Field(
        "deg",
        "Declination, J2000",
        _ANY_DEC,
        _ANY_DEC,
        ("de", "decl", "dej2000", "decj2000", "dedeg", "decdeg"),
    ),
    "position_err": Field(
        "deg", "Radius of the position's error at 90%", (0, 180), (0, 180), ("errorradius",)
    ),
}

# An error of exactly zero is allowed: catalogues write it for a parameter that was held fixed.
_ANY_ERROR = (-1e-300, 1e38)

FIELDS: dict[str, Field] = (
    MEASURED
    | PLACE
    | {
        f"{name}_err": Field(field.unit, f"1-sigma error of {name}", _ANY_ERROR, _ANY_ERROR)
        for name, field in MEASURED.items()
    }
)

_ANY_ISOTROPIC = (1e44, 1e57)
ISOTROPIC = {
    "e_iso": Field("erg", "Isotropic-equivalent energy", _ANY_ISOTROPIC, _ANY_ISOTROPIC),
    "l_iso": Field("erg/s", "Isotropic-equivalent peak luminosity", _ANY_ISOTROPIC, _ANY_ISOTROPIC),
}
"""What a published sample gives in place of a brightness. Only the relations use them."""

LIMITS = ("z_min", "z_max")
POSITION = ("ra", "dec", "position_err")
HOST = ("host_mag", "host_mag_limit", "host_z")
BRIGHTNESS = ("fluence", "peak_photon_flux", "peak_flux")
SPECTRUM = ("alpha", "beta", "epeak")
PEAK_SPECTRUM = ("peak_alpha", "peak_beta", "peak_epeak")
