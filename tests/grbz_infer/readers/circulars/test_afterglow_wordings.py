"""Today's ways of writing photometry, and the reasons for what is left out. The texts are ours."""

from math import isnan

import pytest
from astropy.time import Time

from grbz_infer.readers.circulars.afterglow.reader import read_afterglow
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.reader import read_circular

OPENING = (
    "A. Author reports:\n\nWe imaged the field, 3.0 hours after the burst, for its afterglow.\n"
)
DAY = Time("2031-02-14", scale="tai").mjd


def read(text, subject="optical observations", opening=OPENING, sent=None):
    return read_afterglow(Circular(f"GRB 310214A: {subject}", opening + text, 4321, sent))


def written(found):
    points = found.points if found else ()
    return " ".join(f"{p.passband}{'=>'[p.is_limit]}{round(p.mag, 2):g}" for p in points)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We find g, r, i = 21.0, 20.5, 20.1.", "g=21 r=20.5 i=20.1"),
        ("Nothing is seen down to 21.0 and 21.2 in the R and i filters.", "R>21 i>21.2"),
        (r"We find $r^\prime = 20.1 \pm 0.1$ and **z** $\gtrsim 21$.", "r=20.1 z>21"),
        ("| T-T0 (s) | Filter | Mag |\n|--|--|--|\n| 90 | *g* | >23.6 |", "g>23.6"),
        ("The limits are: u 20.75 (90 s), g 21.20 (90 s).", "u>20.75 g>21.2"),
        (
            "We used VT_B and VT_R. Nothing is there down to 23.5 mag in both.",
            "vt_b>23.5 vt_r>23.5",
        ),
        (
            "We see nothing in i band (a limit of 20.9) or Y band (a limit of 19.8).",
            "i>20.9 Y>19.8",
        ),
        ("We used the J band. Nothing is seen, to a limiting magnitude of <18.7.", "J>18.7"),
        ("We used the filter i. It has a magnitude of 19.2.", "i=19.2"),
        ("It is fainter than R = 21.0.", "R>21"),
        ("Our stack reaches R = 21.0.", "R>21"),
        ("We find no source brighter than R = 21.0.", "R>21"),
        ("We do not detect it at R = 21.0 (3 sigma).", "R>21"),
        ("We have a non-detection to R = 21.0.", "R>21"),
        ("Though not in g, it is detected in our stack at r = 21.0.", "r=21"),
        ("Although it is near our limit, it has faded to r = 21.0.", "r=21"),
        ("Its magnitude, not corrected for dust, is r = 21.0.", "r=21"),
        ("It has r = 21.0.\nz = 20.5\nThese are above our limit of 5 sigma", "r=21 z=20.5"),
        ("It faded from R = 18.6 +/- 0.1 to R = 19.6 +/- 0.1.", "R=18.6"),
        ("Around the bright star nothing is new, down to r > 21.0.", "r>21"),
        ("The frames go down to r = 21.0.", "r>21"),
        ("Near our limit, it is visible in the stack with r = 21.0.", "r=21"),
        ("We find r = 20.0\nThese data reach 5 sigma limits.\nAnd g > 21.0", "r=20 g>21.55"),
        ("We find\nr = 20.0\nThese differ from the star\ng = 21.0", "r=20"),
        ("We find\ng > 21.0\nOur source is a 5 sigma one", "g>21"),
        ("We used the g and r bands. It has a magnitude of 19.2.", ""),
        ("Filter Mag\nr 20.1 +/- 0.1\nat last we find that it has g = 21.0", "r=20.1 g=21"),
        ("Some distant band members report mag values\nr = 20.1\n21.3", "r=20.1"),
        (
            "Filter Mag\nr 20.1 +/- 0.1\nand then, of the R frames, we kept some 12.5 in all",
            "r=20.1",
        ),
        ("The limits are: R = 21.0 in one image. I = 20.0 in another.", "R>21 I>20"),
        (
            "It had r = 20.4. It is not detected in our stack down to r ~ 22.2 at T0+9 h.",
            "r=20.4 r>22.2",
        ),
        ("We find R =3D 18.6 +/- 0.1.", "R=18.6"),
        ("It has r = 18.6 +/- 0.1. The image has a depth of r = 22.0 at T0+4 h.", "r=18.6"),
    ],
)
def test_wordings(text, expected):
    assert written(read(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Although a star is close, we obtain {}.",
        "A comparison star gives the following AB magnitudes: {}.",
        "Next to a star, the afterglow has {}.",
        "Next to a star, the magnitude of the afterglow, in our stack: {}.",
        "By a bright star lies a new source with {}.",
        "Compared to nearby stars, it has {}.",
        "The magnitude measured by us is {}.",
        "The source that Li et al. (GCN 101) reported in their note, in short, is ours: we get {}.",
        "Li et al. is the source reported by all, at {}.",
        "In XRT source 2 it has {}.",
        "On the scale of the field star magnitudes, it has {}.",
        "Using nearby point sources, we measure {}.",
        "Its magnitudes in SDSS filters are {}.",
        "On the scale of the Galaxy Survey, we measure {}.",
        "The afterglow/host complex has {}.",
        "Its host-galaxy subtracted magnitude is {}.",
        "We have identified a fading source with {}.",
        "After removing the light from the nearby galaxy, it has {}.",
        "It lies near a galaxy. The source has {}.",
        "It has {}, consistent with Li et al. (GCN 101).",
        "It has {} assuming star B is right.",
    ],
)
def test_what_is_the_afterglows(text):
    assert written(read(text.format("r = 20.1 +/- 0.1"))) == "r=20.1"


