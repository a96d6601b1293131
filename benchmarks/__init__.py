"""Speed, as ratios measured in one run: `python -m benchmarks`."""

import grbz_infer  # noqa: F401 (it turns onnxruntime's telemetry off)
