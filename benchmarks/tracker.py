"""Time for an update beside that for scoring its burst afresh, and the services' memory.

python -m benchmarks.tracker [--bursts N] [--messages N]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

from grbz_infer.alerts.delivery import deliver
from grbz_infer.alerts.state import open_state
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.estimator import Estimator
from grbz_infer.messages.collation import as_rows
from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.archive import read_archive
from train.data.sources import DataFiles, data_folder


def time_updates(count: int) -> str:
    """On the archive's latest bursts, whose circulars the tracker has all together."""
    of_burst = defaultdict(list)
    for record in read_archive(DataFiles(data_folder())["circulars"]):
        if str(record.get("eventId")).startswith("GRB"):
            of_burst[record["eventId"]].append(record)
    estimator = Estimator()
    tracker, times = Tracker(estimator), []
    for records in list(of_burst.values())[-count:]:
        entries, reading = [], 0.0
        for record in records:
            start = time.process_time()
            entries.append(read_message(record))
            reading += (read := time.process_time()) - start
            estimator.predict_measurements(as_rows(entries), merge=True)[0]
            scored = time.process_time()
            if tracker.update(record).status == "ok":
                update = time.process_time() - scored
                times.append((update, scored - read + reading))
    updates, afresh = zip(*times, strict=True)
    return (
        f"Median {1e3 * statistics.median(updates):.1f} ms: {sum(updates) / sum(afresh):.2f} times "
        "as long as reading and scoring the burst afresh"
    )


def _messages(count: int) -> Iterator[bytes]:
    """Each must be remembered: a new burst, or a new circular. One in 100 joins the last."""
    for number in range(count):
        record = {"name": f"b{number - (number % 100 == 1)}", "t90": 3 + number / 1000}
        if number % 10 == 5:
            circular = {"circularId": number, "subject": "GRB: radio plans", "body": "Tonight."}
            yield json.dumps(circular).encode()
        else:
            yield json.dumps(record | {"fluence": 1e-5}).encode()


def _report_memory(service: str, process: int, sent: int, count: int) -> None:
    if sent in (count // 10, count // 2, count):
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        resident = pages * os.sysconf("SC_PAGE_SIZE") / (1 << 20)
        print(f"{service} after {sent:,} messages: {resident:.1f} MiB resident", flush=True)


def _measure_stream(count: int) -> None:
    command = [sys.executable, "-m", "grbz_infer", "stream"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as stream:
        assert stream.stdin
        for sent, message in enumerate(_messages(count), 1):
            stream.stdin.write(message + b"\n")
            _report_memory("stream", stream.pid, sent, count)


def _measure_state(count: int) -> None:
    """What `listen` and TOM do with a message, with no broker and no wait for the disk."""
    estimator = Estimator()
    with (
        tempfile.TemporaryDirectory() as folder,
        open_state(Path(folder, "state"), estimator) as state,
    ):
        state._database.execute("PRAGMA synchronous = OFF")
        for sent, content in enumerate(_messages(count), 1):
            facts = {"value": content, "topic": "a", "partition": 0, "offset": sent}
            facts["timestamp"] = (1, sent)
            message = SimpleNamespace(**{k: lambda fact=v: fact for k, v in facts.items()})
            deliver(message, "GCN", state, estimator, lambda _: None)
            _report_memory("a listener's state", os.getpid(), sent, count)
        print(f"its file: {Path(folder, 'state').stat().st_size / count:.0f} bytes a message")


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bursts", type=int, default=200, help="from GRBZ_DATA's archive")
    parser.add_argument("--messages", type=int, default=1_000_000, help="for the memory (Linux)")
    options = parser.parse_args()
    if options.messages:
        _measure_state(options.messages)
        _measure_stream(options.messages)
    if options.bursts:
        print(time_updates(options.bursts))


if __name__ == "__main__":
    main()
