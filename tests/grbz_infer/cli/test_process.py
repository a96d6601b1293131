"""The command among signals, closed streams, narrow consoles and broken links."""

import os
import pty
import signal
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

from grbz_infer.cli.arguments import COMMANDS
from grbz_infer.cli.main import run

BURST = ["burst", "--t90", "24.7", "--fluence", "1.1e-5"]
PROJECT = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
MODULE, FUNCTION = PROJECT["scripts"]["grbz-infer"].split(":")
SCRIPT = f"from {MODULE} import {FUNCTION}\nraise SystemExit({FUNCTION}())"
AS_MODULE = "import runpy\nrunpy.run_module('grbz_infer', run_name='__main__')"

# An extension module that is interrupted while it loads reports an ImportError.
INTERRUPT_IMPORT = """
import signal, sys

class Interrupter:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt as error:
                raise (ImportError("initialization failed") if {is_extension} else error)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
"""
SIGNAL_WHILE_WRITING = """
import os, signal

def fsync(_):
    assert sum(name.endswith(".part") for name in os.listdir()) in (1, 2)
    signal.raise_signal({number})

signal.signal({number}, signal.{inherited})
os.fsync = fsync
"""


def python(code, *arguments, **options):
    line = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=120, **options)


@pytest.mark.parametrize("entry", [SCRIPT, AS_MODULE], ids=["script", "module"])
@pytest.mark.parametrize(
    ("module", "is_extension"),
    [("grbz_infer.cli.signals", False), ("argparse", False), ("numpy", True)],
)
def test_ctrl_c_during_start_up_is_quiet(entry, module, is_extension):
    done = python(INTERRUPT_IMPORT.format(module=module, is_extension=is_extension) + entry, *BURST)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU"])
def test_a_signal_leaves_the_old_file_and_nothing_else(example, tmp_path, name):
    number = int(signal.Signals[name])
    (tmp_path / "z.csv").write_text("old")
    code = SIGNAL_WHILE_WRITING.format(number=number, inherited="SIG_DFL") + SCRIPT
    done = python(code, example, "-o", "z.csv", "--pdf", "pz.fits", "--overwrite", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (128 + number, "")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("z.csv", "old")]


def test_a_run_under_nohup_outlives_its_terminal(example, tmp_path):
    code = SIGNAL_WHILE_WRITING.format(number=int(signal.SIGHUP), inherited="SIG_IGN") + SCRIPT
    assert python(code, example, "-o", "z.csv", cwd=tmp_path).returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["z.csv"]


@pytest.mark.parametrize(
    "arguments",
    [["models"], ["models", "prompt"], ["--help"], ["burst", "--help"], ["--version"], BURST],
)
def test_a_closed_pipe_exits_141(cli, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    env = os.environ | {"PYTHONUNBUFFERED": ""}
    done = cli(*arguments, capture_output=False, stdout=writer, stderr=subprocess.PIPE, env=env)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize(
    ("encoding", "plus_minus", "name"),
    [("ascii", "+/-", r"\xe9\u03a9"), ("cp1252", "±", r"é\u03a9"), ("utf-8", "±", "éΩ")],
)
def test_a_console_shows_what_it_can_and_spells_the_rest(cli, tmp_path, encoding, plus_minus, name):
    options = {"env": os.environ | {"PYTHONIOENCODING": encoding}, "encoding": encoding}
    assert plus_minus in cli("models", **options).stdout
    assert name in cli(*BURST, "--name", "éΩ", **options).stdout
    assert cli("éΩ", **options).stderr.startswith(f"grbz-infer: error: {name}: no such file")

    (tmp_path / "in.csv").write_text("name,t90,fluence\néΩ,30,1e-6\n", encoding="utf-8")
    master, slave = pty.openpty()
    done = cli(tmp_path / "in.csv", capture_output=False, stdout=slave, **options)
    os.close(slave)
    shown = b""
    with suppress(OSError):
        while block := os.read(master, 4096):
            shown += block
    os.close(master)
    assert done.returncode == 0
    assert name in shown.decode(encoding)


def test_every_help_page_fits_an_ascii_console():
    code = """
import sys
from contextlib import suppress
from grbz_infer.cli.main import main

for command in sys.argv[1:]:
    sys.argv[1:] = [command, "--help"]
    with suppress(SystemExit):
        main()
"""
    done = python(code, *COMMANDS, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.stdout.count("usage: grbz-infer"), done.stderr) == (len(COMMANDS), "")


@pytest.mark.parametrize(
    "arguments",
    [
        ["-"],
        ["stream"],
        ["validate", "-"],
        ["correlate", "amati", "-"],
        ["compare", "EXAMPLE", "--against", "-"],
        ["report", "-"],
    ],
)
def test_closed_standard_input_is_named(monkeypatch, capsys, tmp_path, example, arguments):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", None)
    assert run([str(example) if each == "EXAMPLE" else each for each in arguments]) == 2
    assert "standard input is closed" in capsys.readouterr().err


def test_standard_input_that_cannot_be_read_is_named(cli, tmp_path):
    assert "standard input is closed" in cli("stream", preexec_fn=lambda: os.close(0)).stderr
    with (tmp_path / "written").open("w") as file:
        assert "cannot read standard input" in cli("stream", stdin=file).stderr


def test_with_standard_error_closed_no_message_gets_into_the_data(cli):
    done = cli("absent.fits", preexec_fn=lambda: os.close(2))
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.parametrize(
    "arguments",
    [
        ["EXAMPLE", "-o", "loop.fits"],
        ["EXAMPLE", "-o", "loop.fits/z.csv"],
        ["EXAMPLE", "-o", "z.csv", "--pdf", "loop.fits", "--overwrite"],
        ["EXAMPLE", "-o", f"{'long' * 100}.csv"],
        ["report", "EXAMPLE", "-o", "loop.fits"],
        [*BURST, "--plot", "loop.png"],
    ],
)
def test_a_path_that_leads_nowhere_gets_one_line(monkeypatch, capsys, tmp_path, example, arguments):
    monkeypatch.chdir(tmp_path)
    Path("loop.fits").symlink_to("loop.png")
    Path("loop.png").symlink_to("loop.fits")
    assert run([str(example) if each == "EXAMPLE" else each for each in arguments]) == 2
    error = capsys.readouterr().err
    assert error.startswith("grbz-infer: error: cannot write")
    assert (error.count("\n"), len(list(tmp_path.iterdir()))) == (1, 2)
