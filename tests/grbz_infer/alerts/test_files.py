"""`grbz-infer FILE` on alerts, and tables that only look like them."""

import csv
import json

import pytest

from grbz_infer.readers.catalog import read_catalog
from tests.grbz_infer.alerts import samples

TABLE = "name,t90,fluence\nfirst,20,1e-5\nsecond,30,2e-6\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="alert.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        samples.mailed(),
        "\ufeff" + samples.mailed().replace("\n", "\r\n"),
        f"Forwarded for tonight\n\n{samples.mailed()}",
        f"Subject: {samples.GBM_SUBJECT}\n\n{samples.GBM}",
        samples.GBM,
        samples.GBM.partition("\n\n")[2],
        " ".join(samples.GBM.split()),
        samples.line(),
        json.dumps(samples.circular(), indent=2),
        json.dumps([samples.circular()]),
    ],
    ids=range(10),
)
def test_a_circular_in_a_file(estimator, saved, text):
    (result,) = estimator.predict_table(saved(text))
    expected = estimator.predict("GRB 310214A", **samples.GBM_VALUES)
    assert (result.name, result.status) == (expected.name, "ok")
    assert result.z_est == pytest.approx(expected.z_est, rel=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        samples.VOEVENT,
        samples.mailed(1, "GRB 310214A: optical limits", "time,mag\n" + "1.0,20.1\n" * 30),
        json.dumps({"alert_type": "initial", "id": ["bn310217001"]}, indent=2),
    ],
    ids=range(3),
)
def test_a_file_with_nothing_to_score_is_skipped(estimator, saved, text):
    (result,) = estimator.predict_table(saved(text))
    assert result.status == "skipped"
    assert result.reason


def test_circulars_one_after_another(estimator, saved):
    text = samples.mailed(1) + samples.mailed(2, samples.KONUS_SUBJECT, samples.KONUS)
    results = estimator.predict_table(saved(text))
    assert [(result.name, result.flags) for result in results] == [
        ("GRB 310214A", ()),
        ("GRB 310215B", ("converted",)),
    ]


def test_a_mixed_file_from_the_command_line(cli, saved):
    lines = [samples.line(7), json.dumps(samples.NOTICE), "{broken", json.dumps(samples.RECORD)]
    done = cli(saved("\n".join(lines), "alerts.jsonl"), "--keep-columns")
    assert done.returncode == 0
    rows = csv.DictReader(line for line in done.stdout.splitlines() if not line.startswith("#"))
    assert [(row["name"], row["status"], row["circular_id"]) for row in rows] == [
        ("GRB 310214A", "ok", "7"),
        ("GRB 310217A", "ok", ""),
        ("", "invalid_input", ""),
        ("mine", "ok", ""),
    ]


def test_a_file_of_endlessly_varied_faults_keeps_each_status(estimator, saved):
    broken = [json.dumps({"T90": f"x{number}", "fluence": 1e-6}) for number in range(300)]
    results = estimator.predict_table(saved("\n".join([*broken, samples.line()])))
    assert results.status_counts() == {"invalid_input": 300, "ok": 1}
    assert "x0" in results[0].reason
    assert "too many reasons" in results[299].reason


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", " "])
@pytest.mark.parametrize(
    "title",
    [
        "GRB 310214A and friends: Fermi GBM observations",
        "Subject: GRB 310214A, compiled on behalf of the Fermi GBM Team",
        "# The fluence is from the best fit, and T90 is in seconds",
        "# " + samples.GBM.replace("\n", "\n# "),
    ],
    ids=range(4),
)
def test_a_table_under_prose_is_still_a_table(saved, title, delimiter):
    path = saved(f"{title}\n{TABLE.replace(',', delimiter)}")
    assert read_catalog(path).measurements.names.tolist() == ["first", "second"]


def test_a_table_of_unknown_columns_under_prose_is_still_a_table(saved):
    path = saved("# From the best fit\n" + TABLE.replace("t90", "length") + "third,40,1e-6\n")
    assert read_catalog(path, {"t90": "length"}).measurements.column("t90").tolist() == [20, 30, 40]


def test_records_with_a_circulars_number_are_still_records(saved):
    catalog = read_catalog(
        saved(json.dumps(samples.RECORD | {"circularId": 7, "mission": "Fermi"}))
    )
    assert catalog.used["epeak"] == ["epeak"]
