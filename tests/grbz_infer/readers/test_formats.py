"""One table, saved in every format and in the ways that people really save it."""

import gzip
import json
import re

import numpy as np
import openpyxl
import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table

from grbz_infer import InputError
from grbz_infer.cli.main import run
from grbz_infer.outputs.kept import kept_columns
from grbz_infer.readers import limits
from grbz_infer.readers.catalog import read_catalog

NAMES = ["080916", "GRB 2", "x"]
VALUES = {
    "t90": [24.7, 1050.0, 3.5],
    "alpha": [-0.68, -1.2, np.nan],
    "fluence": [1.1e-5, 2e-6, 4e-7],
}
CSV = "name,t90,alpha,fluence\n080916,24.7,-0.68,1.1e-5\nGRB 2,1050,-1.2,2e-6\nx,3.5,,4e-7\n"


def table():
    alpha = MaskedColumn([-0.68, -1.2, 0], mask=[False, False, True])
    columns = {"name": NAMES, "t90": np.array(VALUES["t90"]) * 1000, "alpha": alpha}
    return Table(columns | {"fluence": VALUES["fluence"]}, units={"t90": "ms"})


def assert_is_the_table(source, **options):
    bursts = read_catalog(source, **options).measurements
    assert bursts.names.tolist() == NAMES
    assert not any(mask.any() for mask, _ in bursts.faults)
    for field, expected in VALUES.items():
        np.testing.assert_allclose(bursts.column(field), expected, rtol=1e-6)


@pytest.fixture
def save(tmp_path):
    def write(content):
        path = tmp_path / "saved"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", ["fits", "votable", "ascii.ecsv", "ascii.mrt", "ascii.tdat", "parquet"]
)
def test_astropys_formats_plain_and_gzipped(tmp_path, save, name):
    path = tmp_path / "table"
    table().write(path, format=name)
    assert_is_the_table(path)
    assert_is_the_table(save(gzip.compress(path.read_bytes())))


@pytest.mark.parametrize("name", ["fits", "ascii.ecsv"])
def test_a_mask_saved_as_a_column_of_its_own(tmp_path, name):
    table().write(tmp_path / "table", format=name, serialize_method="data_mask")
    assert_is_the_table(tmp_path / "table")


def test_a_fits_table_in_a_later_extension_or_as_text(tmp_path):
    other = fits.table_to_hdu(Table({"note": ["a"]}))
    hdus = [fits.PrimaryHDU(), fits.ImageHDU(np.ones((3, 3))), other, fits.table_to_hdu(table())]
    fits.HDUList(hdus).writeto(tmp_path / "later.fits")
    assert_is_the_table(tmp_path / "later.fits")

    columns = [fits.Column("name", "A8", array=NAMES)]
    columns += [fits.Column(n, "E12.4", array=np.nan_to_num(v, nan=7)) for n, v in VALUES.items()]
    fits.TableHDU.from_columns(columns).writeto(path := tmp_path / "text.fits")
    path.write_bytes(path.read_bytes().replace(b"7.0000E+00", b" " * 10))
    assert_is_the_table(path)


def test_fits_integers_with_nulls_and_scaling(tmp_path):
    scaled = fits.Column("t90", "J", array=[247, -1], null=-1)
    hdu = fits.BinTableHDU.from_columns([scaled, fits.Column("fluence", "E", array=[1e-6, 1e-6])])
    hdu.writeto(path := tmp_path / "t.fits")
    fits.setval(path, "TSCAL1", value=0.1, ext=1)
    np.testing.assert_allclose(read_catalog(path).measurements.column("t90"), [24.7, np.nan])


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About these bursts"])
    sheet = book.create_sheet("bursts")
    for row in (["My bursts"], [], ["name", *VALUES], *zip(NAMES, *VALUES.values(), strict=True)):
        sheet.append([None if cell != cell else cell for cell in row])
    book.save(tmp_path / "book.xlsx")
    assert_is_the_table(tmp_path / "book.xlsx")


