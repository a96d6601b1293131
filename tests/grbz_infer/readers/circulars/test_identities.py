"""Which burst a circular is about, when and where it was, and what the circular takes back."""

# A wording is easier to read on one line.
# ruff: noqa: E501

import pytest
from astropy.time import Time

from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts import samples

GBM = samples.GBM_SUBJECT
TIME = Time("2031-02-14T03:10:20", scale="tai").mjd
SENT = Time("2031-02-14T06:00", scale="tai")
FERMI_NUMBER = round((TIME - Time("2001-01-01", scale="tai").mjd) * 86_400) + 5
GBM_TRIGGER = (
    f"At 03:10:20.00 UT on 14 February 2031, GBM triggered (trigger {FERMI_NUMBER} / 310214132)."
)


def read(subject, body=""):
    return read_message(
        samples.circular(90001, subject, body) | {"createdOn": 1000 * SENT.unix_tai}
    )


def test_when_it_was_sent():
    assert (
        read(GBM).sent == read_message(samples.mailed()).sent == pytest.approx(SENT.mjd, abs=1e-8)
    )
    assert read_message(samples.circular() | {"createdOn": 0}).sent is None


@pytest.mark.parametrize(
    ("subject", "body", "names"),
    [
        ("GRB 310214A / EP310214b: optical limits", "", ("GRB 310214A", "EP310214b")),
        ("EP 310214B: optical limits", "It is unrelated to GRB 310214A.", ("EP310214b",)),
        ("GRB 310214A is like EP300101a", "", ("GRB 310214A",)),
        ("XRF 310214: optical limits", "", ("GRB 310214",)),
        ("sb31021403/GRB 310214A: optical limits", "", ("GRB 310214A", "sb31021403")),
        ("Swift trigger 1999001: optical limits", "", ("", "Swift 1999001")),
        ("LIGO/Virgo S310214a: upper limits", "A burst like GRB 170817A would be seen.", ("",)),
        ("GRB 310214A: optical limits", "We observed trigger 1888001.", ("GRB 310214A",)),
        (GBM, GBM_TRIGGER, ("GRB 310214A", f"Fermi {FERMI_NUMBER}", "bn310214132")),
        (GBM, GBM_TRIGGER.replace("310214132", "310213500"), ("GRB 310214A", f"Fermi {FERMI_NUMBER}")),
    ],
)  # fmt: skip
def test_names(subject, body, names):
    alert = read(subject, body)
    assert (alert.name, *alert.aliases) == names


@pytest.mark.parametrize(
    ("subject", "body", "is_read"),
    [
        (GBM, GBM_TRIGGER, True),
        ("Konus-Wind detection of GRB 310214A", "It triggered Konus-Wind at T0=11420.0 s UT (03:10:20.0).", True),
        ("Trigger 1999001: Swift detection of a possible burst", "At 03:10:20 UT, BAT triggered.", True),
        (GBM, GBM_TRIGGER.replace("14 February", "14 January"), False),
        (GBM, GBM_TRIGGER.replace("03:10:20", "02:10:20"), False),
        (GBM, "At 23:10:20 UT, GBM triggered.", False),  # after the circular was sent
        ("GRB 310214A: Swift detection of a burst", "BAT triggered. XRT began observing at 03:12:00 UT, after the trigger.", False),
    ],
)  # fmt: skip
def test_trigger_times(subject, body, is_read):
    time = read(subject, body).values.get("trigger_time")
    assert time == (pytest.approx(TIME, abs=1e-8) if is_read else None)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("RA = 10.5, Dec = -20.25 (J2000 degrees)", (10.5, -20.25)),
        ("RA,Dec = 10.500, +20.250 deg", (10.5, 20.25)),
        ("RA, Dec 10.5d, -0.25d", (10.5, -0.25)),
        ("RA = 10.5h, Dec = -20.25", (None, None)),
        ("RA = 410.5, Dec = -20.25", (None, None)),
    ],
)
def test_positions(text, place):
    values = read(GBM, f"The location is {text}.").values
    assert (values.get("ra"), values.get("dec")) == place


@pytest.mark.parametrize(
    ("subject", "is_not_grb"),
    [
        ("Swift trigger 1999001 is not a GRB", True),
        ("Swift Trigger 1999001 is probably a noise event", True),
        ("Trigger 1999001: Swift detection of SGR 1806-20", True),
        ("The EP-WXT trigger 01709990001 is likely a flaring star", True),
        ("GRB 310214A is not a GRB", True),
        ("GRB 310214A: the candidate is not a GRB afterglow", False),
        ("GRB 310214A: retraction of the optical candidate", False),
        ("GRB 310214A: NOT optical observations", False),
        ("GRB 310214A: it is not a short GRB", False),
        ("GRB 310214A: Swift detection of a burst, or a new SGR", False),
        ("Name correction: GRB 310214B (not GRB 310214A)", False),
    ],
)
def test_events_that_are_not_grbs(subject, is_not_grb):
    alert = read(subject)
    assert alert.is_not_grb == is_not_grb
    assert alert.name or alert.aliases
    assert (
        "says that the event is not" in alert.fault.reason if alert.fault else False
    ) == is_not_grb


def test_a_doubt_is_no_verdict():
    assert read(GBM, f"{samples.GBM} If it is not a GRB, it is a rare event.").fault is None


@pytest.mark.parametrize(
    ("subject", "body", "withdraws"),
    [
        ("GRB 310214A: Fermi GBM correction to GCN 89990", "The fluence was mistyped.", (89990,)),
        ("GRB 310214A: correction", "We saw GRB 310214A (Lee et al., GCN 89980). The magnitude in GCN 89990 is wrong.", (89990,)),
        ("GRB 310214A: retraction of GCN 89990", "", (89990,)),
        ("GRB 310214A: correction to GCN 89990", "The link was wrong.", ()),
        ("GRB 310214A: optical observations", "The magnitude in GCN 89990 is wrong.", ()),
    ],
)  # fmt: skip
def test_withdrawals(subject, body, withdraws):
    assert read(subject, body).withdraws == withdraws


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("GRB 310214B: correction to GCN 89990", "We observed GRB 310214B, and not GRB 310214A."),
        ("Correction to GCN 89990: GRB 310214A should be GRB 310214B", ""),
        ("GRB 310214A: erratum", "The subject of GCN 89990 should read GRB 310214B."),
        ("Name correction: GRB 310214B", "GRB 310214A (Lee et al., GCN 89990) should be GRB 310214B."),
    ],
)  # fmt: skip
def test_a_corrected_name(subject, body):
    alert = read(subject, body)
    assert (alert.name, alert.wrong_name) == ("GRB 310214B", "GRB 310214A")
    assert (alert.misnamed, alert.withdraws) == ((89990,), ())


def test_a_redshift_report_keeps_its_value_but_is_not_scored():
    alert = read(
        "GRB 310214A: VLT redshift",
        "From absorption lines of Mg II we measure a redshift of z = 2.31.",
    )
    assert (alert.values["redshift"], alert.is_redshift_report) == (2.31, True)
    assert "measured redshift" in alert.fault.reason
