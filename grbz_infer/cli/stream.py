"""`grbz-infer stream`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import IO

from grbz_infer.alerts.lines import as_records, json_line
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.files import standard_input
from grbz_infer.readers.limits import MAX_MESSAGE_BYTES


def run(options: Namespace) -> None:
    """Answer each line of standard input with a line of JSON on its burst so far."""
    tracker = Tracker(Estimator(options.model, seed=options.seed))
    output = sys.stdout.buffer
    for line in _bounded_lines(standard_input()):
        output.writelines(map(json_line, as_records(tracker.follow(read_message(line)))))
        output.flush()


def _bounded_lines(source: IO[bytes]) -> Iterator[bytes]:
    """The lines; of an oversized one, only enough for its reader to refuse it."""
    try:
        while line := source.readline(MAX_MESSAGE_BYTES + 1):
            yield line
            while len(line) > MAX_MESSAGE_BYTES and not line.endswith(b"\n"):
                line = source.readline(MAX_MESSAGE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read standard input: {(error.strerror or '').lower()}") from error
