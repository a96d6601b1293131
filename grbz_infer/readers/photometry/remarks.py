"""What the text around a table says: its header keys, comments, caption and closing notes."""

import re
from math import nan
from typing import NamedTuple

from grbz_infer.bursts.filters import SPELLINGS, band_of, find_filter
from grbz_infer.bursts.photometry import AB, VEGA
from grbz_infer.readers.tables.cells import plain
from grbz_infer.times import SECONDS_IN

OTHERS = ""
"""In `Remarks.systems`, the filters that are not named."""

_LONGEST = 100_000
_AUTHORS = re.compile(r"(?ms)^Authors:.*?(?=^\S)")
_SENTENCE_END = re.compile(r"[.;](?:\s|$)|\n(?! +[^\s\d]| *[#!%]* *[a-z]+ [a-z]+ )|\n\s*\n")
_CLAUSE_END = re.compile(r"(?i)\b(?:while|whereas|but|(?=except|apart from|other than))")
_SYSTEM = re.compile(r"(?i:\bvega(?:mags?)?\b|\bab[ -]?mag|\bab system|\b(?:in|are) ab\b)|\bAB\b")
_NOT_THE_SYSTEM = re.compile(
    r"(?i)\b(?:from|not(?: in| on)?|rather than|instead of)(?: the)? (?:ab|vega)\b"
    r"|\b(?:ab|vega)(?=[ -]to[ -](?:ab|vega)\b)"
)
_RUN = re.compile(r"(?:[ugrizy]'?|[UBVRI]c?|[ZYJH]|K_?s?)")
_GROUPS = {"sloan": "ugrizy", "johnson": "UBVRI", "optical": "ugrizyUBVRI", "uvot": ["uvot"]}
_GROUPS |= dict.fromkeys(("nir", "ir", "infrared"), "YJHK")
_DUST = re.compile(r"(?i)extinction|redden|\bdust\b")
_REMOVED = re.compile(r"(?i)correct|de-?redden|removed|applied|accounted")
_DENIED = re.compile(r"(?i)\b(?:not?|nor|neither|without|before|prior|should|must)\b|un-?corr|n't")
_EBV = re.compile(r"(?i)E ?_?\(?B ?- ?V\)? ?= ?(\d*\.?\d+)")
_LEVEL = r"\b(\d{1,2}(?:\.\d)?)[ -]?\{?(?:sigma|σ)"
_LIMIT_LEVEL = re.compile(
    rf"(?i){_LEVEL}\}}?(?: [\w-]+){{0,2}} (?:limit|depth)"
    rf"|(?:limit|depth)(?:(?!error|uncertaint).){{0,40}}?{_LEVEL}"
)
_UNITS = "|".join(unit for unit in SECONDS_IN if len(unit) > 2)
_TIME_UNIT = re.compile(
    rf"(?i)\b(?:times?|t|epochs?)\b(?:(?!expos|integr).){{0,50}}?"
    rf"(?:\bin |\(|\[|: )({_UNITS}|[dhs])\b"
    rf"|(?<![\d.] )\b({_UNITS}) (?:since|after|from|post)\b"
)
_BURST = re.compile(r"\bGRB ?(\d{6}[A-Z]{0,2})\b")


class Remarks(NamedTuple):
    """Each is empty where nothing is said."""

    systems: dict[str, str]
    """By band, `uvot` or `OTHERS`."""
    unclear: str
    """Words on the systems that could not be followed."""
    ebv: float
    """0 if the points are corrected."""
    limit_sigmas: float
    time_unit: str
    name: str
    """The only burst that is mentioned."""


def read_remarks(text: str) -> Remarks:
    """From prose."""
    text = _AUTHORS.sub("", plain(text[:_LONGEST]))
    sentences = [" ".join(each.split())[:500] for each in _SENTENCE_END.split(text)]
    levels = {m[1] or m[2] for each in sentences for m in _LIMIT_LEVEL.finditer(each)}
    timing = (re.sub(r"(?i)(?:exposure|integration) t[^,]*", "", each) for each in sentences)
    units = [(m[1] or m[2]).lower() for each in timing for m in _TIME_UNIT.finditer(each)]
    names = set(_BURST.findall(text))
    return Remarks(
        *_systems(sentences),
        _reddening(sentences),
        min(map(float, levels), default=nan),  # of several, the one that claims least
        units[0] if len({SECONDS_IN[unit] for unit in units}) == 1 else "",
        f"GRB {names.pop()}" if len(names) == 1 else "",
    )


def _reddening(sentences: list[str]) -> float:
    clauses = (each for sentence in sentences for each in _CLAUSE_END.split(sentence))
    of_dust = [each for each in clauses if _DUST.search(each) and _REMOVED.search(each)]
    is_galactic = [c for c in of_dust if re.search(r"(?i)^(?!.*host)|galactic|milky|foregr", c)]
    if is_galactic and not any(map(_DENIED.search, is_galactic)):
        return 0.0
    stated = {m[1] for s in sentences if "host" not in s.lower() for m in _EBV.finditer(s)}
    return float(stated.pop()) if len(stated) == 1 else nan


def _bands(word: str) -> list[str]:
    """Those in `Ks`, `griz` or `NIR`."""
    if word.lower() in _GROUPS:
        return list(_GROUPS[word.lower()])
    run = _RUN.findall(word)
    spellings = run if "".join(run) == word else [word] * (word in SPELLINGS and len(word) > 2)
    return [band_of(name) for name in map(find_filter, spellings) if name]


def _systems(sentences: list[str]) -> tuple[dict[str, str], str]:
    """`griz are AB, and JHK Vega`, `AB for griz and Vega for JHK`, or `AB, except JHK (Vega)`."""
    systems: dict[str, str] = {}
    for sentence in filter(_SYSTEM.search, sentences):
        for clause in _CLAUSE_END.split(_NOT_THE_SYSTEM.sub("", sentence)):
            said = [VEGA if "v" in each.lower() else AB for each in _SYSTEM.findall(clause)]
            between = [
                [band for word in re.findall(r"[\w']+", part) for band in _bands(word)]
                for part in _SYSTEM.split(re.sub(r"\bI (?=[a-z]+ed\b|use|have)", "", clause))
            ]
            if not said and re.match(r"(?i)except|apart|other than", clause):
                return {}, sentence
            if len(set(said)) == 1:
                said, between = said[:1], [[band for bands in between for band in bands]]
            for system, bands in zip(said, between if between[0] else between[1:] or [[]]):  # noqa: B905
                if any(systems.setdefault(band, system) != system for band in bands or [OTHERS]):
                    return {}, sentence
    return systems, ""
