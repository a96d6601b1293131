"""The afterglow model against outside truth, its explanations, and its folder."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

from grbz_infer.bursts.passbands import Curve
from grbz_infer.bursts.photometry import CIRCULAR, UNKNOWN_SYSTEM, Photometry
from grbz_infer.bursts.uvot import uvot_photometry
from grbz_infer.errors import InputError, ModelError
from grbz_infer.inference.afterglow import AfterglowModel
from grbz_infer.inference.afterglow.explanation import EARLY, LATE, SUPERSEDED, USED, WRONG
from grbz_infer.inference.afterglow.faint import log_faint
from grbz_infer.inference.afterglow.kinds import KINDS
from grbz_infer.inference.afterglow.light_curve import reduce
from grbz_infer.inference.afterglow.likelihood import evaluate, predict, set_trials
from grbz_infer.inference.afterglow.points import MAX_POINTS, Reddening
from grbz_infer.inference.afterglow.solutions import Solutions
from grbz_infer.inference.afterglow.tables import amounts_of_dust
from grbz_infer.inference.afterglow.templates import Templates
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
    (bands,) = reduce(typed("g=21 r=20 i=21 z=19.7"), Reddening(0.1, 0.05, ""), afterglow.templates)
    trials, fitted = set_trials(bands, afterglow.tables.nodes), afterglow.fitted.parameters
    miss, covariance = predict(trials, fitted)
    terms = evaluate(trials, 4, np.zeros(miss.shape[2], np.float32), fitted)
    odds, node, dust = np.exp(fitted.wrong_own), 50, 3
    for wrong in range(5):
        kept = np.flatnonzero(np.arange(4) != wrong - 1)
        shape = covariance[node][np.ix_(kept, kept)]
        student = stats.multivariate_t(shape=shape, df=np.exp(fitted.log_tails_own))
        expected = student.pdf(miss[node, kept, dust]) * (odds / 8 if wrong else 1) / (1 + 4 * odds)
        found = terms.shares[node, wrong, dust] * np.exp(terms.log_scale[node])
        assert found == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("sigmas", [(0, 0), (2, -1), (1.5, 2.4)])
@pytest.mark.parametrize("spread", [0.1, 0.5, 2])
def test_faint_fluxes_match_their_integral(sigmas, spread):
    depth, shifts = np.array([[-3, 0.3, 1.2], [-1, 0.8, 0.2]], "f"), np.linspace(-12, 12, 8001)
    flux = 10 ** (0.4 * (depth[..., None] + shifts))
    squares = ((flux - np.array(sigmas)[:, None, None]) ** 2).sum(axis=0)
    expected = np.trapezoid(np.exp(-squares / 2) * stats.norm.pdf(shifts, 0, spread), shifts)
    found = log_faint(
        depth, np.full((1, 2), spread**2, "f"), np.float32(1), np.array([sigmas], "f")
    )
    np.testing.assert_allclose(found[0], np.log(expected), atol=0.12, rtol=0.03)


def test_250314a_is_distant_and_its_rival_needs_the_limit_to_be_wrong(typed, weigh, quantile):
    """The observers found z = 7.27 from these points (Cordier et al. 2025)."""
    points = typed("z>24.4 Y=23.2 J=22.4 H=22.5", error=np.array([0, 0.15, 0.1, 0.1]))
    weighed = weigh(points, ebv=0.03)
    assert 6.5 < quantile(weighed.masses) < 7.6
    assert weighed.masses[Z > 6].sum() > 0.85
    account = weighed.explain()
    far, near = account.peaks[:2]
    assert far.wrong is None
    assert far.band_mags[0] > 24.4
    assert account.sed.filter[near.wrong] == "z"
    assert account.sed.mag[0] == pytest.approx(24.4 - 0.045, abs=0.01)


def test_ones_own_limit_is_believed_more_than_a_circulars(typed, weigh):
    points = typed("z>22.5 J=20 H=19.8 K=19.6")
    own, read = (weigh(each).masses for each in (points, points.replace(source=CIRCULAR)))
    assert own[Z > 6].sum() > read[Z > 6].sum() + 0.1


def test_a_negative_flux_is_a_limit_and_a_marginal_one_a_hint(typed, weigh):
    red = typed("i=20 z=19.8 J=19.5")

    def beyond_5(sigmas):
        error = 10 ** (-0.4 * 21.5)
        blue = Photometry.of("r", sigmas * error, flux_err=error)
        return weigh(Photometry.concatenate([red, blue])).masses[Z > 5].sum()

    assert beyond_5(-1) > beyond_5(0) > beyond_5(2) > beyond_5(4)
    no_error = Photometry.concatenate([red, Photometry.of("r", -1e-10)])
    assert "needs its error" in weigh(no_error).explain().fates[-1]


@pytest.mark.parametrize("system", ["AB", "Vega"])
def test_an_unknown_system_is_found_from_the_other_points(typed, weigh, quantile, system):
    optical, infrared = typed("g=22.3 r=20.6 i=20 z=19.9"), typed("J=19.65 H=19.45 K=19.2")
    written = infrared.fainter(-np.array([0.89, 1.36, 1.83]) * (system == "Vega"))
    unknown = weigh(Photometry.concatenate([optical, written.replace(system=UNKNOWN_SYSTEM)]))
    stated = weigh(Photometry.concatenate([optical, infrared]))
    assert f"is {system} with" in unknown.explain().fates[-1]
    assert quantile(unknown.masses) == pytest.approx(quantile(stated.masses), rel=0.05)


def test_each_telescope_has_its_own_unknown_system(typed, weigh):
    ab = typed("J=19.65 K=19.2", telescope="one")
    vega = typed("J=18.76 K=17.37", telescope="other")
    both = Photometry.concatenate([ab, vega]).replace(system=UNKNOWN_SYSTEM)
    fates = weigh(both).explain().fates
    assert ["is AB with" in fate for fate in fates] == [True, True, False, False]


def test_no_solution_has_a_slope_that_afterglows_lack(typed, weigh):
    """Like GRB 080607, behind two magnitudes of dust at z = 3."""
    weighed = weigh(typed("V=21.7 R=21.1 i=20.8 z=20.9 J=19.4 H=18.3 K=17.3"))
    assert all(0 < peak.slope < 1.6 for peak in weighed.explain().peaks)
    assert weighed.masses[Z > 4].sum() < 0.05


def test_finer_grids_give_the_same_likelihood(afterglow, typed):
    tables, dust = afterglow.tables, amounts_of_dust(60)
    fine = tables.at(np.linspace(1.5, 1.9, 161), np.tile(dust, 3), np.repeat(range(3), 60))
    points, found = typed("g>23.5 r=21.3 i=20 z=19.8 J=19.5 H=19.3"), []
    for each in (tables, fine):
        choices = reduce(points, Reddening(0, 0, ""), Templates(each), keeps_all=True)
        solutions = Solutions(choices, each, afterglow.fitted.parameters, allows_wrong=False)
        found.append(np.interp(np.linspace(1.65, 1.8, 9), each.nodes, solutions.log_likelihood))
    np.testing.assert_allclose(*found, atol=0.3)


def test_forecasts_cover_simulated_afterglows(afterglow, simulate, weigh):
    rng, held, widths = np.random.default_rng(0), [], []
    for _ in range(150):
        _, points = simulate(rng, "grzJ", depth=30, times=(2000, 8000))
        known, later = points.take(slice(1, 3)), points.take(slice(4, None))
        known = known.replace(system=["AB", "Vega"]).fainter(np.array([0, -0.52]))
        masses = weigh(known).masses
        drawn = afterglow.forecast(known, masses, later.passband, later.time, rng, 200, ebv=0)
        low, high = np.percentile(drawn.mags, [5, 95], axis=0)
        held.append((later.mag > low) & (later.mag < high) | later.is_limit & (high > 30))
        widths.append(high - low)
    assert (np.mean(held, axis=0) > 0.85).all()
    assert np.median(widths, axis=0)[2] < 3


def test_a_forecast_respects_a_limit_and_needs_no_points(afterglow, typed, weigh):
    rng, limit = np.random.default_rng(0), typed("r>21", time=3600)
    before, after = (
        afterglow.forecast(each, weigh(each).masses, ["r"], 3600, rng, ebv=0).mags
        for each in (Photometry(), limit)
    )
    assert np.mean(before < 20) > 0.5
    assert np.mean(after < 20) < 0.1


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
        (lambda manifest: manifest.update(format_version=3), "upgrade"),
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