GALAXY = "it is of a galaxy, or another source or field"
QUOTED = "it is quoted from another report"
SUPPOSED = "it is assumed or predicted, and not measured"
UNCLEAR = "it could be a detection or a limit"
UNCOVERED = "the images may not have covered the afterglow"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("We see a nearby extended source. The magnitudes we find are r = 22.3 +/- 0.1.", GALAXY),
        ("There is a catalogued DES DR2 source of r = 22.3.", GALAXY),
        ("What we see is extended, with r = 22.3.", GALAXY),
        ("Source 2 has r = 22.3.", GALAXY),
        ("Source #2 has r = 22.3.", GALAXY),
        ("The second one has r = 22.3.", GALAXY),
        ("It lies on a faint (r = 22.3 mag) galaxy.", GALAXY),
        ("We get r = 22.3 for the likely host.", GALAXY),
        ("One source, outside the circle, has r = 22.3.", "it lies outside the error region"),
        ("This agrees with the detection of a counterpart by NOT at r ~ 24.4.", QUOTED),
        ("Li et al. GCN Circ. 101 found the afterglow at r = 22.3.", QUOTED),
        ("They give r = 22.3.", QUOTED),
        ("The measurement by Li is r = 22.3.", QUOTED),
        ("It has faded, compared to r = 22.3.", QUOTED),
        ("Their image has r = 22.3.", QUOTED),
        ("The previous night it had r = 22.3.", QUOTED),
        ("We note a smudge of r = 22.3.", QUOTED),
        ("It was r = 22.3, Li et al. say.", QUOTED),
        ("It was at r = 22.3 as reported by Li.", QUOTED),
        ("The saturation level is r = 12.3.", SUPPOSED),
        ("It has a zero point of r = 22.3.", SUPPOSED),
        ("We find one object brighter than r = 17.4.", UNCLEAR),
        ("Our magnitudes and limits are r = 22.3.", UNCLEAR),
        ("Our limits and detections are r = 22.3.", UNCLEAR),
        ("It has a magnitude of 22.3.", "its filter is not stated, or not known"),
        ("We find r = 18.0. We find r = 20.0.", "another value has the same filter and time"),
        ("Our field does not cover the XRT circle. We find no source, r > 22.3.", UNCOVERED),
    ],
)
def test_what_is_left_out_has_its_reason(text, reason):
    found = read(text)
    assert (found.points, {each.reason for each in found.unread}) == ((), {reason})


