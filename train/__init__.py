"""Catalogues -> labelled sample -> stacks -> validation."""

import os

import grbz_infer  # noqa: F401 (it turns onnxruntime's telemetry off)

# Set before TensorFlow loads: no start-up chatter, and no kernels whose sums vary between runs.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
