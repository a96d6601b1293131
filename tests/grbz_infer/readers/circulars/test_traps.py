"""Wordings and notices that put a plausible wrong value beside, or in place of, the right one."""

# A wording is easier to read on one line.
# ruff: noqa: E501

import json
import re

import pytest

from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts import samples

GBM, KONUS, BAT = samples.GBM_SUBJECT, samples.KONUS_SUBJECT, samples.BAT_SUBJECT
WHOLE = "T90 is 40 s. The fluence (20-500 keV) is 2e-6 erg/cm2."
WHOLE_VALUES = {"t90": 40, "fluence": 2e-6, "emin": 20, "emax": 500}
FIT = "is best fit by a CPL with alpha = -0.4 and Ep = 950 keV."


def read(subject, body):
    return read_message(samples.circular(1, subject, body))


@pytest.mark.parametrize(
    ("subject", "body"), [(GBM, samples.GBM), (KONUS, samples.KONUS), (BAT, samples.BAT)]
)
def test_a_line_may_wrap_at_a_hyphen(subject, body):
    wrapped = re.sub(r"(?<=\w)-(?=\w)", "-\n", body)
    assert read(subject, wrapped).values == read(subject, body).values


@pytest.mark.parametrize(
    "trap",
    [
        f"The spectrum of the hardest part {FIT}",
        f"The spectrum of the smooth, broad pulse {FIT}",
        f"The spectrum of the most intense part {FIT}",
        f"The spectrum of the second event {FIT}",
        "As observed by Ulysses, it had a 25-100 keV fluence of 1e-6 erg/cm2.",
        f"During the decay phase, the spectrum {FIT}",
        "The most intense part of the burst had a fluence of 1e-6 erg/cm2 (20-500 keV).",
        "The first pulse of this GRB had a fluence of 1e-6 erg/cm2 (20-500 keV).",
        "In the cosmological frame of the host, Ep = 900 keV.",
        "Ep = 900 keV in the burst frame.",
        "The comoving peak energy is 900 keV.",
        "Using the estimator, Epeak is 85 keV.",
        "The Amati relation predicts Epeak = 300 keV.",
        "The bolometric fluence is 9e-6 erg/cm2.",
        "In our first circular we reported a T90 of 4 s.",
        "The T90 of 4 s in our first circular was wrong.",
        "The fluence (20-500 keV) of 2e-5 erg/cm2 should read 2e-6 erg/cm2.",
    ],
)
def test_only_the_whole_bursts_measurements_are_taken(trap):
    assert read(KONUS, f"{WHOLE} {trap}").values == WHOLE_VALUES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("T90 is 1 min 20 s.", {"t90": 80}),
        ("T90 is 2 minutes and 5 seconds.", {"t90": 125}),
        ("The first pulse of the burst lasts 3 s.", {}),
        (f"The spectrum at the highest count rate {FIT}", {"peak_alpha": -0.4, "peak_epeak": 950}),
        (f"The spectrum of the single pulse {FIT}", {"alpha": -0.4, "epeak": 950}),
        (f"{WHOLE} The detectors saturated, so the fluence is underestimated.", {"t90": 40}),
        ("The fluences in the 20-50 keV and 50-300 keV bands are 1e-6 and 3e-6 erg/cm2.", {}),
        ("The fluence is 6e-5 erg/cm2 and the 64-ms peak flux is 1e-5 erg/cm2/s (in the 20 keV - 10 MeV and 20-1200 keV ranges, respectively).", {}),
        ("The peak flux was 0.9 ph/cm2/s (20-500 keV, 1 second).", {"peak_photon_flux": 0.9, "peak_window": 1, "emin": 20, "emax": 500}),
    ],
)  # fmt: skip
def test_what_is_read(text, expected):
    assert read(KONUS, text).values == expected


@pytest.mark.parametrize(("moment", "flux"), [("T0+9 s", 4), ("T0-20 s", None)])
def test_a_peak_after_the_precursors_account_is_placed_by_its_time(moment, flux):
    precursor = f"The spectrum of the precursor from T0-30 s to T0-10 s {FIT}"
    peak = f"The 1-s peak photon flux from {moment} is 4 ph/cm2/s."
    assert read(GBM, f"{precursor} {peak}").values.get("peak_photon_flux") == flux


@pytest.mark.parametrize(
    ("verdict", "is_grb"),
    [
        ("This trigger is likely caused by a solar flare.", False),
        ("The burst probably originates from SGR 1935+2154.", False),
        ("We conclude that this event is a giant flare in a nearby galaxy.", False),
        ("The trigger was due to local particles.", False),
        ("The high background is due to a solar flare.", True),
    ],
)
def test_a_verdict_that_the_event_is_no_grb(verdict, is_grb):
    assert read(GBM, f"{WHOLE} {verdict}").values == (WHOLE_VALUES if is_grb else {})


@pytest.mark.parametrize(
    ("fit", "expected"),
    [
        ({"cutoff_power_law": {"alpha": 0.8, "alpha_error": 0.1}}, {}),
        ({"power_law": {"alpha": -1.7}}, {}),
        ({"band": {"alpha": 0.8, "epeak": 200}}, {"epeak": 200}),
        ({"band": {"alpha": -0.2, "beta": 2.3, "epeak": 200}}, {"epeak": 200}),
        ({"band": {"alpha": -0.8, "epeak": 200}}, {"alpha": -0.8, "epeak": 200}),
    ],
)
def test_a_notices_doubtful_indices_are_left_out(fit, expected):
    assert read_message({"alert_type": "initial", "t90": 20} | fit).values == {"t90": 20} | expected


def test_a_notices_band_in_another_unit_is_not_taken_for_the_default():
    band = {"spectral_band": [1, 10], "spectral_band_units": "nm"}
    alert = read_message({"alert_type": "initial", "t90": 20, "fluence": 1e-5} | band)
    assert alert.fault.status == "missing_input"


@pytest.mark.parametrize(
    "change",
    [
        {"epeak": -999},
        {"beta": -99.0},
        {"t90": "2.5 +/- 1.2"},
        {"t90": "24,7"},
        {"redshift": 0},
        {"redshift": "<2.3"},
    ],
)
def test_a_record_scores_alike_as_a_message_and_in_a_file(estimator, tmp_path, change):
    path = tmp_path / "record.json"
    path.write_text(json.dumps(samples.RECORD | change))
    message, row = estimator.predict_alert(path.read_text()), estimator.predict_table(path)[0]
    assert (message.status, message.flags) == ("ok", row.flags)
    assert message.z_est == pytest.approx(row.z_est)
