"""What the notices of either format have in common: a time, and a position with its error."""

from contextlib import suppress
from datetime import datetime
from math import hypot, log, sqrt
from typing import Any

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BAT_BAND, PLACE
from grbz_infer.messages.message import Message
from grbz_infer.readers.tables.places import read_place
from grbz_infer.times import mjd_of

ONE_SIGMA = 0.68
"""The share of bursts within the radius that GBM states."""
_LEVEL = 0.9
_WIDEST = 179.0  # degrees; a radius that holds the whole sky is still to be seen
# The share of GBM's bursts, and their systematic error in degrees at 68% (Connaughton et al. 2015).
_GBM_SYSTEMATICS = ((0.9, 3.7), (0.1, 14.0))


def number_in(value: Any) -> float:
    """A number, or the text of one; NaN for anything else."""
    try:
        return float("nan" if isinstance(value, bool) else value)
    except (TypeError, ValueError, OverflowError):
        return float("nan")


def mjd_in(value: Any) -> float | None:
    """A time in ISO 8601, if it is one."""
    if isinstance(value, str) and ":" in value:
        with suppress(ValueError, OverflowError):  # to `read_place`, midnight is a date alone
            low, high = PLACE["trigger_time"].valid
            moment = mjd_of(datetime.fromisoformat(value))
            return moment if low < moment < high else None
    mjd = read_place("trigger_time", value) if value else None
    return mjd if mjd == mjd else None


def radius_at_90(radius: float, level: float) -> float:
    """From the radius that holds another share of a round Gaussian."""
    return radius * sqrt(log(1 - _LEVEL) / log(1 - level))


def with_gbm_systematics(statistical: float) -> float:
    """The radius at 90% of a position made on the ground, from its statistical one at 90%."""
    parts = [
        (share, hypot(statistical, radius_at_90(error, ONE_SIGMA)))
        for share, error in _GBM_SYSTEMATICS
    ]
    low, high = (radius for _, radius in parts)
    for _ in range(30):
        middle = (low + high) / 2
        outside = sum(share * (1 - _LEVEL) ** (middle / radius) ** 2 for share, radius in parts)
        low, high = (middle, high) if outside > 1 - _LEVEL else (low, middle)
    return high


def announcement(instrument: str) -> dict[str, float]:
    """The values of a first alert. BAT's band chooses the model, as in its first circular."""
    band = {"emin": BAT_BAND[0], "emax": BAT_BAND[1]} if instrument == "bat" else {}
    return {marks.ANNOUNCED: 1.0, **band}


def with_time(message: Message, time: Any) -> Message:
    """With the trigger's time, if one is given."""
    if mjd := mjd_in(time):
        return message._replace(values={**message.values, "trigger_time": mjd})
    return message.leaving_out("the trigger time", "it is not a time") if time else message


def with_position(message: Message, ra: Any, dec: Any, radius: float) -> Message:
    """With a position, if one is given. Its radius is in degrees at 90%, or else not positive."""
    if ra is None and dec is None:
        return message
    ra, dec = (read_place(field, angle) for field, angle in (("ra", ra), ("dec", dec)))
    if ra is None or dec is None or ra != ra or dec != dec:
        return message.leaving_out("the position", "it is not a place on the sky")
    if ra == dec == 0 and not radius > 0:  # how GCN writes that there is none
        return message
    error = {"position_err": round(min(radius, _WIDEST), 8)} if radius > 1e-8 else {}
    return message._replace(values={**message.values, "ra": ra, "dec": dec, **error})
