"""The many ways of writing a value, and the many values that must not be taken."""

# A wording is easier to read on one line.
# ruff: noqa: E501

import pytest

from grbz_infer.bursts.conversion import T90_OVER_TOTAL_DURATION
from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts import samples

GBM, KONUS, BAT = samples.GBM_SUBJECT, samples.KONUS_SUBJECT, samples.BAT_SUBJECT
SIGMAS_IN_90 = 1.644854


def values(subject, body):
    return dict(read_message(samples.circular(1, subject, body)).values)


def central(subject, body):
    return {k: v for k, v in values(subject, body).items() if not k.endswith("_err")}


def spectrum(subject, body, prefix=""):
    found = values(subject, body)
    return tuple(found.get(prefix + name) for name in ("alpha", "beta", "epeak"))


def test_a_gbm_circular():
    assert values(GBM, samples.GBM) == pytest.approx(samples.GBM_VALUES)


def test_a_konus_circular():
    errors = {
        "fluence_err": 4e-6, "peak_flux_err": 1e-6, "alpha_err": 0.11, "beta_err": 0.25,
        "epeak_err": 25, "peak_alpha_err": 0.16, "peak_epeak_err": 45,
    }  # fmt: skip
    expected = {
        "t90": 50 * T90_OVER_TOTAL_DURATION, "converted": 1, "fluence": 4e-5, "peak_flux": 9e-6,
        "peak_window": 0.064, "emin": 20, "emax": 1e4, "alpha": -0.9, "beta": -2.4, "epeak": 250,
        "peak_alpha": -0.5, "peak_epeak": 400,
    } | {name: error / SIGMAS_IN_90 for name, error in errors.items()}  # fmt: skip
    assert values(KONUS, samples.KONUS) == pytest.approx(expected)


def test_a_bat_circular():
    errors = {"t90_err": 3.3, "alpha_err": 0.1, "fluence_err": 2e-7, "peak_photon_flux_err": 0.3}
    expected = {
        "t90": 42, "alpha": -1.55, "fluence": 2.5e-6, "peak_photon_flux": 1.9, "peak_window": 1,
        "emin": 15, "emax": 150,
    } | {name: error / SIGMAS_IN_90 for name, error in errors.items()}  # fmt: skip
    assert values(BAT, samples.BAT) == pytest.approx(expected)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n", "\\n"),
        lambda text: text.replace(" ", "\n"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("-", "−").replace("+/−", "±"),
        lambda text: text.replace("+/-", "&plusmn;"),
        lambda text: text.replace("+/-", "\ufffd\ufffd"),
        lambda text: text.replace("+/-", r"$\pm$").replace("alpha", r"$\alpha$"),
        lambda text: text.replace("alpha", "α").replace("beta", "β").replace("cm^2", "cm²"),
        lambda text: text.replace("(", r"\(").replace("~", r"\~").replace("Epeak", "**Epeak**"),
    ],
)
@pytest.mark.parametrize(
    ("subject", "body"), [(GBM, samples.GBM), (KONUS, samples.KONUS), (BAT, samples.BAT)]
)
def test_typography_changes_nothing(subject, body, rewrite):
    assert values(subject, rewrite(body)) == values(subject, body)


