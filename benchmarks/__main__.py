"""`python -m benchmarks [TABLE...]`: measures and writes the tables of the page on speed."""

import compileall
import os
import platform
import subprocess
import sys
import time
from importlib.metadata import packages_distributions, version
from pathlib import Path

from benchmarks.processes import PYTHON
from train.studies.pages import write_page

_ROOT = Path(__file__).resolve().parents[1]
_TABLES = {
    "baseline": "commands baseline",
    "startup": "commands startup",
    "scale": "commands scale",
    "formats": "commands formats",
    "readers": "readers catalogues",
    "points": "readers points",
    "afterglow": "afterglow",
    "plan": "plan",
    "population": "population",
    "archive": "commands archive",
    "alerts": "alerts",
}
"""The module that prints each, and its arguments."""
_LIBRARIES = ("onnxruntime", "tensorflow", "sklearn", "astropy")


def _machine() -> str:
    installed = packages_distributions()  # TensorFlow has several names
    names = [installed[library][0] for library in _LIBRARIES]
    libraries = ", ".join(f"{name} {version(name)}" for name in names)
    return (
        f"Measured on {os.cpu_count()} cores ({platform.machine()}, {platform.system()}), "
        f"with Python {platform.python_version()}, {libraries}."
    )


def main(names: list[str]) -> int:
    """Each table has a process of its own, and is written as soon as it is done."""
    if unknown := set(names) - _TABLES.keys():
        sys.exit(f"there is no table {min(unknown)}; choose from {', '.join(_TABLES)}")
    compileall.compile_dir(_ROOT / "grbz_infer", quiet=1)  # as pip does when it installs
    machine, failed = _machine(), []
    for name in names or _TABLES:
        start, (module, *arguments) = time.monotonic(), _TABLES[name].split()
        command = [*PYTHON, "-m", f"benchmarks.{module}", *arguments]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, cwd=_ROOT, check=False)
        if done.returncode:
            failed.append(f"{name} (exit code {done.returncode})")
        else:
            table = done.stdout[done.stdout.index("|") :].strip()  # eazy prints as it is imported
            tables = {f"speed {name}": table, "speed machine": machine}
            write_page(_ROOT / "docs", tables, {})
        print(f"{name} took {time.monotonic() - start:.0f} s\n", flush=True)
    if failed:
        print(f"These failed, and keep their old figures: {', '.join(failed)}", file=sys.stderr)
    return len(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
