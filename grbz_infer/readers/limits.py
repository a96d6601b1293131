"""Limits on input, far above any real catalogue. Past them, input is refused."""

from grbz_infer.errors import InputError

MAX_ROWS = 20_000_000
MAX_BYTES = 1 << 30
"""For input that is read whole into memory, after any decompression."""
MAX_MAPPED_BYTES = 16 << 30
"""For an uncompressed FITS file, which is mapped instead."""
MAX_COLUMNS = 2000
MAX_NAME_LENGTH = 100
MAX_TITLE_LINES = 1000
MAX_MESSAGE_BYTES = 8 << 20
"""Notices that embed a sky map reach about 1 MiB."""
MAX_CIRCULAR_LENGTH = 250_000
"""In characters. Those that report a burst's parameters have about 2,000."""
MAX_VOEVENT_LENGTH = 250_000
"""In characters. Real ones have under 10,000."""
MAX_NOTICE_POINTS = 1000
MAX_TABLES = 1000
MAX_GROWTH = 300
_SMALL = 1 << 24


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table with too many rows or columns."""
    if rows > MAX_ROWS:
        raise InputError(f"it has more than the limit of {MAX_ROWS:,} rows; split it")
    if columns > MAX_COLUMNS:
        raise InputError(f"it has more than the limit of {MAX_COLUMNS:,} columns")


def check_size(size: int, limit: int | None = None, packed: int = 0) -> None:
    """Refuse input of too many bytes, or far more than the `packed` ones that they came from."""
    if packed and size > max(_SMALL, MAX_GROWTH * packed):
        raise InputError(
            f"it unpacks to over the limit of {MAX_GROWTH} times its size; give it unpacked"
        )
    limit = limit or MAX_BYTES
    if size > limit:
        raise InputError(
            f"it holds more than the limit of {limit / (1 << 30):g} GiB once unpacked; split it"
        )
