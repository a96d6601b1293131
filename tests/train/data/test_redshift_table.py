import json

import pytest

from grbz_infer.bursts.names import bare_name
from grbz_infer.manifests import SHIPPED
from train.cli.main import main
from train.data.mergers import MERGERS

TABLE = SHIPPED / "redshifts.json"
BURSTS = json.loads(TABLE.read_bytes())["bursts"]
BY_NAME = {name: burst for burst in BURSTS for name in burst["names"]}


def test_the_shipped_table_is_what_the_data_give(data, tmp_path):
    assert main(["redshifts", "-o", str(tmp_path)]) == 0
    for name in ("redshifts.json", "names.json"):
        assert json.loads((tmp_path / name).read_bytes()) == json.loads(
            TABLE.with_name(name).read_bytes()
        )


def test_no_name_belongs_to_two_bursts():
    names = [bare_name(name) for burst in BURSTS for name in burst["names"]]
    assert len(names) == len(set(names))


def test_every_merger_is_listed_and_only_mergers_lack_a_redshift():
    mergers = [burst for burst in BURSTS if burst["class"] == "merger"]
    assert {bare_name(burst["names"][0]) for burst in mergers} == MERGERS.keys()
    assert all(
        burst in mergers for burst in BURSTS if not (burst["redshift"] or "z_reported" in burst)
    )


@pytest.mark.parametrize(
    ("name", "redshift", "kind"),
    [
        ("GRB080916A", 0.689, "long"),
        ("GRB090618", 0.54, "long"),
        ("GRB090510016", 0.903, "short"),
        ("GRB170817529", 0.0098, "merger"),
        ("GRB050709", 0.161, "short"),  # no table gives its time
        ("GRB250617876", 1.396, "long"),  # only its circulars do
        ("GRB250221A", 0.768, "short"),
        ("EP241217a", 4.59, "long"),
        ("GRB031203", 0.105, "long"),  # its circular says only "possible host"
    ],
)
def test_published_redshifts(name, redshift, kind):
    assert BY_NAME[name]["redshift"] == pytest.approx(redshift, rel=0.005)
    assert BY_NAME[name]["class"] == kind


@pytest.mark.parametrize(
    ("name", "z", "kind"),
    [
        ("GRB080916009", 4.35, "photometric"),
        ("GRB090429B", 9.38, "photometric"),
        ("GRB060116A", 6.6, "photometric"),  # it has a second solution, so no model trains on it
        ("GRB141026A", 3.35, "tentative"),
        ("GRB161108A", 1.159, "tentative"),  # two lists outvote BAT's 0.50
        ("GRB070809A", 0.2187, "host"),
    ],
)
def test_redshifts_that_are_only_reported(name, z, kind):
    found = [BY_NAME[name][key] for key in ("redshift", "z_reported", "z_reported_kind")]
    assert found == [None, z, kind]


def test_ambiguous_names_and_overturned_redshifts_are_absent():
    absent = {"GRB080916", "GRB050726A", "GRB060117A", "GRB210116A", "GRB120707A"}
    assert not absent & BY_NAME.keys()
