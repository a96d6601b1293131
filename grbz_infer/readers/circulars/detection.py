"""What a mission's team says of its trigger: the time, the numbers that it has, and the figures."""

import re
from math import isnan, nan

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BRIGHTNESS
from grbz_infer.messages.message import Message
from grbz_infer.readers.circulars import names
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.gamma_rays import read_gamma_rays
from grbz_infer.readers.circulars.reddening import galactic_reddening
from grbz_infer.readers.circulars.soft_x_rays import read_soft_x_rays
from grbz_infer.readers.circulars.trigger_times import find_trigger_time
from grbz_infer.readers.notices.triggers import announcement

_SHORT = re.compile(r"\bshort\b")
_LIKELY_SHORT = re.compile(r"(?:likely|the|of a) short(?:[- ]duration)? grb")


def read_detection(circular: Circular, name: str) -> Message:
    """A trigger without a brightness is announced, so that it gets at least the prior."""
    team, message = circular.team, Message()
    if team.gives_gamma_rays:
        message = read_gamma_rays(circular, name)
    elif team.instrument == "wxt":
        message = read_soft_x_rays(circular)
    values = dict(message.values)
    time = find_trigger_time(circular, name)
    own = names.own_triggers(circular.lower, team.instrument, time or nan)
    if time and len(own) > 1 and not any(own.values()):
        message = message.leaving_out("the trigger time", "the trigger's numbers contradict it")
    elif time:
        values["trigger_time"] = time
    is_trigger = time or team.is_announcement or not team.gives_gamma_rays
    if team.is_announcement or (is_trigger and values.keys().isdisjoint(BRIGHTNESS)):
        values = announcement(team.instrument) | values
    if team.is_announcement and not isnan(ebv := galactic_reddening(circular)):
        values["ebv"] = ebv
    is_unmeasured = "t90" not in values and _LIKELY_SHORT.search(circular.lower)
    if values and (_SHORT.search(circular.heading) or is_unmeasured):
        values[marks.CALLED_SHORT] = 1.0
    aliases = tuple(trigger for trigger, fits in own.items() if fits and is_trigger)
    return message._replace(values=values, aliases=aliases, instrument=team.instrument)
