"""UVOT's first exposure, as Swift's first alert reports it."""

import re
from math import nan

from grbz_infer.readers.circulars.afterglow.remarks import Magnitude, Setting
from grbz_infer.readers.circulars.afterglow.when import Timing

_NUMBER = r"\d{1,7}(?:\.\d{1,6})?"
_MAG = r"(?:[12]\d|[5-9])(?:\.\d{1,3})?(?!\d)"
OPENING = "UVOT took a finding chart"
_EXPOSURE = re.compile(
    rf"{OPENING} exposure of (?:GRB ?\w{{6,7}}, )?(?:nominal )?"
    rf"(?P<length>{_NUMBER}) seconds with the "
    r"(?P<filter>\w{1,5}) (?:\([^()]{1,20}\) )?filter"
    rf"(?:,? starting (?:around |about )?(?P<start>{_NUMBER}) seconds after)?"
)
_CANDIDATE = re.compile(r"There is an? (?:\w{1,9} )?(?:candidate|afterglow)|candidate is seen")
_ESTIMATE = re.compile(
    rf"estimated (?:(?P<filter>\w{{1,5}}) )?magnitude is (?P<mag>{_MAG})"
    r"(?:(?: with a 1-sigma error of(?: about)?| ?±) ?(?P<error>[01]?\.\d{1,4}))?"
)
_NO_CANDIDATE = re.compile(r"No (?:\w{1,9} ){0,2}(?:afterglow|candidate|source)")
_CIRCLE = r"(?:XRT|BAT)(?: and XRT)? error circles?(?: \([^()]{1,60}\))?\.?"
_SHARE = r"(?:(?P<share>\d{1,3})% of the|all of the|the entire)"
_OTHER_IMAGE = rf"The [^%]{{1,80}} covers 100% of the {_CIRCLE} (?=The typical 3-sigma)"
_DEPTH = (
    r"(?:typical )?(?:3-sigma )?upper limit (?:has been|is)"
    r"|list of sources is typically complete to"
)
_COVERAGE = re.compile(
    rf" covers (?:\d{{1,3}}% of the BAT error circle and )?{_SHARE} {_CIRCLE} (?:{_OTHER_IMAGE})?"
    rf"The (?:{_DEPTH}) (?:about )?(?P<mag>{_MAG})"
)
"""An image's coverage and then its depth. The sub-image is the deeper, and comes first."""
_LEAST_COVERAGE = 90  # per cent of the error circle
_LONGEST = 1500  # characters


def read_finding_chart(setting: Setting) -> list[Magnitude]:
    """The candidate's magnitude, or the limit of an image that covers the error circle."""
    circular, text = setting.circular, setting.circular.text
    if not (exposure := _EXPOSURE.search(text)):
        return []
    paragraph, band = (exposure.end(), exposure.end() + _LONGEST), exposure["filter"]
    when = Timing(float(exposure["start"] or nan) + float(exposure["length"]) / 2)
    if found := _CANDIDATE.search(text, *paragraph) and _ESTIMATE.search(text, *paragraph):
        # In 2006, white magnitudes were given as the V that they might amount to.
        is_named = setting.passband(found["filter"] or band) == setting.passband(band)
        error = float(found["error"] or nan)
    elif _NO_CANDIDATE.search(text, *paragraph):
        covering = _COVERAGE.finditer(text, *paragraph)
        found = next((m for m in covering if int(m["share"] or 100) >= _LEAST_COVERAGE), None)
        is_named, error = True, nan
    if not found:
        return []
    if not is_named or "finding chart exposure of" in text[slice(*paragraph)]:  # which of two?
        band = ""
    is_limit = found.re is _COVERAGE
    point = setting.point(band, float(found["mag"]), error, is_limit, when, "3-sigma Vega")
    return [Magnitude(circular, *found.span("mag"), point)]
