import json
from pathlib import Path

import numpy as np
import pytest
from astropy.table import Table, vstack
from scipy.stats import norm

import grbz_infer as grbz
from grbz_infer.analysis.emission import RestFrame
from grbz_infer.analysis.flux_limit import default_limit, flux_limited
from grbz_infer.analysis.imputation import draw_redshifts
from grbz_infer.analysis.luminosity import fit_luminosities
from grbz_infer.cli.main import run
from grbz_infer.physics.cosmology import luminosity_distance
from grbz_infer.physics.rates import bursts_per_year
from grbz_infer.physics.spectra import Spectrum, energy_flux, photon_flux
from grbz_infer.readers.catalog import read_catalog
from train.data.simulation import simulate

RELEASED = Path(__file__).parents[2] / "released" / "0.1.0"


@pytest.fixture(scope="module")
def table():
    bursts = Table(simulate(600, seed=3))
    bursts["redshift"][150:] = np.nan
    return bursts


@pytest.fixture(scope="module")
def found(estimator, table):
    return grbz.population(estimator.predict_table(table))


def study(estimator, table, **settings):
    return grbz.population(estimator.predict_table(table), **settings)


def test_measured_redshifts_stay_and_the_others_vary(found, table):
    z = dict(zip(table["name"], table["redshift"], strict=True))
    given = np.array([z[name] for name in found.names])
    np.testing.assert_array_equal(found.is_measured, given > 0)
    np.testing.assert_allclose(found.redshifts[-1, given > 0], given[given > 0], rtol=1e-6)
    assert (found.redshifts[:, np.isnan(given)].std(axis=0) > 0.2).all()
    record = found.to_dict()
    assert (record["n"], record["measured"]["n"]) == (600, 150)
    counts = np.histogram(given[given > 0], record["z_edges"])[0]
    assert record["measured"]["share"] == pytest.approx(counts / 150, abs=1e-6)
    assert sum(record["share"]) == pytest.approx(1, abs=1e-5)
    assert (np.diff([record[f"share{end}"] for end in ("_lo68", "", "_hi68")], axis=0) >= 0).all()


def test_a_large_catalogue_knows_no_more_than_the_labels(estimator):
    bursts = Table(simulate(8000, seed=4))
    del bursts["redshift"]
    share = study(estimator, bursts, z_edges=[0, 2, 30], flux_limit=50).imputed.share
    labels = len(estimator.manifest["training_bursts"])
    assert 1 < (share.hi68[0] - share.lo68[0]) / 2 / (0.5 / np.sqrt(labels)) < 3


def test_order_and_repeated_rows_change_nothing(estimator, table, found):
    again = study(estimator, vstack([table[::-1], table[:40]])).to_dict()
    assert again.pop("joined") == 40
    assert again | {"joined": 0} == found.to_dict()


def test_limits_and_photometry_shape_the_draws(estimator, table, example):
    bursts = table[150:200]
    bursts["z_min"] = np.where(np.arange(50) < 10, 4.0, np.nan)
    bursts["name"][-1] = "Demo"
    found = study(estimator, [bursts, example.with_name("photometry.csv")])
    drawn = dict(zip(found.names, found.redshifts.T, strict=True))
    assert min(drawn[name].min() for name in bursts["name"][:10]) >= 4
    assert np.median(drawn["Demo"]) == pytest.approx(5.8, abs=0.3)


def test_a_burst_that_only_photometry_names_is_not_the_catalogues(estimator, table, example):
    found = study(estimator, [table[:50], example.with_name("photometry.csv")])
    assert (found.imputed.n, found.left_out) == (50, {"without a T90": 1})