@pytest.mark.parametrize(
    "text",
    [
        "Stars with r = 17.3 set the scale.",
        "The USNO object has R = 17.3.",
        "We took the one for which we derive R = 17.3.",
        "Something 5 arcsec to the north has R = 17.3.",
        "We find R = 17.3 for the comparison.",
        "An archival frame gives r = 22.3.",
        "The limit of the survey is r = 22.3.",
        "It is in the PS1 catalog with r = 22.3.",
        "It is listed in the SDSS as r = 22.3.",
        "It matches an SDSS entry of r = 22.3.",
        "Its tabulated magnitude is r = 22.3.",
        "The list is complete to r = 22.3.",
        "It has r = 22.3 in the SDSS.",
        "We saw nothing prior to the trigger, down to r > 19.8.",
        "Our pre-burst frame gives r > 19.8.",
        "Our last non-detection was r > 19.8.",
    ],
)
def test_stars_and_older_images_are_not_worth_a_remark(text):
    assert read(text) is None


def test_one_tile_is_enough_for_a_known_position():
    text = "We made 9 tiles. We do not detect the afterglow reported by Li: r > 20.5."
    assert written(read(text)) == "r>20.5"


def test_a_limit_somewhere_in_a_wide_region_is_none():
    opening = "We imaged the GBM region for optical light, 1 h after the burst. "
    assert read("No source is new, r > 20.5.", opening=opening).unread[0].reason == UNCOVERED
    assert written(read("Nothing is at the XRT position, r > 20.5.", opening=opening)) == "r>20.5"
    table = "Tmid-T0 | Site | Filt. | Limit\n46 | MASTER-SAAO | C | 16.7"
    found = read(table, "Global MASTER-Net observations report")
    assert (found.points, found.unread[0].reason) == ((), UNCOVERED)


@pytest.mark.parametrize(
    ("subject", "text", "expected"),
    [
        ("NOT optical afterglow candidate", "We measure r = 17.07 +/- 0.03.", "r=17.07"),
        ("z-band upper limit and host galaxy candidate", "We see nothing, z > 22.4.", "z>22.4"),
        ("GOTO detection", "GOTO finds L = 19.6 +/- 0.1.", "goto_l=19.6"),
        ("detection", "It has L = 19.6 +/- 0.1.", "clear=19.6"),
        ("detection", "It has 19.4 +/- 0.1 mag in the ATLAS-cyan band.", "atlas_c=19.4"),
        ("DDOTI detection", "It has w = 19.6 +/- 0.1.", "w=19.6"),
        ("KAIT detection", "In clear (roughly R) images it has 16.7 mag.", "clear=16.7"),
        ("MASTER limits", "We have an upper limit up to 19.5 mag.", "clear>19.5"),
        ("TAROT detection", "start end magnitude\n150 253 R=18.5 +/- 0.3", "clear=18.5"),
        ("MASTER news", "Some lie at\n00 54 51.38 14 04 48.9 20.0 mag\n1.1 +17.3825 18.1 mag", ""),
        ("MASTER detection", "The OT has m = 16.2.", "clear=16.2"),
        ("detection", "Our unfiltered images give R = 18.2.", "clear=18.2"),
        ("detection", "With HAWK-I we measure J = 22.4 +/- 0.1.", "hawki::J=22.4"),
        ("detection", "It is known from GROND. We measure J = 22.4 +/- 0.1.", "J=22.4"),
        ("GROND detection", "We measure z' = 22.4 +/- 0.1.", "grond::z=22.4"),
    ],
)
def test_subjects_cameras_and_wide_filters(subject, text, expected):
    assert written(read(text, subject)) == expected


