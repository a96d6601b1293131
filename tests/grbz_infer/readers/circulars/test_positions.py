"""Positions. Every text is our own, in the manner of the real ones."""

# A wording is easier to read on one line.
# ruff: noqa: E501

import itertools

import pytest
from astropy.coordinates import SkyCoord

from grbz_infer.messages.collation import as_rows, collate
from grbz_infer.readers.circulars.reader import read_circular

PLACE = SkyCoord("10h01m02.66s -00d29m24.7s")
AT = "RA = 10:01:02.66, Dec = -00:29:24.7"
AT_90 = 1.4216  # over the radius that holds 68%
BAT = "At 03:10:20 UT, BAT triggered on it, at RA, Dec 150.250, -0.500, with an uncertainty of 3 arcmin (radius, 90%). "
XRT = "We find an enhanced XRT position (matching field sources to USNO-B1): RA, Dec = 150.26108, -0.49019, with an uncertainty of 1.8 arcsec (90%). "


def read(text, subject="optical observations", number=None):
    return read_circular(f"GRB 310214A: {subject}", text, number)


def offset(values):
    return PLACE.separation(SkyCoord(values["ra"], values["dec"], unit="deg")).arcsec


@pytest.mark.parametrize(
    "written",
    [
        AT,
        "R.A. (J2000) = 10h 01m 02.66s Dec. (J2000) = -00d 29' 24.7\"",
        "RA(J2000) = 10:01:02.66 = 150.26108 (deg.) Dec(J2000) = -00:29:24.7 = -0.49019 (deg.)",
        "RA, Dec = 150.26108, -0.49019, which is RA (J2000): 10 01 02.66 Dec (J2000): -00 29 24.7",
        "RA = 10:01:02.66 +/- 0.02s, Dec = −00:29:24.7",
        "alpha = 10:01:02.66, delta = -00:29:24.7",
        "10:01:02.66 -00:29:24.7",
    ],
)
def test_notations(written):
    assert offset(read(f"We find the afterglow at {written} (J2000).").values) < 0.05


@pytest.mark.parametrize(
    ("text", "arcsec"),
    [
        (f"The afterglow is at {AT}, with an uncertainty of 0.5 arcsec.", 0.5 * AT_90),
        (f"The afterglow is at {AT}, with a 90%-confidence error radius of about 0.6 arc sec.", 0.6),
        (f'The afterglow has the coordinates (0.3" error): {AT}.', 0.3 * AT_90),
        (f"A new source, not present in USNO-B1, lies at {AT}.", 0.99),
        ("The afterglow is at RA = 10:01:02.7, Dec = -00:29:25.", 2.25),
        (f"The afterglow is at {AT}. We calibrated on a star at RA = 10:01:09.10, Dec = -00:28:00.0.", 0.99),
        (XRT, 1.8),
        (f"Source 2 is fading, and is the afterglow. Source 1: RA = 150.3000, Dec = -0.4000 Error: 5 arcsec (90%) Source 2: {AT} Error: 4 arcsec (90%)", 4),
    ],
)  # fmt: skip
def test_errors_are_at_90_percent(text, arcsec):
    values = read(text).values
    assert offset(values) < 1
    assert values["position_err"] * 3600 == pytest.approx(arcsec, rel=0.01)


def test_a_bare_position_is_the_afterglows_only_in_a_discovery():
    assert "ra" in read(f"Its position is {AT}.", "optical counterpart").values
    assert "ra" not in read(f"Its position is {AT}.").values


@pytest.mark.parametrize(
    ("subject", "text", "reason"),
    [
        ("optical afterglow", f"Our photometry of the afterglow is based on the star at {AT}.", ""),
        ("optical afterglow", f"A galaxy lies north of the afterglow, at {AT}.", ""),
        ("optical afterglow", f"We do not detect the source at {AT}.", ""),
        ("the candidate is not the afterglow", f"The candidate was at {AT}.", ""),
        ("possible host galaxy", f"We detect a source at {AT}.", ""),
        ("Swift-XRT observations", f"Source 1: {AT} Error: 5 arcsec", ""),
        ("optical afterglow", f"A candidate is at {AT}, but is unlikely to be related.", "may not be"),
        ("optical afterglow", "The afterglow is near RA = 150.26, Dec = -0.49.", "rough"),
        ("observations", f"We observed the XRT position, {AT}.", "rough"),
        ("EP-FXT observations", f"A new source is at {AT}, with an error of 0.5 arcsec.", "rough"),
        ("candidates", f"One candidate is at {AT}. A fading source is at RA = 10:02:00.00, Dec = -00:20:00.0.", "disagree"),
    ],
)  # fmt: skip
def test_positions_that_are_left_out(subject, text, reason):
    message = read(text, subject)
    assert "ra" not in message.values
    assert all(reason in each.reason for each in message.unread)
    assert bool(message.unread) == bool(reason)


def test_a_first_alert_gives_its_best_position_if_that_agrees_with_the_triggers():
    subject = "Swift detection of a burst"
    assert read(BAT, subject).values["position_err"] == 0.05
    assert offset(read(BAT + XRT, subject).values) < 0.1
    assert read(BAT + XRT.replace("150.26", "151.26"), subject).values["ra"] == 150.25


def test_gbms_error_includes_its_systematic_one():
    text = "At 03:10:20 UT, GBM triggered, at RA = 150.2, Dec = -0.5, with an uncertainty of 1.0 degrees."
    assert 6 < read(text, "Fermi GBM Final Real-time Localization").values["position_err"] < 8


@pytest.mark.parametrize(
    ("others", "arcsec"),
    [
        ([f'The afterglow is at {AT}, with an error of 0.3" (90%).'], 0.3),
        (['A candidate is at RA = 10:01:04.00, Dec = -00:29:24.7, with an error of 0.1" (90%).'], 1.8),
        (
            [
                'A candidate is at RA = 10:01:04.00, Dec = -00:29:24.7, with an error of 0.1" (90%).',
                f'The afterglow is at {AT}, with an error of 0.3" (90%).',
            ],
            0.3,
        ),
    ],
)  # fmt: skip
def test_one_stray_candidate_does_not_beat_positions_that_agree(others, arcsec):
    texts = [(BAT, "Swift detection of a burst"), (XRT, "Enhanced Swift-XRT position")]
    for order in itertools.permutations([*texts, *((text, "afterglow") for text in others)]):
        messages = [read(*each, number) for number, each in enumerate(order, 1)]
        values = collate(as_rows(messages)).merged().given(0)
        assert offset(values) < 0.1
        assert values["position_err"] * 3600 == pytest.approx(arcsec, rel=0.01)
