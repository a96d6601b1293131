"""Which burst the points are of, and what else their table says of it."""

import json

import pandas as pd
import pytest

from grbz_infer.cli.main import run
from grbz_infer.errors import InputError

CATALOG = "name,t90,fluence\nGRB 330405A,30,1e-6\n"


def _two(header, first, second):
    return f"filter,mag,{header}\ng,22,{first}\nr,21,{second}\n"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (_two("source", "NOT", "GTC"), [""]),
        (_two("source", "GRB 330405A", "EP330406a"), ["GRB 330405A", "EP330406a"]),
        (_two("id", 330405001, 330405002), [""]),
        (_two("id", "ZTF33abcdefg", "ZTF33abcdefh"), ["ZTF33abcdefg", "ZTF33abcdefh"]),
        (_two("id", 1, 2) + "i,20,2\n", ["1", "2"]),
        (_two("target", "AT2033abc", "AT2033xyz"), ["AT2033abc", "AT2033xyz"]),
        (_two("target", "afterglow", "afterglow"), [""]),
        (_two("name", "GRB 330405A", "grb330405a"), ["GRB 330405A"]),
    ],
)
def test_a_column_names_the_burst_only_if_it_holds_bursts(read, text, names):
    assert read(text).measurements.names.tolist() == names


def test_the_catalogue_says_what_a_name_is(read):
    rows = read("id,t90,fluence\nx1,30,1e-6\nx2,9,1e-6\n", _two("id", "x2", "x1")).measurements
    assert [own.passband[0] for own in rows.points()] == ["r", "g"]


def test_a_name_that_nearly_matches(read):
    joined = read(CATALOG, _two("name", "GRB 330405", "GRB 330405"))
    assert len(joined.measurements) == 1 and "was given to 'GRB 330405A'" in joined.notes[0]
    for catalog, name in (
        (CATALOG, "GRB 330405B"),
        (CATALOG, "GRB 330450A"),
        (CATALOG + "GRB 330405B,5,1e-6\n", "GRB 330405"),
    ):
        apart = read(catalog, _two("name", name, name))
        assert apart.measurements.names[-1] == name
        assert "has a row of its own; if it is of 'GRB 330405A'" in apart.notes[0]


def test_a_point_without_a_name_is_not_given_to_the_first_of_several(read):
    with pytest.raises(InputError, match="some points have no name"):
        read(_two("name", "A", "") + "i,20,B\n")
    assert len(read(_two("name", "", "A")).measurements) == 1


def test_a_circular_gives_the_trigger_time(points):
    circular = (
        "TITLE:   GCN CIRCULAR\nNUMBER:  50001\nSUBJECT: GRB 330405A: Swift detection of a burst\n"
        "\nAt 06:00:00 UT, the Swift Burst Alert Telescope (BAT) triggered and located "
        "GRB 330405A.\n"
    )
    assert points(circular, "filter,mag,date\nr,20,2033-04-05T07:00\n") == ["r=20.00 @3600"]


def test_a_title_names_the_burst(read):
    text = "# Imaging of GRB 330406A\n" + _two("time", 100, 200)
    assert read(CATALOG, text).measurements.names.tolist() == ["GRB 330405A", "GRB 330406A"]
    assert read("name,t90,fluence\nmine,30,1e-6\n", text).measurements.names.tolist() == ["mine"]


def test_a_redshift_is_kept_and_a_z_magnitude_is_none(read):
    for text in (_two("z", 2.5, ""), "#z:2.5\n" + _two("x", 1, 1), "g,r,z\n22,21,2.5\n"):
        assert read(text).measurements.given(0)["redshift"] == 2.5
    photometric = read("#z:4\n#zph:4\n" + _two("x", 1, 1)).measurements.given(0)
    assert photometric["z_reported"] == 4 and "redshift" not in photometric
    wide = read("name,t90,fluence,i,z\nA,30,1e-6,21,19.9\nB,20,1e-6,,18\n").measurements
    assert "redshift" not in wide.values
    assert [own.passband.tolist() for own in wide.points()] == [["i", "z"], ["z"]]
    assert read("name,t90,fluence,z,Rmag\nA,30,1e-6,2,21\n").measurements.photometry is None


def test_gamma_rays_beside_the_points_give_one_row_for_each_burst(read):
    text = "name,filter,mag,t90,fluence\nA,g,22,,\nA,r,21,30,1e-6\nB,r,20,9,2e-6\nB,i,20,9,2e-6\n"
    rows = read(text).measurements
    assert (rows.values["t90"].tolist(), rows.values["points"].tolist()) == ([30, 9], [2, 2])


def test_every_column_and_row_is_used_or_named(read):
    text = (
        "#seeing: 1.2\nfilter,mag,time,airmass\ng,22,100,1.1\nr,,200,1.2\ni,21,-5,1\nz,20,4e5,1\n"
    )
    notes = " ".join(read(text).notes)
    for words in ("row 2 was left out", "'airmass', 'seeing'", "before the trigger", "over 3 days"):
        assert words in notes


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("! a light curve of a burst\nREAD TERR 1 2\n100 5 -5 4.2 0.4 -0.4\n", "X-ray.*nh_excess"),
        ("time,rate,rate_err\n100,4.2,0.4\n", "X-ray.*nh_excess"),
        ("time,frequency (GHz),flux\n100,6,0.4\n", "by frequency"),
        ("time,mag,mag_err\n100,20,0.1\n", "has no column filter"),
        ("time,filter,flux (uJy)\n100,6 GHz,40\n", "no points to use.*radio"),
    ],
)
def test_a_file_that_cannot_be_used_is_told_what_it_is(read, text, words):
    with pytest.raises(InputError, match=words) as error:
        read(text)
    assert "t90" not in str(error.value)


def test_lists_in_python(estimator):
    burst = {"t90": 30, "fluence": 1e-6}
    typed = estimator.predict(**burst, photometry=["g>24", "J=20+-0.1 AB"]).z_est
    records = [{"filter": "g", "mag_limit": 24}, {"filter": "J", "mag": 20, "mag_err": 0.1}]
    assert estimator.predict(**burst, photometry=records, system="AB").z_est == typed
    assert estimator.predict_table([burst, *records], system="AB").z_est.tolist() == [typed]
    in_flux = estimator.predict(**burst, photometry=["g>24", "J=36.308+-3.344 uJy"])
    assert in_flux.z_est == pytest.approx(typed, rel=1e-3)
    for nothing in ([], pd.DataFrame({"filter": [], "mag": []})):
        assert (
            estimator.predict(**burst, photometry=nothing).z_est == estimator.predict(**burst).z_est
        )


def test_notes_reach_every_interface(estimator, write, capsys):
    path = write(_two("airmass", 1.1, 1.2))
    for call in (lambda: estimator.predict(photometry=path), lambda: estimator.predict_table(path)):
        with pytest.warns(UserWarning, match="not used: 'airmass'"):
            call()
    for command in ([str(path)], ["burst", "--photometry", str(path)]):
        assert run([*command, "--explain"]) == 0
        assert all("not used: 'airmass'" in stream for stream in capsys.readouterr())
    assert run(["burst", "--photometry", str(path), "--explain", "--json"]) == 0
    assert "'airmass'" in json.loads(capsys.readouterr().out)["explanation"][-1]
