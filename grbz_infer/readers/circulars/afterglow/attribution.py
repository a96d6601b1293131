"""Whether a magnitude is the authors' own measurement of the afterglow."""

import re

_REACH = 400  # characters before a magnitude that can say whose it is

_ADJECTIVE = (
    r"nearby|neighbou?ring|another|other|second|third|brighter|fainter|known|underlying|extended"
    r"|(?<!un)(?<!non-)catalogu?ed|archival|constant|field|two|three|four|several"
)
_CATALOGUE = (
    r"(?:usno\S{0,6}(?: [ab]\S{1,3})?|nomad\S{0,2}|sdss|2mass|dss|poss|ps1|pan-?starrs|legacy"
    r"|desi\b)"
)
_OTHER_OBJECT = (
    r"host\b|galax(?:y|ies)|quasar|qso\b|agn\b|asteroid|for this star"
    r"|^for (?:an?|the|our) (?:\S{1,12} ){0,3}star\b"
    r"|(?:reference|template) images? of|(?:is|is an|clearly|appears) extended"
    r"|constant contribution|supernova|previous night"
    rf"|(?:{_ADJECTIVE}) (?:\w{{1,12}} )?(?:source|object)s?\b"
    r"|(?<!xrt )(?<!fxt )(?<!x-ray )(?:source|object|candidate) (?:#? ?s?[2-9]|[b-e])\b"
    r"(?!\.\d|[- ](?:band|sigma))"
)
"""`a nearby red object`, but not `an uncatalogued source`."""
_STAR = (
    rf"star\b|stars (?:with|of|having|brighter|fainter|between)|(?:comparison|reference) stars:"
    rf"|{_CATALOGUE} (?:source|object)\b|\d{{4}}-\d{{7}}|{_CATALOGUE} \d{{4}}-"
    rf"|for which we \w{{1,12}}|calibrator\b"
    r"|arcsec\w{0,4} (?:to the |away|north|south|east|west)|outside\b"
)
"""`the star at` and `NOMAD1 1034-0036172`, but not `calibrated against nearby stars`."""
_REFERENCE = (
    r"we (?:do |also )?note|assum|adopt|resol(?:ution|ving)|archiv(?:al|e)"
    r"|pre-?(?:burst|explosion|discovery|imag|grb)"
    r"|zero[- ]?point of|we used? (?:the )?(?:$|[a-z]{1,2}'? ?=)"
    rf"|(?:{_CATALOGUE}|survey|catalog(?:ue)?|plate) (?:limit|depth)"
    rf"|(?:source|object) (?:at|in|on) (?:the )?{_CATALOGUE}"
    rf"|(?:limit|depth) of (?:the )?(?:{_CATALOGUE}|survey|catalog)"
    rf"|(?:listed|present|visible|detected|seen|measured) in (?:the )?{_CATALOGUE}"
    r"|extrapolat|predict|expected (?:mag|bright|to|at|from|value)|would|absolute|saturat"
    r"|complete to|we expected|considering (?:the )?$"
)
"""`assuming R = 17.2` and `the DSS limit`, but not `the expected extinction`."""
_QUOTATION = (
    rf"compar(?:ed|ing|ison) (?:to|with) (?!(?:\S{{1,12}} ){{0,3}}(?:{_CATALOGUE}|nearby|stars))"
    r"|(?:magnitudes?|values?|measurements?|photometry|limits?|brightness|estimate|that)"
    r" (?:\w{1,9} )?(?:reported|given|quoted|measured|obtained|found) (?:by(?! vt| uvot| us\b| our)"
    r"|in gcn)"
    r"|(?:al\.?|who|they|\d{1,6}\)) (?:\w{1,7} )?(?:report|found|find|measure|give|gave"
    r"|quote)\w{0,2}"
    r" (?!by|in\b|on behalf)|al\.? \($|taking into account|given the"
    r"|reported (?:earlier|previously)|their\b"
    r"|(?:previous|earlier) (?:measure|value|mag|limit|determ|epoch)"
)
"""`the value reported by Li`, but not `the afterglow reported by Li`."""
_AFTERGLOW = r"(?:afterglow|o[at]\b|transient|counterpart|candidate)"
_OWN = (
    r"we (?:\w{1,12} ){0,2}(?:measure|obtain|derive|estimate|find|get|got|detect|determine"
    r"|calculate|report)"
    rf"|{_AFTERGLOW}(?:'s)?(?: \([^()]{{0,200}}\))? (?:is|was|has|had|at|with|mag|bright)"
    rf"|(?:magnitudes?|photometry|brightness|detection) (?:of|for) the (?:\w{{1,9}} )?{_AFTERGLOW}"
    r"|following (?:\S{1,12} ){0,3}(?:mag|upper|limit|detec|photom)"
)
"""`we measure` and `the afterglow has`, which turn a sentence back, but not `we note`."""
_CUE = re.compile(
    rf"\b(?=\w)(?:(?P<own>{_OWN})|(?P<object>{_OTHER_OBJECT})|{_STAR}|{_REFERENCE}|{_QUOTATION})"
)
_ABSENT = re.compile(r"(?:\bnot?\b|n't|neither|\bnor\b|absent)[^,;]{0,25}$")
_CITATION_AFTER = (
    r"(?:\(|; |, |by |from )(?:see |e\.g\.,? )?(?:[\w.&' -]{2,30}(?: et\.? al|,? gcn)|gcn)"
)
_DISOWNED_AFTER = re.compile(
    rf"(?: ?mag\w{{0,7}})?\)?,? ?(?:{_CITATION_AFTER}"
    r"|(?:\S{1,12} ){0,5}?(?:as )?(?:reported|given|quoted|measured|found|obtained) (?:by|in gcn)"
    r"|(?:\w{1,9} )?(?:star|galaxy|host)\b|object\b|(?:for|of|as) (?:the|a|this) (?:\S{1,12} ){0,2}"
    r"(?:star|galaxy|host|comparison)\b"
    r"|(?:when|after) (?:taking into account|correct\w{2,3} for)"
    rf"|in (?:the )?(?:{_CATALOGUE}|catalog))"
)
"""`R = 19.1 (Li et al.)` and `an R = 12 star`, but not `R = 19.1, calibrated on USNO stars`."""
_TABLE_OF_OTHERS = re.compile(
    r"(?:for|of) (?:the|this|these|our) (?:\w{1,10} ){0,2}(?:host|galaxy|stars|sources|objects"
    r"|candidates)"
    r"(?: galaxy)?(?: (?:are|is|as|follows|below|given|listed)){0,3}[:.]?$"
    r"|(?:reference|comparison) stars:$"
)
"""`the magnitudes of the host are:`, but not `the host may contribute:`."""


