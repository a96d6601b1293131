"""Every spectral fit that a circular reports, with its numbers as they are written."""

import re
from dataclasses import dataclass, field
from enum import IntEnum

from grbz_infer.readers.circulars.quantities import (
    ENERGY_UNIT,
    KEV,
    LINK,
    QUANTITY,
    Quantity,
    read_quantity,
)
from grbz_infer.readers.circulars.scopes import Scope, Scoped


class Endorsement(IntEnum):
    """What the authors say of a fit."""

    ALTERNATIVE = 0
    NONE = 1
    GOOD = 2
    PREFERRED = 3
    BEST = 4


@dataclass
class Fit:
    """One model fitted to one spectrum."""

    model: str | None
    """`band`, `cutoff`, `power_law`, `other`, or None if it is not named."""
    endorsement: Endorsement
    scope: Scope
    interval: tuple[float, ...]
    parameters: dict[str, Quantity] = field(default_factory=dict)
    formula_sign: int | None = None
    """The sign of alpha in the last formula that the circular spelt out."""
    is_index_called_alpha: bool = False


_POWER_LAW = r"power[- ]{0,2}law"
_CUTOFF = r"(?:cut|roll)[- ]{0,2}off"
_INDEX = rf"(?:(?:photon|spectral|{_POWER_LAW}) ){{0,2}}(?:index|slope)"
_TOKEN = re.compile(
    r"(?<![a-z])(?=[abcehilops])(?:"  # the first letters, to pass over most words quickly
    r"(?P<formula>e ?\^ ?\(?(?P<minus>- ?)?alpha)"
    rf"|(?P<other>black[- ]?body|bb\b|(?:smoothly[- ])?broken {_POWER_LAW}|sbpl|ottb|bremss)"
    r"|(?P<band>(?<!ev )(?<!energy )band(?:'s| et al\.? ?\(?1993)?\)?(?: grb)? "
    r"(?:function|model|fit|spectrum)|grbm\b|(?<=by a )band\b|(?<=with a )band\b)"
    rf"|(?P<cutoff>{_POWER_LAW}(?: function| model)?,? (?:with|times?|plus|and|\*)"
    rf"(?: (?:an?|exponential|exp\.?|high[- ]{{1,2}}energy)){{0,4}} {_CUTOFF}"
    rf"|{_CUTOFF}(?: {_POWER_LAW}| pl\b| model| function)|cpl\b|comptoni[sz]ed|comp\b)"
    rf"|(?:(?P<beta>beta|high(?:er)?[- ]{{1,2}}energy {_INDEX})"
    rf"|(?P<alpha>alpha|(?<!decay )(?<!temporal ){_INDEX})"
    r"|(?P<epeak>e[_ -]?peak|e_?pk?|peak energy))(?![a-z_\d])"
    rf"{LINK}{QUANTITY}(?: ?(?P<unit>{ENERGY_UNIT}))?"
    rf"|(?P<power_law>{_POWER_LAW}(?! (?:photon |spectral )?ind)|pl (?:model|fit)))"
)
_MODELS = ("band", "cutoff", "power_law", "other")
_MAY_HOLD_FIT = re.compile(r"spectr|fit|peak|index|alpha|beta|\bep\b|power|model|function")
_CLAUSE_BREAK = re.compile(r"; |\b(?:although|though|while|whereas|but|however)\b")
_ENDORSEMENTS = (
    (
        Endorsement.ALTERNATIVE,
        re.compile(
            r"equally|as well|\balso\b|alternativ|comparabl|similarly|poor|reject|unacceptabl|worse"
            r"|slightly|marginal|insignificant"
            r"|\b(?:not?|cannot|without) (?:[a-z]{1,14} ){0,2}?"
            r"(?:improv|better|prefer|fit|well|good|adequate|required|favou?r|constrain)"
        ),
    ),
    (Endorsement.PREFERRED, re.compile(r"better|prefer|favou?red|improve")),
    (
        Endorsement.BEST,
        re.compile(
            r"(?:is|are|be) best[- ](?:fit|desc|model|repr)"
            r"|best[- ]fit(?:ting)? (?:model|function) is"
            r"|best fit(?:ted)? (?:by|to|with|is)|(?:gives|provides|is) the best|fits? best"
        ),
    ),
    (Endorsement.GOOD, re.compile(r"(?:well|adequately|can be)[- ](?:fit|desc|model|repr)")),
)
_OUTDONE = re.compile(r"\b(?:over|than|compared (?:to|with)|instead of) (?:[a-z]{1,8} ){0,4}$")
_FIXED_BEFORE = re.compile(r"\b(?:fix(?:ing|ed)|frozen|freezing|holding) (?:[a-z-]{1,12} ){0,5}$")
_IN_A_LIST = re.compile(r"(?:alpha|beta|epeak|\bep)(?:,| and|, and|/) ?$")
_NOT_A_MEASUREMENT = re.compile(
    r" ?[(,]? ?(?:[<>]|(?:(?:was|is|held|kept) ){0,2}(?:fixed|frozen|assumed|unconstrained))"
    r"|,?\d| ?(?:to|-) ?-?\d| ?(?:%|sigma|m?s\b|sec)|-?[a-z]"
)
_NEARBY = 150