@pytest.mark.parametrize("name", ["my-prompt", "my-swift"])
def test_a_released_model_folder_gets_an_uncertainty_too(table, name):
    bursts = table[150:]["name", "t90", "fluence", "peak_photon_flux"]
    results = grbz.Estimator(RELEASED / name).predict_table(bursts)
    assert "uncertainty" not in results.manifests[0]
    rng = np.random.default_rng(0)
    drawn, plain = draw_redshifts(results, np.arange(450), 100, rng), results.rvs(100, rng).T
    with_model, without = (np.log1p(z).mean(axis=1) for z in (drawn, plain))
    assert with_model.std() > 1.5 * without.std()
    assert with_model.mean() == pytest.approx(without.mean(), abs=0.03)
    record = grbz.population(results).to_dict()
    assert record["flux_limited"]["n"] > 100
    assert record["models_without_uncertainty"] == [name]


def test_a_fit_on_pseudo_redshifts_knows_no_more_than_the_labels(estimator):
    bursts = Table(simulate(8000, seed=5))
    complete = grbz.correlate(estimator.predict_table(bursts), "amati")
    del bursts["redshift"]
    drawn = grbz.correlate(estimator.predict_table(bursts), "amati", "pseudo")
    assert drawn.fit.errors[0] > 3 * complete.fit.errors[0]


def test_an_even_part_of_a_huge_catalogue_gives_the_same_relation(estimator, table, monkeypatch):
    whole = grbz.correlate(estimator.predict_table(table), "amati", "pseudo")
    monkeypatch.setitem(grbz.correlate.__globals__, "MOST_IN_A_FIT", 200)
    part, again = (
        grbz.correlate(estimator.predict_table(t), "amati", "pseudo") for t in (table, table[::-1])
    )
    assert part.to_dict() == again.to_dict()
    assert part.left_out["beyond an even sample of 200"] == len(whole.points.x) - 200
    assert part.fit.m == pytest.approx(whole.fit.m, abs=part.fit.errors[0])


def known_population(k, field, rate=3.0, years=2.0, seed=0):
    """A constant comoving rate above L0 = 1e51, one spectrum, and a sharp limit."""
    rng, grid = np.random.default_rng(seed), np.linspace(0, 6, 601)
    z = np.repeat(grid[:-1], rng.poisson(rate * years * bursts_per_year(grid)))
    z += 0.01 * rng.random(len(z))
    log_l0 = rng.normal(51, 0.8, 3 * len(z))
    luminosity = 10 ** log_l0[log_l0 > 51][: len(z)] * (1 + z) ** k
    spectrum = Spectrum(-1.0, -2.3, 500 / (1 + z))
    amplitude = luminosity / (4 * np.pi * luminosity_distance(z) ** 2)
    amplitude /= energy_flux(spectrum, 1 / (1 + z), 1e4 / (1 + z))
    integral, limit = (photon_flux, 2.0) if field == "peak_photon_flux" else (energy_flux, 2e-7)
    flux = amplitude * integral(spectrum, 10, 1000)
    columns = {"t90": 30.0, "alpha": -1.0, "beta": -2.3, "epeak": spectrum.epeak, "redshift": z}
    seen = (flux > limit / 2) & (flux < 5e3 * limit)
    columns |= {field: flux}
    return {n: v[seen] if np.ndim(v) else v for n, v in columns.items()}, limit


@pytest.mark.parametrize(("k", "field"), [(0, "peak_photon_flux"), (1.5, "peak_flux")])
def test_a_known_evolution_and_absolute_rate_come_back(k, field):
    fitted, rates, rng = [], [], np.random.default_rng(0)
    edges = np.array([0.5, 1, 2, 3, 4])
    for seed in range(12):
        table, limit = known_population(k, field, seed=seed)
        sample = flux_limited(read_catalog(table).measurements, limit)
        z = np.tile(table["redshift"][sample.rows], (12, 1))
        arguments = (sample, z, RestFrame(), edges, np.ones(4, bool), rng)
        fitted.append(fit_luminosities(*arguments))
        fixed = fit_luminosities(*arguments, evolution=k, exposure=2.0)
        rates.append(fixed.rate.value / (2 * norm.sf(fixed.log_l_reference, 51, 0.8)))
    assert np.median([fit.k.value for fit in fitted]) == pytest.approx(k, abs=0.45)
    assert (np.median([fit.tau for fit in fitted]) > 2) == (k > 0)
    assert np.mean(rates, axis=0) == pytest.approx([3.0] * 4, rel=0.12)


