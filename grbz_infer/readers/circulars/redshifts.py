"""The redshift, or the limits on it, that a circular announces."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from grbz_infer.bursts.fields import SAME_REDSHIFT
from grbz_infer.readers.circulars.afterglow.remarks import rejects_its_source
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.corrections import CORRECTION


class RedshiftReport(NamedTuple):
    """What one circular says of the redshift."""

    values: dict[str, float]
    """`redshift` for a firm spectroscopic value, or else `z_min` and `z_max`. Often empty."""
    is_correction: bool
    """Whether it revises or retracts an earlier redshift. With no values, that one is withdrawn."""
    is_report: bool
    """Whether it makes any redshift known: photometric, tentative, quoted, or only a limit."""


class _Mention(NamedTuple):
    field: str
    """`redshift`, `z_min`, `z_max`, or `unclear` for a range or a limit with no direction."""
    z: float
    digits: int
    is_approximate: bool
    before: str
    after: str
    passage: str
    """Its sentence, and the next one if that names no other redshift."""
    previous: str
    """The sentence before."""


_SMALLEST = 0.005  # nearer, the lines are the Milky Way's
_LARGEST = 12.0  # beyond this, z is a magnitude
_PRECISE_ENOUGH = 5.0  # from here on, "z ~ 7.3" is as good as two decimals are nearby
_REACH = 300  # characters around a value that can qualify it
_COULD_HOLD_ONE = re.compile(r"z ?(?:[=~<>≈∼≃≤≥≲≳]|&[lg]t;|\\sim|\\approx)[ ~=$]{0,3}\d\.\d")

_VALUE = (
    r"(?P<z>\d{1,2}\.\d{1,6}|\d(?![\d.,]\d))"
    r"(?!\d| ?(?:%|sigma|mag|arc|\"|x ?10|e[-+]?\d|kpc|h\b|hours|days|<[=~]? ?z))"
)
"""`2.35`, but not `2.35 sigma` or `2.35 < z`."""
_RELATION = (
    r"(?:(?:of|is|at|to be|to|as|be|was) )?(?:(?P<below>(?:less|smaller|lower) than|below|at most)"
    r"|(?P<above>(?:equal to or )?(?:greater|larger|higher) than|above|at least))?"
    r"(?: or equal to)? ?"
    r"(?P<about>about|around|approximately|roughly|near|close to)? ?"
)
_SYMBOL = r"(?<![\w'-])z(?:_?\(?(?:abs|em|spec|host|grb)\)?)? ?(?=[=~<>])"
_WORD = (
    r"redshift(?: (?:of|for) (?:the |this )?(?:grb ?\w{0,7}|burst|host(?: galaxy)?"
    r"|afterglow))?[,:]? "
)
_MENTION = re.compile(
    rf"(?:(?P<floor>\d\.\d{{1,4}}) ?<[=~]? ?)?(?:{_WORD}{_RELATION}(?:z ?)?|{_SYMBOL})"
    rf"(?P<sign>[=~<> ]{{0,4}}){_VALUE}(?P<range> ?(?:-|to|or) ?\d\.\d)?"
)
"""`z = 2.35` and `a redshift of less than 3.5`, but not `pz = 2.4` or `i-z = 0.3`."""

_SPECTRUM = re.compile(r"spectr(?:um|a\b|osc|ograph)|grism|grating|x-?shooter")
_LINES = re.compile(
    r"absorption(?! column)|emission[- ](?:line|feature)|\blines\b|doublet|features"
    r"|ly(?:man)?[- ]?a|\bdla\b"
    r"|\b(?:mg|fe|si|c|o|al|ca) ?i[iv]|h[-_ ]?(?:alpha|beta)|common redshift"
)
_PHOTOMETRIC = re.compile(
    r"photometric(?! cal)|photo-?z|z_?phot|\bsed\b|(?<!shooter )(?<!spectroscopic )drop-?out"
    r"|energy distribution|pseudo|\bfit (?:\S{1,12} ){0,3}photometry"
)
_X_RAY_FIT = re.compile(r"xspec|tbabs|photon index|(?:x-ray|xrt|wt|pc|epic) spectr|\dkev|\d kev")
_OPTICAL_SPECTRUM = re.compile(
    r"grism|grating|spectro(?:graph|meter)|x-?shooter|optical spectr"
    r"|\b\d{3,5} ?(?:aa?|å|nm|ang\w{0,6})\b"
    r"|\b(?:mg|fe|si|c|o|al|ca) ?i[iv]|\bly(?:man|[- ]?a)|h[-_ ]?(?:alpha|beta)"
)
_GIVES_NO_VALUE = re.compile(
    rf"{_PHOTOMETRIC.pattern}|retract|theor|xrt (?:ref|team)|konus|gbm (?:obs|det)|bat ref"
    r"|\d{6}[a-z]?(?:,| and| &) (?:grb|ep) ?\d{6}"
)
"""The subjects of those who only quote a redshift, or who speak of two bursts."""
_CONTINUUM = re.compile(r"continuum|spectrum|spectra\b|trace|forest|lyman|absorption")
_HEDGE = re.compile(
    r"tentativ|possibl|possibility|\bif\b|\bmay\b|might|could|perhaps|putative|speculat|unclear"
    r"|cannot|suggestive"
    r"|low[- ]significance|(?:single|one|only) (?:\w{1,9} ){0,2}(?:line|feature)|alternativ|either"
    r"|not secure"
)
_MILD_HEDGE = re.compile(r"would|(?<!as well as a )marginal")
"""These leave no doubt if the authors go on to call it the burst's redshift."""
_BORNE_OUT = re.compile(r"\. at the same redshift[^.]{0,60} we (?:also )?detect")
"""Further lines, which lift a doubt about the first ones."""
_HEDGED_SUBJECT = re.compile(
    r"tentativ|possib|probable|putative|potential|nearby|close-?by|quasar|galaxies"
    r"|(?<!host )galaxy(?! redshift)"
    r"|\?|candidate (?:host|gal|red)"
    r"|(?:host|galaxy) candidate|\b(?:wisea?|sdss|2masx) ?j\d"
)
_TENTATIVE = re.compile(r"(?:tentative(?:ly)? (?:\S{1,12} ){0,3}|provisional )redshift")
_DOUBTFUL_SYSTEM = re.compile(r"(?:tentativ|possibl|marginal).{0,60}(?:system|absor)")
_ASSUMED = re.compile(
    r"assum|adopt|\bfor a\b|typical|\bgiven\b|\busing (?:the|a) redshift|e_?iso|isotropic"
    r"|rest[- ]frame|luminosity"
)
_OTHER_SYSTEM = re.compile(
    r"interven|foreground|lower[- ]redshift|(?:another|second|additional|other|further),? "
    r"(?:\S{1,12} ){0,4}(?:system|absorber|galax|object|source)"
    r"|(?:nearby|neighbou?ring|field|bright(?:est)?) (?:\w{1,9} )?(?:galax|object)|cluster|quasar"
    r"|\bqso\b"
    r"|\bagn\b|galaxies|unrelated"
    r"|(?:source|object|galaxy) (?:[a-ex](?! [a-z]{1,12} (?:at|of)\b)|[sg#]?[1-9])\b"
)
_OTHER_GALAXY = re.compile(r"(?:nearby|neighbou?ring|another|second|unrelated) (?:\w{1,9} )?galaxy")
_THE_BURST = re.compile(r"grb|burst|afterglow|host|counterpart|transient|\bo[at]\b")
_DENIED = re.compile(
    r"\b(?:not?|neither|nor|lack of|absence of|rules? out|unlikely|exclud\w{1,3}|inconsistent"
    r"|instead of"
    r"|rather than)\b[^,;]{0,90}$"
)
_QUOTED_BEFORE = re.compile(
    r"(?:reported|published|proposed|suggested|claimed|previous(?:ly)?|known|et al\.?"
    r"|gcn[^,;]{0,16}\))(?: \S{1,12}){0,3},? ?\(?$"
)
_QUOTED_AFTER = re.compile(
    r"(?: ?± ?[\d.]{1,8})?\)?,? ?"
    r"(?:(?:as )?(?:\w{1,10} )?(?:reported|found|measured|derived|determined|proposed|suggested"
    r"|given|obtained) (?:by|in)"
    r"|[(;\[] ?(?:[^()]{0,50}(?:et al|gcn)))"
)
_CONFIRMS = re.compile(r"\bconfirm")
_CONCLUDES = re.compile(
    r"(?:redshift|z ?= ?[\d.]{1,8}) "
    r"(?:of|for) (?:the |this )?(?:grb|burst|ep ?\d|event|transient)"
    r"|(?:grb|burst) redshift|fine[- ]structure|(?:grb|burst)(?: ?\w{7})? (?:is|occurred|lies) at"
)
_BOUND_BEFORE = re.compile(r"limit (?:\S{1,12} ){0,8}(?:on|to|for) the $")
_BOUND_AFTER = re.compile(
    r"(?: ?\d{6}[a-z]?)? (?:is|must be) (?:z ?)?(?:equal to or )?"
    r"(?:>|at least|greater|larger|higher|(?:= ?)?[\d.]{1,8} or )"
)
_OF_THE_BURST = re.compile(
    r"absorption|host|\bdla\b|(?:afterglow|counterpart) spectr|common redshift"
)
_LOWER_LIMIT = re.compile(r"lower limit|minimum redshift")
_OR_MORE = re.compile(
    r",? \(?(?:or (?:larger|higher|greater|more|above)"
    r"|(?:is|as) (?:only )?a (?:\w{1,9} )?lower limit)"
)
_UPPER_LIMIT = re.compile(r"upper limit|maximum redshift")
_ANNOUNCES = re.compile(r"redshift|photo-?z|\bz ?[=~<>] ?\d\b")
_RETRACTS = re.compile(r"retract|withdraw")
_RETRACTING_SENTENCE = re.compile(
    r"we (?:\w{1,9} ){0,2}(?:retract|withdraw) (?:\S{1,12} ){0,4}redshift"
)
_REVISING_SENTENCE = re.compile(
    r"(?:revised|corrected|correct) redshift|(?:revise|supersede)s? (?:\S{1,12} ){0,4}redshift"
)


