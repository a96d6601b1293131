"""`tonight` on the whole archive of circulars, beside the start-up of `burst --mag`.

python -m benchmarks.tonight [--state FILE]
"""

import argparse
import json
import os
import subprocess
from multiprocessing import Process
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.processes import PYTHON
from train.data.sources import DataFiles, data_folder

_GRBZ = [*PYTHON, "-m", "grbz_infer"]
BUSY_NIGHT = ["--at", "2025-10-15T03:00", "--site", "La Palma"]


def _fill(path: Path, archive: Path) -> None:
    """As a listener would have, but scoring each burst once, and not after each message."""
    from grbz_infer.alerts.roster import relist
    from grbz_infer.alerts.state import open_state
    from grbz_infer.estimator import Estimator
    from grbz_infer.readers.any_message import read_message, text_of
    from grbz_infer.readers.archive import read_archive

    estimator = Estimator()
    with open_state(path, estimator) as state, state.transaction():
        if not state.ledger.ids():
            for record in read_archive(archive):
                state.ledger.put(read_message(record), text_of(record))
            relist(state.ledger, estimator)


def _cpu_seconds(command: list[str]) -> float:
    """On shared cores, the time on the clock varies by more than the ratios do."""
    before = sum(os.times()[2:4])
    subprocess.run(command, check=True, capture_output=True)
    return sum(os.times()[2:4]) - before


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--state", type=Path, help="keep the state, which takes minutes to fill")
    kept, archive = parser.parse_args().state, DataFiles(data_folder())["circulars"]
    with TemporaryDirectory() as folder:
        state = kept or Path(folder, "state.sqlite")
        (filling := Process(target=_fill, args=(state, archive))).start()  # for its memory
        filling.join()
        listing = [*_GRBZ, "tonight", "--state", str(state), *BUSY_NIGHT]
        bursts = len(json.loads(subprocess.check_output([*listing, "--json"])))
        commands = {
            "`burst --mag`": [*_GRBZ, "burst", "--mag=g>23.5", "--mag=r=22.1+-0.1", "--mag=z=19.9"],
            f"`tonight --state`, {bursts} bursts": listing,
            "The same, with `-o`": [*listing, "-o", str(Path(folder, "board.html"))],
            "From the archive's file": [*_GRBZ, "tonight", str(archive), *BUSY_NIGHT],
        }
        rounds = [list(map(_cpu_seconds, commands.values())) for _ in range(5)]
    costs = list(map(median, zip(*rounds, strict=True)))
    print("| Command | CPU time | Times as long |\n| --- | --- | --- |")
    for name, cost in zip(commands, costs, strict=True):
        print(f"| {name} | {cost:.2f} s | {cost / costs[0]:.1f} |")


if __name__ == "__main__":
    main()