def find_fits(sentences: list[Scoped]) -> list[Fit]:
    """The fits, in order. A parameter belongs to the model that was last named."""
    fits: list[Fit] = []
    formula_sign = None
    for sentence in sentences:
        if not _MAY_HOLD_FIT.search(sentence.text):
            continue
        earlier = len(fits)
        for token in _TOKEN.finditer(sentence.text):
            scope = sentence.scope_at(token.end() - 1)
            if token["formula"]:
                formula_sign = -1 if token["minus"] else 1
            elif scope is Scope.FOREIGN:
                continue
            elif token.lastgroup in _MODELS:
                if not _preceded_by(_OUTDONE, token):
                    fits.append(Fit(token.lastgroup, _endorsement(token), scope, sentence.interval))
            elif parameter := _parameter(sentence, token):
                fit = _fit_for(fits, len(fits) > earlier, parameter[0], scope, sentence.interval)
                fit.parameters[parameter[0]] = parameter[1]
                fit.formula_sign = formula_sign
                fit.is_index_called_alpha |= token["alpha"] == "alpha"
    return fits


def _fit_for(
    fits: list[Fit], is_named_here: bool, name: str, scope: Scope, interval: tuple[float, ...]
) -> Fit:
    """The fit that a parameter belongs to, which is added if it is a new one."""
    last = fits[-1] if fits else None
    if last and is_named_here and not last.parameters:
        last.scope = scope  # "A Band fit to the first pulse" names the model before its subject
    if last and (last.scope, last.interval) == (scope, interval):
        if name not in last.parameters:
            return last
        fits.append(Fit(last.model, Endorsement.ALTERNATIVE, scope, interval))
    else:
        fits.append(Fit(None, Endorsement.NONE, scope, interval))
    return fits[-1]


def _preceded_by(pattern: re.Pattern[str], token: re.Match[str]) -> bool:
    return bool(pattern.search(token.string, max(token.start() - 60, 0), token.start()))


def _endorsement(model: re.Match[str]) -> Endorsement:
    """What the clause that names a model says of it."""
    text = model.string
    before = _CLAUSE_BREAK.split(text[max(model.start() - _NEARBY, 0) : model.start()])[-1]
    after = _CLAUSE_BREAK.split(text[model.end() : model.end() + _NEARBY])[0]
    for words in (before, after):
        for endorsement, pattern in _ENDORSEMENTS:
            if pattern.search(words):
                return endorsement
    return Endorsement.NONE


def _parameter(sentence: Scoped, token: re.Match[str]) -> tuple[str, Quantity] | None:
    reason = sentence.objection(*token.span())
    if _preceded_by(_FIXED_BEFORE, token) or _NOT_A_MEASUREMENT.match(sentence.text, token.end()):
        reason = "it is fixed, or is not one measured value"
    elif bool(token["epeak"]) != bool(token["unit"]) or _preceded_by(_IN_A_LIST, token):
        reason = "its unit, or its place in a list, is in doubt"
    if reason:
        field = "epeak" if token["epeak"] else "beta" if token["beta"] else "alpha"
        sentence.drop(field, *token.span(), reason)
        return None
    quantity = read_quantity(token)
    if token["epeak"]:
        return "epeak", quantity.times(KEV[token["unit"]])
    return "beta" if token["beta"] else "alpha", quantity
