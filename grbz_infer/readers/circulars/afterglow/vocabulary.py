"""The words that tell whose a magnitude is, whether it is a limit, and what a time refers to.

A phrase is a row of slots. A slot has its words between `|`; `*` is any one token or none, and
`<filter>` any token of that kind. At each place in a sentence, the longest phrase wins.
"""

OWN, AFTERGLOW, OTHER, STAR, OUTSIDE = "own", "afterglow", "other", "star", "outside"
ARCHIVE, EARLIER, QUOTED, SUPPOSED = "archive", "earlier", "quoted", "supposed"
LIMIT, BRIGHTER, DENIAL, SEEN, BOTH = "limit", "brighter", "denial", "seen", "both"
TRIGGER, OBSERVING, MIDDLE, SINCE = "trigger", "observing", "middle", "since"
IDLE = "idle"
"""The role of a phrase that is there only to outbid a shorter one."""

_AFTERGLOW = "afterglow|ot|oa|transient|counterpart|candidate"
_SOURCE = "source|sources|object|objects"
_SURVEY = (
    "usno|nomad|nomad1|sdss|2mass|dss|dss2|poss|ps1|pan|panstarrs|legacy|desi|ls|vhs|skymapper"
)
_ARCHIVE = f"{_SURVEY}|archival|archive|catalog|catalogue|survey|plate|plates"
_VALUE = "magnitude|magnitudes|value|values|measurement|measurements|photometry|limit|limits"
_REPORTED = "reported|given|quoted|measured|obtained|found"
_BURST = "burst|trigger|triger|grb|event|onset|explosion|t0|tb|to|detection|transient"

OWNERS = {
    OWN: (
        "we|i * * measure|measured|obtain|obtained|derive|derived|estimate|estimated|find|found"
        "|get|got|detect|detected|determine|compute|report",
        "following * * * magnitude|magnitudes|upper|limit|limits|detections|photometry",
    ),
    AFTERGLOW: (
        f"{_AFTERGLOW} <citation>|is|was|has|had|at|with|magnitude|brightness",
        f"{_VALUE}|brightness|detection of|for the * {_AFTERGLOW}",
        "down|up to",
        f"new|uncatalogued|uncataloged * {_SOURCE}",
    ),
    OTHER: (
        "host|galaxy|galaxies|quasar|qso|agn|asteroid|supernova",
        "nearby|neighboring|neighbouring|another|other|second|third|brighter|fainter|known|extended"
        f"|underlying|catalogued|cataloged|archival|constant|two|three|several * {_SOURCE}",
        "catalogued|cataloged|identified * * * * source|object",
        "is|appears * extended",
        "source|object|candidate 2|3|4|b|c|s2|s3",
        "source|object|candidate # 2|3|4",
        "second|third|other one",
        "for this|a|an * * star",
        "reference|template image|images of",
    ),
    STAR: (
        "star|calibrator",
        "stars with|of|having|brighter|fainter|between|:",
        f"{_SURVEY} source|object|<position>",
        f"calibrated by|with|against|to|using a|the * {_SURVEY} * * * source|object",
        "for which we assume|derive|adopt|find",
        "to the north|south|east|west",
    ),
    OUTSIDE: ("outside",),
    ARCHIVE: (
        "archival|archive",
        f"in|from * {_ARCHIVE} * * * with|has",
        f"{_ARCHIVE} limit|limits|depth",
        f"limit|depth|magnitude|magnitudes of|from|in * {_ARCHIVE}",
        f"listed|present|visible|detected|seen|source|object * in|on * * {_ARCHIVE}",
        f"location|position in|on * * {_ARCHIVE}",
        "complete to",
        f"matches * * {_ARCHIVE}",
        "survey|catalog|catalogue|tabulated magnitude|magnitudes",
    ),
    EARLIER: (
        "pre - burst|explosion|discovery|imaging|grb|trigger",
        "prior|before * * trigger|grb|burst",
        "last|latest|recent non - detection",
    ),
    QUOTED: (
        "compared|comparing|comparison to|with",
        f"{_VALUE}|brightness|estimate|that * {_REPORTED} by|in|earlier|previously",
        "<citation>|who|they report|reported|found|find|measured|give|gave|quote",
        "al * * * * * * report|reported|found|measured",
        "measurement|measurements by",
        f"consistent|agreement|agrees with * * detection|detections|report|{_VALUE}",
        "their",
        f"previous|earlier {_VALUE}|epoch|night",
        "we * note",
    ),
    SUPPOSED: (
        "assume|assuming|assumed|adopt|adopting|adopted|considering",
        "extrapolate|extrapolating|extrapolation|extrapolated|predict|predicted|predicts|would",
        "expected|expect * magnitude|brightness|to|at|from|value",
        "absolute|saturated|saturation|resolution|resolving",
        "zero * point of",
        "we use|used * <filter> =",
    ),
    IDLE: (
        f"compared|comparing|comparison to|with * * * {_ARCHIVE}|nearby|stars",
        f"{_VALUE} {_REPORTED} by|in vt|uvot|us|our|the",
        "<citation>|al * * * * * * reported|found by|in",
        "xrt|fxt|ray source|object|candidate * 2|3|4|s2|s3",
        "field|reference|nearby star magnitudes",
        "against|using|to|with * nearby|several|three * * sources|objects",
        "magnitudes in * sdss * filter|filters|band|bands",
        "galaxy survey",
        "host * * subtracted",
        "afterglow|ot /|+ host",
        "we * identified * * * * source|object",
    ),
}
"""Before a magnitude, the last of these says whose it is."""