@pytest.mark.parametrize(
    ("subject", "text", "system"),
    [
        ("NIR detection", "It has J ~ 17.5 mag.", ""),
        ("GROND detection", "Against 2MASS, it has J = 17.5 +/- 0.1.", "AB"),
        ("PAIRITEL detection", "It has J = 17.5 +/- 0.1.", "Vega"),
        ("NIR detection", "Against 2MASS, it has J = 17.5. Its colour is 1.1 AB mag.", "Vega"),
        (
            "Swift/UVOT limits",
            "Our upper limits (AB) follow. In u it is > 21.9 mag: u > 21.9.",
            "AB",
        ),
        ("detection", "Our unfiltered images give r = 18.2.", "AB"),
    ],
)
def test_systems(subject, text, system):
    assert {point.system for point in read(text, subject).points} == {system}


def test_one_circular_is_one_telescope():
    assert read("It has J ~ 17.5 mag.").points[0].telescope == "GCN 4321"


@pytest.mark.parametrize(
    ("table", "expected", "hours"),
    [
        (
            "We do not detect it.\n+----+----+\n| Tmid-TGRB (hr)| Exp (s) | Filter | Magnitude |\n"
            "+----+----+\n| 5.5 | 15 x 180s | r (AB) | 19.7 (5 sigma) |",
            "r>20.25",
            [5.5],
        ),
        (
            "Mid time | exposure time | band | mag (AB) | mag err\n"
            "0.9 hour | 7x10 sec | VT_R | 19.33 | 0.02",
            "vt_r=19.33",
            [0.9],
        ),
        ("Filter T-T0(hr) Exp Mag. Err.\ng 0.5 60 16.91 0.10", "g=16.91", [0.5]),
        ("Midtime Rc dRc\n0.25000 18.97 0.05\n0.50000 19.86 0.05", "R=18.97 R=19.86", [6, 12]),
        ("T-T0(h) Filter OT UL\n2.0 R 19.47 0.06 23.0 AZT-22", "R=19.47", [2]),
        ("T-T0(h) Exp Mlim Coadd?\n2.0 5 16.0 Y\nThe images are unfiltered.", "clear>16", [2]),
        (
            "Name RA Dec T-T0(h) Filter Mag\nA 17:01:05.2 +68:43:46 2.0 r 19.6 +/- 0.1",
            "r=19.6",
            [2],
        ),
        (
            "Name Dec T-T0(h) Filter Mag\nA +68:43:46 2.0 r 19.6 +/- 0.1\nB +61:13:06 2.0 r >20.1",
            "",
            [],
        ),
        ("MJD Filter Mag S/N Site\n62911.5 r 19.6 12.5 Here", "r=19.6", []),
        ("T-T0(h) Filter Mag/Limit\n2.0 r 19.6\n2.0 g >20.5", "g>20.5", [2]),
        ("T-T0(h) Filter OT Err UL Field\n2.0 R n/d n/d 20.3 1", "R>20.3", [2]),
        ("T-T0(h) | mag | filter | subtracted\n2.0 | 20.0 +/- 0.1 | r' | y", "r=20", [2]),
        ("T-T0(h) Filter Limiting magnitude\n2.0 i 19.96 +/- 0.04", "", []),
        ("T-T0(h) Filter Mag\n2.0 r 19.6 (U.L.)", "r>19.6", [2]),
    ],
)
def test_tables(table, expected, hours):
    found = read(f"Our photometry follows.\n{table}")
    assert written(found) == expected
    assert [p.time / 3600 for p in found.points if not isnan(p.time)] == pytest.approx(hours)


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        (
            "We observed from 10 to 12 hours after the trigger in the i band. We observed from 16 "
            "to 18 hours after it was found, or 17 h after the trigger, in the r band. We measure "
            "r = 22.0 +/- 0.2 and i = 21.1 +/- 0.1.",
            [17, 11],
        ),
        ("It has R = 19.2 +/- 0.2 and 21.6 +/- 0.3 at 4 h and 9 h, respectively.", [4, 9]),
        ("We began four hours after the burst. It has R = 19.2.", [4]),
        ("It has R = 19.2 at a mid time of 4 hours.", [4]),
        ("Between 4 and 6 hours after the burst it had R = 19.2.", [5]),
        ("We began 0.5 h after the burst, with 6x600 s exposures. It has R = 19.2.", [1]),
        ("We began 0.5 h after the burst. In 1 h of exposure it has R = 19.2.", [1]),
        (
            "We began 4 h after the burst, with a mid time 5 h after the burst. It has R = 19.2.",
            [5],
        ),
    ],
)
def test_times(text, hours):
    assert [point.time / 3600 for point in read(text).points] == pytest.approx(hours)


