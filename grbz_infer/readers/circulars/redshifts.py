"""The redshift that a circular announces: firm, only reported, or as limits."""

import re
from typing import TypeAlias

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import SAME_REDSHIFT
from grbz_infer.messages.message import Message, Unread
from grbz_infer.readers.circulars.afterglow.vetoes import rejects_its_source
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.corrections import CORRECTION
from grbz_infer.readers.circulars.galaxies import (
    AT_THE_AFTERGLOW,
    SURVEY,
    is_far_away,
    is_of_a_galaxy,
)
from grbz_infer.readers.circulars.redshift_mentions import (
    LARGEST,
    Redshift,
    could_hold_one,
    find_redshifts,
)
from grbz_infer.readers.circulars.subjects import Kind
from grbz_infer.readers.circulars.vetoes import Candidate, Veto, after, before, in_subject, sift

Found: TypeAlias = Candidate[Redshift]

_PRECISE_ENOUGH = 4.0  # from here on, "z ~ 4.7" is as good as two decimals are nearby

_SPECTRUM = re.compile(r"spectr(?:um|a\b|osc|ograph)|grism|grating|x-?shooter")
_LINES = re.compile(
    r"absorption(?! column)|emission[- ](?:line|feature)|\blines\b|doublet|features"
    r"|ly(?:man)?[- ]?a|\bdla\b|\b(?:mg|fe|si|c|o|al|ca) ?i[iv]|h[-_ ]?(?:alpha|beta)"
)
_X_RAY_FIT = re.compile(r"xspec|tbabs|photon index|(?:x-ray|xrt|wt|pc|epic) spectr|\d ?kev|pseudo")
_OPTICAL_SPECTRUM = re.compile(
    r"grism|grating|spectro(?:graph|meter)|x-?shooter|optical spectr"
    r"|\b\d{3,5} ?(?:aa?|å|nm|ang\w{0,6})\b|\b(?:mg|fe|si|c|o|al|ca) ?i[iv]|\bly(?:man|[- ]?a)"
)
_PHOTOMETRIC = re.compile(
    r"photometric(?! cal)|photo?[-_ ]?z|z_?ph|\bsed\b|(?<!shooter )(?<!spectroscopic )drop-?out"
    r"|energy distribution|\bfit (?:\S{1,12} ){0,3}photometry"
)
_CATALOGUED = re.compile(rf"\b{SURVEY}|catalog|2df|6df|2masx|\bngc")
_DERIVES = before(r"\bwe (?:derive|find|obtain|measure)|\bfit|\bsed\b|drop-?out")
_CONCLUDES = re.compile(
    r"(?:redshift|z ?= ?[\d.]{1,8}) (?:of|for) (?:the |this )?(?:grb|burst|ep ?\d|event|transient)"
    r"|(?:grb|burst) redshift|fine[- ]structure|(?:grb|burst)(?: ?\w{7})? (?:is|occurred|lies) at"
)
_ONLY_A_BOUND = re.compile(
    r"limit (?:\S{1,12} ){0,8}(?:on|to|for) the (?:grb|burst|redshift)(?: redshift)?"
    r"|(?:redshift of (?:the )?(?:grb ?\w{0,7}|burst)|(?:grb|burst) redshift) (?:is|must be) "
    r"(?:z ?)?(?:equal to or )?(?:>|at least|greater|larger|higher|(?:= ?)?[\d.]{1,8} or )"
)


def _is_photometric(found: Found) -> bool:
    """Whether the last method that is named before it is photometry."""
    words = f"{found.before} {found.words.lower()}"
    return bool(_PHOTOMETRIC.search(words.rpartition("spectroscopic")[2]))


