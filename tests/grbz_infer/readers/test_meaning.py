"""Whatever is said of a column is applied, or stops the run with a remedy that works."""

import re
import shlex

import numpy as np
import pytest
from astropy.table import Table

import grbz_infer as grbz
from grbz_infer import InputError
from grbz_infer.cli.main import run
from grbz_infer.readers.catalog import read_catalog

BURST = {"t90": 40.0, "fluence": 3e-6}


def first_row(source, columns=None):
    rows = read_catalog(source, columns).measurements
    assert not any(mask[0] for mask, _ in rows.faults)
    return {name: float(cells[0]) for name, cells in rows.values.items() if cells[0] == cells[0]}


def table(cells):
    return {header: [cell] * 6 for header, cell in cells.items() if cell is not None}


def same(expected):
    return pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"Ep (rest frame)": 900, "z": 2}, {"epeak": 300, "redshift": 2}),
        ({"E_p,i [MeV]": "0.9 ± 0.3", "z": 2}, {"epeak": 300, "epeak_err": 100, "redshift": 2}),
        ({"Epi": 900, "e_Epi": 30, "Ep": 280, "z": 2}, {"epeak": 280, "redshift": 2}),
        ({"t90": None, "T90_rest": 10, "z": 3}, {"redshift": 3}),
        ({"t90": None, "T90 (ms)": 4e4, "T90_err": 500}, {"t90_err": 0.5}),
        ({"t90": None, "ln(T90)": np.log(40)}, {}),
        ({"logEp": 2, "e_logEp": 0.1}, {"epeak": 100, "epeak_err": 10 * np.log(10)}),
        ({"log10 Ep": 3, "Ep": 100, "log10 Ep err": 0.1}, {"epeak": 100}),
        ({"alpha": -0.5, "E0": 100}, {"alpha": -0.5, "epeak": 150}),
        ({"Photon index": 1.4}, {"alpha": -1.4}),
        ({"photon_index": -1.4}, {"alpha": -1.4}),
        ({"Ep": 90, "Ep_err_lo": -10, "Ep_err_hi": 30}, {"epeak": 90, "epeak_err": 20}),
        ({"Ep": 90, "e_Ep": 10, "E_Ep": 30}, {"epeak": 90, "epeak_err": 20}),
        ({"E_peak": 90, "Ep error (90%)": 16.45}, {"epeak": 90, "epeak_err": 10}),
        ({"Ep": "90^{+30}_{-10}"}, {"epeak": 90, "epeak_err": 20}),
        ({"Ep": "90 (-10, +30)"}, {"epeak": 90, "epeak_err": 20}),
        ({"fluence": "(3.0 ± 0.2)×10^-6"}, {"fluence_err": 2e-7}),
        ({"Ep": ">300", "beta": "< -2.4"}, {}),
        ({"uvot_b": ">20.5"}, {"uvot_b_limit": 20.5}),
        ({"uvot_u (AB)": ">21.02"}, {"uvot_u_limit": 20}),
        ({"uvot_uvw1_AB": 19.51}, {"uvot_uvw1": 18}),
        ({"uvot_v (Vega mag)": 19}, {"uvot_v": 19}),
        ({"z": 2.5, "l_z": ">"}, {"z_min": 2.5}),
        ({"Zmax": 4.0}, {}),
        ({"obs_duration": 9e4}, {}),
        ({"Energy range": "20 keV - 10 MeV"}, {"emin": 20, "emax": 1e4}),
        ({"band (keV)": "[15−150]"}, {"emin": 15, "emax": 150}),
        ({"Eiso,52": 3}, {"e_iso": 3e52}),
        ({"Eiso": 3}, {}),
        ({"name": "080916C", "trigger_time": 39707.5}, {"trigger_time": 54725.5}),
        ({"z_max": 4.0}, {"z_max": 4}),
        ({"fluence": None, "fluence_20_2000": 3e-6}, {"emin": 20, "emax": 2000}),
        ({"fluence": None, "Fluence 15--350 keV": 3e-6}, {"emin": 15, "emax": 350}),
        ({"fluence": None, "BAT fluence": 3e-6}, {"emin": 15, "emax": 150}),
        ({"t90": None, "GBM T90": 40, "GBM T90_error": 2, "BAT T90 err": 9}, {"t90_err": 2}),
    ],
    ids=str,
)
def test_what_a_header_or_a_cell_says_is_applied(cells, expected):
    assert first_row(table(BURST | cells)) == same(BURST | expected)