@pytest.mark.parametrize(
    ("written", "error"),
    [
        ("(2.5 +/- 0.2)E-06 erg/cm^2", 2e-7),
        ("(2.5+/-0.2)e-6 ergs/cm2", 2e-7),
        ("(2.5 +/- 0.2) E-6 erg cm-2", 2e-7),
        ("2.5 +- 0.2 x 10^-06 erg/cm2", 2e-7),
        ("2.5 +/- 0.2 E-06 erg/cm^2", 2e-7),
        ("2.5(-0.1,+0.3)x10^-6 erg/cm2", 2e-7),
        ("2.5 (+0.3/-0.1) X 10^-6 erg/cm2", 2e-7),
        ("2.5(-0.1, +0.3)10^-6 erg/cm2", 2e-7),
        ("(2.5 +0.3/-0.1)E-6 erg/cm^2", 2e-7),
        ("(2.5 -0.1 +0.3)*10^(-6) erg/cm**2", 2e-7),
        ("(2.5 0.2)x10-6 erg/cm2", 2e-7),
        ("(2.5 ± 0.2) × 10⁻⁶ erg cm⁻²", 2e-7),
        (r"$2.5^{+0.3}_{-0.1} \times 10^{-6}$ erg cm$^{-2}$", 2e-7),
        ("2.5e-6 +/- 2e-7 erg/cm2", 2e-7),
        ("(2.5E-06 +/- 0.2E-06) erg/cm2", 2e-7),
        ("2.5 x 10^-6 +/- 0.2 x 10^-6 erg/cm2", 2e-7),
        ("2.5 (+/- 0.2) x 10**-6 erg/cm2", 2e-7),
        ("(25 +/- 2)E-07 erg/cm^2", 2e-7),
        ("2.5e-6 +/- 0.2 erg/cm2", None),
        ("~2.5x10^-6 erg/cm2", None),
        ("about 2.5E-6 ergs per cm^2", None),
        ("2.5 10^-6 erg/cm2", None),
        ("0.0000025 erg/cm2", None),
    ],
)
def test_numbers(written, error):
    found = values(GBM, f"The fluence (10-1000 keV) is {written}.")
    assert (found["fluence"], found.get("fluence_err")) == pytest.approx((2.5e-6, error))


@pytest.mark.parametrize(
    ("text", "band"),
    [
        ("The fluence (8-1000 keV) is X.", (8, 1000)),
        ("The fluence (8 keV - 40 MeV) is X.", (8, 4e4)),
        ("The fluence in the 8keV-1MeV band is X.", (8, 1000)),
        ("The fluence between 50 and 300 keV is X.", (50, 300)),
        ("The fluence from 8 keV to 1.5 MeV is X.", (8, 1500)),
        ("The fluence (0.02-10 MeV) is X.", (20, 1e4)),
        ("The fluence (10-1,000 keV) is X.", (10, 1000)),
        ("The 50-300 keV fluence is X.", (50, 300)),
        ("We find a fluence of X in the 50 - 300 keV energy range.", (50, 300)),
        ("We find a fluence of X (50-300 keV).", (50, 300)),
        ("In the 8-900 keV band, we estimate from this fit a fluence of X.", (8, 900)),
        ("The fluence over T0-2 s to T0+30 s is X.", (10, 1000)),
        ("Fluence (8-1000 keV): X", (8, 1000)),
        ("The fluence (8-1000 keV) of the burst amounts to X.", (8, 1000)),
        (
            "The fluence (50-300 keV) is 1e-6 erg/cm2 and the fluence (10-1000 keV) is X.",
            (10, 1000),
        ),
        ("The fluence is X in 8-1000 keV and 9e-6 erg/cm2 in 8 keV-40 MeV.", (8, 1000)),
    ],
)
def test_bands(text, band):
    found = values(GBM, text.replace("X", "2.5e-6 erg/cm2"))
    assert found == {"fluence": 2.5e-6, "emin": band[0], "emax": band[1]}


@pytest.mark.parametrize(
    "text",
    [
        "The fluence (10-1000 keV) is < X.",
        "The fluence (10-1000 keV) is less than X.",
        "The fluence (10-1000 keV) is at least X.",
        "The 3 sigma upper limit on the fluence (10-1000 keV) is X.",
        "The fluence upper limit (10-1000 keV) is X.",
        "The fluence (10-1000 keV) is X (lower limit).",
        "The fluence (10-1000 keV) is X, which is only a lower limit.",
        "The fluence (10-1000 keV) is X. Because of saturation, this value is a lower limit.",
        "The fluence is X. The detectors saturated. So the fluence should be taken as a lower limit.",
        "The precursor has a fluence (10-1000 keV) of X.",
        "The fluence (10-1000 keV) of the first pulse is X.",
        "The fluence (10-1000 keV) is X for the extended emission.",
        "A weak precursor came 80 s earlier. Its fluence (10-1000 keV) is X.",
        "The spectrum of the precursor is a power law. The event fluence in this interval is X.",
        "The fluence of the most intense part is X (10-1000 keV).",
        "Assuming a typical spectrum, the fluence (10-1000 keV) would be X.",
        "For comparison, GRB 300101A had a fluence (10-1000 keV) of X.",
        "Konus-Wind measured a fluence of X (20 keV - 10 MeV).",
        "The fluence in the rest-frame 1-10000 keV band is X.",
        "The fluence above 100 MeV is X.",
        "The first 5 s are best fit by a power law. The fluence in this interval is X.",
        "The spectrum of the short spike from T+0 to T+0.5 s is hard. The fluence is X.",
        "We set upper limits with a Band function. Over 8 s, the fluence is X.",
        "T90 (50-300 keV) is unknown, and the fluence is X.",
        "The fluence (10-1000 keV) is 3.1 X.",
        "The fluence (10-1000 keV) is between 1e-6 and X.",
        "The fluence (10-1000 keV) is 2,5e-6 erg/cm2.",
        "The fluence (10-1000 keV) is 2.5 x 10^6 erg/cm2.",
        "The fluence (10-1000 keV) is X. The fluence (10-1000 keV) is 7e-6 erg/cm2.",
        "The fluence is unknown, but the mean flux (10-1000 keV) is X.",
    ],
)
def test_what_is_not_the_fluence(text):
    assert "fluence" not in values(GBM, text.replace("X", "2.5e-6 erg/cm2"))


