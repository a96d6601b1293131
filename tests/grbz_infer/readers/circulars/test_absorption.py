"""XRT's excess column, in invented circulars that use the team's standard sentences."""

import pytest

from grbz_infer.readers.circulars.reader import read_circular

SUMMARY = """
A summary of the PC-mode spectrum is thus:
Total column:        {}
Galactic foreground: 5.0 x 10^20 cm^-2
"""
FIT = "The best-fitting absorption column is 2.5 (+0.5, -0.3) x 10^21 cm^-2, "
ABOVE = FIT + "in excess of the Galactic value of 5.0 x 10^20 cm^-2."
PROMPT = "A fit to the first events gives a column density "


def read(body, subject="GRB 310104A: Swift-XRT refined Analysis"):
    return read_circular(subject, body).values


@pytest.mark.parametrize(
    ("body", "excess", "error_at_90"),
    [
        (PROMPT + "with an excess column of 3.0 (+2.0/-1.0) x 10^21 cm^-2.", 3e21, 1.5e21),
        (PROMPT + "consistent with the Galactic value of 2.1e+20 cm^-2.", 0, None),
        (ABOVE, 2e21, 4e20),
        (ABOVE + SUMMARY.format("4.5 (+/-0.8) x 10^21 cm^-2"), 4e21, 8e20),
        (SUMMARY.format("3 (+/-9) x 10^20 cm^-2"), 0, 9e20),
        (SUMMARY.format("0 (+1.0, -0) x 10^23 cm^-2"), 0, 5e22),
    ],
)
def test_the_column_beyond_the_galaxys(body, excess, error_at_90):
    error = {"nh_excess_err": error_at_90 / 1.645} if error_at_90 else {}
    assert read(body) == pytest.approx({"nh_excess": excess} | error)


@pytest.mark.parametrize(
    "body",
    [
        FIT + "at a redshift of 2.1, in addition to the Galactic value of 5.0 x 10^20 cm^-2.",
        ABOVE + " Intrinsic column: 9 (+/-2) x 10^21 cm^-2 at z=2.1",
        "A fit to the first events does not constrain the column density.",
        PROMPT + "with an excess column of 3.0 cm^-2.",
        f"Source 1: {ABOVE} Source 2: {ABOVE.replace('2.5', '7.5')}",
    ],
)
def test_a_column_in_the_rest_frame_or_in_doubt_is_left_out(body):
    assert "nh_excess" not in read(body)


def test_a_source_that_is_no_burst_gets_no_column():
    assert not read(ABOVE, "Swift J1858.6-0814: XRT analysis")


GALACTIC = "a fixed Galactic hydrogen column density of 3 x 10^20 cm^-2"


@pytest.mark.parametrize(
    ("columns", "excess", "reason"),
    [
        (f"{GALACTIC}, and an intrinsic column density of 1.0 (-0.1/+0.1) x 10^22 cm^-2", 1e22, ""),
        (f"a column density of 2.3 x 10^21 cm^-2, against {GALACTIC}", 2e21, ""),
        (GALACTIC, None, ""),
        ("a free column density of 2.3 x 10^21 cm^-2", None, "a total"),
        ("an intrinsic column density of 1e22 cm^-2 at a redshift of 2", None, "redshift"),
    ],
)
def test_fxts_column(columns, excess, reason):
    message = read_circular(
        "EP310214a: EP-FXT follow-up observation",
        f"The 0.5-10 keV spectrum is an absorbed power law with {columns}.",
    )
    assert message.values.get("nh_excess") == pytest.approx(excess)
    assert not reason or any(reason in each.reason for each in message.unread)
