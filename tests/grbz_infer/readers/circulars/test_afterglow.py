"""Photometry in circulars. Every text is our own, in the manner of the real ones."""

import random
from math import isnan

import numpy as np
import pytest
from astropy.time import Time

from grbz_infer.bursts.photometry import Photometry
from grbz_infer.readers.circulars.afterglow.reader import read_afterglow
from grbz_infer.readers.circulars.circular import Circular

SUBJECT = "GRB 310214A: optical observations"
OPENING = "A. Author reports:\n\nWe imaged the field, starting 2.0 hours after the burst.\n"
FIVE_TO_THREE_SIGMA = 0.5546  # the flux is 3/5 as large


def read_whole(subject, body):
    return read_afterglow(Circular(subject, body))


def read(text, subject=SUBJECT):
    return read_whole(subject, OPENING + text)


def written(found):
    """As `r=20.1 g>22`."""
    if found is None:
        return ""
    points = Photometry(found.points)
    rows = zip(points.passband, points.is_limit, points.mag, strict=True)
    return " ".join(f"{name}{'=>'[int(limit)]}{round(mag, 2):g}" for name, limit, mag in rows)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The afterglow has r' = 20.13 +/- 0.05 mag.", "r=20.13"),
        ("The afterglow has z = 19.3 mag.", "z=19.3"),
        ("The afterglow has Rc=18.2 and Ic ~ 17.6.", "R=18.2 I=17.6"),
        ("We measure r = (19.65 ± 0.01) mag.", "r=19.65"),
        ("We measure an R-band magnitude of 19.3.", "R=19.3"),
        ("We measure 19.3 mag in the i band.", "i=19.3"),
        ("We obtain:\n g 21.20 +- 0.10\n r 20.40 +- 0.05\n u > 22", "g=21.2 r=20.4 u>22"),
        ("We obtain these upper limits:\n g' 21.7\n r' 22.1", "g>21.7 r>22.1"),
        ("Nothing is seen down to R ~ 21.5 mag.", "R>21.5"),
        ("Nothing is seen, Rlim = 16.8.", "R>16.8"),
        ("The source seen by NOT is detected at R ~ 21.6.", "R=21.6"),
        ("Against nearby USNO-B1 stars, we find R = 19.2.", "R=19.2"),
        ("The afterglow reported by Li et al. (GCN 101) has r = 20.5.", "r=20.5"),
        ("The afterglow has R = 19.5, assuming R = 16.2 for a star.", "R=19.5"),
        ("We find r = 20.5 +/- 0.1. The limiting magnitude is r = 22.5.", "r=20.5"),
        ("Source 1:\nr = 20.1 mag,\ng > 21.6 mag,\nSource 2:\nr = 20.3 mag", "r=20.1 g>21.6"),
        ("In XRT source 2 we measure i = 22.0 +/- 0.2.", "i=22"),
        ("We measure g\ufffd = 21.9 \ufffd 0.1 mag.", "g=21.9"),
    ],
)
def test_sentences_and_lists(text, expected):
    assert written(read(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The star at the edge of the circle has R = 14.2.",
        "An R = 12.5 star lies close by.",
        "We used NOMAD1 1034-0036172 (R = 14.22, V = 15.03) as the comparison.",
        "Using the star at 14:23:28, for which we derive Rc = 15.10, we calibrated the images.",
        "We detect the host galaxy, and we measure r = 23.4 +/- 0.1.",
        "A nearby red object has i = 21.0.",
        "We see a galaxy in the circle. It has r = 21.3.",
        "The object is listed in the SDSS with r = 21.9.",
        "For this star, we derive B = 19.1.",
        "Reference images of the field reach r > 20.2.",
        "The DSS limit is R = 20.5.",
        "Li et al. (GCN 101) found r = 19.1.",
        "This is fainter than the value reported by Li, r = 19.1.",
        "The afterglow was at r = 19.1 (Li et al., GCN 101).",
        "Extrapolation gives R = 23.0 tonight.",
        "The colour is g-r = 10.5, and the extinction A_R = 5.1.",
        "The redshift is z = 6.3.",
        "The resolution of the spectrum is R ~ 20.",
        "The exposure in R = 20 min.",
        "We took an R-band exposure of 20 min.",
        "We find r = 18.0 +/- 0.1. We find r = 20.0 +/- 0.1.",
        "We covered 60% of the error box, down to r > 20.5.",
        "Our 40 tiles reach r > 20.5.",
        "We find r = 19.0 +/- 0.1. We conclude that it is unrelated to the burst.",
        "There are two candidates. One, at RA = 10.1, has r = 19.0. One is at RA = 10.3.",
        "Reference stars:\nID RA Dec R err\n1 10.123 20.456 17.28 0.02",
        "The magnitudes of the host galaxy are:\nT-T0(d) Filter Mag Err\n30.1 r 23.40 0.10",
    ],
)
def test_what_is_not_surely_the_afterglow_is_left_out(text):
    assert written(read("In our optical images: " * ("\n" not in text) + text)) == ""