@pytest.mark.parametrize(
    "text",
    [
        "The precursor has a fluence of Y. The total burst fluence is X.",
        "The total fluence is X, of which the first pulse has a fluence of Y.",
        "The first pulse has a fluence of Y, and the whole burst has a fluence of X.",
        "The first episode is soft. The fluence is X.",
        "The fluence is X. For the second interval the fluence is Y.",
        "The spectrum of the precursor is soft. The time-averaged spectrum is hard. The fluence is X.",
        "The fluence was incorrectly given as Y. The correct fluence is X.",
        "The fluence, assuming the best-fit model, is X.",
        "Assuming the CPL model, the burst had a fluence of X.",
    ],
)
def test_the_whole_bursts_fluence_among_others(text):
    text = text.replace("X", "2.5e-6 erg/cm2").replace("Y", "1e-7 erg/cm2")
    assert values(GBM, text)["fluence"] == 2.5e-6


def test_konus_has_no_usual_band():
    assert values(KONUS, "The burst had a fluence of 2.5e-6 erg/cm2.") == {}


@pytest.mark.parametrize(
    ("text", "window"),
    [
        ("a 64-ms peak flux, measured from T0+1.024 s, of X", 0.064),
        ("a 256 ms peak flux measured from T0 + 2 s X", 0.256),
        ("a 2.944-s peak energy flux of X", 2.944),
        ("a 16 msec peak flux of X", 0.016),
        ("a one-second peak flux of X", 1),
        ("a 1 second peak flux of X", 1),
        ("a peak flux on 64-ms time scale X", 0.064),
        ("a peak flux on the 0.256-sec timescale of X", 0.256),
        ("a peak flux measured over 1.024 s of X", 1.024),
        ("a peak flux (64 ms) of X", 0.064),
        ("a peak flux of X on a 16-ms time scale", 0.016),
        ("a peak flux, measured from T0+0.5 s, of X", None),
        ("a 64-ms mean flux of X", None),
        ("a 64-ms peak flux below X", None),
    ],
)
def test_peak_timescales(text, window):
    body = f"It had a fluence of 2e-5 erg/cm2 and {text} (both in the 20 keV - 2 MeV range)."
    expected = {"fluence": 2e-5, "emin": 20, "emax": 2000}
    if window:
        expected |= {"peak_flux": 3e-6, "peak_window": window}
    assert values(KONUS, body.replace("X", "3e-6 erg/cm2/s")) == pytest.approx(expected)


@pytest.mark.parametrize(
    "unit",
    ["ph/s/cm^2", "ph/cm2/sec", "photons/cm2/s", "ph cm-2 s-1", "ph s^-1 cm^-2", "phot/cm2/s"],
)
def test_photon_flux_units(unit):
    assert values(BAT, f"The 1-s peak flux is 4.5 {unit}.")["peak_photon_flux"] == 4.5


@pytest.mark.parametrize(
    ("text", "window"),
    [
        ("The peak flux measured from T+2.5 sec", 1),
        ("The 20-ms binned peak flux", 0.02),
        ("With 20 ms sampling, the peak flux", None),
    ],
)
def test_bats_usual_timescale_holds_only_if_no_other_is_named(text, window):
    assert values(BAT, f"{text} is 4.5 ph/cm2/s.").get("peak_window") == window


