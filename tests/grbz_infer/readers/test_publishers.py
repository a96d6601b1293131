import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.table import Table

from grbz_infer import InputError
from grbz_infer.bursts import conversion
from grbz_infer.bursts.checks import is_poor_fit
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
