"""Nothing reports home, and nothing is written that the user did not ask for."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import grbz_infer as grbz

ROOT = Path(__file__).parent.parent
# Stops the process before an unguarded import, so that a failing test leaks nothing either.
WATCH = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime"):
        if os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
            os._exit(99)
sys.addaudithook(watch)
"""
RECORD = """b'{"t90": 30, "fluence": 1e-5}'"""


def run_at_home(home, script):
    """With none of the variables by which onnxruntime tells that it is under test."""
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= {"HOME": str(home), "USERPROFILE": str(home)}
    command = [sys.executable, "-c", WATCH + script]
    return subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, check=False)


def test_the_watch_catches_an_unguarded_import(tmp_path):
    assert run_at_home(tmp_path, "import onnxruntime").returncode == 99


@pytest.mark.parametrize(
    "script",
    [
        "import runpy; sys.argv[1:] = ['examples/catalog.fits']\n"
        "runpy.run_module('grbz_infer', run_name='__main__')",
        "import grbz_infer; assert grbz_infer.Estimator().predict(t90=30, fluence=1e-5).z_est > 0",
        "from django.conf import settings; import tempfile\n"
        "lines, project = [], tempfile.TemporaryDirectory()\n"
        "settings.configure(BASE_DIR=project.name, GRBZ_INFER={'CALLBACK': lines.append})\n"
        f"from grbz_infer.alerts.tom import handle_alert; handle_alert({RECORD}); assert lines",
        "import train, onnxruntime",
        "import export, onnxruntime",
        "import benchmarks, onnxruntime",
    ],
    ids=["command", "api", "tom", "train", "export", "benchmarks"],
)
def test_a_run_leaves_an_empty_home_folder_empty(tmp_path, script):
    done = run_at_home(tmp_path, script)
    assert done.returncode == 0, done.stderr
    assert list(tmp_path.iterdir()) == []


def test_events_are_turned_off_where_the_host_imported_onnxruntime_first(monkeypatch):
    import onnxruntime

    calls = []
    monkeypatch.setattr(onnxruntime, "disable_telemetry_events", lambda: calls.append("off"))
    grbz.Estimator()
    assert calls
