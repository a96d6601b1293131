"""A burst's duration, spectra and brightness, by one team's conventions."""

import re
from math import inf

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BRIGHTNESS, FIELDS, SHORT_T90, SPECTRUM
from grbz_infer.messages.message import Message, Unread
from grbz_infer.readers.circulars.brightness import find_brightness
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.duration import find_duration
from grbz_infer.readers.circulars.quantities import NUMBER, Quantity
from grbz_infer.readers.circulars.scopes import ONLY_A_LIMIT, Scope, Scoped, called_limits, scoped
from grbz_infer.readers.circulars.spectra import find_spectra
from grbz_infer.readers.circulars.teams import Team, sigmas_per_error

# "The peak count rate was ~1,700 counts/sec (15-350 keV)", but not one on another timescale.
_COUNT_RATE = re.compile(
    r"peak (?:count )?rate (?:(?:was|is|of|about|approximately|measured|by|bat|to|be) ){1,6}~? ?"
    rf"(?P<rate>\d{{1,3}}(?:,\d{{3}}){{1,2}}|{NUMBER})(?P<thousands>k)? ?(?:counts?|cn?ts)"
    r"(?: ?/ ?| per )s(?:ec(?:ond)?)?\b(?! ?/)(?!.{0,30}(?:timescale|\d ?ms))"
)
_LOWEST_EMAX = 50.0  # keV; a band that ends lower says little of the gamma rays


def read_gamma_rays(circular: Circular, name: str) -> Message:
    """Burst fields and marks, with errors at 1 sigma.

    A value that is left out is reported only if no other fills its field.
    """
    left_out: list[tuple[str, Unread]] = []
    texts = [sentence.lower for sentence in circular.sentences]
    sentences = list(scoped(texts, name, circular.instruments, left_out))
    values = _read(sentences, circular.lower, circular.team, left_out)
    unread = (each for field, each in left_out if field not in values)
    return Message(values=values, unread=tuple(unread))


def _read(
    sentences: list[Scoped], body: str, team: Team, left_out: list[tuple[str, Unread]]
) -> dict[str, float]:
    doubted = dict.fromkeys(called_limits(body), ONLY_A_LIMIT)
    found: dict[str, Quantity] = {}
    noted: dict[str, float] = {}
    if duration := find_duration(sentences, team):
        found["t90"] = duration.quantity
        if not duration.is_t90 and team.plain_duration and "t90" not in doubted:
            # The factor's scatter exceeds any quoted error, which is therefore left out.
            found["t90"] = Quantity(duration.quantity.value * team.plain_duration.factor, None)
            noted[marks.CONVERTED] = 1.0
            # Nor may it overrule a measured T90 on long against short.
            if team.plain_duration.is_rough or 1 < found["t90"].value <= SHORT_T90:
                noted[marks.ROUGH["t90"]] = 1.0
    found |= find_spectra(sentences, team)
    if (
        "t90" in found.keys() - doubted.keys()
        and 0 < _longest_fit(sentences) < team.least_fitted_share * found["t90"].value
    ):
        doubted |= dict.fromkeys(("fluence", *SPECTRUM), "the fit covers too little of the burst")
    for each in find_brightness(sentences, team):
        found[each.field] = each.quantity
        if not _is_possible(each.field, each.quantity.value):
            doubted[each.field] = "no burst has such a value"
        elif each.band and each.band[1] < _LOWEST_EMAX:
            doubted[each.field] = "its band is too soft"
        if each.band and each.field not in doubted:
            is_rows = (
                noted.get("emin", each.band[0]),
                noted.get("emax", each.band[1]),
            ) == each.band
            prefix = "" if is_rows else f"{each.field}_"
            noted[prefix + "emin"], noted[prefix + "emax"] = each.band
            if each.window:
                noted["peak_window"] = each.window
    for field in sorted(found.keys() & doubted.keys()):
        left_out.append((field, Unread(f"{field} {found.pop(field).value:g}", doubted[field])))
    if "fluence" in found and team.fluence_factor != 1:
        found["fluence"] = Quantity(found["fluence"].value * team.fluence_factor, None)
        noted[marks.CONVERTED] = 1.0
    if team.flux_per_count_rate and found.keys().isdisjoint(BRIGHTNESS):
        found = {"t90": found["t90"]} if "t90" in found else {}  # a lone index would be XRT's
        left_out[:] = [each for each in left_out if each[0] == "t90"]
        flux = _count_rate(body) * team.flux_per_count_rate
        if _is_possible("peak_photon_flux", flux):
            found["peak_photon_flux"] = Quantity(flux, None)
            noted[marks.CONVERTED] = noted[marks.ROUGH["peak_photon_flux"]] = 1.0
    noted |= {marks.ROUGH[field]: 1.0 for field in team.rough if field in found}
    has_errors = any(error for _, error in found.values())
    return _one_sigma(found, sigmas_per_error(body, team) if has_errors else None) | noted


def _longest_fit(sentences: list[Scoped]) -> float:
    """The length in seconds of the longest interval that a spectrum is said to cover."""
    intervals = {each.interval for each in sentences if each.scopes[-1] is not Scope.PEAK}
    return max((end - start for start, end in filter(None, intervals)), default=inf)


def _count_rate(body: str) -> float:
    rates = {
        float(match["rate"].replace(",", "")) * (1000 if match["thousands"] else 1)
        for match in _COUNT_RATE.finditer(body)
    }
    return rates.pop() if len(rates) == 1 else 0.0


def _is_possible(field: str, value: float) -> bool:
    """A mistyped exponent in one brightness must not keep the others from being used."""
    low, high = FIELDS[field].valid
    return low < value < high


def _one_sigma(quantities: dict[str, Quantity], sigmas: float | None) -> dict[str, float]:
    values = {}
    for field, (value, error) in quantities.items():
        values[field] = value
        if error and sigmas:  # an error rounded to zero would mean a fixed parameter
            values[f"{field}_err"] = error / sigmas
    return values
