"""Comparing a result row with the one that 0.1.0 gave."""

import pytest

PRECISION = 2e-5  # single precision, on another processor or onnxruntime


def assert_same_row(found, released):
    """Later versions may add columns at the end, and reword a reason."""
    assert [key for key in found if key in released] == list(released)
    for key, value in released.items():
        if key == "reason":
            assert bool(found[key]) == bool(value)
        else:
            is_number = isinstance(value, int | float)
            assert found[key] == (pytest.approx(value, rel=PRECISION) if is_number else value), key