@pytest.mark.parametrize(
    "subject",
    [
        "LIGO/Virgo S310214a: optical observations",
        "GRB 310214A: the host galaxy",
        "GRB 310214A: field calibration",
        "GRB 310214A: detection of the supernova",
    ],
)
def test_other_subjects_give_nothing(subject):
    assert written(read("We measure r = 20.1 +/- 0.1 mag.", subject)) == ""


@pytest.mark.parametrize(
    ("table", "expected", "hours"),
    [
        (
            "Date UT start t-T0 Filter Exp. OT Err. UL(3sigma)\n (mid, days) (s)\n"
            "2031-02-14 16:47:23 0.125 R 21*300 20.10 0.30 22.0\n"
            "2031-02-15 16:47:23 1.125 R 21*300 n/d n/d 22.4",
            "R=20.1 R>22.4",
            [3, 27],
        ),
        (
            "T0+[hour] MID-UT T-EXP[sec] g' Rc Ic\n------\n"
            "5.5 11:34:54 540.0 >20.1 18.48+/-0.11 18.13+/-0.13",
            "g>20.1 R=18.48 I=18.13",
            [5.5] * 3,
        ),
        (
            "| t-t0 (hours) | Filter | Exposure (s) | Limiting Magnitude (5-sigma, AB) |\n"
            "| --- | --- | --- | --- |\n| 19.75 | r' | 4x300 | 21.8 |",
            "r>22.35",
            [19.75],
        ),
        (
            "t_mid (min) exp(s) filt mag merr\n15.0 20.0 SDSS-R 16.40 0.10\n30.0 20.0 CR 17.0 0.1",
            "r=16.4 clear=17",
            [0.25, 0.5],
        ),
        (
            "These are our upper limits:\nFilter Tmid(h) Mag\nV 3.0 20.1\nB 4.0 20.7",
            "V>20.1 B>20.7",
            [3, 4],
        ),
        (
            "Magnitudes and upper limits:\nFilter Tmid(h) Mag Err\nV 3.0 18.4 0.1\nB 4.0 20.7",
            "V=18.4",
            [3],
        ),
        (
            "We began at 23:30 UT, 1 hour after the burst.\nUT Filter Mag Err\n"
            "23:30:00 R 18.00 0.02\n01:00:00 R 19.00 0.03",
            "R=18 R=19",
            [1, 2.5],
        ),
        ("T-T0(h) g' Rc Ic\n5.5 19.8+-0.3 18.5+-0.3", "", []),
    ],
)
def test_tables(table, expected, hours):
    found = read(f"Our optical photometry follows.\n{table}\nWe thank the staff.")
    assert written(found) == expected
    assert (list(Photometry(found.points).time / 3600) if found else []) == pytest.approx(hours)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("These are the limits.\nFilter Exp mag, 3 sigma UL\nV 800 20.4", "V>20.4"),
        ("Our limits are:\nFilter Exp 3-sigma magnitude upper limit\nB 800 21.3", "B>21.3"),
        ("Results:\nFilter Exp Mag UL\nV 800 20.4\nB 800 20.9 22.0", "B=20.9"),
        ("Results:\nFilter Exp uplim\nR 800 21.3", "R>21.3"),
        ("Results:\nFilter Exp ULimit\nR 800 21.3", "R>21.3"),
        (
            "The limits are:\n"
            + "".join(
                f"{band} ~ 21.0 in {'a very long stack of frames, ' * 4}\n" for band in "BVRI"
            ),
            "B>21 V>21 R>21 I>21",
        ),
        ("It is not detected in VT_B stacked images down to a limit of 23.4 mag.", "vt_b>23.4"),
    ],
)
def test_a_limit_without_a_sign_is_no_detection(text, expected):
    assert written(read(text)) == expected