def test_a_peak_flux_in_another_band_is_dropped():
    body = (
        "The fluence (10-1000 keV) is 2e-6 erg/cm2. The 1-s peak flux (50-300 keV) is 4 ph/s/cm2."
    )
    assert values(GBM, body) == {"fluence": 2e-6, "emin": 10, "emax": 1000}


def test_a_peak_flux_in_nearly_the_same_band_keeps_its_own():
    found = values(GBM, samples.GBM.replace("in the 10-1000 keV band", "in the 8-1000 keV band"))
    own = {"peak_photon_flux_emin": 8, "peak_photon_flux_emax": 1000}
    assert found == pytest.approx(samples.GBM_VALUES | own)


def test_of_two_peak_fluxes_the_one_nearer_a_second_is_taken():
    body = "The 64-ms peak photon flux is 9 ph/s/cm2, and the 1.024-s peak flux is 4 ph/s/cm2."
    assert values(GBM, body) == {
        "peak_photon_flux": 4,
        "peak_window": 1.024,
        "emin": 10,
        "emax": 1000,
    }


def test_a_list_of_labels_then_of_values():
    body = "The fluence and 64-ms peak flux (20-1500 keV) are 2e-6 erg/cm2 and 5e-7 erg/cm2/s"
    for ending in (", respectively.", "."):
        found = values(KONUS, body + ending)
        assert (found["fluence"], found["peak_flux"]) == (2e-6, 5e-7)


