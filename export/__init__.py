"""Fitted stack -> one ONNX graph and its manifest."""

import grbz_infer  # noqa: F401 (it turns onnxruntime's telemetry off)