def test_the_significance_of_a_flux_is_not_the_level_of_its_limit():
    table = "Filter Exp Mag\nV 90 >19.5 (1.7-sigma)\nB 90 >20.1 (2.0-sigma)"
    assert written(read(table)) == "V>19.5 B>20.1"
    assert written(read("We find R > 20.0 (1.4 sigma).")) == "R>20"
    assert written(read("We find R > 20.0 (2.5 sigma).")) == "R>19.8"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "We used the g, r\nand z bands.\nWe obtain:\ng 21.3 +/- 0.1\nr 20.9 +/- 0.1",
            "g=21.3 r=20.9",
        ),
        ("Exp R mag\n300 V 19.4 +/- 0.1\n300 R 19.0 +/- 0.1", "V=19.4 R=19"),
        (
            "T0+[hour] T-EXP[sec] g'\nRc Ic\n2.5 600 20.5+/-0.1 19.6+/-0.1\n19.1+/-0.1",
            "g=20.5 R=19.6 I=19.1",
        ),
        ("The magnitudes follow.\nT0+[min] MID-UT g' Rc Ic\n~15 03:10:00 ~17 ~17 ~16", ""),
    ],
)
def test_no_value_goes_under_another_filter(text, expected):
    assert written(read(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "We find B = 17.3, V = 16.9 and I = 16.1 for this star.",
        "For a bright SDSS star, after a transformation, we find: B = 17.3, V = 16.9.",
        "As a scale, we used the g=15.2 and r=14.9 of the list, and so V=15.0.",
        "Beside it is an extended or blended object of magnitude R = 18.7.",
        "From the decay of the first hour, we expected a brightness of i = 21.0.",
        "Considering the R = 18.4 of the first night, it fades.",
        "That is i = 18.9 after correcting for Galactic extinction.",
        "The scale rests on a calibrator of V mag ~12.1.",
        "Our V = 17.1 from Li et al. sets the scale.",
        "r-band: ~19.5 mag at 03:00 UT\nThe scale is that of the 2MASS star which has\nH=13.2 mag.",
        "Results:\nExp Host R(mag)\n600 22.4 +/- 0.1",
    ],
)
def test_other_values_beside_the_afterglow(text):
    assert written(read("The afterglow has r = 19.5 mag. " + text)) == "r=19.5"


def test_a_table_ends_where_the_host_begins():
    table = "t-t0(hours) R(mag)\n3.1 20.4 +/- 0.1\nLate 2.2m Host R(mag)\n900.5 22.9 +/- 0.1"
    assert written(read(table)) == "R=20.4"


def test_a_source_that_its_authors_reject():
    found = read("We find r = 21.0 mag. Thus, this source is not a good candidate.")
    assert (found.points, found.unread) == (
        (),
        (("r = 21.0 mag", "its authors reject the source"),),
    )


def test_a_source_that_a_survey_lacks_is_the_afterglow():
    text = "One source is new, compared to the DESI catalogue. The source has VT_R = 21.2 mag."
    assert written(read(text)) == "vt_r=21.2"


@pytest.mark.parametrize("heading", ["(t-T0)_mid(hr) |", "MidTime hr |"])
def test_headings_of_vt_times(heading):
    found = read(f"Results:\n{heading} band | mag(AB)\n3.5 | VT_R | 21.2 +/- 0.1")
    assert Photometry(found.points).time.tolist() == [3.5 * 3600]


def test_a_converted_value_lends_no_system():
    found = read("Against 2MASS, we measure J = 17.2 +/- 0.1 (18.1 AB).")
    assert Photometry(found.points).system.tolist() == ["Vega" if each else "AB" for each in [True]]


def test_none_corrected_is_uncorrected():
    found = read("We find r = 20.1. None of these are corrected for the reddening of E(B-V) = 0.2.")
    assert Photometry(found.points).ebv.tolist() == [0.172]  # from Schlegel's scale