_ARCHIVE = rf"(?:{_CATALOGUE}|archiv(?:al|e)|sloan digital|digiti[sz]ed sky)"
_IN_AN_ARCHIVE = re.compile(rf"\b(?:in|on) (?:the |any )?(?:(?:deep|shallow)\w{{0,2}} )?{_ARCHIVE}")
_OF_A_SEARCH = re.compile(
    r"\bnew\b|uncatalog|other than|except|apart|besides|additional|\bour\b|\bwe\b|already"
    r"|(?:source|object|star|candidate|transient|counterpart)s?,? (?:that |which |and )"
    r"|(?:source|object)s?,? (?:not|absent)|brighter|compar|calibrat|based|relative|beyond"
)


def is_a_surveys_depth(before: str) -> bool:
    """`it is not in Pan-STARRS, down to`, but not `we see nothing that is not in the DSS, to`."""
    before = before[-_REACH:].lower()
    return bool(_IN_AN_ARCHIVE.search(before)) and not _OF_A_SEARCH.search(before)


def is_disowned(before: str, after: str = "") -> bool:
    """Whether the words around a magnitude give it to another object, a catalogue or other authors.

    The last cue before it decides, except that a host or a second source keeps the whole sentence.
    """
    if _DISOWNED_AFTER.match(after.lower()):
        return True
    before, is_foreign = before[-_REACH:].lower(), False
    for cue in _CUE.finditer(before):
        if cue["own"]:
            is_foreign = False
        elif not _ABSENT.search(before[max(cue.start() - 30, 0) : cue.start()]):
            if cue["object"]:
                return True
            is_foreign = True
    return is_foreign


def introduces_other_objects(sentence: str, is_light_curve: bool) -> bool:
    """Whether the table after a sentence is not of the afterglow.

    Nobody lists the times at which they saw a field star, so a light curve needs plainer words.
    """
    is_said = bool(_TABLE_OF_OTHERS.search(sentence[-_REACH:].lower()))
    return is_said or (not is_light_curve and is_disowned(sentence))
