"""What some words say of a column: its header, its unit, its description or `--column`."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple, TypeAlias

from grbz_infer.bursts.fields import MEASURED, PLACE
from grbz_infer.readers.tables.cells import plain

Facts: TypeAlias = tuple[tuple[str, Any], ...]
"""Attributes of a `Meaning`, each with a value that was stated for it."""

NAME_KEYS = ("name", "grb", "grbname", "burst", "burstname", "gcnname")
FALLBACK_NAME_KEYS = ("triggername", "grbid", "id", "source", "object", "event")
"""Columns that name the burst when none is called so. In both, the likeliest comes first."""
BAND_KEYS = ("band", "energyband", "eband", "energyrange", "erange", "range")
"""Columns that may give each row's band, as `15-150`."""
INSTRUMENT_KEYS = ("instrument", "instr", "mission", "satellite", "detector")
"""Failing those, columns that may name each row's instrument, and so its usual band."""
INDIRECT = {"photon_index": "alpha", "e_folding": "epeak"}
"""Quantities from which a field follows."""
FIELD_OF_KEY = {
    **dict.fromkeys(NAME_KEYS, "name"),
    **{k: n for n, f in (MEASURED | PLACE).items() for k in (n.replace("_", ""), *f.aliases)},
    **dict.fromkeys(("e0", "efold", "efolding", "ecut", "ecutoff", "cutoffenergy"), "e_folding"),
    **dict.fromkeys(("flux1024", "peakfluxphoton"), "peak_photon_flux"),
    **{"photonindex": "photon_index", "eiso": "e_iso", "liso": "l_iso", "lpiso": "l_iso"},
}

_KEV_IN, _NORMAL = {"k": 1.0, "m": 1e3, "g": 1e6}, NormalDist()
_START, _END = r"(?<![a-z\d])", r"(?![a-z])"
_REST, _CRAFT = r"(?:rest|source)[ _-]?frame", r"(?:(?:swift|fermi)\W?)?"
_QUALIFIERS: tuple[tuple[str, str, Callable[[re.Match[str]], Any]], ...] = (
    (  # 15-150 keV, 20 keV to 10 MeV
        "band",
        r"(?<![\d.^-])(\d+\.?\d*) ?(?:([kmg])ev)? ?(?:--?|to|_) ?(\d+\.?\d*)[ _]?([kmg])ev",
        lambda m: tuple(float(m[n]) * _KEV_IN[(m[n + 1] or m[4]).lower()] for n in (1, 3)),
    ),
    (  # Fluence_15_150 and (15-150), but not 10-11 erg
        "band",
        r"(?<=[a-z(\[ _])(\d\d?)(?:--?|_)([2-9]\d|\d{3,})(?=[)\]_]|$| err)",
        lambda m: (float(m[1]), float(m[2])),
    ),
    (  # 64 ms and 1-sec, but not cm-2 s-1
        "window",
        r"(?<![a-z\d.^*-])(\d+\.?\d*)[ _-]?(ms|s|sec|second)(?![a-z^/]|-\d)",
        lambda m: float(m[1]) / (1000 if m[2].lower() == "ms" else 1),
    ),
    ("logarithm", rf"{_START}(?:log[ _]?10|log(?:arithm(?: of)?)?|lg|dex)", lambda m: "log10"),
    ("logarithm", rf"{_START}ln", lambda m: "ln"),
    ("frame", rf"{_START}(?:{_REST}|rest|intrinsic|src){_END}", lambda m: "rest"),
    ("frame", rf"{_START}obs(?:erve[dr](?:'s)?)?(?:[ _-]?frame)?{_END}", lambda m: "observer"),
    ("system", r"(?:(?<![a-z])|(?<=mag))(ab|vega)(?=mag|[^a-z]|$)", lambda m: m[1].lower()),
    (
        "sigmas",
        rf"{_START}([5-9]\d(?:\.\d+)?) ?%(?: ?(?:c\.?l\.?|confidence(?: level)?))?",
        lambda m: 1.0 if m[1][:2] == "68" else round(_NORMAL.inv_cdf(0.5 + float(m[1]) / 200), 3),
    ),
    ("sigmas", rf"{_START}([1-9])[ _-]?(?:sigma|σ)", lambda m: float(m[1])),
    ("instrument", rf"{_START}{_CRAFT}(batse|bat|gbm){_END}", lambda m: m[1].lower()),
)  # fmt: skip
_BRACKETED = re.compile(r"\[([^\]]*)\]|\(((?:[^()]|\([^()]*\))*)\)")
_UNIT_SUFFIX = re.compile(
    r"(?i)(?:[ _]in[ _]|[ _/,]+)([mk]?s|m?sec|seconds|minutes|h|hrs?|hours?|d|days?|[kmg]ev|[nuμ]m"
    r"|aa|angstroms?|microns?|(?:(?:ergs?|ph|photons?)[ _/*.]+(?:cm|s\b)|erg$|1e[-+\d]|10[\^*]).*)$"
)
_NO_UNIT = re.compile(r"(?i)\(\W*\)|\[\W*\]|\b(?:band|cpl|comp|spec(?:troscopic)?|in the|in)\b")
_SIDE = "(?:pos|neg|plus|minus|lo|low|lower|hi|high|up|upper)"
_ERROR = re.compile(
    rf"(?:err|error|sigma)(.+?){_SIDE}?|(.+?){_SIDE}?(?:err|errors?|unc)(?:{_SIDE}|min|max|[lmpu12])?"
)
_REST_FRAME_NAME = re.compile(r"(ep|epk|epeak|t90)(?:i|z|rest|rf|int)")
_REDSHIFTS_KIND = re.compile(r"(z|redshift|zreported)(?:type|kind|limit)")
_AS_DIFFERENTIAL = re.compile(r"d(t90|alpha|beta|fluence|ep(?:k|eak)?[iz]?|[el]iso(?:49|5\d)?)")
_FOOTNOTE_MARK = re.compile(r"\^[a-z](?:,[a-z])*\^?(?![a-z\d])")
_GREEK = str.maketrans({"α": "alpha", "β": "beta"})