def test_each_team_keeps_its_conventions():
    text = "We measure these magnitudes: u = 20.5 +/- 0.1, Z = 19.0 +/- 0.1, J = 18.5 +/- 0.1."
    assert (
        written(read(text, "GRB 310214A: RATIR observations")) == "u=20.5 ratir::z=19 ratir::J=18.5"
    )
    assert (
        written(read(text, "GRB 310214A: Mephisto observations"))
        == "mephisto::u=20.5 mephisto::z=19 J=18.5"
    )
    text = "It was at 22.1+/-0.2 mag in AB magnitude in VT_R, and VT_B=23.3+/-0.3 mag."
    assert written(read(text, "GRB 310214A: SVOM/VT observations")) == "vt_r=22.1 vt_b=23.3"


def test_uvot_table():
    found = read(
        "The detections and 3-sigma upper limits are:\n"
        "Filter T_start(s) T_stop(s) Exp(s) Mag\n"
        "white_FC 100 250 147 18.10 +/- 0.05\n"
        "  600 12,000 20 19.00 +/- 0.15\n"
        "v 300 500 196\n17.50+-0.10\n"
        "w1 700 900 19 >19.6\n"
        "They are not corrected for the reddening of E(B-V) = 0.04.",
        "GRB 310214A: Swift/UVOT Detection",
    )
    points = Photometry(found.points)
    assert written(found) == "uvot_white=18.1 uvot_white=19 uvot_v=17.5 uvot_uvw1>19.6"
    assert points.time.tolist() == [175, 6300, 400, 800]
    np.testing.assert_equal(points.mag_err, [0.05, 0.15, 0.1, np.nan])
    assert set(points.system) == {"Vega"}
    assert (points.ebv == 0.0344).all()


def first_alert(middle):
    return read_whole(
        "GRB 310214A: Swift detection of a burst",
        "UVOT took a finding chart exposure of 150 seconds with the White filter\n"
        f"starting 80 seconds after the BAT trigger. {middle} The extinction, at E(B-V) of 0.12.",
    )


def test_finding_chart():
    found = first_alert(
        "There is a candidate afterglow. The estimated magnitude is 17.25 with a 1-sigma error "
        "of about 0.14."
    )
    points = Photometry(found.points)
    assert written(found) == "uvot_white=17.25"
    assert (points.time[0], points.mag_err[0], points.ebv[0]) == (155, 0.14, 0.1032)


@pytest.mark.parametrize(
    ("image", "sources", "expected"),
    [
        ("100%", "100%", "uvot_white>19.6"),
        ("none", "100%", "uvot_white>18"),
        ("25%", "100%", "uvot_white>18"),
        ("25%", "60%", ""),
    ],
)
def test_finding_chart_limit_needs_coverage(image, sources, expected):
    found = first_alert(
        f"No credible candidate is there. The sub-image covers {image} of the XRT error circle. "
        "The typical 3-sigma upper limit has been about 19.6 mag. The list made on-board covers "
        f"{sources} of the XRT error circle. The list of sources is typically complete to 18 mag."
    )
    assert written(found) == expected


def test_a_late_finding_chart_has_a_circular_of_its_own():
    found = read_whole(
        "GRB 310214A: Swift/UVOT detection",
        "UVOT took a finding chart exposure of nominal 250.000 seconds with the U filter starting "
        "3000 seconds after the trigger. There is a candidate. The estimated magnitude is 18.95.",
    )
    assert (written(found), Photometry(found.points).time[0]) == ("uvot_u=18.95", 3125)


