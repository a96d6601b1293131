"""Redshift reports. Every text is our own, in the manner of the real ones."""

import random

import pytest

from grbz_infer.bursts import marks
from grbz_infer.readers.circulars.reader import read_circular

SPECTRUM = "We took a spectrum of the afterglow. "
LINES = "It shows absorption lines of Fe II and Mg II at a common redshift of z = 1.234. "


def read(text, subject="spectroscopy"):
    return read_circular(f"GRB 310214A{'' if subject.startswith(' ') else ': '}{subject}", text)


def found(text, subject="spectroscopy"):
    values = dict(read(text, subject).values)
    values.pop(marks.QUOTED_REDSHIFT, None)
    if (kind := values.pop(marks.Z_REPORTED_KIND, None)) is not None:
        values[marks.REPORTED_KINDS[int(kind)]] = values.pop("z_reported")
    return values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (LINES, {"redshift": 1.234}),
        (LINES + "The XRT spectrum is hard.", {"redshift": 1.234}),
        ("We avoided a nearby galaxy. The host has lines at z = 0.55.", {"redshift": 0.55}),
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
        (
            LINES + "There is tentative evidence of a system at z = 1.50.",
            {"z_min": 1.234, "tentative": 1.5},
        ),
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
        (
            "From Si II and O I, plus a tentative C II* line, we infer a redshift of z = 5.11.",
            {"redshift": 5.11},
        ),
        (
            "Absorption lines give z = 1.91 (see also Li et al., GCN 101). We see Mg II "
            "absorption at z = 1.912 (Li et al.), along with intervening systems at z = 0.7.",
            {"redshift": 1.912},
        ),
        ("The host's [O II] and [O III] lines give a red-shift of z=.71.", {"redshift": 0.71}),
        (
            "Lines lie at z = 0.41. We take this as the redshift of the GRB. "
            "Its neighbour has absorption lines at z = 1.31.",
            {"redshift": 0.41},
        ),
        (
            LINES + 'A galaxy 40" away has an emission line at z = 1.9. '
            "At this redshift, 3.5 and 40 arcsec are far.",
            {"redshift": 1.234},
        ),
        (
            "Absorption lines lie at z = 0.80 and z = 1.44, where we see a DLA.",
            {"redshift": 1.44},
        ),
        (
            "The break would be Lyman-alpha at z = 4.41, which is the redshift of the GRB.",
            {"redshift": 4.41},
        ),
    ],
)
def test_values_and_limits(text, values):
    message = read(SPECTRUM + text)
    assert found(SPECTRUM + text) == values
    assert message.is_redshift_report and not message.corrects_redshift


@pytest.mark.parametrize(
    ("subject", "text", "values"),
    [
        ("spectroscopy of a Mg II system?", SPECTRUM + LINES, {"tentative": 1.234}),
        ("tentative redshift", SPECTRUM + LINES, {"tentative": 1.234}),
        ("spectroscopy", SPECTRUM + LINES + "It is a provisional redshift.", {"tentative": 1.234}),
        ("spectrum of a possible host", SPECTRUM + LINES, {"host": 1.234}),
        ("photometric redshift", "Lyman-alpha absorption gives z = 4.1.", {"photometric": 4.1}),
        ("colours", "A fit to the SED gives z = 4.2 +0.3 -0.5.", {"photometric": 4.2}),
        (
            "colours",
            "With dust in the host, we derive a photo-z of 3.1 +/- 0.2.",
            {"photometric": 3.1},
        ),
        ("spectroscopy", "The host has a single emission line, so z = 0.82.", {"tentative": 0.82}),
        ("spectroscopy", "If the absorption is Mg II, then z = 0.71.", {"tentative": 0.71}),
        ("spectroscopy", "The absorption would be Mg II at z = 0.71.", {"tentative": 0.71}),
        ("spectroscopy", "We see emission lines at z = 0.33.", {"tentative": 0.33}),
        ("spectroscopy", "A nearby galaxy has absorption lines at z = 0.09.", {"host": 0.09}),
        ("spectroscopy", "We see absorption at z = 0.80 and z = 1.44.", {"tentative": 1.44}),
        (
            "redshift",
            SPECTRUM + "The line may be [O II] at z = 0.91. If it is H-alpha, then z = 0.09.",
            {"tentative": 0.91},
        ),
        (
            "redshift",
            SPECTRUM + "The slit covers a nearby galaxy. We see its lines at z = 0.412.",
            {"host": 0.412},
        ),
        (
            "redshift",
            SPECTRUM + "The Lyman-alpha break is suggestive of z ~ 6.2.",
            {"tentative": 6.2},
        ),
        (
            "redshift",
            "We fit the XRT spectrum. Its absorption gives z = 0.45.",
            {"tentative": 0.45},
        ),
    ],
)
def test_a_value_that_is_not_firm_is_only_reported(subject, text, values):
    assert found(text, subject) == values


