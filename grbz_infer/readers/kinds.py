"""Telling the kinds of message apart. Every text file passes through here, so it is light."""

import re
from collections.abc import Mapping
from typing import Any

from grbz_infer.bursts.fields import FIELDS, PLACE

HEAD = 8192
"""The characters that are looked at to decide."""

X_RAY_LIGHT_CURVE = (
    "it is an X-ray light curve, which grbz-infer does not use; from X-rays it takes only the "
    "absorbing column beyond the Galaxy's, as nh_excess"
)

CIRCULAR_TITLE = re.compile(
    r"^[ \t]{0,8}TITLE:[ \t]{1,20}GCN (?:CIRCULAR|GRB OBSERVATION REPORT)[ \t]{0,80}\r?$",
    re.MULTILINE,
)
_VOEVENT = re.compile(r"[\s\ufeff]*+<(?s:.*?)(?<=[<:])VOEvent[\s>]")
_TEXT_NOTICE = re.compile(r"^TITLE:[ \t]{1,20}GCN/.{1,60}NOTICE", re.MULTILINE)
_TAR_MARK = 257
_NOTICE_KEYS = frozenset(
    {
        *("alert_type", "alert_datetime", "alert_tense", "event_name", "mission"),
        *("best_fit_model", "power_law", "cutoff_power_law", "fluence_spectral_band"),
        *("redshift_measure", "image_snr"),
    }
)
_RECORD_KEYS = (FIELDS.keys() | {"name"}) - {"t90", "fluence", "redshift", *PLACE}
"""Those that the GCN schema lacks."""


def is_tar(data: bytes) -> bool:
    """Whether some unpacked bytes are a tar file, as NASA's archive of circulars is."""
    return data.startswith(b"ustar", _TAR_MARK) and b"\0" in data[:_TAR_MARK]


def is_voevent(text: str) -> bool:
    """Whether the text starts as a VOEvent does."""
    return bool(_VOEVENT.match(text, 0, HEAD))


def is_text_notice(text: str) -> bool:
    """Whether the text is a notice in GCN's classic text format."""
    return bool(_TEXT_NOTICE.search(text, 0, HEAD))


def has_voevents(text: str) -> bool:
    """Whether a file has VOEvents: as they are, or among or within JSON messages."""
    head = text[:HEAD].lstrip()
    if head.startswith("{"):  # JSON alone has no line that starts so
        return "\n<" in text and "VOEvent" in text
    return is_voevent(head.lstrip('[" \r\n'))


def is_circular(record: Mapping[Any, Any]) -> bool:
    """Whether a JSON object is shaped as on the topic `gcn.circulars`."""
    return ("body" in record or "circularId" in record) and "t90" not in record


def is_notice(record: Mapping[Any, Any]) -> bool:
    """Whether a JSON object follows the GCN schema, and is not a record with extra keys."""
    if "gcn" in str(record.get("$schema", "")) or isinstance(record.get("band"), Mapping):
        return True
    if _NOTICE_KEYS.isdisjoint(record) and not isinstance(record.get("t90_error"), list):
        return False
    return _RECORD_KEYS.isdisjoint(record)
