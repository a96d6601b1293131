"""Timing whole commands. Nothing heavy is imported: a child's peak memory includes its parent's."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

Command = Sequence[str | Path]
Rows = Iterator[tuple[str, ...]]

PYTHON = [sys.executable]
GRBZ = [str(Path(sys.executable).with_name("grbz-infer"))]


class Cost(NamedTuple):
    """Of one run."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def _run(command: Command) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, list(command))
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(time.perf_counter() - start, kilobytes * 1024 / 1e6)


def measure(*commands: Command, rounds: int = 1) -> list[Cost]:
    """Each command's median cost. They take turns, so that a busy moment falls on all alike."""
    runs = zip(*([_run(command) for command in commands] for _ in range(rounds)), strict=True)
    return [Cost(median(c.seconds for c in own), median(c.megabytes for c in own)) for own in runs]


def print_table(table: Callable[[Path], Rows]) -> None:
    """In Markdown. The table is given a folder for its files, and its first row is the header."""
    with TemporaryDirectory() as folder:
        for number, row in enumerate(table(Path(folder))):
            print("| " + " | ".join(row) + " |", flush=True)
            if not number:
                print("| --- |" + " --: |" * (len(row) - 1))


def simulate(rows: int, *paths: Path) -> None:
    """Write a simulated catalogue to each path, in the format of its suffix."""
    subprocess.run([*PYTHON, "-m", "benchmarks.inputs", str(rows), *paths], check=True)
