"""Files of alerts, as tables. The readers are imported only once a file is known to need them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from grbz_infer.errors import InputError
from grbz_infer.readers import archive, kinds
from grbz_infer.readers.publishers.publisher import Piece
from grbz_infer.readers.tables.headers import field_of
from grbz_infer.readers.tables.table import Interest, RawColumn, RawTable

_PROSE = re.compile(
    r"(?i)^subject:|on\s+behalf\s+of|\breports?:|\b(?:we|team)\s+(?:report|observed|performed)"
    r"|\btriggered\s|\blight\s+curve\s|\b(?:best|well)\s+fit|\bfluence\s+(?:of|in\s+the|is)\s"
    r"|\bT90\b[^\n,;|\t]{0,30}\s(?:is|of)\s",
    re.MULTILINE,
)
_SENTENCE_WORD = re.compile(r"\b(?:is|was|are|were|has|had|with|about|and|of|the)\b")
_DELIMITER = re.compile(r"[\t,;|]")
_NUMERIC_CELL = re.compile(r"(?:^|[\t,;|]|  )[ \"]?[-+]?[\d.]++(?:[eE][-+]?\d+)?\"? ?(?:$|[\t,;|])")
_LINES_SEEN = 200
_CONTENT = re.compile(r"[^\s\ufeff]")
_END_OF_XML = re.compile(r"</(?:\w{1,20}:)?VOEvent\s{0,20}>|(?=<\?xml\s)|\n(?=\{)|\Z")


def alerts_in_text(text: str, interest: Interest) -> Piece | None:
    """The alerts in a text file, or None if it is a table."""
    if kinds.has_voevents(text):
        return _read_all(_documents(text), interest)
    head = text[: kinds.HEAD]
    is_titled = kinds.CIRCULAR_TITLE.search(head)
    if not kinds.is_text_notice(head) and not (
        (is_titled and not head[: is_titled.start()].strip())
        or ((is_titled or _PROSE.search(head)) and not _holds_table(head))
    ):
        return None
    later_titles = [title.start() for title in kinds.CIRCULAR_TITLE.finditer(text)][1:]
    parts = pairwise([0, *later_titles, len(text)])
    return _read_all((text[start:end] for start, end in parts), interest)


def alerts_in_records(records: list[Any], interest: Interest) -> Piece | None:
    """The alerts in a JSON file, or None if it holds only plain burst records."""
    for record in records:
        if isinstance(record, Mapping) and (kinds.is_circular(record) or kinds.is_notice(record)):
            return _read_all(records, interest)
        if isinstance(record, str) and kinds.is_voevent(record):
            return _read_all(records, interest)
    return None


def alerts_in_tar(data: bytes, interest: Interest) -> Piece:
    """The circulars in NASA's archive."""
    return _read_all(archive.circulars_in_tar(data), interest)


def _documents(text: str) -> Iterator[Any]:
    """VOEvents and JSON values, one after another. A VOEvent that is cut short spoils no other."""
    end, decoder = 0, json.JSONDecoder()
    while first := _CONTENT.search(text, end):
        if first[0] in '{["':
            try:
                content, end = decoder.raw_decode(text, first.start())
            except (ValueError, RecursionError) as error:
                raise InputError(f"it has a message that is not valid JSON ({error})") from error
            yield from content if isinstance(content, list) else [content]
        else:
            end = next(_END_OF_XML.finditer(text, first.end())).end()
            yield text[first.start() : end]


def _holds_table(head: str) -> bool:
    """Whether there is a header with a T90 column, or the text is mostly rows of numbers."""
    lines = head.splitlines()[:_LINES_SEEN]
    for line in lines:
        words = [] if _SENTENCE_WORD.search(line) else line.split()
        for cells in (_DELIMITER.split(line), words):
            fields = {field_of(cell) for cell in cells} - {None}
            if "t90" in fields and len(fields) > 1:
                return True
    lines = [line for line in lines if not line.startswith("#")]
    return 2 * sum(map(len, filter(_NUMERIC_CELL.search, lines))) > sum(map(len, lines))


def _read_all(contents: Iterable[Any], interest: Interest) -> Piece:
    from grbz_infer.messages.collation import as_rows
    from grbz_infer.readers.any_message import read_parsed
    from grbz_infer.readers.one_burst import messages_about

    wanted = list(filter(interest.wants_message, contents))
    messages = (
        messages_about(interest.burst, wanted) if interest.burst else list(map(read_parsed, wanted))
    )
    numbers = np.ma.array(
        [message.circular_id or 0 for message in messages],
        mask=[message.circular_id is None for message in messages],
    )
    table = RawTable([RawColumn.of("circular_id", numbers)], len(messages))
    return Piece(as_rows(messages, each_alone=True), {}, table, is_messages=True)
