import numpy as np
import pytest

from grbz_infer.bursts.names import named_day
from grbz_infer.readers.circulars import teams
from train.data import objections
from train.data.archive import Archive, Archived
from train.data.detections import detections, fullest, is_short, locate
from train.data.redshift_lists import Claim
from train.data.sightings import Sighting

KEY = "310102B"
NOON = named_day(KEY) + 0.5


def gbm(number=1, clock="12:00:00.50", t90=20):
    return Archived(
        number,
        f"GRB {KEY}: Fermi GBM Observation",
        f"At {clock} UT on 2 January 2031, GBM triggered on GRB {KEY}, at RA = 10.5, Dec = -4.0. "
        f"The GBM light curve has a duration (T90) of about {t90} s (50-300 keV). "
        "The event fluence (10-1000 keV) is (3.0 +/- 0.1)E-06 erg/cm^2.",
    )


def found(*circulars):
    return list(detections([KEY], circulars))


def test_circulars_are_filed_by_the_names_in_their_subjects():
    subjects = [
        "GRB 310102: afterglow",
        "EP310102a/GRB310102B: redshift",
        "GRB 310102.513",
        "GRB 310102C and EP310101a: limits",
        "EP310102a: radio",
    ]
    archive = Archive(Archived(number, subject, "") for number, subject in enumerate(subjects))
    assert [each.number for each in archive.about(["310102A"])] == [0]
    assert [each.number for each in archive.about([KEY, *archive.aliases(KEY)])] == [1, 4]
    assert archive.aliases("310102A") == archive.aliases("310102C") == []


def test_a_burst_is_located_by_gbms_time_and_bats_position():
    swift = Archived(
        0,
        f"GRB {KEY}: Swift detection of a burst",
        "On behalf of the Swift-BAT team: At 12:00:21 UT, BAT triggered. RA, Dec 12.902, +2.727",
    )
    assert locate(KEY, found(swift, gbm()))[1:] == pytest.approx(
        (NOON + 0.5 / 86_400, 12.902, 2.727), abs=1e-8
    )
    konus = Archived(0, f"Konus-Wind detection of GRB {KEY}", "T0=43203.0 s UT (12:00:03.0).")
    np.testing.assert_allclose(
        locate(KEY, found(konus))[1:], (NOON + 3 / 86_400, np.nan, np.nan), rtol=1e-13
    )


def test_a_row_comes_from_the_latest_circular_about_the_same_trigger():
    burst = Sighting("", NOON, 10, -4)
    circulars = found(gbm(1), gbm(2, t90=25), gbm(3, "18:00:00", t90=99))
    values = fullest(teams.GBM, burst, circulars)
    assert (values["t90"], values["fluence"]) == pytest.approx((25, 3e-6))
    assert not fullest(teams.BAT, burst, circulars)


@pytest.mark.parametrize(
    ("circulars", "short"),
    [
        ([gbm(t90=1.5)], True),
        ([gbm(t90=1.5), gbm(t90=30)], False),
        ([gbm(t90=30), Archived(2, f"GRB {KEY} (short with extended emission)", "")], True),
        ([], False),
    ],
)
def test_short_bursts_are_known_by_their_circulars(circulars, short):
    assert is_short(circulars, found(*circulars)) == short


def report(subject, body="We find z = 1.50."):
    return Archived(1, subject, body)


@pytest.mark.parametrize(
    ("circulars", "hedged"),
    [
        ([report("redshift")], False),
        ([report("tentative redshift")], True),
        ([report("tentative redshift"), report("energetics")], True),
        ([report("tentative redshift"), report("redshift confirmed")], False),
        ([report("tentative redshift", "We find z = 2.7.")], False),
        ([report("redshift lower limit")], True),
        ([report("host", "It has z = 1.5, and a chance coincidence of ~0.2.")], True),
        ([report("host", "It has z = 1.5, and a chance coincidence of 0.02.")], False),
        ([report("host", "It has z = 1.5, and a chance coincidence of 0.25%.")], False),
    ],
)
def test_a_redshift_is_hedged_only_if_every_report_of_it_is(circulars, hedged):
    assert objections.is_hedged(1.5, circulars) == hedged


def test_a_limit_does_not_state_a_redshift():
    assert objections.stating(1.5, [report("", "It lies at a redshift of 1.503.")])
    assert not objections.stating(1.5, [report("", "It lies at z < 1.5.")])


def test_a_second_solution_needs_a_redshift():
    assert objections.has_second_solution([report("", "A second minimum lies at z ~ 2.")])
    assert not objections.has_second_solution([report("", "A second minimum follows the flare.")])


@pytest.mark.parametrize(
    ("cell", "objects"),
    [
        ("2.05", False),
        ("2.5", True),
        ("<3.5", True),
        ("2.0?", True),
        ("${3.0}_{-1.2}^{+0.1}$", False),
        ("${3.0}_{-0.1}^{+1.2}$", True),
        ("1.5 +or- 0.6", False),
    ],
)
def test_shoals_against_a_redshift_of_2(tmp_path, cell, objects):
    (path := tmp_path / "shoals.txt").write_text("#GRB\n310102" + "\t" * 9 + f"{cell}\tN\n")
    assert objections.shoals_objects(2.0, objections.read_shoals(path)["310102A"]) == objects


def test_a_value_filed_under_a_neighbouring_burst():
    claim = Claim("BAT", "310102A", 4.1, "photometric")
    neighbour = claim._replace(source="Greiner", key="310106A")
    assert objections.is_misfiled(claim, [claim, neighbour])
    assert not objections.is_misfiled(claim, [claim, neighbour._replace(key="310206A")])
    assert not objections.is_misfiled(claim, [claim, neighbour, neighbour._replace(source="BAT")])
