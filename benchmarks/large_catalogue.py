"""`python -m benchmarks.large_catalogue [ROWS]`: the slowest commands against 0.2.0."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import simulate
from benchmarks.released import race_release

_PROGRAM = """
import sys, time
from grbz_infer.cli.main import run
assert run([word.replace("FOLDER", sys.argv[1]) for word in {!r}.split()] + ["--overwrite"]) == 0
print(time.process_time())
"""
_COMMANDS = {
    "Plain scoring, from .fits": "FOLDER/in.fits -o FOLDER/z.fits",
    "`--keep-columns`, from .csv": "FOLDER/in.csv --keep-columns -o FOLDER/z.fits",
    "`report`": "report FOLDER/in.fits -o FOLDER/report.html",
}


def main(rows: str = "400000") -> None:
    """The CPU time of the slowest commands, beside plain scoring and the last release."""
    print(f"| {int(rows):,} rows | CPU time | Times plain scoring | Share of 0.2.0's time |")
    print("| --- | --: | --: | --: |")
    with TemporaryDirectory() as folder:
        inputs = [Path(folder, name) for name in ("in.fits", "in.csv")]
        simulate(int(rows), *inputs)
        plain = 0.0
        for name, command in _COMMANDS.items():
            program = _PROGRAM.format(command)
            old, new = race_release(program, program, Path(folder), "0.2.0", rounds=1)
            plain = plain or new
            print(f"| {name} | {new:.1f} s | {new / plain:.1f} | {new / old:.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
