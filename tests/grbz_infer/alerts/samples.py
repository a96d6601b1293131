"""Circulars written for the tests, about bursts that never happened."""

import json

GBM_SUBJECT = "GRB 310214A: Fermi GBM observation"
GBM = """\
Reported on behalf of the Fermi GBM Team:

"GBM triggered on GRB 310214A early on 14 February. Its light curve has three
overlapping pulses, with a duration (T90) of about 24.7 s (50-300 keV). From
T0-1.0 s to T0+26.6 s, the time-averaged spectrum is best fit by a power law
with an exponential high-energy cutoff: the index is -0.68 +/- 0.05, and Epeak
is 310 +/- 21 keV. A Band function fits equally well, with Epeak = 288 +/- 30 keV,
alpha = -0.64 +/- 0.07 and beta = -2.6 +/- 0.4.

Over this interval the fluence (10-1000 keV) is (1.10 +/- 0.04)E-05 erg/cm^2, and the
1-sec peak photon flux from T0+3.2 s in the 10-1000 keV band is 8.4 +/- 0.3 ph/s/cm^2."
"""
GBM_VALUES = {
    "t90": 24.7, "alpha": -0.68, "alpha_err": 0.05, "epeak": 310, "epeak_err": 21,
    "fluence": 1.1e-5, "fluence_err": 4e-7, "peak_photon_flux": 8.4, "peak_photon_flux_err": 0.3,
    "peak_window": 1, "emin": 10, "emax": 1000,
}  # fmt: skip

KONUS_SUBJECT = "Konus-Wind detection of GRB 310215B"
KONUS = """\
Reported on behalf of the Konus-Wind team:

GRB 310215B triggered Konus-Wind shortly after noon. Its light curve has several
pulses and a total duration of ~50 s.

The burst had a fluence of 4.0(-0.3,+0.5)x10^-5 erg/cm2 and a 64-ms peak flux,
from T0+2.304 s, of 9.0(-1.0,+1.0)x10^-6 erg/cm2/s (both in the 20 keV - 10 MeV range).

A Band function describes the time-averaged spectrum (from T0 to T0+49.408 s), with
alpha = -0.90(-0.10,+0.12), beta = -2.40(-0.30,+0.20) and Ep = 250(-20,+30) keV.

Near the maximum count rate (from T0+2.048 to T0+2.816 s), the spectrum is best fit by a
cutoff power law, dN/dE ~ (E^alpha)*exp(-E*(2+alpha)/Ep), with alpha = -0.50(-0.15,+0.17)
and Ep = 400(-40,+50) keV. A Band fit gives only an upper limit on the high energy
photon index: beta < -2.8.

Assuming z=1.5, the rest-frame peak energy Ep,z is 625 keV.

Errors are given at the 90% confidence level.
"""

BAT_SUBJECT = "GRB 310216A: Swift-BAT refined analysis"
BAT = """\
Reported on behalf of the Swift-BAT team:

GRB 310216A has one broad pulse in the mask-weighted light curve.
T90 (15-350 keV) is 42.0 +- 3.3 sec. A simple power law is the best fit to the
time-averaged spectrum from T-2.1 to T+51.0 sec, with a photon index of 1.55 +- 0.10.
In the 15-150 keV band the fluence is 2.5 +- 0.2 x 10^-6 erg/cm2, and the 1-sec peak
photon flux is 1.9 +- 0.3 ph/cm2/sec. Errors are at the 90% confidence level.
"""

LOCALIZATION_SUBJECT = "GRB 310214A: Fermi GBM Final Real-time Localization"
LOCALIZATION = "The Fermi GBM team reports a likely long GRB at RA = 10.0, Dec = -20.0 (J2000)."

VOEVENT = """\
<?xml version="1.0" encoding="UTF-8"?>
<voe:VOEvent role="observation" version="2.0" xmlns:voe="http://www.ivoa.net/xml/VOEvent/v2.0">
  <What><Param name="Data_Integ" value="4.096" unit="sec"/></What>
</voe:VOEvent>
"""

NOTICE = {
    "$schema": "https://gcn.nasa.gov/schema/main/gcn/notices/core/Spectral.schema.json",
    "event_name": "GRB 310217A",
    "t90": 30.0,
    "t90_error": [1.0, 3.0],
    "best_fit_model": "CutoffPowerLaw",
    "cutoff_power_law": {"alpha": 0.8, "alpha_error": 0.1, "epeak": 200, "epeak_error": 15},
    "band": {"alpha": -0.7, "beta": -2.4, "epeak": 180},
    "flux": 2e-7,
    "fluence": 6e-6,
    "fluence_error": 4e-7,
    "fluence_spectral_band": [10, 1000],
}

RECORD = {"name": "mine", "t90": 24.7, "alpha": -0.68, "epeak": 310, "fluence": 1.1e-5}


def circular(number=90001, subject=GBM_SUBJECT, body=GBM):
    """A circular as the topic `gcn.circulars` shapes it."""
    return {"circularId": number, "subject": subject, "createdOn": 1928793600000, "body": body}


def line(number=90001, subject=GBM_SUBJECT, body=GBM):
    return json.dumps(circular(number, subject, body))


def mailed(number=90001, subject=GBM_SUBJECT, body=GBM):
    """A circular as it is mailed."""
    return (
        f"TITLE:   GCN CIRCULAR\nNUMBER:  {number}\nSUBJECT: {subject}\n"
        f"DATE:    31/02/14 06:00:00 GMT\nFROM:    the team\n\n{body}"
    )
