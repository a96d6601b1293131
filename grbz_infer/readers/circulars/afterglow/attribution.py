"""Whether a magnitude is the authors' own measurement of the afterglow."""

import re

_REACH = 400  # characters before a magnitude that can say whose it is

_OTHER_OBJECT = (
    r"\bstar\b|\bhost\b|galax(?:y|ies)|quasar|\bqso\b|\bagn\b|asteroid|supernova"
    r"|(?:nearby|neighbou?ring|another|other|second|third|brighter|fainter|known|underlying"
    r"|extended|(?<!un)(?<!non-)(?<!not )catalogu?ed|archival|constant|field"
    r"|two|three|four|several|sdss|usno\S{0,6}|2mass|dss) (?:\w{1,12} )?(?:source|object)s?\b"
    r"|(?:source|object|candidate) (?:#? ?s?[2-9]|[b-e])\b(?!\.\d|[- ]band)"
    r"|(?:arcsec\w{0,4}|\"|'') (?:to the |away|north|south|east|west|[nsew]{1,2}\b)|\boutside\b"
)
"""`a nearby red object`, but not `an uncatalogued source`."""
_REFERENCE = (
    r"\bassum|\badopt|archiv(?:al|e)|pre-?(?:burst|explosion|discovery|imag|grb)"
    r"|\bzero[- ]?point of"
    r"|stars? (?:with|of|at|having|brighter|fainter|between)|(?:comparison|reference) stars?:"
    r"|(?:dss|poss|survey|catalog(?:ue)?|plate)\S{0,4} (?:limit|depth|magnitude|value)"
    r"|(?:limit|depth) of (?:the )?(?:dss|poss|sdss|usno|2mass|survey|catalog)"
    r"|(?:listed|present|visible|detected|seen) in (?:the )?(?:sdss|usno|2mass|dss|legacy"
    r"|pan-?starrs|ps1)"
    r"|extrapolat|predict|expected (?:mag|bright|to|at|from|value)|would|absolute|saturat|complete"
)
"""`assuming R = 17.2` and `the DSS limit`, but not `calibrated against nearby stars`."""
_QUOTATION = (
    r"compar(?:ed|ing|ison) (?:to|with) "
    r"(?!(?:\w{1,9} ){0,3}(?:usno|sdss|2mass|nearby|pan|ps1|stars))"
    r"|(?:magnitudes?|values?|measurements?|photometry|limits?|brightness|estimate|that)"
    r" (?:\w{1,9} )?(?:reported|given|quoted|measured|obtained|found) (?:by|in gcn)"
    r"|(?:\bal\.?|\bwho|\bthey|\d\)) (?:\w{1,7} )?(?:report|found|find|measure|give|gave"
    r"|quote)\w{0,2}"
    r" (?!by|in\b|on behalf)|taking into account|\btheir\b"
    r"|(?:previous|earlier) (?:measure|value|mag|limit|determ|epoch)"
)
"""`the value reported by Li`, but not `the afterglow reported by Li`."""
_OWN = (
    r"\bwe (?:\w{1,12} ){0,2}(?:measure|obtain|derive|estimate|find|get|got|detect|determine"
    r"|calculate|report)"
    r"|(?:afterglow|\bo[at]\b|transient|counterpart|candidate)(?:'s)?(?: \([^()]{0,200}\))?"
    r" (?:is|was|has|had|at|with|mag|bright)|(?:magnitudes?|photometry|brightness|detection) "
    r"(?:of|for) the"
    r" (?:\w{1,9} )?(?:afterglow|o[at]\b|transient|counterpart)"
    r"|following (?:\S{1,12} ){0,3}(?:mag|upper|limit|detec)"
)
"""`we measure` and `the afterglow has`, which turn a sentence back to the afterglow."""
_CUE = re.compile(rf"(?P<own>{_OWN})|(?P<object>{_OTHER_OBJECT})|{_REFERENCE}|{_QUOTATION}")
_ABSENT = re.compile(r"(?:\bnot?\b|n't|neither|\bnor\b|absent)[^,;]{0,25}$")
_NOT_THE_AFTERGLOW = re.compile(r"host|galax|source|object|candidate|supernova")
_DISOWNED_AFTER = re.compile(
    r"(?: ?mag\w{0,7})?\)?,? ?(?:"
    r"(?:\(|; |, |by )(?:see |e\.g\.,? )?(?:[\w.&' -]{2,30}(?: et\.? al|, gcn| gcn)|gcn)"
    r"|(?:\S{1,12} ){0,5}?(?:as )?(?:reported|given|quoted|measured|found|obtained) (?:by|in gcn)"
    r"|(?:\w{1,9} )?(?:star|galaxy|host)\b(?!s)|(?:for|of) (?:the|a|this) (?:\S{1,12} ){0,2}"
    r"(?:star|galaxy|host)\b"
    r"|(?:in|from) (?:the )?(?:usno|sdss|2mass|dss|ps1|pan-?starrs|legacy|catalog))"
)
"""`R = 19.1 (Li et al.)` and `an R = 12 star`, but not `R = 19.1, calibrated on USNO stars`."""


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
            if cue["object"] and _NOT_THE_AFTERGLOW.search(cue[0]):
                return True
            is_foreign = True
    return is_foreign