@pytest.mark.parametrize(
    ("subject", "text", "t90"),
    [
        (GBM, "It has one pulse with a duration (T90) of about 12 s (50-300 keV).", 12),
        (GBM, "It has a T90 duration of approximately 12 seconds.", 12),
        (GBM, "The duration (T90, 50-300 keV) is ~12 s.", 12),
        (GBM, "The T90 of GRB 310214A is 12 +/- 2 s.", 12),
        (GBM, "T_90 = 12 (+2/-1) sec.", 12),
        (GBM, "The burst has a duration of about 12 s (50-300 keV).", 12),
        (GBM, "The duration (T90) is 640 ms.", 0.64),
        (GBM, "The duration (T90) is about 2 minutes.", 120),
        (GBM, "The duration (T90) is 1,200 s.", 1200),
        (GBM, "T90 is 12 s (50-300 keV), and T90 is 15 s (8-1000 keV).", 12),
        (GBM, "The light curve has a spike and a weaker second pulse with a duration (T90) of 12 s.", 12),
        (GBM, "The light curve has a precursor with a duration of 2 s; the burst's T90 is 12 s.", 12),
        (GBM, "The T90 of the precursor is 3 s. The T90 of the whole burst is 12 s.", 12),
        (GBM, "The GBM light curve shows a precursor followed by a bright pulse, with a total duration (T90) of 12 s.", 12),
        (GBM, "GRB 310214A, also detected by Swift/BAT, has a duration (T90) of 12 s.", 12),
        (BAT, "T90 (15-350 keV) is (12 +- 1) sec.", 12),
        (BAT, "T90 in the 15-350 keV band is estimated to be 12 s.", 12),
        (BAT, "The light curve has a duration of about 30 sec. T90 is 12 sec.", 12),
        (BAT, "T50 is 4 s and T90 is 12 s.", 12),
        (KONUS, "The total duration is ~30 s, and T90 = 12 s.", 12),
        (GBM, "The light curve has a precursor and a main pulse with a duration (T90) of 12 s.", 12),
        (GBM, "The burst consists of a spike and a soft tail, with a duration (T90) of 12 s.", 12),
        (GBM, "The light curve shows a precursor at about T0-60 s, with a duration (T90) of 12 s.", None),
        (BAT, "For the precursor, we find the following. T90 is 12 s.", None),
        (GBM, "The burst has several short pulses over a total duration (T90) of 12 s.", 12),
        (GBM, "It opens with a precursor. The total duration (T90) between 8 and 1000 keV is 12 s.", 12),
        (BAT, "The second peak has a softer spectrum. T90 (15-350 keV) is 12 sec.", 12),
        (BAT, "The main peak occurs at T+1 s T90 (15-350 keV) is 12 +- 2. sec.", 12),
        (BAT, "The *T90* is _12_ sec.", 12),
        (BAT, "*T*90 is *12 +/- 1 sec*.", 12),
        (GBM, "It has a spike with a duration (T90) of 1 s followed by extended emission.", None),
        (BAT, "T90 is 12 s. This value is only for the first peak.", None),
        (GBM, "T90 is between 12 s and 20 s.", None),
        (GBM, "T90 > 12 s.", None),
        (GBM, "It has a T90 of over 12 s.", None),
        (GBM, "The T90 of the 64 ms light curve is uncertain.", None),
        (GBM, "T90 (64 ms binning) is uncertain.", None),
        (GBM, "The T90 is at least 12 s.", None),
        (GBM, "A lower limit on the T90 is 12 s.", None),
        (BAT, "T90 (15-350 keV) is 12 sec, but this is a lower limit.", None),
        (GBM, "T90 is 10-12 s.", None),
        (GBM, "T50 and T90 = 4 s and 12 s.", None),
        (GBM, "The rest-frame T90 is 12 s.", None),
        (GBM, "T90 ~ 12 s and Ep ~ 900 keV in the GRB rest frame.", None),
        (GBM, "The precursor has a T90 of 12 s.", None),
        (GBM, "The light curve shows a precursor with a duration (T90) of 12 s.", None),
        (GBM, "For the first episode, T90 is 12 s.", None),
        (GBM, "T90 is 12 s for the initial spike.", None),
        (GBM, "A precursor came first. It has a T90 of 12 s.", None),
        (GBM, "The Swift/BAT T90 is 12 s.", None),
        (GBM, "This resembles GRB 300101A, whose T90 was 12 s.", None),
        (GBM, "T90 is 12 s. T90 is 40 s.", None),
        (BAT, "The light curve has a duration of about 12 sec.", None),
    ],
)  # fmt: skip
def test_t90(subject, text, t90):
    assert central(subject, text) == pytest.approx({} if t90 is None else {"t90": t90})


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("The light curve has a multipeaked structure with a total duration of ~20 s.", 20),
        ("The light curve shows a single pulse with a duration of ~20 s.", 20),
        ("The total duration of the burst is about 20 sec.", 20),
        ("As observed by Konus-Wind it had a duration of ~20 s.", 20),
        ("The burst lasted ~20 s.", 20),
        ("The light curve has a spike followed by weaker emission, with a total duration of ~20 s.", 20),
        ("The burst duration T100 is 20 s.", 20),
        ("The first pulse has a duration of ~3 s. The total burst duration is ~20 s.", 20),
        ("A precursor with a duration of 3 s is followed by a pulse; the total duration is 20 s.", 20),
        ("It starts with a weak precursor, followed by the main pulse; the total duration is 20 s.", 20),
        ("The light curve shows a pulse with a duration of ~3 s, followed by weaker emission.", None),
        ("It has a pulse with a duration of ~3 s. This is followed by emission to T0+90 s.", None),
        ("The light curve shows two pulses, each with a duration of ~3 s.", None),
        ("The light curve shows a precursor, which starts at T0-60 s and has a total duration of ~3 s.", None),
        ("The second episode has a total duration of ~3 s.", None),
        ("The main pulse has a duration of ~3 s.", None),
        ("The count rate rises in the interval from T0-3 s to T0+20 s.", None),
    ],
)  # fmt: skip
def test_total_duration(text, total):
    expected = {"t90": total * T90_OVER_TOTAL_DURATION, "converted": 1} if total else {}
    assert values(KONUS, text) == pytest.approx(expected)


CUTOFF, BAND, NOTHING = (-0.8, None, 200), (-0.7, -2.3, 180), (None, None, None)
SHORTHAND = {
    "<cutoff>": "alpha = -0.8 +/- 0.1 and Epeak = 200 +/- 20 keV",
    "<band>": "Epeak = 180 +/- 25 keV, alpha = -0.7 +/- 0.1, and beta = -2.3 +/- 0.2",
    "<other>": "alpha = -1.4 and Epeak = 55 keV",
}


