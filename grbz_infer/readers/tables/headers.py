"""What a column's header says: its name, and any unit or energy band written beside it."""

import re
from functools import lru_cache
from typing import NamedTuple

from grbz_infer.bursts.fields import MEASURED, PLACE
from grbz_infer.readers.tables.cells import plain

_LONGEST_HEADER = 200
_BRACKETED = re.compile(r"\[([^\]]*)\]|\(((?:[^()]|\([^()]*\))*)\)")
_BAND = re.compile(
    r"(?<![\w.^-])(\d+\.?\d*) ?(kev|mev)? ?(?:-|to|_) ?(\d+\.?\d*)[ _]?(kev|mev)", re.IGNORECASE
)
_UNIT_SUFFIX = re.compile(
    r"(?:[ _]in[ _]|[ _/,]+)"
    r"(m?s|m?sec|seconds|[kmg]ev|(?:(?:ergs?|ph|photons?)[ _/*.]+(?:cm|s\b)|1e-|10[\^*]).*)$",
    re.IGNORECASE,
)
_BARE_BAND = re.compile(r"[(\[](\d+)-(\d{2,})[)\]]")
_WINDOW = re.compile(r"(?<![\w.^-])(\d+\.?\d*)[ -]?(ms|s|sec)\b(?![-^/])", re.IGNORECASE)
_GREEK = str.maketrans({"α": "alpha", "β": "beta"})


def _field_keys() -> dict[str, str]:
    keys = dict.fromkeys(("name", "grb", "grbname", "burst", "burstname", "gcnname"), "name")
    for name, field in MEASURED.items():
        for key in (name.replace("_", ""), *field.aliases):
            keys[key] = name
            errors = (f"{key}err", f"{key}error", f"err{key}", f"{key}unc", f"sigma{key}")
            keys.update(dict.fromkeys(errors, f"{name}_err"))
    for name, field in PLACE.items():
        keys.update(dict.fromkeys((name.replace("_", ""), *field.aliases), name))
    return keys


FIELD_OF_KEY = _field_keys()
FALLBACK_NAME_KEYS = ("triggername", "grbid", "id", "source", "object", "event")
"""Columns that name the burst when none is called so, the likeliest first."""


class Header(NamedTuple):
    """A header, taken apart."""

    key: str
    """The name in lower case, without separators."""
    notes: tuple[str, ...]
    """What stood in brackets or as a suffix: usually one unit."""
    band: tuple[float, float] | None
    """In keV."""
    window: float | None
    """The timescale of a peak flux, in s."""


def squeeze(text: str) -> str:
    """Text in lower case with only its letters and digits."""
    return re.sub(r"[\W_]", "", text.lower().translate(_GREEK))


@lru_cache(maxsize=4096)
def parse_header(header: str) -> Header:
    """Take a header such as `Fluence (15-150 keV) [1e-7 erg/cm2]` apart."""
    text = plain(header[:_LONGEST_HEADER])
    text = re.sub(r"(?<=\d),(?=000\b)", "", text)
    text = re.sub(r"(?i)10\^(\d)(?= ?[km]ev)", lambda power: str(10 ** int(power[1])), text)
    text = _BARE_BAND.sub(
        lambda m: f"({m[1]}-{m[2]} keV)" if int(m[2]) > max(int(m[1]), 20) else m[0], text
    )
    band = window = None
    if "flux" in text.lower() and (match := _WINDOW.search(text)):
        window = float(match[1]) / (1000 if match[2].lower() == "ms" else 1)
        text = text[: match.start()] + text[match.end() :]
    if match := _BAND.search(text.replace("_", " ")):
        low, low_unit, high, high_unit = match.groups()
        in_kev = {"kev": 1.0, "mev": 1000.0}
        band = (
            float(low) * in_kev[(low_unit or high_unit).lower()],
            float(high) * in_kev[high_unit.lower()],
        )
        text = text[: match.start()] + text[match.end() :]
    text = re.sub(r"^(log\d*|ln|lg) ?\(([^()]*)\)", r"\1 \2", text, flags=re.IGNORECASE)
    notes = [(square or round_).strip(" ,;") for square, round_ in _BRACKETED.findall(text)]
    text = _BRACKETED.sub(" ", text).strip(" _")
    if match := _UNIT_SUFFIX.search(text):
        notes.append(re.sub(r"(?i)_(cm2|s)(?![-a-z])", r"/\1", match[1]))
        text = text[: match.start()]
    return Header(squeeze(text), tuple(note for note in notes if note), band, window)


def field_of(header: str) -> str | None:
    """The field that a header names, if any."""
    key = parse_header(header).key
    if key not in FIELD_OF_KEY and header[:2] == "e_":  # VizieR's mark for an error
        field = FIELD_OF_KEY.get(key[1:])
        return f"{field}_err" if field in MEASURED else None
    return FIELD_OF_KEY.get(key)


def logarithm_of(header: str) -> str | None:
    """The field whose logarithm a header names, if any."""
    match = re.fullmatch(r"(?:log10|log|ln|lg)(.+)", parse_header(header).key)
    field = FIELD_OF_KEY.get(match[1]) if match else None
    return None if field in PLACE else field