def read_redshift(circular: Circular) -> RedshiftReport | None:
    """What a circular announces of its burst's redshift; None if it says nothing of it."""
    subject, body = circular.subject, circular.raw
    both = f"{subject}\n{body}"
    if "edshift" not in both and "EDSHIFT" not in subject and not _COULD_HOLD_ONE.search(both):
        return None
    subject, sentences = circular.heading, [each.lower for each in circular.sentences]
    text = " ".join(sentences)
    neighbours = zip(["", *sentences], sentences, [*sentences[1:], ""], strict=False)
    mentions = [each for three in neighbours for each in _mentions(*three)]
    is_announced = bool(_ANNOUNCES.search(subject)) and "pseudo" not in subject
    is_retracted = bool(_RETRACTING_SENTENCE.search(text))
    if not (is_announced or is_retracted) and all(map(_is_hypothetical, mentions)):
        return None
    values = _values(subject, text, mentions)
    is_correction = bool(
        ("redshift" in subject and _RETRACTS.search(subject))
        or is_retracted
        or (
            values
            and (
                CORRECTION.search(subject) or "revis" in subject or _REVISING_SENTENCE.search(text)
            )
        )
    )
    return RedshiftReport(values, is_correction, is_report=True)


def _mentions(previous: str, sentence: str, following: str) -> Iterator[_Mention]:
    if "z" not in sentence and "redshift" not in sentence:
        return
    sequel = "" if _MENTION.search(following) else following[:_REACH]
    for match in _MENTION.finditer(sentence):
        z, sign = float(match["z"]), match["sign"]
        if not _SMALLEST < z < _LARGEST:
            continue
        before = sentence[max(match.start() - _REACH, 0) : match.start()]
        after = sentence[match.end() : match.end() + _REACH]
        passage = f"{before}{match[0]}{after} {sequel}"
        near = before[-60:].rpartition("z")[2] if "=" in before[-60:] else before[-60:]
        field = "redshift"
        if "<" in sign or match["below"] or (">" not in sign and _UPPER_LIMIT.search(near)):
            field = "z_max"
        elif ">" in sign or match["above"] or _LOWER_LIMIT.search(near) or _OR_MORE.match(after):
            field = "z_min"
        elif "redshift limit" in f"{near}{match[0]}":
            field = "unclear"
        digits = len(match["z"].partition(".")[2])
        words = (before, after, passage, previous[-_REACH:])
        if match["range"]:
            field = "unclear"
        elif match["floor"] and field == "z_max":
            floor = match["floor"]
            yield _Mention("z_min", float(floor), len(floor) - len("0."), False, *words)
        yield _Mention(field, z, digits, bool("~" in sign or match["about"]), *words)


