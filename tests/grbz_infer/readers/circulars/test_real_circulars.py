"""The real circulars and notices in GRBZ_DATA."""

import json
import re

import pytest

from grbz_infer.readers.any_message import read_message

TEAMS = ("fermi_gbm", "konus_wind", "swift_bat")
MAGNETAR_BURSTS = (32938, 33051)


@pytest.fixture(scope="module")
def circulars(data_file):
    def read(*names):
        files = (data_file(f"circulars/{name}.jsonl") for name in names)
        records = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
        return {record["circularId"]: record for record in records}

    return read


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        # Each is a trap. The figures are the teams', in the GCN Circulars of these numbers.
        (9035, {"epeak": 697, "fluence": 1e-4, "t90": None}),  # rest-frame and partial values
        (33125, {"epeak": 340, "beta": None}),  # an alternative Band fit
        (6094, {"alpha": -0.98, "peak_alpha": -0.52}),  # E^-alpha
        (8256, {"epeak": 131, "t90": None}),  # a rest-frame T90
        (17731, {"alpha": -1.77, "epeak": None}),  # one pulse's fit comes first
        (22825, {"beta": None, "peak_epeak": 129}),  # a limit on beta
        (31544, {"epeak": 192, "peak_epeak": 374}),  # three spectra
        (9365, {"alpha": 0.05}),  # a negative photon index from BAT
        (10070, {"epeak": None, "t90": None}),  # episodes only
    ],
)
def test_hard_cases(circulars, number, expected):
    values = read_message(circulars(*TEAMS)[number]).values
    assert {field: values.get(field) for field in expected} == expected


def test_long_bursts_with_a_duration_and_a_fluence_are_scored(circulars, estimator):
    # Chosen by plain words, so that the parser does not pick its own sample.
    statuses = [
        estimator.predict_alert(circular).status
        for number, circular in circulars(*TEAMS).items()
        if re.search(r"\(T90\)|T90\s+(\(15|is)|total\s+(burst\s+)?duration", circular["body"])
        and "fluence" in circular["body"]
        and number not in MAGNETAR_BURSTS
    ]
    long = [status for status in statuses if status != "short"]
    assert len(long) >= 50
    assert set(long) == {"ok"}


def test_magnetar_bursts_and_circulars_without_a_spectrum_give_none(circulars):
    konus = circulars("konus_wind")
    for circular in [*circulars("no_spectrum").values(), *map(konus.get, MAGNETAR_BURSTS)]:
        for message in (circular, circular["body"]):
            alert = read_message(message)
            assert alert.values.keys().isdisjoint(("fluence", "peak_flux", "alpha", "epeak"))
            assert "announced" in alert.values or alert.fault.status == "skipped"


def test_every_circular_is_known_for_one_as_a_text_file(circulars, estimator, tmp_path):
    path = tmp_path / "circular.txt"
    for circular in circulars(*TEAMS, "no_spectrum").values():
        path.write_text(circular["body"], encoding="utf-8")
        (from_file,) = estimator.predict_table(path)
        assert from_file.status == estimator.predict_alert(circular["body"]).status
