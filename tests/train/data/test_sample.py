import gzip
import shutil

import numpy as np
import pytest
from astropy.table import Table

from grbz_infer import Estimator, InputError
from grbz_infer.inference.flags import IN_TRAINING
from grbz_infer.manifests import find_model, read_manifest
from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.catalog import read_catalog
from train.data.labels import decide
from train.data.redshift_lists import Claim, bat_claims, read_greiner
from train.data.sample import BAT_CIRCULAR, KONUS_II, add_own_table, empty_sample, read_sample
from train.data.sightings import bat_sightings
from train.stack.dataset import make_dataset, read_dataset
from train.stack.declarations import DECLARATIONS, PROMPT, SWIFT_MODEL


def claims(**by_source):
    sources = {"bat": "BAT", "konus": "Konus-Wind", "greiner": "Greiner"}
    return [Claim(sources[name], "key", *claim) for name, claim in by_source.items()]


SPEC, PHOTO = "spectroscopic", "photometric"


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        (claims(greiner=(2.05, SPEC), bat=(2.0, SPEC)), (2.0, SPEC)),
        (claims(bat=(3.0, PHOTO), konus=(2.0, SPEC)), (2.0, SPEC)),
        (claims(bat=(3.0, SPEC), konus=(2.0, SPEC), greiner=(2.02, SPEC)), (2.0, SPEC)),
        (claims(bat=(3.0, PHOTO), greiner=(3.0, SPEC)), (3.0, PHOTO)),
        (claims(bat=(2.0, SPEC), greiner=(np.nan, "doubtful")), (2.0, SPEC)),
        (claims(bat=(3.0, SPEC), konus=(2.0, SPEC)), "lists disagree by over 5%"),
        (claims(bat=(np.nan, "doubtful"), konus=(2.0, SPEC)), "doubtful redshift"),
        (claims(bat=(np.nan, "limit or range")), "redshift is a limit or a range"),
        (claims(bat=(5.3, PHOTO), konus=(5.3, PHOTO), greiner=(5.77, SPEC)), (5.3, PHOTO)),
        ([], "redshift found only in GRBweb"),
    ],
)
def test_the_order_of_precedence(given, verdict):
    decided = decide(given)
    assert (decided if isinstance(decided, str) else decided[2:4]) == verdict


def test_the_lists_marks_are_read(tmp_path):
    (bat := tmp_path / "bat.txt").write_text(
        "## z\nGRB990101 | 1.5 | ba | N/A\nGRB990102B | 2(?) | he |\n"
        "GRB990103 | <2 | limit |\nGRB990104 | 1.8-2.8 | limit |\nGRB990105 | 4.1 | bp |\n"
    )
    qualities = [SPEC, "doubtful", "limit or range", "limit or range", PHOTO]
    assert [claim.quality for claim in bat_claims(bat)] == qualities
    (page := tmp_path / "greiner.html").write_text(
        "<table><tr><th>GRB<th>z</tr><TR><TD><a href='a'>990101AS</a></TD><TD>0.5&nbsp;</TD></TR>"
        "<tr><td>990102<td>&lt;3<tr><td>990103B<td>4.3<sup>ph</sup></table> Notes"
    )
    found, short = read_greiner(page)
    expected = [("990101A", SPEC), ("990102A", "limit or range"), ("990103B", PHOTO)]
    assert ([(claim.key, claim.quality) for claim in found], short) == (expected, {"990101A"})


@pytest.mark.parametrize("form", ["html", "csv"])
@pytest.mark.parametrize(
    ("cell", "quality"),
    [
        ("1.2h", SPEC),
        ("1.2ph", PHOTO),
        ("1.2phh", PHOTO),
        ("1.2ul", "limit or range"),
        ("<1.2ph", "limit or range"),
        ("1.2-2", "limit or range"),
        ("1.2h?", "doubtful"),
    ],
)
def test_greiners_marks(tmp_path, form, cell, quality):
    page = f"<table><!--\n<tr><td>990101<td>3.0\n--><tr><td>990102X<td>{cell}</td></table>"
    (path := tmp_path / f"greiner.{form}").write_text(page if form == "html" else f"990102X;{cell}")
    [claim], _ = read_greiner(path)
    assert (claim.key, claim.quality) == ("990102A", quality)
    assert (claim.z == 1.2) == (quality in (SPEC, PHOTO))


def test_bats_list_says_what_a_value_rests_on(tmp_path):
    (path := tmp_path / "bat.txt").write_text(
        'GRB990101 | 1.5 | he | N/A | "Preliminary host survey"\n'
        "GRB990102 | 1<z<2 | ba | N/A | GCN Circ. 1; GCN Circ. 2\n"
        "GRB990103 | 1.5 | ba | N/A | GCN Circ. 3; ApJ 1 1\n"
    )
    found = [(claim.quality, claim.cites_only_circulars) for claim in bat_claims(path)]
    assert found == [("doubtful", False), ("limit or range", True), (SPEC, False)]


def test_bats_header_is_the_last_of_its_notes(tmp_path):
    row = "GRB700102A | 7 | 1970-01-02T00:00:01.5 | 10.0 | -5.0\n"
    header = "## GRBname | Trig_ID | Trig_time_UTC | RA_ground | DEC_ground\n"
    (path := tmp_path / "general.txt").write_text(f"## GRBname: the name\n##\n{header}\n{row}")
    assert bat_sightings(path) == [
        ("GRB700102A", pytest.approx(40_588 + 1.5 / 86_400, abs=1e-8), 10, -5)
    ]
    path.write_text(row)
    with pytest.raises(InputError, match="header"):
        bat_sightings(path)


