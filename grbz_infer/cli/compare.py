"""`grbz-infer compare`."""

import json
from argparse import Namespace
from textwrap import fill

from grbz_infer.analysis.comparison import Comparison, compare
from grbz_infer.cli.inputs import check_plot, score_bursts
from grbz_infer.outputs.wording import describe_joined
from grbz_infer.readers.catalog import read_redshifts

_LABELS = {
    "draws": "draws from p(z)",
    "medians": "medians of p(z)",
    "prior": "draws from the prior",
}


def run(options: Namespace) -> None:
    """Test the pseudo-redshifts against measured ones, and print the result."""
    check_plot(options)
    is_file = options.against not in ("training", "measured")
    against = read_redshifts(options.against) if is_file else options.against
    results = score_bursts(options)[1]
    comparison = compare(results, against)
    if options.plot:
        from grbz_infer.outputs.plots.canvas import save
        from grbz_infer.outputs.plots.redshifts import plot_comparison

        save(plot_comparison(comparison), options.plot, options.overwrite)
    if options.json:
        print(json.dumps(comparison.to_dict() | results.metadata(), indent=2))
    else:
        print(_describe(comparison))


def _describe(comparison: Comparison) -> str:
    record = comparison.to_dict()
    lines = [
        "Two-sided KS test: {n:,} pseudo-redshifts against {n_reference:,} {against} redshifts "
        "(median {median_reference:.2f})".format(**record),
        "",
        f"{'':<22}{'median':>8}{'D':>8}{'p-value':>11}",
    ]
    row = "{label:<22}{median:>8.2f}{statistic:>8.3f}{p_value:>11.2g}"
    lines += [row.format(label=label, **record[name]) for name, label in _LABELS.items()]
    return "\n".join(
        [*lines, "", fill(record["caveat"], 88), describe_joined(comparison.joined)]
    ).rstrip()
