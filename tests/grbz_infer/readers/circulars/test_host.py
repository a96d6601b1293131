"""A galaxy at the afterglow's position. Every text is our own, in the manner of the real ones."""

import pytest

from grbz_infer.bursts import marks
from grbz_infer.readers.circulars.reader import read_circular

GALAXY = "At the afterglow's position the Legacy Survey has a galaxy with r = 23.4"


def read(text, subject="optical observations"):
    return read_circular(f"GRB 310214A: {subject}", text)


def host(text, subject="optical observations"):
    return {key: value for key, value in read(text, subject).values.items() if "host" in key}


@pytest.mark.parametrize(
    "text",
    [
        GALAXY + ".",
        "The afterglow has r = 19.2. " + GALAXY + ".",
        "We measure r = 19.2 for the afterglow, and its host has g = 24.0, r' ~ 23.4, i = 23.1.",
        "A faint source in Pan-STARRS is coincident with the afterglow, with m_r = 23.4.",
        "There is an archival source at this location. It has an r-band magnitude of 23.4.",
        "We find r = 23.4 +/- 0.1 mag for the putative host.",
        'The transient is 0.8" from a Legacy Survey object with r = 23.4.',
        "The host galaxy has R = 23.15 +/- 0.1.",
        "The host galaxy has R = 23.4 (AB).",
    ],
)
def test_the_galaxys_magnitude(text):
    assert host(text) == {"host_mag": 23.4}


@pytest.mark.parametrize(
    "text",
    [
        "Nothing is seen at this position in the Legacy Survey, down to r ~ 24.5.",
        "We see no underlying host galaxy, to r > 24.5.",
        "Any host is fainter than r = 24.5.",
    ],
)
def test_a_limit_on_it(text):
    assert host(text) == {"host_mag_limit": 24.5}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            'There is a galaxy with r = 19.5, 6" from the afterglow, which may be its host.',
            "not at",
        ),
        ("A nearby galaxy with r = 19.5 could be the host.", "not at"),
        ("The field has a galaxy with r = 19.5.", "not said"),
        ("Of two galaxies that could be its host, the first galaxy has r = 19.5.", "several"),
        ("A fit of the light curve gives a host of r = 23.4.", "supposed"),
        ("The host has r = 21.0. In SDSS the host has r = 23.0.", "disagree"),
        ("The source is not in the Legacy Survey, and has r = 18.7 at this position.", ""),
        ("At this position we measure, calibrated on the Legacy Survey, r = 20.1.", ""),
        ("At the position of the host galaxy we do not see a point source, to r > 22.", ""),
        ("Our images show no underlying host, to r > 22.", ""),
        ("The afterglow + host has r = 21.3.", ""),
        ("We do not see the afterglow or a new source on the host galaxy, to r > 22.", ""),
    ],
)
def test_what_is_no_hosts_magnitude(text, reason):
    assert not host(text)
    reasons = {each.reason for each in read(text).unread if "galaxy" in each.reason}
    assert not reason or any(reason in each for each in reasons)


def test_a_catalogued_redshift_is_evidence_and_no_report():
    message = read(GALAXY + " and a photometric redshift of 0.72 +/- 0.24.")
    assert message.values == {
        "host_mag": 23.4,
        "host_z": 0.72,
        "host_z_err": 0.24,
        "z_reported": 0.72,
        marks.Z_REPORTED_KIND: marks.HOST,
    }
    assert not message.is_redshift_report


def test_a_catalogues_spectroscopic_redshift_is_exact():
    text = "The afterglow is coincident with a galaxy that NED puts at z = 0.057."
    assert host(text) == {"host_z": 0.057, "host_z_err": 0.001}


@pytest.mark.parametrize(
    "text",
    [
        "Our spectrum has absorption lines at z = 0.80. The host has a photo-z of 0.72 in SDSS.",
        "The SDSS host has a photo-z of 0.72, as spectroscopy has borne out (GCN 101).",
        "The host, SDSS J1234+56, lies at z = 0.257 (Li et al., GCN 101).",
        'A galaxy 9" from the afterglow has a photometric redshift of 0.3 in SDSS.',
        "The SDSS host has a photo-z = 0.3-0.5.",
    ],
)
def test_what_is_no_catalogued_redshift_of_the_host(text):
    assert not host(text)
