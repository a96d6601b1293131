"""`plan` beside one scoring of the same burst, both warm and by CPU time.

python -m benchmarks.plan
"""

import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import grbz_infer as grbz

_GAMMA_RAYS: dict[str, Any] = {"t90": 30.0, "fluence": 1e-5}
_POINTS = {
    "One point": ["r=21+-0.1 @1h"],
    "Three detections and a limit": [
        *("g>24 @1h", "r=22.3+-0.1 @1h", "i=20.1+-0.05 @1h", "z=19.6+-0.05 @1h")
    ],
    "A light curve of 200 points": [
        f"{'griz'[step % 4]}={18 + step / 100}+-0.05 @{600 + 30 * step}s" for step in range(200)
    ],
    "No point, only gamma rays": None,
}


def _milliseconds(run: Callable[[], object]) -> float:
    return 1e3 * min(timeit.repeat(run, timer=time.process_time, number=3, repeat=5)) / 3


def main() -> None:
    """Print the table of docs/validation/speed.md."""
    warnings.simplefilter("ignore")
    estimator = grbz.Estimator()
    plan = partial(grbz.plan, filters="g,r,i,z,J", depth=22, at="2h", estimator=estimator)
    print("| Burst | Scoring | `plan`, five filters | Times as long |\n| --- | --: | --: | --: |")
    for name, points in _POINTS.items():
        scoring, planning = (
            _milliseconds(partial(run, photometry=points, **_GAMMA_RAYS))
            for run in (estimator.predict, plan)
        )
        print(f"| {name} | {scoring:.2f} ms | {planning:.0f} ms | {planning / scoring:.0f} |")


if __name__ == "__main__":
    main()
