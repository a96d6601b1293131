"""The messages of some days, from files that may hold years of them."""

from collections.abc import Sequence

from grbz_infer.errors import InputError
from grbz_infer.messages.message import Message
from grbz_infer.readers.circulars.envelope import sent_at
from grbz_infer.readers.files import read_file
from grbz_infer.readers.publishers.publisher import Piece
from grbz_infer.readers.tables.table import Interest


def read_messages(paths: Sequence[str], first: float, last: float) -> list[Message]:
    """Those sent between two MJDs, or at no stated time. No other circular is parsed."""

    def is_within(sent: float | None) -> bool:
        return sent is None or first <= sent <= last

    interest = Interest(lambda _: True, True, wants_message=lambda raw: is_within(sent_at(raw)))
    messages: list[Message] = []
    for path in paths:
        try:
            if not isinstance(piece := read_file(path, interest), Piece):
                raise InputError("it holds a table, and no circulars or notices")
        except InputError as error:
            raise InputError(f"{'standard input' if path == '-' else path}: {error}") from error
        held = piece.measurements.messages
        messages += [] if held is None else [m for m in held.tolist() if is_within(m.sent)]
    return messages
