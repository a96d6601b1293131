"""Which events are real bursts, on an invented archive."""

import pytest

from grbz_infer.bursts import marks
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.readers.any_message import read_message
from grbz_infer.times import mjd_of_day
from train.data.catalogues import GBM
from train.data.census import GRBWEB, take_census

CIRCULARS = [
    ("GRB 310214A: AstroSat CZTI detection", "The light curve peaks at 12:00:20 UTC."),
    ("GRB 310215: IPN triangulation", "The annulus is wide."),
    ("GRB 310215A: IPN triangulation", "The error box is small."),
    ("GRB 310216A: IPN triangulation", "The annulus is wide."),
    ("GRB 310216A is not a GRB", "It was a solar flare."),
    ("GRB 301217A: optical upper limit", "We see nothing to R > 20."),
    ("Fermi GRB 310218.59: Global MASTER-Net observations report", "We see nothing."),
    ("GRB 310219A: Fermi GBM Final Real-time Localization", "A trigger."),
]


@pytest.fixture(scope="module")
def census():
    values = {"t90": 20, "fluence": 1e-6, "ra": 10, "dec": 10, "position_err": 5}
    values[marks.INSTRUMENT] = CODE_OF["gbm"]
    rows = [
        Measurement(f"GRB3102{day}500", values | {"trigger_time": mjd_of_day(2031, 2, day) + 0.5})
        for day in (14, 28)
    ]
    tables = {GBM: Measurements.of(rows), GRBWEB: Measurements.of([Measurement("GRB310220A", {})])}
    bodies = {number: f"A. Author reports:\n\n{c[1]}" for number, c in enumerate(CIRCULARS, 1)}
    archive = [
        read_message({"circularId": n, "subject": CIRCULARS[n - 1][0], "body": body})
        for n, body in bodies.items()
    ]
    return take_census(tables, archive, [], bodies)


def test_each_burst_is_counted_once(census):
    assert [sorted(each.names) for each in census.bursts] == [
        ["GRB 310214A", "GRB310214500"],
        ["GRB 310215", "GRB 310215A"],
        ["GRB310228500"],
    ]
    assert census.rows.given(0)["t90"] == 20


def test_each_other_event_has_its_rule(census):
    rule_of = {name: rule for rule, names in census.left_out.items() for name in names}
    assert "retracted" in rule_of["GRB 310216A"]
    assert "mistyped" in rule_of["GRB 301217A"]
    assert "never given" in rule_of[""]
    assert "GRBweb" in rule_of["GRB 310220A"]
    assert "GRB 310219A" in rule_of
