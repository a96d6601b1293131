"""What must hold of the afterglow likelihood, whatever the burst."""

import numpy as np
import pytest

from grbz_infer.bursts.filters import FILTERS
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.bursts.uvot import uvot_photometry
from grbz_infer.inference.afterglow.light_curve import reduce
from grbz_infer.inference.afterglow.points import Reddening
from grbz_infer.inference.afterglow.solutions import Solutions
from grbz_infer.inference.afterglow.tempering import UNTEMPERED, combine, qualities
from grbz_infer.inference.gridded import CENTRES

Z = np.expm1(CENTRES)


def joined(*parts):
    return Photometry.concatenate(parts)


@pytest.mark.parametrize("name", list(FILTERS)[::4])
def test_a_shallow_limit_alone_changes_nothing(afterglow, weigh, quantile, name):
    before = quantile(afterglow.fitted.population)
    for time in (np.nan, 300, 40_000):
        weighed = weigh(Photometry.of_mags(name, 10, is_limit=True, time=time))
        assert quantile(weighed.masses) == pytest.approx(before, rel=0.02)
        assert not weighed.has_weight
        assert not weighed.conflict


def test_a_shallow_limit_beside_other_points_changes_nothing(simulate, weigh, quantile):
    rng = np.random.default_rng(0)
    for _ in range(100):
        _, points = simulate(rng)
        shallow = Photometry.of_mags(
            rng.choice(list(FILTERS)), points.mag.min() - 4, is_limit=True, time=3600
        )
        before, after = (quantile(weigh(each).masses) for each in (points, joined(points, shallow)))
        assert after == pytest.approx(before, rel=0.02)


@pytest.mark.parametrize(
    ("red", "blue"),
    [
        ("r=19", "g"),
        ("r=20", "u"),
        ("i=21", "R"),
        ("H=21", "J"),
        ("i=20 z=19.4", "r"),
        ("z=20 J=19.5", "i"),
        ("J=20 H=19.8 K=19.6", "z"),
        ("uvot_v=17", "uvot_b"),
        ("uvot_v=17", "uvot_u"),
        ("uvot_b=18", "uvot_uvw1"),
    ],
)
def test_a_blue_limit_of_a_breaks_depth_raises_the_redshift(typed, weigh, quantile, red, blue):
    depths = typed(red).mag[0] + np.array([-3, 1, 2])
    z = np.array([quantile(weigh(typed(f"{red} {blue}>{depth}")).masses) for depth in depths])
    assert z[1] > z[0]
    assert z[2] > 1.1 * z[0]


@pytest.mark.parametrize(
    ("name", "red_edge"),
    [("uvot_uvm2", 3000), ("uvot_u", 3950), ("u", 4100), ("B", 5500), ("g", 5600), ("r", 7100)],
)
def test_a_detection_keeps_the_redshift_below_its_break(afterglow, typed, weigh, name, red_edge):
    beyond = red_edge / 912 - 1 < Z
    for mag in (15, 17, 19):
        masses = weigh(typed(f"{name}={mag}", time=1000)).masses
        assert masses[beyond].sum() < 0.15 * afterglow.fitted.population[beyond].sum()


def test_a_uvot_detection_without_a_magnitude_caps_the_redshift(afterglow, weigh):
    masses = weigh(uvot_photometry({"uvot_detected": 1})).masses
    assert masses[Z > 6.5].sum() < 0.2 * afterglow.fitted.population[Z > 6.5].sum()


def test_the_order_of_points_is_irrelevant(simulate, weigh):
    rng = np.random.default_rng(1)
    for _ in range(30):
        _, points = simulate(rng, times=(500, 4000, 30_000))
        shuffled = points.take(rng.permutation(len(points)))
        np.testing.assert_allclose(weigh(shuffled).masses, weigh(points).masses, atol=1e-5)


def test_ab_and_vega_give_one_answer(simulate, weigh):
    # Blanton & Roweis 2007, and Breeveld et al. 2011 for UVOT.
    offsets = {"uvot_uvw1": 1.51, "uvot_u": 1.02, "B": -0.09, "R": 0.21, "J": 0.91, "K": 1.85}
    rng = np.random.default_rng(2)
    for _ in range(30):
        _, ab = simulate(rng, list(offsets))
        vega = ab.fainter(-np.array(list(offsets.values()))).replace(system="Vega")
        # Those are up to 0.02 mag from our curves' own, which one's own points can feel.
        assert abs(np.cumsum(weigh(vega).masses - weigh(ab).masses)).max() < 0.04


