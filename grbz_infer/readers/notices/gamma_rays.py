"""The Duration and Spectral fields of a notice in GCN's schema."""

from collections.abc import Mapping
from math import nan
from typing import Any

from grbz_infer.bursts.fields import SPECTRUM, SURELY_FALLING
from grbz_infer.errors import InputError
from grbz_infer.messages.message import Message
from grbz_infer.readers.fields import read_fields, read_value

_FITS = {
    "Band": ("band", SPECTRUM),
    "CutoffPowerLaw": ("cutoff_power_law", ("alpha", "epeak")),
    "PowerLaw": ("power_law", ("alpha",)),
}
_INDICES = ("alpha", "beta")


def with_gamma_rays(message: Message, notice: Mapping[Any, Any]) -> Message:
    """With the T90, fluence and best fit. A field of the wrong shape raises `InputError`."""
    model, fit = _best_fit(notice)
    read = read_fields("", with_errors(notice, ("t90", "fluence")) | fit | _band(notice))
    values = _signed(model, read.values)
    if values.keys() != read.values.keys():
        message = message.leaving_out("the photon index", "its sign or its model is in doubt")
    if notice.get("flux") is not None:
        message = message.leaving_out("flux", "it is a mean over some interval, and not a peak")
    if "fluence" not in values:  # the band says nothing alone, and must not stand for another's
        values = {field: value for field, value in values.items() if field not in ("emin", "emax")}
    return message._replace(values={**message.values, **values}, fault=read.fault)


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


def with_errors(source: Mapping[Any, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Some fields, each with the mean of its error's sides."""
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
    return model, with_errors(notice[key], parameters)


def _band(notice: Mapping[Any, Any]) -> dict[str, Any]:
    edges = notice.get("fluence_spectral_band")
    if edges is None and notice.get("spectral_band_units", "keV") == "keV":
        edges = notice.get("spectral_band")
    if edges is None:
        return {}
    if not isinstance(edges, list | tuple) or len(edges) != 2 or None in edges:
        raise InputError("the fluence's spectral band must be two energies in keV")
    return {"emin": edges[0], "emax": edges[1]}
