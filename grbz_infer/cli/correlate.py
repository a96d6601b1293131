"""`grbz-infer correlate`."""

import json
from argparse import Namespace
from contextlib import suppress

import numpy as np

from grbz_infer.analysis.relations import Correlation, correlate
from grbz_infer.analysis.samples import adopted_redshifts
from grbz_infer.cli.frames import rest_frame
from grbz_infer.cli.inputs import check_plot, score_bursts
from grbz_infer.errors import InputError
from grbz_infer.outputs.wording import counted, describe_joined, describe_photometric
from grbz_infer.physics.correlations import FEWEST_POINTS


def run(options: Namespace) -> None:
    """Fit the relation, and print it."""
    check_plot(options)
    frame = rest_frame(options)
    results = score_bursts(options)[1]
    settings = {"invert": options.invert, "cosmology": frame.cosmology, "band": frame.band}
    fit = correlate(results, options.relation, options.redshifts, **settings)
    if options.plot:
        from grbz_infer.outputs.plots.canvas import save
        from grbz_infer.outputs.plots.relations import plot_correlation

        fits, other = [fit], "measured" if fit.null else "pseudo"
        # Where nearly all are measured, pseudo-redshifts would only repeat the same bursts.
        if fit.null or np.isnan(adopted_redshifts(results)[results.ok]).sum() >= FEWEST_POINTS:
            with suppress(InputError):  # too few of the other kind
                fits.append(correlate(results, options.relation, other, **settings))
        save(plot_correlation(*fits), options.plot, options.overwrite)
    print(
        json.dumps(fit.to_dict() | results.metadata(), indent=2) if options.json else _describe(fit)
    )


def _with_error(column: dict[str, float], name: str) -> str:
    error = column[f"{name}_err"]
    # A large catalogue's error would round to zero at three decimals.
    decimals = 3 + sum(0 < error < limit for limit in (1e-3, 1e-4))
    return f"{column[name]:.{decimals}f} +/- {error:.{decimals}f}"


def _describe(correlation: Correlation) -> str:
    record = correlation.to_dict()
    (x_name, x_unit), (y_name, y_unit) = correlation.axes
    fits = {"fit": record} | ({"shuffled null": record["null"]} if correlation.null else {})
    columns = fits | ({"gap (paired)": record["gap"]} if correlation.gap else {})
    kind = f"{record['draws']} draws from p(z)" if correlation.null else "measured redshifts"
    lines = [
        f"{correlation.relation.title()} relation: {record['n']:,} bursts, {kind}",
        f"log10({y_name} / {y_unit}) = m log10({x_name} / pivot) + k",
        "",
        " " * 14 + "".join(f"{label:>20}" for label in columns),
    ]
    for name in ("m", "k", "sigma_ext"):
        cells = (_with_error(column, name) for column in columns.values() if name in column)
        lines.append(f"{name:<14}" + "".join(f"{cell:>20}" for cell in cells))
    lines.append(
        f"{f'pivot ({x_unit})':<14}" + "".join(f"{f['pivot']:>20.4g}" for f in fits.values())
    )
    lines += ["", f"Cosmology: {record['cosmo']}. Band: {record['eband']}."]
    if correlation.quoted:
        lines.append(
            f"{correlation.quoted:,} bursts have their table's own Eiso or Liso, whose cosmology "
            "and band are its authors'."
        )
    if correlation.photometric:
        lines.append(describe_photometric(correlation.photometric))
    if correlation.joined:
        lines.append(describe_joined(correlation.joined))
    if correlation.left_out:
        lines.append(f"Left out: {counted(correlation.left_out)}.")
    return "\n".join([*lines, correlation.verdict]).rstrip()
