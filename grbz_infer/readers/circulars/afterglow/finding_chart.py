"""UVOT's first exposure, as Swift's first alert reports it."""

import re
from math import nan

from grbz_infer.readers.circulars.afterglow.notation import ERROR, MAG, Stated, When
from grbz_infer.readers.circulars.afterglow.teams import UVOT
from grbz_infer.readers.circulars.afterglow.times import NUMBER

OPENING = "UVOT took a finding chart"
_EXPOSURE = re.compile(
    rf"{OPENING} exposure of (?:GRB ?\w{{6,7}}, )?(?:nominal )?"
    rf"(?P<length>{NUMBER}) seconds with the "
    r"(?P<filter>\w{1,5}) (?:\([^()]{1,20}\) )?filter"
    rf"(?:,? starting (?:around |about )?(?P<start>{NUMBER}) seconds after)?"
)
_CANDIDATE = re.compile(r"There is an? (?:\w{1,9} )?(?:candidate|afterglow)|candidate is seen")
_ESTIMATE = re.compile(
    rf"estimated (?:(?P<filter>\w{{1,5}}) )?magnitude is (?P<mag>{MAG})"
    rf"(?:(?: with a 1-sigma error of(?: about)?| ?±) ?(?P<error>{ERROR}))?"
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
    rf"The (?:{_DEPTH}) (?:about )?(?P<mag>{MAG})"
)
"""An image's coverage and then its depth. The sub-image is the deeper, and comes first."""
_LEAST_COVERAGE = 90  # per cent of the error circle
_LONGEST = 1500  # characters


def read_finding_chart(text: str) -> list[Stated]:
    """The candidate's magnitude, or the limit of an image that covers the error circle."""
    if not (exposure := _EXPOSURE.search(text)):
        return []
    paragraph = text[exposure.end() : exposure.end() + _LONGEST]
    name = UVOT.filter_name(exposure["filter"])
    epoch = When(float(exposure["start"] or nan) + float(exposure["length"]) / 2)
    if not name or "finding chart exposure of" in paragraph:  # which of two is not said
        return []
    if _CANDIDATE.search(paragraph):
        estimate = _ESTIMATE.search(paragraph)
        # In 2006, white magnitudes were given as the V that they might amount to.
        if not estimate or UVOT.filter_name(estimate["filter"] or exposure["filter"]) != name:
            return []
        return [
            Stated(
                name,
                float(estimate["mag"]),
                float(estimate["error"] or nan),
                False,
                epoch,
                system="Vega",
            )
        ]
    if _NO_CANDIDATE.search(paragraph):
        for covered in _COVERAGE.finditer(paragraph):
            if int(covered["share"] or 100) >= _LEAST_COVERAGE:
                return [
                    Stated(name, float(covered["mag"]), nan, True, epoch, sigma=3.0, system="Vega")
                ]
    return []
