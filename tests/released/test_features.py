"""Golden input rows: what a released model is given for a burst, after each conversion.

The expected values come from the formulas of docs/reference/fields.md, with scipy's integration
and none of the package's physics.
"""

from math import exp, inf, log, nan

import pytest
from scipy.integrate import quad

import grbz_infer as grbz
from grbz_infer.inference.features import prepare_table

PROMPT, SWIFT, PAPER = "my-prompt", "my-swift", "my-kw-gbm-comp-fluence-flux"
GBM, BAT, KONUS = (10, 1000), (15, 150), (20, 10_000)
TYPICAL = (-1, -2.3, 180)
FROM_64_MS = 1 / 1.57

BAND = {"alpha": -0.9, "beta": -2.4, "epeak": 250}
CUTOFF = {"alpha": -0.9, "epeak": 250}
PEAK = {"peak_alpha": -0.5, "peak_epeak": 400}
IN_KONUS, IN_BAT = ({"emin": low, "emax": high} for low, high in (KONUS, BAT))


def moved(spectrum, source, target, photons=False):
    """The flux in the target band over that in the source's (Band et al. 1993)."""
    alpha, beta, epeak = spectrum
    joint = inf if beta is None else epeak * (alpha - beta) / (2 + alpha)

    def per_log_energy(log_energy):
        energy = exp(log_energy)
        below = min(energy, joint)
        counts = below**alpha * exp(-(2 + alpha) * below / epeak) * (energy / below) ** (beta or 0)
        return counts * energy ** (1 if photons else 2)

    wanted, given = (
        quad(per_log_energy, *map(log, band), epsabs=0)[0] for band in (target, source)
    )
    return wanted / given


# Each has the model, the burst's fields beside T90, and the inputs that differ from those fields.
CASES = {
    "nothing to convert": (
        PROMPT,
        BAND | PEAK | {"fluence": 1e-5, "peak_flux": 1e-6, "peak_photon_flux": 6, "redshift": 2},
        {},
    ),
    "another band, by a Band fit": (
        PROMPT,
        BAND | IN_KONUS | {"fluence": 4e-5},
        {"fluence": 4e-5 * moved((-0.9, -2.4, 250), KONUS, GBM)},
    ),
    "another band, each flux by its own fit": (
        PROMPT,
        CUTOFF | PEAK | IN_KONUS | {"fluence": 4e-5, "peak_flux": 5e-6, "peak_photon_flux": 20},
        {
            "fluence": 4e-5 * moved((-0.9, None, 250), KONUS, GBM),
            "peak_flux": 5e-6 * moved((-0.5, None, 400), KONUS, GBM),
            "peak_photon_flux": 20 * moved((-0.5, None, 400), KONUS, GBM, photons=True),
        },
    ),
    "another band, a peak by the time-integrated fit": (
        PROMPT,
        CUTOFF | IN_KONUS | {"peak_flux": 5e-6},
        {"peak_flux": 5e-6 * moved((-0.9, None, 250), KONUS, GBM)},
    ),
    "another band, with no fit": (
        PROMPT,
        {"fluence": 3e-6, "emin": 50, "emax": 300},
        {"fluence": 3e-6 * moved(TYPICAL, (50, 300), GBM)},
    ),
    "a power law is hidden, and never extrapolated": (
        PROMPT,
        IN_BAT | {"alpha": -1.5, "fluence": 2e-6},
        {"alpha": nan, "fluence": 2e-6 * moved(TYPICAL, BAT, GBM)},
    ),
    "a 64 ms peak": (
        PROMPT,
        {"fluence": 1e-5, "peak_flux": 2e-6, "peak_photon_flux": 9, "peak_window": 0.064},
        {"peak_flux": 2e-6 * FROM_64_MS, "peak_photon_flux": 9 * FROM_64_MS},
    ),
    "a 256 ms peak, halfway in logarithm": (
        PROMPT,
        {"peak_photon_flux": 9, "peak_window": 0.256},
        {"peak_photon_flux": 9 * FROM_64_MS**0.5},
    ),
    "1 s is 1.024 s": (PROMPT, {"peak_photon_flux": 9, "peak_window": 1}, {}),
    "a Band fit for a Comptonized model, in another band and window": (
        PAPER,
        BAND | PEAK | IN_KONUS | {"fluence": 4e-5, "peak_flux": 5e-6, "peak_window": 0.064},
        {
            "fluence": 4e-5 * moved((-0.9, -2.4, 250), KONUS, GBM),
            "peak_flux": 5e-6 * moved((-0.5, None, 400), KONUS, GBM) * FROM_64_MS,
        },
    ),
    "BAT alone": (SWIFT, IN_BAT | {"alpha": -1.5, "fluence": 2e-6, "peak_photon_flux": 2}, {}),
    "a power law serves inside its band": (
        SWIFT,
        {"alpha": -1.5, "fluence": 2e-6, "emin": 15, "emax": 350},
        {"fluence": 2e-6 * (150**0.5 - 15**0.5) / (350**0.5 - 15**0.5)},
    ),
    "a curved spectrum becomes its slope at 55 keV": (
        SWIFT,
        CUTOFF | {"fluence": 1e-5},
        {"alpha": -0.9 - 1.1 * 55 / 250, "fluence": 1e-5 * moved((-0.9, None, 250), GBM, BAT)},
    ),
    "a detection outranks its filter's limit": (
        SWIFT,
        IN_BAT | {"fluence": 2e-6, "uvot_v": 18, "uvot_v_limit": 19.5, "uvot_u_limit": 20},
        {"uvot_detected": 1, "uvot_v_limit": nan},
    ),
    "limits alone are no detection": (
        SWIFT,
        IN_BAT | {"fluence": 2e-6, "uvot_white_limit": 20.5},
        {"uvot_detected": 0},
    ),
    "a detection without a magnitude": (
        SWIFT,
        IN_BAT | {"fluence": 2e-6, "uvot_detected": 1, "uvot_v_limit": 19.5},
        {},
    ),
}


@pytest.mark.parametrize(("model", "fields", "changed"), CASES.values(), ids=CASES)
def test_the_input_row(released, model, fields, changed):
    estimator, burst = grbz.Estimator(released / model), {"t90": 30} | fields
    bursts = estimator.predict_table({name: [value] for name, value in burst.items()}).measurements
    prepared = prepare_table(bursts, estimator.model.intake)
    names = [entry["name"] for entry in estimator.manifest["inputs"]]
    expected = {name: (burst | changed).get(name, nan) for name in names}
    found = dict(zip(names, prepared.matrix[0].tolist(), strict=True))
    assert prepared.ok[0]
    assert found == pytest.approx(expected, rel=1e-5, nan_ok=True)