def test_a_users_rows_of_one_burst_share_a_label():
    table = {"name": ["GRB 990101A", "990101a", "", "", "GRB 211211A"], "t90": [9.0] * 5}
    table |= {"fluence": [1e-6] * 5, "z": [1.0, 1.0, 2.0, None, 0.08]}
    sample = add_own_table(empty_sample(), table)
    assert (sample.burst.tolist(), list(sample.removed)) == (
        [0, 0, 1],
        ["no redshift", "known merger"],
    )
    with pytest.raises(InputError, match="already has z = 1"):
        add_own_table(sample, table | {"z": [1.5] * 5})


@pytest.fixture(scope="module")
def dataset(data):
    return make_dataset(PROMPT, read_sample(data))


def test_the_real_sample(dataset):
    labels = [dataset.sample.labels[index] for index in np.unique(dataset.burst)]
    z = {name: label.z for label in labels for name in label.names}
    assert len(labels) >= 375
    assert (z["GRB080916009"], z["GRB080916406"]) == pytest.approx((4.35, 0.689), abs=1e-3)
    assert not z.keys() & {"GRB170817A", "GRB060614A", "GRB050724A", "GRB120707A", "GRB090510A"}
    assert np.sum(np.bincount(dataset.burst) == 2) > 80
    shipped = read_manifest(find_model("prompt"))["training_bursts"]
    assert {burst["name"]: burst["redshift"] for burst in shipped} == {
        x.names[0]: x.z for x in labels
    }


def test_the_real_swift_sample(data):
    sample = read_dataset(SWIFT_MODEL, data).sample
    names = [sample.labels[index].names[0] for index in sample.burst]
    assert len(set(names)) == len(names) >= 420
    assert not {"GRB050726A", "GRB060116A", "GRB250221A"} & set(names)
    assert sample.instrument[names.index("GRB240912A")] == "Swift"

    row = names.index("GRB250617B")
    [circular] = [c for c in sample.labels[sample.burst[row]].circulars if "BAT ref" in c.subject]
    scored = read_message({"subject": circular.subject, "body": circular.body}).values
    trained = {
        name: v[row] for name, v in sample.measurements.values.items() if not np.isnan(v[row])
    }
    assert (sample.instrument[row], trained) == (BAT_CIRCULAR, scored)


def test_part_ii_is_trained_on_the_t90_that_scoring_sees(data, dataset):
    scored = read_catalog(sorted((data / "konus").glob("J_ApJ_908_83_*"))).measurements
    t90 = dict(zip(scored.names, scored.column("t90"), strict=True))
    trained = dataset.sample.take(dataset.sample.instrument == KONUS_II).measurements
    assert len(trained) > 100
    assert trained.column("t90").tolist() == [t90[name] for name in trained.names]


def test_only_prompt_takes_cuts_beyond_the_papers(data, dataset):
    papers = read_dataset(DECLARATIONS["kw-gbm-comp-fluence"], data).sample
    extra = {"classed as short", "the instrument saw under a tenth of the burst"}
    assert extra <= dataset.sample.removed.keys()
    assert not extra & papers.removed.keys()
    kept = [papers.labels[index] for index in papers.burst]
    assert any(label.is_short for label in kept)
    assert not any(label.is_merger for label in kept)


@pytest.mark.parametrize("declaration", [PROMPT, SWIFT_MODEL])
def test_every_training_row_is_recognised_by_its_catalogues_name(data, declaration):
    bursts = read_dataset(declaration, data).sample.measurements
    assert Estimator(declaration.name).predict_measurements(bursts).has_flag(IN_TRAINING).all()


def test_two_instruments_agree_once_in_one_band(dataset):
    order = np.argsort(dataset.burst, kind="stable")
    is_pair = np.diff(dataset.burst[order]) == 0
    ratios = dataset.inputs[order][1:][is_pair] / dataset.inputs[order][:-1][is_pair]
    for field in ("fluence", "peak_flux", "peak_photon_flux", "epeak"):
        assert np.nanmedian(ratios[:, PROMPT.intake.inputs.index(field)]) == pytest.approx(
            1, abs=0.2
        )


@pytest.mark.filterwarnings("ignore")
def test_the_publishers_tdat_gives_the_same_sample(data, gbm_file, dataset, tmp_path):
    for folder in ("circulars", "konus", "redshifts", "samples", "swift"):
        shutil.copytree(data / folder, tmp_path / folder, copy_function=shutil.copyfile)
    table = Table.read(gbm_file, character_as_bytes=False)
    rows = ("".join("|" if cell is np.ma.masked else f"{cell}|" for cell in row) for row in table)
    names = [name.lower() for name in table.colnames]
    fields = "".join(f"field[{name}] = char20 // Column\n" for name in names)
    text = (
        f"<HEADER>\ntable_name = heasarc_fermigbrst\n{fields}line[1] = {' '.join(names)}\n<DATA>\n"
    )
    (tmp_path / "gbm").mkdir()
    dump = (text + "\n".join(rows) + "\n<END>\n").encode()
    (tmp_path / "gbm" / "heasarc_fermigbrst.tdat.gz").write_bytes(gzip.compress(dump, 1))
    np.testing.assert_allclose(
        make_dataset(PROMPT, read_sample(tmp_path)).inputs, dataset.inputs, rtol=1e-5
    )
