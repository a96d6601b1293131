"""A circular's subject and body in, burst fields out."""

from grbz_infer.bursts.conversion import T90_OVER_TOTAL_DURATION
from grbz_infer.bursts.fields import BRIGHTNESS, FIELDS
from grbz_infer.bursts.measurements import Fault
from grbz_infer.readers.alert import Alert, skipped
from grbz_infer.readers.circulars.brightness import find_brightness
from grbz_infer.readers.circulars.duration import find_duration
from grbz_infer.readers.circulars.names import find_name, why_not_one_grb
from grbz_infer.readers.circulars.quantities import Quantity
from grbz_infer.readers.circulars.scopes import called_limits, scoped
from grbz_infer.readers.circulars.spectra import find_spectra
from grbz_infer.readers.circulars.teams import find_team, sigmas_per_error
from grbz_infer.readers.circulars.text import split_sentences, tidy

_NO_BRIGHTNESS = Fault("skipped", "the circular gives no fluence or peak flux of the whole burst")


def read_circular(subject: str, body: str) -> Alert:
    """The burst in a Fermi-GBM, Konus-Wind or Swift-BAT circular. A doubtful value is left out."""
    subject, texts = tidy(subject).lower(), split_sentences(tidy(body))
    body = " ".join(texts)
    name = find_name(subject, body)
    if reason := why_not_one_grb(name, subject, body):
        return skipped(reason, name)
    team, authors = find_team(subject, body)
    if team is None:
        return skipped("the circular is not from Fermi-GBM, Konus-Wind or Swift-BAT", name)

    sentences = list(scoped(texts, name, authors))
    limits = called_limits(body)
    quantities: dict[str, Quantity] = {}
    conventions: dict[str, float] = {}
    if "t90" not in limits and (duration := find_duration(sentences, team)):
        quantities["t90"] = duration.quantity
        if not duration.is_t90:
            # The factor's scatter exceeds any quoted error, which is therefore left out.
            quantities["t90"] = Quantity(duration.quantity.value * T90_OVER_TOTAL_DURATION, None)
            conventions["converted"] = 1.0
    quantities |= find_spectra(sentences, team)
    for brightness in find_brightness(sentences, team):
        field, quantity = brightness.field, brightness.quantity
        if brightness.band and field not in limits and _is_possible(field, quantity):
            quantities[field] = quantity
            conventions["emin"], conventions["emax"] = brightness.band
            if brightness.window:
                conventions["peak_window"] = brightness.window

    values = _one_sigma(quantities, sigmas_per_error(body, team)) | conventions
    fault = _NO_BRIGHTNESS if values.keys().isdisjoint(BRIGHTNESS) else None
    return Alert(name, values, fault, instrument=team.instrument)


def _is_possible(field: str, quantity: Quantity) -> bool:
    """A mistyped exponent in one brightness must not keep the others from being used."""
    low, high = FIELDS[field].valid
    return low < quantity.value < high


def _one_sigma(quantities: dict[str, Quantity], sigmas: float | None) -> dict[str, float]:
    values = {}
    for field, (value, error) in quantities.items():
        values[field] = value
        if error and sigmas:  # an error rounded to zero would mean a fixed parameter
            values[f"{field}_err"] = error / sigmas
    return values
