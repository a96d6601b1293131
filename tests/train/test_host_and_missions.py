"""The two small fits recover what was put in, and read no held-out redshift."""

import numpy as np
import pytest

from grbz_infer.bursts.measurements import Measurements
from grbz_infer.inference.gridded import CENTRES
from train.host import Hosts, fit_host
from train.stack.missions import fit_shift


def test_a_shift_is_found_in_many_bursts_and_shrunk_in_few():
    misses = np.random.default_rng(0).logistic(0.8, 1.3, 4000)
    assert fit_shift(misses, np.ones(4000)) == pytest.approx((0.8, 1.3), abs=0.1)
    assert 0 < fit_shift(np.full(2, 2.0), np.ones(2)).location < 0.8
    assert fit_shift(np.zeros(0), np.zeros(0)) == (0, 1)


def test_the_hosts_trend_is_found_although_only_bright_ones_are_seen(estimator):
    rng, prior = np.random.default_rng(0), -np.diff(estimator.prior.sf(np.expm1([0, *CENTRES])))
    z = np.expm1(rng.choice(CENTRES, 1200, p=prior / prior.sum()))
    mags = rng.gumbel(24 + 2.0 * np.log(z), 1.5)
    seen = np.flatnonzero(mags < 25)
    rows = Measurements(np.full(len(seen), ""), {"host_mag": mags[seen]})
    hosts = Hosts(rows, seen, np.zeros(len(seen), bool))
    fitted = fit_host(hosts, z, prior)
    assert fitted.slope / np.exp(fitted.log_spread) == pytest.approx(2.0 / 1.5, rel=0.2)

    z[seen[40:]] = np.nan
    few = Hosts(rows.take(slice(40)), seen[:40], hosts.is_hubbles[:40])
    assert fit_host(hosts, z, prior) == fit_host(few, z, prior)
