"""Photometry as users give it. The likelihood's own properties are tested under inference/."""

import csv
import json
import pickle

import astropy.units as u
import numpy as np
import pytest
from astropy.table import QTable, Table

import grbz_infer as grbz
from grbz_infer.analysis.lookup import lookup
from grbz_infer.cli.main import run
from grbz_infer.inference.gridded import CENTRES
from grbz_infer.inference.peaks import find_peaks

GBM = {"t90": 24.7, "alpha": -0.68, "epeak": 310.0, "fluence": 1.1e-5}
BAT = {"t90": 40.0, "fluence": 2e-6, "emin": 15, "emax": 150}
TYPED = ["g>24.5", "r=22.1+-0.1", "i=20.3+-0.05", "z=20.0+-0.05", "J=19.7+-0.1 AB"]
TABLE = {
    "filter": ["g", "r", "i", "z", "J"],
    "mag": [None, 22.1, 20.3, 20.0, 19.7],
    "mag_err": [None, 0.1, 0.05, 0.05, 0.1],
    "mag_limit": [24.5, None, None, None, None],
    "system": [None] * 4 + ["AB"],
}


@pytest.fixture(scope="module")
def dropout(estimator):
    return estimator.predict(**GBM, photometry=TYPED)


def test_a_dropout_is_far_and_sharp(dropout):
    assert (dropout.model, dropout.evidence, dropout.flags) == (
        "prompt",
        ("gamma", "photometry"),
        (),
    )
    assert 4 < dropout.z_lo68 < dropout.z_hi68 < 5.4
    assert pickle.loads(pickle.dumps(dropout)).sf(4) == pytest.approx(dropout.p_z_gt_4)


@pytest.mark.parametrize(
    "text",
    [
        "filter,mag,mag_err,system\ng,>24.5,,\nr,22.1,0.1,\ni,20.3,0.05,\nz,20,0.05,\nJ,19.7,0.1,AB\n",
        "My night\n\nBand;Magnitude (AB)\nJ;19,7 ± 0,1\nsdssz;20 ± 0,05\n"
        "i';20,3 ± 0,05\nr';22,1 ± 0,1\ng;> 24,5\n",
        "filter l_mag mag e_mag magsys\ng > 24.5 -- AB\nr = 22.1 .1 AB\n"
        "i = 20.3 .05 ab\nZ = 20 .05 AB\nJ = 19.7 .1 AB\n",
    ],
)
def test_every_way_of_writing_it_gives_one_answer(estimator, dropout, tmp_path, text):
    (path := tmp_path / "night.txt").write_text(text, "utf-8")
    for source in (path, TABLE):
        assert estimator.predict(**GBM, photometry=source).z_est == pytest.approx(
            dropout.z_est, rel=1e-5
        )
    assert estimator.predict_table([GBM, path]).z_est == pytest.approx([dropout.z_est], rel=1e-5)


def test_times_in_any_unit_or_as_dates(estimator):
    hours = np.array([1.0, 1.0, 2.0, 3.0, 4.0])
    typed = [f"{point} @{hour}h" for point, hour in zip(TYPED, hours, strict=True)]
    expected = estimator.predict(photometry=typed).z_est
    assert expected != estimator.predict(photometry=TYPED).z_est
    for times in (
        {"time": hours * 3600},
        {"time (min)": hours * 60},
        {"t_days": hours / 24},
        {"mjd": 58_000.5 + hours / 24},
    ):
        got = estimator.predict(trigger_time=58_000.5, photometry=TABLE | times).z_est
        assert got == pytest.approx(expected, rel=1e-4)
    quantities = QTable(TABLE | {"time": hours * u.h})
    assert estimator.predict(photometry=quantities).z_est == pytest.approx(expected, rel=1e-4)


