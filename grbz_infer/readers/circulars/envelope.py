"""A circular's number, subject and body, from its JSON form or its text form."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from grbz_infer.messages.message import Message, digest_of, invalid
from grbz_infer.readers.circulars.reader import read_circular
from grbz_infer.readers.kinds import CIRCULAR_TITLE
from grbz_infer.readers.limits import MAX_CIRCULAR_LENGTH
from grbz_infer.times import mjd_of_unix

_NUMBER = re.compile(r"-?\d{1,9}(\.\d{1,3})?", re.ASCII)
_HEADER = re.compile(
    r"^[ \t]{0,8}(title|number|subject|date|from):[ \t]*+([^\r\n]*+)", re.IGNORECASE | re.MULTILINE
)
_ASTRONOMY = re.compile(r"(?i)\bGRB|\bGCN\b|\bSGR\b|\bburst|on behalf of")
_JSON_CIRCULAR = re.compile(r'"(?:body|circularId)" ?:')
_LONGEST_SUBJECT = 300
_YEAR_2100 = 4.1e12  # in milliseconds since 1970
_TOO_LONG = invalid(f"the circular is longer than the limit of {MAX_CIRCULAR_LENGTH:,} characters")


def read_circular_record(record: Mapping[Any, Any]) -> Message:
    """A circular as the topic `gcn.circulars` and the archive's JSON hold it."""
    subject, body = record.get("subject") or "", record.get("body")
    if isinstance(subject, str) and isinstance(body, str):
        message = _read(record.get("circularId"), _sent(record.get("createdOn")), subject, body)
        return message._replace(edited=_sent(record.get("editedOn")))
    message = invalid("a circular's subject and body must be text")
    return message._replace(circular_id=_number(record.get("circularId")))


def read_circular_text(text: str) -> Message:
    """A circular as it is mailed or copied, with or without its header."""
    if len(text) > MAX_CIRCULAR_LENGTH:
        return _TOO_LONG
    if len(CIRCULAR_TITLE.findall(text)) > 1:
        return invalid("the message holds more than one circular")
    if _JSON_CIRCULAR.search(text):  # read as prose, several would pass for one burst
        return invalid("the message has other text before its JSON")
    headers: dict[str, str] = {}
    for key, value in _HEADER.findall(text):
        headers.setdefault(key.lower(), value.strip())
    if "subject" not in headers and not _ASTRONOMY.search(text):
        return invalid("the message is neither JSON nor the text of a circular")
    sent = _mailed(headers.get("date", ""))
    return _read(headers.get("number"), sent, headers.get("subject", ""), _HEADER.sub("", text))


def sent_at(content: object) -> float | None:
    """When a circular in either form was sent, without parsing it; None for anything else."""
    if isinstance(content, str):
        dates = (value for key, value in _HEADER.findall(content) if key.lower() == "date")
        return _mailed(next(dates, "").strip())
    return _sent(content.get("createdOn")) if isinstance(content, Mapping) else None


def _read(written: object, sent: float | None, subject: str, body: str) -> Message:
    number = _number(written)
    is_too_long = len(subject) + len(body) > MAX_CIRCULAR_LENGTH
    message = _TOO_LONG if is_too_long else read_circular(subject, body, number, sent)
    return message._replace(
        circular_id=number,
        sent=sent,
        subject=subject[:_LONGEST_SUBJECT],
        digest=digest_of(f"{subject}\n{body}"),
    )


def _mailed(date: str) -> float | None:
    try:
        moment = datetime.strptime(date, "%y/%m/%d %H:%M:%S GMT").replace(tzinfo=UTC)
    except ValueError:
        return None
    return _sent(1000 * moment.timestamp())


def _sent(milliseconds: object) -> float | None:
    """The oldest circulars have 0 for a date that is not known."""
    if isinstance(milliseconds, int | float) and 1 < milliseconds < _YEAR_2100:
        return mjd_of_unix(milliseconds / 1000)
    return None


def _number(written: object) -> float | None:
    if not isinstance(written, str | int | float) or not _NUMBER.fullmatch(str(written)):
        return None
    number = float(written)
    return int(number) if number.is_integer() else number
