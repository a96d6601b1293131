"""The filters that are known by name: their spellings, their usual systems, and each camera's."""

import re
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from grbz_infer.errors import InputError


class Filter(NamedTuple):
    """What is known of a filter besides its curve."""

    band: str
    """The generic filter that it is one camera's version of, or else its own name."""
    system: str | None
    """The default, `AB` or `Vega`; None where both are common."""
    spellings: tuple[str, ...] = ()
    """Besides its name. Case matters in the short ones: r is Sloan's, and R is Cousins'."""


def _sloan(band: str) -> str:
    surveys = ("sdss", "sloan", "gunn", "ztf")
    return " ".join((f"{band}' {band}p", *(f"{each}_{band} {band}_{each}" for each in surveys)))


def _bessell(band: str, standard: str) -> str:
    marks = (standard[0], standard[0].upper(), "_" + standard[0], "_" + standard[0].upper())
    names = (f"{each}_{band} {band}_{each}" for each in (standard, "bessell", "bessel", "standard"))
    return " ".join((*(band + mark for mark in marks), *names))


MEDIUM_BANDS = {f"m{centre}": 10.0 * centre for centre in range(400, 876, 25)}
"""7DT's, with their centres in angstrom."""
HUBBLE = [
    "f225w",
    "f275w",
    "f336w",
    "f390w",
    "f435w",
    "f475w",
    "f555w",
    "f606w",
    "f625w",
    "f775w",
    "f814w",
    "f850lp",
]
HUBBLE_INFRARED = ["f098m", "f105w", "f110w", "f125w", "f140w", "f160w"]
NIRCAM = [
    "f070w",
    "f090w",
    "f115w",
    "f150w",
    "f150w2",
    "f200w",
    "f277w",
    "f322w2",
    "f356w",
    "f444w",
    "f140m",
    "f162m",
    "f182m",
    "f210m",
    "f250m",
    "f300m",
    "f335m",
    "f360m",
    "f410m",
    "f430m",
    "f460m",
    "f480m",
]

_GENERIC: dict[str | None, dict[str, str]] = {
    "AB": {
        **{band: _sloan(band) for band in "ugriz"},
        "y": "y'",
        "vt_b": "svom_vt_b",
        "vt_r": "svom_vt_r",
        "atlas_c": "c cyan atlas_cyan",
        "atlas_o": "o orange atlas_orange",
        "goto_l": "L",
        "q": "blackgem_q meerlicht_q",
        "w": "ps1_w ddoti_w",
        "gri": "",
        "zy": "",
        "mephisto_v": "",
        **dict.fromkeys(MEDIUM_BANDS, ""),
        **{name: f"hst_{name} acs_{name} wfc3_{name}" for name in (*HUBBLE, *HUBBLE_INFRARED)},
        **{name: f"jwst_{name} nircam_{name}" for name in NIRCAM},
    },
    "Vega": {
        "U": _bessell("U", "johnson") + " bessellux",
        **{band: _bessell(band, "johnson") for band in "BV"},
        "R": _bessell("R", "cousins") + " R_special",
        "I": _bessell("I", "cousins"),
        "uvot_white": "white wh uwh",
        **{f"uvot_{band}": f"uv{band}" for band in "vbu"},
        **{f"uvot_uv{band}": f"uv{band} u{band} uvot_{band}" for band in ("w1", "m2", "w2")},
        "clear": "C CR CV unfiltered unfilt open no_filter lum luminance ps1_open",
        "gaia_g": "",
        "gaia_bp": "BP G_BP gaia_gbp",
        "gaia_rp": "RP G_RP gaia_grp",
        "tess": "",
    },
    None: {
        "Y": "",
        "J": "Js J_s 2mass_j",
        "H": "2mass_h",
        "K": "Ks K_s KS K_S ks K' Kp Kshort 2mass_k 2mass_ks",
    },
}

CAMERAS = {
    "grond": ("grond", "g r i z J H K"),
    "ratir": ("ratir", "r i z Y J H"),
    "colibri": ("colibr[ií]|ddrago|cagire|fm.?gft", "g r i z y J H"),
    "mephisto": ("mephisto", "u g r i z"),
    "hawki": ("hawk.?i", "Y J H K"),
    "isaac": ("isaac", "J H K"),
    "fors2": ("fors.?2", "R I z"),
    "gmos": ("gmos", "i z"),
    "niri": ("niri", "J H K"),
    "cafos": ("cafos", "R I"),
    "laica": ("laica", "V"),
    "wfcam": ("wfcam", "J H K"),
    "vista": ("vista|vircam", "z Y J H K"),
    "decam": ("decam|des", "u g r i z y"),
    "hsc": ("hsc", "g r i z y"),
    "ps1": ("ps[12]|pan.?starrs[12]?", "g r i z y"),
    "lsst": ("lsst|rubin|lsstcam", "u g r i z y"),
}
"""Those whose own curves we have: how each is written, in lower case, and its bands."""

