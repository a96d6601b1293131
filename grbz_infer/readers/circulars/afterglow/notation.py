"""How circulars write filters and magnitudes, and the point that each mention amounts to."""

import html
import re
from math import nan
from typing import NamedTuple

from grbz_infer.readers.tables.cells import PLAIN_SIGNS


class When(NamedTuple):
    """When a point was taken, in whichever ways the circular says."""

    time: float = nan
    """Seconds since the trigger."""
    mjd: float = nan
    clock: float = nan
    """The time of day, as a fraction, where no date goes with it."""


class Stated(NamedTuple):
    """One magnitude or limit, as it is stated."""

    filter: str
    mag: float
    error: float = nan
    is_limit: bool = False
    epoch: When = When()
    sigma: float = nan
    """A limit's level."""
    system: str = ""
    """`AB` or `Vega`, if the words around the point say."""
    has_filter_cell: bool = False
    """Whether a table names its filter, which is then no mere calibration of unfiltered light."""


MAG = r"(?:[12]\d(?:\.\d{1,3})?|[5-9]\.\d{1,3})(?![\d:]|[.,]\d)"
"""`19.3`, but not `19:30`, or a redshift below 5."""
ERROR = r"(?:[01]?\.\d{1,4}|1(?!\.?\d))"
"""`0.05`, but not `12`."""
_SURVEY = r"(?:(?:SDSS|sdss|Sloan|PS1)[-_ ]?)"
FILTER = (
    r"(?:VT[-_ ]?[BR]|(?i:white|wh|(?:uv?)?[wm][12]|uu|bb|vv|[ubv](?=[_ ]?\(?fc))"
    r"(?i:[_ ]?\(?fc\)?)?"
    rf"|{_SURVEY}[ugrizUGRIZ]'?|[RI]_?[cC]|[BV]_?[jJ]|[KJ]_?[sS]|[ugriz]p|[ugrizyK]['*]?"
    rf"|[UBVRIZYJHbv])"
)
"""`r'`, `Rc`, `SDSS-R` and `u_FC`, but not `CR`. A team's conventions say which filter it is."""
BOTH_KINDS = re.compile(
    r"(?:detections?|magnitudes?|photometry|results|brightness) (?:and|or|\(or) "
    r"(?:\S{1,9} ){0,4}limit"
    r"|limits? (?:and|or) (?:\S{1,9} )?(?:detection|magnitude)"
)
"""`magnitudes and 3-sigma upper limits`, but not `limiting magnitudes`."""
COULD_HOLD_MAGNITUDE = re.compile(r"[12](?:\d\.\d|(?<=[=>~].)\d|(?<=[=>~] .)\d)")
"""`19.3` and `> 21`, but not `GCN 21004`. A cheap test before the dear ones."""
STARTS_WORD = r"(?<![\w'./*+^-])"

_SIGMA = re.compile(r"(?<![\d.])(\d(?:\.\d)?|10|two|three|five)[- ]{0,3}sig", re.IGNORECASE)
SIGNIFICANCE = re.compile(r"\((?![2-9]\.[05])\d\.\d[- ]?sig(?:ma)?\)")
"""`(1.8-sigma)` is that of the flux that was found, but `(2.5 sigma)` is a limit's level."""
_NUMERALS = {"two": "2", "three": "3", "five": "5"}
_SYSTEM = re.compile(r"(?<![A-Za-z])(AB|Vega|VEGA|vega)(?:mag|(?![A-Za-z]))")
_CONVERTED = re.compile(r"(?<=[\dg] )\((?:[=~>] ?)?\d\d\.\d{1,3} (?:mag )?(?:AB|Vega)\)")
"""In `16.5 (18.1 AB)`, the system is not that of 16.5."""

_SYMBOLS = PLAIN_SIGNS | str.maketrans(
    dict.fromkeys("’′‘´", "'")
    | dict.fromkeys("∼≈≃", "~")
    | dict.fromkeys("≥≳＞", ">")
    | dict.fromkeys("≤≲", "<")
    | {"σ": " sigma", "×": "x", "\xa0": " ", "\u202f": " ", "Â": None, "\u200b": None}
)
_SPELLINGS = (
    *(("\r", ""), ("`", "'"), ("\\pm", "±"), ("\\sim", "~"), ("\\", ""), ("$", ""), ("**", "")),
    *(
        ("+/-", "±"),
        ("-/+", "±"),
        ("+-", "±"),
        ("+/ -", "±"),
        ("+ / -", "±"),
        ("+/0.", "±0."),
        ("{", ""),
        ("}", ""),
    ),
)
_NOT_ASCII = re.compile(r"[^\0-~]+")  # translating a whole circular is slow
_ENTITY = re.compile(r"&(?:[a-z]{2,6}|#\d{2,5});")
_LOST_PLUS_MINUS = re.compile(r"(?<=\d) {0,4}\ufffd{1,3} {0,4}(?=[01]?\.\d)")
_JAPANESE_MAIL = re.compile(r"\x1b?\$B(?:(!\^)|[!-~]{2,20}?)\x1b?\(B")
_LOST_PRIME = re.compile(r"(?<=\b[ugriz])\ufffd{1,3}(?!\ufffd)")


def plain_lines(body: str) -> list[str]:
    """The lines, with plain signs. Case and layout are kept: filters and tables need them."""
    if "&" in body:
        body = _ENTITY.sub(lambda entity: html.unescape(entity[0]), body)
    if "$B" in body:
        body = _JAPANESE_MAIL.sub(lambda escaped: "±" if escaped[1] else " ", body)
    if not body.isascii():
        body = _NOT_ASCII.sub(lambda run: run[0].translate(_SYMBOLS), body)
    if "\ufffd" in body:
        body = _LOST_PRIME.sub("'", _LOST_PLUS_MINUS.sub(" ± ", body)).replace("\ufffd", " ")
    for written, plain in _SPELLINGS:
        body = body.replace(written, plain)
    return [" ".join(line.split()) for line in body.split("\n")]


def stated_sigma(text: str) -> float:
    """The level of the limits, if the text names only one."""
    if "sig" not in text and "Sig" not in text:
        return nan
    text = SIGNIFICANCE.sub("", text)
    levels = {float(_NUMERALS.get(each.lower(), each)) for each in _SIGMA.findall(text)}
    levels = {level for level in levels if level > 1}  # errors are at 1 sigma
    return levels.pop() if len(levels) == 1 else nan


def stated_systems(text: str) -> set[str]:
    """The magnitude systems that the text names."""
    if "AB" not in text and "ega" not in text and "VEGA" not in text:
        return set()
    return {"AB" if each == "AB" else "Vega" for each in _SYSTEM.findall(_CONVERTED.sub("", text))}


def stated_system(text: str) -> str:
    """The system, if the text names only one."""
    systems = stated_systems(text)
    return systems.pop() if len(systems) == 1 else ""
