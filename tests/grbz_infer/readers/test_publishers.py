import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.table import Table

from grbz_infer import InputError
from grbz_infer.analysis.track_record import track_records
from grbz_infer.bursts import conversion
from grbz_infer.bursts.checks import is_poor_fit
from grbz_infer.bursts.names import gcn_key
from grbz_infer.readers.catalog import read_catalog
from train.data.sightings import read_table

HEASARC = {
    "name": ["tail", "cutoff", "power law", "band only"],
    "t90": [30.0] * 4,
    "fluence": [1e-6] * 4,
    "flnc_best_fitting_model": ["flnc_sbpl", "flnc_comp", "flnc_plaw", "flnc_comp"],
    "flnc_band_alpha": [-0.9] * 4,
    "flnc_band_beta": [-2.4] * 4,
    "flnc_band_epeak": [200.0] * 4,
    "flnc_band_ergflnc": [2e-6] * 4,
    "flnc_comp_index": [-1.0, -1.0, -1.0, np.nan],
    "flnc_comp_epeak": [250.0, 250.0, 250.0, np.nan],
    "flnc_comp_ergflnc": [3e-6, 3e-6, 3e-6, np.nan],
}


def test_gbms_best_model_chooses_the_fit_and_its_fluence():
    bursts = read_catalog(HEASARC).measurements
    assert bursts.column("epeak").tolist() == [200, 250, 250, 200]
    assert bursts.column("fluence").tolist() == [2e-6, 3e-6, 3e-6, 2e-6]
    assert not is_poor_fit(bursts.values).any()
    np.testing.assert_array_equal(bursts.with_fit("comp").column("epeak"), [250, 250, 250, np.nan])
    assert (
        read_catalog(HEASARC, {"fluence": "fluence"}).measurements.column("fluence").max() == 1e-6
    )


@pytest.mark.parametrize(
    ("change", "epeak", "fluence"),
    [
        ({"flnc_band_beta_pos_err": 400.0}, [250, 250, 250, 200], [3e-6, 3e-6, 3e-6, 2e-6]),
        ({"flnc_band_beta": -1.8}, [250, 250, 250, 200], [3e-6, 3e-6, 3e-6, 1e-6]),
        ({"flnc_comp_epeak_pos_err": 300.0}, [200] * 4, [2e-6] * 4),
    ],
)
def test_the_other_fit_stands_in_for_a_poor_one(change, epeak, fluence):
    bursts = read_catalog(HEASARC | change).measurements
    assert (bursts.column("epeak").tolist(), bursts.column("fluence").tolist()) == (epeak, fluence)


@pytest.mark.parametrize(
    ("name", "rows", "scored"),
    [
        ("astropy_flnc_band.fits", 2012, 1727),
        ("browse_2018_pflx_band.txt", 2197, 1836),
        ("browse_default_columns.xls", 4041, 3367),
        ("browse_edited_shapes.txt", 3648, 3048),
        ("browse_flnc_comp.xlsx", 3569, 2981),
        ("browse_short_all_columns.txt", 367, 0),
    ],
)
def test_real_exports_hold_the_catalogues_durations(
    estimator, data_file, gbm_file, name, rows, scored
):
    many = estimator.predict_table(data_file(f"formats/{name}"))
    assert (len(many), np.isin(many.status, ["ok", "merger"]).sum()) == (rows, scored)
    catalogue = read_catalog(gbm_file).measurements
    _, ours, theirs = np.intersect1d(many.name, catalogue.names, return_indices=True)
    same = np.isclose(
        many.measurements.column("t90")[ours], catalogue.column("t90")[theirs], atol=1e-3
    )
    assert same.mean() > 0.9  # some are of an older release


def test_an_export_without_a_duration_says_so(data_file):
    with pytest.raises(InputError, match=r"no column for a duration .* or a brightness"):
        read_catalog(data_file("formats/browse_three_columns.fits"))


def test_konus_tables_are_joined_in_any_order(estimator, data_file):
    paths = sorted(data_file("konus").glob("*.csv"), reverse=True)
    many = estimator.predict_table(paths)
    assert len(many) == 317
    row = many.name.tolist().index("970228")
    read = [
        many.measurements.column(f)[row] for f in ("t90", "fluence", "epeak", "peak_epeak", "emax")
    ]
    assert read == pytest.approx([53.442, 8.07e-6, 165, 309, 1e4], rel=1e-6, abs=0)
    assert many[row].z_measured == 0.695
    assert "converted" in many[row].flags
    with pytest.raises(InputError, match="give them together"):
        read_catalog(data_file("konus/J_ApJ_908_83_table1.csv"))


def test_the_conversion_factors_are_konus_winds_medians(data_file):
    from grbz_infer.readers.publishers.konus import numbers

    table = read_table(data_file("konus/J_ApJ_850_161_grbs.csv"), "t90", "t100")
    long = np.array(table["Type"].texts()) == "II"
    for top, bottom, factor in (
        ("T90", "T100", conversion.T90_OVER_TOTAL_DURATION),
        ("Fp64", "Fp1024", conversion.PEAK_64MS_OVER_1024MS),
    ):
        ratio = (numbers(table, top) / numbers(table, bottom))[long]
        assert np.nanmedian(ratio) == pytest.approx(factor, abs=0.005)