@pytest.mark.parametrize(
    ("field", "option", "cell", "expected"),
    [
        ("t90", "X (ms)", 4e4, {}),
        ("t90", "X (log10)", np.log10(40), {}),
        ("fluence", "X (1e-7 erg/cm2) (15-150 keV)", 30, {"emin": 15, "emax": 150}),
        ("alpha", "-X", 0.8, {"alpha": -0.8}),
        ("peak_flux", "X (64 ms)", 1e-6, {"peak_flux": 1e-6, "peak_window": 0.064}),
    ],
)
def test_what_the_option_says_is_applied(field, option, cell, expected):
    assert first_row(table(BURST | {field: None, "X": cell}), {field: option}) == same(
        BURST | expected
    )


def test_an_error_follows_the_chosen_column():
    cells = BURST | {"t90_err": 9, "Dur (ms)": 3e4, "Dur_err": 2000}
    assert first_row(table(cells), {"t90": "Dur"}) == same(BURST | {"t90": 30, "t90_err": 2})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["ascii.ecsv", "votable", "ascii.mrt", "parquet"])
def test_a_description_counts(tmp_path, form):
    described = {"fluence": "Fluence in the 15-150 keV band", "Ep": "Rest-frame peak energy"}
    Table(table(BURST | {"Ep": 600, "z": 1.0}), descriptions=described).write(
        tmp_path / "t", format=form
    )
    expected = {"emin": 15, "emax": 150, "epeak": 300, "redshift": 1}
    assert first_row(tmp_path / "t") == same(BURST | expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#Column\tT90\t(F4.1)\tx\nT90\tFluence\n[s]\tmJ/m2\n---\t---\n2\t3e-6\n", {"t90": 100}),
        ("#Column;fluence;(F4.1);In 8-40keV\rT90;Fluence\r40;3e-6\r", {"emin": 8, "emax": 40}),
        ("T90\tFluence\n[s]\t[erg/cm2]\n40\t3e-6\n", {}),
        ("T90,Fluence\n(s),(20-2000 keV)\n40,3e-6\n", {"emin": 20, "emax": 2000}),
        ("#  fluence     z     T90\n#                    (ms)\n   3e-6   -999   40000\n", {}),
    ],
)  # fmt: skip
def test_a_row_of_units(tmp_path, text, expected):
    (tmp_path / "t").write_text(text)
    assert first_row(tmp_path / "t") == same(BURST | expected)


@pytest.mark.parametrize(
    "lines",
    [
        "# Column Fluence (E8.2) In 8-40keV",
        '"#Column","Fluence","(E8.2)","Burst fluence, 8-40keV","[ucd=phot.fluence]"',
        "#Column\tFluence\tIn 8-40keV",
        "#Column\tFluence\tE8.2\tBurst fluence\t8-40keV",
        "#Column\tT90\t(F4.1)\t\n#Column\tFluence\t(E8.2)\tIn 8-40keV",
    ],
)
def test_a_damaged_column_line_keeps_its_band(tmp_path, lines):
    (tmp_path / "t").write_text(f"{lines}\nT90\tFluence\n40\t3e-6\n")
    assert first_row(tmp_path / "t") == same(BURST | {"emin": 8, "emax": 40})


@pytest.mark.parametrize(
    "lines", ["#Column\tS\t(E8.2)\tIn 8-40keV", "#Column\tFluence\t(E8.2)\tIn\n# 8-40keV"]
)
def test_a_band_that_fits_no_column_stops_the_run(tmp_path, lines):
    (tmp_path / "t").write_text(f"{lines}\nT90\tFluence\n40\t3e-6\n")
    with pytest.raises(InputError, match=r"--column 'fluence=Fluence \(8-40 keV\)'"):
        read_catalog(tmp_path / "t")
    mended = read_catalog(tmp_path / "t", {"fluence": "Fluence (8-40 keV)"})
    assert mended.measurements.column("emax") == [40]