@pytest.mark.parametrize(
    ("subject", "text", "reason"),
    [
        ("spectroscopy", "We see no absorption lines at z = 0.20.", "rules it out"),
        ("spectroscopy", "The Lyman-alpha break lies at z = 5.5-6.0.", "range"),
        ("spectroscopy", "We see intervening absorption lines at z = 0.71.", "intervening"),
        ("spectrum of a type-Ia SN", "Its host has emission lines at z = 0.17.", "not the after"),
        ("Swift/UVOT detection", "The detection in uvw2 implies z < 1.6.", "not from a spectrum"),
        ("spectroscopy", "The absorption lines lie at z = 2.43 (Li et al., GCN 101).", ""),
        ("spectroscopy", "Its absorption is that reported at z = 2.43.", ""),
        ("spectroscopy", "Assuming z = 2.433, it is luminous.", ""),
        ("Swift-XRT refined analysis", "The spectrum shows absorption at a redshift of 0.313.", ""),
    ],
)
def test_a_value_that_is_left_out_is_still_a_report(subject, text, reason):
    """What is merely quoted or assumed is left out quietly."""
    message = read(text, subject)
    assert message.is_redshift_report and not message.values
    assert [reason in each.reason for each in message.unread] == [True] * bool(reason)


def test_two_bursts_share_no_redshift():
    assert not found(SPECTRUM + LINES, " and GRB 310215A: redshifts")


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
    message = read(text, "observations")
    assert not message.is_redshift_report and not message.values


def test_other_events_are_not_read():
    assert not read_circular("LIGO/Virgo S310214a: spectroscopy", SPECTRUM + LINES).values


@pytest.mark.parametrize(
    ("subject", "text", "values"),
    [
        ("revised redshift", SPECTRUM + LINES, {"redshift": 1.234}),
        ("spectroscopy", LINES + "This is the correct redshift.", {"redshift": 1.234}),
        ("redshift retraction", "The spectrum's absorption lines at z = 0.58 were noise.", {}),
        ("more data", "We therefore retract our redshift.", {}),
    ],
)
def test_corrections(subject, text, values):
    assert read(text, subject).corrects_redshift
    assert found(text, subject) == values


def test_any_jumble_gives_possible_values_or_nothing():
    pieces = (
        *("z", "z =", "z <", "z >", "redshift of", "1.23", "0", "19.3", "4.56", "<", "-", ". The"),
        *("absorption", "spectrum", "continuum", "lower limit", "(", ")", "&#0;", "\n", "host"),
    )
    chance, with_values = random.Random(0), 0
    for _ in range(2000):
        values = found(" ".join(chance.choices(pieces, k=25)))
        with_values += bool(values)
        assert all(0 < z < 12 for field, z in values.items() if "mag" not in field)
        assert values.get("z_min", 0) < values.get("z_max", 12)
        assert "redshift" not in values or values.keys() <= {"redshift", "host_mag"}
    assert with_values > 100