def test_choosing_a_gbm_parameter_chooses_its_whole_fit():
    bursts = read_catalog(HEASARC, {"epeak": "flnc_band_epeak"}).measurements
    assert (set(bursts.column("beta")), bursts.column("fluence")[1]) == ({-2.4}, 2e-6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["fits", "tsv", "decimal commas"])
def test_konus_in_one_file_or_saved_another_way(estimator, data_file, tmp_path, form):
    paths = sorted(data_file("konus").glob("*.csv"))
    frames = [pd.read_csv(path, dtype={"GRB": str}) for path in paths]
    saved = [tmp_path / "all"]
    if form == "fits":
        hdus = [fits.table_to_hdu(Table.read(path, converters={"GRB": str})) for path in paths]
        hdus[0].data["S"] *= 1e-6
        hdus[0].data["e_S"] *= 1e-6
        hdus[0].columns["S"].unit = "erg/cm2"
        fits.HDUList([fits.PrimaryHDU(), *hdus]).writeto(saved[0])
    elif form == "tsv":
        parts = ("\n#Table\tname:\n" + frame.to_csv(sep="\t", index=False) for frame in frames)
        saved[0].write_text("#RESOURCE=yCat\n" + "".join(parts))
    else:
        saved = [tmp_path / path.name for path in paths]
        for frame, path in zip(frames, saved, strict=True):
            frame.to_csv(path, sep=";", decimal=",", index=False)
    np.testing.assert_allclose(
        *(estimator.predict_table(p).z_est for p in (saved, paths)), rtol=1e-5
    )


def row_of(rows, index, *fields):
    return pytest.approx(
        [rows.column(field)[index] for field in fields], rel=1e-3, abs=0, nan_ok=True
    )


def bat_table(folder, name, note, exposure, values):
    lines = [
        f"## {note}",
        "## GRBname | Trig_ID | 15_150kev | 15_150kev_low | 15_150kev_hi | Exposure_time",
    ]
    lines += [
        f"GRB99010{n}A | {n} | {v} | {0.9 * v} | {1.1 * v} | {exposure}" for n, v in values.items()
    ]
    (folder / name).write_text("\n".join(lines) + "\n")
    return folder / name


def test_bats_tables_are_told_apart_and_joined_by_name(tmp_path):
    (general := tmp_path / "general").write_text(
        "## GRBname: the name of the burst\n## GRBname | Trig_ID | T90 | T90_err\n"
        "GRB990101A | 1 | 30 | 2\nGRB990102A | 2 | 50 | N/A\n"
    )
    fluence = bat_table(tmp_path, "a", "In erg/cm^2.", 40, {2: 1.0, 1: 2e-6, 3: 5e-6})
    peak = bat_table(tmp_path, "b", "Photon flux in ph/cm^2/s", 1, {1: 3.0})
    mean = bat_table(tmp_path, "c", "Energy flux in erg/cm^2/s", 40, {1: 5e-8})
    catalog = read_catalog([mean, fluence, general, peak])
    fields = ("t90", "fluence", "fluence_err", "peak_photon_flux", "peak_flux", "emax")
    assert row_of(catalog.measurements, 0, *fields) == [30, 2e-6, 2e-7 / 1.645, 3, np.nan, 150]
    assert row_of(catalog.measurements, 1, "t90", "fluence") == [50, np.nan]
    assert "adds nothing" in catalog.notes[0] and "1 bursts" in catalog.notes[1]
    for alone, needs in ((general, "energy_fluence"), (fluence, "summary_general")):
        with pytest.raises(InputError, match=needs):
            read_catalog(alone)
    with pytest.raises(InputError, match="fluences or fluxes"):
        read_catalog([general, bat_table(tmp_path, "d", "", 40, {1: 5e-8})])


def test_bats_and_grbwebs_fluences_are_the_swift_tables(data_file):
    def fluences(*names):
        rows = read_catalog([data_file(name) for name in names]).measurements
        rows = rows.take((rows.column("emax") == 150) & (rows.column("fluence") > 0))
        return dict(zip(map(gcn_key, rows.names.tolist()), rows.column("fluence"), strict=True))

    swift = fluences("swift/grb_table_2024_all_columns.txt")
    for other in (
        fluences("swift/summary_general.txt", "formats/bat_pow_energy_fluence.txt"),
        fluences("redshifts/grbweb_Summary_table.txt"),
    ):
        ratios = np.array([value / swift[name] for name, value in other.items() if name in swift])
        assert len(ratios) > 0.9 * len(other) > 900
        assert np.mean(abs(np.log(ratios)) < 0.3) > 0.9


