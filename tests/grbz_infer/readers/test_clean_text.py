"""The libraries' fast ways through clean text give what our own readers give."""

import json

import numpy as np
import pytest

from grbz_infer.readers.catalog import read_catalog
from grbz_infer.readers.tables.formats import clean, records

ODD_ROWS = [
    [],
    ["Total", "5", "-1", "1e-6", ""],
    ["", "", "", "", ""],
    ["# a note", "5", "-1", "1e-6", ""],
    ["name", "t90", "alpha", "fluence", "note"],
    ["x", "soon", "-1", "1e-6", "a"],
    ["x", "5", "-1", "1e-6", "a", "b"],
    ["", "5", "", "1e-6", ""],
    ["x", "5", " ", "1e-6", '"two\nlines"'],
    ['"a, b; c|d"', "5±1", "n/a", "1e-6", "a"],
]


@pytest.mark.parametrize("odd", ODD_ROWS, ids=str)
@pytest.mark.parametrize("delimiter", [",", "\t", ";", "| ", " "])
def test_a_long_file_reads_as_it_does_cell_by_cell(tmp_path, monkeypatch, delimiter, odd):
    rng = np.random.default_rng(3)
    rows = [[f"0{80000 + n}", f"{rng.uniform(3, 90):.3f}", "-1.1", "2e-6", "a"] for n in range(300)]
    if odd:
        rows.insert(250, odd)
    lines = map(delimiter.join, [["name", "t90", "alpha", "fluence", "note"], *rows])
    (path := tmp_path / "long").write_text("\r\n".join(lines) + "\r\n")
    monkeypatch.setattr(clean, "_BLOCK", 100)
    slow = read_catalog(path, keep_columns=True).measurements
    calls, loadtxt = [], np.loadtxt
    monkeypatch.setattr(np, "loadtxt", lambda *a, **k: calls.append(1) or loadtxt(*a, **k))
    fast = read_catalog(path).measurements
    assert calls or odd
    assert fast.names.tolist() == slow.names.tolist()
    assert fast.names[-1] == "080299"
    np.testing.assert_equal(fast.values, slow.values)
    np.testing.assert_equal(fast.faults, slow.faults)


@pytest.mark.parametrize("t90", [7, None, "7 +/- 1"])
def test_json_lines_by_pyarrow(tmp_path, monkeypatch, t90):
    rows = [{"name": "080916", "t90": 30, "fluence": 1e-6}, {"t90": t90, "fluence": 2e-6, "z": 1}]
    (path := tmp_path / "rows").write_text("\n".join(map(json.dumps, rows)))
    own = read_catalog(path).measurements
    monkeypatch.setattr(records, "_WORTH_AN_IMPORT", 0)
    assert (records.read_clean_lines(path.read_bytes()) is None) == isinstance(t90, str)
    theirs = read_catalog(path).measurements
    assert theirs.names.tolist() == own.names.tolist()
    np.testing.assert_equal(theirs.values, own.values)
