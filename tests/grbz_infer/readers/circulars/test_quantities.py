import re

import pytest

from grbz_infer.readers.circulars.quantities import QUANTITY, read_quantity


@pytest.mark.parametrize(
    ("text", "expected"),
    [("0.002 ± 3.1e-06", (2e-3, 3.1e-6)), ("2.0 ± 0.3e-06", (2e-6, 3e-7)), ("0.1 ± 2", (0.1, 2))],
)
def test_whose_exponent_it_is(text, expected):
    assert read_quantity(re.fullmatch(QUANTITY, text)) == pytest.approx(expected, rel=1e-9, abs=0)
