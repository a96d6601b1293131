"""Runs every example in the README and the docs, each in a folder of simulated files."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from astropy.table import Table

import grbz_infer as grbz
from grbz_infer.cli.arguments import parse
from grbz_infer.cli.main import run
from tests.grbz_infer.alerts import samples
from tests.grbz_infer.readers.notices import samples as notices
from train.cli.main import _names, _parser
from train.data.simulation import simulate

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NOT_CODE = ("text", "json")
OUTPUT_OPTIONS = ("output", "pdf", "plot", "corner")

_HEADING_OR_BLOCK = re.compile(
    r"^## (?P<heading>[^\n]*)|^(?P<indent> *)```(?P<language>[^\n]*)\n(?P<code>.*?)^ *```$",
    re.MULTILINE | re.DOTALL,
)


class Block(NamedTuple):
    page: str
    language: str
    code: str


def run_with_the_alerts():
    """The page, heading and place of each block that the alerts' own tests run."""
    source = (ROOT / "tests" / "grbz_infer" / "alerts" / "test_docs.py").read_text("utf-8")
    calls = re.findall(r"""example\(["'](.+?)["'](?:, (\d+))?\)""", source)
    pages = ("reference/alerts.md", "reference/models.md")
    return {(page, heading, int(index or 0)) for page in pages for heading, index in calls}


def blocks_of(page):
    heading, places, run_elsewhere = "", count(), run_with_the_alerts()
    name = f"{page.parent.name}/{page.name}" if page.parent != ROOT else page.name
    for match in _HEADING_OR_BLOCK.finditer(page.read_text("utf-8")):
        if match["heading"]:
            heading, places = match["heading"], count()
        elif (name, heading, next(places)) not in run_elsewhere:
            code = re.sub(f"(?m)^{match['indent']}", "", match["code"])
            yield Block(name, match["language"], code)


BLOCKS = [block for page in PAGES for block in blocks_of(page)]
LINES = [
    line
    for block in BLOCKS
    if block.language == "sh"
    for line in block.code.replace("\\\n", " ").splitlines()
    if shlex.split(line, comments=True)
]


@pytest.fixture(scope="module")
def supplied(tmp_path_factory):
    """The files that the examples name. A new example's input is added here."""
    folder = tmp_path_factory.mktemp("supplied")
    table = Table(simulate(150, seed=6))
    table["redshift"][50:] = np.nan
    table.write(folder / "catalog.fits")
    table[:75].write(folder / "a.csv")
    table[75:].to_pandas().to_excel(folder / "b.xlsx", index=False)
    (folder / "alerts.jsonl").write_text(samples.line() + "\n")
    (folder / "circular.txt").write_text(samples.mailed())
    (folder / "notice.xml").write_text(notices.swift())
    assert run([str(folder / "catalog.fits"), "--pdf", str(folder / "mine.fits")]) == 0
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copytree(ROOT / "tests" / "released" / "0.1.0" / "my-prompt", folder / "my-model")
    return folder


@pytest.fixture
def folder(supplied, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(supplied, tmp_path / "work"))


def check_grbz_infer(words, capsys):
    options = parse(words)
    if options.command == "listen":  # it would call GCN
        return
    assert run(words) == 0, capsys.readouterr().err
    printed = capsys.readouterr().out
    written = [path for name in OUTPUT_OPTIONS if (path := getattr(options, name, None))]
    assert printed or written
    assert all(path.stat().st_size for path in written)
    if getattr(options, "json", False):
        texts = printed.splitlines() if options.command == "lookup" else [printed]
        assert all(map(json.loads, texts))


def check_pipeline(line):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = ["bash", "-eo", "pipefail", "-c", line]
    subprocess.run(script, env=os.environ | {"PATH": path}, stdin=subprocess.DEVNULL, check=True)


def check_training(words):
    """Training is slow and fetching needs the network, so these are only parsed."""
    options = _parser().parse_args(words)
    if "names" in options:
        assert _names(options)


def check_pip(words):
    # pip parses what comes before --help, and installs nothing.
    subprocess.run([sys.executable, "-m", "pip", *words, "--help"], capture_output=True, check=True)


def check_line(line, capsys):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = list(lexer)
    is_pipeline = any(set(word) <= set(lexer.punctuation_chars) for word in words)
    match words:
        case ["grbz-infer", *_] if is_pipeline and "listen" not in words:
            check_pipeline(line)
        case ["grbz-infer", *arguments] if not is_pipeline:
            check_grbz_infer(arguments, capsys)
        case ["python", "-m", "train", *arguments]:
            check_training(arguments)
        case ["pip", *arguments]:
            check_pip(arguments)
        case ["make", *targets]:
            subprocess.run(["make", "--dry-run", *targets], cwd=ROOT, check=True)
        case ["export", setting] if setting.startswith(("GRBZ_DATA=", "GRBZ_NOTIFY=")):
            pass
        case [setting, "apprise", *arguments]:  # a dry run fails if it finds no address
            address = {setting.partition("=")[0]: "json://127.0.0.1"}
            program = [Path(sys.executable).with_name("apprise"), "--dry-run", *arguments]
            subprocess.run(program, env=os.environ | address, check=True)
        case _:
            pytest.fail(f"teach this test to run: {line}")


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.partition(" #")[0].strip())
def test_a_shell_line(folder, capsys, line):
    check_line(line, capsys)


@pytest.mark.parametrize("page", sorted({b.page for b in BLOCKS if b.language == "python"}))
def test_a_pages_python(folder, page):
    names = {}  # a block may go on from the one before
    for block in BLOCKS:
        if (block.page, block.language) == (page, "python"):
            exec(compile(block.code, page, "exec"), names)


def test_every_block_is_of_a_kind_that_is_run():
    assert {block.language for block in BLOCKS} - set(NOT_CODE) == {"sh", "python"}


def test_the_links_from_outside_the_site_lead_somewhere():
    """`make docs` checks those within it."""
    text = "".join((ROOT / name).read_text("utf-8") for name in ("README.md", "CHANGELOG.md"))
    links = re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text)
    assert links
    for path, anchor in links:
        assert (ROOT / path).exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (ROOT / path).read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_api_page_has_every_public_name():
    named = re.findall(r"::: grbz_infer\.(\w+)", (ROOT / "docs/reference/api.md").read_text())
    assert {*named, "__version__"} == set(grbz.__all__)


def test_the_extras_that_the_docs_name_exist():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    named = re.findall(r'"\.\[([\w,]+)\]"', "".join(page.read_text("utf-8") for page in PAGES))
    assert named
    assert set(",".join(named).split(",")) <= extras.keys()


@pytest.mark.parametrize(
    ("line", "failure"),
    [
        ("frobnicate catalog.fits", pytest.fail.Exception),
        ("grbz-infer not-supplied.fits", AssertionError),
        ("grbz-infer not-supplied.fits | cat", subprocess.CalledProcessError),
        ("python -m train model --no-such-option", SystemExit),
        ("pip install --no-such-option .", subprocess.CalledProcessError),
        ("make no-such-target", subprocess.CalledProcessError),
    ],
)
def test_a_broken_example_is_caught(folder, capsys, line, failure):
    with pytest.raises(failure):
        check_line(line, capsys)
