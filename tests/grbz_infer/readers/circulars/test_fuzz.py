"""Whatever comes in, a line of valid JSON goes out, with no number that was not in the message."""

import json
import random
import re

import pytest

from benchmarks.alerts import ODD_TEXTS
from grbz_infer.alerts.lines import as_records, json_line
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.bursts.fields import FIELDS
from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.circulars.reader import read_circular
from tests.grbz_infer.alerts import samples

pytestmark = pytest.mark.filterwarnings("error")

CIRCULARS = [
    (samples.GBM_SUBJECT, samples.GBM),
    (samples.KONUS_SUBJECT, samples.KONUS),
    (samples.BAT_SUBJECT, samples.BAT),
]
ODD_WORDS = [
    "0",
    "-",
    "(",
    "±",
    "1e99",
    "9" * 400,
    "0-0 keV",
    "٣",
    "\0",
    "\ud800",
    "&#99999999999;",
]
ODD_VALUES = [
    *(None, True, 0, 1, -1, 1e308, -1e308, 1e-320, 10**400, float("nan"), float("inf"), "", "x"),
    *("\ud800", "1,5", [], [1], [0, 0], [10**400, 1], [[1], {}], {}, {"alpha": [], "GRB": 10**400}),
]
STATUSES = {"ok", "short", "missing_input", "invalid_input", "skipped"}


def answer(estimator, message):
    record = json.loads(
        json_line(as_records(Tracker(estimator).follow(read_message(message)))[0]),
        parse_constant=pytest.fail,
    )
    assert record["status"] in STATUSES
    assert (record["status"] == "ok") == (record["z_est"] is not None) == (not record["reason"])
    return record


def test_scrambled_circulars(estimator):
    chance = random.Random(1)
    vocabulary = " ".join(body for _, body in CIRCULARS).split() + ODD_WORDS * 5
    statuses = set()
    for _ in range(1500):
        subject, body = chance.choice(CIRCULARS)
        words = body.split()
        for _ in range(chance.randint(1, 12)):
            at = chance.randrange(len(words))
            words[at : at + chance.randint(0, 2)] = chance.choices(
                vocabulary, k=chance.randint(0, 2)
            )
        statuses.add(answer(estimator, samples.line(1, subject, " ".join(words)))["status"])
    assert {"ok", "missing_input", "skipped"} <= statuses


@pytest.mark.parametrize(("subject", "body"), CIRCULARS, ids=["gbm", "konus", "bat"])
def test_a_circular_cut_short_gives_no_other_value(subject, body):
    whole = read_message(samples.circular(1, subject, body)).values
    for space in re.finditer(r"\s", body):
        part = read_message(samples.circular(1, subject, body[: space.start()])).values
        assert part.items() <= whole.items()


def test_odd_values_under_every_key(estimator):
    others = ("id", "classification", "spectral_band", "alert_tense", "mission", "T90", "Ep", "grb")
    statuses = set()
    for record in (samples.RECORD, samples.NOTICE, samples.circular()):
        for key in (*record, *others, *(FIELDS if record is samples.RECORD else ())):
            for value in ODD_VALUES:
                statuses.add(answer(estimator, json.dumps(record | {key: value}))["status"])
    assert statuses == STATUSES


@pytest.mark.parametrize("unit", ODD_TEXTS)
def test_long_repetitive_text(estimator, unit):
    body = unit * (20_000 // len(unit))
    result = answer(estimator, samples.circular(body=body))
    assert result["status"] != "ok" or (unit.startswith("host") and "host" in result["evidence"])


def test_jumbled_positions_hosts_and_x_rays_give_possible_values():
    pieces = (
        *("the afterglow is at RA = 10:01:02.6, Dec = -10:29:24.7", "RA, Dec 359.9, +89.9", "RA ="),
        *("29:59:69.9 +99:00:00", "with an error of", '0"', "0.3 arcsec", "999 deg", ". The", "("),
        *("host galaxy", "r = 23.4", "r > 29.9", "in SDSS", "photo-z = 0.5 +/- 0", "it lasted 9 s"),
        *("power law with an intrinsic column density of 1e21 cm^-2", "1e99 cm", *ODD_WORDS),
    )
    subjects = ("GRB 310214A: afterglow", "EP310214a: EP-FXT", "EP310214a: EP-WXT detection")
    chance, seen = random.Random(2), set()
    for _ in range(1500):
        body = " ".join(chance.choices(pieces, k=14))
        values = read_circular(chance.choice(subjects), body).values
        seen |= values.keys()
        for field in values.keys() & FIELDS.keys():
            low, high = FIELDS[field].valid
            assert low < values[field] < high, (field, body)
    assert {"position_err", "host_mag", "host_z", "nh_excess", "wxt_duration"} <= seen
