import numpy as np
import pytest

import grbz_infer as grbz
from grbz_infer.manifests import find_model, read_manifest
from grbz_infer.readers.catalog import read_catalog
from grbz_infer.results import NUMBERS

BAT = {
    "t90": 40.0,
    "fluence": 2e-6,
    "alpha": -1.5,
    "peak_photon_flux": 1.5,
    "emin": 15,
    "emax": 150,
}
HEADER = (
    "GRB\tBAT T90 [sec]\tBAT Fluence (15-150 keV) [10^-7 erg/cm^2]\t"
    "BAT Fluence 90% Error (15-150 keV) [10^-7 erg/cm^2]\t"
    "BAT Photon Index (15-150 keV) (PL = simple power-law, CPL = cutoff power-law)\t"
    "XRT Column Density (NH) [10^21 cm^-2]\tUVOT RA (J2000)\tUVOT Magnitude\t"
    "UVOT Other Filter Magnitudes\tRedshift\tComments\n"
)
ROWS = (
    "090101A\t40\t20\t3.29\t1.50, PL\t3\tn/a\tV=17.5\t"
    "B>19.1U>18|UWM2=19.5 (2.1 sigma)|White_fc= 18\t"
    '2.5 (VLT: absorption)|2.51 (Keck)\tseen at 60" and\n'
    "then lost\t\n"
    "090102\t>100\t20\tn/a\tn/a\t3\t01:02:03\tV>19\tUVW1>1..9|UVW2>29.5\t<3 (UVOT)\n"
    "090103B\t40\t20\tn/a\t1.0, CPL\t3\tn/a\tV>19\tn/a\t1.2 (GTC)|2.4 (VLT)\n"
)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "grb_table.txt").write_text(HEADER + ROWS)
    return tmp_path / "grb_table.txt"


def test_the_table_is_read_as_it_is_typed(table):
    bursts = read_catalog(table).measurements
    assert bursts.names.tolist() == ["090101A", "090102", "090103B"]
    rows = [{n: v[row] for n, v in bursts.values.items() if v[row] == v[row]} for row in range(3)]
    common = {"instrument": 3, "quoted_redshift": 1, "fluence": 2e-6, "emin": 15, "emax": 150}
    assert rows[0] == pytest.approx(
        common
        | {"t90": 40, "fluence_err": 2e-7, "alpha": -1.5, "redshift": 2.5}
        | {
            "uvot_v": 17.5,
            "uvot_white": 18,
            "uvot_b_limit": 19.1,
            "uvot_u_limit": 18,
            "uvot_uvm2_limit": 19.5,
        }
    )
    assert rows[1] == pytest.approx(
        common
        | {"t90": 100, "converted": 1, "t90_rough": 1, "uvot_detected": 1, "uvot_v_limit": 19}
    )
    assert rows[2]["alpha"] < -1.5 and "redshift" not in rows[2]


def test_only_a_burst_with_no_detection_is_dark(estimator, table):
    many = estimator.predict_table(table)
    assert many.model.tolist() == ["swift"] * 3
    assert ["dark" in one.flags for one in many] == [False, False, True]
    assert estimator.predict(**BAT).flags == ()


def test_each_burst_goes_to_its_own_model_unless_one_is_named(estimator):
    records = [
        BAT,
        {"t90": 30.0, "fluence": 1e-5},
        BAT | {"uvot_u": 18.0},
        {"t90": 1.0, "uvot_u": 18.0},
    ]
    table = {name: [r.get(name) for r in records] for name in {*BAT, "uvot_u"}}
    many = estimator.predict_table(table)
    assert many.model.tolist() == ["swift", "prompt", "swift", "swift"]
    for row, record in zip(many, records, strict=True):
        one = estimator.predict(**record)
        np.testing.assert_allclose(
            *([getattr(r, n) for n in NUMBERS] for r in (row, one)), rtol=1e-12
        )
    np.testing.assert_allclose(many.sf(4), many.p_z_gt_4, rtol=1e-4)
    assert estimator.predict(**BAT | {"emax": 350}).model == "swift"
    assert set(grbz.Estimator("prompt").predict_table(table).model) == {"prompt"}


@pytest.mark.parametrize(("field", "beyond"), [("uvot_uvw2", 5), ("uvot_uvm2", 5), ("uvot_u", 6)])
def test_a_detection_caps_the_redshift_whatever_else_is_known(estimator, field, beyond):
    rng, n = np.random.default_rng(0), 300
    table = {"t90": 10 ** rng.uniform(0.4, 4, n), "fluence": 10 ** rng.uniform(-9, -3, n)}
    table |= {"emin": 15, "emax": 150, field: rng.uniform(10, 21, n)}
    many = estimator.predict_table(table)
    assert 0 < many.sf(beyond).min() <= many.sf(beyond).max() < 0.02  # red leaks, and misprints


def test_a_dropout_is_farther_than_an_ultraviolet_detection(estimator):
    seen = BAT | {"uvot_white": 18.5, "uvot_v": 17.5, "uvot_b": 18.5}
    blue = {"uvot_u": 17.5, "uvot_uvw1": 17.5, "uvot_uvm2": 17.5, "uvot_uvw2": 17.8}
    dropout = estimator.predict(**seen, **{f"{name}_limit": 20.0 for name in blue})
    assert dropout.z_est > estimator.predict(**seen, **blue).z_hi90


def test_swift_is_calibrated_in_every_case():
    held_out = read_manifest(find_model("swift"))["validation"]
    for case in held_out["cases"].values():
        assert case["coverage68"] == pytest.approx(0.68, abs=0.05)
        assert case["coverage90"] == pytest.approx(0.90, abs=0.035)
    assert held_out["controls"]["shuffled redshifts"]["crps_skill"] < 0.01 < held_out["crps_skill"]


@pytest.mark.parametrize(
    ("name", "rows", "scored"), [("2018_all", 1332, 990), ("2020_default", 1603, 1190)]
)
def test_both_real_exports(estimator, data_file, name, rows, scored):
    many = estimator.predict_table(data_file(f"swift/grb_table_{name}_columns.txt"))
    assert (len(many), set(many.model)) == (rows, {"swift"})
    assert many.ok.sum() > scored
    row = many.name.tolist().index("180115A")
    read = [many.measurements.column(field)[row] for field in ("t90", "fluence", "uvot_v")]
    assert read == pytest.approx([40.9, 7.6e-7, 16.5], rel=1e-6, abs=0)


def test_slips_and_weak_evidence(estimator):
    assert "minus BAT's photon index" in estimator.predict(**BAT | {"alpha": 1.6}).reason
    dark = BAT | {"uvot_white_limit": 21.5, "uvot_u_limit": 20.5}
    assert estimator.predict(**dark, uvot_uvw2_limit=12).flags == ("dark",)
    assert estimator.predict(**BAT, uvot_detected=1).sf(7) < 0.003


def test_a_superseded_redshift_in_the_table_gives_way_to_the_lists(estimator, tmp_path):
    (path := tmp_path / "table.txt").write_text(HEADER + ROWS.replace("090101A", "070521"))
    assert estimator.predict_table(path).z_measured[0] == pytest.approx(2.0865, abs=0.01)
    assert estimator.predict("070521", redshift=2.5, **BAT).z_measured == 2.5