@pytest.mark.parametrize(
    ("text", "sent", "days"),
    [
        ("We observed on 2031-02-14 from 23:00 to 01:00 UT. It has R = 19.2.", None, 1),
        ("We observed on 2031 Feb. 15. It had R = 19.2 at 06:00 UT.", None, 1.25),
        ("It had R = 19.2 at 06:00 UT.", DAY + 0.5, 0.25),
        ("It had R = 19.2 at MJD 62911.75.", None, 0.75),
        (
            "We observed the burst (T0 = 2031-02-14 03:00) at 2031-02-14 18:00. R = 19.2.",
            None,
            0.75,
        ),
        ("We observed the burst at 2031-02-14 03:00 at 2031-02-14 18:00. R = 19.2.", None, None),
        ("Found as detected by BAT on 2031-02-14 03:00 UT, it has R = 19.2.", None, None),
    ],
)
def test_dates(text, sent, days):
    (point,) = read(text, opening="Optical news: ", sent=sent).points
    assert isnan(point.mjd) if days is None else point.mjd == pytest.approx(DAY + days, abs=1e-6)


@pytest.mark.parametrize(
    "piece",
    [
        "r = 19.3, ",
        "19.3 ",
        "(",
        "(GCN ",
        "g, r, ",
        "1",
        "Filter Mag\nr 19.3\n",
        "r = 19.3 at 1 h. ",
    ],
)
def test_long_odd_text_is_read(piece):
    found = read("The magnitudes: " + piece * (100_000 // len(piece)))
    assert found is None or len(found.points) <= 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We find R = 20.4. That suggests that the source is likely not the afterglow.", ""),
        ("We find r = 17.2. No known minor planets, brighter than V = 23.5, lie there.", "r=17.2"),
        ("We find R = 21.0. It is calibrated by a nearby USNO B1.0 object (R2=15.31mag).", "R=21"),
        (
            "Filter time(UTC) Exp. magnitude\nJ 2031-02-14 03:10 8 17.21 +- 0.05\n"
            "Y 2031-02-14 03:25 8 barely detected\nK 2031-02-14 03:40 8 16.02 +- 0.06\n"
            "R 2031-02-14 03:40 9 > 21.3\nH 2031-02-14 03:55 8 16.88 +- 0.07",
            "J=17.21 K=16.02 R>21.3 H=16.88",
        ),
    ],
)
def test_what_would_pass_for_a_dropout_is_not_misread(text, expected):
    assert written(read(text)) == expected


def test_a_list_of_exposures_is_not_a_time_since_the_trigger():
    text = "We took J and K images with exposure times of 6 and 12 minutes respectively.\n"
    found = read(text + "The afterglow has J = 20.3 +- 0.1 and K = 18.8 +- 0.1.")
    assert [point.time for point in found.points] == [10_800, 10_800]


@pytest.mark.parametrize(("verdict", "withdrawn"), [("is not the", (4300,)), ("is the", ())])
def test_a_conclusion_can_retract_a_reported_candidate(verdict, withdrawn):
    body = (
        "A. Author reports:\n\nWe went back to the source reported by Author et al. (GCN 4300), "
        f"which lies on a galaxy. We conclude that this source {verdict} afterglow (see GCN 4211)."
    )
    message = read_circular("GRB 310214A: further observations", body, 4321)
    assert (message.withdraws, message.retracts_afterglow) == (withdrawn, bool(withdrawn))
