"""A correction takes back what was wrong, and no more."""

import pytest

import grbz_infer as grbz

GBM = (
    "A. Lee reports on behalf of the Fermi GBM Team: The GBM light curve has a duration (T90) of "
    "about 30 s (50-300 keV). The event fluence (10-1000 keV) is (5.0 +/- 0.2)E-0{} erg/cm^2."
)
SEEN = (
    "We observed 2.0 hr after the trigger. We detect the afterglow with g = {} +/- 0.2, "
    "r = 21.0 +/- 0.1 and i = 19.8 +/- 0.05 (AB)."
)


def after(estimator, *circulars):
    """The same in either order of arrival."""
    answers = []
    for order in (1, -1):
        tracker = grbz.Tracker(estimator)
        for number, (subject, body) in [*enumerate(circulars, 501)][::order]:
            tracker.update(
                {"circularId": number, "subject": f"GRB 310104A: {subject}", "body": body}
            )
        answers.append(tracker["GRB 310104A"])
    assert answers[0].to_dict() == answers[1].to_dict()
    return answers[0]


def test_a_corrected_fluence_leaves_the_duration(estimator):
    correction = (
        "A. Lee reports on behalf of the Fermi GBM Team: The fluence in GCN 501 was wrong. "
        "The event fluence (10-1000 keV) is (5.0 +/- 0.2)E-05 erg/cm^2."
    )
    wrong, right = (("Fermi GBM observation", GBM.format(power)) for power in (6, 5))
    corrected = after(estimator, wrong, ("Correction to GCN 501", correction))
    assert corrected.z_est == after(estimator, right).z_est != after(estimator, wrong).z_est


@pytest.mark.parametrize(
    ("first", "correction"),
    [
        (21.5, "The g-band magnitude in GCN 501 should read g = 23.5 +/- 0.2 (AB)."),
        (23.5, "The magnitudes in GCN 501 are correct, but the telescope was another."),
    ],
)
def test_the_other_magnitudes_stand(estimator, first, correction):
    seen = ("optical afterglow", SEEN.format(first))
    corrected = after(estimator, seen, ("Correction to GCN 501", correction))
    right = after(estimator, ("optical afterglow", SEEN.format(23.5)))
    assert corrected.z_est == pytest.approx(right.z_est)


def test_a_second_correction_keeps_the_first_circulars_time(estimator):
    again = "The magnitudes in GCN 501 were wrong. They are g = {} +/- 0.2, r = 21.0 +/- 0.1 (AB)."
    seen = ("optical afterglow", SEEN.format(21.5))
    later = ("optical observations", "We observed 9.0 hr after the trigger: z = 20.9 +/- 0.1 (AB).")
    first, second = (("Correction to GCN 501", again.format(mag)) for mag in (22.5, 23.5))
    undone = ("Correction to GCN 503", "The magnitudes in GCN 503 were wrong.")
    twice = after(estimator, seen, later, first, second, undone)
    assert twice.z_est == pytest.approx(after(estimator, seen, later, second).z_est)


def test_magnitudes_that_are_only_called_wrong_are_all_withdrawn(estimator):
    denial = ("Correction to GCN 501", "The magnitudes in GCN 501 are not correct.")
    assert (
        after(estimator, ("optical afterglow", SEEN.format(23.5)), denial).status == "missing_input"
    )


def test_a_converted_duration_near_two_seconds_gives_way_to_a_measured_t90(estimator):
    konus = (
        "A. Lee reports on behalf of the Konus-Wind team: The burst light curve has a total "
        "duration of ~2.2 s. The burst had a fluence of 6.0x10^-6 erg/cm2 and a 64-ms peak flux "
        "of 2.0x10^-6 erg/cm2/s (both in the 20 keV - 10 MeV energy range)."
    )
    circulars = [("Konus-Wind detection", konus), ("Fermi GBM observation", GBM.format(6))]
    assert after(estimator, circulars[0]).status == "short"
    assert after(estimator, *circulars).status == "ok"


@pytest.mark.parametrize(("kind", "is_flagged"), [("a", False), ("a possibly short", True)])
def test_a_burst_that_its_first_alert_calls_short_stays_flagged(estimator, kind, is_flagged):
    alert = "At 03:00:01 UT, the Swift Burst Alert Telescope (BAT) triggered and located it."
    seen = ("optical afterglow", SEEN.format(22))
    result = after(estimator, (f"Swift detection of {kind} burst", alert), seen)
    assert (result.status, "ambiguous_class" in result.flags) == ("ok", is_flagged)
