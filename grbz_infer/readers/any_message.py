"""Any message in, a `Message` out."""

import json
import re
from collections.abc import Mapping
from typing import Any

from grbz_infer.messages.message import Message, digest_of, invalid, skipped
from grbz_infer.readers.circulars.envelope import read_circular_record, read_circular_text
from grbz_infer.readers.kinds import is_circular, is_notice, is_text_notice, is_voevent
from grbz_infer.readers.limits import MAX_MESSAGE_BYTES, MAX_NAME_LENGTH
from grbz_infer.readers.notices.schema import read_notice
from grbz_infer.readers.notices.voevents import read_voevent
from grbz_infer.readers.records import read_record

# GBM's circulars are in quotation marks, so a leading one does not make a text JSON.
_JSON = re.compile(r'\s*+(?:\{|\[\s*+[-\d{\["\]]|"(?:[^"\\\n]|\\.)*+"\s*+\Z)')


def read_message(message: Any) -> Message:
    """Read text, bytes, a dict or a Kafka message. Bad content gives a fault, and never raises."""
    if isinstance(message := _payload(message), str | bytes | bytearray | memoryview):
        return _read_serialized(message)
    return read_parsed(message)


def text_of(message: Any) -> bytes:
    """What to store of a message, so that `read_message` can read it again."""
    if isinstance(message := _payload(message), bytes | bytearray | memoryview):
        return bytes(message)
    text = message if isinstance(message, str) else json.dumps(message, default=str)
    return text.encode(errors="replace")


def _payload(message: Any) -> Any:
    return (message.value() or b"") if callable(getattr(message, "value", None)) else message


def read_parsed(content: Any) -> Message:
    """Read the value that a JSON message holds."""
    if isinstance(content, str):
        return _read_text(content)
    if not isinstance(content, Mapping):
        return invalid("the message is not a JSON object or the text of a circular")
    if is_circular(content):
        return read_circular_record(content)
    message = read_notice(content) if is_notice(content) else read_record(content)
    if len(message.name) > MAX_NAME_LENGTH:
        return invalid(f"name is longer than the limit of {MAX_NAME_LENGTH} characters")
    # JSON can hold half of a surrogate pair, which no output can.
    return _with_digest(message._replace(name=message.name.encode(errors="replace").decode()))


def _with_digest(message: Message) -> Message:
    """Two that say the same are one, however their keys are ordered."""
    said = message._replace(values=dict(sorted(message.values.items())))
    return said._replace(digest=digest_of(repr(said)))


def _read_serialized(data: str | bytes | bytearray | memoryview) -> Message:
    if len(data) > MAX_MESSAGE_BYTES:
        return invalid(f"the message is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
    text = data if isinstance(data, str) else str(data, "utf-8", "replace")
    text = text.removeprefix("\ufeff")
    if not _JSON.match(text):
        return _read_text(text)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        return invalid(f"the message is not valid JSON ({error})")
    return read_parsed(content)


def _read_text(text: str) -> Message:
    if not text or text.isspace():
        return skipped("the message is empty")
    if is_voevent(text):
        return _with_digest(read_voevent(text.removeprefix("\ufeff")))
    if is_text_notice(text):
        return skipped("GCN's text notices are not read; take their VOEvent topic")
    return read_circular_text(text)
