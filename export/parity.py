"""The check that a graph is the stack that it was exported from."""

from typing import Any

import numpy as np

from grbz_infer.arrays import Singles
from grbz_infer.errors import ModelError
from grbz_infer.inference.model import INPUT, OUTPUTS, open_session
from train.stack.fitting import Stack

TOLERANCE = 1e-4
"""On every output, relative to 1 + its size."""
FLIPPED_TOLERANCE = 1e-2
FLIPPED_SHARE = 2e-3
"""Rounding to single precision can send a row down the other branch of one tree. This share of
rows, and at least two, may differ by up to `FLIPPED_TOLERANCE`."""


def check_parity(graph: bytes, stack: Stack, inputs: Singles) -> dict[str, Any]:
    """How closely the two agree on the inputs. Raises if it is not closely enough."""
    exported = np.hstack(open_session(graph).run(OUTPUTS, {INPUT: inputs}))
    fitted = np.hstack(stack.run(inputs))
    gaps = (np.abs(exported - fitted) / (1 + np.abs(fitted))).max(axis=1)
    flipped = int(np.sum(~(gaps <= TOLERANCE)))
    if not gaps.max() <= FLIPPED_TOLERANCE or flipped > max(2, FLIPPED_SHARE * len(inputs)):
        raise ModelError(
            f"the ONNX graph disagrees with the fitted stack on {flipped} of {len(inputs)} rows, "
            f"by up to {gaps.max():.2g}; nothing was written"
        )
    return {
        "rows": len(inputs),
        "tolerance": TOLERANCE,
        "rows_beyond_tolerance": flipped,
        "largest_difference": float(f"{gaps.max():.2g}"),
    }
