import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A copy of the files that 0.1.0 wrote, since opening one may change it."""
    return shutil.copytree(
        Path(__file__).with_name("0.1.0"), tmp_path_factory.mktemp("old") / "files"
    )


@pytest.fixture
def second(tmp_path):
    """The same of 0.2.0."""
    return shutil.copytree(Path(__file__).with_name("0.2.0"), tmp_path / "files")
