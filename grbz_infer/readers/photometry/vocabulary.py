"""What photometry's columns are called."""

import re
from functools import lru_cache

from grbz_infer.bursts.fields import HOST, LIMITS, PLACE
from grbz_infer.readers.tables.headers import parse_header

_MAG = r"(?:apparent|app|cal(?:ibrated)?|psf|aper)?mag(?:nitude)?s?(?:psf|app|cal|auto|aper)?"
_FLUX = r"(?:(?:psf)?flux(?:density|dens|nu)?|fnu)(?:[mnuμ]?jy)?|[mnuμ]?jy"
_ERROR = r"(?:(?:err(?:or)?s?|unc(?:ert(?:ainty)?)?|sig(?:ma)?)(?:lo|hi|low|high|plus|minus)?)"
_LIMIT = r"(?:(?:upper|upp?|u)?lim(?:it(?:ing)?)?s?|ul|upper|non?det(?:ection|ected)?)"
_EXTINCTION = r"(?:gal(?:actic)?|mw|foreground)?(?:ext(?:inction)?|dust|reddening)"
_CORRECTED = r"(?:corr?(?:ected)?|dered(?:dened)?)"
_UNIT = r"(?:in)?(?:days?|hours?|hrs?|min(?:ute)?s?|sec(?:ond)?s?)"
_SINCE = r"(?:since|after|from|post)(?:the)?(?:burst|trigger|grb|t0)"
_DATE = r"(?:[hb]?m?jd|date(?:time)?|utc?|isot?|timestamp)(?:utc?|date|time)?"
_MIDDLE = r"(?:mid(?:dle|point)?|mean|avg|cent(?:er|re))"
_MOMENT = rf"(?:t|time|{_DATE})?"

ALIASES = {
    "filter": r"filt(?:er)?s?(?:name)?|band|passband|bandpass",
    "wavelength": r"(?:eff(?:ective)?)?(?:wavelength|lambda)(?:eff)?",
    "width": r"width|fwhm",
    "telescope": r"tel(?:escope)?(?:name)?(?:inst(?:rument)?)?|inst(?:r|rument)?(?:name)?|camera"
    r"|facility|observatory",
    "mag": rf"{_MAG}|mab|mvega",
    "mag_err": rf"{_MAG}(?:{_ERROR}|e)(?:auto|aper|psf)?|(?:{_ERROR}|d|e){_MAG}2?|{_ERROR}"
    r"|merr|dm|σ|sigmapsf",
    "mag_limit": rf"(?:is|{_MAG}|flag)?{_LIMIT}(?:{_MAG}|flag)?|diffmaglim|(?:fivesigma)?depth"
    r"|m5|mag[35]sig",
    "limit_sigma": rf"{_LIMIT}(?:mag)?n?sig(?:ma)?s?|nsigma",
    "detected": r"(?:is)?det(?:ect(?:ed|ion)?)?(?:flag)?",
    "snr": r"snr|sn|signaltonoise",
    "flux": _FLUX,
    "flux_err": rf"(?:{_FLUX}){_ERROR}(?:[mnuμ]?jy)?|(?:{_ERROR}|d|e)(?:{_FLUX})",
    "flux_limit": rf"(?:{_FLUX}){_LIMIT}|{_LIMIT}(?:{_FLUX})",
    "flux_unit": r"flux(?:density)?units?",
    "zp": r"(?:mag)?(?:zpt?|zeropoint)",
    "system": r"(?:mag(?:nitude)?|phot(?:ometric)?|zp)?sys(?:tem)?",
    "time": rf"(?:(?:t|time|[dδ]t|deltat(?:ime)?|tt0|ttrig|ttgrb|epoch|phase|delay|elapsed(?:time)?"
    rf"|(?:t|time){_MIDDLE}(?:t0)?|{_MIDDLE}(?:t|time))|{_UNIT})(?:{_SINCE})?(?:{_UNIT})?",
    "mjd": rf"(?:obs|{_MIDDLE})?{_DATE}(?:obs|{_MIDDLE})?",
    "start": rf"{_MOMENT}(?:start|begin){_MOMENT}(?:t0)?",
    "stop": rf"{_MOMENT}(?:stop|end){_MOMENT}(?:t0)?",
    "exposure": r"t?exp(?:osure)?(?:time)?|integration(?:time)?",
    "time_unit": r"t(?:ime)?units?",
    "ebv": r"(?:gal(?:actic)?|mw)?ebm?v(?:gal|mw)?",
    "extinction": rf"{_EXTINCTION}(?:gal|mw)?|a(?:lambda|filter|band|gal|mw)",
    "mag_corrected": rf"{_MAG}(?:{_EXTINCTION})?{_CORRECTED}|{_CORRECTED}{_MAG}",
    "corrected": rf"(?:is)?(?:{_EXTINCTION}|mw|gal)?{_CORRECTED}",
}
"""For each field, a pattern for its headers, in lower case and without separators."""

FIELDS = frozenset(ALIASES)
"""Those that `--column` may name."""
BRIGHTNESS = ("mag", "mag_corrected", "mag_limit", "flux", "flux_limit")
NAMES = ("target", "targetname", "objid", "objectid", "objectname", "transient", "object", "event")
"""Columns that name what was observed. `source` and `id` may do, but as often mean other things."""
OF_THE_BURST = ("redshift", "z_reported", "nh_excess", *LIMITS, *HOST, *PLACE)
"""The bursts' fields that may stand beside points. A `beta` there is the afterglow's."""

_ANY = re.compile("|".join(f"(?P<{field}>{pattern})" for field, pattern in ALIASES.items()))
_SUFFIX = {"value": "", "error": "err", "marks": "limit"}


@lru_cache(maxsize=4096)
def field_of(header: str) -> str:
    """The field of photometry that a header names; empty if none."""
    key, stem, role, _ = parse_header(header)
    if re.search(r"(?i)E ?\(B ?- ?V\)", header):
        key = stem = key + "bv"
    key = "err" if header in ("±", "+/-", "+-") else key
    match = _ANY.fullmatch(key) or _ANY.fullmatch(stem + _SUFFIX[role])
    return str(match.lastgroup) if match else ""
