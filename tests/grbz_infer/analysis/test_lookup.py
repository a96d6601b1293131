"""The shipped table of bursts, against published values and its own promises."""

import json
import pickle
import re
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table
from astropy.time import Time

import grbz_infer as grbz
from grbz_infer.bursts import register
from grbz_infer.bursts.known import KnownBursts
from grbz_infer.cli.main import run
from grbz_infer.inference.packing import pack, unpack
from grbz_infer.manifests import SHIPPED, read_manifest


@pytest.fixture(scope="module")
def bursts():
    return grbz.lookup()


@pytest.mark.parametrize(
    "name", ["090423", "grb090423a", " GRB 090423 ", "bn090423330", "Swift 350184", b"GRB090423"]
)
def test_a_burst_is_as_published(name):
    # Tanvir et al. 2009. Swift triggered 6 s before Fermi.
    burst = grbz.lookup(name)
    assert (burst.name, burst.burst_class, burst.held_out) == ("GRB 090423", "long", True)
    assert burst.z_measured == pytest.approx(8.23, abs=0.08) and "BAT" in burst.z_source
    assert abs(burst.trigger_time - Time("2009-04-23T07:55:19").mjd) * 86_400 < 10
    place = SkyCoord(burst.ra, burst.dec, unit="deg")
    assert place.separation(SkyCoord("09h55m33.29s +18d08m57.8s")).arcsec < 1
    assert 9198 in burst.circulars and "photometry" in burst.evidence


def test_classes_and_kinds_of_redshift():
    merger, short, far = map(grbz.lookup, ("170817A", "090510", "080916C"))
    assert (merger.status, merger.burst_class, short.burst_class) == ("merger", "merger", "short")
    assert np.isnan([merger.z_est, far.z_measured]).all()
    assert (far.z_reported, far.z_reported_kind) == (4.35, "photometric")
    assert grbz.lookup("EP240315a").name == "GRB 240315C"


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("GRB 310214A", "later than the table.*grbz-infer burst"),
        ("EP310214a", "later than the table"),
        ("080916Z", "nearest: .*GRB 080916C"),
        ("GRB 221009.59", "nearest: .*GRB 221009A"),
        ("09O423", "nearest: GRB 090423"),
        ("GRB 220926A", "no burst up to"),  # GCN 32590: not a GRB
        ("", "no burst"),
        ("\udcff" * 10**6, "no burst"),
        (90423, "is text"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_miss_says_what_to_try(name, says):
    with pytest.raises(grbz.InputError, match=says):
        grbz.lookup(name)


def test_each_burst_is_there_once_under_real_names(bursts):
    assert bursts.ok.sum() > 5000 and (SHIPPED / register.FILE).stat().st_size < 1.5e6
    assert all(re.fullmatch(r"GRB \d{6}[A-Z]?|GRB\d{9}|EP\d{6}[a-z]", n) for n in bursts.name)
    names = Counter(name for own in bursts.names for name in own.split(","))
    assert max(names.values()) == 1 and not any("." in name for name in names)
    assert np.nanmin(np.diff(np.sort(bursts.trigger_time))) * 86_400 > 3
    assert not {"skipped", "retracted"} & set(bursts.status)


def test_no_estimate_is_from_a_model_that_saw_its_burst(bursts):
    for model in ("prompt", "swift"):
        seen = KnownBursts(read_manifest(SHIPPED / model)["training_bursts"]).many(bursts.name)
        assert seen.in_training.sum() > 300
        assert bursts.held_out[seen.in_training & bursts.ok].all()
    tested = bursts[bursts.held_out & (bursts.z_measured > 0)]
    assert not tested.has_evidence("limit", "host").any()
    inside = (tested.z_lo90 < tested.z_measured) & (tested.z_measured < tested.z_hi90)
    assert 0.84 < inside.mean() < 0.96


def test_the_whole_distribution_gives_the_columns(bursts):
    scored = bursts[bursts.ok]
    np.testing.assert_allclose(scored.cdf(scored.z_hi90[:, None]), 0.95, atol=1e-3)
    np.testing.assert_allclose(scored.sf(4), scored.p_z_gt_4, atol=1e-3)
    for row in range(0, len(scored), 97):
        one = scored[row]
        assert one.sf(4) == pytest.approx(scored.p_z_gt_4[row], abs=1e-3)
        assert (one.name, ",".join(one.evidence)) == (scored.name[row], scored.evidence[row])


def test_gbms_own_bursts_are_as_the_shipped_model_scores_them(bursts, estimator, gbm_file):
    scored = estimator.predict_table(gbm_file)
    found = grbz.lookup(scored.name)
    assert len(set(found.name)) > len(scored) - 5  # a few triggered twice
    alone = found.ok & (found.names == scored.name)
    assert alone.sum() > 1000
    np.testing.assert_allclose(found.z_est[alone], scored.z_est[alone], rtol=1e-4)


def test_a_list_keeps_its_order_and_pickles():
    found = pickle.loads(pickle.dumps(grbz.lookup(["170817A", "090423"])))
    assert [each.name for each in found] == ["GRB 170817A", "GRB 090423"]
    assert found[::-1]["bn090423330"].z_measured == found["z_measured"][1]
    assert found.to_pandas()["burst_class"].tolist() == ["merger", "long"]
    assert len(grbz.lookup([]).to_table()) == 0


def test_packing_keeps_each_density():
    masses = np.exp(np.random.default_rng(0).uniform(-28, 0, (5, 600))).astype(np.float32)
    masses /= masses.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(unpack(pack(masses)), masses, rtol=0.006)


def test_the_command_prints_each_name(capsys, tmp_path):
    assert run(["lookup", "GRB", "090423", "170817A,EP240315a", "--json"]) == 0
    records = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [each["name"] for each in records] == ["GRB 090423", "GRB 170817A", "GRB 240315C"]
    assert run(["lookup", "090423", "--plot", str(tmp_path / "p.svg")]) == 0
    text = capsys.readouterr().out
    assert "left it out" in text and register.last_day() in text and (tmp_path / "p.svg").exists()
    for arguments in (["lookup"], ["lookup", "090423", "--all"], ["burst", "--name", "090423"]):
        assert run(arguments) == 2
        assert "grbz-infer lookup 090423" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["fits", "csv", "ecsv", "vot", "parquet", "jsonl"])
