"""One made-up burst's circulars, from the first alert to a corrected redshift."""

import json
from datetime import UTC, datetime, timedelta

from tests.grbz_infer.alerts import samples

NAME = "GRB 310214A"
TODAY = f"{datetime.now(UTC):%y%m%d}"
TRIGGER = 62911.25  # 2031-02-14 06:00 UTC
_TRIGGER_MS = 1928815200000


def circular(number, hours, subject, body, edited=None):
    """A circular that was sent, and perhaps edited, so many hours after the trigger."""
    record = samples.circular(number, subject, body)
    record["createdOn"] = _TRIGGER_MS + round(hours * 3_600_000)
    return record | ({"editedOn": _TRIGGER_MS + round(edited * 3_600_000)} if edited else {})


def lately(record, hours_ago=1.0, day=None):
    """A circular as if it had just been sent, about a burst of that day or of another."""
    sent = datetime.now(UTC) - timedelta(hours=hours_ago)
    text = json.dumps(record | {"createdOn": round(sent.timestamp() * 1000)})
    return text.replace("310214", day or TODAY)


def magnitudes(number, hours, text, name=NAME, when="1.0 hours after the trigger", **more):
    body = f"We observed the afterglow of {name}. At {when} we measure {text} (AB)."
    return circular(number, hours, f"{name}: optical observations", body, **more)


ALERT = circular(
    101,
    0.25,
    "Swift trigger 2400123: Swift detection of a burst",
    "At 06:00:00 UT, the Swift Burst Alert Telescope (BAT) triggered and located a burst "
    "(trigger=2400123). The BAT position is RA, Dec 150.250, -20.500. It shows two peaks, with a "
    "duration of about 30 sec. The peak count rate was ~2000 counts/sec (15-350 keV).",
)
NAMING = circular(
    102, 0.5, f"{NAME} (Swift trigger 2400123): radio plans", "We will observe it tomorrow."
)
DROPOUT = "z = 19.60 +/- 0.05, i = 20.10 +/- 0.05, r = 22.30 +/- 0.10 and g > 24.0"
BLUE = "z = 19.60 +/- 0.05, i = 19.70 +/- 0.05, r = 19.90 +/- 0.05 and g = 20.10 +/- 0.05"
COLOURS = magnitudes(103, 2, DROPOUT)
GBM = circular(104, 4, samples.GBM_SUBJECT, samples.GBM)
REDSHIFT = circular(
    105,
    9,
    f"{NAME}: spectroscopic redshift",
    "Our spectrum of the afterglow has absorption lines of Si II, C IV and Fe II at a common "
    "redshift of z = 4.81, which we conclude is the redshift of the burst.",
)
NEW_REDSHIFT = circular(
    106,
    20,
    f"{NAME}: revised spectroscopic redshift",
    "We revise the redshift. The spectrum has absorption lines of Si II, C IV and Fe II at a "
    "common redshift of z = 5.12, which we conclude is the redshift of the burst.",
)
RETRACTION = circular(
    107,
    21,
    f"{NAME}: retraction of the afterglow candidate in GCN 103",
    "We retract the afterglow candidate of GCN 103, which is a field star.",
)
CHATTER = circular(108, 22, f"{NAME}: radio observations", "We saw nothing at 6 GHz.")
WHOLE = [ALERT, NAMING, COLOURS, GBM, REDSHIFT, NEW_REDSHIFT, CHATTER]
