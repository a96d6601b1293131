"""The one list of terms, and the instruments, which are no part of it."""

import numpy as np
import pytest

from grbz_infer.analysis.explanation import explain
from grbz_infer.bursts import marks
from grbz_infer.bursts.instruments import INSTRUMENTS, Instrument
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.inference import evidence
from grbz_infer.inference.terms import CLUES

BURST = {"t90": 30.0, "fluence": 1e-5}
EXAMPLES = {
    "photometry": {"uvot_b": 18.0},
    "xrt": {"nh_excess": 5e21},
    "host": {"host_mag": 21.0},
    "limit": {"z_max": 2.0},
}


@pytest.mark.parametrize("clue", CLUES, ids=lambda clue: clue.name)
def test_each_clue_is_scored_named_and_explained(estimator, clue):
    rows = [Measurement("", BURST), Measurement("", BURST | EXAMPLES[clue.name])]
    results = estimator.predict_measurements(Measurements.of(rows))
    assert results.evidence.tolist() == ["gamma", f"gamma,{clue.name}"]
    assert results.z_hi90[1] < results.z_hi90[0] - 0.1
    lines = explain(estimator, results, 1)
    assert f"with {clue.title}" in lines[-1]
    assert len(lines) >= len(explain(estimator, results, 0)) + 3


def test_any_mixture_in_a_table_scores_as_each_burst_alone(estimator):
    rows = [BURST]
    for example in EXAMPLES.values():
        rows += [row | example for row in rows]
    rows = [Measurement("", row) for row in rows]
    together = estimator.predict_measurements(Measurements.of(rows))
    for row, result in zip(rows, together, strict=True):
        alone = estimator.predict_measurement(row)
        assert (alone.evidence, alone.flags) == (result.evidence, result.flags)
        assert alone.z_est == pytest.approx(result.z_est, rel=1e-5)


def test_further_instruments_break_nothing(estimator, monkeypatch):
    more = [Instrument(f"new{number}", "A new one", 1.0) for number in range(1000)]
    monkeypatch.setattr(evidence, "INSTRUMENTS", (*INSTRUMENTS, *more))
    codes = len(INSTRUMENTS) + np.arange(len(more), dtype=float)
    values = [
        BURST | {marks.INSTRUMENT: own, marks.LENT_BY["t90"]: codes[-1]} for own in codes[:-1]
    ]
    rows = [Measurement("", each | {"z_max": 2.0}) for each in values]
    results = estimator.predict_measurements(Measurements.of(rows))
    assert results.evidence.tolist() == [f"{each.name},new999,limit" for each in more[:-1]]
    assert (results.z_hi90 < 2).all()
    plain = {name: float(value) for name, value in values[-1].items()}
    assert estimator.predict_measurement(Measurement("", plain)).evidence == ("new998", "new999")