def spelt_out(text):
    for short, long in SHORTHAND.items():
        text = text.replace(short, long)
    return text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The spectrum is best fit by a Comptonized model with <cutoff>.", CUTOFF),
        ("The spectrum is adequately fit by a cut-off power law (<cutoff>).", CUTOFF),
        ("A CPL fit yields <cutoff>.", CUTOFF),
        ("It is well described by a power law with a high-energy exponential cutoff, <cutoff>.", CUTOFF),
        ("It is best fit by an exponentially cut off power law with <cutoff>.", CUTOFF),
        ("It is best fit by a power law with a cutoff. The power law index is -0.8 and the cutoff energy, parametrized as E_peak, is 0.2 MeV.", CUTOFF),
        ("A cutoff power law has a photon index of -0.8 and a peak energy of 200 keV.", CUTOFF),
        ("The spectrum is best fit by a Band function with <band>.", BAND),
        ("The spectrum is best fit by the Band GRB model with <band>.", BAND),
        ("The spectrum is best fit by the Band et al. (1993) function with <band>.", BAND),
        ("A Band fit has a low-energy index of -0.7, a high-energy index of -2.3 and Ep = 180 keV.", BAND),
        ("Model: Band function\nalpha: -0.7\nbeta: -2.3\nEpeak: 180 keV", BAND),
        ("It is best fit by a Band function with <band>. A CPL fits equally well, with <cutoff>.", BAND),
        ("It is best fit by a CPL with <cutoff>. It is also well fit by a Band function with <band>.", CUTOFF),
        ("It is best fit by a CPL with <cutoff>, although a Band function with <band> fits as well.", CUTOFF),
        ("A Band function fits equally well, with <band>. It is best fit by a CPL with <cutoff>.", CUTOFF),
        ("A CPL gives <cutoff>. However, a Band function with <band> provides a better fit.", BAND),
        ("A CPL gives <cutoff>. A Band function gives <band>. The Band function is preferred.", BAND),
        ("It is well fit by a CPL with <cutoff>. A Band function with <band> does not improve the fit.", CUTOFF),
        ("It is best fit by a CPL with <cutoff>. A Band function gives a slightly better C-stat, with <band>.", CUTOFF),
        ("A power law with index -1.6 is a poor fit. A CPL gives <cutoff>.", CUTOFF),
        ("It is better fit by a CPL than by a simple power law. This gives <cutoff>.", CUTOFF),
        ("It is best fit by a Band function, whose parameters will follow. A CPL gives <cutoff>.", NOTHING),
        ("It is best fit by a simple power law with index -1.6 +/- 0.1.", (-1.6, None, None)),
        ("It is best fit by a power law with index 1.6. A CPL gives <cutoff>.", (-1.6, None, None)),
        ("It is best fit by a Band function with <cutoff> and beta < -2.5.", CUTOFF),
        ("It is best fit by a Band function with <cutoff> and beta = -2.5 (fixed).", CUTOFF),
        ("It is best fit by a Band function with <cutoff>, with beta fixed at -2.5.", CUTOFF),
        ("A Band fit, fixing beta = -2.5, gives <cutoff>.", CUTOFF),
        ("A Band fit, with beta fixed, gives <cutoff>.", CUTOFF),
        ("It is best fit by a Band function with <cutoff> and beta = -2.9 (< -2.4).", CUTOFF),
        ("It is best fit by a Band function with <cutoff> and beta = 2.9.", CUTOFF),
        ("It is best fit by a CPL with alpha = -0.8 and Epeak > 900 keV.", NOTHING),
        ("It is best fit by a CPL with alpha = -0.8 and a cutoff energy E0 = 170 keV.", NOTHING),
        ("It is best fit by a CPL with <cutoff>, or Epeak = 600 keV in the rest frame.", CUTOFF),
        ("It is best fit by a CPL with <cutoff>. At z = 2, Epeak is 600 keV.", CUTOFF),
        ("The rest-frame Epeak is 600 keV. It is best fit by a CPL with <cutoff>.", CUTOFF),
        ("Epeak_rest = 600 keV, Ep,z = 600 keV and Ep,i = 600 keV.", NOTHING),
        ("Epeak is 600 keV in the source frame.", NOTHING),
        ("Assuming a Band function with <band>, we set a limit.", NOTHING),
        ("We adopt a typical Band spectrum. Its parameters are <band>.", NOTHING),
        ("For a Band function with <band> (assumed), the flux is small.", NOTHING),
        ("The precursor is best fit by a CPL with <other>.", NOTHING),
        ("The spectrum of the precursor is best fit by a CPL. The parameters are <other>.", NOTHING),
        ("A CPL fit to the second pulse gives <other>.", NOTHING),
        ("For the first episode, the time-averaged spectrum is best fit by a CPL with <other>.", NOTHING),
        ("The precursor is best fit by a CPL with <other>. The time-averaged spectrum is best fit by a Band function with <band>.", BAND),
        ("The precursor is best fit by a CPL with <other>. The main emission is best fit by a Band function with <band>.", BAND),
        ("The spectrum from T0 to T0+3 s is best fit by a CPL with <other>. The time-averaged spectrum from T0 to T0+40 s is best fit by a Band function with <band>.", BAND),
        ("The spectrum from T0 to T0+3 s is best fit by a CPL with <other>. The spectrum from T0+3 s to T0+9 s is best fit by a CPL with <cutoff>.", NOTHING),
        ("With <band> (the normal template), the burst is faint.", NOTHING),
        ("The rest-frame values are as follows. Epeak = 600 keV.", NOTHING),
        ("The spectrum of the precursor is a power law. The index of the time-averaged spectrum is -1.6.", NOTHING),
        ("The index of the 1-s peak spectrum is hard. The index of the time-averaged spectrum is -1.6.", (-1.6, None, None)),
        ("The LAT spectrum is best fit by a power law with index -2.1.", NOTHING),
        ("It is best fit by a blackbody with kT = 30 keV. A CPL gives <cutoff>.", NOTHING),
        ("A Band fit gives alpha, beta = -0.7, -2.3 and Epeak = 180 keV.", (None, None, 180)),
    ],
)  # fmt: skip
def test_the_best_fit(text, expected):
    assert spectrum(GBM, spelt_out(text)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "peak",
    [
        "The spectrum near the maximum count rate",
        "The spectrum at the peak",
        "The peak spectrum",
        "The spectrum of the burst maximum (from T0+1 to T0+2 s)",
        "The spectrum at the maximum count rate, measured from T0+1 to T0+2 s,",
        "The spectrum of the brightest second",
    ],
)
def test_the_peak_spectrum_in_either_order(peak):
    first = spelt_out(f"{peak} is best fit by a CPL with <cutoff>.")
    second = spelt_out("The time-integrated spectrum is best fit by a Band function with <band>.")
    for body in (f"{first} {second}", f"{second} {first}"):
        assert (spectrum(KONUS, body), spectrum(KONUS, body, "peak_")) == (BAND, CUTOFF)
    assert spectrum(KONUS, first) == NOTHING


