"""One burst from a long archive: few circulars are parsed, and the answer is that of them all."""

import json

import pytest

from grbz_infer.messages.collation import collate
from grbz_infer.readers.catalog import read_catalog
from tests.grbz_infer.alerts import night

NAME = "GRB 310214A"
OTHERS = [
    night.circular(5000 + n, 24 * 30 + n, f"GRB 3104{1 + n % 28:02}A: radio plans", "Tonight.")
    for n in range(600)
]
FIRST = night.WHOLE[0]["circularId"]
LATE = {
    "by its name": ("GRB310214a: late imaging", "We see the afterglow at r = 24.1 +- 0.2."),
    "in its body": ("Late optical imaging of a Swift burst", "We observed GRB 310214A again."),
    "by a correction": (
        "GRB 310215A: correction of the name",
        "The name should be GRB 310214A, not GRB 310215A.",
    ),
    "by a citation": (f"Retraction of GCN {FIRST}", "We withdraw it."),
}


def own_messages(path, burst):
    rows = read_catalog(path, merge=True, burst=burst).measurements
    collated = collate(rows)
    return len(rows), repr(collated.rows.messages[collated.rows_of(NAME)].tolist())


def written(tmp_path, messages):
    (path := tmp_path / "archive.jsonl").write_text("\n".join(map(json.dumps, messages)))
    return path


@pytest.mark.parametrize(("subject", "body"), LATE.values(), ids=list(LATE))
def test_a_late_circular_is_found(tmp_path, subject, body):
    path = written(tmp_path, [*night.WHOLE, *OTHERS, night.circular(9000, 2000, subject, body)])
    (parsed, few), (_, every) = own_messages(path, NAME), own_messages(path, "")
    assert few == every
    assert "circular_id=9000" in few
    assert parsed == len(night.WHOLE) + 1


def test_a_name_without_a_date_has_all_read(tmp_path):
    path = written(tmp_path, [*night.WHOLE, *OTHERS])
    assert own_messages(path, "Swift 1234567") == own_messages(path, "")


def test_an_edit_takes_a_late_circular_to_another_burst(tmp_path):
    late = night.circular(9000, 2000, *LATE["by its name"])
    edited = late | {"subject": "GRB 310401A: late imaging", "editedOn": late["createdOn"] + 1000}
    path = written(tmp_path, [*night.WHOLE, *OTHERS, late, edited])
    assert own_messages(path, NAME)[1] == own_messages(path, "")[1]
