"""The afterglow model against outside truth, its explanations, and its folder."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

from grbz_infer.bursts.passbands import Curve
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.bursts.uvot import uvot_photometry
from grbz_infer.errors import InputError, ModelError
from grbz_infer.inference.afterglow import AfterglowModel
from grbz_infer.inference.afterglow.epoch import reduce
from grbz_infer.inference.afterglow.explanation import EARLY, LATE, SUPERSEDED, USED, WRONG
from grbz_infer.inference.afterglow.kinds import KINDS
from grbz_infer.inference.afterglow.likelihood import evaluate, predict
from grbz_infer.inference.afterglow.points import MAX_POINTS, Reddening
from grbz_infer.inference.gridded import CENTRES

Z = np.expm1(CENTRES)
GRB_090423 = "g>25 r>25.1 i>24.2 z>24 Y>23.9 J=21.6 H=21.2 K=20.9"
"""GROND's spectrum, as pyGRBz has it, and a Y limit that is shallower than Gemini's was."""


def test_a_y_dropout_is_at_redshift_8(typed, weigh, quantile):
    weighed = weigh(typed(GRB_090423))
    assert quantile(weighed.masses) == pytest.approx(8.26, abs=0.7)
    assert not weighed.conflict


def test_v_with_deep_b_and_u_limits_is_near_redshift_4(weigh, quantile):
    points = uvot_photometry({"uvot_v": 17.5, "uvot_b_limit": 20.5, "uvot_u_limit": 20.5})
    assert 3.5 < quantile(weigh(points).masses) < 5


def test_leaving_a_detection_out_matches_scipy(afterglow, typed):
    epoch = reduce(typed("g=21 r=20 i=21 z=19.7"), Reddening(0.1, 0.05, ""), afterglow.templates)
    trials, fitted = afterglow.likelihood.trials(epoch), afterglow.fitted.parameters
    miss, covariance = predict(trials, 4, fitted)
    terms = evaluate(trials, 4, np.zeros(miss.shape[2], np.float32), fitted)
    odds, node, dust = np.exp(fitted.wrong_odds), 50, 3
    for wrong in range(5):
        kept = np.flatnonzero(np.arange(4) != wrong - 1)
        shape = covariance[node][np.ix_(kept, kept)]
        student = stats.multivariate_t(shape=shape, df=np.exp(fitted.log_tails))
        expected = student.pdf(miss[node, kept, dust]) * (odds / 8 if wrong else 1) / (1 + 4 * odds)
        found = terms.shares[node, wrong, dust] * np.exp(terms.log_scale[node])
        assert found == pytest.approx(expected, rel=2e-3)


def test_a_filter_of_ones_own_stands_for_a_named_one(typed, weigh, quantile):
    others = typed("i=20 z=19.8 J=19.5")
    own = Photometry.of_mags(Curve.top_hat(6200, 1350), 21.6, 0.05)
    named, custom = (weigh(Photometry.concatenate([others, r])) for r in (typed("r=21.6"), own))
    assert quantile(custom.masses) == pytest.approx(quantile(named.masses), rel=0.03)


def test_galactic_dust_is_removed(typed, weigh, quantile):
    clean = typed("u=21.5 g=20.4 r=20 i=19.8 z=19.7")
    coefficients = np.array([4.88, 3.79, 2.63, 1.95, 1.45])  # Schlafly & Finkbeiner 2011 / 0.87
    reddened = clean.fainter(0.5 * coefficients)
    sed = weigh(reddened, ebv=0.5).explain().sed
    np.testing.assert_allclose(sed.mag, clean.mag, atol=0.06)
    own = weigh(reddened.replace(ebv=0.5), ebv=3)
    np.testing.assert_allclose(own.masses, weigh(reddened, ebv=0.5).masses)
    assert own.explain().reddening is None


def test_reddening_is_given_or_from_the_map_or_typical(typed, weigh):
    def reddening(**options):
        return weigh(typed("r=20"), **({"ebv": np.nan} | options)).explain().reddening

    assert reddening(ebv=0.2, ra=10, dec=10)[::2] == (0.2, "given")
    pole, centre = reddening(ra=192.86, dec=27.13), reddening(ra=266.4, dec=-28.94)
    assert pole.source == "map"
    assert pole.ebv < 0.02 < 3 < centre.ebv
    assert reddening().source == "typical"
    assert reddening(ra=360, dec=90).source == "map"
    for wrong in ({"ebv": -1}, {"ra": 10, "dec": 100}):
        with pytest.raises(InputError):
            reddening(**wrong)


def test_the_explanation_recovers_a_simulated_afterglow(afterglow, true_mags, weigh):
    node = int(abs(afterglow.tables.nodes - np.log1p(4.5)).argmin())
    mags = true_mags("grizJHK", node, av=0.3, slope=0.7, brightness=17)
    points = Photometry.of_mags(list("grizJHK"), mags, 0.03, time=900)
    explanation = weigh(points).explain()
    peak, sed = explanation.peaks[0], explanation.sed
    assert (peak.z, peak.av, peak.slope) == pytest.approx((4.5, 0.3, 0.7), abs=0.25)
    assert sed.time == pytest.approx(900)
    np.testing.assert_allclose(sed.mag, mags, atol=0.01)
    np.testing.assert_allclose(
        np.interp(sed.wavelength[2:], peak.wavelength, peak.mag), mags[2:], atol=0.15
    )


def test_dust_and_distance_are_two_peaks(typed, weigh):
    peaks = weigh(typed("r>24 i=22.3 z=20.8")).explain().peaks
    near, far = sorted(peaks[:2], key=lambda peak: peak.z)
    assert near.z < 4.5 < far.z
    assert near.av > 3 * far.av
    assert sum(peak.probability for peak in peaks) == pytest.approx(1)


def test_each_point_has_its_fate(typed, weigh):
    text = "g=20.3 r=20 i=17 z=19.7 J=19.4 r>18 r=24 r>15"
    weighed = weigh(typed(text, time=[900] * 6 + [1e6, -30]))
    assert weighed.explain().fates == [USED, USED, WRONG, USED, USED, SUPERSEDED, LATE, EARLY]
    assert weighed.conflict.endswith("most likely i")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("g=20.3 r=20 z=19.7 J=19.4 i>23", "a limit"),
        ("R>26 i=20", "a limit"),
        ("g=20.3 r=20 r=20 r=17 i=19.8", "in r"),
    ],
)
def test_other_conflicts_are_named(typed, weigh, text, words):
    assert words in weigh(typed(text)).conflict


def test_photometry_can_conflict_with_the_gamma_rays(afterglow, typed, weigh):
    far = afterglow.fitted.population * np.where(Z > 4, 1, 1e-4)
    points = typed("uvot_uvw2=15 uvot_uvm2=15 uvot_u=15.2 uvot_b=16.1")
    assert "other evidence" in weigh(points, far).conflict
    assert not weigh(points).conflict


def test_each_kind_has_its_held_out_figures(afterglow, typed, weigh):
    texts = ("r>22", "uvot_v=17 r>15", "r=20", "g=20.3 r=20 i=20", "g=20 r=20 i=20 z=20 J=20")
    assert tuple(weigh(typed(text)).kind for text in texts) == KINDS
    assert tuple(afterglow.manifest["validation"]["kinds"]) == KINDS


def test_no_points_change_nothing(afterglow, weigh):
    weighed = weigh(uvot_photometry({}))
    assert (weighed.has_weight, weighed.kind, weighed.explain().peaks) == (False, "", [])


def test_too_many_points_are_refused(weigh):
    with pytest.raises(InputError, match="bin its light curve"):
        weigh(Photometry.of_mags("r", np.full(MAX_POINTS + 1, 20)))


def test_threads_share_a_model(afterglow, simulate, weigh):
    rng, fresh = np.random.default_rng(0), AfterglowModel()
    bursts = [simulate(rng)[1] for _ in range(40)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda each: fresh.weigh(each, fresh.fitted.population, ebv=0), bursts)
    for points, weighed in zip(bursts, found, strict=True):
        np.testing.assert_array_equal(weighed.masses, weigh(points).masses)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest.update(format_version=2), "upgrade"),
        (lambda manifest: manifest.update(tables_sha256="0"), "tables.npz does not match"),
        (lambda manifest: manifest["parameters"].update(slope="x"), "fitted numbers"),
        (lambda manifest: manifest.pop("validation"), "no 'validation'"),
    ],
)
def test_a_damaged_folder_is_refused(afterglow, tmp_path, change, message):
    folder = shutil.copytree(afterglow.folder, tmp_path / "copy")
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=message):
        AfterglowModel(folder)
    with pytest.raises(ModelError, match="damaged"):
        AfterglowModel(tmp_path)