@pytest.mark.parametrize(
    ("subject", "text", "alpha"),
    [
        (KONUS, "A CPL, dN/dE ~ E^(-alpha)*exp(-E*(2-alpha)/Ep), gives alpha = 0.9", -0.9),
        (KONUS, "A CPL, dN/dE ~ E^-alpha exp(-E/E0), gives alpha = -0.3", 0.3),
        (KONUS, "A CPL, dN/dE ~ E^{alpha}*exp(-(2+alpha)*E/Ep), gives alpha = 0.9", 0.9),
        (KONUS, "A CPL gives alpha = -0.9", -0.9),
        (KONUS, "A CPL gives alpha = 0.9", None),
        (GBM, "A CPL gives an index of 0.9", 0.9),
        (BAT, "A cutoff power law gives a photon index 0.9 +- 0.2,", -0.9),
        (BAT, "A cutoff power law gives a photon index -0.3 +- 0.9,", 0.3),
        (BAT, "A Band function gives alpha = -0.9, beta = -2.4", -0.9),
        (BAT, "A Band function gives alpha = 0.9, beta = 2.4", -0.9),
    ],
)
def test_the_sign_of_alpha(subject, text, alpha):
    assert spectrum(subject, f"{text} and Ep = 90 keV.")[::2] == (alpha, 90)


