"""The words of a message to the observer.

Of what others wrote, only a burst's names enter it, and only their letters and digits. So nothing
can be a mention, a link or markup, whatever the service.
"""

import re
from collections.abc import Mapping
from typing import Any

from grbz_infer.alerts import facts
from grbz_infer.alerts.alarms import Occasion
from grbz_infer.alerts.condition import Condition
from grbz_infer.alerts.live import LiveBurst
from grbz_infer.alerts.outbox import News, Told
from grbz_infer.bursts.filters import FILTERS, band_of

_CHANCES = {"p_z_gt_4": "P(z > 4)", "p_z_gt_6": "P(z > 6)", "p_z_lt_0p5": "P(z < 0.5)"}
_WORD = re.compile(r"[A-Za-z0-9]+(?:[.+-]\d[A-Za-z0-9]*)*", re.ASCII)  # as in J1644.8+5734
_SHOWN = {
    **{label: label for label in ("Age", "Position", "Tonight", "p(z)", "Reported", "Expected")},
    "Next": "Advised filter",
    "Caution": "Caution",
}
"""Those of a burst's facts that have no words of others, and their labels here."""
_LONGEST_NAME, _MOST_NAMES = 40, 4
_GIVEN = {
    "ra": "a position",
    "t90": "a duration",
    "fluence": "a fluence",
    "epeak": "a spectrum",
    "uvot_detected": "UVOT's result",
    "nh_excess": "an X-ray column",
    "host_mag": "a host galaxy",
    "host_mag_limit": "a limit on a host galaxy",
    "host_z": "a galaxy's redshift",
    "redshift": "a redshift",
    "z_reported": "a reported redshift",
    "z_min": "a lower limit on z",
    "z_max": "an upper limit on z",
}


def title(occasion: Occasion, news: News) -> str:
    """Apprise escapes a body for each service, but not always a title."""
    return f"{_plain(news.line['name'])} {occasion.value}"


def body(
    occasion: Occasion,
    condition: Condition,
    news: News,
    told: Told | None,
    live: LiveBurst | None,
) -> str:
    """In plain text. Without `live` it has only the figures of the burst's line."""
    line = news.line
    if occasion is Occasion.RETRACTED:
        rows, live = ["It is no burst, or all that was reported of it is withdrawn."], None
    else:
        rows = [_redshift(line, told), _chances(line)]
    said = facts.facts(live) | {"Age": facts.age(live)} if live else {}
    if line["ra"] is not None and line["dec"] is not None:
        degrees = f"RA {line['ra']:.5f}, Dec {line['dec']:+.5f}"
        said["Position"] = f"{said['Position']} ({degrees})" if live else degrees
    if line["status"] != "ok":
        said.pop("p(z)", None)  # the reason may quote a message
    rows.append(_change(news))
    rows += [f"{label}: {said[key]}" for key, label in _SHOWN.items() if key in said]
    if former := line["replaces"][:_MOST_NAMES]:
        rows.append(f"Earlier called {', '.join(map(_plain, former))}.")
    if occasion in (Occasion.ALARM, Occasion.CORRECTED):
        rows.append(f"Your condition: {condition.text}")
    if isinstance(number := line.get("circular_id"), int):
        rows.append(f"https://gcn.nasa.gov/circulars/{number}")
    return "\n".join(filter(None, rows))


def _plain(name: str) -> str:
    return " ".join(_WORD.findall(name[:_LONGEST_NAME])) or "A burst"


def _redshift(line: Mapping[str, Any], told: Told | None) -> str:
    rows = [f"Measured: z = {line['z_measured']:g}."] if line["z_measured"] is not None else []
    if told and told.redshift is not None:
        rows.append(f"It had been given as {told.redshift:g}.")
    return " ".join(rows)


def _chances(line: Mapping[str, Any]) -> str:
    if line["status"] != "ok":
        return f"No p(z): its status is {line['status']}."
    return ", ".join(f"{label}: {facts.percent(line[key])}" for key, label in _CHANCES.items())


def _change(news: News) -> str:
    line, previous = news.line, news.previous
    given = [words for field, words in _GIVEN.items() if line["input"].get(field) is not None]
    if filters := [point["filter"] for point in line["input"].get("photometry", ())]:
        known = ", ".join(dict.fromkeys(band_of(name) for name in filters if name in FILTERS))
        given.append(f"photometry in {known or 'other filters'}")
    source = f"GCN {line['circular_id']}" if "circular_id" in line else "a notice"
    text = f"Last change: {source}" + (f" gave {', '.join(given)}." if given else ".")
    was, now = (previous or {}).get("p_z_gt_4"), line["p_z_gt_4"]
    if was is not None and (now is None or facts.percent(was) != facts.percent(now)):
        text += f" P(z > 4) had been {facts.percent(was)}."
    return text