@pytest.mark.parametrize(
    ("cells", "columns", "message"),
    [
        ({"Dur (s)": 4}, {"t90": "Dur (ms)"}, "two units"),
        ({"S (15-150 keV)": 1e-6}, {"fluence": "S (10-1000 keV)"}, "two values for its band"),
        ({"P (precursor)": 90}, {"epeak": "P"}, "'precursor'"),
        ({"S (rest frame)": 1e-6, "z": 1}, {"fluence": "S"}, "rest frame"),
        ({"log(1+z)": 0.3}, {"redshift": "log(1+z)"}, "not understood"),
        ({"uvot_v_limit (5 sigma)": 20}, {}, "not 3"),
        ({"Ep": 90}, {"epeak": "Epk"}, "no column 'Epk'"),
    ],
    ids=str,
)
def test_naming_a_column_switches_no_check_off(cells, columns, message):
    with pytest.raises(InputError, match=message):
        read_catalog(table(BURST | cells), columns)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"t90": 4e4}, {}),
        ({"fluence": 30}, {}),
        ({"fluence": np.log10(3e-6)}, {}),
        ({"Ep": 0.3}, {"epeak": 300}),
        ({"peak_flux": 4}, {"peak_flux": 4e-7}),
        ({"peak_photon_flux": 4e-7}, {"peak_flux": 4e-7}),
        ({"alpha": 0.9, "beta": 2.4}, {"alpha": -0.9, "beta": -2.4}),
        ({"Alpha": 1.2, "Beta": 0.9, "PhotonIndex": 1.6}, {"alpha": -1.6}),
        ({"duration": 99}, {}),
        ({"Ep_rest": 600}, {}),
        ({"E0": 600}, {}),
        ({"Ep (furlongs)": 600}, {}),
        ({"fluence": None, "fluence (15-150 keV)": 3e-6, "emin": 10}, {"emin": 15, "emax": 150}),
        (
            {"t90": None, "fluence": None, "z": 1, "Ep": 600, "Eiso": 1e52},
            {"t90": None, "fluence": None, "redshift": 1, "epeak": 300, "e_iso": 1e52},
        ),
    ],
    ids=str,
)
def test_following_the_first_remedy_of_each_cause_gives_the_right_answer(cells, expected):
    with pytest.raises(InputError) as refusal:
        read_catalog(table(BURST | cells))
    columns = {}
    for cause in str(refusal.value).split(". Also, "):
        field, _, text = shlex.split(re.search(r"--column ('.*?')", cause)[1])[0].partition("=")
        columns.setdefault(field, []).append(text)
    right = {name: value for name, value in (BURST | expected).items() if value}
    assert first_row(table(BURST | cells), columns) == same(right)


def test_a_refusal_gives_every_cause_and_the_fatal_one_first():
    with pytest.raises(InputError, match=r"^the table: it has no .* duration.*'fluence'.*'beta'"):
        read_catalog(table({"fluence": 55, "beta": 2.4}))


def test_a_rest_frame_value_without_its_redshift_is_not_scored(estimator):
    cells = table(BURST | {"Ep_rest": 600, "alpha": -1}) | {"z": [1, 1, 1, 1, 1, None]}
    assert estimator.predict_table(cells).status.tolist() == ["ok"] * 5 + ["missing_input"]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ({"GCNNAME": "990101A", "NAME": "GRB990101123"}, "GRB990101123"),
        ({"id": "17", "Instrument name": "BAT", "Swift name": "990101A"}, "990101A"),
        ({"": "GRB 990101"}, "GRB 990101"),
    ],
)
def test_names_come_from_a_column_that_holds_them(names, expected):
    assert read_catalog(table(names | BURST)).measurements.names[0] == expected