def test_points_go_to_their_bursts_and_others_follow(estimator, dropout):
    names = ["bn080916009"] * 5 + ["EP990101a"] * 5
    points = {name: column * 2 for name, column in TABLE.items()} | {"name": names}
    tables = [GBM | {"name": ["GRB 990101A", "GRB 080916C"]}, points, BAT | {"name": "080916C"}]
    many = estimator.predict_table(tables)
    assert many.name.tolist() == ["GRB 990101A", "GRB 080916C", "080916C", "EP990101a"]
    assert many.evidence.tolist() == ["gamma", "gamma,photometry", "bat,photometry", "photometry"]
    known = lookup("080916C")  # a past burst's position gives its reddening
    placed = estimator.predict(**GBM, photometry=TABLE, ra=known.ra, dec=known.dec)
    assert placed.z_est != dropout.z_est
    assert many.z_est[:2].tolist() == [estimator.predict(**GBM).z_est, placed.z_est]
    assert estimator.predict_table(tables, merge=True)["080916C"].z_est == placed.z_est


def test_uvots_fields_are_photometry_and_never_choose_the_stack(estimator):
    bright = GBM | {"fluence": 3e-4}
    empty = estimator.predict(**bright, uvot_v_limit=10)
    assert (empty.model, empty.evidence) == ("prompt", ("gamma",))
    assert empty.z_est == pytest.approx(estimator.predict(**bright).z_est, rel=0.02)
    fields = estimator.predict(**BAT, uvot_v=17.0, uvot_b_limit=21.0, uvot_u_limit=21.5, ebv=0.02)
    assert fields.z_est > 3.3


def test_limits_cut_the_product(estimator, dropout):
    low = round(dropout.z_est, 2)
    cut = estimator.predict(**GBM, photometry=TYPED, z_min=low)
    assert cut.evidence == ("gamma", "photometry", "limit")
    assert cut.cdf(dropout.z_hi68) == pytest.approx(1 - 0.16 / dropout.sf(low), abs=0.005)


def test_reddening_from_ebv_or_the_position(estimator):
    red = ["g=21.3+-0.05", "r=20.2+-0.05", "i=19.6+-0.05", "z=19.2+-0.05"]
    clear = estimator.predict(**GBM, photometry=red, ebv=0)
    for dusty in ({"ebv": 0.9}, {"ra": 288.26, "dec": 19.77}):  # behind the Galactic plane
        assert estimator.predict(**GBM, photometry=red, **dusty).sf(3) < clear.sf(3) / 2


def test_late_points_alone_give_no_estimate(estimator):
    late = ["r=22 @30d", "g>26 @30d"]
    assert estimator.predict(photometry=late).status == "missing_input"
    assert estimator.predict(**GBM, photometry=late).z_est == pytest.approx(
        estimator.predict(**GBM).z_est, rel=1e-3
    )


def test_a_burst_past_the_limit_on_points_does_not_stop_the_others(estimator):
    points = {"name": ["a1"] * 50_001 + ["b1"], "filter": "r", "mag": 20.0}
    points["time"] = 100.0 + np.arange(50_002)
    many = estimator.predict_table(points)
    assert many.status.tolist() == ["invalid_input", "ok"] and "50,000" in many.reason[0]


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (["qq=20"], "unknown filter 'qq'"),
        (["J=20"], "need a system"),
        (["Z=20"], "need a system"),
        (["r=1e-5"], "between 3 and 35"),
        (["r=22.1 @1.5.h"], "not a point"),
        (["r 20"], "not a point"),
        (["r=20 @3 weeks"], "cannot be in 'weeks'"),
        ({"filter": ["r"], "mag (mJy)": [20.0]}, "cannot be in 'mJy'"),
        ({"filter": ["r"], "flux": [20.0]}, "no unit of flux density"),
        ({"filter": ["r", "g"], "mag": [20, 22], "mag_err": [0.1, 0]}, "limit"),
        ({"filter": ["r"], "mag": [20], "mjd": [58_000.6]}, "trigger_time"),
        ({"name": ["a1", "b1"], "filter": "r", "mag": 20}, "give its name"),
    ],
)
def test_mistakes_get_a_message(estimator, points, message):
    with pytest.raises(grbz.InputError, match=message):
        estimator.predict(**GBM, photometry=points)


def test_a_filter_of_ones_own(estimator, dropout):
    own = estimator.predict(**GBM, photometry=[TYPED[0], "6200/1300=22.1+-0.1 AB", *TYPED[2:]])
    assert own.z_est == pytest.approx(dropout.z_est, abs=0.2)