def test_the_default_limit_is_where_the_trigger_misses_few():
    rng = np.random.default_rng(0)
    flux = 0.1 / rng.random(200_000)
    threshold = 2 * 10 ** rng.normal(0, 0.15, len(flux))
    limit = default_limit(flux[flux > threshold])
    assert 0.9 < np.mean(threshold < limit) < 0.999


def _with(table, **columns):
    table = table.copy()
    for name, values in columns.items():
        table[name] = values
    return table


@pytest.mark.parametrize(
    ("change", "settings", "reason"),
    [
        (lambda t: t[:50], {}, "and 40 are needed"),
        (lambda t: t["t90", "fluence"], {}, "need the bursts' peak fluxes"),
        (lambda t: _with(t, peak_flux=np.nan, peak_photon_flux=[5, np.nan] * 300), {}, "same kind"),
        (lambda t: t, {"flux_limit": 0.3}, "not complete down to 0.3 ph/cm2/s"),
        (lambda t: _with(t, emax=[1000, 300] * 300), {}, "several instruments, bands"),
        (lambda t: _with(t, t90=[30, 30, -5] * 200), {}, "have no estimate"),
    ],
)
def test_what_a_sample_cannot_support_is_refused(estimator, table, change, settings, reason):
    record = study(estimator, change(table), **settings).to_dict()
    assert record["flux_limited"] is None
    assert reason in record["refused"]
    assert sum(record["share"]) == pytest.approx(1, abs=1e-5)


def test_too_few_measured_redshifts_refuse_only_their_own_column(estimator, table):
    record = study(estimator, table[145:]).to_dict()
    assert record["flux_limited"]["n"] > 100
    assert (record["measured"]["share"], record["measured"]["flux_limited"]) == (None, None)
    assert "5 bursts have a measured redshift" in record["measured"]["refused"]


@pytest.mark.parametrize(
    "options",
    [
        ["--flux-limit", "-1"],
        ["--exposure", "nan"],
        ["--evolution", "40"],
        ["--z-edges", "2,1"],
        ["--z-edges", "a"],
        ["--z-edges", "0,inf"],
        ["--z-edges", ",".join(str(n / 100) for n in range(1002))],
    ],
)
def test_impossible_settings_are_errors(example, capsys, options):
    assert run(["population", str(example), *options]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_nine_bursts_are_no_population(estimator, table):
    with pytest.raises(grbz.InputError, match="9 of 9 are long and scored, and 10 are needed"):
        study(estimator, table[:9])


def test_the_command_gives_the_same_as_text_json_a_table_and_a_figure(
    table, found, tmp_path, capsys
):
    table.write(path := tmp_path / "bursts.fits")
    files = ["-o", str(tmp_path / "bins.ecsv"), "--plot", str(tmp_path / "figure.pdf")]
    assert run(["population", str(path), "--json", *files]) == 0
    record = json.loads(capsys.readouterr().out)
    assert record.items() >= found.to_dict().items()
    bins = Table.read(tmp_path / "bins.ecsv")
    assert list(bins["share_hi68"]) == pytest.approx(record["share_hi68"], rel=1e-5)
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert run(["population", str(path)]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert record["verdict"] in text
    assert f"above a peak flux of {record['flux_limit']['value']:g} ph/cm2/s" in text


def test_the_gbm_catalogue_lies_beyond_its_measured_bursts(estimator, gbm_file):
    found = study(estimator, gbm_file)
    assert found.imputed.median.value > found.measured.median.hi68
    assert 3 < found.sample.limit < 7
    assert found.measured.luminosities.n < found.imputed.luminosities.n / 5
