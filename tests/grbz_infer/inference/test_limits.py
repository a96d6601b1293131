import json

import numpy as np
import pytest
from scipy.stats import kstest, norm

import grbz_infer as grbz
from grbz_infer.cli.main import run
from grbz_infer.inference.gridded import EDGES, Gridded
from grbz_infer.inference.scoring import NUMBERS

BURST = {"t90": 24.7, "alpha": -0.68, "epeak": 310.0, "fluence": 1.1e-5}


@pytest.mark.parametrize("centre", [0.2, 3.0, 20.0])
def test_the_grid_holds_a_narrow_peak(centre):
    truth = norm(np.log1p(centre), 0.03)
    gridded, levels = Gridded(np.diff(truth.cdf(EDGES))), np.array([0.05, 0.16, 0.5, 0.95])
    z = np.expm1(truth.ppf(levels))
    np.testing.assert_allclose(np.log1p(gridded.ppf(levels)), np.log1p(z), atol=5e-4)
    np.testing.assert_allclose([gridded.cdf(z), 1 - gridded.sf(z)], [levels] * 2, atol=2e-3)
    np.testing.assert_allclose(gridded.pdf(z), truth.pdf(np.log1p(z)) / (1 + z), rtol=0.02)


@pytest.mark.parametrize(("low", "high"), [(0, 1.5), (3, 30), (2, 2.01), (15, 30)])
def test_limits_give_the_truncated_distribution(estimator, low, high):
    whole, cut = estimator.predict(**BURST), estimator.predict(**BURST, z_min=low, z_max=high)
    z, kept = np.linspace(low, high, 9)[1:-1], whole.sf(low) - whole.sf(high)
    np.testing.assert_allclose(cut.cdf(z), (whole.sf(low) - whole.sf(z)) / kept, atol=1e-4)
    np.testing.assert_allclose(cut.pdf(z), whole.pdf(z) / kept, rtol=0.02)
    assert cut.pdf([low - 0.001, high + 0.001]).tolist() == [0, 0]
    assert low < cut.z_draw < high
    assert (cut.z_lo90, cut.z_est, cut.p_z_gt_6) == pytest.approx(
        (cut.ppf(0.05), cut.median(), cut.sf(6))
    )
    assert kstest(cut.rvs(2000, 0), cut.cdf).pvalue > 0.01
    assert (cut.evidence, "conflict" in cut.flags) == (("gamma", "limit"), kept < 0.01)


def test_a_limit_that_says_nothing_changes_nothing(estimator):
    whole, cut = estimator.predict(**BURST), estimator.predict(**BURST, z_max=29)
    got, expected = ([getattr(result, name) for name in NUMBERS] for result in (cut, whole))
    np.testing.assert_allclose(got, expected, rtol=5e-3)
    assert whole.p_z_gt_6 == pytest.approx(whole.sf(6))


def test_a_table_mixes_both_forms_with_the_same_shapes(estimator):
    cells = ["", ">5", "<2.3", "1.8-2.8", "1.2?", "<2"]
    many = estimator.predict_table(BURST | {"z": cells, "t90": [24.7] * 5 + [1.0]})
    assert np.isnan(many.z_measured).all()
    assert many.evidence.tolist() == ["gamma", *["gamma,limit"] * 3, "gamma", ""]
    assert (many.pdf(1).shape, many.sf([1, 2]).shape, many.rvs(3).shape) == ((6,), (6, 2), (6, 3))
    np.testing.assert_allclose(
        many.cdf(many.z_hi68[:, None])[:, 0], [0.84] * 5 + [np.nan], atol=1e-5
    )
    for row, cell in enumerate(cells[:5]):
        assert many[row].to_dict() == estimator.predict(**BURST, redshift=cell).to_dict()


def test_cds_marks_are_limits(estimator):
    many = estimator.predict_table(BURST | {"l_z": ["<", ""], "z": [3.5, 3.5]})
    np.testing.assert_array_equal(many.z_measured, [np.nan, 3.5])
    assert many[0].sf(3.5) == 0 < many[1].sf(3.5)


def test_the_prior_stands_in_for_missing_gamma_rays_but_not_for_bad_ones(estimator):
    one = estimator.predict(z_min=3)
    assert (one.status, one.evidence) == ("ok", ("limit",))
    prior = grbz.Estimator("swift").prior
    assert one.sf(4) == pytest.approx(prior.sf(4) / prior.sf(3), rel=1e-3)
    assert estimator.predict(z_min=3, t90=1).status == "short"
    assert estimator.predict(**BURST, z_min=3, z_max=2).reason == "z_min must be below z_max"


def test_the_qp_file_holds_a_range_narrower_than_its_grid(tmp_path):
    import qp

    (path := tmp_path / "a.csv").write_text(
        "t90,fluence,z\n30,1e-5,2.00-2.01\n30,1e-5,>5\n30,1e-5,\n"
    )
    assert run([str(path), "--pdf", str(tmp_path / "pz.fits")]) == 0
    medians = qp.read(str(tmp_path / "pz.fits")).ppf(0.5).ravel()
    np.testing.assert_allclose(medians, grbz.Estimator().predict_table(path).z_est, rtol=0.01)


def test_explain_names_what_was_used_converted_and_left_out(capsys, estimator):
    options = (
        "--t90 30 --fluence 2e-5 --emin 20 --emax 10000 --alpha -1 --epeak 200 --epeak-err 300"
    )
    assert run(["burst", *options.split(), "--redshift", ">3", "--explain", "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    text = "\n".join(record["explanation"])
    assert "converted from 20-10000 keV" in text and "Epeak's error is above 100%" in text
    steps = [float(line.split("z = ")[1][:4]) for line in record["explanation"] if "68%" in line]
    assert (steps[0], steps[-1]) == pytest.approx(
        (estimator.prior.median(), record["z_est"]), abs=0.006
    )
    assert max(steps[1:3]) < 3 < steps[3]
