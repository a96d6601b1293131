"""Calibrated redshift distributions for gamma-ray bursts."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from grbz_infer.errors import GrbzError, InputError, ModelError, OutputError
from grbz_infer.version import __version__

if TYPE_CHECKING:
    from grbz_infer.alerts.planner import plan
    from grbz_infer.alerts.tracker import Tracker
    from grbz_infer.analysis.comparison import compare
    from grbz_infer.analysis.energetics import energetics
    from grbz_infer.analysis.fitting.fit import fit
    from grbz_infer.analysis.lookup import lookup
    from grbz_infer.analysis.population import population
    from grbz_infer.analysis.relations import correlate
    from grbz_infer.analysis.validation import validate
    from grbz_infer.estimator import Estimator
    from grbz_infer.inference.distribution import Distribution
    from grbz_infer.outputs.plots.anything import plot
    from grbz_infer.results import Result, Results

# As it is imported, onnxruntime writes a device id and starts reporting to Microsoft, unless this
# is set (Privacy.md in its wheel). Every entry point passes through here first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "Distribution",
    "Estimator",
    "GrbzError",
    "InputError",
    "ModelError",
    "OutputError",
    "Result",
    "Results",
    "Tracker",
    "__version__",
    "compare",
    "correlate",
    "energetics",
    "fit",
    "lookup",
    "plan",
    "plot",
    "population",
    "validate",
]

# Loaded on first use, so that each command pays only for what it needs.
_HOME_OF = {
    "Distribution": "inference.distribution",
    "Estimator": "estimator",
    "Result": "results",
    "Results": "results",
    "Tracker": "alerts.tracker",
    "compare": "analysis.comparison",
    "correlate": "analysis.relations",
    "energetics": "analysis.energetics",
    "fit": "analysis.fitting.fit",
    "lookup": "analysis.lookup",
    "plan": "alerts.planner",
    "plot": "outputs.plots.anything",
    "population": "analysis.population",
    "validate": "analysis.validation",
}


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
