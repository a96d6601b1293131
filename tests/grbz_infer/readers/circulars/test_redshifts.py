"""Redshift reports. Every text is our own, in the manner of the real ones."""

import random

import pytest

from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.reader import read_circular
from grbz_infer.readers.circulars.redshifts import read_redshift

SPECTRUM = "We took a spectrum of the afterglow. "
LINES = "It shows absorption lines of Fe II and Mg II at a common redshift of z = 1.234. "


def read(text, subject="spectroscopy"):
    return read_redshift(Circular(f"GRB 310214A: {subject}", text))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (LINES, {"redshift": 1.234}),
        (LINES + "An intervening system lies at z = 0.61.", {"redshift": 1.234}),
        (LINES + "The afterglow has z = 19.3 mag, and i-z = 1.5.", {"redshift": 1.234}),
        ("A trough gives z ~ 1.2. " + LINES, {"redshift": 1.234}),
        (
            "We see absorption at z = 0.80 and z = 1.44. The redshift of the burst is z = 1.44.",
            {"redshift": 1.44},
        ),
        (
            "With Mg II absorption lines we confirm the redshift z = 1.67 reported by Li.",
            {"redshift": 1.67},
        ),
        ("Its continuum reaches 3800 AA, so z < 2.2.", {"z_max": 2.2}),
        ("With no forest in the continuum, the redshift is less than 2.2.", {"z_max": 2.2}),
        ("Mg II absorption sets a lower limit of z = 1.10.", {"z_min": 1.1}),
        ("The absorption lines and continuum give 1.03 < z < 2.7.", {"z_min": 1.03, "z_max": 2.7}),
        (LINES + "There is tentative evidence of a system at z = 1.50.", {"z_min": 1.234}),
        (
            LINES + "The redshift of GRB 310214A is greater than or equal to 1.234.",
            {"z_min": 1.234},
        ),
        ("Absorption at z = 1.4 means that the GRB redshift is 1.4 or larger.", {"z_min": 1.4}),
        (
            LINES + "The continuum sets a limit of z < 2.5 on the GRB redshift: 1.234 < z < 2.5.",
            {"z_min": 1.234, "z_max": 2.5},
        ),
        (
            "The host's lines may be [O II] and [O III] at z = 0.712. "
            "At the same redshift we also detect Ca II in absorption.",
            {"redshift": 0.712},
        ),
        (
            "The host has two emission lines, as well as a marginal third, at z = 0.931.",
            {"redshift": 0.931},
        ),
        (
            "Lyman-alpha absorption sets in at z ~ 6.8. A fit to the photometry gives z = 6.71.",
            {"redshift": 6.8},
        ),
    ],
)
def test_values_and_limits(text, values):
    assert read(SPECTRUM + text) == (values, False, True)


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("tentative redshift", SPECTRUM + LINES),
        ("spectrum of a possible host", SPECTRUM + LINES),
        ("photometric redshift", "A fit with Lyman-alpha absorption gives z = 4.1."),
        ("spectroscopy", "We see a single emission line from the host, so z = 0.82."),
        ("spectroscopy", "If the absorption is Mg II, then z = 0.71."),
        ("spectroscopy", "A nearby galaxy has absorption lines at z = 0.09."),
        ("spectroscopy", "We see no absorption lines at z = 0.20."),
        ("spectroscopy", "We see absorption at z = 0.80 and z = 1.44."),
        ("spectroscopy", "The absorption lines lie at z = 2.43 (Li et al., GCN 101)."),
        ("spectroscopy", "The Lyman-alpha break lies at z = 5.5-6.0."),
        ("redshift", SPECTRUM + "The slit covers a nearby galaxy. We see its lines at z = 0.412."),
        ("redshift", SPECTRUM + "Another possibility is Mg II absorption at z = 0.65."),
        ("redshift", SPECTRUM + "The Lyman-alpha break is suggestive of z ~ 6.2."),
        ("redshift", "We fit the XRT spectrum. Its absorption gives a redshift of z = 0.45."),
        ("Swift/UVOT detection", "The detection in uvw2 implies z < 1.6."),
        ("Swift-XRT refined analysis", "The spectrum shows absorption at a redshift of 0.313."),
        ("Konus-Wind detection", "Assuming z = 2.433, the spectrum gives a large energy."),
        ("and GRB 310215A: redshifts", SPECTRUM + LINES),
    ],
)
def test_a_redshift_that_is_not_firm_is_still_a_report(subject, text):
    joint = " " if subject.startswith("and") else ": "
    assert read_redshift(Circular(f"GRB 310214A{joint}{subject}", text)) == ({}, False, True)


@pytest.mark.parametrize(
    "text",
    [
        "We measure z = 19.3 +/- 0.1 and i-z = 0.3.",
        "The burst may be at high redshift.",
        "Assuming a typical z = 1, the energy is ordinary.",
        "We find a pseudo-redshift pz = 2.4.",
    ],
)
def test_no_report(text):
    assert read(text, "observations") is None


def test_other_events_are_not_read():
    assert not read_circular("LIGO/Virgo S310214a: spectroscopy", SPECTRUM + LINES).values


def test_corrections():
    assert read(SPECTRUM + LINES, "revised redshift") == ({"redshift": 1.234}, True, True)
    assert read("The lines at z = 0.58 were noise.", "redshift retraction") == ({}, True, True)
    assert read("We therefore retract our redshift.", "more data") == ({}, True, True)


def test_any_jumble_gives_possible_values_or_nothing():
    pieces = (
        *("z", "z =", "z <", "z >", "redshift of", "1.23", "0", "19.3", "4.56", "<", "-", ". The"),
        *("absorption", "spectrum", "continuum", "lower limit", "(", ")", "&#0;", "\n", "host"),
    )
    chance, with_values = random.Random(0), 0
    for _ in range(2000):
        if report := read(" ".join(chance.choices(pieces, k=25))):
            values = report.values
            with_values += bool(values)
            assert all(0 < z < 12 for z in values.values())
            assert values.get("z_min", 0) < values.get("z_max", 12)
            assert "redshift" not in values or len(values) == 1
    assert with_values > 100