_OWN_LETTERS = {
    "uvot": {"u": "uvot_u", "b": "uvot_b", "v": "uvot_v"}
    | {band: f"uvot_uv{band}" for band in ("w1", "m2", "w2")},
    "gaia": {"g": "gaia_g"},
    "goto": {"l": "goto_l"},
    "mephisto": {"v": "mephisto_v"},
    "vt": {"b": "vt_b", "r": "vt_r"},
    "decam|des": {"y": "decam::y"},
}
"""Instruments whose letters, in either case, mean another filter than elsewhere."""

FILTERS = {
    name: Filter(name, system, tuple(spellings.split()))
    for system, names in _GENERIC.items()
    for name, spellings in names.items()
}
FILTERS |= {
    f"{camera}::{band}": Filter(band, FILTERS[band].system)
    for camera, (_, bands) in CAMERAS.items()
    for band in bands.split()
}

SPELLINGS = {each: name for name, known in FILTERS.items() for each in (name, *known.spellings)}
SPELLINGS["Z"] = "z"  # as infrared cameras have it, on either system

_SHORT = 2  # letters, up to which case tells filters apart
_LONGEST = 80


def _squeezed(spelling: str) -> str:
    return re.sub(r"[\W_]", "", spelling).lower()


_LOOSELY = {key: name for each, name in SPELLINGS.items() if len(key := _squeezed(each)) > _SHORT}


def _plain(spelling: str) -> str:
    """Without TeX, and without the word `band` or `filter`."""
    spelling = re.sub(r"\^?\{?\\(?:prime|arcmin)\}?|[′’*`´]", "'", spelling)
    spelling = re.sub(r"\\(?:math|text)?(?:rm|it|bf|sc|em)\b|\\text\b|[${}\\^]", "", spelling)
    spelling = re.sub(r"(?i)(?<!\bno)[- _](?:band|filter)$", "", spelling.strip())
    return re.sub(r"_ +", "_", spelling)


def _names(pattern: str, telescope: str) -> bool:
    return bool(re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", telescope.lower()))


@lru_cache(maxsize=4096)
def find_filter(spelling: str, telescope: str = "") -> str | None:
    """The name in `FILTERS` of the filter that is written so, or None.

    It is the camera's own if the spelling or else `telescope` names one whose curve we have.
    """
    if len(spelling) > _LONGEST:
        return None
    plain = _plain(spelling)
    for instrument, letters in _OWN_LETTERS.items():
        if plain.lower() in letters and _names(instrument, telescope):
            return letters[plain.lower()]
    name = SPELLINGS.get(plain) or _LOOSELY.get(_squeezed(plain))
    if name is None:
        return _with_camera(plain)
    own = (f"{camera}::{name}" for camera, (how, _) in CAMERAS.items() if _names(how, telescope))
    return next((each for each in own if each in FILTERS), name)


def _with_camera(spelling: str) -> str | None:
    """As in `GROND Ks`, `Swift/UVOT.V` and sncosmo's `desg`."""
    cameras = "|".join((*(how for how, _ in CAMERAS.values()), *_OWN_LETTERS))
    parts = re.fullmatch(rf"(?i)(?:swift\W?|svom\W?)?({cameras})[-:_/. ]*(.+)", spelling)
    return find_filter(parts[2], parts[1]) if parts else None


def passband_of(spelling: str, telescope: str = "") -> str:
    """As `find_filter`, with an InputError for a filter that is not known."""
    if name := find_filter(spelling, telescope):
        return name
    spelling = spelling.strip()[:_LONGEST]
    by_lower_case = {each.lower(): name for each, name in reversed(SPELLINGS.items())}
    nearest = get_close_matches(spelling.lower(), by_lower_case, n=1)
    hint = f" (did you mean {by_lower_case[nearest[0]]}?)" if nearest else ""
    raise InputError(
        f"unknown filter {spelling!r}{hint}; use a name such as r, R, J, uvot_u, clear or "
        "grond::z, or give its wavelength and width in angstrom"
    )


def band_of(passband: object) -> str:
    """The generic band, by which one camera's filter is compared with another's."""
    return FILTERS[passband].band if isinstance(passband, str) else str(passband)


def system_of(name: str, system: str = "") -> str:
    """`AB` or `Vega`: as stated, or the filter's usual. `name` is empty for a user's own filter."""
    chosen = system.strip() or (FILTERS[name].system if name else None)
    if chosen is None:
        what = f"{band_of(name)} magnitudes" if name else "magnitudes in a filter of your own"
        raise InputError(f"{what} need a system, AB or Vega: both are common")
    if chosen.lower() not in ("ab", "vega"):
        raise InputError(f"unknown magnitude system {system!r}; use AB or Vega")
    return "Vega" if chosen.lower() == "vega" else "AB"
