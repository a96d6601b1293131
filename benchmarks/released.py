"""Racing this checkout against a release, which is unpacked from git."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

_ROOT = Path(__file__).resolve().parents[1]
_COMMITS = {"0.2.0": "61cc763"}
_ROUNDS = 3


def _seconds(folder: Path, program: str, argument: Path) -> float:
    environment = os.environ | {"PYTHONPATH": str(folder)}
    command = [sys.executable, "-c", program, str(argument.resolve())]
    return float(subprocess.check_output(command, cwd=folder, env=environment))


def race_release(
    old_program: str,
    new_program: str,
    argument: Path,
    version: str,
    rounds: int = _ROUNDS,
) -> tuple[float, float]:
    """The least seconds that each version's program prints. They take turns."""
    packed = subprocess.check_output(
        ["git", "archive", _COMMITS[version], "grbz_infer", "models"], cwd=_ROOT
    )
    with TemporaryDirectory() as unpacked:
        with tarfile.open(fileobj=io.BytesIO(packed)) as tar:
            tar.extractall(unpacked, filter="data")
        sides = ((Path(unpacked), old_program), (_ROOT, new_program))
        runs = [[_seconds(*side, argument) for side in sides] for _ in range(rounds)]
    old, new = map(min, zip(*runs, strict=True))
    return old, new