def test_json_lines_and_lists(save):
    rows = zip(NAMES, *VALUES.values(), strict=True)
    records = [
        {k: v for k, v in zip(["name", *VALUES], row, strict=True) if v == v} for row in rows
    ]
    assert_is_the_table(save("\n".join(map(json.dumps, records))))
    assert_is_the_table(save("// my bursts\n" + json.dumps(records, indent=1)))


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        CSV.rstrip(),
        CSV.encode("utf-16"),
        CSV.replace("fluence", "fluence (erg/cm²)").encode("cp1252"),
        "a title\n" * 1000 + CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace(",", "\t"),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", " | "),
        CSV.replace("GRB 2", '"GRB 2"').replace(",,", ",nan,").replace(",", "   "),
        "Bursts, with t90 and fluence\n\n" + CSV.replace("\nx", "\n,,,\n\n# a note\nx"),
        "# " + CSV,
        "# GRB, T90, fluence, Ep, alpha\n" + CSV,
        CSV.replace("fluence\n", "fluence\n# -,ms,-,-\n")
        .replace("24.7", "24700")
        .replace("1050", "1.05e6")
        .replace("3.5", "3500"),
        "```\n" + CSV + "Total,1078.2,-1.88,1.34e-5\n```\n",
        CSV.replace("24.7", "２４．７").replace("1050", "1\xa0050"),
        CSV.replace(",", ";")
        .replace("24.7", "24,700")
        .replace("3.5", "3,5")
        .replace("-0.68", "-0,68")
        .replace("-1.2", "-1,2"),
        CSV.replace("-", "−"),
        CSV.replace(",,", ",n/a,"),
        CSV.replace(",,", ",--,"),
        CSV.replace(",,", ",-999,"),
        CSV.replace("1050", '"1,050"').replace("1.1e-5", "1.1×10^-5"),
        CSV.replace("name,t90,alpha,fluence", "GRB, T90 (s), Alpha ,FLUENCE [erg/cm^2]"),
        CSV.replace("fluence\n", "fluence\n,s,,erg/cm2\n"),
        CSV.replace("\nx", "\nname,t90,alpha,fluence\nx"),
        "name,t90_ms,alpha,Fluence (1e-7 erg cm-2)\n"
        "080916,24700,-0.68,110\nGRB 2,1.05e6,-1.2,20\nx,3500,,4\n",
    ],
)
def test_text_as_people_save_it(save, text):
    assert_is_the_table(save(text))


def test_a_chosen_column_settles_two_candidates(save):
    path = save(CSV.replace("fluence\n", "S (GBM),duration\n"))
    assert_is_the_table(path, columns={"fluence": "S (GBM)", "t90": "T90"})


@pytest.mark.parametrize(
    "first", ["080916C;62,9;1,1E-04", "080916A;;", "080916A;-999;n/a", "#1;--;--"]
)
def test_a_first_row_is_not_taken_for_units_or_a_comment(save, first):
    bursts = read_catalog(save(f"GRB;T90;Fluence\n{first}\n090102;26,6;2,8E-05\n")).measurements
    assert (len(bursts), bursts.column("t90")[1]) == (2, 26.6)


@pytest.mark.parametrize(
    ("header", "columns", "expected"),
    [
        ("Dur (msecs),Fluence (15-150)", {"t90": "Dur"}, {"t90": 0.8, "emin": 15, "emax": 150}),
        ("t90,S (1e-3 ergs/sq cm)", {"fluence": "S"}, {"fluence": 5e-6}),
        ("t90,Fluence (20-10,000 keV) [1e-3 erg/cm2]", {}, {"fluence": 5e-6, "emax": 1e4}),
        ("t90,Peak Flux (64 ms) (1e3 ph/cm2/s)", {}, {"peak_photon_flux": 5, "peak_window": 0.064}),
        (
            "t90,flux_batse_256 (1e3)",
            {"peak_photon_flux": "flux_batse_256"},
            {"emin": 50, "peak_window": 0.256},
        ),
    ],
)
def test_nothing_that_a_header_states_is_lost(save, header, columns, expected):
    cells = re.split(r",(?!000)", header)
    bursts = read_catalog(save("\t".join(cells) + "\n800\t0.005\n"), columns).measurements
    assert {field: bursts.column(field)[0] for field in expected} == pytest.approx(expected)


