import numpy as np
import pytest
from astropy.cosmology import FlatLambdaCDM
from scipy.integrate import quad
from scipy.stats import kendalltau

from grbz_infer.physics.rates import bursts_per_year, comoving_volume, star_formation_rate
from grbz_infer.physics.truncation import lynden_bell, pair_differences, rank_excess

COSMOLOGY = FlatLambdaCDM(67.3, 0.315)


def truncated(count, rng, limit_at=lambda z: 2 * z):
    z, luminosity = rng.random(count), rng.exponential(size=count)
    seen = luminosity > limit_at(z)
    return luminosity[seen], limit_at(z)[seen], z[seen]


@pytest.mark.parametrize("count", [8, 40, 300])
@pytest.mark.parametrize("limit_at", [lambda z: 2 * z, lambda z: np.sin(3 * z)])
def test_the_rank_excess_is_the_sum_over_comparable_pairs(count, limit_at):
    rng = np.random.default_rng(count)
    luminosity, limit, z = truncated(count, rng, limit_at)
    weights = rng.exponential(size=len(z))
    comparable = np.maximum.outer(limit, limit) < np.minimum.outer(luminosity, luminosity)
    agree = np.sign(np.subtract.outer(z, z) * np.subtract.outer(luminosity, luminosity))
    found = rank_excess(luminosity, limit, z.argsort().argsort(), weights)
    assert found == pytest.approx(weights @ (comparable * agree) @ weights / 4, abs=1e-9)


def test_pair_differences_sum_over_the_pairs_in_each_others_reach():
    rng = np.random.default_rng(0)
    distance, extra, weights, values = rng.random((4, 60))
    reach = np.where(extra < 0.9, distance + extra / 2, np.inf)
    is_nearer_and_seen = (distance < distance[:, None]) & (reach > distance[:, None])
    expected = weights @ (is_nearer_and_seen * np.subtract.outer(values, values)) @ weights
    assert pair_differences(distance, reach, values[None], weights) == pytest.approx([expected])


def test_without_a_limit_it_is_kendalls_tau():
    rng = np.random.default_rng(0)
    z = rng.random(128)
    luminosity = z + rng.random(128)
    excess = rank_excess(luminosity, np.full(128, -1.0), z.argsort().argsort(), np.ones(128))
    assert 4 * excess / (128 * 127) == pytest.approx(kendalltau(z, luminosity).statistic)


def test_lynden_bell_undoes_the_limit():
    luminosity, limit, z = truncated(40_000, np.random.default_rng(1))
    shares, visible = lynden_bell(luminosity, limit, np.ones(len(z)))
    assert shares.sum() == pytest.approx(1)
    assert shares[luminosity > 2].sum() / shares[luminosity > 1].sum() == pytest.approx(
        np.exp(-1), rel=0.04
    )
    by_z = np.histogram(z, 4, weights=1 / visible)[0]
    assert by_z / by_z.sum() == pytest.approx([0.25] * 4, rel=0.06)


def test_lynden_bell_on_three_bursts_worked_by_hand():
    shares, visible = lynden_bell(np.array([1.0, 2, 3]), np.array([0.5, 0.6, 1.5]), np.ones(3))
    assert shares == pytest.approx([1 / 2, 1 / 4, 1 / 4])
    assert visible == pytest.approx([1, 1, 1 / 2])


@pytest.mark.parametrize("cosmology", [None, COSMOLOGY])
def test_volumes_are_astropys(cosmology):
    def shell(z):
        return 4 * np.pi * COSMOLOGY.differential_comoving_volume(z).to_value("Gpc3/sr") / (1 + z)

    assert comoving_volume(2.0, cosmology) == pytest.approx(
        COSMOLOGY.comoving_volume(2).value / 1e9
    )
    expected = [quad(shell, 0, 1)[0], quad(shell, 1, 10)[0]]
    assert bursts_per_year([0, 1, 10], cosmology) == pytest.approx(expected, rel=1e-4)


def test_star_formation_peaks_near_z_of_two_at_nine_times_todays():
    z = np.linspace(0, 8, 801)
    rate = star_formation_rate(z)
    assert (z[rate.argmax()], rate.max() / rate[0]) == pytest.approx((1.9, 9), rel=0.03)
