"""Swift's first alert, and the teams beyond GBM, Konus-Wind and BAT."""

# A wording is easier to read on one line.
# ruff: noqa: E501

import random

import numpy as np
import pytest
from astropy.time import Time

from grbz_infer import Estimator
from grbz_infer.bursts import conversion
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.messages.collation import alone, as_measurement
from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts import samples

SWIFT = "GRB 310214A: Swift detection of a burst"
TRIGGER = (
    "Reported on behalf of the Swift Team: At 03:10:20 UT, BAT triggered on GRB 310214A "
    "(trigger=1999001), at RA, Dec 150.250, -30.500. "
)
DURATION = "Its light curve has two peaks, with a duration of about 40 sec. "
RATE = "The peak count rate was ~2,500 counts/sec (15-350 keV). "
XRT = "XRT found a source at RA, Dec 150.2611, -30.4902, with a photon index of 1.9 +- 0.2. "
UVOT = (
    "UVOT took a finding chart exposure of 150 seconds with the White filter starting 90 seconds "
    "after the BAT trigger. There is a candidate afterglow. The estimated magnitude is 17.20 with "
    "a 1-sigma error of about 0.14. "
)
DUST = "The magnitudes ignore the expected extinction, E(B-V) of 0.04."
TIME = Time("2031-02-14T03:10:20", scale="tai").mjd
HEARD = {
    "grm": ("GRB 310214A: SVOM/GRM observation", "On behalf of the SVOM team: GRM was triggered by GRB 310214A (sb31021403) at 2031-02-14T03:10:20 UTC. It has a T90 of 12.0 +1.0/-2.0 s in the 15-5000 keV band. The time-averaged spectrum from T0-1 to T0+14 s is best fit by a cutoff power law. The index is -1.1 +/- 0.1 and Epeak is 150 +/- 20 keV. The fluence (10-1000 keV) is (3.0 +/- 0.2)E-06 erg/cm^2."),
    "eclairs": ("GRB 310214A: SVOM/ECLAIRs refined analysis", "ECLAIRs triggered at 2031-02-14T03:10:20 UTC on a burst with T90 = 12 s. The time-averaged spectrum from Tb to Tb+14 s is best fit by a power law with a photon index of 1.7 +/- 0.2. The 4-120 keV fluence is 8.0e-7 erg/cm^2."),
    "gecam": ("GRB 310214A: GECAM detection", "On behalf of the GECAM team: GECAM-B triggered at 2031-02-14T03:10:20 UTC on a pulse with a duration (T90) of 12 s. The time-averaged spectrum from T0 to T0+14 s has a fluence of 3.0E-6 erg/cm^2 in 20-1000 keV."),
    "hxmt": ("GRB 310214A: Insight-HXMT detection", "At 2031-02-14T03:10:20 (T0), Insight-HXMT detected a pulse with a duration (T90) of 12 s. The fluence (200-5000 keV) is 3.0E-6 erg/cm^2."),
    "glowbug": ("GRB 310214A: Glowbug gamma-ray detection", "Glowbug puts the onset at 2031-02-14 03:10:20.000, with a duration of 12 s. A power law with a cutoff has a photon index dN/dE~E^x of x=1.4 and an Epeak of 250 keV. The 10-10000 keV fluence is 2.0e-06 erg/cm^2."),
}  # fmt: skip


@pytest.fixture(scope="module")
def shipped():
    return Estimator()


def read(subject, body):
    return read_message(samples.circular(1, subject, body) | {"createdOn": None})


def merged(estimator, *alerts):
    rows = Measurements.of([as_measurement(alone(alert))._replace(fault=None) for alert in alerts])
    results = estimator.predict_measurements(rows, merge=True)
    assert len(results) == 1
    return results[0]


def test_swifts_first_alert():
    alert = read(SWIFT, TRIGGER + DURATION + RATE + XRT + DUST)
    assert (alert.name, alert.aliases, alert.fault) == ("GRB 310214A", ("Swift 1999001",), None)
    assert alert.values == pytest.approx(
        {
            "t90": 40 * conversion.T90_OVER_DURATION_BY_EYE, "t90_rough": 1, "converted": 1,
            "peak_photon_flux": 2500 * conversion.BAT_FLUX_PER_COUNT_RATE,
            "peak_photon_flux_rough": 1, "emin": 15, "emax": 150, "announced": 1,
            "trigger_time": TIME, "ra": 150.25, "dec": -30.5, "ebv": 0.04 * 0.86,
        },
        rel=1e-12,
    )  # fmt: skip


