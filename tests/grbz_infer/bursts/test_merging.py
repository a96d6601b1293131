import csv
import json
import pickle

import numpy as np
import pytest
from astropy.table import Table

import grbz_infer as grbz
from grbz_infer.analysis.explanation import explain
from grbz_infer.cli.main import run
from train.data.simulation import simulate

WIDE = {"name": "GRB 990101A", "t90": 30.0, "alpha": -0.9, "epeak": 200.0, "fluence": 1e-5}
BAT = {
    "name": "990101A",
    "t90": 45.0,
    "fluence": 3e-6,
    "peak_photon_flux": 4.0,
    "emin": 15,
    "emax": 150,
}


def without(fields, *names):
    return {name: value for name, value in fields.items() if name not in names}


def merged(estimator, *tables):
    """The one result, which must not depend on the order of the tables."""
    forward, backward = (estimator.predict_table(list(tables[::s]), merge=True) for s in (1, -1))
    assert (len(forward), forward.joined) == (1, len(tables) - 1)
    np.testing.assert_array_equal(forward.z_est, backward.z_est)
    return forward[0]


def test_the_wide_band_measurement_is_scored_with_its_gaps_filled(estimator):
    one = merged(estimator, without(WIDE, "t90"), BAT)
    in_two_bands = WIDE | {"t90": 45.0, "peak photon flux (15-150 keV)": 4.0}
    assert (one.model, one.evidence) == ("prompt", ("gamma", "bat"))
    assert one.z_est == estimator.predict_table(in_two_bands).z_est[0]


def test_a_flux_in_another_band_is_converted_from_that_band(estimator):
    from scipy.integrate import quad

    def photons(low, high):
        return quad(lambda e: e**-0.9 * np.exp(-1.1 * e / 200), low, high)[0]

    narrow = estimator.predict_table(WIDE | {"peak photon flux (15-150 keV)": 4.0})[0]
    wide = estimator.predict(**WIDE, peak_photon_flux=4 * photons(10, 1e3) / photons(15, 150))
    assert (narrow.flags, narrow.z_est) == (("converted",), pytest.approx(wide.z_est, rel=1e-3))


def test_without_merging_a_row_is_its_own(estimator):
    many = estimator.predict_table([WIDE, BAT])
    assert many.z_est.tolist() == [estimator.predict(**each).z_est for each in (WIDE, BAT)]


def test_a_redshift_and_limits_reach_the_burst_from_another_file(estimator):
    assert merged(estimator, WIDE, {"name": "990101A", "z": 1.5}).z_measured == 1.5
    one = merged(estimator, WIDE, {"name": "990101A", "z": ">2"}, BAT | {"z_max": 3.0})
    assert one.interval(1) == pytest.approx((2, 3))
    with pytest.raises(grbz.InputError, match="add --merge"):
        estimator.predict_table([WIDE, {"name": "990101A", "z": 1.5}])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"t90": 1.0}),
        ({"t90": 1.0}, {}),
        ({"z": 1.0}, {"z": 2.0}),
        ({"z_min": 3.0}, {"z_max": 2.0}),
        ({"z": 1.0}, {"z_min": 2.0}),
    ],
)
def test_disagreement_is_a_conflict(estimator, first, second):
    assert "conflict" not in merged(estimator, WIDE, BAT).flags
    assert "conflict" in merged(estimator, WIDE | first, BAT | second).flags


def test_a_broken_or_partial_measurement_gives_way(estimator):
    whole = without(WIDE, "alpha", "epeak")
    expected = estimator.predict(**whole).z_est
    assert merged(estimator, whole, WIDE | {"epeak_err": -1.0}).z_est == expected
    assert merged(estimator, whole, WIDE | {"fluence": 1e-7}).z_est == expected


