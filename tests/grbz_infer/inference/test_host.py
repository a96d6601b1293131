"""The host galaxy's term."""

import numpy as np
import pytest

from grbz_infer.bursts.measurements import Measurements
from grbz_infer.cli.main import run
from grbz_infer.inference.gridded import CENTRES
from grbz_infer.inference.host import HostModel

BURST = {"t90": 30.0, "fluence": 1e-5}


def likelihood(**columns):
    names = np.full(len(next(iter(columns.values()))), "")
    return HostModel().likelihood(Measurements(names, columns))


def test_a_limit_is_the_integral_over_fainter_hosts():
    mags, cell = np.arange(23.005, 60, 0.01), np.searchsorted(CENTRES, np.log(2))
    fainter = 0.01 * likelihood(host_mag=mags)[0][:, cell].sum()
    host, wrong = likelihood(host_mag_limit=np.array([23.0]))
    assert host[0, cell] / (1 - wrong[0, 0]) == pytest.approx(fainter, rel=1e-4)


def test_a_catalogued_redshift_only_shares_out_the_magnitudes_likelihood():
    x = np.arange(0.001, 5, 0.002)
    with_z = likelihood(host_mag=np.full(len(x), 22.0), host_z=np.expm1(x))
    host, chance = (0.002 * part.sum(axis=0) for part in with_z)
    whole = likelihood(host_mag=np.array([22.0]))
    assert (host[150], chance[0]) == pytest.approx((whole[0][0, 150], whole[1][0, 0]), rel=0.01)


def test_a_brighter_host_is_nearer_and_a_deep_limit_farther(estimator):
    medians = [estimator.predict(**BURST, host_mag=mag).z_est for mag in (20, 22, 24, 26)]
    assert medians == sorted(medians)
    plain = estimator.predict(**BURST).z_est
    assert medians[1] < plain < estimator.predict(**BURST, host_mag_limit=26).z_est
    assert estimator.predict(**BURST, host_mag_limit=12).z_est == pytest.approx(plain, rel=0.02)


def test_a_galaxys_redshift_is_evidence_and_may_be_an_alignment(estimator):
    galaxy = {"host_mag": 21.0, "host_z": 0.57, "host_z_err": 0.001}
    near = estimator.predict(**BURST, **galaxy)
    assert near.z_peak == pytest.approx(0.57, abs=0.05)
    assert np.isnan(near.z_measured)
    dropout = ["r>24.4", "i=22.7+-0.1", "z=20.3+-0.05", "J=19.9+-0.1 AB"]
    assert estimator.predict(**BURST, **galaxy, photometry=dropout).p_z_gt_4 > 0.5


def test_a_host_survives_merging(estimator):
    rows = (BURST, {"t90": 25, "peak_photon_flux": 3, "host_mag": 21})
    tables = [{"name": ["GRB 310214A"]} | {k: [v] for k, v in each.items()} for each in rows]
    (one,) = estimator.predict_table(tables, merge=True)
    assert one.evidence == ("gamma", "host")


def test_the_line_on_trust_is_that_of_bursts_with_a_host(capsys):
    assert run(["burst", "--host-mag", "21", "--host-mag-limit", "23", "--explain"]) == 0
    out = capsys.readouterr().out
    assert "bursts like this (a host galaxy, before any redshift report)" in out
    assert "host_mag_limit = 23: left out" in out
    assert "chance alignment with probability" in out
