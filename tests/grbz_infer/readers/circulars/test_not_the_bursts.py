"""Figures in a burst's circular that are not the burst's."""

import pytest

from grbz_infer.readers.circulars.reader import read_circular

SEEN = "We observed 1 hr after the trigger. We find a new source with z = 19.0 +/- 0.1 (AB). "


def read(subject, body):
    return read_circular(f"GRB 310104A: {subject}", body)


@pytest.mark.parametrize(
    ("sentence", "filters"),
    [
        ("The source is not present in Pan-STARRS (r > 23.2).", ["z"]),
        ("Nothing is seen there in the Legacy Survey, down to g > 24.5.", ["z"]),
        ("Nothing shows at that position in the Legacy Survey, to a limit of r > 24.2.", ["z"]),
        ("We see no source that is not in the SDSS, down to r > 22.0.", ["z", "r"]),
    ],
)
def test_a_surveys_depth_is_no_limit_on_the_afterglow(sentence, filters):
    assert [p.passband for p in read("optical counterpart", SEEN + sentence).points] == filters


def test_a_saturated_point_is_no_limit():
    table = "Filter T_start(s) T_stop(s) Exp(s) Mag\nv 100 500 400 <11.2 Saturated\n"
    table += "b 600 620 20 13.10+/-0.05\nu 640 660 20 12.80+/-0.05\n"
    points = read("Swift/UVOT detection", f"The magnitudes are:\n{table}").points
    assert [point.passband for point in points] == ["uvot_b", "uvot_u"]


@pytest.mark.parametrize(
    ("ending", "redshift"),
    [
        ("", 0.21),
        ("The source is an AGN and is unrelated to the GRB.", None),
        ("The transient is a type Ia supernova.", None),
        ("We conclude that ZTF31aaaaaaa is not related to the GRB.", None),
    ],
)
def test_another_objects_redshift(ending, redshift):
    body = "Our spectrum shows emission lines at a common redshift of z = 0.21. "
    assert read("optical spectroscopy", body + ending).values.get("redshift") == redshift


@pytest.mark.parametrize(
    ("sequel", "t90"), [("", 7.9), ("This pulse is followed by weaker emission.", None)]
)
def test_the_total_duration_of_a_first_pulse(sequel, t90):
    body = "The burst light curve shows a bright pulse, and has a total duration of ~10 s. "
    assert read("Konus-Wind detection", body + sequel).values.get("t90") == pytest.approx(t90)


def test_bats_part_of_a_joint_analysis_is_read():
    body = (
        "The mask-weighted light curve shows one spike. T90 (15-350 keV) is 0.7 +- 0.2 sec. "
        "The XRT spectrum has a photon index of 2.1 +- 0.2."
    )
    values = read("Swift-BAT/-XRT/-UVOT refined analysis", body).values
    assert (values["t90"], values.get("alpha")) == (0.7, None)


@pytest.mark.parametrize(
    ("date", "aliases"), [("050416", ("GRB 050416A",)), ("080319", ()), ("310104", ())]
)
def test_a_bare_date_is_burst_a_only_where_the_archive_shows_it(date, aliases):
    assert read_circular(f"GRB {date}: optical counterpart", SEEN).aliases == aliases