def test_a_burst_is_known_and_found_by_any_of_its_names(estimator):
    place = {"trigger_time": "2008-09-16T00:12:45", "ra": 119.8, "dec": -56.6}
    tables = [WIDE | place | {"name": "mine"}, BAT | place | {"name": "bn080916009"}]
    many = pickle.loads(pickle.dumps(estimator.predict_table(tables, merge=True)))
    for name in ("mine", "GRB 080916C", "GRB080916009"):
        assert (many[name].name, many[name].z_reported) == ("mine", 4.35)
    with pytest.raises(KeyError, match="nearest: GRB 080916C"):
        many["GRB 080916A"]


def test_analyses_count_a_burst_once(estimator):
    table = simulate(80, seed=1)
    table["redshift"][40:] = np.nan
    once, twice = estimator.predict_table(table), estimator.predict_table([table, table])
    for analyse in (
        lambda r: grbz.correlate(r, "amati").to_dict(),
        lambda r: grbz.compare(r).to_dict(),
        grbz.validate,
    ):
        assert analyse(twice) == analyse(once) | {"joined": 80}


def test_the_command_merges_keeps_columns_and_finds_a_name(tmp_path, capsys):
    Table([WIDE, WIDE | {"name": "GRB 990202B"}]).write(first := tmp_path / "a.csv")
    Table([BAT | {"note": "seen"}]).write(second := tmp_path / "b.csv")

    def rows(*options):
        assert run([str(first), str(second), "--keep-columns", *options]) == 0
        return [
            (r["name"], r["note"]) for r in csv.DictReader(capsys.readouterr().out.splitlines())
        ]

    assert rows("--merge") == [("GRB 990101A", "seen"), ("GRB 990202B", "")]
    assert rows("--name", "grb990101a") == [("GRB 990101A", ""), ("990101A", "seen")]
    assert rows("--name", "990202B", "--merge") == [("GRB 990202B", "")]
    assert run([str(first), "--name", "990202A"]) == 2
    assert "nearest: GRB 990202B" in capsys.readouterr().err


def test_the_real_catalogues(estimator, gbm_file, data_file, capsys):
    swift = data_file("swift/grb_table_2020_default_columns.txt")
    many = estimator.predict_table([gbm_file, swift], merge=True)
    assert 470 < many.joined < 520
    assert (many["080916A"].z_measured, many["080916C"].z_reported) == pytest.approx(
        (0.689, 4.35), abs=1e-3
    )
    konus = map(str, data_file("konus").glob("*.csv"))
    assert run(["correlate", "amati", str(gbm_file), *konus, "--json"]) == 0
    assert 80 < json.loads(capsys.readouterr().out)["joined"] < 110


@pytest.mark.parametrize(
    ("shared", "one", "other"),
    [
        ({}, {"epeak": 50.0}, {"epeak": 900.0}),
        ({}, {"redshift": 1.0}, {"redshift": 2.0}),
        ({}, {"uvot_v": 17.0}, {"uvot_v": 19.0}),
        ({"uvot_u": 19.0, "uvot_v": 17.0}, {"ra": 84.0, "dec": 22.0}, {"ra": 190.0, "dec": 27.0}),
    ],
)
def test_equally_good_measurements_give_one_answer_in_either_order(estimator, shared, one, other):
    tables = [WIDE | shared | one, WIDE | shared | other]
    forward, backward = (estimator.predict_table(tables[::s], merge=True)[0] for s in (1, -1))
    assert forward.to_dict() == backward.to_dict()


def test_a_short_glimpse_of_a_long_burst_is_passed_over_and_flagged(estimator):
    one = merged(estimator, WIDE, WIDE | {"t90": 1.0, "fluence": 2e-7})
    assert (one.z_est, one.flags) == (estimator.predict(**WIDE).z_est, ("conflict",))


def test_the_explanation_lists_what_was_merged_even_without_an_estimate(estimator):
    results = estimator.predict_table([WIDE | {"t90": 1.0}, BAT], merge=True)
    text = "\n".join(explain(estimator, results, 0))
    assert results[0].status == "short"
    assert "Swift-BAT: t90 = 45 s" in text
    assert "disagree" in text