def test_the_commands(capsys, tmp_path, example, dropout):
    fields = [f"--{name}={value}" for name, value in GBM.items()]
    points = [word for point in TYPED for word in ("--mag", point)]
    assert (
        run(["burst", *fields, *points, "--json", "--explain", "--plot", str(tmp_path / "a.png")])
        == 0
    )
    record = json.loads(capsys.readouterr().out)
    assert "A_V" in " ".join(record.pop("explanation")) and record == dropout.to_dict()
    assert (tmp_path / "a.png").stat().st_size

    assert run([str(example), str(example.with_name("photometry.csv")), "--keep-columns"]) == 0
    *_, demo = csv.DictReader(capsys.readouterr().out.splitlines())
    assert (demo["name"], demo["t90"]) == ("Demo", "") and float(demo["p_z_gt_4"]) > 0.9
    assert run([str(example.with_name("photometry.csv")), "-o", str(tmp_path / "z.ecsv")]) == 0
    assert len(Table.read(tmp_path / "z.ecsv").meta["aglowsha"]) == 64
    assert run(["models", "afterglow"]) == 0
    assert "UVOT only" in capsys.readouterr().out


def test_the_farthest_of_pygrbzs_sample(estimator, data_file):
    many = estimator.predict_table(data_file("peers/pygrbz_seds.csv"))
    assert many.ok.all()
    for name in ("080913", "050904"):
        assert many[name].z_est == pytest.approx(many[name].z_measured, rel=0.10)
    # It has no point between z and J, so its break may lie anywhere from z = 6.5 to 8.5.
    low, high = many["090423"].interval(0.9)
    assert 5.5 < low < many["090423"].z_measured < high < 9


@pytest.mark.parametrize("fields", [{"z_max": 5}, {"t90": 30, "z_min": 1}])
def test_an_empty_limit_does_not_change_the_prior_that_stands_in(estimator, fields):
    before, after = estimator.predict(**fields), estimator.predict(**fields, photometry=["r>8"])
    assert (after.model, after.z_est) == (before.model, pytest.approx(before.z_est, rel=2e-3))


def test_a_point_that_is_given_twice_counts_once(estimator):
    points = ["g=23+-0.3 @1h", "r=20.5+-0.3 @1h", "i=20+-0.3", "u>22"]
    once, twice = (estimator.predict(**GBM, photometry=points * n) for n in (1, 2))
    assert twice.z_est == once.z_est


def test_peaks_that_a_plot_shows_are_found():
    z = np.expm1(CENTRES)
    density = np.interp(z, [0, 1, 3.4, 4.6, 5.6], [0.1, 0.2, 0.08, 0.4, 0])
    starts = sorted(z[cells[0]] for cells in find_peaks(density * (1 + z) / (density @ (1 + z))))
    assert starts == pytest.approx([0, 3.4], abs=0.05)


def test_a_solution_outside_the_limits_is_said_to_be(capsys):
    for limit, is_said in (("--z-min", True), ("--z-max", False)):
        run(["burst", "--mag", "u=19+-0.05", "--mag", "g=18.8+-0.05", limit, "6", "--explain"])
        assert ("outside the limits on z" in capsys.readouterr().out) == is_said


def test_a_name_in_another_form_does_not_split_a_burst(estimator, dropout):
    names = ["D\u00e9mo", "De\u0301mo", "\uff24\u00e9mo", "D\u00e9mo.", "D\u00c9MO"]
    (one,) = estimator.predict_table([GBM | {"name": names[:1]}, TABLE | {"name": names}])
    assert one.z_est == pytest.approx(dropout.z_est)


def test_a_time_that_may_be_thousands_is_refused_among_mixed_decimal_marks(estimator, tmp_path):
    (path := tmp_path / "a.csv").write_text("filter;mag;mag_err;time\nr;20.15;0,1;3.600\n")
    with pytest.raises(grbz.InputError, match="number of thousands"):
        estimator.predict_table(path)


def test_a_lone_infrared_detection_gets_about_the_prior(estimator):
    one = estimator.predict(photometry=["J=19+-0.1 AB"])
    assert one.z_est == pytest.approx(grbz.Estimator("swift").prior.median(), rel=0.1)