def _is_catalogued(found: Found) -> bool:
    """Whether it is a galaxy's, and owes nothing to observations of the burst."""
    words = f"{found.before} {found.after}"
    if "pseudo" in found.circular.heading:
        return False
    is_listed = _CATALOGUED.search(words)
    if _is_photometric(found):
        return not _DERIVES(found) and bool(is_listed or is_of_a_galaxy(found))
    is_from_others = "gcn" in found.after or "previous" in words or _LINES.search(words)
    return bool(is_listed and is_of_a_galaxy(found) and not is_from_others)


def _concludes(words: str) -> bool:
    """Whether they speak of the burst's own redshift, and not only of a bound on it."""
    return bool(_CONCLUDES.search(_ONLY_A_BOUND.sub("", words)))


def _passage(found: Found) -> str:
    return f"{found.before}{found.words.lower()}{found.after} {found.following}"


_CITED_BEFORE = before(
    r"(?:reported|published|proposed|suggested|claimed|previous(?:ly)?|known|et al\.?"
    r"|gcn[^,;]{0,16}\))(?: \S{1,12}){0,3},? ?\(?$",
    80,
)
_CITED_AFTER = after(
    r"\)?,? ?(?:(?:as )?(?:\w{1,10} )?(?:reported|found|measured|derived|determined|proposed"
    r"|suggested|given|obtained|quoted) (?:by|in)"
    r"|[(;\[] ?(?!consistent|in agreement)(?:[^()]{0,50}(?:et al|gcn)))"
)
_SEES_LINES = before(
    r"(?:confirm|\bwe (?:\w{1,9} )?(?:detect|identify|find|see|observe))"
    r".*(?:absorption|emission|lines|features)|\S confirms? "
)


def _is_quoted(found: Found) -> bool:
    return bool(_CITED_BEFORE(found) or _CITED_AFTER(found)) and not _SEES_LINES(found)


_ASSUMING = before(
    r"assum|adopt|\bfor a\b|typical|\bgiven\b|\busing (?:the|a) |e_?iso|isotropic|rest[- ]frame"
    r"|luminosity|pseudo",
    80,
)
_OTHER_SYSTEM = re.compile(
    r"interven|foreground|lower[- ]redshift|(?:another|second|additional|other|further),? "
    r"(?:\S{1,12} ){0,4}(?:system|absorber|galax|object|source)|cluster|quasar|\bqso\b|\bagn\b"
    r"|unrelated"
)
_AFTER_THE_OTHERS = re.compile(r"^.*(?:highest|conclude|\bwe (?:infer|derive|measure))")


def _is_of_another_system(found: Found) -> bool:
    own_clause = found.after[:30].partition(",")[0].partition(" and ")[0].partition(" with ")[0]
    return bool(_OTHER_SYSTEM.search(f"{_AFTER_THE_OTHERS.sub('', found.before)} {own_clause}"))


_DENIED = before(
    r"\b(?:not?|neither|nor|rules? out|unlikely|exclud\w{1,3}|inconsistent|instead of|rather than)"
    r"\b(?:(?!conclude|suggest|impl[yi])[^,;]){0,90}$"
)


def _is_unrelated(circular: Circular) -> bool:
    return " ia " in circular.heading.replace("-", " ") or rejects_its_source(circular.lower)


_NOT_THEIRS = (
    Veto(
        "it is assumed",
        lambda found: _ASSUMING(found) and not _LINES.search(found.before),
        is_quiet=True,
    ),
    Veto("it is quoted", _is_quoted, is_quiet=True),
    Veto(
        "gamma rays and X-rays measure no redshift",
        lambda found: found.circular.kind is Kind.HIGH_ENERGY or found.circular.team.instrument,
        is_quiet=True,
    ),
    Veto("the circular retracts it, or is theory", in_subject(r"retract|theor|pseudo")),
    Veto("it is that of a galaxy far from the afterglow", is_far_away),
    Veto("it is that of an intervening system, or another object", _is_of_another_system),
    Veto(
        "the circular rules it out",
        lambda found: found.value.relation == "=" and _DENIED(found),
    ),
    Veto("it is a range", lambda found: found.value.relation == "range"),
    Veto(
        "the source is not the afterglow",
        lambda found: found.circular.once(_is_unrelated),
    ),
)
"""What these drop is no redshift of this burst at all."""