def _is_hypothetical(mention: _Mention) -> bool:
    """As in "for a typical z = 1", which makes nothing known."""
    is_cited = _QUOTED_AFTER.match(mention.after)
    is_round = mention.digits < 2 and mention.field == "redshift"
    return "pseudo" in mention.before[-20:] or bool(
        is_round and not is_cited and _ASSUMED.search(mention.before)
    )


def _concludes(words: str) -> bool:
    """Whether they speak of the burst's own redshift, and not only of a bound on it."""
    return any(
        not _BOUND_BEFORE.search(words[max(each.start() - 80, 0) : each.start()])
        and not _BOUND_AFTER.match(words, each.end())
        for each in _CONCLUDES.finditer(words)
    )


def _is_own(mention: _Mention) -> bool:
    """Whether the authors state it themselves, of this burst, without doubt."""
    before, after = mention.before, mention.after
    if (
        _OTHER_SYSTEM.search(before)
        or _OTHER_SYSTEM.search(after[:30])
        or _PHOTOMETRIC.search(before)
    ):
        return False
    if _OTHER_GALAXY.search(mention.previous) and not _THE_BURST.search(before + after):
        return False
    if _HEDGE.search(before) and not _BORNE_OUT.search(mention.passage):
        return False
    if _ASSUMED.search(before[-80:]):
        return False
    if _MILD_HEDGE.search(before) and not _concludes(mention.passage):
        return False
    is_quoted = _QUOTED_BEFORE.search(before[-80:]) or _QUOTED_AFTER.match(after)
    return not is_quoted or bool(_CONFIRMS.search(before) and _LINES.search(before))