def test_undated_points_of_different_times_make_no_colour():
    table = "UT Filter Mag Err\n15:55:07 r 14.46 0.01\n15:55:07 z 13.61 0.01\n16:28:10 g 17.49 0.01"
    assert written(read(table)) == "r=14.46 z=13.61"


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("We find r = 20.1 mag.", [7200]),
        ("From 3 to 5 hours after the trigger we find r = 20.1 mag.", [14400]),
        ("At 1 h 10 min after the GRB we find r = 20.1 mag.", [4200]),
        ("Our magnitudes are t0+20s to t0+80s : R > 16.0", [50]),
        ("We find r = 19.0 mag at T0+1 h and r = 20.1 mag at T0+3 h.", [3600, 10800]),
        ("At T0+1 h we find r = 19.0 mag, and at T0+3 h r = 20.1 mag.", [3600, 10800]),
        ("We find r = 19.0 at 1 hr and i = 19.1 at 3 hr after the burst.", [3600, 10800]),
        ("In a 300 s image, 20 s after the notice, we find r = 20.1 mag.", [7200]),
    ],
)
def test_times_since_the_trigger(text, seconds):
    assert Photometry(read(text).points).time.tolist() == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("subject", "when", "iso"),
    [
        (SUBJECT, "2031-02-14 21:43:22 UT", "2031-02-14T21:43:22"),
        (SUBJECT, "Feb 15.25 UT", "2031-02-15T06:00:00"),
        (SUBJECT, "03:30 UT on 15 February 2031", "2031-02-15T03:30:00"),
        ("GRB 301231A: optical observations", "Jan 1.5 UT", "2031-01-01T12:00:00"),
    ],
)
def test_dates(subject, when, iso):
    found = read_whole(subject, f"We observed at {when}. We find r = 20.1 mag.")
    assert Photometry(found.points).mjd[0] == pytest.approx(Time(iso, scale="tai").mjd, abs=1e-6)
    assert isnan(Photometry(found.points).time[0])


def test_the_triggers_time_is_not_the_observations():
    text = "We observed the burst that triggered Swift at 2031-02-14 03:00:00 UT. We find r = 20.1."
    assert isnan(read_whole(SUBJECT, text).points[0].mjd)


def test_limits_are_brought_to_three_sigma():
    points = Photometry(
        read("We find r = 20.0 +/- 0.1 and a 5-sigma limit of g > 21.0 mag.").points
    )
    assert points.mag.tolist() == pytest.approx([20, 21 + FIVE_TO_THREE_SIGMA], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "is_vega"),
    [
        ("We find r = 20.1 and R = 19.9 mag.", [False, True]),
        ("We find R = 19.9 and J = 18.0. These magnitudes are in the AB system.", [False, False]),
        ("We find r = 20.1 (AB), and H = 16.3 (Vega).", [False, True]),
        ("Against 2MASS stars, we find J = 18.0 mag.", [True]),
    ],
)
def test_systems(text, is_vega):
    assert Photometry(read(text).points).system.tolist() == [
        "Vega" if each else "AB" for each in is_vega
    ]


@pytest.mark.parametrize(
    ("remark", "ebv"),
    [
        ("It is not corrected for the Galactic reddening of E(B-V) = 0.30.", 0.258),
        ("It is corrected for the Galactic reddening of E(B-V) = 0.30.", 0.0),
        ("After correcting for extinction, the spectrum is blue.", np.nan),
        ("The fit needs a host reddening of E(B-V) = 0.30.", np.nan),
    ],
)
def test_extinction(remark, ebv):
    np.testing.assert_equal(read(f"We find r = 20.1 mag. {remark}").points[0].ebv, ebv)


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("correction to GCN 4100", "The declination lacked its sign."),
        ("retraction of the redshift in GCN 4100", "We retract the redshift."),
        ("retraction of the XRT candidate", "The X-ray source is steady."),
    ],
)
def test_other_corrections_withdraw_no_magnitudes(subject, text):
    assert read(text, f"GRB 310214A: {subject}") is None


def test_any_jumble_gives_possible_points_or_nothing():
    pieces = (
        *("r", "z'", "Rc", "J", "white", "VT_B", "=", ">", "~", "+/-", "(", ")", "|", "-", ":"),
        *("19.3", "29.999", "5.0", "0.1", "0", "1.9", "60000.5", "9999999", "3x60", "n/d", "AB"),
        *("mag", "limit", "10 sigma", "2031-02-30", "Feb 31.5", "29:59", "UT", "h after the burst"),
        *("\nFilter T-T0(h) Mag Err UL\n", "\nMJD Exp g' Rc\n", "\n", "\n", "E(B-V) = 9.9", "&#0;"),
    )
    chance, read_some = random.Random(0), 0
    for _ in range(1500):
        text = " ".join(chance.choices(pieces, k=60))
        found = read(text, chance.choice((SUBJECT, "GRB 319999: UVOT", "")))
        if found:
            read_some += 1
            assert len(Photometry(found.points).mjd) == len(Photometry(found.points))
            assert not (Photometry(found.points).time < 0).any()
    assert read_some > 100
