"""The JSON line that `stream`, `listen` and the TOM handler give for a message."""

import json
import os
import stat
from pathlib import Path
from typing import IO, Any

from grbz_infer.alerts.tracker import Tracked, Tracker
from grbz_infer.bursts.fields import FIELDS, PLACE
from grbz_infer.bursts.reports import Point
from grbz_infer.errors import OutputError
from grbz_infer.estimator import Estimator
from grbz_infer.readers.alert import Alert
from grbz_infer.results import json_number


def burst_record(result: Tracked) -> dict[str, Any]:
    """The result columns, when and where the burst was, and the circulars that it rests on."""
    place = {name: _in_json(name, getattr(result, name)) for name in PLACE}
    return result.to_dict() | place | {"circulars": list(result.circulars)}


def as_record(alert: Alert, result: Tracked) -> dict[str, Any]:
    """The burst so far, what this one message gave, and any circular's number."""
    given: dict[str, Any] = {"name": alert.name}
    given |= {name: _in_json(name, v) for name, v in alert.values.items() if name in FIELDS}
    if alert.observations and (points := alert.report.points):
        given["photometry"] = [_point_record(point) for point in points]
    number = {} if alert.circular_id is None else {"circular_id": alert.circular_id}
    return burst_record(result) | {"input": given} | number


def score_alert(estimator: Estimator, alert: Alert) -> dict[str, Any]:
    """The record of a message that comes after no other."""
    return as_record(alert, Tracker(estimator).follow(alert).result)


def _in_json(name: str, value: float) -> float | None:
    """A time or a position needs all its digits."""
    return value if name in PLACE and value == value else json_number(value)


def _point_record(point: Point) -> dict[str, Any]:
    """With the columns of a table of photometry."""
    numbers = {
        "mag_limit" if point.is_limit else "mag": point.mag,
        **{name: getattr(point, name) for name in ("mag_err", "time", "mjd", "ebv")},
    }
    stated = {name: round(value, 6) for name, value in numbers.items() if value == value}
    return {"filter": point.filter, "system": "Vega" if point.is_vega else "AB"} | stated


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
