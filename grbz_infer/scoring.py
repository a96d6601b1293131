"""Running a model on one burst, and on a block of bursts."""

from array import array
from collections.abc import Mapping
from math import nan

import numpy as np

from grbz_infer.bursts import Bursts, Fault, Values
from grbz_infer.distribution import Distribution
from grbz_infer.draws import KEY_FIELDS, logistic_deviate
from grbz_infer.elementwise import Each, Mask, or_else, where
from grbz_infer.features import prepare, prepare_table
from grbz_infer.fields import FIELDS
from grbz_infer.flags import AMBIGUOUS_CLASS, EXTRAPOLATED, IN_TRAINING, flag_names
from grbz_infer.known import Known
from grbz_infer.model import ESTIMATES, Model
from grbz_infer.names import name_keys
from grbz_infer.results import OK, Result, Scores

_NO_ESTIMATES = [nan] * len(ESTIMATES)
MERGER = Fault("merger", "it is a known merger, and the models know only collapsars")
_SAME_REDSHIFT = 0.05


def _all_flags(prepared_flags: Each, excess: Each, known: Known) -> Each:
    flags = prepared_flags + EXTRAPOLATED * (excess > 0) + IN_TRAINING * known.in_training
    return flags | AMBIGUOUS_CLASS * known.is_classed_short


def _measured(values: Values, listed: Each) -> Each:
    redshift, (low, high) = values.get("redshift", nan), FIELDS["redshift"].valid
    is_superseded = (values.get("quoted_redshift", nan) > 0) & (
        abs(redshift - listed) > _SAME_REDSHIFT * listed
    )
    return where(
        is_superseded, listed, where((redshift > low) & (redshift < high), redshift, listed)
    )


def score_one(
    model: Model, name: str, values: Mapping[str, float], seed: int, fault: Fault | None = None
) -> Result:
    """One burst's result. `fault` is what its reader already found wrong with it."""
    rounded = dict(zip(values, array("f", values.values()), strict=True))
    inputs, flags, faults = prepare(rounded, model.intake)
    known = model.known.one(name)
    fault = fault or (MERGER if known.is_merger else None)
    if fault or faults:
        status, reason = fault or faults[0][1]
        estimates, z_draw, flags = _NO_ESTIMATES, nan, 0
        shape = (model.bases[0], nan, nan)
    else:
        status, reason = OK
        estimate_rows, parameter_rows = model.run(np.array([inputs], np.float32))
        estimates = estimate_rows.tolist()[0]
        location, scale, base_index, excess = parameter_rows.tolist()[0]
        shape = (model.bases[int(base_index)], location, scale)
        key = array("f", [or_else(rounded.get(field, nan), 0.0) for field in KEY_FIELDS])
        deviate = logistic_deviate(
            int(name_keys(np.array([name]))[0]), array("I", key.tobytes()), seed
        )
        z_draw = float(shape[0].redshift(location + scale * deviate))
        flags = _all_flags(flags, excess, known)
    z_est, z_lo68, z_hi68, z_lo90, z_hi90, p_z_gt_2, p_z_gt_4 = estimates
    z_measured = _measured(values, known.redshift)
    return Result(
        name, z_est, z_lo68, z_hi68, z_lo90, z_hi90, p_z_gt_2, p_z_gt_4, z_draw, z_measured,
        model.name, status, flag_names(flags), reason, shape,
    )  # fmt: skip


def score_block(model: Model, bursts: Bursts, seed: int) -> tuple[Scores, list[tuple[Mask, Fault]]]:
    """The scores of a few thousand bursts, and their faults, which the caller numbers."""
    matrix, flags, faults, ok = prepare_table(bursts, model.intake)
    rows = len(bursts)
    known = model.known.many(bursts.names)
    faults.insert(len(bursts.faults), (known.is_merger, MERGER))
    ok &= ~known.is_merger

    scores = Scores.empty(rows)
    scores.numbers[:-1] = scores.location[:] = scores.scale[:] = nan
    scores.numbers[-1] = _measured(bursts.values, known.redshift)
    if not ok.any():
        return scores, faults
    scored = slice(None) if ok.all() else ok
    estimates, parameters = model.run(matrix[scored])
    location, scale, base_index, excess = parameters.T
    scores.numbers[:-2, scored] = estimates.T
    scores.location[scored], scores.scale[scored] = location, scale
    scores.base_index[scored] = base_index
    scores.flags[scored] = _all_flags(
        flags[scored], excess, Known(*(each[scored] for each in known))
    )

    as_read = bursts.with_fit(model.intake.fit)
    keys = [or_else(as_read.column(field)[scored], 0.0) for field in KEY_FIELDS]
    deviates = logistic_deviate(
        name_keys(bursts.names[scored]), [k.astype(np.float32).view(np.uint32) for k in keys], seed
    )
    drawn = Distribution(model.bases, location + scale * deviates, scale, scores.base_index[scored])
    scores.numbers[-2, scored] = drawn.median()
    return scores, faults
