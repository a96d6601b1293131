"""Runs each example in the reference pages on alerts and on model folders."""

import configparser
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.grbz_infer.alerts import night, samples

REFERENCE = Path(__file__).parents[3] / "docs" / "reference"
SCRIPTS = Path(sys.executable).parent

_MANAGE = """
import os, sys
from django.core.management import execute_from_command_line

os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
execute_from_command_line(sys.argv)
"""
_CALLBACK = """
import json

def on_redshift(result):
    print(json.dumps(result), flush=True)
    raise RuntimeError("the callback is broken")
"""


def example(heading, index=0):
    text = "".join((REFERENCE / name).read_text("utf-8") for name in ("alerts.md", "models.md"))
    section = text.split(f"\n## {heading}\n")[1]
    return re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[index]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    lines = [samples.line(7), json.dumps(night.CHATTER)]
    (tmp_path / "alerts.jsonl").write_text("\n".join(lines) + "\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_recipe_for_a_list_of_bursts(folder, cli):
    denial = night.circular(120, 30, "GRB 310214B is not a GRB", "It was due to particles.")
    other = night.magnitudes(110, 3, night.BLUE, "GRB 310214B")
    messages = "\n".join(map(json.dumps, [*night.WHOLE, other, denial]))
    (folder / "results.jsonl").write_text(cli("stream", input=messages).stdout)
    exec(example("Keeping a list of bursts"), names := {})
    assert list(names["bursts"]) == [night.NAME]


def test_python(folder, capsys, estimator):
    exec(example("In Python"), {})
    scored, skipped = capsys.readouterr().out.splitlines()
    assert f"GRB 310214A: z = {estimator.predict_alert(samples.GBM).z_est:.1f}" in scored
    assert skipped.startswith("GRB 310214A: the circular is not")


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_shell(folder, estimator):
    env = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    script = ["bash", "-eo", "pipefail", "-c", example("In a shell")]
    lines = subprocess.check_output(script, env=env, text=True).splitlines()
    assert lines[-2].startswith("GRB 310214A,")
    expected = estimator.predict_alert(samples.GBM).to_dict()
    assert json.loads(lines[-1]) == {key: expected[key] for key in ("name", "z_est", "p_z_gt_4")}


def test_bare_onnxruntime(estimator):
    names = {}
    exec(example("Bare onnxruntime"), names)
    expected = estimator.predict(**names["burst"]).to_dict()
    assert "z_est" in names["result"]
    assert names["result"] == pytest.approx({key: expected[key] for key in names["result"]}, 1e-5)


def test_bare_onnxruntime_leaves_the_home_folder_empty(tmp_path):
    env = {"HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", example("Bare onnxruntime")], env=env, check=True)
    assert list(tmp_path.iterdir()) == []


def test_the_systemd_units_command(start, broker, tmp_path, wait_until):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(example("As a systemd service"))
    (tmp_path / unit["Service"]["StateDirectory"]).mkdir()
    program, *arguments = shlex.split(unit["Service"]["ExecStart"].replace("%S", str(tmp_path)))
    broker.send(samples.line(7))
    access = ("--broker", broker.address, "--plaintext")
    service = start(SCRIPTS / Path(program).name, *arguments, *access)
    output = tmp_path / "grbz-infer" / "results.jsonl"
    wait_until(lambda: output.exists() and output.stat().st_size)
    assert service.end(signal.SIGTERM) == 0
    assert json.loads(output.read_text())["circular_id"] == 7


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_the_systemd_unit_is_valid(tmp_path):
    unit = tmp_path / "grbz-infer.service"
    unit.write_text(example("As a systemd service").replace("/opt/grbz/bin", str(SCRIPTS)))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0
    assert unit.name not in done.stderr


def test_tom_in_its_own_loop(start, broker, tmp_path):
    pytest.importorskip("tom_alertstreams")
    access = {"bootstrap.servers": broker.address, "security.protocol": "plaintext"}
    to_mock = f"ALERT_STREAMS[0]['OPTIONS']['CONFIG'] |= {access}"
    (tmp_path / "settings.py").write_text(f"INSTALLED_APPS = []\n{example('TOM Toolkit')}{to_mock}")
    (tmp_path / "manage.py").write_text(_MANAGE)
    (tmp_path / "my_tom.py").write_text(_CALLBACK)
    broker.send(samples.line(7), b"\xff{", None, samples.line(8))
    no_login = {"GCN_CLIENT_ID": "", "GCN_CLIENT_SECRET": ""}
    tom = start(sys.executable, *shlex.split(example("TOM Toolkit", 1))[1:], env=no_login)
    received = tom.read(4)
    assert [record["status"] for record in received] == ["ok", "invalid_input", "skipped", "ok"]
    assert list(map(json.loads, (tmp_path / "results.jsonl").read_text().splitlines())) == received
    assert tom.end(signal.SIGTERM) == -signal.SIGTERM
    assert "the callback is broken" in tom.log