_HEDGE = re.compile(
    r"tentativ|possib|\bmay\b|might|could|perhaps|putative|speculat|unclear|cannot|suggestive"
    r"|low[- ]significance|(?:single|one|only) (?:\w{1,9} ){0,2}(?:line|feature)|alternativ|either"
    r"|not secure|(?<!as well as a )(?<!and )marginal"
)
_CONDITION = before(r"\bif\b|assum")
_BORNE_OUT = re.compile(
    r"(?:at|with) (?:th\w{1,2} same|this|that) redshift[^.]{0,60} we (?:also )?(?:detect|find)"
    r"|we (?:also )?detect [^.]{0,90} at the same redshift"
)
_TENTATIVE = re.compile(r"(?:tentative(?:ly)? (?:\S{1,12} ){0,3}|provisional )redshift")
_OF_THE_BURST = re.compile(
    r"absorption|host|\bdla\b|(?:afterglow|counterpart) spectr|common red|spectrum of the afterglow"
)
_A_GALAXY_IN_SUBJECT = in_subject(
    r"(?:tentativ|possib|probable|putative|potential|candidate).{0,20}(?:host|galax)|nearby"
    r"|close-?by|galaxies|(?<!host )galaxy(?! redshift)|(?:host|galaxy) candidate|\bj\d{4}"
)
_A_GALAXY = before(
    r"(?:nearby|neighbou?ring|field|bright(?:est)?) (?:\w{1,9} )?(?:galax|object)|galaxies"
    r"|(?:source|object|galaxy) (?:[a-ex](?! [a-z]{1,12} (?:at|of)\b)|[sg#]?[1-9])\b"
)
_OTHER_GALAXY = re.compile(r"(?:nearby|neighbou?ring|another|second) (?:\w{1,9} )?galaxy")
_THE_BURST = re.compile(r"grb|burst|afterglow|host|counterpart|transient|\bo[at]\b")


def _is_of_a_possible_host(found: Found) -> bool:
    goes_on = _OTHER_GALAXY.search(found.previous) and not _THE_BURST.search(found.sentence.lower)
    is_titled = _A_GALAXY_IN_SUBJECT(found) and not found.after.startswith(" for grb")
    return bool(is_titled or _A_GALAXY(found) or goes_on)


def _is_hedged(found: Found) -> bool:
    is_doubted = _CONDITION(found) or _HEDGE.search(_AFTER_THE_OTHERS.sub("", found.before))
    is_doubted = is_doubted or ("would" in found.before and not _concludes(_passage(found)))
    return bool(is_doubted) and not _BORNE_OUT.search(_passage(found))


def _is_unsupported(found: Found) -> bool:
    """Emission lines alone may be those of any galaxy near the error circle."""
    circular, nearby = found.circular, f"{found.previous} {found.before} {found.after}"
    if "redshift" in circular.heading or _concludes(_passage(found)):
        return False
    return not (_LINES.search(nearby) and circular.once(_speaks_of_the_burst))


def _speaks_of_the_burst(circular: Circular) -> bool:
    return bool(_OF_THE_BURST.search(f"{circular.heading} {circular.lower}"))


_DOUBTS = {
    marks.PHOTOMETRIC: _is_photometric,
    marks.HOST: _is_of_a_possible_host,
    marks.TENTATIVE: _is_hedged,
}
"""What keeps a value from being firm, by the kind of report that it then is."""
_DOUBTFUL_SUBJECT = re.compile(r"tentativ|possib|putative|potential|\?|candidate red")
_CONTINUUM = re.compile(r"continuum|spectrum|spectra\b|trace|forest|lyman|absorption")
_ANNOUNCES = re.compile(r"(?<!pseudo-)redshift|photo-?z|\bz ?[=~<>] ?\d\b")
_RETRACTS = re.compile(r"we (?:\w{1,9} ){0,2}(?:retract|withdraw) (?:\S{1,12} ){0,4}redshift")
_REVISES = re.compile(
    r"(?:revised|corrected|correct) redshift|(?:revise|supersede)s? (?:\S{1,12} ){0,4}redshift"
)


