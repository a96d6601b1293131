"""A value means the same as a keyword, in a JSON record, as an option and in a table's cell."""

import json
from datetime import datetime, timedelta

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from astropy.time import Time, TimeDelta
from astropy.utils.masked import Masked

from grbz_infer import InputError
from grbz_infer.cli.main import run
from grbz_infer.readers.catalog import read_catalog
from grbz_infer.readers.fields import read_fields

BURST = {"t90": 24.7, "alpha": -0.68, "epeak": 310.0, "fluence": 1.1e-5}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ({"redshift": 0}, {}),
        ({"redshift": 99.0}, {}),
        ({"epeak": -999.0}, {"epeak": None}),
        ({"t90": "3 +/- 1.5"}, {"t90": 3.0, "t90_err": 1.5}),
        ({"t90": "24,7"}, {}),
        ({"redshift": "<2.3"}, {"z_max": 2.3}),
    ],
)
def test_every_way_in_agrees(estimator, capsys, typed, meant):
    fields, expected = BURST | typed, estimator.predict(**BURST | meant).to_dict()
    assert run(["burst", "--json", *(f"--{name}={value}" for name, value in fields.items())]) == 0
    assert json.loads(capsys.readouterr().out) == expected
    assert estimator.predict(**fields).to_dict() == expected
    assert estimator.predict_alert(json.dumps(fields)).to_dict() == expected
    assert estimator.predict_table(fields)[0].to_dict() == expected


@pytest.mark.parametrize(
    "t90",
    [
        pd.Timedelta("24.7s"),
        timedelta(seconds=24.7),
        np.timedelta64(24_700, "ms"),
        TimeDelta(24.7 * u.s),
    ],
)
def test_a_duration_of_any_library(estimator, t90):
    expected = estimator.predict(**BURST).z_est
    assert estimator.predict(**BURST | {"t90": t90}).z_est == expected
    column = t90.reshape(1) if isinstance(t90, TimeDelta) else pd.Series([t90])
    assert estimator.predict_table(BURST | {"t90": column}).z_est[0] == expected


def test_a_mask_is_kept_and_a_bytes_name_is_text(estimator):
    one = estimator.predict(b"GRB 080916C", **BURST, beta=Masked(-2.3 * u.one, mask=True))
    assert (one.name, one.z_est) == ("GRB 080916C", estimator.predict(**BURST).z_est)


MOMENT = Time("2008-09-16T00:12:45")


@pytest.mark.parametrize(
    "time",
    [
        MOMENT, MOMENT.mjd, MOMENT.jd, str(MOMENT.mjd),
        "2008-09-16 00:12:45", "2008-09-16T00:12:45Z",
        "2008/09/16 00:12:45 UTC", "16.09.2008 00:12:45", "9/16/2008 12:12:45 AM", "00:12:45",
        datetime(2008, 9, 16, 0, 12, 45), np.datetime64("2008-09-16T00:12:45"),
    ],
)  # fmt: skip
def test_trigger_times(time):
    table = read_catalog(BURST | {"name": "GRB 080916C", "trigger_time": time}).measurements
    alone = read_fields("GRB 080916C", {"trigger_time": time}).values
    assert [table.column("trigger_time")[0], alone["trigger_time"]] == pytest.approx(
        [MOMENT.mjd] * 2, abs=1e-7
    )


@pytest.mark.parametrize(
    ("ra", "dec"),
    [("07 59 23.3", "-00 38 16"), ("07:59:23.3", "−00:38:16"), ("7h59m23.3s", "-0d38m16s")],
)
def test_sexagesimal_positions(ra, dec):
    truth = SkyCoord("07h59m23.3s", "-00d38m16s")
    table = read_catalog(BURST | {"RA (J2000)": ra, "Dec": dec}).measurements
    assert [table.column("ra")[0], table.column("dec")[0]] == pytest.approx(
        [truth.ra.deg, truth.dec.deg]
    )


def test_a_date_alone_is_no_time_and_an_ambiguous_one_stops_a_merge(estimator):
    assert (
        len(estimator.predict_table(BURST | {"trigger_time": ["2008-09-16"] * 2}, merge=True)) == 2
    )
    table = BURST | {"trigger_time": "01/02/2008 00:12:45"}
    assert estimator.predict_table(table).ok.all()
    with pytest.raises(InputError, match="no trigger time can be read"):
        estimator.predict_table(table, merge=True)
