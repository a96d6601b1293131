"""`grbz-infer fit`."""

import json
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from math import isnan

from grbz_infer.analysis.fitting.fit import fit_burst
from grbz_infer.analysis.fitting.residuals import Residual
from grbz_infer.analysis.fitting.result import FitSolution, SedFit
from grbz_infer.cli.encoding import printable
from grbz_infer.cli.inputs import chosen_columns, photometry_options, print_notes
from grbz_infer.errors import OutputError
from grbz_infer.outputs.atomic import atomic_write, check_target
from grbz_infer.outputs.tables import writer_for
from grbz_infer.readers.catalog import add_photometry
from grbz_infer.readers.fields import read_fields

_FIELDS = ("ebv", "ra", "dec", "trigger_time")
_MOST_POINTS = 40
_DARK = 30.0  # mag


def run(options: Namespace) -> None:
    """Fit one transient's photometry."""
    _check_outputs(options)
    burst, notes = add_photometry(
        read_fields(options.name, {field: getattr(options, field) for field in _FIELDS}),
        *options.files,
        options.mag,
        columns=chosen_columns(options),
        options=photometry_options(options)._replace(uses_late=True),
    )
    result = fit_burst(burst, options.z, options.prior, options.dust, options.beta, options.seed)
    result.notes[:0] = notes
    print_notes(result.notes)
    if options.plot or options.corner:
        from grbz_infer.outputs.plots.canvas import save
        from grbz_infer.outputs.plots.fit import plot_corner, plot_fit

        for path, draw in ((options.plot, plot_fit), (options.corner, plot_corner)):
            if path:
                save(draw(result), path, options.overwrite, dpi=300)
    if options.output:
        with atomic_write(options.output, options.overwrite) as file:
            writer_for(options.output)(
                file, result.sample_columns(), result.metadata(), lambda _: None
            )
    print(
        json.dumps(result.to_dict()) if options.json else "\n".join(map(printable, _lines(result)))
    )


def _check_outputs(options: Namespace) -> None:
    paths = [path for path in (options.plot, options.corner, options.output) if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise OutputError("--plot, --corner and --output must name different files")
    for path in paths:
        check_target(path, options.overwrite, options.files)
        if path is options.output:
            writer_for(path)
        else:
            from grbz_infer.outputs.plots.canvas import plot_format

            plot_format(path)


def _lines(result: SedFit) -> Iterator[str]:
    yield from [result.name, ""] * bool(result.name)
    for number, solution in enumerate(result.solutions, 1):
        yield f"Solution {number}, with probability {solution.probability:.0%}"
        yield from (f"  {label:<7}{text}" for label, text in _figures(solution).items())
        yield ""
    yield f"{'Point':<44}{'Model':>6}{'Residual':>10}{'Sigmas':>8}"
    yield from map(_row, result.points[:_MOST_POINTS])
    if len(result.points) > _MOST_POINTS:
        yield f"and {len(result.points) - _MOST_POINTS:,} more, which --json lists"
    yield from ["", *textwrap.wrap(result.method, 100)]


def _figures(solution: FitSolution) -> dict[str, str]:
    def interval(name: str) -> str:
        median, low, high = (getattr(solution, name + end) for end in ("", "_lo68", "_hi68"))
        spread = f"(68%: {low:.2f} to {high:.2f})" if high - low > 1e-4 else "(fixed)"
        return f"{median:.2f} {spread}"

    odds = sorted(solution.dust_odds.items(), key=lambda pair: -pair[1])
    return {
        "z": interval("z"),
        "A_V": interval("av"),
        "beta": interval("beta"),
        "dust": ", ".join(f"{law.upper()} {share:.0%}" for law, share in odds),
        "chi2": f"{solution.chi2:.1f} for {solution.dof} degrees of freedom",
    }


def _row(each: Residual) -> str:
    if isnan(each.model_mag):
        return f"{each.point!s:<44}left out"
    model = "dark" if each.model_mag > _DARK else f"{each.model_mag:.2f}"
    residual = "" if isnan(each.residual) else f"{each.residual:+.2f}"
    return f"{each.point!s:<44}{model:>6}{residual:>10}{each.sigmas:>+8.1f}"