def test_grbweb_says_which_bands_it_had_to_assume():
    columns = {"GRB_name": ["GRB300101A", "GRB300102A"], "GRB_name_Fermi": ["GRB300101500", "None"]}
    catalog = read_catalog(columns | {"T90": 9.0, "fluence": 1e-6, "mjd (T0)": [62502.5, 62503.5]})
    assert catalog.measurements.column("emin").tolist() == [10, 15]
    assert catalog.measurements.column("converted").tolist() == [0, 1]
    assert "no band" in catalog.notes[0]


def test_a_redshift_that_only_grbweb_has_is_tentative(estimator):
    table = {"GRB_name": ["GRB300101A", "GRB130427A", "GRB080916C"], "T90": 30.0, "fluence": 1e-5}
    table |= {"GRB_name_Fermi": ["GRB300101500", "GRB130427324", "GRB080916009"]}
    table |= {"redshift": [1.4, 0.9, 4.35]}
    for merge in (False, True):
        results = estimator.predict_table(table, merge=merge)
        assert results.z_measured == pytest.approx([np.nan, 0.34, np.nan], abs=0.01, nan_ok=True)
        assert results.z_reported_kind.tolist() == ["tentative", "", "photometric"]
        assert results.z_reported[0] == pytest.approx(1.4)
    named = estimator.predict_table(table, columns={"redshift": "redshift"})
    assert named.z_measured[0] == pytest.approx(1.4)


def test_an_alias_keeps_its_meaning_unless_a_publisher_shows_another(estimator):
    plain = {"duration": [20.0], "flux_1024": [2.0]}
    assert row_of(read_catalog(plain).measurements, 0, "t90", "emin") == [20, np.nan]
    channels = {f"fluence_{n}": [n * 1e-7] for n in (1, 2, 3, 4)}
    with pytest.warns(UserWarning, match="no redshift has tested"):
        batse = estimator.predict_table(plain | channels | {"trigger_num": [1]})
    assert row_of(batse.measurements, 0, "fluence", "emin", "emax") == [5e-7, 50, 300]
    assert (batse[0].evidence, track_records(batse)[0].figures) == (("batse",), None)
    swiftgrb = {"duration": [9.0], "bat_t90": [44.0], "bat_fluence": [1e-6], "bat_plsl": [1.5]}
    assert row_of(read_catalog(swiftgrb).measurements, 0, "t90", "alpha", "emin") == [44, -1.5, 15]


def test_swiftgrbs_values_without_an_error_are_left_out_as_limits():
    table = {"bat_t90": [44.0] * 3, "bat_plsl": [1.5] * 3, "bat_fluence": [1e-6, 2e-6, 3e-6]}
    assert "may hold upper limits" in read_catalog(table).notes[0]
    table |= {"bat_fluence_err": [1e-7, None, 0]}
    catalog = read_catalog(table)
    np.testing.assert_equal(catalog.measurements.column("fluence"), [1e-6, np.nan, np.nan])
    assert "2 values" in catalog.notes[0] and "ignore=bat_fluence_err" in catalog.notes[0]
    kept = read_catalog(table, {"ignore": "bat_fluence_err"}).measurements
    assert kept.column("fluence").tolist() == table["bat_fluence"]


def test_the_swift_reader_hides_no_column_and_no_row():
    rows = read_catalog(
        {
            "GRB": ["990101A", "EP990102a", "Swift J1234"],
            "BAT T90": ["30", "", "n/a"],
            "BAT Fluence": [1e-6, 2e-6, None],
            "Epeak": [80, 90, 70],
            "Redshift": ["3.0 (A: photometric)|3.4 (B: absorption)", "2.0 (A: photo-z)", "<4 (C)"],
        }
    ).measurements
    assert row_of(rows, 0, "epeak", "redshift", "emax") == [80, 3.4, 150]
    assert (rows.column("z_reported")[1], rows.column("z_max")[2]) == (2, 4)


class TableList(list):
    """As astroquery's: a list of tables that also has their keys."""

    def keys(self):
        return [f"table{number}" for number in range(len(self))]


def test_a_table_list_of_konus_with_tables_that_are_not_needed():
    bursts = {"GRB": ["990101"], "T100": [50.0], "T90": [40.0], "S": [8.0], "Fp1024": [2.0]}
    bursts |= {"Fp64": [3.0], "Zmax": [1.3], "Eiso": [12.0], "uvot_v": [18.0]}
    others = [Table({"Ref": [1], "Aut": ["x"]}), Table({"GRB": ["990101"], "z": [1.0]})]
    catalog = read_catalog(TableList([*others, Table(bursts)]))
    fields = ("fluence", "z_max", "uvot_v", "emax")
    assert row_of(catalog.measurements, 0, *fields) == [8e-6, np.nan, 18, 1e4]
    assert len(catalog.notes) == 1 and "table 2 (1 rows) was not read" in catalog.notes[0]
    rows = read_catalog(bursts, {"peak_flux": "Fp64"}).measurements
    assert row_of(rows, 0, "peak_flux", "peak_window", "emax") == [3e-6, 0.064, 1e4]