@pytest.mark.parametrize(
    "text",
    [
        "The peak count rate was ~9000 counts/sec (on a 64 ms timescale).",
        "The peak count rate was at least 900 counts/sec.",
        "The peak count rate was 3 counts/sec/cm2.",
        "The light curve has a duration of at least 300 sec.",
        "The trigger duration is 32 milliseconds.",
        "It was an image trigger with a duration of 64 s.",
        "The first peak has a duration of about 3 sec.",
    ],
)
def test_what_a_first_alert_does_not_measure(text):
    assert read(SWIFT, TRIGGER + text).values == read(SWIFT, TRIGGER).values


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        (DURATION + RATE, ("bat",)),
        (DURATION + RATE + UVOT + DUST, ("bat", "photometry")),
        (RATE + UVOT + DUST, ("prior", "photometry")),
        (DURATION, ("prior",)),
        ("", ("prior",)),
    ],
)
def test_every_first_alert_is_answered(shipped, text, evidence):
    result = shipped.predict_alert(samples.circular(1, SWIFT, TRIGGER + text))
    assert (result.status, result.model, result.evidence) == ("ok", "swift", evidence)
    assert ("converted" in result.flags) == ("bat" in evidence)
    if evidence == ("prior",):
        assert result.z_est == pytest.approx(Estimator("swift").prior.median().item(), rel=1e-3)


def test_first_alerts_score_alike_alone_and_in_a_table(shipped):
    alerts = [read(SWIFT, TRIGGER + text) for text in ("", UVOT + DUST, DURATION + RATE)]
    rows = [as_measurement(alone(alert)) for alert in alerts]
    together = shipped.predict_measurements(Measurements.of(rows))
    singly = [shipped.predict_measurement(row).z_est for row in rows]
    assert [result.z_est for result in together] == pytest.approx(singly, rel=1e-4)


def test_refined_values_replace_rough_ones_in_either_order(shipped):
    first = read(SWIFT, TRIGGER + DURATION.replace("40", "1") + RATE)
    refined = read("GRB 310214A: Swift-BAT refined analysis", samples.BAT.replace("216", "214"))
    for alerts in ((first, refined), (refined, first)):
        result = merged(shipped, *alerts)
        assert result.z_est == pytest.approx(
            shipped.predict_measurement(as_measurement(alone(refined))).z_est
        )
        assert {"converted", "conflict"}.isdisjoint(result.flags)


def test_a_rough_duration_fills_a_gap_and_gives_way(shipped):
    first = read(SWIFT, TRIGGER + DURATION + RATE)
    gbm = read(samples.GBM_SUBJECT, samples.GBM.replace("24.7 s", ""))
    filled = merged(shipped, gbm, first)
    expected = shipped.predict(**samples.GBM_VALUES | {"t90": first.values["t90"]})
    assert filled.z_est == pytest.approx(expected.z_est)
    assert "converted" in filled.flags

    timed = read("GRB 310214A: SVOM/GRM observation", "T90 is 90 s.")
    bat = {"emin": 15, "emax": 150, "peak_photon_flux": first.values["peak_photon_flux"]}
    assert merged(shipped, first, timed).z_est == pytest.approx(
        shipped.predict(t90=90, **bat).z_est
    )


def test_a_bare_first_alert_is_still_answered_beside_a_localisation(shipped):
    place = read(samples.LOCALIZATION_SUBJECT, samples.LOCALIZATION)
    result = merged(shipped, place, read(SWIFT, TRIGGER))
    assert (result.status, result.model) == ("ok", "swift")


@pytest.mark.parametrize(
    ("instrument", "model", "expected"),
    [
        ("grm", "prompt", {"t90": 12, "alpha": -1.1, "epeak": 150, "fluence": 3e-6, "emin": 10, "emax": 1000, "t90_err": 1.5, "alpha_err": 0.1, "epeak_err": 20, "fluence_err": 2e-7}),
        ("eclairs", "swift", {"t90": 12, "alpha": -1.7, "fluence": 8e-7, "emin": 4, "emax": 120}),
        ("gecam", "prompt", {"t90": 12, "fluence": 3e-6, "emin": 20, "emax": 1000}),
        ("hxmt", "prompt", {"t90": 12, "t90_rough": 1, "fluence": 3e-6, "emin": 200, "emax": 5000}),
        ("glowbug", "prompt", {"t90": 12 * conversion.T90_OVER_DURATION_BY_EYE, "t90_rough": 1, "epeak": 250, "fluence": 2e-6 * conversion.GBM_OVER_GLOWBUG_FLUENCE, "fluence_rough": 1, "converted": 1, "emin": 10, "emax": 1e4}),
    ],
)  # fmt: skip
def test_other_teams(shipped, instrument, model, expected):
    alert = read(*HEARD[instrument])
    assert alert.values == pytest.approx(expected | {"trigger_time": TIME}, rel=1e-12)
    result = shipped.predict_measurement(as_measurement(alone(alert)))
    assert (result.status, result.model, result.evidence) == ("ok", model, (instrument,))


