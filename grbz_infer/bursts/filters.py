"""The filters that are known by name, their usual spellings and their usual systems."""

from difflib import get_close_matches
from typing import NamedTuple

from grbz_infer.errors import InputError


class Filter(NamedTuple):
    """How one filter is written."""

    system: str | None
    """The default, `AB` or `Vega`; None where both are common."""
    spellings: tuple[str, ...]
    """Besides its name. Case matters: r is Sloan's, and R is Cousins'."""


def _sloan(band: str) -> Filter:
    primed = (band + mark for mark in ("'", "′", "’", "p"))
    surveys = ("sdss", "sdss_", "sdss-", "SDSS-", "SDSS_", "ps1_", "ps1::", "PS1-", "lsst")
    return Filter("AB", (*primed, *(survey + band for survey in surveys)))


def _bessell(band: str, *standards: str) -> Filter:
    marked = (band + joint + standard for standard in standards for joint in ("", "_"))
    return Filter("Vega", (*marked, f"bessell{band.lower()}", f"bessell_{band}"))


def _uvot(band: str, *alone: str) -> Filter:
    spellings = (f"uvot::{band}", f"uvot-{band}", f"UVOT_{band}", f"UVOT-{band}", *alone)
    capitals = (f"uvot_{band}", f"uvot-{band}", *alone)
    return Filter("Vega", (*spellings, *(each.upper() for each in capitals)))


FILTERS: dict[str, Filter] = {
    **{band: _sloan(band) for band in "ugriz"},
    "y": Filter("AB", ("y'", "ps1_y", "ps1::y", "PS1-y", "lssty")),
    **{band: _bessell(band, "j", "J") for band in "UBV"},
    **{band: _bessell(band, "c", "C") for band in "RI"},
    "Y": Filter(None, ()),
    "J": Filter(None, ("Js", "2massj", "2MASS_J")),
    "H": Filter(None, ("2massh", "2MASS_H")),
    "K": Filter(None, ("Ks", "K_s", "KS", "K'", "Kp", "2massks", "2MASS_Ks")),
    "uvot_white": _uvot("white", "white", "White", "wh"),
    **{f"uvot_{band}": _uvot(band) for band in "vbu"},
    **{f"uvot_uv{band}": _uvot(f"uv{band}", f"uv{band}") for band in ("w1", "m2", "w2")},
    "vt_b": Filter("AB", ("VT_B", "VT-B", "VTB")),
    "vt_r": Filter("AB", ("VT_R", "VT-R", "VTR")),
}

SPELLINGS = {each: name for name, known in FILTERS.items() for each in (name, *known.spellings)}
SPELLINGS["Z"] = "z"  # as infrared cameras have it, on either system


def filter_name(spelling: str) -> str:
    """The name of the filter that is written so."""
    spelling = spelling.strip()
    if spelling in SPELLINGS:
        return SPELLINGS[spelling]
    by_lower_case = {each.lower(): name for each, name in reversed(SPELLINGS.items())}
    nearest = get_close_matches(spelling.lower(), by_lower_case, n=1)
    hint = f" (did you mean {by_lower_case[nearest[0]]}?)" if nearest else ""
    raise InputError(
        f"unknown filter {spelling!r}{hint}; use one of {' '.join(FILTERS)}, "
        "or give its wavelength and width in angstrom"
    )


def system_of(name: str, system: str = "") -> str:
    """`AB` or `Vega`: as stated, or the filter's usual. `name` is empty for a user's own filter."""
    chosen = system.strip() or (FILTERS[name].system if name else None)
    if chosen is None:
        what = f"{name} magnitudes" if name else "magnitudes in a filter of your own"
        raise InputError(f"{what} need a system, AB or Vega: both are common")
    if chosen.lower() not in ("ab", "vega"):
        raise InputError(f"unknown magnitude system {system!r}; use AB or Vega")
    return "Vega" if chosen.lower() == "vega" else "AB"
