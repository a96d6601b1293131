import csv
import json
import os
import pty
import resource
import shutil
import subprocess
import sys

import pytest
from astropy.table import Table

from grbz_infer.cli.main import run
from grbz_infer.results import DESCRIPTIONS
from train.data.simulation import simulate

BURST = ["burst", "--t90", "24.7", "--alpha", "-6.8e-1", "--epeak", "310", "--fluence", "1.1e-5"]


def on_terminal(arguments):
    master, slave = pty.openpty()
    with subprocess.Popen(
        arguments, stdout=slave, stderr=slave, env=os.environ | {"COLUMNS": "200"}
    ):
        os.close(slave)
        shown = b""
        try:
            while block := os.read(master, 4096):
                shown += block
        except OSError:
            pass
    os.close(master)
    return shown.decode()


def test_piped_output_is_every_row_as_csv(cli, example):
    done = cli(example)
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert (done.returncode, done.stderr, len(rows)) == (0, "", 12)
    assert list(rows[0]) == list(DESCRIPTIONS)
    assert cli("-", input=example.read_bytes(), text=False).stdout.decode() == done.stdout
    assert cli(example, example).stdout.count("\n") == 25


def test_a_terminal_gets_a_summary_in_which_names_stay_text(command, tmp_path):
    (path := tmp_path / "b.csv").write_text(
        "GRB,Duration,fluence\n[red]a\x1b[2J,30,1e-6\nb,1,1e-6\n"
    )
    shown = on_terminal([*command, path])
    for expected in ("[red]a\\x1b[2J", "1 ok, 1 short", "t90 = Duration", "held-out bursts"):
        assert expected in shown


def test_burst_is_the_python_result(capsys, estimator):
    assert run([*BURST, "--json"]) == 0
    one = estimator.predict(t90=24.7, alpha=-0.68, epeak=310, fluence=1.1e-5)
    assert json.loads(capsys.readouterr().out) == one.to_dict()
    assert run(BURST) == 0
    assert f"{one.z_lo90:.2f} to {one.z_hi90:.2f}" in capsys.readouterr().out


def test_models_lists_and_describes(capsys):
    assert run(["models", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["name"] == "prompt"
    assert run(["models", "prompt"]) == 0
    assert "shuffled redshifts" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.fits"], "absent.fits: no such file"),
        (["."], "is a directory"),
        (["in.fits", "--model", "best"], "no model is named"),
        (["in.fits", "-o", "z.txt"], "end it in .fits"),
        (["in.fits", "-o", "old.csv"], "--overwrite"),
        (["in.fits", "-o", "./in.fits", "--overwrite"], "never overwritten"),
        (["in.fits", "-o", "no/z.csv"], "no folder"),
        (["in.fits", "--column", "t91=t90"], "not a burst field"),
        (["in.fits", "--threads", "0"], "at least 1"),
        (["burst", "--t90", "soon"], "--t90 takes a number"),
    ],
)
def test_a_mistake_gets_one_line_and_exit_2(
    capsys, monkeypatch, tmp_path, example, arguments, message
):
    monkeypatch.chdir(tmp_path)
    shutil.copy(example, "in.fits")
    (tmp_path / "old.csv").write_text("old")
    assert run(arguments) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error
    assert (tmp_path / "old.csv").read_text() == "old"
    assert (tmp_path / "in.fits").read_bytes() == example.read_bytes()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "large.fits"
    Table(simulate(5000)).write(path)
    return path


def test_a_closed_pipe_is_quiet(command, large):
    with subprocess.Popen(
        [*command, large], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_a_full_disk_leaves_neither_output(cli, large, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    outputs = ["-o", tmp_path / "z.csv", "--pdf", tmp_path / "pz.fits"]
    done = cli(large, *outputs, preexec_fn=limit_file_size)
    assert (done.returncode, done.stderr.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_one_allowed_core_is_quiet(cli, large):
    done = cli(large, preexec_fn=lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}))
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "rich"}),
        (BURST, {"astropy", "rich", "scipy"}),
        (["EXAMPLE"], {"scipy", "astropy.table", "astropy.cosmology", "tensorflow", "sklearn"}),
    ],
)
def test_a_command_imports_only_what_it_needs(example, arguments, unwanted):
    arguments = [str(example) if argument == "EXAMPLE" else argument for argument in arguments]
    line = [sys.executable, "-X", "importtime", "-m", "grbz_infer", *arguments]
    report = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "grbz_infer.cli.arguments" in imported
    assert not imported & unwanted


@pytest.mark.parametrize(("t90", "lacking"), [("30", "a peak flux"), ("1", "a redshift")])
def test_missing_energetics_say_what_they_lack(capsys, t90, lacking):
    fields = ["--t90", t90, "--fluence", "1e-5", "--alpha", "-1", "--epeak", "200"]
    run(["burst", *fields, "--energetics"])
    assert f"l_iso         needs {lacking}" in capsys.readouterr().out