def test_a_fit_to_the_first_seconds_is_not_the_bursts():
    subject, body = HEARD["gecam"]
    alert = read(subject, body.replace("T0+14", "T0+4"))
    assert alert.values.keys() == {"t90", "trigger_time", "announced"}
    assert alert.unread == (("fluence 3e-06", "the fit covers too little of the burst"),)


@pytest.mark.parametrize(
    ("subject", "body", "names"),
    [
        ("GRB 310214A: SVOM detection of a burst", "On behalf of the SVOM team. ECLAIRs triggered on GRB 310214A (burst-id sb31021403) at 2031-02-14T03:10:20 UTC. It lies at R.A., Dec. 150.25, -30.5 degrees.", ("GRB 310214A", "sb31021403")),
        ("EP310214a: Einstein Probe detection of an X-ray transient", "On behalf of the Einstein Probe team: it triggered WXT (ID: 01709990001) at 2031-02-14T03:10:20 (UTC), at R.A. = 150.25 deg, DEC = -30.5 deg. Its fluence is 1e-7 erg/cm2 (0.5-4 keV).", ("EP310214a", "EP 01709990001")),
    ],
)  # fmt: skip
def test_svoms_and_einstein_probes_first_alerts(shipped, subject, body, names):
    alert = read(subject, body)
    assert (alert.name, *alert.aliases) == names
    expected = {"trigger_time": TIME, "ra": 150.25, "dec": -30.5, "announced": 1}
    assert alert.values == pytest.approx(expected, 1e-12)
    assert merged(shipped, alert).evidence == ("prior",)


@pytest.mark.parametrize(
    ("subject", "body", "instrument"),
    [
        ("GRB 310214A: Fermi GBM Final Real-time Localization", "At 03:10:20 UT on 14 Feb 2031, GBM triggered on it, at RA = 150.2, Dec = -30.5.", "gbm"),
        ("GRB 310214A: a long GRB detected by INTEGRAL", "IBAS detected it at 03:10:20 UT. Its coordinates are RA: 150.2 [degrees] DEC: -30.5 [degrees].", "ibas"),
        ("GRB 310214A: MAXI/GSC detection", "MAXI triggered at 03:10:20 UT on a source at (R.A., Dec) = (150.2 deg, -30.5 deg).", "maxi"),
        ("GRB 310214A: Swift/BAT-GUANO arcminute localization", "BAT did not locate it (T0: 2031-02-14T03:10:20 UTC). We find RA, Dec = 150.2 -30.5 deg.", "gamma"),
        ("SVOM/sb31021403: SVOM detection of an X-ray transient", "At 2031-02-14T03:10:20 UTC ECLAIRs triggered, at R.A., Dec. 150.2, -30.5 degrees.", "eclairs"),
        ("EP310214a: EP-WXT detection of a fast X-ray transient and FXT follow-up", "The observation began at 2031-02-14T03:00:00. The transient started at 2031-02-14T03:10:20, at R.A. = 150.2, DEC = -30.5.", "wxt"),
    ],
)  # fmt: skip
def test_every_missions_first_circular_gives_a_time_a_place_and_the_prior(
    shipped, subject, body, instrument
):
    alert = read(subject, body)
    expected = {"trigger_time": TIME, "ra": 150.2, "dec": -30.5, "announced": 1}
    assert (alert.instrument, alert.values) == (instrument, pytest.approx(expected, 1e-12))
    assert merged(shipped, alert).evidence == ("prior",)


@pytest.mark.parametrize(
    "subject", ["AstroSat CZTI detection", "CALET-GBM detection", "Swift/BAT-GUANO detection"]
)
def test_other_missions_figures_are_not_taken_for_gbms(subject):
    figures = "T90 is 12 s. The fluence (10-1000 keV) is 3e-6 erg/cm2."
    alert = read(f"GRB 310214A: {subject}", f"Fermi GBM saw the short GRB too. {figures}")
    assert alert.instrument == "gamma"
    assert alert.values.keys().isdisjoint({"t90", "fluence", "epeak"})
    assert alert.values["called_short"]


