"""FITS and VOTable output: valid for the standards' own checkers, and read back whole."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from astropy.io import fits, votable
from astropy.table import MaskedColumn, Table

from grbz_infer.bursts.columns import Column, Labels
from grbz_infer.cli.main import run
from grbz_infer.outputs.tables import writer_for
from grbz_infer.results import DESCRIPTIONS

BURSTS = {"t90": [9.0, 80.0], "fluence": [1e-6, 1e-5]}
TEXTS = [
    "Ωmega é 😀",
    "back\\slash \\x41",
    "a\tb\r\nc",
    "\x00\x1b\x7f",
    "\ud800",
    "<&>'\"",
    "",
    "z",
]
INTEGERS = [np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)]
ODD_NAMES = [
    "a b",
    "a_b",
    "a/b",
    "z est",
    "1st",
    "é",
    "è",
    "it's",
    "a: 1",
    "a\x01",
    "x" * 70,
    "x" * 71,
]


def unescaped(text):
    """As docs/reference/files.md says."""
    return text.encode().decode("unicode_escape")


def write(path, columns, **metadata):
    with path.open("wb") as file:
        writer_for(path)(file, columns, metadata, lambda rows: None)
    return path


def read(path):
    options = {"use_names_over_ids": True} if path.suffix == ".vot" else {"mask_invalid": False}
    return Table.read(path, **options)


def complaints(path):
    """What fitsverify or votlint has to say."""
    line = ["stilts", "votlint"] if path.suffix == ".vot" else ["fitsverify"]
    if not shutil.which(line[0]):
        pytest.skip(f"needs {line[0]}")
    done = subprocess.run([*line, path], capture_output=True, text=True, errors="replace")
    if path.suffix == ".vot":
        assert done.returncode == 0
        return (done.stdout + done.stderr).splitlines()
    assert "Verification found" in done.stdout
    found = re.findall(r"\*\*\* (?:Error|Warning):.*(?:\n {10,}.*)*", done.stdout + done.stderr)
    return [" ".join(complaint.split()) for complaint in found]


def text_columns():
    codes = np.arange(len(TEXTS))
    return [
        Column("objects", np.array(TEXTS, dtype=object)),
        Column("array", np.array(TEXTS)),
        Column("labels", Labels(TEXTS, codes)),
    ]


def integer_columns():
    """Each kind's extremes, with and without a missing cell."""
    columns = []
    for dtype in INTEGERS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        values = np.array([low, low + 1, 5, high - 1, high], dtype)
        masked = np.ma.array(values, mask=values == 5)
        columns += [Column(dtype.name, values), Column(f"masked_{dtype.name}", masked)]
    return columns


def float_columns():
    values = [np.inf, -np.inf, np.nan, 0.1]
    return [
        Column(f"f{size}_{exact}", np.array(values, f"f{size}"), exact=exact)
        for size in (2, 4, 8)
        for exact in (True, False)
    ]


def described_columns():
    """Descriptions of every length about the edges of FITS cards."""
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("ab '&\\é\n\x02"), size)) for size in range(1, 200, 2)]
    texts += [f"{'d' * size}{end}" for size in range(64, 70) for end in ("'", "&", " ", "d")]
    # fitsverify 4.20 aborts on a name and unit of some 70 characters together, whoever wrote them.
    units = [f"?{text}" if len(text) > 68 else f"?{text[:8]}" for text in texts]
    return [Column(f"c{n}", np.zeros(1), units[n], text) for n, text in enumerate(texts)]


def named_columns():
    return [Column(name, np.array([n])) for n, name in enumerate(["z_est", *ODD_NAMES])]


@pytest.mark.parametrize("suffix", [".fits", ".vot"])
@pytest.mark.parametrize(
    "columns", [text_columns, integer_columns, float_columns, described_columns, named_columns]
)
def test_awkward_columns_are_valid(tmp_path, suffix, columns):
    path = write(tmp_path / f"z{suffix}", columns(), model="é" * 80, z_est="a column's name")
    # FITS allows any printable name, and only recommends letters, digits and underscores.
    advice = re.compile(r"Warning: Column #\d+: Name .* other than letters")
    assert [complaint for complaint in complaints(path) if not advice.search(complaint)] == []