def read_redshift(circular: Circular) -> Message:
    """`redshift`, or else `z_reported` and limits; or a catalogue's `host_z`."""
    if not could_hold_one(circular):
        return Message()
    heading, catalogued, others = circular.heading, list[Found](), list[Found]()
    for found in find_redshifts(circular):
        (catalogued if _is_catalogued(found) else others).append(found)
    own, unread = sift(others, _NOT_THEIRS)
    values = _measured(circular, own, unread)
    is_retracted = bool(_RETRACTS.search(circular.lower)) or (
        "redshift" in heading and ("retract" in heading or "withdraw" in heading)
    )
    is_revised = values.keys() & {"redshift", "z_min", "z_max"} and (
        CORRECTION.search(heading) or "revis" in heading or _REVISES.search(circular.lower)
    )
    is_made_known = not all(map(_is_typical, others))
    is_report = is_retracted or is_made_known or (_ANNOUNCES.search(heading) and not catalogued)
    values = _host_redshift(catalogued, is_made_known, unread) | values
    return Message(
        values=values,
        unread=tuple(unread),
        is_redshift_report=bool(is_report),
        corrects_redshift=is_retracted or bool(is_revised),
    )


def _is_typical(found: Found) -> bool:
    """As in "for a typical z = 1", which makes nothing known."""
    is_round = found.value.decimals < 2 and found.value.relation == "="
    is_supposed = is_round and _ASSUMING(found) and not _CITED_AFTER(found)
    return bool(is_supposed) or "pseudo" in found.before[-20:]


def _reported(z: float, kind: float) -> dict[str, float]:
    return {"z_reported": z, marks.Z_REPORTED_KIND: kind}


def _host_redshift(found: list[Found], is_known: bool, unread: list[Unread]) -> dict[str, float]:
    """Once a redshift is known, a catalogue's is quoted mostly where it agrees."""
    vetoes = (
        Veto("it is a range, or a limit", lambda each: each.value.relation != "="),
        *AT_THE_AFTERGLOW,
        Veto(
            "the galaxy's redshift comes with the burst's own",
            lambda each: is_known or ("spectroscop" in each.after and "gcn" in each.after),
        ),
    )
    kept, dropped = sift(found, vetoes)
    unread += dropped
    if not kept:
        return {}
    first = kept[0].value
    is_exact = first.decimals > 2 and not _is_photometric(kept[0])
    error = first.error or (10.0**-first.decimals if is_exact else None)
    return (
        _reported(first.z, marks.HOST)
        | {"host_z": first.z}
        | ({"host_z_err": error} if error else {})
    )