def test_a_missions_look_at_the_afterglow_announces_nothing():
    assert not read("GRB 310214A: MAXI/GSC detection of the afterglow", TRIGGER[:40]).values


def test_wxts_figures_stay_out_of_the_stack(shipped):
    alert = read(
        "EP310214a: Einstein Probe detection of an X-ray transient",
        "It lasted for about 2 minutes. FXT saw a photon index of 2.2. The 0.5-4 keV spectrum has "
        "a photon index of 1.1 (-0.2/+0.2). The average unabsorbed 0.5-4 keV flux is "
        "3.5 (-0.3/+0.3) x 10^(-9) erg/s/cm^2.",
    )
    expected = {"wxt_duration": 120, "wxt_index": 1.1, "wxt_flux": 3.5e-9, "announced": 1}
    assert alert.values == pytest.approx(expected)
    assert [text for text, _ in alert.unread] == [
        "duration 120 s",
        "photon index 1.1",
        "mean flux 3.5e-09 erg/cm2/s",
    ]
    assert merged(shipped, alert).evidence == ("prior",)


def test_a_subject_that_names_a_team_does_not_hide_the_photometry():
    for subject in (
        "EP-WXT trigger 01709990001: optical counterpart",
        "GRB 310214A: upper limits in the BAT circle",
    ):
        alert = read(subject, "We detect the afterglow at r = 20.1 +/- 0.1 mag (AB).")
        assert (alert.instrument, [each.mag for each in alert.points]) == ("", [20.1])


def test_photometry_that_is_dated_days_apart_is_not_taken_as_simultaneous():
    table = "Date (UT)  Filter  Mag\n2031-02-14T04:00:00  r  19.10 +/- 0.05\n2031-02-16T04:00:00  i  22.10 +/- 0.05"
    alert = read("GRB 310214A: optical observations", f"We observed the afterglow:\n\n{table}")
    assert len(alert.points) == 2
    assert [each.passband for each in alone(alert).points] == ["r"]
    timed = as_measurement(alone(alert._replace(values={"trigger_time": TIME}))).photometry
    np.testing.assert_allclose(timed.time, [2980, 2980 + 2 * 86_400], atol=0.01)


def test_scrambled_first_alerts(shipped):
    chance = random.Random(2)
    circulars = [
        *HEARD.values(),
        (SWIFT, TRIGGER + DURATION + RATE + XRT + UVOT + DUST),
        (
            "Correction to GCN 90000 (GRB 310214B)",
            "The name should be GRB 310214B, not GRB 310214A.",
        ),
    ]
    odd = ["99:99:99", "2031-13-45T01:01:01", "GRB 319999A", "0", "-", "*", "_", "9" * 400, "٣.٣"]
    vocabulary = " ".join(map(" ".join, circulars)).split() + odd * 8
    statuses = set()
    for _ in range(1000):
        parts = [text.split() for text in chance.choice(circulars)]
        for words in chance.choices(parts, [1, 6], k=chance.randint(1, 8)):
            at = chance.randint(0, len(words))
            words[at : at + chance.randint(0, 2)] = chance.choices(
                vocabulary, k=chance.randint(0, 2)
            )
        result = shipped.predict_alert(samples.circular(90001, *map(" ".join, parts)))
        assert (result.status == "ok") == (result.z_est > 0) == (not result.reason)
        statuses.add(result.status)
    assert {"ok", "missing_input", "skipped"} <= statuses


def test_a_refined_analysis_that_retells_the_trigger_is_no_first_alert():
    assert "t90" not in read("GRB 310214A: Swift-BAT refined analysis", TRIGGER + DURATION).values


def test_a_subject_may_call_it_short():
    assert read("GRB 310214A: Swift detection of a short burst", TRIGGER).values["called_short"]


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("It starts with a first pulse, and the burst duration is 20 s.", "t90", 20 * conversion.T90_OVER_DURATION_BY_EYE),
        ("The first pulse peaks just after the burst began and has a T90 of 2 s.", "t90", None),
        ("The first pulse is hard; the T90 is 20 s.", "t90", 20),
        ("A power law fits poorly, but a Band function is the best fit, with Epeak = 200 keV.", "epeak", 200),
        ("A power law has an index of -1.5. It is well fit by a Band function with Epeak = 200 keV.", "epeak", 200),
    ],
)  # fmt: skip
def test_each_clause_speaks_for_itself(text, field, value):
    assert read(samples.GBM_SUBJECT, text).values.get(field) == pytest.approx(value)