@pytest.mark.parametrize("suffix", [".fits", ".vot"])
@pytest.mark.parametrize("durations", [[9.0, 80.0], [0.1, 0.2]], ids=["long", "none scored"])
def test_the_commands_files_are_valid(tmp_path, suffix, durations):
    odd = {"name": ["Ω", "GRB 080916C"], "t90": durations, "ID": [np.inf, -np.inf], "seed": [1, 2]}
    spectrum = {"alpha": [-0.7, -1], "epeak": [300, 100], "uvot_v": [np.nan, 17]}
    Table(BURSTS | odd | spectrum).write(source := tmp_path / "in.ecsv")
    outputs = [tmp_path / f"z{suffix}", tmp_path / "pz.fits"]
    options = ["-o", outputs[0], "--pdf", outputs[1], "--keep-columns", "--energetics"]
    assert run(list(map(str, [source, *options]))) == 0
    assert [complaints(path) for path in outputs] == [[], []]


def test_the_checkers_do_complain(tmp_path):
    path = write(tmp_path / "z.vot", float_columns())
    path.write_text(path.read_text().replace("+Inf", "inf"))
    assert complaints(path)
    path = write(tmp_path / "z.fits", [Column("name", np.array(["QQ"]))])
    path.write_bytes(path.read_bytes().replace(b"QQ", "é".encode()))
    assert complaints(path)


@pytest.mark.parametrize("suffix", [".fits", ".vot"])
def test_no_integer_changes(tmp_path, suffix):
    table = read(write(tmp_path / f"z{suffix}", integer_columns()))
    for column in integer_columns():
        cells = [
            int(cell) if cell not in (None, "") else None for cell in table[column.name].tolist()
        ]
        assert cells == column.data.tolist(), column.name


@pytest.mark.parametrize("suffix", [".fits", ".vot"])
def test_a_missing_truth_value_stays_missing(tmp_path, suffix):
    seen = np.ma.array([True, False, True], mask=[0, 0, 1])
    table = read(write(tmp_path / f"z{suffix}", [Column("seen", seen)]))
    assert table["seen"].tolist() == [True, False, None]


def test_infinities_are_spelt_as_votable_says(tmp_path):
    rows = ElementTree.parse(write(tmp_path / "z.vot", float_columns())).findall(".//{*}TR")
    assert [{cell.text for cell in row} for row in rows[:3]] == [{"+Inf"}, {"-Inf"}, {None}]


@pytest.mark.parametrize("text", TEXTS)
def test_fits_text_is_escaped_only_where_its_header_says(tmp_path, text):
    cells = [text, "a\\b"]
    kinds = [np.array(cells), np.array(cells, dtype=object), Labels(cells, np.arange(2))]
    path = write(tmp_path / "z.fits", [Column(f"c{n}", data) for n, data in enumerate(kinds)])
    table, header = fits.getdata(path, header=True)
    for n in range(len(kinds)):
        is_escaped = f"TESC{n + 1}" in header
        assert is_escaped != (text.isascii() and text.isprintable())
        assert [unescaped(cell) if is_escaped else cell for cell in table[f"c{n}"]] == cells


@pytest.mark.parametrize("text", TEXTS)
def test_votable_text_is_escaped_only_where_an_info_says(tmp_path, text):
    cells = [text, "a\\b"]
    columns = [Column("a", np.array(cells, dtype=object)), Column("b", Labels(cells, np.arange(2)))]
    path = write(tmp_path / "z.vot", columns)
    listed = [info.value for info in votable.parse(path).iter_info() if info.name == "escaped_data"]
    assert listed == (["a", "b"] if text[:1] in ("\x00", "\ud800") else [])
    for name, column in read(path).items():
        assert [unescaped(cell) if name in listed else cell for cell in column] == cells


