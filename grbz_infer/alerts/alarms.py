"""Which message, if any, an address is owed on a burst."""

from enum import Enum
from math import inf
from typing import Any

from grbz_infer.alerts.condition import Condition
from grbz_infer.alerts.outbox import News, Told
from grbz_infer.bursts.names import bare_name, named_day
from grbz_infer.messages.message import Message
from grbz_infer.physics.elementwise import or_else

LIVE_DAYS = 3.0
"""An older burst raises no alarm, and older news of any kind is not sent."""
_FRESH_DAYS = 0.5  # since the last change, for an alarm
_SAME_REDSHIFT = 0.02  # of 1 + z: a second team's value is seldom the first's to the last digit


class Occasion(Enum):
    """Why a message is sent, in the words of its title."""

    ALARM = "meets your condition"
    MEASURED = "has a measured redshift"
    REVISED = "has a revised redshift"
    UNMEASURED = "has had its redshift withdrawn"
    CORRECTED = "no longer meets your condition, after a correction"
    RETRACTED = "is retracted"

    def leaves(self, news: News) -> Told | None:
        """What stands at an address once it has had this message."""
        is_off = self in (Occasion.CORRECTED, Occasion.RETRACTED)
        return None if is_off else Told(news.line["z_measured"], news.corrections)


def news_of(line: dict[str, Any], message: Message, received: float) -> News:
    """From a burst's line and the message behind it, which the broker had at the MJD `received`."""
    sent = message.sent or received
    day = or_else(named_day(bare_name(line["name"]).removeprefix("EP")), inf)
    return News(min(day + 1, sent), message.edited or sent, int(message.corrects), line)


def owed(condition: Condition, news: News, told: Told | None, now: float) -> Occasion | None:
    """From how the burst is at the MJD `now`, and what the address last heard."""
    z, is_retracted = news.line["z_measured"], news.line["status"] == "retracted"
    if told is None:
        began = news.line.get("trigger_time") or news.began
        is_fresh = now - news.changed <= _FRESH_DAYS and now - began <= LIVE_DAYS
        is_met = is_fresh and not is_retracted and condition.holds(news.line)
        return Occasion.ALARM if is_met else None
    if is_retracted:
        return Occasion.RETRACTED
    if z is None and told.redshift is None:
        is_undone = news.corrections > told.corrections and not condition.holds(news.line)
        return Occasion.CORRECTED if is_undone else None
    if z is None or told.redshift is None:
        return Occasion.UNMEASURED if z is None else Occasion.MEASURED
    return Occasion.REVISED if abs(z - told.redshift) > _SAME_REDSHIFT * (1 + z) else None
