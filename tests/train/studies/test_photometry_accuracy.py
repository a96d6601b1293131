"""Floors under the photometry that is read from real circulars, just below the docs."""

import pytest

from train.data.archive import read_circulars
from train.data.sources import DataFiles
from train.studies import circulars_optical as study


@pytest.fixture(scope="module")
def files(data_file):
    return DataFiles(data_file("circulars/archive.jsonl.gz").parents[1])


@pytest.fixture(scope="module")
def circulars(files):
    return read_circulars(files["circulars"])


def share(checks):
    return sum(check.agrees for check in checks) / len(checks)


@pytest.mark.parametrize(
    ("half", "found", "right"), [("develop", 0.97, 0.985), ("blind", 0.88, 0.96)]
)
def test_recent_circulars(circulars, half, found, right):
    checks = study.labelled_checks(circulars, half)
    assert share(checks["found"]) >= found
    assert share(checks["right"]) >= right
    assert share(checks["time"]) >= 0.975


def test_grblcs_points(files, circulars):
    checks = study.ground_checks(files, circulars, study.EVEN)
    assert share([check for check in checks["found"] if check.is_printed]) >= 0.76
    assert share(checks["right"]) >= 0.96
    assert share(checks["time"]) >= 0.95


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (41990, "r=21.99 z=19.96"),
        (42751, "r=20.52"),
        (41279, "z>22.4"),
        (40949, "r>23.6 i>22.7 J>21.7"),
        (42610, "r>20.25 g>20.55"),
        (42998, "colibri::r>22.91 colibri::z>22.47"),
        (41341, "r>21.71 z>21.53"),
        (41590, "r>23.7 i>23.6"),
        (3913, "J=17.5"),
        (35747, "H=14.7 H=15.8"),
    ],
)
def test_circulars_that_were_once_misread(circulars, number, expected):
    points = study._points(next(each for each in circulars if each.number == number))
    assert (
        " ".join(f"{p.passband}{'=>'[p.is_limit]}{round(p.mag, 2):g}" for p in points) == expected
    )