@pytest.mark.filterwarnings("ignore:It is strongly recommended that column names")
def test_fits_headers_lose_nothing(tmp_path):
    long_units = [column._replace(unit=f"?{column.description}") for column in described_columns()]
    for columns in (long_units, named_columns()):
        path = write(tmp_path / "z.fits", columns, model="é'" * 80)
        table, header = fits.getdata(path, header=True)
        assert len(set(table.names)) == len(columns)
        assert unescaped(header["MODEL"]) == "é'" * 80
        for n, column in enumerate(columns, 1):
            name = header.get(f"TLNAM{n}", header[f"TTYPE{n}"])
            unit = header.get(f"TLUNI{n}", header.get(f"TUNIT{n}", ""))
            found = map(unescaped, (name, unit, header.get(f"TCOMM{n}", "")))
            assert tuple(found) == (column.name, column.unit, column.description)


def test_votable_keeps_names_and_gives_each_an_id_of_its_own(tmp_path):
    path = write(tmp_path / "z.vot", named_columns(), z_est=1)
    names = [name.replace("\x01", "\\x01") for name in ["z_est", *ODD_NAMES]]
    assert read(path).colnames == names
    by_id = Table.read(path)
    assert (by_id["z_est"][0], by_id["a_b"][0]) == (0, names.index("a_b"))
    infos = {info.name: info.value for info in votable.parse(path).iter_info()}
    assert infos == {"z_est": "1", "escaped_name": "a\\x01"}


def test_too_many_columns_for_fits_are_refused_with_a_remedy_that_works(tmp_path, capsys):
    def score(total, *outputs):
        extra = {f"c{n}": [n, n] for n in range(total - len(DESCRIPTIONS) - len(BURSTS))}
        Table(BURSTS | extra).write(tmp_path / "in.csv", overwrite=True)
        return run(list(map(str, [tmp_path / "in.csv", "--keep-columns", *outputs])))

    assert score(1000, "-o", tmp_path / "z.fits", "--pdf", tmp_path / "pz.fits") == 2
    assert (
        "at most 999 columns, and this one has 1,000; write .ecsv, .vot" in capsys.readouterr().err
    )
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
    for total, path in ((1000, tmp_path / "z.vot"), (999, tmp_path / "z.fits")):
        assert score(total, "-o", path) == 0
        assert len(read(path).columns) == total


@pytest.mark.parametrize("suffix", [".fits", ".vot"])
@pytest.mark.parametrize("other", [np.array([-1, 2]), np.array([0.5, 2]), None])
def test_identifiers_survive_being_stacked_with_another_files(tmp_path, suffix, other):
    large = [2**64 - 1, 2**53 + 1]
    Table(BURSTS | {"key": np.array(large, np.uint64)}).write(tmp_path / "a.fits")
    Table(BURSTS | ({} if other is None else {"key": other})).write(tmp_path / "b.fits")
    path = tmp_path / f"z{suffix}"
    assert run(list(map(str, [*sorted(tmp_path.iterdir()), "--keep-columns", "-o", path]))) == 0
    assert list(map(int, read(path)["key"][:2])) == large


@pytest.mark.parametrize("suffix", [".fits", ".vot"])
def test_ragged_vectors_and_foreign_bytes_are_kept(tmp_path, suffix):
    ragged = np.array([np.array([1.5]), np.array([2.0, 3.0])], dtype=object)
    odd = {"ragged": ragged, "note": [b"caf\xe9", b"b"], "n": MaskedColumn([1, 2], mask=[0, 1])}
    Table(BURSTS | odd).write(tmp_path / "in.fits")
    path = tmp_path / f"z{suffix}"
    assert run([str(tmp_path / "in.fits"), "--keep-columns", "-o", str(path)]) == 0
    table = read(path)
    assert list(map(json.loads, table["ragged"])) == [[1.5], [2.0, 3.0]]
    assert (table["note"][0], table["n"].tolist()) == ("caf\\xe9", [1, None])