@pytest.mark.parametrize(
    ("filters", "times"),
    [
        ("grizJHK", (3600,)),
        ("gri", (1000, 20_000)),
        (("uvot_uvw1", "uvot_u", "uvot_b", "uvot_v"), (3600,)),
    ],
)
def test_intervals_cover_simulated_afterglows(afterglow, simulate, weigh, filters, times):
    rng = np.random.default_rng(3)
    pits = []
    for _ in range(400):
        z, points = simulate(rng, filters, times=times)
        choices = reduce(points, Reddening(0, 0, "given"), afterglow.templates)
        solutions = Solutions(choices, afterglow.tables, afterglow.fitted.parameters)
        evidence = solutions.on_grid(), qualities(choices[0])
        raw = combine(afterglow.fitted.population, *evidence, UNTEMPERED)
        pits.append([np.interp(z, Z, np.cumsum(m) - m / 2) for m in (raw, weigh(points).masses)])
    miss = abs(np.array(pits) - 0.5)
    assert (miss < 0.34).mean(axis=0) == pytest.approx([0.68, 0.68], abs=0.07)
    assert (miss < 0.45).mean(axis=0) == pytest.approx([0.90, 0.90], abs=0.05)


def test_one_wrong_point_gives_no_confident_wrong_answer(simulate, weigh):
    rng = np.random.default_rng(4)
    pits, conflicts = [], []
    for _ in range(300):
        z, points = simulate(rng, "ugrizJH")
        if points.is_limit[2:].any():
            continue
        mag, row = points.mag.copy(), rng.integers(3, 7)
        mag[row] += rng.choice([-3, 3])
        weighed = weigh(points.fainter(mag - points.mag))
        pits.append(np.interp(z, Z, np.cumsum(weighed.masses)))
        conflicts.append(bool(weighed.conflict))
    assert np.mean(abs(np.array(pits) - 0.5) < 0.45) > 0.85
    assert np.mean(conflicts) > 0.95


def test_a_wrong_point_that_mimics_a_break_leaves_room_for_the_truth(typed, weigh):
    masses = weigh(typed("g=23.5 r=20 i=19.85 z=19.7")).masses
    assert masses[Z < 3.5].sum() > 0.05


def test_one_deep_limit_shows_redshift_8_without_making_it_certain(typed, weigh):
    masses = weigh(typed("z>24 J=20 H=19.8 K=19.6")).masses
    assert 0.6 < masses[Z > 6.5].sum() < 0.97


def test_clean_photometry_seldom_conflicts(simulate, weigh):
    rng = np.random.default_rng(5)
    assert np.mean([bool(weigh(simulate(rng)[1]).conflict) for _ in range(200)]) < 0.03


def test_late_points_carry_no_weight(afterglow, typed, weigh):
    early, late = typed("g=21 r=20 i=19.8", time=5000), typed("g>26 r=22 i=21", time=10 * 86_400)
    assert np.array_equal(weigh(joined(early, late)).masses, weigh(early).masses)
    assert not weigh(late).has_weight
    np.testing.assert_allclose(weigh(late).masses, afterglow.fitted.population)


def test_fading_between_filters_is_not_taken_for_a_break(typed, weigh, quantile):
    fading = typed("r=17 i=16.8 g=18.9", time=[600, 600, 3000])
    at_once = fading.replace(time=600.0)
    assert quantile(weigh(fading).masses) < quantile(weigh(at_once).masses) - 1


def test_extreme_photometry_gives_a_distribution(weigh):
    rng = np.random.default_rng(6)
    for _ in range(150):
        count = rng.integers(1, 30)
        points = Photometry.of_mags(
            rng.choice(list(FILTERS), count),
            rng.uniform(3, 35, count),
            rng.choice([0, 1e-6, 0.1, 5, np.nan], count),
            is_limit=rng.random(count) < 0.4,
            system=rng.choice(["Vega", "AB", ""], count),
            time=rng.choice([np.nan, -5, 1e-3, 100, 100, 2e5, 1e9], count),
            ebv=rng.choice([np.nan, 0, 10], count),
        )
        masses = np.where(rng.uniform(0.5, 25) > Z, 1.0, 0)
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            weighed = weigh(points, masses)
            explanation = weighed.explain()
        assert weighed.masses.sum() == pytest.approx(1)
        assert not weighed.masses[masses == 0].any()
        assert all(np.isfinite(peak.mag).all() for peak in explanation.peaks)