def test_unused_columns_are_listed_when_piped(tmp_path, capfd):
    (path := tmp_path / "t.csv").write_text("t90,fluence,Zmax,Epeak_x,note\n40,3e-6,4,90,a\n")
    assert run([str(path)]) == 0
    assert "not used: 'Zmax', 'Epeak_x'." in capfd.readouterr().err
    assert run([str(path), "--column", "ignore=Zmax", "--column", "ignore=Epeak_x"]) == 0
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ("relation", "header", "unit"),
    [("amati", "Eiso (1e52 erg)", 1e52), ("yonetoku", "log Liso [erg/s]", None)],
)
def test_a_published_sample_goes_straight_to_correlate(estimator, relation, header, unit):
    rng = np.random.default_rng(5)
    z, log_peak = rng.uniform(0.3, 5, 200), rng.normal(2.6, 0.4, 200)
    log_iso = 52.5 + 1.7 * (log_peak - 2.6) + rng.normal(0, 0.1, 200)
    sample = {"z": z, "Ep,i (keV)": 10**log_peak, header: 10**log_iso / unit if unit else log_iso}
    fit = grbz.correlate(estimator.predict_table(sample), relation)
    assert fit.quoted == 200
    assert fit.fit.m == pytest.approx(np.polyfit(log_peak, log_iso, 1)[0], abs=1e-3)
    np.testing.assert_allclose(fit.points.y, log_iso, atol=1e-6)


def test_correlate_needs_no_duration(tmp_path, capfd):
    rows = (f"{z},-1,{100 * z + 7 * (z % 3)},{z}e-6\n" for z in range(1, 12))
    (path := tmp_path / "t.csv").write_text("z,alpha,epeak,fluence\n" + "".join(rows))
    assert run(["correlate", "amati", str(path)]) == 0
    assert "11 bursts" in capfd.readouterr().out


def test_unnamed_bursts_draw_independently(estimator):
    cells = table(BURST | {"alpha": -1}) | {"epeak": [100, 150, 200, 300, 500, 900]}
    many = estimator.predict_table(cells)
    quantiles = [many[row].distribution.cdf(many.z_draw[row]) for row in range(6)]
    assert np.ptp(quantiles) > 0.2
    assert estimator.predict(**BURST, alpha=-1.0, epeak=900.0).z_draw == pytest.approx(
        many.z_draw[5]
    )


@pytest.mark.parametrize(
    ("cells", "time", "is_vega"),
    [
        ({"mag (AB)": 19, "time_h": 2}, 7200, False),
        ({"ABmag": 19, "log t (s)": 3}, 1000, False),
        ({"Magnitude": 19, "t/days": 1}, 86400, True),
    ],
)
def test_photometry_has_the_same_rule(cells, time, is_vega):
    points = read_catalog(table({"name": "a", "filter": "R"} | cells)).measurements.points()[0]
    assert (points.time[0], points.system[0] == "Vega") == (time, is_vega)
    with pytest.raises(InputError, match="rest frame"):
        read_catalog(table({"filter": "R", "mag": 19, "time (rest frame)": 1}))


@pytest.mark.parametrize(
    ("header", "cell", "status", "t90"),
    [
        ("T90", ">50", "ok", 50),
        ("T90", "≥ 2.5", "ok", 2.5),
        ("T90 (ms)", ">50000", "ok", 50),
        ("T90", "<0.5", "short", 0.5),
        ("T90", ">1", "missing_input", np.nan),
        ("T90 (ms)", ">50", "missing_input", np.nan),
        ("T90", "<50", "missing_input", np.nan),
    ],
)
def test_a_limit_on_t90_serves_if_it_settles_the_class(estimator, header, cell, status, t90):
    results = estimator.predict_table({header: [cell], "fluence": [3e-6]})
    assert results[0].status == status
    assert results.measurements.column("t90") == pytest.approx([t90], nan_ok=True)
    assert ("converted" in results[0].flags) == (status == "ok")
    if header == "T90":
        one = estimator.predict(t90=cell, fluence=3e-6)
        assert (one.status, one.flags) == (status, results[0].flags)
