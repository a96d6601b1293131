"""The rules of scoring, for one burst's floats and for many bursts' arrays alike."""

from math import nan
from typing import NamedTuple

from grbz_infer.arrays import Each
from grbz_infer.bursts import marks
from grbz_infer.bursts.checks import is_faultless
from grbz_infer.bursts.fields import BRIGHTNESS, FIELDS, SAME_REDSHIFT
from grbz_infer.bursts.known import Known
from grbz_infer.bursts.measurements import Fault, Faults, Values, has_any
from grbz_infer.inference.draws import uniform_draw
from grbz_infer.inference.evidence import PRIOR, STACK
from grbz_infer.inference.features import Intake, prepare
from grbz_infer.inference.flags import AMBIGUOUS_CLASS, CONFLICT, EXTRAPOLATED, IN_TRAINING
from grbz_infer.inference.missions import has_own_prior, shifted
from grbz_infer.inference.model import ESTIMATES, Model
from grbz_infer.inference.terms import TERM_FIELDS
from grbz_infer.physics.elementwise import any_of, given, missing, or_else, where

MERGER = Fault("merger", "it is a known merger, and the models know only collapsars")
NUMBERS = (*ESTIMATES, "z_draw", "z_measured", "p_z_gt_6", "z_reported", "z_peak", "p_z_lt_0p5")


class Scored(NamedTuple):
    """What the gamma rays alone say. Without an estimate, the numbers are NaN."""

    numbers: list[Each]
    """An entry for each of `NUMBERS`."""
    location: Each
    scale: Each
    base_index: Each
    flags: Each
    evidence: Each
    quantile: Each
    """That of `z_draw`."""
    faults: Faults
    reported_kind: Each
    """1 more than its place in `REPORTED_KINDS`, and 0 without a `z_reported`."""


def has_other_evidence(values: Values, intake: Intake) -> Each:
    """Whether there is more to a burst's p(z) than the stack's."""
    if TERM_FIELDS.isdisjoint(values):
        return _is_bare_alert(values)
    return has_any(intake.left_to_terms(values), tuple(TERM_FIELDS)) | _is_bare_alert(values)


def _is_bare_alert(values: Values) -> Each:
    """Whether it is a first alert without a duration or a brightness: the prior answers it."""
    is_alert = has_own_prior(values)
    if marks.ANNOUNCED in values:
        is_alert = is_alert | (values[marks.ANNOUNCED] > 0)
    if not any_of(is_alert):
        return False
    return is_alert & ((has_any(values, ["t90"]) & has_any(values, BRIGHTNESS)) ^ True)


def _is_valid(values: Values, field: str) -> Each:
    low, high = FIELDS[field].valid
    return (values[field] > low) & (values[field] < high)


def _measured(values: Values, known: Known) -> Each:
    """The input's, unless it is a first report that the lists revised or know to be photometric."""
    if "redshift" not in values:
        return known.redshift
    is_revised = abs(values["redshift"] - known.redshift) > SAME_REDSHIFT * known.redshift
    is_revised = is_revised | (known.reported_kind == marks.PHOTOMETRIC) & missing(known.redshift)
    is_superseded = is_revised & (values.get(marks.QUOTED_REDSHIFT, nan) > 0)
    is_given = where(is_superseded, False, _is_valid(values, "redshift"))
    return where(is_given, values["redshift"], known.redshift)


def _reported(values: Values, known: Known) -> tuple[Each, Each]:
    """`z_reported` and its kind. The lists' comes before a first report's, and after any other."""
    if "z_reported" not in values:
        return known.z_reported, known.reported_kind
    is_superseded = given(known.z_reported) & (values.get(marks.QUOTED_REDSHIFT, nan) > 0)
    is_given = where(is_superseded, False, _is_valid(values, "z_reported"))
    kind = or_else(values.get(marks.Z_REPORTED_KIND, nan), marks.TENTATIVE)
    return (
        where(is_given, values["z_reported"], known.z_reported),
        where(is_given, kind, known.reported_kind),
    )


def _conflicts(values: Values, z_measured: Each) -> Each:
    """Whether merged measurements disagree, or the measured redshift breaks a limit."""
    conflict = values.get(marks.DISAGREES, nan) > 0
    if "z_min" in values:
        conflict = conflict | (z_measured * (1 + SAME_REDSHIFT) < values["z_min"])
    if "z_max" in values:
        conflict = conflict | (z_measured > values["z_max"] * (1 + SAME_REDSHIFT))
    return conflict


def score(
    model: Model, names: Each, values: Values, known: Known, faults: Faults, seed: int
) -> Scored:
    """Run the stack. `faults` are those that the reader found."""
    inputs, flags, wrong, lacking = prepare(values, model.intake)
    faults = [*faults, (known.is_merger, MERGER), *wrong]
    is_valid = is_faultless(faults)
    by_stack = is_valid & is_faultless(lacking)
    # Where the stack has too little to go on, the prior stands in, if other evidence can move it.
    has_other = has_other_evidence(values, model.intake)
    faults += [(where(has_other, False, rows), fault) for rows, fault in lacking]
    ok = by_stack | (is_valid & has_other)

    *estimates, location, scale, base_index, excess = model.run_each(inputs, by_stack)
    if any_of(by_prior := ok ^ by_stack):
        location, scale = where(by_prior, 0.0, location), where(by_prior, 1.0, scale)
    if any_of(is_moved := has_own_prior(values)) and model.shifts:
        location, scale = shifted(location, scale, values, model.shifts)
        moved = model.estimates(location, scale, base_index)
        estimates = [where(is_moved, *pair) for pair in zip(moved, estimates, strict=True)]
    quantile = uniform_draw(names, values, seed)
    z_draw, p_z_gt_6, p_z_lt_0p5 = model.draw_and_tails(location, scale, base_index, quantile)
    z_measured = _measured(values, known)
    z_reported, kind = _reported(values, known)
    flags = by_stack * (flags + EXTRAPOLATED * (excess > 0))
    may_be_short = known.is_classed_short | (values.get(marks.CALLED_SHORT, nan) > 0)
    flags |= ok * (IN_TRAINING * known.in_training + AMBIGUOUS_CLASS * may_be_short)
    flags |= CONFLICT * _conflicts(values, z_measured)
    numbers = [*estimates, z_draw, z_measured, p_z_gt_6, z_reported, estimates[0], p_z_lt_0p5]
    evidence = STACK * by_stack + PRIOR * (ok & _is_bare_alert(values))
    kind = or_else(kind + 1, 0)
    return Scored(numbers, location, scale, base_index, flags, evidence, quantile, faults, kind)