def _measured(circular: Circular, own: list[Found], unread: list[Unread]) -> dict[str, float]:
    """Limits from images are left out: their magnitudes are read instead, and say it better."""
    if not own:
        return {}
    heading, text = circular.heading, f"{circular.heading} {circular.lower}"
    has_lines = bool(_LINES.search(text) and (_SPECTRUM.search(text) or "redshift" in heading))
    is_optical = _OPTICAL_SPECTRUM.search(text) or not _X_RAY_FIT.search(text)
    has_spectrum = is_optical and (has_lines or _SPECTRUM.search(text))
    is_titled_photometric = bool(_PHOTOMETRIC.search(heading))
    sure = [e for e in own if has_spectrum and not is_titled_photometric and _doubt(e) is None]

    best = _best([each for each in sure if has_lines and _is_precise(each.value)])
    is_doubted = _DOUBTFUL_SUBJECT.search(heading) or _TENTATIVE.search(text)
    floors = [e.value.z for e in sure if e.value.relation == ">" and e.value.decimals > 1]
    if best and _is_only_a_floor(best, own) and not _concludes(circular.lower):
        floors, best = [*floors, best.value.z], None
    if best and not (is_doubted or all(map(_is_unsupported, sure)) or _has_rivals(best, sure)):
        return {"redshift": best.value.z, marks.QUOTED_REDSHIFT: 1.0}

    values = _limits(floors if has_lines else [], sure)
    stated = [e for e in own if e.value.relation == "=" and e.value.z > values.get("z_min", 0)]
    if not has_spectrum and not _ANNOUNCES.search(heading):
        stated = list(filter(_is_photometric, stated))
    if stated:
        chosen = best or _favourite(stated)
        is_from_images = is_titled_photometric or (is_optical and not has_spectrum)
        usual = marks.PHOTOMETRIC if is_from_images else marks.TENTATIVE
        kind = _doubt(chosen)
        kind = usual if kind is None or kind == marks.TENTATIVE else kind
        values |= _reported(chosen.value.z, kind)
    taken = [z for field, z in values.items() if field != marks.Z_REPORTED_KIND]
    unread += [
        Unread(each.words, "it is not firm, or is not from a spectrum")
        for each in own
        if not any(_agree(each.value.z, z) for z in taken)
    ]
    return values


def _doubt(found: Found) -> float | None:
    return next((kind for kind, applies in _DOUBTS.items() if applies(found)), None)


def _favourite(stated: list[Found]) -> Found:
    """Authors weigh their options, and end with the one that they favour."""
    return max(reversed(stated), key=lambda e: (_concludes(e.sentence.lower), not _CONDITION(e)))


def _limits(floors: list[float], sure: list[Found]) -> dict[str, float]:
    caps = [e.value.z for e in sure if e.value.relation == "<" and _bounds_the_forest(e)]
    limits = ({"z_min": max(floors)} if floors else {}) | ({"z_max": max(caps)} if caps else {})
    return limits if limits.get("z_min", 0) < limits.get("z_max", LARGEST) else {}


def _is_precise(value: Redshift) -> bool:
    needed = 1 + (value.is_approximate and value.z < _PRECISE_ENOUGH)
    return value.relation == "=" and value.decimals >= needed


def _agree(first: float, second: float) -> bool:
    return abs(first - second) <= SAME_REDSHIFT * min(first, second)


def _best(stated: list[Found]) -> Found | None:
    """The system that the authors call the burst's, else the farthest; its most precise value."""
    named = [each for each in stated if _concludes(_passage(each)) or "host" in each.following[:90]]
    highest = max((each.value.z for each in named or stated), default=0)
    same = [each for each in stated if _agree(each.value.z, highest)]
    return max(same, key=lambda e: (not e.value.is_approximate, e.value.decimals), default=None)


_AT_THE_BURST = re.compile(r"host|ly(?:man)?[- ]?a(?!\S{0,4} forest)|\bdla\b|highest|interven")
_DOUBTFUL_SYSTEM = before(r"(?:tentativ|possibl|marginal).{0,60}(?:system|absor)")


def _is_only_a_floor(best: Found, own: list[Found]) -> bool:
    """Whether the absorber is only the farthest that is sure, so that the burst may be beyond."""
    z = best.value.z
    return any(
        each.value.relation == ">"
        if _agree(each.value.z, z)
        else each.value.z > z and _DOUBTFUL_SYSTEM(each)
        for each in own
    )


def _has_rivals(best: Found, sure: list[Found]) -> bool:
    """Whether it is one of several systems, with nothing to say that any is the burst's."""
    text = best.circular.lower
    is_alone = all(_agree(e.value.z, best.value.z) for e in sure if e.value.relation == "=")
    return not (is_alone or _concludes(text) or _AT_THE_BURST.search(text))


def _bounds_the_forest(found: Found) -> bool:
    return bool(_CONTINUUM.search(found.sentence.lower)) and " not " not in found.before[-12:]
