"""The JSON lines that `stream`, `listen` and the TOM handler give for a message."""

import json
import os
import stat
from pathlib import Path
from typing import IO, Any

from grbz_infer.alerts.tracker import Update
from grbz_infer.bursts.fields import FIELDS, PLACE
from grbz_infer.bursts.photometry import Point
from grbz_infer.errors import OutputError
from grbz_infer.results import json_number


def as_records(update: Update) -> list[dict[str, Any]]:
    """A record for the message's burst, and then one for each other burst that it changed."""
    message = update.message
    given: dict[str, Any] = {"name": message.name}
    given |= {name: _in_json(name, v) for name, v in message.values.items() if name in FIELDS}
    if message.points:
        given["photometry"] = list(map(point_record, message.points))
    number = {} if message.circular_id is None else {"circular_id": message.circular_id}
    return [
        result.to_record()
        | {"input": given}
        | number
        | {"replaces": list(result.replaces), "unread": [each._asdict() for each in result.unread]}
        for result in (update.result, *update.others)
    ]


def _in_json(name: str, value: float) -> float | None:
    """A time or a position needs all its digits."""
    return value if name in PLACE and value == value else json_number(value)


def point_record(point: Point) -> dict[str, Any]:
    """With the columns of a table of photometry."""
    numbers = {
        "mag_limit" if point.is_limit else "mag": point.mag,
        **{name: getattr(point, name) for name in ("mag_err", "time", "mjd", "ebv")},
    }
    stated = {name: round(value, 6) for name, value in numbers.items() if value == value}
    return {"filter": str(point.passband), "system": point.system} | stated


def json_line(record: dict[str, Any]) -> bytes:
    """A record as one line."""
    return f"{json.dumps(record)}\n".encode()


def write_durably(file: IO[bytes], line: bytes) -> None:
    """Write a line, and return once a pipe has taken it or a disk holds it."""
    file.write(line)
    file.flush()
    if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        os.fsync(file.fileno())


def append_line(path: Path, line: bytes) -> None:
    """Add a line to a file. It is opened anew each time, so that it can be rotated."""
    try:
        with path.open("a+b") as file:
            if size := os.fstat(file.fileno()).st_size:
                file.seek(size - 1)
                if file.read(1) != b"\n":  # a crash or a full disk cut the last line short
                    line = b"\n" + line
            write_durably(file, line)
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise OutputError(f"cannot write {path}: {cause}") from error
