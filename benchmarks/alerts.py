"""Time for a circular, an update and the archive, and its growth on odd text.

python -m benchmarks.alerts [--odd-texts | --release]
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import product

from benchmarks.released import race_release
from benchmarks.tracker import time_updates
from grbz_infer.alerts.lines import as_records, json_line
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.estimator import Estimator
from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.archive import read_archive
from grbz_infer.readers.limits import MAX_CIRCULAR_LENGTH
from train.data.sources import DataFiles, data_folder

ODD_TEXTS = (
    *("1", "1.", "1 ", "(", " ", "\n", "-", "&", "1-", "1 keV ", "A. ", "The ", "T90 ", "errors "),
    *("T90 is the ", "duration of 1 s ", "alpha = 1 ", "Band fit ", "first pulse fit ", "fluence "),
    *("fluence is 1e-6 erg/cm2 ", "peak flux of 1 ph/cm2/s, ", "behalf of ", "GRB 310101A fit "),
    *("Band fit alpha = 1. ", "fluence limit ", "from T0+1 to ", "flux is a ", "SUBJECT: x\n"),
    *(
        "*a ",
        "_a",
        "_a_b ",
        "RA, Dec 1.1 ",
        "at 01:01:01 ",
        "trigger ",
        "GCN 100 is wrong ",
        "E(B-V) ",
    ),
    *(
        "GRB 310101A (",
        "correct name is ",
        "peak count rate was ",
        "1 UT, the ",
        "is not a GRB if ",
    ),
    *("afterglow at RA = 10:01:02.6, Dec = -10:29:24.7 ", "10:01:02.66 -00:29:24.7 ", "Source 1: "),
    *("host galaxy r = 23.4 ", "absorption lines at z = 1.23. ", "SDSS galaxy photo-z = 0.5 "),
)
"""Each is repeated to make a text that a careless pattern would take quadratic time over."""

_READERS = ("readers.messages import read_alert", "readers.any_message import read_message")
_READ_ARCHIVE = """
import gzip, sys, time
from grbz_infer.{reader} as read
lines = gzip.open(sys.argv[1]).readlines()[::16]
start = time.process_time()
for line in lines:
    read(line)
print(time.process_time() - start)
"""

_SUBJECT = "GRB 310214A: Fermi GBM observation"
ODD_HEADINGS = (
    (_SUBJECT, ""),
    ("GRB 310214A: Swift detection of a burst", "BAT triggered. "),
    ("GRB 310214A: optical redshift (correction)", "r = 20.1. "),
    ("EP310214a: Einstein Probe detection of an X-ray transient", "FXT saw it. "),
)
"""Subjects and openings that send the text to each of the readers."""


def _circular(number: int, body: str, subject: str = _SUBJECT) -> str:
    return json.dumps({"circularId": number, "subject": subject, "body": body})


def _seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def _time_circulars() -> str:
    folder, estimator = data_folder() / "circulars", Estimator()
    files = [folder / f"{team}.jsonl" for team in ("fermi_gbm", "konus_wind", "swift_bat")]
    lines = [line for file in files for line in file.read_bytes().splitlines()]

    def answer(line: bytes) -> bytes:
        return json_line(as_records(Tracker(estimator).follow(read_message(line)))[0])

    times = [1e3 * _seconds(partial(answer, line), 3) for line in lines]
    return f"Median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms"


def _time_archive() -> str:
    records = read_archive(DataFiles(data_folder())["circulars"])[::16]
    seconds = _seconds(lambda: list(map(read_message, records)), 1)
    return f"{1e3 * seconds / len(records):.2f} ms each"


def _race_release() -> None:
    programs = [_READ_ARCHIVE.format(reader=reader) for reader in _READERS]
    archive = DataFiles(data_folder())["circulars"]
    old, new = race_release(programs[0], programs[1], archive, "0.2.0")
    print(f"every 16th circular: {new:.1f} s of CPU, {new / old:.2f} times as long as with 0.2.0")


def _time_odd_texts() -> None:
    longest = MAX_CIRCULAR_LENGTH - 100
    rows = []
    for unit, (subject, opening) in product(ODD_TEXTS, ODD_HEADINGS):
        texts = (opening + unit * (length // len(unit)) for length in (longest // 10, longest))
        short, long = (
            _seconds(partial(read_message, _circular(1, text, subject)), repeats)
            for text, repeats in zip(texts, (3, 1), strict=True)
        )
        rows.append((long, long / short, unit))
    (slowest, _, unit), (_, growth, steepest) = max(rows), max(rows, key=lambda row: row[1])
    print(f"odd texts at the size limit: the slowest, {unit!r}, takes {slowest:.2f} s")
    print(f"ten times the text takes at most {growth:.1f} times as long ({steepest!r})")


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--odd-texts", action="store_true", help="takes some minutes")
    parser.add_argument("--release", action="store_true", help="the archive, against 0.2.0")
    options = parser.parse_args()
    if options.odd_texts:
        _time_odd_texts()
    elif options.release:
        _race_release()
    else:
        print("| Measure | CPU time |\n| --- | --- |")
        print(f"| A gamma-ray team's circular, from bytes to a JSON line | {_time_circulars()} |")
        print(f"| An update, on the archive's last 50 bursts | {time_updates(50)} |")
        print(f"| Reading every 16th circular of the archive | {_time_archive()} |")


if __name__ == "__main__":
    main()