def test_every_format_has_the_tables_columns(suffix, tmp_path):
    path = tmp_path / f"bursts.{suffix}"
    assert run(["lookup", "090423", "GRB080714086", "-o", str(path)]) == 0
    row = json.loads(path.read_text().splitlines()[0]) if suffix == "jsonl" else Table.read(path)[0]
    burst = grbz.lookup("090423")
    assert (row["trigger_time"], row["names"]) == (burst.trigger_time, ",".join(burst.names))


def test_population_takes_the_results_and_their_qp_file(bursts, tmp_path):
    assert run(["lookup", "--all", "--pdf", str(tmp_path / "pz.fits")]) == 0
    direct, stored = grbz.population(bursts), grbz.population(tmp_path / "pz.fits")
    assert direct.redshifts.shape[1] > 5000
    assert np.median(stored.redshifts) == pytest.approx(np.median(direct.redshifts), rel=0.03)


def test_one_name_opens_no_model():
    code = "import grbz_infer.inference.model as m, grbz_infer as g; m.open_session = None"
    subprocess.run([sys.executable, "-c", f"{code}; g.lookup('090423').pdf(8)"], check=True)


def test_photometry_takes_a_past_bursts_time_and_place(estimator):
    burst = grbz.lookup("090423")
    points = {"filter": ["z", "J", "H"], "mag": [23.9, 19.3, 19.0], "mag_err": [0.3, 0.1, 0.1]}
    dated = points | {"name": ["GRB 090423"] * 3, "mjd": [burst.trigger_time + 0.125] * 3}
    with pytest.warns(UserWarning, match="table of bursts"):
        found = estimator.predict_table(dated, system="AB").measurements
        own = estimator.predict_table(dated, system="AB", trigger_time=burst.trigger_time + 0.1)
    assert found.points()[0].time == pytest.approx(10_800, abs=0.1)
    assert found.given(0)["ra"] == burst.ra
    assert own.measurements.points()[0].time == pytest.approx(2160, abs=0.1)
    with pytest.raises(grbz.InputError, match="needs the burst's trigger time"):
        estimator.predict_table(dated | {"name": ["GRB 090423Z"] * 3}, system="AB")


def test_a_circular_takes_nothing_from_the_table(estimator):
    body = "A. Author reports:\n\nTwo hours after the burst the afterglow has r = 20.1 +- 0.1."
    found = grbz.Tracker(estimator).update(
        {"circularId": 9200, "subject": "GRB 090423: optical", "body": body}
    )
    assert found.status == "ok" and np.isnan([found.ra, found.trigger_time]).all()


@pytest.mark.parametrize(
    ("name", "kind"),
    [("050525A", "long"), ("080413B", "long"), ("220521A", "long"), ("050709", "short")],
)
def test_a_first_alerts_guess_does_not_decide_the_class(name, kind):
    assert grbz.lookup(name).burst_class == kind
