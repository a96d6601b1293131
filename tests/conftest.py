import os
import subprocess
import sys
from pathlib import Path

import pytest

import grbz_infer

ROOT = Path(__file__).parent.parent
os.environ.pop("GRBZ_NOTIFY", None)  # or a test's listener would write to the developer's channel


@pytest.fixture(scope="session")
def data():
    """The folder of real catalogues."""
    folder = os.environ.get("GRBZ_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real catalogues: set GRBZ_DATA")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def data_file(data):
    """A function from a name within the data folder to its path."""

    def find(name):
        if not (data / name).exists():
            pytest.skip(f"needs {name} in GRBZ_DATA")
        return data / name

    return find


@pytest.fixture(scope="session")
def gbm_file(data_file):
    return data_file("gbm/fermigbrst.fits")


@pytest.fixture(scope="session")
def estimator():
    return grbz_infer.Estimator()


@pytest.fixture(scope="session")
def example():
    return ROOT / "examples" / "catalog.fits"


@pytest.fixture(scope="session")
def command():
    """The start of a command line that runs grbz-infer."""
    return [sys.executable, "-m", "grbz_infer"]


@pytest.fixture(scope="session")
def cli(command):
    """Runs grbz-infer in a process of its own, and returns the CompletedProcess."""

    def run(*arguments, **options):
        options = {"capture_output": True, "text": True, "timeout": 120} | options
        return subprocess.run([*command, *map(str, arguments)], check=False, **options)

    return run