def test_a_band_in_the_header_and_errors_in_the_cells(save):
    bursts = read_catalog(
        save("t90,Ep,Fluence (20 keV - 10 MeV)\n30,200 ± 250,1e-5\n")
    ).measurements
    assert [bursts.column(name)[0] for name in ("emin", "emax", "epeak_err")] == [20, 1e4, 250]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("name,t90,fluence\n", "no rows"),
        ("Dear colleague\nthe telescope is closed\n", "not a table"),
        (CSV[:-8], "truncated"),
        (CSV + '"unclosed,1,1,1\n', "stray quote"),
        (gzip.compress(CSV.encode(), mtime=0)[:-9], "truncated"),
        ('t90,fluence,note\n3,1e-6,"\n4,1e-6,x\n5,1e-6,"\n', "encloses other rows"),
        (gzip.compress(b"t90,fluence\n" + b"3,1e-6\n" * 3_000_000, mtime=0), "300 times its size"),
        ("t90,fluence" + "," * 1900 + "\n" + "3\n" * 11_000, "limit of 20,000,000 cells"),
        ("a title\n" * 1001 + CSV, "limit of 1,000 lines"),
        (CSV + "x" * 200_000 + ",1,1,1\n", "limit of 131,072 characters"),
        ("t90,fluence\n3,0.48\n3,0.9\n3,0.11\n", "looks scaled"),
        ("t90,beta,fluence\n3,2.3,1e-6\n", "change their sign"),
        ("a,b\n1,2\n", "no column for a duration"),
        ("t90,Duration,fluence\n3,3,1e-6\n", "'t90' and 'Duration' could both be t90"),
        ("t90 (keV),fluence\n3,1e-6\n", "t90 cannot be in 'keV'"),
        ("t90,peak_flux\n3,4\n", "peak_photon_flux=peak_flux"),
        ("t90,fluence\n30,48\n", "'fluence' looks scaled"),
        ("t90,fluence\n30,-5.3\n", "'fluence' looks logarithmic"),
        ("t90,Ep,fluence\n30,0.31,1e-6\n", "'Ep' looks scaled"),
        ("t90,fluence\n" + "24700,1e-6\n" * 6, "'t90' looks scaled"),
        ("t90,alpha,fluence\n" + "30,1.5,1e-6\n" * 6, "change their sign"),
        ("t90;fluence\n1,050;2e-6\n", "decimal or a number of thousands"),
        ("t90,fluence\n24,7,1e-6\n", "no row has the header's 2 cells"),
        ("t90,fluence\nlong,1e-6\n", "'t90' holds no numbers"),
        ("name,t90,fluence\n" + "x" * 101 + ",3,1e-6\n", "limit of 100"),
        ('<VOTABLE><STREAM href="rows.bin"/></VOTABLE>', "never followed"),
        ('<VOTABLE><TABLE nrows="2000000000"/></VOTABLE>', "limit of 1 GiB"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_what_cannot_be_read_says_why(save, text, message):
    with pytest.raises(InputError, match=message):
        read_catalog(save(text))


def test_a_fits_file_cut_anywhere_is_refused(save, example):
    whole = example.read_bytes()
    for size in range(100, 6400, 450):
        with pytest.raises(InputError, match="truncated"):
            read_catalog(save(whole[:size]))


def test_a_bad_row_does_not_stop_the_others(save, estimator):
    text = CSV + "word,soon,,1e-6\nscaled,30,,48\nshifted,24,7,-1,1e-6\n"
    many = estimator.predict_table(save(text))
    assert many.status.tolist() == ["ok"] * 3 + ["invalid_input"] * 3
    assert many.reason[3] == "t90 is not a number"
    lines = '{"t90": 9, "fluence": 1e-6}\n'
    assert estimator.predict_table(save(lines + "{oops\n" + lines)).ok.tolist() == [
        True,
        False,
        True,
    ]


def test_limits_hold_after_decompression(save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1 << 20)
    with pytest.raises(InputError, match="limit"):
        read_catalog(save(gzip.compress(b"1" * (2 << 20))))
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="limit of 2 rows"):
        read_catalog(save(CSV))


@pytest.mark.parametrize("name", ["ascii.ipac", "ascii.latex", "ascii.aastex"])
def test_ipac_and_latex_as_astropy_writes_them(tmp_path, name):
    table().write(tmp_path / "table", format=name)
    assert_is_the_table(tmp_path / "table")


