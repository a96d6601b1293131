"""Observatories by name. The coordinates are from the Minor Planet Center's list of codes."""

import re
from difflib import get_close_matches
from typing import NamedTuple
from unicodedata import normalize

from grbz_infer.errors import InputError


class Site(NamedTuple):
    """A place on the Earth. Its height changes no altitude."""

    name: str
    latitude: float
    """Geodetic, in degrees."""
    longitude: float
    """In degrees east."""


SITES = {
    Site("Paranal", -24.627, -70.404): "vlt, cerro paranal, vista, vst",
    Site("La Silla", -29.259, -70.734): "ntt, grond, rem, blackgem",
    Site("Las Campanas", -29.015, -70.691): "magellan",
    Site("Cerro Tololo", -30.169, -70.806): "ctio, tololo, blanco, decam",
    Site("Cerro Pachon", -30.241, -70.737): "pachon, gemini south, soar, rubin, lsst",
    Site("La Palma", 28.760, -17.882): "orm, roque de los muchachos, gtc, not, tng, wht, lt",
    Site("Teide", 28.298, -16.509): "tenerife",
    Site("Calar Alto", 37.224, -2.546): "caha",
    Site("Sierra Nevada", 37.064, -3.385): "osn",
    Site("Haute-Provence", 43.932, 5.716): "ohp",
    Site("Maunakea", 19.826, -155.472): "keck, gemini north, subaru, cfht, ukirt, irtf",
    Site("Haleakala", 20.707, -156.256): "pan-starrs",
    Site("Palomar", 33.354, -116.863): "hale, ztf, p200, p60",
    Site("Lick", 37.340, -121.646): "kait, mount hamilton",
    Site("Kitt Peak", 31.958, -111.595): "kpno, mdm",
    Site("Mount Hopkins", 31.689, -110.885): "mmt, whipple, flwo",
    Site("Mount Graham", 32.701, -109.890): "lbt",
    Site("Lowell", 34.744, -111.422): "ldt, dct",
    Site("Apache Point", 32.780, -105.821): "apo",
    Site("McDonald", 30.671, -104.022): "het",
    Site("San Pedro Martir", 31.043, -115.463): "spm, colibri, ddoti",
    Site("Sutherland", -32.380, 20.811): "saao, salt, meerlicht",
    Site("Siding Spring", -31.277, 149.066): "sso, aat",
    Site("Xinglong", 40.394, 117.575): "",
    Site("Lijiang", 26.695, 100.030): "gmg, mephisto",
    Site("Nanshan", 43.474, 87.175): "",
    Site("Lulin", 23.469, 120.874): "",
    Site("Okayama", 34.574, 133.596): "seimei",
    Site("Hanle", 32.780, 78.964): "hct, iao",
    Site("Maidanak", 38.673, 66.896): "",
    Site("Zelenchukskaya", 43.647, 41.441): "sao ras, bta",
}
"""Each with its other names, and those of its telescopes."""

_DEGREES = r"\s*([-+]?(?:\d{1,3}\.?\d*|\.\d+))\s*°?\s*"
_COORDINATES = re.compile(rf"(?i){_DEGREES}([NS]?)\s*[, ]{_DEGREES}([EW]?)\s*")
_LONGEST = 80


def _key(name: str) -> str:
    return re.sub(r"observatory|[\W_]", "", normalize("NFKD", name).lower())


_BY_KEY = {
    _key(name): site
    for site, others in SITES.items()
    for name in filter(None, (site.name, *others.split(",")))
}


def find_site(text: str) -> Site:
    """An observatory by its name or a telescope's, or `LAT,LON` in degrees north and east."""
    text = text[:_LONGEST].replace("\N{MINUS SIGN}", "-")
    if given := _COORDINATES.fullmatch(text):
        return _at(_signed(given[1], given[2]), _signed(given[3], given[4]))
    if site := _BY_KEY.get(_key(text)):
        return site
    near = [_BY_KEY[key].name for key in get_close_matches(_key(text), _BY_KEY, 2, 0.7)]
    hint = f"did you mean {' or '.join(dict.fromkeys(near))}? " if near else ""
    raise InputError(
        f"the site {text!r} is not known; {hint}give LAT,LON in degrees north and east, as in "
        f"-24.63,-70.40, or one of {', '.join(sorted(site.name for site in SITES))}"
    )


def _signed(number: str, side: str) -> float:
    if side and number[0] == "-":
        raise InputError(f"the site's {number}{side} is ambiguous; give a sign or a letter")
    return float(number) * (-1 if side.upper() in ("S", "W") else 1)


def _at(latitude: float, longitude: float) -> Site:
    if abs(latitude) > 90 or abs(longitude) > 360:
        raise InputError(
            "a site is LAT,LON, with a latitude from -90 to 90 and a longitude from -360 to 360"
        )
    longitude = (longitude + 180) % 360 - 180
    name = f"{abs(latitude):g}°{'NS'[latitude < 0]} {abs(longitude):g}°{'EW'[longitude < 0]}"
    return Site(name, latitude, longitude)