def _values(subject: str, text: str, mentions: list[_Mention]) -> dict[str, float]:
    """Limits from images are left out: their magnitudes are read instead, and say it better."""
    has_spectrum = _SPECTRUM.search(f"{subject} {text}")
    has_lines = (has_spectrum or "redshift" in subject) and _LINES.search(text)
    if _GIVES_NO_VALUE.search(subject) or not (has_spectrum or has_lines):
        return {}
    if rejects_its_source(text):
        return {}
    if _X_RAY_FIT.search(text) and not _OPTICAL_SPECTRUM.search(f"{subject} {text}"):
        return {}
    own = [each for each in mentions if _is_own(each)]
    floors = [each.z for each in own if each.field == "z_min" and has_lines and each.digits > 1]
    caps = [
        each.z
        for each in own
        if each.field == "z_max"
        and _CONTINUUM.search(each.before + each.after)
        and not _DENIED.search(each.before[-12:])
    ]
    if has_lines and not _HEDGED_SUBJECT.search(subject) and (best := _best(subject, text, own)):
        # The absorber is only the farthest that is sure, and the burst may lie behind it.
        is_a_floor = any(_agree(z, best.z) for z in floors) or any(
            _DOUBTFUL_SYSTEM.search(each.before)
            if each.z > best.z and not _agree(each.z, best.z)
            else each.field == "z_min" and each.z == best.z
            for each in mentions
        )
        if not is_a_floor or _concludes(text):
            return {"redshift": best.z}
        floors.append(best.z)
    limits = {"z_min": max(floors)} if floors else {}
    if caps:
        limits["z_max"] = max(caps)
    return limits if limits.get("z_min", 0) < limits.get("z_max", _LARGEST) else {}


def _agree(first: float, second: float) -> bool:
    return abs(first - second) <= SAME_REDSHIFT * min(first, second)


def _best(subject: str, text: str, own: list[_Mention]) -> _Mention | None:
    """The burst's redshift. Of several systems it is the highest, if the authors say so."""
    stated = [
        each
        for each in own
        if each.field == "redshift"
        and each.digits > (each.is_approximate and each.z < _PRECISE_ENOUGH)
        and not _DENIED.search(each.before[-100:].rpartition("conclude")[2])
    ]
    # Emission lines alone may be those of any galaxy near the error circle.
    is_of_the_burst = _OF_THE_BURST.search(f"{subject} {text}")
    is_measured = "redshift" in subject or any(
        _concludes(each.passage) or (_LINES.search(each.before + each.after) and is_of_the_burst)
        for each in stated
    )
    if not stated or not is_measured or _TENTATIVE.search(text):
        return None
    highest = max(each.z for each in stated)
    same = [each for each in stated if _agree(each.z, highest)]
    if len(same) < len(stated) and not any(_concludes(each.passage) for each in same):
        return None
    return max(same, key=lambda each: (not each.is_approximate, each.digits))