OWNERS_AFTER = {
    OTHER: ("* galaxy|host|object|extended", "for|of|as the|a|this * * galaxy|host"),
    IDLE: ("assuming|using star", ", consistent|in|similar|calibrated * * * * *"),
    STAR: ("* star", "for|of|as the|a|this * * star|comparison"),
    ARCHIVE: (f"in|from * {_ARCHIVE}",),
    QUOTED: ("<citation>", ",|;|by|from * * * gcn|et", f"* * {_REPORTED} by"),
    SUPPOSED: ("when|after correcting|correction|corrected|taking",),
}
"""These say so when they come just after it."""

SENSES = {
    LIMIT: (
        "limit|limits|limiting|lim|upperlimit|ul|depth|depths|deeper|reach",
        "image|images|stack|observation|observations|we * * reach|reaches|reached",
        "down to",
        "fainter than",
    ),
    BRIGHTER: ("brighter than|then",),
    DENIAL: (
        "no|not|nothing|neither|none|cannot|don't|didn't|fail|failed|undetected|nondetection",
        "no|not * * detect|detected|visible|seen * * * * at|with",
        "non - detection|detections",
    ),
    SEEN: ("detect|detected|visible|seen * * * * * at|with", "measure|faded|decayed|brightness"),
    BOTH: (
        "detection|detections|magnitude|magnitudes|photometry|results * and|or * * * limit|limits",
        "limit|limits and|or * detection|detections|magnitudes",
    ),
    IDLE: ("no|not * * corrected|correction|present|listed|filter|catalogued",),
}
"""Before a number with no sign and no error, the last of these says whether it is a limit."""

MOMENTS = {
    TRIGGER: (
        "triggered|discovered|occurred|ttrigger",
        "detected by|at|on",
        "t0|tb =|:|at|(",
        "trigger|burst time|at",
    ),
    OBSERVING: (
        "observed|observe|observing|observation|observations|imaged|imaging|image|images|frames",
        "exposure|exposures|start|started|starting|began|beginning|epoch|taken|obtained|data",
    ),
    MIDDLE: ("mid|midtime|midpoint|tmid|mean|median|middle|central|centered|centred",),
    SINCE: (f"after|since|from|post|following|past * * * * {_BURST}",),
}
"""What the times in a sentence are the times of."""


def any_of(words: str) -> frozenset[str]:
    """The words that are written with spaces between them."""
    return frozenset(words.split())


NUMERALS = {word: 1.0 + n for n, word in enumerate(("one", "two", "three", "four", "five", "six"))}
BEFORE_A_VALUE = any_of(
    "= ~ : ( ) - band filter channel mag mags magnitude magnitudes brightness of is was are "
    "were to be about approximately around roughly ab vega <level> upper limit limits limiting "
    "lim down with a an the afterglow ot source counterpart candidate optical stacked image "
    "images m depth estimated at than then up"
)
"""What may stand between a filter and its value, as in `an R-band magnitude of about 19.3`."""
AFTER_A_VALUE = any_of("( ) , ab vega mag magnitude <level> in for with the system band")
"""The same where the value comes first, as in `19.3 mag (AB) in the R band`."""
MAGNITUDE = any_of(
    "mag mags magnitude magnitudes brightness limit limits depth down m ot than then"
)
"""What shows a number without a filter to be a magnitude."""
IN_A_LIST = any_of(", and & / - ; or")
BAND = any_of("band bands filter filters channel channels image stacked combined")
