"""The afterglow's tables against their libraries, grbLC's traps, and the folds."""

import zipfile

import astropy.units as u
import numpy as np
import pytest
from dust_extinction.averages import G03_SMCBar
from eazy.igm import Inoue14
from scipy.interpolate import interp1d
from sedpy import observate

from export.afterglow import export_afterglow
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.inference.afterglow import AfterglowModel
from grbz_infer.inference.afterglow.light_curve import reduce
from grbz_infer.inference.afterglow.points import Reddening
from grbz_infer.inference.afterglow.tempering import UNTEMPERED
from grbz_infer.inference.afterglow.templates import SLOPE
from grbz_infer.physics.afterglow import PIVOT, host_hydrogen
from train.afterglow.build import Trained
from train.afterglow.cases import FIRST_DAY, Case
from train.afterglow.curves import SEDPY_CURVES
from train.afterglow.folds import Fitter, Split, Variant, cross_validate
from train.afterglow.grblc import parse_light_curve, read_grblc
from train.afterglow.tables import build_tables
from train.data.sources import DataFiles


@pytest.fixture(scope="module")
def model():
    return AfterglowModel()


@pytest.mark.parametrize("z", [0.5, 2.0, 3.5, 6.0, 8.0])
def test_synthetic_magnitudes_match_sedpy(model, z):
    node, dust = int(abs(model.tables.nodes - np.log1p(z)).argmin()), 4
    z = np.expm1(model.tables.nodes[node])
    observed = np.geomspace(1500, 60_000, 20_000)
    rest = observed / (1 + z)
    wavenumber = np.linspace(0.3, 10, 200)
    law = interp1d(wavenumber, G03_SMCBar()(wavenumber / u.micron), fill_value="extrapolate")
    extinction = model.tables.dust_av[dust] * law(1e4 / rest)
    f_nu = 3631e-23 * (observed / PIVOT) ** SLOPE * 10 ** (-0.4 * extinction)
    f_nu *= Inoue14().full_IGM(z, observed) * host_hydrogen(rest, 10**21.5)
    for name, curve in SEDPY_CURVES.items():
        theirs, template = observate.Filter(curve), model.templates.of(name)
        expected = theirs.ab_mag(observed, (f_nu + 1e-40) * 2.99792458e18 / observed**2)
        assert template.vega_offset == pytest.approx(-theirs.ab_to_vega, abs=0.01)
        if expected < 5:
            tolerance = 0.02 + 0.05 * template.absorbed[node]
            assert template.mags[node, dust] == pytest.approx(expected, abs=tolerance), name
        else:
            assert template.mags[node, dust] > 4.5


def test_the_shipped_tables_are_what_training_builds(model, data_file):
    built = build_tables(DataFiles(data_file("photometry").parent))
    for shipped, fresh in zip(model.tables, built, strict=True):
        if fresh.dtype.kind == "f":
            np.testing.assert_allclose(shipped, fresh, rtol=1e-5, atol=1e-20)
        else:
            np.testing.assert_array_equal(shipped, fresh)


def grblc(*rows):
    return "header\n" + "\n".join(row.replace(" ", "\t") + "\tno" for row in rows)


def test_grblc_traps():
    points = parse_light_curve(
        grblc(
            "100 20 0.1 r' Vega X/Y/Z y 1",
            "100 21 0.0 Rc USNO X/Y/W n 1",
            "100 18 0.1 P| Vega X/Y/W n 1",
            "100 18 0.1 U AB NGSO/Swift/UVOT n 12345",
            "100 19 0.1 B AB NGSO/Swift/UVOT n BurstAnalyser",
            "200 21 0.9 B AB NGSO/Swift/UVOT n BurstAnalyser",
            "100 17 0.1 UVW2 AB NGSO/Swift/UVOT n Roming2017",
            "200 18 0.1 UVW2 AB NGSO/Swift/UVOT n Roming2017",
            "100 17 0.1 UVW1 AB NGSO/Swift/UVOT n paper",
            "105 18 0.1 V AB NGSO/Swift/UVOT n paper",
        )
    )
    uvot = ["uvot_u", "uvot_b", "uvot_b", "uvot_uvw2", "uvot_uvw1", "uvot_v"]
    assert points.passband.tolist() == ["r", "R", *uvot]
    assert np.flatnonzero(points.system == "Vega").tolist() == [1, 2, 6, 7]
    assert np.flatnonzero(points.is_limit).tolist() == [1, 4]
    assert np.flatnonzero(np.isnan(points.mag)).tolist() == [5]
    assert np.flatnonzero(points.ebv == 0).tolist() == [0]
    assert points.mag[4] == pytest.approx(19.94, abs=0.01)


def test_grblc_is_read_from_its_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "grblc.zip", "w") as archive:
        folder = "grbLC-0/grblc/data/mag_files/"
        archive.writestr(folder + "990101A_mag.txt", grblc("100 20 0.1 R Vega X n 1"))
        archive.writestr(folder + "990102A_mag.txt", "")
    assert list(read_grblc(tmp_path / "grblc.zip")) == ["990101A"]


@pytest.fixture(scope="module")
def simulated(model):
    """Cases, their redshifts, and one fold that holds out every third."""
    rng, filters = np.random.default_rng(0), list("ugri")
    nodes = rng.integers(10, 70, 60)
    cases = []
    for burst, node in enumerate(nodes):
        mags = [model.templates.of(name).mags[node, 1] for name in filters]
        mags = np.minimum(rng.normal(21, 0.3) + rng.normal(mags, 0.05), 26)
        points = Photometry.of_mags(filters, mags, 0.05, is_limit=mags == 26, time=3600)
        cases.append(Case(FIRST_DAY, burst, reduce(points, Reddening(0, 0, ""), model.templates)))
    prior = model.fitted.population
    fold = Split(np.arange(60) % 3 > 0, np.tile(prior, (60, 1)), prior)
    return cases, np.expm1(model.tables.nodes[nodes]), fold


def test_the_fit_learns_and_survives_export(model, simulated, tmp_path):
    fitted = Fitter(model.templates, *simulated[:2]).fit(simulated[2])
    assert fitted.parameters.brightness == pytest.approx(21, abs=0.4)
    export_afterglow(tmp_path, Trained(model.tables, fitted, {}, [], [], 0))
    assert AfterglowModel(tmp_path).fitted[:3] == fitted[:3]


def test_a_fold_never_reads_the_redshifts_that_it_predicts(model, simulated):
    cases, z, fold = simulated

    def predicted(redshifts):
        held_out = cross_validate(model.templates, cases, redshifts, [fold], Variant())
        return held_out.final[~fold.training]

    np.testing.assert_array_equal(predicted(np.where(fold.training, z, 9.0)), predicted(z))
    assert not np.allclose(predicted(np.where(fold.training, z[::-1], z)), predicted(z))


def test_a_variant_holds_what_it_names(model, simulated):
    fitter, fold = Fitter(model.templates, *simulated[:2]), simulated[2]
    plain = fitter.fit(fold, Variant({"log_tails_own": 6.0}, tempers=False))
    assert (plain.parameters.log_tails_own, plain.tempering) == (6.0, UNTEMPERED)
