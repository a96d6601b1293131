"""The JSON line that `stream`, `listen` and the TOM handler give for a message."""

import json
import os
import stat
from pathlib import Path
from typing import IO, Any

from grbz_infer.bursts.fields import FIELDS, PLACE
from grbz_infer.errors import OutputError
from grbz_infer.estimator import Estimator
from grbz_infer.readers.alert import Alert
from grbz_infer.results import json_number


def score_alert(estimator: Estimator, alert: Alert) -> dict[str, Any]:
    """The result columns, the burst fields as understood and any circular's number."""
    record = estimator.predict_measurement(alert.measurement).to_dict()
    fields = {
        name: value if name in PLACE else json_number(value)
        for name, value in alert.values.items()
        if name in FIELDS
    }
    record["input"] = {"name": alert.name} | fields
    if alert.circular_id is not None:
        record["circular_id"] = alert.circular_id
    return record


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
