"""Notices, burst records and broken messages, through `Estimator.predict_alert`."""

import json
from types import SimpleNamespace

import pytest

from grbz_infer.readers.any_message import read_message
from grbz_infer.readers.limits import MAX_CIRCULAR_LENGTH, MAX_MESSAGE_BYTES
from tests.grbz_infer.alerts import samples


@pytest.mark.parametrize(
    "message",
    [
        samples.circular(),
        samples.line(),
        samples.line().encode("utf-8-sig"),
        json.dumps(samples.circular(), indent=2),
        samples.mailed(),
        samples.mailed().replace("\n", "\r\n").encode(),
        json.dumps(samples.mailed()),
        samples.GBM,
        samples.GBM.partition("\n\n")[2],
        SimpleNamespace(value=lambda: samples.line().encode()),
    ],
    ids=range(10),
)
def test_every_form_of_a_circular_scores_as_its_fields_do(estimator, message):
    result = estimator.predict_alert(message)
    assert result.status == "ok"
    expected = estimator.predict("GRB 310214A", **samples.GBM_VALUES).to_dict()
    assert result.to_dict() == expected | {"evidence": ["gbm"]}


def test_only_converted_circulars_are_flagged(estimator):
    konus = estimator.predict_alert(samples.line(1, samples.KONUS_SUBJECT, samples.KONUS))
    assert (konus.status, konus.flags) == ("ok", ("converted",))
    assert "converted" not in estimator.predict_alert(samples.line()).flags


def test_a_bat_circular_is_scored(estimator):
    result = estimator.predict_alert(samples.line(1, samples.BAT_SUBJECT, samples.BAT))
    assert (result.name, result.status) == ("GRB 310216A", "ok")


@pytest.mark.parametrize(
    ("written", "number"), [(7, 7), (7.0, 7), ("7", 7), (7.5, 7.5), (True, None), ([7], None)]
)
def test_circular_numbers(written, number):
    assert repr(read_message(samples.circular(written)).circular_id) == repr(number)


@pytest.mark.parametrize(
    ("message", "status", "reason"),
    [
        (
            samples.line(1, samples.LOCALIZATION_SUBJECT, samples.LOCALIZATION),
            "missing_input",
            "t90",
        ),
        (samples.line(body=samples.GBM.replace("24.7", "0.7")), "short", "t90"),
        (samples.line(body=samples.GBM.replace("24.7 s", "")), "missing_input", "t90"),
        (samples.VOEVENT, "skipped", "VOEvent"),
        ("TITLE:  GCN/FERMI NOTICE\nTRIGGER_NUM: 1", "skipped", "notices"),
        (" \n", "skipped", "empty"),
        ({"colour": "red"}, "skipped", "no burst fields"),
        (samples.line()[:-20], "invalid_input", "not valid JSON"),
        ('{"a":' * 100_000, "invalid_input", "not valid JSON"),
        ('{"t90": 1' + "0" * 5000 + "}", "invalid_input", "not valid JSON"),
        (f"# tonight\n{samples.line(1)}\n{samples.line(2)}", "invalid_input", "before its JSON"),
        ("[1, 2]", "invalid_input", "not a JSON object"),
        (None, "invalid_input", "not a JSON object"),
        (b"\xff\x00\x01", "invalid_input", "neither JSON"),
        (samples.circular(body=None), "invalid_input", "must be text"),
        (samples.mailed(1) + samples.mailed(2), "invalid_input", "more than one"),
        (samples.circular(body="x" * MAX_CIRCULAR_LENGTH), "invalid_input", "limit of 250,000"),
        (b" " * (MAX_MESSAGE_BYTES + 1), "invalid_input", "limit of 8 MiB"),
        (samples.RECORD | {"name": "x" * 101}, "invalid_input", "name is longer"),
        (samples.RECORD | {"t90": "long"}, "invalid_input", "t90 is not a number"),
        (samples.RECORD | {"fluence": -1}, "invalid_input", "fluence must be"),
        (samples.RECORD | {"T90": 30}, "invalid_input", "could both be t90"),
        (samples.RECORD | {"fluence": None}, "missing_input", "fluence"),
        (samples.NOTICE | {"alert_type": "retraction"}, "retracted", "retracted"),
        (samples.NOTICE | {"alert_tense": "test"}, "skipped", "no real burst"),
        (samples.NOTICE | {"classification": {"GRB": 0.1, "SGR": 0.9}}, "retracted", "not to be"),
        ({"alert_type": "initial", "rate_duration": 4.096}, "skipped", "no T90 or fluence"),
        (samples.NOTICE | {"t90": None}, "missing_input", "t90"),
        (samples.NOTICE | {"best_fit_model": ["Band"]}, "invalid_input", "best_fit_model"),
        (samples.NOTICE | {"cutoff_power_law": 3}, "invalid_input", "cutoff_power_law"),
        (samples.NOTICE | {"fluence_spectral_band": [10]}, "invalid_input", "two energies"),
        (
            samples.NOTICE | {"fluence_spectral_band": None, "mission": "NewSat"},
            "missing_input",
            "fluence_spectral_band",
        ),
    ],
    ids=lambda parameter: str(parameter)[:20],
)
def test_what_is_not_scored_says_why(estimator, message, status, reason):
    result = estimator.predict_alert(message)
    assert result.status == status
    assert reason in result.reason


