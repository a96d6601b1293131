"""Notices in the GCN JSON schema (nasa-gcn/gcn-schema 7.2): its Duration and Spectral fields."""

from collections.abc import Mapping
from math import nan
from typing import Any

from grbz_infer.bursts.fields import PLACE, SPECTRUM, SURELY_FALLING
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.measurements import Fault
from grbz_infer.errors import InputError
from grbz_infer.messages.message import Message, invalid, skipped
from grbz_infer.readers.fields import read_fields, read_value
from grbz_infer.readers.tables.places import read_place
from grbz_infer.readers.tables.table import cell_text

_FITS = {
    "Band": ("band", SPECTRUM),
    "CutoffPowerLaw": ("cutoff_power_law", ("alpha", "epeak")),
    "PowerLaw": ("power_law", ("alpha",)),
}
_INDICES = ("alpha", "beta")
_RETRACTION = "the notice is a retraction"
_UNREAL_TENSES = ("test", "injection", "commanded", "planned")


def read_notice(notice: Mapping[Any, Any]) -> Message:
    """The burst in a notice. Its `flux` is a mean over some interval, not a peak, so is unread."""
    number = notice.get("record_number")
    return _read(notice)._replace(
        series=f"{notice.get('mission') or ''} {notice.get('instrument') or ''}"[:100]
        .lower()
        .strip()
        or "notices",
        record_number=number if isinstance(number, int) else 0,
        sent=read_place("trigger_time", notice.get("alert_datetime"))
        if notice.get("alert_datetime")
        else None,
    )


def _read(notice: Mapping[Any, Any]) -> Message:
    name = _name(notice)
    if reason := _why_not_a_burst(notice):
        return skipped(reason, name)._replace(is_not_grb=reason == _RETRACTION)
    try:
        model, fit = _best_fit(notice)
        fields = _with_errors(notice, ("t90", "fluence")) | fit | _band(notice)
        read = read_fields(name, fields)
    except InputError as error:
        return invalid(str(error), name)
    values = _signed(model, read.values)
    fault = read.fault or _lack(notice, values)
    place = {field: notice.get(field) for field in PLACE} | {
        "position_err": notice.get("ra_dec_error")
    }
    values |= read_fields(name, place).values
    instrument = str(notice.get("instrument")).lower()
    return Message(name, values, fault, instrument=instrument * (instrument in CODE_OF))


def _signed(model: str | None, values: Mapping[str, float]) -> dict[str, float]:
    """The values with indices as in N(E) ~ E^alpha, or without them if they could mislead."""
    alpha, beta = values.get("alpha", 0), values.get("beta", 0)
    if model == "Band":  # the schema gives it no sign, but beta shows which was meant
        sign = -1 if beta > 0 else 1
        is_doubtful = (beta > 0 and alpha < 0) or (not beta and alpha > SURELY_FALLING)
    else:  # the schema writes both power laws as E^-alpha
        sign = -1
        is_doubtful = model == "PowerLaw" and -alpha > SURELY_FALLING
    # Alone, a curved fit's alpha would be taken for a power law's.
    if is_doubtful or (model != "PowerLaw" and values.keys().isdisjoint(("beta", "epeak"))):
        return {key: value for key, value in values.items() if not key.startswith(_INDICES)}
    return {key: sign * value if key in _INDICES else value for key, value in values.items()}


def _name(notice: Mapping[Any, Any]) -> str:
    names: list[str] = []
    for key in ("event_name", "id"):
        entry = notice.get(key)
        names += map(cell_text, entry if isinstance(entry, list) else [entry])
    # These two forms can be matched with a model's training bursts.
    usual = (name for name in names if name.startswith(("GRB", "bn")))
    return next(usual, next(filter(None, names), ""))


def _why_not_a_burst(notice: Mapping[Any, Any]) -> str | None:
    if str(notice.get("alert_type")).lower() == "retraction":
        return _RETRACTION
    if notice.get("alert_tense") in _UNREAL_TENSES:
        return f"the notice is of no real burst: its alert_tense is {notice['alert_tense']}"
    classes = notice.get("classification")
    if isinstance(classes, Mapping):
        odds = {str(kind): p for kind, p in classes.items() if isinstance(p, int | float)}
        if odds and "GRB" not in max(odds, key=odds.__getitem__).upper():
            return "the notice classes the event as something other than a GRB"
    return None


def _with_errors(source: Mapping[Any, Any], names: tuple[str, ...]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name in names:
        error = source.get(f"{name}_error")
        if isinstance(error, list):  # its two sides, or one
            sides = [abs((read_value(name, side) or {}).get(name, nan)) for side in error]
            error = sum(sides) / len(sides) if sides else None
        fields |= {name: source.get(name), f"{name}_err": error}
    return fields


def _best_fit(notice: Mapping[Any, Any]) -> tuple[str | None, dict[str, Any]]:
    fitted = [model for model, (key, _) in _FITS.items() if notice.get(key) is not None]
    model = notice.get("best_fit_model") or (fitted[0] if len(fitted) == 1 else None)
    if model not in (None, *_FITS):
        raise InputError(f"best_fit_model must be one of {', '.join(_FITS)}")
    if model not in fitted:  # another fit never stands in for the best one
        return None, {}
    key, parameters = _FITS[model]
    if not isinstance(notice[key], Mapping):
        raise InputError(f"{key} must be an object of fit parameters")
    return model, _with_errors(notice[key], parameters)


def _band(notice: Mapping[Any, Any]) -> dict[str, Any]:
    edges = notice.get("fluence_spectral_band")
    if edges is None and notice.get("spectral_band_units", "keV") == "keV":
        edges = notice.get("spectral_band")
    if edges is None:
        return {}
    if not isinstance(edges, list | tuple) or len(edges) != 2 or None in edges:
        raise InputError("the fluence's spectral band must be two energies in keV")
    return {"emin": edges[0], "emax": edges[1]}


def _lack(notice: Mapping[Any, Any], values: Mapping[str, float]) -> Fault | None:
    if "fluence" not in values:
        lacking = "fluence" if "t90" in values else "T90 or fluence"
        return Fault("skipped", f"the notice gives no {lacking}")
    reporter = f"{notice.get('mission') or ''}{notice.get('instrument') or ''}".lower()
    may_be_gbm = reporter in ("", "fermi", "gbm", "fermigbm") and not notice.get("spectral_band")
    if "emin" not in values and not may_be_gbm:  # the default band is GBM's
        return Fault("missing_input", "fluence_spectral_band is missing")
    return None