@pytest.mark.parametrize(
    "frame",
    [
        "HEAD \\\\ \\hline\nROWS",
        "\\begin{table}\\caption{T90 \\& fluence}"
        "\\begin{tabular}{l@{ }rrr}\\toprule\nHEAD\\\\\nROWS\\end{tabular}",
        "\\begin{deluxetable*}{lccc}\n\\tablecaption{Bursts}\n\\tablehead{HEAD}\n"
        "\\startdata\nROWS\\enddata\n\\end{deluxetable*}",
    ],
    ids=["bare", "tabular", "deluxetable"],
)  # fmt: skip
def test_latex_as_people_write_it(save, frame):
    head = r"GRB & \colhead{$T_{90}$} & $\alpha$ & Fluence$^a$ \\"
    head += r" & (s) & & ($10^{-7}$\,erg\,cm$^{-2}$)"
    rows = r"""080916\tablenotemark{b} & $24.7 \pm 1.0$ & $-0.68_{-0.1}^{+0.2}$ &
        $1.1\times10^{2}$ \\
        % 080917 & 1 & 1 & 1 \\
        GRB~2 & 1050 & $-$1.2 & 20 \\[2pt]
        x & 3.5 & \nodata & 4 \\"""
    assert_is_the_table(save(frame.replace("HEAD", head).replace("ROWS", rows)))


@pytest.mark.parametrize("second", ["name,fluence,alpha,t90", "# name,fluence,alpha,t90"])
def test_each_block_is_read_by_its_own_header(save, second):
    assert_is_the_table(save(CSV.replace("x,3.5,,4e-7", f"\n{second}\nx,4e-7,,3.5")))


def test_browses_footer_is_no_burst(save):
    assert_is_the_table(save(CSV.replace(",", "|") + "\nNumber of rows: 3\nNumber of columns: 4"))


def test_every_sheet_is_scored_or_accounted_for(tmp_path):
    book = openpyxl.Workbook()
    for title, last in (("one", "fluence"), ("two", "fluence"), ("three", "z")):
        sheet = book.create_sheet(title)
        sheet.append(["name", "t90", last])
        sheet.append([title, 30, 1e-6])
    book.save(path := tmp_path / "book.xlsx")
    catalog = read_catalog(path)
    assert catalog.measurements.names.tolist() == ["one", "two"]
    assert "'three' (1 rows) was not read" in catalog.notes[0]
    sheet["ZZ900000"] = "stray"
    book.save(path)
    with pytest.raises(InputError, match="column ZZ and row 900,000"):
        read_catalog(path)


def test_the_rarer_forms_of_fits(tmp_path):
    columns = [
        fits.Column("name", "6A", array=["ab?cd"]),
        fits.Column("t90", "E", array=[30]),
        fits.Column("fluence", "PE()", array=[[1e-6]]),
        fits.Column("curve", "PJ()", array=[[1, 2, 3]]),
        fits.Column("note", "PA()", array=["a b"]),
        fits.Column("nameless", "J", array=[7]),
    ]
    fits.BinTableHDU.from_columns(columns).writeto(path := tmp_path / "t.fits")
    path.write_bytes(path.read_bytes().replace(b"ab?cd", b"ab\0cd").replace(b"TTYPE6", b"NOTYPE"))
    catalog = read_catalog(path, keep_columns=True)
    assert catalog.measurements.names.tolist() == ["ab"]
    assert catalog.measurements.column("fluence") == pytest.approx(1e-6)
    kept = [column.array().tolist() for column in kept_columns(catalog.tables, [])]
    assert kept[3:] == [["[1, 2, 3]"], ["a b"], [7]]

    columns = [
        fits.Column("t90", "F6.2", array=[24.7, 3.5]),
        fits.Column("fluence", "E9.2", array=[1e-6] * 2),
    ]
    fits.TableHDU.from_columns(columns).writeto(path, overwrite=True)
    path.write_bytes(path.read_bytes().replace(b" 24.70", b"  2470"))
    assert read_catalog(path).measurements.column("t90") == pytest.approx([24.7, 3.5])


@pytest.mark.parametrize("suffix", ["fits", "parquet", "vot"])
def test_our_own_files_give_their_text_and_integers_back(save, tmp_path, suffix):
    source = save("t90,fluence,Größe,count\n30,1e-6,Ω\\x,9007199254740\n40,1e-6,b,\n")
    path = tmp_path / f"z.{suffix}"
    assert run([str(source), "--keep-columns", "-o", str(path)]) == 0
    (back,) = read_catalog(path, keep_columns=True).tables
    assert back["Größe"].texts() == ["Ω\\x", "b"]
    assert back["count"].fetch().dtype.kind == "i"
    assert back["count"].fetch().tolist() == [9007199254740, None]


def test_blank_lines_below_a_machine_readable_table_are_no_rows(estimator, tmp_path):
    Table({"t90": [30.5], "fluence": [1e-5]}).write(path := tmp_path / "a", format="ascii.mrt")
    path.write_text(path.read_text() + "\n   \n")
    assert len(estimator.predict_table(path)) == 1