def test_a_notice():
    alert = read_message(samples.NOTICE)
    assert (alert.name, alert.fault) == ("GRB 310217A", None)
    assert alert.values == {
        "t90": 30, "t90_err": 2, "alpha": -0.8, "alpha_err": 0.1, "epeak": 200, "epeak_err": 15,
        "fluence": 6e-6, "fluence_err": 4e-7, "emin": 10, "emax": 1000,
    }  # fmt: skip


@pytest.mark.parametrize(
    ("change", "spectrum"),
    [
        ({"best_fit_model": "Band"}, (-0.7, -2.4, 180)),
        ({"best_fit_model": "Band", "band": {"alpha": 0.2, "beta": -2.4}}, (0.2, -2.4, None)),
        ({"best_fit_model": "Band", "band": {"alpha": 0.7, "beta": 2.4}}, (-0.7, -2.4, None)),
        ({"best_fit_model": "PowerLaw", "power_law": {"alpha": 1.6}}, (-1.6, None, None)),
        ({"cutoff_power_law": {"alpha": -0.2, "epeak": 90}}, (0.2, None, 90)),
        ({"best_fit_model": None, "band": None}, (-0.8, None, 200)),
        ({"best_fit_model": None}, (None, None, None)),
        ({"best_fit_model": "PowerLaw"}, (None, None, None)),
    ],
)
def test_a_notices_best_fit_and_its_sign(change, spectrum):
    values = read_message(samples.NOTICE | change).values
    assert tuple(map(values.get, ("alpha", "beta", "epeak"))) == spectrum


def test_a_notice_falls_back_on_its_reporters_band_and_trigger_name():
    change = {"fluence_spectral_band": None, "spectral_band": [50, 300], "event_name": None}
    alert = read_message(samples.NOTICE | change | {"id": ["123", "bn310217001"]})
    assert (alert.name, alert.values["emin"], alert.values["emax"]) == ("bn310217001", 50, 300)


@pytest.mark.parametrize(
    "record",
    [
        samples.RECORD,
        samples.RECORD | {"t90": "24.7", "beta": None, "mission": "Fermi", "notes": [1]},
        {"GRB": "mine", "T90 (ms)": 24700, "Alpha": -0.68, "Ep": 310, "fluence": 1.1e-5},
    ],
)
def test_a_record_is_read_as_a_tables_row_is(record):
    alert = read_message(json.dumps(record))
    assert alert.fault is None
    assert {"name": alert.name, **alert.values} == pytest.approx(samples.RECORD)