class Header(NamedTuple):
    """A header, taken apart."""

    key: str
    """What stands outside brackets, bands and units, in lower case and without separators."""
    stem: str
    """The key without the words that qualify it, or that say that it is an error."""
    role: str
    """`value`, `error`, or `marks` for a column of < and >, or of words for them."""
    facts: Facts


def squeeze(text: str) -> str:
    """Text in lower case with only its letters and digits."""
    return re.sub(r"[\W_]", "", text.lower().translate(_GREEK))


def take_facts(text: str, is_timed: bool = True) -> tuple[str, Facts]:
    """The text without the qualifiers in it, and those. Only a flux `is_timed`."""
    text = re.sub(r"(?<=\d),(?=000\b)", "", plain(text[:400]))
    text = re.sub(r"(?i)10\^(\d)(?= ?[km]ev)", lambda power: str(10 ** int(power[1])), text)
    facts: list[tuple[str, Any]] = []
    for name, pattern, value in _QUALIFIERS:
        if name != "window" or is_timed:
            facts += [(name, value(match)) for match in re.finditer(pattern, text, re.IGNORECASE)]
            text = re.sub(pattern, " ", text, flags=re.IGNORECASE)
    return text, tuple(facts)


def units_in(*notes: str) -> Iterator[tuple[str, str]]:
    """What is left of some notes must be one unit."""
    cleaned = (re.sub(r"^\((.*)\)$", r"\1", _NO_UNIT.sub("", n).strip(" ,;")) for n in notes)
    if unit := " ".join(note.strip(" ,;") for note in cleaned if note.strip(" ,;-")):
        yield "unit", unit


def _without_notes(text: str) -> tuple[str, list[str]]:
    notes = [square or round_ for square, round_ in _BRACKETED.findall(text)]
    text = _BRACKETED.sub(" ", text).strip(" _")
    if match := _UNIT_SUFFIX.search(text):
        return text[: match.start()], [*notes, re.sub(r"(?i)_(cm2|s)(?![-a-z])", r"/\1", match[1])]
    return text, notes


@lru_cache(maxsize=4096)
def parse_header(header: str, is_timed: bool = True) -> Header:
    """Take a header such as `BAT Fluence 90% Error (15-150 keV) [1e-7 erg/cm2]` apart."""
    text = re.sub(
        r"(?i)^(log_?\d*|ln|lg) ?\(((?:[^()]|\([^()]*\))*)\)", r"\1 \2", plain(header[:200])
    )
    text = _FOOTNOTE_MARK.sub("", text)
    key = squeeze(_without_notes(re.sub(_QUALIFIERS[0][1], " ", text, flags=re.IGNORECASE))[0])
    text, facts = take_facts(text, is_timed)
    text, notes = _without_notes(text)
    stem, role = squeeze(text), "value"
    if stem not in FIELD_OF_KEY and (match := _ERROR.fullmatch(stem)):
        stem, role = match[1] or match[2], "error"
    elif (
        stem not in FIELD_OF_KEY
        and header[:2] in ("e_", "E_", "l_")
        and not _REST_FRAME_NAME.fullmatch(stem)
    ):
        stem, role = stem[1:], "marks" if header[0] == "l" else "error"
    elif match := _REDSHIFTS_KIND.fullmatch(stem):
        stem, role = match[1], "marks"
    elif match := _AS_DIFFERENTIAL.fullmatch(stem):
        stem, role = match[1], "error"
    if match := _REST_FRAME_NAME.fullmatch(stem):
        stem, facts = match[1], (*facts, ("frame", "rest"))
    if match := re.fullmatch(r"([el]p?iso)(49|5\d)", stem):
        stem, notes = match[1], [f"1e{match[2]}", *notes]
    if stem == "duration" and role == "value" and not key.startswith(("dur", "log")):
        stem = key  # of an observation, say
    if stem in ("zmax", "zmin") and not re.match(r"(?i)(?:\w_)?z[ _-]", header):
        stem += "horizon"  # so catalogues call the farthest that a burst could have been seen
    return Header(key, stem, role, (*facts, *units_in(*notes, *["1+z"] * ("1+z" in text))))


def field_of(header: str) -> str | None:
    """The field that a header names, if any."""
    _, stem, role, _ = parse_header(header)
    field = FIELD_OF_KEY.get(stem)
    return field if role == "value" else f"{field}_err" if field and role == "error" else None
