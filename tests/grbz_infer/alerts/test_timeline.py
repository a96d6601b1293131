"""`grbz-infer timeline`, and `--merge` on GCN's archive."""

import csv
import gzip
import io
import json
import tarfile

import pytest

from grbz_infer.errors import InputError
from tests.grbz_infer.alerts import night

UNRELATED = night.circular(99, 0, "LIGO/Virgo S310214a: no counterpart", "We saw nothing.")
MESSAGES = [UNRELATED, *night.WHOLE]
LINES = "\n".join(map(json.dumps, MESSAGES))


def tar(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


TAR = tar({f"archive.json/{m['circularId']}.json": json.dumps(m).encode() for m in MESSAGES[::-1]})


@pytest.fixture
def archive(tmp_path):
    (path := tmp_path / "archive.json.tar.gz").write_bytes(gzip.compress(TAR))
    return path


def test_the_steps_are_the_streams_lines(cli, archive):
    streamed = map(json.loads, cli("stream", input=LINES).stdout.splitlines())
    told = [line for line in streamed if line["status"] != "skipped"]
    done = cli("timeline", archive, "--name", "310214A", "--json")
    steps = json.loads(done.stdout)
    assert [step.pop("hours") for step in steps] == pytest.approx([0.25, 0.5, 2, 4, 9, 20])
    assert len(told[2]["input"]["photometry"]) == 4
    assert steps == [
        {k: v for k, v in line.items() if k not in ("input", "replaces")} for line in told
    ]


def test_the_table_and_the_plot(cli, archive, tmp_path):
    pytest.importorskip("matplotlib")
    done = cli("timeline", archive, "--name", night.NAME, "--plot", tmp_path / "night.svg")
    title, _, _, *steps = done.stdout.splitlines()
    assert title == "GRB 310214A, 2031-02-14 06:00:00 UTC, RA 150.250, Dec -20.500"
    assert steps[0].split()[:3] == ["101", "15", "min"]
    assert "seen in z i r; limit in g" in steps[2]
    assert "z = 5.12" in steps[5]
    assert "Reported redshift" in (tmp_path / "night.svg").read_text()


def test_what_has_no_timeline_is_refused(cli, archive, example):
    for file, cause in ((archive, "the nearest: GRB 310214A"), (example, "not from a table")):
        done = cli("timeline", file, "--name", "310214C")
        assert (done.returncode, cause in done.stderr) == (2, True)


def test_either_archive_merges_to_a_row_a_burst(cli, archive, tmp_path):
    (lines := tmp_path / "archive.jsonl.gz").write_bytes(gzip.compress(LINES.encode()))
    outputs = [
        cli(*arguments, "--merge", "--keep-columns").stdout
        for arguments in ([archive], [lines], [archive, "--name", "Swift 2400123"])
    ]
    assert outputs == outputs[:1] * 3
    (row,) = csv.DictReader(line for line in outputs[0].splitlines() if not line.startswith("#"))
    assert (row["name"], row["z_measured"], row["circular_id"]) == (night.NAME, "5.12", "101")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(TAR[:2048], "truncated"), (tar({"bursts.csv": b"t90\n1\n"}), "not GCN's archive")],
    ids=["cut", "foreign"],
)
def test_another_tar_is_refused(estimator, tmp_path, content, cause):
    (path := tmp_path / "other.tar").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        estimator.predict_table(path)