@pytest.mark.parametrize(
    ("subject", "statement", "sigmas"),
    [
        (KONUS, "All the quoted errors are at the 90% confidence level.", SIGMAS_IN_90),
        (KONUS, "Uncertainties are estimated at the 68% c.l.", 1),
        (KONUS, "The errors are given at the 1 sigma level.", 1),
        (KONUS, "Errors are 2-sigma.", 2),
        (KONUS, "We quote 90% confidence errors.", SIGMAS_IN_90),
        (KONUS, "The 3 sigma error box is small.", None),
        (KONUS, "Lag errors are 1 sigma. Other errors are at 90% confidence.", None),
        (GBM, "The position has a 1-sigma uncertainty, and 90% of GRBs lie within it.", 1),
        (GBM, "Errors are at the 90% level.", SIGMAS_IN_90),
        (BAT, "", SIGMAS_IN_90),
    ],
)
def test_errors_become_one_sigma(subject, statement, sigmas):
    found = values(subject, f"Epeak is 100 +/- 10 keV. {statement}")
    assert found.get("epeak_err") == pytest.approx(sigmas and 10 / sigmas)


def test_an_error_rounded_to_zero_is_not_a_fixed_parameter():
    assert "peak_photon_flux_err" not in values(BAT, "The peak flux is 0.3 +- 0.0 ph/cm2/s.")


MEASUREMENTS = "T90 is 12 s. The fluence (20-500 keV) is 2e-6 erg/cm2."


@pytest.mark.parametrize(
    ("subject", "opening", "name"),
    [
        ("GRB310214: Fermi-GBM detection", "", "GRB 310214"),
        ("Konus-Wind observation of GRB 310214b", "It outshone GRB 300101A.", "GRB 310214B"),
        ("EP310214a / GRB 310214A: Fermi GBM Observation", "", "GRB 310214A"),
        ("Fermi GBM trigger 310214123", "GBM triggered on GRB 310214123.", "GRB 310214123"),
        ("GRB 310214A: Fermi Gamma-ray Burst Monitor detection", "", "GRB 310214A"),
        ("GRB 310214A, Swift/BAT refined analysis", "", "GRB 310214A"),
        ("IPN triangulation and Konus spectrum of GRB 310214", "", "GRB 310214"),
        ("", "GRB 310214A triggered Konus-Wind at noon; Swift-BAT saw it too.", "GRB 310214A"),
        ("", "The GBM light curve has one pulse.", ""),
    ],
)
def test_names_and_teams(subject, opening, name):
    alert = read_message(samples.circular(1, subject, f"{opening} {MEASUREMENTS}"))
    assert (alert.name, alert.fault, alert.values["t90"]) == (name, None, 12)


@pytest.mark.parametrize(
    ("subject", "opening", "reason"),
    [
        ("Konus-Wind detection of a burst from SGR 1806-20", "", "magnetar"),
        ("Fermi GBM observation of SGR J1935+2154", "It was first taken for GRB 310214A.", "magnetar"),
        ("GRB 310214A: Konus-Wind detection of a magnetar giant flare", "", "magnetar"),
        ("", "A bright burst from SGR 1935+2154 triggered Konus-Wind at noon.", "magnetar"),
        ("", "SGR 1935+2154 triggered Konus-Wind at noon.", "magnetar"),
        (BAT, "We conclude that this event is likely a new magnetar.", "magnetar"),
        ("Fermi GBM trigger 310214123 is not a GRB", "", "not a GRB"),
        ("Swift J1234.5-6789: Swift-BAT refined analysis", "Unlike GRB 300101A, it repeats.", "no GRB"),
        ("Fermi GBM detection of GRB 310214A and GRB 310214B", "", "more than one"),
        ("GRB 310214A: Upper limits from Fermi-GBM", "", "only limits"),
        ("GRB 310214A: Swift-XRT observations of the GBM burst", "", "not from"),
        ("GRB 310214A: NewSat detection", "The GBM team saw it too.", "not from"),
        ("GRB 310214A: detection", "On behalf of the AGILE team: GBM triggered too.", "not from"),
        ("GRB 310214A: optical limits for the GBM burst", "On behalf of the NewScope team:", "not from"),
    ],
)  # fmt: skip
def test_circulars_that_are_skipped(subject, opening, reason):
    alert = read_message(samples.circular(1, subject, f"{opening} {MEASUREMENTS}"))
    assert (alert.fault.status, alert.values) == ("skipped", {})
    assert reason in alert.fault.reason
