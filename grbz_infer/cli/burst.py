"""`grbz-infer burst`."""

import json
from argparse import Namespace

import numpy as np

from grbz_infer.bursts import Bursts
from grbz_infer.cli.main import printable
from grbz_infer.distribution import Distribution
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.fields import FIELDS
from grbz_infer.results import Result
from grbz_infer.trust import trust_in
from grbz_infer.wording import DARK_NOTE


def run(options: Namespace) -> None:
    """Score the burst that the options describe."""
    typed = {name: text for name in FIELDS if (text := getattr(options, name)) is not None}
    if not typed:
        raise InputError("give at least --t90 and a brightness such as --fluence")
    estimator = Estimator(options.model, seed=options.seed)
    values = {name: np.array([_number(name, text)]) for name, text in typed.items()}
    results = estimator.predict_table(Bursts(np.array([options.name]), values))
    result = results[0]
    if options.plot:
        _plot(result, results.priors()[result.model], options)
    if options.json:
        print(json.dumps(result.to_dict()))
        return
    lines = _describe(result)
    lines += [trust.sentence() for trust in trust_in(results)]
    if "dark" in result.flags:
        lines.append(DARK_NOTE)
    print("\n".join(map(printable, lines)))


def _plot(result: Result, prior: Distribution, options: Namespace) -> None:
    from grbz_infer.plots.canvas import save
    from grbz_infer.plots.redshifts import plot_burst

    if result.status != "ok":
        raise InputError(f"there is no p(z) to plot: {result.reason}")
    save(plot_burst(result, prior), options.plot, options.overwrite)


def _number(name: str, text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        unit = f" in {FIELDS[name].unit}" if FIELDS[name].unit else ""
        raise InputError(f"--{name.replace('_', '-')} takes a number{unit}, not {text!r}") from None


def _describe(result: Result) -> list[str]:
    rows = {"name": result.name, "model": result.model, "status": result.status}
    if result.status == "ok":
        rows |= {
            "z_est": f"{result.z_est:.2f}",
            "68% interval": f"{result.z_lo68:.2f} to {result.z_hi68:.2f}",
            "90% interval": f"{result.z_lo90:.2f} to {result.z_hi90:.2f}",
            "P(z > 2)": f"{result.p_z_gt_2:.1%}",
            "P(z > 4)": f"{result.p_z_gt_4:.1%}",
        }
    if result.z_measured == result.z_measured:
        rows["z_measured"] = f"{result.z_measured:g}"
    rows |= {"flags": ", ".join(result.flags), "reason": result.reason}
    return [f"{label:<14}{text}" for label, text in rows.items() if text]
